//! Polydiscs and points that are evaluated on their own, from the exact input.

use std::sync::Arc;

use super::node::{ExpressionNode, Source, Whole};
use super::problem::{Problem, RingOf, Term};
use super::score::{Score, Status};
use crate::cell::Cell;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Estimate, Real, Value};
use crate::space::Polydisc;

/// A point, or a tiny polydisc around a proved solution, with the orders of the terms there.
pub type Witness<K> = (Cell<<K as LocalField>::Element>, Vec<Status>);

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// A term's status on a polydisc that has no children, if the digits of its coefficients fix that.
    pub fn status_on(&self, term: &Term<K>, cell: &Cell<K::Element>) -> Result<Status> {
        let order = self.order_on(term, cell);
        self.check_noise(term, cell, order).map(|()| Status { order, settled: true })
    }
}

/// A polydisc that was evaluated on its own. It is in the region of some other node, so its own region is empty.
pub struct Found<K: LocalField, R: RingOf<K>> {
    problem: Arc<Problem<K, R>>,
    cell: Cell<K::Element>,
    statuses: Vec<Status>,
}

impl<K: LocalField, R: RingOf<K>> Found<K, R> {
    /// Its node, as a child of one at this depth.
    pub fn node(
        problem: &Arc<Problem<K, R>>,
        (cell, statuses): Witness<K>,
        depth: u32,
    ) -> Result<ExpressionNode<K>> {
        let score = Score { bound: Estimate::infinite(1.0), ..problem.score(&statuses) };
        ExpressionNode::new(Arc::new(Self { problem: problem.clone(), cell, statuses }), 0, depth + 1, score)
    }
}

impl<K: LocalField, R: RingOf<K>> Source<K> for Found<K, R> {
    fn whole(&self) -> &dyn Whole<K> {
        &*self.problem
    }

    fn polydisc(&self, _: u32) -> Polydisc<K> {
        self.problem.polydisc(&self.cell)
    }

    fn value(&self, _: u32) -> Value {
        self.problem.outer.value(&self.statuses)
    }
}
