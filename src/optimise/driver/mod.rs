//! What every method runs on: the loop with its budgets, counted expansions, and the open nodes of a proof.

mod context;
mod frontier;
mod outcome;
mod queue;
mod regions;
mod search;

pub use context::{Branching, Context};
pub use frontier::Frontier;
pub use outcome::{Improvement, Outcome, StopReason};
pub use regions::Regions;
pub use search::{Optimiser, Progress, Search};
