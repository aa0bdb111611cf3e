//! What the search over structures asks of each kind of target.

use super::{Interaction, Structure};
use crate::budget::Budget;
use crate::error::Result;
use crate::learn::Rule;

/// Fits structures to one target.
pub(crate) trait Fitter: Send + Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The interactions that make sense for this target.
    fn interactions(&self) -> Vec<Interaction>;

    /// Learns what it can of the table before any fit, and gives structures that are worth fitting before any is
    /// sampled, best first. Its work is bounded with no time limit too.
    fn prepare(&mut self, budget: &Budget) -> Result<Vec<Structure>>;

    /// Fits the constants. Given time, the result depends on the structure alone, and is `None` only if that is
    /// undefined on the rows. The first opening has a result however little time there is.
    fn fit(&self, structure: &Structure, budget: &Budget) -> Option<Fitted>;

    /// Fits the constants on every row and with no short cut, if [`fit`](Self::fit) takes any.
    fn polish(&self, _: &Structure, _: &Budget) -> Option<Fitted> {
        None
    }
}

/// A structure's best constants, and how well they do.
#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    pub rule: Rule,
    /// The loss that a user sees: mean squared error, cross-entropy or mean absolute residual.
    pub loss: f64,
    /// The negative log-likelihood of all rows, in nats.
    pub surprisal: f64,
    /// The number of fitted constants.
    pub parameters: usize,
    /// The nats that write the constants, if they are counted digit by digit.
    pub constants: Option<f64>,
    /// Equal for structures that came out as the same function.
    pub fingerprint: u64,
    /// Whether nothing is left to explain.
    pub is_perfect: bool,
    /// Whether it gives a real target to the last digit, and is too short to do so by chance.
    pub is_conclusive: bool,
}
