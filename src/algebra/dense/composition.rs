//! Substituting one polynomial into others modulo a third, by the method of Brent and Kung.

use super::{Dense, Modulus};
use crate::arith::Ring;
use crate::budget::Budget;

/// The most coefficients in a table of powers.
const MOST_ENTRIES: usize = 1 << 22;

/// The map `a(T) ↦ a(x)`, by Horner's rule on blocks of terms.
pub struct Composition<'a, R: Ring> {
    ring: &'a R,
    modulus: &'a Modulus<R::Elem>,
    /// The terms in a block.
    block: usize,
    /// Row i has the coefficient of `T^i` in each power of `x` below the block.
    rows: Vec<R::Elem>,
    /// `x^block`.
    stride: Dense<R::Elem>,
}

impl<'a, R: Ring> Composition<'a, R> {
    /// `x` is reduced. The block is as long as suits about so many `uses`.
    pub fn new(
        ring: &'a R,
        modulus: &'a Modulus<R::Elem>,
        x: &Dense<R::Elem>,
        uses: usize,
        budget: &Budget,
    ) -> Option<Self> {
        let n = modulus.get().degree();
        let block = n.div_ceil(n / (n * uses).isqrt().min(MOST_ENTRIES / n).clamp(1, n));
        let (mut rows, mut stride) = (vec![ring.zero(); n * block], Dense(vec![ring.one()]));
        for column in 0..block {
            budget.check()?;
            rows[column..].iter_mut().step_by(block).zip(&stride.0).for_each(|(entry, c)| *entry = c.clone());
            if column + 1 < n {
                stride = modulus.mul(ring, &stride, x, budget)?;
            }
        }
        Some(Self { ring, modulus, block, rows, stride })
    }

    /// `a` is reduced.
    pub fn apply(&self, a: &Dense<R::Elem>, budget: &Budget) -> Option<Dense<R::Elem>> {
        let ring = self.ring;
        a.0.chunks(self.block).rev().try_fold(Dense(Vec::new()), |high, terms| {
            budget.check()?;
            let sums = self.rows.chunks_exact(self.block).map(|row| ring.dot(row.iter().zip(terms)));
            let low = Dense::new(ring, sums.collect());
            if high.is_zero() {
                return Some(low);
            }
            Some(self.modulus.mul(ring, &high, &self.stride, budget)?.add(ring, &low))
        })
    }
}
