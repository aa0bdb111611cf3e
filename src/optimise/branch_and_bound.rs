//! The certified search.

use std::fmt;
use std::ops::ControlFlow;

use super::deepening::Deepening;
use super::frontier::Frontier;
use super::parts::Parts;
use super::{Context, Optimiser, StopReason};
use crate::error::Result;
use crate::field::{LocalField, Qp};
use crate::objective::{Cover, ExpressionNode, Value};

/// A search that ends within this many evaluations is cheaper than setting up its parts.
const BEFORE_SEPARATING: u64 = 64;

/// Branch and bound: the method to use for an [`Expression`](crate::Expression), for a prime of any size.
///
/// It has the bounds and the frontier of [`Doo`](crate::Doo), but branches on whether a term goes lower. For an
/// affine term that is one column operation on a lattice, so a linear system becomes Gaussian elimination. Newton's
/// method supplies good polydiscs early, and exact points where they are simple fractions. Out of budget, it still
/// returns its best and a true lower bound. The parts of a sum that share no variable are searched separately.
///
/// ```
/// use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|x + y - 3| + |x - y - 1| + 1/2*|x - 5*y|".parse()?;
/// let space = Polydiscs::unit(&Qp::new((1u64 << 61) - 1)?, 2);
/// let outcome = BranchAndBound::new().minimise(&space, &objective)?;
/// assert!(outcome.is_optimal());
/// assert_eq!(format!("{}: {}", outcome.best, outcome.value), "(2, 1): 1/2");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct BranchAndBound<K: LocalField = Qp> {
    frontier: Frontier<ExpressionNode<K>>,
    deepening: Deepening,
    tried_parts: bool,
}

impl<K: LocalField> Default for BranchAndBound<K> {
    fn default() -> Self {
        Self { frontier: Frontier::default(), deepening: Deepening::default(), tried_parts: false }
    }
}

impl<K: LocalField> BranchAndBound<K> {
    /// It has no settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<K: LocalField> Optimiser<ExpressionNode<K>> for BranchAndBound<K> {
    fn start(&mut self, context: &mut Context<ExpressionNode<K>>) -> Result<()> {
        *self = Self { frontier: Frontier::new(context.root().clone()), ..Self::default() };
        (context.cover, context.parts) = (Cover::Cells, None);
        Ok(())
    }

    fn step(&mut self, context: &mut Context<ExpressionNode<K>>) -> ControlFlow<StopReason> {
        if !self.tried_parts && context.evaluations >= BEFORE_SEPARATING {
            (self.tried_parts, context.parts) = (true, Parts::of(context).map(Box::new));
        }
        // If the parts fail or leave a gap, the search of the whole goes on.
        if let Some(mut parts) = context.parts.take_if(|parts| parts.are_open())
            && let Some(flow) = parts.step(context)
        {
            context.parts = Some(parts);
            return flow;
        }
        self.deepening.step(&mut self.frontier, context)
    }

    fn lower_bound(&self) -> Option<Value> {
        Some(self.frontier.lower_bound())
    }

    fn bound_to_precision(&self) -> Option<Value> {
        Some(self.frontier.bound_to_precision())
    }
}

impl<K: LocalField> fmt::Debug for BranchAndBound<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BranchAndBound").finish_non_exhaustive()
    }
}
