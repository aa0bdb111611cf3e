//! Whether the known digits fix a norm.

use rustc_hash::FxHashSet;

use super::dominant::Dominant;
use crate::algebra::Monomial;
use crate::error::{Error, Result};
use crate::field::{LocalField, Valuation};
use crate::polynomial::Uncertainty;
use crate::space::Polydisc;

/// The valuation that every completion of the inexact input shares.
///
/// In the `loose` coordinates the centre has fewer known digits than the radius asks for, and `disc` is widened
/// to all that the centre could be. `stated` is for the stated coefficients on `disc`, and `uncertainty` counts in
/// orders. The valuation is fixed if no error exceeds the largest Taylor terms, and one of those terms is larger than
/// its own error.
pub fn fixed_valuation<K: LocalField>(
    stated: Dominant,
    uncertainty: Option<&Uncertainty>,
    disc: &Polydisc<K>,
    loose: &[usize],
) -> Result<Valuation> {
    let errors = uncertainty.map_or(Dominant::NONE, |uncertainty| largest_errors(uncertainty, disc));
    if loose.is_empty() && stated.valuation < errors.valuation {
        return Ok(stated.valuation);
    }
    // Moving the centre adds each term in a loose variable to the term without that variable.
    let firm = |e: &Monomial| e.factors().filter(|factor| !loose.contains(&factor.0)).collect::<Monomial>();
    let moving = stated.exponents.iter().filter(|&e| firm(e) != *e);
    let tied = errors.exponents.iter().filter(|_| errors.valuation == stated.valuation);
    let doubtful: FxHashSet<_> = moving.chain(tied).map(firm).collect();
    let attained = stated.exponents.iter().any(|e| !doubtful.contains(&firm(e)));
    if stated.valuation <= errors.valuation && (attained || stated.valuation.is_infinite()) {
        return Ok(stated.valuation);
    }
    let place = if loose.is_empty() { "on" } else { "around the centre" };
    Err(Error::Imprecise(format!("the norm {place} {disc}")))
}

/// An error in a coefficient is largest in the Taylor term that keeps just the variables centred at zero.
fn largest_errors<K: LocalField>(uncertainty: &Uncertainty, disc: &Polydisc<K>) -> Dominant {
    let (field, discs) = (disc.field(), disc.discs());
    let sizes: Vec<_> = discs.iter().map(|disc| field.valuation(disc.centre())).collect();
    let mut largest = Dominant::NONE;
    for (monomial, precision) in uncertainty.precisions() {
        let size = |sum, (i, k): (usize, u32)| &sum + &((&sizes[i]).min(discs[i].digits()) * k);
        let exponent = monomial.factors().filter(|factor| sizes[factor.0].is_infinite()).collect();
        largest.offer(monomial.factors().fold(field.valuation_of_order(precision), size), exponent);
    }
    largest
}
