//! The certified search.

mod parts;

use std::fmt;
use std::ops::ControlFlow;

use super::{Context, Frontier, Optimiser, Search, StopReason};
use crate::error::Result;
use crate::objective::{Cover, ExpressionNode, Node, Value};
use parts::Parts;

/// A search that ends within this many evaluations is cheaper than setting up its parts.
const BEFORE_SEPARATING: u64 = 64;

/// The evaluations that a search gets to finish by itself, before it looks past the precision.
const BEFORE_REFINING: u64 = 512;

/// Branch and bound: the method to use for an [`Expression`](crate::Expression), for a prime of any size.
///
/// It has the bounds and the frontier of [`Doo`](crate::Doo), but branches on whether a term goes lower. For an
/// affine term that is one column operation on a lattice, so a linear system becomes Gaussian elimination. Newton's
/// method supplies good polydiscs early, and exact points where they are simple fractions. Out of budget, it still
/// returns its best and a true lower bound. The parts of a sum that share no variable are searched separately.
///
/// On any other [`Node`] it is a best-first search on the bounds.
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
pub struct BranchAndBound<N: Node = ExpressionNode> {
    frontier: Frontier<N>,
    parts: Option<Parts<N, Self>>,
    has_tried_parts: bool,
    /// The evaluations at which refining the best is next considered, if ever.
    next_refining: Option<u64>,
}

impl<N: Node> Default for BranchAndBound<N> {
    fn default() -> Self {
        Self {
            frontier: Frontier::default(),
            parts: None,
            has_tried_parts: false,
            next_refining: Some(BEFORE_REFINING),
        }
    }
}

/// It has no settings, and a search starts afresh.
impl<N: Node> Clone for BranchAndBound<N> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<N: Node> BranchAndBound<N> {
    /// It has no settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches briefly inside the best polydisc, past the precision, if only the precision may stand in the way of a
    /// proof. Says whether that found a better one.
    ///
    /// Among the polydiscs of one radius, a norm is least where its zeros are most singular. That place can be hard
    /// to find, or to rule out, while a smaller polydisc around any zero beats it.
    fn refine(&self, context: &mut Context<N>) -> Option<()> {
        let (bound, before) = (self.frontier.bound_to_precision(), context.history().len());
        (!context.is_proved_by(&bound) && context.is_near(bound.estimate())).then_some(())?;
        let (root, most) =
            (context.root().refine(context.best())?, context.evaluations().max(BEFORE_REFINING));
        let method = Self { next_refining: None, ..Self::default() };
        let mut inner = Search::nested(method, root, None, context)?.evaluations(most);
        while inner.step_within(context).is_continue() {}
        context.offer(&context.root().combine(&[inner.context().best()])?).continue_value()?;
        (context.history().len() > before).then_some(())
    }

    fn with_parts(&self, own: Value, of_parts: impl Fn(&Parts<N, Self>) -> Value) -> Option<Value> {
        Some(self.parts.as_ref().map(of_parts).filter(|bound| *bound > own).unwrap_or(own))
    }
}

impl<N: Node> Optimiser<N> for BranchAndBound<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        let next_refining = self.next_refining.and(Some(BEFORE_REFINING));
        *self = Self { frontier: Frontier::new(context.root().clone()), next_refining, ..Self::default() };
        Ok(())
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        if !self.has_tried_parts && context.evaluations() >= BEFORE_SEPARATING {
            (self.has_tried_parts, self.parts) = (true, Parts::of(context));
        }
        // If the parts fail or leave a gap, the search of the whole goes on.
        if let Some(parts) = self.parts.as_mut().filter(|parts| parts.are_open()) {
            match parts.step(context) {
                Some(flow) => return flow,
                None => self.parts = None,
            }
        }
        let flow = self.frontier.step_by_bound(context, Cover::Cells);
        let is_due = |next| {
            flow == ControlFlow::Break(StopReason::Converged)
                || flow.is_continue() && context.evaluations() >= next
        };
        if context.has_tolerance() || !self.next_refining.is_some_and(is_due) {
            return flow;
        }
        self.next_refining = Some(BEFORE_REFINING.max(2 * context.evaluations()));
        self.refine(context).map_or(flow, ControlFlow::Continue)
    }

    fn lower_bound(&self) -> Option<Value> {
        self.with_parts(self.frontier.lower_bound(), Parts::lower_bound)
    }

    fn bound_to_precision(&self) -> Option<Value> {
        self.with_parts(self.frontier.bound_to_precision(), Parts::bound_to_precision)
    }
}

impl<N: Node> fmt::Debug for BranchAndBound<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BranchAndBound").finish_non_exhaustive()
    }
}
