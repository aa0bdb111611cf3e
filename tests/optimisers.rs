//! The optimisers on expressions, held against brute force and against norms worked out from scratch.

mod common;

use common::*;
use polydisc::*;
use proptest::prelude::*;

type Method = Box<dyn Optimiser<ExpressionNode>>;

fn methods(degree: usize) -> Vec<Method> {
    vec![
        Box::new(BranchAndBound::new()),
        Box::new(Doo::new().degree(degree)),
        Box::new(Greedy::new().degree(degree)),
        Box::new(RandomDescent::new().degree(degree)),
        Box::new(Mcts::new().degree(degree)),
        Box::new(
            Mcts::new()
                .degree(degree)
                .every_coordinate(true)
                .backup(Backup::Best)
                .commit_after(5, Commit::Visits),
        ),
    ]
}

fn parsed(p: u64, objective: &str, precision: i64) -> (Polydiscs, Expression) {
    let objective: Expression = objective.parse().unwrap();
    (Polydiscs::unit(&Qp::new(p).unwrap(), objective.variables().len()).precision(precision), objective)
}

/// Floats that were summed in another order may differ in their last digits.
fn not_above(a: &Value, b: &Value) -> bool {
    a <= b || a.exact().and(b.exact()).is_none() && a.to_f64() <= b.to_f64() + 1e-9
}

