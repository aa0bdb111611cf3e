//! What `optimal` and complete regions mean when no tolerance is given, held against brute force.

#[allow(dead_code, reason = "each test file uses part of it")]
mod common;

use common::*;
use polydisc::*;
use proptest::prelude::*;

type Method = Box<dyn Optimiser<ExpressionNode>>;

/// Problems on starts far wider than Z_p, under logarithms, exponentials, quotients and high powers.
fn distorted() -> impl Strategy<Value = Problem> {
    let shapes = vec![
        (2, 1, 4, -4),
        (2, 2, 1, -2),
        (2, 2, 3, 0),
        (3, 1, 2, -3),
        (3, 2, 1, -1),
        (5, 1, 2, -1),
        (37, 1, 1, 0),
    ];
    proptest::sample::select(shapes).prop_flat_map(|(p, dimension, precision, widest)| {
        let norm = move || polynomial(p, dimension, 3).prop_map(|f| f.abs());
        let tiny = Rational::ONE / 100_000_000;
        let (below, shift) = (tiny.clone(), tiny.clone());
        let part = prop_oneof![
            norm(),
            norm().prop_map(move |a| (a + tiny.clone()).log()),
            norm().prop_map(|a| a.min(3).exp()),
            norm().prop_map(|a| a.pow(4)),
            norm().prop_map(|a| 1_000_000_000 * a.max(1)),
            (norm(), norm()).prop_map(move |(a, b)| a / (b + below.clone())),
            (norm(), norm()).prop_map(move |(a, b)| (a + shift.clone()).log() * b.max(1)),
        ];
        let weight = prop_oneof![4 => 1..4i64, 1 => Just(-1)];
        (proptest::collection::vec((weight, part), 1..4), proptest::collection::vec(widest..=0, dimension))
            .prop_map(move |(parts, digits)| Problem {
                objective: parts.into_iter().map(|(weight, part)| weight * part).sum(),
                start: Polydisc::new(&Qp::new(p).unwrap(), vec![0; dimension], digits).unwrap(),
                precision,
            })
    })
}

fn on_the_unit_polydisc(objective: Expression, (p, dimension, precision): (i64, usize, i64)) -> Problem {
    Problem {
        objective,
        start: Polydisc::new(&Qp::new(p).unwrap(), vec![0; dimension], vec![0; dimension]).unwrap(),
        precision,
    }
}

/// Many more terms than can vanish together, over enough residues for a scan to pay, and curves over a large field.
fn crowded() -> impl Strategy<Value = Problem> {
    proptest::sample::select(vec![(17, 2, 1), (7, 3, 1), (7, 3, 1), (37, 2, 1)]).prop_flat_map(|shape| {
        let norm =
            (1..3u32).prop_flat_map(move |degree| polynomial(shape.0, shape.1, degree)).prop_map(|f| f.abs());
        let parts = proptest::collection::vec((-1..4i64, norm), if shape.0 < 32 { 8..16 } else { 2..5 });
        (parts, 0..3).prop_map(move |(parts, kind)| {
            let part = |(weight, norm): (i64, Expression)| match kind {
                0 => weight.abs() * norm,
                1 => weight * norm,
                _ => (weight.signum() * (4 * norm - 2)).softplus(),
            };
            on_the_unit_polydisc(parts.into_iter().map(part).sum(), shape)
        })
    })
}

/// Hypersurfaces that nearly meet, and chains in which each term has two variables.
fn entangled() -> impl Strategy<Value = Problem> {
    let near_miss = proptest::sample::select(vec![(2, 2, 4), (3, 2, 2), (2, 3, 2)]).prop_flat_map(|shape| {
        let (p, dimension, _) = shape;
        (polynomial(p, dimension, 2), polynomial(p, dimension, 1), 0..6u32, 1..4i64).prop_map(
            move |(f, g, k, weight)| {
                on_the_unit_polydisc(weight * f.clone().abs() + (f * g + p.pow(k)).abs(), shape)
            },
        )
    });
    let chain = proptest::collection::vec([0..4i64, 0..4, 0..4, 0..4], 10).prop_map(|links| {
        let x = |i: usize| Polynomial::variable(&format!("x{i}"));
        let link = |(k, [a, b, c, d]): (usize, [i64; 4])| {
            let i = 1 + k % 5;
            ((2 * a + 1) * x(i) * x(i + 1) + b * x(i) + c * x(i + 1) + d).abs()
        };
        on_the_unit_polydisc(links.into_iter().enumerate().map(link).sum(), (2, 6, 1))
    });
    prop_oneof![4 => near_miss, 1 => chain]
}

/// The polydiscs whose radii stop at the precision, with their values.
fn down_to_precision(problem: &Problem) -> Vec<(Polydisc, Value)> {
    let is_shrunk = |(digits, start): (&Valuation, Valuation)| digits.is_infinite() && !start.is_infinite();
    let mut all = problem.everything();
    all.retain(|(polydisc, _)| !polydisc.digits().iter().zip(problem.start.digits()).any(is_shrunk));
    all
}

