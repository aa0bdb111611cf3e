//! Solutions that lie in a start and meet constraints.
//!
//! Finitely many solutions are all found, and then tested by a [`Sieve`]. Otherwise the start is a change of
//! variable, and the rest depends only on the orders of some polynomials. Their ranges are split into [`Strata`] on
//! which the constraints are decided, and each is a system again: `|g| ≤ |h|` is `g = t·h` with `t` integral.

mod conditions;
mod frame;
mod orders;
mod product;
mod sieve;
mod strata;
#[cfg(test)]
mod tests;

use conditions::Conditions;
use frame::Frame;
use sieve::Sieve;
use strata::Strata;

use super::isolated::{self, isolated};
use super::{Attempts, Effort, Findings, Goal, Job, Solution, add_isolated};
use crate::algebra::Sparse;
use crate::arith::Ring;
use crate::budget::Budget;
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Valuation};
use crate::objective::Constraint;
use crate::polynomial::{Names, Polynomial};
use crate::solve::{Domain, Root, Roots, Solubility, Solver, univariate};
use crate::sort::Arrange;
use crate::space::{Disc, Polydisc};

const CONSTRAINTS: Limit =
    Limit { what: "the number of polynomials in constraints on solutions", most: 2000 };
/// The equations are scaled to the start exactly, which cannot be interrupted.
const START_BITS: Limit =
    Limit { what: "the bits in a radius of the start times the degree of a system", most: 1 << 21 };

/// What is known of the solutions, in the coordinates of the problem.
#[derive(Clone)]
pub struct Survey<K: LocalField> {
    roots: Vec<Root<K>>,
    /// A solution with infinitely many others near it.
    curve: Option<Root<K>>,
    /// Regions that may hold further solutions.
    open: Vec<Polydisc<K>>,
    /// Whether there may also be solutions outside those.
    is_unbounded: bool,
}

impl<K: LocalField> Default for Survey<K> {
    fn default() -> Self {
        Self { roots: Vec::new(), curve: None, open: Vec::new(), is_unbounded: false }
    }
}

impl<K: LocalField> Survey<K> {
    /// That of a start that has not been searched.
    fn unknown(start: Option<&Polydisc<K>>) -> Self {
        Self { open: Vec::from_iter(start.cloned()), is_unbounded: start.is_none(), ..Self::default() }
    }

    fn meets(&self, goal: Goal) -> bool {
        self.curve.is_some() || goal == Goal::Any && !self.roots.is_empty()
    }

    fn is_complete(&self) -> bool {
        self.open.is_empty() && !self.is_unbounded
    }

    fn decides(&self, goal: Goal) -> bool {
        self.meets(goal) || self.is_complete()
    }

    fn extend(&mut self, other: Self) {
        self.roots.extend(other.roots);
        self.curve = self.curve.take().or(other.curve);
        self.open.extend(other.open);
        self.is_unbounded |= other.is_unbounded;
    }

    /// The open regions. Strata that differ only in their further variables give the same one.
    fn regions(&self) -> Vec<Polydisc<K>> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.open.iter().filter(|region| seen.insert(*region)).cloned().collect()
    }

    fn verdict(self) -> Solubility<K> {
        match self.roots.first().or(self.curve.as_ref()).cloned() {
            Some(witness) => Solubility::Soluble(witness),
            None if self.is_complete() => Solubility::Insoluble,
            None => Solubility::Undecided { regions: self.regions(), unbounded: self.is_unbounded },
        }
    }
}

impl<K: LocalField> Solver<K> {
    pub(in crate::solve) fn restricted_roots(&self, polynomials: &[Polynomial]) -> Result<Roots<K>> {
        let budget = self.budget();
        let found = self.survey(polynomials, Goal::All, &budget)?;
        let infinite = found.curve.is_some();
        let (complete, undecided) =
            if infinite { (false, Vec::new()) } else { (found.is_complete(), found.regions()) };
        Ok(Roots { roots: found.roots, complete, infinite, undecided, evaluations: budget.spent() })
    }

    pub(in crate::solve) fn restricted_verdict(&self, polynomials: &[Polynomial]) -> Result<Solubility<K>> {
        Ok(self.survey(polynomials, Goal::Any, &self.budget())?.verdict())
    }

