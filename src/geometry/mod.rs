//! Distances, geodesics, hulls and means in polydisc space.

mod derivative;
mod hull;
mod metric;
mod preorder;
mod tangent;
mod tree;

pub(crate) use derivative::Expanded;
pub use hull::{Hull, Vertex};
pub use metric::Metric;
pub use tangent::{Direction, Heading};
