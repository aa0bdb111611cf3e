//! Roots and factors of polynomials, and roots of systems, with proofs.

mod congruence;
mod curve;
mod everywhere;
mod factors;
mod find_roots;
mod places;
mod polygon;
mod roots;
mod solubility;
mod solver;
mod sturm;
mod system;
mod univariate;
mod verdict;

pub use congruence::{Congruence, ResidueClass, ResidueClasses, Residues};
pub use curve::Hyperelliptic;
pub use everywhere::Variety;
pub use factors::{Factor, Factorisation};
pub use places::{Everywhere, Place};
pub use polygon::{NewtonPolygon, NewtonSide};
pub use roots::{Root, Roots};
pub use solver::{Domain, Solver};
pub use verdict::Solubility;
