//! Roots of polynomials and of systems, with proofs.

mod budget;
mod roots;
mod solubility;
mod solver;
mod system;
mod univariate;

pub(crate) use budget::Budget;
pub use roots::{Root, Roots};
pub use solubility::Solubility;
pub use solver::{Domain, Solver};
