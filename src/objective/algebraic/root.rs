//! Where searches on an expression start: the whole, its independent parts, and finer searches inside a polydisc.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::node::ExpressionNode;
use super::problem::{Problem, RingOf};
use super::radial;
use super::state::State;
use crate::arith::Truncated;
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::objective::{Expression, Node, Objective};
use crate::space::{Polydisc, Polydiscs};

/// A word with fewer digits than this would have to be filled again from the exact input at nearly every step.
const FEWEST_WORD_DIGITS: u32 = 4;

/// The digits of a form when a word will not do.
const WIDE_DIGITS: u32 = 8;

impl<K: LocalField> Objective<Polydiscs<K>> for Expression {
    type Error = Error;
    type Node<'a> = ExpressionNode<K>;

    fn root(&self, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
        precompiled!(root, fn(&Expression, &Polydiscs<K>) -> Result<ExpressionNode<K>>)(self, space)
    }
}

fn root<K: LocalField>(expression: &Expression, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
    fn over<K: LocalField>(
        expression: &Expression,
        space: &Polydiscs<K>,
        ring: impl RingOf<K>,
    ) -> Result<ExpressionNode<K>> {
        State::root(&Arc::new(Problem::new(expression, space, ring)?))?.into_root()
    }
    // A monotone objective is least at points, so the edges between vertices hold nothing better.
    if space.real_radii && !expression.is_monotone() {
        return radial::root(expression, space);
    }
    let field = space.start.field();
    match field.word().filter(|word| word.digits() >= FEWEST_WORD_DIGITS) {
        Some(word) => over(expression, space, word.clone()),
        None => over(expression, space, field.wide(WIDE_DIGITS)),
    }
}

impl<K: LocalField> ExpressionNode<K> {
    /// See [`Node::separate`].
    pub(super) fn parts(&self) -> Option<Vec<Self>> {
        let (objective, space) = self.setting();
        let (field, discs) = (space.start.field(), space.start.discs());
        let part = |(objective, coordinates): (Expression, Vec<usize>)| {
            let start = Polydisc::of(field, coordinates.iter().map(|&i| discs[i].clone()));
            root(&objective, &Polydiscs { start, ..*space }).ok()
        };
        objective.separate(field)?.into_iter().map(part).collect()
    }

    /// See [`Node::refine`]. It doubles the digits.
    pub(super) fn finer(&self, best: &Self) -> Option<Self> {
        let ((objective, space), start) = (self.setting(), best.polydisc());
        let finite = |digits: &Valuation| digits.steps(1);
        let digits = start.digits().iter().filter_map(finite).max()?.max(space.precision);
        // No norm falls further than its degree times the digits that the radii shrink by.
        let widest = space.start.digits().iter().filter_map(finite).min()?.min(0);
        (digits < i64::from(objective.degree()).saturating_mul(space.precision - widest)).then_some(())?;
        start.field().check_digits(2.0 * digits as f64).ok()?;
        root(objective, &Polydiscs { start, precision: 2 * digits, ..*space }).ok()
    }

    /// See [`Node::combine`]. Coordinates are matched by their names.
    pub(super) fn joined(&self, nodes: &[&Self]) -> Option<Self> {
        let field = self.setting().1.start.field();
        let names = |node: &Self| node.setting().0.coordinates(field);
        let mut discs = FxHashMap::default();
        nodes
            .iter()
            .for_each(|node| discs.extend(names(node).into_iter().zip(node.polydisc().discs().to_vec())));
        let own = names(self).iter().map(|name| discs.remove(name)).collect::<Option<Vec<_>>>()?;
        self.evaluate(Polydisc::of(field, own)).ok()
    }
}
