//! Steepest descent along the edges of the tree.

mod directions;
mod line;

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Context, Optimiser, StopReason};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::LocalField;
use crate::geometry::{Expanded, Metric};
use crate::objective::{ExpressionNode, Node};
use crate::sort::Arrange;
use line::Line;

/// Steepest descent with exact line search, for an [`Expression`](crate::Expression) and a prime of any size.
///
/// It weighs the directions in which some norm falls, and each in which one coordinate grows, by their derivatives
/// in the valuative metric. Along the steepest it moves to the first local minimum, or to the next vertex. In a space
/// without [`real_radii`](crate::Polydiscs::real_radii) it moves from vertex to vertex. It stops where no direction
/// leads down, which need not be the least value.
///
/// ```
/// use polydisc::{Expression, GradientDescent, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|T|^2 - |T|".parse()?;
/// let space = Polydiscs::unit(&Qp::new(3)?, 1).real_radii();
/// let outcome = GradientDescent::new().minimise(&space, &objective)?;
/// assert!((outcome.value.to_f64() + 0.25).abs() < 1e-14);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GradientDescent;

impl GradientDescent {
    /// It has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl<K: LocalField> Optimiser<ExpressionNode<K>> for GradientDescent {
    fn start(&mut self, context: &mut Context<ExpressionNode<K>>) -> Result<()> {
        if context.root().setting().1.points {
            return Err(Error::Setting("gradient descent moves radii, so it cannot search points".into()));
        }
        Ok(())
    }

    /// The walk stands on the best polydisc, so it needs no state of its own.
    fn step(&mut self, context: &mut Context<ExpressionNode<K>>) -> ControlFlow<StopReason> {
        precompiled!(GradientDescent::descend, fn(&mut Context<ExpressionNode<K>>) -> ControlFlow<StopReason>)(
            context,
        )
    }
}

impl GradientDescent {
    fn descend<K: LocalField>(context: &mut Context<ExpressionNode<K>>) -> ControlFlow<StopReason> {
        let (from, improvements) = (context.best().clone(), context.history().len());
        let (objective, space) = from.setting();
        let base = from.polydisc();
        let mut descents = Vec::new();
        let here = context.unless_failed(Expanded::new(objective, base.field(), &base.centre()))?;
        let mut rng = context.rng().clone();
        let promising = directions::promising(&here, space, &base, &mut rng, context.budget());
        *context.rng() = rng;
        for direction in promising {
            context.in_time()?;
            let expanded = here.around(&direction.centre());
            let slope = context
                .unless_failed(expanded.derivative(&base.digits(), &direction.headings, Metric::Valuative))?
                .estimate();
            if slope.compare(0.0.into()) == Some(Ordering::Less) {
                descents.push((slope.rank(), Line::new(expanded, direction, space)));
            }
        }
        descents.arrange_by_key(|descent| descent.0);
        for (_, line) in descents {
            let end = line.minimum(space.real_radii).and_then(|end| context.root().evaluate(end));
            let end = context.unless_failed(end)?;
            context.offer(&end)?;
            if context.history().len() > improvements {
                return ControlFlow::Continue(());
            }
        }
        ControlFlow::Break(StopReason::Converged)
    }
}
