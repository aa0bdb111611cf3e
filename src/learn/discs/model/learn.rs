//! The stages of a fit, and how much work each gets.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::additive::Additive;
use super::backfit::{Backfit, Response, log_odds};
use super::boost::{Boosted, FOLDS, Plan, boost};
use super::calibration::{Errors, best_power};
use super::design::Design;
use super::features::Codes;
use super::products::summarise;
use super::sum::{Link, Output, Sum};
use super::{Shape, Target, Values, forest, moments};
use crate::arith::Random;
use crate::budget::Budget;
use crate::parallel;

/// Sweeps get about this many visits of a term to a row, within these bounds on their number.
const VISITS: usize = 50_000_000;
const SWEEPS: [usize; 2] = [10, 100];
/// When time is up, a class still gets a sweep if one for each class before it took fewer visits than this.
const LATE_VISITS: usize = 1 << 18;
/// Boosting sees this many rows at most, and its folds this many in all, over all outputs.
const MOST_SAMPLES: usize = 120_000;
const MOST_FOLD_ROWS: usize = 500_000;
/// The gain in log-likelihood for each row past which products earn a second pass.
const STRONG_PRODUCTS: f64 = 0.02;
/// Rows from which the boosted part is explained.
const EXPLAINED_ROWS: usize = 10_000;

/// One output, with what the whole model needs to know of it.
struct Learned {
    output: Output,
    held_out: Vec<[f32; 2]>,
    /// As in [`Boosted`].
    added: Vec<f32>,
    gain: f64,
    noise: f64,
    /// The variance that each column accounts for.
    shares: Vec<f64>,
}

impl Learned {
    /// A class of which only the log-odds over all rows are known.
    fn constant(design: &Design, plan: &Plan, odds: f32) -> Self {
        let (features, partitions, products, added) = Default::default();
        Self {
            output: Output { additive: Additive::constant(design, odds), features, partitions, products },
            held_out: vec![[odds, 0.0]; plan.held_out().len()],
            added,
            gain: 0.0,
            noise: 0.0,
            shares: vec![0.0; design.columns.len()],
        }
    }
}

/// Learns a sum from at least one row and one column. When time runs out, it returns what it has.
pub fn fit(shapes: Vec<Shape>, columns: &[Values], target: Target, seed: u64, budget: &Budget) -> Sum {
    let design = Design::new(&shapes, columns);
    // The second of two classes says it all.
    let fitted: Vec<u32> = match target {
        Target::Real(_) => vec![0],
        Target::Class { count: 2, .. } => vec![1],
        Target::Class { count, .. } => (0..count as u32).collect(),
    };
    let (mean, unit) =
        if let Target::Real(values) = target { moments(values.iter().copied()) } else { (0.0, 1.0) };
    let standard = |y: f64| if unit > 0.0 { (y / unit - mean / unit) as f32 } else { 0.0 };
    let plan = plan(design.rows(), fitted.len(), seed);
    let visits = design.rows() * design.terms.len();
    let sweeps = (VISITS / (visits * fitted.len()).max(1)).clamp(SWEEPS[0], SWEEPS[1]);
    let sizes = class_sizes(target);
    let begun = AtomicUsize::new(0);
    let learned = parallel::map(&fitted, |&class| {
        let turn = begun.fetch_add(1, Ordering::Relaxed) + 1;
        if (turn - 1) * visits >= LATE_VISITS && !budget.has_time() {
            return Learned::constant(&design, &plan, log_odds(sizes[class as usize], design.rows()));
        }
        // The first classes leave time for the last: a share of the limit, and a sweep each, as long as their own first.
        let own = budget.share(0.5 + 0.5 * turn as f64 / fitted.len() as f64);
        let waiting = (fitted.len() - turn).div_ceil(rayon::current_num_threads()) as u32;
        let (started, sweep) = (budget.elapsed(), OnceCell::new());
        let has_time = || {
            own.has_time() && budget.has_time_for(*sweep.get_or_init(|| budget.elapsed() - started) * waiting)
        };
        let values = match target {
            Target::Real(values) => values.iter().map(|&y| standard(y)).collect(),
            Target::Class { labels, .. } => labels.iter().map(|&label| f32::from(label == class)).collect(),
        };
        let mut response =
            Response { values, is_class: matches!(target, Target::Class { .. }), offsets: Vec::new() };
        let attempt = |response: &Response| {
            learn(&design, Backfit::new(&design, response, sweeps, &has_time), &plan, &has_time)
        };
        let first = attempt(&response);
        if first.gain < STRONG_PRODUCTS * design.rows() as f64
            || first.added.len() < design.rows()
            || !has_time()
        {
            return first;
        }
        // Strong products blurred the weights of small discs, which are now fitted to what the products leave.
        response.offsets.resize(design.rows(), 0.0);
        plan.rows.iter().zip(&first.added).for_each(|(&row, &added)| response.offsets[row as usize] = added);
        let second = attempt(&response);
        let loss = |learned: &Learned| {
            plan.rows
                .iter()
                .zip(&learned.held_out)
                .map(|(&row, guess)| response.loss(row as usize, guess[0]))
                .sum::<f64>()
        };
        if loss(&second) < loss(&first) { second } else { first }
    });
    let rows = plan.held_out().iter().map(|&row| row as usize);
    let (link, held_out) = match target {
        Target::Real(values) => {
            let Learned { held_out, noise, .. } = &learned[0];
            let errors: Vec<f32> =
                rows.zip(held_out).map(|(row, guess)| standard(values[row]) - guess[0]).collect();
            let scaled =
                errors.iter().zip(held_out).map(|(error, guess)| error / (*noise as f32 + guess[1]).sqrt());
            let link = Link::Real { mean, unit, noise: *noise, errors: Errors::new(scaled.collect()) };
            let squares =
                |values: &mut dyn Iterator<Item = f32>| values.map(|x| f64::from(x * x)).sum::<f64>();
            let total = squares(&mut plan.held_out().iter().map(|&row| standard(values[row as usize])));
            // As in a `Score`, a constant that is predicted without error has an R² of 1.
            let of_constant = f64::from(unit == 0.0);
            (link, if total > 0.0 { 1.0 - squares(&mut errors.into_iter()) / total } else { of_constant })
        }
        Target::Class { labels, count } => {
            calibrate_classes(&learned, &rows.map(|row| labels[row]).collect::<Vec<_>>(), count)
        }
    };
    let share = |column: usize| learned.iter().map(|learned| learned.shares[column]).sum::<f64>();
    let total: f64 = (0..shapes.len()).map(share).sum();
    let importances = (0..shapes.len())
        .map(|column| if total > 1e-9 { (share(column) / total) as f32 } else { 0.0 })
        .collect();
    let Design { quantiles, counts, .. } = design;
    let outputs = learned.into_iter().map(|learned| learned.output).collect();
    Sum { shapes, quantiles, counts, link, outputs, importances, held_out: held_out as f32 }
}

