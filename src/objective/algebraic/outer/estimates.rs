//! The quick path: shares of the value and of the bound as estimates, from tables.

use std::sync::{OnceLock, PoisonError};

use super::{Outer, Shape};
use crate::objective::algebraic::score::{Score, Status, VANISHED, mix};
use crate::objective::{Estimate, Function, Interval, Real};

/// Each shape has a table of its estimates at these orders.
const TABULATED: std::ops::Range<i64> = -16..112;

impl Outer {
    #[inline(always)]
    pub(super) fn tabulated(&self, shape: &Shape, order: i64) -> Score {
        let place = order.wrapping_sub(TABULATED.start) as usize;
        let fresh;
        *match shape.table.get().and_then(|table| table.get(place)?.get()) {
            Some(score) => score,
            None => {
                fresh = self.tabulate(shape, order, place);
                &fresh
            }
        }
    }

    #[cold]
    fn tabulate(&self, shape: &Shape, order: i64, place: usize) -> Score {
        if let Some(&score) = shape.beyond.read().unwrap_or_else(PoisonError::into_inner).get(&order) {
            return score;
        }
        let norm: Estimate = self.norm(order);
        let score = Score {
            value: shape.formula.value(&|()| norm),
            bound: shape.formula.range(&|()| Interval::up_to(norm)).least,
            signature: mix(&order),
        };
        let table = shape.table.get_or_init(|| TABULATED.map(|_| OnceLock::new()).collect());
        match table.get(place) {
            Some(entry) => *entry.get_or_init(|| score),
            None => {
                *shape.beyond.write().unwrap_or_else(PoisonError::into_inner).entry(order).or_insert(score)
            }
        }
    }

    /// A summand's share of the value and of the bound.
    #[inline(always)]
    pub fn share(&self, term: usize, status: Status) -> Score {
        let summand = &self.summands[term];
        let Score { mut value, mut bound, signature } =
            self.tabulated(&self.shapes[summand.shape], status.order);
        if let Some(factor) = summand.factor {
            (value, bound) = (factor * value, factor * bound);
        }
        Score {
            value,
            bound: if status.settled { value } else { bound },
            signature: signature.wrapping_mul(summand.signature),
        }
    }

    /// Ranks the open terms by how much each keeps the value and the bound apart.
    pub fn gap(&self, term: usize, order: i64) -> i64 {
        let share = if self.is_summand(term) {
            self.share(term, Status { order, settled: false })
        } else {
            self.tabulated(&self.identity, order)
        };
        if self.at_points && self.is_summand(term) && self.is_falling(term) {
            return (self.share(term, Status { order: VANISHED, settled: true }).value - share.value).rank();
        }
        (share.value - share.bound).rank()
    }

    /// The value of the part that has no norms, unless it is in the compound part.
    pub fn constant(&self) -> Score {
        if self.has_compound() { Score::default() } else { self.compound_share(&[]) }
    }

    #[inline]
    pub fn has_compound(&self) -> bool {
        self.trends.len() > self.summands.len()
    }

    /// The compound part's share, given the status of each of its terms.
    pub fn compound_share(&self, statuses: &[Status]) -> Score {
        let norm = |&i: &usize| self.tabulated(&self.identity, statuses[i].order).value;
        let mut score = Score {
            value: self.compound.value(&norm),
            bound: self.compound.range(&|i| statuses[*i].range(norm(i))).least,
            signature: mix(&statuses),
        };
        if !self.conditions.is_empty() {
            let status = |term: usize| statuses[term - self.summands.len()];
            if self.feasibility(&|term| (status(term).order, status(term).order)) != Some(true) {
                score.value = Estimate::infinite(1.0);
                if self.feasibility(&|term| status(term).orders()) == Some(false) {
                    score.bound = score.value;
                }
            }
        }
        score
    }

    /// `-ln|π|`: the length of an edge, in natural logarithms.
    pub fn edge(&self) -> Estimate {
        -self.tabulated(&self.identity, 1).value.apply(Function::Log)
    }
}
