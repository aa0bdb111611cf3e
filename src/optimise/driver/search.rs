//! The trait that every method implements, and the loop that runs it: budgets, cancellation, observers and the outcome.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use rand::{Rng, SeedableRng};

use super::{Context, Outcome, StopReason};
use crate::arith::Random;
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::{Error, Result};
use crate::field::LocalField;
use crate::objective::{Estimate, ExpressionNode, Node, Objective, Real, Value};
use crate::space::{Polydisc, PolydiscSpace};

/// Reading the time costs a tenth of a quick step, so after one that is quicker than this it is skipped a few times.
const QUICK: Duration = Duration::from_micros(50);
const SKIPS: u32 = 7;

/// A method of search. It takes one step at a time, and a [`Search`] owns the loop, the budgets and the outcome.
///
/// ```
/// use polydisc::{Doo, Optimiser, Polydiscs, Polynomial, Qp};
///
/// let f: Polynomial = "T^2 - 1".parse()?;
/// let space = Polydiscs::unit(&Qp::new(2)?, 1).precision(20);
/// let outcome = Doo::new().minimise(&space, &f.abs())?;
/// assert_eq!(outcome.value.to_string(), "1/2097152");
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait Optimiser<N: Node> {
    /// Begins a search at [`Context::root`], forgetting any earlier one.
    ///
    /// # Errors
    /// If the optimiser's settings make no sense.
    fn start(&mut self, context: &mut Context<N>) -> Result<()>;

    /// Does a small amount of work. Equal seeds give equal steps, whatever the number of threads.
    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason>;

    /// A lower bound for every polydisc that beats the best so far, if the method has one beyond the root's.
    fn lower_bound(&self) -> Option<Value> {
        None
    }

    /// The same for just the polydiscs whose radii stop at the precision. It counts only if there is no tolerance.
    fn bound_to_precision(&self) -> Option<Value> {
        None
    }

    /// Prepares a search, so that budgets, a seed and observers can be set before it runs.
    ///
    /// # Errors
    /// If a setting makes no sense, or the objective has no value at the start.
    fn search<'a, S, O>(self, space: &'a S, objective: &'a O) -> Result<Search<'a, N, Self>, N::Error>
    where
        S: PolydiscSpace,
        O: Objective<S, Node<'a> = N, Error = N::Error>,
        Self: Sized,
    {
        let budget = Budget::unlimited();
        space.validate()?;
        Ok(Search::new(self, Context::new(objective.root(space)?, budget))?)
    }

    /// Runs a search with the default settings of [`Search`].
    ///
    /// # Errors
    /// As for [`search`](Self::search), or if an evaluation fails later on. To keep the best until then, use
    /// [`Search::run`].
    fn minimise<'a, S, O>(
        self,
        space: &'a S,
        objective: &'a O,
    ) -> Result<Outcome<N::Polydisc, N::Error>, N::Error>
    where
        S: PolydiscSpace,
        O: Objective<S, Node<'a> = N, Error = N::Error>,
        Self: Sized,
    {
        self.search(space, objective)?.run().unless_failed()
    }
}

