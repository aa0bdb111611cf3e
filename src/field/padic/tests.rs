use proptest::prelude::*;
use rand::SeedableRng;

use super::Padic;
use crate::arith::{Random, Rational, Truncated, testing};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};

/// A number, and one of the exact values that it stands for.
type Sample = (Padic, Rational);

fn sample(p: u128) -> impl Strategy<Value = Sample> {
    let word = u128::from(u64::MAX).ilog(p) as i64;
    let precision = prop_oneof![-3..8i64, word - 3..word + 4, 0..140i64];
    let parts = (testing::multiple(p, -3..4), precision, testing::multiple(p, 0..2), 0..10);
    parts.prop_map(move |(x, precision, tail, kind)| {
        let field = Qp::new(p).unwrap();
        match kind {
            0 => (Padic::exact(&field, &x), x),
            _ => (Padic::new(&field, &x, precision).unwrap(), x + field.shift(&tail, precision)),
        }
    })
}

fn pair() -> impl Strategy<Value = (Sample, Sample)> {
    testing::any_prime().prop_flat_map(|p| (sample(p), sample(p)))
}

fn inexact() -> impl Strategy<Value = Sample> {
    let has_digits = |(x, _): &Sample| x.precision().is_some() && !x.may_be_zero();
    testing::any_prime().prop_flat_map(sample).prop_filter("it has digits", has_digits)
}

/// Checks the digits against exact arithmetic, and that the stored form is the canonical one.
#[track_caller]
fn assert_holds(x: &Padic, value: &Rational) {
    let Some(precision) = x.precision() else { return assert_eq!(x.centre(), *value) };
    assert_eq!(x.centre(), x.field().truncate(value, precision), "{x} for {value}");
    assert_eq!(*x, Padic::new(x.field(), value, precision).unwrap());
}

fn known(x: &Padic) -> Option<i64> {
    x.repr.span().map(|(_, digits)| digits.into())
}

fn number(p: u128, value: i64, precision: i64) -> Padic {
    Padic::new(&Qp::new(p).unwrap(), value, precision).unwrap()
}

proptest! {
    #![proptest_config(testing::config(600))]

    #[test]
    fn arithmetic_holds_for_any_completion(((a, x), (b, y)) in pair()) {
        assert_holds(&(&a + &b), &(&x + &y));
        assert_holds(&(&a - &b), &(&x - &y));
        assert_holds(&(&a + &b - &a), &y);
        assert_holds(&(&a * &b), &(&x * &y));
        assert_holds(&(&y - -&a * &y), &(&y + &x * &y));
        prop_assert_eq!((&a + &b).precision(), a.precision().into_iter().chain(b.precision()).min());
        prop_assert_eq!(a.checked_div(&b).is_err(), b.may_be_zero());
        if !b.may_be_zero() {
            assert_holds(&(&a / &b), &(&x / &y));
            prop_assert!(a.is_zero() || known(&(&a / &b)) == known(&a).into_iter().chain(known(&b)).min());
        }
    }

    #[test]
    fn powers_hold_for_any_completion(((a, x), _) in pair(), n in 0..11u32) {
        assert_holds(&a.pow(n.into()).unwrap(), &x.pow(n));
        if !a.may_be_zero() {
            assert_holds(&a.pow(-i64::from(n)).unwrap(), &x.pow(n).recip().unwrap());
        }
    }

    #[test]
    fn a_square_has_its_root((a, x) in inexact()) {
        let (square, lost) = (&a * &a, i64::from(a.field().p() == 2u8.into()));
        prop_assume!(known(&a) > Some(2 * lost));
        let root = square.sqrt().unwrap();
        assert_holds(&root, &if (&root - &x).may_be_zero() { x } else { -x });
        prop_assert_eq!(known(&root).map(|digits| digits + lost), known(&a));
        let digits = root.digits().unwrap();
        let is_chosen = if lost == 1 { digits[1] == 0u8.into() } else { &digits[0] * 2u8 < a.field().p() };
        prop_assert!(is_chosen);
        if let Ok(root) = a.sqrt() {
            prop_assert!((&root * &root - &a).may_be_zero());
        }
    }

    #[test]
    fn digits_add_up((a, _) in inexact()) {
        let (field, order) = (a.field(), a.valuation().unwrap().to_i64().unwrap());
        let digits = a.digits().unwrap();
        prop_assert!(digits.iter().all(|digit| *digit < field.p()) && Some(digits.len() as i64) == known(&a));
        let sum: Rational = digits.iter().zip(order..).map(|(digit, k)| field.shift(&digit.into(), k)).sum();
        prop_assert_eq!(sum, a.centre());
    }
}

