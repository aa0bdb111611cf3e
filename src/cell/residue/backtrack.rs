//! The one search for rational zeros. It takes whatever the equations force, and else the cheapest of a guess, a scan
//! and an elimination.

use super::equation::{Equation, Equations, restrict, row_reduce};
use super::scan::Scan;
use super::{anisotropic, resultant};
use crate::algebra::ideal::Ideal;
use crate::algebra::{Dense, Sparse};
use crate::arith::{FiniteField, Random};
use crate::budget::Budget;
use crate::cell::Substitution;

/// The most steps for an elimination with fewer equations than variables, which seldom leads anywhere.
const LONG_SHOT: usize = 1 << 14;
/// Trying this many values for all variables but one costs less than any preparation.
const FEW_POINTS: f64 = 16.0;
/// A scan of this many steps costs less than thinking about it.
const SHORT_SCAN: usize = 1 << 11;
/// A system that is expected to have more zeros than this has variables to spare.
const MANY_ZEROS: f64 = 64.0;
/// The largest field whose elements are all tried.
const MOST_TRIED: usize = 1 << 17;

/// How a search for some of the zeros, in random order, differs from a search for them all.
pub struct Sampling<'a> {
    pub rng: &'a mut Random,
    /// The most values that are tried for one variable.
    pub tries: usize,
    /// The dead ends after which it gives up.
    pub dead_ends: usize,
    /// Whether it takes any variable to be free while guesses look promising, and so spares elimination.
    pub is_hasty: bool,
}

/// Its methods return `None` to end the search early.
pub struct Backtracking<'a, F: FiniteField> {
    pub field: &'a F,
    /// The variables that get values, in rising order.
    pub variables: &'a [usize],
    pub budget: &'a Budget<'a>,
    pub sampling: Option<Sampling<'a>>,
    pub visit: &'a mut dyn FnMut(Vec<F::Elem>) -> Option<()>,
    /// The steps that eliminations may still spend in vain.
    pub patience: usize,
    /// How many values were tried where algebra gave none.
    pub guesses: usize,
    /// Whether some were left untried.
    pub has_skipped: bool,
    /// Each fixes a variable, in terms of those that are fixed after it.
    pub planes: Vec<Substitution<F::Elem>>,
}

/// What an elimination shows.
enum Finding<E> {
    /// A simpler system with the same rational zeros.
    System(Vec<Sparse<E>>),
    /// Every value of a variable, with a system that is better to go on with.
    Values(usize, Vec<E>, Option<Vec<Sparse<E>>>),
    Free(usize),
}

