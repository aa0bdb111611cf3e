//! Branching on what a term does, which leads to lattice cells.
//!
//! The region of a cell is the polydiscs inside it on which each term has the [`Decision`] that was decided for it.
//! A term with an affine reduction either *goes lower*, on a sublattice, or is *held* at its norm. That covers every
//! polydisc in two branches for any p, where splitting coordinates needs p^(n-1) to follow one hyperplane.
//!
//! If the objective is monotone, only points need to be covered, so any division of a cell will do. If not, cells
//! are used only once every open term is affine.

use super::advance::Move;
use super::block::{Decision, Open};
use super::node::ExpressionNode;
use super::part::{Listing, Part};
use super::problem::RingOf;
use super::residues::{Carried, FEW_DIGITS};
use super::state::State;
use crate::algebra::Dense;
use crate::arith::{FiniteField, Residue, Ring};
use crate::cell::Reduction;
use crate::cell::residue::{self, Zeros};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Expansion, Split};

/// The most common zeros of some reductions that become children of one cell.
const MOST_ZEROS: usize = 256;

/// The parts into which a cell is divided, each some moves away.
pub struct Division<E> {
    parts: Vec<Vec<Move<E>>>,
    complete: bool,
}

impl<E> Division<E> {
    /// Nothing more to try, so that the cell's bound stays standing.
    pub fn none() -> Self {
        Self { parts: Vec::new(), complete: false }
    }

    pub fn of(moves: impl IntoIterator<Item = Move<E>>) -> Self {
        Self { parts: moves.into_iter().map(|step| vec![step]).collect(), complete: true }
    }

