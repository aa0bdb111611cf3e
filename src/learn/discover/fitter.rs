//! What the search over structures asks of each kind of target.

use super::{Interaction, Structure};
use crate::learn::Rule;

/// Fits structures to one target.
pub(crate) trait Fitter: Send + Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The interactions that make sense for this target.
    fn interactions(&self) -> Vec<Interaction>;

    /// Structures that are worth fitting before any is sampled.
    fn openings(&self) -> Vec<Structure>;

    /// Fits the constants. The result depends on the structure alone, and is `None` if it is undefined on the rows.
    fn fit(&self, structure: &Structure) -> Option<Fitted>;
}

/// A structure's best constants, and how well they do.
#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    pub rule: Rule,
    /// The loss that a user sees: mean squared error, cross-entropy or mean absolute residual.
    pub loss: f64,
    /// The negative log-likelihood of all rows, in nats.
    pub surprise: f64,
    /// The number of fitted constants.
    pub parameters: usize,
    /// Equal for structures that came out as the same function.
    pub fingerprint: u64,
    /// Whether nothing is left to explain.
    pub is_perfect: bool,
}
