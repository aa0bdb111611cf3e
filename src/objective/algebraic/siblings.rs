//! Splitting a polydisc along its coordinates.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::SmallVec;

use super::advance::{Advance, Move};
use super::block::{Block, Open, map_blocks};
use super::node::{Bounds, ExpressionNode, Source, Whole};
use super::part::Listing;
use super::problem::RingOf;
use super::residues::{Digits, FEW_DIGITS};
use super::score::{Score, Status};
use super::state::{Axis, State};
use super::tally::Tally;
use crate::arith::FiniteField;
use crate::cell::{Reduction, Substitution};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Assistance, Cover, Expansion, Split, Value};
use crate::sort::Arrange;
use crate::space::Polydisc;

/// The number of the child that is the state itself, which only a root is.
const ITSELF: u32 = u32::MAX;

/// A state and its children along one coordinate: one for each digit that matters, and then the frozen one.
pub struct Siblings<K: LocalField, R: RingOf<K>> {
    state: State<K, R>,
    variable: usize,
    digits: Digits<R::Elem>,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    pub fn into_root(self) -> Result<ExpressionNode<K>> {
        let score = self.score();
        ExpressionNode::new(
            Arc::new(Siblings { state: self, variable: 0, digits: Digits { chosen: None, complete: true } }),
            ITSELF,
            0,
            score,
        )
    }

    /// The coordinates that can shrink and matter to a term.
    fn coordinates_of(&self, open: &Open, form: &[R::Elem]) -> impl Iterator<Item = usize> {
        let support = &self.problem.terms[open.term as usize].support;
        (0..support.dimension()).filter(move |&i| {
            self.room(i) > 0 && open.reduction.involves(&self.problem.ring, support, form, i)
        })
    }

    /// The widest coordinate of the term with the largest gap.
    #[inline]
    fn first_coordinate(&self) -> Option<usize> {
        let mut first: Option<(&Open, &Block<R::Elem>)> = None;
        for block in self.blocks() {
            for open in &block.open {
                if open.reduction != Reduction::Settled && first.is_none_or(|(first, _)| open.gap > first.gap)
                {
                    first = Some((open, block));
                }
            }
        }
        let (open, block) = first?;
        self.coordinates_of(open, block.form(open)).min_by_key(|&i| Reverse(self.room(i)))
    }

    /// Up to `wanted` coordinates that matter: by the gaps of their terms, and then by width.
    fn coordinates(&self, wanted: usize) -> SmallVec<[usize; 8]> {
        let mut terms: Vec<_> =
            self.open().filter(|(open, _)| open.reduction != Reduction::Settled).collect();
        terms.arrange_by_key(|(open, _)| Reverse(open.gap));
        let mut coordinates = SmallVec::<[usize; 8]>::new();
        for (open, form) in terms {
            if coordinates.len() >= wanted.min(self.place.axes.len()) {
                break;
            }
            let mut more: Vec<_> =
                self.coordinates_of(open, form).filter(|i| !coordinates.contains(i)).collect();
            more.arrange_by_key(|&i| Reverse(self.room(i)));
            coordinates.extend(more);
        }
        coordinates
    }

    #[inline]
    pub fn expand(
        self,
        node: &ExpressionNode<K>,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        let end = children.len().saturating_add(split.limit);
        if let (1, None, Some(only)) = (split.degree, split.choice, self.first_coordinate()) {
            return Ok(Expansion {
                complete: Siblings::new(self, only, split).add_children(&[], node, end, split, children)?,
                choices: 1,
            });
        }
        let mut coordinates =
            self.coordinates(if split.choice.is_some() { usize::MAX } else { split.degree });
        let choices = split.pick(&mut coordinates);
        if coordinates.is_empty() {
            return Ok(Expansion { complete: self.open().all(|(open, _)| open.status().settled), choices });
        }
        let complete = Siblings::new(self, coordinates[0], split).add_children(
            &coordinates[1..],
            node,
            end,
            split,
            children,
        )?;
        Ok(Expansion { complete, choices })
    }
}

