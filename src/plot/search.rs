//! The tree of a Monte Carlo search, with its visit counts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Display;

use super::chart::{MOST_CHARACTERS, MOST_LEAVES, Picture, Scale, Symbol, Tree, Vertex, brief, typeset};
use crate::objective::{Estimate, Node, Value};
use crate::optimise::{Mcts, Search};
use crate::sort::Arrange;

const MOST_FRAMES: usize = 40;
const MOST_LEVELS: u32 = 40;
const MOST_CHILDREN: usize = 8;
const FEW_VISITS: u32 = 3;

/// The tree that a Monte Carlo search grew, to draw as it ended or as it grew.
///
/// ```
/// use polydisc::plot::SearchTree;
/// use polydisc::{Expression, Mcts, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|T^2 - 1|".parse()?;
/// let space = Polydiscs::unit(&Qp::new(2)?, 1).precision(8);
/// let tree = SearchTree::record(Mcts::new().search(&space, &objective)?)?;
/// assert!(tree.animation().to_string().contains("<animate"));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SearchTree {
    tree: Tree,
    scale: Scale,
    notes: Vec<String>,
}

/// The evaluations so far, and the visits to each vertex.
type Snapshot = (u64, Vec<u32>);

/// Runs a search, and returns evenly spaced snapshots since its tree was last cut back.
fn watch<N: Node>(search: &mut Search<'_, N, Mcts<N>>) -> Vec<Snapshot> {
    let snapshot = |search: &Search<'_, N, Mcts<N>>| {
        let tree = search.optimiser().tree();
        (search.progress().evaluations(), (0..tree.len() as u32).map(|at| tree[at].visits).collect())
    };
    let (mut snapshots, mut stride, mut steps, mut cuts) = (vec![snapshot(search)], 1, 0u64, 0);
    loop {
        let stopped = search.step().is_break();
        steps += 1;
        if std::mem::replace(&mut cuts, search.optimiser().tree().cuts) != cuts {
            snapshots.clear();
        }
        if stopped || steps % stride == 0 {
            snapshots.push(snapshot(search));
        }
        if stopped {
            return snapshots;
        }
        if snapshots.len() > MOST_FRAMES {
            (snapshots, stride) = (snapshots.into_iter().step_by(2).collect(), 2 * stride);
        }
    }
}

/// What decides whether a vertex is drawn.
struct Standing {
    visits: u32,
    least_loss: i64,
    depth: u32,
}

/// A vertex that is drawn.
struct Shown {
    /// Its number in the search.
    at: u32,
    parent: Option<usize>,
    pruned: bool,
    standing: Standing,
    polydisc: String,
    value: Value,
    estimate: Estimate,
    /// The best polydisc is not itself in the tree if nothing inside it can do better.
    holds_best: bool,
    /// Whether it holds the best, and no child does.
    ringed: bool,
}

/// Each vertex that is drawn, with its parent's place in this list and whether it has hidden children.
fn most_visited(
    children_of: &dyn Fn(u32) -> Vec<u32>,
    standing: &dyn Fn(u32) -> Standing,
) -> Vec<(u32, Option<usize>, bool)> {
    let (mut drawn, mut leaves) = (vec![(0, None, false)], 1);
    let promise = |at: u32| (standing(at).visits, Reverse(standing(at).least_loss));
    let mut open = BinaryHeap::from([(promise(0), Reverse(0))]);
    while let Some((_, Reverse(place))) = open.pop() {
        let at = drawn[place].0;
        let mut children = children_of(at);
        let count = children.len();
        let room = match standing(at).depth - standing(0).depth < MOST_LEVELS {
            true if leaves < MOST_LEAVES => (MOST_LEAVES + 1 - leaves).min(MOST_CHILDREN),
            true => usize::from(standing(at).least_loss == standing(0).least_loss),
            false => 0,
        };
        children.arrange_by_key(|&child| (standing(child).least_loss, Reverse(standing(child).visits)));
        children.truncate(room);
        children.sort_unstable();
        drawn[place].2 = children.len() < count;
        leaves += children.len().saturating_sub(1);
        for child in children {
            open.push((promise(child), Reverse(drawn.len())));
            drawn.push((child, Some(place), false));
        }
    }
    drawn
}

