//! Finding the formula as well as its constants.

mod fitter;
mod real;
mod structure;

pub use structure::{Interaction, Structure};
