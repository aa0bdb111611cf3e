//! The public face of a search on local forms, which hides the ring that they are in.

use std::fmt;
use std::sync::Arc;

use super::direct::defined;
use super::score::{Score, mix};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Qp};
use crate::objective::{Assistance, Constrained, Estimate, Expansion, Expression, Node, Real, Split, Value};
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};

/// A lower bound for a region, and one for its polydiscs whose radii stop at the precision.
pub type Bounds = [Value; 2];

/// Something with numbered children, which knows all about each.
pub trait Source<K: LocalField>: Send + Sync {
    fn whole(&self) -> &dyn Whole<K>;
    fn polydisc(&self, child: u32) -> Polydisc<K>;
    fn value(&self, child: u32) -> Value;

    /// By default the region is empty.
    fn bound(&self, _child: u32) -> Value {
        Value::infinite(1.0)
    }

    fn bound_to_precision(&self, child: u32) -> Value {
        self.bound(child)
    }

    fn expand(
        &self,
        _node: &ExpressionNode<K>,
        _: &mut Split,
        _: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        Ok(Expansion { complete: true, choices: 1 })
    }

    /// See [`Node::assist`].
    fn assist(
        &self,
        _effort: usize,
        _: &mut Split,
        _: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Assistance<Bounds>> {
        Ok(Assistance::default())
    }

    fn key(&self, _child: u32) -> Option<u64> {
        None
    }

    fn work(&self) -> usize {
        0
    }
}

/// What is the same for every node of a search.
pub trait Whole<K: LocalField> {
    fn setting(&self) -> (&Expression, &Polydiscs<K>);

    /// The problem as it was stated, if some polydiscs do not count.
    fn constrained(&self) -> Option<&Constrained> {
        None
    }

    fn omits_copies(&self) -> bool {
        false
    }

    fn resolution(&self) -> Value;
    fn heap_size(&self, count: usize) -> usize;
}

/// The [`Node`] of an [`Expression`]. Its value and bound come from its parent's local forms, in word arithmetic
/// wherever that is enough.
///
/// It shrinks the widest coordinate that matters to the term that most separates its value from its bound. Unless
/// the objective rises with every norm, one more child keeps that coordinate as it is for good.
#[derive(Clone)]
pub struct ExpressionNode<K: LocalField = Qp> {
    source: Arc<dyn Source<K>>,
    pub(super) child: u32,
    pub(super) depth: u32,
    pub(super) score: Score,
}

impl<K: LocalField> ExpressionNode<K> {
    #[inline(always)]
    pub(super) fn new(source: Arc<dyn Source<K>>, child: u32, depth: u32, mut score: Score) -> Result<Self> {
        // Floats lose track where something cancels under a logarithm or a quotient.
        if !score.value.is_informative() {
            score.value = defined(source.value(child))?.estimate();
        }
        if !score.bound.is_informative() {
            score.bound = source.bound(child).estimate();
        }
        Ok(Self { source, child, depth, score })
    }

    /// What is being minimised, and where.
    pub fn setting(&self) -> (&Expression, &Polydiscs<K>) {
        self.source.whole().setting()
    }

    /// Whether the search leaves out polydiscs that are smaller copies of others, with the same values.
    pub(crate) fn omits_copies(&self) -> bool {
        self.source.whole().omits_copies()
    }

    /// Whether any constraints were stated.
    pub(super) fn has_constraints(&self) -> bool {
        self.stated().is_some_and(|stated| !stated.constraints.is_empty())
    }

    /// See [`Whole::constrained`].
    pub(super) fn stated(&self) -> Option<&Constrained> {
        self.source.whole().constrained()
    }

    /// Evaluates any polydisc from scratch, for an optimiser to [`offer`](crate::Context::offer). Its region is empty.
    /// Where only points count, its centre is taken. If it is not feasible, its value is infinite.
    ///
    /// # Errors
    /// If it is not inside the start, or the objective has no value there.
    pub fn evaluate(&self, polydisc: Polydisc<K>) -> Result<Self> {
        if !self.setting().1.start.contains(&polydisc) {
            return Err(Error::Outside(format!("{polydisc} is not inside the start")));
        }
        let polydisc = self.setting().1.representative(&polydisc).unwrap_or(polydisc);
        let value = match self.stated() {
            Some(stated) => stated.value(&polydisc)?.unwrap_or_else(|| Value::infinite(1.0)),
            None => self.setting().0.value(&polydisc)?,
        };
        self.lone(polydisc, value, [Value::infinite(1.0), Value::infinite(1.0)])
    }