fn same(a: &Value, b: &Value) -> bool {
    not_above(a, b) && not_above(b, a)
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn outcomes_are_true_on_any_budget(problem in problem(), degree in 1..3usize, budget in 1..200u64, memory in 10..22u32) {
        let (space, least) = (problem.space(), least(&problem.everything()));
        for method in methods(degree) {
            let outcome = method.search(&space, &problem.objective).unwrap().evaluations(budget).memory(1 << memory).run();
            prop_assert!(outcome.evaluations <= budget && problem.start.contains(&outcome.best));
            prop_assert!(same(&outcome.value, &problem.objective.value(&outcome.best).unwrap()));
            prop_assert!(not_above(outcome.lower_bound.as_ref().unwrap(), &least));
            prop_assert!(!outcome.is_optimal() || outcome.value.to_f64() <= least.to_f64() + outcome.tolerance.to_f64() + 1e-9);
        }
    }

    #[test]
    fn doo_finds_the_least_vertex_and_proves_it(problem in problem(), degree in 1..3usize) {
        let (space, all) = (problem.space(), problem.everything());
        let is_vertex = |polydisc: &Polydisc| polydisc.digits().iter().zip(problem.start.digits()).all(|(d, start)| d.is_infinite() == start.is_infinite());
        let search = || Doo::new().degree(degree).search(&space, &problem.objective).unwrap();
        let exhaustive = search().tolerance(0).run();
        prop_assert!(same(&exhaustive.value, &least(all.iter().filter(|entry| is_vertex(&entry.0)))));
        prop_assert!(not_above(&exhaustive.lower_bound.unwrap(), &least(&all)));
        prop_assert!(search().run().is_optimal());
    }

    #[test]
    fn branch_and_bound_proves_the_minimum(problem in problem(), seed in 0..9u64) {
        let (space, all) = (problem.space(), problem.everything());
        let outcome = BranchAndBound::new().search(&space, &problem.objective).unwrap().seed(seed).run();
        prop_assert!(outcome.is_optimal() && problem.start.contains(&outcome.best));
        prop_assert!(same(&outcome.value, &problem.objective.value(&outcome.best).unwrap()));
        prop_assert!(not_above(&outcome.lower_bound.unwrap(), &least(&all)));
    }

    /// Deeper than brute force reaches, and for primes whose children are solved for, DOO is the yardstick.
    #[test]
    fn branch_and_bound_agrees_with_doo(problem in problem_among(vec![(2, 3, 6), (3, 3, 4), (5, 2, 5), (37, 1, 5), (37, 2, 2), (1031, 1, 3), (1031, 2, 3)])) {
        let run = |method: Method| method.search(&problem.space(), &problem.objective).unwrap().evaluations(20_000).run();
        let (ours, doo) = (run(Box::new(BranchAndBound::new())), run(Box::new(Doo::new())));
        prop_assert!(not_above(ours.lower_bound.as_ref().unwrap(), &doo.value) && not_above(doo.lower_bound.as_ref().unwrap(), &ours.value));
        prop_assert!(same(&ours.value, &problem.objective.value(&ours.best).unwrap()));
        prop_assert!(ours.is_optimal() || !doo.is_optimal());
    }

    /// A walk far past the digits that a word holds, along the children with the least values.
    #[test]
    fn forms_from_parents_match_norms_from_scratch(
        (p, f, g) in proptest::sample::select(vec![2, 3, 5, 251]).prop_flat_map(|p| (Just(p), polynomial(p, 2, 3), polynomial(p, 2, 1))),
        root in any::<i64>(),
    ) {
        let through_root = |f: Polynomial| (&f - f.evaluate(&[root.into(), 7.into()]).unwrap()).abs();
        let objective = through_root(f) + through_root(g).pow(2);
        let space = Polydiscs::unit(&Qp::new(p).unwrap(), 2).precision(if p < 9 { 90 } else { 10 });
        let mut search = Greedy::new().width(1).search(&space, &objective).unwrap().tolerance(0);
        while search.step().is_continue() {
            let progress = search.progress();
            if progress.evaluations() % 7 == 0 {
                prop_assert_eq!(progress.value(), objective.value(&progress.best()).unwrap());
            }
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    /// Weights of either sign, on more points than are branched on one by one.
    #[test]
    fn a_crowd_on_a_line_has_its_least_value_on_its_hull(
        p in proptest::sample::select(vec![37i64, 1031, 65537]),
        points in proptest::collection::vec((0..60i64, 0..2i64, proptest::sample::select(vec![1, 1, 1, 2, -1])), 33..70),
        signed: bool,
    ) {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x"));
        let term = |&(a, b, w): &(i64, i64, i64)| (if signed { w } else { w.abs() }) * (&x - (a + p * b)).abs();
        let objective: Expression = points.iter().map(term).sum();
        let discs = points.iter().flat_map(|&(a, b, _)| [0, 1, 2, 3].map(|d| Polydisc::new(&field, [a + p * b], [d]).unwrap()));
        let least = discs.map(|disc| objective.value(&disc).unwrap()).reduce(|a, b| if b < a { b } else { a }).unwrap();
        for method in [Box::new(BranchAndBound::new()) as Method, Box::new(Doo::new())] {
            let outcome = method.minimise(&Polydiscs::unit(&field, 1).precision(6), &objective).unwrap();
            prop_assert!(outcome.is_optimal() && outcome.lower_bound.unwrap() <= least && outcome.value <= least);
            prop_assert_eq!(outcome.value, objective.value(&outcome.best).unwrap());
        }
    }
}

#[test]
fn interpolation_needs_no_branching_however_singular_it_is_modulo_p() {
    let row = |x: i64| {
        (0..12).map(|k| x.pow(k) * (Polynomial::variable(&format!("a{k}")) - k)).sum::<Polynomial>().abs()
    };
    let (space, objective) =
        (Polydiscs::unit(&Qp::new(2).unwrap(), 12), (0..12).map(row).sum::<Expression>());
    let outcome = BranchAndBound::new().minimise(&space, &objective).unwrap();
    assert!(outcome.is_optimal() && outcome.evaluations < 10);
    assert_eq!(outcome.value, objective.value(&outcome.best).unwrap());
}

#[test]
fn values_far_below_a_float_are_exact() {
    let (space, objective) = parsed(2, "|T^2 - 17|", 3000);
    let outcome = Doo::new().minimise(&space, &objective).unwrap();
    assert!(outcome.is_optimal());
    assert_eq!(outcome.value, Rational::from(2).pow(3001).recip().unwrap().into());

    let (space, objective) = parsed(3, "3*|T - 1/2| + |T - 2|", 150);
    for method in [Box::new(Doo::new()) as Method, Box::new(Greedy::new()), Box::new(Mcts::new())] {
        let outcome = method.search(&space, &objective).unwrap().tolerance(0).run();
        assert_eq!(outcome.value, (Rational::from(3).pow(149).recip().unwrap() + Rational::ONE / 3).into());
    }
}

#[test]
fn a_high_degree_is_solved_over_a_large_residue_field() {
    let (space, objective) = parsed(10007, "|x^3000 - 1|", 3);
    assert!(BranchAndBound::new().minimise(&space, &objective).unwrap().is_optimal());
}

#[test]
fn inexact_coefficients_serve_only_as_far_as_they_are_known() {
    let run = |precision| {
        let (space, objective) = parsed(2, "|x^2 - 17 + O(2^30)|", precision);
        Doo::new().search(&space, &objective).unwrap().run()
    };
    assert!(run(20).is_optimal());
    let outcome = run(40);
    assert!(outcome.stop == StopReason::Failed && matches!(outcome.failure, Some(Error::Imprecise(_))));
    assert_eq!(outcome.value, (Rational::ONE / (1 << 29)).into());
}

#[test]
fn an_undefined_value_stops_the_search_and_keeps_the_best() {
    let (space, objective) = parsed(2, "log(|x| - 1/3)", 20);
    assert!(matches!(Greedy::new().minimise(&space, &objective), Err(Error::Undefined(_))));
    let outcome = Greedy::new().search(&space, &objective).unwrap().run();
    assert!(matches!(outcome.failure, Some(Error::Undefined(_))));
    assert_eq!(outcome.best.to_string(), "O(2^1)");
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let [x, y, z] = ["x", "y", "z"].map(Polynomial::variable);
    let term = |i: i64| {
        (1 + i % 7) * ((i * i % 1009) * &x + (i * 7 % 211) * &y + i * &z * &z - i * i * i % 4999).abs()
    };
    let (objective, space) =
        ((1..3000).map(term).sum::<Expression>(), Polydiscs::unit(&Qp::new(3).unwrap(), 3));
    let run = |threads| {
        let summary = |method: Method| {
            let outcome = method.search(&space, &objective).unwrap().seed(5).evaluations(600).run();
            (outcome.best, outcome.value, outcome.lower_bound, outcome.evaluations)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| methods(1).into_iter().map(summary).collect::<Vec<_>>())
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn a_search_can_be_stepped_observed_and_cancelled() {
    let (space, objective) = parsed(5, "|T^2 + 1|", 100);
    let (cancellation, mut seen) = (Cancellation::new(), Vec::new());
    let search = Doo::new().search(&space, &objective).unwrap().cancellation(&cancellation);
    let mut search = search.observe(|progress| seen.push(progress.evaluations()));
    assert!(search.step().is_continue() && search.step().is_continue());
    cancellation.cancel();
    let outcome = search.run();
    assert_eq!(
        (outcome.stop, outcome.value.to_string(), outcome.history.len()),
        (StopReason::Cancelled, "1/25".into(), 3)
    );
    assert_eq!(seen, [6, 11]);
    let timed = Doo::new().search(&space, &objective).unwrap().time_limit(std::time::Duration::ZERO).run();
    assert_eq!((timed.stop, timed.evaluations), (StopReason::Time, 1));
}

#[test]
fn merging_transpositions_saves_evaluations() {
    let (space, objective) = parsed(2, "|x + y + z| + |x + y + z + 1|", 2);
    let run = |merge| {
        let mcts = Mcts::new().every_coordinate(true).merge_transpositions(merge);
        mcts.search(&space, &objective).unwrap().tolerance(0).run()
    };
    assert!(run(true).value == run(false).value && run(true).evaluations < run(false).evaluations);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let (space, objective) = parsed(2, "|x - y|", 20);
    let message =
        |method: Method, space: &Polydiscs| method.minimise(space, &objective).unwrap_err().to_string();
    assert!(methods(0).into_iter().skip(1).all(|method| message(method, &space).contains("degree")));
    assert!(message(Box::new(Mcts::new().exploration(f64::NAN)), &space).contains("exploration"));
    assert!(message(Box::new(Doo::new()), &space.clone().precision(0)).contains("precision"));
    assert!(message(Box::new(Doo::new()), &space.clone().precision(1 << 40)).contains("precision"));
    assert!(message(Box::new(Doo::new()), &Polydiscs::unit(&Qp::new(2).unwrap(), 3)).contains("coordinates"));
}

/// Raises a flag once the driver has looked at it, so that only the inside of a step can notice.
struct Interrupted<M>(M, Cancellation, usize);

impl<N: polydisc::Node, M: Optimiser<N>> Optimiser<N> for Interrupted<M> {
    fn start(&mut self, context: &mut polydisc::Context<N>) -> polydisc::Result<()> {
        self.0.start(context)
    }

    fn step(&mut self, context: &mut polydisc::Context<N>) -> std::ops::ControlFlow<StopReason> {
        match self.2.checked_sub(1) {
            Some(left) => self.2 = left,
            None => self.1.cancel(),
        }
        self.0.step(context)
    }

    fn lower_bound(&self) -> Option<polydisc::Value> {
        self.0.lower_bound()
    }
}

#[test]
fn a_step_that_is_cut_short_proves_nothing_false() {
    // The least value is zero, and a dive would reach the precision in one step.
    let (space, objective) = parsed(10007, "|x^2 - 10011| + |y^2 - x^2 - 5|", 5000);
    for steps in [0, 1, 3] {
        let methods: [Box<dyn Optimiser<_>>; 3] =
            [Box::new(BranchAndBound::new()), Box::new(Greedy::new()), Box::new(Mcts::new())];
        for method in methods {
            let stop = Cancellation::new();
            let search = Interrupted(method, stop.clone(), steps).search(&space, &objective).unwrap();
            let outcome = search.cancellation(&stop).run();
            assert!(outcome.stop == StopReason::Cancelled || steps > 0 && outcome.is_optimal(), "{steps}");
            assert_eq!(outcome.value, objective.value(&outcome.best).unwrap());
            assert_eq!(outcome.lower_bound, Some(0.into()));
        }
    }
}

/// Several problems over one field, and their sum with variables of their own, which are interleaved.
fn separable() -> impl Strategy<Value = (Vec<Problem>, Problem)> {
    let shapes =
        proptest::sample::select(vec![(2, 1, 6), (2, 2, 3), (3, 1, 4), (3, 2, 2), (5, 1, 2), (37, 1, 1)]);
    shapes.prop_flat_map(|shape| proptest::collection::vec(problem_among(vec![shape]), 4..10)).prop_map(
        |parts| {
            let renamed = |(k, part): (usize, &Problem)| {
                let text = part
                    .objective
                    .to_string()
                    .replace("x1", &format!("a{k}"))
                    .replace("x2", &format!("b{k}"));
                text.parse::<Expression>().unwrap()
            };
            let (mut names, mut centre, mut digits) = (Vec::new(), Vec::new(), Vec::new());
            for (i, letter) in ["a", "b"].into_iter().enumerate().take(parts[0].start.dimension()) {
                for (k, part) in parts.iter().enumerate() {
                    names.push(format!("{letter}{k}"));
                    centre.push(part.start.centre()[i].clone());
                    digits.push(part.start.digits()[i].clone());
                }
            }
            let objective = (parts.iter().enumerate().map(renamed).sum::<Expression>() + 3)
                .with_variables(names)
                .unwrap();
            let start = Polydisc::new(parts[0].start.field(), centre, digits).unwrap();
            let sum = Problem { objective, start, precision: parts[0].precision };
            (parts, sum)
        },
    )
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_separable_sum_is_least_where_its_parts_are((parts, sum) in separable(), budget in 60..200u64, memory in 12..22u32) {
        let least = 3.0 + parts.iter().map(|part| least(&part.everything()).to_f64()).sum::<f64>();
        let space = sum.space();
        let search = || BranchAndBound::new().search(&space, &sum.objective).unwrap();
        let (full, cut) = (search().evaluations(5000).run(), search().evaluations(budget).memory(1 << memory).run());
        prop_assert!(full.is_optimal() && cut.evaluations <= budget, "{:?}", full);
        let exact = search().tolerance(0).evaluations(2000).run();
        for outcome in [full, cut, exact] {
            prop_assert!(sum.start.contains(&outcome.best) && same(&outcome.value, &sum.objective.value(&outcome.best).unwrap()));
            prop_assert!(outcome.lower_bound.as_ref().unwrap().to_f64() <= least + 1e-9);
            prop_assert!(!outcome.is_optimal() || outcome.value.to_f64() <= least + outcome.tolerance.to_f64() + 1e-9);
        }
    }

    #[test]
    fn with_real_radii_its_bound_is_below_the_values_of_its_parts((parts, sum) in separable()) {
        let solve = |problem: &Problem| {
            BranchAndBound::new().search(&problem.space().real_radii(), &problem.objective).unwrap().evaluations(1000).run()
        };
        let (outcome, attained) = (solve(&sum), 3.0 + parts.iter().map(|part| solve(part).value.to_f64()).sum::<f64>());
        prop_assert!(sum.start.contains(&outcome.best) && same(&outcome.value, &sum.objective.value(&outcome.best).unwrap()));
        prop_assert!(outcome.evaluations <= 1000 && outcome.lower_bound.unwrap().to_f64() <= attained + 1e-9);
    }
}

#[test]
fn mcts_needs_evaluations_linear_in_the_precision() {
    fn until<N: Node>(mut search: Search<N, Mcts<N>>, target: &Value) -> u64 {
        while search.progress().value() > *target {
            assert!(search.step().is_continue() || search.progress().value() <= *target);
        }
        search.progress().evaluations()
    }
    for precision in [20, 80] {
        let (space, objective) = parsed(3, "|7*x + 2*y - 3| + |x - 5*y - 2| + |8*x - 3*y - 5|", precision);
        let hidden = |polydisc: &Polydisc| objective.value(polydisc).unwrap();
        let target = Value::from((Rational::ONE / 3).pow(precision as u32 - 1));
        let counts = [
            until(Mcts::new().search(&space, &objective).unwrap(), &target),
            until(Mcts::new().search(&space, &hidden).unwrap(), &target),
        ];
        assert!(counts.iter().all(|&count| count < 50 * precision as u64), "{counts:?} at {precision}");
    }
}

#[test]
fn black_boxes_are_solved_past_plateaus_and_settled_terms() {
    for (p, objective) in [
        (3, "|x + y + z - 7|^2 + |x + 4*y + 16*z - 58|^2 + |x + 2*y + 4*z - 18|^2"),
        (5, "|x + y + 2*z - 111| + |x - y + z - 47| + |2*x + y + z - 9| + 3"),
        (2, "|x^2 + x + 1| + |x + 3*y - 77| + |x - 2*y + 5|"),
    ] {
        let (space, objective) = parsed(p, objective, 8);
        let hidden = |polydisc: &Polydisc| objective.value(polydisc).unwrap();
        let least = Doo::new().minimise(&space, &objective).unwrap().value;
        let methods: [Box<dyn Optimiser<_>>; 3] =
            [Box::new(Greedy::new()), Box::new(Doo::new()), Box::new(Mcts::new())];
        for (place, method) in methods.into_iter().enumerate() {
            let mut search = method.search(&space, &hidden).unwrap().evaluations(10_000);
            while search.progress().value() > least && search.step().is_continue() {}
            assert!(search.progress().value() <= least, "method {place} on {objective}");
        }
    }
}
