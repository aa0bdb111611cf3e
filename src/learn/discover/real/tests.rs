use rand::RngExt;

use super::Interaction::*;
use super::*;
use crate::budget::Budget;
use crate::learn::discover::structure::node;
use crate::learn::{Notation, Predictor};

fn table(draw: impl Fn(&mut Random) -> f64, y: impl Fn(f64, f64) -> String) -> Table {
    let mut random = Random::seed_from_u64(1);
    let rows = (0..150)
        .map(|_| (draw(&mut random), draw(&mut random)))
        .map(|(a, b)| format!("{a},{b},{}\n", y(a, b)));
    format!("a,b,y\n{}", rows.collect::<String>()).parse().unwrap()
}

fn reals(y: impl Fn(f64, f64) -> String) -> Table {
    table(|random| f64::from(random.random_range(200..3000)) / 1000.0, y)
}

fn fitter(table: &Table, class: bool, field: Option<&Qp>) -> RealFitter {
    RealFitter::new(table, &Inputs::new(["a", "b"]), "y", class, field).unwrap()
}

const A: &Structure = &Structure::Input(0);
const B: &Structure = &Structure::Input(1);

fn fitted(fitter: &RealFitter, structure: &Structure, field: Option<&Qp>) -> Predictor {
    Predictor::new(
        field,
        Inputs::new(["a", "b"]),
        [("y", fitter.fit(structure, &Budget::unlimited()).unwrap().rule)],
    )
    .unwrap()
}

#[test]
fn exp_agrees_with_the_standard_one() {
    for x in (-7000..7000).map(|i| f64::from(i) / 10.0) {
        assert!((columns::exp(x) / x.exp() - 1.0).abs() < 1e-12, "{x}");
    }
    assert!(columns::exp(f64::NAN).is_nan() && columns::exp(800.0).is_infinite());
}

#[test]
fn gradients_agree_with_difference_quotients() {
    for classes in 1..=3 {
        let table =
            reals(|a, b| if classes == 1 { a * b } else { (a * b).floor() % f64::from(classes) }.to_string());
        let fitter = fitter(&table, classes > 1, None);
        for interaction in fitter.interactions() {
            let sum = node(Linear, [&node(Add, [A, B])]);
            let inner = Structure::Node(interaction, [sum, B.clone()][..interaction.arity()].to_vec());
            let tape = Tape::new(&node(Add, [B, &node(Multiply, [&inner, A])]), &fitter.leaves).unwrap();
            let budget = Budget::unlimited();
            let mut descent = Descent::new(&tape, &fitter.goal, 100, &budget);
            let weights = descent.start(0, &mut Random::seed_from_u64(0)).unwrap().weights;
            let downhill = descent.normal_equations(&weights, &vec![true; weights.len()]).unwrap().right;
            for (j, slope) in downhill.into_iter().enumerate() {
                let [below, above] = [-1e-6, 1e-6].map(|change| {
                    let mut weights = weights.clone();
                    weights[j] += change;
                    descent.at(weights).loss
                });
                let quotient = (below - above) / 2e-6;
                assert!(
                    (quotient - slope).abs() < 1e-4 * (1.0 + slope.abs()),
                    "{interaction:?} {classes} {j}"
                );
            }
        }
    }
}

#[test]
fn planted_formulas_come_back_with_their_constants() {
    let formula = |y: fn(f64, f64) -> f64, factor| {
        let fitter = fitter(&reals(|a, b| format!("{:.7}", y(a, b))), false, None);
        let with_a_spare_term = node(Add, [B, &node(Multiply, [A, &factor])]);
        fitted(&fitter, &with_a_spare_term, None).formulas(Notation::Plain)
    };
    assert_eq!(
        formula(|a, b| 25.0 * a * (-0.7 * b).exp() + 3.0, node(Exp, [B])),
        ["y = 25*a*exp(-0.7*b) + 3"]
    );
    assert_eq!(
        formula(|a, b| 2.0 * a / (b + 0.5), node(Inverse, [&node(Linear, [B])])),
        ["y = 2*a/(b + 0.5)"]
    );
}

#[test]
fn curved_classes_are_separated() {
    let table = reals(|a, b| ["low", "middle", "top"][((a * b) as usize).min(2)].into());
    let labels: Vec<_> = table.column("y").unwrap().cells().collect();
    let model = fitted(&fitter(&table, true, None), &node(Multiply, [A, B]), None);
    assert_eq!(model.predict(&table).unwrap()[0].cells(), labels);
}

