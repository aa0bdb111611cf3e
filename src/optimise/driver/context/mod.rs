//! The services that an optimiser uses: counted expansions, the best so far, and randomness.

mod expand;
mod prune;

pub use expand::Branching;

use std::cmp::Ordering;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use rand::SeedableRng;

use super::{Improvement, StopReason};
use crate::arith::Random;
use crate::budget::Budget;
use crate::objective::{Estimate, Node, Value};

const DEFAULT_EVALUATIONS: u64 = 1_000_000;
const DEFAULT_MEMORY: usize = 128 << 20;

/// Nodes with less [`Node::work`] than this between them are not worth handing to other threads.
const HAND_OFF: usize = 50_000;

/// What an [`Optimiser`](crate::Optimiser) works through. It counts evaluations against the budget and keeps the
/// best node, so a method only has to decide what to expand.
///
/// ```
/// use std::ops::ControlFlow;
/// use polydisc::{Context, Node, Optimiser, Polydiscs, Polynomial, Qp, StopReason};
///
/// struct DepthFirst<N>(Vec<N>);
///
/// impl<N: Node> Optimiser<N> for DepthFirst<N> {
///     fn start(&mut self, context: &mut Context<N>) -> polydisc::Result<()> {
///         self.0 = vec![context.root().clone()];
///         Ok(())
///     }
///
///     fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
///         let Some(node) = self.0.pop() else { return ControlFlow::Break(StopReason::Converged) };
///         context.expand(&node, 1, &mut self.0).map_continue(drop)
///     }
/// }
///
/// let objective = "T^2 - 2".parse::<Polynomial>()?.abs();
/// assert!(DepthFirst(vec![]).minimise(&Polydiscs::unit(&Qp::new(7)?, 1), &objective)?.is_optimal());
/// # Ok::<(), polydisc::Error>(())
/// ```
pub struct Context<N: Node> {
    root: N,
    best: N,
    /// Exact values are slow, so they are worked out only when estimates cannot tell.
    best_value: OnceLock<Value>,
    tolerance: Option<Value>,
    /// The best value less the tolerance, or less its rounding error.
    target: OnceLock<Estimate>,
    resolution: OnceLock<Estimate>,
    /// The most children that one expansion has had.
    most_children: u64,
    /// Whether exact values and bounds are worth handing to other threads. They take in every term, open or not.
    is_heavy: bool,
    pub(super) evaluations: u64,
    pub(super) budget: Budget<'static>,
    pub(super) memory: usize,
    pub(super) rng: Random,
    pub(super) history: Vec<Improvement>,
    pub(super) failure: Option<N::Error>,
}

impl<N: Node> Context<N> {
    pub(super) fn new(root: N, budget: Budget<'static>) -> Self {
        Self {
            history: vec![Improvement { evaluations: 1, value: root.estimate() }],
            best: root.clone(),
            is_heavy: root.work() > HAND_OFF,
            root,
            best_value: OnceLock::new(),
            tolerance: None,
            target: OnceLock::new(),
            resolution: OnceLock::new(),
            most_children: 1,
            evaluations: 1,
            budget,
            memory: DEFAULT_MEMORY,
            rng: Random::seed_from_u64(0),
            failure: None,
        }
    }

    /// The evaluated start.
    pub fn root(&self) -> &N {
        &self.root
    }

    /// The node with the least value so far. Among equals it is the first.
    pub fn best(&self) -> &N {
        &self.best
    }

    /// Its value, which is worked out once.
    pub fn best_value(&self) -> &Value {
        self.best_value.get_or_init(|| self.best.value())
    }

    /// How the best value has fallen, from that of the start.
    pub fn history(&self) -> &[Improvement] {
        &self.history
    }

    /// The search's seeded source of randomness.
    pub fn rng(&mut self) -> &mut Random {
        &mut self.rng
    }

    /// The evaluations so far.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The evaluations that the budget still allows.
    #[inline]
    pub fn remaining(&self) -> u64 {
        let limits = &self.budget.limits;
        let usual = if limits.time.is_some() { u64::MAX } else { DEFAULT_EVALUATIONS };
        limits.evaluations.unwrap_or(usual).saturating_sub(self.evaluations)
    }

    /// Breaks after the time limit or a cancellation. The driver asks between steps, so only a long step has to.
    pub fn in_time(&self) -> ControlFlow<StopReason> {
        StopReason::interruption(&self.budget).map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }

    /// The bytes that the search may hold.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Whether `bytes` of the optimiser's own, with `nodes` nodes among them, are past the memory budget.
    pub fn is_over_memory(&self, bytes: usize, nodes: usize) -> bool {
        bytes + self.best.heap_size(nodes) > self.memory
    }

    /// Counts a node that the optimiser evaluated by itself, and keeps it if it is the best.
    pub fn offer(&mut self, node: &N) -> ControlFlow<StopReason> {
        if self.remaining() == 0 {
            return ControlFlow::Break(StopReason::Evaluations);
        }
        self.consider(node, OnceLock::new());
        ControlFlow::Continue(())
    }

    /// Stops the search with the error of an evaluation that the optimiser made by itself.
    pub fn unless_failed<T>(&mut self, result: Result<T, N::Error>) -> ControlFlow<StopReason, T> {
        match result {
            Ok(value) => ControlFlow::Continue(value),
            Err(error) => {
                self.failure = Some(error);
                ControlFlow::Break(StopReason::Failed)
            }
        }
    }

    #[inline]
    fn consider(&mut self, node: &N, value: OnceLock<Value>) {
        self.evaluations += 1;
        let exactly = || value.get_or_init(|| node.value()).partial_cmp(self.best_value());
        if node.compare(&self.best, exactly) == Ordering::Less {
            (self.best, self.best_value, self.target) = (node.clone(), value, OnceLock::new());
            self.history.push(Improvement { evaluations: self.evaluations, value: node.estimate() });
        }
    }

    /// Starts again from the root as the best.
    pub(super) fn forget_best(&mut self) {
        (self.best, self.best_value, self.target) = (self.root.clone(), OnceLock::new(), OnceLock::new());
    }

    /// The budget itself, for algebra that looks at it from inside.
    pub(crate) fn budget(&self) -> &Budget<'static> {
        &self.budget
    }
}

impl<N: Node> fmt::Debug for Context<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("evaluations", &self.evaluations)
            .field("best", self.best_value())
            .finish_non_exhaustive()
    }
}
