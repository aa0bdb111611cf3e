//! Deterministic optimistic optimisation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Context, Frontier, Optimiser, StopReason};
use crate::error::{Result, at_least_one};
use crate::objective::{Estimate, Node, Value};

/// Deterministic optimistic optimisation: always expands the polydisc that could hold the least value.
///
/// That least value is the objective's lower bound where it gives one, and then the search proves its answer if it runs
/// to the end. Otherwise it is the value less [`delta`](Self::delta) of the depth. Ties go to the lesser value,
/// then to the smaller polydisc.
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
}

impl<N> Default for Doo<N> {
    fn default() -> Self {
        Self { degree: 1, delta: None, frontier: Frontier::default() }
    }
}

impl<N> Doo<N> {
    /// A branching degree of 1, and a δ of zero.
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
        at_least_one("branching degree", self.degree)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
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
