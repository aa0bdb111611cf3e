//! Models that sum weights on polydiscs: `model` has the numbers, and the rest ties them to tables and names.

mod explain;
mod feature;
mod fitted;
mod levels;
mod model;
mod names;
mod response;
mod sources;

pub(crate) use explain::Branch;
pub use explain::{Effect, Explanation, Influence};
pub use fitted::DiscModel;
pub(super) use response::Response;
pub(super) use sources::Sources;