    fn lone(&self, polydisc: Polydisc<K>, value: Value, bounds: Bounds) -> Result<Self> {
        let score = Score { value: value.estimate(), bound: bounds[0].estimate(), signature: mix(&polydisc) };
        Self::new(Arc::new(Lone { origin: self.source.clone(), polydisc, value, bounds }), 0, 1, score)
    }
}

/// A polydisc that was evaluated on its own. It has no children, so its region is that of other nodes.
struct Lone<K: LocalField> {
    origin: Arc<dyn Source<K>>,
    polydisc: Polydisc<K>,
    value: Value,
    bounds: Bounds,
}

impl<K: LocalField> Source<K> for Lone<K> {
    fn whole(&self) -> &dyn Whole<K> {
        self.origin.whole()
    }

    fn polydisc(&self, _: u32) -> Polydisc<K> {
        self.polydisc.clone()
    }

    fn value(&self, _: u32) -> Value {
        self.value.clone()
    }

    fn bound(&self, _: u32) -> Value {
        self.bounds[0].clone()
    }

    fn bound_to_precision(&self, _: u32) -> Value {
        self.bounds[1].clone()
    }
}

impl<K: LocalField> Node for ExpressionNode<K> {
    type Polydisc = Polydisc<K>;
    type Error = Error;

    fn polydisc(&self) -> Polydisc<K> {
        self.source.polydisc(self.child)
    }

    fn value(&self) -> Value {
        self.source.value(self.child)
    }

    fn depth(&self) -> u32 {
        self.depth
    }

    fn expand(&self, split: &mut Split, children: &mut Vec<Self>) -> Result<Expansion> {
        self.source.expand(self, split, children)
    }

    fn bound(&self) -> Option<Value> {
        Some(self.source.bound(self.child))
    }

    fn bound_to_precision(&self) -> Option<Value> {
        Some(self.source.bound_to_precision(self.child))
    }

    fn is_feasible(&self) -> bool {
        let is_infinite =
            self.score.value.compare(Estimate::infinite(1.0)).is_some_and(std::cmp::Ordering::is_eq);
        !is_infinite || self.stated().is_none()
    }

    fn estimate(&self) -> Estimate {
        self.score.value
    }

    fn bound_estimate(&self) -> Option<Estimate> {
        Some(self.score.bound)
    }

    fn ties_with(&self, other: &Self) -> bool {
        self.score.signature == other.score.signature
    }

    fn resolution(&self) -> Value {
        self.source.whole().resolution()
    }

    fn assist(&self, effort: usize, split: &mut Split, found: &mut Vec<Self>) -> Result<Assistance<Self>> {
        let Assistance { bounded, is_unfinished } = self.source.assist(effort, split, found)?;
        let bounded = bounded.map(|bounds| self.lone(self.polydisc(), self.value(), bounds)).transpose()?;
        Ok(Assistance { bounded, is_unfinished })
    }

    fn separate(&self, best: &Self, reach: usize) -> Vec<Self> {
        let parts = precompiled!(
            ExpressionNode::parts,
            fn(&ExpressionNode<K>, &ExpressionNode<K>, usize) -> Option<Vec<ExpressionNode<K>>>
        );
        parts(self, best, reach).unwrap_or_default()
    }

    fn neighbourhoods(&self, best: &Self, reach: usize) -> Vec<Self> {
        let windows = precompiled!(
            ExpressionNode::windows,
            fn(&ExpressionNode<K>, &ExpressionNode<K>, usize) -> Option<Vec<ExpressionNode<K>>>
        );
        windows(self, best, reach).unwrap_or_default()
    }

    fn refine(&self, best: &Self) -> Option<Self> {
        precompiled!(
            ExpressionNode::finer,
            fn(&ExpressionNode<K>, &ExpressionNode<K>) -> Option<ExpressionNode<K>>
        )(self, best)
    }

    fn combine(&self, nodes: &[&Self]) -> Option<Self> {
        precompiled!(
            ExpressionNode::joined,
            fn(&ExpressionNode<K>, &[&ExpressionNode<K>]) -> Option<ExpressionNode<K>>
        )(self, nodes)
    }

    fn key(&self) -> Option<u64> {
        self.source.key(self.child)
    }

    fn work(&self) -> usize {
        self.source.work()
    }

    fn heap_size(&self, count: usize) -> usize {
        self.source.whole().heap_size(count)
    }
}

impl<K: LocalField> fmt::Debug for ExpressionNode<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExpressionNode")
            .field("polydisc", &self.polydisc())
            .field("value", &self.value())
            .finish()
    }
}