    /// The constraints apply to the primitive vectors, on which the norm of a form does not depend on the scaling.
    pub(in crate::solve) fn restricted_projective(
        &self,
        polynomials: &[Polynomial],
    ) -> Result<Solubility<K>> {
        let (field, names) = (&self.field, self.restricted_variables(polynomials)?);
        if self.start.is_some() {
            let why = "a projective point has no one place, so give constraints such as |x| < |y| in place of a start";
            return Err(Error::Unsupported(why.into()));
        }
        for g in self.constraints.iter().flat_map(Constraint::polynomials) {
            if !g.in_coordinates(field, &names)?.is_homogeneous() {
                let why =
                    format!("a constraint on a projective variety needs homogeneous polynomials, not {g}");
                return Err(Error::Unsupported(why));
            }
        }
        let disc = |unit: usize, i: usize| match i == unit {
            true => Disc::truncated(field.exact().one(), Valuation::INFINITE),
            false => Disc::truncated(field.exact().zero(), field.valuation_of_order((i < unit).into())),
        };
        let start = |unit| Some(Polydisc::of(field, (0..names.len()).map(|i| disc(unit, i))));
        let starts: Vec<_> = (0..names.len()).map(start).collect();
        Ok(self.survey_strata(polynomials, &names, &starts, Goal::Any, &self.budget())?.verdict())
    }

    fn restricted_variables(&self, polynomials: &[Polynomial]) -> Result<Names> {
        self.variables(polynomials)?;
        CONSTRAINTS.check(self.constraints.iter().map(|it| it.polynomials().len().max(1)).sum::<usize>())?;
        let names = self.unknowns(polynomials);
        if names.is_empty() {
            return Err(Error::Empty("there is no variable for a start or a constraint to restrict".into()));
        }
        self.start.iter().try_for_each(|start| start.check_in(&self.field, names.len()))?;
        match self.constraints.iter().flat_map(Constraint::polynomials).find(|g| !g.is_exact()) {
            Some(g) => {
                Err(Error::Inexact(format!("a constraint needs exact coefficients, but {g} has an O(p^n)")))
            }
            None => Ok(names),
        }
    }

    fn survey(&self, polynomials: &[Polynomial], goal: Goal, budget: &Budget) -> Result<Survey<K>> {
        let (field, names) = (&self.field, self.restricted_variables(polynomials)?);
        let integers = (self.domain == Domain::Integers).then(|| Polydisc::unit(field, names.len()));
        let start = match (&self.start, integers) {
            (Some(start), integers) => match common_points(start, integers.as_ref().unwrap_or(start)) {
                None => return Ok(Survey::default()),
                common => common,
            },
            (None, integers) => integers,
        };
        if (names.len() == 1 || !polynomials.iter().all(Polynomial::is_exact))
            && let Some(found) = self.survey_finite(polynomials, &names, start.as_ref(), goal, budget)?
        {
            return Ok(found);
        }
        let mut found = self.survey_strata(polynomials, &names, &[start], goal, budget)?;
        found.roots.arrange_by_key(|root| root.polydisc.to_string());
        Ok(found)
    }

    fn sieve(
        &self,
        constraints: &[Constraint],
        names: &Names,
        start: Option<&Polydisc<K>>,
    ) -> Result<Sieve<K>> {
        let conditions = Conditions::new(constraints, self.field.prime(), self.field.ramification());
        let numerators: Vec<_> = conditions.norms.iter().map(|norm| norm.numerator.clone()).collect();
        Ok(Sieve { numerators: self.equations(&numerators, names)?, conditions, start: start.cloned() })
    }