proptest! {
    #![proptest_config(testing::config(100))]

    #[test]
    fn exp_and_log_match_their_series(p in testing::any_prime(), x in -99..99i64, order in 1..4i64, n in 2..30i64) {
        let field = Qp::new(p).unwrap();
        let x = field.shift(&x.into(), order + i64::from(p == 2));
        let a = Padic::new(&field, &x, n).unwrap();
        let terms = (1..3 * n).scan(Rational::ONE, |term, k| {
            *term = &*term * &x / k;
            Some(term.clone())
        });
        assert_holds(&a.exp().unwrap(), &(terms.sum::<Rational>() + 1));
        assert_holds(&(1 - &a).log().unwrap(), &-(1..2 * n).map(|k| x.pow(k as u32) / k).sum::<Rational>());
        prop_assert_eq!(a.exp().unwrap().log().unwrap(), a);
    }

    #[test]
    fn log_holds_for_any_completion((a, x) in inexact()) {
        let finer = Padic::new(a.field(), x, a.precision().unwrap() + 5).unwrap();
        assert_holds(&a.log().unwrap(), &finer.log().unwrap().centre());
        prop_assert!(((&a * &a).log().unwrap() - 2 * a.log().unwrap()).may_be_zero());
    }

    #[test]
    fn teichmuller_lifts_are_roots_of_unity(p in testing::any_prime(), x: i64, n in 1..90u32) {
        let a = number(p, x, 1);
        let lift = a.teichmuller(n).unwrap();
        prop_assert!((&lift - &a).may_be_zero());
        prop_assert!(if a.may_be_zero() { lift.is_zero() } else { lift.log().unwrap() == number(p, 0, n.into()) }, "{lift}");
    }
}

#[test]
fn long_numbers_satisfy_identities() {
    for p in [2, 5] {
        let field = Qp::new(p).unwrap();
        let x = Padic::random(&field, 3000, &mut Random::seed_from_u64(1)).unwrap() * (p * p);
        let y = x.exp().unwrap();
        assert_eq!(y.log().unwrap(), x);
        assert_eq!(y.inverse().unwrap(), (-&x).exp().unwrap());
        assert!(((&y * &y).sqrt().unwrap() - &y).may_be_zero());
        let fraction = Rational::from(-3).pow(701) / Rational::from(14).pow(300);
        assert_eq!(Padic::new(&field, &fraction, 3000).unwrap().reconstruct(), Some(fraction));
    }
}

#[test]
fn words_agree_with_long_numbers_up_to_their_last_digit() {
    let rng = &mut Random::seed_from_u64(1);
    for p in [2, 3, 5, 7, 127, 131, 10007, (1 << 32) - 5, u64::MAX - 58] {
        let field = Qp::new(p).unwrap();
        for n in (1..=field.word().unwrap().digits() + 1).map(i64::from) {
            let x = Padic::random(&field, 80, rng).unwrap();
            let small = &x * Rational::from(if p == 2 { 4 } else { p });
            let check = |x: &Padic, f: &dyn Fn(&Padic) -> Result<Padic>| {
                f(&x.truncate(n).unwrap()).iter().for_each(|y| assert_holds(y, &f(x).unwrap().centre()));
            };
            check(&x, &Padic::log);
            check(&small, &Padic::exp);
            assert_holds(&x.teichmuller(n as u32).unwrap(), &x.teichmuller(80).unwrap().centre());
        }
    }
}

#[test]
fn values_match_pari() {
    assert_eq!(number(7, 2, 5).sqrt().unwrap().to_string(), "3 + 7 + 2*7^2 + 6*7^3 + 7^4 + O(7^5)");
    assert_eq!(number(2, 17, 10).sqrt().unwrap().to_string(), "1 + 2^3 + 2^5 + 2^6 + 2^7 + O(2^9)");
    assert_eq!(number(5, 10, 6).log().unwrap().to_string(), "2*5 + 3*5^2 + 2*5^3 + 4*5^4 + O(5^5)");
    assert_eq!(number(5, 1, 3).pow(5).unwrap().to_string(), "1 + O(5^4)");
    assert_eq!(number(5, 1, 1).to_string(), "1 + O(5)");
}

#[test]
fn exact_zero_is_not_big_o() {
    let (x, small) = (number(5, 7, 4), number(5, 0, 3));
    let zero = Padic::exact(x.field(), 0);
    assert!((&zero * &x).is_zero() && zero.valuation().unwrap().is_infinite());
    assert_eq!((&zero + 2) * &x, number(5, 14, 4));
    assert!(small.may_be_zero() && !small.is_zero());
    assert!(matches!(small.abs(), Err(Error::Imprecise(_))));
    assert!(matches!(x.checked_div(&small), Err(Error::Imprecise(_))));
    assert!(matches!(x.checked_div(&zero), Err(Error::Undefined(_))));
    assert_eq!(number(5, 50, 4).abs(), Ok(Rational::from(1) / 25));
}

#[test]
fn impossible_requests_are_errors() {
    let x = number(5, 10, 4);
    assert_eq!(x.checked_add(&number(7, 1, 4)).unwrap_err().to_string(), "cannot mix Q_5 with Q_7");
    let huge = [x.pow(i64::MAX), x.pow(i64::MIN), x.truncate(i64::MIN), Padic::new(x.field(), 1, i64::MAX)];
    assert!(huge.iter().all(|result| matches!(result, Err(Error::TooLarge { .. }))));
    assert!(Padic::exact(x.field(), 2).pow(i64::MAX).is_err());
    assert!((0..30).try_fold(x.clone(), |x, _| x.checked_mul(&x)).is_err());
    for (p, value, precision) in [(5, 10, 4), (5, 2, 4), (5, 2, 90), (2, 3, 2), (2, 5, 3), (10007, 5, 2)] {
        assert!(matches!(number(p, value, precision).sqrt(), Err(Error::Undefined(_))));
    }
    assert!(matches!(number(2, 1, 2).sqrt(), Err(Error::Imprecise(_))));
    assert!(matches!(number(2, 2, 9).exp(), Err(Error::Undefined(_))));
}

#[test]
#[should_panic(expected = "division by zero")]
fn the_operator_panics_on_a_zero_divisor() {
    let _ = number(5, 1, 4) / 0;
}
