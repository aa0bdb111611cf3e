//! `discover` with its default settings, on tables as people have them.

use std::process::Command;

use polydisc::{Inputs, Lattice, Notation, Random, Table, Target};
use rand::{RngExt, SeedableRng};

/// What the command prints for the column `y`. A limit on evaluations keeps the clock out of it.
fn discover(table: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("data.csv"), table).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_polydisc"))
        .current_dir(folder.path())
        .args(["discover", "data.csv", "--target", "y", "--evaluations", "200"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The formula or law that comes first.
fn first(table: &str) -> String {
    let printed = discover(table);
    let formula = printed.lines().find_map(|line| line.trim_start().strip_prefix("1. "));
    formula.unwrap_or(&printed).into()
}

fn table(header: &str, rows: i32, mut row: impl FnMut(f64) -> String) -> String {
    (1..=rows).fold(format!("{header}\n"), |table, n| table + &row(n.into()) + "\n")
}

fn lattice(table: &str) -> Lattice {
    let table: Table = table.parse().unwrap();
    Lattice::new(&table, &Inputs::all_but(&table, ["y"]).unwrap(), "y", Target::Real, None).unwrap()
}

#[test]
fn rounded_cells_lead_to_real_formulas() {
    assert_eq!(
        first(&table("m,y", 12, |n| format!("{:.3}e24,{:.3}e20", 1.37 * n, 3.425 * n))),
        "y = 0.00025*m"
    );
    assert_eq!(first(&table("m,y", 12, |n| format!("{:.2}e24,{}", 1.25 * n, 5.0 * n))), "y = 4e-24*m");
}

#[test]
fn a_rounded_input_does_not_hide_a_law_in_the_others() {
    let printed = discover(&table("id,x,y", 40, |n| format!("1.{n}1E+15,{n},{}", n * n + 3.0)));
    assert!(printed.starts_with(" 1. y = x^2 + 3\n") && printed.contains("looks rounded"), "{printed}");
}

#[test]
fn a_short_formula_that_gives_a_short_table_stands_out() {
    assert_eq!(first("c,y\n0,32\n10,50\n20,68\n30,86\n40,104\n100,212\n"), "y = 1.8*c + 32");
    let squares = table("n,y", 8, |n| format!("{n},{}", n * (n + 1.0) * (2.0 * n + 1.0) / 6.0));
    let best = lattice(&squares).samples(200).run().unwrap().remove(0);
    assert_eq!(first(&squares), best.model.formulas(Notation::Plain)[0]);
    let predicted = best.model.predict(&"n\n100\n".parse().unwrap()).unwrap()[0].cells()[0].parse::<f64>();
    assert!(best.is_conclusive && (predicted.unwrap() - 338_350.0).abs() < 1e-6);
}

#[test]
fn short_tables_of_random_numbers_get_no_formula() {
    let mut random = Random::seed_from_u64(0);
    for (rows, most) in [(2, 1000), (3, 100), (4, 10), (5, 1_000_000), (6, 100), (8, 10)] {
        let printed = discover(&table("x,y", rows, |n| format!("{n},{}", random.random_range(0..most))));
        assert!(printed.contains("no real formula stands out"), "{printed}");
    }
    assert!(discover("x,y\n1,0\n2,0\n3,0\n4,0\n5,0\n6,1000\n").contains("no real formula stands out"));
}

#[test]
fn the_planets_follow_keplers_law() {
    let planets = "a,y\n0.387,0.241\n0.723,0.615\n1.0,1.0\n1.524,1.881\n5.203,11.86\n9.537,29.46\n19.19,84.01\n30.07,164.8\n";
    assert_eq!(first(planets), "y = a^1.5");
    assert_eq!(first(&table("a,y", 8, |n| format!("{},{}", n + 0.3, (n + 0.3).powf(1.5)))), "y = a^1.5");
}

#[test]
fn no_formula_gains_by_fitting_the_rounding() {
    let orbit = |n: f64| {
        let a = (300.0 * 1.45f64.powf(n)).round() / 1000.0;
        format!("{a},{:.3e}", a.powf(1.5))
    };
    let (mut samples, mut lattice) = (0, lattice(&table("a,y", 12, orbit)).samples(5000));
    let best = lattice.run_with(|fitted, _| samples = fitted).unwrap().remove(0);
    assert_eq!(best.model.formulas(Notation::Plain), ["y = a^1.5"]);
    assert!(best.is_perfect && best.is_conclusive && samples < 500, "{samples}");
}

#[test]
fn relative_noise_leaves_the_law_first() {
    let mut random = Random::seed_from_u64(0);
    let rate = |_| {
        let s = random.random_range(1.0..5.0);
        format!("{s},{}", 3.0 * s / (s + 2.0) * random.random_range(0.983..1.017))
    };
    let found = first(&table("s,y", 200, rate));
    assert!(["y = 3*s/(s + 2)", "y = -6/(s + 2) + 3"].contains(&&*found), "{found}");
}

#[test]
fn very_small_and_very_large_constants_have_an_exponent() {
    let formulas = |law: fn(f64) -> f64| {
        let best =
            lattice(&table("x,y", 30, |x| format!("{x},{:e}", law(x)))).samples(20).run().unwrap().remove(0);
        [Notation::Plain, Notation::Pari, Notation::Latex]
            .map(|notation| best.model.formulas(notation).concat())
    };
    assert_eq!(
        formulas(|x| 6.6e-34 * x * x),
        ["y = 6.6e-34*x^2", "y = 6.6e-34*x^2", r"y = 6.6 \times 10^{-34} x^{2}"]
    );
    assert_eq!(formulas(|x| -1e21 / x), ["y = -1e21/x", "y = -1e21/x", r"y = -\frac{10^{21}}{x}"]);
}
