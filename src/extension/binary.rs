//! Power series over F_2 that fit one word.

use super::rational_function::{RationalFunction, RationalFunctions};
use crate::arith::{Natural, Ring, Truncated, WordModulus, carryless, newton_inverse};

/// `F_2[π]/(π^64)`.
#[derive(Clone, Debug)]
pub struct BinarySeries {
    exact: RationalFunctions,
    residues: WordModulus,
}

impl BinarySeries {
    /// `None` unless the coefficients are in F_2.
    pub fn new(exact: &RationalFunctions) -> Option<Self> {
        (exact.polynomials.width == 1).then(|| Self { exact: exact.clone(), residues: WordModulus::new(2) })
    }
}

impl Ring for BinarySeries {
    type Elem = u64;

    #[inline]
    fn zero(&self) -> u64 {
        0
    }
    #[inline]
    fn integer(&self, n: i64) -> u64 {
        n as u64 & 1
    }
    #[inline]
    fn is_zero(&self, a: &u64) -> bool {
        *a == 0
    }
    #[inline]
    fn add(&self, a: &u64, b: &u64) -> u64 {
        a ^ b
    }
    #[inline]
    fn sub(&self, a: &u64, b: &u64) -> u64 {
        a ^ b
    }
    #[inline]
    fn mul(&self, a: &u64, b: &u64) -> u64 {
        // Shifts of polynomials multiply mostly by digits and by powers of π, which have no carries.
        if a & a.wrapping_sub(1) == 0 || b & b.wrapping_sub(1) == 0 {
            return a.wrapping_mul(*b);
        }
        carryless::low_product(*a, *b)
    }
    fn inverse(&self, a: &u64) -> Option<u64> {
        newton_inverse(self, a, |_, inverse| self.improve_inverse(a, inverse))
    }
}

impl Truncated for BinarySeries {
    type Exact = RationalFunction;
    type Residues = WordModulus;

    #[inline]
    fn digits(&self) -> u32 {
        u64::BITS
    }
    #[inline]
    fn residues(&self) -> &WordModulus {
        &self.residues
    }
    #[inline]
    fn order(&self, a: &u64) -> u32 {
        a.trailing_zeros()
    }
    #[inline]
    fn shift_up(&self, a: &u64, k: u32) -> u64 {
        a.unbounded_shl(k)
    }
    #[inline]
    fn shift_down(&self, a: &u64, k: u32) -> u64 {
        a.unbounded_shr(k)
    }
    #[inline]
    fn residue(&self, a: &u64) -> u64 {
        a & 1
    }
    #[inline]
    fn digit(&self, residue: &u64) -> u64 {
        *residue
    }
    fn reduce(&self, a: &RationalFunction) -> Option<u64> {
        let low = |a: &Natural| a & u64::MAX;
        let above = self.shift_up(&low(&a.numerator), a.order.min(64).try_into().ok()?);
        if a.denominator.is_one() {
            return Some(above);
        }
        Some(self.mul(&above, &self.inverse(&low(&a.denominator))?))
    }
    fn lift(&self, a: &u64) -> RationalFunction {
        self.exact.polynomial((*a).into(), 0)
    }
}
