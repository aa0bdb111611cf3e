//! The values of a target, and their best weights for given features: by least squares or softmax regression.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::learn::least_squares::{NormalEquations, centred, dot, least_squares};

/// The penalty on squared softmax weights, which keeps them finite when the classes can be separated.
const RIDGE: f64 = 1e-6;
/// The share of a real target's variance below which a residual counts as rounding.
const ROUNDING: f64 = 1e-14;

/// What is to be predicted on each row.
#[derive(Clone, Debug)]
pub enum Observations {
    Real(Vec<f64>),
    /// Each row's class, which is below `classes`. There are two classes or more.
    Class {
        labels: Vec<usize>,
        classes: usize,
    },
}

/// For each output, a constant and then a weight for each feature. A real target has one output. Classes have one
/// for each but the first, whose score is zero.
pub type Weights = Vec<f64>;

impl Observations {
    pub fn rows(&self) -> usize {
        match self {
            Self::Real(y) => y.len(),
            Self::Class { labels, .. } => labels.len(),
        }
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Self::Real(_))
    }

    pub fn outputs(&self) -> usize {
        match self {
            Self::Real(_) => 1,
            Self::Class { classes, .. } => classes - 1,
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Real(y) => Self::Real(rows.iter().map(|&row| y[row]).collect()),
            Self::Class { labels, classes } => {
                Self::Class { labels: rows.iter().map(|&row| labels[row]).collect(), classes: *classes }
            }
        }
    }

    /// The best weights for these feature columns, and their [`loss`](Self::loss).
    pub fn fit(&self, features: &[&[f64]]) -> (Weights, f64) {
        match self {
            Self::Real(y) => {
                let weights = least_squares(features, y);
                let loss = self.loss(features, &weights);
                (weights, loss)
            }
            Self::Class { labels, classes } => Tallies::new(features, labels, *classes).softmax(),
        }
    }

    /// Minus the log-likelihood in nats, under Gaussian noise for a real target. It is 0 for a perfect fit.
    pub fn loss(&self, features: &[&[f64]], weights: &[f64]) -> f64 {
        match self {
            Self::Real(y) => {
                let (errors, y) = (real_residuals(features, y, weights), centred(y).1);
                let floor = (ROUNDING * dot(&y, &y)).max(f64::MIN_POSITIVE);
                y.len() as f64 / 2.0 * (dot(&errors, &errors) / floor).ln_1p()
            }
            Self::Class { labels, classes } => Tallies::new(features, labels, *classes).loss(weights),
        }
    }

    /// The column of residuals, or for each class the column of its indicator less its probability.
    pub fn residuals(&self, features: &[&[f64]], weights: &[f64]) -> Vec<Vec<f64>> {
        match self {
            Self::Real(y) => vec![real_residuals(features, y, weights)],
            Self::Class { labels, classes } => {
                let mut columns = vec![Vec::with_capacity(labels.len()); *classes];
                for (i, &label) in labels.iter().enumerate() {
                    for (class, log) in log_probabilities(&row(features, i), weights).iter().enumerate() {
                        columns[class].push(f64::from(class == label) - log.exp());
                    }
                }
                columns
            }
        }
    }
}

type Short = SmallVec<[f64; 8]>;

fn row(features: &[&[f64]], i: usize) -> Short {
    std::iter::once(1.0).chain(features.iter().map(|column| column[i])).collect()
}

fn real_residuals(features: &[&[f64]], y: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut errors: Vec<_> = y.iter().map(|y| y - weights[0]).collect();
    for (column, weight) in features.iter().zip(&weights[1..]) {
        errors.iter_mut().zip(*column).for_each(|(error, x)| *error -= weight * x);
    }
    errors
}

fn log_probabilities(row: &[f64], weights: &[f64]) -> Short {
    let scores: Short = std::iter::once(0.0).chain(weights.chunks(row.len()).map(|w| dot(w, row))).collect();
    let most = scores.iter().copied().fold(0.0, f64::max);
    let total = most + scores.iter().map(|score| (score - most).exp()).sum::<f64>().ln();
    scores.iter().map(|score| score - total).collect()
}

/// The distinct rows, each with how often it has each class. Norms take few values, so there are few.
struct Tallies {
    rows: Vec<(Short, Vec<f64>)>,
    unknowns: usize,
}

impl Tallies {
    fn new(features: &[&[f64]], labels: &[usize], classes: usize) -> Self {
        let (mut places, mut rows) = (FxHashMap::<SmallVec<[u64; 8]>, usize>::default(), Vec::new());
        for (i, &label) in labels.iter().enumerate() {
            let key = features.iter().map(|column| column[i].to_bits().swap_bytes()).collect();
            let place = *places.entry(key).or_insert_with(|| {
                rows.push((row(features, i), vec![0.0; classes]));
                rows.len() - 1
            });
            rows[place].1[label] += 1.0;
        }
        Self { rows, unknowns: (classes - 1) * (features.len() + 1) }
    }

    fn loss(&self, weights: &[f64]) -> f64 {
        let likelihood = self.rows.iter().map(|(row, counts)| dot(counts, &log_probabilities(row, weights)));
        RIDGE / 2.0 * dot(weights, weights) - likelihood.sum::<f64>()
    }

    fn newton_step(&self, weights: &[f64]) -> Vec<f64> {
        let mut descent: Vec<_> = weights.iter().map(|w| -RIDGE * w).collect();
        let mut hessian: Vec<_> = (0..self.unknowns).map(|i| [vec![0.0; i], vec![RIDGE]].concat()).collect();
        for (row, counts) in &self.rows {
            let chances: Short = log_probabilities(row, weights).iter().map(|log| log.exp()).collect();
            let total: f64 = counts.iter().sum();
            for (i, line) in hessian.iter_mut().enumerate() {
                let (class, x) = (1 + i / row.len(), row[i % row.len()]);
                descent[i] += x * (counts[class] - total * chances[class]);
                for (block, other) in line.chunks_mut(row.len()).zip(1..) {
                    let factor = x * total * chances[class] * (f64::from(class == other) - chances[other]);
                    block.iter_mut().zip(row).for_each(|(h, y)| *h += factor * y);
                }
            }
        }
        NormalEquations { lower: hessian, right: descent }.solve()
    }

    /// Newton's method, with each step halved until it helps.
    fn softmax(&self) -> (Weights, f64) {
        let mut weights = vec![0.0; self.unknowns];
        let mut loss = self.loss(&weights);
        for _ in 0..50 {
            let step = self.newton_step(&weights);
            let moved = |halvings| {
                let moved: Vec<_> =
                    weights.iter().zip(&step).map(|(w, s)| w + s * 0.5f64.powi(halvings)).collect();
                let lower = self.loss(&moved);
                (lower < loss).then_some((moved, lower))
            };
            let Some(better) = (0..20).find_map(moved) else { break };
            let gain = loss - better.1;
            (weights, loss) = better;
            if gain < 0.01 {
                break;
            }
        }
        (weights, loss)
    }
}
