//! The trait that every method implements.

use std::ops::ControlFlow;

use super::{Context, Outcome, Search, StopReason};
use crate::error::{Error, Result};
use crate::objective::{Node, Objective, Value};
use crate::space::PolydiscSpace;

/// A method of search. It takes one step at a time, and a [`Search`] owns the loop, the budgets and the outcome.
///
/// ```
/// use polydisc::{Doo, Optimiser, Polydiscs, Polynomial, Qp};
///
/// let f: Polynomial = "T^2 - 1".parse()?;
/// let space = Polydiscs::unit(&Qp::new(2)?, 1).precision(20);
/// let outcome = Doo::new().minimise(&space, &f.abs())?;
/// assert_eq!(outcome.value.to_string(), "1/1048576");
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
        Search::new(self, space, objective)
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
        let mut outcome = self.search(space, objective)?.run();
        outcome.failure.take().map_or(Ok(outcome), Err)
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

/// Refuses a count of zero for the setting with this name.
pub(super) fn at_least_one(name: &str, count: usize) -> Result<()> {
    if count == 0 { Err(Error::Setting(format!("the {name} must be at least 1"))) } else { Ok(()) }
}
