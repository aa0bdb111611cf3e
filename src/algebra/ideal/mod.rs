//! Ideals of polynomials over a field, by Gröbner bases.

mod buchberger;
mod finite;
mod span;

pub use span::{Span, reduced_echelon};

use self::span::lead;
use super::Sparse;
use crate::arith::Ring;
use crate::budget::Budget;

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
