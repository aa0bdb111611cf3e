//! The forms of some of the terms, side by side. A block is what one thread takes at a time.

use smallvec::SmallVec;

use super::outer::Outer;
use super::score::{Score, Status};
use crate::cell::Reduction;
use crate::parallel;

/// The most terms in a block. Sums are taken block by block, so they do not depend on the number of threads.
pub const BLOCK: usize = 256;

/// Applies `work` to each block, on several threads if they are `heavy`. The results are in order.
pub fn map_blocks<B: Sync, T: Send>(
    blocks: &[B],
    heavy: bool,
    work: impl Fn(&B) -> T + Sync + Send,
) -> Vec<T> {
    if heavy && blocks.len() > 2 { parallel::map(blocks, work) } else { blocks.iter().map(work).collect() }
}

/// The order of a local form, and how many of its digits are right.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub order: i64,
    pub known: u32,
}

/// What a branch has decided about a term, at its present order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Free,
    /// The region is only the polydiscs on which the norm stays as it is.
    Held,
    /// The region is only the polydiscs on which the norm is smaller.
    Lower,
}

/// A term that a state still carries: it is not settled, or belongs to the compound part.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    pub term: u32,
    /// Where its form lies among the block's coefficients.
    span: (u32, u32),
    pub reduction: Reduction,
    pub decision: Decision,
    pub level: Level,
    /// See [`Outer::gap`].
    pub gap: i64,
}

impl Open {
    pub fn new(outer: &Outer, term: usize, level: Level, reduction: Reduction) -> Self {
        let gap = if reduction == Reduction::Settled { 0 } else { outer.gap(term, level.order) };
        Self { term: term as u32, span: (0, 0), reduction, decision: Decision::Free, level, gap }
    }

    #[inline]
    pub fn status(&self) -> Status {
        Status {
            order: self.level.order,
            settled: self.reduction == Reduction::Settled || self.decision == Decision::Held,
        }
    }
}

pub struct Block<E> {
    pub open: Vec<Open>,
    pub coefficients: Vec<E>,
}

impl<E> Block<E> {
    #[inline]
    pub fn form(&self, open: &Open) -> &[E] {
        &self.coefficients[open.span.0 as usize..open.span.1 as usize]
    }
}

/// Summands that were dropped as settled, with their orders.
pub type Dropped = SmallVec<[(u32, i64); 2]>;

/// A block in the making, and the summands that it has dropped, with their total value.
pub struct NewBlock<E> {
    pub block: Block<E>,
    pub dropped: Dropped,
    pub share: Score,
    /// Some term contradicts its decision on the whole cell.
    pub is_empty: bool,
}

impl<E> NewBlock<E> {
    #[inline]
    pub fn new() -> Self {
        let block = Block { open: Vec::new(), coefficients: Vec::new() };
        Self { block, dropped: Dropped::new(), share: Score::default(), is_empty: false }
    }

    #[inline]
    pub fn reserve(&mut self, terms: usize, size: usize) {
        self.block = Block { open: Vec::with_capacity(terms), coefficients: Vec::with_capacity(size) };
    }

    /// Adds the term whose form is the coefficients from `start` on. A settled term needs no form.
    #[inline]
    pub fn push(&mut self, outer: &Outer, open: Open, start: usize) {
        if open.reduction == Reduction::Settled {
            self.block.coefficients.truncate(start);
            if outer.is_summand(open.term as usize) {
                self.dropped.push((open.term, open.level.order));
                self.share += outer.share(open.term as usize, open.status());
                return;
            }
        }
        self.block.open.push(Open { span: (start as u32, self.block.coefficients.len() as u32), ..open });
    }
}
