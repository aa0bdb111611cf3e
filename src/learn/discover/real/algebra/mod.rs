//! Formulas for a real target by linear algebra, on plain columns.
//!
//! Sparse linear [relations] give first formulas. A [beam] then makes the [edits] that their residuals call for. Each
//! formula is fitted, has its [constants] snapped, is [simplified](simplify), and is ranked by description [length].

mod beam;
mod closed_form;
mod constants;
mod edits;
mod form;
mod graph;
mod length;
mod pool;
mod refine;
mod relations;
mod sample;
mod screen;
mod simplify;
mod sparse;

pub use graph::graph;
pub use refine::Solution;

use super::likelihood::{Likelihood, Scale};
use crate::budget::Budget;
use crate::parallel;
use beam::BeamSearch;
use form::Sum;
use sample::{Fit, ROUNDING, Sample};
use screen::screen;

/// The rows on which an exact formula is sought, on which a noisy one is, and on which the best are finished.
const ROWS: [usize; 3] = [192, 512, 4096];
/// The fewest rows from which a formula is worth seeking.
const LEAST_ROWS: usize = 6;
/// The formulas that are returned.
const KEPT: usize = 6;
/// The most rounds of edits.
const ROUNDS: usize = 10;

/// The best formulas for `y`, best first. The first rows must be a fair sample. The work is bounded with no time limit too.
///
/// Unless `is_deep`, it only looks briefly for an exact formula.
pub fn solve(columns: &[&[f64]], y: &[f64], is_deep: bool, budget: &Budget) -> Vec<Solution> {
    if y.len() < LEAST_ROWS || !budget.has_time() {
        return Vec::new();
    }
    let sample = |stage: usize, scale| Sample::new(columns, y, ROWS[stage], scale, budget);
    let (rough, plain) = (Sample::rough(columns, y, ROWS[0], budget), sample(1, Scale::Absolute));
    if !(rough.floor < 1e-6 && sample(2, Scale::Absolute).floor < 1e-6) {
        return Vec::new();
    }
    let inputs = screen(&plain, budget);
    let (rounds, share) = if is_deep { (ROUNDS, 0.6) } else { (1, 0.9) };
    let mut found = BeamSearch::new(&rough, &budget.share(share)).run(inputs.clone(), Vec::new(), rounds);
    let is_exact = found.first().is_some_and(|fit| rough.is_exact(fit));
    let scale = if is_exact { Scale::Absolute } else { likeliest_scale(&found, &rough, &plain) };
    let (fine, all) = (sample(1, scale), sample(2, scale));
    if !is_deep || found.first().is_some_and(|fit| rough.leaves_only_rounding(fit)) {
        found.truncate(1);
    } else {
        let is_used = |i: &usize| !inputs.contains(i) && found.first().is_some_and(|fit| fit.sum.reads(*i));
        let inputs = inputs.iter().copied().chain((0..columns.len()).filter(is_used)).collect();
        let known = found.into_iter().map(|fit| fit.sum).collect();
        found = BeamSearch::new(&fine, &budget.share(0.9)).run(inputs, known, ROUNDS);
        found.truncate(KEPT);
    }
    let finish =
        |(place, fit): (usize, Fit)| (place == 0 || budget.has_time()).then(|| all.finish(fit.sum))?;
    parallel::map_owned(found.into_iter().enumerate().collect(), finish).into_iter().flatten().collect()
}

/// The scale of errors that gives the shortest description of `rows`, by any of the formulas that fit `rough`.
fn likeliest_scale(found: &[Fit], rough: &Sample, rows: &Sample) -> Scale {
    let likelihood = Likelihood::new(rows.y, ROUNDING);
    let description = |fit: &Fit| {
        let (nats, scale) = likelihood.surprisal(&rows.errors(&fit.sum));
        (nats + fit.sum.length(rough.price(fit.error)), scale)
    };
    found.iter().map(description).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Scale::Absolute, |best| best.1)
}

/// A solution with its constants fitted again, to all these rows.
pub fn refit(solution: &Solution, columns: &[&[f64]], y: &[f64], budget: &Budget) -> Option<Solution> {
    Sample::new(columns, y, y.len(), solution.scale, budget).finish(solution.formula.clone())
}

/// A formula's value on each row.
pub fn values(formula: &Sum, columns: &[&[f64]], y: &[f64]) -> Vec<f64> {
    let batch = |&start: &usize| {
        let unused = &y[start..];
        let columns = columns
            .iter()
            .enumerate()
            .map(|(i, column)| if formula.reads(i) { &column[start..] } else { unused });
        Sample::new(&Vec::from_iter(columns), unused, ROWS[2], Scale::Absolute, &Budget::unlimited())
            .values(formula)
    };
    parallel::map(&Vec::from_iter((0..y.len()).step_by(ROWS[2])), batch).concat()
}
