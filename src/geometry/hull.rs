//! Convex hulls, as trees.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::preorder::BATCH;
use super::tree::{Tree, common_space};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Qp};
use crate::space::Polydisc;

/// The convex hull of some discs or points: the tree made of the geodesics between them.
///
/// Its vertices are the given discs and their pairwise joins. In several dimensions the hull is the product of
/// one tree for each coordinate, which [`of_coordinate`](Self::of_coordinate) gives.
///
/// ```
/// use polydisc::{Hull, Polydisc, Qp};
///
/// let q2 = Qp::new(2)?;
/// let hull = Hull::new(&[0, 1, 4].map(|a| Polydisc::point(&q2, [a])))?;
/// let names: Vec<_> = hull.vertices().iter().map(|vertex| vertex.polydisc().to_string()).collect();
/// assert_eq!(names, ["O(2^0)", "O(2^2)", "0", "4", "1"]);
/// assert_eq!(hull.root().children(), [1, 4]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hull<K: LocalField = Qp> {
    vertices: Vec<Vertex<K>>,
}

/// A vertex of a [`Hull`]. It names others by their places in [`Hull::vertices`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vertex<K: LocalField = Qp> {
    polydisc: Polydisc<K>,
    parent: Option<usize>,
    children: SmallVec<[usize; 2]>,
    members: SmallVec<[usize; 2]>,
}

impl<K: LocalField> Hull<K> {
    /// The hull of polydiscs of dimension one.
    ///
    /// # Errors
    /// If there are none, their fields differ, or one has another dimension.
    pub fn new(discs: &[Polydisc<K>]) -> Result<Self> {
        discs.first().map(|first| first.check_in(first.field(), 1)).transpose()?;
        Self::of_coordinate(discs, 0)
    }

    /// The hull of one coordinate of the polydiscs. Its vertices have dimension one.
    ///
    /// # Errors
    /// If there are none, they differ in field or dimension, or the coordinate does not exist.
    pub fn of_coordinate(polydiscs: &[Polydisc<K>], coordinate: usize) -> Result<Self> {
        precompiled!(Hull::span, fn(&[Polydisc<K>], usize) -> Result<Hull<K>>)(polydiscs, coordinate)
    }

    fn span(polydiscs: &[Polydisc<K>], coordinate: usize) -> Result<Self> {
        let (field, dimension) = common_space(polydiscs)?;
        if coordinate >= dimension {
            return Err(Error::Invalid(format!("the coordinate must be below {dimension}: {coordinate}")));
        }
        let tree = Tree::new(field, polydiscs.iter().map(|polydisc| &polydisc.discs()[coordinate]).collect());
        let mut parents = vec![None; tree.nodes.len()];
        for node in 0..parents.len() {
            tree.children(node).for_each(|child| parents[child] = Some(node));
        }
        let vertices = parents.into_par_iter().enumerate().with_min_len(BATCH).map(|(node, parent)| Vertex {
            polydisc: Polydisc::of(field, [tree.disc(node)]),
            parent,
            children: tree.children(node).collect(),
            members: tree.members(node).into(),
        });
        Ok(Self { vertices: vertices.collect() })
    }

    /// Every vertex, each directly before those below it. The root is first.
    pub fn vertices(&self) -> &[Vertex<K>] {
        &self.vertices
    }

    /// The smallest disc that contains all the others.
    pub fn root(&self) -> &Vertex<K> {
        &self.vertices[0]
    }
}

impl<K: LocalField> Vertex<K> {
    /// The disc, as a polydisc of dimension one.
    pub fn polydisc(&self) -> &Polydisc<K> {
        &self.polydisc
    }

    /// The nearest vertex above, unless this is the root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The nearest vertices below.
    pub fn children(&self) -> &[usize] {
        &self.children
    }

    /// The places in the input of the discs that equal this one. A mere join has none.
    pub fn members(&self) -> &[usize] {
        &self.members
    }
}
