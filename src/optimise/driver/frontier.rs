//! The open nodes of a best-first search, and the bound that the closed ones leave standing.

use std::cmp::{Ordering, Reverse};
use std::ops::ControlFlow;

use super::queue::Queue;
use super::{Branching, Context, StopReason};
use crate::objective::{Cover, Estimate, Node, Real, Value};

/// The most exact bounds that are worked out to find the least among nodes whose estimates tie.
const MOST_TIES: usize = 64;

/// The open nodes of a best-first search. It expands them in batches that threads can share, keeps to the memory
/// budget, and accounts for every node that it closes, so that its bounds are proofs.
///
/// ```
/// use std::ops::ControlFlow;
/// use polydisc::{Context, Estimate, Frontier, Node, Optimiser, Polydiscs, Polynomial, Qp, StopReason, Value};
///
/// struct DeepestFirst<N>(Frontier<N>);
///
/// impl<N: Node> Optimiser<N> for DeepestFirst<N> {
///     fn start(&mut self, context: &mut Context<N>) -> polydisc::Result<()> {
///         self.0 = Frontier::new(context.root().clone());
///         Ok(())
///     }
///
///     fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
///         self.0.step(context, 1, |node| Estimate::from(-f64::from(node.depth())))
///     }
///
///     fn lower_bound(&self) -> Option<Value> {
///         Some(self.0.lower_bound())
///     }
/// }
///
/// let objective = "T^2 - 3".parse::<Polynomial>()?.abs();
/// assert!(DeepestFirst(Frontier::default()).minimise(&Polydiscs::unit(&Qp::new(2)?, 1), &objective)?.is_optimal());
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Frontier<N> {
    queue: Queue<N>,
    floor: Floor,
    /// The same for the polydiscs whose radii stop at the precision, and for just the nodes that may beat the best.
    unproved: Floor,
    dropped: bool,
    batch: Vec<N>,
    children: Vec<N>,
}

impl<N> Default for Frontier<N> {
    fn default() -> Self {
        let (queue, batch, children) = Default::default();
        Self { queue, floor: Floor::new(), unproved: Floor::new(), dropped: false, batch, children }
    }
}

impl<N: Node> Frontier<N> {
    /// Just the root.
    pub fn new(root: N) -> Self {
        let mut frontier = Self::default();
        frontier.push(root, Estimate::default());
        frontier
    }

    #[inline]
    fn push(&mut self, node: N, priority: Estimate) {
        self.queue.push((priority.rank(), node.estimate().rank(), Reverse(node.depth())), node);
    }

    /// Expands the most promising node, or a batch of costly ones, and queues the children by
    /// `priority`: the least first.
    pub fn step(
        &mut self,
        context: &mut Context<N>,
        branching: impl Into<Branching>,
        priority: impl Fn(&N) -> Estimate,
    ) -> ControlFlow<StopReason> {
        self.expand(context, branching.into())?;
        self.queue_children(context, |node, _| priority(node));
        ControlFlow::Continue(())
    }

    /// A step in which the priority of a node is its [`outlook`](Node::outlook). Those that are not
    /// [promising](Context::is_promising) come last, and the largest of them first, where an outlook is least sure.
    ///
    /// In a `dive` the promising child with the least value is next, whatever its outlook. Says whether there is one.
    pub fn step_by_outlook(
        &mut self,
        context: &mut Context<N>,
        branching: impl Into<Branching>,
        dive: bool,
    ) -> ControlFlow<StopReason, bool> {
        self.expand(context, branching.into())?;
        let open = self.children.iter().enumerate().filter(|(_, child)| dive && context.is_promising(child));
        let least = open.min_by_key(|(_, child)| child.estimate().rank()).map(|(place, _)| place);
        self.batch.extend(least.map(|place| self.children.remove(place)));
        self.queue_children(context, |node, context| match context.is_promising(node) {
            true => node.outlook().unwrap_or_else(|| node.estimate()),
            false => Estimate::from(f64::MAX) * f64::from(node.depth()).into(),
        });
        ControlFlow::Continue(least.is_some())
    }

