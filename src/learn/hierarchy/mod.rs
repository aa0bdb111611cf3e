//! Hierarchies of names, and their places in the tree of discs.

mod codes;
mod finder;
mod links;
mod newick;
mod nexus;
mod reader;
mod tokens;
mod tree;

pub use codes::Encoding;
pub(super) use finder::{Finder, Found};
pub use reader::HierarchyReader;
pub use tree::Hierarchy;
