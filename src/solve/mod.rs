//! Roots of polynomials and of systems, with proofs.

mod curve;
mod roots;
mod solubility;
mod solver;
mod system;
mod univariate;

pub use curve::{Everywhere, Hyperelliptic, Place};
pub use roots::{Root, Roots};
pub use solubility::Solubility;
pub use solver::{Domain, Solver};
