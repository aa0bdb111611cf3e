//! Where the reductions of a state's forms vanish. This is what lets a search run on a prime of any size.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Open;
use super::problem::{Problem, RingOf};
use super::state::State;
use crate::algebra::{Dense, Sparse, matrix};
use crate::arith::{FiniteField, Residue, Ring};
use crate::budget::Budget;
use crate::cell::{Reduction, Substitution, residue};
use crate::field::LocalField;
use crate::objective::{Cover, Split};
use crate::sort::Arrange;

/// With a residue field up to this size, evaluating every child costs less than solving for those that matter.
pub const FEW_DIGITS: usize = 32;

/// The most curved reductions that are solved together by elimination. Where digits can be listed, it is one.
const MOST_CURVES: usize = 4;

/// A term that a state carries, with its form.
pub type Carried<'a, R> = (&'a Open, &'a [<R as Ring>::Elem]);

/// The digits along a coordinate whose children are to be evaluated.
pub struct Digits<E> {
    /// `None` for every digit.
    pub chosen: Option<Vec<E>>,
    /// Whether the other children hold nothing that these do not.
    pub complete: bool,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// The reduction `ḡ` of a form.
    pub fn reduced(&self, (open, form): Carried<'_, R>) -> Sparse<Residue<R>> {
        let (ring, support) = (&self.problem.ring, &self.problem.terms[open.term as usize].support);
        let units = support.monomials().iter().zip(form).filter(|(_, c)| ring.is_unit(c));
        Sparse::new(ring.residues(), units.map(|(monomial, c)| (monomial.clone(), ring.residue(c))))
    }

    /// The part of the cell on which one variable has this residue.
    pub fn at_digit(&self, variable: usize, residue: &Residue<R>) -> Substitution<R::Elem> {
        Substitution::along(variable, self.problem.ring.digit(residue), self.problem.uniformiser.clone())
    }

    /// The part of the cell on which an affine reduction has this value.
    pub fn at_level(&self, form: &[R::Elem], value: &Residue<R>) -> Substitution<R::Elem> {
        let (ring, field) = (&self.problem.ring, self.problem.ring.residues());
        let slopes =
            form[1..=self.place.axes.len()].iter().enumerate().filter(|(_, slope)| ring.is_unit(slope));
        let slopes = slopes.map(|(k, slope)| (k, ring.residue(slope))).collect();
        let plane = Substitution::solving(field, &field.sub(&ring.residue(&form[0]), value), slopes);
        plane.expect("the term is not settled").lifted(ring)
    }

