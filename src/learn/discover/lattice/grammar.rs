//! The program that samples structures: afresh, or by changing one that did well.

use rand::RngExt;
use smallvec::{SmallVec, smallvec};

use crate::arith::Random;
use crate::learn::guide::{ContextualGuide, Decision, pick};
use crate::learn::{Candidate, Interaction, Structure};

/// Where a node stands: under which interaction, and as which operand. The output stands under none.
type Slot = Option<(Interaction, usize)>;

/// A choice point of the program, in general or in one context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Address {
    /// How to make the structure.
    Move,
    /// What makes a node: an input, a part of a good structure, or one of the interactions.
    Node,
    /// A node in this slot.
    NodeIn(Slot),
    /// The interaction that this move puts above what is there.
    NodeAtop(Move),
    /// A node that this move grows.
    NodeGrown(Move),
    /// Whether an input is one that the parent has already.
    Known,
    /// Which input.
    Input,
    /// An input that the parent has, or one that it lacks.
    InputKnown(bool),
    /// An input under this interaction.
    InputUnder(Option<Interaction>),
    /// An input beside this one, or in its place.
    InputNear(usize),
}

/// A structure, with how it was made.
pub(super) struct Drawn {
    pub structure: Structure,
    pub decisions: Vec<Decision<Address>>,
    /// The misfit of its parent. That of the best candidate stands in if it was grown afresh.
    pub parent_misfit: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Move {
    /// Grow a whole structure.
    Fresh,
    /// Grow one part anew.
    Replace,
    /// Put an interaction above one part.
    Insert,
    /// Put an interaction above the output.
    Extend,
    /// Change one interaction and keep its operands.
    Swap,
    /// Put one of a part's own parts in its place.
    Shrink,
}

const MOVES: [Move; 6] = [Move::Fresh, Move::Replace, Move::Insert, Move::Extend, Move::Swap, Move::Shrink];
const EVEN: [f64; MOVES.len()] = [1.0; MOVES.len()];

// The options at a node. The interactions follow.
const INPUT: usize = 0;
const REUSE: usize = 1;
const LEAVES: usize = 2;

/// The most nodes that one change grows.
const GROWTH: usize = 7;

/// The structures that may be sampled.
#[derive(Clone, Debug)]
pub(super) struct Grammar {
    pub inputs: usize,
    pub interactions: Vec<Interaction>,
    pub max_complexity: usize,
    pub required: Option<Structure>,
}

impl Grammar {
    /// Whether it is well formed, and made of the allowed inputs and interactions.
    pub fn generates(&self, structure: &Structure) -> bool {
        structure.parts().into_iter().all(|part| match part {
            Structure::Input(input) => *input < self.inputs,
            Structure::Node(kind, operands) => {
                self.interactions.contains(kind) && operands.len() == kind.arity()
            }
        })
    }

    /// Whether it keeps to every limit.
    pub fn admits(&self, structure: &Structure) -> bool {
        structure.complexity() <= self.max_complexity
            && self.generates(structure)
            && self.required.as_ref().is_none_or(|part| structure.clone().sorted().contains(part))
    }

    /// One run of the program, given good candidates with the best first. The result may break a limit.
    pub fn sample(&self, guide: &ContextualGuide<Address>, random: &mut Random, pool: &[Candidate]) -> Drawn {
        let mut run = Run {
            grammar: self,
            guide,
            random,
            pool,
            step: Move::Fresh,
            parent: None,
            decisions: Vec::new(),
        };
        let mut structure = run.structure().sorted();
        if let Some(part) = self.required.as_ref().filter(|part| !structure.contains(part)) {
            structure = structure.with_part(run.any(structure.complexity()), part).sorted();
        }
        let parent_misfit = run.parent.or(pool.first()).map(|parent| parent.misfit);
        Drawn { structure, decisions: run.decisions, parent_misfit }
    }

