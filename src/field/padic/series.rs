//! The exponential and the logarithm modulo a power of p.
//!
//! In a word the terms are added one by one. A longer argument is cut into blocks of digits that double in
//! length. A longer block needs fewer terms, so each series, summed exactly by binary splitting, has about the
//! size of the answer.

use std::iter::successors;

use super::newton::{long_inverse, word_inverse};
use crate::arith::{BigModulus, Natural, Ring, Truncated, WordRing};
use crate::field::{LocalField, Qp};

/// Sums series to `digits` digits. A long `ring` has exactly that many.
pub struct Series<'a, R> {
    pub field: &'a Qp,
    pub ring: &'a R,
    pub digits: u32,
}

/// A series from k = 1, whose k-th term is the one before times `x·factor(k)/k`.
#[derive(Clone, Copy)]
enum Kind {
    /// `exp(x) - 1 = Σ x^k/k!`.
    Exp,
    /// `-log(1 - x) = Σ x^k/k`.
    Log,
}

impl Kind {
    fn factor(self, k: u64) -> u64 {
        match self {
            Self::Exp => 1,
            Self::Log => (k - 1).max(1),
        }
    }
}

impl<R> Series<'_, R> {
    /// The prime, for counting its factors in term numbers. A longer one divides none of them.
    fn p(&self) -> u64 {
        self.field.prime().as_word().unwrap_or(u64::MAX)
    }

    /// How many terms matter when `x` has this order.
    fn terms(&self, kind: Kind, order: u32) -> u64 {
        let most_lost = |k: u64| match kind {
            Kind::Exp => (k - 1) / (self.p() - 1),
            Kind::Log => k.ilog(self.p()).into(),
        };
        let matters = |k: u64| k * u64::from(order) - most_lost(k) < self.digits.into();
        let mut terms = u64::from(self.digits / order);
        while matters(terms + 1) {
            terms += 1;
        }
        terms
    }
}

impl Series<'_, WordRing> {
    /// `exp(p^order · unit)`, for an order of at least 1, and at least 2 at p = 2.
    pub fn exp(&self, unit: u64, order: u32) -> u64 {
        let (sum, denominator) = self.sum(Kind::Exp, unit, order);
        self.ring.mul_add(&sum, &word_inverse(self.ring, self.digits, denominator), &self.ring.one())
    }

    /// `log(unit)`, where roots of unity have logarithm zero.
    pub fn log(&self, unit: u64) -> u64 {
        let (ring, exponent) = (self.ring, self.p() - 1);
        let x = ring.sub(&ring.one(), &ring.pow(&unit, &exponent.into()));
        let order = ring.order(&x);
        let (sum, denominator) = self.sum(Kind::Log, ring.shift_down(&x, order), order);
        let denominator = ring.mul(&denominator, &ring.modulus().word(exponent));
        ring.mul(&ring.neg(&sum), &word_inverse(ring, self.digits, denominator))
    }

    /// The sum at `p^order · unit`, as a numerator and a unit denominator. Powers of p are counted apart, so
    /// that dividing by them loses no digits.
    fn sum(&self, kind: Kind, unit: u64, order: u32) -> (u64, u64) {
        let ring = self.ring;
        let apart = |n: u64| {
            // Orders and exact quotients need no Montgomery form, and only a plain integer keeps its top digits.
            let order = ring.order(&n);
            (ring.modulus().word(ring.shift_down(&n, order)), order)
        };
        let (mut sum, mut denominator, mut term, mut term_order) = (0, ring.one(), ring.one(), 0);
        for k in 1..=self.terms(kind, order) {
            let ((above, gained), (below, lost)) = (apart(kind.factor(k)), apart(k));
            term = ring.mul(&term, &ring.mul(&unit, &above));
            term_order = term_order + order + gained - lost;
            sum = ring.mul_add(&sum, &below, &ring.shift_up(&term, term_order));
            denominator = ring.mul(&denominator, &below);
        }
        (sum, denominator)
    }
}

impl Series<'_, BigModulus> {
    /// As in a word.
    pub fn exp(&self, unit: &Natural, order: u32) -> Natural {
        let (ring, mut x) = (self.ring, unit * self.field.prime().power(order));
        let (mut above, mut below) = (Natural::ONE, Natural::ONE);
        for order in self.blocks(order) {
            let block = &x % self.field.prime().power(2 * order);
            x -= &block;
            let (sum, denominator) = self.sum(Kind::Exp, &block, order);
            above = ring.mul(&above, &ring.add(&sum, &denominator));
            below = ring.mul(&below, &denominator);
        }
        self.divide(&above, &below)
    }

    /// As in a word.
    pub fn log(&self, unit: &Natural) -> Natural {
        let (ring, exponent) = (self.ring, self.field.prime().get() - 1u8);
        let mut rest = ring.pow(unit, &exponent);
        let (mut above, mut below) = (Natural::ZERO, Natural::ONE);
        for order in self.blocks(1) {
            // A factor 1 - b clears the block b.
            let block = (&rest - 1u8) % self.field.prime().power(2 * order);
            rest = ring.sub(&rest, &ring.mul(&rest, &block));
            let (sum, denominator) = self.sum(Kind::Log, &block, order);
            above = ring.mul_add(&above, &denominator, &(sum * &below));
            below = ring.mul(&below, &denominator);
        }
        self.divide(&above, &ring.mul(&below, &exponent))
    }

    /// The order at which each block starts.
    fn blocks(&self, first: u32) -> impl Iterator<Item = u32> {
        successors(Some(first), |order| Some(2 * order)).take_while(|&order| order < self.digits)
    }

    /// The sum at `x`, a multiple of `p^order`, as a numerator and a unit denominator.
    fn sum(&self, kind: Kind, x: &Natural, order: u32) -> (Natural, Natural) {
        if x.is_zero() {
            return (Natural::ZERO, Natural::ONE);
        }
        let terms = self.terms(kind, order);
        let [_, factorial, sum] = split(kind, x, 1, terms, false);
        let order: u64 =
            successors(Some(terms / self.p()), |n| Some(n / self.p())).take_while(|&n| n > 0).sum();
        let power = self.field.prime().power(order as u32);
        (self.ring.natural(sum / &power), self.ring.natural(factorial / &power))
    }

    fn divide(&self, above: &Natural, below: &Natural) -> Natural {
        self.ring.mul(above, &long_inverse(self.field, self.ring, self.digits, below))
    }
}

/// For the terms from `first` to `last`: the products of their ratios' numerators (only if `continued`) and
/// denominators, and their sum over that denominator.
fn split(kind: Kind, x: &Natural, first: u64, last: u64, continued: bool) -> [Natural; 3] {
    if first == last {
        let numerator = x * kind.factor(first);
        return [numerator.clone(), first.into(), numerator];
    }
    let middle = first.midpoint(last);
    let [above, below, sum] = split(kind, x, first, middle, true);
    let [next_above, next_below, next_sum] = split(kind, x, middle + 1, last, continued);
    let sum = sum * &next_below + &above * next_sum;
    [if continued { above * next_above } else { Natural::ZERO }, below * next_below, sum]
}
