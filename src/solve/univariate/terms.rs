//! Evaluation by rectangular splitting: about 2√n full products for n terms, and few for a sparse polynomial.

use smallvec::SmallVec;

use crate::algebra::dense::evaluate_in_blocks;
use crate::arith::{Ring, Truncated};
use crate::budget::{Budget, QUICK_BYTES, to_the_end};

/// The terms in a block of a dense polynomial.
const BLOCK: usize = 8;

/// Coefficients after their exponents, which rise. Zeros are left out if they are the most.
pub struct Terms<C>(Vec<(usize, C)>);

impl<C: Clone> Terms<C> {
    pub fn new(ring: &impl Ring<Elem = C>, coefficients: &[C]) -> Self {
        let terms = coefficients.iter().enumerate().map(|(k, c)| (k, c.clone()));
        if 2 * coefficients.iter().filter(|c| ring.is_zero(c)).count() <= coefficients.len() {
            return Self(terms.collect());
        }
        Self(terms.filter(|term| !ring.is_zero(&term.1)).collect())
    }

    pub fn derivative(&self, ring: &impl Ring<Elem = C>) -> Self {
        let terms = self.0[self.0.partition_point(|term| term.0 == 0)..].iter();
        Self(terms.map(|(k, c)| (k - 1, ring.mul(c, &ring.integer(*k as i64)))).collect())
    }

    pub fn evaluate(&self, ring: &impl Ring<Elem = C>, x: &C) -> C {
        // With no gaps and not many terms, fitted blocks cost more to set up than they save.
        if let [lower @ .., (degree @ ..1000, top)] = &self.0[..]
            && lower.len() == *degree
        {
            if *degree < BLOCK {
                return lower.iter().rev().fold(top.clone(), |high, (_, c)| ring.mul_add(&high, x, c));
            }
            let mut powers: [C; BLOCK + 1] = std::array::from_fn(|_| ring.one());
            return evaluate_in_blocks(ring, &self.0, |term| &term.1, x, &mut powers);
        }
        to_the_end(|budget| {
            self.split(ring, x, budget, |terms, base, powers, high| {
                ring.dot(terms.iter().map(|(k, c)| (c, &powers[k - base])).chain(high))
            })
        })
    }

    /// The value in a ring whose elements are longer than these exact coefficients. `None` if time runs out.
    pub fn evaluate_in<R: Truncated<Exact = C>>(
        &self,
        ring: &R,
        x: &R::Elem,
        budget: &Budget,
    ) -> Option<R::Elem> {
        let is_quick = self.0.len() * ring.element_size() < QUICK_BYTES;
        self.split(ring, x, budget.if_long(!is_quick), |terms, base, powers, high| {
            ring.combination(terms.iter().map(|(k, c)| (c, &powers[k - base])), high)
        })
    }

    /// Horner's rule on blocks of terms. `sum` is given a block, its least possible exponent, the first powers
    /// of `x`, and the two factors of what the higher blocks add.
    fn split<R: Ring>(
        &self,
        ring: &R,
        x: &R::Elem,
        budget: &Budget,
        sum: impl Fn(&[(usize, C)], usize, &[R::Elem], Option<(&R::Elem, &R::Elem)>) -> R::Elem,
    ) -> Option<R::Elem> {
        let Some(&(degree, _)) = self.0.last() else { return Some(ring.zero()) };
        // Squares are cheaper than other products, which favours long blocks.
        let width = if degree <= 3 { degree + 1 } else { (2 * self.0.len()).isqrt() };
        let mut powers: SmallVec<[R::Elem; 12]> = [ring.one(), x.clone()].into_iter().collect();
        for k in 2..=width.min(degree) {
            budget.check()?;
            powers.push(ring.mul(&powers[k / 2], &powers[k - k / 2]));
        }
        let (mut rest, mut value, mut above) = (&self.0[..], None, 0);
        while !rest.is_empty() || above > 0 {
            budget.check()?;
            let block = rest.last().map_or(0, |term| term.0 / width);
            let (lower, terms) = rest.split_at(rest.partition_point(|term| term.0 < block * width));
            let far = (above > block + 1).then(|| ring.pow(&powers[width], &(above - block).into()));
            let high = value.as_ref().map(|value| (value, far.as_ref().unwrap_or(&powers[width])));
            (value, rest, above) = (Some(sum(terms, block * width, &powers, high)), lower, block);
        }
        value
    }
}
