//! Exact optimisation and learning over the p-adics.
//!
//! ```
//! use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp};
//!
//! let objective: Expression = "|T^2 - 1|".parse()?;
//! let outcome = BranchAndBound::new().minimise(&Polydiscs::unit(&Qp::new(2)?, 1), &objective)?;
//! assert!(outcome.is_optimal());
//! # Ok::<(), polydisc::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Compute with p-adic numbers | [`Qp`], [`Padic`] |
//! | Take norms on polydiscs | [`Polynomial`], [`Polydisc`], [`Norms`] |
//! | Minimise | [`Expression`] or [`Closure`], [`Optimiser`], [`Search`] |
//! | Find roots, or decide solubility | [`Solver`] |
//! | Fit a model | [`Table`], [`Regression`], [`Approximator`] |
//! | Discover a formula | [`LawSearch`], [`Lattice`] |
//! | Draw | [`plot`] |
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `cli` | yes | The `polydisc` command, and `serde` |
//! | `serde` | with `cli` | `Serialize` and `Deserialize` for numbers, fields, polynomials, expressions, polydiscs, roots, verdicts, settings and [`Predictor`]; `Serialize` for [`Outcome`] and [`Score`] |

// Runs every Rust snippet of the manual as a test.
#[cfg(doctest)]
mod manual;

// Each module uses only those above it, and decides in its `mod.rs` which of its names are public.
mod error;

mod budget;

mod sort;

mod arith;

mod algebra;

mod field;

mod polynomial;

mod extension;

mod space;

mod norm;

mod cell;

mod objective;

mod geometry;

mod optimise;

mod solve;

mod parse;

#[cfg(feature = "serde")]
mod stored;

mod table;

mod learn;

pub mod plot;

/// The version of `rand` whose traits [`Random`] has, and which functions that take a generator expect.
pub use rand;
pub use {
    arith::*, budget::Cancellation, error::*, extension::*, field::*, geometry::*, learn::*, norm::*,
    objective::*, optimise::*, parse::*, polynomial::*, solve::*, space::*, table::*,
};
pub use {num_bigint::BigInt, num_bigint::BigUint, num_rational::BigRational};