    /// A random point of the residue field at which the reductions of the earlier terms vanish, and of as many as
    /// are easily met.
    pub fn common_zero(&self, terms: &[Carried<'_, R>], split: &mut Split) -> Vec<Residue<R>> {
        let (ring, field, n) = (&self.problem.ring, self.problem.ring.residues(), self.place.axes.len());
        let (mut planes, mut chosen) = (matrix::Echelon::new(field, n), Vec::new());
        let mut curves = if self.problem.digits.is_empty() { MOST_CURVES } else { 1 };
        curves += terms.iter().filter(|(open, _)| self.problem.outer.is_equation(open.term as usize)).count();
        for &(open, form) in terms {
            let is_curved = open.reduction == Reduction::Curved;
            let row = || form[1..=n].iter().chain([&ring.neg(&form[0])]).map(|c| ring.residue(c)).collect();
            if chosen.len() < n && if is_curved { curves > 0 } else { planes.insert(row()) } {
                curves -= usize::from(is_curved);
                chosen.push((open, form));
            }
        }
        while chosen.iter().any(|(open, _)| open.reduction == Reduction::Curved) {
            let system: Vec<_> = chosen.iter().map(|&term| self.reduced(term)).collect();
            if let Some(point) = residue::point(field, &system, n, &mut split.rng, split.budget) {
                return point;
            }
            chosen.pop();
        }
        planes.solution_near((0..n).map(|_| field.random(&mut split.rng)).collect())
    }

    /// The children that matter along a coordinate: those that meet the zeros of a reduction, and one of the rest.
    #[inline]
    pub fn digits_along(&self, variable: usize, split: &mut Split) -> Digits<R::Elem> {
        if (1..=FEW_DIGITS).contains(&self.problem.digits.len()) {
            return Digits { chosen: None, complete: true };
        }
        self.solve_for_digits(variable, split)
    }

    fn solve_for_digits(&self, variable: usize, split: &mut Split) -> Digits<R::Elem> {
        let problem = &*self.problem;
        let mut terms: Vec<_> =
            self.open().filter(|(open, _)| open.reduction != Reduction::Settled).collect();
        if split.cover != Cover::Everything && self.place.axes.len() == 1 {
            self.drop_twins(&mut terms);
        }
        let reductions: Vec<_> = terms.iter().map(|&term| self.reduced(term)).collect();
        // Any other term stays open in the children that are left out, and may tell them apart further down.
        let complete = terms.iter().zip(&reductions).all(|((open, _), reduced)| {
            reduced.variables() == [variable]
                || !problem.terms[open.term as usize].depends_on(&problem.field, variable)
        });
        problem.digits_at_roots(variable, reductions.iter(), complete, split.budget, || {
            terms.retain(|(open, _)| !problem.outer.is_falling(open.term as usize));
            terms.arrange_by_key(|(open, _)| Reverse(open.gap));
            Some(self.common_zero(&terms, split).swap_remove(variable))
        })
    }

    /// In one variable, keeps just one of the affine summands that count alike and have their roots to themselves.
    /// Below each of those roots the same values occur.
    fn drop_twins(&self, terms: &mut Vec<Carried<'_, R>>) {
        let problem = &*self.problem;
        let is_plain =
            |(open, form): &Carried<'_, R>| form.len() == 2 && problem.terms[open.term as usize].is_exact();
        if terms.len() <= FEW_DIGITS || !terms.iter().all(is_plain) {
            return;
        }
        let root = |form: &[R::Elem]| problem.root_of(&form[1], &form[0]);
        let (mut counts, mut kinds) = (FxHashMap::<_, usize>::default(), FxHashSet::default());
        terms.iter().for_each(|(_, form)| *counts.entry(root(form)).or_default() += 1);
        terms.retain(|(open, form)| {
            let kind = problem.outer.kind(open.term as usize).filter(|_| counts[&root(form)] == 1);
            kind.is_none_or(|kind| kinds.insert((kind, open.level.order)))
        });
    }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// The root of `slope·u + constant` modulo π, where the slope is a unit.
    pub fn root_of(&self, slope: &R::Elem, constant: &R::Elem) -> Residue<R> {
        let (ring, field) = (&self.ring, self.ring.residues());
        let inverse = field.inverse(&ring.residue(slope)).expect("the slope is a unit");
        field.neg(&field.mul(&ring.residue(constant), &inverse))
    }

    /// The roots of the reductions in one variable, and one other digit. Unless those are `complete`, it takes every
    /// digit if it can, and else adds a `sample`.
    pub fn digits_at_roots<'a>(
        &self,
        variable: usize,
        reductions: impl Iterator<Item = &'a Sparse<Residue<R>>>,
        mut complete: bool,
        budget: &Budget,
        sample: impl FnOnce() -> Option<Residue<R>>,
    ) -> Digits<R::Elem> {
        let field = self.ring.residues();
        if !complete && !self.digits.is_empty() {
            return Digits { chosen: None, complete: true };
        }
        let (mut residues, mut is_late) = (Vec::new(), false);
        for reduced in reductions.filter(|reduced| reduced.variables() == [variable]) {
            let roots = Dense::from_sparse(field, reduced).roots_while(field, budget);
            is_late |= roots.is_none();
            residues.extend(roots.into_iter().flatten());
        }
        residues.extend((!complete).then(sample).flatten());
        complete &= !is_late;
        let mut numbers: Vec<_> = residues.iter().map(|residue| field.number(residue)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let other = numbers
            .iter()
            .zip(0usize..)
            .take_while(|(number, place)| **number == (*place).into())
            .count()
            .into();
        numbers.extend(Some(other).filter(|other| *other < field.size()));
        Digits {
            chosen: Some(numbers.iter().map(|number| self.ring.digit(&field.nth(number))).collect()),
            complete,
        }
    }
}
