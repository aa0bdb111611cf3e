//! The services that an optimiser uses: counted expansions, the best so far, and randomness.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::fmt;
use std::ops::ControlFlow;

use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::parts::Parts;
use super::{Improvement, StopReason};
use crate::arith::Random;
use crate::budget::Budget;
use crate::objective::{Cover, Estimate, Expansion, Node, Real, Split, Value};

/// No expansion lists more children than this, whatever its branching degree.
const MOST_CHILDREN: u64 = 1 << 16;

/// Nodes with more [`Node::work`] than this are expanded in batches.
const COSTLY: usize = 2_000;
const LARGEST_BATCH: usize = 32;

/// Nodes with less [`Node::work`] than this between them are not worth handing to other threads.
const HAND_OFF: usize = 50_000;

/// The least tolerance for a float value, in units of its rounding error.
const ROUNDING_MARGIN: f64 = 16.0;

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
    best_value: OnceCell<Value>,
    /// The tolerance that the user set.
    tolerance: Option<Value>,
    /// The best value less the tolerance, or less its rounding error.
    target: OnceCell<Estimate>,
    resolution: OnceCell<Estimate>,
    largest_brood: u64,
    pub(super) evaluations: u64,
    /// The limit on evaluations, or its default. One thread counts them, so the budget need not.
    pub(super) most_evaluations: u64,
    pub(super) cover: Cover,
    pub(super) budget: Budget<'static>,
    pub(super) memory: usize,
    pub(super) rng: Random,
    pub(super) history: Vec<Improvement>,
    pub(super) failure: Option<N::Error>,
    /// The searches of the parts of a separable objective, which share this one's budgets.
    pub(super) parts: Option<Box<Parts<N>>>,
}

