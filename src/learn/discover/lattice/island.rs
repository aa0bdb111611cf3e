//! One population: a guide, and the good candidates that its program draws on.

use rustc_hash::FxHashSet;

use super::grammar::{Address, Grammar};
use crate::error::Result;
use crate::learn::discover::candidate::survivors;
use crate::learn::guide::{Guide, Trace};
use crate::learn::{Candidate, Structure};

/// The draws allowed for each new structure, before the rest are taken to be out of reach.
const ATTEMPTS: usize = 30;
/// The log-likelihood that stands for the best of a batch. Ranks temper the true ones, which differ by thousands
/// of nats and would collapse the guide on to the first fair structure.
const SHARPNESS: f64 = 8.0;

/// A structure, with the run of the program that made it.
pub(super) type Drawn = (Structure, Trace<Address>);

#[derive(Clone, Debug)]
pub(super) struct Island {
    pub guide: Guide<Address>,
    /// Best first.
    pub pool: Vec<Candidate>,
    /// The updates since the best changed.
    pub idle: usize,
}

impl Island {
    pub fn new(seed: u64, rate: f64) -> Self {
        Self { guide: Guide::new().seed(seed).learning_rate(rate), pool: Vec::new(), idle: 0 }
    }

    /// Up to `count` different structures that keep to the limits and are not in `seen`.
    pub fn sample(&mut self, grammar: &Grammar, seen: &FxHashSet<u64>, count: usize) -> Result<Vec<Drawn>> {
        let (mut drawn, mut keys) = (Vec::new(), FxHashSet::default());
        let mut failures = 0;
        while drawn.len() < count && failures < ATTEMPTS * (drawn.len() + ATTEMPTS) {
            let (structure, trace) = self.guide.sample(|chooser| grammar.sample(chooser, &self.pool))?;
            let key = structure.key();
            if !seen.contains(&key) && grammar.admits(&structure) && keys.insert(key) {
                drawn.push((structure, trace));
            } else {
                failures += 1;
            }
        }
        Ok(drawn)
    }

    /// Trains the guide on its own samples. Each has a score, unless it gave no new function.
    pub fn train(&mut self, runs: Vec<(Trace<Address>, Option<f64>)>) -> Result<()> {
        let scores: Vec<f64> = runs.iter().filter_map(|run| run.1).collect();
        let likelihood = |score: f64| {
            let rank = scores.iter().filter(|&&other| other < score).count();
            SHARPNESS / (1.0 + rank as f64 / 2.0)
        };
        let runs: Vec<_> =
            runs.into_iter().map(|(trace, score)| (trace, score.map_or(0.0, likelihood))).collect();
        if runs.len() > 1 {
            self.guide.train(&runs)?;
        }
        Ok(())
    }

    /// Lets candidates compete for the `size` places of the pool.
    pub fn admit(&mut self, candidates: impl IntoIterator<Item = Candidate>, size: usize) {
        if size == 0 {
            return;
        }
        let best = self.pool.first().map(|best| best.fingerprint);
        self.pool.extend(candidates);
        self.pool = survivors(std::mem::take(&mut self.pool), size);
        self.idle = if self.pool.first().map(|best| best.fingerprint) == best { self.idle + 1 } else { 0 };
    }
}

/// The runs that grow these candidates, with weights that fall from first to last.
pub(super) fn lessons(grammar: &Grammar, candidates: &[Candidate]) -> Vec<(Trace<Address>, f64)> {
    let weights = (2..).map(|rank| 1.0 / f64::from(rank));
    candidates.iter().map(|candidate| grammar.explain(&candidate.structure)).zip(weights).collect()
}
