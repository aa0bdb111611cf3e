//! Rounding weights to the digits that the rows support.

use super::columns::update;
use super::descent::{Descent, Point};
use crate::learn::decimals::rounded;

/// The most significant digits of a weight.
const DIGITS: usize = 12;
/// The nats that rounding a weight may cost.
const SLACK: f64 = 1.5;

impl Descent<'_> {
    /// Rounds all weights alike, to the fewest digits that do no harm.
    pub fn round(&mut self, point: Point) -> Point {
        let mut shorter =
            (3..=DIGITS).map(|digits| self.at(point.weights.iter().map(|&w| rounded(w, digits)).collect()));
        shorter.find(|shorter| shorter.loss <= point.loss + SLACK).unwrap_or(point)
    }

    /// Fixes one weight after another at zero or at few digits, if the others can make up for it.
    pub fn snap(&mut self, point: Point) -> Point {
        let mut free = vec![true; point.weights.len()];
        let mut point = self.at(point.weights);
        let Some(mut equations) = self.normal_equations(&point.weights, &free) else {
            return self.round(point);
        };
        for digits in 0..=DIGITS {
            let slack = if digits == 0 { SLACK.max((self.n as f64).ln() / 2.0) } else { SLACK };
            for j in (0..free.len()).rev() {
                if !free[j] {
                    continue;
                }
                if !self.budget.has_time() {
                    return self.round(point);
                }
                let short = rounded(point.weights[j], digits);
                let change = short - point.weights[j];
                let mut weights = equations.covariance(j);
                let variance = weights[j];
                if variance > 0.0 && change * change > 6.0 * slack * variance {
                    continue;
                }
                let shift = if variance > 0.0 { change / variance } else { 0.0 };
                update(&mut weights, &point.weights, |covariance, weight| weight + shift * covariance);
                (weights[j], free[j]) = (short, false);
                let moved = self.descend(weights, &free, 8, 0.05);
                free[j] = moved.loss > point.loss + slack;
                if !free[j] {
                    point = self.at(moved.weights);
                    equations = self.normal_equations(&point.weights, &free).unwrap_or(equations);
                }
            }
        }
        point
    }
}
