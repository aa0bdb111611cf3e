use std::cmp::Ordering;

use proptest::prelude::*;

use super::*;
use crate::arith::Rational;
use crate::arith::testing::*;
use crate::objective::formula::{Fold, Formula, Function};

fn encloses(estimate: Estimate, exact: &Rational) -> bool {
    (estimate.midpoint().unwrap() - exact).abs() <= estimate.uncertainty().midpoint().unwrap()
}

fn formula() -> impl Strategy<Value = Formula<usize>> {
    let constant = (-4..5i64, 1..4i64).prop_map(|(n, d)| Formula::Constant(Rational::from(n) / d));
    prop_oneof![constant, (0..2usize).prop_map(Formula::Input)].prop_recursive(3, 12, 3, |inner| {
        let fold = proptest::sample::select(vec![Fold::Sum, Fold::Product, Fold::Max, Fold::Min]);
        let function = proptest::sample::select(vec![Function::Exp, Function::Log, Function::Sigmoid, Function::Softplus]);
        prop_oneof![
            3 => (fold, proptest::collection::vec(inner.clone(), 1..4)).prop_map(|(fold, parts)| Formula::Fold(fold, parts)),
            2 => (inner.clone(), -4..7i64).prop_map(|(base, k)| Formula::Power(Box::new(base), Rational::from(k) / 2)),
            1 => (function, inner).prop_map(|(function, x)| Formula::Apply(function, Box::new(x))),
        ]
    })
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn estimates_enclose_exact_results(x in multiple(3, -900..900), y in multiple(2, -900..900), near in multiple(2, -90..0)) {
        let (a, b) = (Estimate::from(&x), Estimate::from(&y));
        prop_assert!(encloses(a + b, &(&x + &y)) && encloses(a * b - a, &(&x * &y - &x)));
        prop_assert!(encloses(a.fold(Fold::Max, &b), (&x).max(&y)));
        prop_assert!(x.is_zero() || encloses(a.powi(-3), &x.pow(3).recip().unwrap()));
        prop_assert!(a.rounded_down().midpoint().unwrap() <= x);
        for other in [y, &x * (near + 1)] {
            let (estimate, order) = (Estimate::from(&other), x.cmp(&other));
            prop_assert!(a.compare(estimate).is_none_or(|found| found == order));
            prop_assert!(a.compare(estimate).is_none() || a.rank().cmp(&estimate.rank()) != order.reverse() || order.is_eq());
            prop_assert_eq!(Value::from(&x).partial_cmp(&other.into()), Some(order));
        }
    }

    #[test]
    fn ranges_trends_and_movements_hold(formula in formula(), a in 0..9i64, b in 0..9i64, step in 0..3i64) {
        let at = |a: i64| formula.value(&|&i| Value::from(Rational::from([a, b][i]) / 4)).estimate();
        let ranges = |_: &usize| Interval::up_to(Value::from(3));
        let (value, range) = (at(a), formula.range(&ranges));
        let not_above = |x: Estimate, y: Estimate| x.compare(y) != Some(Ordering::Greater);
        prop_assert!(not_above(range.least.estimate(), value) && not_above(value, range.most.estimate()));
        let mut trend = None;
        formula.trends(Trend::Rising, &ranges, &mut |&i, found| if i == 0 { trend = Some(if trend.is_none_or(|earlier| earlier == found) { found } else { Trend::Mixed }) });
        prop_assert!(trend != Some(Trend::Rising) || not_above(value, at(a + step)));
        prop_assert!(trend != Some(Trend::Falling) || not_above(at(a + step), value));
        let movement = formula.movement(&ranges, &|_| (Rational::ONE / 2).into()).estimate();
        prop_assert!(not_above(at(step) - at(0), movement) && not_above(at(0) - at(step), movement));
    }
}

#[test]
fn functions_keep_their_digits_far_from_one() {
    let of = |function, x: i64| Value::from(x).apply(function);
    assert_eq!(of(Function::Softplus, 0).to_string(), "0.69314718055995");
    assert_eq!(of(Function::Exp, -5000).to_string(), "3.369694148e-2172");
    assert_eq!(of(Function::Sigmoid, -5000).to_string(), "3.369694148e-2172");
    assert!(encloses(of(Function::Exp, -5000).apply(Function::Log).estimate(), &(-5000).into()));
    assert_eq!(of(Function::Log, 0).to_f64(), f64::NEG_INFINITY);
    assert_eq!(Value::from(Rational::from(4) / 9).pow(&(Rational::from(-3) / 2)).to_string(), "27/8");
}

#[test]
fn floats_estimates_and_slopes_agree() {
    for function in [Function::Exp, Function::Log, Function::Sigmoid, Function::Softplus, Function::Tanh] {
        for x in [0.3, 1.0, 2.5] {
            let (y, estimate) = (function.at(x), Estimate::from(x).apply(function));
            assert!((estimate.to_f64() - y).abs() <= estimate.uncertainty().to_f64() + 1e-15);
            let quotient = (function.at(x + 1e-6) - function.at(x - 1e-6)) / 2e-6;
            assert!((function.slope(&x, &y) - quotient).abs() < 1e-7, "{function:?} at {x}");
        }
    }
}
