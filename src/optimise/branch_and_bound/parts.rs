//! Searching the parts of a sum side by side, so that their costs add and do not multiply.
//!
//! The parts only supply the whole search with polydiscs and a lower bound. It judges those by its own tolerance,
//! so no proof rests on how that is shared out.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::ControlFlow;

use crate::arith::Rational;
use crate::objective::{Node, Real, Value};
use crate::optimise::{Context, Optimiser, Search, StopReason};

pub struct Parts<N: Node, M> {
    /// In the order of their turns.
    open: VecDeque<Search<'static, N, M>>,
    /// The best of each that has finished.
    finished: Vec<N>,
    /// The sum of their lower bounds.
    lower_bound: Value,
    /// The same for the polydiscs whose radii stop at the precision.
    bound_to_precision: Value,
    /// Whether the whole search has yet to see the best of some part.
    improved: bool,
    /// The turns left until it does.
    turns: usize,
}

fn lower_bound<N: Node, M: Optimiser<N>>(part: &Search<N, M>) -> Value {
    part.progress().lower_bound().unwrap_or_else(|| Value::infinite(-1.0))
}

/// A part that is proved counts with its value, so that rounding errors do not pile up.
fn bound_to_precision<N: Node, M: Optimiser<N>>(part: &Search<N, M>) -> Value {
    match part.progress().bound_to_precision() {
        Some(bound) if part.context().is_proved_by(&bound) => part.progress().value(),
        bound => bound.unwrap_or_else(|| Value::infinite(-1.0)),
    }
}

impl<N: Node, M: Optimiser<N> + Default> Parts<N, M> {
    /// Searches from the roots of some parts, each of at most so many evaluations, if the budget allows for starting them.
    pub fn new(roots: Vec<N>, most: u64, whole: &mut Context<N>) -> Option<Self> {
        let (count, mut open) = (roots.len(), VecDeque::new());
        // Infinite parts need not add up.
        let is_finite = |root: &N| {
            root.estimate().is_finite() && root.bound_estimate().is_some_and(|bound| bound.is_finite())
        };
        (count > 1 && whole.remaining() > 2 * count as u64 && roots.iter().all(is_finite)).then_some(())?;
        let mut tolerances =
            if whole.has_tolerance() { shares(&whole.tolerance(), &roots) } else { Vec::new() }.into_iter();
        for root in roots {
            whole.in_time().continue_value()?;
            let guess = root.combine(&[whole.best()])?;
            let part = Search::nested(M::default(), root, Some(&guess), whole)?
                .evaluations(most)
                .memory(whole.memory() / count);
            open.push_back(tolerances.next().into_iter().fold(part, Search::tolerance));
        }
        let (lower_bound, bound_to_precision) = (Value::zero(), Value::zero());
        Some(Self {
            open,
            finished: Vec::new(),
            lower_bound,
            bound_to_precision,
            improved: true,
            turns: count,
        })
    }

    pub fn lower_bound(&self) -> Value {
        self.open
            .iter()
            .fold(self.lower_bound.clone(), |sum, part| sum.plus(&lower_bound(part)))
            .rounded_down()
    }

    pub fn bound_to_precision(&self) -> Value {
        self.open
            .iter()
            .fold(self.bound_to_precision.clone(), |sum, part| sum.plus(&bound_to_precision(part)))
    }

    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Gives the next part its turn. `None` if there is none or an evaluation fails, which is for the whole search
    /// to meet and report.
    pub fn step(&mut self, whole: &mut Context<N>) -> Option<ControlFlow<StopReason>> {
        let mut part = self.open.pop_front()?;
        let improvements = part.context().history().len();
        let mut stop = part.step_within(whole).break_value();
        self.improved |= part.context().history().len() > improvements;
        match stop {
            Some(StopReason::Failed) => return None,
            Some(StopReason::Optimal | StopReason::Converged | StopReason::Memory) => {
                self.finish(&part);
                stop = None;
            }
            Some(StopReason::Evaluations) if whole.remaining() > 1 => {
                self.finish(&part);
                stop = None;
            }
            _ => self.open.push_back(part),
        }
        self.turns -= 1;
        if self.turns == 0 || stop.is_some() {
            self.turns = self.open.len();
            if take(&mut self.improved) {
                let open = self.open.iter().map(|part| part.context().best());
                let all = Vec::from_iter([whole.best()].into_iter().chain(&self.finished).chain(open));
                stop = stop.or(whole.offer(&whole.root().combine(&all)?).break_value());
            }
        }
        Some(stop.map_or(ControlFlow::Continue(()), ControlFlow::Break))
    }

    /// Records a part's result, and passes on the memory and the tolerance that it has no more use for.
    fn finish(&mut self, part: &Search<N, M>) {
        let (context, bound) = (part.context(), lower_bound(part));
        self.finished.push(context.best().clone());
        self.lower_bound = self.lower_bound.plus(&bound);
        if !context.has_tolerance() {
            self.bound_to_precision = self.bound_to_precision.plus(&bound_to_precision(part));
        }
        let Some(next) = self.open.pop_front() else { return };
        let spare = context.tolerance().minus(&context.best_value().minus(&bound));
        // Floats keep some back for the rounding errors of the sum.
        let spare = if spare.exact().is_some() { spare } else { spare.times(&(Rational::ONE / 2).into()) };
        let wider =
            (context.has_tolerance() && spare > 0.into()).then(|| next.context().tolerance().plus(&spare));
        let memory = next.context().memory() + context.memory();
        self.open.push_front(wider.into_iter().fold(next.memory(memory), Search::tolerance));
    }
}

/// A tolerance in proportion to what the precision allows each part, or else in equal shares.
fn shares<N: Node>(tolerance: &Value, roots: &[N]) -> Vec<Value> {
    let mut weights: Vec<_> = roots.iter().map(N::resolution).collect();
    let mut total = weights.iter().fold(Value::zero(), |sum, weight| sum.plus(weight));
    if !(total > 0.into() && total.estimate().is_finite()) {
        weights.fill(1.into());
        total = weights.len().into();
    }
    let scale = tolerance.times(&total.pow(&(-1).into()));
    weights.iter().map(|weight| weight.times(&scale)).collect()
}
