//! The `O(p^n)` parts of a polynomial's coefficients.

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Prime, Rational, Ring};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};

/// The ideals `O(p^n)`, by their exponents, with `None` for the zero ideal. They add and multiply as in a
/// ring, except that nothing cancels.
#[derive(Clone, Copy, Debug)]
pub struct Ideals;

impl Ring for Ideals {
    type Elem = Option<i64>;

    fn zero(&self) -> Option<i64> {
        None
    }
    fn integer(&self, n: i64) -> Option<i64> {
        (n != 0).then_some(0)
    }
    fn is_zero(&self, a: &Option<i64>) -> bool {
        a.is_none()
    }
    fn add(&self, a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        a.iter().chain(b).min().copied()
    }
    fn sub(&self, a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        self.add(a, b)
    }
    fn mul(&self, a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        Some((*a)?.saturating_add((*b)?))
    }
    fn inverse(&self, _: &Option<i64>) -> Option<Option<i64>> {
        None
    }
}

/// How far each coefficient of a polynomial may be from its stated value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uncertainty {
    pub p: Prime,
    pub terms: Sparse<Option<i64>>,
    /// A second prime that went into the polynomial. Operators cannot fail, so its first use reports this.
    clash: Option<Prime>,
}

impl Uncertainty {
    /// `O(p^precision)` in the constant term.
    pub fn new(p: Prime, precision: i64) -> Self {
        Self { p, terms: Sparse::constant(&Ideals, Some(precision)), clash: None }
    }

    /// Each monomial with the `n` of its `O(p^n)`.
    pub fn precisions(&self) -> impl Iterator<Item = (&Monomial, i64)> {
        self.terms.terms().iter().filter_map(|(monomial, n)| Some((monomial, (*n)?)))
    }

    /// Fails unless every `O(p^n)` that went into this has one prime.
    pub fn check(&self) -> Result<()> {
        self.clash.as_ref().map_or(Ok(()), |other| Err(self.mixed_with(&Qp::of(other.clone()))))
    }

    /// Fails unless every `O(p^n)` that went into this belongs to `field`.
    pub fn check_field(&self, field: &impl LocalField) -> Result<()> {
        self.check()?;
        if field.base_symbol() == self.p.to_string() { Ok(()) } else { Err(self.mixed_with(field)) }
    }

    fn mixed_with(&self, field: &impl LocalField) -> Error {
        Error::MixedFields(format!("O({}^n)", self.p), field.to_string())
    }

    pub fn with_terms(&self, terms: Sparse<Option<i64>>) -> Self {
        Self { p: self.p.clone(), terms, clash: self.clash.clone() }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let foreign = (other.p != self.p).then_some(&other.p);
        let clash = self.clash.as_ref().or(foreign).or(other.clash.as_ref()).cloned();
        Self { clash, ..self.with_terms(self.terms.add(&Ideals, &other.terms)) }
    }

    /// The uncertainty of a product with `exact + other`.
    pub fn times(&self, exact: &Sparse<Rational>, other: Option<&Self>) -> Self {
        let sizes = exact.map(&Ideals, |c| self.p.rational_order(c));
        let sizes = other.map_or(sizes.clone(), |other| sizes.add(&Ideals, &other.terms));
        self.with_terms(self.terms.mul(&Ideals, &sizes))
    }
}
