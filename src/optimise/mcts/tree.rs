//! The tree of a Monte Carlo search, which is a graph when transpositions are merged.

use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;

use super::{Backup, Commit};
use crate::objective::Node;

pub const ROOT: u32 = 0;

#[derive(Clone, Debug)]
pub struct Vertex<N> {
    pub node: N,
    /// Where its children are among the edges, once it is expanded.
    edges: Option<Range<u32>>,
    /// Its own evaluation counts as the first.
    pub visits: u32,
    /// The visits that have ended, and the sum of their losses.
    results: u32,
    total_loss: f64,
    pub own_loss: f64,
    /// A loss is the [`rank`](crate::Estimate::rank) of a value, which is close to its logarithm.
    pub least_loss: i64,
    /// Nothing below it is left to try.
    pub exhausted: bool,
}

impl<N> Vertex<N> {
    pub fn is_expanded(&self) -> bool {
        self.edges.is_some()
    }

    pub fn record(&mut self, loss: i64) {
        self.results = self.results.saturating_add(1);
        self.total_loss += loss as f64;
        self.least_loss = self.least_loss.min(loss);
    }

    pub fn loss(&self, backup: Backup) -> f64 {
        match backup {
            Backup::Mean => self.total_loss / f64::from(self.results),
            Backup::Best => self.least_loss as f64,
        }
    }

    pub fn merit(&self, rule: Commit) -> f64 {
        match rule {
            Commit::Visits => self.visits.into(),
            Commit::Mean => -self.loss(Backup::Mean),
            Commit::BestLoss => -self.loss(Backup::Best),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tree<N> {
    vertices: Vec<Vertex<N>>,
    edges: Vec<u32>,
    by_key: FxHashMap<u64, u32>,
    /// How often it has been cut back, which renumbers the vertices.
    pub cuts: usize,
}

impl<N> Default for Tree<N> {
    fn default() -> Self {
        Self { vertices: Vec::new(), edges: Vec::new(), by_key: FxHashMap::default(), cuts: 0 }
    }
}

impl<N: Node> Tree<N> {
    pub fn new(root: N) -> Self {
        let mut tree = Self::default();
        tree.add(root);
        tree
    }

    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    /// Twice what is in use, since pruning holds two copies for a moment.
    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&*self.vertices)
            + size_of_val(&*self.edges)
            + self.by_key.capacity() * size_of::<(u64, u32)>())
    }

    fn add(&mut self, node: N) -> u32 {
        let least_loss = node.estimate().rank();
        self.vertices.push(Vertex {
            node,
            edges: None,
            visits: 1,
            results: 1,
            own_loss: least_loss as f64,
            total_loss: least_loss as f64,
            least_loss,
            exhausted: false,
        });
        self.vertices.len() as u32 - 1
    }

    /// Expands a vertex with these children. `loss` is the least among all that were evaluated.
    pub fn attach(&mut self, at: u32, children: impl Iterator<Item = N>, loss: Option<i64>, merge: bool) {
        let first = self.edges.len() as u32;
        for child in children {
            let key = if merge { child.key() } else { None };
            // Edges only lead deeper, so that there can be no cycle.
            let known = key
                .and_then(|key| self.by_key.get(&key).copied())
                .filter(|&twin| self[twin].node.depth() == child.depth());
            let vertex = known.unwrap_or_else(|| self.add(child));
            self.by_key.extend(key.map(|key| (key, vertex)));
            self.edges.push(vertex);
        }
        self[at].edges = Some(first..self.edges.len() as u32);
        self[at].least_loss = self[at].least_loss.min(loss.unwrap_or(i64::MAX));
    }

    /// Takes back every verdict that a vertex is exhausted.
    pub fn reopen(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.exhausted = false);
    }

    pub fn children(&self, at: u32) -> impl Iterator<Item = u32> + Clone {
        let edges = self[at].edges.clone().unwrap_or_default();
        self.edges[edges.start as usize..edges.end as usize].iter().copied()
    }

    pub fn open_children(&self, at: u32) -> impl Iterator<Item = u32> {
        self.children(at).filter(|&child| !self[child].exhausted)
    }

    /// The first child with the highest score among those that are not exhausted.
    pub fn best_child(&self, at: u32, score: impl Fn(&Vertex<N>) -> f64) -> Option<u32> {
        let scored = self.open_children(at).map(|child| (score(&self[child]), child));
        scored.reduce(|a, b| if b.0 > a.0 { b } else { a }).map(|best| best.1)
    }

    /// Keeps only what is open below `root`, and forgets the children of vertices with too few visits.
    pub fn keep(&mut self, root: u32, fewest_visits: u64) {
        let mut places = vec![None; self.len()];
        let (mut kept, mut sources) = (Self::default(), vec![root]);
        while let Some(&source) = sources.get(kept.len()) {
            let mut vertex = self[source].clone();
            vertex.edges = vertex.edges.filter(|_| u64::from(vertex.visits) >= fewest_visits).map(|_| {
                let first = kept.edges.len() as u32;
                for child in self.open_children(source) {
                    kept.edges.push(*places[child as usize].get_or_insert_with(|| {
                        sources.push(child);
                        sources.len() as u32 - 1
                    }));
                }
                first..kept.edges.len() as u32
            });
            kept.vertices.push(vertex);
        }
        kept.by_key =
            self.by_key.iter().filter_map(|(&key, &old)| Some((key, places[old as usize]?))).collect();
        *self = Self { cuts: self.cuts + 1, ..kept };
    }
}

impl<N> Index<u32> for Tree<N> {
    type Output = Vertex<N>;

    fn index(&self, vertex: u32) -> &Vertex<N> {
        &self.vertices[vertex as usize]
    }
}

impl<N> IndexMut<u32> for Tree<N> {
    fn index_mut(&mut self, vertex: u32) -> &mut Vertex<N> {
        &mut self.vertices[vertex as usize]
    }
}
