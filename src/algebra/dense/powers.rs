//! Powers modulo a monic polynomial.

use std::ops::Range;

use super::arithmetic::checkpoint;
use super::division::{divide, is_sparse};
use super::{Dense, Modulus};
use crate::arith::{BitTest, Natural, Ring};
use crate::budget::Budget;

/// From this degree on, it pays to look for a sparse modulus.
const SPARSE_DEGREE: usize = 64;
/// Roughly the most that the levels of a power may keep, if coefficients are as long as the exponent.
const MOST_KEPT_BITS: usize = 1 << 30;

/// The polynomials modulo a monic `f` of positive degree n.
pub struct Quotient<'a, R: Ring> {
    pub ring: &'a R,
    pub f: &'a Dense<R::Elem>,
    pub budget: &'a Budget<'a>,
}

impl<R: Ring> Quotient<'_, R> {
    /// `T^exponent`, by the method of Bostan and Mori, which takes half the products of squaring and dividing.
    ///
    /// The quotient by `f` has the coefficients of `1/Q`, for the reversal `Q` of `f`. Since `1/Q(T)` is
    /// `Q(-T)/V(T²)`, n of them come from n coefficients of `1/V`, at half the distance.
    pub fn power(&self, exponent: &Natural) -> Option<Dense<R::Elem>> {
        let (ring, f, n) = (self.ring, &self.f.0, self.f.degree());
        if let Some(low) = usize::try_from(exponent).ok().filter(|&low| low < n) {
            return Some(Dense([vec![ring.zero(); low], vec![ring.one()]].concat()));
        }
        if n >= SPARSE_DEGREE && is_sparse(ring, &f[..n])
            || exponent.bit_len().pow(2).saturating_mul(n) > MOST_KEPT_BITS
        {
            return self.power_by_squaring(exponent);
        }
        let distance = exponent - n;
        // No coefficient beyond the distance of a level matters there.
        let reach = |level: usize| match distance.bit_len() - level {
            ..32 => usize::try_from(&distance >> level).map_or(n, |distance| distance.min(n)),
            _ => n,
        };
        let mut reversal: Vec<_> = f.iter().rev().take(reach(0) + 1).cloned().collect();
        // For each level, the even and then the odd coefficients of `Q(-T)`.
        let (mut halves, mut mirrored) =
            (Vec::with_capacity(distance.bit_len().min(64) * (n + 1)), Vec::new());
        let mut next = Vec::with_capacity(n + 1);
        for level in 0..distance.bit_len() {
            mirrored.clone_from(&reversal);
            mirrored.iter_mut().skip(1).step_by(2).for_each(|c| *c = ring.neg(c));
            (0..2).for_each(|parity| halves.extend(mirrored.iter().skip(parity).step_by(2).cloned()));
            let length = reach(level + 1) + 1;
            if ring.is_long(mirrored.len() / 3) {
                let (even, odd) =
                    halves[halves.len() - mirrored.len()..].split_at(mirrored.len().div_ceil(2));
                next = self.product(even, even, 0..length)?;
                let odd = self.product(odd, odd, 0..length - 1)?;
                next[1..].iter_mut().zip(&odd).for_each(|(c, odd)| *c = ring.sub(c, odd));
            } else {
                self.fill(&mut next, length, |k| symmetric(ring, &mirrored, &reversal, 2 * k))?;
            }
            std::mem::swap(&mut reversal, &mut next);
        }
        // The coefficients of `1/Q`, from the distance of the level downwards.
        let mut series = reversal;
        for level in (0..distance.bit_len()).rev() {
            let (length, is_even) = (reach(level) + 1, usize::from(!distance.bit(level)));
            let start = halves.len() - length;
            let parts: [_; 2] = halves[start..].split_at(length.div_ceil(2)).into();
            let place = |k: usize| ((k + 1 + is_even) % 2, (k + is_even) / 2);
            if length > 1 && ring.is_long(length / 3) {
                let sums = |part: &[R::Elem]| {
                    let reversed: Vec<_> = part.iter().rev().cloned().collect();
                    self.product(&reversed, &series, part.len() - 1..part.len() + length / 2)
                };
                let sums = [sums(parts[0])?, sums(parts[1])?];
                self.fill(&mut next, length.min(n), |k| sums[place(k).0][place(k).1].clone())?;
            } else {
                self.fill(&mut next, length.min(n), |k| {
                    ring.dot(parts[place(k).0].iter().zip(&series[place(k).1.min(series.len())..]))
                })?;
            }
            std::mem::swap(&mut series, &mut next);
            halves.truncate(start);
        }
        series.iter_mut().for_each(|c| *c = ring.neg(c));
        Some(Dense::new(ring, self.product(&series, f, 0..n)?))
    }

    fn power_by_squaring(&self, exponent: &Natural) -> Option<Dense<R::Elem>> {
        let (ring, modulus) = (self.ring, Modulus::new(self.ring, self.f.clone(), self.budget)?);
        (0..exponent.bit_len()).rev().try_fold(Dense(vec![ring.one()]), |power, bit| {
            let mut square = self.product(&power.0, &power.0, 0..2 * power.degree() + 1)?;
            if exponent.bit(bit) {
                square.insert(0, ring.zero());
            }
            modulus.reduce(ring, square, self.budget)
        })
    }

    fn product(&self, a: &[R::Elem], b: &[R::Elem], places: Range<usize>) -> Option<Vec<R::Elem>> {
        self.budget.check()?;
        self.ring.polynomial_product(a, b, places, self.budget)
    }

    /// The square of a polynomial of degree below n.
    pub fn square(&self, x: &Dense<R::Elem>) -> Option<Dense<R::Elem>> {
        let (ring, n, mut square) = (self.ring, self.f.degree(), Vec::new());
        let length = (2 * x.0.len()).saturating_sub(1);
        if ring.is_long(x.0.len()) {
            square = self.product(&x.0, &x.0, 0..length)?;
        } else {
            self.fill(&mut square, length, |k| symmetric(ring, &x.0, &x.0, k))?;
        }
        divide(ring, &mut square, &self.f.0[..n], self.budget)?;
        square.truncate(n);
        Some(Dense::new(ring, square))
    }

    #[inline]
    fn fill(&self, row: &mut Vec<R::Elem>, length: usize, at: impl Fn(usize) -> R::Elem) -> Option<()> {
        self.budget.check()?;
        row.clear();
        for k in 0..length {
            checkpoint(k, self.budget)?;
            row.push(at(k));
        }
        Some(())
    }
}

