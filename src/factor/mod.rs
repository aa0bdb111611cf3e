//! Factors of polynomials in one variable, by chains of valuations.

mod basis;
mod chain;
mod denominators;
mod descent;
mod irreducible;
mod lift;
pub mod polygon;
mod primitive;
mod rings;
mod square_free;

pub use basis::{Quotient, quotient};
pub use denominators::Denominators;
pub use irreducible::{Irreducible, irreducibles};
pub use primitive::{Primitive, stated};
pub use rings::Rings;
pub use square_free::square_free;