    #[inline]
    fn expand(&mut self, context: &mut Context<N>, branching: Branching) -> ControlFlow<StopReason> {
        while self.batch.first().is_none_or(|first| self.batch.len() < context.batch_size(first)) {
            let Some(node) = self.queue.pop() else { break };
            if context.can_improve(&node) { self.batch.push(node) } else { self.floor.close(&node, context) }
        }
        if self.batch.is_empty() {
            return ControlFlow::Break(if self.dropped { StopReason::Memory } else { StopReason::Converged });
        }
        // On a break the batch stays as it is, and so do its bounds.
        context.expand_all(&self.batch, branching, &mut self.children, |context, place, _, complete| {
            if !complete {
                self.floor.close(&self.batch[place], context);
                self.unproved.give_up(&self.batch[place], context);
            }
        })?;
        self.batch.clear();
        ControlFlow::Continue(())
    }

    #[inline]
    fn queue_children(&mut self, context: &Context<N>, priority: impl Fn(&N, &Context<N>) -> Estimate) {
        while let Some(child) = self.children.pop() {
            if context.can_improve(&child) {
                let first = priority(&child, context);
                self.push(child, first);
            } else {
                self.floor.close(&child, context);
            }
        }
        while self.queue.len() > 1 && context.is_over_memory(self.queue.bytes(), self.queue.len()) {
            self.queue.halve(|dropped| {
                self.floor.lower_to_least(dropped.iter().copied());
                self.unproved.lower_to_least(dropped.iter().copied());
            });
            self.dropped = true;
        }
    }

    /// A step in which the priority of a node is its bound.
    pub fn step_by_bound(&mut self, context: &mut Context<N>, cover: Cover) -> ControlFlow<StopReason> {
        self.step(context, cover, |node| node.bound_estimate().unwrap_or_default())
    }

    /// A lower bound over the regions of all the nodes that are open, or were closed below the best value.
    pub fn lower_bound(&self) -> Value {
        self.with_open_nodes(self.floor.clone())
    }

    /// The same for the polydiscs whose radii stop at the precision, in a search with no tolerance.
    pub fn bound_to_precision(&self) -> Value {
        self.with_open_nodes(self.unproved.clone())
    }

    fn with_open_nodes(&self, mut floor: Floor) -> Value {
        floor.lower_to_least(self.queue.iter().chain(&self.batch));
        floor.value
    }
}

/// The least of some lower bounds.
#[derive(Clone, Debug)]
struct Floor {
    value: Value,
    estimate: Estimate,
}

impl Floor {
    fn new() -> Self {
        Self { value: Value::infinite(1.0), estimate: Estimate::infinite(1.0) }
    }

    fn is_under(&self, bound: Estimate) -> bool {
        self.estimate.compare(bound).is_some_and(Ordering::is_le)
    }

    fn lower(&mut self, bound: Option<Value>) {
        let bound = bound.unwrap_or_else(|| Value::infinite(-1.0));
        if bound < self.value {
            (self.estimate, self.value) = (bound.estimate(), bound);
        }
    }

    /// Leaves a node's bound standing, unless it is above the best value and so says nothing.
    #[inline]
    fn close<N: Node>(&mut self, node: &N, context: &Context<N>) {
        let bound = bound_estimate(node);
        if context.best().estimate().compare(bound) != Some(Ordering::Less) && !self.is_under(bound) {
            self.lower(if bound.is_float() { Some(Value::from(bound).rounded_down()) } else { node.bound() });
        }
    }

    /// Leaves standing the bound to the precision of a node whose children do not cover it.
    fn give_up<N: Node>(&mut self, node: &N, context: &Context<N>) {
        if !context.has_tolerance() && !self.is_under(bound_estimate(node)) && context.can_improve(node) {
            self.lower(node.bound_to_precision());
        }
    }

    fn lower_to_least<'a, N: Node + 'a>(&mut self, nodes: impl Iterator<Item = &'a N> + Clone) {
        let Some(least) = nodes.clone().min_by_key(|node| bound_estimate(*node).rank()) else { return };
        self.lower(least.bound());
        let mut ties = 0;
        for node in nodes {
            let bound = bound_estimate(node);
            if !self.is_under(bound) {
                ties += 1;
                self.lower(if ties <= MOST_TIES { node.bound() } else { Some(bound.floor()) });
            }
        }
    }
}

fn bound_estimate<N: Node>(node: &N) -> Estimate {
    node.bound_estimate().unwrap_or_else(|| Estimate::infinite(-1.0))
}
