//! Optimisers, and the one driver that runs them all.
//!
//! The methods lie outside `driver`, so they can use no more of a [`Context`] than an optimiser of your own can.

mod branch_and_bound;
mod descent;
mod doo;
mod driver;
mod gradient;
mod mcts;

pub use branch_and_bound::BranchAndBound;
pub use descent::{Greedy, RandomDescent};
pub use doo::Doo;
pub use driver::{
    Branching, Context, Frontier, Improvement, Optimiser, Outcome, Progress, Regions, Search, StopReason,
};
pub use gradient::GradientDescent;
pub use mcts::{Backup, Commit, Mcts, Statistics};
