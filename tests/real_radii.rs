//! Real radii: the certified search, derivatives and gradient descent.

#[allow(dead_code, reason = "each test file uses part of it")]
mod common;

use common::*;
use polydisc::*;
use proptest::prelude::*;

/// A polydisc inside the start, from a digit string and a depth for each coordinate.
fn inside(problem: &Problem, places: &[(i64, f64)]) -> Polydisc {
    let p = Rational::from(problem.start.field().p());
    let coordinate = |(disc, &(digits, depth)): (&Disc<Qp>, &(i64, f64))| match disc.digits().to_i64() {
        Some(d) => (
            disc.centre() + p.pow((d + 1) as u32) / &p * digits,
            Valuation::try_from(d as f64 + depth).unwrap(),
        ),
        None => (disc.centre().clone(), Valuation::INFINITE),
    };
    let (centre, digits): (Vec<_>, Vec<_>) = problem.start.discs().iter().zip(places).map(coordinate).unzip();
    Polydisc::new(problem.start.field(), centre, digits).unwrap()
}

fn places() -> impl Strategy<Value = Vec<(i64, f64)>> {
    proptest::collection::vec((0..40i64, prop_oneof![0.0..3.0, (0..4).prop_map(f64::from)]), 3)
}

fn parsed(p: u64, objective: &str) -> (Polydiscs, Expression) {
    let objective: Expression = objective.parse().unwrap();
    (Polydiscs::unit(&Qp::new(p).unwrap(), objective.variables().len()).real_radii(), objective)
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn no_real_radii_beat_the_lower_bound(problem in problem(), samples in proptest::collection::vec(places(), 60)) {
        let space = problem.space().real_radii();
        let outcome = BranchAndBound::new().search(&space, &problem.objective).unwrap().evaluations(600).run();
        let descent = GradientDescent::new().search(&space, &problem.objective).unwrap().evaluations(20).run();
        let value = |polydisc: &Polydisc| problem.objective.value(polydisc).unwrap().to_f64();
        for found in [&outcome, &descent] {
            prop_assert!(problem.start.contains(&found.best) && (value(&found.best) - found.value.to_f64()).abs() < 1e-9);
        }
        let least = samples.iter().map(|places| value(&inside(&problem, places))).fold(descent.value.to_f64(), f64::min);
        prop_assert!(outcome.lower_bound.unwrap().to_f64() <= least + 1e-9 && descent.lower_bound.unwrap().to_f64() <= least + 1e-9);
    }

    #[test]
    fn derivatives_match_difference_quotients(problem in problem(), from in places(), to in places()) {
        let base = inside(&problem, &from);
        let Ok(direction) = base.direction_to(&inside(&problem, &to)) else { return Ok(()) };
        let moving = direction.headings().iter().filter(|heading| **heading != Heading::Stay).count() as f64;
        let (step, p) = (1e-7, Rational::from(base.field().p()).to_f64());
        for metric in [Metric::Absolute, Metric::Valuative] {
            let mut length = 0.0;
            let scale = base.digits().iter().filter(|d| !d.is_infinite()).map(|d| p.powf(-d.to_f64())).fold(1.0, f64::min);
            let moved = |(disc, heading): (&Disc<Qp>, &Heading)| {
                let (centre, sign) = match heading {
                    Heading::Stay => return (disc.centre().clone(), disc.digits().clone()),
                    Heading::Up => (disc.centre(), -1.0),
                    Heading::Down(child) => (child, 1.0),
                };
                let digits = disc.digits().to_f64();
                let share = if metric == Metric::Absolute { step * scale } else { step } / moving;
                length += share;
                let digits = if metric == Metric::Absolute { -(p.powf(-digits) - sign * share).log(p) } else { digits + sign * share };
                (centre.clone(), Valuation::try_from(digits).unwrap())
            };
            let (centre, digits): (Vec<_>, Vec<_>) = base.discs().iter().zip(direction.headings()).map(moved).unzip();
            let [before, after] = [base.clone(), Polydisc::new(base.field(), centre, digits).unwrap()].map(|b| problem.objective.value(&b).unwrap().to_f64());
            let derivative = problem.objective.derivative(&direction, metric).unwrap().to_f64();
            prop_assert!((derivative * length - (after - before)).abs() <= 1e-4 * (derivative * length).abs() + 1e-12 * (1.0 + before.abs()));
        }
    }
}

#[test]
fn a_minimum_inside_an_edge_is_found_and_bounded() {
    for (p, objective, least) in [
        (3, "|T|^2 - |T|", -0.25),
        (5, "|x - 1|^2 - |x - 1| + 3*|y - 7|^2 - |y - 7|", -1.0 / 3.0),
        ((1 << 61) - 1, "2*|T - 9|^3 - 3*|T - 9|^2 + |T - 9|", -3f64.sqrt() / 18.0),
    ] {
        let (space, objective) = parsed(p, objective);
        let outcome = BranchAndBound::new().minimise(&space, &objective).unwrap();
        assert!(outcome.is_optimal() && outcome.evaluations < 20_000, "{outcome:?}");
        assert!(
            (outcome.value.to_f64() - least).abs() < 1e-8 && outcome.lower_bound.unwrap().to_f64() <= least
        );
        assert!(
            (GradientDescent::new().minimise(&space, &objective).unwrap().value.to_f64() - least).abs()
                < 1e-12
        );
    }
}

#[test]
fn descent_shrinks_coordinates_together_and_keeps_to_the_space() {
    let objective: Expression = "|x + y - 3| + |x - y - 1|".parse().unwrap();
    let space = Polydiscs::unit(&Qp::new(10007).unwrap(), 2).precision(3);
    assert_eq!(
        GradientDescent::new().minimise(&space, &objective).unwrap().best.to_string(),
        "(2 + O(10007^3), 1 + O(10007^3))"
    );
    let (space, objective) =
        (Polydiscs::unit(&Qp::new(3).unwrap(), 1), "|T|^2 - |T|".parse::<Expression>().unwrap());
    assert_eq!(GradientDescent::new().minimise(&space, &objective).unwrap().value.to_string(), "-2/9");
}

#[test]
fn a_point_is_left_at_a_finite_absolute_rate() {
    let (q5, objective) = (Qp::new(5).unwrap(), "|5*T^2 - 5*T|".parse::<Expression>().unwrap());
    let up = Polydisc::point(&q5, [1]).directions(0).unwrap().next().unwrap();
    assert_eq!(objective.derivative(&up, Metric::Absolute).unwrap().to_string(), "1/5");
    assert!(objective.derivative(&up, Metric::Valuative).is_err());
}

#[test]
fn parts_that_share_no_variable_cost_their_sum() {
    let parts: Vec<_> = (1..=12).map(|k| format!("{k}*|x{k}^2 - x{k}|^2 - |x{k}^2 - x{k}|")).collect();
    let least = -(1..=12).map(|k| 0.25 / f64::from(k)).sum::<f64>();
    for (p, precision) in [(2, 20), (3, 20), (2, 200), (101, 20)] {
        let (space, objective) = parsed(p, &parts.join(" + "));
        let space = space.precision(precision);
        let outcome = BranchAndBound::new().search(&space, &objective).unwrap().evaluations(20_000).run();
        assert!(outcome.is_optimal(), "{outcome:?}");
        assert!(outcome.value.to_f64() <= least + outcome.tolerance.to_f64() + 1e-14);
        assert!(outcome.lower_bound.unwrap().to_f64() <= least);
    }
}
