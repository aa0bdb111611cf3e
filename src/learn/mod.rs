//! Learning from tables: models, losses, classes and hierarchies.

mod approximator;
mod decimals;
mod disc_learner;
mod discover;
mod discs;
mod graph;
mod guide;
mod hierarchy;
mod inputs;
mod least_squares;
mod monomials;
mod notation;
mod precision;
mod predictions;
mod predictor;
mod regression;
mod response;
mod robust;
mod spelling;

pub use approximator::Approximator;
pub use disc_learner::DiscLearner;
pub use discover::*;
pub(crate) use discs::Branch;
pub use discs::{DiscModel, Effect, Explanation, Influence};
pub use graph::Graph;
pub use guide::{Chooser, Guide, Trace};
pub use hierarchy::{Encoding, Hierarchy, HierarchyReader};
pub use inputs::Inputs;
pub use notation::Notation;
pub(crate) use predictions::least_residue;
pub use predictions::{Predictions, Score};
pub use predictor::{Predictor, Rule};
pub use regression::{Fit, Loss, Model, Parameter, Regression};
