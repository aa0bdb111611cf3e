//! Splitting a polydisc along its coordinates.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use smallvec::{SmallVec, smallvec};

use super::advance::{Advance, Move};
use super::block::{Block, Open};
use super::node::{ExpressionNode, Source};
use super::outer::{Outer, Score, Status};
use super::problem::RingOf;
use super::state::{Axis, State};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Expansion, Split, Value};
use crate::polynomial::local::{Reduction, Substitution};
use crate::space::Polydisc;

/// The number of the child that is the state itself, which only a root is.
const ITSELF: u32 = u32::MAX;

/// A state and its children along one coordinate: one for each digit, and then the frozen one.
pub struct Fan<K: LocalField, R: RingOf<K>> {
    state: State<K, R>,
    variable: usize,
}

/// One child's sums over some of the terms.
#[derive(Clone, Default)]
struct Tally {
    score: Score,
    compound: Vec<Status>,
}

type Tallies = SmallVec<[Tally; 6]>;

impl Tally {
    #[inline]
    fn add(&mut self, outer: &Outer, term: usize, status: Status) {
        if outer.is_summand(term) {
            self.score += outer.share(term, status)
        } else {
            self.compound.push(status)
        }
    }
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn into_root(self) -> Result<ExpressionNode<K>> {
        let mut tally = Tally::default();
        self.open().for_each(|(open, _)| tally.add(&self.problem.outer, open.term as usize, open.status()));
        let score = self.total(&tally);
        ExpressionNode::new(Arc::new(Fan { state: self, variable: 0 }), ITSELF, 0, score)
    }

    #[inline]
    fn total(&self, tally: &Tally) -> Score {
        let mut score = Score { value: self.settled_total(), bound: self.settled_total() };
        score += tally.score;
        score += self.problem.outer.compound_share(&tally.compound);
        score
    }

    /// The coordinates that can shrink and matter to a term, the widest first.
    fn coordinates_of(&self, open: &Open, form: &[R::Elem]) -> SmallVec<[usize; 8]> {
        let axes = &self.place.axes[..];
        let room = |i: usize| if let Axis::Free(room) = axes[i] { room } else { 0 };
        let support = &self.problem.terms[open.term as usize].support;
        let matters = |&i: &usize| room(i) > 0 && Reduction::involves(&self.problem.ring, support, form, i);
        let mut coordinates: SmallVec<_> = (0..axes.len()).filter(matters).collect();
        coordinates.sort_by_key(|&i| Reverse(room(i)));
        coordinates
    }

    /// At least `wanted` coordinates if that many matter, starting with those of the term with the largest gap.
    fn coordinates(&self, wanted: usize) -> SmallVec<[usize; 8]> {
        let unsettled = self.open().filter(|(open, _)| open.reduction != Reduction::Settled);
        let Some((open, form)) = unsettled.clone().min_by_key(|(open, _)| Reverse(open.gap)) else {
            return smallvec![];
        };
        let (mut coordinates, wanted) = (self.coordinates_of(open, form), wanted.min(self.place.axes.len()));
        if coordinates.len() < wanted {
            let mut others: SmallVec<[_; 8]> = unsettled.collect();
            others.sort_by_key(|(open, _)| Reverse(open.gap));
            let mut more = others.into_iter().flat_map(|(open, form)| self.coordinates_of(open, form));
            while coordinates.len() < wanted
                && let Some(i) = more.find(|i| !coordinates.contains(i))
            {
                coordinates.push(i);
            }
        }
        coordinates
    }

    fn expand(self, depth: u32, split: &Split, children: &mut Vec<ExpressionNode<K>>) -> Result<Expansion> {
        let mut coordinates =
            self.coordinates(if split.choice.is_some() { usize::MAX } else { split.degree });
        let choices = split.pick(&mut coordinates);
        if coordinates.is_empty() {
            return Ok(Expansion { complete: self.open().all(|(open, _)| open.status().settled), choices });
        }
        let end = children.len().saturating_add(split.limit);
        Ok(Expansion { complete: self.fan_out(&coordinates, depth + 1, end, children)?, choices })
    }

