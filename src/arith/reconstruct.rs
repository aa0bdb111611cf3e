//! Rational reconstruction: the small fraction in a residue class, by a half-gcd.

use dashu_base::{BitTest, SquareRoot};

use super::Rational;
use crate::arith::{Integer, Natural};

/// Numbers this short are stored inline, so that single steps beat recursion.
const SHORT_BITS: usize = 128;

/// The fraction `n/d ≡ residue` with `2n² < modulus`, `2d² < modulus` and `d` prime to the modulus. There is
/// at most one. `modulus` is positive.
pub fn reconstruct(residue: &Natural, modulus: &Natural) -> Option<Rational> {
    let bound = ((modulus - 1u8) >> 1).sqrt();
    let mut euclid = Euclid::above([modulus.clone(), residue % modulus], bound.bit_len());
    while euclid.pair[1 - euclid.larger()] > bound {
        euclid.step(&Natural::ZERO);
    }
    let smaller = 1 - euclid.larger();
    let (size, denominator) = (Integer::from(euclid.pair[smaller].clone()), &euclid.matrix[0][1 - smaller]);
    if *denominator > bound {
        return None;
    }
    let fraction = Rational::fraction(if smaller == 1 { size } else { -size }, denominator.clone());
    // A factor that cancels is one that the denominator shares with the modulus.
    (fraction.denominator() == denominator).then_some(fraction)
}

/// Euclid's algorithm under way. The first pair is `matrix · pair`, and the determinant is 1.
struct Euclid {
    pair: [Natural; 2],
    matrix: [[Natural; 2]; 2],
}

impl Euclid {
    /// Takes every step that leaves both numbers at least `2^bits`.
    ///
    /// Steps that leave the top `t` bits of both above `2^(t/2 + 1)` have a matrix too small for the low bits
    /// to matter, so they are steps of the whole pair too.
    fn above(pair: [Natural; 2], bits: usize) -> Self {
        let mut euclid =
            Self { pair, matrix: [[Natural::ONE, Natural::ZERO], [Natural::ZERO, Natural::ONE]] };
        let floor = Natural::ONE << bits;
        if euclid.pair.iter().any(|n| *n < floor) {
            return euclid;
        }
        loop {
            let length = euclid.pair[euclid.larger()].bit_len();
            if length > SHORT_BITS {
                let top = (2 * (length - bits)).min(SHORT_BITS.max(length / 2));
                let tops = euclid.pair.each_ref().map(|n| n >> (length - top));
                euclid.apply(&Self::above(tops, top / 2 + 1).matrix);
            }
            if !euclid.step(&floor) {
                return euclid;
            }
        }
    }

    fn larger(&self) -> usize {
        usize::from(self.pair[1] > self.pair[0])
    }

    /// Takes the smaller number from the larger as often as leaves `floor`. False if that is never.
    fn step(&mut self, floor: &Natural) -> bool {
        let (larger, smaller) = (self.larger(), 1 - self.larger());
        let quotient = (&self.pair[larger] - floor) / &self.pair[smaller];
        self.pair[larger] -= &quotient * &self.pair[smaller];
        for row in &mut self.matrix {
            row[smaller] += &quotient * &row[larger];
        }
        !quotient.is_zero()
    }

    fn apply(&mut self, [[a, b], [c, d]]: &[[Natural; 2]; 2]) {
        let [x, y] = &self.pair;
        self.pair = [d * x - b * y, a * y - c * x];
        self.matrix = self.matrix.each_ref().map(|[x, y]| [x * a + y * c, x * b + y * d]);
    }
}

#[cfg(test)]
mod tests {
    use dashu_base::Gcd;
    use proptest::prelude::*;
    use rand::SeedableRng;

    use super::*;
    use crate::arith::{BigModulus, Random, random_below, testing};

    #[test]
    fn small_moduli_match_a_search() {
        for (m, r) in (1i64..130).flat_map(|m| (0..m).map(move |r| (m, r))) {
            let small = |n: &i64| 2 * n * n < m;
            let denominators = (1..9).filter(small).filter(|&d| (d as u64).gcd(m as u64) == 1);
            let mut pairs = denominators.flat_map(|d| (-9..9).filter(small).map(move |n| (n, d)));
            let expected = pairs.find(|(n, d)| (n - r * d) % m == 0).map(|(n, d)| Rational::from(n) / d);
            assert_eq!(reconstruct(&(r as u64).into(), &(m as u64).into()), expected, "{r} mod {m}");
        }
    }

    proptest! {
        #![proptest_config(testing::config(200))]

        #[test]
        fn long_fractions_come_back(p in testing::small_prime(), k in 9..4000usize, cut in 0..3usize, seed: u64) {
            let (rng, modulus) = (&mut Random::seed_from_u64(seed), Natural::from(p).pow(k));
            let bound = ((&modulus - 1u8) >> 1).sqrt();
            let numerator = random_below(&bound, rng) >> (cut % 2 * k / 3);
            let denominator = (random_below(&(&bound / p), rng) >> (cut / 2 * k / 3)) * p + 1u8;
            let x = Rational::fraction(numerator.into(), denominator) * if seed % 2 == 0 { 1 } else { -1 };
            let residue = BigModulus::new(modulus.clone()).rational(&x).unwrap();
            prop_assert_eq!(reconstruct(&residue, &modulus), Some(x));
        }
    }
}
