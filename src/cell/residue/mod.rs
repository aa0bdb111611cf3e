//! Solving systems over a finite field of any size.

mod anisotropic;
mod point;
mod resultant;
mod zeros;

#[cfg(test)]
mod tests;

pub use anisotropic::monic_root;
pub use point::point;
pub use zeros::{Zeros, zeros, zeros_within};

use crate::algebra::ideal::Ideal;
use crate::algebra::{Dense, Sparse};
use crate::arith::{FiniteField, Ring};
use crate::budget::Budget;

/// The system with `image` in place of a variable, less the equations that then always hold.
fn substitute<R: Ring>(
    field: &R,
    system: &[Sparse<R::Elem>],
    variable: usize,
    image: &Sparse<R::Elem>,
    budget: &Budget,
) -> Option<Vec<Sparse<R::Elem>>> {
    let mut images = Vec::with_capacity(system.len());
    for f in system {
        let degree = f.degree_in(variable);
        let growth = image.terms().len().max(1).saturating_pow(degree);
        budget.charge(f.terms().len().saturating_mul(growth).saturating_add(degree as usize))?;
        images.push(if degree == 0 { f.clone() } else { f.substitute(field, variable, image) });
    }
    images.retain(|f| !f.is_zero());
    Some(images)
}

fn assign<R: Ring>(
    field: &R,
    system: &[Sparse<R::Elem>],
    variable: usize,
    value: &R::Elem,
    budget: &Budget,
) -> Option<Vec<Sparse<R::Elem>>> {
    substitute(field, system, variable, &Sparse::constant(field, value.clone()), budget)
}

/// Whether an equation says that a non-zero constant is zero.
fn is_absurd<E: Clone>(system: &[Sparse<E>]) -> bool {
    system.iter().any(|f| f.degree() == 0 && !f.is_zero())
}

/// The variable and the roots of the equation of least degree among those in one variable.
fn univariate_roots<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    budget: &Budget,
) -> Option<(usize, Vec<F::Elem>)> {
    let f = system.iter().filter(|f| f.variables().len() == 1).min_by_key(|f| f.degree())?;
    budget.charge((f.degree() as usize).saturating_pow(2))?;
    Some((f.variables()[0], Dense::from_sparse(field, f).roots_while(field, budget)?))
}

/// The rational values of a variable on the zeros of a zero-dimensional ideal.
fn coordinates<F: FiniteField>(
    ideal: &Ideal<F>,
    field: &F,
    variable: usize,
    budget: &Budget,
) -> Option<Vec<F::Elem>> {
    ideal.minimal_polynomial(variable, budget)?.roots_while(field, budget)
}