#[test]
fn openings_learn_the_constants_inside_norms() {
    let norm = |x: f64| 0.5f64.powi((x as u64).trailing_zeros() as i32);
    let table =
        table(|random| random.random_range(1..100_000).into(), |a, b| (3.0 * norm(a + b + 1.0)).to_string());
    let field = Qp::new(2).unwrap();
    let mut fitter = fitter(&table, false, Some(&field));
    let openings = fitter.prepare(&Budget::unlimited()).unwrap();
    assert_eq!(fitted(&fitter, &openings[0], Some(&field)).formulas(Notation::Plain), ["y = 3*|a + b + 1|"]);
}

#[test]
fn with_no_time_a_lattice_learns_nothing_and_still_has_a_formula() {
    use crate::learn::{Lattice, Target};
    let table = table(|random| random.random_range(1..1000).into(), |a, b| ((a + b + 1.0) % 3.0).to_string());
    let (inputs, field, stop) = (Inputs::new(["a", "b"]), Qp::new(3).unwrap(), crate::Cancellation::new());
    stop.cancel();
    for kind in [Target::Exact, Target::Real, Target::Class] {
        for field in [None, Some(&field)] {
            let lattice = || Lattice::new(&table, &inputs, "y", kind, field).unwrap();
            for mut lattice in [lattice().time_limit(Default::default()), lattice().cancellation(&stop)] {
                let found = lattice.run().unwrap();
                assert!(found.len() == 1 && found[0].complexity <= 2 && !found[0].is_perfect, "{kind:?}");
            }
        }
    }
}

/// The formula that comes first for 300 rows of inputs between 1 and 3, and whether it ends the search.
fn solved(inputs: &[&str], noise: f64, law: fn(&[f64]) -> f64) -> (String, bool) {
    let mut random = Random::seed_from_u64(2);
    let row = |_| {
        let mut cells: Vec<f64> = inputs.iter().map(|_| random.random_range(1.0..3.0)).collect();
        cells.push(law(&cells) + noise * random.random_range(-1.0..1.0));
        Vec::from_iter(cells.iter().map(f64::to_string)).join(",") + "\n"
    };
    let table: Table =
        format!("{},y\n{}", inputs.join(","), String::from_iter((0..300).map(row))).parse().unwrap();
    let (inputs, budget) = (Inputs::new(inputs.iter().copied()), Budget::unlimited());
    let mut fitter = RealFitter::new(&table, &inputs, "y", false, None).unwrap();
    let openings = fitter.prepare(&budget).unwrap();
    let fitted = fitter.fit(&openings[0], &budget).unwrap();
    let model = Predictor::new(None, inputs, [("y", fitted.rule)]).unwrap();
    (model.formulas(Notation::Plain).remove(0), fitted.is_perfect)
}

#[test]
fn algebra_writes_laws_as_people_do() {
    use std::f64::consts::PI;
    let check = |inputs: &[&str], law, text: &str| assert_eq!(solved(inputs, 0.0, law), (text.into(), true));
    check(&["l", "g"], |x| 2.0 * PI * (x[0] / x[1]).sqrt(), "y = 2*pi*sqrt(l/g)");
    check(&["q", "r", "spare"], |x| x[0] / (4.0 * PI * x[1] * x[1]), "y = q/(4*pi*r^2)");
    check(&["a", "b"], |x| 3.7e-5 * x[0].powf(1.4) / x[1], "y = 0.000037*a^1.4/b");
    check(&["t"], |x| (-x[0] * x[0] / 2.0).exp() / (2.0 * PI).sqrt(), "y = exp(-0.5*t^2)/sqrt(2*pi)");
    check(&["a", "t"], |x| x[0] * (2.0 * x[1]).sin() / 3.0, "y = a*sin(2*t)/3");
    check(&["x"], |x| x[0].powi(4) + x[0].powi(3) - x[0], "y = x^4 + x^3 - x");
}

#[test]
fn noise_ends_the_search_and_leaves_the_law_as_it_is() {
    assert_eq!(solved(&["a", "b"], 0.01, |x| x[0] * x[1].sqrt()), ("y = a*sqrt(b)".into(), true));
}
