//! Shrinking the best polydisc past the precision, where that is the cheaper way to beat all that stop at it.
//!
//! Among the polydiscs of one radius, a norm is least where its zeros are most singular. That place can be hard to
//! find, or to rule out, while a smaller polydisc around any zero beats it.

use std::ops::ControlFlow;

use super::frontier::Frontier;
use super::{Context, StopReason};
use crate::budget::Budget;
use crate::field::{LocalField, Valuation};
use crate::objective::{Cover, ExpressionNode, Node, Objective};
use crate::space::Polydiscs;

/// The evaluations that a search gets to finish by itself.
const FIRST_TRY: u64 = 512;

#[derive(Clone, Debug, Default)]
pub struct Deepening {
    /// The evaluations at which it was last considered.
    last: u64,
}

impl Deepening {
    /// A step of branch and bound. Each time that its evaluations have doubled, and when it ends with no proof, it
    /// tries smaller polydiscs inside the best.
    pub fn step<K: LocalField>(
        &mut self,
        frontier: &mut Frontier<ExpressionNode<K>>,
        context: &mut Context<ExpressionNode<K>>,
    ) -> ControlFlow<StopReason> {
        let flow = frontier.step_by_bound(context);
        let is_due = match flow {
            ControlFlow::Continue(()) => context.evaluations >= FIRST_TRY.max(2 * self.last),
            ControlFlow::Break(stop) => stop == StopReason::Converged,
        };
        if !is_due || context.has_tolerance() {
            return flow;
        }
        self.last = context.evaluations;
        let bound = frontier.bound_to_precision();
        if context.is_proved_by(&bound) || !context.is_near(bound.estimate()) {
            return flow;
        }
        let improvements = context.history.len();
        if let Some(deeper) = deeper(context) {
            context.offer(Ok(deeper))?;
        }
        if context.history.len() > improvements { ControlFlow::Continue(()) } else { flow }
    }
}

/// The best that a short search finds inside the best polydisc, with twice its digits.
fn deeper<K: LocalField>(context: &mut Context<ExpressionNode<K>>) -> Option<ExpressionNode<K>> {
    let (objective, space) = context.root().setting();
    let start = context.best().polydisc();
    let finite = |digits: &Valuation| digits.steps(1);
    let digits = start.digits().iter().filter_map(finite).max()?.max(space.precision);
    // No norm falls further than its degree times the digits that the radii shrink by.
    let widest = space.start.digits().iter().filter_map(finite).min()?.min(0);
    let enough = i64::from(objective.degree()).saturating_mul(space.precision - widest);
    (digits < enough && context.remaining() > 2).then_some(())?;
    let space = Polydiscs { start, precision: 2 * digits, ..*space };
    space.start.field().check_digits(space.precision as f64).ok()?;
    let root = objective.root(&space).ok()?;
    context.evaluations += 1;

    let (mut frontier, mut inner) =
        (Frontier::new(root.clone()), Context::new(root, Budget::unlimited(), context.memory));
    inner.cover = Cover::Cells;
    context.lend(&mut inner, context.evaluations.max(FIRST_TRY), |inner| {
        while inner.budget.has_time()
            && inner.can_improve(inner.root())
            && frontier.step_by_bound(inner).is_continue()
        {}
    });
    context.root().evaluate(inner.best().polydisc()).ok()
}
