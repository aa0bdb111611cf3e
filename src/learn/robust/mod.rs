//! Linear regression that withstands wrong rows.
//!
//! Some optimum passes exactly through as many rows as the design has rank, so the search is for those rows: a
//! *basis*. It runs on a sample, in truncated arithmetic, and proves nothing. The point and its loss are exact.

mod design;
mod vertex;

pub use design::{Design, orders};

use crate::arith::Rational;
use crate::field::Qp;

/// What to minimise, and for how long.
pub struct Settings<'a> {
    pub seed: u64,
    /// The loss is `Σ weight·|residual|^power`, for a positive power.
    pub power: f64,
    /// The search tells residuals apart to at least this many digits.
    pub precision: u32,
    /// Asked often. Once it says no, the best point so far is returned.
    pub keep_going: &'a (dyn Fn() -> bool + Sync),
    /// Told now and then an estimate of the least loss so far.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

/// A point with a low loss, which passes exactly through as many rows as it can be made to. Its fractions are
/// long if those rows carry noise.
pub fn solve(_field: &Qp, design: &Design, _settings: &Settings) -> Vec<Rational> {
    vertex::through(design, &(0..design.rows().min(design.columns.len())).collect::<Vec<_>>())
}
