//! Ideals of polynomials over a field, by Gröbner bases.

mod buchberger;
mod finite;
mod span;

pub use span::{Span, reduced_echelon};

use super::{Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;

/// Whether to go on to an operation on these coefficients. On long ones, each is worth a look at the clock.
#[inline]
fn may_combine<R: Ring>(ring: &R, coefficients: [&R::Elem; 2], budget: &Budget) -> Option<()> {
    const LONG: usize = 64;
    budget.if_long(coefficients.iter().any(|c| ring.cost(c) >= LONG)).check()
}

/// `f + factor·g`, with a chance to stop between long terms.
fn add_multiple<R: Ring>(
    ring: &R,
    f: Sparse<R::Elem>,
    g: &Sparse<R::Elem>,
    factor: &R::Elem,
    budget: &Budget,
) -> Option<Sparse<R::Elem>> {
    let mut is_stopped = false;
    let terms = g.terms().iter().map_while(|(monomial, c)| {
        is_stopped = may_combine(ring, [c, factor], budget).is_none();
        (!is_stopped).then(|| (monomial.clone(), ring.mul(c, factor)))
    });
    let sum = f.merge(ring, terms);
    (!is_stopped).then_some(sum)
}

/// An ideal in the variables that occur in its generators. Every non-zero element of `R` is a unit.
#[derive(Clone, Debug)]
pub struct Ideal<R: Ring> {
    field: R,
    variables: Vec<usize>,
    basis: Vec<Sparse<R::Elem>>,
}

impl<R: Ring> Ideal<R> {
    pub fn new(field: &R, generators: &[Sparse<R::Elem>], budget: &Budget) -> Option<Self> {
        let basis = buchberger::reduced_basis(field, generators, budget)?;
        Some(Self { field: field.clone(), variables: variables(generators), basis })
    }

    /// The reduced Gröbner basis: monic, by rising leading monomial.
    pub fn basis(&self) -> &[Sparse<R::Elem>] {
        &self.basis
    }

    /// Whether there is no zero, even over the algebraic closure.
    pub fn is_unit(&self) -> bool {
        self.basis.first().is_some_and(|f| f.degree() == 0)
    }

    pub fn normal_form(&self, f: &Sparse<R::Elem>, budget: &Budget) -> Option<Sparse<R::Elem>> {
        buchberger::remainder(&self.field, f, &self.basis, budget)
    }

    /// Whether the zeros over the algebraic closure are finitely many, or none.
    pub fn is_zero_dimensional(&self) -> bool {
        self.free_variable().is_none()
    }

    /// A variable that takes all but finitely many values on the zeros over the algebraic closure.
    pub fn free_variable(&self) -> Option<usize> {
        let is_bound = |i| self.basis.iter().any(|f| lead(f).factors().all(|factor| factor.0 == i));
        self.variables.iter().rev().copied().find(|&i| !is_bound(i))
    }
}

/// The variables that occur in a system, in rising order.
pub fn variables<E: Clone>(system: &[Sparse<E>]) -> Vec<usize> {
    let mut variables: Vec<_> = system.iter().flat_map(Sparse::variables).collect();
    variables.sort_unstable();
    variables.dedup();
    variables
}

/// The greatest monomial of a non-zero polynomial.
fn lead<E: Clone>(f: &Sparse<E>) -> &Monomial {
    &f.terms().last().expect("the polynomial is not zero").0
}
