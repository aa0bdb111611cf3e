//! Polydiscs, and the spaces of them that optimisers search.

mod disc;
mod embedding;
mod polydisc;
mod polydiscs;

#[cfg(test)]
mod tests;

pub use disc::Disc;
pub use embedding::Extends;
pub use polydisc::Polydisc;
pub use polydiscs::{PolydiscSpace, Polydiscs};
