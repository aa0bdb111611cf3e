//! The real side of constraints: from the orders of their norms to whether they hold.

use std::ops::Range;
use std::sync::Arc;

use super::monotone::{is_monotone, trends};
use crate::objective::constraint::Relation;
use crate::objective::real::Trend;
use crate::objective::{Constraint, Formula};
use crate::polynomial::Polynomial;

/// A constraint, with its norms numbered as terms.
pub struct Condition {
    pub excess: Formula<usize>,
    pub relation: Relation,
    pub terms: Range<usize>,
    /// It fails only where norms are zero, so that a polydisc at random meets it and no search has to branch on it.
    pub is_generic: bool,
}

impl Condition {
    /// Appends the polynomial of each of its terms, and its trend: rising if it is easier to meet where that is small.
    pub fn new<'a>(
        Constraint { excess, relation }: &'a Constraint,
        polynomials: &mut Vec<&'a Arc<Polynomial>>,
        all_trends: &mut Vec<Trend>,
    ) -> Self {
        let first = polynomials.len();
        let excess = excess.formula.map(&mut |f| {
            polynomials.push(f);
            polynomials.len() - 1
        });
        let has_constant = excess.any(&|part| matches!(part, Formula::Constant(_) | Formula::Apply(..)));
        let is_generic = *relation == Relation::Nonzero && !has_constant && is_monotone(&excess);
        let is_mixed = matches!(relation, Relation::Equal | Relation::Nonzero) && !is_generic;
        all_trends
            .extend(trends(&excess).into_iter().map(|trend| if is_mixed { Trend::Mixed } else { trend }));
        Self { excess, relation: *relation, terms: first..polynomials.len(), is_generic }
    }

    /// The bits in its longest number, which say how small a norm it may ask for.
    pub fn bits(&self) -> usize {
        self.excess.bits()
    }
}
