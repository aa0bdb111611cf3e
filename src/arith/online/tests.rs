use dashu_base::RemEuclid;
use proptest::prelude::*;

use super::*;
use crate::arith::testing::{config, integer};
use crate::budget::ENDLESS;

/// Primes whose radix is at the top of its range, at the bottom, or between.
const PRIMES: [u64; 8] = [2, 3, 5, 10007, (1 << 31) - 1, (1 << 31) + 11, (1 << 61) - 1, (1 << 62) - 57];

proptest! {
    #![proptest_config(config(300))]

    /// The constant and linear terms are chosen to put a root at `x`, with a slope of the given order.
    #[test]
    fn a_planted_root_comes_back_word_for_word(
        p in proptest::sample::select(&PRIMES[..]),
        higher in proptest::collection::btree_map(prop_oneof![2..9usize, 2..40usize], integer(), 0..12),
        (seed, words) in (integer(), prop_oneof![4 => 1..8u32, 1 => 90..140u32]),
        (slope_order, spare, cut) in (prop_oneof![Just(0), 0..63u32], 0..40u32, 0..62u32),
    ) {
        let word = Radix::new(p).unwrap().digits;
        let (slope_order, digits) = (slope_order % (word + 1), (words * word - cut % word).max(2));
        let power = |k: u32| Integer::from(p).pow(k as usize);
        let modulus = power(digits + 3 * word);
        // A short negative root has words that are all at their largest.
        let x = seed.numerator().pow(1 + (spare as usize % 3) * 2 * words as usize).rem_euclid(&modulus);
        let x = Integer::from(x);
        let (mut value, mut slope, mut monomial) = (Integer::ZERO, Integer::ZERO, x.clone());
        for k in 2..40 {
            let c = higher.get(&k).map_or(Integer::ZERO, |c| c.numerator().clone());
            slope += &c * k * &monomial;
            monomial = monomial * &x % &modulus;
            value += c * &monomial;
        }
        let linear = (-power(slope_order) - slope) % &modulus;
        let constant = -(value + &linear * &x) % &modulus;
        let terms = higher.iter().map(|(k, c)| (*k, c.numerator()));
        let terms: Vec<_> = [(0, &constant), (1, &linear)].into_iter().chain(terms).collect();

        let known = if slope_order == 0 { word } else { 1 + spare };
        let (start, inverse) = (&x % power(slope_order + known), power(known) - 1);
        let (depth, order) = (slope_order, 2 * slope_order);
        let root = Approximation { x: &start, digits: known, inverse: &inverse, inverse_digits: known, depth, order };
        let online = Online::new(p, &terms, digits).unwrap();
        prop_assert!(online.reaches(&root, digits));
        prop_assert_eq!(online.lift(&root, digits, &ENDLESS).map(Integer::from), Some(&x % power(digits)));
    }
}
