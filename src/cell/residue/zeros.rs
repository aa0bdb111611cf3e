//! Every rational zero of a system, found one coordinate at a time.

use std::iter::successors;

use super::{anisotropic, assign, is_absurd, resultant, univariate_roots};
use crate::algebra::Sparse;
use crate::algebra::ideal::{Ideal, variables};
use crate::arith::FiniteField;
use crate::budget::Budget;
use crate::sort::Arrange;

/// The steps that a search is usually worth.
const STEPS: usize = 1 << 21;
/// Either elimination or trial may be far the quicker, so the first attempt gives them only this many steps.
const FIRST_STEPS: usize = 1 << 15;
/// The most steps for an elimination with fewer equations than variables, which seldom leads anywhere.
const LONG_SHOT: usize = 1 << 14;
/// Trying this many values for all variables but one costs less than elimination.
const FEW_POINTS: usize = 64;
/// The largest field whose elements are tried one by one.
const MOST_TRIED: usize = 1 << 17;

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
    let system: Vec<_> = system.iter().filter(|f| !f.is_zero()).cloned().collect();
    let variables = variables(&system);
    let last = if system.len() < variables.len() { STEPS } else { STEPS * effort };
    for steps in successors(Some(FIRST_STEPS), |&steps| (steps < last).then(|| last.min(8 * steps))) {
        let mut search = Backtracking {
            field,
            variables: &variables,
            point: vec![None; variables.len()],
            points: Vec::new(),
            most,
            guesses: 0,
            patience: steps / 2,
            budget: &budget.allowing(steps),
        };
        let is_done = search.solve(&system).is_some();
        let Backtracking { mut points, guesses, .. } = search;
        if is_done {
            points.arrange_by_key(|point| point.iter().map(|x| field.number(x)).collect::<Vec<_>>());
            return Zeros::All { variables, points, guesses };
        }
        if points.len() > most {
            return Zeros::Many;
        }
    }
    Zeros::Unknown
}

/// Its methods return `None` to end the search early.
struct Backtracking<'a, F: FiniteField> {
    field: &'a F,
    variables: &'a [usize],
    point: Vec<Option<F::Elem>>,
    points: Vec<Vec<F::Elem>>,
    most: usize,
    guesses: usize,
    /// The steps that eliminations may still spend in vain.
    patience: usize,
    budget: &'a Budget<'a>,
}

impl<F: FiniteField> Backtracking<'_, F> {
    fn solve(&mut self, system: &[Sparse<F::Elem>]) -> Option<()> {
        self.budget.charge(self.point.len())?;
        if is_absurd(system) {
            return Some(());
        }
        let Some(unset) = self.point.iter().position(Option::is_none) else {
            self.points.push(self.point.iter().flatten().cloned().collect());
            return (self.points.len() <= self.most).then_some(());
        };
        if let Some((variable, roots)) = univariate_roots(self.field, system, self.budget) {
            return self.branch(system, variable, roots);
        }
        // Fixing a variable of the narrowest equation prunes soonest.
        let Some(narrowest) = system.iter().map(Sparse::variables).min_by_key(Vec::len) else {
            return self.enumerate(system, self.variables[unset]);
        };
        let size = usize::try_from(self.field.size()).unwrap_or(usize::MAX);
        let occurring = variables(system);
        // Over the smallest fields, only an elimination at the very start saves more than it costs.
        if size <= 3 && self.guesses > 0 || size.saturating_pow(occurring.len() as u32 - 1) <= FEW_POINTS {
            return self.enumerate(system, narrowest[0]);
        }
        if let Some(pair) = resultant::plane_pair(system) {
            if resultant::points_needed(pair) > size {
                return self.enumerate(system, pair[0].variables()[0]);
            }
            let resultant = resultant::resultant(self.field, pair, self.budget)?;
            if resultant.degree() > 0 {
                let (variable, roots) = univariate_roots(self.field, &[resultant], self.budget)?;
                return self.branch(system, variable, roots);
            } else if !resultant.is_zero() {
                return Some(());
            }
        }
        let most = if system.len() < occurring.len() { LONG_SHOT } else { usize::MAX };
        let share = most.min(self.patience / 2);
        let budget = &self.budget.allowing(share);
        if let Some(smaller) = anisotropic::split(self.field, system, budget) {
            return self.solve(&smaller);
        }
        if let Some(ideal) = Ideal::new(self.field, system, budget) {
            let basis = ideal.basis();
            if ideal.is_unit() {
                return Some(());
            }
            if let Some((variable, roots)) = univariate_roots(self.field, basis, budget) {
                return self.branch(basis, variable, roots);
            }
            if let Some(roots) = super::coordinates(&ideal, self.field, occurring[0], budget) {
                return self.branch(basis, occurring[0], roots);
            }
            if let Some(smaller) = anisotropic::split(self.field, basis, budget) {
                return self.solve(&smaller);
            }
        }
        self.patience -= share - budget.steps_left();
        self.enumerate(system, narrowest[0])
    }

    fn enumerate(&mut self, system: &[Sparse<F::Elem>], variable: usize) -> Option<()> {
        let field = self.field;
        let size = usize::try_from(field.size()).ok().filter(|&size| size <= MOST_TRIED)?;
        self.guesses += size;
        self.branch(system, variable, (0..size).map(|i| field.nth(&i.into())))
    }

    fn branch(
        &mut self,
        system: &[Sparse<F::Elem>],
        variable: usize,
        values: impl IntoIterator<Item = F::Elem>,
    ) -> Option<()> {
        let place = self.variables.partition_point(|&i| i < variable);
        for value in values {
            let rest = assign(self.field, system, variable, &value, self.budget)?;
            self.point[place] = Some(value);
            self.solve(&rest)?;
        }
        self.point[place] = None;
        Some(())
    }
}
