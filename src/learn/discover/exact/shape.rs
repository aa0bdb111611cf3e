//! A structure as a quotient of two linear combinations, whose terms hold the inner constants.

use crate::arith::Rational;
use crate::learn::{Graph, Interaction, Structure};
use crate::objective::{Fold, Function};

/// The terms above and below the line. Each side also has a constant.
pub(super) struct Shape<'a> {
    above: Vec<&'a Structure>,
    below: Vec<&'a Structure>,
    slopes: Option<Slopes>,
}

/// The first guesses at `w` in `exp(w·x)` and `log(w·x + 1)`, at which the series converge.
#[derive(Clone, Copy)]
pub(super) struct Slopes {
    pub exp: i64,
    pub log: i64,
}

/// The terms of a [`Shape`] with their inner constants filled in.
pub(super) struct Terms {
    pub above: Vec<Graph>,
    /// Empty unless this is a quotient. The first has weight one.
    pub below: Vec<Graph>,
}

impl<'a> Shape<'a> {
    pub fn new(structure: &'a Structure, slopes: Option<Slopes>) -> Self {
        let inverted = |part: &'a Structure| match part {
            Structure::Node(Interaction::Inverse, operands) => operands.first().map(Structure::summands),
            _ => None,
        };
        let quotient = match structure {
            Structure::Node(Interaction::Multiply, pair) if pair.len() == 2 => [(0, 1), (1, 0)]
                .into_iter()
                .find_map(|(i, j)| Some((pair[i].summands(), inverted(&pair[j])?))),
            _ => inverted(structure).map(|below| (Vec::new(), below)),
        };
        let (above, below) = quotient.unwrap_or_else(|| (structure.summands(), Vec::new()));
        Self { above, below, slopes }
    }

    /// The terms with these inner constants. Any that are missing are appended, as first guesses.
    pub fn terms(&self, constants: &mut Vec<i64>) -> Option<Terms> {
        let mut used = 0;
        let mut next = |guess| {
            used += 1;
            constants.resize(constants.len().max(used), guess);
            constants[used - 1]
        };
        let mut side = |parts: &[&Structure]| -> Option<Vec<Graph>> {
            parts.iter().map(|part| self.graph(part, false, &mut next)).chain([Some(1.into())]).collect()
        };
        let above = side(&self.above)?;
        Some(Terms { above, below: if self.below.is_empty() { Vec::new() } else { side(&self.below)? } })
    }

    /// A linear node needs a slope only if it is `scaled`: elsewhere a later weight does that work.
    fn graph(&self, structure: &Structure, scaled: bool, next: &mut impl FnMut(i64) -> i64) -> Option<Graph> {
        let (interaction, operands) = match structure {
            Structure::Input(i) => return Some(Graph::Input(*i)),
            Structure::Node(interaction, operands) => (interaction, operands),
        };
        let x = self.graph(operands.first()?, *interaction == Interaction::Log, next)?;
        Some(match interaction {
            Interaction::Add => x + self.graph(operands.get(1)?, false, next)? * next(1),
            Interaction::Multiply => product(x, self.graph(operands.get(1)?, false, next)?),
            Interaction::Squared => x.pow(2),
            Interaction::Linear if scaled => x * next(self.slopes?.log) + next(1),
            Interaction::Linear => x + next(1),
            Interaction::Inverse => x.pow(-1),
            Interaction::Exp => (x * next(self.slopes?.exp)).apply(Function::Exp),
            Interaction::Log => x.apply(Function::Log),
            _ => return None,
        })
    }
}

impl Terms {
    /// The formula with these weights, for the terms above and then all but the first below.
    pub fn weighted(&self, weights: &[Rational]) -> Graph {
        let (upper, lower) = weights.split_at(self.above.len());
        let combine = |terms: &[Graph], weights: &[Rational]| -> Graph {
            terms.iter().zip(weights).map(|(term, weight)| term.clone() * weight.clone()).sum()
        };
        match self.below.split_first() {
            Some((first, rest)) => combine(&self.above, upper) / (first.clone() + combine(rest, lower)),
            None => combine(&self.above, upper),
        }
    }

    /// The columns and right-hand side of `Σ above - y·Σ below = 0`, from a term's values and those times `±y`.
    pub fn equations<C>(
        &self,
        values: impl Fn(&Graph) -> Option<C>,
        times_target: impl Fn(&Graph) -> Option<C>,
    ) -> Option<(Vec<C>, C)> {
        let lower = self.below.iter().skip(1).map(|term| times_target(&(term.clone() * -1)));
        let columns = self.above.iter().map(values).chain(lower).collect::<Option<_>>()?;
        Some((columns, times_target(self.below.first().unwrap_or(&1.into()))?))
    }
}

/// A product in which the powers of one base are gathered.
fn product(x: Graph, y: Graph) -> Graph {
    let mut powers: Vec<(Graph, i32)> = Vec::new();
    for factor in [x, y].into_iter().flat_map(|graph| graph.into_parts(Fold::Product)) {
        let (base, exponent) = match (factor.whole_exponent(), factor) {
            (Some(k), Graph::Power(base, _)) => (*base, k),
            (_, factor) => (factor, 1),
        };
        match powers.iter_mut().find(|(other, _)| *other == base) {
            Some((_, total)) => *total += exponent,
            None => powers.push((base, exponent)),
        }
    }
    powers.into_iter().map(|(base, exponent)| base.pow(exponent)).product()
}
