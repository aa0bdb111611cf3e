//! Factors of polynomials in one variable, by chains of valuations.

mod chain;
mod descent;
mod gcd;
mod generators;
mod irreducible;
mod lift;
pub mod polygon;
mod primitive;
mod square_free;

pub use gcd::gcd;
pub use generators::generators;
pub use irreducible::{Irreducible, irreducibles};
pub use primitive::{Primitive, stated};
pub use square_free::square_free;
