//! Exact optimisation and learning over the p-adics.

// Runs every Rust snippet of the manual as a test.
#[cfg(doctest)]
mod manual;

// Each module uses only those above it, and decides in its `mod.rs` which of its names are public.
mod error;

mod arith;

mod field;

mod polynomial;

mod fields;

mod space;

mod norm;

mod objective;

mod geometry;

mod optimise;

mod solve;

mod parse;

mod table;

mod learn;

pub mod plot;

pub use {
    arith::*, error::*, field::*, fields::*, geometry::*, learn::*, norm::*, objective::*, optimise::*,
    parse::*, polynomial::*, solve::*, space::*, table::*,
};
pub use {num_bigint::BigInt, num_bigint::BigUint, num_rational::BigRational};
