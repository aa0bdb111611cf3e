//! The exponential and the logarithm modulo a power of p.
//!
//! The argument is cut into blocks of digits that double in length. A longer block needs fewer terms, so each
//! series, summed exactly by binary splitting, has about the size of the answer.

use std::iter::successors;

use dashu_int::UBig;

use super::newton::long_inverse;
use crate::arith::{BigModulus, Ring};
use crate::field::{LocalField, Qp};

/// Sums series in `ring`, which has `digits` digits.
pub struct Series<'a> {
    pub field: &'a Qp,
    pub ring: &'a BigModulus,
    pub digits: u32,
}

impl Series<'_> {
    /// `exp(x)`, for `x` of this order, which is at least 1, and at least 2 at p = 2.
    pub fn exp(&self, mut x: UBig, order: u32) -> UBig {
        let (ring, p) = (self.ring, self.p());
        let (mut above, mut below) = (UBig::ONE, UBig::ONE);
        for order in self.blocks(order) {
            let block = &x % self.field.prime().power(2 * order);
            x -= &block;
            let terms = self.terms(order, |k| (k - 1) / (p - 1));
            let (sum, denominator) = self.sum(&block, terms, |_| 1);
            above = ring.mul(&above, &ring.add(&sum, &denominator));
            below = ring.mul(&below, &denominator);
        }
        self.divide(&above, &below)
    }

    /// `log(unit)`, where roots of unity have logarithm zero.
    pub fn log(&self, unit: &UBig) -> UBig {
        let (ring, p) = (self.ring, self.p());
        let exponent = self.field.prime().get() - 1u8;
        let mut rest = ring.pow(unit, &exponent);
        let (mut above, mut below) = (UBig::ZERO, UBig::ONE);
        for order in self.blocks(1) {
            // A factor 1 - b clears the block b, and -log(1 - b) = Σ b^k/k.
            let block = (&rest - 1u8) % self.field.prime().power(2 * order);
            rest = ring.sub(&rest, &ring.mul(&rest, &block));
            let terms = self.terms(order, |k| k.ilog(p).into());
            let (sum, denominator) = self.sum(&block, terms, |k| (k - 1).max(1));
            above = ring.mul_add(&above, &denominator, &(sum * &below));
            below = ring.mul(&below, &denominator);
        }
        self.divide(&above, &ring.mul(&below, &exponent))
    }

    /// The prime, for counting its factors in term numbers. A longer one divides none of them.
    fn p(&self) -> u64 {
        self.field.prime().as_word().unwrap_or(u64::MAX)
    }

    /// The order at which each block starts.
    fn blocks(&self, first: u32) -> impl Iterator<Item = u32> {
        successors(Some(first), |order| Some(2 * order)).take_while(|&order| order < self.digits)
    }

    /// How many terms matter, if the denominator of the k-th takes at most `loss(k)` from its order.
    fn terms(&self, order: u32, loss: impl Fn(u64) -> u64) -> u64 {
        let matters = |k: u64| k * u64::from(order) - loss(k) < self.digits.into();
        let mut terms = u64::from(self.digits / order);
        while matters(terms + 1) {
            terms += 1;
        }
        terms
    }

    /// The sum of the terms `t(k) = t(k - 1)·x·factor(k)/k` with `t(0) = 1`, from 1 to `terms`, as a numerator
    /// and a unit denominator.
    fn sum(&self, x: &UBig, terms: u64, factor: fn(u64) -> u64) -> (UBig, UBig) {
        if x.is_zero() {
            return (UBig::ZERO, UBig::ONE);
        }
        let [_, factorial, sum] = split(x, 1, terms, factor, false);
        let order: u64 =
            successors(Some(terms / self.p()), |n| Some(n / self.p())).take_while(|&n| n > 0).sum();
        let power = self.field.prime().power(order as u32);
        (self.ring.natural(sum / &power), self.ring.natural(factorial / &power))
    }

    fn divide(&self, above: &UBig, below: &UBig) -> UBig {
        self.ring.mul(above, &long_inverse(self.field, self.ring, self.digits, below))
    }
}

/// For the terms from `first` to `last`: the products of their ratios' numerators (only if `continued`) and
/// denominators, and their sum over that denominator.
fn split(x: &UBig, first: u64, last: u64, factor: fn(u64) -> u64, continued: bool) -> [UBig; 3] {
    if first == last {
        let numerator = x * factor(first);
        return [numerator.clone(), first.into(), numerator];
    }
    let middle = first.midpoint(last);
    let [above, below, sum] = split(x, first, middle, factor, true);
    let [next_above, next_below, next_sum] = split(x, middle + 1, last, factor, continued);
    let sum = sum * &next_below + &above * next_sum;
    [if continued { above * next_above } else { UBig::ZERO }, below * next_below, sum]
}
