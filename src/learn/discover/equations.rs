//! Linear equations with many to spare, solved modulo a prime.

use crate::algebra::matrix::Echelon;
use crate::arith::{Rational, Ring, WordModulus, reconstruct};

const PRIME: u64 = (1 << 61) - 1;

/// Residues this near to zero are integers, though too long to be reconstructed as fractions.
const WHOLE: u64 = 1 << 48;

/// The equations that must follow from the others before the rest go unread.
pub const SPARE: usize = 8;

pub fn ring() -> WordModulus {
    WordModulus::new(PRIME)
}

/// A solution, or `None` if the equations are inconsistent. Each ends in its right-hand side. While some unknown is
/// free, it reads on until `patience` equations have followed from the others.
pub fn solve<F: Ring>(
    field: &F,
    unknowns: usize,
    equations: impl Iterator<Item = Vec<F::Elem>>,
    patience: usize,
) -> Option<Vec<F::Elem>> {
    let (mut echelon, mut rank, mut spare) = (Echelon::new(field, unknowns), 0, 0);
    for mut equation in equations {
        echelon.reduce(&mut equation);
        let is_met = field.is_zero(&equation[unknowns]);
        match echelon.insert(equation) {
            true => rank += 1,
            false if is_met => spare += 1,
            false => return None,
        }
        if spare >= if rank == unknowns { SPARE } else { patience } {
            break;
        }
    }
    Some(echelon.solution())
}

/// A guess at the exact solution of equations in [`ring`].
pub fn weights(
    ring: &WordModulus,
    unknowns: usize,
    equations: impl Iterator<Item = Vec<u64>>,
) -> Option<Vec<Rational>> {
    let lift = |&weight: &u64| match ring.value(weight) {
        n if n < WHOLE => Some(n.into()),
        n if PRIME - n < WHOLE => Some(-Rational::from(PRIME - n)),
        n => reconstruct(&n.into(), &PRIME.into()),
    };
    solve(ring, unknowns, equations, SPARE)?.iter().map(lift).collect()
}
