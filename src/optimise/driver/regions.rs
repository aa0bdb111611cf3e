//! Every optimal region, not only one.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Context, Frontier, Optimiser, Outcome, Search, StopReason};
use crate::arith::Rational;
use crate::extension::precompiled;
use crate::field::{LocalField, Qp, Valuation};
use crate::objective::{Cover, Estimate, Expression, ExpressionNode, Node, Real, Value};
use crate::space::{Disc, Polydisc, Polydiscs};

/// Halving an edge this often places a radius as well as a float can.
const HALVINGS: u32 = 48;

/// The largest polydiscs whose values are within the tolerance of the best or, with no tolerance, as low as on any
/// polydisc with radii down to the precision. See [`Search::run_for_regions`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Regions<K: LocalField = Qp> {
    /// None of them lies inside another.
    pub polydiscs: Vec<Polydisc<K>>,
    /// Whether it is proved that every polydisc of the space with such a value lies inside one of them.
    pub complete: bool,
}

impl<K: LocalField, M: Optimiser<ExpressionNode<K>>> Search<'_, ExpressionNode<K>, M> {
    /// Runs the search, and then spends what is left of its budgets on listing up to `most` optimal regions.
    ///
    /// ```
    /// use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp};
    ///
    /// let objective: Expression = "|T^2 - 1|".parse()?;
    /// let space = Polydiscs::unit(&Qp::new(5)?, 1).precision(3);
    /// let (_, regions) = BranchAndBound::new().search(&space, &objective)?.run_for_regions(100);
    /// assert!(regions.complete);
    /// assert_eq!(format!("{:?}", regions.polydiscs), "[1 + O(5^3), 124 + O(5^3)]");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    pub fn run_for_regions(mut self, most: usize) -> (Outcome<Polydisc<K>>, Regions<K>) {
        while self.step().is_continue() {}
        let outcome = self.outcome();
        type Listed<K> = (Outcome<Polydisc<K>>, Regions<K>);
        let list = precompiled!(
            Context::regions,
            fn(&mut Context<ExpressionNode<K>>, Outcome<Polydisc<K>>, usize) -> Listed<K>
        );
        list(&mut self.context, outcome, most)
    }
}

impl<K: LocalField> Context<ExpressionNode<K>> {
    fn regions(&mut self, outcome: Outcome<Polydisc<K>>, most: usize) -> (Outcome<Polydisc<K>>, Regions<K>) {
        // Points make up no polydiscs of one value, so the best is all that is listed.
        if self.root().setting().1.points || !outcome.is_feasible {
            let polydiscs = outcome.feasible_best().into_iter().take(most).cloned().collect();
            let complete = outcome.stop == StopReason::Infeasible;
            return (outcome, Regions { polydiscs, complete });
        }
        let level = self.level(&outcome);
        let mut regions =
            Regions { polydiscs: Vec::new(), complete: level.is_proved && !self.root().omits_copies() };
        if outcome.failure.is_none() {
            regions.complete &= self.list(&level, most, &mut regions).is_some();
        }
        // Under a tolerance finer than the precision, the best may lie past every polydisc that was listed.
        if self.has_tolerance() && regions.polydiscs.len() < most {
            regions.add(outcome.best.clone());
        }
        let (objective, space) = self.root().setting();
        if space.real_radii {
            // Vertices show where all the regions are only on a line, and if shrinking never raises the value.
            let is_start = regions.polydiscs.contains(&space.start);
            regions.complete &= is_start || space.start.dimension() == 1 && objective.is_monotone();
            for mut polydisc in std::mem::take(&mut regions.polydiscs) {
                for i in (0..polydisc.dimension()).filter(|_| !is_start) {
                    regions.complete &= self.budget.has_time();
                    if self.budget.has_time() {
                        polydisc = level.grow(objective, space, polydisc, i);
                    }
                }
                regions.add(polydisc);
            }
        }
        let (evaluations, elapsed) = (self.evaluations, self.budget.elapsed());
        (Outcome { evaluations, elapsed, ..outcome }, regions)
    }

