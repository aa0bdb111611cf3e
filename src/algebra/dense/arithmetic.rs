//! Sums and products. Each coefficient is one dot product, so it is reduced only once.

use super::Dense;
use crate::arith::Ring;
use crate::budget::{Budget, to_the_end};

/// The rows of a product or quotient between two looks at the budget.
pub const ROWS: usize = 256;

#[inline]
pub fn checkpoint(row: usize, budget: &Budget) -> Option<()> {
    (row % ROWS != ROWS - 1 || budget.has_time()).then_some(())
}

/// The value at `x` of a polynomial with one term for each exponent, by Horner's rule on blocks of them. `powers` is
/// room for one more power of `x` than a block has terms, and its first is 1.
#[inline(always)]
pub fn evaluate_in_blocks<R: Ring, T>(
    ring: &R,
    terms: &[T],
    coefficient: impl Fn(&T) -> &R::Elem,
    x: &R::Elem,
    powers: &mut [R::Elem],
) -> R::Elem {
    let length = powers.len() - 1;
    powers[1] = x.clone();
    (2..=length).for_each(|k| powers[k] = ring.mul(&powers[k / 2], &powers[k - k / 2]));
    let sum = |block: &[T]| ring.dot(block.iter().map(&coefficient).zip(&*powers));
    let blocks = terms.chunks_exact(length);
    let top = sum(blocks.remainder());
    blocks.rev().fold(top, |high, block| ring.mul_add(&high, &powers[length], &sum(block)))
}

impl<E: Clone> Dense<E> {
    pub fn add(&self, ring: &impl Ring<Elem = E>, other: &Self) -> Self {
        self.combine(ring, other, |a, b| ring.add(a, b))
    }

    pub fn sub(&self, ring: &impl Ring<Elem = E>, other: &Self) -> Self {
        self.combine(ring, other, |a, b| ring.sub(a, b))
    }

    fn combine(&self, ring: &impl Ring<Elem = E>, other: &Self, operation: impl Fn(&E, &E) -> E) -> Self {
        let zero = ring.zero();
        let at = |k| operation(self.0.get(k).unwrap_or(&zero), other.0.get(k).unwrap_or(&zero));
        Self::new(ring, (0..self.0.len().max(other.0.len())).map(at).collect())
    }

    pub fn scale(&self, ring: &impl Ring<Elem = E>, factor: &E) -> Self {
        self.map(ring, |c| ring.mul(c, factor))
    }

    pub fn mul(&self, ring: &impl Ring<Elem = E>, other: &Self) -> Self {
        to_the_end(|budget| self.mul_while(ring, other, budget))
    }

    pub fn mul_while(&self, ring: &impl Ring<Elem = E>, other: &Self, budget: &Budget) -> Option<Self> {
        let places = 0..self.degree() + other.degree() + 1;
        Some(Self::new(ring, ring.polynomial_product(&self.0, &other.0, places, budget)?))
    }

    /// The inverse of the leading coefficient, which is a unit. It is 1 for the zero polynomial.
    pub(super) fn normaliser(&self, ring: &impl Ring<Elem = E>) -> E {
        self.0.last().map_or(ring.one(), |top| ring.inverse(top).expect("the leading coefficient is a unit"))
    }

    /// The leading coefficient is a unit, unless this is zero.
    pub fn monic(&self, ring: &impl Ring<Elem = E>) -> Self {
        self.scale(ring, &self.normaliser(ring))
    }

    /// The first `count` coefficients.
    pub fn padded(&self, ring: &impl Ring<Elem = E>, count: usize) -> Vec<E> {
        self.0.iter().cloned().chain(std::iter::repeat(ring.zero())).take(count).collect()
    }

    /// The polynomial at `factor·T`.
    pub fn dilated(mut self, ring: &impl Ring<Elem = E>, factor: &E) -> Self {
        let mut power = ring.one();
        for c in &mut self.0 {
            (*c, power) = (ring.mul(c, &power), ring.mul(&power, factor));
        }
        Self::new(ring, self.0)
    }

    /// The first `kept` coefficients of the polynomial at `a + T`.
    pub fn shifted(ring: &impl Ring<Elem = E>, f: &[E], a: &E, kept: usize, budget: &Budget) -> Option<Self> {
        let mut f = f.to_vec();
        // Horner's rule on truncated series, whose products do not wait for one another.
        for i in (0..f.len()).rev().filter(|_| !ring.is_zero(a)) {
            (i % 16 != 15 || budget.has_time()).then_some(())?;
            for j in i..(i + kept).min(f.len() - 1) {
                f[j] = ring.mul_add(&f[j + 1], a, &f[j]);
            }
        }
        f.truncate(kept);
        Some(Self::new(ring, f))
    }
}
