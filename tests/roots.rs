//! Roots in one variable, against planted roots and brute force.

use polydisc::{
    Cancellation, Domain, LocalField, Polydisc, Polynomial, Qp, Rational, Roots, Solver, Valuation,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PRIMES: [u128; 11] =
    [2, 2, 3, 5, 7, 257, 10007, (1 << 32) + 15, (1 << 61) - 1, u64::MAX as u128 - 58, (1 << 127) - 1];

fn solve(p: u128, precision: i64, texts: &[&str]) -> Roots {
    let polynomials: Vec<Polynomial> = texts.iter().map(|text| text.parse().unwrap()).collect();
    Solver::new(&Qp::new(p).unwrap()).precision(precision).roots(&polynomials).unwrap()
}

fn shown(found: &Roots) -> Vec<String> {
    found.roots.iter().map(ToString::to_string).collect()
}

fn power(p: u128, k: i32) -> Rational {
    let size = Rational::from(p).pow(k.unsigned_abs());
    if k < 0 { size.recip().unwrap() } else { size }
}

fn dense(coefficients: &[i64]) -> Polynomial {
    coefficients.iter().zip(0..).map(|(&c, k)| c * Polynomial::variable("x").pow(k)).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn planted_fractions_come_back_with_their_multiplicities(
        p in proptest::sample::select(&PRIMES[..]),
        planted in proptest::collection::vec((-2i64..3, 1i64..3, -40i64..40, -3i32..40, 1u32..4), 1..5),
        precision in 1i64..80,
    ) {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x"));
        let mut expected = std::collections::BTreeMap::new();
        // An Eisenstein factor adds no root.
        let mut f = x.pow(2) - Polynomial::constant(p);
        for (a, d, b, k, m) in planted {
            let root = Rational::from(a) / d + power(p, k) * b;
            f = f * (&x - Polynomial::constant(root.clone())).pow(m);
            *expected.entry(root).or_insert(0) += m;
        }
        for domain in [Domain::Field, Domain::Integers] {
            expected.retain(|root, _| domain == Domain::Field || field.valuation(root) >= 0.into());
            let found = Solver::new(&field).precision(precision).domain(domain).roots(&[f.clone()]).unwrap();
            prop_assert!(found.complete);
            prop_assert_eq!(found.roots.len(), expected.len());
            for root in &found.roots {
                let point = root.exact().unwrap();
                prop_assert_eq!(root.multiplicity, expected.get(&point[0]).copied());
                prop_assert_eq!(&root.polydisc, &Polydisc::new(&field, point.to_vec(), [precision]).unwrap());
            }
        }
    }

    /// Dense and sparse polynomials with long coefficients, and slopes that are units or not.
    #[test]
    fn long_roots_leave_the_residual_that_their_digits_allow(
        p in proptest::sample::select(&PRIMES[..]),
        terms in proptest::collection::vec((prop_oneof![0u32..12, 0u32..60], any::<i64>(), 0u32..4), 1..14),
        (a, slope, precision) in (0i64..50, prop_oneof![0i32..4, 0i32..34], 1i64..260),
    ) {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x") - a);
        let rest: Polynomial = terms.iter().map(|&(k, c, size)| Rational::from(c).pow(size) * Polynomial::variable("x").pow(k)).sum();
        let f = (&x * &x * rest + power(p, slope) * &x + power(p, 2 * slope + 1)).with_variables(["x"]).unwrap();
        let precision = if p > 1 << 32 { 1 + precision / 10 } else { precision };
        let found = Solver::new(&field).precision(precision).domain(Domain::Integers).roots(std::slice::from_ref(&f)).unwrap();
        prop_assert!(found.complete && !found.roots.is_empty());
        for root in &found.roots {
            let value = f.evaluate(&root.polydisc.centre()).unwrap();
            prop_assert!(field.valuation(&value) >= (&f - value).valuation(&root.polydisc).unwrap());
            prop_assert_eq!(&root.polydisc, &Polydisc::new(&field, root.polydisc.centre(), [precision]).unwrap());
        }
    }

    #[test]
    fn planted_square_roots_have_every_digit(
        p in proptest::sample::select(&PRIMES[..]),
        (a, b, k, m) in (-9i64..9, 1i64..500, -20i32..40, 1u32..3),
        precision in 1i64..150,
    ) {
        // The roots are a ± p^k·√d.
        let (field, d) = (Qp::new(p).unwrap(), Rational::from(p) * 8 * b + 1);
        let f = ((Polynomial::variable("x") - a).pow(2) - Polynomial::constant(power(p, 2 * k) * &d)).pow(m);
        let roots = |digits| Solver::new(&field).precision(digits).roots(std::slice::from_ref(&f)).unwrap().roots;
        let (short, long) = (roots(precision), roots(precision + 50));
        prop_assert_eq!((short.len(), long.len()), (2, 2));
        prop_assert_ne!(&long[0].polydisc, &long[1].polydisc);
        for (short, long) in short.iter().zip(&long) {
            prop_assert_eq!(short.multiplicity, Some(m));
            prop_assert_eq!(&short.polydisc, &Polydisc::new(&field, long.polydisc.centre(), [precision]).unwrap());
            let root = (&long.polydisc.centre()[0] - Rational::from(a)) / power(p, k);
            let digits = precision + 50 - i64::from(k) + i64::from(p == 2);
            prop_assert!(field.valuation(&(root.pow(2) - &d)) >= digits.into());
        }
    }

    #[test]
    fn simple_residues_match_brute_force(
        p in proptest::sample::select(vec![2i64, 3, 7, 31, 257, 1009]),
        coefficients in proptest::collection::vec(-50i64..50, 2..12),
        step in proptest::sample::select(vec![1u32, 1, 6, 35]),
    ) {
        let terms = || coefficients.iter().zip((0..).step_by(step as usize));
        let f: Polynomial = terms().map(|(&c, k)| c * Polynomial::variable("x").pow(k)).sum();
        let raised = |x: i64, k: u32| (0..k).fold(1, |y, _| y * x % p);
        let value = |x| terms().map(|(c, k)| c * raised(x, k)).sum::<i64>() % p;
        let slope = |x| terms().skip(1).map(|(c, k)| c * i64::from(k) * raised(x, k - 1)).sum::<i64>() % p;
        let residues: Vec<_> = (0..p).filter(|&x| value(x) == 0).collect();
        if residues.iter().all(|&x| slope(x) != 0) {
            let solver = Solver::new(&Qp::new(p).unwrap()).domain(Domain::Integers).precision(1);
            let found: Vec<_> = solver.roots(&[f]).unwrap().roots.iter().map(|root| root.polydisc.centre()[0].to_i64().unwrap()).collect();
            prop_assert_eq!(found, residues);
        }
    }

    #[test]
    fn inexact_digits_hold_for_every_completion(
        p in proptest::sample::select(vec![2i64, 3, 5]),
        terms in proptest::collection::vec((-30i64..30, proptest::option::of(1u32..9), -9i64..9), 2..6),
    ) {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x"));
        let errors = terms.iter().zip(0..).filter_map(|(term, k)| Some(Polynomial::big_o(&field, term.1?.into()) * x.pow(k)));
        let f = dense(&terms.iter().map(|term| term.0).collect::<Vec<_>>()) + errors.sum::<Polynomial>();
        let completion: Vec<_> = terms.iter().map(|&(c, n, t)| c + n.map_or(0, |n| t * p.pow(n))).collect();
        let found = Solver::new(&field).precision(30).roots(&[f]).unwrap();
        let truth = Solver::new(&field).precision(60).roots(&[dense(&completion)]).unwrap();
        for root in &found.roots {
            let inside = truth.roots.iter().filter(|other| root.polydisc.contains(&other.polydisc));
            prop_assert_eq!(inside.map(|other| other.multiplicity).collect::<Vec<_>>(), [root.multiplicity]);
        }
        let regions: Vec<_> = found.roots.iter().map(|root| &root.polydisc).chain(&found.undecided).collect();
        for root in &truth.roots {
            let is_large = field.valuation(&root.polydisc.centre()[0]) < 0.into();
            prop_assert!(regions.iter().any(|region| region.contains(&root.polydisc)) || is_large && !found.complete);
        }
    }
}

#[test]
fn inexact_coefficients_limit_the_digits() {
    let found = solve(2, 40, &["x^2 - 17 + O(2^30)"]);
    let digits: Vec<_> = found.roots.iter().flat_map(|root| root.polydisc.digits()).collect();
    assert_eq!((digits, found.complete), (vec![Valuation::from(29); 2], true));
    let found = solve(2, 40, &["(x - 1)^2 + O(2^30)"]);
    assert!(found.roots.is_empty() && !found.complete);
    assert_eq!(found.undecided[0].to_string(), "1 + O(2^15)");
    assert!(solve(2, 40, &["x^2 + O(2^5)*x"]).roots.is_empty());
}

#[test]
fn several_polynomials_give_their_common_roots() {
    assert_eq!(
        shown(&solve(7, 3, &["(x^2 - 2)(x - 1)", "0", "(x^2 - 2)(x + 1)"])),
        ["108 + O(7^3)", "235 + O(7^3)"]
    );
    let unproved = solve(7, 3, &["x - 1", "x - 1 + O(7^9)"]);
    assert!(unproved.roots.is_empty() && !unproved.complete);
    assert!(solve(7, 3, &["x - 2", "x - 1 + O(7^9)"]).complete);
}

#[test]
fn zero_has_infinitely_many_roots_and_other_constants_none() {
    let (zero, five) = (solve(5, 3, &["x - x"]), solve(5, 3, &["5"]));
    assert!(zero.infinite && !zero.complete);
    assert!(five.complete && five.roots.is_empty());
}

#[test]
fn high_degrees_and_deep_clusters_are_solved() {
    for (p, count) in [(2, 2), (5, 4), (101, 100), ((1 << 61) - 1, 50)] {
        assert_eq!(solve(p, 20, &["x^100000 - 1"]).roots.len(), count);
    }
    assert_eq!(shown(&solve(2, 5, &["(x - 1)^2 - 17*2^6000"])), ["1 + O(2^5)"; 2]);
}

#[test]
fn a_spent_budget_leaves_the_roots_in_undecided_regions() {
    let (field, cancellation) = (Qp::new(3).unwrap(), Cancellation::new());
    let f: [Polynomial; 1] = ["(x - 1)(x - 82)(9x - 1)(x - 2)^2".parse().unwrap()];
    cancellation.cancel();
    let solvers = (0..60).map(|budget| Solver::new(&field).evaluations(budget));
    for solver in solvers.chain([Solver::new(&field).cancellation(&cancellation)]) {
        let found = solver.roots(&f).unwrap();
        assert_eq!(found.complete, found.undecided.is_empty());
        for root in [1.into(), 82.into(), Rational::ONE / 9, 2.into()].map(|x| Polydisc::point(&field, [x])) {
            let mut regions = found.roots.iter().map(|root| &root.polydisc).chain(&found.undecided);
            assert!(regions.any(|region| region.contains(&root)));
        }
    }
}

#[test]
fn crowded_roots_stay_near_those_that_were_planted() {
    // Parting so many roots takes more digits than a word has, though each small disc needs only a few.
    for (p, count) in [(2, 70), (3, 90), (5, 110)] {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x"));
        let planted = || (0..count).map(|k: i64| k * k * k + k - 1000);
        let f = planted().map(|root| &x - root).product::<Polynomial>() + power(p, 400);
        let found = Solver::new(&field).precision(100).roots(&[f]).unwrap();
        let discs: std::collections::HashSet<_> = found.roots.into_iter().map(|root| root.polydisc).collect();
        assert!(found.complete);
        assert_eq!(discs, planted().map(|root| Polydisc::new(&field, [root], [100]).unwrap()).collect());
    }
}
