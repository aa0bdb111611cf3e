//! Finding feasible points in a cell, with the proof that a solution of the equations is there.

use super::dive::RECOGNISED;
use super::found::{Found, Witness};
use super::node::ExpressionNode;
use super::problem::{Problem, RingOf};
use super::residues::Carried;
use super::score::{Status, VANISHED};
use super::state::State;
use crate::arith::{FiniteField, Ring};
use crate::cell::{Cell, Reduction, Substitution};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::Split;

/// The random digits of a point that should miss the zeros of denominators and logarithms.
const RANDOM_DIGITS: u32 = 4;

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// Appends a feasible point of the cell if it finds one, and says whether it did.
    pub fn seek_point(
        &self,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<bool> {
        let Some(witness) = self.witness(split) else { return Ok(false) };
        children.push(Found::node(&self.problem, witness, depth)?);
        Ok(true)
    }

    /// A feasible point of the cell at which as many terms vanish as can, or else only the equations.
    pub fn witness(&self, split: &mut Split) -> Option<Witness<K>> {
        let (equations, mut terms) = (Vec::from_iter(self.equations()), self.worth_lowering(split));
        terms.retain(|(open, _)| !self.problem.outer.is_equation(open.term as usize));
        self.zero_of([&equations[..], &terms].concat(), 0, split)
            .or_else(|| self.zero_of(equations, RANDOM_DIGITS, split))
    }

    /// The equations that do not hold on the whole cell.
    pub fn equations(&self) -> impl Iterator<Item = Carried<'_, R>> {
        self.open().filter(|(open, _)| {
            self.problem.outer.is_equation(open.term as usize) && open.reduction != Reduction::Settled
        })
    }

    /// A witness at which the earliest terms vanish. The coordinates that they leave free have `more` random digits.
    fn zero_of(&self, terms: Vec<Carried<'_, R>>, more: u32, split: &mut Split) -> Option<Witness<K>> {
        let (problem, field, ring) = (&*self.problem, &self.problem.field, &self.problem.ring);
        let (zero, cell) = (self.common_zero(&terms, split), self.cell());
        let mut u = problem.representatives(&zero);
        for place in 1..=more {
            for u in &mut u {
                let digit = ring.lift(&ring.digit(&ring.residues().random(&mut split.rng)));
                *u = field.exact().add(u, &field.shift(&digit, place.into()));
            }
        }
        let simple = self.simple_at(&zero, terms);
        let numbers = Vec::from_iter(simple.iter().map(|(open, _)| open.term as usize));
        let is_smooth = self.equations().all(|(open, _)| numbers.contains(&(open.term as usize)));
        if numbers.is_empty() && is_smooth {
            return problem.witness_at(cell.at(field.exact(), &u));
        }
        let (terms, lost) = problem.exact_terms(&simple);
        let reach =
            problem.lift(&terms, &cell, lost, &mut u, split.budget).filter(|&all| all == problem.reach())?;
        let point = cell.at(field.exact(), &u);
        let tiny = problem.polydisc_around(&cell, &point, reach);
        let exact = problem.witness_at(problem.simplest(&tiny));
        let is_zero = |exact: &Witness<K>| numbers.iter().all(|&term| exact.1[term].order == VANISHED);
        match exact {
            Some(exact) if is_zero(&exact) => Some(exact),
            // A singular solution is proved only by being exact.
            _ if !is_smooth => exact
                .or_else(|| problem.witness_at(problem.simplest(&problem.polydisc_around(&cell, &point, 0)))),
            _ if self.equations().next().is_none() => problem.witness_at(point),
            _ => problem.witness_around(tiny, &numbers),
        }
    }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// The polydisc around a point of a cell that holds all whose local coordinates agree with its own to some digits.
    pub fn polydisc_around(
        &self,
        cell: &Cell<K::Element>,
        point: &[K::Element],
        digits: u32,
    ) -> Cell<K::Element> {
        let field = &self.field;
        let row = |((i, x), order): ((usize, &K::Element), Option<i64>)| match order {
            None => Substitution::along(i, x.clone(), field.exact().zero()),
            Some(order) => {
                let order = order + i64::from(digits);
                Substitution::along(i, field.truncate(x, order), field.shift(&field.exact().one(), order))
            }
        };
        Cell(point.iter().enumerate().zip(cell.orders(field)).map(row).collect())
    }

    /// A point of a polydisc with simple coordinates, where it has such.
    pub fn simplest(&self, polydisc: &Cell<K::Element>) -> Vec<K::Element> {
        let field = &self.field;
        let simple = |row: &Substitution<K::Element>| {
            let order = field.order(&row.scale)?;
            let value = field.reconstruct(&row.offset, order.min(RECOGNISED) as u32)?;
            field
                .order(&field.exact().sub(&value, &row.offset))
                .is_none_or(|apart| apart >= order)
                .then_some(value)
        };
        polydisc.0.iter().map(|row| simple(row).unwrap_or_else(|| row.offset.clone())).collect()
    }

    /// A point, if it is feasible and has a finite value.
    pub fn witness_at(&self, point: Vec<K::Element>) -> Option<Witness<K>> {
        let fixed = |(i, x)| Substitution::along(i, x, self.field.exact().zero());
        let cell = Cell(point.into_iter().enumerate().map(fixed).collect());
        let statuses =
            self.terms.iter().map(|term| self.status_on(term, &cell).ok()).collect::<Option<Vec<_>>>()?;
        self.score(&statuses).value.is_finite().then_some((cell, statuses))
    }

    /// A polydisc that is known to hold a simple common zero of some terms, the equations among them, if that zero is
    /// feasible. A norm that its digits do not fix counts with an upper bound, provided that the objective rises with it.
    fn witness_around(&self, mut cell: Cell<K::Element>, zeros: &[usize]) -> Option<Witness<K>> {
        let (field, simplest) = (&self.field, self.simplest(&cell));
        for term in zeros.iter().map(|&term| &self.terms[term]) {
            term.is_exact().then_some(())?;
            // A term in one variable has just one zero there, which may be a fraction.
            if let [i] = Vec::from_iter((0..simplest.len()).filter(|&i| term.depends_on(field, i)))[..] {
                let mut fixed = cell.clone();
                fixed.0[i] = Substitution::along(i, simplest[i].clone(), field.exact().zero());
                if term.vanishes_on(field, &fixed) {
                    cell = fixed;
                }
            }
        }
        let status = |(number, term)| {
            if zeros.contains(&number) {
                return Some(Status { order: VANISHED, settled: true });
            }
            let order = self.order_on(term, &cell);
            if order == VANISHED {
                return Some(Status { order, settled: true });
            }
            self.check_noise(term, &cell, order).ok()?;
            let mut form = vec![self.ring.zero(); term.support.len()];
            self.load(term, &cell, order, &mut form);
            let settled = Reduction::of(&self.ring, &term.support, &form, |_| false) == Reduction::Settled;
            (settled || self.outer.is_rising(number) || number >= self.outer.objective_terms())
                .then_some(Status { order, settled })
        };
        let statuses = self.terms.iter().enumerate().map(status).collect::<Option<Vec<_>>>()?;
        let is_feasible = self.outer.feasibility(&|term| statuses[term].orders()) == Some(true);
        (is_feasible && self.score(&statuses).value.is_finite()).then_some((cell, statuses))
    }
}
