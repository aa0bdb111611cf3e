//! Where the descent starts, and which start is followed up.

use rand::{RngExt, SeedableRng};

use super::descent::{Descent, Point};
use super::tape::{Role, Step};
use crate::arith::Random;
use crate::learn::least_squares::{centred, least_squares, root_mean_square};
use crate::sort::Arrange;

/// The starts that are drawn, and those that get a few steps.
const DRAWS: usize = 6;
const TRIALS: usize = 2;

/// The mean and the standard deviation, which is 1 for a constant.
fn moments(column: &[f64]) -> (f64, f64) {
    let (mean, spread) = centred(column);
    let deviation = root_mean_square(&spread);
    (mean, if deviation > 0.0 { deviation } else { 1.0 })
}

impl Descent<'_> {
    /// The best weights from a few starts. It gives up early on those whose loss stays above `cutoff`.
    pub fn multistart(&mut self, cutoff: f64) -> Option<Point> {
        let mut random = Random::seed_from_u64(0);
        let draws = if self.tape.owners.is_empty() { 1 } else { DRAWS };
        let mut starts: Vec<_> = (0..draws).filter_map(|draw| self.start(draw, &mut random)).collect();
        starts.arrange_by(|a, b| a.loss.total_cmp(&b.loss));
        let free = vec![true; starts.first()?.weights.len()];
        let trials = starts.into_iter().take(TRIALS).map(|start| self.descend(start.weights, &free, 5, 0.3));
        let best = trials.min_by(|a, b| a.loss.total_cmp(&b.loss))?;
        Some(if best.loss > cutoff { best } else { self.descend(best.weights, &free, 25, 0.05) })
    }

    /// Weights that put each sum where its function bends. The first draws have like signs, and the rest are random.
    pub fn start(&mut self, draw: usize, random: &mut Random) -> Option<Point> {
        let (tape, n) = (self.tape, self.n);
        let mut weights = vec![0.0; tape.owners.len()];
        let mut pick = |plain: [f64; 2], low, high| {
            plain.get(draw).copied().unwrap_or_else(|| random.random_range(low..high))
        };
        for (i, step) in tape.steps.iter().enumerate() {
            if let Step::Sum { terms, offset, role } = step {
                let mut unit = 1.0;
                for &(x, w) in terms {
                    let (mean, deviation) = moments(&self.values[x * n..][..n]);
                    let Some(w) = w else {
                        unit = deviation;
                        continue;
                    };
                    weights[w] = match role {
                        Role::Bell => -pick([0.5, 1.0], 0.1, 1.5) / mean.max(1e-300),
                        Role::Pole => pick([1.0, 0.3], -0.3, 2.0) * unit / deviation,
                        Role::Wave if draw == 0 => 1.0,
                        Role::Wave => pick([1.0, 1.0], 0.3, 4.0) / deviation,
                        Role::Rate => pick([0.5, -0.5], -1.0, 1.0) / deviation,
                        Role::Factor | Role::Step => pick([0.7, -0.7], -1.5, 1.5) * unit / deviation,
                    };
                }
                if let Some(b) = *offset {
                    tape.evaluate(i, &weights, &mut self.values, n);
                    let column = &self.values[i * n..][..n];
                    let (mean, deviation) = moments(column);
                    weights[b] = match role {
                        Role::Pole => {
                            let least = column.iter().copied().fold(f64::MAX, f64::min);
                            pick([1.0, 0.3], 0.05, 2.0) * deviation - least
                        }
                        _ => pick([0.0, 1.5], -2.0, 2.0) * deviation - mean,
                    };
                }
            }
            if let Step::Power(_, Some(w)) = step {
                weights[*w] = pick([1.5, -0.5], -3.0, 4.0);
            }
            tape.evaluate(i, &weights, &mut self.values, n);
        }
        let terms: Vec<_> = tape.terms.iter().map(|term| &self.values[term * n..][..n]).collect();
        weights.extend(self.goal.proxies.iter().flat_map(|proxy| least_squares(&terms, &proxy[..n])));
        Some(self.at(weights)).filter(|point| point.loss.is_finite())
    }
}
