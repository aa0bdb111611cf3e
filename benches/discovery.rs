//! The samples that a search needs to reach a nested formula, with a learned and with a uniform distribution.
//!
//! Arguments: the number of seeds, and the samples at which a search is given up.

use polydisc::{Cancellation, Inputs, Lattice, Table, Target};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const ROWS: usize = 60;

type Formula = fn(&[f64]) -> f64;
type Setting = fn(Lattice) -> Lattice;

const FORMULAS: [(&str, Formula); 3] = [
    ("exp(a*b) + c", |x| (x[0] * x[1]).exp() + x[2]),
    ("tanh(a*b + c)", |x| (x[0] * x[1] + x[2]).tanh()),
    ("(a*b + c)^2*d", |x| (x[0] * x[1] + x[2]).powi(2) * x[3]),
];

const SETTINGS: [(&str, Setting); 3] = [
    ("learned", |lattice| lattice),
    ("parents only", |lattice| lattice.learning_rate(0.0)),
    ("uniform", |lattice| lattice.learning_rate(0.0).parents(0)),
];

/// The samples until all but a ten-thousandth of the variance is explained, if that is within the budget.
fn samples(formula: Formula, setting: Setting, seed: u64, budget: u64) -> Option<u64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let rows: Vec<_> =
        (0..ROWS).map(|_| NAMES.map(|_| f64::from(random.random_range(-150..150)) / 100.0)).collect();
    let targets: Vec<f64> = rows.iter().map(|row| formula(row)).collect();
    let mean = targets.iter().sum::<f64>() / ROWS as f64;
    let variance = targets.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / ROWS as f64;
    let column = |i: usize| (NAMES[i], rows.iter().map(|row| row[i].to_string()).collect::<Vec<_>>());
    let target = ("y", targets.iter().map(f64::to_string).collect());
    let table = Table::from_columns((0..NAMES.len()).map(column).chain([target])).unwrap();

    let (stop, mut needed) = (Cancellation::new(), None);
    let lattice = Lattice::new(&table, &Inputs::new(NAMES), "y", Target::Real, None).unwrap();
    let mut lattice = setting(lattice).seed(seed).samples(budget).cancellation(&stop);
    let watch = |samples, best: &polydisc::Candidate| {
        if best.loss < 1e-4 * variance {
            needed.get_or_insert(samples);
            stop.cancel();
        }
    };
    lattice.run_with(watch).unwrap();
    needed
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let (seeds, budget) = (numbers.next().unwrap_or(20).max(1), numbers.next().unwrap_or(5000));
    println!("A search that fails counts as {budget} samples.");
    println!("{:20}{:14}{:>8}{:>8}{:>8}", "formula", "distribution", "reached", "median", "mean");
    for (text, formula) in FORMULAS {
        for (name, setting) in SETTINGS {
            let runs: Vec<_> = (0..seeds).map(|seed| samples(formula, setting, seed, budget)).collect();
            let mut counts: Vec<_> = runs.iter().map(|run| run.unwrap_or(budget)).collect();
            counts.sort_unstable();
            let (median, mean) = (counts[counts.len() / 2], counts.iter().sum::<u64>() / seeds);
            println!("{text:20}{name:14}{:8}{median:8}{mean:8}", runs.iter().flatten().count());
        }
    }
}