/// Whether `a ≤ b`, exactly for fractions, and else with a relative slack of either sign.
fn not_above(a: &Value, b: &Value, slack: f64) -> bool {
    match a.exact().zip(b.exact()) {
        Some((a, b)) => a <= b,
        None => a.to_f64() <= b.to_f64() + slack * (1.0 + b.to_f64().abs()),
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn nothing_down_to_the_precision_beats_an_optimum(problem in prop_oneof![problem(), distorted()], seed in 0..9u64) {
        let (space, coarse, finest) = (problem.space(), least(&down_to_precision(&problem)), least(&problem.everything()));
        let methods: [Method; 4] = [Box::new(BranchAndBound::new()), Box::new(Doo::new()), Box::new(Greedy::new()), Box::new(Mcts::new())];
        for (place, method) in methods.into_iter().enumerate() {
            let outcome = method.search(&space, &problem.objective).unwrap().seed(seed).run();
            prop_assert!(outcome.is_optimal() || place > 1, "{place}: {outcome:?}");
            prop_assert!(!outcome.is_optimal() || not_above(&outcome.value, &coarse, 1e-12), "{place}: {outcome:?}, not {coarse}");
            let bound = outcome.lower_bound.unwrap();
            prop_assert!(not_above(&bound, &finest, 1e-12));
            if let Some((value, bound)) = outcome.value.exact().zip(bound.exact()) {
                prop_assert_eq!(outcome.tolerance, (value - bound).into());
            }
        }
    }

    #[test]
    fn the_regions_are_the_largest_polydiscs_with_the_least_value(problem in prop_oneof![problem(), distorted()]) {
        let (space, all) = (problem.space(), down_to_precision(&problem));
        let (_, regions) = BranchAndBound::new().search(&space, &problem.objective).unwrap().run_for_regions(10_000);
        let (level, listed) = (least(&all), &regions.polydiscs);
        prop_assert!(regions.complete);
        for (polydisc, value) in &all {
            prop_assert!(!not_above(value, &level, 0.0) || listed.iter().any(|region| region.contains(polydisc)), "{polydisc}");
        }
        for region in listed {
            prop_assert!(all.iter().any(|(polydisc, value)| polydisc == region && not_above(value, &level, 1e-12)), "{region}");
            prop_assert_eq!(listed.iter().filter(|other| other.contains(region)).count(), 1);
        }
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn scans_ideals_and_windows_keep_the_minimum(problem in prop_oneof![crowded(), entangled()], seed in 0..9u64) {
        let (space, all) = (problem.space(), problem.everything());
        let outcome = BranchAndBound::new().search(&space, &problem.objective).unwrap().seed(seed).run();
        let is_coarse = |(polydisc, _): &&(Polydisc, Value)| !polydisc.digits().iter().any(|digits| digits.is_infinite());
        prop_assert!(outcome.is_optimal() && not_above(&outcome.value, &least(all.iter().filter(is_coarse)), 1e-12), "{outcome:?}");
        prop_assert!(not_above(&outcome.lower_bound.unwrap(), &least(&all), 1e-12));
    }
}

fn parsed(p: u64, objective: &str) -> (Polydiscs, Expression) {
    let objective: Expression = objective.parse().unwrap();
    (Polydiscs::unit(&Qp::new(p).unwrap(), objective.variables().len()), objective)
}

#[test]
fn a_wide_start_or_a_logarithm_does_not_loosen_the_proof() {
    let space = Polydiscs::inside(Polydisc::new(&Qp::new(5).unwrap(), [0], [-10]).unwrap());
    let outcome = BranchAndBound::new().minimise(&space, &parsed(5, "|x^3 - 2|").1).unwrap();
    assert!(outcome.is_optimal() && outcome.value == (Rational::ONE / 5i64.pow(20)).into());
    assert_eq!((outcome.lower_bound, outcome.tolerance), (Some(0.into()), outcome.value));

    let (space, objective) = parsed(2, "log(|x^2 - 17| + 1e-8)");
    let outcome = BranchAndBound::new().minimise(&space, &objective).unwrap();
    assert!(outcome.is_optimal() && (outcome.value.to_f64() - (0.5f64.powi(21) + 1e-8).ln()).abs() < 1e-12);
    assert!((outcome.lower_bound.unwrap().to_f64() - 1e-8f64.ln()).abs() < 1e-12);
}

#[test]
fn a_singular_point_is_matched_for_a_prime_of_any_size() {
    for p in [3, 101, 10007, (1 << 61) - 1] {
        let (space, objective) =
            parsed(p, "|(x - 1)^3 + 2*(y - 2)^3 + 7*(z - 3)^3 + (x - 1)*(y - 2)*(z - 3)^2|");
        let singular = Polydisc::new(&Qp::new(p).unwrap(), [1, 2, 3], [20; 3]).unwrap();
        let outcome = BranchAndBound::new().search(&space, &objective).unwrap().evaluations(20_000).run();
        assert!(outcome.is_optimal() && outcome.value <= objective.value(&singular).unwrap(), "{outcome:?}");
    }
}

#[test]
fn an_objective_with_no_finite_bound_has_no_optimum() {
    let (space, objective) = parsed(2, "log(|x^2 - 17|)");
    let outcome = BranchAndBound::new().minimise(&space, &objective).unwrap();
    assert_eq!((outcome.stop, outcome.lower_bound), (StopReason::Converged, None));
}

#[test]
fn regions_reach_into_edges_and_past_the_precision() {
    let listed = |regions: Regions| (format!("{:?}", regions.polydiscs), regions.complete);
    let search = |space, objective| BranchAndBound::new().search(space, objective).unwrap();
    let ((space, edge), (_, point)) = (parsed(3, "|x^2 + 3|"), parsed(3, "|x| + 1"));
    let real = space.clone().real_radii();
    assert_eq!(listed(search(&real, &edge).run_for_regions(9).1), ("[O(3^(1/2))]".into(), true));
    assert_eq!(listed(search(&space, &point).run_for_regions(9).1), ("[O(3^20)]".into(), true));
    assert_eq!(listed(search(&space, &point).tolerance(0).run_for_regions(9).1), ("[0]".into(), false));

    // Here the largest polydiscs form a curve, along which one radius grows as the other shrinks.
    let (plane, product) = parsed(3, "max(|x*y|, 1/3)");
    let plane = plane.real_radii();
    assert!(!search(&plane, &product).run_for_regions(9).1.complete);
}