    /// Adds the children along all of `coordinates` until there are `end` nodes, and says whether that was all.
    fn fan_out(
        self,
        coordinates: &[usize],
        depth: u32,
        end: usize,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<bool> {
        // With every other coordinate frozen, the frozen child would be just this polydisc again.
        let freezes = !self.problem.monotone
            && self.place.axes.iter().filter(|&&axis| axis != Axis::Frozen).count() > 1;
        let count = self.problem.digits.len() + usize::from(freezes);
        let fan = Arc::new(Fan { state: self, variable: coordinates[0] });
        if coordinates.len() > 1 {
            for child in 0..count {
                if children.len() >= end
                    || !fan.toward(child as u32).state()?.fan_out(&coordinates[1..], depth, end, children)?
                {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        let allowed = count.min(end - children.len());
        for (child, tally) in fan.tallies(allowed)?.iter().enumerate() {
            children.push(ExpressionNode::new(fan.clone(), child as u32, depth, fan.state.total(tally))?);
        }
        Ok(allowed == count)
    }
}

impl<K: LocalField, R: RingOf<K>> Fan<K, R> {
    #[inline]
    fn toward(&self, child: u32) -> Advance<'_, K, R> {
        let (problem, variable) = (&self.state.problem, self.variable);
        self.state.toward(problem.digits.get(child as usize).map_or(Move::Freeze(variable), |digit| {
            Move::Narrow(Substitution { variable, offset: digit.clone(), scale: problem.uniformiser.clone() })
        }))
    }

    fn state(&self, child: u32) -> Result<State<K, R>> {
        if child == ITSELF { State::root(&self.state.problem) } else { self.toward(child).state() }
    }

    fn statuses(&self, child: u32) -> Vec<Status> {
        if child == ITSELF {
            return self.state.statuses();
        }
        self.state(child).expect("the child has been evaluated before").statuses()
    }

    /// Evaluates the first `count` children together.
    fn tallies(&self, count: usize) -> Result<Tallies> {
        let mut blocks = self.state.each_block(|block| self.block_tallies(block, count)).into_iter();
        let mut tallies = blocks.next().unwrap_or_else(|| Ok(smallvec![Tally::default(); count]))?;
        for block in blocks {
            for (tally, more) in tallies.iter_mut().zip(block?) {
                tally.score += more.score;
                tally.compound.extend(more.compound);
            }
        }
        Ok(tallies)
    }

    fn block_tallies(&self, block: &Block<R::Elem>, count: usize) -> Result<Tallies> {
        let (problem, variable) = (&*self.state.problem, self.variable);
        let (ring, outer, digits) = (&problem.ring, &problem.outer, &problem.digits[..]);
        let mut tallies: Tallies = smallvec![Tally::default(); count];
        let (mut common, mut scratch) = (Score::default(), Vec::new());
        for open in &block.open {
            let (number, form, status) = (open.term as usize, block.form(open), open.status());
            let (term, settled) = (&problem.terms[number], Status { settled: true, ..status });
            // An affine reduction says what becomes of the term without any arithmetic on its form: it has one
            // status in all the children, with at most one exception.
            let (usual, exception) = match open.reduction {
                _ if status.settled || !Reduction::involves(ring, &term.support, form, variable) => {
                    (status, None)
                }
                Reduction::Affine => (status, (count > digits.len()).then_some((digits.len(), settled))),
                Reduction::Lone if term.is_exact() => {
                    let vanishes =
                        |digit: &R::Elem| !ring.is_unit(&ring.mul_add(&form[1 + variable], digit, &form[0]));
                    (
                        settled,
                        digits
                            .iter()
                            .position(vanishes)
                            .map(|root| (root, Status { order: status.order + 1, ..status })),
                    )
                }
                _ => {
                    for (child, tally) in tallies.iter_mut().enumerate() {
                        form.clone_into(&mut scratch);
                        let (level, reduction) = self.toward(child as u32).term(open, &mut scratch)?;
                        tally.add(
                            outer,
                            number,
                            Status { order: level.order, settled: reduction == Reduction::Settled },
                        );
                    }
                    continue;
                }
            };
            match (outer.is_summand(number).then(|| outer.share(number, usual)), exception) {
                (Some(share), None) => common += share,
                (share, _) => {
                    for (child, tally) in tallies.iter_mut().enumerate() {
                        match (share, exception) {
                            (_, Some((only, status))) if only == child => tally.add(outer, number, status),
                            (Some(share), _) => tally.score += share,
                            (None, _) => tally.compound.push(usual),
                        }
                    }
                }
            }
        }
        tallies.iter_mut().for_each(|tally| tally.score += common);
        Ok(tallies)
    }
}

impl<K: LocalField, R: RingOf<K>> Source<K> for Fan<K, R> {
    fn polydisc(&self, child: u32) -> Polydisc<K> {
        let problem = &self.state.problem;
        if child == ITSELF {
            problem.polydisc(&problem.start)
        } else {
            problem.polydisc(self.toward(child).cell())
        }
    }

    fn value(&self, child: u32) -> Value {
        self.state.problem.outer.value(&self.statuses(child))
    }

    fn bound(&self, child: u32) -> Value {
        self.state.problem.outer.bound(&self.statuses(child))
    }

    fn expand(
        &self,
        child: u32,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        self.state(child)?.expand(depth, split, children)
    }

    fn key(&self, child: u32) -> u64 {
        if child == ITSELF { self.state.place.key } else { self.toward(child).key() }
    }

    fn resolution(&self) -> Value {
        self.state.problem.resolution()
    }

    fn work(&self) -> usize {
        4 * self.state.size
    }

    fn heap_size(&self) -> usize {
        self.state.problem.bytes.load(Ordering::Relaxed)
    }
}