impl<N: Node, M: Optimiser<N> + ?Sized> Optimiser<N> for Box<M> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        (**self).start(context)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        (**self).step(context)
    }

    fn lower_bound(&self) -> Option<Value> {
        (**self).lower_bound()
    }

    fn bound_to_precision(&self) -> Option<Value> {
        (**self).bound_to_precision()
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
    /// When the time was last read, and the steps until it is read again.
    clock: (Duration, u32),
    /// Never locked. It lets threads share a search, and so an optimiser that holds one.
    observers: Vec<Mutex<Observer<'a, N>>>,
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
    fn new(mut optimiser: M, mut context: Context<N>) -> Result<Self> {
        optimiser.start(&mut context)?;
        let (clock, observers, checked, stop) = Default::default();
        Ok(Self { optimiser, context, clock, observers, checked, stop })
    }

    /// A search from another root, on behalf of the `whole`, whose clock it shares. Step it with
    /// [`step_within`](Self::step_within). The root and any `guess` count as evaluations of the whole.
    ///
    /// It is `None` if the whole cannot afford those and one more, or the optimiser's settings make no sense.
    pub fn nested(optimiser: M, root: N, guess: Option<&N>, whole: &mut Context<N>) -> Option<Self> {
        let limits = Limits { evaluations: Some(u64::MAX), observer: None, ..whole.budget.limits.clone() };
        let mut context = Context::new(root, whole.budget.with(limits));
        let _ = guess.map(|guess| context.offer(guess));
        (whole.remaining() > context.evaluations).then_some(())?;
        whole.evaluations += context.evaluations;
        Some(Self::new(optimiser, context).ok()?.memory(whole.memory).seed(whole.rng.next_u64()))
    }

    /// A step of a [`nested`](Self::nested) search. It spends the evaluations of the whole, all but the last, which
    /// is for taking over what it finds.
    pub fn step_within(&mut self, whole: &mut Context<N>) -> ControlFlow<StopReason> {
        let before = self.context.evaluations;
        let allowed = self.context.remaining().min(whole.remaining().saturating_sub(1));
        self.context.budget.limits.evaluations = Some(before + allowed);
        let flow = self.step();
        whole.evaluations += self.context.evaluations - before;
        flow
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
        self.observers.push(Mutex::new(Box::new(observer)));
        self
    }

    /// The optimiser, in its current state.
    pub fn optimiser(&self) -> &M {
        &self.optimiser
    }

    /// What the optimiser works through.
    pub fn context(&self) -> &Context<N> {
        &self.context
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
            self.observers.iter_mut().flat_map(Mutex::get_mut).for_each(|observer| observer(&progress));
        }
        self.stop.map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }

    fn reason_to_stop(&mut self) -> Option<StopReason> {
        let context = &self.context;
        let improved = std::mem::replace(&mut self.checked, context.history.len()) < context.history.len();
        if improved && !context.can_improve(context.root()) {
            Some(StopReason::Optimal)
        } else if context.remaining() == 0 {
            Some(StopReason::Evaluations)
        } else if context.budget.is_cancelled() {
            Some(StopReason::Cancelled)
        } else {
            self.is_late().then_some(StopReason::Time)
        }
    }

    /// Whether the time limit is seen to have passed.
    fn is_late(&mut self) -> bool {
        let (Some(limit), (last, skips)) = (self.context.budget.limits.time, self.clock) else {
            return false;
        };
        self.clock = skips.checked_sub(1).map(|left| (last, left)).unwrap_or_else(|| {
            let now = self.context.budget.elapsed();
            (now, if !last.is_zero() && now - last < QUICK { SKIPS } else { 0 })
        });
        self.clock.0 >= limit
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
        let outcome = self.progress().outcome(self.stop);
        let infeasible = usize::from(!self.context.root().is_feasible());
        let Context { history, failure, .. } = &mut self.context;
        Outcome {
            history: history.split_off(infeasible.min(history.len())),
            failure: failure.take(),
            ..outcome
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
        let node = self.context.root().evaluate(polydisc.clone())?;
        self.stop = self.context.offer(&node).break_value();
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
        let bound = self.context.highest(self.context.root().bound(), self.optimiser.lower_bound());
        bound.filter(|bound| bound.estimate().is_finite() || self.context.is_proved_by(bound))
    }

    /// The same for just the polydiscs whose radii stop at the precision, in a search with no tolerance.
    pub fn bound_to_precision(&self) -> Option<Value> {
        let own = self.context.highest(None, self.optimiser.bound_to_precision());
        if own.as_ref().is_some_and(|bound| self.context.is_proved_by(bound)) {
            return own;
        }
        self.context.highest(self.context.root().bound_to_precision(), own)
    }

    /// The outcome if the search ends here, without its history and any failure.
    fn outcome(&self, stop: Option<StopReason>) -> Outcome<N::Polydisc, N::Error> {
        let (context, lower_bound) = (self.context, self.lower_bound());
        let is_proved = |bound: &Value| context.is_proved_by(bound);
        // Only bounds decide what is optimal, whatever an optimiser may say. With no finite one there is no minimum.
        let is_optimal = |bound: &Value| {
            is_proved(bound)
                || !context.has_tolerance() && self.bound_to_precision().as_ref().is_some_and(is_proved)
        };
        let is_feasible = context.best().is_feasible();
        let stop = match stop {
            _ if context.failure.is_some() => StopReason::Failed,
            _ if !is_feasible && lower_bound == Some(Value::infinite(1.0)) => StopReason::Infeasible,
            _ if is_feasible && lower_bound.as_ref().is_some_and(is_optimal) => StopReason::Optimal,
            // An expansion that was cut short can leave a method with nothing to try.
            Some(stop @ StopReason::Converged) => StopReason::interruption(&context.budget).unwrap_or(stop),
            Some(StopReason::Optimal | StopReason::Infeasible) => StopReason::Converged,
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
            is_feasible,
            lower_bound,
            stop,
            evaluations: context.evaluations,
            elapsed: context.budget.elapsed(),
            history: Vec::new(),
            failure: None,
        }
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
