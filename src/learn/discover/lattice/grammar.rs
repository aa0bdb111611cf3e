//! The program that samples structures: afresh, or by changing one that did well.

use crate::error::Result;
use crate::learn::guide::{Chooser, Guide, Trace};
use crate::learn::{Candidate, Interaction, Structure};

/// Where a node stands: under which interaction, and as which operand. The output stands under none.
type Slot = Option<(Interaction, usize)>;

/// A choice point of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Address {
    /// How to make the structure.
    Move,
    /// What fills a slot: an input, a part of a good structure, or one of the interactions.
    Node(Slot),
    /// Which input.
    Input,
}

#[derive(Clone, Copy, Debug)]
enum Move {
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
    pub fn spells(&self, structure: &Structure) -> bool {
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
            && self.spells(structure)
            && self.required.as_ref().is_none_or(|part| structure.clone().sorted().contains(part))
    }

    /// One run of the program, given good candidates with the best first. The result may break a limit.
    pub fn sample(&self, chooser: &mut Chooser<'_, Address>, pool: &[Candidate]) -> Result<Structure> {
        let mut run = Run { grammar: self, chooser, pool };
        let mut structure = run.structure()?.sorted();
        if let Some(part) = self.required.as_ref().filter(|part| !structure.contains(part)) {
            let site = run.chooser.any(structure.complexity());
            structure = structure.with_part(site, part).sorted();
        }
        Ok(structure)
    }

    /// The choices that grow this structure afresh.
    pub fn explain(&self, structure: &Structure) -> Trace<Address> {
        let mut trace = Trace::new();
        let (nodes, inputs) = (self.node_prior(usize::MAX, false), vec![1.0; self.inputs]);
        for (part, slot) in structure.parts().into_iter().zip(slots(structure, None)) {
            match part {
                Structure::Input(input) if *input < self.inputs => {
                    trace.push(Address::Node(slot), &nodes, INPUT);
                    trace.push(Address::Input, &inputs, *input);
                }
                Structure::Input(_) => {}
                Structure::Node(kind, _) => {
                    if let Some(index) = self.interactions.iter().position(|allowed| allowed == kind) {
                        trace.push(Address::Node(slot), &nodes, LEAVES + index);
                    }
                }
            }
        }
        trace
    }

    /// Each choice point by name, with the probability of each option, averaged over the guides.
    pub fn weights(
        &self,
        guides: &[&Guide<Address>],
        inputs: &[String],
    ) -> Vec<(String, Vec<(String, f64)>)> {
        let row = |name: String, address, options: &[String], prior: &[f64]| {
            let each: Vec<_> = guides.iter().map(|guide| guide.probabilities(&address, prior)).collect();
            let mean = |option: usize| each.iter().map(|row| row[option]).sum::<f64>() / each.len() as f64;
            (name, options.iter().enumerate().map(|(i, option)| (option.clone(), mean(i))).collect())
        };
        let mut kinds = vec!["input".into(), "reuse".into()];
        kinds.extend(self.interactions.iter().map(name));
        let nodes = self.node_prior(usize::MAX, true);
        let mut rows = vec![
            row("move".into(), Address::Move, &MOVES.map(name), &EVEN),
            row("input".into(), Address::Input, inputs, &vec![1.0; self.inputs]),
            row("output".into(), Address::Node(None), &kinds, &nodes),
        ];
        for &kind in &self.interactions {
            for i in 0..kind.arity() {
                let title = format!("{} operand {}", name(kind), i + 1);
                rows.push(row(title, Address::Node(Some((kind, i))), &kinds, &nodes));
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

struct Run<'a, 'b> {
    grammar: &'a Grammar,
    chooser: &'a mut Chooser<'b, Address>,
    pool: &'a [Candidate],
}

impl<'a> Run<'a, '_> {
    fn structure(&mut self) -> Result<Structure> {
        let most = self.grammar.max_complexity;
        let step = if self.pool.is_empty() {
            Move::Fresh
        } else {
            MOVES[self.chooser.choose(Address::Move, &EVEN)?]
        };
        if matches!(step, Move::Fresh) {
            return self.above(None, &[], most.min(2 * GROWTH));
        }
        let parent = self.parent();
        let site = if matches!(step, Move::Extend) { 0 } else { self.chooser.any(parent.complexity()) };
        let (part, slot) = (parent.parts()[site], slots(parent, None)[site]);
        let room = most.saturating_sub(parent.complexity()).min(GROWTH);
        let changed = match step {
            Move::Fresh | Move::Replace => self.grow(slot, room + 1)?,
            Move::Insert | Move::Extend => self.above(slot, std::slice::from_ref(part), room)?,
            Move::Swap => self.above(slot, part.operands(), room + 1)?,
            Move::Shrink => self.part_of(part),
        };
        Ok(parent.with_part(site, &changed))
    }

    /// A member of the pool, more often a good one.
    fn parent(&mut self) -> &'a Structure {
        let among = self.chooser.any(self.pool.len()) + 1;
        &self.pool[self.chooser.any(among)].structure
    }

    fn part_of(&mut self, structure: &Structure) -> Structure {
        structure.parts()[self.chooser.any(structure.complexity())].clone()
    }

    /// Any structure of about `room` nodes at most.
    fn grow(&mut self, slot: Slot, room: usize) -> Result<Structure> {
        let prior = self.grammar.node_prior(room, !self.pool.is_empty());
        match self.chooser.choose(Address::Node(slot), &prior)? {
            INPUT => {
                self.chooser.choose(Address::Input, &vec![1.0; self.grammar.inputs]).map(Structure::Input)
            }
            REUSE => {
                let donor = self.parent();
                Ok(self.part_of(donor))
            }
            option => self.node(option, &[], room),
        }
    }

    /// An interaction whose first operands are `given`, if one is allowed.
    fn above(&mut self, slot: Slot, given: &[Structure], room: usize) -> Result<Structure> {
        if self.grammar.interactions.is_empty() {
            return self.grow(slot, room);
        }
        let mut prior = self.grammar.node_prior(usize::MAX, false);
        prior[..LEAVES].fill(0.0);
        let option = self.chooser.choose(Address::Node(slot), &prior)?;
        self.node(option, given, room)
    }

    fn node(&mut self, option: usize, given: &[Structure], room: usize) -> Result<Structure> {
        let kind = self.grammar.interactions[option - LEAVES];
        let mut operands: Vec<_> = given.iter().take(kind.arity()).cloned().collect();
        let mut room = room.saturating_sub(1);
        for position in operands.len()..kind.arity() {
            let later = kind.arity() - position - 1;
            let operand = self.grow(Some((kind, position)), room.saturating_sub(later))?;
            room = room.saturating_sub(operand.complexity());
            operands.push(operand);
        }
        Ok(Structure::Node(kind, operands))
    }
}
