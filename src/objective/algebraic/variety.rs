//! Branching on the points of a cell, which may have to solve equations.
//!
//! An equation is a term that goes lower for ever, so it is followed only while it tells something about the others.

use super::advance::Move;
use super::block::Decision;
use super::branch::Division;
use super::found::Found;
use super::node::ExpressionNode;
use super::problem::RingOf;
use super::quotients::ALGEBRA_STEPS;
use super::residues::Carried;
use super::state::State;
use crate::algebra::Sparse;
use crate::algebra::ideal::Ideal;
use crate::algebra::matrix::Echelon;
use crate::arith::Ring;
use crate::cell::Reduction;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::Split;

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// Appends any points that are worth evaluating, and divides the cell.
    pub fn divide_points(
        &self,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Division<R::Elem>> {
        let (problem, outer) = (&self.problem, &self.problem.outer);
        let is_found = self.seek_point(depth, split, children)?;
        let peaks = problem.points.iter().filter(|_| depth == 0).flat_map(|points| &points.peaks);
        for peak in peaks.take(split.limit.saturating_sub(1)) {
            if let Some(witness) = problem.witness_at(problem.start.at(problem.field.exact(), peak)) {
                children.push(Found::node(problem, witness, depth)?);
            }
        }
        let met = self.met_terms();
        let matters =
            |(open, _): &Carried<'_, R>| open.reduction != Reduction::Settled && self.can_fall(open);
        let (equations, mut others): (Vec<_>, Vec<_>) =
            self.open().filter(matters).partition(|(open, _)| outer.is_equation(open.term as usize));
        let generic = others.iter().copied().find(|(open, _)| outer.is_generic(open.term as usize));
        others.retain(|(open, _)| !met.contains(&(open.term as usize)));
        if others.is_empty() && is_found {
            return Ok(Division::none());
        }
        let (planes, curves): (Vec<_>, Vec<_>) = equations.iter().partition(|&&term| self.is_plane(term));
        let narrow = |(_, form): Carried<'_, R>| {
            Division::of([Move::Narrow(self.at_level(form, &problem.ring.residues().zero()))])
        };
        if let Some(plane) = self.binding(&planes, &[&others[..], &curves].concat()) {
            return Ok(narrow(plane));
        }
        let is_coupled = |term: &Carried<'_, R>| {
            let is_shared = |i| self.occurs(&[*term], i) && self.occurs(&others, i);
            term.0.reduction == Reduction::Curved || (0..self.place.axes.len()).any(is_shared)
        };
        let mut lowered =
            Vec::from_iter(others.iter().copied().filter(|term| term.0.decision == Decision::Lower));
        if !lowered.is_empty() || curves.iter().any(is_coupled) {
            lowered.extend(&curves);
        }
        let free = others.iter().copied().filter(|(open, _)| open.decision == Decision::Free);
        let widest = free.reduce(|a, b| if b.0.gap > a.0.gap { b } else { a });
        if let Some(division) = self.follow(&lowered, split).or_else(|| Some(self.divide_by(widest?))) {
            return Ok(division);
        }
        if self.is_contradictory(split) == Some(true) {
            return Ok(Division::of([]));
        }
        // Digits show any other way in which decisions contradict each other or the equations.
        Ok(match others.iter().chain(&curves).copied().chain(generic).next() {
            Some(term) => self.by_digit(term).unwrap_or_else(|| match lowered.is_empty() {
                true => Division::none(),
                false => self.by_sample(&lowered, split),
            }),
            None => planes.first().map_or_else(Division::none, |&plane| narrow(plane)),
        })
    }

    /// Whether some term that is held must vanish wherever the equations and the lowered terms do.
    fn is_contradictory(&self, split: &Split) -> Option<bool> {
        let (field, budget) = (self.problem.ring.residues(), split.budget.allowing(ALGEBRA_STEPS));
        let decided = |decision| {
            self.open()
                .filter(move |(open, _)| open.decision == decision && open.reduction != Reduction::Settled)
        };
        let lowered =
            Vec::from_iter(self.equations().chain(decided(Decision::Lower)).map(|term| self.reduced(term)));
        let ideal = Ideal::new(field, &lowered, &budget)?;
        let times = |f: Sparse<_>, g: &Sparse<_>| {
            budget.charge(f.terms().len() * g.terms().len())?;
            ideal.normal_form(&f.mul(field, g), &budget)
        };
        let one = Sparse::constant(field, field.one());
        let held =
            decided(Decision::Held).try_fold(one, |product, term| times(product, &self.reduced(term)))?;
        // A square catches the commonest multiple zeros.
        Some(times(held.clone(), &held)?.is_zero())
    }

    fn occurs(&self, terms: &[Carried<'_, R>], variable: usize) -> bool {
        let problem = &self.problem;
        terms.iter().any(|(open, form)| {
            open.reduction.involves(&problem.ring, &problem.terms[open.term as usize].support, form, variable)
        })
    }

    /// One of the planes, unless all can be solved for variables that no other reduction has.
    fn binding<'a>(&self, planes: &[Carried<'a, R>], others: &[Carried<'_, R>]) -> Option<Carried<'a, R>> {
        planes.first()?;
        let ring = &self.problem.ring;
        let spare = Vec::from_iter((0..self.place.axes.len()).filter(|&i| !self.occurs(others, i)));
        let mut rows = Echelon::new(ring.residues(), spare.len());
        planes
            .iter()
            .copied()
            .find(|(_, form)| !rows.insert(spare.iter().map(|i| ring.residue(&form[1 + i])).collect()))
    }
}
