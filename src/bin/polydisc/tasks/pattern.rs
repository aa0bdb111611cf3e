//! Whether a target with no law follows its inputs at all, which takes far less time to tell than a formula to find.

use std::time::Duration;

use polydisc::{Inputs, Lattice, Predictions, Qp, Random, Table, Target};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::error::Result;
use crate::settings::Settings;
use crate::watch::{CANCELLATION, interruptible};

/// The rows from which a correlation can stand out, and below which too few are left to a search that holds some out.
const FEWEST_ROWS: usize = 10;
const SHORT: usize = 24;
const MOST_ROWS: usize = 1500;
/// The limits of a trial search, and the time for one on the whole of a short table.
const SAMPLES: u64 = 40;
const TIME: Duration = Duration::from_millis(200);
const SHORT_TIME: Duration = Duration::from_secs(2);
/// The standard deviations by which a correlation must be beyond chance: of any one input, and of the trial.
const OF_AN_INPUT: f64 = 4.5;
const OF_THE_TRIAL: f64 = 3.3;

/// Whether the target rises or falls with an input, or with what a short search predicts for rows that it did not see,
/// or whether a short formula gives a short table to the last digit.
pub fn exists(
    table: &Table,
    inputs: &Inputs,
    target: &str,
    field: Option<&Qp>,
    settings: &Settings,
) -> Result<bool> {
    let mut rows = Vec::from_iter(0..table.rows());
    rows.shuffle(&mut Random::seed_from_u64(settings.seed));
    rows.truncate(MOST_ROWS);
    let sample = table.select(&rows)?;
    // A whole number may be too large for a float.
    let Some(actual) = sample.column(target)?.reals().ok().filter(|_| !rows.is_empty()) else {
        return Ok(false);
    };
    let trial = |table: &Table, time: Duration| {
        let trial = Lattice::new(table, inputs, target, Target::Real, field)?;
        let mut trial = trial.seed(settings.seed).samples(SAMPLES).cancellation(&CANCELLATION);
        // A limit on evaluations alone asks for results that do not depend on the clock.
        if let Some(left) = settings.time_left().or(settings.evaluations.is_none().then_some(time)) {
            trial = trial.time_limit(left.min(time));
        }
        Result::Ok(interruptible(|| trial.run()).unwrap_or_default())
    };
    let is_conclusive =
        || trial(table, SHORT_TIME).is_ok_and(|found| found.first().is_some_and(|best| best.is_conclusive));
    if rows.len() < FEWEST_ROWS {
        return Ok(is_conclusive());
    }
    let mut columns = inputs.columns().iter().filter_map(|name| sample.column(name).ok()?.reals().ok());
    if columns.any(|column| z_score(&column, &actual).abs() > OF_AN_INPUT)
        || rows.len() < SHORT && is_conclusive()
    {
        return Ok(true);
    }
    let (unseen, seen) = rows.split_at((rows.len() / 3).max(FEWEST_ROWS / 2));
    let Some(best) = trial(&table.select(seen)?, TIME)?.into_iter().next() else { return Ok(false) };
    Ok(match best.model.predict(&table.select(unseen)?).as_deref() {
        Ok([Predictions::Real(predicted)]) => z_score(predicted, &actual[..unseen.len()]) > OF_THE_TRIAL,
        _ => false,
    })
}

/// Spearman's correlation in standard deviations, by Fisher's transformation. Ranks keep one wild row from deciding.
fn z_score(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (centred_ranks(a), centred_ranks(b));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let correlation = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
    correlation.clamp(-0.999, 0.999).atanh() * ((a.len() as f64 - 3.0) / 1.06).sqrt()
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |x: &f64| {
        let below = sorted.partition_point(|y| y.total_cmp(x).is_lt());
        let above = values.len() - sorted.partition_point(|y| y.total_cmp(x).is_le());
        below as f64 - above as f64
    };
    values.iter().map(rank).collect()
}
