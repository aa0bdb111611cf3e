//! Power series over a finite field, to any number of digits.

use dashu_int::UBig;

use super::galois::Galois;
use super::newton_inverse;
use super::packed::Packed;
use super::rational_function::{RationalFunction, RationalFunctions};
use crate::arith::{Ring, Truncated};

/// `F_q[π]/(π^digits)`.
#[derive(Clone, Debug)]
pub struct SeriesRing {
    pub exact: RationalFunctions,
    pub digits: u32,
}

impl SeriesRing {
    #[inline]
    fn packed(&self) -> &Packed {
        &self.exact.polynomials
    }

    #[inline]
    fn low(&self, a: UBig) -> UBig {
        self.packed().low(a, self.digits as usize)
    }
}

impl Ring for SeriesRing {
    type Elem = UBig;

    fn zero(&self) -> UBig {
        UBig::ZERO
    }
    fn integer(&self, n: i64) -> UBig {
        self.packed().integer(n)
    }
    fn is_zero(&self, a: &UBig) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &UBig, b: &UBig) -> UBig {
        self.packed().add(a, b)
    }
    fn sub(&self, a: &UBig, b: &UBig) -> UBig {
        self.packed().sub(a, b)
    }
    fn mul(&self, a: &UBig, b: &UBig) -> UBig {
        self.low(self.packed().mul(a, b))
    }
    fn inverse(&self, a: &UBig) -> Option<UBig> {
        newton_inverse(self, a, |digits, inverse| {
            let ring = Self { digits, ..self.clone() };
            ring.improve_inverse(&ring.recast(self, a), inverse)
        })
    }
    fn cost(&self, a: &UBig) -> usize {
        self.packed().cost(a)
    }
}

impl Truncated for SeriesRing {
    type Exact = RationalFunction;
    type Residues = Galois;

    fn digits(&self) -> u32 {
        self.digits
    }
    fn residues(&self) -> &Galois {
        &self.packed().field
    }
    fn element_size(&self) -> usize {
        size_of::<UBig>() + 16 + self.digits as usize * self.packed().width / 4
    }
    fn order(&self, a: &UBig) -> u32 {
        self.packed().order(a).map_or(self.digits, |order| order as u32)
    }
    fn shift_up(&self, a: &UBig, k: u32) -> UBig {
        self.low(a << (k.min(self.digits) as usize * self.packed().width))
    }
    fn shift_down(&self, a: &UBig, k: u32) -> UBig {
        a >> (k as usize * self.packed().width)
    }
    fn residue(&self, a: &UBig) -> UBig {
        self.packed().constant(a)
    }
    fn digit(&self, residue: &UBig) -> UBig {
        residue.clone()
    }
    fn reduce(&self, a: &RationalFunction) -> Option<UBig> {
        let above = self.shift_up(&a.numerator, a.order.min(self.digits.into()).try_into().ok()?);
        if a.denominator.is_one() {
            return Some(above);
        }
        Some(self.mul(&above, &self.inverse(&a.denominator)?))
    }
    fn lift(&self, a: &UBig) -> RationalFunction {
        self.exact.polynomial(a.clone(), 0)
    }
    fn recast(&self, _: &Self, a: &UBig) -> UBig {
        self.low(a.clone())
    }
}
