//! Hierarchies of names, and their places in the tree of discs.

mod codes;
mod links;
mod newick;
mod nexus;
mod reader;
mod tokens;
mod tree;

pub use codes::Encoding;
pub use reader::HierarchyReader;
pub use tree::Hierarchy;