impl<K: LocalField, R: RingOf<K>> Siblings<K, R> {
    #[inline(always)]
    fn new(state: State<K, R>, variable: usize, split: &mut Split) -> Arc<Self> {
        Arc::new(Self { digits: state.digits_along(variable, split), state, variable })
    }

    #[inline]
    fn digits(&self) -> &[R::Elem] {
        self.digits.chosen.as_ref().unwrap_or(&self.state.problem.digits)
    }

    /// Adds the children along this and the `further` coordinates until there are `end` nodes, and says whether
    /// that was all of them.
    fn add_children(
        self: Arc<Self>,
        further: &[usize],
        parent: &ExpressionNode<K>,
        end: usize,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<bool> {
        let (problem, axes) = (&self.state.problem, &self.state.place.axes);
        // With every other coordinate frozen, the frozen child would be just this polydisc again.
        let freezes = (!problem.monotone || split.cover == Cover::Everything)
            && axes.iter().filter(|&&axis| axis != Axis::Frozen).count() > 1;
        let count = self.digits().len() + usize::from(freezes);
        if let [next, further @ ..] = further {
            let mut complete = self.digits.complete;
            for child in 0..count as u32 {
                if children.len() >= end {
                    return Ok(false);
                }
                complete &= Self::new(self.state(child)?, *next, split)
                    .add_children(further, parent, end, split, children)?;
            }
            return Ok(complete);
        }
        let allowed = count.min(end - children.len());
        let depth = parent.depth + 1;
        if split.degree == 1 && !freezes && self.changes_nothing() {
            for child in 0..allowed {
                children.push(ExpressionNode::new(self.clone(), child as u32, depth, parent.score)?);
            }
        } else {
            let mut tally = Tally::new(&problem.outer, allowed, *self.state.settled_total());
            self.evaluate(allowed, &mut tally)?;
            tally.share_out();
            for child in 0..allowed {
                children.push(ExpressionNode::new(self.clone(), child as u32, depth, tally.score(child))?);
            }
        }
        Ok(allowed == count && self.digits.complete)
    }

    #[inline]
    fn toward(&self, child: u32) -> Advance<'_, K, R> {
        let (problem, variable) = (&self.state.problem, self.variable);
        self.state.toward(self.digits().get(child as usize).map_or(Move::Freeze(variable), |digit| {
            Move::Narrow(Substitution::along(variable, digit.clone(), problem.uniformiser.clone()))
        }))
    }

    #[inline(always)]
    fn state(&self, child: u32) -> Result<State<K, R>> {
        if child == ITSELF { State::root(&self.state.problem) } else { self.toward(child).state() }
    }

    fn inspect<T>(&self, child: u32, look: impl FnOnce(&State<K, R>) -> T) -> T {
        if child == ITSELF {
            return look(&self.state);
        }
        look(&self.state(child).expect("the child has been evaluated before"))
    }

    /// Whether every reduction with this variable in it is affine in another too, so that each digit leaves every
    /// status as it is.
    #[inline]
    fn changes_nothing(&self) -> bool {
        let problem = &self.state.problem;
        self.state.open().all(|(open, form)| {
            let support = &problem.terms[open.term as usize].support;
            open.reduction == Reduction::Affine
                || !open.reduction.involves(&problem.ring, support, form, self.variable)
        })
    }

