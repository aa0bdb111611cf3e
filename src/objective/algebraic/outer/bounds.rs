//! The thorough path: exact values and bounds, ranges, and whether the constraints hold.

use super::Outer;
use crate::arith::Rational;
use crate::objective::algebraic::conditions::Condition;
use crate::objective::algebraic::score::Status;
use crate::objective::{Estimate, Fold, Formula, Interval, Jet, Kinks, Real, Relation, Value};

impl Outer {
    /// Whether a condition holds everywhere or nowhere, if the least and the greatest order of each term decide that.
    pub fn verdict(&self, condition: &Condition, orders: &dyn Fn(usize) -> (i64, i64)) -> Option<bool> {
        let estimate = |order| self.tabulated(&self.identity, order).value;
        let range =
            |&term: &usize| Interval { least: estimate(orders(term).1), most: estimate(orders(term).0) };
        let excess = condition.excess.range(&range);
        if excess.least.sign().is_some() && excess.most.sign().is_some() {
            return condition.relation.on(&excess);
        }
        condition.relation.on(&condition.excess.range(&|&term| self.between(orders(term))))
    }

    /// The same for all the conditions together.
    pub fn feasibility(&self, orders: &dyn Fn(usize) -> (i64, i64)) -> Option<bool> {
        Relation::all(self.conditions.iter().map(|condition| self.verdict(condition, orders)))
    }

    fn between(&self, orders: (i64, i64)) -> Interval<Value> {
        match self.norm::<Value>(orders.0) {
            most if orders.0 == orders.1 => Interval::point(most),
            most => Interval { least: self.norm(orders.1), most },
        }
    }

    /// The exact value, given the status of each term.
    pub fn value(&self, statuses: &[Status]) -> Value {
        if self.feasibility(&|term| (statuses[term].order, statuses[term].order)) != Some(true) {
            return Value::infinite(1.0);
        }
        let (summands, others) = statuses.split_at(self.summands.len());
        let rest = self.compound.value(&|&i| self.norm(others[i].order));
        self.total(summands.iter().map(|status| status.order), rest, |shape, order| {
            shape.value(&|()| self.norm(order))
        })
    }

    /// The exact lower bound, given the status of each term.
    pub fn bound(&self, statuses: &[Status]) -> Value {
        self.bound_between(&statuses.iter().map(Status::orders).collect::<Vec<_>>())
    }

    /// The exact lower bound, given the least and the greatest order of each term.
    pub fn bound_between(&self, orders: &[(i64, i64)]) -> Value {
        if self.feasibility(&|term| orders[term]) == Some(false) {
            return Value::infinite(1.0);
        }
        let range = |orders| self.between(orders);
        let (summands, others) = orders.split_at(self.summands.len());
        let rest = self.compound.range(&|&i| range(others[i])).least;
        self.total(summands.iter().copied(), rest, |shape, orders| shape.range(&|()| range(orders)).least)
            .rounded_down()
    }

    /// The range of the value, given that of each term's norm.
    pub fn range<R: Real>(&self, norm: &impl Fn(usize) -> Interval<R>) -> Interval<R> {
        let rest = self.compound.range(&|i| norm(self.summands.len() + i));
        self.sum(rest, |term, shape| Some(shape.range(&|()| norm(term))))
    }

    /// The range of the slope, given the ranges of each term's norm and of its slope, and which of them move at all.
    pub fn slope(
        &self,
        norm: &impl Fn(usize) -> Jet<Estimate>,
        moves: impl Fn(usize) -> bool,
    ) -> Interval<Estimate> {
        let rest = self.compound.jet(&|i| norm(self.summands.len() + i), Kinks::Both).slope;
        self.sum(rest, |term, shape| moves(term).then(|| shape.jet(&|()| norm(term), Kinks::Both).slope))
    }

    /// `rest + Σ weight·of(term, shape)` over the summands for which that is something.
    fn sum<R: Real>(
        &self,
        rest: Interval<R>,
        of: impl Fn(usize, &Formula<()>) -> Option<Interval<R>>,
    ) -> Interval<R> {
        self.summands.iter().enumerate().fold(rest, |sum, (term, summand)| {
            let Some(mut share) = of(term, &self.shapes[summand.shape].formula) else { return sum };
            if summand.factor.is_some() {
                let weight = R::rational(&summand.weight);
                share = Interval { least: share.least.times(&weight), most: share.most.times(&weight) };
            }
            sum.fold(Fold::Sum, &share)
        })
    }

    /// How far the value can move, given for each term its order on the start and the order that it must reach
    /// before it can change.
    pub fn movement<R: Real>(&self, orders: &[(i64, i64)]) -> R {
        let range = |orders: (i64, i64)| Interval::up_to(self.norm::<R>(orders.0));
        let (summands, others) = orders.split_at(self.summands.len());
        let rest = self.compound.movement(&|&i| range(others[i]), &|&i| self.norm(others[i].1));
        let moved =
            |shape: &Formula<()>, orders| shape.movement(&|()| range(orders), &|()| self.norm(orders.1));
        self.total(summands.iter().copied(), rest, moved)
    }

    /// `rest + Σ weight·of(shape, key)` over the summands. Those alike in shape and key are worked out once.
    fn total<K: Ord + Copy, R: Real>(
        &self,
        keys: impl Iterator<Item = K>,
        rest: R,
        of: impl Fn(&Formula<()>, K) -> R,
    ) -> R {
        let mut keyed: Vec<_> =
            self.summands.iter().zip(keys).map(|(s, key)| ((s.shape, key), &s.weight)).collect();
        keyed.sort_unstable_by_key(|entry| entry.0);
        keyed.chunk_by(|a, b| a.0 == b.0).fold(rest, |sum, alike| {
            let weight =
                alike.chunk_by(|a, b| a.1 == b.1).fold(Rational::ZERO, |weight, equal| match equal {
                    [only] => weight + only.1,
                    _ => weight + equal[0].1 * &Rational::from(equal.len() as u64),
                });
            let (shape, key) = alike[0].0;
            sum.plus(&of(&self.shapes[shape].formula, key).times(&R::rational(&weight)))
        })
    }
}
