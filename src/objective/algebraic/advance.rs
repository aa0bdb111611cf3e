//! Deriving a child's local forms from its parent's.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::block::{Block, Decision, Level, NewBlock, Open};
use super::problem::RingOf;
use super::score::mix;
use super::state::{Axis, Path, Place, State};
use crate::cell::{Cell, Reduction, Substitution, make_primitive};
use crate::error::Result;
use crate::field::LocalField;

/// A path is cut short after this many steps, which bounds the time to read it and the stack to drop it.
const LONGEST_PATH: u32 = 256;

/// A step from a region to a part of it.
#[derive(Clone, Debug)]
pub enum Move<E> {
    /// The same region again.
    Stay,
    Narrow(Substitution<E>),
    /// The polydiscs in which this coordinate shrinks no further.
    Freeze(usize),
    /// The polydiscs on which this term does as the decision says.
    Decide(u32, Decision),
}

/// A move from a state, while the forms are taken through it.
pub struct Advance<'a, K: LocalField, R: RingOf<K>> {
    from: &'a State<K, R>,
    step: Move<R::Elem>,
    cell: OnceLock<Cell<K::Element>>,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn toward(&self, step: Move<R::Elem>) -> Advance<'_, K, R> {
        Advance { from: self, step, cell: OnceLock::new() }
    }

    /// The state after some moves, of which there is at least one, unless its region is empty.
    pub fn after(&self, moves: impl IntoIterator<Item = Move<R::Elem>>) -> Result<Option<Self>> {
        let mut state = None;
        for step in moves {
            let next = state.as_ref().unwrap_or(self).toward(step).state()?;
            if state.insert(next).is_empty {
                return Ok(None);
            }
        }
        Ok(state)
    }
}

impl<K: LocalField, R: RingOf<K>> Advance<'_, K, R> {
    pub fn cell(&self) -> &Cell<K::Element> {
        self.cell.get_or_init(|| {
            let mut cell = self.from.cell();
            if let Move::Narrow(change) = &self.step {
                self.from.narrow(&mut cell, change);
            }
            cell
        })
    }

    pub fn key(&self) -> u64 {
        let place = &self.from.place;
        place.key.wrapping_add(match &self.step {
            Move::Narrow(change) => mix(&(change.variable, place.axes[change.variable], &change.offset)),
            Move::Freeze(variable) => mix(variable),
            Move::Stay | Move::Decide(..) => 0,
        })
    }

    /// Takes one unsettled term's form through the move, in place.
    #[inline(always)]
    pub fn term(&self, open: &Open, form: &mut [R::Elem]) -> Result<(Level, Reduction)> {
        let (problem, axes) = (&*self.from.problem, &self.from.place.axes[..]);
        let (ring, term) = (&problem.ring, &problem.terms[open.term as usize]);
        let change = match &self.step {
            Move::Narrow(change) => change,
            Move::Stay | Move::Decide(..) => return Ok((open.level, open.reduction)),
            Move::Freeze(variable) => {
                let frozen = |i| i == *variable || axes[i] == Axis::Frozen;
                return Ok((open.level, Reduction::of(ring, &term.support, form, frozen)));
            }
        };
        let involved = open.reduction.involves(ring, &term.support, form, change.variable);
        term.support.substitute(ring, form, change);
        if !involved {
            return Ok((open.level, open.reduction));
        }
        let Level { order, known } = open.level;
        let level = match make_primitive(ring, form, known) {
            Some(lost) => Level { order: order + i64::from(lost), known: known - lost },
            None => problem.load(term, self.cell(), order + i64::from(known), form),
        };
        if !term.is_exact() {
            problem.check_noise(term, self.cell(), level.order)?;
        }
        Ok((level, Reduction::of(ring, &term.support, form, |i| axes[i] == Axis::Frozen)))
    }

    fn fill(&self, old: &Block<R::Elem>, new: &mut NewBlock<R::Elem>) -> Result<()> {
        let outer = &self.from.problem.outer;
        new.reserve(old.open.len(), old.coefficients.len());
        for open in &old.open {
            let (mut next, start) = (*open, new.block.coefficients.len());
            if open.reduction != Reduction::Settled {
                new.block.coefficients.extend_from_slice(old.form(open));
                (next.level, next.reduction) = self.term(open, &mut new.block.coefficients[start..])?;
                if next.level.order != open.level.order {
                    new.is_empty |= open.decision == Decision::Held;
                    next = Open::new(outer, open.term as usize, next.level, next.reduction);
                } else if let Move::Decide(term, decision) = self.step
                    && term == open.term
                {
                    next.decision = decision;
                }
                new.is_empty |= next.decision == Decision::Lower && next.reduction == Reduction::Settled;
            }
            new.push(outer, next, start);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn state(self) -> Result<State<K, R>> {
        let from = self.from;
        let length = if let Path::Step { length, .. } = *from.place.path { length + 1 } else { 1 };
        let (mut axes, mut path) = (SmallVec::from_slice(&from.place.axes), from.place.path.clone());
        match &self.step {
            Move::Freeze(variable) => axes[*variable] = Axis::Frozen,
            Move::Stay | Move::Decide(..) => {}
            Move::Narrow(change) => {
                if let Axis::Free(room) = &mut axes[change.variable] {
                    *room = room.saturating_sub(1);
                }
                let step = Path::Step { before: path, change: change.clone(), length };
                path = Arc::new(if length > LONGEST_PATH { Path::Cell(self.cell().clone()) } else { step });
            }
        }
        let mut state =
            State::empty(&from.problem, Place { axes, path, key: self.key() }, from.settled.clone());
        state.fill(from.blocks(), from.is_heavy(), |old, new| self.fill(old, new))?;
        Ok(state)
    }
}
