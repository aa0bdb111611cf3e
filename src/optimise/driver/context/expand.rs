//! Counted expansions: of one node, or of a batch that threads share.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use rand::{Rng, SeedableRng};

use super::{Context, HAND_OFF};
use crate::arith::Random;
use crate::objective::{Assistance, Cover, Expansion, Node, Split, Value};
use crate::optimise::driver::StopReason;
use crate::parallel;

/// No expansion lists more children than this, whatever its branching degree.
const MOST_CHILDREN: u64 = 1 << 16;

/// Nodes with more [`Node::work`] than this are expanded in batches.
const COSTLY: usize = 2_000;
const LARGEST_BATCH: usize = 32;

/// The children of a node, and how its expansion ended.
type Expanded<N> = (Vec<N>, Result<Expansion, <N as Node>::Error>);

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
}
