//! Points, constraints and quotients, held against brute force.

#[allow(dead_code, reason = "each test file uses part of it")]
mod common;

use common::*;
use polydisc::*;
use proptest::prelude::*;

type Method = Box<dyn Optimiser<ExpressionNode>>;

fn methods() -> [(Method, u64); 4] {
    [
        (Box::new(BranchAndBound::new()), 1500),
        (Box::new(Doo::new()), 150),
        (Box::new(Greedy::new()), 50),
        (Box::new(Mcts::new()), 50),
    ]
}

/// A prime, a dimension, and the digits of the points that are listed.
fn shape() -> impl Strategy<Value = (i64, usize, u32)> {
    proptest::sample::select(vec![(2, 1, 6), (2, 2, 3), (3, 1, 4), (3, 2, 2), (5, 1, 3), (37, 1, 1)])
}

fn norm(p: i64, dimension: usize) -> impl Strategy<Value = Expression> {
    polynomial(p, dimension, 3).prop_map(|f| f.abs())
}

fn objective(p: i64, n: usize) -> impl Strategy<Value = Expression> {
    (norm(p, n), norm(p, n), polynomial(p, n, 1), polynomial(p, n, 2), 0..8).prop_map(|(a, b, f, g, kind)| {
        match kind {
            0 => -a,
            1 => a - b * 2,
            2 => a + b,
            3 => -(a * b),
            4 => a.max(b) - f.abs(),
            5 => -(&f * &g).abs() / f.abs(),
            6 => -(&f * &g).abs() / f.abs().max((&f - 1 + &g.derivative(&g.variables()[0])).abs()),
            _ => a / f.abs().max(g.abs()),
        }
    })
}

fn comparison(p: i64, n: usize) -> impl Strategy<Value = Constraint> {
    (norm(p, n), norm(p, n), 0..3u32, 0..5).prop_map(move |(a, b, k, kind)| {
        let level = Rational::ONE / p.pow(k);
        match kind {
            0 => Constraint::at_most(a, level),
            1 => Constraint::at_most(level, a),
            2 => Constraint::equal(a, level),
            3 => Constraint::below(a, b),
            _ => Constraint::equal(a.max(b), level),
        }
    })
}

fn points(field: &Qp, (p, n, digits): (i64, usize, u32)) -> Vec<Polydisc> {
    let size = p.pow(digits);
    let point = |k: i64| Polydisc::point(field, (0..n as u32).map(|i| k / size.pow(i) % size - size / 2));
    (0..size.pow(n as u32)).map(point).collect()
}

/// Holds every optimiser's claims against some polydiscs of the space. With no `tolerance`, their radii stop at the
/// precision.
fn check(problem: &Constrained, space: &Polydiscs, all: &[Polydisc], tolerance: Option<Rational>) {
    let values = all.iter().filter_map(|polydisc| problem.value(polydisc).unwrap());
    let least = values.reduce(|a, b| if b < a { b } else { a });
    for (method, evaluations) in methods() {
        let search = method.search(space, problem).unwrap().evaluations(evaluations);
        let outcome = tolerance.iter().fold(search, Search::tolerance).run();
        assert!(outcome.failure.is_none() && outcome.evaluations <= evaluations, "{outcome:?}");
        match outcome.feasible_best() {
            Some(best) if problem.has_equation() && !best.digits().iter().all(Valuation::is_infinite) => {}
            Some(best) => {
                assert_eq!(problem.value(best).unwrap().as_ref(), Some(&outcome.value), "{outcome:?}")
            }
            None => assert!(!outcome.is_optimal()),
        }
        let Some(least) = &least else { continue };
        assert_ne!(outcome.stop, StopReason::Infeasible);
        assert!(outcome.lower_bound.iter().all(|bound| bound <= least), "{outcome:?} against {least}");
        if outcome.is_optimal() {
            let allowed = least.exact().unwrap() + tolerance.clone().unwrap_or_default();
            assert!(outcome.value <= allowed.into(), "{outcome:?} against {least}");
        }
    }
}

