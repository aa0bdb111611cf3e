//! Each fast method against the plain one.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::powers::Quotient;
use super::{Dense, Modulus};
use crate::algebra::quotient::Algebra;
use crate::arith::testing::config;
use crate::arith::{BigModulus, FiniteField, Natural, Random, Ring, WordModulus};
use crate::budget::{ENDLESS, Limits};

/// A ring with none of the shortcuts of the one inside, for which polynomials are long from this many terms on.
#[derive(Clone, Debug)]
struct Plain<R>(R, usize);

impl<R: Ring> Ring for Plain<R> {
    type Elem = R::Elem;

    fn zero(&self) -> R::Elem {
        self.0.zero()
    }
    fn integer(&self, n: i64) -> R::Elem {
        self.0.integer(n)
    }
    fn is_zero(&self, a: &R::Elem) -> bool {
        self.0.is_zero(a)
    }
    fn add(&self, a: &R::Elem, b: &R::Elem) -> R::Elem {
        self.0.add(a, b)
    }
    fn sub(&self, a: &R::Elem, b: &R::Elem) -> R::Elem {
        self.0.sub(a, b)
    }
    fn mul(&self, a: &R::Elem, b: &R::Elem) -> R::Elem {
        self.0.mul(a, b)
    }
    fn inverse(&self, a: &R::Elem) -> Option<R::Elem> {
        self.0.inverse(a)
    }
    fn is_long(&self, terms: usize) -> bool {
        terms >= self.1
    }
}

/// A monic polynomial, which may be sparse or have the largest coefficients.
fn monic<F: FiniteField>(ring: &F, degree: usize, rng: &mut Random) -> Dense<F::Elem> {
    let kind = rng.random_range(0..5);
    let lower = (0..degree).map(|_| match kind {
        0 if rng.random_range(0..20) > 0 => ring.zero(),
        1 => ring.integer(-1),
        _ => ring.random(rng),
    });
    Dense(lower.chain([ring.one()]).collect())
}

fn check_arithmetic<F: FiniteField>(ring: &F, degrees: [usize; 2], rng: &mut Random) {
    let (plain, [a, b]) = (&Plain(ring.clone(), usize::MAX), degrees.map(|degree| monic(ring, degree, rng)));
    let (product, square) = (a.mul(ring, &b), a.mul(ring, &a));
    assert_eq!([&product, &square], [&a.mul(plain, &b), &a.mul(plain, &a)]);
    let (quotient, rest) = square.div_rem(ring, &b);
    assert!(rest.0.len() < b.0.len());
    assert_eq!(quotient.mul(ring, &b).add(ring, &rest), square);
    assert_eq!(Modulus::new(ring, b, &ENDLESS).unwrap().mul(ring, &a, &a, &ENDLESS), Some(rest));
}

fn check_factors<F: FiniteField>(field: &F, parts: &[(usize, usize)], rng: &mut Random) {
    let one = Dense(vec![field.one()]);
    let times = |f: Dense<_>, (g, k): &(Dense<_>, usize)| (0..*k).fold(f, |f, _| f.mul(field, g));
    let parts: Vec<_> = parts.iter().map(|&(degree, k)| (monic(field, degree, rng), k)).collect();
    let f = parts.iter().fold(one.clone(), times);
    let factors = f.factors(field, &ENDLESS).unwrap();
    assert_eq!(factors.iter().fold(one, times), f);
    assert!(factors.is_sorted_by_key(|(g, _)| g.degree()));
    for (i, (g, k)) in factors.iter().enumerate() {
        assert!(*k > 0 && g.degree() > 0 && factors[..i].iter().all(|(h, _)| h != g));
        assert!(Algebra { base: field.clone(), modulus: g.clone() }.is_field());
    }
}

fn word_prime() -> impl Strategy<Value = u64> {
    proptest::sample::select(vec![2, 2, 3, 7, 10007, (1 << 32) + 15, (1 << 61) - 1, u64::MAX - 58])
}

#[test]
fn factors_of_one_high_degree_are_parted() {
    // The order of p modulo the prime n is the degree of each factor of T^n − 1 but one.
    for (p, n, order) in [(2, 89, 11), (2, 47, 23), (3, 109, 27), (7, 37, 9)] {
        let field = WordModulus::new(p);
        let f = Dense([vec![field.integer(-1)], vec![0; n - 1], vec![field.one()]].concat());
        let degrees: Vec<_> = f.factors(&field, &ENDLESS).unwrap().iter().map(|(g, _)| g.degree()).collect();
        assert_eq!(degrees, [vec![1], vec![order; (n - 1) / order]].concat());
    }
}

