//! The numbers in which a structure is graded, a column of rows at a time.

use std::ops::Range;

use super::shape::Slopes;
use crate::arith::Rational;
use crate::learn::{Graph, Rule};
use crate::objective::{Fold, Function};

/// A linear form on columns: a factor for some of the rows.
pub(super) type Form<N> = Vec<(usize, N)>;

/// Quick approximate arithmetic, with its own idea of a small residual. `None` is an undefined value.
pub(super) trait Wire: Send + Sync {
    type Number: Clone + Send + Sync;

    fn number(&self, x: &Rational) -> Option<Self::Number>;
    fn add(&self, a: &Self::Number, b: &Self::Number) -> Option<Self::Number>;
    fn sub(&self, a: &Self::Number, b: &Self::Number) -> Option<Self::Number>;
    fn mul(&self, a: &Self::Number, b: &Self::Number) -> Option<Self::Number>;
    fn pow(&self, a: &Self::Number, exponent: i32) -> Option<Self::Number>;

    fn exp(&self, _a: &Self::Number) -> Option<Self::Number> {
        None
    }

    fn log(&self, _a: &Self::Number) -> Option<Self::Number> {
        None
    }

    /// `None` if there is no `exp` or `log`.
    fn slopes(&self) -> Option<Slopes> {
        None
    }

    /// What a fitted formula predicts by.
    fn rule(formula: Graph) -> Rule;

    /// False if this residual shows that a formula misses its target.
    fn may_vanish(&self, _residual: &Self::Number) -> bool {
        true
    }

    /// Whether an exact value has every digit of a target.
    fn agrees(&self, value: &Rational, target: &Rational) -> bool {
        value == target
    }

    /// The combination of `columns` that comes nearest to `target`.
    fn solve(&self, columns: &[Vec<Self::Number>], target: &[Self::Number])
    -> Option<Solution<Self::Number>>;

    /// Whether a solution leaves nothing that this arithmetic can see.
    fn explains(&self, solution: &Solution<Self::Number>, target: &[Self::Number]) -> bool;

    /// Ways to write the weights as short exact numbers.
    fn roundings(&self, solution: &Solution<Self::Number>) -> Vec<Vec<Rational>>;

    /// The values to try in place of an inner constant.
    fn moves(&self, constant: i64) -> Vec<i64>;

    /// The nats that it takes to write a residual down.
    fn surprisal(&self, residual: &Self::Number) -> f64;

    /// The absolute value of a residual.
    fn size(&self, residual: &Self::Number) -> f64;

    /// The leading digits, as a word.
    fn digest(&self, a: &Self::Number) -> u64;

    /// A graph's values on some rows of the input columns.
    fn evaluate(
        &self,
        graph: &Graph,
        inputs: &[Vec<Self::Number>],
        rows: Range<usize>,
    ) -> Option<Vec<Self::Number>> {
        let mut operands =
            graph.operands().iter().map(|operand| self.evaluate(operand, inputs, rows.clone()));
        let Some(first) = operands.next() else {
            return match graph {
                Graph::Input(i) => Some(inputs.get(*i)?[rows].to_vec()),
                Graph::Constant(c) => Some(vec![self.number(c)?; rows.len()]),
                _ => None,
            };
        };
        let mut values = first?;
        match graph {
            Graph::Fold(Fold::Sum, _) => {
                operands.try_for_each(|term| update(&mut values, &term?, |a, b| self.add(a, b)))
            }
            Graph::Fold(Fold::Product, _) => {
                operands.try_for_each(|by| update(&mut values, &by?, |a, b| self.mul(a, b)))
            }
            Graph::Power(..) => return values.iter().map(|a| self.pow(a, graph.whole_exponent()?)).collect(),
            Graph::Apply(Function::Exp, _) => return values.iter().map(|a| self.exp(a)).collect(),
            Graph::Apply(Function::Log, _) => return values.iter().map(|a| self.log(a)).collect(),
            _ => None,
        }?;
        Some(values)
    }
}

/// Replaces each value by a function of it and its partner.
pub(super) fn update<N>(values: &mut [N], others: &[N], join: impl Fn(&N, &N) -> Option<N>) -> Option<()> {
    values.iter_mut().zip(others).try_for_each(|(a, b)| join(a, b).map(|joined| *a = joined))
}

/// A linear combination of columns.
pub(super) struct Solution<N> {
    pub weights: Vec<N>,
    /// What each independent column adds to those before it.
    pub basis: Vec<Vec<N>>,
    pub residuals: Vec<N>,
}

impl<N: Clone> Solution<N> {
    /// Gram-Schmidt in the wire's own norm. From a column's new part and the whole of it, `dual` gives the form that
    /// is one on that part, or `None` if it is negligible.
    pub fn project<W: Wire<Number = N>>(
        wire: &W,
        columns: &[Vec<N>],
        target: &[N],
        dual: impl Fn(&[N], &[N]) -> Option<Form<N>>,
    ) -> Option<Self> {
        let zero = wire.number(&Rational::ZERO)?;
        let (mut basis, mut steps) = (Vec::<Vec<N>>::new(), Vec::<(usize, Form<N>, Vec<N>)>::new());
        let reduce = |column: &[N], basis: &[Vec<N>], steps: &[(usize, Form<N>, Vec<N>)]| {
            let (mut rest, mut shares) = (column.to_vec(), Vec::with_capacity(basis.len()));
            for (part, (_, form, _)) in basis.iter().zip(steps) {
                let mut terms = form.iter().map(|(row, factor)| wire.mul(factor, &rest[*row]));
                let share = terms.try_fold(zero.clone(), |sum, term| wire.add(&sum, &term?))?;
                update(&mut rest, part, |a, b| wire.sub(a, &wire.mul(&share, b)?))?;
                shares.push(share);
            }
            Some((rest, shares))
        };
        for (place, column) in columns.iter().enumerate() {
            let (part, shares) = reduce(column, &basis, &steps)?;
            if let Some(form) = dual(&part, column) {
                basis.push(part);
                steps.push((place, form, shares));
            }
        }
        let (residuals, mut owed) = reduce(target, &basis, &steps)?;
        let mut weights = vec![zero.clone(); columns.len()];
        for (place, _, shares) in steps.iter().rev() {
            let weight = owed.pop()?;
            update(&mut owed, shares, |a, b| wire.sub(a, &wire.mul(&weight, b)?))?;
            weights[*place] = weight;
        }
        Some(Self { weights, basis, residuals })
    }
}
