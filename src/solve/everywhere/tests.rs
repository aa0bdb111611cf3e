use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::arith::testing::config;

fn variety(texts: &[&str], domain: Option<Domain>) -> Variety {
    Variety::new(&Vec::from_iter(texts.iter().map(|text| text.parse().unwrap())), domain).unwrap()
}

fn failing(texts: &[&str], domain: Option<Domain>) -> String {
    let answer = variety(texts, domain).everywhere().unwrap();
    assert_eq!((&answer.undecided[..], &answer.reason), (&[][..], &None), "{texts:?}");
    Vec::from_iter(answer.failing.iter().map(ToString::to_string)).join(" ")
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn the_list_agrees_with_the_search_at_each_prime(
        c in prop::collection::vec(prop::sample::select(vec![1, -1, 2, 3, -5, 7, -13, 19, 31, -37]), 3),
        degree in 2..4u32,
        domain in prop::sample::select(vec![None, Some(Domain::Integers)]),
    ) {
        let z = if domain.is_some() { "1" } else { "z" };
        let text = format!("({})(x + 2y)^{degree} + ({})(y - {z})^{degree} + ({})*{z}^{degree}", c[0], c[1], c[2]);
        let variety = variety(&[&text], domain);
        let answer = variety.everywhere().unwrap();
        prop_assert_eq!(&answer.reason, &None);
        for p in num_prime::nt_funcs::primes(40).into_iter().map(BigUint::from) {
            let has_point = variety.search(&p, &Budget::unlimited()).unwrap();
            prop_assert_eq!(has_point, Some(!answer.failing.contains(&Place::Prime(p))));
        }
    }

    #[test]
    fn a_diagonal_curve_fails_where_trial_finds_no_residue(
        c in prop::array::uniform3(prop::sample::select(vec![1, -1, 2, 3, -5, 7, 11])),
        degree in prop::sample::select(vec![4, 5, 6, 8, 9, 10]),
        domain in prop::sample::select(vec![None, Some(Domain::Integers)]),
    ) {
        let z = if domain.is_some() { "1" } else { "z" };
        let text = format!("({})x^{degree} + ({})y^{degree} + ({})*{z}^{degree}", c[0], c[1], c[2]);
        let answer = variety(&[&text], domain).everywhere().unwrap();
        prop_assert_eq!((&answer.undecided[..], &answer.reason), (&[][..], &None));
        // At these primes every point is smooth.
        for p in (13..250i64).filter(|&p| num_prime::nt_funcs::is_prime64(p as u64)) {
            let powers = BTreeSet::from_iter((0..p).map(|x| (0..degree).fold(1, |power, _| power * x % p)));
            let is_zero = |x: i64, y: i64, z: i64| (c[0] * x + c[1] * y + c[2] * z) % p == 0;
            let has_point = powers.iter().any(|&x| {
                domain.is_none() && is_zero(x, 1, 0) || powers.iter().any(|&y| is_zero(x, y, 1))
            });
            prop_assert_eq!(answer.failing.contains(&Place::Prime((p as u64).into())), !has_point, "{}", p);
        }
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn in_one_variable_the_list_agrees_with_the_roots_at_each_prime(
        [a, b] in prop::array::uniform2(prop::sample::select(vec![-1, 2, -3, 5, -7, 13, 17, -23, 73, 101])),
        [lead, shift] in [1..4i64, 0..3],
        kind in 0..6usize,
        domain in prop::sample::select(vec![None, Some(Domain::Field), Some(Domain::Integers)]),
    ) {
        let text = [
            "(X^2 - A*Z^2)(X^2 - B*Z^2)(x^2 - A*B*Z^2)",
            "(X^3 - A*Z^3)(x^2 + x*Z + Z^2)^2",
            "(x^3 + A*x*Z^2 + B*Z^3)(X^2 + (4*A^3 + 27*B^2)*Z^2)(x^4 + 7*Z^4)",
            "(A*x - 3*Z)(B*X - 11*Z)",
            "(X^2 - A*Z^2)(x^2 - B*Z^2)(x^3 - 2*Z^3)",
            "(X^2 - A*Z^2)(X^2 - B*Z^2)(x^2 + Z^2)(x^2 + A*B*Z^2)",
        ][kind];
        let text = text.replace('X', &format!("({lead}x + {shift}*Z)")).replace('Z', if domain.is_some() { "1" } else { "z" });
        let variety = variety(&[&text.replace('A', &format!("({a})")).replace('B', &format!("({b})"))], domain);
        let answer = variety.everywhere().unwrap();
        prop_assert!(answer.undecided.is_empty() && (answer.reason.is_none() || kind > 3 && answer.soluble() == Some(false)));
        for p in num_prime::nt_funcs::primes(if answer.reason.is_none() { 200 } else { 50 }).into_iter().map(BigUint::from) {
            let has_point = variety.search(&p, &Budget::unlimited()).unwrap();
            prop_assert_eq!(has_point, Some(!answer.failing.contains(&Place::Prime(p))));
        }
    }
}

#[test]
fn polynomials_with_a_root_at_almost_every_place_are_decided() {
    let (field, integers) = (Some(Domain::Field), Some(Domain::Integers));
    assert_eq!(failing(&["(x^2 - 13)(x^2 - 17)(x^2 - 221)"], integers), "");
    assert_eq!(failing(&["(x^3 - 19)(x^2 + x + 1)"], field), "");
    assert_eq!(failing(&["(x^3 - 2)(x^2 + x + 1)"], field), "Q_2 Q_3");
    assert_eq!(failing(&["(2x - 1)(3x - 1)"], integers), "");
    assert_eq!(failing(&["(10007x - 1)(20014x - 1)"], integers), "Q_10007");
    assert_eq!(failing(&["(10^30*x - 7^40)(x^5 - x - 1)", "(10^30*x - 7^40)(x^2 + 1)"], field), "");
}

#[test]
fn a_failing_prime_is_found_past_the_small_ones() {
    // This number is a square in Q_p for each p below 53.
    let answer = variety(&["x^2 - 9257329"], Some(Domain::Field)).everywhere().unwrap();
    assert_eq!(answer.failing, [Place::Prime(53u8.into())]);
    assert!(answer.reason.is_some());
}

#[test]
fn large_primes_of_bad_reduction_are_found() {
    assert_eq!(failing(&["(x + y)^2 + (y - z)^2 - 10007z^2"], None), "Q_2 Q_10007");
    assert!(failing(&["(x + z)^2 + y^2 - 10007z^2", "x^2 + 3x*y + 5z^2 - 7w^2"], None).contains("Q_10007"));
    assert_eq!(failing(&["10007x + 10007y^2 = 1"], Some(Domain::Integers)), "Q_10007");
}

#[test]
fn a_curve_of_high_degree_fails_at_primes_in_the_thousands() {
    let curve = variety(&["78x^30 - 60y^30 + 64z^30"], None);
    let answer = curve.everywhere().unwrap();
    assert_eq!((&answer.undecided[..], &answer.reason), (&[][..], &None));
    // From PARI, by a walk through the 30th powers modulo each prime.
    let last = [331u32, 541, 571, 601, 631, 1321, 1831, 2161].map(|p| Place::Prime(p.into()));
    assert!(answer.failing.ends_with(&last));
    assert_eq!(curve.search(&2161u32.into(), &Budget::unlimited()).unwrap(), Some(false));
}

#[test]
fn real_points_are_decided_exactly() {
    let has_point = |text: &str| {
        let f: Polynomial = text.parse().unwrap();
        let budget = &Budget::unlimited();
        real::has_point(&Model::new(vec![f.exact], 2, Some(Domain::Field), budget), budget)
    };
    assert_eq!(has_point("(x^2 - 2)^2 + (y^2 - 3)^2 - 1/10^9"), Some(true));
    assert_eq!(has_point("(x^2 - 2)^2 + (y^2 - 3)^2"), Some(true));
    assert_eq!(has_point("(x^2 - 2)^2 + (y^2 - 3)^2 + 1/10^9"), Some(false));
    assert_eq!(has_point("(x*y - 1)^2 + x^2"), Some(false));
}

#[test]
fn a_list_that_cannot_be_whole_has_a_reason() {
    for text in ["x^2 - 2y^2", "(x + z)^2 - 2y^2 + 0w", "(x^2 - 2y^2)(x^2 - 3y^2)"] {
        let answer = variety(&[text], None).everywhere().unwrap();
        let has_vertex = text.contains('z');
        assert_eq!((answer.reason.is_none(), answer.soluble()), (has_vertex, Some(has_vertex)), "{text}");
    }
}
