//! What every picture is drawn with. It knows nothing of polydiscs.

mod axes;
#[cfg(feature = "learn")]
mod diagram;
#[cfg(feature = "learn")]
mod grid;
mod layout;
#[cfg(feature = "learn")]
mod outline;
mod picture;
mod scale;
mod shapes;
mod tree;
mod typeset;

pub use axes::{Axis, Frame};
#[cfg(feature = "learn")]
pub use outline::{Entry, MOST_ENTRIES, draw_outline};
pub use picture::{Picture, Symbol};
pub use scale::{Scale, brief, least_place};
pub use shapes::{series_colour, shorten};
pub use tree::{MOST_CHARACTERS, MOST_LEAVES, Tree, Vertex};
pub use typeset::typeset;
#[cfg(feature = "learn")]
pub use {diagram::Block, grid::Grid};
