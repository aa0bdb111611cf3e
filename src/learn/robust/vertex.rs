//! The exact point through chosen rows.

use super::design::Design;
use crate::algebra::matrix::Echelon;
use crate::arith::{Integer, Rational, Truncated, clear_denominators};
use crate::budget::Budget;
use crate::field::{LocalField, Qp};

/// The point at which the independent ones of `rows` have no residual. Parameters that they leave free are zero.
/// `None` if time runs out.
///
/// Bareiss's elimination keeps every entry a minor, so it needs no greatest common divisors.
pub fn through(design: &Design, rows: &[usize], budget: &Budget) -> Option<Vec<Rational>> {
    let unknowns = design.columns.len();
    let mut echelon: Vec<(usize, Vec<Integer>)> = Vec::new();
    let mut minor = Integer::ONE;
    for &row in rows {
        let mut row: Vec<_> = integers(design, row).iter().map(|x| x.numerator().clone()).collect();
        let mut previous = &Integer::ONE;
        for (pivot, other) in &echelon {
            budget.has_time().then_some(())?;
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
    let mut numerators = vec![Integer::ZERO; unknowns];
    for (pivot, row) in echelon.iter().rev() {
        budget.has_time().then_some(())?;
        let known: Integer = row.iter().zip(&numerators).map(|(a, x)| a * x).sum();
        numerators[*pivot] = (&row[unknowns] * &minor - known) / &row[*pivot];
    }
    let minor = Rational::integer(minor);
    numerators.into_iter().map(|x| budget.has_time().then(|| Rational::integer(x) / &minor)).collect()
}

/// The first digits of that point, which are far quicker to find, as simple fractions where they are such. It leaves
/// out rows that are dependent modulo p, and those that it has no time for.
pub fn near(field: &Qp, design: &Design, rows: &[usize], budget: &Budget) -> Vec<Rational> {
    let rows = rows.iter().copied().take_while(|_| budget.has_time());
    match field.word() {
        Some(ring) => truncated(field, ring, design, rows),
        None => truncated(field, &field.wide(1), design, rows),
    }
}

fn truncated<R: Truncated<Exact = Rational>>(
    field: &Qp,
    ring: &R,
    design: &Design,
    rows: impl Iterator<Item = usize>,
) -> Vec<Rational> {
    let mut echelon = Echelon::new(ring, design.columns.len());
    for row in rows {
        echelon.insert(integers(design, row).iter().map(|x| ring.integral(x)).collect());
    }
    let simplest = |x: Rational| field.reconstruct(&x, ring.digits()).unwrap_or(x);
    echelon.solution().iter().map(|x| simplest(ring.lift(x))).collect()
}

/// A row and its target, scaled to integers.
fn integers(design: &Design, row: usize) -> Vec<Rational> {
    clear_denominators(&design.augmented().map(|column| column.get(row)).collect::<Vec<_>>()).1
}
