//! Distances, geodesics, hulls and means in polydisc space.

mod derivative;
mod geodesic;
mod hull;
mod mean;
mod metric;
mod moments;
mod pieces;
mod preorder;
mod tangent;
mod tree;

pub(crate) use derivative::Expanded;
pub use geodesic::{Geodesic, Leg};
pub use hull::{Hull, Vertex};
pub use mean::FrechetMean;
pub use metric::Metric;
pub use pieces::{Piece, Piecewise};
pub use tangent::{Direction, Heading};
