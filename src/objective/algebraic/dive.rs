//! Finding good polydiscs inside a cell. A good incumbent prunes more than a better bound does.
//!
//! Nothing here has to be right for a proof to hold: each polydisc is evaluated afresh from the exact input.

use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::block::{BLOCK, Decision, map_blocks};
use super::found::{Found, Witness};
use super::node::ExpressionNode;
use super::problem::{Problem, RingOf, Term};
use super::residues::Carried;
use super::score::{Status, VANISHED};
use super::state::{Axis, State};
use crate::algebra::matrix;
use crate::arith::{Residue, Ring};
use crate::budget::Budget;
use crate::cell::{Cell, Reduction, Substitution, hensel};
use crate::error::{Error, Result};
use crate::field::LocalField;
use crate::objective::Split;
use crate::sort::Arrange;

/// A cell with more undecided terms than can vanish together dives once in this many expansions.
const RARITY: u32 = 16;

/// Up to this many affine terms for each variable are solved by elimination, which needs no simple zero.
const LINEAR_SURPLUS: usize = 4;

/// A term must vanish to this many more digits than were lifted before it is tried exactly.
const SPARE_DIGITS: u32 = 64;

/// Doubling the precision, and then evaluating and writing out the point, takes about this many times as long as
/// all the lifting before.
const DOUBLING: u32 = 16;

/// A term with more coefficients than this is tried in truncated arithmetic before it is tried exactly.
const LONG_TERM: usize = 64;

