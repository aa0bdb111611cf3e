//! What a search found, and why it stopped.

use std::fmt;
use std::time::Duration;

use crate::budget::Budget;
use crate::error::Error;
use crate::objective::{Estimate, Value};
use crate::space::Polydisc;

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum StopReason {
    /// It is proved that no polydisc inside the start is better than the best by more than the tolerance or, if none
    /// was given, that no polydisc with radii down to the precision is better.
    Optimal,
    /// It is proved that nothing inside the start meets the constraints.
    Infeasible,
    /// The method has nothing left to try.
    Converged,
    /// The budget of evaluations ran out.
    Evaluations,
    /// The time limit passed.
    Time,
    /// Parts of the tree were dropped to stay within the memory budget, and nothing else is left to try.
    Memory,
    /// The search was cancelled, or ended before it had stopped.
    Cancelled,
    /// An evaluation failed, with the error in [`Outcome::failure`].
    Failed,
}

impl StopReason {
    /// Why a budget has no time left, if it has none.
    pub(crate) fn interruption(budget: &Budget) -> Option<Self> {
        (!budget.has_time()).then(|| if budget.is_cancelled() { Self::Cancelled } else { Self::Time })
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Infeasible => "infeasible",
            Self::Converged => "converged",
            Self::Evaluations => "out of evaluations",
            Self::Time => "out of time",
            Self::Memory => "out of memory",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        })
    }
}

/// A moment at which the best value fell.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Improvement {
    /// The evaluations so far.
    pub evaluations: u64,
    /// The new best value.
    pub value: Estimate,
}

/// The result of a search over polydiscs `P`, for an objective that can fail with `E`.
///
/// ```
/// use polydisc::{Doo, Expression, Optimiser, Polydiscs, Qp, StopReason};
///
/// let objective: Expression = "|T^2 - 3|".parse()?;
/// let outcome = Doo::new().minimise(&Polydiscs::unit(&Qp::new(2)?, 1), &objective)?;
/// // 3 is not a square in Q_2, and this proves how far it is from being one.
/// assert_eq!(outcome.stop, StopReason::Optimal);
/// assert_eq!(outcome.lower_bound.unwrap().to_string(), "1/2");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Outcome<P = Polydisc, E = Error> {
    /// The polydisc with the least value that was found. It means nothing unless it is [feasible](Self::feasible_best).
    pub best: P,
    /// The objective there, or infinity if nothing feasible was found.
    pub value: Value,
    /// Whether `best` meets the constraints, with no denominator zero.
    pub is_feasible: bool,
    /// Proved for every polydisc inside the start, however small.
    pub lower_bound: Option<Value>,
    /// The tolerance that was given, or else the gap that remains between value and lower bound.
    pub tolerance: Value,
    /// Why the search stopped.
    pub stop: StopReason,
    /// The number of polydiscs or cells that were evaluated.
    pub evaluations: u64,
    /// The time taken, preparation included.
    pub elapsed: Duration,
    /// How the best value fell, from that of the start.
    pub history: Vec<Improvement>,
    /// The error that stopped the search, if one did.
    pub failure: Option<E>,
}

impl<P, E> Outcome<P, E> {
    /// Whether the search stopped as [`StopReason::Optimal`].
    pub fn is_optimal(&self) -> bool {
        self.stop == StopReason::Optimal
    }

    /// The best polydisc, unless nothing was found that meets the constraints.
    pub fn feasible_best(&self) -> Option<&P> {
        self.is_feasible.then_some(&self.best)
    }

    /// The outcome of a search in which no evaluation failed.
    ///
    /// # Errors
    /// The [`failure`](Self::failure), if there was one.
    pub fn unless_failed<F>(self) -> Result<Outcome<P, F>, E> {
        let Self {
            best,
            value,
            is_feasible,
            lower_bound,
            tolerance,
            stop,
            evaluations,
            elapsed,
            history,
            failure,
        } = self;
        let outcome = Outcome {
            best,
            value,
            is_feasible,
            lower_bound,
            tolerance,
            stop,
            evaluations,
            elapsed,
            history,
            failure: None,
        };
        failure.map_or(Ok(outcome), Err)
    }
}
