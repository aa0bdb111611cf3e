//! Exact polynomials in named variables.

mod binding;
mod named;
mod names;
mod operators;
mod parts;
mod uncertainty;
mod values;

pub use named::Polynomial;
pub(crate) use names::Names;
pub(crate) use uncertainty::Uncertainty;
