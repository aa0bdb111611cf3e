//! Learning from tables: models, losses, classes and hierarchies.

mod inputs;
mod predictor;
mod robust;

pub use inputs::Inputs;
pub use predictor::{Predictions, Predictor, Rule, Score};