    /// The choices of nodes and inputs that spell this structure.
    pub fn decisions(&self, structure: &Structure) -> Vec<Decision<Address>> {
        let mut decisions = Vec::new();
        for (part, slot) in structure.parts().into_iter().zip(slots(structure, None)) {
            let option = match *part {
                Structure::Input(taken) if taken < self.inputs => {
                    let contexts = smallvec![Address::Input, Address::InputUnder(slot.map(|slot| slot.0))];
                    decisions.push(Decision { contexts, prior: vec![1.0; self.inputs], taken });
                    Some(INPUT)
                }
                Structure::Input(_) => None,
                Structure::Node(kind, _) => {
                    self.interactions.iter().position(|&allowed| allowed == kind).map(|index| LEAVES + index)
                }
            };
            let (contexts, prior) =
                (smallvec![Address::Node, Address::NodeIn(slot)], self.node_prior(usize::MAX, false));
            decisions.extend(option.map(|taken| Decision { contexts, prior, taken }));
        }
        decisions
    }

    /// Each choice point by name, with the probability of each option before the rest of its context is known.
    pub fn weights(
        &self,
        guide: &ContextualGuide<Address>,
        inputs: &[String],
    ) -> Vec<(String, Vec<(String, f64)>)> {
        let row = |name: String, contexts: &[Address], options: &[String], prior: &[f64]| {
            (name, options.iter().cloned().zip(guide.probabilities(contexts, prior)).collect())
        };
        let mut kinds = vec!["input".into(), "reuse".into()];
        kinds.extend(self.interactions.iter().map(name));
        let nodes = self.node_prior(usize::MAX, true);
        let mut rows = vec![
            row("move".into(), &[Address::Move], &MOVES.map(name), &EVEN),
            row("input".into(), &[Address::Input], inputs, &vec![1.0; self.inputs]),
            row("output".into(), &[Address::Node, Address::NodeIn(None)], &kinds, &nodes),
        ];
        for &kind in &self.interactions {
            for i in 0..kind.arity() {
                let title = format!("{} operand {}", name(kind), i + 1);
                rows.push(row(title, &[Address::Node, Address::NodeIn(Some((kind, i)))], &kinds, &nodes));
            }
        }
        rows
    }

    /// Even over the interactions that fit in `room` nodes, and as much again for the leaves.
    fn node_prior(&self, room: usize, reuse: bool) -> Vec<f64> {
        let leaves = self.interactions.len().max(1) as f64;
        let reused = if reuse && room > 1 { leaves / 4.0 } else { 0.0 };
        let fits = self.interactions.iter().map(|kind| f64::from(kind.arity() < room));
        [leaves - reused, reused].into_iter().chain(fits).collect()
    }
}

fn name(option: impl std::fmt::Debug) -> String {
    format!("{option:?}").to_lowercase()
}

/// The slot of each of the structure's parts.
fn slots(structure: &Structure, own: Slot) -> Vec<Slot> {
    let mut all = vec![own];
    if let Structure::Node(kind, operands) = structure {
        all.extend(operands.iter().enumerate().flat_map(|(i, operand)| slots(operand, Some((*kind, i)))));
    }
    all
}

/// The input that stands for a structure in a context.
fn first_input(structure: &Structure) -> Option<usize> {
    match structure {
        Structure::Input(input) => Some(*input),
        Structure::Node(_, operands) => operands.iter().find_map(first_input),
    }
}

struct Run<'a> {
    grammar: &'a Grammar,
    guide: &'a ContextualGuide<Address>,
    random: &'a mut Random,
    pool: &'a [Candidate],
    step: Move,
    parent: Option<&'a Candidate>,
    decisions: Vec<Decision<Address>>,
}

impl<'a> Run<'a> {
    fn choose(&mut self, contexts: SmallVec<[Address; 4]>, prior: Vec<f64>) -> usize {
        let taken = pick(&self.guide.probabilities(&contexts, &prior), self.random);
        self.decisions.push(Decision { contexts, prior, taken });
        taken
    }

    /// Picks evenly below a positive `count`, where there is nothing to learn.
    fn any(&mut self, count: usize) -> usize {
        self.random.random_range(0..count)
    }

