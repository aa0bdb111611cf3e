//! Powers modulo a monic polynomial.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::Dense;
use super::arithmetic::{Proceed, checkpoint, divide};
use crate::arith::Ring;

/// Up to this degree, reducing by a table pays: it takes half as many dot products as dividing, and none waits
/// for another.
const TABULATED_DEGREE: usize = 64;

/// The polynomials modulo a monic `f` of positive degree n.
pub struct Quotient<'a, R: Ring> {
    ring: &'a R,
    /// `f` without its leading term.
    lower: &'a [R::Elem],
    /// Place `n·k + i` has the coefficient of `T^k` in `T^(n + i)`. Empty for a high degree.
    table: Vec<R::Elem>,
    proceed: Proceed<'a>,
}

impl<'a, R: Ring> Quotient<'a, R> {
    pub fn new(ring: &'a R, f: &'a Dense<R::Elem>, proceed: Proceed<'a>) -> Self {
        let (n, mut table) = (f.degree(), Vec::new());
        if n <= TABULATED_DEGREE {
            table.resize(n * n, ring.zero());
            (0..n).for_each(|k| table[n * k] = ring.neg(&f.0[k]));
            for i in 1..n {
                let top = table[n * (n - 1) + i - 1].clone();
                table[i] = ring.mul(&top, &table[0]);
                for k in 1..n {
                    table[n * k + i] = ring.mul_add(&top, &table[n * k], &table[n * (k - 1) + i - 1]);
                }
            }
        }
        Self { ring, lower: &f.0[..n], table, proceed }
    }

    /// `(T + a)^exponent`.
    pub fn power(&self, a: &R::Elem, exponent: &UBig) -> Option<Dense<R::Elem>> {
        let (ring, n) = (self.ring, self.lower.len());
        let (mut power, mut next) = (Vec::with_capacity(2 * n), Vec::with_capacity(2 * n));
        power.push(ring.one());
        for bit in (0..exponent.bit_len()).rev() {
            next.clear();
            if exponent.bit(bit) {
                next.push(ring.zero());
            }
            self.push_square(&power, &mut next)?;
            if exponent.bit(bit) && !ring.is_zero(a) {
                (1..next.len()).for_each(|k| next[k - 1] = ring.mul_add(&next[k], a, &next[k - 1]));
            }
            self.reduce(&mut next)?;
            std::mem::swap(&mut power, &mut next);
        }
        Some(Dense::new(ring, power))
    }

    /// The square of a polynomial of degree below n.
    pub fn square(&self, x: &Dense<R::Elem>) -> Option<Dense<R::Elem>> {
        let mut square = Vec::with_capacity(2 * x.0.len());
        self.push_square(&x.0, &mut square)?;
        self.reduce(&mut square)?;
        Some(Dense::new(self.ring, square))
    }

    #[inline]
    fn push_square(&self, x: &[R::Elem], square: &mut Vec<R::Elem>) -> Option<()> {
        let ring = self.ring;
        for k in 0..(2 * x.len()).saturating_sub(1) {
            checkpoint(k, self.proceed)?;
            let (from, to) = ((k + 1).saturating_sub(x.len()), k.div_ceil(2));
            let half = ring.dot(x[from..to].iter().zip(x[k + 1 - to..k + 1 - from].iter().rev()));
            let cross = ring.add(&half, &half);
            square.push(if k % 2 == 0 { ring.mul_add(&x[to], &x[to], &cross) } else { cross });
        }
        Some(())
    }

    /// `x` has at most 2n coefficients.
    #[inline]
    fn reduce(&self, x: &mut Vec<R::Elem>) -> Option<()> {
        let (ring, n) = (self.ring, self.lower.len());
        if self.table.is_empty() {
            divide(ring, x, self.lower, self.proceed)?;
        } else if let Some((low, high @ [_, ..])) = x.split_at_mut_checked(n) {
            for (k, c) in low.iter_mut().enumerate() {
                *c = ring.add(c, &ring.dot(self.table[n * k..][..high.len()].iter().zip(&*high)));
            }
        }
        x.truncate(n);
        Some(())
    }
}
