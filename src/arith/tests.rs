use fearless_simd::{Level, dispatch};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;
use proptest::prelude::*;

use super::testing::*;
use super::*;

/// `x` modulo `p^digits` by num-bigint, which the rings do not use.
fn plain(x: &Rational, p: u128, digits: u32) -> Rational {
    let (x, modulus) = (BigRational::from(x), BigInt::from(p).pow(digits));
    let product = x.numer() * x.denom().modinv(&modulus).unwrap() % &modulus;
    ((product + &modulus) % modulus).into()
}

fn matches_plain_arithmetic<R: Truncated<Exact = Rational>>(ring: &R, p: u128, x: &Rational, y: &Rational) {
    let (a, b, digits) = (ring.reduce(x).unwrap(), ring.reduce(y).unwrap(), ring.digits());
    let same = |found: R::Elem, exact: Rational| assert_eq!(ring.lift(&found), plain(&exact, p, digits));
    same(ring.add(&a, &b), x + y);
    same(ring.sub(&a, &b), x - y);
    same(ring.mul_add(&a, &b, &a), x * y + x);
    same(ring.pow(&a, &5u8.into()), x.pow(5));
    same(ring.integer(i64::MIN), i64::MIN.into());
    same(ring.digit(&ring.residue(&a)), plain(x, p, 1));
    for k in [0, 1, 3] {
        same(ring.shift_up(&a, k), x * Rational::from(p).pow(k));
    }
    let order = (0..digits).find(|k| !plain(x, p, k + 1).is_zero()).unwrap_or(digits);
    assert_eq!((ring.order(&a), ring.is_unit(&a)), (order, order == 0));
    assert_eq!(ring.shift_up(&ring.shift_down(&a, order), order), a);
    assert_eq!(ring.inverse(&a).map(|inverse| ring.mul(&a, &inverse)), (order == 0).then(|| ring.one()));
    assert_eq!(ring.residues().nth(&ring.residues().number(&ring.residue(&a))), ring.residue(&a));
    assert_eq!(ring.reduce(&Rational::from(p).recip().unwrap()), None);
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn rings_match_plain_arithmetic(
        (p, x, y) in any_prime().prop_flat_map(|p| (Just(p), multiple(p, 0..4), multiple(p, 0..2))),
        digits in 1..70u32,
    ) {
        matches_plain_arithmetic(&BigRing::new(&Prime::new(&p.into()).unwrap(), digits), p, &x, &y);
        if let Ok(word) = p.try_into() {
            matches_plain_arithmetic(&WordRing::widest(word), p, &x, &y);
        }
    }

    #[test]
    fn bits_split_and_join_as_the_library_does(x in integer(), width in 1..70usize) {
        let a = x.pow(4).numerator().as_ubig().unwrap().clone();
        let digits = bits::split(&a, width);
        prop_assert_eq!(&digits[..], &a.to_chunks(width)[..]);
        prop_assert_eq!(bits::join(&digits, width), a);
    }

    #[test]
    fn rationals_match_num_rational(x in multiple(3, -3..3), y in multiple(2, -3..3)) {
        let (a, b) = (BigRational::from(&x), BigRational::from(&y));
        prop_assert_eq!(&x * &y + &x - &y, Rational::from(&a * &b + &a - &b));
        prop_assert_eq!(x.cmp(&y), a.cmp(&b));
        prop_assert!(b.is_zero() || &x / &y == Rational::from(a / b));
    }
}

#[test]
fn composites_that_fool_weak_tests_are_refused() {
    // A Carmichael number, and the least strong pseudoprimes to the first 11 and 13 prime bases.
    let composites: [i128; 7] = [-5, 0, 1, 4, 561, 3825123056546413051, 3317044064679887385961981];
    for n in composites {
        assert_eq!(Prime::new(&n.into()), Err(crate::Error::NotPrime(n.to_string())));
    }
    assert!(Prime::new(&(Rational::from(2).pow(521) - 1)).is_ok());
}

proptest! {
    #![proptest_config(config(300))]

    /// The primes lie on either side of each change in the number of digits that a float holds.
    #[test]
    fn odd_lanes_match_plain_arithmetic(
        p in proptest::sample::select(vec![3, 5, 673, 677, 3433, 3449, 52009, 52021, 11863279, 11863289, (1 << 47) - 115]),
        pairs in proptest::collection::vec([prop_oneof![Just(1.0), -1.0..1.0], prop_oneof![Just(1.0), -1.0..1.0]], 0..70),
        unit in any::<i64>(),
    ) {
        const WIDTH: usize = FloatLanes::WIDTH;
        let lanes = FloatLanes::new(p, WordRing::widest(p)).unwrap();
        let (digits, modulus) = (lanes.precision(), i128::from(p.pow(lanes.precision())));
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|share: f64| (share * modulus as f64).trunc())).collect();
        let sum: i128 = pairs.iter().map(|[c, x]| *c as i128 * *x as i128).sum();
        // A last term brings the sum in each lane to a multiple of another power of p.
        let target = |lane: usize| i128::from(p).pow(2 * lane as u32 % (digits + 1)) * i128::from(unit) % modulus;
        let last = std::array::from_fn(|lane| ((target(lane) - sum) % modulus) as f64);
        let values: Vec<_> = pairs.iter().map(|pair| [pair[1]; WIDTH]).chain([last]).map(|x| Aligned(x, [])).collect();
        let terms: Vec<_> = (0..).zip(pairs.iter().map(|pair| pair[0]).chain([1.0])).collect();
        let order = |lane| (0..digits).find(|k| target(lane) % i128::from(p).pow(k + 1) != 0).unwrap_or(digits) as i32;
        let words = WordLanes::new(p, WordRing::widest(p)).unwrap();
        let word = |x: f64| words.natural(x as i64);
        let word_terms: Vec<_> = terms.iter().map(|&(i, c)| (i, word(c))).collect();
        let word_values: Vec<_> = values.iter().map(|x| Aligned(x.0.map(word), [])).collect();
        let orders = dispatch!(Level::baseline(), simd => words.orders(simd, &word_terms, &word_values));
        prop_assert_eq!(orders, std::array::from_fn(order));
        for &[a, b] in &pairs {
            prop_assert_eq!(i128::from(words.product(&word(a), &word(b))), (a as i128 * b as i128).rem_euclid(modulus));
            let is_product = |x: f64| x.abs() <= modulus as f64 && (a as i128 * b as i128 - x as i128) % modulus == 0;
            prop_assert!(is_product(lanes.product(&a, &b)));
            let products = dispatch!(Level::new(), simd => lanes.products(simd, &[a; WIDTH], &[b; WIDTH]));
            prop_assert!(products.into_iter().all(is_product));
        }
        for level in levels() {
            prop_assert_eq!(dispatch!(level, simd => lanes.orders(simd, &terms, &values)), std::array::from_fn(order));
        }
    }
}
