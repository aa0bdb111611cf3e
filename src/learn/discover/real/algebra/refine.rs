//! From a rough formula to a finished one, and whether it leaves anything to explain.

use super::form::{Number, Sum, fixed};
use super::sample::{Fit, Sample};
use super::simplify::simplify;
use crate::learn::discover::real::columns::update;
use crate::learn::discover::real::digits::Digits;
use crate::learn::discover::real::likelihood::Scale;
use crate::learn::least_squares::{centred, dot};

/// The nats up to which an exact formula is not worth shortening.
pub const SHORT: f64 = 30.0;
/// The share of the variance that may be left unexplained by a formula that ends the search.
pub const NOISE: f64 = 0.02;
/// The share below which the rest may be the rounding of a file's digits.
pub const CLOSE: f64 = 1e-7;

/// A formula whose numbers are all fixed.
pub struct Solution {
    pub formula: Sum,
    /// The scale of the errors that they were fitted by.
    pub scale: Scale,
    /// The number of its constants. If it is final, closed forms count as part of its shape.
    pub parameters: usize,
    /// Whether it leaves only rounding, or slight noise with no pattern in it.
    pub is_final: bool,
    /// Whether it leaves only rounding, of floats or of the digits in a file.
    pub is_exact: bool,
}

impl Sample<'_> {
    /// Fits, snaps and simplifies.
    fn refine(&self, sum: Sum) -> Fit {
        let mut fit = self.snap(self.descend(sum, 30));
        for _ in 0..2 {
            let simple = self.score(simplify(fit.sum.clone(), &self.is_positive));
            if simple.sum == fit.sum || simple.cost > fit.cost + 1.0 {
                break;
            }
            let again = self.snap(self.descend(simple.sum.clone().loosened(false), 10));
            fit = if again.cost < simple.cost { again } else { simple };
        }
        fit
    }

    /// The formula refined as it is, with every exponent free, and with those rounded.
    pub fn variants(&self, sum: Sum) -> Vec<Fit> {
        let plain = self.refine(sum.normal().loosened(false));
        if self.is_exact(&plain) || !plain.cost.is_finite() {
            return vec![plain];
        }
        let loose = self.refine(plain.sum.clone().loosened(true));
        let mut whole = if loose.cost < plain.cost { &loose } else { &plain }.sum.clone();
        let mut is_changed = false;
        for (number, _) in whole.unknowns().into_iter().filter(|number| number.1) {
            let is_half = (number.value.abs() - 0.5).abs() < 0.15;
            (*number, is_changed) =
                (fixed(if is_half { 0.5f64.copysign(number.value) } else { number.value.round() }), true);
        }
        let whole = is_changed.then(|| self.refine(whole.normal().loosened(false)));
        [plain, loose].into_iter().chain(whole).collect()
    }

    /// `None` if the formula is undefined on a row.
    pub fn finish(&self, sum: Sum) -> Option<Solution> {
        let given = self.score(simplify(sum, &self.is_positive));
        let refitted = self.refine(given.sum.clone().loosened(false));
        let fit = if self.is_exact(&given) && given.cost <= refitted.cost { given } else { refitted };
        let mut sum = simplify(fit.sum.clone(), &self.is_positive);
        let residuals = self.linearise(&sum).0;
        let is_tested = self.rows() as f64 > sum.length(8.0) / 2.0;
        let is_final = self.gives_every_digit(&fit)
            || is_tested && (self.is_exact(&fit) || fit.error < NOISE && self.is_noise(&sum, &residuals));
        let is_chosen = |number: &(&mut Number, bool)| ![0.5, 1.0, 2.0].contains(&number.0.value.abs());
        let parameters = if is_final {
            sum.unknowns().len()
        } else {
            sum.clone().loosened(true).unknowns().into_iter().filter(is_chosen).count()
        };
        fit.cost.is_finite().then(|| Solution {
            formula: self.round(sum),
            scale: self.scale,
            parameters,
            is_final,
            is_exact: is_final && fit.error < CLOSE,
        })
    }

    /// Whether it is exact, or is short and leaves only what rounding to a file's digits would.
    pub fn leaves_only_rounding(&self, fit: &Fit) -> bool {
        let is_rounding =
            || self.gives_every_digit(fit) || self.is_noise(&fit.sum, &self.linearise(&fit.sum).0);
        self.is_exact(fit) || fit.error < CLOSE && fit.sum.length(5.0) < 1.5 * SHORT && is_rounding()
    }

    /// Whether it is right to the last digit of a rounded target, and takes under half as long to write.
    fn gives_every_digit(&self, fit: &Fit) -> bool {
        let digits = Digits::of(self.y);
        digits.are_rounded
            && 2.0 * fit.sum.length(self.price(fit.error)) < digits.information(self.y)
            && digits.account_for(self.y, &self.errors(&fit.sum))
    }

    /// Whether rows that are close in the formula's inputs have unrelated residuals.
    fn is_noise(&self, sum: &Sum, residuals: &[f64]) -> bool {
        let n = self.rows().min(1024);
        let scaled = |column: &[f64]| {
            let spread = centred(&column[..n]).1;
            let size = dot(&spread, &spread).sqrt();
            Vec::from_iter(spread.iter().map(|x| x / size))
        };
        let used: Vec<_> =
            (0..self.columns.len()).filter(|&i| sum.reads(i)).map(|i| scaled(self.columns[i])).collect();
        let agreement = |row: usize| {
            let mut distances = vec![0.0; n];
            used.iter().for_each(|x| update(&mut distances, x, |sum, other| sum + (other - x[row]).powi(2)));
            distances[row] = f64::INFINITY;
            let nearest = (0..n).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(row);
            (residuals[row] * residuals[nearest]).signum()
        };
        n >= 100 && (0..n).map(agreement).sum::<f64>() < 3.0 * (n as f64).sqrt()
    }
}
