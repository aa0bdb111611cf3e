//! The norm of a polynomial on a polydisc, from scratch.
//!
//! With `f = Σ cₑ (x - a)ᵉ` around the centre, the valuation is the least `v(cₑ) + e·digits`. Every method
//! here forms only the `cₑ` that can still be least, to as few digits as decide the matter.

mod batch;
mod counts;
mod dominant;
mod inexact;
mod monomials;
mod rows;
mod single;
mod system;
mod tier;
mod valuations;
mod vectors;

#[cfg(test)]
mod tests;

pub use batch::Norms;
pub(crate) use dominant::Dominant;
pub use valuations::Valuations;