fn cases() -> impl Strategy<Value = ((i64, usize, u32), Expression, Vec<Constraint>)> {
    shape().prop_flat_map(|shape @ (p, n, _)| {
        (Just(shape), objective(p, n), prop::collection::vec(comparison(p, n), 0..3))
    })
}

fn solve(p: u64, objective: &str, constraints: &[&str]) -> Outcome {
    let (field, objective) = (Qp::new(p).unwrap(), objective.parse::<Expression>().unwrap());
    let problem = objective.subject_to(constraints.iter().map(|text| text.parse().unwrap()));
    let space = Polydiscs::unit(&field, problem.coordinates(&field).len()).points();
    BranchAndBound::new().search(&space, &problem).unwrap().evaluations(5000).run()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn no_point_beats_a_bound_or_an_optimum((shape, objective, constraints) in cases()) {
        let field = Qp::new(shape.0).unwrap();
        let space = Polydiscs::unit(&field, shape.1).precision(4).points();
        check(&objective.subject_to(constraints), &space, &points(&field, shape), Some(Rational::ONE / 100));
    }

    #[test]
    fn no_feasible_polydisc_beats_a_bound_or_an_optimum(((p, n, digits), objective, constraints) in cases()) {
        let field = Qp::new(p).unwrap();
        let space = Polydiscs::unit(&field, n).precision(digits.min(3).into());
        let mut all = vec![space.start()];
        for i in 0..n {
            let mut place = 0;
            while let Some(parent) = all.get(place).cloned() {
                all.extend((0..space.child_count(&parent, i)).map(|number| space.child(&parent, i, number)));
                place += 1;
            }
        }
        check(&objective.subject_to(constraints), &space, &all, None);
    }

    #[test]
    fn no_smallest_polydisc_is_better_at_all_its_points((shape @ (p, n, digits), objective, _) in cases()) {
        let (field, problem) = (Qp::new(p).unwrap(), objective.subject_to([]));
        let space = Polydiscs::unit(&field, n).precision(1).points();
        let outcome = BranchAndBound::new().search(&space, &problem).unwrap().evaluations(1000).run();
        // The points that are listed stand for all only where they have digits to spare.
        for centre in points(&field, (p, n, 1)).iter().filter(|_| outcome.is_optimal() && digits > 2 && n == 1) {
            let ball = Polydisc::new(&field, centre.centre(), vec![1; n]).unwrap();
            let is_better = |point: &Polydisc| problem.value(point).unwrap().is_some_and(|value| value < outcome.value);
            prop_assert!(!points(&field, shape).iter().filter(|point| ball.contains(point)).all(is_better));
        }
    }

    #[test]
    fn a_minimum_on_a_variety_is_at_a_solution(
        ((p, n, digits), objective, constraints, f, is_planted) in cases().prop_flat_map(|(shape, objective, constraints)| {
            (Just(shape), Just(objective), Just(constraints), polynomial(shape.0, shape.1, 2), any::<bool>())
        })
    ) {
        let field = Qp::new(p).unwrap();
        let f = if is_planted { (Polynomial::variable(&f.variables()[0]) - 1) * f } else { f };
        let problem = objective.subject_to(constraints.into_iter().take(1).chain([Constraint::equation(f.clone())]));
        let space = Polydiscs::unit(&field, n).precision(4);
        check(&problem, &space, &points(&field, (p, n, digits)), Some(Rational::ONE / 100));
        let outcome = BranchAndBound::new().search(&space, &problem).unwrap().evaluations(300).run();
        // A polydisc with a solution in it has a centre that is no further from zero than the rest.
        if let Some(best) = outcome.feasible_best() {
            let centre = Polydisc::point(&field, best.centre());
            prop_assert!(best.digits().iter().all(|digits| *digits >= 4.into()));
            prop_assert!(f.abs().value(&centre).unwrap() <= (Rational::ONE / p.pow(4)).into());
        }
    }
}

