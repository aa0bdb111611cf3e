//! The services that an optimiser uses: counted expansions, the best so far, and randomness.

use std::cmp::Ordering;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use rand::{Rng, SeedableRng};

use super::{Improvement, StopReason};
use crate::arith::Random;
use crate::budget::Budget;
use crate::objective::{Assistance, Cover, Estimate, Expansion, Node, Real, Split, Value};
use crate::parallel;

const DEFAULT_EVALUATIONS: u64 = 1_000_000;
const DEFAULT_MEMORY: usize = 128 << 20;

/// No expansion lists more children than this, whatever its branching degree.
const MOST_CHILDREN: u64 = 1 << 16;

/// Nodes with more [`Node::work`] than this are expanded in batches.
const COSTLY: usize = 2_000;
const LARGEST_BATCH: usize = 32;

/// Nodes with less [`Node::work`] than this between them are not worth handing to other threads.
const HAND_OFF: usize = 50_000;

/// The least tolerance for a float value, in units of its rounding error.
const ROUNDING_MARGIN: f64 = 16.0;

/// The children of a node, and how its expansion ended.
type Expanded<N> = (Vec<N>, Result<Expansion, <N as Node>::Error>);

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

/// How to expand a node. A number converts to it as the degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branching {
    /// How many coordinates to shrink, if that many can be.
    pub degree: usize,
    /// Which of the [`Expansion::choices`] of coordinates to take, or `None` for the node's own preference.
    pub choice: Option<usize>,
    /// What the children have to cover.
    pub cover: Cover,
}

impl From<usize> for Branching {
    fn from(degree: usize) -> Self {
        Self { degree, choice: None, cover: Cover::Minimum }
    }
}

impl From<Cover> for Branching {
    fn from(cover: Cover) -> Self {
        Self { cover, ..1.into() }
    }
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

    /// Evaluates the children of a node, and appends them to `children`. Breaks if the budget has run out or an
    /// evaluation fails.
    #[inline]
    pub fn expand(
        &mut self,
        node: &N,
        branching: impl Into<Branching>,
        children: &mut Vec<N>,
    ) -> ControlFlow<StopReason, Expansion> {
        let (seed, before) = (self.rng.next_u64(), children.len());
        let result = node.expand(&mut self.split(branching.into(), 1, seed)?, children);
        self.record(&children[before..], std::iter::empty(), result)
    }

    /// As [`expand`](Self::expand), along each choice of coordinates in turn. It is complete if any of them is.
    pub fn expand_every_way(
        &mut self,
        node: &N,
        degree: usize,
        children: &mut Vec<N>,
    ) -> ControlFlow<StopReason, Expansion> {
        let along = |choice| Branching { choice: Some(choice), ..degree.into() };
        let mut first = self.expand(node, along(0), children)?;
        for choice in 1..first.choices {
            self.in_time()?;
            first.complete |= self.expand(node, along(choice), children)?.complete;
        }
        ControlFlow::Continue(first)
    }

    /// Expands each node, and appends all their children in order. After each, `report` gets its place, the number
    /// of its children and whether they are complete.
    ///
    /// Costly nodes are shared among threads, with results that do not depend on how many there are. See
    /// [`batch_size`](Self::batch_size) for how many to pass.
    pub fn expand_all(
        &mut self,
        nodes: &[N],
        branching: impl Into<Branching>,
        children: &mut Vec<N>,
        mut report: impl FnMut(&Self, usize, usize, bool),
    ) -> ControlFlow<StopReason> {
        let branching = branching.into();
        let expanded = self.expand_side_by_side(nodes, branching)?;
        let mut values = self.close_values(expanded.iter().flat_map(|(own, _)| own)).into_iter();
        let mut expanded = expanded.into_iter();
        for (place, node) in nodes.iter().enumerate() {
            let before = children.len();
            let expansion = match expanded.next() {
                Some((own, result)) => {
                    children.extend(own);
                    self.record(&children[before..], &mut values, result)?
                }
                None if place == 0 => self.expand(node, branching, children)?,
                None => {
                    self.in_time()?;
                    self.expand(node, branching, children)?
                }
            };
            report(self, place, children.len() - before, expansion.complete);
        }
        ControlFlow::Continue(())
    }

