//! An affine problem, and the ways to make it one that the search can decide.

use super::algebra::{Shape, shape, without_repeats};
use super::search::search;
use super::{Budget, Effort, Findings, Goal, Job, infinity};
use crate::algebra::Sparse;
use crate::algebra::ideal::{Ideal, Span, reduced_echelon};
use crate::cell::system::Exact;
use crate::field::LocalField;
use crate::space::Polydisc;

pub struct Chart<K: LocalField> {
    equations: Vec<Exact<K>>,
    dimension: usize,
    /// The least order of each coordinate, or `None` until the solutions are bounded.
    orders: Option<Vec<i64>>,
    shape: Option<Shape<K::Element>>,
    pub(in crate::solve) found: Findings<K>,
}

impl<K: LocalField> Chart<K> {
    pub fn new(
        field: &K,
        mut equations: Vec<Exact<K>>,
        dimension: usize,
        orders: Option<Vec<i64>>,
        budget: &Budget,
    ) -> Self {
        // Full reduction leaves the affine equations short, for all the searches that follow.
        let (exact, budget) = (field.exact(), budget);
        equations.retain(|f| !f.is_zero());
        let rest = equations.iter().filter(|f| f.degree() > 1).cloned();
        let reduced = reduced_echelon(exact, equations.iter().filter(|f| f.degree() <= 1), budget)
            .and_then(|affine| Span::basis_while(exact, affine.into_iter().chain(rest), budget));
        let equations = reduced.unwrap_or(equations);
        Self { equations, dimension, orders, shape: None, found: Findings::default() }
    }

    pub(super) fn attempt(&mut self, job: &Job<K>) {
        self.search_afresh(job);
        let may_simplify =
            job.effort > Effort::LEAST && self.shape.is_none() && !self.found.decides(job.goal);
        if may_simplify && self.simplify(job) {
            self.search_afresh(job);
        }
    }

    /// Keeps the result unless it is undecided and has fewer solutions than the last.
    fn search_afresh(&mut self, job: &Job<K>) {
        let found = match &self.shape {
            Some(shape) => self.search_shape(job, shape),
            None => self.search_equations(job),
        };
        let is_cut_short = job.effort > Effort::LEAST && !job.budget.spend(1);
        let is_better = found.solutions.len() + usize::from(!is_cut_short) > self.found.solutions.len();
        if found.decides(job.goal) || is_better {
            self.found = found;
        }
    }

    /// Whether elimination finds simpler equations with the same solutions.
    fn simplify(&mut self, job: &Job<K>) -> bool {
        let (exact, n, before) = (job.field.exact(), self.dimension, self.equations.clone());
        for f in &mut self.equations {
            if let Some(simpler) = without_repeats(exact, f, n, &Effort::LEAST.allowance(job.budget)) {
                *f = simpler;
            }
        }
        let allowance = &job.effort.allowance(job.budget);
        if let Some(ideal) = Ideal::new(exact, &self.equations, allowance) {
            if ideal.is_unit() || ideal.basis().len() < self.equations.len() {
                self.equations = ideal.basis().to_vec();
            }
            self.shape = shape(job.field, &ideal, n, allowance);
        }
        self.shape.is_some() || self.equations != before
    }

    /// Whether one equation is proved insoluble in its own variables, which the others may hide at infinity.
    fn has_insoluble_equation(&self, job: &Job<K>) -> bool {
        self.equations.iter().any(|f| {
            let variables = f.variables();
            if self.equations.len() == 1 && variables.len() == self.dimension {
                return false;
            }
            let f = f.renumber(job.field.exact(), |i| variables.partition_point(|&other| other < i));
            let mut alone = Self::new(job.field, vec![f], variables.len(), None, job.budget);
            alone.search_equations(&Job { goal: Goal::Any, order: 1, ..*job }).is_empty()
        })
    }

    fn search_equations(&mut self, job: &Job<K>) -> Findings<K> {
        let n = self.dimension;
        if self.equations.iter().any(|f| f.degree() == 0) {
            return Findings::default();
        }
        if let Some(orders) = &self.orders {
            return self.search_within(job, orders);
        }
        // Most searches that end early do so among the integers.
        if job.goal == Goal::Any || self.equations.len() < n {
            let found = search(job, &self.equations, &vec![0; n]);
            if found.meets(job.goal) {
                return found;
            }
        }
        self.orders = infinity::bound(job, &self.equations, n);
        if let Some(orders) = &self.orders {
            return self.search_within(job, orders);
        }
        let mut found = Findings::default();
        if self.has_insoluble_equation(job) {
            return found;
        }
        for reach in job.effort.reaches() {
            let wider = self.search_within(job, &vec![-reach; n]);
            let ends = wider.meets(job.goal) || !wider.is_complete();
            if reach == 0 || wider.meets(job.goal) || wider.solutions.len() > found.solutions.len() {
                found = wider;
            }
            if ends && reach > job.effort.0.into() || found.meets(job.goal) {
                break;
            }
        }
        Findings { is_unbounded: true, ..found }
    }

    /// If a hypersurface is left undecided, its singular points may still give solutions.
    fn search_within(&self, job: &Job<K>, orders: &[i64]) -> Findings<K> {
        let found = search(job, &self.equations, orders);
        let [f] = &self.equations[..] else { return found };
        if found.decides(job.goal) || job.effort != Effort(1) {
            return found;
        }
        let derivatives = (0..self.dimension).map(|i| f.derivative(job.field.exact(), i));
        let locus = derivatives.chain([f.clone()]).collect();
        let mut singular = Self::new(job.field, locus, self.dimension, Some(orders.to_vec()), job.budget);
        if singular.equations.len() > 1 {
            singular.attempt(job);
        }
        let has_more =
            singular.found.meets(job.goal) || singular.found.solutions.len() > found.solutions.len();
        if has_more { Findings { solutions: singular.found.solutions, ..found } } else { found }
    }

    fn search_shape(&self, job: &Job<K>, Shape { minimal, coordinates }: &Shape<K::Element>) -> Findings<K> {
        let (field, exact, n) = (job.field, job.field.exact(), self.dimension);
        let terms = |f: &Exact<K>| -> Vec<(i64, i64)> {
            f.terms().iter().filter_map(|(m, c)| Some((m.degree().into(), field.order(c)?))).collect()
        };
        // The Newton polygon of the monic minimal polynomial bounds `t`, which bounds the coordinates.
        let top = i64::from(minimal.degree());
        let slopes =
            terms(minimal).into_iter().filter(|term| term.0 < top).map(|(k, v)| v.div_euclid(top - k));
        let least = slopes.min().unwrap_or(0).min(0);
        let size = |x| terms(x).into_iter().map(|(k, v)| v + k * least).min().unwrap_or(0);
        let mut orders = self.orders.clone().unwrap_or_else(|| coordinates.iter().map(size).collect());
        orders.push(least);
        let binding = |(i, x): (usize, &Exact<K>)| Sparse::variable(exact, i).add(exact, &x.neg(exact));
        let equations: Vec<_> =
            [minimal.clone()].into_iter().chain(coordinates.iter().enumerate().map(binding)).collect();
        let mut found = search(job, &equations, &orders);
        found.solutions.iter_mut().for_each(|solution| solution.point.truncate(n));
        found.open.iter_mut().for_each(|open| *open = Polydisc::of(field, open.discs()[..n].to_vec()));
        found
    }
}
