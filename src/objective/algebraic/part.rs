//! The nodes of the certified search, each with a state of its own.

use std::sync::Arc;

use super::advance::Move;
use super::node::{ExpressionNode, Source, Whole};
use super::problem::RingOf;
use super::state::State;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Estimate, Expansion, Real, Split, Value};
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
        ExpressionNode::new(Arc::new(Self { state, listing, is_polydisc, bound }), 0, depth, score)
    }
}

impl<K: LocalField, R: RingOf<K>> Source<K> for Part<K, R> {
    fn whole(&self) -> &dyn Whole<K> {
        &*self.state.problem
    }

    fn polydisc(&self, _: u32) -> Polydisc<K> {
        self.state.problem.polydisc(&self.state.cell())
    }

    fn value(&self, _: u32) -> Value {
        if self.is_polydisc {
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

    fn work(&self) -> usize {
        4 * self.state.cost()
    }
}