impl<N: Node> Context<N> {
    pub(super) fn new(root: N, budget: Budget<'static>, memory: usize) -> Self {
        Self {
            history: vec![Improvement { evaluations: 1, value: root.estimate() }],
            best: root.clone(),
            root,
            best_value: OnceCell::new(),
            tolerance: None,
            resolution: OnceCell::new(),
            target: OnceCell::new(),
            largest_brood: 1,
            evaluations: 1,
            most_evaluations: u64::MAX,
            cover: Cover::Minimum,
            budget,
            memory,
            rng: Random::seed_from_u64(0),
            failure: None,
            parts: None,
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

    /// The search's seeded source of randomness.
    pub fn rng(&mut self) -> &mut Random {
        &mut self.rng
    }

    /// Whether `bytes` of the optimiser's own, with `nodes` nodes among them, are past the memory budget.
    pub fn is_over_memory(&self, bytes: usize, nodes: usize) -> bool {
        bytes + self.best.heap_size(nodes) > self.memory
    }

    /// Evaluates the children of a node along up to `degree` coordinates, and appends them to `children`.
    /// Breaks if the budget has run out or an evaluation fails.
    pub fn expand(
        &mut self,
        node: &N,
        degree: usize,
        children: &mut Vec<N>,
    ) -> ControlFlow<StopReason, Expansion> {
        self.expand_by(node, degree, None, children)
    }

    /// As [`expand`](Self::expand), along each choice of coordinates in turn. It is complete if any of them is.
    pub fn expand_every_way(
        &mut self,
        node: &N,
        degree: usize,
        children: &mut Vec<N>,
    ) -> ControlFlow<StopReason, Expansion> {
        let mut first = self.expand_by(node, degree, Some(0), children)?;
        for choice in 1..first.choices {
            self.in_time()?;
            first.complete |= self.expand_by(node, degree, Some(choice), children)?.complete;
        }
        ControlFlow::Continue(first)
    }

    fn expand_by(
        &mut self,
        node: &N,
        degree: usize,
        choice: Option<usize>,
        children: &mut Vec<N>,
    ) -> ControlFlow<StopReason, Expansion> {
        let (seed, before) = (self.rng.next_u64(), children.len());
        let mut split = Split { choice, ..self.split(degree, 1, seed)? };
        let result = node.expand(&mut split, children);
        self.record(&children[before..], result)
    }

    /// Expands each node, and reports its place, the number of its children and whether they are complete. Costly
    /// nodes take several threads, with an equal share of the budget each.
    pub(super) fn expand_all(
        &mut self,
        nodes: &[N],
        degree: usize,
        children: &mut Vec<N>,
        mut report: impl FnMut(&Self, usize, usize, bool),
    ) -> ControlFlow<StopReason> {
        if nodes.len() < 2
            || nodes.len() > self.affordable()
            || nodes.iter().map(N::work).sum::<usize>() < HAND_OFF
        {
            for (place, node) in nodes.iter().enumerate() {
                if place > 0 {
                    self.in_time()?;
                }
                let before = children.len();
                let complete = self.expand(node, degree, children)?.complete;
                report(self, place, children.len() - before, complete);
            }
            return ControlFlow::Continue(());
        }
        let mut jobs = Vec::with_capacity(nodes.len());
        let seeds: Vec<_> = nodes.iter().map(|_| self.rng.next_u64()).collect();
        for (node, seed) in nodes.iter().zip(seeds) {
            jobs.push((node, self.split(degree, nodes.len() as u64, seed)?));
        }
        let expand = |(node, mut split): (&N, Split)| {
            let mut brood = Vec::new();
            let result = match split.budget.has_time() {
                true => node.expand(&mut split, &mut brood),
                false => Ok(Expansion { complete: false, choices: 1 }),
            };
            (brood, result)
        };
        let broods: Vec<_> = jobs.into_par_iter().with_max_len(1).map(expand).collect();
        for (place, (brood, result)) in broods.into_iter().enumerate() {
            let complete = self.record(&brood, result)?.complete;
            report(self, place, brood.len(), complete);
            children.extend(brood);
        }
        ControlFlow::Continue(())
    }

    /// Works on another search with this one's budget: at most `most` evaluations, and never the last, which is for
    /// taking over what was found.
    pub(super) fn lend<T>(&mut self, other: &mut Self, most: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let spent = other.evaluations;
        other.most_evaluations = spent.saturating_add(self.remaining().saturating_sub(1).min(most));
        std::mem::swap(&mut other.budget, &mut self.budget);
        let result = work(other);
        std::mem::swap(&mut other.budget, &mut self.budget);
        self.evaluations += other.evaluations - spent;
        result
    }

    /// Breaks after the time limit or a cancellation, in a step that expands several times.
    pub(super) fn in_time(&self) -> ControlFlow<StopReason> {
        StopReason::interruption(&self.budget).map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }

    /// How many expansions as large as any so far the budget still allows.
    fn affordable(&self) -> usize {
        (self.remaining() / self.largest_brood).try_into().unwrap_or(usize::MAX)
    }

    /// How many nodes like this one to expand at a time, so that threads can share them. A batch runs ahead of
    /// what the search knows, so it grows only as the search proves to be long.
    #[inline]
    pub(super) fn batch_size(&self, node: &N) -> usize {
        if node.work() <= COSTLY {
            return 1;
        }
        let expansions = self.evaluations / self.largest_brood;
        (1 + expansions as usize / 8).min(LARGEST_BATCH).min(self.affordable()).max(1)
    }

    pub(super) fn remaining(&self) -> u64 {
        self.most_evaluations.saturating_sub(self.evaluations)
    }

    #[inline]
    fn split(&self, degree: usize, shares: u64, seed: u64) -> ControlFlow<StopReason, Split<'_>> {
        let limit = (self.remaining() / shares).min(MOST_CHILDREN) as usize;
        if limit == 0 {
            return ControlFlow::Break(StopReason::Evaluations);
        }
        ControlFlow::Continue(Split {
            degree,
            choice: None,
            cover: self.cover,
            budget: &self.budget,
            limit,
            rng: Random::seed_from_u64(seed),
        })
    }

    fn record(
        &mut self,
        children: &[N],
        result: Result<Expansion, N::Error>,
    ) -> ControlFlow<StopReason, Expansion> {
        self.largest_brood = self.largest_brood.max(children.len() as u64);
        children.iter().for_each(|child| self.consider(child));
        self.unless_failed(result)
    }

    /// Counts a node that the optimiser evaluated by itself.
    pub(super) fn offer(&mut self, node: Result<N, N::Error>) -> ControlFlow<StopReason> {
        if self.remaining() == 0 {
            return ControlFlow::Break(StopReason::Evaluations);
        }
        self.unless_failed(node).map_continue(|node| self.consider(&node))
    }

    pub(super) fn unless_failed<T>(&mut self, result: Result<T, N::Error>) -> ControlFlow<StopReason, T> {
        match result {
            Ok(value) => ControlFlow::Continue(value),
            Err(error) => {
                self.failure = Some(error);
                ControlFlow::Break(StopReason::Failed)
            }
        }
    }

    #[inline]
    fn consider(&mut self, node: &N) {
        self.evaluations += 1;
        let value = OnceCell::new();
        let exactly = || value.get_or_init(|| node.value()).partial_cmp(self.best_value());
        if order(node, &self.best, exactly) == Ordering::Less {
            (self.best, self.best_value, self.target) = (node.clone(), value, OnceCell::new());
            self.history.push(Improvement { evaluations: self.evaluations, value: node.estimate() });
        }
    }

    pub(super) fn best_value(&self) -> &Value {
        self.best_value.get_or_init(|| self.best.value())
    }

    /// Makes `node` the best, even if it is worse, and returns the one that was.
    pub(super) fn replace_best(&mut self, node: N) -> N {
        (self.best_value, self.target) = Default::default();
        std::mem::replace(&mut self.best, node)
    }

    pub(super) fn set_tolerance(&mut self, tolerance: Value) {
        (self.tolerance, self.target) = (Some(tolerance), OnceCell::new());
    }

    /// Whether the user set a tolerance. If not, the best has to match every polydisc down to the precision.
    pub(super) fn has_tolerance(&self) -> bool {
        self.tolerance.is_some()
    }

    /// A generous bound on the rounding error of the best value, if it is a float.
    fn rounding(&self) -> Option<Estimate> {
        let best = self.best.estimate();
        best.is_float().then(|| best.uncertainty() * ROUNDING_MARGIN.into())
    }

    /// How far above a bound the best may be: the user's tolerance or zero, and at least the rounding error.
    pub(super) fn tolerance(&self) -> Value {
        let stated = self.tolerance.clone().unwrap_or_else(Value::zero);
        self.rounding().map(Value::from).filter(|rounding| *rounding > stated).unwrap_or(stated)
    }

    /// The highest lower bound that is known, given the optimiser's `own` for what beats the best.
    pub(super) fn lower_bound(&self, own: Option<Value>) -> Option<Value> {
        let parts = self.parts.as_ref().map(|parts| parts.lower_bound());
        let bound = self.highest(self.root.bound(), own.into_iter().chain(parts));
        bound.filter(|bound| bound.estimate().is_finite() || self.is_proved_by(bound))
    }

    /// The same for the polydiscs whose radii stop at the precision.
    pub(super) fn bound_to_precision(&self, own: Option<Value>) -> Option<Value> {
        let parts = self.parts.as_ref().map(|parts| parts.bound_to_precision());
        let found = self.highest(None, own.into_iter().chain(parts));
        if found.as_ref().is_some_and(|bound| self.is_proved_by(bound)) {
            return found;
        }
        self.highest(self.root.bound_to_precision(), found.into_iter())
    }

    fn highest(&self, root: Option<Value>, found: impl Iterator<Item = Value>) -> Option<Value> {
        let best = self.best_value().clone().rounded_down();
        let found = found.map(|bound| if bound < best { bound } else { best.clone() });
        root.into_iter().chain(found).reduce(|a, b| if b > a { b } else { a })
    }

    /// Whether a lower bound shows that the best is within the tolerance.
    pub(super) fn is_proved_by(&self, bound: &Value) -> bool {
        let best = self.best_value().clone().rounded_up();
        best <= *bound || best.minus(bound).rounded_up() <= self.tolerance()
    }

    /// Whether the node's region may hold a polydisc that beats the best: by more than the tolerance or, if there is
    /// none, with radii that stop at the precision.
    #[inline]
    pub fn can_improve(&self, node: &N) -> bool {
        let Some(bound) = node.bound_estimate() else { return true };
        let is_below = match self.target.get_or_init(|| self.target()).compare(bound) {
            Some(order) => order == Ordering::Greater,
            None => node.bound().is_none_or(|bound| !self.is_proved_by(&bound)),
        };
        is_below && (self.has_tolerance() || self.can_improve_to_precision(node, bound))
    }

    fn can_improve_to_precision(&self, node: &N, bound: Estimate) -> bool {
        !self.is_near(bound) || node.bound_to_precision().is_none_or(|bound| !self.is_proved_by(&bound))
    }

    /// Whether the precision alone may be what keeps a bound below the best.
    pub(super) fn is_near(&self, bound: Estimate) -> bool {
        let resolution = *self.resolution.get_or_init(|| self.root.resolution().estimate());
        let target = *self.target.get_or_init(|| self.target());
        target.compare(bound + resolution) != Some(Ordering::Greater)
    }

    fn target(&self) -> Estimate {
        let stated = self.tolerance.as_ref().map_or_else(Estimate::default, Value::estimate);
        self.best.estimate() - self.rounding().map_or(stated, |rounding| stated.larger(rounding))
    }
}

/// The order of two values by their estimates, or else `exactly`. Floats that are too close to tell are equal.
#[inline]
pub(super) fn order<N: Node>(node: &N, other: &N, exactly: impl FnOnce() -> Option<Ordering>) -> Ordering {
    let (a, b) = (node.estimate(), other.estimate());
    let tie = || if a.is_float() || b.is_float() || node.ties_with(other) { None } else { exactly() };
    a.compare(b).or_else(tie).unwrap_or(Ordering::Equal)
}

impl<N: Node> fmt::Debug for Context<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("evaluations", &self.evaluations)
            .field("best", self.best_value())
            .finish_non_exhaustive()
    }
}
