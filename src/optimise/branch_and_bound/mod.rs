//! The certified search.

mod parts;

use std::fmt;
use std::ops::ControlFlow;

use super::{Context, Frontier, Optimiser, Search, StopReason};
use crate::error::Result;
use crate::objective::{Cover, ExpressionNode, Node, Real, Value};
use parts::Parts;

/// The nanoseconds of branching before the first round. A search that ends sooner is cheaper without.
const BEFORE_ROUNDS: usize = 1 << 18;
/// The least that an evaluation is taken to cost.
const LEAST_WORK: usize = 2_000;
/// The effort of the first round's assistance. Each round has four times that of the last.
const FIRST_EFFORT: usize = 1 << 18;
/// The nanoseconds of branching before a later round, for each unit of its effort.
const BRANCHING: usize = 8;
/// The rounds in all, if the tree has nothing left to try.
const LAST_RESORTS: usize = 5;
/// The evaluations of a search on part of the problem, in the first round. They double with each.
const FIRST_EVALUATIONS: u64 = 512;
/// In so many rounds, assistance that is unfinished may yet settle the problem, so nothing else is tried.
const ASSISTED_ROUNDS: usize = 2;
/// The most passes over the neighbourhoods in one round.
const PASSES: usize = 4;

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
    /// The highest bounds that rounds have given: for all polydiscs, and for those down to the precision.
    bounds: [Value; 2],
    rounds: usize,
    /// The nanoseconds of branching that are left before the next round. A search that only serves a round has none.
    until_round: Option<usize>,
}

