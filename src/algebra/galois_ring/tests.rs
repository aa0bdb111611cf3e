use proptest::prelude::*;
use proptest::sample::select;
use rand::SeedableRng;

use super::*;
use crate::arith::testing::{config, levels};
use crate::arith::{BigModulus, Random, random_below};

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn arithmetic_is_that_of_polynomials(
        p in select(vec![2u64, 2, 3, 5, 101, 10007, 65_537, 1_048_573, 4_194_301]),
        degree in select(vec![1usize, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17]),
        digits in prop_oneof![3 => Just(1u32), 8 => 1..30u32, 1 => Just(u32::MAX)],
        level in select(levels()),
        seed: u64,
    ) {
        let (digits, rng) = (digits.min(GaloisRing::most_digits(p, degree)).min(if degree > 3 { 30 } else { 300 }), &mut Random::seed_from_u64(seed));
        let (prime, size) = (Natural::from(p), Natural::from(p).pow(digits as usize));
        let base = BigModulus::new(size.clone());
        let words = WordModulus::new(p);
        let reduced = |h: &[Natural]| Dense::new(&words, h.iter().map(|c| words.nth(c)).collect());
        let monic = || Vec::from_iter((0..degree).map(|_| random_below(&size, rng)).chain([Natural::ONE]));
        let is_irreducible = |h: &Vec<_>| Algebra { base: words, modulus: reduced(h) }.is_field();
        let modulus = std::iter::repeat_with(monic).find(is_irreducible).unwrap();
        let mut ring = GaloisRing::new(p, digits, &modulus);
        Arc::get_mut(&mut ring.parts).unwrap().level = level;
        let plain = Algebra { modulus: Dense::new(&base, modulus), base };
        let image = |a: &Dense<Natural>| ring.element(a.coefficients().iter().cloned());

        // The largest element fills every sum to the brim.
        let mut all = vec![plain.zero(), plain.integer(-1), plain.element(vec![&size - 1u8; degree])];
        for (length, bound) in [(degree, &size), (degree.div_ceil(2), &size), (degree, &prime)] {
            all.push(plain.element((0..length).map(|_| random_below(bound, rng)).collect()));
        }
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let (x, y, product) = (image(a), image(b), plain.mul(a, b));
            prop_assert_eq!(ring.add(&x, &y), image(&plain.add(a, b)));
            prop_assert_eq!(ring.sub(&x, &y), image(&plain.sub(a, b)));
            prop_assert_eq!(ring.mul_add(&x, &y, &x), image(&plain.add(&product, a)));
        }
        let short = ring.cut(seed as u32 % digits + 1);
        let lower = plain.mul(&all[2], &all[3]).map(&plain.base, |c| c % prime.pow(short.digits() as usize));
        prop_assert_eq!(short.mul(&image(&all[2]), &image(&all[3])), image(&lower));
        let (a, x) = (&all[2], image(&all[2]));
        let sum = plain.mul(&plain.mul(a, a), &plain.integer(20));
        prop_assert_eq!(ring.dot(std::iter::repeat_n((&x, &x), 20)), image(&sum));
        for a in &all {
            let (y, power) = (image(a), ring.scalar(prime.pow(seed as usize % digits as usize)));
            prop_assert!(ring.coefficients(&y).eq(a.coefficients().iter().cloned()));
            let is_unit = a.coefficients().iter().any(|c| c % p != 0);
            prop_assert_eq!(ring.inverse(&y).map(|inverse| ring.mul(&y, &inverse)), is_unit.then(|| ring.one()));
            prop_assert!(!is_unit || ring.order(&ring.mul(&y, &power)) as usize == seed as usize % digits as usize);
            let conjugate = ring.conjugate(&y);
            prop_assert_eq!(ring.first_digit(&conjugate), ring.first_digit(&ring.pow(&y, &prime)));
            prop_assert_eq!(ring.conjugate(&ring.mul(&x, &y)), ring.mul(&ring.conjugate(&x), &conjugate));
        }
    }
}
