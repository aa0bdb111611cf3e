//! The digits that survive when a polynomial is evaluated on discs.

use crate::algebra::{Monomial, Sparse};
use crate::arith::Rational;
use crate::field::{LocalField, Qp};

/// An input's centre, and its precision unless it is exact.
pub type Cell<'a> = (&'a Rational, Option<i64>);

/// The least order that a monomial takes on some discs, or `None` if it vanishes there.
pub fn least_order<'a>(field: &Qp, monomial: &Monomial, cell: impl Fn(usize) -> Cell<'a>) -> Option<i64> {
    monomial.factors().try_fold(0, |sum, (i, k)| Some(sum + order(field, cell(i))? * i64::from(k)))
}

/// An `n` such that `f` moves by at most `p^-n` on some discs, or `None` if it does not move.
pub fn precision<'a>(field: &Qp, f: &Sparse<Rational>, cell: impl Fn(usize) -> Cell<'a>) -> Option<i64> {
    // A product has as many significant digits as its poorest factor.
    let of_term = |(monomial, c): &(Monomial, Rational)| {
        let significant = |cell: Cell<'_>| Some(cell.1? - order(field, cell)?);
        let digits = monomial.factors().filter_map(|(i, _)| significant(cell(i))).min()?;
        Some(field.order(c)? + least_order(field, monomial, &cell)? + digits)
    };
    f.terms().iter().filter_map(of_term).min()
}

fn order(field: &Qp, (centre, precision): Cell<'_>) -> Option<i64> {
    field.order(centre).into_iter().chain(precision).min()
}
