//! Every rational zero of a system, or a few at random.

use std::iter::successors;

use super::backtrack::{Backtracking, Sampling};
use crate::algebra::Sparse;
use crate::algebra::ideal::variables;
use crate::arith::{FiniteField, Random, WordModulus};
use crate::budget::Budget;
use crate::sort::Arrange;

/// The steps that a search is usually worth.
const STEPS: usize = 1 << 21;
/// Either elimination or trial may be far the quicker, so the first attempt gives them only this many steps.
const FIRST_STEPS: usize = 1 << 15;
/// A slice of an absolutely irreducible variety of degree d has a rational point at least once in d times, and this
/// many attempts try over a hundred slices.
const ATTEMPTS: u32 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Zeros<E> {
    /// Every rational zero, in lexicographic order, as values of the `variables` that occur in the system. The
    /// search made this many `guesses`, where algebra gave no value for a variable.
    All { variables: Vec<usize>, points: Vec<Vec<E>>, guesses: usize },
    /// There are more rational zeros than were asked for.
    Many,
    /// Nothing is proved. Over a large field, this is the usual answer for a curve.
    Unknown,
}

/// The common zeros of `system`, if they number at most `most`. The work is bounded.
pub fn zeros<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    most: usize,
    budget: &Budget,
) -> Zeros<F::Elem> {
    zeros_within(field, system, most, 1, budget)
}

/// As [`zeros`], but a system with enough equations to fix its variables gets `effort` times the usual steps.
pub fn zeros_within<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    most: usize,
    effort: usize,
    budget: &Budget,
) -> Zeros<F::Elem> {
    let variables = variables(system);
    let last =
        if system.iter().filter(|f| !f.is_zero()).count() < variables.len() { STEPS } else { STEPS * effort };
    for steps in successors(Some(FIRST_STEPS), |&steps| (steps < last).then(|| last.min(8 * steps))) {
        let mut points = Vec::new();
        let ended = search(field, system, None, &budget.allowing(steps), &mut |point| {
            points.push(point);
            (points.len() <= most).then_some(())
        });
        if let Some((guesses, _)) = ended {
            points.arrange_by_key(|point| point.iter().map(|x| field.number(x)).collect::<Vec<_>>());
            return Zeros::All { variables, points, guesses };
        }
        if points.len() > most {
            return Zeros::Many;
        }
    }
    Zeros::Unknown
}

/// Hands random zeros to `visit`, as values of the variables that occur, until that returns `None`. Each attempt starts
/// afresh and is twice as patient as the last, so a zero may come again. It is true if every zero has been visited.
pub fn sample<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    attempts: u32,
    rng: &mut Random,
    budget: &Budget,
    visit: &mut dyn FnMut(Vec<F::Elem>) -> Option<()>,
) -> bool {
    let mut is_stopped = false;
    for attempt in 0..attempts {
        let sampling =
            Sampling { rng, tries: 8 << attempt, dead_ends: 16 << attempt, is_hasty: attempt % 3 != 2 };
        let ended = search(field, system, Some(sampling), budget, &mut |point| {
            is_stopped = visit(point).is_none();
            (!is_stopped).then_some(())
        });
        if is_stopped || !budget.has_time() {
            break;
        }
        if ended.is_some_and(|(_, has_skipped)| !has_skipped) {
            return true;
        }
    }
    false
}

/// A random common zero with `dimension` coordinates. The work is bounded, and `None` proves nothing.
pub fn point<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    dimension: usize,
    rng: &mut Random,
    budget: &Budget,
) -> Option<Vec<F::Elem>> {
    let mut found = None;
    sample(field, system, ATTEMPTS, rng, &budget.allowing(2 * STEPS), &mut |values| {
        found = Some(values);
        None
    });
    let (values, mut point) = (found?, Vec::from_iter((0..dimension).map(|_| field.random(rng))));
    variables(system).into_iter().zip(values).for_each(|(i, value)| point[i] = value);
    Some(point)
}

/// One search, in machine words if the field allows. If it runs to its end, gives its guesses and whether it skipped any.
fn search<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    sampling: Option<Sampling>,
    budget: &Budget,
    visit: &mut dyn FnMut(Vec<F::Elem>) -> Option<()>,
) -> Option<(usize, bool)> {
    fn over<F: FiniteField>(
        field: &F,
        system: &[Sparse<F::Elem>],
        sampling: Option<Sampling>,
        budget: &Budget,
        visit: &mut dyn FnMut(Vec<F::Elem>) -> Option<()>,
    ) -> Option<(usize, bool)> {
        let (variables, patience, planes) = (&variables(system), budget.steps_left() / 4 * 3, Vec::new());
        let sampling = sampling.map(|sampling| Sampling { rng: &mut *sampling.rng, ..sampling });
        let mut search = Backtracking {
            field,
            variables,
            budget,
            sampling,
            visit,
            patience,
            guesses: 0,
            has_skipped: false,
            planes,
        };
        search.run(system).map(|()| (search.guesses, search.has_skipped))
    }
    let Some(p) = u64::try_from(field.size()).ok().filter(|&p| field.characteristic() == p.into()) else {
        return over(field, system, sampling, budget, visit);
    };
    let words = WordModulus::new(p);
    let system: Vec<_> = system.iter().map(|f| f.map(&words, |c| words.nth(&field.number(c)))).collect();
    over(&words, &system, sampling, budget, &mut |point| {
        visit(point.iter().map(|x| field.nth(&words.number(x))).collect())
    })
}
