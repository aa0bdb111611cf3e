//! Exact polynomials in named variables.

mod binding;
mod named;
mod names;
mod operators;
mod padic;
mod uncertainty;

pub use named::Polynomial;
pub(crate) use names::Names;
pub(crate) use uncertainty::Uncertainty;
