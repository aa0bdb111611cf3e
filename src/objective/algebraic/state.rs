//! The local forms on one cell.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::block::{BLOCK, Block, Dropped, NewBlock, Open, map_blocks};
use super::conditions::Condition;
use super::problem::{Problem, RingOf};
use super::score::{Score, Status, VANISHED};
use crate::cell::{Cell, Reduction, Substitution};
use crate::error::Result;
use crate::field::LocalField;

/// Work on fewer coefficients than this is not worth handing to other threads.
const HAND_OFF: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// It can shrink this many more times before it reaches the precision.
    Free(u32),
    Frozen,
}

/// The summands that a state dropped, linked to those that its ancestors did.
pub struct Settled {
    terms: Dropped,
    earlier: Option<Arc<Settled>>,
    /// The value of them all.
    total: Score,
}

/// How to find a state's cell. Most states never need it, so it is kept as steps from an ancestor's.
pub enum Path<X, E> {
    Cell(Cell<X>),
    Step { before: Arc<Self>, change: Substitution<E>, length: u32 },
}

/// Where a state is in the tree.
pub struct Place<X, E> {
    pub axes: SmallVec<[Axis; 6]>,
    pub path: Arc<Path<X, E>>,
    /// The sum of a hash of each step, which does not depend on their order.
    pub key: u64,
}

pub struct State<K: LocalField, R: RingOf<K>> {
    pub problem: Arc<Problem<K, R>>,
    pub place: Place<K::Element, R::Elem>,
    pub settled: Option<Arc<Settled>>,
    blocks: SmallVec<[Block<R::Elem>; 1]>,
    /// The number of coefficients in all the forms.
    size: usize,
    /// Its region holds no polydisc.
    pub is_empty: bool,
    bytes: usize,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn root(problem: &Arc<Problem<K, R>>) -> Result<Self> {
        let axes: SmallVec<_> =
            problem.room.iter().map(|room| room.map_or(Axis::Frozen, Axis::Free)).collect();
        let load = |&first: &usize, new: &mut NewBlock<R::Elem>| {
            let terms = &problem.terms[first..problem.terms.len().min(first + BLOCK)];
            new.reserve(terms.len(), terms.iter().map(|term| term.support.len()).sum());
            for (term, number) in terms.iter().zip(first..) {
                let start = new.block.coefficients.len();
                new.block.coefficients.resize(start + term.support.len(), problem.ring.zero());
                let form = &mut new.block.coefficients[start..];
                let level = problem.load(term, &problem.start, i64::MIN, form);
                problem.check_noise(term, &problem.start, level.order)?;
                let reduction =
                    Reduction::of(&problem.ring, &term.support, form, |i| axes[i] == Axis::Frozen);
                new.push(&problem.outer, Open::new(&problem.outer, number, level, reduction), start);
            }
            Ok(())
        };
        let place = Place { axes: axes.clone(), path: Arc::new(Path::Cell(problem.start.clone())), key: 0 };
        let mut state = Self::empty(problem, place, None);
        state.fill(&(0..problem.terms.len()).step_by(BLOCK).collect::<Vec<_>>(), true, load)?;
        Ok(state)
    }

    #[inline(always)]
    pub fn empty(
        problem: &Arc<Problem<K, R>>,
        place: Place<K::Element, R::Elem>,
        settled: Option<Arc<Settled>>,
    ) -> Self {
        Self {
            problem: problem.clone(),
            place,
            settled,
            blocks: SmallVec::new(),
            size: 0,
            is_empty: false,
            bytes: 0,
        }
    }

    /// Makes a block from each source, on several threads if they are `heavy`.
    #[inline]
    pub fn fill<B: Sync>(
        &mut self,
        sources: &[B],
        heavy: bool,
        make: impl Fn(&B, &mut NewBlock<R::Elem>) -> Result<()> + Sync,
    ) -> Result<()> {
        if let [only] = sources {
            let mut new = NewBlock::new();
            make(only, &mut new)?;
            self.add(new);
            return Ok(());
        }
        let made = |source: &B| {
            let mut new = NewBlock::new();
            make(source, &mut new).map(|()| new)
        };
        map_blocks(sources, heavy, made).into_iter().try_for_each(|new| new.map(|new| self.add(new)))
    }