impl<N: Node> Default for BranchAndBound<N> {
    fn default() -> Self {
        let bounds = [Value::infinite(-1.0), Value::infinite(-1.0)];
        Self {
            frontier: Frontier::default(),
            parts: None,
            bounds,
            rounds: 0,
            until_round: Some(BEFORE_ROUNDS),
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

    /// Looks at the problem as a whole, for longer each time. Says whether another round may give more.
    fn round(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason, bool> {
        let (reach, improvements) = (self.rounds, context.history().len());
        let (effort, most) = (FIRST_EFFORT << (2 * reach.min(16)), FIRST_EVALUATIONS << reach.min(32));
        (self.rounds, self.until_round) = (reach + 1, Some(4 * BRANCHING * effort));
        if reach == 0 {
            self.separate(0, u64::MAX, context);
            if self.parts.is_some() {
                return ControlFlow::Continue(true);
            }
        }
        let assistance = context.assist(effort)?;
        if let Some(root) = assistance.bounded {
            self.raise([root.bound(), root.bound_to_precision()]);
        }
        self.unless_proved(context)?;
        if assistance.is_unfinished && reach < ASSISTED_ROUNDS {
            return ControlFlow::Continue(true);
        }
        for _ in 0..PASSES {
            let before = context.history().len();
            for root in context.root().neighbourhoods(context.best(), reach) {
                context.in_time()?;
                Self::search_near(root, most, context);
            }
            if context.history().len() == before {
                break;
            }
        }
        if reach > 0 {
            self.refine(most, context);
        }
        self.unless_proved(context)?;
        if reach > 0 {
            self.separate(reach, most, context);
        }
        ControlFlow::Continue(
            reach == 0 || assistance.is_unfinished || context.history().len() > improvements,
        )
    }

    fn separate(&mut self, reach: usize, most: u64, context: &mut Context<N>) {
        self.parts = Parts::new(context.root().separate(context.best(), reach), most, context);
    }

    /// Searches inside the best polydisc, past the precision, if only the precision may stand in the way of a proof.
    ///
    /// Among the polydiscs of one radius, a norm is least where its zeros are most singular. That place can be hard
    /// to find, or to rule out, while a smaller polydisc around any zero beats it.
    fn refine(&self, most: u64, context: &mut Context<N>) -> Option<()> {
        let bound = self.bound_to_precision().filter(|_| !context.has_tolerance())?;
        (!context.is_proved_by(&bound) && context.is_near(bound.estimate())).then_some(())?;
        Self::search_near(context.root().refine(context.best())?, most, context)
    }

    /// Searches briefly from another root, and offers the best with the coordinates that were found there.
    fn search_near(root: N, most: u64, context: &mut Context<N>) -> Option<()> {
        let guess = root.combine(&[context.best()]);
        let method = Self { until_round: None, ..Self::default() };
        let mut near = Search::nested(method, root, guess.as_ref(), context)?.evaluations(most);
        let improvements = near.context().history().len();
        while near.step_within(context).is_continue() {}
        (near.context().history().len() > improvements).then_some(())?;
        context.offer(&context.root().combine(&[context.best(), near.context().best()])?).continue_value()
    }

    fn raise(&mut self, bounds: [Option<Value>; 2]) {
        for (own, bound) in self.bounds.iter_mut().zip(bounds) {
            *own = bound.filter(|bound| bound > own).unwrap_or_else(|| own.clone());
        }
    }

    fn unless_proved(&self, context: &Context<N>) -> ControlFlow<StopReason> {
        let is_proved = context.is_proved_by(&self.bounds[usize::from(!context.has_tolerance())]);
        match is_proved || !context.can_improve(context.root()) {
            true => ControlFlow::Break(StopReason::Optimal),
            false => ControlFlow::Continue(()),
        }
    }
}

fn highest(bounds: impl IntoIterator<Item = Value>) -> Option<Value> {
    bounds.into_iter().reduce(|a, b| if b > a { b } else { a })
}

impl<N: Node> Optimiser<N> for BranchAndBound<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        let until_round = self.until_round.and(Some(BEFORE_ROUNDS));
        *self = Self { frontier: Frontier::new(context.root().clone()), until_round, ..Self::default() };
        Ok(())
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        // If the parts fail or leave a gap, the search of the whole goes on.
        if let Some(parts) = &mut self.parts {
            match parts.step(context) {
                Some(flow) if parts.are_open() => return flow,
                Some(flow) => {
                    let bounds = [
                        Some(parts.lower_bound()),
                        (!context.has_tolerance()).then(|| parts.bound_to_precision()),
                    ];
                    self.raise(bounds);
                    self.parts = None;
                    flow?;
                    return self.unless_proved(context);
                }
                None => self.parts = None,
            }
        }
        let (before, improvements) = (context.evaluations(), context.history().len());
        let flow = self.frontier.step_by_bound(context, Cover::Cells);
        let Some(left) = &mut self.until_round else { return flow };
        *left = left.saturating_sub(
            (context.evaluations() - before) as usize * context.root().work().max(LEAST_WORK),
        );
        match flow {
            ControlFlow::Continue(()) if *left == 0 && context.can_improve(context.root()) => {
                self.round(context).map_continue(drop)
            }
            ControlFlow::Continue(()) if self.rounds > 0 && context.history().len() > improvements => {
                self.unless_proved(context)
            }
            ControlFlow::Break(StopReason::Converged) if self.rounds < LAST_RESORTS => {
                let bound =
                    if context.has_tolerance() { self.lower_bound() } else { self.bound_to_precision() };
                let is_open = bound.is_none_or(|bound| !context.is_proved_by(&bound));
                if is_open && self.round(context)? { ControlFlow::Continue(()) } else { flow }
            }
            _ => flow,
        }
    }

    fn lower_bound(&self) -> Option<Value> {
        highest(
            [self.frontier.lower_bound(), self.bounds[0].clone()]
                .into_iter()
                .chain(self.parts.iter().map(Parts::lower_bound)),
        )
    }

    fn bound_to_precision(&self) -> Option<Value> {
        let parts = self.parts.iter().map(Parts::bound_to_precision);
        highest([self.frontier.bound_to_precision(), self.bounds[1].clone()].into_iter().chain(parts))
    }
}

impl<N: Node> fmt::Debug for BranchAndBound<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BranchAndBound").finish_non_exhaustive()
    }
}