/// The rows of each class.
fn class_sizes(target: Target) -> Vec<usize> {
    let Target::Class { labels, count } = target else { return Vec::new() };
    let mut sizes = vec![0; count];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

fn plan(count: usize, outputs: usize, seed: u64) -> Plan {
    let size = count.min(MOST_SAMPLES).min((MOST_FOLD_ROWS / outputs.max(1)).max(5000));
    let mut rows: Vec<u32> = (0..count as u32).collect();
    let rows = rows.partial_shuffle(&mut Random::seed_from_u64(seed), size).0.to_vec();
    // A fold refits all the rows, however few of them it boosts on.
    let folds = (MOST_FOLD_ROWS / (count * outputs).max(1)).min(2 * MOST_SAMPLES / count.max(1));
    Plan { rows, folds: if count < 2000 { FOLDS } else { folds.clamp(1, FOLDS) }, seed }
}

fn learn(design: &Design, fit: Backfit, plan: &Plan, has_time: &dyn Fn() -> bool) -> Learned {
    let mut by_column = vec![Vec::new(); design.columns.len()];
    fit.terms.iter().for_each(|fitted| by_column[fitted.term.column].push(fitted));
    let mut shares: Vec<f64> = by_column
        .into_iter()
        .map(|terms| {
            let value = |&row: &u32| terms.iter().map(|fitted| f64::from(fitted.rows[row as usize][0])).sum();
            moments(plan.rows.iter().map(value)).1.powi(2)
        })
        .collect();
    let (additive, noise) = (Additive::new(design, &fit), fit.noise);
    // Log-odds swing most for the rare classes, which matter least.
    let chance = f64::from(super::logistic(fit.start));
    let boosted = boost(design, fit, plan, has_time);
    let mut products = Vec::new();
    if !boosted.partitions.is_empty() {
        let Codes { width, bytes } = &boosted.codes;
        let first = Codes { width: *width, bytes: bytes[..bytes.len().min(EXPLAINED_ROWS * width)].to_vec() };
        let sums = forest::evaluate(&boosted.partitions, &first);
        let variance = moments(sums.iter().map(|&sum| sum.into())).1.powi(2);
        share_out(variance, &boosted, &mut shares);
        products = summarise(design, &boosted, sums);
    }
    shares.iter_mut().for_each(|share| *share *= chance * (1.0 - chance));
    let output = Output { additive, features: boosted.features, partitions: boosted.partitions, products };
    Learned { output, held_out: boosted.held_out, added: boosted.added, gain: boosted.gain, noise, shares }
}

/// Adds the variance of the products to the columns' shares, by what their splits gained.
fn share_out(variance: f64, boosted: &Boosted, shares: &mut [f64]) {
    let [all_shares, all_gains] =
        [&*shares, &boosted.gains].map(|values| values.iter().sum::<f64>().max(f64::MIN_POSITIVE));
    let additive: Vec<f64> = shares.iter().map(|share| share / all_shares).collect();
    for (feature, gain) in boosted.features.iter().zip(&boosted.gains) {
        let part = variance * (gain / all_gains);
        match feature.column() {
            Some(column) => shares[column] += part,
            None => shares.iter_mut().zip(&additive).for_each(|(share, additive)| *share += part * additive),
        }
    }
}

/// The link, and the accuracy on the held-out rows, whose labels these are.
fn calibrate_classes(learned: &[Learned], labels: &[u32], count: usize) -> (Link, f64) {
    let mut odds = Vec::with_capacity(labels.len() * count);
    for row in 0..labels.len() {
        odds.extend((count == 2).then(|| -learned[0].held_out[row][0]));
        odds.extend(learned.iter().map(|learned| learned.held_out[row][0]));
    }
    let likeliest = |odds: &[f32]| (0..count).max_by(|&a, &b| odds[a].total_cmp(&odds[b]));
    let right = odds
        .chunks(count)
        .zip(labels)
        .filter(|&(odds, &label)| likeliest(odds) == Some(label as usize))
        .count();
    (
        Link::Classes { count, power: best_power(&odds, labels, count) as f32 },
        right as f64 / labels.len().max(1) as f64,
    )
}
