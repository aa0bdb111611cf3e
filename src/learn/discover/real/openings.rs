//! Structures grown greedily: a beam search through small changes.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::descent::{Descent, Goal};
use super::leaves::Leaves;
use super::tape::Tape;
use crate::arith::Random;
use crate::budget::Budget;
use crate::learn::Interaction::{
    Add, Exp, Gaussian, Gaussian2, Inverse, Linear, Log, Multiply, Squared, Tanh,
};
use crate::learn::Structure;
use crate::learn::discover::structure::node;
use crate::parallel;
use crate::sort::Arrange;

/// The structures that go on to the next round.
const BEAM: usize = 4;
const ROUNDS: usize = 10;
/// The most changes that are tried in a round, for one output.
const CHANGES: usize = 3000;
/// The most nodes of a grown structure.
const NODES: usize = 20;

/// Each function of `x`.
fn functions(x: &Structure) -> impl Iterator<Item = Structure> {
    let shifted = node(Linear, [x]);
    let plain = [Squared, Inverse, Exp, Log, Tanh, Gaussian].map(|f| node(f, [x]));
    let peak = node(Inverse, [&node(Linear, [&node(Squared, [x])])]);
    plain.into_iter().chain([Squared, Inverse, Log].map(|f| node(f, [&shifted]))).chain([peak])
}

/// The pieces that changes bring in.
struct Pieces {
    leaves: Vec<Structure>,
    /// The leaves and their functions.
    singles: Vec<Structure>,
    /// Terms in two leaves.
    pairs: Vec<Structure>,
}

impl Pieces {
    fn new(leaves: Vec<Structure>) -> Self {
        let singles = leaves.iter().cloned().chain(leaves.iter().flat_map(functions)).collect();
        let mut pairs = Vec::new();
        for (i, x) in leaves.iter().enumerate().take(32) {
            for y in &leaves[..i] {
                let sum = node(Add, [x, y]);
                pairs.extend([node(Multiply, [x, y]), node(Gaussian2, [x, y])]);
                pairs.extend([Squared, Tanh, Gaussian].map(|f| node(f, [&sum])));
                pairs.extend([(x, y), (y, x)].map(|(x, y)| node(Multiply, [x, &node(Inverse, [y])])));
            }
        }
        Self { leaves, singles, pairs }
    }

    /// The structures that differ from this one at one node.
    fn changes(&self, x: &Structure, is_summand: bool) -> Vec<Structure> {
        let mut changes: Vec<_> = functions(x).chain([node(Linear, [x])]).collect();
        changes.extend(self.singles.iter().map(|piece| node(Multiply, [x, piece])));
        if !is_summand {
            changes.extend(self.leaves.iter().map(|leaf| node(Add, [x, leaf])));
            changes.extend(self.leaves.iter().map(|leaf| node(Add, [x, &node(Squared, [leaf])])));
        }
        match x {
            Structure::Node(interaction, operands) if !self.leaves.contains(x) => {
                changes.extend(operands.iter().cloned());
                if let [operand] = &operands[..] {
                    changes.extend(functions(operand));
                }
                for (i, operand) in operands.iter().enumerate() {
                    for changed in self.changes(operand, matches!(interaction, Add | Linear)) {
                        let other = operands.get(1 - i).cloned();
                        changes.push(Structure::node(
                            *interaction,
                            [changed].into_iter().chain(other).collect(),
                        ));
                    }
                }
            }
            _ => changes.extend(self.leaves.iter().cloned()),
        }
        changes
    }

    fn terms(&self) -> impl Iterator<Item = &Structure> {
        self.singles.iter().chain(&self.pairs)
    }
}

/// A structure, with its loss on the sample and that plus the nats that it takes to write.
#[derive(Clone)]
pub struct Grown {
    structure: Structure,
    pub loss: f64,
    cost: f64,
}

/// Fits a structure roughly, giving up early if its loss stays above `cutoff`.
pub fn fit_roughly(
    goal: &Goal,
    leaves: &Leaves,
    structure: Structure,
    cutoff: f64,
    budget: &Budget,
) -> Option<Grown> {
    let tape = Tape::new(&structure, leaves)?;
    let point = Descent::new(&tape, goal, goal.sample, budget).multistart(cutoff)?;
    let cost = point.loss + 2.5 * point.weights.len() as f64 + 1.5 * tape.steps.len() as f64;
    Some(Grown { structure, loss: point.loss, cost })
}

/// The best structures of each round, best first. There is one however little time there is.
pub fn grow(goal: &Goal, leaves: &Leaves, budget: &Budget) -> Vec<Structure> {
    let pieces = Pieces::new(leaves.structures().cloned().collect());
    let learned = pieces.leaves[..leaves.learned].iter().cloned().reduce(|sum, x| node(Add, [&sum, &x]));
    let most = NODES + learned.as_ref().map_or(0, Structure::complexity);
    let (mut random, mut seen, mut kept) =
        (Random::seed_from_u64(0), FxHashSet::default(), Vec::<Grown>::new());
    let mut fresh: Vec<_> = pieces.terms().cloned().collect();
    let mut idle = 0;
    for round in 0..ROUNDS {
        fresh.retain(|structure| {
            budget.has_time() && structure.complexity() <= most && seen.insert(structure.clone())
        });
        fresh.shuffle(&mut random);
        fresh.truncate(CHANGES / goal.target.outputs().pow(2));
        fresh.extend(learned.clone().filter(|_| round == 0));
        let (cutoff, record) =
            kept.first().map_or((f64::MAX, f64::MAX), |best| (best.loss + 30.0, best.cost));
        let fits = parallel::map_owned(fresh, |s| {
            budget.check().and_then(|()| fit_roughly(goal, leaves, s, cutoff, budget))
        });
        let mut beam: Vec<_> = fits.into_iter().flatten().collect();
        beam.arrange_by(|a, b| a.cost.total_cmp(&b.cost));
        // Equal losses mark the same function, written in another way.
        let mut losses: Vec<_> = kept.iter().map(|old| (old.loss, old.cost)).collect();
        beam.retain(|new| {
            let is_new = losses.len() < kept.len() + BEAM
                && losses.iter().all(|(loss, cost)| (loss - new.loss).abs() > 0.05 || new.cost < cost - 1.0);
            losses.extend(is_new.then_some((new.loss, new.cost)));
            is_new
        });
        fresh = Vec::new();
        for Grown { structure, .. } in beam.iter().take_while(|_| budget.has_time()) {
            fresh.extend(pieces.changes(structure, true));
            fresh.extend(pieces.terms().map(|term| node(Add, [structure, term])));
        }
        kept.extend(beam);
        kept.arrange_by(|a, b| a.cost.total_cmp(&b.cost));
        idle = if kept.first().is_some_and(|best| best.cost < record - 1.0) { 0 } else { idle + 1 };
        let Some(best) = kept.first().filter(|_| idle < 2) else { break };
        // All that an exact fit can still gain is to be shorter.
        if best.loss < 1.0 + goal.sample as f64 * f64::from(goal.target.is_real()) {
            fresh.retain(|structure| structure.complexity() < best.structure.complexity());
        }
    }
    let plain = pieces.leaves.into_iter().take(usize::from(kept.is_empty()));
    kept.into_iter().map(|grown| grown.structure).chain(learned).chain(plain).collect()
}
