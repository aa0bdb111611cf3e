//! At a prime where every solution is integral, the zeros modulo p lead to them all, with no large numbers.

use std::cell::LazyCell;

use super::super::proof::newton;
use super::super::search::search;
use super::super::{Effort, Findings, Goal, Job, Solution};
use super::keep;
use crate::algebra::ideal::{FiniteSystem, images};
use crate::algebra::matrix;
use crate::arith::{Rational, Ring, WordModulus};
use crate::budget::Budget;
use crate::cell::residue::{self, Zeros};
use crate::cell::system::Exact;
use crate::cell::{Substitution, hensel, substitute};
use crate::field::LocalField;

/// The most zeros modulo p that may share their last coordinate.
const MOST_ZEROS: usize = 1 << 16;

/// `None` if the field is not Q_p, the system is not square, the solutions may not be integral, or a singular zero
/// is left undecided.
pub fn solve<K: LocalField>(
    job: &Job<K>,
    system: &FiniteSystem,
    orders: &[Option<i64>],
    allowance: &Budget,
) -> Option<Findings<K>> {
    let (field, exact) = (job.field, job.field.exact());
    (system.equations.len() == orders.len() && K::as_rational(&exact.one()).is_some()).then_some(())?;
    let zeros = residue_zeros(system, orders.len(), field.prime().as_word()?, allowance)?;
    let lifted = |c: &Rational| field.rational(c).expect("the field contains Q");
    let equations: Vec<_> = system.equations.iter().map(|f| f.map(exact, lifted)).collect();
    let (mut found, is_reduced) = (Findings::default(), LazyCell::new(|| !system.seems_to_repeat(allowance)));
    for (zero, is_simple) in zeros {
        let zero: Vec<_> = zero.into_iter().map(|digit| lifted(&digit.into())).collect();
        let solutions = match job.budget.spend(1) {
            true if is_simple => lift(job, &equations, zero).map(|solution| vec![solution]),
            true => Some(search_class(job, &equations, &zero, &is_reduced)?),
            false => None,
        };
        let Some(solutions) = solutions else { return Some(Findings { is_unbounded: true, ..found }) };
        if solutions.into_iter().any(|solution| keep(job, &mut found, solution, orders)) {
            break;
        }
    }
    Some(found)
}

/// Zeros modulo p that include the reduction of every solution, each with whether it is simple. Singular ones come
/// first, since they may show that this method fails.
fn residue_zeros(system: &FiniteSystem, n: usize, p: u64, budget: &Budget) -> Option<Vec<(Vec<u64>, bool)>> {
    let field = &WordModulus::new(p);
    let (ideal, equations) = (system.reduction(field, budget)?, images(field, &system.equations));
    let (mut singular, mut simple) = (Vec::new(), Vec::new());
    for last in ideal.minimal_polynomial(n - 1, budget)?.roots_while(field, budget)? {
        let fibre = ideal.fibre(n - 1, &last, budget)?;
        let Zeros::All { variables, points, .. } =
            residue::zeros_within(field, &fibre, MOST_ZEROS, 8, budget)
        else {
            return None;
        };
        (points.is_empty() || variables.len() == n - 1).then_some(())?;
        for mut zero in points {
            zero.push(last);
            if equations.iter().all(|f| f.evaluate(field, &zero) == 0) {
                let gradients = equations.iter().map(|f| hensel::gradient(field, f, &zero));
                let is_simple = matrix::independent_rows(field, gradients).len() == n;
                let digits = zero.iter().map(|&digit| field.value(digit)).collect();
                if is_simple { &mut simple } else { &mut singular }.push((digits, is_simple));
            }
        }
    }
    singular.append(&mut simple);
    Some(singular)
}

/// The one solution in the class of a simple zero. `None` if time runs out.
fn lift<K: LocalField>(job: &Job<K>, equations: &[Exact<K>], zero: Vec<K::Element>) -> Option<Solution<K>> {
    let (field, exact, digits) = (job.field, job.field.exact(), job.order.max(1) as u32);
    let point = newton(job, equations, zero, digits)?;
    // A guess agrees with the point modulo p, so if it is a solution, it is this one.
    let guess: Option<Vec<_>> = point.iter().map(|x| field.reconstruct(x, digits)).collect();
    let guess = guess.filter(|guess| equations.iter().all(|f| exact.is_zero(&f.evaluate(exact, guess))));
    Some(Solution {
        is_exact: guess.is_some(),
        multiplicity: Some(1),
        ..Solution::exact(guess.unwrap_or(point))
    })
}

/// The solutions in the class of a singular zero, if a short search finds them all, and their multiplicities.
fn search_class<K: LocalField>(
    job: &Job<K>,
    equations: &[Exact<K>],
    zero: &[K::Element],
    is_reduced: &LazyCell<bool, impl FnOnce() -> bool>,
) -> Option<Vec<Solution<K>>> {
    let exact = job.field.exact();
    let moves: Vec<_> =
        zero.iter().enumerate().map(|(i, x)| Substitution::along(i, x.clone(), exact.one())).collect();
    let moved: Vec<_> =
        equations.iter().map(|f| substitute(exact, f, &moves, job.budget)).collect::<Option<_>>()?;
    let attempt = |effort| {
        let found = search(&Job { goal: Goal::All, effort, ..*job }, &moved, &vec![1; zero.len()]);
        (found.is_complete() && found.solutions.iter().all(|solution| solution.multiplicity.is_some()))
            .then_some(found)
    };
    // No search ends at a multiple solution.
    let mut found = attempt(Effort::LEAST).or_else(|| is_reduced.then(|| attempt(Effort(1)))?)?;
    for solution in &mut found.solutions {
        solution.point.iter_mut().zip(zero).for_each(|(x, digit)| *x = exact.add(x, digit));
    }
    Some(found.solutions)
}
