//! Adding up the terms of several siblings at once.

use smallvec::{SmallVec, smallvec};

use super::outer::Outer;
use super::problem::{Problem, RingOf};
use super::residues::FEW_DIGITS;
use super::score::{Score, Status};
use super::state::State;
use crate::field::LocalField;

/// The sums of some children over some of the terms, which arrive in order.
pub struct Tally<'a> {
    outer: &'a Outer,
    /// The summands that are alike in all the children.
    common: Score,
    own: SmallVec<[Score; 6]>,
    /// For each of many children, the summands that all the others have. Empty if the children are few.
    spared: Vec<Score>,
    /// For each child, the statuses of the compound part's terms. Empty if there are none.
    compound: Vec<Vec<Status>>,
}

impl<'a> Tally<'a> {
    #[inline(always)]
    pub fn new(outer: &'a Outer, children: usize, common: Score) -> Self {
        let compound = if outer.has_compound() { vec![Vec::new(); children] } else { Vec::new() };
        let spared = if children > FEW_DIGITS { vec![Score::default(); children] } else { Vec::new() };
        Self { outer, common, own: smallvec![Score::default(); children], spared, compound }
    }

    /// Adds a term to one child.
    #[inline(always)]
    pub fn add(&mut self, child: usize, term: usize, status: Status) {
        if self.outer.is_summand(term) {
            self.own[child] += self.outer.share(term, status);
        } else {
            self.compound[child].push(status);
        }
    }

    /// Adds a term to every child, with the `usual` status in all but at most one.
    #[inline(always)]
    pub fn add_to_all(&mut self, term: usize, usual: Status, exception: Option<(usize, Status)>) {
        if !self.outer.is_summand(term) {
            let status = |child| exception.filter(|only| only.0 == child).map_or(usual, |only| only.1);
            return self.compound.iter_mut().enumerate().for_each(|(child, list)| list.push(status(child)));
        }
        let share = self.outer.share(term, usual);
        let Some((only, status)) = exception else { return self.common += share };
        if only >= self.own.len() {
            return self.common += share;
        }
        if let Some(spared) = self.spared.get_mut(only) {
            *spared += share;
        } else {
            for (child, own) in self.own.iter_mut().enumerate() {
                if child != only {
                    *own += share;
                }
            }
        }
        self.add(only, term, status);
    }

    /// Gives each child what the others were spared, by running sums from both ends. Subtracting from a total would
    /// lose the small summands.
    #[inline]
    pub fn share_out(&mut self) {
        let (mut before, mut after) = (Score::default(), Score::default());
        for (first, last) in (0..self.spared.len()).zip((0..self.spared.len()).rev()) {
            self.own[first] += before;
            self.own[last] += after;
            before += self.spared[first];
            after += self.spared[last];
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.common += later.common;
        self.own.iter_mut().zip(later.own).for_each(|(own, more)| *own += more);
        self.spared.iter_mut().zip(later.spared).for_each(|(spared, more)| *spared += more);
        self.compound.iter_mut().zip(later.compound).for_each(|(list, more)| list.extend(more));
    }

    /// A child's score, once every term has been added and shared out.
    #[inline(always)]
    pub fn score(&self, child: usize) -> Score {
        let mut score = self.common;
        score += self.own[child];
        if let Some(statuses) = self.compound.get(child) {
            score += self.outer.compound_share(statuses);
        }
        score
    }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// The score, given the status of every term.
    pub fn score(&self, statuses: &[Status]) -> Score {
        let mut tally = Tally::new(&self.outer, 1, self.constant);
        statuses.iter().enumerate().for_each(|(term, &status)| tally.add(0, term, status));
        tally.score(0)
    }
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// The score of the state itself.
    pub fn score(&self) -> Score {
        let mut tally = Tally::new(&self.problem.outer, 1, *self.settled_total());
        self.open().for_each(|(open, _)| tally.add(0, open.term as usize, self.status(open)));
        tally.score(0)
    }
}
