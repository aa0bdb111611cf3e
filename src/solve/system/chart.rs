//! An affine problem, and the ways to make it one that the search can decide.

use super::algebra::{nearer_radical, without_repeats};
use super::finite::{self, Failure};
use super::{Budget, Effort, Findings, Goal, Job, parts, unbounded};
use crate::algebra::GlobalField;
use crate::algebra::ideal::{Ideal, Span, reduced_echelon};
use crate::cell::system::Exact;
use crate::field::LocalField;

/// Below this Bézout number, the first search takes microseconds.
const SMALL: u64 = 16;

/// Below this prime, a search of the integers lists the zeros modulo p sooner than elimination would.
const SMALL_PRIME: u64 = 16;

pub struct Chart<K: LocalField> {
    equations: Vec<Exact<K>>,
    /// The least order of each coordinate, or `None` until it is bounded.
    orders: Vec<Option<i64>>,
    /// The equations as they were stated, unless they are small. Combining them lengthens their coefficients.
    stated: Option<Vec<Exact<K>>>,
    /// Whether elimination may yet find the solutions to be finitely many.
    may_be_finite: bool,
    /// Whether the equations now have another ideal, and so other multiplicities.
    is_simplified: bool,
    pub(in crate::solve) found: Findings<K>,
}

impl<K: LocalField> Chart<K> {
    pub fn new(field: &K, mut equations: Vec<Exact<K>>, orders: Vec<Option<i64>>, budget: &Budget) -> Self {
        // Full reduction leaves the affine equations short, for all the searches that follow.
        let (exact, budget) = (field.exact(), budget);
        equations.retain(|f| !f.is_zero());
        let rest = equations.iter().filter(|f| f.degree() > 1).cloned();
        let reduced = reduced_echelon(exact, equations.iter().filter(|f| f.degree() <= 1), budget)
            .and_then(|affine| Span::basis_while(exact, affine.into_iter().chain(rest), budget));
        let bezout = finite::bezout_number(&equations, orders.len());
        let (equations, stated) = match reduced {
            Some(reduced) if bezout >= Some(SMALL) && reduced.len() == equations.len() => {
                (reduced, Some(equations))
            }
            reduced => (reduced.unwrap_or(equations), None),
        };
        let (may_be_finite, found) = (bezout.is_some(), Findings::default());
        Self { equations, orders, stated, may_be_finite, is_simplified: false, found }
    }

    pub(super) fn attempt(&mut self, job: &Job<K>) {
        self.try_each_method(job);
        if self.is_simplified {
            self.found.solutions.iter_mut().for_each(|solution| solution.multiplicity = None);
        }
    }

    fn try_each_method(&mut self, job: &Job<K>) {
        let eliminates_first = self.eliminates_first(job);
        if eliminates_first && self.eliminate(job) {
            return;
        }
        self.search_afresh(job);
        if self.found.decides(job.goal) {
            let lacks_multiplicity =
                self.found.solutions.iter().any(|solution| solution.multiplicity.is_none());
            if lacks_multiplicity && !self.found.meets(job.goal) && !eliminates_first && !self.is_simplified {
                self.eliminate(job);
            }
            return;
        }
        if job.effort == Effort::LEAST || !eliminates_first && self.eliminate(job) {
            return;
        }
        if self.simplify(job) && !self.eliminate(job) {
            self.search_afresh(job);
        }
        if job.effort == Effort(1) && !self.found.decides(job.goal) {
            self.search_parts(job);
        }
    }

    /// Whether elimination is likely to end sooner than a search.
    fn eliminates_first(&self, job: &Job<K>) -> bool {
        let Some(bezout) = finite::bezout_number(&self.equations, self.orders.len()) else { return false };
        let is_rational = self
            .equations
            .iter()
            .flat_map(|f| f.terms())
            .all(|term| job.field.exact().to_rational(&term.1).is_some());
        let is_quick_to_search = bezout < SMALL
            || job.goal == Goal::Any
            || self.orders.iter().all(Option::is_some)
                && job.field.prime().as_word().is_some_and(|p| p < SMALL_PRIME);
        is_rational && bezout <= finite::MODERATE && (job.effort > Effort::LEAST || !is_quick_to_search)
    }

    /// Whether elimination decides the problem.
    fn eliminate(&mut self, job: &Job<K>) -> bool {
        if !self.may_be_finite || !job.budget.spend(1) {
            return false;
        }
        match finite::solve(job, self.stated.as_ref().unwrap_or(&self.equations), &self.orders) {
            Ok(found) if found.decides(job.goal) || found.solutions.len() > self.found.solutions.len() => {
                self.found = found;
                return self.found.decides(job.goal);
            }
            outcome => self.may_be_finite = outcome.err() != Some(Failure::NotFinite),
        }
        false
    }

    /// Keeps the result unless it is undecided and has fewer solutions than the last.
    fn search_afresh(&mut self, job: &Job<K>) {
        let found = unbounded::search_anywhere(job, &self.equations, &mut self.orders);
        let is_cut_short = job.effort > Effort::LEAST && !job.budget.spend(1);
        let is_better = found.solutions.len() + usize::from(!is_cut_short) > self.found.solutions.len();
        if found.decides(job.goal) || is_better {
            self.found = found;
        }
    }

    /// Whether elimination finds simpler equations with the same solutions.
    fn simplify(&mut self, job: &Job<K>) -> bool {
        let (exact, n, before) = (job.field.exact(), self.orders.len(), self.equations.clone());
        for f in &mut self.equations {
            if let Some(simpler) = without_repeats(exact, f, n, &Effort::LEAST.allowance(job.budget)) {
                (*f, self.is_simplified) = (simpler, true);
            }
        }
        let allowance = &job.effort.allowance(job.budget);
        if let Some(ideal) = Ideal::new(exact, &self.equations, allowance) {
            let larger = (!ideal.is_zero_dimensional()).then(|| nearer_radical(exact, &ideal, n, allowance));
            let (is_larger, ideal) = larger.flatten().map_or((false, ideal), |larger| (true, larger));
            if is_larger || ideal.is_unit() || ideal.basis().len() < self.equations.len() {
                self.equations = ideal.basis().to_vec();
            }
            self.is_simplified |= is_larger;
        }
        let is_changed = self.equations != before;
        if is_changed {
            (self.stated, self.may_be_finite) = (None, true);
        }
        is_changed
    }

    /// If the equations are left undecided, a part of their variety may still give solutions.
    fn search_parts(&mut self, job: &Job<K>) {
        for part in parts::worth_trying(job, &self.equations, &self.orders) {
            let mut part = Self::new(job.field, part, self.orders.clone(), job.budget);
            part.attempt(job);
            if part.found.meets(job.goal) || part.found.solutions.len() > self.found.solutions.len() {
                self.found.solutions = part.found.solutions;
                self.found.solutions.iter_mut().for_each(|solution| solution.multiplicity = None);
            }
            if self.found.meets(job.goal) {
                return;
            }
        }
    }
}
