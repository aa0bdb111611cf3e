//! Monte Carlo tree search.

mod policy;
mod tree;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use rand::seq::SliceRandom;
use smallvec::SmallVec;

use super::optimiser::at_least_one;
use super::{Context, Optimiser, StopReason};
use crate::error::{Error, Result};
use crate::objective::{Estimate, Node};
use policy::Rewards;
pub use policy::{Backup, Commit, Statistics};
use tree::{ROOT, Tree, Vertex};

/// The most simulations under way at once.
const MOST_WALKS: usize = 16;

/// Monte Carlo tree search, by default with the UCT rule.
///
/// A simulation walks from the root until nothing below can improve on the best. It tries each child of a node
/// once, the most promising by bound and value first, and after that takes the child that the selection rule scores
/// highest. Its loss is the least value that it ends on. Losses shrink by a factor of p a level, so its reward is
/// scale-free: the share of recent simulations that did worse. Where nodes are costly, several simulations walk
/// at once, so that threads can share their leaves.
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
    /// The simulations under way, each from the root.
    paths: Vec<Vec<u32>>,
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
            paths: Vec::new(),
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
    /// Expands the vertices on which the simulations stand.
    fn grow(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        let ends = self.paths.iter().filter_map(|path| path.last().copied());
        let mut leaves: SmallVec<[u32; 1]> = ends.filter(|&at| !self.tree[at].is_expanded()).collect();
        leaves.sort_unstable();
        leaves.dedup();
        let nodes: SmallVec<[N; 1]> = leaves.iter().map(|&at| self.tree[at].node.clone()).collect();
        let mut counts = SmallVec::<[usize; 1]>::new();
        if self.every_coordinate {
            for node in &nodes {
                let before = self.children.len();
                context.expand_every_way(node, self.degree, &mut self.children)?;
                counts.push(self.children.len() - before);
            }
        } else {
            context
                .expand_all(&nodes, self.degree, &mut self.children, |_, _, count, _| counts.push(count))?;
        }
        for (at, count) in leaves.into_iter().zip(counts).rev() {
            let first = self.children.len() - count;
            let brood = &mut self.children[first..];
            let loss = brood.iter().map(|child| child.estimate().rank()).min();
            brood.shuffle(context.rng());
            brood.sort_by_key(|child| (child.bound_estimate().map(Estimate::rank), child.estimate().rank()));
            let open = self.children.drain(first..).filter(|child| context.can_improve(child));
            // With one choice of coordinates at each node, only one path leads to each.
            self.tree.attach(at, open, loss, self.merge && self.every_coordinate);
        }
        ControlFlow::Continue(())
    }

    /// Walks on to a vertex that has not been expanded, or else to the end of the simulation.
    fn walk(&mut self, path: &mut Vec<u32>, context: &Context<N>) {
        loop {
            let next = match path.last() {
                None => ROOT,
                Some(&at) if !self.tree[at].is_expanded() => return,
                Some(&at) => match self.select(at, context) {
                    Some(child) => child,
                    None => return self.back_up(at, path),
                },
            };
            // A visit counts before its reward does, which steers the other simulations elsewhere.
            self.tree[next].visits = self.tree[next].visits.saturating_add(1);
            path.push(next);
        }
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

    fn back_up(&mut self, end: u32, path: &mut Vec<u32>) {
        self.tree[end].exhausted = true;
        let loss = self.tree[end].least_loss;
        let reward = self.rewards.of(loss);
        path.drain(..).for_each(|vertex| self.tree[vertex].record(loss, reward));
        self.simulations += 1;
    }

    /// Commits or prunes if it is time to. Either abandons the simulations under way.
    fn cut_back(&mut self, context: &Context<N>) -> ControlFlow<StopReason> {
        if let Some((_, rule)) = self.commit.filter(|&(after, _)| self.simulations >= after)
            && let Some(child) = self.tree.best_child(ROOT, |child| child.merit(rule))
        {
            self.tree.keep(child, 0);
            self.paths.clear();
            self.simulations = 0;
        }
        let mut fewest_visits = 2;
        while context.is_over_memory(self.tree.bytes(), self.tree.len()) {
            if self.tree.len() == 1 {
                return ControlFlow::Break(StopReason::Memory);
            }
            self.tree.keep(ROOT, fewest_visits);
            self.paths.clear();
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
        (self.rewards, self.paths, self.simulations, self.children) = Default::default();
        at_least_one("number of simulations", self.commit.map_or(1, |commit| commit.0))?;
        at_least_one("branching degree", self.degree)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        let (mut paths, before) = (std::mem::take(&mut self.paths), self.simulations);
        paths.resize_with(context.batch_size(context.root()).min(MOST_WALKS).max(paths.len()), Vec::new);
        paths.iter_mut().for_each(|path| self.walk(path, context));
        self.paths = paths;
        if self.tree[ROOT].exhausted {
            return ControlFlow::Break(StopReason::Converged);
        }
        self.grow(context)?;
        if self.simulations > before { self.cut_back(context) } else { ControlFlow::Continue(()) }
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