#[test]
fn known_minima_are_proved() {
    let large = (1 << 61) - 1;
    let cases: [(u64, &str, &[&str], &str); 15] = [
        (2, "-|x^2 + x|", &[], "-1/2"),
        (2, "-|(x - y)*(x - z)*(y - z)|", &[], "-1/2"),
        (7, "|3*x - 1|", &["9*x^2 + y^2 = 3"], "0"),
        (7, "|x - 3|", &["(x^2 - 2)^2 = 0"], "1/7"),
        (5, "|x| + |y|", &["y^2 = x^3"], "0"),
        (3, "|x|", &["|x| >= 1/3^12"], "1/531441"),
        (large, "-|(x^2 + y^2 - 5)*x|", &["x^2 + y^2 = 5"], "0"),
        (large, "|x - 1| + |z|", &["x^2 + y^2 + z^2 = 3", "x + y = z"], "2"),
        (2, "-|x^4 - x^2 - y^4 + y^2|/|x - y|", &[], "-1/2"),
        (2, "|(x - 3)^2 + y^2|/max(|x - 3|, |y|)^2", &[], "1/2"),
        (7, "|x - 3|", &["x^2 = 2", "y^2 = 2", "x = y"], "1/7"),
        (10007, "-|x| - |y|", &["x*y = 10007"], "-10008/10007"),
        (3, "-|x^2 + y^3|/max(|x|, |y|)", &[], "-1"),
        (3, "-|x^2*y - a^2*b|/max(|x - a|, |y - b|)", &[], "-1"),
        (3, "|x|/|y|", &["x = 3*y"], "1/3"),
    ];
    for (p, objective, constraints, value) in cases {
        let outcome = solve(p, objective, constraints);
        assert!(outcome.is_optimal() && outcome.value.to_string() == value, "{objective}: {outcome:?}");
    }
}

#[test]
fn empty_sets_are_proved_empty() {
    let cases: [(u64, &str, &[&str]); 5] = [
        (3, "|x|", &["x^2 + y^2 = 3"]),
        (2, "|x|", &["x^2 = 2^41"]),
        (5, "|x|", &["|x - 1| <= 1/5", "|x - 2| < 1"]),
        (10007, "|x|", &["x*y = 1", "x*y = 2"]),
        (10007, "1/|x - y|", &["x = y"]),
    ];
    for (p, objective, constraints) in cases {
        let outcome = solve(p, objective, constraints);
        assert_eq!(
            (outcome.stop, outcome.feasible_best()),
            (StopReason::Infeasible, None),
            "{constraints:?}"
        );
    }
}

#[test]
fn a_zero_among_many_variables_is_proved_best_under_an_inequality() {
    let quadric = |k: usize| {
        let terms =
            (0..8).flat_map(|i| (i..8).map(move |j| format!("{}*x{i}*x{j}", (i * i + k * j + k * k) % 11)));
        format!("|{} - {}|", Vec::from_iter(terms).join(" + "), 1000 + k)
    };
    let objective: Expression = [1, 2, 3].map(quadric).join(" + ").parse().unwrap();
    let problem = objective.subject_to(["|x0 + x1 - 5| >= 1/9".parse().unwrap()]);
    let space = Polydiscs::unit(&Qp::new(3).unwrap(), 8);
    let outcome = BranchAndBound::new().search(&space, &problem).unwrap().evaluations(3000).run();
    assert_eq!(outcome.stop, StopReason::Optimal);
    assert_eq!(problem.value(&outcome.best).unwrap(), Some(outcome.value));
}

#[test]
fn a_closure_on_points_sees_only_points() {
    let (space, objective) = (Polydiscs::unit(&Qp::new(2).unwrap(), 1).precision(3).points(), "-|x^2 + x|");
    let objective: Expression = objective.parse().unwrap();
    let outcome = Doo::new().minimise(&space, &|point: &Polydisc| objective.value(point).unwrap()).unwrap();
    assert_eq!(
        (outcome.value.to_string(), outcome.best.digits()),
        ("-1/2".into(), vec![Valuation::INFINITE])
    );
}

#[test]
fn a_constraint_has_one_sign() {
    for text in ["|x|", "1/9 <= |x| <= 1/3", "x < 1", "|x| = x"] {
        assert!(text.parse::<Constraint>().is_err(), "{text}");
    }
}
