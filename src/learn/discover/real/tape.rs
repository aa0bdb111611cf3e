//! A structure as a list of operations on columns, with a place for each weight.

use std::sync::Arc;

use super::columns::{apply, fill, slope, update};
use super::leaves::{Leaf, Leaves};
use crate::arith::Rational;
use crate::learn::{Graph, Interaction, Structure};
use crate::objective::Function;

/// What a sum feeds, which decides the weights that it needs and where they start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A product or a square.
    Factor,
    /// An inverse or a logarithm, so it should stay away from zero.
    Pole,
    /// An exponential.
    Rate,
    /// A hyperbolic tangent.
    Step,
    /// The exponential of a bell curve, so its terms are squares.
    Bell,
    /// A sine or a cosine.
    Wave,
}

/// An operation on earlier ones.
pub enum Step {
    Leaf(Arc<Leaf>),
    /// Each term is a step and its weight. It has none if the scale is taken up further on.
    Sum {
        terms: Vec<(usize, Option<usize>)>,
        offset: Option<usize>,
        role: Role,
    },
    Product(usize, usize),
    Square(usize),
    Inverse(usize),
    /// A step to the power of a weight, or with none its square root.
    Power(usize, Option<usize>),
    Apply(Function, usize),
}

/// The terms of a structure's outermost sum, whose own weights are left to the caller. Each step feeds one other.
#[derive(Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    /// The steps that are the terms.
    pub terms: Vec<usize>,
    /// For each weight, the term that it is in.
    pub owners: Vec<usize>,
}

struct Builder<'a> {
    tape: Tape,
    leaves: &'a Leaves,
    seen: Vec<&'a Structure>,
}

impl<'a> Builder<'a> {
    fn push(&mut self, step: Step) -> usize {
        self.tape.steps.push(step);
        self.tape.steps.len() - 1
    }

    fn weight(&mut self) -> usize {
        self.tape.owners.push(self.tape.terms.len());
        self.tape.owners.len() - 1
    }

    fn weigh(&mut self, steps: Vec<usize>, has_offset: bool, role: Role) -> usize {
        let has_scale = !matches!(role, Role::Factor | Role::Pole);
        if steps.len() == 1 && !has_scale && !has_offset {
            return steps[0];
        }
        let terms = steps.iter().enumerate();
        let terms = terms.map(|(i, &step)| (step, (has_scale || i > 0).then(|| self.weight()))).collect();
        let offset = has_offset.then(|| self.weight());
        self.push(Step::Sum { terms, offset, role })
    }

    fn sum(&mut self, structure: &'a Structure, role: Role, needs_offset: bool) -> Option<usize> {
        let has_offset = structure.has_offset() && role != Role::Rate;
        let steps = structure.summands().into_iter().map(|term| self.term(term)).collect::<Option<_>>()?;
        Some(self.weigh(steps, has_offset || needs_offset, role))
    }

    fn term(&mut self, structure: &'a Structure) -> Option<usize> {
        use Interaction as I;
        let (interaction, operands) = match structure {
            Structure::Node(interaction, operands) if *interaction != I::Abs => (interaction, operands),
            _ => {
                let leaf =
                    self.leaves.get(structure, self.seen.iter().filter(|s| **s == structure).count())?;
                self.seen.push(structure);
                return Some(self.push(Step::Leaf(leaf)));
            }
        };
        let step = match (interaction, &operands[..]) {
            (I::Multiply, [x, y]) => {
                Step::Product(self.sum(x, Role::Factor, false)?, self.sum(y, Role::Factor, false)?)
            }
            (I::Squared, [x]) => Step::Square(self.sum(x, Role::Factor, false)?),
            (I::Inverse, [x]) => Step::Inverse(self.sum(x, Role::Pole, false)?),
            (I::Sqrt, [x]) => Step::Power(self.sum(x, Role::Pole, false)?, None),
            (I::Power, [x]) => Step::Power(self.sum(x, Role::Pole, false)?, Some(self.weight())),
            (I::Sin, [x]) => Step::Apply(Function::Sin, self.sum(x, Role::Wave, false)?),
            (I::Cos, [x]) => Step::Apply(Function::Cos, self.sum(x, Role::Wave, false)?),
            (I::Log, [x]) => Step::Apply(Function::Log, self.sum(x, Role::Pole, false)?),
            (I::Exp, [x]) => Step::Apply(Function::Exp, self.sum(x, Role::Rate, false)?),
            (I::Tanh, [x]) => Step::Apply(Function::Tanh, self.sum(x, Role::Step, true)?),
            (I::Gaussian, [_]) | (I::Gaussian2, [_, _]) => {
                let square = |x| self.sum(x, Role::Factor, true).map(|x| self.push(Step::Square(x)));
                let squares = operands.iter().map(square).collect::<Option<_>>()?;
                Step::Apply(Function::Exp, self.weigh(squares, false, Role::Bell))
            }
            _ => return None,
        };
        Some(self.push(step))
    }
}

impl Tape {
    /// `None` if the structure has a wire of the wrong kind.
    pub fn new(structure: &Structure, leaves: &Leaves) -> Option<Self> {
        let mut builder = Builder { tape: Self::default(), leaves, seen: Vec::new() };
        for term in structure.summands() {
            let step = builder.term(term)?;
            builder.tape.terms.push(step);
        }
        Some(builder.tape)
    }

