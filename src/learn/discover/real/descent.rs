//! The loss of a tape's weights, and Levenberg-Marquardt steps that lower it.

use fearless_simd::{Level, dispatch};

use super::columns::{exp, fill, update};
use super::tape::Tape;
use crate::budget::Budget;
use crate::learn::least_squares::{NormalEquations, centred, dot};
use crate::learn::response::Observations;

/// The share of a real target's variance below which a residual counts as rounding.
pub const ROUNDING: f64 = 1e-11;
/// The products in a line of the normal equations from which it is worth a look at the clock.
const LONG: usize = 1 << 14;

/// A target, ready for fitting on any number of its first rows.
pub struct Goal {
    pub target: Observations,
    /// For each output, a column whose least-squares fit is a fair start.
    pub proxies: Vec<Vec<f64>>,
    /// The least mean squared error that counts.
    pub floor: f64,
    /// The number of rows on which weights are first sought.
    pub sample: usize,
}

impl Goal {
    pub fn new(target: Observations, has_norms: bool) -> Self {
        // A label says less than a real does, and small norms are rare.
        let sample = target.rows().min(if target.is_real() && !has_norms { 128 } else { 256 });
        let proxies = match &target {
            Observations::Real(y) => vec![y.clone()],
            Observations::Class { labels, classes } => (1..*classes)
                .map(|k| labels.iter().map(|&l| 2.0 * (f64::from(l == k) - f64::from(l == 0))).collect())
                .collect(),
        };
        let spread = centred(&proxies[0]).1;
        let floor = (ROUNDING * dot(&spread, &spread) / spread.len() as f64).max(1e-28);
        Self { target, proxies, floor, sample }
    }
}

/// Weights, with their loss in nats. The tape's come first, then each output's offset and weights for the terms.
#[derive(Clone)]
pub struct Point {
    pub weights: Vec<f64>,
    pub loss: f64,
}

/// A tape on the first `n` rows. Every buffer holds columns end to end.
pub struct Descent<'a> {
    pub tape: &'a Tape,
    pub goal: &'a Goal,
    pub budget: &'a Budget<'a>,
    pub n: usize,
    pub values: Vec<f64>,
    /// The prediction, or the score of each class but the first.
    pub scores: Vec<f64>,
    /// The residual, or the probability of each class.
    errors: Vec<f64>,
    chain: Vec<f64>,
    slopes: Vec<f64>,
    jacobian: Vec<f64>,
}

impl<'a> Descent<'a> {
    /// On at most this many rows.
    pub fn new(tape: &'a Tape, goal: &'a Goal, rows: usize, budget: &'a Budget<'a>) -> Self {
        let (n, outputs) = (rows.min(goal.target.rows()), goal.target.outputs());
        let [values, scores, errors, chain, slopes, jacobian] =
            [tape.steps.len(), outputs, outputs + 1, 0, 0, 0].map(|columns| vec![0.0; columns * n]);
        Self { tape, goal, budget, n, values, scores, errors, chain, slopes, jacobian }
    }

    /// Evaluates these weights. The loss is infinite if they are undefined on a row.
    pub fn at(&mut self, weights: Vec<f64>) -> Point {
        let loss = dispatch!(Level::new(), _simd => self.loss(&weights));
        Point { weights, loss: if loss.is_finite() { loss } else { f64::INFINITY } }
    }

    /// The mean squared error of a real target at the last point.
    #[inline(always)]
    pub fn squared_error(&self) -> f64 {
        dot(&self.errors[..self.n], &self.errors[..self.n]) / self.n as f64
    }

    #[inline(always)]
    fn loss(&mut self, weights: &[f64]) -> f64 {
        let (tape, n) = (self.tape, self.n);
        for i in 0..tape.steps.len() {
            tape.evaluate(i, weights, &mut self.values, n);
        }
        let heads = weights[tape.owners.len()..].chunks(tape.terms.len() + 1);
        for (score, head) in self.scores.chunks_mut(n).zip(heads) {
            score.fill(head[0]);
            for (term, w) in tape.terms.iter().zip(&head[1..]) {
                update(score, &self.values[term * n..], |sum, x| sum + w * x);
            }
        }
        match &self.goal.target {
            Observations::Real(y) => {
                fill(&mut self.errors, y, &self.scores, |y, score| y - score);
                n as f64 / 2.0 * (self.squared_error() / self.goal.floor).ln_1p()
            }
            Observations::Class { labels, .. } => self.cross_entropy(&labels[..n]),
        }
    }

    #[inline(always)]
    fn cross_entropy(&mut self, labels: &[usize]) -> f64 {
        let n = self.n;
        let (mut most, mut total) = (vec![0.0; n], vec![0.0; n]);
        self.errors[..n].fill(0.0);
        self.errors[n..].copy_from_slice(&self.scores);
        for score in self.scores.chunks(n) {
            update(&mut most, score, f64::max);
        }
        let shortfall: f64 = labels.iter().enumerate().map(|(i, l)| most[i] - self.errors[l * n + i]).sum();
        for chances in self.errors.chunks_mut(n) {
            update(chances, &most, |score, most| exp(score - most));
            update(&mut total, chances, |total, chance| total + chance);
        }
        for chances in self.errors.chunks_mut(n) {
            update(chances, &total, |chance, total| chance / total);
        }
        // Each total is between 1 and the number of classes, so many can share a logarithm.
        shortfall + total.chunks(64).map(|totals| totals.iter().product::<f64>().ln()).sum::<f64>()
    }

