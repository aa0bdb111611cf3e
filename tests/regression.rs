//! Fits against brute force over the points that pass exactly through some rows.

use polydisc::{Doo, LocalField, Loss, Model, Qp, Rational, Regression, StopReason, Table};
use proptest::prelude::*;

fn table(text: &str) -> Table {
    text.parse().unwrap()
}

fn regression(p: i64, model: Model) -> Regression {
    Regression::new(&Qp::new(p).unwrap(), model)
}

fn printed(regression: &Regression, table: &Table) -> Vec<String> {
    regression.fit(table).unwrap().parameters.iter().map(ToString::to_string).collect()
}

/// `(u, v, y, weight)`, for the model `a*u + b*v`.
type Row = (i64, i64, i64, i64);

fn loss_at(p: i64, loss: &Loss, rows: &[Row], [a, b]: &[Rational; 2]) -> Rational {
    let field = Qp::new(p).unwrap();
    let power = if *loss == Loss::Squared { 2 } else { 1 };
    let terms = rows.iter().map(|&(u, v, y, weight)| {
        let order = field.valuation(&(a * u + b * v - y)).to_i64();
        let size = |order: i64| {
            let size = Rational::from(p).pow(order.unsigned_abs() as u32 * power);
            if order > 0 { size.recip().unwrap() } else { size }
        };
        order.map_or(Rational::ZERO, size) * weight
    });
    if *loss == Loss::Max { terms.max().unwrap() } else { terms.sum() }
}

fn least(p: i64, loss: &Loss, rows: &[Row]) -> Rational {
    // The axes stand in for missing rows where the rank is not full.
    let lines: Vec<_> = rows.iter().copied().chain([(1, 0, 0, 0), (0, 1, 0, 0)]).collect();
    let pairs = lines.iter().flat_map(|first| lines.iter().map(move |second| (first, second)));
    let points = pairs.filter_map(|(&(u, v, y, _), &(s, t, z, _))| {
        let inverse = Rational::from(u * t - v * s).recip()?;
        Some([&inverse * (y * t - v * z), inverse * (u * z - y * s)])
    });
    points.map(|point| loss_at(p, loss, rows, &point)).min().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::with_cases(400)
    })]

    #[test]
    fn small_fits_match_brute_force(
        p in prop::sample::select(vec![2, 3, 7]),
        loss in prop::sample::select(vec![Loss::Absolute, Loss::Squared, Loss::Max]),
        mut rows in prop::collection::vec((-20..20i64, -20..20i64, -50..50i64, 0..4i64), 1..8),
        (scale, shape) in (0..5u32, 0..5),
    ) {
        rows[0].3 += 1;
        for row in &mut rows {
            row.0 *= i64::pow(p, scale);
            row.1 = match shape { 0 => 3 * row.0, 1 => 0, _ => row.1 };
        }
        let lines = rows.iter().map(|(u, v, y, w)| format!("{u},{v},{y},{w}\n"));
        let table = table(&format!("u,v,y,w\n{}", lines.collect::<String>()));
        let regression = regression(p, Model::new("y", "a*u + b*v".parse().unwrap())).loss(loss.clone()).weights("w");
        let (outcome, least) = (regression.fit(&table).unwrap().outcome, least(p, &loss, &rows));
        prop_assert!(outcome.is_optimal());
        prop_assert!(outcome.lower_bound.unwrap() <= least.clone().into());
        let value = outcome.value.exact().unwrap();
        prop_assert!(value - &least <= *outcome.tolerance.exact().unwrap());
        prop_assert_eq!(value, &loss_at(p, &loss, &rows, &outcome.best.centre().try_into().unwrap()));

        let other = regression.evaluations(300).fit_with(Doo::new(), &table).unwrap().outcome;
        prop_assert!(other.lower_bound.unwrap() <= least.into());
    }
}

