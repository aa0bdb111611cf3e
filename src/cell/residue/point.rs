//! One random zero of a system.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::zeros::{Zeros, zeros};
use super::{anisotropic, coordinates, is_absurd, substitute, univariate_roots};
use crate::algebra::Sparse;
use crate::algebra::ideal::{Ideal, variables};
use crate::arith::FiniteField;
use crate::budget::Budget;

/// The steps for each way of slicing.
const STEPS: usize = 1 << 21;
/// A slice of an absolutely irreducible variety of degree d has a rational point at least once in d times.
const ATTEMPTS: usize = 24;
/// The most zeros that are listed, to choose one from.
const MOST_LISTED: usize = 64;

/// A variable, and its value in terms of those that are fixed after it.
type Binding<E> = (usize, Sparse<E>);

/// A random common zero with `dimension` coordinates. The work is bounded, and `None` proves nothing.
pub fn point<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    dimension: usize,
    rng: &mut impl Rng,
    budget: &Budget,
) -> Option<Vec<F::Elem>> {
    let mut system: Vec<_> = system.iter().filter(|f| !f.is_zero()).cloned().collect();
    let (whole, budget) = (budget, &budget.allowing(STEPS));
    let mut bindings = Vec::new();
    loop {
        if let Some(binding) = solve_affine(field, &system) {
            system = substitute(field, &system, binding.0, &binding.1, budget)?;
            bindings.push(binding);
        } else if let Some(smaller) = anisotropic::split(field, &system, budget) {
            system = smaller;
        } else {
            break;
        }
    }
    let mut last = listed(field, &system, rng, budget);
    for hasty in [true, false] {
        // With no variable to spare, a hasty slice would only list the zeros again.
        if last.is_none() && (!hasty || variables(&system).len() > system.len()) {
            let budget = &whole.allowing(STEPS);
            last = (0..ATTEMPTS).find_map(|_| slice(field, &system, hasty, rng, budget)).map(Some);
        }
    }
    bindings.extend(last??);
    let mut point: Vec<_> = (0..dimension).map(|_| field.random(rng)).collect();
    for (variable, image) in bindings.iter().rev() {
        point[*variable] = image.evaluate(field, &point);
    }
    Some(point)
}

fn solve_affine<F: FiniteField>(field: &F, system: &[Sparse<F::Elem>]) -> Option<Binding<F::Elem>> {
    let ((top, c), rest) = system.iter().find(|f| f.degree() == 1)?.terms().split_last()?;
    let image = Sparse::new(field, rest.iter().cloned()).scale(field, &field.neg(&field.inverse(c)?));
    Some((top.factors().next()?.0, image))
}

/// A random zero of a system with no more variables than equations, or `Some(None)` if it has none. `None` if the
/// zeros cannot be listed.
fn listed<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    rng: &mut impl Rng,
    budget: &Budget,
) -> Option<Option<Vec<Binding<F::Elem>>>> {
    (variables(system).len() <= system.len()).then_some(())?;
    let Zeros::All { variables, points, .. } = zeros(field, system, MOST_LISTED, budget) else {
        return None;
    };
    let constants =
        |point: &Vec<F::Elem>| point.iter().map(|x| Sparse::constant(field, x.clone())).collect::<Vec<_>>();
    Some(points.choose(rng).map(|point| variables.into_iter().zip(constants(point)).collect()))
}

/// Fixes variables at random until no equation is left. If `hasty`, it spares elimination by taking any
/// variable to be free while they outnumber the equations.
fn slice<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    hasty: bool,
    rng: &mut impl Rng,
    budget: &Budget,
) -> Option<Vec<Binding<F::Elem>>> {
    let (mut system, mut bindings) = (system.to_vec(), Vec::new());
    while !system.is_empty() {
        (!is_absurd(&system)).then_some(())?;
        let occurring = variables(&system);
        let constant = |variable, value| (variable, Sparse::constant(field, value));
        let binding = if let Some(binding) = solve_affine(field, &system) {
            binding
        } else if let Some((variable, roots)) = univariate_roots(field, &system, budget) {
            constant(variable, roots.choose(rng)?.clone())
        } else if system.len() == 1 || hasty && occurring.len() > system.len() {
            constant(*occurring.choose(rng)?, field.random(rng))
        } else if let Some(last) = hasty.then(|| listed(field, &system, rng, budget)).flatten() {
            bindings.extend(last?);
            break;
        } else {
            let ideal = Ideal::new(field, &system, budget)?;
            system = ideal.basis().to_vec();
            match ideal.free_variable() {
                Some(free) => constant(free, field.random(rng)),
                None => constant(
                    occurring[0],
                    coordinates(&ideal, field, occurring[0], budget)?.choose(rng)?.clone(),
                ),
            }
        };
        system = substitute(field, &system, binding.0, &binding.1, budget)?;
        bindings.push(binding);
    }
    Some(bindings)
}
