//! Solving systems over a finite field of any size.

mod anisotropic;
mod backtrack;
mod equation;
mod resultant;
mod scan;
mod zeros;

#[cfg(test)]
mod tests;

pub use anisotropic::monic_root;
pub use scan::Scan;
pub use zeros::{Zeros, point, sample, zeros, zeros_within};
