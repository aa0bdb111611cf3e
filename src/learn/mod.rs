//! Learning from tables: models, losses, classes and hierarchies.

mod inputs;
mod predictor;

pub use inputs::Inputs;
pub use predictor::{Predictions, Predictor, Rule, Score};