    fn deciding(term: u32) -> Self {
        Self::of([Decision::Lower, Decision::Held].map(|decision| Move::Decide(term, decision)))
    }
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn allows_cells(&self) -> bool {
        let is_affine = |(open, form): Carried<'_, R>| {
            open.reduction == Reduction::Settled || form.len() == 1 + self.place.axes.len()
        };
        // On a line a cell is a disc. Holding a crowd of terms one by one is quadratic, where a split by digits takes all at once.
        let is_crowded_line = self.place.axes.len() == 1
            && !(1..=FEW_DIGITS).contains(&self.problem.digits.len())
            && self.undecided().nth(FEW_DIGITS).is_some();
        self.problem.points.is_some()
            || !is_crowded_line && (self.problem.monotone || self.open().all(is_affine))
    }

    /// Appends the parts of this cell, and any polydisc that is worth evaluating.
    pub fn branch(
        &self,
        listing: &Listing,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        let end = children.len().saturating_add(split.limit);
        if let Some(parts) = self.cheapest(listing, split) {
            self.dive(depth, split, children)?;
            return parts.add_to(children, end, self, depth);
        }
        if self.problem.points.is_some() {
            let division = self.divide_points(depth, split, children)?;
            return self.add_parts(division, end, depth, split, children);
        }
        let division = match self.divide(split) {
            Some(division) => {
                self.dive_if_promising(depth, split, children)?;
                division
            }
            None => self.conclude(depth, split, children)?,
        };
        self.add_parts(division, end, depth, split, children)
    }

    fn add_parts(
        &self,
        division: Division<R::Elem>,
        end: usize,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        for moves in division.parts {
            if children.len() >= end {
                return Ok(Expansion { complete: false, choices: 1 });
            }
            if let Some(state) = self.after(moves)? {
                children.push(Part::cell(state, split, depth + 1)?);
            }
        }
        Ok(Expansion { complete: division.complete, choices: 1 })
    }

    /// Branches where cells are not allowed. Digits that are too many to list are reached by deciding the terms, as
    /// for cells, and else by splitting a coordinate.
    pub fn branch_as_polydisc(
        self,
        node: &ExpressionNode<K>,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        let end = children.len().saturating_add(split.limit);
        let lowered: Vec<_> = self.open().filter(|(open, _)| open.decision == Decision::Lower).collect();
        let decide = || self.widest_gap().map(|(open, _)| Division::deciding(open.term));
        let is_wide = !(1..=FEW_DIGITS).contains(&self.problem.digits.len()) && self.place.axes.len() > 1;
        let division = is_wide.then(|| self.follow_points(&lowered, split).or_else(decide)).flatten();
        if split.limit > 1 {
            match lowered.is_empty() || division.is_some() {
                true => self.dive_if_promising(node.depth, split, children)?,
                false => self.dive(node.depth, split, children)?,
            }
            split.limit -= 1;
        }
        match division {
            Some(division) => self.add_parts(division, end, node.depth, split, children),
            None => self.expand(node, split, children),
        }
    }

    /// The undecided term that keeps the value and the bound furthest apart, among those that are free.
    fn widest_gap(&self) -> Option<Carried<'_, R>> {
        let free = self.undecided().filter(|(open, _)| open.decision == Decision::Free);
        free.reduce(|a, b| if b.0.gap > a.0.gap { b } else { a })
    }

    /// The terms that keep the bound down, and are not yet below what the precision resolves.
    pub fn undecided(&self) -> impl Iterator<Item = Carried<'_, R>> {
        let met = self.met_terms();
        self.open().filter(move |(open, _)| {
            !open.status().settled
                && !met.contains(&(open.term as usize))
                && !self.problem.outer.is_falling(open.term as usize)
                && self.can_fall(open)
        })
    }

    /// Whether a term may get smaller on polydiscs whose radii stop at the precision.
    pub fn can_fall(&self, open: &Open) -> bool {
        let (problem, term, order) = (&*self.problem, open.term as usize, open.level.order);
        // The first test implies the second, and is far cheaper.
        order < problem.finest_orders()[term].1 || order < problem.deepest(term)
    }

    /// `None` if no term is undecided.
    fn divide(&self, split: &mut Split) -> Option<Division<R::Elem>> {
        let lowered: Vec<_> = self.open().filter(|(open, _)| open.decision == Decision::Lower).collect();
        if let Some(division) = self.follow(&lowered, split) {
            return Some(division);
        }
        let Some(term) = self.widest_gap() else {
            return lowered
                .first()
                .map(|&term| self.by_digit(term).unwrap_or_else(|| self.by_sample(&lowered, split)));
        };
        Some(self.divide_by(term))
    }

    /// The parts on which a free term goes lower and on which it does not.
    pub fn divide_by(&self, term @ (open, form): Carried<'_, R>) -> Division<R::Elem> {
        let size = self.problem.digits.len();
        if self.is_plane(term) {
            // Holding settles one term, and listing settles all that are parallel to it: that wins in a crowd.
            let crowded = size > 0 && (size == 2 || self.open().count() >= 2 * size * self.place.axes.len());
            if self.problem.monotone && crowded {
                self.by_level(form)
            } else {
                Division::of([
                    Move::Narrow(self.at_level(form, &self.problem.ring.residues().zero())),
                    Move::Decide(open.term, Decision::Held),
                ])
            }
        } else {
            self.by_digit(term)
                .filter(|_| size <= FEW_DIGITS)
                .unwrap_or_else(|| Division::deciding(open.term))
        }
    }

    /// The parts on which all of some terms go lower, if those are few.
    pub fn follow(&self, lowered: &[Carried<'_, R>], split: &Split) -> Option<Division<R::Elem>> {
        let field = self.problem.ring.residues();
        if let Some((_, form)) = lowered.iter().find(|&&term| self.is_plane(term)) {
            return Some(Division::of([Move::Narrow(self.at_level(form, &field.zero()))]));
        }
        self.follow_points(lowered, split)
    }

    /// The same, by the digits of their common zeros. A polydisc on which the terms are lower reduces to one of those,
    /// or else to a whole line of them.
    fn follow_points(&self, lowered: &[Carried<'_, R>], split: &Split) -> Option<Division<R::Elem>> {
        let field = self.problem.ring.residues();
        lowered.first()?;
        let system: Vec<_> = lowered.iter().map(|&term| self.reduced(term)).collect();
        if let Some(single) = system.iter().find(|reduced| reduced.variables().len() == 1) {
            let variable = single.variables()[0];
            let roots = Dense::from_sparse(field, single).roots_while(field, split.budget)?;
            return Some(Division::of(roots.iter().map(|root| Move::Narrow(self.at_digit(variable, root)))));
        }
        let short_of_a_line = usize::try_from(field.size() - 1u8).ok().filter(|_| !self.problem.monotone);
        let most = MOST_ZEROS.min(short_of_a_line.unwrap_or(usize::MAX));
        let Zeros::All { variables, points, .. } = residue::zeros(field, &system, most, split.budget) else {
            return None;
        };
        let moves = |point: &Vec<_>| {
            variables.iter().zip(point).map(|(&i, residue)| Move::Narrow(self.at_digit(i, residue))).collect()
        };
        Some(Division { parts: points.iter().map(moves).collect(), complete: true })
    }

    /// Whether a term's reduction is affine, and every form can be taken to the lattice on which it vanishes.
    pub fn is_plane(&self, (open, _): Carried<'_, R>) -> bool {
        let can_shear =
            |(open, _): Carried<'_, R>| self.problem.terms[open.term as usize].support.can_shear();
        open.reduction == Reduction::Lone || open.reduction == Reduction::Affine && self.open().all(can_shear)
    }

    fn widest_variable(&self, (open, form): Carried<'_, R>) -> usize {
        let (ring, support) = (&self.problem.ring, &self.problem.terms[open.term as usize].support);
        let variables = (0..support.dimension()).filter(|&i| open.reduction.involves(ring, support, form, i));
        variables.rev().max_by_key(|&i| self.room(i)).expect("the term is not settled")
    }

    /// Every residue, or none if there are too many to list.
    fn residues(&self) -> impl Iterator<Item = Residue<R>> {
        (0..self.problem.digits.len()).map(|number| self.problem.ring.residues().nth(&number.into()))
    }

    /// One part for each digit of a variable that matters to a term, if they can be listed.
    pub fn by_digit(&self, term: Carried<'_, R>) -> Option<Division<R::Elem>> {
        let variable = self.widest_variable(term);
        let division =
            Division::of(self.residues().map(|residue| Move::Narrow(self.at_digit(variable, &residue))));
        Some(division).filter(|division| !division.parts.is_empty())
    }

    /// Just one of the parts on which some terms go lower.
    pub fn by_sample(&self, lowered: &[Carried<'_, R>], split: &mut Split) -> Division<R::Elem> {
        let variable = self.widest_variable(lowered[0]);
        let change = self.at_digit(variable, &self.common_zero(lowered, split)[variable]);
        Division { complete: false, ..Division::of([Move::Narrow(change)]) }
    }

    /// One part for each value of an affine reduction, if they can be listed.
    fn by_level(&self, form: &[R::Elem]) -> Division<R::Elem> {
        let division = Division::of(self.residues().map(|value| Move::Narrow(self.at_level(form, &value))));
        Division { complete: !division.parts.is_empty(), ..division }
    }

    /// With nothing undecided, a random polydisc of the cell attains the bound, unless a term that should stay
    /// large happens to be lower on it. Every polydisc lies in one of the same widest shape, on each of which that
    /// term's reduction is then constant, so the parts by its value cover them all.
    fn conclude(
        &self,
        depth: u32,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Division<R::Elem>> {
        let statuses = self.sample(depth, split, children)?;
        let fell = |(open, _): &Carried<'_, R>| {
            let term = open.term as usize;
            !self.problem.outer.is_rising(term)
                && open.level.order < statuses[term].order
                && self.can_fall(open)
        };
        Ok(match self.open().find(fell) {
            Some((_, form)) => self.by_level(form),
            None => Division::none(),
        })
    }
}