impl<F: FiniteField> Backtracking<'_, F> {
    pub fn run(&mut self, system: &[Sparse<F::Elem>]) -> Option<()> {
        let system = Equation::all(self.field, system.iter().cloned());
        self.solve(row_reduce(self.field, system, self.budget)?)
    }

    fn solve(&mut self, mut system: Equations<F::Elem>) -> Option<()> {
        let before = self.planes.len();
        let shortest_affine = |system: &Equations<_>| {
            system
                .iter()
                .filter(|equation| equation.f.degree() <= 1)
                .min_by_key(|equation| equation.variables.len())
                .cloned()
        };
        while let Some(affine) = shortest_affine(&system) {
            let Some(plane) = Substitution::zeros_of(self.field, &affine.f) else {
                self.planes.truncate(before);
                return self.dead_end();
            };
            system = restrict(self.field, &system, &plane, self.budget)?;
            self.planes.push(plane);
        }
        self.divide(system)?;
        self.planes.truncate(before);
        Some(())
    }

    /// Goes on with a system in which no equation is affine.
    fn divide(&mut self, system: Equations<F::Elem>) -> Option<()> {
        let field = self.field;
        let Some(narrowest) =
            system.iter().min_by_key(|equation| (equation.cover.len(), equation.f.degree()))
        else {
            return self.finish();
        };
        if let [variable] = narrowest.variables[..] {
            let roots = roots(field, &narrowest.f, self.budget)?;
            return self.branch(&system, variable, roots);
        }
        let occurrences = |&i: &usize| system.iter().filter(|equation| equation.has(i)).count();
        let guess = narrowest.cover.iter().copied().rev().max_by_key(occurrences)?;
        let mut occurring: Vec<_> =
            system.iter().flat_map(|equation| equation.variables.iter().copied()).collect();
        occurring.sort_unstable();
        occurring.dedup();

        let (m, n, size) =
            (system.len(), occurring.len(), usize::try_from(field.size()).unwrap_or(usize::MAX));
        let points = |variables: usize| (size as f64).powi(variables as i32);
        let has_spare = points(n.saturating_sub(m)) > MANY_ZEROS;
        let scan = Scan::steps(field, m.min(Scan::enough_equations(field)), n).filter(|_| !has_spare);
        let is_promising = has_spare || 3 * narrowest.cover.len() <= n;
        let is_hasty = self.sampling.as_ref().is_some_and(|sampling| sampling.is_hasty);
        if points(n - 1) <= FEW_POINTS
            || is_promising && scan.is_none_or(|steps| steps > SHORT_SCAN) && (is_hasty || size <= 5)
        {
            return self.guess(&system, guess);
        }
        if scan.is_none_or(|steps| steps > SHORT_SCAN) {
            let shorter = row_reduce(field, system.clone(), self.budget)?;
            if shorter.len() < m || shorter.iter().any(|equation| equation.f.degree() <= 1) {
                return self.solve(shorter);
            }
            let share = match scan {
                _ if m < n && self.sampling.is_none() => LONG_SHOT.min(self.patience / 2),
                // Over the smallest fields a basis is as large as the space.
                Some(_) if size <= 5 => 0,
                Some(steps) if steps < self.budget.steps_left() => (steps / 4).min(self.patience / 2),
                _ if size > MOST_TRIED || !is_promising => self.patience,
                _ => self.patience / 2,
            };
            let (allowance, polynomials) =
                (self.budget.allowing(share), system.iter().map(|equation| equation.f.clone()));
            let finding = eliminate(field, &polynomials.collect::<Vec<_>>(), occurring[n - 1], &allowance);
            let all = |system| Equation::all(field, system);
            match finding {
                Some(Finding::System(simpler)) => return self.solve(all(simpler)),
                Some(Finding::Values(i, values, better)) => {
                    return self.branch(&better.map_or(system, all), i, values);
                }
                Some(Finding::Free(variable)) if self.sampling.is_some() => {
                    return self.guess(&system, variable);
                }
                _ => self.patience -= share - allowance.steps_left(),
            }
        }
        match scan {
            Some(steps) if steps <= SHORT_SCAN || !is_promising => self.scan(&system, &occurring, steps),
            _ => self.guess(&system, guess),
        }
    }

    /// With no equation left, gives values to the variables that have none, and reports the zero.
    fn finish(&mut self) -> Option<()> {
        let field = self.field;
        self.budget.charge(self.variables.len())?;
        let mut point = vec![None; self.variables.last().map_or(0, |last| last + 1)];
        self.planes.iter().for_each(|plane| point[plane.variable] = Some(field.zero()));
        if let Some(&free) = self.variables.iter().find(|&&i| point[i].is_none()) {
            return self.guess(&Vec::new(), free);
        }
        let mut point: Vec<_> = point.into_iter().map(|_| field.zero()).collect();
        for plane in self.planes.iter().rev() {
            let moved = field.dot(plane.shears.iter().map(|(k, shear)| (shear, &point[*k])));
            point[plane.variable] = field.add(&plane.offset, &moved);
        }
        (self.visit)(self.variables.iter().map(|&i| point[i].clone()).collect())?;
        self.dead_end()
    }

    fn dead_end(&mut self) -> Option<()> {
        let Some(sampling) = &mut self.sampling else { return Some(()) };
        sampling.dead_ends = sampling.dead_ends.saturating_sub(1);
        (sampling.dead_ends > 0).then_some(())
    }

    fn guess(&mut self, system: &Equations<F::Elem>, variable: usize) -> Option<()> {
        let (field, size) = (self.field, usize::try_from(self.field.size()).unwrap_or(usize::MAX));
        let (count, first) = match &mut self.sampling {
            Some(sampling) => (size.min(sampling.tries), field.number(&field.random(sampling.rng))),
            None => (Some(size).filter(|&size| size <= MOST_TRIED)?, 0u8.into()),
        };
        (self.guesses, self.has_skipped) = (self.guesses + count, self.has_skipped || count < size);
        (0..count).try_for_each(|k| self.fix(system, variable, field.nth(&((&first + k) % field.size()))))
    }

    fn branch(
        &mut self,
        system: &Equations<F::Elem>,
        variable: usize,
        mut values: Vec<F::Elem>,
    ) -> Option<()> {
        if let Some(sampling) = &mut self.sampling {
            rand::seq::SliceRandom::shuffle(&mut values[..], sampling.rng);
        }
        if values.is_empty() {
            return self.dead_end();
        }
        values.into_iter().try_for_each(|value| self.fix(system, variable, value))
    }

    fn fix(&mut self, system: &Equations<F::Elem>, variable: usize, value: F::Elem) -> Option<()> {
        let plane = Substitution::along(variable, value, self.field.zero());
        let rest = restrict(self.field, system, &plane, self.budget)?;
        self.planes.push(plane);
        self.solve(rest)?;
        self.planes.pop().map(drop)
    }

    /// Tries every point on the first few equations, and the points that pass on the others.
    fn scan(&mut self, system: &Equations<F::Elem>, variables: &[usize], steps: usize) -> Option<()> {
        let (field, budget) = (self.field, self.budget);
        // A list is of use only if it is whole.
        (self.sampling.is_some() || steps < budget.steps_left()).then_some(())?;
        let (first, rest) = system.split_at(system.len().min(Scan::enough_equations(field)));
        let mut start = |_| match &mut self.sampling {
            Some(sampling) => usize::try_from(field.number(&field.random(sampling.rng))).unwrap_or(0),
            None => 0,
        };
        let origin = variables.iter().map(&mut start).collect();
        let scan = Scan::new(field, first.iter().map(|equation| &equation.f), variables, origin);
        let (mut point, before) = (vec![field.zero(); variables.last()? + 1], self.planes.len());
        self.guesses += steps;
        scan.zeros(budget, &mut |number| {
            variables.iter().zip(scan.point(field, number)).for_each(|(&i, value)| point[i] = value);
            for equation in rest {
                budget.charge(equation.f.terms().len())?;
                if !field.is_zero(&equation.f.evaluate(field, &point)) {
                    return Some(());
                }
            }
            self.planes
                .extend(variables.iter().map(|&i| Substitution::along(i, point[i].clone(), field.zero())));
            self.finish()?;
            self.planes.truncate(before);
            Some(())
        })
    }
}

