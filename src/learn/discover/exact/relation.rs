//! Exact weights from equations modulo one word-size prime.

use crate::arith::matrix::Echelon;
use crate::arith::{Rational, Ring, WordModulus, reconstruct};

const PRIME: u64 = (1 << 61) - 1;

/// Residues this near to zero are integers, though too long to be reconstructed as fractions.
const WHOLE: u64 = 1 << 48;

/// The equations that must follow from the others before the rest go unread.
pub const SPARE: usize = 8;

pub fn ring() -> WordModulus {
    WordModulus::new(PRIME)
}

/// A guess at the weights, or `None` if the equations are inconsistent. Each ends in its right-hand side.
pub fn weights(
    ring: &WordModulus,
    unknowns: usize,
    equations: impl Iterator<Item = Vec<u64>>,
) -> Option<Vec<Rational>> {
    let (mut echelon, mut spare) = (Echelon::new(ring, unknowns), 0);
    for mut equation in equations {
        echelon.reduce(&mut equation);
        let is_met = ring.is_zero(&equation[unknowns]);
        match echelon.insert(equation) {
            true => {}
            false if is_met => spare += 1,
            false => return None,
        }
        if spare == SPARE {
            break;
        }
    }
    let lift = |&weight: &u64| match ring.value(weight) {
        n if n < WHOLE => Some(n.into()),
        n if PRIME - n < WHOLE => Some(-Rational::from(PRIME - n)),
        n => reconstruct(&n.into(), &PRIME.into()),
    };
    echelon.solution().iter().map(lift).collect()
}
