//! Learning from tables: models, losses, classes and hierarchies.

mod approximator;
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
mod predictor;
mod regression;
mod response;
mod robust;
mod spelling;

pub use approximator::Approximator;
pub use discover::*;
pub(crate) use discs::Branch;
pub use discs::{DiscLearner, DiscModel, Effect, Explanation, Influence};
pub use graph::Graph;
pub use guide::{Chooser, Guide, Trace};
pub use hierarchy::{Encoding, Hierarchy, HierarchyReader};
pub use inputs::Inputs;
pub use notation::Notation;
pub(crate) use predictor::least_residue;
pub use predictor::{Predictions, Predictor, Rule, Score};
pub use regression::{Fit, Loss, Model, Parameter, Regression};