/// A point is recognised as simple from at most this many digits.
pub const RECOGNISED: i64 = 2048;

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// Dives at the start and where the undecided terms can all vanish, and otherwise now and then.
    pub fn dive_if_promising(
        &self,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<()> {
        let is_due = depth == 0
            || !self.problem.outer.conditions().is_empty()
            || self.can_all_vanish()
            || split.rng.random_ratio(1, RARITY);
        if is_due { self.dive(depth, split, children) } else { Ok(()) }
    }

    /// Makes as many undecided terms vanish as Newton's method can, and appends the polydisc around that point.
    pub fn dive(&self, depth: u32, split: &mut Split, children: &mut Vec<ExpressionNode<K>>) -> Result<()> {
        let problem = &*self.problem;
        let mut terms = self.worth_lowering(split);
        let (zero, cell) = (self.common_zero(&terms, split), self.cell());
        let mut u = problem.representatives(&zero);
        let is_linear = problem.monotone
            && terms.len() <= LINEAR_SURPLUS * u.len()
            && terms.iter().all(|(_, form)| form.len() == 1 + u.len());
        if !is_linear {
            terms = self.simple_at(&zero, terms);
        }
        let room = problem.reach();
        let (mut terms, lost) = problem.exact_terms(&terms);
        let (digits, mut reach) = (lost + room, room);
        if is_linear && digits <= problem.ring.digits() {
            terms = eliminate(&problem.ring, &terms, &cell, &mut u);
        } else if is_linear {
            terms = eliminate(&problem.field.wide(digits), &terms, &cell, &mut u);
        } else {
            // If there is no time for all the digits, the polydisc has those that were reached.
            let Some(reached) = problem.lift(&terms, &cell, lost, &mut u, split.budget) else {
                return Ok(());
            };
            reach = reached;
        }
        if !split.budget.has_time() {
            return Ok(());
        }
        self.add_zero(&cell, &u, &terms, [lost, reach], depth, children)
    }

    /// The undecided terms, the most pressing first, but for those that a constraint may need to be large.
    pub fn worth_lowering(&self, split: &mut Split) -> Vec<Carried<'_, R>> {
        let outer = &self.problem.outer;
        let is_wanted = |term: usize| term < outer.objective_terms() || outer.is_rising(term);
        let mut terms: Vec<_> = self.undecided().filter(|(open, _)| is_wanted(open.term as usize)).collect();
        terms.shuffle(&mut split.rng);
        terms.arrange_by_key(|(open, _)| (open.decision != Decision::Lower, Reverse(open.gap)));
        terms
    }

    /// Appends the polydisc around a point of the cell. There the terms, which have `lost` digits on the cell, vanish
    /// to `reach` more.
    pub fn add_zero(
        &self,
        cell: &Cell<K::Element>,
        u: &[K::Element],
        terms: &[&Term<K>],
        [lost, reach]: [u32; 2],
        depth: u32,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<()> {
        let (problem, point) = (&*self.problem, cell.at(self.problem.field.exact(), u));
        if problem.points.is_some() {
            let zeros =
                |witness: &Witness<K>| witness.1.iter().filter(|status| status.order == VANISHED).count();
            let exact = problem.witness_at(problem.simplest(&problem.polydisc_around(cell, &point, reach)));
            let witness =
                exact.filter(|exact| zeros(exact) >= terms.len()).or_else(|| problem.witness_at(point));
            children.extend(witness.map(|witness| Found::node(&self.problem, witness, depth)).transpose()?);
            return Ok(());
        }
        let is_pinned = |i| {
            problem.monotone
                || self.place.axes[i] != Axis::Frozen
                    && terms.iter().any(|term| term.depends_on(&problem.field, i))
        };
        let around = self.around(cell, &point, reach, is_pinned);
        let first = self.undecided().take(1).map(|(open, _)| &problem.terms[open.term as usize]);
        let exact = problem.exact_zero(
            &around,
            lost + reach,
            is_pinned,
            &if terms.is_empty() { first.collect() } else { terms.to_vec() },
        );
        let is_feasible = |cell: &Cell<K::Element>| {
            let order = |term: usize| problem.order_on(&problem.terms[term], cell);
            problem.outer.feasibility(&|term| [order(term); 2].into()) == Some(true)
        };
        self.evaluate(exact.filter(is_feasible).unwrap_or(around), depth, children)
            .map(drop)
            .or_else(pass_over)
    }

    /// The earliest terms whose reductions vanish at a point, with independent gradients.
    pub fn simple_at<'a>(&self, zero: &[Residue<R>], terms: Vec<Carried<'a, R>>) -> Vec<Carried<'a, R>> {
        let field = self.problem.ring.residues();
        let mut gradients = matrix::Echelon::new(field, zero.len());
        let is_simple_zero = |term: &Carried<'_, R>| {
            let reduced = self.reduced(*term);
            field.is_zero(&reduced.evaluate(field, zero))
                && gradients.insert(hensel::gradient(field, &reduced, zero))
        };
        terms.into_iter().filter(is_simple_zero).take(zero.len()).collect()
    }

    /// Whether the undecided terms have independent affine reductions, so that they have a common zero.
    fn can_all_vanish(&self) -> bool {
        let (ring, n) = (&self.problem.ring, self.place.axes.len());
        let mut planes = matrix::Echelon::new(ring.residues(), n);
        let is_new = |(open, form): Carried<'_, R>| {
            open.reduction != Reduction::Curved
                && planes.insert(form[1..=n].iter().map(|c| ring.residue(c)).collect())
        };
        self.undecided().nth(n).is_none() && self.undecided().all(is_new)
    }

    /// Appends a random polydisc of the cell, and returns the statuses of the terms on it.
    pub fn sample(
        &self,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Vec<Status>> {
        let (problem, cell) = (&*self.problem, self.cell());
        let u = problem.representatives(&self.common_zero(&[], split));
        let point = cell.at(problem.field.exact(), &u);
        // A monotone objective needs the smallest polydisc only if some term can still fall.
        let is_pinned =
            problem.monotone && !self.open().all(|(open, _)| open.reduction == Reduction::Settled);
        self.evaluate(self.around(&cell, &point, u32::MAX, |_| is_pinned), depth, children)
    }

    /// The polydisc around a point that is smallest in the pinned coordinates, and in the others as wide as the
    /// cell holds. No coordinate shrinks more than `reach` times.
    fn around(
        &self,
        cell: &Cell<K::Element>,
        point: &[K::Element],
        reach: u32,
        is_pinned: impl Fn(usize) -> bool,
    ) -> Cell<K::Element> {
        let (problem, field) = (&*self.problem, &self.problem.field);
        let row = |(start, room): (&Substitution<K::Element>, &Option<u32>)| {
            let (i, Some(order)) = (start.variable, field.order(&start.scale)) else { return start.clone() };
            let finest = order + i64::from(room.unwrap_or(0).min(reach));
            let widest = || {
                cell.preimage(field.exact(), |j| field.exact().integer((i == j).into()))
                    .iter()
                    .filter_map(|u| field.order(u))
                    .map(|order| -order)
                    .max()
            };
            let order =
                if is_pinned(i) { finest } else { widest().map_or(finest, |widest| widest.min(finest)) };
            Substitution::along(i, field.truncate(&point[i], order), field.shift(&field.exact().one(), order))
        };
        Cell(problem.start.0.iter().zip(&problem.room).map(row).collect())
    }

    fn evaluate(
        &self,
        cell: Cell<K::Element>,
        depth: u32,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Vec<Status>> {
        let problem = &self.problem;
        let status = |term: &Term<K>| problem.status_on(term, &cell);
        let blocks: Vec<_> = problem.terms.chunks(BLOCK).collect();
        let blocks = map_blocks(&blocks, true, |terms| terms.iter().map(status).collect::<Result<Vec<_>>>());
        let statuses = blocks.into_iter().collect::<Result<Vec<_>>>()?.concat();
        children.push(Found::node(problem, (cell, statuses.clone()), depth)?);
        Ok(statuses)
    }
}

/// Moves `u` to a zero of as many affine terms as it can, and returns those.
fn eliminate<'a, K: LocalField>(
    ring: &impl RingOf<K>,
    terms: &[&'a Term<K>],
    cell: &Cell<K::Element>,
    u: &mut Vec<K::Element>,
) -> Vec<&'a Term<K>> {
    let mut point: Vec<_> = u.iter().map(|u| ring.integral(u)).collect();
    let solved = hensel::solve_affine(ring, terms.iter().map(|term| term.form_on(ring, cell)), &mut point);
    *u = point.iter().map(|u| ring.lift(u)).collect();
    solved.into_iter().map(|place| terms[place]).collect()
}