#[test]
fn factors_modulo_a_prime_of_two_words_multiply_back() {
    let field = BigModulus::new((Natural::ONE << 127) - 1u8);
    check_factors(&field, &[(2, 2), (2, 1), (3, 1), (5, 1)], &mut Random::seed_from_u64(0));
}

#[test]
fn long_operations_stop_with_the_budget() {
    let (field, rng) = (&WordModulus::new(10007), &mut Random::seed_from_u64(0));
    let budget = &Limits { time: Some(std::time::Duration::ZERO), ..Limits::default() }.start();
    let [a, b] = [100_000, 50_000].map(|degree| monic(field, degree, rng));
    assert!(a.mul_while(field, &b, budget).is_none() && a.div_rem_while(field, &b, budget).is_none());
    assert!(a.gcd_while(field, &b, budget).is_none() && a.factors(field, budget).is_none());
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn long_products_and_quotients_in_words_are_the_plain_ones(
        modulus in prop_oneof![word_prime(), Just(1 << 21), Just((1 << 21) - 1), Just(1 << 63), Just(u64::MAX), (1..u64::MAX, 0..62).prop_map(|(n, k)| n >> k | 3u64)],
        degrees in [1..400usize, 1..400usize],
        seed: u64,
    ) {
        check_arithmetic(&WordModulus::new(modulus), degrees, &mut Random::seed_from_u64(seed));
    }

    #[test]
    fn long_products_and_quotients_in_big_integers_are_the_plain_ones(
        bits in proptest::sample::select(vec![2, 63, 64, 127, 128, 192, 300, 1000, 2500]),
        (offset, degrees, seed) in (0..3u8, [1..150usize, 1..120usize], any::<u64>()),
    ) {
        let ring = BigModulus::new((Natural::ONE << bits) + offset - 1u8);
        check_arithmetic(&ring, degrees.map(|n| n.div_ceil(1 + bits / 600)), &mut Random::seed_from_u64(seed));
    }

    #[test]
    fn sums_of_products_in_words_are_exact(
        bits in proptest::sample::select(vec![2, 63, 64, 65, 127, 128, 129, 320, 768]),
        (offset, degree, seed) in (0..3u8, 1..20usize, any::<u64>()),
    ) {
        let (ring, rng) = (BigModulus::new((Natural::ONE << bits) + offset - 1u8), &mut Random::seed_from_u64(seed));
        let [a, b] = [(); 2].map(|()| monic(&ring, degree, rng).0);
        prop_assert_eq!(ring.dot(a.iter().zip(&b)), a.iter().zip(&b).map(|(a, b)| a * b).sum::<Natural>() % ring.get());
        prop_assert_eq!(ring.dot([(&a[0].pow(3), &b[0])].into_iter()), a[0].pow(3) * &b[0] % ring.get());
        prop_assert_eq!(ring.mul_add(&a[0], &b[0], &a[1]), (&a[0] * &b[0] + &a[1]) % ring.get());
    }

    #[test]
    fn the_half_gcd_agrees_with_euclid(p in word_prime(), degrees in [0..120usize, 0..120usize, 0..60usize], seed: u64) {
        let (field, rng) = (WordModulus::new(p), &mut Random::seed_from_u64(seed));
        let [a, b, common] = degrees.map(|degree| monic(&field, degree, rng));
        let [a, b] = [a, b].map(|f| f.mul(&field, &common));
        let (mut high, mut low) = (a.clone(), b.clone());
        while !low.is_zero() {
            (low, high) = (high.div_rem(&Plain(field, usize::MAX), &low).1, low);
        }
        prop_assert_eq!(a.gcd(&Plain(field, 1), &b), high.monic(&field));
    }

    #[test]
    fn long_powers_are_the_plain_ones(p in word_prime(), degree in 1..90usize, exponent in prop_oneof![0..400u64, any::<u64>()], seed: u64) {
        let field = WordModulus::new(p);
        let f = &monic(&field, degree, &mut Random::seed_from_u64(seed));
        let power = |long| Quotient { ring: &Plain(field, long), f, budget: &ENDLESS }.power(&exponent.into());
        prop_assert_eq!(power(1), power(usize::MAX));
    }

    #[test]
    fn factors_are_irreducible_and_multiply_back(
        p in word_prime(),
        parts in proptest::collection::vec((prop_oneof![1..6usize, 1..22usize], prop_oneof![Just(1usize), 1..4usize]), 0..6),
        seed: u64,
    ) {
        check_factors(&WordModulus::new(p), &parts, &mut Random::seed_from_u64(seed));
    }
}
