//! Searching the parts of a separable sum side by side, so that their costs add and do not multiply.
//!
//! The parts only supply the whole search with polydiscs and a lower bound. It judges those by its own tolerance,
//! so no proof rests on how that is shared out.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::ControlFlow;

use rand::{Rng, SeedableRng};

use super::deepening::Deepening;
use super::frontier::Frontier;
use super::{Context, StopReason};
use crate::arith::{Random, Rational};
use crate::budget::Budget;
use crate::field::LocalField;
use crate::objective::{Cover, Expression, ExpressionNode, Node, Objective, Real, Value};
use crate::space::{Polydisc, Polydiscs};

pub struct Parts<N: Node> {
    /// In the order of their turns.
    open: VecDeque<Part<N>>,
    /// The sum of the lower bounds of those that have finished.
    finished: Value,
    /// The same for the polydiscs whose radii stop at the precision.
    finished_to_precision: Value,
    /// The best polydiscs of the parts, put together.
    best: N::Polydisc,
    /// Whether the whole search has yet to see `best`.
    improved: bool,
    /// The turns left until it does.
    turns: usize,
}

struct Part<N: Node> {
    coordinates: Vec<usize>,
    context: Context<N>,
    frontier: Frontier<N>,
    deepening: Deepening,
}

impl<N: Node> Part<N> {
    fn lower_bound(&self) -> Value {
        self.context.lower_bound(Some(self.frontier.lower_bound())).unwrap_or_else(|| Value::infinite(-1.0))
    }

    fn bound_to_precision(&self) -> Value {
        match self.context.bound_to_precision(Some(self.frontier.bound_to_precision())) {
            Some(bound) if self.context.is_proved_by(&bound) => self.context.best_value().clone(),
            bound => bound.unwrap_or_else(|| Value::infinite(-1.0)),
        }
    }

    /// Takes over the memory and the tolerance that a finished part has no use for.
    fn inherit(&mut self, finished: &Context<N>, bound: &Value) {
        self.context.memory += finished.memory;
        let spare = finished.tolerance().minus(&finished.best_value().minus(bound));
        // Floats keep some back for the rounding errors of the sum.
        let spare = if spare.exact().is_some() { spare } else { spare.times(&(Rational::ONE / 2).into()) };
        if self.context.has_tolerance() && spare > 0.into() {
            self.context.set_tolerance(self.context.tolerance().plus(&spare));
        }
    }
}

impl<K: LocalField> Part<ExpressionNode<K>> {
    /// Starts from the best polydisc of the whole, in two evaluations. Infinite parts need not add up, so are refused.
    fn new(
        objective: &Expression,
        coordinates: Vec<usize>,
        space: &Polydiscs<K>,
        best: &Polydisc<K>,
    ) -> Option<Self> {
        let own = |all: &Polydisc<K>| {
            Polydisc::of(all.field(), coordinates.iter().map(|&i| all.discs()[i].clone()))
        };
        let root = objective.root(&Polydiscs { start: own(&space.start), ..*space }).ok()?;
        if !(root.estimate().is_finite() && root.bound_estimate()?.is_finite()) {
            return None;
        }
        let mut context = Context::new(root.clone(), Budget::unlimited(), 0);
        context.cover = Cover::Cells;
        context.offer(root.evaluate(own(best))).continue_value()?;
        Some(Self { coordinates, context, frontier: Frontier::new(root), deepening: Deepening::default() })
    }

    /// Takes a step on the budget of the whole, but for one evaluation to put the parts together.
    fn step(&mut self, whole: &mut Context<ExpressionNode<K>>) -> ControlFlow<StopReason> {
        let (frontier, deepening) = (&mut self.frontier, &mut self.deepening);
        whole.lend(&mut self.context, u64::MAX, |context| deepening.step(frontier, context))
    }

    fn write_best(&self, all: &mut Polydisc<K>) {
        let mut discs = all.discs().to_vec();
        for (&i, disc) in self.coordinates.iter().zip(self.context.best().polydisc().discs()) {
            discs[i] = disc.clone();
        }
        *all = Polydisc::of(all.field(), discs);
    }
}

