//! Monte Carlo tree search.

mod policy;
mod tree;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use rand::seq::SliceRandom;
use smallvec::SmallVec;

use super::{Context, Optimiser, StopReason};
use crate::error::{Error, Result, at_least_one};
use crate::objective::{Estimate, Node};
use policy::Scale;
pub use policy::{Backup, Commit, Statistics};
use tree::{ROOT, Tree, Vertex};

/// The most simulations under way at once.
const MOST_WALKS: usize = 16;

/// Monte Carlo tree search, by default with the UCT rule.
///
/// A simulation walks from the root to the child that the selection rule scores highest, expanding as it goes, until
/// nothing below can improve on the best or its [`patience`](Self::patience) runs out. Its loss is the least value
/// that it ends on. Losses shrink by a factor of p a level, so rewards are scale-free: see [`Statistics`]. Where
/// nodes are costly, several simulations walk at once, so that threads can share their leaves.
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
    settings: Settings,
    tree: Tree<N>,
    /// The simulations under way, each from the root.
    paths: Vec<Vec<u32>>,
    /// The simulations since the root last moved.
    simulations: usize,
    children: Vec<N>,
}

#[derive(Clone)]
struct Settings {
    degree: usize,
    exploration: f64,
    backup: Backup,
    selection: Arc<dyn Fn(&Statistics) -> f64 + Send + Sync>,
    commit: Option<(usize, Commit)>,
    every_coordinate: bool,
    merge: bool,
    patience: usize,
}

impl<N> Default for Mcts<N> {
    fn default() -> Self {
        let settings = Settings {
            degree: 1,
            exploration: 0.25,
            backup: Backup::Mean,
            selection: Arc::new(Statistics::uct),
            commit: None,
            every_coordinate: false,
            merge: true,
            patience: 8,
        };
        let (tree, paths, simulations, children) = Default::default();
        Self { settings, tree, paths, simulations, children }
    }
}

impl<N> Mcts<N> {
    /// UCT with an exploration constant of 1/4, mean back-up, a patience of 8 and a branching degree of 1. It never commits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many coordinates a step shrinks.
    #[must_use]
    pub fn degree(self, degree: usize) -> Self {
        Self { settings: Settings { degree, ..self.settings }, ..self }
    }

    /// Sets the exploration constant. Rewards lie between 0 and 1.
    #[must_use]
    pub fn exploration(self, exploration: f64) -> Self {
        Self { settings: Settings { exploration, ..self.settings }, ..self }
    }

    /// Sets how the rewards below a node make up its own.
    #[must_use]
    pub fn backup(self, backup: Backup) -> Self {
        Self { settings: Settings { backup, ..self.settings }, ..self }
    }

    /// Replaces [`Statistics::uct`] as the score by which a simulation picks among children that have been tried.
    #[must_use]
    pub fn selection(self, rule: impl Fn(&Statistics) -> f64 + Send + Sync + 'static) -> Self {
        Self { settings: Settings { selection: Arc::new(rule), ..self.settings }, ..self }
    }

    /// After every so many simulations, moves the root to one of its children and keeps only that subtree.
    #[must_use]
    pub fn commit_after(self, simulations: usize, rule: Commit) -> Self {
        Self { settings: Settings { commit: Some((simulations, rule)), ..self.settings }, ..self }
    }

    /// Gives each node the children along every coordinate, so that the search also learns which to shrink.
    /// Several paths then lead to one polydisc.
    #[must_use]
    pub fn every_coordinate(self, every_coordinate: bool) -> Self {
        Self { settings: Settings { every_coordinate, ..self.settings }, ..self }
    }

    /// Sets how many steps in a row may fail to lower the value before a simulation ends, if the objective has no
    /// bound to end it. A later simulation can go on from there.
    #[must_use]
    pub fn patience(self, patience: usize) -> Self {
        Self { settings: Settings { patience, ..self.settings }, ..self }
    }

    /// Sets whether paths that lead to one polydisc share its statistics and subtree. By default they do.
    #[must_use]
    pub fn merge_transpositions(self, merge: bool) -> Self {
        Self { settings: Settings { merge, ..self.settings }, ..self }
    }
}

impl<N: Node> Mcts<N> {
    pub(crate) fn tree(&self) -> &Tree<N> {
        &self.tree
    }

