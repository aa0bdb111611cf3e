//! Every optimal region, not only one.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Context, Optimiser, Outcome, Search};
use crate::field::{LocalField, Qp};
use crate::objective::{Cover, Estimate, ExpressionNode, Node, Real, Value};
use crate::space::Polydisc;

/// The largest polydiscs whose values are within the tolerance of the best. See [`Search::run_for_regions`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Regions<K: LocalField = Qp> {
    /// None of them lies inside another.
    pub polydiscs: Vec<Polydisc<K>>,
    /// Whether it is proved that every polydisc of the space with such a value lies inside one of them.
    pub complete: bool,
}

impl<K: LocalField, M: Optimiser<ExpressionNode<K>>> Search<'_, ExpressionNode<K>, M> {
    /// Runs the search, and then spends what is left of its budgets on listing up to `most` optimal regions.
    ///
    /// ```
    /// use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp};
    ///
    /// let objective: Expression = "|T^2 - 1|".parse()?;
    /// let space = Polydiscs::unit(&Qp::new(5)?, 1).precision(3);
    /// let (_, regions) = BranchAndBound::new().search(&space, &objective)?.run_for_regions(100);
    /// assert!(regions.complete);
    /// assert_eq!(format!("{:?}", regions.polydiscs), "[1 + O(5^3), 124 + O(5^3)]");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    pub fn run_for_regions(mut self, most: usize) -> (Outcome<Polydisc<K>>, Regions<K>) {
        while self.step().is_continue() {}
        self.context.cover = Cover::Everything;
        let level = Level::new(&self.context);
        let mut regions = Regions { polydiscs: Vec::new(), complete: self.context.failure.is_none() };
        let mut pending = vec![self.context.root().clone()];
        while let Some(node) = pending.pop() {
            if level.admits(node.estimate(), || node.value()) {
                regions.add(node.polydisc());
            } else if level
                .admits(node.bound_estimate().unwrap_or_default(), || node.bound().unwrap_or(level.0.clone()))
            {
                let first = pending.len();
                let expansion = self
                    .out_of_budget()
                    .map_or_else(|| self.context.expand(&node, 1, &mut pending), ControlFlow::Break);
                let ControlFlow::Continue(expansion) = expansion else {
                    regions.complete = false;
                    break;
                };
                // A node with no children has no smaller polydisc in the space that differs from it.
                regions.complete &= expansion.complete || pending.len() == first;
                pending[first..].reverse();
            }
            if regions.polydiscs.len() > most {
                regions.polydiscs.truncate(most);
                regions.complete = false;
                break;
            }
        }
        (self.finish(), regions)
    }
}

/// The highest value that counts as optimal.
struct Level(Value, Estimate);

impl Level {
    fn new<N: Node>(context: &Context<N>) -> Self {
        let value = context.best_value().plus(&context.tolerance());
        let estimate = value.estimate();
        Self(value, estimate)
    }

    fn admits(&self, estimate: Estimate, exactly: impl FnOnce() -> Value) -> bool {
        estimate.compare(self.1).map_or_else(|| exactly() <= self.0, Ordering::is_le)
    }
}

impl<K: LocalField> Regions<K> {
    fn add(&mut self, polydisc: Polydisc<K>) {
        if !self.polydiscs.iter().any(|region| region.contains(&polydisc)) {
            self.polydiscs.retain(|region| !polydisc.contains(region));
            self.polydiscs.push(polydisc);
        }
    }
}
