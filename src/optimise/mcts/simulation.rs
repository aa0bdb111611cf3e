//! One simulation: down the tree by the selection rule, and then over new ground.

use std::cmp::Ordering;

use super::policy::Scale;
use super::tree::{ROOT, Vertex};
use super::{Context, Mcts, Statistics};
use crate::objective::{Estimate, Node};

/// The steps back that a simulation may take with no new low, for each unit of patience.
const RETREATS: usize = 256;

/// The rank of the least value that a node may lead to.
#[inline]
pub fn promise(node: &impl Node) -> Option<i64> {
    node.bound_estimate().or_else(|| node.outlook()).map(Estimate::rank)
}

#[derive(Clone, Debug, Default)]
pub struct Simulation {
    /// From the root.
    path: Vec<u32>,
    /// `None` until it leaves the known tree.
    playout: Option<Playout>,
}

/// A depth-first search for a path along which the promise gets no worse.
#[derive(Clone, Debug)]
struct Playout {
    /// The length of the path where it began. It does not step back past that.
    start: usize,
    promise: Option<i64>,
    least_loss: i64,
    /// The steps back that are left.
    retreats: usize,
    /// Where to go on if there is no such path: the promise and loss of the best vertex that it turned back from, and
    /// the path to that.
    fallback: Option<(Option<i64>, i64)>,
    fallback_path: Vec<u32>,
}

impl Simulation {
    /// The vertex on which it stands.
    pub fn position(&self) -> Option<u32> {
        self.path.last().copied()
    }
}

impl<N: Node> Mcts<N> {
    /// Walks on to a vertex that has not been expanded, or else to the end of the simulation.
    pub(super) fn walk(&mut self, simulation: &mut Simulation, context: &Context<N>) {
        let Simulation { path, playout } = simulation;
        if path.is_empty() {
            self.enter(ROOT, path);
        }
        while let Some(&at) = path.last() {
            let next = self.tree[at].is_expanded().then(|| self.select(at, context));
            if let Some(Some(child)) = next {
                self.enter(child, path);
                continue;
            }
            let is_dead_end = next.is_some();
            self.tree[at].exhausted |= is_dead_end;
            let (promise, loss) = (promise(&self.tree[at].node), self.tree[at].least_loss);
            let own = playout.get_or_insert_with(|| Playout::new(path.len(), promise));
            if loss < own.least_loss {
                (own.least_loss, own.retreats) = (loss, self.settings.patience.saturating_mul(RETREATS));
            }
            let is_setback = promise > own.promise || is_dead_end && promise.is_some();
            if is_setback && self.retreat(own, path, context) {
                continue;
            }
            own.promise = promise;
            if is_dead_end || self.has_stalled(path) {
                let loss = own.least_loss;
                path.drain(..).for_each(|vertex| self.tree[vertex].record(loss));
                (*playout, self.simulations) = (None, self.simulations + 1);
            }
            return;
        }
    }

    /// A visit counts before its reward does, which steers the other simulations elsewhere.
    fn enter(&mut self, vertex: u32, path: &mut Vec<u32>) {
        self.tree[vertex].visits = self.tree[vertex].visits.saturating_add(1);
        path.push(vertex);
    }

    /// Moves to the nearest untried vertex that is as promising as the playout was, or else to its fallback. Says
    /// whether it moved.
    fn retreat(&mut self, playout: &mut Playout, path: &mut Vec<u32>, context: &Context<N>) -> bool {
        let end = &self.tree[path[path.len() - 1]];
        let merit = (promise(&end.node), end.least_loss);
        if !end.is_expanded() && playout.fallback.is_none_or(|fallback| merit < fallback) {
            playout.fallback = Some(merit);
            playout.fallback_path.clone_from(path);
        }
        let is_untried = |&child: &u32| {
            let vertex = &self.tree[child];
            vertex.visits == 1 && promise(&vertex.node) <= playout.promise && self.is_open(child, context)
        };
        let mut forks = (playout.start..path.len()).rev().take_while(|_| playout.retreats > 0);
        if let Some((kept, child)) =
            forks.find_map(|kept| Some((kept, self.tree.children(path[kept - 1]).find(is_untried)?)))
        {
            playout.retreats -= 1;
            self.leave(path, kept);
            self.enter(child, path);
            return true;
        }
        let Some((promise, _)) = playout.fallback.take() else { return false };
        let fallback = &playout.fallback_path;
        if !self.is_open(fallback[fallback.len() - 1], context) {
            return false;
        }
        let kept = path.iter().zip(fallback).take_while(|(a, b)| a == b).count();
        self.leave(path, kept);
        fallback[kept..].iter().for_each(|&vertex| self.enter(vertex, path));
        (playout.promise, playout.start) = (promise, path.len());
        true
    }

