//! Fitted structures, and how they are ranked.

use rustc_hash::FxHashSet;

use super::Structure;
use super::fitter::Fitted;
use crate::learn::Predictor;
use crate::sort::Arrange;

/// How candidates are ranked. Lower is better. `L` is the likelihood, `n` the number of rows, and `k` the number of
/// fitted constants and interactions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Criterion {
    /// The loss alone.
    Loss,
    /// Akaike's criterion, `2k - 2 log L`.
    Aic,
    /// The Bayesian criterion, `k log n - 2 log L`.
    Bic,
    /// The nats that it takes to write the structure, its constants and what they leave unexplained.
    #[default]
    DescriptionLength,
}

impl Criterion {
    /// The score of a fit to `rows` rows, where each node is one of `symbols` inputs and interactions.
    pub(super) fn score(self, structure: &Structure, fitted: &Fitted, rows: usize, symbols: usize) -> f64 {
        let interactions = structure.parts().iter().filter(|part| !part.operands().is_empty()).count();
        let (k, log_rows) = ((fitted.parameters + interactions) as f64, (rows as f64).ln());
        match self {
            Self::Loss => fitted.loss,
            Self::Aic => 2.0 * (k + fitted.surprisal),
            Self::Bic => k * log_rows + 2.0 * fitted.surprisal,
            Self::DescriptionLength => {
                let shape = structure.complexity() as f64 * (symbols as f64).ln();
                shape
                    + fitted.constants.unwrap_or(fitted.parameters as f64 * log_rows / 2.0)
                    + fitted.surprisal
            }
        }
    }
}

/// A structure with its constants fitted.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The shape of the formula.
    pub structure: Structure,
    /// The formula, which prints, predicts and saves.
    pub model: Predictor,
    /// The mean squared error, cross-entropy or mean absolute residual on the fitted rows.
    pub loss: f64,
    /// The value of the [`Criterion`].
    pub score: f64,
    /// The number of nodes in the structure.
    pub complexity: usize,
    /// Whether nothing is left to explain on the fitted rows, but for rounding or slight noise with no pattern.
    pub is_perfect: bool,
    /// Whether it gives a real target to the last digit on the fitted rows, or to about five where there are more, and
    /// is too short to do so by chance. With as many constants as rows it may be perfect, but is not conclusive.
    pub is_conclusive: bool,
    pub(super) fingerprint: u64,
    /// The nats left unexplained, plus what as many constants could explain by chance. The shape costs nothing.
    pub(super) misfit: f64,
    /// The logarithm of prior times likelihood.
    pub(super) evidence: f64,
}

/// Best first, with only the best of those that are the same function.
pub(super) fn ranked(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.arrange_by(|a, b| a.score.total_cmp(&b.score).then(a.complexity.cmp(&b.complexity)));
    let mut functions = FxHashSet::default();
    candidates.retain(|candidate| functions.insert(candidate.fingerprint));
    candidates
}

/// The best `keep`, and then the rest of the Pareto front of loss against complexity.
pub(super) fn survivors(candidates: Vec<Candidate>, keep: usize) -> Vec<Candidate> {
    let candidates = ranked(candidates);
    let points: Vec<_> = candidates.iter().map(|candidate| (candidate.complexity, candidate.loss)).collect();
    let on_front = |rank: usize| {
        let own = points[rank];
        !points.iter().enumerate().any(|(i, &to)| to.0 <= own.0 && to.1 <= own.1 && (to != own || i < rank))
    };
    let kept = candidates.into_iter().enumerate().filter(|&(rank, _)| rank < keep || on_front(rank));
    kept.map(|(_, candidate)| candidate).collect()
}