    fn structure(&mut self) -> Structure {
        let most = self.grammar.max_complexity;
        if !self.pool.is_empty() {
            self.step = MOVES[self.choose(smallvec![Address::Move], EVEN.into())];
        }
        if self.step == Move::Fresh {
            return self.above(None, &[], most.min(2 * GROWTH));
        }
        let member = self.member();
        self.parent = Some(member);
        let parent = &member.structure;
        let site = if self.step == Move::Extend { 0 } else { self.any(parent.complexity()) };
        let (part, slot) = (parent.parts()[site], slots(parent, None)[site]);
        let room = most.saturating_sub(parent.complexity()).min(GROWTH);
        let changed = match self.step {
            Move::Fresh | Move::Replace => self.grow(slot, first_input(part), room + 1),
            Move::Insert | Move::Extend => self.above(slot, std::slice::from_ref(part), room),
            Move::Swap => self.above(slot, part.operands(), room + 1),
            Move::Shrink => self.part_of(part),
        };
        parent.with_part(site, &changed)
    }

    /// A member of the pool, more often a good one.
    fn member(&mut self) -> &'a Candidate {
        let among = self.any(self.pool.len()) + 1;
        &self.pool[self.any(among)]
    }

    fn part_of(&mut self, structure: &Structure) -> Structure {
        structure.parts()[self.any(structure.complexity())].clone()
    }

    /// Any structure of about `room` nodes at most, to stand `near` an input.
    fn grow(&mut self, slot: Slot, near: Option<usize>, room: usize) -> Structure {
        let contexts = smallvec![Address::Node, Address::NodeIn(slot), Address::NodeGrown(self.step)];
        match self.choose(contexts, self.grammar.node_prior(room, !self.pool.is_empty())) {
            INPUT => Structure::Input(self.input(slot, near)),
            REUSE => {
                let donor = self.member();
                self.part_of(&donor.structure)
            }
            option => self.node(option, &[], near, room),
        }
    }

    /// Chooses whether to take an input that the parent has, and then which. The prior is even over all inputs.
    fn input(&mut self, slot: Slot, near: Option<usize>) -> usize {
        let parts = self.parent.map_or(Vec::new(), |parent| parent.structure.parts());
        let known: Vec<_> = (0..self.grammar.inputs).map(|i| parts.contains(&&Structure::Input(i))).collect();
        let among = |side: bool| known.iter().map(move |&is_known| f64::from(is_known == side));
        let side = self.choose(smallvec![Address::Known], vec![among(false).sum(), among(true).sum()]) == 1;
        let mut contexts = smallvec![
            Address::Input,
            Address::InputKnown(side),
            Address::InputUnder(slot.map(|slot| slot.0))
        ];
        SmallVec::extend(&mut contexts, near.map(Address::InputNear));
        self.choose(contexts, among(side).collect())
    }

    /// An interaction whose first operands are `given`, if one is allowed.
    fn above(&mut self, slot: Slot, given: &[Structure], room: usize) -> Structure {
        if self.grammar.interactions.is_empty() {
            return self.grow(slot, None, room);
        }
        let mut prior = self.grammar.node_prior(usize::MAX, false);
        prior[..LEAVES].fill(0.0);
        let option =
            self.choose(smallvec![Address::Node, Address::NodeIn(slot), Address::NodeAtop(self.step)], prior);
        self.node(option, given, None, room)
    }

    fn node(&mut self, option: usize, given: &[Structure], near: Option<usize>, room: usize) -> Structure {
        let kind = self.grammar.interactions[option - LEAVES];
        let mut operands: Vec<_> = given.iter().take(kind.arity()).cloned().collect();
        let mut room = room.saturating_sub(1);
        for position in operands.len()..kind.arity() {
            let (later, near) = (kind.arity() - position - 1, operands.last().and_then(first_input).or(near));
            let operand = self.grow(Some((kind, position)), near, room.saturating_sub(later));
            room = room.saturating_sub(operand.complexity());
            operands.push(operand);
        }
        Structure::Node(kind, operands)
    }
}
