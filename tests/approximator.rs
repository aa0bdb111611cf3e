//! Planted laws with real and class targets are found again, and hold on fresh rows.

use polydisc::{Approximator, Cancellation, Inputs, Predictions, Predictor, Qp, Rule, Score, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// Random inputs, and a target that `cell` makes from the law's exact value and a number in -1..1.
fn planted(field: &Qp, law: &str, rows: usize, seed: u64, cell: impl Fn(f64, f64) -> String) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut cells = || (0..rows).map(|_| random.random::<i32>().to_string()).collect::<Vec<_>>();
    let mut columns = Vec::from(NAMES.map(|name| (name, cells())));
    let law = Predictor::new(field, Inputs::new(NAMES), [("y", Rule::Real(law.parse().unwrap()))]).unwrap();
    let values = law.predict(&Table::from_columns(columns.clone()).unwrap()).unwrap();
    let Predictions::Real(values) = &values[0] else { panic!("the law is real") };
    columns.push(("y", values.iter().map(|&y| cell(y, random.random_range(-1.0..1.0))).collect()));
    Table::from_columns(columns).unwrap()
}

fn formula(model: &Predictor) -> String {
    let Rule::Real(formula) = &model.outputs()[0].1 else { panic!("the target is real") };
    formula.to_string()
}

/// The formula that is learned from noisy rows, after checking it on clean ones.
fn learned(p: i64, degree: u32, law: &str, noise: f64) -> String {
    let field = Qp::new(p).unwrap();
    let table = planted(&field, law, 600, 1, |y, error| format!("{:.6}", y + noise * error));
    let model = Approximator::new(&field).degree(degree).regress(&table, &Inputs::new(NAMES), "y").unwrap();
    let score = model.score(&planted(&field, law, 600, 2, |y, _| y.to_string())).unwrap()[0];
    assert!(
        matches!(score, Score::Real { r_squared, .. } if r_squared > 0.995),
        "{}: {score}",
        formula(&model)
    );
    formula(&model)
}

#[test]
fn short_laws_come_back_as_they_were_written() {
    for (p, degree, law) in [
        (2, 1, "4*|a + 3*b - 6| - 2*|c - 11| + 1"),
        (3, 2, "5*|a*b - 2| - 2*|c^2 + d|"),
        (7, 1, "-4*|a + d| + 3*|b - 2*c + 1| + |d - 9|"),
        (5, 3, "2*|a^3 - b*c + 1|"),
    ] {
        assert_eq!(learned(p, degree, law, 0.0), law);
    }
}

#[test]
fn terms_that_share_their_first_digits_are_told_apart() {
    assert_eq!(learned(3, 2, "3*|a - 5| + 2*|a^2 - 7|", 0.0), "3*|a - 5| + 2*|a^2 - 7|");
}

#[test]
fn noise_adds_no_terms() {
    assert_eq!(learned(5, 1, "3*|a + 2*b| - 2*|c - d + 1|", 0.2).matches('|').count(), 4);
}

#[test]
fn long_coefficients_are_learned_digit_by_digit() {
    learned(3, 1, "2*|1234*a + 577*b - 9001*c + 310*d + 77| - |4001*a - 733*c + 95*d + 1|", 0.0);
}

#[test]
fn inputs_may_have_p_in_their_denominators() {
    let row = |n: i32| format!("{n}/4,{}\n", 4.0 * 0.5f64.powi((n - 3).trailing_zeros() as i32));
    let table: Table = format!("x,y\n{}", (4..200).map(row).collect::<String>()).parse().unwrap();
    let model = Approximator::new(&Qp::new(2).unwrap()).regress(&table, &Inputs::new(["x"]), "y").unwrap();
    assert_eq!(formula(&model), "4*|4*x - 3|");
}

#[test]
fn classes_follow_the_size_of_a_norm() {
    for (p, degree, law, cuts) in [(3, 1, "|a - 4*c + 2|", &[0.5, 0.2][..]), (2, 2, "|a*b + c - 3|", &[0.3])]
    {
        let field = Qp::new(p).unwrap();
        let label = |y: f64, flip: f64| {
            ["ring", "Ring"][usize::from(flip > 0.0)].repeat(1 + cuts.iter().filter(|&&cut| y < cut).count())
        };
        let [table, fresh] = [1, 2].map(|seed| planted(&field, law, 500, seed, label));
        let model =
            Approximator::new(&field).degree(degree).classify(&table, &Inputs::new(NAMES), "y").unwrap();
        let score = model.score(&fresh).unwrap()[0];
        assert!(matches!(score, Score::Class { accuracy, .. } if accuracy > 0.99), "{law}: {score}");
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learned(3, 1, "2*|a + b| - |c - 4|", 0.1))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_cancelled_search_gives_the_mean() {
    let cancellation = Cancellation::default();
    cancellation.cancel();
    let table = format!("x,y\n{}", "1,7\n2,9\n".repeat(500)).parse().unwrap();
    let approximator = Approximator::new(&Qp::new(2).unwrap()).cancellation(&cancellation);
    assert_eq!(formula(&approximator.regress(&table, &Inputs::new(["x"]), "y").unwrap()), "8");
}

#[test]
fn bad_requests_name_their_cause() {
    let table: Table = "x,y,z\n1,2,u\n2,2,\n".parse().unwrap();
    let (start, x) = (Approximator::new(&Qp::new(3).unwrap()), Inputs::new(["x"]));
    for (result, cause) in [
        (start.regress(&table, &x, "x"), "cannot also be an input"),
        (start.regress(&table, &x, "z"), "column `z`"),
        (start.classify(&table, &x, "y"), "two classes"),
        (start.classify(&table, &x, "z"), "label is empty"),
        (start.clone().terms(0).regress(&table, &x, "y"), "at least 1"),
        (start.clone().degree(u32::MAX).regress(&table, &x, "y"), "monomials"),
        (Approximator::new(&Qp::new(1_000_003).unwrap()).regress(&table, &x, "y"), "prime"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(formula(&start.regress(&table, &x, "y").unwrap()), "2");
}
