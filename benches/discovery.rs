//! The samples that a search needs to reach a nested formula, with a learned and with a uniform distribution.
//!
//! Arguments: the number of seeds, and the samples at which a search is given up.

use polydisc::{Cancellation, Candidate, Inputs, Lattice, Table, Target};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const ROWS: usize = 60;

type Formula = fn(&[f64]) -> f64;

const FORMULAS: [(&str, Formula); 3] = [
    ("exp(a*b) + c", |x| (x[0] * x[1]).exp() + x[2]),
    ("tanh(a*b + c)", |x| (x[0] * x[1] + x[2]).tanh()),
    ("(a*b + c)^2*d", |x| (x[0] * x[1] + x[2]).powi(2) * x[3]),
];

/// The learning rate and the number of parents. The first are the defaults.
const SETTINGS: [(&str, f64, usize); 3] =
    [("learned", 0.02, 8), ("parents only", 0.0, 8), ("uniform", 0.0, 0)];

/// A search that has only sampling to go on, and the variance of its target.
fn problem(formula: Formula) -> (Lattice, f64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let rows: Vec<_> =
        (0..ROWS).map(|_| NAMES.map(|_| f64::from(random.random_range(-150..150)) / 100.0)).collect();
    let targets: Vec<f64> = rows.iter().map(|row| formula(row)).collect();
    let mean = targets.iter().sum::<f64>() / ROWS as f64;
    let variance = targets.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / ROWS as f64;
    let column = |i: usize| (NAMES[i], rows.iter().map(|row| row[i].to_string()).collect::<Vec<_>>());
    let target = ("y", targets.iter().map(f64::to_string).collect());
    let table = Table::from_columns((0..NAMES.len()).map(column).chain([target])).unwrap();
    (Lattice::new(&table, &Inputs::new(NAMES), "y", Target::Real, None).unwrap().openings([]), variance)
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let (seeds, budget) = (numbers.next().unwrap_or(20).max(1), numbers.next().unwrap_or(5000));
    println!("Samples to explain all but 1/10000 of the variance. A search that fails counts as {budget}.");
    println!("{:20}{:14}{:>8}{:>8}{:>8}", "formula", "distribution", "reached", "median", "mean");
    for (text, formula) in FORMULAS {
        let (mut lattice, variance) = problem(formula);
        for (name, rate, parents) in SETTINGS {
            let mut runs = Vec::new();
            for seed in 0..seeds {
                let (stop, mut needed) = (Cancellation::new(), None);
                lattice = lattice
                    .learning_rate(rate)
                    .parents(parents)
                    .seed(seed)
                    .samples(budget)
                    .cancellation(&stop);
                let watch = |samples, best: &Candidate| {
                    if best.loss < 1e-4 * variance {
                        needed.get_or_insert(samples);
                        stop.cancel();
                    }
                };
                lattice.run_with(watch).unwrap();
                runs.push(needed);
            }
            let mut counts: Vec<_> = runs.iter().map(|run| run.unwrap_or(budget)).collect();
            counts.sort_unstable();
            let (median, mean) = (counts[counts.len() / 2], counts.iter().sum::<u64>() / seeds);
            println!("{text:20}{name:14}{:8}{median:8}{mean:8}", runs.iter().flatten().count());
        }
    }
}