    #[inline(always)]
    fn add(&mut self, NewBlock { block, dropped, share: mut total, is_empty }: NewBlock<R::Elem>) {
        // This covers the allocator's overhead, and a share of the path and of the settled terms.
        let mut bytes = size_of::<Self>() + 256;
        if !dropped.is_empty() {
            total += *self.settled_total();
            self.settled = Some(Arc::new(Settled { terms: dropped, earlier: self.settled.take(), total }));
        }
        if !block.open.is_empty() {
            self.size += block.coefficients.len();
            bytes += block.open.capacity() * size_of::<Open>()
                + block.coefficients.capacity() * self.problem.ring.element_size();
            self.blocks.push(block);
        }
        self.is_empty |= is_empty;
        self.bytes += bytes;
        self.problem.bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn cell(&self) -> Cell<K::Element> {
        let (mut path, mut changes) = (&*self.place.path, Vec::new());
        let mut cell = loop {
            match path {
                Path::Cell(cell) => break cell.clone(),
                Path::Step { before, change, .. } => {
                    changes.push(change);
                    path = before;
                }
            }
        };
        changes.into_iter().rev().for_each(|change| self.narrow(&mut cell, change));
        cell
    }

    pub fn narrow(&self, cell: &mut Cell<K::Element>, change: &Substitution<R::Elem>) {
        cell.narrow(self.problem.field.exact(), &change.map(|c| self.problem.ring.lift(c)));
    }

    /// The value of the summands that were dropped, with the constant.
    #[inline]
    pub fn settled_total(&self) -> &Score {
        self.settled.as_ref().map_or(&self.problem.constant, |settled| &settled.total)
    }

    /// The status of every term.
    pub fn statuses(&self) -> Vec<Status> {
        let mut statuses = vec![Status { order: VANISHED, settled: true }; self.problem.terms.len()];
        for settled in std::iter::successors(self.settled.as_deref(), |settled| settled.earlier.as_deref()) {
            settled.terms.iter().for_each(|&(term, order)| statuses[term as usize].order = order);
        }
        self.open().for_each(|(open, _)| statuses[open.term as usize] = self.status(open));
        statuses
    }

    #[inline]
    pub fn status(&self, open: &Open) -> Status {
        self.problem
            .points
            .as_ref()
            .map_or_else(|| open.status(), |points| self.status_at_points(points, open))
    }

    /// The terms of the conditions that hold on the whole region, or at least on nearly all of it.
    pub fn met_terms(&self) -> Vec<usize> {
        let outer = &self.problem.outer;
        if outer.conditions().is_empty() {
            return Vec::new();
        }
        let statuses = self.statuses();
        let is_met = |condition: &&Condition| {
            condition.is_generic || outer.verdict(condition, &|term| statuses[term].orders()) == Some(true)
        };
        outer.conditions().iter().filter(is_met).flat_map(|condition| condition.terms.clone()).collect()
    }

    /// The terms that are still carried, with their forms.
    #[inline]
    pub fn open(&self) -> impl Iterator<Item = (&Open, &[R::Elem])> + Clone {
        self.blocks.iter().flat_map(|block| block.open.iter().map(|open| (open, block.form(open))))
    }

    #[inline]
    pub fn blocks(&self) -> &[Block<R::Elem>] {
        &self.blocks
    }

    /// Roughly the nanoseconds that one pass over the forms takes.
    pub fn cost(&self) -> usize {
        4 * self.size + 60 * self.blocks.iter().map(|block| block.open.len()).sum::<usize>()
    }

    /// The times that a coordinate can still shrink.
    #[inline]
    pub fn room(&self, coordinate: usize) -> u32 {
        if let Axis::Free(room) = self.place.axes[coordinate] { room } else { 0 }
    }

    /// Whether it pays to share the blocks among threads.
    pub fn is_heavy(&self) -> bool {
        self.size > HAND_OFF
    }
}

impl<K: LocalField, R: RingOf<K>> Drop for State<K, R> {
    fn drop(&mut self) {
        self.problem.bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        // The list can be as long as there are terms, which is too deep to drop by recursion.
        while let Some(last) = self.settled.as_mut().and_then(Arc::get_mut) {
            self.settled = last.earlier.take();
        }
    }
}
