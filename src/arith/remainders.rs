//! Numbers from their residues modulo many primes, by the Chinese remainder theorem.

use num_prime::nt_funcs::is_prime64;

use super::{BitTest, DivRem, FiniteField, Integer, Natural, Ring, WordModulus};

/// A fraction is believed once it is this many bits shorter than the modulus.
const SPARE_BITS: usize = 32;

/// The primes below `2^bits`, from the greatest down.
pub fn primes_below(bits: u32) -> impl Iterator<Item = u64> {
    (0..1 << bits).rev().filter(|&n| is_prime64(n))
}

/// Some numbers, modulo a product of distinct primes.
#[derive(Debug)]
pub struct Remainders {
    pub values: Vec<Natural>,
    pub modulus: Natural,
}

impl Remainders {
    /// So many numbers, of which nothing is known yet.
    pub fn new(count: usize) -> Self {
        Self { values: vec![Natural::ZERO; count], modulus: Natural::ONE }
    }

    /// Takes in the residues modulo a further prime.
    pub fn join(&mut self, field: &WordModulus, residues: &[u64]) {
        let inverse = field.inverse(&field.nth(&self.modulus)).expect("the primes differ");
        for (value, c) in self.values.iter_mut().zip(residues) {
            *value += &self.modulus * field.value(field.mul(&field.sub(c, &field.nth(value)), &inverse));
        }
        self.modulus *= field.size();
    }

    /// The bits of the longest number, if each is the integer nearest to zero in its class.
    pub fn longest(&self) -> usize {
        self.values.iter().map(|c| c.bit_len().min((&self.modulus - c).bit_len())).max().unwrap_or(0)
    }

    /// A guess at the numbers as fractions: each numerator, over the common denominator of the numbers up to it.
    ///
    /// Where that denominator grows by little at a time, this needs half the primes of [`super::reconstruct`].
    pub fn fractions(&self) -> Option<Vec<(Integer, Natural)>> {
        let mut common = Natural::ONE;
        let fraction = |value: &Natural| {
            let mut remainders = [self.modulus.clone(), value * &common % &self.modulus];
            let (mut cofactors, mut is_negative) = ([Natural::ZERO, Natural::ONE], false);
            while remainders[1].bit_len() + cofactors[1].bit_len() + SPARE_BITS > self.modulus.bit_len() {
                (!remainders[1].is_zero()).then_some(())?;
                let ([high, low], [before, last]) = (remainders, cofactors);
                let (quotient, rest) = high.div_rem(&low);
                let next = before + quotient * &last;
                (remainders, cofactors, is_negative) = ([low, rest], [last, next], !is_negative);
            }
            let [_, size] = remainders.map(Integer::from);
            common *= &cofactors[1];
            Some((if is_negative { -size } else { size }, common.clone()))
        };
        self.values.iter().map(fraction).collect()
    }
}
