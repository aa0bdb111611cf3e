//! The real numbers that objectives take: cheap estimates, exact values, and intervals of either.

mod estimate;
mod functions;
mod interval;
mod jet;
mod value;

#[cfg(test)]
mod tests;

pub use estimate::Estimate;
pub(crate) use interval::{Interval, Trend};
pub(crate) use jet::{Jet, Kinks};
pub use value::Value;

pub(crate) use super::formula::Real;
