//! A rooted tree of names.

use rustc_hash::FxHashMap;

use crate::error::{Error, Limit, Result};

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
    pub(super) nodes: Vec<Node>,
    pub(super) notes: Vec<String>,
    /// Whether names are whole paths, which their last parts may then stand for.
    pub(super) has_paths: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub(super) name: String,
    parent: Option<usize>,
    pub(super) children: Vec<usize>,
    depth: usize,
}

impl Hierarchy {
    /// A root with no name yet.
    pub(super) fn stump() -> Self {
        Self { nodes: vec![Node::default()], notes: Vec::new(), has_paths: false }
    }

    pub(super) fn add_child(&mut self, parent: usize) -> Result<usize> {
        let (child, depth) = (self.nodes.len(), self.depth(parent) + 1);
        DEPTH.check(depth)?;
        self.nodes[parent].children.push(child);
        self.nodes.push(Node { parent: Some(parent), depth, ..Node::default() });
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

    /// The node with this name. Failing that, letter case is ignored, an underscore matches a blank, and the last
    /// part of a path matches the whole.
    ///
    /// # Errors
    /// If no node matches, or several do.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.finder()(name).map_err(Error::Invalid)
    }

    /// As `find`, for many names.
    pub(super) fn finder(&self) -> impl Fn(&str) -> Result<usize, String> {
        let loose = |name: &str| {
            let parts: Vec<_> = parts(name).collect();
            parts.join("/").to_lowercase().replace('_', " ")
        };
        let mut indices: [FxHashMap<String, Option<usize>>; 3] = Default::default();
        for node in self.nodes().filter(|&node| !self.name(node).is_empty()) {
            let name = self.name(node);
            let last = parts(name).last().filter(|_| self.has_paths).map(loose);
            for (index, key) in indices.iter_mut().zip([name.into(), loose(name)].into_iter().chain(last)) {
                index.entry(key).and_modify(|only| *only = None).or_insert(Some(node));
            }
        }
        move |name| {
            let similar = || indices[1..].iter().find_map(|index| index.get(&loose(name)));
            let found = indices[0].get(name).or_else(similar);
            let found = found.ok_or_else(|| format!("the hierarchy has no node `{name}`"))?;
            found.ok_or_else(|| format!("the hierarchy has several nodes `{name}`"))
        }
    }
}

/// The names along a path.
pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').map(str::trim).filter(|part| !part.is_empty())
}
