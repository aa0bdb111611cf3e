//! F_p in sixteen bits, with operations that vectorise under `fearless_simd::dispatch!`.

use crate::arith::Ring;

/// F_p for a prime below 256, so that `a·b + c` fits.
#[derive(Clone, Debug)]
pub struct ShortField {
    p: u16,
    /// `⌊2^16/p⌋`, with which a quotient falls short by at most one.
    reciprocal: u16,
    inverses: Vec<Option<u16>>,
}

impl ShortField {
    pub fn new(p: u8) -> Self {
        let p = u16::from(p);
        let inverses = (0..p).map(|a| (1..p).find(|b| a * b % p == 1)).collect();
        Self { p, reciprocal: ((1 << 16) / u32::from(p)) as u16, inverses }
    }
}

impl Ring for ShortField {
    type Elem = u16;

    #[inline(always)]
    fn zero(&self) -> u16 {
        0
    }

    fn integer(&self, n: i64) -> u16 {
        n.rem_euclid(self.p.into()) as u16
    }

    #[inline(always)]
    fn is_zero(&self, a: &u16) -> bool {
        *a == 0
    }

    #[inline(always)]
    fn add(&self, a: &u16, b: &u16) -> u16 {
        self.mul_add(a, &1, b)
    }

    #[inline(always)]
    fn sub(&self, a: &u16, b: &u16) -> u16 {
        self.mul_add(b, &(self.p - 1), a)
    }

    #[inline(always)]
    fn mul(&self, a: &u16, b: &u16) -> u16 {
        self.mul_add(a, b, &0)
    }

    /// Overflow checks would stop this from vectorising, hence the wrapping operations.
    #[inline(always)]
    fn mul_add(&self, a: &u16, b: &u16, c: &u16) -> u16 {
        let n = a.wrapping_mul(*b).wrapping_add(*c);
        let quotient = (u32::from(n).wrapping_mul(self.reciprocal.into()) >> 16) as u16;
        let remainder = n.wrapping_sub(quotient.wrapping_mul(self.p));
        remainder.min(remainder.wrapping_sub(self.p))
    }

    fn inverse(&self, a: &u16) -> Option<u16> {
        self.inverses[usize::from(*a)]
    }
}
