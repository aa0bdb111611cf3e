//! A rooted tree of names.

use std::sync::Arc;

use super::finder::{Finder, Found};
use crate::error::{Error, Limit, Result};
use crate::table::{Column, Table, is_missing};

/// A code has a digit for each level, so the codes of a chain grow as the square of its depth.
const DEPTH: Limit = Limit { what: "the depth of the hierarchy", most: 10_000 };
/// Paths repeat their beginnings and NEXUS repeats a name for each use, so names can far outgrow their file.
pub const NAME_BYTES: Limit =
    Limit { what: "the number of bytes in all the names of a hierarchy", most: 1 << 28 };

/// A rooted tree of names, read from Newick, NEXUS, a parent–child table or a column of paths.
///
/// Nodes are numbers: the root is 0, and every node comes after its parent.
///
/// ```
/// let tree: polydisc::Hierarchy = "((cat,dog)mammal,hen)animal;".parse()?;
/// let shared = tree.common_ancestor(tree.find("cat")?, tree.find("dog")?);
/// assert_eq!((tree.name(shared), tree.depth(shared)), ("mammal", 1));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Panics
/// A method that takes a node panics if it is not among [`nodes`](Self::nodes).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hierarchy {
    /// Shared, since a model takes a copy for each column that names nodes.
    pub(super) nodes: Arc<Vec<Node>>,
    pub(super) notes: Vec<String>,
    /// Whether names are whole paths, which their last parts may then stand for.
    pub(super) has_paths: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub(super) name: String,
    parent: Option<usize>,
    pub(super) children: Vec<usize>,
    depth: usize,
    pub(super) length: Option<f64>,
}

/// Hierarchies are equal if they have the same names in the same places, whatever their lengths.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.parent) == (&other.name, other.parent)
    }
}

impl Eq for Node {}

impl Hierarchy {
    /// A root with no name yet.
    pub(super) fn stump() -> Self {
        Self { nodes: vec![Node::default()].into(), notes: Vec::new(), has_paths: false }
    }

    pub(super) fn nodes_mut(&mut self) -> &mut Vec<Node> {
        Arc::make_mut(&mut self.nodes)
    }

    pub(super) fn add_child(&mut self, parent: usize) -> Result<usize> {
        let (child, depth) = (self.nodes.len(), self.depth(parent) + 1);
        DEPTH.check(depth)?;
        let nodes = self.nodes_mut();
        nodes[parent].children.push(child);
        nodes.push(Node { parent: Some(parent), depth, ..Node::default() });
        Ok(child)
    }

    /// Every node.
    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    /// The name of a node, which may be empty and need not be unique.
    pub fn name(&self, node: usize) -> &str {
        &self.nodes[node].name
    }

    /// The node above, unless this is the root.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    /// The nodes below, in the order of the input.
    pub fn children(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }

    /// The number of steps from the root.
    pub fn depth(&self, node: usize) -> usize {
        self.nodes[node].depth
    }

    /// The length of the branch above a node, if its Newick or NEXUS file gives one.
    pub fn length(&self, node: usize) -> Option<f64> {
        self.nodes[node].length
    }

    /// The deepest node that is at or above both.
    pub fn common_ancestor(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.parent(a.max(b)).unwrap_or(0));
        }
        a
    }

    /// Each choice that was made in reading: a parent left out, roots joined, or one tree taken of several.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The node with this name. Failing that, letter case, stray blanks and a closing full stop are ignored, an
    /// underscore matches a blank, `04` matches `4`, and the last part of a path matches the whole.
    ///
    /// # Errors
    /// If no node matches, or several do.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.finder().only(name).map_err(Error::Invalid)
    }

    /// The columns of a table in which most of the names are those of nodes.
    pub fn columns_in<'a>(&self, table: &'a Table) -> Vec<&'a Column> {
        let finder = self.finder();
        let names_nodes = |column: &&Column| {
            let names = column.distinct().1;
            let sample = || names.iter().filter(|name| !is_missing(name)).take(1000);
            2 * sample().filter(|name| finder.find(name) != Found::Nothing).count() > sample().count()
        };
        table.columns().iter().filter(names_nodes).collect()
    }

    pub(crate) fn has_paths(&self) -> bool {
        self.has_paths
    }

    /// As `find`, for many names.
    pub(super) fn finder(&self) -> Finder<'_> {
        Finder::new(self.nodes().map(|node| self.name(node)), self.has_paths)
    }
}
