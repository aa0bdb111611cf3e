//! The exact point through chosen rows.

use super::design::Design;
use crate::algebra::dixon;
use crate::algebra::matrix::Echelon;
use crate::arith::{Rational, Truncated, clear_denominators};
use crate::budget::Budget;
use crate::field::{LocalField, Qp};

/// The point at which `rows`, which are independent, have no residual. Parameters that they leave free are zero.
/// `None` if time runs out.
pub fn through(design: &Design, rows: &[usize], budget: &Budget) -> Option<Vec<Rational>> {
    let equations: Vec<_> = rows.iter().map(|&row| design.equation(row)).collect();
    dixon::solve(design.columns.len(), &equations, usize::MAX, budget)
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
        echelon
            .insert(clear_denominators(&design.equation(row)).1.iter().map(|x| ring.integral(x)).collect());
    }
    let simplest = |x: Rational| field.reconstruct(&x, ring.digits()).unwrap_or(x);
    echelon.solution().iter().map(|x| simplest(ring.lift(x))).collect()
}