impl<N: Node> Parts<N> {
    pub fn lower_bound(&self) -> Value {
        self.open.iter().fold(self.finished.clone(), |sum, part| sum.plus(&part.lower_bound())).rounded_down()
    }

    pub fn bound_to_precision(&self) -> Value {
        self.open
            .iter()
            .fold(self.finished_to_precision.clone(), |sum, part| sum.plus(&part.bound_to_precision()))
    }

    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }
}

impl<K: LocalField> Parts<ExpressionNode<K>> {
    /// The parts of a search's objective, if it has several and the budget allows for starting them.
    pub fn of(whole: &mut Context<ExpressionNode<K>>) -> Option<Self> {
        let (root, mut best) = (whole.root().clone(), whole.best().polydisc());
        let (objective, space) = root.setting();
        let summands = objective.separate(best.field())?;
        let count = summands.len();
        if whole.remaining() <= 2 * count as u64 {
            return None;
        }
        let mut open = VecDeque::with_capacity(count);
        for (objective, coordinates) in summands {
            whole.in_time().continue_value()?;
            let mut part = Part::new(&objective, coordinates, space, &best)?;
            whole.evaluations += part.context.evaluations;
            part.context.memory = whole.memory / count;
            part.context.rng = Random::seed_from_u64(whole.rng.next_u64());
            open.push_back(part);
        }
        if whole.has_tolerance() {
            // It is shared in proportion to what the precision allows each part, or else equally.
            let mut weights: Vec<_> =
                open.iter().map(|part| part.context.root().exact_resolution()).collect();
            let sum = |weights: &[Value]| weights.iter().fold(Value::zero(), |sum, weight| sum.plus(weight));
            if !(sum(&weights) > 0.into() && sum(&weights).estimate().is_finite()) {
                weights.fill(1.into());
            }
            let scale = whole.tolerance().times(&sum(&weights).pow(&(-1).into()));
            open.iter_mut()
                .zip(weights)
                .for_each(|(part, weight)| part.context.set_tolerance(weight.times(&scale)));
        }
        open.iter().for_each(|part| part.write_best(&mut best));
        Some(Self {
            open,
            finished: Value::zero(),
            finished_to_precision: Value::zero(),
            best,
            improved: true,
            turns: count,
        })
    }

    /// Gives the next part its turn. `None` if there is none or an evaluation fails, which is for the whole search
    /// to meet and report.
    pub fn step(&mut self, whole: &mut Context<ExpressionNode<K>>) -> Option<ControlFlow<StopReason>> {
        let mut part = self.open.pop_front()?;
        let improvements = part.context.history.len();
        let mut stop = part.step(whole).break_value();
        if part.context.history.len() > improvements {
            part.write_best(&mut self.best);
            self.improved = true;
            stop = stop.or((!part.context.can_improve(part.context.root())).then_some(StopReason::Optimal));
        }
        match stop {
            Some(StopReason::Failed) => return None,
            Some(StopReason::Optimal | StopReason::Converged | StopReason::Memory) => {
                let bound = part.lower_bound();
                self.open.iter_mut().take(1).for_each(|next| next.inherit(&part.context, &bound));
                if !whole.has_tolerance() {
                    self.finished_to_precision = self.finished_to_precision.plus(&part.bound_to_precision());
                }
                (self.finished, stop) = (self.finished.plus(&bound), None);
            }
            _ => self.open.push_back(part),
        }
        self.turns -= 1;
        if self.turns == 0 || stop.is_some() {
            self.turns = self.open.len();
            if take(&mut self.improved) {
                let node = whole.root().evaluate(self.best.clone()).ok()?;
                stop = stop.or(whole.offer(Ok(node)).break_value());
            }
        }
        let bound = || if whole.has_tolerance() { self.lower_bound() } else { self.bound_to_precision() };
        if !self.are_open() && whole.is_proved_by(&bound()) {
            stop = Some(StopReason::Optimal);
        }
        Some(stop.map_or(ControlFlow::Continue(()), ControlFlow::Break))
    }
}
