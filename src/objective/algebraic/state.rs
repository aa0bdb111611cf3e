//! The local forms on one cell.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::block::{BLOCK, Block, Dropped, NewBlock, Open, map_blocks};
use super::outer::{Status, VANISHED};
use super::problem::{Problem, RingOf};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::Estimate;
use crate::polynomial::local::{Cell, Reduction, Substitution};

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
    total: Estimate,
}

/// How to find a state's cell. Most states never need it, so it is kept as steps from an ancestor's.
pub enum Trail<X, E> {
    Cell(Cell<X>),
    Step { before: Arc<Self>, change: Substitution<E>, length: u32 },
}

/// Where a state is in the tree.
pub struct Place<X, E> {
    pub axes: SmallVec<[Axis; 6]>,
    pub trail: Arc<Trail<X, E>>,
    /// The sum of a hash of each step, which does not depend on their order.
    pub key: u64,
}

pub struct State<K: LocalField, R: RingOf<K>> {
    pub problem: Arc<Problem<K, R>>,
    pub place: Place<K::Element, R::Elem>,
    pub settled: Option<Arc<Settled>>,
    blocks: SmallVec<[Block<R::Elem>; 1]>,
    /// The number of coefficients in all the forms.
    pub size: usize,
    bytes: usize,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn root(problem: &Arc<Problem<K, R>>) -> Result<Self> {
        let axes: SmallVec<_> =
            problem.room.iter().map(|room| room.map_or(Axis::Frozen, Axis::Free)).collect();
        let load = |&first: &usize| {
            let terms = &problem.terms[first..problem.terms.len().min(first + BLOCK)];
            let mut new =
                NewBlock::with_capacity(terms.len(), terms.iter().map(|term| term.support.len()).sum());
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
            Ok(new)
        };
        let blocks = map_blocks(&(0..problem.terms.len()).step_by(BLOCK).collect::<Vec<_>>(), true, load);
        Self::assemble(
            problem,
            Place { axes, trail: Arc::new(Trail::Cell(problem.start.clone())), key: 0 },
            None,
            blocks,
        )
    }

    #[inline]
    pub fn assemble(
        problem: &Arc<Problem<K, R>>,
        place: Place<K::Element, R::Elem>,
        earlier: Option<Arc<Settled>>,
        new_blocks: SmallVec<[Result<NewBlock<R::Elem>>; 1]>,
    ) -> Result<Self> {
        let (mut blocks, mut terms, mut size) = (SmallVec::new(), Dropped::new(), 0);
        let mut total = earlier.as_ref().map_or_else(Estimate::default, |settled| settled.total);
        // This covers the allocator's overhead, and a share of the trail and of the settled terms.
        let mut bytes = size_of::<Self>() + 256;
        for new in new_blocks {
            let NewBlock { block, dropped, share } = new?;
            if !dropped.is_empty() {
                terms.extend(dropped);
                total = total + share;
            }
            if !block.open.is_empty() {
                size += block.coefficients.len();
                bytes += block.open.capacity() * size_of::<Open>()
                    + block.coefficients.capacity() * problem.ring.element_size();
                blocks.push(block);
            }
        }
        let settled =
            if terms.is_empty() { earlier } else { Some(Arc::new(Settled { terms, earlier, total })) };
        problem.bytes.fetch_add(bytes, Ordering::Relaxed);
        Ok(Self { problem: problem.clone(), place, settled, blocks, size, bytes })
    }

    pub fn cell(&self) -> Cell<K::Element> {
        let (mut trail, mut changes) = (&*self.place.trail, Vec::new());
        let mut cell = loop {
            match trail {
                Trail::Cell(cell) => break cell.clone(),
                Trail::Step { before, change, .. } => {
                    changes.push(change);
                    trail = before;
                }
            }
        };
        changes.into_iter().rev().for_each(|change| self.narrow(&mut cell, change));
        cell
    }

    pub fn narrow(&self, cell: &mut Cell<K::Element>, change: &Substitution<R::Elem>) {
        cell.narrow(self.problem.field.exact(), &change.map(|c| self.problem.ring.lift(c)));
    }

    /// The value of the summands that were dropped.
    pub fn settled_total(&self) -> Estimate {
        self.settled.as_ref().map_or_else(Estimate::default, |settled| settled.total)
    }

    /// The status of every term.
    pub fn statuses(&self) -> Vec<Status> {
        let mut statuses = vec![Status { order: VANISHED, settled: true }; self.problem.terms.len()];
        for settled in std::iter::successors(self.settled.as_deref(), |settled| settled.earlier.as_deref()) {
            settled.terms.iter().for_each(|&(term, order)| statuses[term as usize].order = order);
        }
        self.open().for_each(|(open, _)| statuses[open.term as usize] = open.status());
        statuses
    }

    /// The terms that are still carried, with their forms.
    #[inline]
    pub fn open(&self) -> impl Iterator<Item = (&Open, &[R::Elem])> + Clone {
        self.blocks.iter().flat_map(|block| block.open.iter().map(|open| (open, block.form(open))))
    }

    /// Applies `work` to each block, on several threads if that pays. The results are in order.
    #[inline]
    pub fn each_block<T: Send>(&self, work: impl Fn(&Block<R::Elem>) -> T + Sync + Send) -> SmallVec<[T; 1]> {
        map_blocks(&self.blocks, self.size > HAND_OFF, work)
    }
}

impl<K: LocalField, R: RingOf<K>> Drop for State<K, R> {
    fn drop(&mut self) {
        self.problem.bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        // The list can be as long as there are terms, which is too deep to drop by recursion.
        let mut settled = self.settled.take();
        while let Some(last) = settled.and_then(Arc::into_inner) {
            settled = last.earlier;
        }
    }
}