/// The roots of a polynomial in one variable.
fn roots<F: FiniteField>(field: &F, f: &Sparse<F::Elem>, budget: &Budget) -> Option<Vec<F::Elem>> {
    budget.charge((f.degree() as usize).saturating_pow(2))?;
    Dense::from_sparse(field, f).roots_while(field, budget)
}

/// What a resultant or a Gröbner basis shows of a system in which `last` is the last variable.
fn eliminate<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    last: usize,
    budget: &Budget,
) -> Option<Finding<F::Elem>> {
    budget.check()?;
    let size = usize::try_from(field.size()).unwrap_or(usize::MAX);
    if let Some(pair) = resultant::plane_pair(system) {
        (resultant::points_needed(pair) <= size).then_some(())?;
        let resultant = resultant::resultant(field, pair, budget)?;
        if !resultant.is_zero() {
            return Some(Finding::Values(pair[0].variables()[0], roots(field, &resultant, budget)?, None));
        }
    }
    if let Some(simpler) = anisotropic::split(field, system, budget) {
        return Some(Finding::System(simpler));
    }
    let ideal = Ideal::new(field, system, budget)?;
    let basis = ideal.basis();
    if basis.iter().any(|f| f.degree() <= 1 || f.variables().len() == 1) {
        return Some(Finding::System(basis.to_vec()));
    }
    match ideal.free_variable() {
        Some(free) => {
            Some(anisotropic::split(field, basis, budget).map_or(Finding::Free(free), Finding::System))
        }
        None => {
            let values = ideal.minimal_polynomial(last, budget)?.roots_while(field, budget)?;
            Some(Finding::Values(last, values, Some(basis.to_vec())))
        }
    }
}