    /// Expands the nodes on several threads, with an equal share of the budget each, or none if that does not pay.
    #[inline]
    fn expand_side_by_side(
        &mut self,
        nodes: &[N],
        branching: Branching,
    ) -> ControlFlow<StopReason, Vec<Expanded<N>>> {
        if nodes.len() < 2
            || nodes.len() > self.affordable()
            || !self.is_heavy && nodes.iter().map(N::work).sum::<usize>() < HAND_OFF
        {
            return ControlFlow::Continue(Vec::new());
        }
        let (seeds, mut jobs) = (Vec::from_iter(nodes.iter().map(|_| self.rng.next_u64())), Vec::new());
        for (node, seed) in nodes.iter().zip(seeds) {
            jobs.push((node, self.split(branching, nodes.len() as u64, seed)?));
        }
        ControlFlow::Continue(parallel::map_owned(jobs, |(node, mut split)| {
            let mut children = Vec::new();
            let result = match split.budget.has_time() {
                true => node.expand(&mut split, &mut children),
                false => Ok(Expansion { complete: false, choices: 1 }),
            };
            (children, result)
        }))
    }

    /// How many expansions as large as any so far the budget still allows.
    fn affordable(&self) -> usize {
        (self.remaining() / self.most_children).try_into().unwrap_or(usize::MAX)
    }

    /// How many nodes like this one to expand at a time, so that threads can share them. A batch runs ahead of
    /// what the search knows, so it grows only as the search proves to be long.
    #[inline]
    pub fn batch_size(&self, node: &N) -> usize {
        if node.work() <= COSTLY {
            return 1;
        }
        let expansions = self.evaluations / self.most_children;
        (1 + expansions as usize / 8).min(LARGEST_BATCH).min(self.affordable()).max(1)
    }

