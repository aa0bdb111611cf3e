//! A formula as a weighted sum.

use std::sync::Arc;

use crate::arith::Rational;
use crate::objective::{Fold, Formula};
use crate::polynomial::Polynomial;

pub type Subformula<'a> = &'a Formula<Arc<Polynomial>>;

/// Lists a formula as a sum of parts with nonzero weights.
pub fn distribute<'a>(
    formula: Subformula<'a>,
    weight: Rational,
    parts: &mut Vec<(Rational, Subformula<'a>)>,
) {
    match formula {
        _ if weight.is_zero() => {}
        Formula::Fold(Fold::Sum, terms) => {
            terms.iter().for_each(|term| distribute(term, weight.clone(), parts))
        }
        Formula::Fold(Fold::Product, factors) => match &factors[..] {
            [Formula::Constant(c), rest] => distribute(rest, weight * c, parts),
            _ => parts.push((weight, formula)),
        },
        _ => parts.push((weight, formula)),
    }
}

pub fn weighted<N>(weight: Rational, formula: Formula<N>) -> Formula<N> {
    if weight == Rational::ONE { formula } else { Formula::Constant(weight).fold(Fold::Product, formula) }
}
