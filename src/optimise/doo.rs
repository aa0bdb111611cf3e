//! Deterministic optimistic optimisation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Context, Frontier, Optimiser, StopReason};
use crate::error::{Result, at_least_one};
use crate::objective::{Estimate, Node, Value};

/// A search by outlooks spends one evaluation in this many on dives.
const DIVE_SHARE: u64 = 8;

/// Deterministic optimistic optimisation: always expands the polydisc that could hold the least value.
///
/// That least value is the objective's lower bound where it gives one, and then the search proves its answer if it runs
/// to the end. Otherwise it is the value less [`delta`](Self::delta) of the depth or, if that is not set, the
/// node's [`outlook`](Node::outlook). Ties go to the lesser value, then to the smaller polydisc. Outlooks can keep a
/// search near the start for long, so now and then it follows the least children down.
///
/// ```
/// use polydisc::{Doo, Expression, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|y| - |x| - |x + 1|".parse()?;
/// let outcome = Doo::new().minimise(&Polydiscs::unit(&Qp::new(2)?, 2), &objective)?;
/// assert!(outcome.is_optimal());
/// assert_eq!(outcome.lower_bound.unwrap().to_string(), "-2");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Doo<N> {
    degree: usize,
    delta: Option<Arc<dyn Fn(u32) -> f64 + Send + Sync>>,
    frontier: Frontier<N>,
    is_diving: bool,
    /// The evaluations that dives have taken.
    dived: u64,
}

impl<N> Default for Doo<N> {
    fn default() -> Self {
        Self { degree: 1, delta: None, frontier: Frontier::default(), is_diving: false, dived: 0 }
    }
}

impl<N> Doo<N> {
    /// A branching degree of 1, and a δ that is read from the values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many coordinates a step shrinks.
    #[must_use]
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Sets δ(depth): how far the value may still fall below a node that many steps from the start. It orders
    /// the search of an objective with no bound, and proves nothing.
    #[must_use]
    pub fn delta(self, delta: impl Fn(u32) -> f64 + Send + Sync + 'static) -> Self {
        Self { delta: Some(Arc::new(delta)), ..self }
    }
}

impl<N: Node> Optimiser<N> for Doo<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        self.frontier = Frontier::new(context.root().clone());
        (self.is_diving, self.dived) = (false, 0);
        at_least_one("branching degree", self.degree)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        if self.delta.is_none() && context.root().outlook().is_some() {
            let before = context.evaluations();
            let dive = self.is_diving || DIVE_SHARE * self.dived < before;
            self.is_diving = self.frontier.step_by_outlook(context, self.degree, dive)?;
            self.dived += if dive { context.evaluations() - before } else { 0 };
            return ControlFlow::Continue(());
        }
        let delta = |node: &N| Estimate::from(self.delta.as_ref().map_or(0.0, |delta| delta(node.depth())));
        self.frontier.step(context, self.degree, |node| {
            node.bound_estimate().unwrap_or_else(|| node.estimate() - delta(node))
        })
    }

    fn lower_bound(&self) -> Option<Value> {
        Some(self.frontier.lower_bound())
    }

    fn bound_to_precision(&self) -> Option<Value> {
        Some(self.frontier.bound_to_precision())
    }
}

impl<N> fmt::Debug for Doo<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Doo").field("degree", &self.degree).finish_non_exhaustive()
    }
}
