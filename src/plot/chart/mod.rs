//! What every picture is drawn with. It knows nothing of polydiscs.

mod axes;
mod picture;
mod scale;
mod shapes;
mod tree;

pub use axes::{Axis, Frame};
pub use picture::{Picture, Symbol};
pub use scale::{Scale, brief};
pub use shapes::{series_colour, shorten};
pub use tree::{MOST_LEAVES, Tree, Vertex};
