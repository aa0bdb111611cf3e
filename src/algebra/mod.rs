//! Algebra over any ring: polynomials, matrices, ideals and finite fields.

pub mod dense;
pub mod dixon;
mod factors;
mod galois;
mod galois_ring;
mod global;
pub mod ideal;
pub mod jacobian;
pub mod matrix;
mod monomial;
mod quotient;
mod sparse;
mod tower;

pub use dense::Dense;
pub use galois::Galois;
pub use galois_ring::{GaloisRing, Limbs};
pub use global::GlobalField;
pub use monomial::Monomial;
pub use quotient::Algebra;
pub use sparse::Sparse;
pub use tower::Tower;
