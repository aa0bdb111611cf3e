//! Proofs that a cell holds a solution.

use super::algebra::multiplier;
use super::infinity::only_origin;
use super::search::Descent;
use super::{Effort, Goal, Job};
use crate::algebra::ideal::Ideal;
use crate::algebra::matrix;
use crate::arith::{Ring, Truncated};
use crate::cell::system::{Digit, Exact, System, primitive};
use crate::cell::{Substitution, hensel, substitute};
use crate::field::LocalField;

/// The digits to which surplus equations must hold before an exact proof is tried.
const SURPLUS_DIGITS: u32 = 48;

/// Doubling the precision and checking the point takes about this many times as long as all the lifting before.
const DOUBLING: u32 = 4;

/// A proved solution.
pub struct Solution<K: LocalField> {
    /// Right to the precision of the search.
    pub point: Vec<K::Element>,
    pub is_exact: bool,
    /// Whether it is a smooth point of a curve, or of something larger.
    pub is_on_curve: bool,
    /// If it is isolated, and this is known.
    pub multiplicity: Option<u32>,
    /// The order to which inexact coefficients fix the coordinates.
    pub known: Option<i64>,
}

impl<K: LocalField> Solution<K> {
    pub fn exact(point: Vec<K::Element>) -> Self {
        Self { point, is_exact: true, is_on_curve: false, multiplicity: None, known: None }
    }
}

/// The zero of `forms` in the class of a point where they are smooth. `None` if there is no time for all its digits.
pub(super) fn newton<K: LocalField>(
    job: &Job<K>,
    forms: &[Exact<K>],
    mut point: Vec<K::Element>,
    digits: u32,
) -> Option<Vec<K::Element>> {
    let system = |digits| {
        let ring = job.field.wide(digits);
        let forms = forms.iter().map(|f| f.map(&ring, |c| ring.integral(c))).collect();
        (ring, forms)
    };
    (hensel::lift(job.field.prime(), system, &mut point, digits, job.budget, DOUBLING)? == digits)
        .then_some(point)
}

impl<K: LocalField> Descent<'_, K> {
    /// A solution in the class of a zero of the cell's reductions. Unless it is on a curve, it is the only one.
    ///
    /// Hensel's lemma solves the forms with independent gradients. Any others must vanish for an exact reason.
    pub(super) fn lift(&mut self, system: &System<K>, zero: &[Digit<K>]) -> Option<Solution<K>> {
        let (field, residues, n) = (self.job.field, self.ring.residues(), system.dimension());
        let (n, parameters) = (n - self.job.parameters, n - self.job.parameters..);
        let gradients = system.reductions.iter().map(|g| hensel::gradient(residues, g, zero));
        let rows = matrix::independent_rows(residues, gradients);
        let pick = |wanted| {
            (0..system.forms.len())
                .filter(|i| rows.contains(i) == wanted)
                .map(|i| system.forms[i].clone())
                .collect()
        };
        let (smooth, surplus): (Vec<_>, Vec<_>) = (pick(true), pick(false));
        let start = Vec::from_iter(zero.iter().map(|digit| self.ring.lift(&self.ring.digit(digit))));
        if !surplus.is_empty() {
            if smooth.is_empty() || self.eliminations == 0 || self.job.parameters > 0 {
                return None;
            }
            let ring = field.wide(SURPLUS_DIGITS);
            let near = |start| {
                let local = newton(self.job, &smooth, start, SURPLUS_DIGITS)?;
                Some(Vec::from_iter(local.iter().map(|u| ring.integral(u))))
            };
            let vanishes = |f: &Exact<K>, local: &[_]| {
                let f = primitive(field, f).map(&ring, |c| ring.integral(c));
                ring.is_zero(&f.evaluate(&ring, local))
            };
            // The digits alone may be an isolated solution, so the surplus is tried elsewhere in their class too.
            let moved = |(u, k)| field.exact().add(u, &field.shift(&field.exact().one(), k));
            let holds = |start| near(start).filter(|local| surplus.iter().all(|f| vanishes(f, local)));
            let local = holds(start.clone())?;
            holds(start.iter().zip((1..4).cycle()).map(moved).collect())?;
            self.eliminations -= 1;
            let allowance = &self.job.effort.allowance(self.job.budget);
            let ideal = Ideal::new(field.exact(), &smooth, allowance)?;
            multiplier(field.exact(), &ideal, &surplus, n, allowance, |q| !vanishes(q, &local))?;
        }
        let known = system.ranges(field).map(|range| range.1).min().unwrap_or(0);
        let digits = (self.job.order - known).max(1);
        let point = system.cell.at(field.exact(), &newton(self.job, &smooth, start, digits as u32)?);
        let is_on_curve = smooth.len() < n;
        let terms = smooth.iter().flat_map(|f| f.terms());
        let errors = terms.filter(|term| term.0.factors().any(|factor| parameters.contains(&factor.0)));
        if let Some(error) = errors.filter_map(|term| field.order(&term.1)).min() {
            // The Jacobian is a unit, so the solution moves by no more than the forms do.
            let known = system.ranges(field).take(n).map(|range| range.1 + error).min();
            return Some(Solution { is_exact: false, is_on_curve, known, ..Solution::exact(point) });
        }
        // Another root may agree with this one to the precision, but not within its class.
        let in_class = |exact: &Vec<K::Element>| {
            let has_digit =
                |(u, digit): (&K::Element, &Digit<K>)| self.ring.residue(&self.ring.integral(u)) == *digit;
            system.cell.locate(field, exact).is_some_and(|local| local.iter().zip(zero).all(has_digit))
        };
        let exact = self.rational(point.iter().map(|x| (x.clone(), known + digits))).filter(in_class);
        let multiplicity = (!is_on_curve).then_some(1);
        Some(Solution {
            is_exact: exact.is_some(),
            is_on_curve,
            multiplicity,
            ..Solution::exact(exact.unwrap_or(point))
        })
    }

    /// A rational solution in the cell, and whether the search of the cell may end with it.
    pub(super) fn rational_in(&mut self, system: &System<K>) -> Option<(Solution<K>, bool)> {
        let field = self.job.field;
        let point = self.rational(system.ranges(field))?;
        let local = system.cell.locate(field, &point)?;
        let is_enough = self.job.goal == Goal::Any || {
            self.charge(Effort::LEAST.steps());
            let (exact, budget) = (field.exact(), self.job.budget);
            let moved: Vec<_> =
                local.into_iter().enumerate().map(|(i, u)| Substitution::along(i, u, exact.one())).collect();
            let forms: Vec<_> =
                system.forms.iter().map(|f| substitute(exact, f, &moved, budget)).collect::<Option<_>>()?;
            only_origin(self.job, &forms, system.dimension())
        };
        Some((Solution::exact(point), is_enough))
    }

    /// The simplest point with these centres and orders, if it solves the equations exactly.
    fn rational(&self, ranges: impl Iterator<Item = (K::Element, i64)>) -> Option<Vec<K::Element>> {
        let field = self.job.field;
        let simplest = |x: &K::Element, order: i64| field.reconstruct(x, order.try_into().ok()?);
        let point: Vec<_> = ranges.map(|(x, order)| simplest(&x, order).unwrap_or(x)).collect();
        let exact = field.exact();
        self.equations.iter().all(|f| exact.is_zero(&f.evaluate(exact, &point))).then_some(point)
    }
}
