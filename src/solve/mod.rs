//! Roots of polynomials and of systems, with proofs.

mod budget;
mod roots;
mod solver;
mod univariate;

pub(crate) use budget::Budget;
pub use roots::{Root, Roots};
pub use solver::{Domain, Solver};