    /// With no tolerance, a best that is unproved or past the precision calls for a second search that stops there.
    fn level(&mut self, outcome: &Outcome<Polydisc<K>>) -> Level {
        let root = self.root().clone();
        let coarse = root.setting().1.coarsened(&outcome.best);
        if self.has_tolerance() || outcome.failure.is_some() || coarse == outcome.best && outcome.is_optimal()
        {
            return Level::new(self, outcome.is_optimal());
        }
        self.forget_best();
        let mut frontier = Frontier::new(root.clone());
        let mut flow = root.evaluate(coarse).map_or(ControlFlow::Continue(()), |node| self.offer(&node));
        // Nothing beats the value that was proved optimal, and the bounds have no need to show that again.
        let is_matched = |context: &Context<_>| outcome.is_optimal() && context.is_proved_by(&outcome.value);
        while flow.is_continue() && !is_matched(self) && self.can_improve(&root) && self.budget.has_time() {
            flow = frontier.step_by_bound(self, Cover::Minimum);
        }
        let bound = self.highest(root.bound_to_precision(), Some(frontier.bound_to_precision()));
        let is_proved = is_matched(self) || bound.is_some_and(|bound| self.is_proved_by(&bound));
        Level::new(self, is_proved)
    }

    /// Adds the largest vertices that the level admits. `None` if it stops early.
    fn list(&mut self, level: &Level, most: usize, regions: &mut Regions<K>) -> Option<()> {
        let (mut pending, has_tolerance) = (vec![self.root().clone()], self.has_tolerance());
        let may_hold_any = |node: &ExpressionNode<K>| {
            let bound = node.bound_estimate().unwrap_or_default();
            level.admits(bound, || node.bound().unwrap_or(level.value.clone()))
                && (has_tolerance || node.bound_to_precision().is_none_or(|bound| bound <= level.value))
        };
        while let Some(node) = pending.pop() {
            if node.is_feasible() && level.admits(node.estimate(), || node.value()) {
                regions.add(node.polydisc());
                if regions.polydiscs.len() > most {
                    regions.polydiscs.truncate(most);
                    return None;
                }
            } else if may_hold_any(&node) {
                self.budget.check()?;
                let first = pending.len();
                regions.complete &=
                    self.expand(&node, Cover::Everything, &mut pending).continue_value()?.complete;
                pending[first..].reverse();
            }
        }
        Some(())
    }
}

/// The highest value that counts as optimal.
struct Level {
    value: Value,
    estimate: Estimate,
    is_proved: bool,
}

impl Level {
    fn new<N: Node>(context: &Context<N>, is_proved: bool) -> Self {
        let value = context.best_value().plus(&context.tolerance());
        Self { estimate: value.estimate(), value, is_proved }
    }

    fn admits(&self, estimate: Estimate, exactly: impl FnOnce() -> Value) -> bool {
        estimate.compare(self.estimate).map_or_else(|| exactly() <= self.value, Ordering::is_le)
    }

    /// Moves one coordinate up its edge for as long as the value stays at the level.
    fn grow<K: LocalField>(
        &self,
        objective: &Expression,
        space: &Polydiscs<K>,
        from: Polydisc<K>,
        i: usize,
    ) -> Polydisc<K> {
        let (field, disc) = (from.field(), &from.discs()[i]);
        let top =
            disc.parent(field).map(|parent| parent.digits().max(space.start.discs()[i].digits()).clone());
        let Some((mut low, mut high)) =
            top.and_then(|top| top.to_rational()).zip(disc.digits().to_rational())
        else {
            return from;
        };
        let at = |digits: &Rational| {
            from.with_disc(i, Disc::canonical(field, disc.centre(), Valuation::from(digits.clone())))
        };
        let holds = |digits: &Rational| objective.value(&at(digits)).is_ok_and(|value| value <= self.value);
        if holds(&low) {
            return at(&low);
        }
        for _ in 0..HALVINGS {
            // Floats keep the digits short.
            let middle =
                Rational::from_f64(low.to_f64().midpoint(high.to_f64())).unwrap_or_else(|| high.clone());
            if holds(&middle) { high = middle } else { low = middle }
        }
        // A Newton polygon breaks at a fraction whose denominator is at most the degree.
        let nearest = |denominator: i64| {
            Rational::from((high.to_f64() * denominator as f64).round() as i64) / denominator
        };
        let mut breaks = (1..=i64::from(objective.degree()) * i64::from(field.ramification())).map(nearest);
        let exact = breaks.find(|digits| (digits - &high).to_f64().abs() < 1e-12 && holds(digits));
        at(&exact.unwrap_or(high))
    }
}

impl<K: LocalField> Regions<K> {
    fn add(&mut self, polydisc: Polydisc<K>) {
        if !self.polydiscs.iter().any(|region| region.contains(&polydisc)) {
            self.polydiscs.retain(|region| !polydisc.contains(region));
            self.polydiscs.push(polydisc);
        }
    }
}
