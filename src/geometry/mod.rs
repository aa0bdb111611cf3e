//! Distances, geodesics, hulls and means in polydisc space.

mod hull;
mod metric;
mod preorder;
mod tree;

pub use hull::{Hull, Vertex};
pub use metric::Metric;
