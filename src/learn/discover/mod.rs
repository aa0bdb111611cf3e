//! Finding the formula as well as its constants.

mod fitter;
mod structure;

pub use structure::{Interaction, Structure};
