//! The digits to which a column was written, and whether a formula gives them all.

use crate::learn::decimals::significant;
use crate::learn::least_squares::{centred, root_mean_square};

/// The first rows, from which the digits are read.
const ROWS: usize = 192;
/// The mean square of an error of rounding, in steps, and its standard deviation.
pub const ROUNDING_VARIANCE: f64 = 1.0 / 12.0;
const ROUNDING_SPREAD: f64 = 0.075;
/// The steps in a standard deviation of the column, below which its values are taken for levels and not for roundings.
const FINE: f64 = 30.0;

/// A fixed number of decimal places or of significant digits, whichever is coarser for a value.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    last_place: f64,
    count: i32,
    /// Whether digits seem to have been dropped. Whole numbers are taken to be exact, as far as floats hold them.
    pub are_rounded: bool,
}

impl Digits {
    pub fn of(column: &[f64]) -> Self {
        let column = &column[..column.len().min(ROWS)];
        let written = Vec::from_iter(column.iter().filter(|y| **y != 0.0).map(|&y| significant(y)));
        let place = written.iter().map(|(count, first)| first + 1 - count).min().unwrap_or(0);
        let count = written.iter().map(|written| written.0).max().unwrap_or(1);
        let last_place = 10f64.powi(place.max(f64::MIN_10_EXP));
        let is_whole = place >= 0 && column.iter().all(|y| y.abs() < 2f64.powi(53));
        Self { last_place, count, are_rounded: !is_whole && deviation(column, last_place) > FINE }
    }

    /// The unit of the last digit of `y`.
    pub fn step(self, y: f64) -> f64 {
        10f64.powf(y.abs().log10().floor() + f64::from(1 - self.count)).max(self.last_place)
    }

    /// Whether these errors in a column are no greater than rounding it would give.
    pub fn account_for(self, column: &[f64], errors: &[f64]) -> bool {
        let n = column.len() as f64;
        let most = n * ROUNDING_VARIANCE + 3.0 * ROUNDING_SPREAD * n.sqrt();
        let mut total = 0.0;
        column.iter().zip(errors).all(|(&y, error)| {
            total += (error / self.step(y)).powi(2);
            total <= most
        })
    }

    /// The nats that write the different values of the first rows with no formula: each by itself, or as draws from
    /// one bell curve.
    pub fn information(self, column: &[f64]) -> f64 {
        let mut values = column[..column.len().min(ROWS)].to_vec();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let own = values.iter().map(|&y| (2.0 * y.abs() / self.step(y)).ln_1p());
        let spread = deviation(&values, self.last_place) * self.last_place;
        let together = values.iter().map(|&y| (4.0 * spread / self.step(y)).ln_1p());
        own.map(|nats| nats + nats.ln_1p()).sum::<f64>().min(together.sum())
    }
}

/// The standard deviation, in this unit.
fn deviation(column: &[f64], unit: f64) -> f64 {
    let largest = column.iter().fold(unit, |most, y| y.abs().max(most));
    root_mean_square(&centred(&Vec::from_iter(column.iter().map(|y| y / largest))).1) * largest / unit
}