    /// Solves the polynomials as they stand, and tests the roots. `None` if every number is one.
    fn survey_finite(
        &self,
        polynomials: &[Polynomial],
        names: &Names,
        start: Option<&Polydisc<K>>,
        goal: Goal,
        budget: &Budget,
    ) -> Result<Option<Survey<K>>> {
        let (field, sieve) = (&self.field, self.sieve(&self.constraints, names, start)?);
        let is_integral = start.is_some_and(|start| Polydisc::unit(field, names.len()).contains(start));
        let domain = if is_integral { Domain::Integers } else { Domain::Field };
        // No number of digits shows that a root is a given point, but a root that has no rival there is.
        let mut point = start.filter(|start| start.digits().iter().all(Valuation::is_infinite));
        if let Some(centre) = point.map(Polydisc::centre) {
            let vanishes = |f: Sparse<_>| field.exact().is_zero(&f.evaluate(field.exact(), &centre));
            let solves = |f: &Polynomial| f.is_exact() && f.in_coordinates(field, names).is_ok_and(vanishes);
            point = point.filter(|_| polynomials.iter().all(solves));
        }
        let solve = |digits: i64, zero: Option<usize>| -> Result<Option<Survey<K>>> {
            field.check_digits(digits as f64)?;
            let solver = self.clone().precision(digits).domain(domain);
            let further = zero.map(|j| sieve.conditions.norms[j].numerator.clone());
            let all: Vec<_> = polynomials.iter().cloned().chain(further).collect();
            if names.len() > 1 {
                let found = solver.findings(&all, names, Goal::All, budget)?;
                let plain = self.sieve(&[], names, None)?;
                let frame = Frame::new(field, None, names.len(), &[], &plain, budget);
                return Ok(frame.map(|frame| frame.survey(&solver, &found, Goal::All)));
            }
            let (Roots { mut roots, undecided, complete, infinite, .. }, is_unbounded) =
                univariate::roots_and_reach(&solver, &all, budget)?;
            if let Some(point) = point.filter(|_| complete)
                && let [root] =
                    &mut Vec::from_iter(roots.iter_mut().filter(|root| root.polydisc.contains(point)))[..]
            {
                root.exact = Some(point.centre());
            }
            Ok((!infinite).then_some(Survey { roots, curve: None, open: undecided, is_unbounded }))
        };
        let again = |digits, zero| solve(digits, zero).ok().flatten();
        Ok(solve(self.precision, None)?.map(|found| sieve.sift(found, self.precision, goal, budget, &again)))
    }

    fn survey_strata(
        &self,
        polynomials: &[Polynomial],
        names: &Names,
        starts: &[Option<Polydisc<K>>],
        goal: Goal,
        budget: &Budget,
    ) -> Result<Survey<K>> {
        let (further, others): (Vec<_>, Vec<_>) =
            self.constraints.iter().cloned().partition(Constraint::is_equation);
        let all: Vec<_> =
            polynomials.iter().chain(further.iter().flat_map(Constraint::polynomials)).cloned().collect();
        let (equations, sieve) = (self.equations(&all, names)?, self.sieve(&others, names, None)?);
        let orders = self.start.iter().flat_map(Polydisc::discs).filter_map(|disc| disc.order(&self.field));
        let bits = orders.map(i64::unsigned_abs).max().unwrap_or(0) as f64 * self.field.prime().log2();
        START_BITS.check(bits as u64 * u64::from(equations.iter().map(Sparse::degree).max().unwrap_or(0)))?;
        let (mut searches, mut found) = (Vec::new(), Survey::default());
        for start in starts.iter().map(Option::as_ref) {
            match Frame::new(&self.field, start, names.len(), &equations, &sieve, budget) {
                Some(frame) => {
                    searches.push(Strata::new(self, &sieve, frame, &self.job(goal, Effort::LEAST, budget)))
                }
                None => found.extend(Survey::unknown(start)),
            }
        }
        for effort in (0..=self.last_effort().0).map(Effort) {
            let meets = |search: &mut Strata<K>| {
                search.attempt(&self.job(goal, effort, budget));
                search.meets(goal)
            };
            if searches.iter_mut().any(meets) {
                break;
            }
        }
        for (frame, mut own) in searches.into_iter().map(Strata::finish) {
            if goal == Goal::All && (own.curve.is_some() || !own.is_complete()) {
                let solutions =
                    isolated(&self.job(goal, isolated::EFFORT, budget), &frame.equations, &frame.orders);
                let roots = solutions.iter().map(|solution| frame.root(self, solution)).collect();
                let passed = sieve.filter(Survey { roots, ..Survey::default() }, None).roots;
                add_isolated(&mut own.roots, passed, own.curve.is_some());
            }
            // A further equation changes the local ring, as does a fixed coordinate.
            if !further.is_empty() || frame.orders.len() < names.len() {
                own.roots.iter_mut().for_each(|root| root.multiplicity = None);
            }
            found.extend(own);
        }
        Ok(found)
    }
}

/// The smallest polydisc with the points of the field that lie in both, if there are any.
fn common_points<K: LocalField>(a: &Polydisc<K>, b: &Polydisc<K>) -> Option<Polydisc<K>> {
    let field = a.field();
    let common = |(x, y): (&Disc<K>, &Disc<K>)| {
        let (wide, narrow) = if x.digits() <= y.digits() { (x, y) } else { (y, x) };
        let digits = Valuation::of_order(narrow.order(field), field.ramification());
        (wide.join_digits(field, narrow) == *wide.digits())
            .then(|| Disc::canonical(field, narrow.centre(), digits))
    };
    Some(Polydisc::of(field, a.discs().iter().zip(b.discs()).map(common).collect::<Option<Vec<_>>>()?))
}
