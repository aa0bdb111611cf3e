//! What optimisers see of an objective.

use std::cmp::Ordering;

use super::{Estimate, Value};
use crate::arith::Random;
use crate::budget::Budget;
use crate::error::Error;
use crate::space::PolydiscSpace;

/// Something to minimise over a space: an [`Expression`](crate::Expression), a closure, or a type of your own.
///
/// An objective hands a search its root [`Node`], and the search grows a tree from that. For a plain function of
/// a polydisc, pass a closure or see [`Closure`](crate::Closure).
///
/// ```
/// use polydisc::{Node, Objective, Polydiscs, Polynomial, Qp};
///
/// let space = Polydiscs::unit(&Qp::new(2)?, 1);
/// let objective = (4 * Polynomial::variable("T")).abs();
/// assert_eq!(objective.root(&space)?.value().to_string(), "1/4");
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait Objective<S: PolydiscSpace> {
    /// How an evaluation fails.
    type Error: From<Error> + Send;

    /// An evaluated polydisc, with whatever makes its children cheap.
    type Node<'a>: Node<Polydisc = S::Polydisc, Error = Self::Error>
    where
        Self: 'a,
        S: 'a;

    /// Evaluates the start of the space.
    ///
    /// # Errors
    /// If the objective does not fit the space, or has no value there.
    fn root<'a>(&'a self, space: &'a S) -> Result<Self::Node<'a>, Self::Error>;
}

/// An evaluated polydisc in a search tree. It stands for a *region*: some or all of the polydiscs inside it.
///
/// The region of a root is every polydisc inside the start. Proofs rely on [`bound`](Self::bound) holding on the
/// whole region, and on [`Expansion::complete`].
///
/// ```
/// use polydisc::{Expression, Node, Objective, Polydiscs, Qp};
///
/// let objective: Expression = "|T| + 1".parse()?;
/// let root = objective.root(&Polydiscs::unit(&Qp::new(3)?, 1))?;
/// assert_eq!((root.value(), root.bound()), (2.into(), Some(1.into())));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait Node: Clone + Send + Sync {
    /// The polydiscs of the space.
    type Polydisc;
    /// How an evaluation fails.
    type Error: From<Error> + Send;

    /// The polydisc that was evaluated.
    fn polydisc(&self) -> Self::Polydisc;

    /// The objective there.
    fn value(&self) -> Value;

    /// The number of expansions between the root and this node.
    fn depth(&self) -> u32;

    /// Evaluates children and appends them to `children`, which keeps those made before any failure.
    ///
    /// # Errors
    /// If an evaluation fails.
    fn expand(&self, split: &mut Split, children: &mut Vec<Self>) -> Result<Expansion, Self::Error>;

    /// A lower bound on the objective over the region, if one is known.
    fn bound(&self) -> Option<Value> {
        None
    }

    /// A lower bound over just those polydiscs of the region whose radii stop at the precision. With no tolerance,
    /// this decides what is optimal.
    fn bound_to_precision(&self) -> Option<Value> {
        self.bound()
    }

    /// Whether the polydisc meets the constraints. One that does not has an infinite value, and a region that holds none
    /// may have an infinite bound.
    fn is_feasible(&self) -> bool {
        true
    }

    /// A cheap estimate of the value.
    fn estimate(&self) -> Estimate {
        self.value().estimate()
    }

    /// A cheap estimate of a lower bound.
    fn bound_estimate(&self) -> Option<Estimate> {
        self.bound().map(|bound| bound.estimate())
    }

    /// For a node with no bound, a guess at the least value in its region. It orders a search, and proves nothing.
    /// A closure's node extrapolates the values on its path.
    fn outlook(&self) -> Option<Estimate> {
        None
    }

    /// A cheap sign that two values with the same estimate are equal. No proof rests on it.
    fn ties_with(&self, _other: &Self) -> bool {
        false
    }

    /// The order of two values by their estimates, or else `exactly`. Floats that are too close to tell are equal.
    #[inline]
    fn compare(&self, other: &Self, exactly: impl FnOnce() -> Option<Ordering>) -> Ordering {
        let (a, b) = (self.estimate(), other.estimate());
        let tie = || if a.is_float() || b.is_float() || self.ties_with(other) { None } else { exactly() };
        a.compare(b).or_else(tie).unwrap_or(Ordering::Equal)
    }

    /// For a root, looks at the problem as a whole, for about `effort` times 30 ns, and appends any good polydiscs to
    /// `found`. [`BranchAndBound`](crate::BranchAndBound) asks again and again with more effort.
    ///
    /// # Errors
    /// If an evaluation fails.
    fn assist(
        &self,
        _effort: usize,
        _: &mut Split,
        _found: &mut Vec<Self>,
    ) -> Result<Assistance<Self>, Self::Error> {
        Ok(Assistance::default())
    }

    /// For a root, the roots of searches whose objectives add up to its own, so that their bounds do too. With a
    /// `reach` of 0 they share no coordinate. A larger one asks for larger parts, on each of which `best` may be least.
    fn separate(&self, _best: &Self, _reach: usize) -> Vec<Self> {
        Vec::new()
    }

    /// For a root, the roots of small searches that may improve on `best` in some of its coordinates. They grow with
    /// the `reach`.
    fn neighbourhoods(&self, _best: &Self, _reach: usize) -> Vec<Self> {
        Vec::new()
    }

    /// For a root, that of a search inside `best` to a higher precision, if that could lower the value.
    fn refine(&self, _best: &Self) -> Option<Self> {
        None
    }

    /// For a root, evaluates the polydisc that takes each coordinate from the last of these nodes that has it. They
    /// may belong to any of the searches above, or to the one that this came from.
    fn combine(&self, _nodes: &[&Self]) -> Option<Self> {
        None
    }

    /// How far the objective can move within one smallest polydisc. A search asks for
    /// [`bound_to_precision`](Self::bound_to_precision) only where the bound is within the root's resolution of the best.
    fn resolution(&self) -> Value {
        0.into()
    }

    /// A hash of the region that is the same by whichever path it was reached, for merging transpositions.
    fn key(&self) -> Option<u64> {
        None
    }

    /// Roughly the nanoseconds that an expansion takes. Costly nodes are expanded on several threads at once.
    fn work(&self) -> usize {
        0
    }

    /// Roughly the bytes on the heap while a search keeps `count` nodes such as this one.
    fn heap_size(&self, _count: usize) -> usize {
        0
    }
}

