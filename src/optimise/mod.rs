//! Optimisers, and the one driver that runs them all.

mod branch_and_bound;
mod context;
mod deepening;
mod descent;
mod doo;
mod frontier;
mod gradient;
mod mcts;
mod optimiser;
mod outcome;
mod parts;
mod queue;
mod regions;
mod search;

pub use branch_and_bound::BranchAndBound;
pub use context::Context;
pub use descent::{Greedy, RandomDescent};
pub use doo::Doo;
pub use gradient::GradientDescent;
pub use mcts::{Backup, Commit, Mcts, Statistics};
pub use optimiser::Optimiser;
pub use outcome::{Improvement, Outcome, StopReason};
pub use regions::Regions;
pub use search::{Progress, Search};
