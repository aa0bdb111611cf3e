//! The nodes of the certified search, each with a state of its own.

use std::sync::Arc;

use super::advance::Move;
use super::found::Witness;
use super::node::{Bounds, ExpressionNode, Source, Whole};
use super::problem::RingOf;
use super::score::Score;
use super::state::State;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Assistance, Cover, Estimate, Expansion, Real, Split, Value};
use crate::space::Polydisc;

/// How far the listing of a cell's cheapest digits has come.
#[derive(Clone, Default)]
pub struct Listing {
    /// The numbers of the digits that other nodes stand for.
    pub listed: Vec<u64>,
    /// Other nodes stand for the polydiscs in which an earlier coordinate is frozen too.
    pub first_to_freeze: usize,
}

pub struct Part<K: LocalField, R: RingOf<K>> {
    state: State<K, R>,
    listing: Listing,
    /// A cell that is no polydisc has a bound and no value.
    is_polydisc: bool,
    /// A bound above the state's, for the digits that are not listed.
    bound: Option<Estimate>,
    /// A point that gives the cell a value.
    witness: Option<Box<Witness<K>>>,
}

impl<K: LocalField, R: RingOf<K>> Part<K, R> {
    pub fn node(
        state: State<K, R>,
        listing: Listing,
        is_polydisc: bool,
        bound: Option<Estimate>,
        depth: u32,
    ) -> Result<ExpressionNode<K>> {
        let mut score = state.score();
        score.bound = bound.unwrap_or(score.bound);
        if !is_polydisc {
            score.value = Estimate::infinite(1.0);
        }
        ExpressionNode::new(
            Arc::new(Self { state, listing, is_polydisc, bound, witness: None }),
            0,
            depth,
            score,
        )
    }

    /// A cell with no value, unless only points count and the optimiser is one that goes by values.
    pub fn cell(state: State<K, R>, split: &mut Split, depth: u32) -> Result<ExpressionNode<K>> {
        let needs_value = state.problem.points.is_some() && split.cover != Cover::Cells;
        let witness = needs_value.then(|| state.witness(split)).flatten();
        Self::witnessed(state, witness, depth)
    }

    /// The root of a search of points, which has the value at its centre.
    pub fn root(state: State<K, R>) -> Result<ExpressionNode<K>> {
        let centre =
            state.problem.witness_at(state.problem.start.0.iter().map(|row| row.offset.clone()).collect());
        Self::witnessed(state, centre, 0)
    }

    fn witnessed(state: State<K, R>, witness: Option<Witness<K>>, depth: u32) -> Result<ExpressionNode<K>> {
        let Some(witness) = witness else { return Self::node(state, Listing::default(), false, None, depth) };
        let score = Score { bound: state.score().bound, ..state.problem.score(&witness.1) };
        let (listing, witness) = (Listing::default(), Some(Box::new(witness)));
        ExpressionNode::new(
            Arc::new(Self { state, listing, is_polydisc: false, bound: None, witness }),
            0,
            depth,
            score,
        )
    }
}

impl<K: LocalField, R: RingOf<K>> Source<K> for Part<K, R> {
    fn whole(&self) -> &dyn Whole<K> {
        &*self.state.problem
    }

    fn polydisc(&self, _: u32) -> Polydisc<K> {
        self.state
            .problem
            .polydisc(&self.witness.as_ref().map_or_else(|| self.state.cell(), |witness| witness.0.clone()))
    }

    fn value(&self, _: u32) -> Value {
        if let Some(witness) = &self.witness {
            self.state.problem.outer.value(&witness.1)
        } else if self.is_polydisc {
            self.state.problem.outer.value(&self.state.statuses())
        } else {
            Value::infinite(1.0)
        }
    }

    fn bound(&self, _: u32) -> Value {
        self.bound.map_or_else(|| self.state.problem.outer.bound(&self.state.statuses()), Estimate::floor)
    }

    fn bound_to_precision(&self, _: u32) -> Value {
        self.bound.map_or_else(|| self.state.bound_to_precision(), Estimate::floor)
    }

    fn expand(
        &self,
        node: &ExpressionNode<K>,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        if self.state.allows_cells() {
            return self.state.branch(&self.listing, node.depth, split, children);
        }
        self.state.toward(Move::Stay).state()?.branch_as_polydisc(node, split, children)
    }

    fn assist(
        &self,
        effort: usize,
        split: &mut Split,
        found: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Assistance<Bounds>> {
        self.state.assist(effort, split, found)
    }

    fn work(&self) -> usize {
        4 * self.state.cost()
    }
}
