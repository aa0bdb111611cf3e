//! Polydiscs, and the spaces of them that optimisers search.

mod disc;
mod polydisc;
mod polydiscs;

#[cfg(test)]
mod tests;

pub use disc::Disc;
pub use polydisc::Polydisc;
pub use polydiscs::{PolydiscSpace, Polydiscs};