    /// Expands the vertices on which the simulations stand.
    fn grow(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        let ends = self.paths.iter().filter_map(|path| path.last().copied());
        let mut leaves: SmallVec<[u32; 1]> = ends.filter(|&at| !self.tree[at].is_expanded()).collect();
        leaves.sort_unstable();
        leaves.dedup();
        let nodes: SmallVec<[N; 1]> = leaves.iter().map(|&at| self.tree[at].node.clone()).collect();
        let mut counts = SmallVec::<[usize; 1]>::new();
        if self.settings.every_coordinate {
            for node in &nodes {
                let before = self.children.len();
                context.expand_every_way(node, self.settings.degree, &mut self.children)?;
                counts.push(self.children.len() - before);
            }
        } else {
            context.expand_all(&nodes, self.settings.degree, &mut self.children, |_, _, count, _| {
                counts.push(count)
            })?;
        }
        for (at, count) in leaves.into_iter().zip(counts).rev() {
            let first = self.children.len() - count;
            let own = &mut self.children[first..];
            let loss = own.iter().map(|child| child.estimate().rank()).min();
            own.shuffle(context.rng());
            own.sort_by_key(|child| (child.bound_estimate().map(Estimate::rank), child.estimate().rank()));
            let open = self.children.drain(first..).filter(|child| context.can_improve(child));
            // With one choice of coordinates at each node, only one path leads to each.
            self.tree.attach(at, open, loss, self.settings.merge && self.settings.every_coordinate);
        }
        ControlFlow::Continue(())
    }

    /// Walks on to a vertex that has not been expanded, or else to the end of the simulation.
    fn walk(&mut self, path: &mut Vec<u32>, context: &Context<N>) {
        loop {
            let next = match path.last() {
                None => ROOT,
                Some(&at) if !self.tree[at].is_expanded() => {
                    return if self.has_stalled(path) {
                        self.back_up(at, path)
                    };
                }
                Some(&at) => match self.select(at, context) {
                    Some(child) => child,
                    None => {
                        self.tree[at].exhausted = true;
                        return self.back_up(at, path);
                    }
                },
            };
            // A visit counts before its reward does, which steers the other simulations elsewhere.
            self.tree[next].visits = self.tree[next].visits.saturating_add(1);
            path.push(next);
        }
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

    /// The child to walk to, if any is still worth it.
    fn select(&mut self, at: u32, context: &Context<N>) -> Option<u32> {
        loop {
            let siblings = self.tree.children(at).map(|child| &self.tree[child]);
            let tried = Scale::of(
                siblings
                    .clone()
                    .filter(|child| child.visits > 1)
                    .map(|child| child.loss(self.settings.backup)),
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
            let chosen = self.tree.best_child(at, score)?;
            if context.can_improve(&self.tree[chosen].node) {
                return Some(chosen);
            }
            self.tree[chosen].exhausted = true;
        }
    }

    fn back_up(&mut self, end: u32, path: &mut Vec<u32>) {
        let loss = self.tree[end].least_loss;
        path.drain(..).for_each(|vertex| self.tree[vertex].record(loss));
        self.simulations += 1;
    }

    /// Commits or prunes if it is time to. Either abandons the simulations under way.
    fn cut_back(&mut self, context: &Context<N>) -> ControlFlow<StopReason> {
        if let Some((_, rule)) = self.settings.commit.filter(|&(after, _)| self.simulations >= after)
            && let Some(child) = self.tree.best_child(ROOT, |child| child.merit(rule))
        {
            self.tree.keep(child, 0);
            self.paths.clear();
            self.simulations = 0;
        }
        let mut fewest_visits = 4;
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
        if !(self.settings.exploration.is_finite() && self.settings.exploration >= 0.0) {
            return Err(Error::Setting(format!(
                "the exploration constant must be 0 or more, not {}",
                self.settings.exploration
            )));
        }
        self.tree = Tree::new(context.root().clone());
        (self.paths, self.simulations, self.children) = Default::default();
        at_least_one("number of simulations", self.settings.commit.map_or(1, |commit| commit.0))?;
        at_least_one("branching degree", self.settings.degree)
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
            .field("degree", &self.settings.degree)
            .field("exploration", &self.settings.exploration)
            .finish_non_exhaustive()
    }
}
