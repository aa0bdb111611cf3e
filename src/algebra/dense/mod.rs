//! Polynomials in one variable over any ring, and their roots and factors in a finite field.

mod arithmetic;
mod composition;
mod division;
mod factors;
mod gcd;
mod powers;
mod roots;
mod traces;

#[cfg(test)]
mod tests;

use std::convert::Infallible;

pub use arithmetic::evaluate_in_blocks;
pub use division::Modulus;

use super::{Monomial, Sparse};
use crate::arith::{FiniteField, Natural, Ring, digits};

/// Coefficients from the constant term up. The last is not zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense<E>(Vec<E>);

impl<E: Clone> Dense<E> {
    pub fn new(ring: &impl Ring<Elem = E>, mut coefficients: Vec<E>) -> Self {
        coefficients.truncate(coefficients.iter().rposition(|c| !ring.is_zero(c)).map_or(0, |top| top + 1));
        Self(coefficients)
    }

    /// At most one variable occurs in `f`.
    pub fn from_sparse(ring: &impl Ring<Elem = E>, f: &Sparse<E>) -> Self {
        let Ok(dense) = Self::try_from_sparse(ring, f, |c| Ok::<_, Infallible>(c.clone()));
        dense
    }

    /// As [`from_sparse`](Self::from_sparse), with the image of each coefficient.
    pub fn try_from_sparse<C: Clone, X>(
        ring: &impl Ring<Elem = E>,
        f: &Sparse<C>,
        image: impl Fn(&C) -> Result<E, X>,
    ) -> Result<Self, X> {
        let mut coefficients = Vec::with_capacity(f.degree() as usize + 1);
        for (monomial, c) in f.terms() {
            coefficients.resize_with(monomial.degree() as usize, || ring.zero());
            coefficients.push(image(c)?);
        }
        Ok(Self::new(ring, coefficients))
    }

    /// The polynomial whose coefficients are the digits of `number`, in the base of the field's size.
    pub fn nth(field: &impl FiniteField<Elem = E>, number: &Natural) -> Self {
        Self::new(field, digits(number, &field.size()).iter().map(|digit| field.nth(digit)).collect())
    }

    /// The inverse of [`nth`](Self::nth).
    pub fn number(&self, field: &impl FiniteField<Elem = E>) -> Natural {
        let size = field.size();
        self.0.iter().rev().fold(Natural::ZERO, |high, c| high * &size + field.number(c))
    }

    pub fn to_sparse(&self, ring: &impl Ring<Elem = E>, variable: usize) -> Sparse<E> {
        Sparse::new(ring, self.0.iter().zip(0..).map(|(c, k)| (Monomial::power(variable, k), c.clone())))
    }

    #[inline]
    pub fn coefficients(&self) -> &[E] {
        &self.0
    }

    pub fn into_coefficients(self) -> Vec<E> {
        self.0
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The degree, which is 0 for the zero polynomial.
    pub fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    /// The polynomial over `ring` with each coefficient replaced by its image.
    pub fn map<R: Ring>(&self, ring: &R, image: impl FnMut(&E) -> R::Elem) -> Dense<R::Elem> {
        Dense::new(ring, self.0.iter().map(image).collect())
    }

    /// As [`map`](Self::map), unless some coefficient has no image.
    pub fn try_map<R: Ring>(
        &self,
        ring: &R,
        image: impl FnMut(&E) -> Option<R::Elem>,
    ) -> Option<Dense<R::Elem>> {
        Some(Dense::new(ring, self.0.iter().map(image).collect::<Option<_>>()?))
    }

    pub fn evaluate(&self, ring: &impl Ring<Elem = E>, x: &E) -> E {
        let Some((top, rest)) = self.0.split_last() else { return ring.zero() };
        rest.iter().rev().fold(top.clone(), |high, c| ring.mul_add(&high, x, c))
    }

    pub fn derivative(&self, ring: &impl Ring<Elem = E>) -> Self {
        Self::new(ring, self.0.iter().zip(0..).skip(1).map(|(c, k)| ring.mul(c, &ring.integer(k))).collect())
    }
}
