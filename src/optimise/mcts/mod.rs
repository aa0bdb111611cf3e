//! Monte Carlo tree search.

mod policy;
mod tree;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use rand::seq::SliceRandom;

use super::optimiser::at_least_one;
use super::{Context, Optimiser, StopReason};
use crate::error::{Error, Result};
use crate::objective::{Estimate, Node};
use policy::Rewards;
pub use policy::{Backup, Commit, Statistics};
use tree::{ROOT, Tree, Vertex};

/// Monte Carlo tree search, by default with the UCT rule.
///
/// A simulation walks from the root until nothing below can improve on the best. It tries each child of a node
/// once, the most promising by bound and value first, and after that takes the child that the selection rule scores
/// highest. Its loss is the least value that it ends on. Losses shrink by a factor of p a level, so its reward is
/// scale-free: the share of recent simulations that did worse. A step expands at most one node.
///
/// ```
/// use polydisc::{Backup, Commit, Mcts, Optimiser, Polydiscs, Polynomial, Qp};
///
/// let objective = "T^2 - 17".parse::<Polynomial>()?.abs();
/// let mcts = Mcts::new().exploration(0.5).backup(Backup::Best).commit_after(10, Commit::BestLoss);
/// assert!(mcts.minimise(&Polydiscs::unit(&Qp::new(2)?, 1), &objective)?.is_optimal());
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Mcts<N> {
    degree: usize,
    exploration: f64,
    backup: Backup,
    selection: Arc<dyn Fn(&Statistics) -> f64 + Send + Sync>,
    commit: Option<(usize, Commit)>,
    every_coordinate: bool,
    merge: bool,
    tree: Tree<N>,
    rewards: Rewards,
    /// The simulation under way, from the root.
    path: Vec<u32>,
    /// The simulations since the root last moved.
    simulations: usize,
    children: Vec<N>,
}

impl<N> Default for Mcts<N> {
    fn default() -> Self {
        Self {
            degree: 1,
            exploration: std::f64::consts::SQRT_2,
            backup: Backup::Mean,
            selection: Arc::new(Statistics::uct),
            commit: None,
            every_coordinate: false,
            merge: true,
            tree: Tree::default(),
            rewards: Rewards::default(),
            path: Vec::new(),
            simulations: 0,
            children: Vec::new(),
        }
    }
}

impl<N> Mcts<N> {
    /// UCT with an exploration constant of √2, mean back-up and a branching degree of 1. It never commits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many coordinates a step shrinks.
    #[must_use]
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Sets the exploration constant. Rewards lie between 0 and 1.
    #[must_use]
    pub fn exploration(self, exploration: f64) -> Self {
        Self { exploration, ..self }
    }

    /// Sets how the rewards below a node make up its own.
    #[must_use]
    pub fn backup(self, backup: Backup) -> Self {
        Self { backup, ..self }
    }

    /// Replaces [`Statistics::uct`] as the score by which a simulation picks among children that have been tried.
    #[must_use]
    pub fn selection(self, rule: impl Fn(&Statistics) -> f64 + Send + Sync + 'static) -> Self {
        Self { selection: Arc::new(rule), ..self }
    }

    /// After every so many simulations, moves the root to one of its children and keeps only that subtree.
    #[must_use]
    pub fn commit_after(self, simulations: usize, rule: Commit) -> Self {
        Self { commit: Some((simulations, rule)), ..self }
    }

    /// Gives each node the children along every coordinate, so that the search also learns which to shrink.
    /// Several paths then lead to one polydisc.
    #[must_use]
    pub fn every_coordinate(self, every_coordinate: bool) -> Self {
        Self { every_coordinate, ..self }
    }

    /// Sets whether paths that lead to one polydisc share its statistics and subtree. By default they do.
    #[must_use]
    pub fn merge_transpositions(self, merge: bool) -> Self {
        Self { merge, ..self }
    }
}

impl<N: Node> Mcts<N> {
    fn grow(&mut self, at: u32, context: &mut Context<N>) -> ControlFlow<StopReason> {
        let node = &self.tree[at].node;
        if self.every_coordinate {
            context.expand_every_way(node, self.degree, &mut self.children)?;
        } else {
            context.expand(node, self.degree, &mut self.children)?;
        }
        let loss = self.children.iter().map(|child| child.estimate().rank()).min();
        self.children.retain(|child| context.can_improve(child));
        self.children.shuffle(context.rng());
        self.children
            .sort_by_key(|child| (child.bound_estimate().map(Estimate::rank), child.estimate().rank()));
        // With one choice of coordinates at each node, only one path leads to each.
        self.tree.attach(at, self.children.drain(..), loss, self.merge && self.every_coordinate);
        ControlFlow::Continue(())
    }

    /// The child to walk to, if any is still worth it.
    fn select(&mut self, at: u32, context: &Context<N>) -> Option<u32> {
        loop {
            let parent = &self.tree[at];
            let score = |child: &Vertex<N>| match child.visits {
                0 => f64::INFINITY,
                visits => (self.selection)(&Statistics {
                    reward: child.reward(self.backup),
                    visits,
                    parent_visits: parent.visits.max(visits),
                    depth: child.node.depth(),
                    exploration: self.exploration,
                }),
            };
            let chosen = self.tree.best_child(at, score)?;
            if context.can_improve(&self.tree[chosen].node) {
                return Some(chosen);
            }
            self.tree[chosen].exhausted = true;
        }
    }

    fn end_simulation(&mut self, at: u32, context: &Context<N>) -> ControlFlow<StopReason> {
        self.tree[at].exhausted = true;
        if at == ROOT {
            return ControlFlow::Break(StopReason::Converged);
        }
        let loss = self.tree[at].least_loss;
        let reward = self.rewards.of(loss);
        self.path.drain(..).for_each(|vertex| self.tree[vertex].record(loss, reward));
        self.simulations += 1;
        if let Some((_, rule)) = self.commit.filter(|&(after, _)| self.simulations >= after)
            && let Some(child) = self.tree.best_child(ROOT, |child| child.merit(rule))
        {
            self.tree.keep(child, 0);
            self.simulations = 0;
        }
        let mut fewest_visits = 2;
        while context.is_over_memory(self.tree.bytes(), self.tree.len()) {
            if self.tree.len() == 1 {
                return ControlFlow::Break(StopReason::Memory);
            }
            self.tree.keep(ROOT, fewest_visits);
            fewest_visits *= 2;
        }
        ControlFlow::Continue(())
    }
}

impl<N: Node> Optimiser<N> for Mcts<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        if !(self.exploration.is_finite() && self.exploration >= 0.0) {
            return Err(Error::Invalid(format!(
                "the exploration constant must be 0 or more, not {}",
                self.exploration
            )));
        }
        self.tree = Tree::new(context.root().clone());
        (self.rewards, self.path, self.simulations, self.children) = Default::default();
        at_least_one("number of simulations", self.commit.map_or(1, |commit| commit.0))?;
        at_least_one("branching degree", self.degree)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        if self.path.is_empty() {
            self.path.push(ROOT);
        }
        loop {
            let at = self.path[self.path.len() - 1];
            if !self.tree[at].is_expanded() {
                return self.grow(at, context);
            }
            match self.select(at, context) {
                Some(child) => self.path.push(child),
                None => return self.end_simulation(at, context),
            }
        }
    }
}

impl<N> fmt::Debug for Mcts<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mcts")
            .field("degree", &self.degree)
            .field("exploration", &self.exploration)
            .finish_non_exhaustive()
    }
}