impl<E: Clone> Modulus<E> {
    /// `a` is reduced, and the exponent is positive.
    pub fn pow(
        &self,
        ring: &impl Ring<Elem = E>,
        a: &Dense<E>,
        exponent: &Natural,
        budget: &Budget,
    ) -> Option<Dense<E>> {
        (0..exponent.bit_len() - 1).rev().try_fold(a.clone(), |power, bit| {
            budget.check()?;
            let square = self.mul(ring, &power, &power, budget)?;
            if exponent.bit(bit) { self.mul(ring, &square, a, budget) } else { Some(square) }
        })
    }
}

/// The coefficient of `T^k` in `a·b`, where both have one length and `aᵢ·bⱼ` is `aⱼ·bᵢ` for `i + j = k`.
#[inline(always)]
fn symmetric<R: Ring>(ring: &R, a: &[R::Elem], b: &[R::Elem], k: usize) -> R::Elem {
    let (from, to) = ((k + 1).saturating_sub(a.len()), k.div_ceil(2));
    let half = ring.dot(a[from..to].iter().zip(b[k + 1 - to..k + 1 - from].iter().rev()));
    let cross = ring.add(&half, &half);
    if k.is_multiple_of(2) { ring.mul_add(&a[to], &b[to], &cross) } else { cross }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::arith::WordModulus;
    use crate::arith::testing::config;
    use crate::budget::ENDLESS;

    proptest! {
        #![proptest_config(config(300))]

        #[test]
        fn a_power_is_the_remainder_of_plain_division(
            p in proptest::sample::select(vec![2, 3, 10007, (1 << 32) + 15, (1 << 61) - 1, u64::MAX - 58]),
            lower in proptest::collection::vec(prop_oneof![0..2u64, any::<u64>()], 1..20),
            exponent in prop_oneof![0..45usize, 0..700usize],
        ) {
            let ring = WordModulus::new(p);
            let f = Dense(lower.iter().chain(&[1]).map(|&c| ring.word(c)).collect());
            let plain = Dense([vec![0; exponent], vec![ring.one()]].concat()).div_rem(&ring, &f).1;
            prop_assert_eq!(Quotient { ring: &ring, f: &f, budget: &ENDLESS }.power(&exponent.into()), Some(plain));
        }
    }
}
