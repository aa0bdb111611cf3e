//! Linear equations with many to spare: screened modulo a prime, and then solved exactly.

use crate::algebra::dixon::{self, PRIME};
use crate::algebra::matrix::Echelon;
use crate::arith::{Rational, Ring, WordModulus};
use crate::budget::Budget;

/// The equations that must follow from the others before the rest go unread.
pub const SPARE: usize = 8;

/// The bits of a weight that is worth writing in a formula with inner constants.
const WEIGHT_BITS: usize = 96;

/// A solution in fractions of about `most_bits` or fewer, unless the equations are inconsistent. Each ends in its
/// right-hand side. While some unknown is free, it reads on until `patience` equations have followed from the others.
pub fn solve(
    unknowns: usize,
    equations: &mut dyn Iterator<Item = Vec<Rational>>,
    patience: usize,
    most_bits: usize,
    budget: &Budget,
) -> Option<Vec<Rational>> {
    let field = WordModulus::new(PRIME);
    let (mut echelon, mut independent, mut spare) = (Echelon::new(&field, unknowns), Vec::new(), 0);
    for equation in equations {
        budget.check()?;
        let Some(mut row) = equation.iter().map(|a| field.rational(a)).collect::<Option<Vec<_>>>() else {
            continue;
        };
        echelon.reduce(&mut row);
        let is_met = field.is_zero(&row[unknowns]);
        match echelon.insert(row) {
            true => independent.push(equation),
            false if is_met => spare += 1,
            false => return None,
        }
        if spare >= if independent.len() == unknowns { SPARE } else { patience } {
            break;
        }
    }
    dixon::solve(unknowns, &independent, most_bits, budget)
}

/// A short solution of the first equations, which is a guess at one of them all.
pub fn weights(
    unknowns: usize,
    mut equations: impl Iterator<Item = Vec<Rational>>,
    budget: &Budget,
) -> Option<Vec<Rational>> {
    solve(unknowns, &mut equations, SPARE, WEIGHT_BITS, budget)
}
