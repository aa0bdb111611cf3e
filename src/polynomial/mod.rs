//! Exact polynomials, and their local forms on a polydisc.

mod binding;
pub(crate) mod dense;
pub(crate) mod hensel;
pub(crate) mod ideal;
pub(crate) mod local;
mod monomial;
mod named;
mod names;
mod operators;
mod padic;
pub(crate) mod residue;
mod sparse;
mod uncertainty;

pub(crate) use dense::Dense;
pub(crate) use monomial::Monomial;
pub use named::Polynomial;
pub(crate) use names::Names;
pub(crate) use sparse::Sparse;
pub(crate) use uncertainty::Uncertainty;
