//! Strategies that the property tests of every module share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Rational;

/// A quick, seeded run of `cases` cases.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Small primes, and those on either side of 2^32 and 2^64.
pub fn any_prime() -> impl Strategy<Value = u128> {
    let large =
        [10007, (1 << 32) - 5, (1 << 32) + 15, (1 << 61) - 1, (1 << 64) - 59, (1 << 64) + 13, (1 << 127) - 1];
    prop_oneof![2 => small_prime(), 1 => proptest::sample::select(large.to_vec())]
}

pub fn small_prime() -> impl Strategy<Value = u128> {
    proptest::sample::select(vec![2, 2, 3, 5, 7])
}

/// Integers that are small, near a word boundary, or long.
pub fn integer() -> impl Strategy<Value = Rational> {
    let boundary = (proptest::sample::select(vec![31, 32, 63, 64, 128]), -2i64..3, any::<bool>());
    prop_oneof![
        (-20i64..20).prop_map(Rational::from),
        any::<i64>().prop_map(Rational::from),
        boundary
            .prop_map(|(bits, off, minus)| (Rational::from(2).pow(bits) + off) * if minus { -1 } else { 1 }),
        (any::<i128>(), any::<u128>()).prop_map(|(a, b)| Rational::from(a) * Rational::from(b)),
    ]
}

/// Fractions times a power of `p` with an exponent in `orders`.
pub fn multiple(p: u128, orders: std::ops::Range<i32>) -> impl Strategy<Value = Rational> {
    (integer(), prop_oneof![3 => Just(1u128), 1 => 1..50u128], orders).prop_map(move |(n, d, k)| {
        let power = Rational::from(p).pow(k.unsigned_abs());
        let x = if d % p == 0 { n } else { n / Rational::from(d) };
        if k < 0 { x / power } else { x * power }
    })
}

/// Each instruction set that this processor has.
pub fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let between = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let between = [None];
    [Level::baseline(), best].into_iter().chain(between.into_iter().flatten()).collect()
}