#[test]
fn noise_limits_the_digits_and_wrong_rows_are_named() {
    let noise = |x: i64| 625 * (x * x * x % 23) + i64::from(x % 10 == 3);
    let table = Table::from_columns([
        ("x", (0..40).map(|x| 5 * x).collect::<Vec<_>>()),
        ("y", (0..40).map(|x| 35 * x + 11 + noise(x)).collect()),
    ])
    .unwrap();
    let regression = regression(5, Model::affine("y"));
    assert_eq!(printed(&regression, &table), ["w_x = 7 + O(5^3)", "b = 11 + O(5^4)"]);
    assert_eq!(regression.fit(&table).unwrap().disagreeing, [3, 13, 23, 33]);
}

#[test]
fn outputs_share_parameters_by_name() {
    let table = table("X,u,v\n0,1,5\n1,3,7\n2,5,9\n");
    let shared = Model::new("u", "a*x + b".parse().unwrap()).and(Model::new("v", "a*x + c".parse().unwrap()));
    assert_eq!(printed(&regression(3, shared), &table), ["a = 2", "b = 1", "c = 5"]);
    let apart = Model::affine("u").and(Model::affine("v"));
    assert_eq!(printed(&regression(3, apart), &table), ["u_w_X = 2", "u_b = 1", "v_w_X = 2", "v_b = 5"]);
}