/// How a search wants a node expanded.
#[derive(Debug)]
#[non_exhaustive]
pub struct Split<'a> {
    /// How many coordinates to shrink, if that many can be.
    pub degree: usize,
    /// Which of the [`Expansion::choices`] of coordinates to take, or `None` for the node's own preference.
    pub choice: Option<usize>,
    /// The most children that may be evaluated.
    pub limit: usize,
    /// The best value so far. Children need not cover what is above it.
    pub ceiling: Estimate,
    /// The source of any randomness.
    pub rng: Random,
    /// What the children have to cover.
    pub cover: Cover,
    /// Algebra that can take long gives up when this has no time left.
    pub(crate) budget: &'a Budget<'a>,
}

/// What the children of a node have to cover. A node may always give more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cover {
    /// Its least value, with polydiscs.
    Minimum,
    /// Its least value, with lattice cells where those are better. A cell has no value of its own.
    Cells,
    /// Every one of its polydiscs.
    Everything,
}

/// What an expansion achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expansion {
    /// Whether the least value over the region is at least the least among the node itself and its children's
    /// regions. If not, the node's bound stays standing.
    pub complete: bool,
    /// The number of different sets of coordinates that could have been shrunk.
    pub choices: usize,
}

/// What came of [`Node::assist`].
#[derive(Clone, Debug)]
pub struct Assistance<N> {
    /// The root again, with higher bounds.
    pub bounded: Option<N>,
    /// Whether more effort may give more.
    pub is_unfinished: bool,
}

impl<N> Default for Assistance<N> {
    fn default() -> Self {
        Self { bounded: None, is_unfinished: false }
    }
}

impl Split<'_> {
    /// The coordinates to shrink among `candidates`, which are in order of preference, and the number of choices.
    pub(crate) fn pick(&self, candidates: &mut smallvec::SmallVec<[usize; 8]>) -> usize {
        let choices = if self.degree < candidates.len() { candidates.len() } else { 1 };
        candidates.rotate_left(self.choice.unwrap_or(0) % choices);
        candidates.truncate(self.degree);
        choices
    }
}
