//! The nats that write a formula's errors, on whichever scale writes them shortest.

use std::f64::consts::{E, TAU};

use super::digits::{Digits, ROUNDING_VARIANCE};
use crate::learn::least_squares::dot;

/// The greatest mean square of relative errors that may be counted as such. Larger ones would reward a formula for
/// being too small, since zero is never off by more than the target.
const SLIGHT: f64 = 0.04;

/// How the errors of a target grow with it.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    Absolute,
    /// In proportion, down to about this size.
    Relative(f64),
    /// As the unit of its last digit.
    LastDigit(Digits),
}

impl Scale {
    /// What each row's error is multiplied by. The weighted target has no unit, and its squares do not overflow.
    pub fn weights(self, y: &[f64]) -> Vec<f64> {
        let largest = y.iter().map(|y| y.abs()).filter(|y| y.is_normal()).reduce(f64::max).unwrap_or(1.0);
        let size = |&y: &f64| match self {
            Self::Absolute => largest,
            Self::Relative(least) => y.hypot(least),
            Self::LastDigit(digits) => digits.step(y),
        };
        y.iter().map(|y| size(y).max(1e-100 * largest).recip()).collect()
    }
}

/// The variance of a weighted target about the best constant, and its mean square.
pub fn moments(y: &[f64], weights: &[f64]) -> (f64, f64) {
    let (n, greatest) = (y.len() as f64, weights.iter().copied().fold(0.0, f64::max));
    let scaled = Vec::from_iter(y.iter().zip(weights).map(|(y, weight)| y * weight));
    let shares = Vec::from_iter(weights.iter().map(|weight| weight / greatest));
    let mean = dot(&scaled, &shares) / dot(&shares, &shares);
    let spread = Vec::from_iter(scaled.iter().zip(&shares).map(|(y, share)| y - mean * share));
    (dot(&spread, &spread) / n, dot(&scaled, &scaled) / n)
}

/// Independent normal errors on one scale, with the variance that suits them best.
struct Normal {
    scale: Scale,
    weights: Vec<f64>,
    /// The sum of the logarithms of the weights.
    stretch: f64,
    /// The weighted mean squares that floats account for, and past which the scale does not apply.
    floor: f64,
    most: f64,
}

impl Normal {
    fn variance(&self, errors: &[f64]) -> f64 {
        let squares = errors.iter().zip(&self.weights).map(|(error, weight)| (error * weight).powi(2));
        squares.sum::<f64>() / errors.len() as f64
    }

    fn nats(&self, variance: f64) -> f64 {
        self.weights.len() as f64 / 2.0 * (TAU * E * (variance + self.floor)).ln() - self.stretch
    }
}

/// The likelihood of errors in one target.
pub struct Likelihood {
    /// The absolute scale is first.
    normals: Vec<Normal>,
    /// The nats that the rounding of the target takes. A formula that does better only fits the rounding.
    least: f64,
}

impl Likelihood {
    /// Errors below `floor`, as a share of the variance, are those of floats.
    pub fn new(y: &[f64], floor: f64) -> Self {
        let normal = |scale: Scale| {
            let weights = scale.weights(y);
            let (variance, square) = moments(y, &weights);
            Normal {
                scale,
                stretch: weights.iter().map(|weight| weight.ln()).sum(),
                floor: (floor * variance).max(1e-29 * square.max(1.0)),
                most: if matches!(scale, Scale::Absolute) { f64::MAX } else { SLIGHT * square },
                weights,
            }
        };
        let (digits, smallest) =
            (Digits::of(y), y.iter().map(|y| y.abs()).filter(|y| *y > 0.0).reduce(f64::min));
        let rounding = digits.are_rounded.then(|| normal(Scale::LastDigit(digits)));
        let least = rounding.as_ref().map_or(f64::MIN, |rounding| rounding.nats(ROUNDING_VARIANCE));
        let others = [Scale::Absolute].into_iter().chain(smallest.map(Scale::Relative));
        Self { normals: others.map(normal).chain(rounding).collect(), least }
    }

    /// The fewest nats that write these errors, which are infinite if one is no number, and the scale that takes them.
    pub fn surprisal(&self, errors: &[f64]) -> (f64, Scale) {
        let (mut best, mut is_exact) = ((f64::INFINITY, Scale::Absolute), true);
        for normal in &self.normals {
            let variance = normal.variance(errors);
            // The scales that are equal but for the error of floats count as the first.
            if variance <= normal.most && normal.nats(variance) < best.0 - 1e-6 {
                (best, is_exact) = ((normal.nats(variance), normal.scale), variance <= normal.floor);
            }
        }
        // A formula with no error at all shows that nothing was rounded.
        (if is_exact { best.0 } else { best.0.max(self.least) }, best.1)
    }
}
