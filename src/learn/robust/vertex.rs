//! The exact point through chosen rows.

use dashu_int::IBig;

use super::design::{Design, clear_denominators};
use crate::arith::Rational;

/// The point at which the independent ones of `rows` have no residual. Parameters that they leave free are zero.
///
/// Bareiss's elimination keeps every entry a minor, so it needs no greatest common divisors.
pub fn through(design: &Design, rows: &[usize]) -> Vec<Rational> {
    let unknowns = design.columns.len();
    let mut echelon: Vec<(usize, Vec<IBig>)> = Vec::new();
    let mut minor = IBig::ONE;
    for &row in rows {
        let entries: Vec<_> = design.augmented().map(|column| column.get(row)).collect();
        let mut row: Vec<_> = clear_denominators(&entries).1.iter().map(|x| x.numerator().clone()).collect();
        let mut previous = &IBig::ONE;
        for (pivot, other) in &echelon {
            let factor = row[*pivot].clone();
            for (a, b) in row.iter_mut().zip(other) {
                *a = (&*a * &other[*pivot] - &factor * b) / previous;
            }
            previous = &other[*pivot];
        }
        if let Some(pivot) = row[..unknowns].iter().position(|a| !a.is_zero()) {
            minor = row[pivot].clone();
            echelon.push((pivot, row));
        }
    }
    // By Cramer's rule the last minor is a common denominator.
    let mut numerators = vec![IBig::ZERO; unknowns];
    for (pivot, row) in echelon.iter().rev() {
        let known: IBig = row.iter().zip(&numerators).map(|(a, x)| a * x).sum();
        numerators[*pivot] = (&row[unknowns] * &minor - known) / &row[*pivot];
    }
    let minor = Rational::integer(minor);
    numerators.into_iter().map(|x| Rational::integer(x) / &minor).collect()
}
