//! Polynomials modulo a monic one.

use crate::algebra::Dense;
use crate::arith::{FiniteField, Ring};

/// `base[w]/(modulus)`.
#[derive(Clone, Debug)]
pub struct Algebra<R: Ring> {
    pub base: R,
    pub modulus: Dense<R::Elem>,
}

impl<R: Ring> Algebra<R> {
    /// The class of the polynomial with these coefficients.
    pub fn element(&self, coefficients: Vec<R::Elem>) -> Dense<R::Elem> {
        self.reduced(Dense::new(&self.base, coefficients))
    }

    pub fn generator(&self) -> Dense<R::Elem> {
        self.element(vec![self.base.zero(), self.base.one()])
    }

    fn reduced(&self, a: Dense<R::Elem>) -> Dense<R::Elem> {
        if a.degree() < self.modulus.degree() { a } else { a.div_rem(&self.base, &self.modulus).1 }
    }
}

impl<R: FiniteField> Algebra<R> {
    /// Whether the modulus is irreducible: it shares no factor with `w^(q^k) - w` for k up to half its degree.
    pub fn is_field(&self) -> bool {
        let (w, mut power) = (self.generator(), self.generator());
        (0..self.modulus.degree() / 2).all(|_| {
            power = self.pow(&power, &self.base.size());
            self.modulus.gcd(&self.base, &self.sub(&power, &w)).degree() == 0
        })
    }
}

impl<R: Ring> Ring for Algebra<R> {
    type Elem = Dense<R::Elem>;

    fn zero(&self) -> Self::Elem {
        self.element(Vec::new())
    }
    fn integer(&self, n: i64) -> Self::Elem {
        self.element(vec![self.base.integer(n)])
    }
    fn is_zero(&self, a: &Self::Elem) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        a.add(&self.base, b)
    }
    fn sub(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        a.sub(&self.base, b)
    }
    fn mul(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        self.reduced(a.mul(&self.base, b))
    }

    /// Euclid's algorithm, so the base is a field.
    fn inverse(&self, a: &Self::Elem) -> Option<Self::Elem> {
        let (mut high, mut low) = ((self.modulus.clone(), self.zero()), (a.clone(), self.one()));
        while low.0.degree() > 0 {
            let (quotient, rest) = high.0.div_rem(&self.base, &low.0);
            let factor = self.sub(&high.1, &self.mul(&quotient, &low.1));
            (high, low) = (low, (rest, factor));
        }
        Some(low.1.scale(&self.base, &self.base.inverse(low.0.coefficients().first()?)?))
    }

    fn cost(&self, a: &Self::Elem) -> usize {
        self.modulus.degree() * a.coefficients().iter().map(|c| self.base.cost(c)).sum::<usize>().max(1)
    }
}
