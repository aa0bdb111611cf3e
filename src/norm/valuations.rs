//! A compact table of valuations.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::arith::Rational;
use crate::field::Valuation;

/// A cell holds twice an order. An odd cell holds no answer: a later method fills it, or it is an exception.
pub const OPEN: i32 = 1;

#[inline]
pub fn is_open(cell: i32) -> bool {
    cell & OPEN != 0
}

/// The valuation of each polynomial on each polydisc, from [`Norms`](crate::Norms).
#[derive(Clone)]
pub struct Valuations {
    pub(super) discs: usize,
    pub(super) polynomials: usize,
    pub(super) ramification: u32,
    /// Cells go by block of `lanes` polydiscs, then by polynomial, then by polydisc, as they are computed.
    pub(super) lanes: usize,
    pub(super) cells: Vec<i32>,
    /// What no cell can hold, by polydisc and polynomial.
    pub(super) exceptions: FxHashMap<(usize, usize), Valuation>,
}

impl Valuations {
    #[inline]
    pub(super) fn position(lanes: usize, polynomials: usize, disc: usize, polynomial: usize) -> usize {
        // The number of lanes is a power of two.
        let lane = disc & (lanes - 1);
        (disc - lane) * polynomials + polynomial * lanes + lane
    }

    /// The `v` with `|f|_B = p^-v`, for the polydisc and the polynomial at these positions.
    ///
    /// # Panics
    /// If either position is out of range.
    #[inline]
    pub fn get(&self, disc: usize, polynomial: usize) -> Valuation {
        assert!(disc < self.discs && polynomial < self.polynomials, "no valuation at ({disc}, {polynomial})");
        let cell = self.cells[Self::position(self.lanes, self.polynomials, disc, polynomial)];
        match self.ramification {
            _ if is_open(cell) => self.exceptions[&(disc, polynomial)].clone(),
            1 => (cell / 2).into(),
            e => (Rational::from(cell / 2) / i64::from(e)).into(),
        }
    }

    /// The valuation of each polynomial on the polydisc at this position.
    ///
    /// # Panics
    /// If the position is out of range.
    pub fn row(&self, disc: usize) -> impl ExactSizeIterator<Item = Valuation> {
        (0..self.polynomials).map(move |polynomial| self.get(disc, polynomial))
    }

    /// The [`row`](Self::row) of each polydisc.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = Valuation>> {
        (0..self.discs).map(|disc| self.row(disc))
    }
}

impl PartialEq for Valuations {
    fn eq(&self, other: &Self) -> bool {
        self.discs == other.discs && self.rows().zip(other.rows()).all(|(a, b)| a.eq(b))
    }
}

impl Eq for Valuations {}

impl fmt::Debug for Valuations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows().map(Vec::from_iter)).finish()
    }
}