    /// The Gauss-Newton equations at the last point, whose weights these are. Only the `free` ones can move. `None`
    /// if time runs out.
    pub fn normal_equations(&mut self, weights: &[f64], free: &[bool]) -> Option<NormalEquations> {
        self.budget.has_time().then_some(())?;
        dispatch!(Level::new(), _simd => self.linearise(weights, free))
    }

    #[inline(always)]
    fn linearise(&mut self, weights: &[f64], free: &[bool]) -> Option<NormalEquations> {
        let (tape, n, outputs) = (self.tape, self.n, self.goal.target.outputs());
        let (inner, width) = (tape.owners.len(), tape.terms.len() + 1);
        self.chain.resize(self.values.len(), 0.0);
        self.slopes.resize((inner + width) * n, 1.0);
        tape.differentiate(weights, &self.values, &mut self.chain, &mut self.slopes, n);
        for (slope, term) in self.slopes[(inner + 1) * n..].chunks_mut(n).zip(&tape.terms) {
            slope.copy_from_slice(&self.values[term * n..][..n]);
        }
        let (scales, residuals) = self.whitened();
        let (height, mut mean) = (residuals.len(), vec![0.0; n]);
        self.jacobian.resize(weights.len() * height, 0.0);
        for (j, column) in self.jacobian.chunks_mut(height).enumerate() {
            // A weight moves each output by a multiple of one column.
            let slope = &self.slopes[if j < inner { j } else { inner + (j - inner) % width } * n..][..n];
            let multiple = |output: usize| match tape.owners.get(j) {
                _ if !free[j] => 0.0,
                Some(term) => weights[inner + output * width + 1 + term],
                None => f64::from((j - inner) / width == output),
            };
            if outputs == 1 {
                let multiple = multiple(0);
                fill(column, slope, &scales, |slope, scale| multiple * slope * scale);
                continue;
            }
            mean.fill(0.0);
            for (output, chances) in self.errors[n..].chunks(n).enumerate() {
                let multiple = multiple(output);
                update(&mut mean, chances, |mean, chance| mean + multiple * chance);
            }
            for (class, block) in column.chunks_mut(n).enumerate() {
                let multiple = class.checked_sub(1).map_or(0.0, multiple);
                fill(block, slope, &mean, |slope, mean| slope * (multiple - mean));
            }
            update(column, &scales, |x, scale| x * scale);
        }
        let (mut lower, mut right) = (Vec::new(), vec![0.0; weights.len()]);
        for (j, column) in self.jacobian.chunks(height).enumerate() {
            (j * height < LONG || self.budget.has_time()).then_some(())?;
            let mut line = vec![0.0; j + 1];
            for (cell, other) in line.iter_mut().zip(self.jacobian.chunks(height)) {
                *cell = dot(column, other);
            }
            lower.push(line);
            right[j] = dot(column, &residuals);
        }
        Some(NormalEquations { lower, right })
    }

    /// The scale of each equation and its scaled residual, which turn the loss into a sum of squares. There is an
    /// equation for each row, or with over two classes for each class and row.
    #[inline(always)]
    fn whitened(&self) -> (Vec<f64>, Vec<f64>) {
        let n = self.n;
        let Observations::Class { labels, classes } = &self.goal.target else {
            let scale = (self.squared_error() + self.goal.floor).sqrt().recip();
            return (vec![scale; n], self.errors[..n].iter().map(|error| error * scale).collect());
        };
        let is_binary = *classes == 2;
        let chances = &self.errors[usize::from(is_binary) * n..];
        let (mut scales, mut residuals) = (chances.to_vec(), chances.to_vec());
        update(&mut scales, chances, |_, p| (if is_binary { p * (1.0 - p) } else { p } + 1e-12).sqrt());
        for (block, class) in residuals.chunks_mut(n).zip(usize::from(is_binary)..) {
            block.iter_mut().zip(labels).for_each(|(p, &label)| *p = f64::from(label == class) - *p);
        }
        update(&mut residuals, &scales, |residual, scale| residual / scale);
        (scales, residuals)
    }

    /// Takes at most this many steps, and stops when one gains fewer nats than `enough` or time runs out.
    pub fn descend(&mut self, weights: Vec<f64>, free: &[bool], steps: usize, enough: f64) -> Point {
        let (mut point, mut damping) = (self.at(weights), 1e-4);
        for _ in 0..if point.loss.is_finite() { steps } else { 0 } {
            let Some(equations) = self.normal_equations(&point.weights, free) else { break };
            let better = (0..6).find_map(|_| {
                let mut weights = equations.step(damping);
                update(&mut weights, &point.weights, |step, weight| step + weight);
                let moved = self.at(weights);
                damping *= if moved.loss < point.loss { 0.1 } else { 12.0 };
                (moved.loss < point.loss).then_some(moved)
            });
            let Some(better) = better else { break };
            let gain = point.loss - better.loss;
            point = better;
            if gain < enough {
                break;
            }
        }
        point
    }
}
