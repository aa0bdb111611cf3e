//! Power series over a finite field, to any number of digits.

use super::packed::Packed;
use super::rational_function::{RationalFunction, RationalFunctions};
use crate::algebra::Galois;
use crate::arith::{Natural, Ring, Truncated, newton_inverse};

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
    fn low(&self, a: Natural) -> Natural {
        self.packed().low(a, self.digits as usize)
    }
}

impl Ring for SeriesRing {
    type Elem = Natural;

    fn zero(&self) -> Natural {
        Natural::ZERO
    }
    fn integer(&self, n: i64) -> Natural {
        self.packed().integer(n)
    }
    fn is_zero(&self, a: &Natural) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &Natural, b: &Natural) -> Natural {
        self.packed().add(a, b)
    }
    fn sub(&self, a: &Natural, b: &Natural) -> Natural {
        self.packed().sub(a, b)
    }
    fn mul(&self, a: &Natural, b: &Natural) -> Natural {
        self.low(self.packed().mul(a, b))
    }
    fn inverse(&self, a: &Natural) -> Option<Natural> {
        newton_inverse(self, a, |digits, inverse| {
            let ring = Self { digits, ..self.clone() };
            ring.improve_inverse(&ring.recast(self, a), inverse)
        })
    }
    fn cost(&self, a: &Natural) -> usize {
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
        size_of::<Natural>() + 16 + self.digits as usize * self.packed().width / 4
    }
    fn order(&self, a: &Natural) -> u32 {
        self.packed().order(a).map_or(self.digits, |order| order as u32)
    }
    fn shift_up(&self, a: &Natural, k: u32) -> Natural {
        self.low(a << (k.min(self.digits) as usize * self.packed().width))
    }
    fn shift_down(&self, a: &Natural, k: u32) -> Natural {
        a >> (k as usize * self.packed().width)
    }
    fn residue(&self, a: &Natural) -> Natural {
        self.packed().constant(a)
    }
    fn digit(&self, residue: &Natural) -> Natural {
        residue.clone()
    }
    fn reduce(&self, a: &RationalFunction) -> Option<Natural> {
        let above = self.shift_up(&a.numerator, a.order.min(self.digits.into()).try_into().ok()?);
        if a.denominator.is_one() {
            return Some(above);
        }
        Some(self.mul(&above, &self.inverse(&a.denominator)?))
    }
    fn lift(&self, a: &Natural) -> RationalFunction {
        self.exact.polynomial(a.clone(), 0)
    }
    fn recast(&self, _: &Self, a: &Natural) -> Natural {
        self.low(a.clone())
    }
}