    /// Fills in the column of step `i`. The values are columns of `n` rows, end to end.
    #[inline(always)]
    pub fn evaluate(&self, i: usize, weights: &[f64], values: &mut [f64], n: usize) {
        let (earlier, rest) = values.split_at_mut(i * n);
        let (column, out) = (|j: usize| &earlier[j * n..][..n], &mut rest[..n]);
        match &self.steps[i] {
            Step::Leaf(leaf) => out.copy_from_slice(&leaf.values[..n]),
            Step::Sum { terms, offset, .. } => {
                out.fill(offset.map_or(0.0, |b| weights[b]));
                for &(x, w) in terms {
                    let w = w.map_or(1.0, |w| weights[w]);
                    update(out, column(x), |sum, x| sum + w * x);
                }
            }
            Step::Product(x, y) => fill(out, column(*x), column(*y), |x, y| x * y),
            Step::Square(x) => update(out, column(*x), |_, x| x * x),
            Step::Inverse(x) => update(out, column(*x), |_, x| 1.0 / x),
            Step::Power(x, None) => update(out, column(*x), |_, x| x.sqrt()),
            Step::Power(x, Some(w)) => update(out, column(*x), |_, x| x.powf(weights[*w])),
            Step::Apply(function, x) => apply(*function, column(*x), out),
        }
    }

    /// Fills in, for each weight, the derivative of the term that it is in. `chain` is room for that of each step.
    #[inline(always)]
    pub fn differentiate(
        &self,
        weights: &[f64],
        values: &[f64],
        chain: &mut [f64],
        slopes: &mut [f64],
        n: usize,
    ) {
        let value = |j: usize| &values[j * n..][..n];
        for term in &self.terms {
            chain[term * n..][..n].fill(1.0);
        }
        for (i, step) in self.steps.iter().enumerate().rev() {
            let (earlier, rest) = chain.split_at_mut(i * n);
            let outer = &rest[..n];
            match *step {
                Step::Leaf(_) => {}
                Step::Sum { ref terms, offset, .. } => {
                    if let Some(b) = offset {
                        slopes[b * n..][..n].copy_from_slice(outer);
                    }
                    for &(x, w) in terms {
                        if let Some(w) = w {
                            fill(&mut slopes[w * n..], outer, value(x), |outer, x| outer * x);
                        }
                        let w = w.map_or(1.0, |w| weights[w]);
                        update(&mut earlier[x * n..], outer, |_, outer| outer * w);
                    }
                }
                Step::Product(x, y) => {
                    fill(&mut earlier[x * n..], outer, value(y), |outer, y| outer * y);
                    fill(&mut earlier[y * n..], outer, value(x), |outer, x| outer * x);
                }
                Step::Square(x) => fill(&mut earlier[x * n..], outer, value(x), |outer, x| 2.0 * x * outer),
                Step::Inverse(x) => fill(&mut earlier[x * n..], outer, value(i), |outer, y| -y * y * outer),
                Step::Power(x, w) => {
                    let (inner, k) = (&mut earlier[x * n..][..n], w.map_or(0.5, |w| weights[w]));
                    // At zero a power has no slope to follow.
                    fill(inner, value(x), value(i), |x, y| if x == 0.0 { 0.0 } else { k * y / x });
                    update(inner, outer, |slope, outer| slope * outer);
                    if let Some(w) = w {
                        let own = &mut slopes[w * n..][..n];
                        fill(own, value(x), value(i), |x, y| if x == 0.0 { 0.0 } else { y * x.ln() });
                        update(own, outer, |slope, outer| slope * outer);
                    }
                }
                Step::Apply(function, x) => {
                    let inner = &mut earlier[x * n..][..n];
                    slope(function, value(x), value(i), inner);
                    update(inner, outer, |slope, outer| slope * outer);
                }
            }
        }
    }

    /// The formula of step `i`.
    pub fn graph(&self, i: usize, weights: &[Graph]) -> Graph {
        let graph = |j: usize| self.graph(j, weights);
        match &self.steps[i] {
            Step::Leaf(leaf) => leaf.graph.clone(),
            Step::Sum { terms, offset, .. } => {
                let terms = terms.iter().map(|&(x, w)| graph(x) * w.map_or(1.into(), |w| weights[w].clone()));
                terms.chain(offset.map(|b| weights[b].clone())).sum()
            }
            Step::Product(x, y) => graph(*x) * graph(*y),
            Step::Square(x) => match graph(*x) {
                Graph::Power(base, k) if k == (-1).into() => base.pow(-2),
                x => x.pow(2),
            },
            Step::Power(x, w) => graph(*x).powf(match w.map(|w| &weights[w]) {
                Some(Graph::Constant(k)) => k.clone(),
                _ => Rational::ONE / 2,
            }),
            Step::Inverse(x) => graph(*x).pow(-1),
            Step::Apply(function, x) => match graph(*x) {
                x if *function == Function::Exp && x == 0.into() => 1.into(),
                x => x.apply(*function),
            },
        }
    }
}