#[test]
fn a_repeated_column_leaves_its_weights_open() {
    let fit = regression(3, Model::affine("y")).fit(&table("s,t,y\n0,0,1\n1,1,3\n2,2,5\n5,5,11\n")).unwrap();
    assert_eq!(fit.parameters.iter().map(|x| x.determined).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn polynomial_and_nonlinear_models_give_fractions() {
    let table = table("x,y\n0,1/4\n1,9/4\n2,25/4\n3,49/4\n4,81/4\n");
    assert_eq!(
        printed(&regression(7, Model::polynomial("y", 2)), &table),
        ["w_x = 1", "w_x_2 = 1", "b = 1/4"]
    );
    let square = Model::new("y", "(x + a)^2".parse().unwrap());
    assert_eq!(printed(&regression(7, square), &table), ["a = 1/2"]);
}

#[test]
fn a_long_table_is_optimal_if_exact_and_converges_if_not() {
    for (wrong, stop) in [(0, StopReason::Optimal), (1, StopReason::Converged)] {
        let y = (0..40_000).map(|x| 3 * x + 2 + wrong * i64::from(x % 5 == 1));
        let table =
            Table::from_columns([("x", (0..40_000).collect::<Vec<i64>>()), ("y", y.collect())]).unwrap();
        let fit = regression(7, Model::affine("y")).fit(&table).unwrap();
        assert_eq!((fit.outcome.stop, fit.disagreeing.len()), (stop, 8000 * wrong as usize));
        assert_eq!(fit.outcome.best.to_string(), "(3, 2)");
    }
}

#[test]
fn an_interrupted_elimination_proves_nothing() {
    let cancellation = polydisc::Cancellation::new();
    cancellation.cancel();
    let regression = regression(3, Model::affine("y")).loss(Loss::Max).cancellation(&cancellation);
    let outcome = regression.fit(&table("x,y\n0,1\n1,2\n")).unwrap().outcome;
    assert_eq!((outcome.stop, outcome.lower_bound), (StopReason::Cancelled, Some(0.into())));
}

#[test]
fn bad_input_is_named() {
    let table = table("x,y,w\n1,2,1\n2,3,-1\n");
    let error = |regression: Regression| regression.fit(&table).unwrap_err().to_string();
    let formula = |text: &str| Model::new("y", text.parse().unwrap());
    assert!(error(regression(3, Model::affine("y")).weights("w")).contains("row 2 (line 3), column `w`"));
    assert!(error(regression(3, formula("a*y"))).contains("not an input"));
    assert!(error(regression(3, formula("a*z").parameters(["a"]))).contains("`z` is neither"));
    assert!(error(regression(3, Model::polynomial("y", u32::MAX))).contains("past the limit"));
    assert!(error(regression(3, Model::affine("y")).loss(Loss::Power(0.into()))).contains("above 0"));
}

#[test]
fn a_column_of_remarks_is_not_an_input() {
    let table: polydisc::Table = "x,note,z,y\n1,checked,2^3,3\n2,,5^2,5\n".parse().unwrap();
    assert_eq!(polydisc::Inputs::all_but(&table, ["y"]).unwrap().columns(), ["x", "z"]);
    assert!(!table.column("z").unwrap().is_text());
}

#[test]
fn with_no_time_every_method_gives_a_true_value_and_claims_nothing() {
    let rows: Vec<Row> = (1..200).map(|n| (n, n * n % 17, n * n * n % 101, 1)).collect();
    let lines = rows.iter().map(|(u, v, y, _)| format!("{u},{v},{y}\n"));
    let table = table(&format!("u,v,y\n{}", lines.collect::<String>()));
    for loss in [Loss::Absolute, Loss::Max] {
        let model = Model::new("y", "a*u + b*v".parse().unwrap());
        let regression = regression(3, model).loss(loss.clone()).time_limit(Default::default());
        for fit in [regression.fit(&table), regression.fit_with(Doo::new(), &table)] {
            let outcome = fit.unwrap().outcome;
            assert_eq!((outcome.stop, outcome.lower_bound), (StopReason::Time, Some(0.into())));
            let point = outcome.best.centre().try_into().unwrap();
            assert_eq!(outcome.value, loss_at(3, &loss, &rows, &point).into());
        }
    }
}

#[test]
fn a_cancelled_fit_ends_its_closing_stages_too() {
    // A repeated column forces an exact elimination, which at this width would take hours.
    let entry = |i: u64, j: u64| ((i * 1009 + j).pow(3) % 1_000_003) as i64;
    let column = |j: u64| (format!("x{j}"), (0..420).map(|i| entry(i, j.max(1))).collect::<Vec<_>>());
    let table = Table::from_columns((0..400).map(column)).unwrap();
    let cancellation = polydisc::Cancellation::new();
    cancellation.cancel();
    let regression = regression(3, Model::affine("x399")).cancellation(&cancellation);
    let fit = regression.fit(&table).unwrap();
    assert_eq!(fit.outcome.stop, StopReason::Cancelled);
    assert_eq!(fit.predictor.predict(&table).unwrap()[0].cells()[0], "unknown");
    assert!(regression.problem(&table).is_err());
}

#[test]
fn a_search_that_runs_out_is_not_optimal_by_its_own_gap() {
    let table = table("x,y\n0,2\n1,7\n2,3\n3,11\n4,5\n5,1\n");
    let model = Model::new("y", "(a*x + b)^2".parse().unwrap());
    let outcome = regression(7, model).evaluations(2).fit(&table).unwrap().outcome;
    assert_eq!(outcome.stop, StopReason::Evaluations);
}

#[test]
fn an_exact_output_lends_no_digits_to_a_noisy_one() {
    let column = |f: fn(i64) -> i64| (0..40).map(f).collect::<Vec<_>>();
    let noisy = column(|x| 7 * x + 11 + 625 * (x * x * x % 23));
    let table =
        Table::from_columns([("x", column(|x| x)), ("u", column(|x| 7 * x + 1)), ("v", noisy)]).unwrap();
    let apart = regression(5, Model::affine("u").and(Model::affine("v")).inputs(["x"]));
    assert_eq!(printed(&apart, &table), ["u_w_x = 7", "u_b = 1", "v_w_x = 7 + O(5^4)", "v_b = 11 + O(5^4)"]);
    let shared = Model::new("u", "a*x + b".parse().unwrap()).and(Model::new("v", "a*x + c".parse().unwrap()));
    assert_eq!(printed(&regression(5, shared), &table), ["a = 7", "b = 1", "c = 11 + O(5^4)"]);
}