    /// Cuts a path short. What it leaves gets the least loss that was found below.
    fn leave(&mut self, path: &mut Vec<u32>, kept: usize) {
        let mut loss = i64::MAX;
        for at in path.drain(kept..).rev() {
            loss = loss.min(self.tree[at].least_loss);
            self.tree[at].record(loss);
            self.tree[at].exhausted |=
                self.tree[at].is_expanded() && self.tree.open_children(at).next().is_none();
        }
        let fork = &mut self.tree[path[kept - 1]];
        fork.least_loss = fork.least_loss.min(loss);
    }

    fn is_open(&self, vertex: u32, context: &Context<N>) -> bool {
        let vertex = &self.tree[vertex];
        // Exact bounds of costly nodes are left to the threads, which judge the children.
        let is_below = |bound: Estimate| bound.compare(context.best().estimate()).is_none_or(Ordering::is_lt);
        (self.is_shared && vertex.node.bound_estimate().is_some_and(is_below)
            || context.can_improve(&vertex.node))
            && (vertex.node.depth() < self.trusted_from
                || vertex.is_expanded()
                || context.is_promising(&vertex.node))
    }

    /// Whether the last `patience` steps were all new ground, and none of them lowered the value.
    fn has_stalled(&self, path: &[u32]) -> bool {
        let Some(first) = path.len().checked_sub(self.settings.patience.saturating_add(1)) else {
            return false;
        };
        let (first, last) = (&self.tree[path[first]], &self.tree[path[path.len() - 1]].node);
        first.visits == 2
            && last.bound_estimate().is_none()
            && last.estimate().rank() >= first.node.estimate().rank()
    }

    fn highest_scoring(&self, at: u32) -> Option<u32> {
        let siblings = self.tree.children(at).map(|child| &self.tree[child]);
        let tried = Scale::of(
            siblings.clone().filter(|child| child.visits > 1).map(|child| child.loss(self.settings.backup)),
        );
        let untried = Scale::of(siblings.map(|child| child.own_loss));
        let score = |child: &Vertex<N>| {
            (self.settings.selection)(&Statistics {
                reward: if child.visits > 1 {
                    tried.reward(child.loss(self.settings.backup))
                } else {
                    untried.reward(child.own_loss)
                },
                visits: child.visits,
                parent_visits: self.tree[at].visits,
                depth: child.node.depth(),
                exploration: self.settings.exploration,
            })
        };
        self.tree.best_child(at, score)
    }

    /// The child to walk to, if any is still worth it.
    fn select(&mut self, at: u32, context: &Context<N>) -> Option<u32> {
        loop {
            let (first, is_alone) = {
                let mut open = self.tree.open_children(at);
                (open.next()?, open.next().is_none())
            };
            let chosen = if is_alone { first } else { self.highest_scoring(at)? };
            if self.is_open(chosen, context) {
                return Some(chosen);
            }
            self.has_passed_over |= self.tree[chosen].node.outlook().is_some();
            self.tree[chosen].exhausted = true;
        }
    }
}

impl Playout {
    fn new(start: usize, promise: Option<i64>) -> Self {
        Self { start, promise, least_loss: i64::MAX, retreats: 0, fallback: None, fallback_path: Vec::new() }
    }
}
