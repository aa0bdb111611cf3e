//! Finding the formula as well as its constants.

mod candidate;
mod edit;
mod equations;
mod evolve;
mod exact;
mod fitter;
mod grammar;
mod island;
mod lattice;
mod laws;
mod real;
mod structure;
#[cfg(test)]
mod tests;

pub use candidate::{Candidate, Criterion};
pub use lattice::{Lattice, Target};
pub use laws::{Law, LawSearch};
pub use structure::{Interaction, Structure};