    /// Evaluates the first `count` children together.
    #[inline]
    fn evaluate<'a>(&'a self, count: usize, tally: &mut Tally<'a>) -> Result<()> {
        if let [only] = self.state.blocks() {
            return self.add_block(only, count, tally);
        }
        let of_block = |block: &Block<R::Elem>| {
            let mut tally = Tally::new(&self.state.problem.outer, count, Score::default());
            self.add_block(block, count, &mut tally).map(|()| tally)
        };
        let parts = map_blocks(self.state.blocks(), self.state.is_heavy(), of_block);
        parts.into_iter().try_for_each(|part| part.map(|part| tally.merge(part)))
    }

    /// The child at the root of `slope·u + constant`. The digits rise, but for the last.
    fn child_at_root(&self, slope: &R::Elem, constant: &R::Elem) -> Option<usize> {
        let (ring, (last, rising)) = (&self.state.problem.ring, self.digits().split_last()?);
        let number = |digit: &R::Elem| ring.residues().number(&ring.residue(digit));
        let root = ring.residues().number(&self.state.problem.root_of(slope, constant));
        rising
            .binary_search_by_key(&root, number)
            .ok()
            .or_else(|| (number(last) == root).then_some(rising.len()))
    }

    fn add_block(&self, block: &Block<R::Elem>, count: usize, tally: &mut Tally<'_>) -> Result<()> {
        let (problem, variable) = (&*self.state.problem, self.variable);
        let (ring, digits, mut scratch) = (&problem.ring, self.digits(), Vec::new());
        for open in &block.open {
            let (number, form, status) = (open.term as usize, block.form(open), open.status());
            let (term, settled) = (&problem.terms[number], Status { settled: true, ..status });
            // An affine reduction says what becomes of the term without any arithmetic on its form.
            let (usual, exception) = match open.reduction {
                _ if !open.reduction.involves(ring, &term.support, form, variable) => (status, None),
                Reduction::Affine => (status, (count > digits.len()).then_some((digits.len(), settled))),
                Reduction::Lone if term.is_exact() => {
                    let (slope, constant) = (&form[1 + variable], &form[0]);
                    let root = if digits.len() <= FEW_DIGITS {
                        digits.iter().position(|digit| !ring.is_unit(&ring.mul_add(slope, digit, constant)))
                    } else {
                        self.child_at_root(slope, constant)
                    };
                    (settled, root.map(|root| (root, Status { order: status.order + 1, ..status })))
                }
                _ => {
                    for child in 0..count {
                        form.clone_into(&mut scratch);
                        let (level, reduction) = self.toward(child as u32).term(open, &mut scratch)?;
                        tally.add(
                            child,
                            number,
                            Status { order: level.order, settled: reduction == Reduction::Settled },
                        );
                    }
                    continue;
                }
            };
            tally.add_to_all(number, usual, exception);
        }
        Ok(())
    }
}

impl<K: LocalField, R: RingOf<K>> Source<K> for Siblings<K, R> {
    fn whole(&self) -> &dyn Whole<K> {
        &*self.state.problem
    }

    fn polydisc(&self, child: u32) -> Polydisc<K> {
        let problem = &self.state.problem;
        if child == ITSELF {
            problem.polydisc(&problem.start)
        } else {
            problem.polydisc(self.toward(child).cell())
        }
    }

    fn value(&self, child: u32) -> Value {
        self.state.problem.outer.value(&self.inspect(child, State::statuses))
    }

    fn bound(&self, child: u32) -> Value {
        self.state.problem.outer.bound(&self.inspect(child, State::statuses))
    }

    fn bound_to_precision(&self, child: u32) -> Value {
        self.inspect(child, State::bound_to_precision)
    }

    fn expand(
        &self,
        node: &ExpressionNode<K>,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        let (state, depth) = (self.state(node.child)?, node.depth);
        match split.cover {
            _ if state.is_empty => Ok(Expansion { complete: true, choices: 1 }),
            Cover::Cells if state.allows_cells() => state.branch(&Listing::default(), depth, split, children),
            Cover::Cells => state.branch_as_polydisc(node, split, children),
            _ => state.expand(node, split, children),
        }
    }

    fn assist(
        &self,
        effort: usize,
        split: &mut Split,
        found: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Assistance<Bounds>> {
        self.state.assist(effort, split, found)
    }

    fn key(&self, child: u32) -> Option<u64> {
        Some(if child == ITSELF { self.state.place.key } else { self.toward(child).key() })
    }

    fn work(&self) -> usize {
        self.state.cost()
    }
}