impl SearchTree {
    /// Runs a search to its end. A large tree keeps its most visited branches.
    ///
    /// # Errors
    /// If an evaluation fails.
    pub fn record<N: Node<Polydisc: Display>>(mut search: Search<'_, N, Mcts<N>>) -> Result<Self, N::Error> {
        let snapshots = watch(&mut search);
        let (grown, best) = (search.optimiser().tree(), search.progress().value());

        let standing = |at: u32| Standing {
            visits: grown[at].visits,
            least_loss: grown[at].least_loss,
            depth: grown[at].node.depth(),
        };
        let holds_best = |at: u32| grown[at].least_loss == best.estimate().rank();
        let show = |(at, parent, pruned): (u32, Option<usize>, bool)| Shown {
            at,
            parent,
            pruned,
            standing: standing(at),
            polydisc: grown[at].node.polydisc().to_string(),
            value: grown[at].node.value(),
            estimate: grown[at].node.estimate(),
            holds_best: holds_best(at),
            ringed: holds_best(at) && !grown.children(at).any(holds_best),
        };
        let drawn = most_visited(&|at| grown.children(at).collect(), &standing);
        let shown = Vec::from_iter(drawn.into_iter().map(show));
        let has_bounds = grown[0].node.bound_estimate().is_some();
        let mut tree = Self::new(&shown, &snapshots, grown.len(), has_bounds, grown.cuts > 0);
        let outcome = search.finish();
        let (count, stop) = (outcome.evaluations, outcome.stop);
        tree.notes.push(format!("The best value is {} after {count} evaluations, {stop}.", brief(&best)));
        outcome.failure.map_or(Ok(tree), Err)
    }

    /// From some of `all` the vertices of a search.
    fn new(shown: &[Shown], snapshots: &[Snapshot], all: usize, has_bounds: bool, was_cut: bool) -> Self {
        let scale = Scale::fitting(shown.iter().map(|own| own.estimate));
        let most = f64::from(shown.iter().map(|own| own.standing.visits).fold(16, u32::max));
        // A search that went straight down has no visits to compare, so its discs say more.
        let is_straight = shown.iter().all(|own| own.standing.visits <= FEW_VISITS);
        let vertex = |own: &Shown| {
            let Standing { visits, depth, .. } = own.standing;
            let label = match visits {
                0 | 1 if !own.holds_best => String::new(),
                _ if is_straight => typeset(&own.polydisc),
                _ => visits.to_string(),
            };
            let size = |(_, visits): &Snapshot| {
                visits.get(own.at as usize).map_or(0.0, |&n| (f64::from(n) / most).sqrt())
            };
            Vertex {
                parent: own.parent,
                level: depth.into(),
                colour: scale.colour(own.estimate),
                label: if label.chars().count() <= MOST_CHARACTERS { label } else { String::new() },
                detail: format!("visits {visits}, value {}, on {}", brief(&own.value), own.polydisc),
                ringed: own.ringed,
                pruned: own.pruned,
                sizes: snapshots.iter().map(size).collect(),
            }
        };
        let frames = snapshots.iter().map(|(count, _)| format!("evaluations: {count}")).collect();
        let tree = Tree { vertices: shown.iter().map(vertex).collect(), frames };

        let labels = if is_straight { "the polydiscs on the way down" } else { "visits" };
        let mut notes =
            vec![format!("Each vertex is a polydisc, larger the more it was visited. Labels are {labels}.")];
        if shown.iter().any(|own| own.pruned) {
            notes.push(format!("Pruned to {} of {all} vertices, on the most visited branches.", shown.len()));
        }
        if has_bounds {
            notes.push("Children whose bound cannot beat the best never enter the tree.".into());
        }
        if was_cut {
            notes.push("The search cut its tree back, and this is what it kept.".into());
        }
        if let Some(last) = shown.iter().filter(|own| own.holds_best).max_by_key(|own| own.standing.depth) {
            notes.push(format!(
                "The last vertex drawn on the way to the best is {}.",
                typeset(&last.polydisc)
            ));
        }
        Self { tree, scale, notes }
    }

    /// The tree as the search left it.
    pub fn picture(&self) -> Picture {
        self.draw(&Tree { frames: Vec::new(), ..self.tree.clone() })
    }

    /// The tree as it grew. It plays in a browser, and other viewers show its last frame.
    pub fn animation(&self) -> Picture {
        self.draw(&self.tree)
    }

    fn draw(&self, tree: &Tree) -> Picture {
        let mut picture = Picture::new("Monte Carlo search tree".into());
        picture.colour_bar(&self.scale, "value");
        picture.key(Symbol::Ring, "best found here");
        tree.draw(&mut picture, "depth");
        self.notes.iter().fold(picture, Picture::note)
    }
}