/// A guess on which inexact input fixes no value is only a bad guess.
fn pass_over(error: Error) -> Result<()> {
    if matches!(error, Error::Imprecise(_)) { Ok(()) } else { Err(error) }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// The exact digits that have these residues.
    pub fn representatives(&self, residues: &[Residue<R>]) -> Vec<K::Element> {
        residues.iter().map(|r| self.ring.lift(&self.ring.digit(r))).collect()
    }

    /// The input behind some terms of a state, and the most digits that one has lost on its cell.
    pub fn exact_terms(&self, carried: &[Carried<'_, R>]) -> (Vec<&Term<K>>, u32) {
        let terms = Vec::from_iter(carried.iter().map(|(open, _)| &self.terms[open.term as usize]));
        let lost = terms.iter().zip(carried).map(|(term, (open, _))| term.lost(open.level.order)).max();
        (terms, lost.unwrap_or(0))
    }

    /// Lifts `u`, a simple zero of some terms that have `lost` digits on a cell, as [`hensel::lift`] does.
    pub fn lift(
        &self,
        terms: &[&Term<K>],
        cell: &Cell<K::Element>,
        lost: u32,
        u: &mut [K::Element],
        budget: &Budget,
    ) -> Option<u32> {
        let system = |digits| {
            let wide = self.field.wide(lost + digits);
            let forms = terms.iter().map(|term| term.on(&wide, cell)).collect();
            (wide, forms)
        };
        hensel::lift(self.field.prime(), system, u, self.reach(), budget, DOUBLING)
    }

    /// The polydisc with its pinned coordinates shrunk to simple exact values, if the terms are then zero. They
    /// already vanish to about `digits`.
    fn exact_zero(
        &self,
        around: &Cell<K::Element>,
        digits: u32,
        is_pinned: impl Fn(usize) -> bool,
        terms: &[&Term<K>],
    ) -> Option<Cell<K::Element>> {
        let field = &self.field;
        let row = |row: &Substitution<K::Element>| {
            let Some(order) = field.order(&row.scale).filter(|_| is_pinned(row.variable)) else {
                return Some(row.clone());
            };
            let value = field
                .reconstruct(&row.offset, order.min(RECOGNISED) as u32)
                .unwrap_or_else(|| row.offset.clone());
            let inside =
                field.order(&field.exact().sub(&value, &row.offset)).is_none_or(|apart| apart >= order);
            inside.then(|| Substitution::along(row.variable, value, field.exact().zero()))
        };
        let cell = Cell(around.0.iter().map(row).collect::<Option<_>>()?);
        let may_vanish = |term: &Term<K>| {
            term.support.len() <= LONG_TERM || term.on(&field.wide(digits + SPARE_DIGITS), &cell).is_zero()
        };
        let vanishes =
            |term: &&Term<K>| term.is_exact() && may_vanish(term) && term.vanishes_on(field, &cell);
        // Where a norm is zero, a logarithm or a quotient has no finite value.
        (!terms.is_empty() && self.outer.is_bounded() && terms.iter().all(vanishes)).then_some(cell)
    }
}
