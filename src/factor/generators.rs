//! What the chain of an irreducible polynomial says about the field that it defines.

use rand::SeedableRng;

use super::descent::{Branch, descend};
use crate::algebra::Dense;
use crate::arith::{FiniteField, Random, Ring, Truncated};
use crate::budget::{Budget, to_the_end};
use crate::field::LocalField;

/// A uniformiser of `K[z]/(h)`, and an integer whose residue generates the residue field over that of K. Both are
/// polynomials in z of lower degree than `h`, which is monic, integral and irreducible.
pub fn generators<K: LocalField>(field: &K, h: &Dense<K::Element>) -> [Dense<K::Element>; 2] {
    to_the_end(|budget| (3..u32::BITS).find_map(|doublings| with_digits(field, h, 1 << doublings, budget)))
}

fn with_digits<K: LocalField>(
    field: &K,
    h: &Dense<K::Element>,
    digits: u32,
    budget: &Budget,
) -> Option<[Dense<K::Element>; 2]> {
    let ring = field.wide(digits);
    let Branch { chain, .. } =
        descend(&ring, &h.map(&ring, |c| ring.integral(c)), digits, false, budget)?.0.pop()?;
    let (residues, e, rng) = (&chain.residues, chain.ramification, &mut Random::seed_from_u64(0));
    // Small values need a denominator.
    let denominator = Some((chain.key_value + e - 1) / e).filter(|&k| k + 2 < digits.into())?;
    let power = Dense::new(&ring, vec![ring.shift_up(&ring.one(), denominator as u32)]);
    let (unit, size) = (chain.class(&power, denominator * e)?, residues.base.size());
    let generates = |a: &Dense<_>| {
        let conjugates = std::iter::successors(Some(a.clone()), |a| Some(residues.pow(a, &size)));
        conjugates.take(residues.degree() / 2 + 1).skip(1).all(|conjugate| conjugate != *a)
    };
    let generator = std::iter::repeat_with(|| residues.random(rng)).find(generates)?;
    let element = |class, value| {
        let numerator = chain.lift(&residues.mul(class, &unit), denominator * e + value)?;
        Some(numerator.map(field.exact(), |c| field.shift(&ring.lift(c), -denominator)))
    };
    Some([element(&residues.one(), 1)?, element(&generator, 0)?])
}