    #[inline]
    fn split(&self, branching: Branching, shares: u64, seed: u64) -> ControlFlow<StopReason, Split<'_>> {
        let (Branching { degree, choice, cover }, rng) = (branching, Random::seed_from_u64(seed));
        let (budget, ceiling) = (&self.budget, self.best.estimate());
        match (self.remaining() / shares).min(MOST_CHILDREN) as usize {
            0 => ControlFlow::Break(StopReason::Evaluations),
            limit => ControlFlow::Continue(Split { degree, choice, cover, budget, limit, ceiling, rng }),
        }
    }

    /// Lets the root [assist](Node::assist), and counts what it finds.
    pub fn assist(&mut self, effort: usize) -> ControlFlow<StopReason, Assistance<N>> {
        let (seed, mut found) = (self.rng.next_u64(), Vec::new());
        let result = self.root.assist(effort, &mut self.split(Cover::Cells.into(), 1, seed)?, &mut found);
        self.record(&found, std::iter::empty(), result)
    }

    fn record<T>(
        &mut self,
        children: &[N],
        mut values: impl Iterator<Item = OnceLock<Value>>,
        result: Result<T, N::Error>,
    ) -> ControlFlow<StopReason, T> {
        self.most_children = self.most_children.max(children.len() as u64);
        children.iter().for_each(|child| self.consider(child, values.next().unwrap_or_default()));
        self.unless_failed(result)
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

    pub(super) fn set_tolerance(&mut self, tolerance: Value) {
        (self.tolerance, self.target) = (Some(tolerance), OnceLock::new());
    }

    /// Whether the user set a tolerance. If not, the best has to match every polydisc down to the precision.
    pub fn has_tolerance(&self) -> bool {
        self.tolerance.is_some()
    }

    /// How far above a bound the best may be: the user's tolerance or zero, and at least the rounding error.
    pub fn tolerance(&self) -> Value {
        let stated = self.tolerance.clone().unwrap_or_else(Value::zero);
        self.rounding().map(Value::from).filter(|rounding| *rounding > stated).unwrap_or(stated)
    }

    /// A generous bound on the rounding error of the best value, if it is a float.
    fn rounding(&self) -> Option<Estimate> {
        let best = self.best.estimate();
        best.is_float().then(|| best.uncertainty() * ROUNDING_MARGIN.into())
    }

    /// The higher of the root's bound and an optimiser's `own` for what beats the best.
    pub(super) fn highest(&self, root: Option<Value>, own: Option<Value>) -> Option<Value> {
        let best = self.best_value().clone().rounded_down();
        let own = own.map(|bound| if bound < best { bound } else { best });
        root.into_iter().chain(own).reduce(|a, b| if b > a { b } else { a })
    }

    /// Whether a lower bound shows that the best is within the tolerance.
    pub fn is_proved_by(&self, bound: &Value) -> bool {
        let best = self.best_value().clone().rounded_up();
        best <= *bound || best.minus(bound).rounded_up() <= self.tolerance()
    }

    /// Whether the node's region may hold a polydisc that beats the best: by more than the tolerance or, if there is
    /// none, with radii that stop at the precision.
    #[inline]
    pub fn can_improve(&self, node: &N) -> bool {
        self.can_improve_by(node, || node.bound(), || node.bound_to_precision())
    }

    /// A test for whether the node at a place in a list [can improve](Self::can_improve). Threads share any costly
    /// exact bounds beforehand.
    #[inline]
    pub fn can_improve_among(&self, nodes: &[N]) -> impl Fn(usize, &N) -> bool + use<'_, N> {
        let known =
            if self.is_heavy && nodes.len() > 1 { self.judge_side_by_side(nodes) } else { Vec::new() };
        move |place, node| known.get(place).copied().unwrap_or_else(|| self.can_improve(node))
    }

    /// Whether each node can improve, or nothing if there are no exact bounds to share.
    fn judge_side_by_side(&self, nodes: &[N]) -> Vec<bool> {
        let wanted = |node| {
            let (mut bound, mut to_precision) = (false, false);
            let note = |wanted: &mut bool| {
                *wanted = true;
                None
            };
            self.can_improve_by(node, || note(&mut bound), || note(&mut to_precision));
            (node, bound, to_precision)
        };
        let jobs: Vec<_> = nodes.iter().map(wanted).collect();
        if jobs.iter().filter(|job| job.1 || job.2).count() < 2 {
            return Vec::new();
        }
        let bounds = parallel::map(&jobs, |&(node, bound, to_precision)| {
            (bound.then(|| node.bound()).flatten(), to_precision.then(|| node.bound_to_precision()).flatten())
        });
        nodes
            .iter()
            .zip(bounds)
            .map(|(node, bounds)| self.can_improve_by(node, || bounds.0, || bounds.1))
            .collect()
    }

    #[inline]
    fn can_improve_by(
        &self,
        node: &N,
        exact: impl FnOnce() -> Option<Value>,
        to_precision: impl FnOnce() -> Option<Value>,
    ) -> bool {
        let Some(bound) = node.bound_estimate() else { return true };
        let is_open = |bound: Option<Value>| bound.is_none_or(|bound| !self.is_proved_by(&bound));
        let is_below = self.target().compare(bound).map_or_else(|| is_open(exact()), Ordering::is_gt);
        is_below && (self.has_tolerance() || !self.is_near(bound) || is_open(to_precision()))
    }

    /// The exact values that it will take to find the least of some nodes, where threads can share them. Nodes past
    /// the end of the list have none.
    pub fn close_values<'a>(&self, nodes: impl Iterator<Item = &'a N>) -> Vec<OnceLock<Value>>
    where
        N: 'a,
    {
        if !self.is_heavy {
            return Vec::new();
        }
        let mut least = self.best.estimate();
        let is_close = |node: &'a N| {
            let order = node.estimate().compare(least);
            least = if order == Some(Ordering::Less) { node.estimate() } else { least };
            (order.is_none() && !least.is_float() && !node.ties_with(&self.best)).then_some(node)
        };
        let close: Vec<_> = nodes.map(is_close).collect();
        if close.iter().flatten().count() < 2 {
            return Vec::new();
        }
        let values = parallel::map(&close, |node| node.map(N::value));
        values.into_iter().map(|value| value.map_or_else(OnceLock::new, OnceLock::from)).collect()
    }

    /// Whether the node's [`outlook`](Node::outlook), if it has one, is below the best value.
    #[inline]
    pub fn is_promising(&self, node: &N) -> bool {
        let best = || self.best.estimate() - self.rounding().unwrap_or_default();
        node.outlook().is_none_or(|outlook| match outlook.compare(best()) {
            Some(order) => order == Ordering::Less,
            // Too close to tell, so it is enough that an exact value is still falling.
            None => !outlook.is_float() && (node.estimate() - outlook).rank() > 0,
        })
    }

    /// Whether the precision alone may be what keeps a bound below the best.
    pub fn is_near(&self, bound: Estimate) -> bool {
        let resolution = *self.resolution.get_or_init(|| self.root.resolution().estimate());
        self.target().compare(bound + resolution) != Some(Ordering::Greater)
    }

    #[inline]
    fn target(&self) -> Estimate {
        *self.target.get_or_init(|| {
            let stated = self.tolerance.as_ref().map_or_else(Estimate::default, Value::estimate);
            self.best.estimate() - self.rounding().map_or(stated, |rounding| stated.larger(rounding))
        })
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
