//! The driver: budgets, cancellation, observers and the outcome.

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use rand::SeedableRng;

use super::{Context, Optimiser, Outcome, StopReason};
use crate::arith::Random;
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::Error;
use crate::field::LocalField;
use crate::objective::{Estimate, ExpressionNode, Node, Objective, Value};
use crate::space::{Polydisc, PolydiscSpace};

const DEFAULT_EVALUATIONS: u64 = 1_000_000;
const DEFAULT_MEMORY: usize = 128 << 20;

/// Reading the time costs a tenth of a quick step, so while steps are quick it is read only every few.
#[derive(Default)]
struct Clock {
    last: Duration,
    skips: u32,
}

impl Clock {
    const SKIPS: u32 = 7;
    const QUICK: Duration = Duration::from_micros(50);

    /// Whether the time limit is seen to have passed.
    fn is_late(&mut self, budget: &Budget) -> bool {
        let Some(limit) = budget.limits.time else { return false };
        if self.skips > 0 {
            self.skips -= 1;
        } else {
            let now = budget.elapsed();
            let quick = !self.last.is_zero() && now - self.last < Self::QUICK;
            (self.last, self.skips) = (now, if quick { Self::SKIPS } else { 0 });
        }
        self.last >= limit
    }
}

type Observer<'a, N> = Box<dyn FnMut(&Progress<'_, N>) + Send + 'a>;

/// A search that is ready to [`run`](Self::run), or to take one [`step`](Self::step) at a time. Make one with
/// [`Optimiser::search`].
///
/// By default the seed is 0, the memory budget is 128 MiB, and, unless there is a time limit, the budget is a
/// million evaluations.
///
/// ```
/// use polydisc::{Expression, Mcts, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|x^2 + y^2 - 3| + |x - y + 5|".parse()?;
/// let space = Polydiscs::unit(&Qp::new(7)?, 2);
/// let mut steps = 0;
/// let search = Mcts::new().search(&space, &objective)?;
/// let outcome = search.seed(7).evaluations(500).observe(|_| steps += 1).run();
/// assert!(outcome.evaluations <= 500 && steps > 0);
/// # Ok::<(), polydisc::Error>(())
/// ```
pub struct Search<'a, N: Node, M> {
    optimiser: M,
    pub(super) context: Context<N>,
    clock: Clock,
    observers: Vec<Observer<'a, N>>,
    /// The improvements that had been made when the best was last held against the root's bound.
    checked: usize,
    stop: Option<StopReason>,
}

/// A view of a search between steps.
pub struct Progress<'a, N: Node> {
    optimiser: &'a dyn Optimiser<N>,
    context: &'a Context<N>,
}

impl<'a, N: Node, M: Optimiser<N>> Search<'a, N, M> {
    pub(super) fn new<S, O>(mut optimiser: M, space: &'a S, objective: &'a O) -> Result<Self, N::Error>
    where
        S: PolydiscSpace,
        O: Objective<S, Node<'a> = N, Error = N::Error>,
    {
        let budget = Budget::unlimited();
        space.validate()?;
        let mut context = Context::new(objective.root(space)?, budget, DEFAULT_MEMORY);
        optimiser.start(&mut context)?;
        let (clock, observers, checked, stop) = Default::default();
        Ok(Self { optimiser, context, clock, observers, checked, stop })
    }

