//! Grading by ordinary size: a formula that gets the leading digits of an exact target is on the way to all of them.

use super::wire::{Solution, Wire};
use crate::arith::Rational;
use crate::learn::{Graph, Rule};

/// The relative error that rounding alone may cause.
const NOISE: f64 = 1e-11;

/// The share of the target below which residuals count alike, in each round of reweighting.
const FLOORS: [f64; 2] = [1.0, 1e-2];

/// Floats, for a target whose values lie about `grain` apart.
pub(super) struct Sizes {
    grain: f64,
}

impl Sizes {
    pub fn new(target: &[Rational]) -> Self {
        let denominators = target.iter().map(|y| Rational::integer(y.denominator().clone().into()).to_f64());
        Self { grain: denominators.fold(1.0, f64::max).min(1e100).recip() }
    }
}

impl Wire for Sizes {
    type Number = f64;

    fn number(&self, x: &Rational) -> Option<f64> {
        Some(x.to_f64()).filter(|x| x.is_finite())
    }

    fn add(&self, a: &f64, b: &f64) -> Option<f64> {
        Some(a + b)
    }

    fn sub(&self, a: &f64, b: &f64) -> Option<f64> {
        Some(a - b)
    }

    fn mul(&self, a: &f64, b: &f64) -> Option<f64> {
        Some(a * b)
    }

    fn pow(&self, a: &f64, exponent: i32) -> Option<f64> {
        Some(a.powi(exponent)).filter(|x| x.is_finite())
    }

    fn rule(formula: Graph) -> Rule {
        Rule::Law(formula, 0u32.into())
    }

    /// Reweighted least squares, since the surprisal is the logarithm of the residuals.
    fn solve(&self, columns: &[Vec<f64>], target: &[f64]) -> Option<Solution<f64>> {
        let mut last: Option<Solution<f64>> = None;
        for floor in FLOORS {
            let residual = |row: usize| last.as_ref().map_or(0.0, |last| last.residuals[row].abs());
            let spread = |(row, y): (usize, &f64)| (residual(row) + floor * y.abs() + self.grain).powi(-2);
            let trust: Vec<f64> = target.iter().enumerate().map(spread).collect();
            let norm = |column: &[f64]| column.iter().zip(&trust).map(|(a, w)| a * w * a).sum::<f64>();
            last = Solution::project(self, columns, target, |part, whole| {
                let square = norm(part);
                let form = part.iter().zip(&trust).map(|(a, w)| a * w / square);
                (square > NOISE * NOISE * norm(whole)).then(|| form.enumerate().collect())
            });
        }
        last
    }

    fn explains(&self, solution: &Solution<f64>, target: &[f64]) -> bool {
        let largest = target.iter().fold(self.grain, |largest, y| largest.max(y.abs()));
        solution.residuals.iter().all(|r| r.abs() <= NOISE * largest)
    }

    fn roundings(&self, solution: &Solution<f64>) -> Vec<Vec<Rational>> {
        let whole = |w: &f64| Rational::from_f64(w.round());
        let decimal = |w: &f64| {
            let places = if *w == 0.0 { 0.0 } else { (3.0 - w.abs().log10().floor()).clamp(0.0, 18.0) };
            let scale = Rational::from(10).pow(places as u32);
            Some(whole(&(w * scale.to_f64()))? / scale)
        };
        let weights = solution.weights.iter();
        [weights.clone().map(whole).collect::<Option<_>>(), weights.map(decimal).collect()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn moves(&self, c: i64) -> Vec<i64> {
        vec![c + 1, c - 1, -c, 2 * c]
    }

    fn surprisal(&self, residual: &f64) -> f64 {
        (2.0 * residual.abs() / self.grain).ln_1p()
    }

    fn size(&self, residual: &f64) -> f64 {
        residual.abs()
    }

    fn digest(&self, a: &f64) -> u64 {
        (*a as f32 + 0.0).to_bits().into()
    }
}