    /// Seeds the random choices. Equal seeds give equal results, unless a time limit cuts in.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.context.rng = Random::seed_from_u64(seed);
        self
    }

    limit_setters!([context.budget.limits]
        /// That of the start has been made already, and counts.
        evaluations,
        /// The clock started when the search was made.
        time_limit,
        cancellation
    );

    /// Makes the search one stage of a longer piece of work, with its limits, clock and observer.
    pub(crate) fn within(mut self, budget: &'a Budget<'a>) -> Self {
        self.context.budget = budget.with(Limits { observer: None, ..budget.limits.clone() });
        let Some(observer) = &budget.limits.observer else { return self };
        self.observe(|progress| observer(progress.evaluations(), progress.elapsed()))
    }

    /// Limits the bytes in the tree. A search that reaches the limit drops its least promising nodes and goes on.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.context.memory = bytes;
        self
    }

    /// Sets the gap between value and lower bound that counts as optimal. Without one, optimal means that no
    /// polydisc with radii down to the precision is better. A negative gap counts as zero, and where values are floats
    /// the gap is at least their rounding error.
    #[must_use]
    pub fn tolerance(mut self, tolerance: impl Into<Value>) -> Self {
        let zero = Value::from(0);
        self.context.set_tolerance(Some(tolerance.into()).filter(|gap| *gap >= zero).unwrap_or(zero));
        self
    }

    /// Calls `observer` after every step.
    #[must_use]
    pub fn observe(mut self, observer: impl FnMut(&Progress<'_, N>) + Send + 'a) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// The optimiser, in its current state.
    pub fn optimiser(&self) -> &M {
        &self.optimiser
    }

    /// How the search stands.
    pub fn progress(&self) -> Progress<'_, N> {
        Progress { optimiser: &self.optimiser, context: &self.context }
    }

    /// Takes one step, or breaks if the search has stopped.
    pub fn step(&mut self) -> ControlFlow<StopReason> {
        self.stop = self.stop.or_else(|| self.reason_to_stop());
        if self.stop.is_none() {
            self.stop = self.optimiser.step(&mut self.context).break_value();
            let progress = Progress { optimiser: &self.optimiser, context: &self.context };
            self.observers.iter_mut().for_each(|observer| observer(&progress));
        }
        self.stop.map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }

    fn reason_to_stop(&mut self) -> Option<StopReason> {
        let context = &mut self.context;
        let Limits { evaluations, time, .. } = &context.budget.limits;
        context.most_evaluations =
            evaluations.unwrap_or(if time.is_some() { u64::MAX } else { DEFAULT_EVALUATIONS });
        let improved = std::mem::replace(&mut self.checked, context.history.len()) < context.history.len();
        if improved && !context.can_improve(context.root()) {
            return Some(StopReason::Optimal);
        }
        self.out_of_budget()
    }

    pub(super) fn out_of_budget(&mut self) -> Option<StopReason> {
        if self.context.remaining() == 0 {
            Some(StopReason::Evaluations)
        } else if self.context.budget.is_cancelled() {
            Some(StopReason::Cancelled)
        } else {
            self.clock.is_late(&self.context.budget).then_some(StopReason::Time)
        }
    }

    /// Steps until the search stops.
    pub fn run(mut self) -> Outcome<N::Polydisc, N::Error> {
        while self.step().is_continue() {}
        self.finish()
    }

    /// Steps until the search stops, or has gone `patience` evaluations without an improvement.
    pub(crate) fn run_patiently(mut self, patience: u64) -> Outcome<N::Polydisc, N::Error> {
        while self.step().is_continue() {
            let improved = self.context.history.last().map_or(0, |last| last.evaluations);
            if self.context.evaluations - improved > patience {
                self.stop = Some(StopReason::Converged);
            }
        }
        self.finish()
    }

    /// Ends the search where it stands.
    pub fn finish(mut self) -> Outcome<N::Polydisc, N::Error> {
        self.outcome()
    }

    /// Takes the history and any failure out of the search.
    pub(super) fn outcome(&mut self) -> Outcome<N::Polydisc, N::Error> {
        let (lower_bound, context) = (self.progress().lower_bound(), &mut self.context);
        let is_proved = |bound: &Value| context.is_proved_by(bound);
        let to_precision = || context.bound_to_precision(self.optimiser.bound_to_precision());
        // Only bounds decide what is optimal, whatever an optimiser may say. With no finite one there is no minimum.
        let is_optimal = |bound: &Value| {
            is_proved(bound) || !context.has_tolerance() && to_precision().as_ref().is_some_and(is_proved)
        };
        let stop = match self.stop {
            _ if context.failure.is_some() => StopReason::Failed,
            _ if lower_bound.as_ref().is_some_and(is_optimal) => StopReason::Optimal,
            // An expansion that was cut short can leave a method with nothing to try.
            Some(stop @ StopReason::Converged) => StopReason::interruption(&context.budget).unwrap_or(stop),
            Some(StopReason::Optimal) => StopReason::Converged,
            stop => stop.unwrap_or(StopReason::Cancelled),
        };
        let value = context.best_value().clone();
        Outcome {
            best: context.best().polydisc(),
            tolerance: if context.has_tolerance() {
                context.tolerance()
            } else {
                value.gap_to(lower_bound.as_ref())
            },
            value,
            lower_bound,
            stop,
            evaluations: context.evaluations,
            elapsed: context.budget.elapsed(),
            history: std::mem::take(&mut context.history),
            failure: context.failure.take(),
        }
    }
}

impl<K: LocalField, M> Search<'_, ExpressionNode<K>, M> {
    /// Offers a polydisc that is thought to be good, so that the search has less to rule out. It counts as one
    /// evaluation.
    ///
    /// # Errors
    /// If it is not inside the start, or the objective has no value there.
    pub fn guess(mut self, polydisc: &Polydisc<K>) -> Result<Self, Error> {
        let root = self.context.root();
        if !root.polydisc().contains(polydisc) {
            return Err(Error::Outside(format!("the guess {polydisc} is not inside the start")));
        }
        let node = root.evaluate(polydisc.clone())?;
        self.context.most_evaluations = self.context.budget.limits.evaluations.unwrap_or(u64::MAX);
        self.stop = self.context.offer(Ok(node)).break_value();
        Ok(self)
    }
}

impl<N: Node> Progress<'_, N> {
    /// The evaluations so far.
    pub fn evaluations(&self) -> u64 {
        self.context.evaluations
    }

    /// The time so far.
    pub fn elapsed(&self) -> Duration {
        self.context.budget.elapsed()
    }

    /// The best polydisc so far.
    pub fn best(&self) -> N::Polydisc {
        self.context.best().polydisc()
    }

    /// The best value so far.
    pub fn value(&self) -> Value {
        self.context.best_value().clone()
    }

    /// The best value so far, at no cost.
    pub fn estimate(&self) -> Estimate {
        self.context.best().estimate()
    }

    /// The lower bound so far. This may look at every open node, so it is not for every step.
    pub fn lower_bound(&self) -> Option<Value> {
        self.context.lower_bound(self.optimiser.lower_bound())
    }
}

impl<N: Node, M> fmt::Debug for Search<'_, N, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("context", &self.context)
            .field("stop", &self.stop)
            .finish_non_exhaustive()
    }
}

impl<N: Node> fmt::Debug for Progress<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Progress").field(self.context).finish()
    }
}
