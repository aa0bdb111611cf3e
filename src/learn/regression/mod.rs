//! Fitting a polynomial model to p-adic targets.

mod data;
mod elimination;
mod fit;
mod loss;
mod method;
mod model;

use std::fmt;

use data::Data;
pub use fit::{Fit, Parameter};
pub use loss::Loss;
pub use model::Model;

use crate::arith::Rational;
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::objective::{Expression, ExpressionNode};
use crate::optimise::Optimiser;
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};
use crate::table::Table;

/// Fits a [`Model`] to a [`Table`] by minimising a [`Loss`] over its parameters.
///
/// ```
/// use polydisc::{Model, Qp, Regression, Table};
///
/// let table: Table = "x,y\n0,1\n3,2\n6,3\n9,4\n12,50\n".parse()?;
/// let fit = Regression::new(&Qp::new(3)?, Model::affine("y")).fit(&table)?;
/// assert!(fit.outcome.is_optimal());
/// assert_eq!(fit.parameters[0].to_string(), "w_x = 1/3");
/// assert_eq!(fit.disagreeing, [4]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Regression {
    field: Qp,
    model: Model,
    loss: Loss,
    weights: Option<String>,
    precision: i64,
    start: Option<Polydisc>,
    tolerance: Option<Rational>,
    seed: u64,
    memory: Option<usize>,
    limits: Limits,
}

impl Regression {
    /// With the absolute loss, equal weights, 20 digits and the seed 0.
    pub fn new(field: &Qp, model: Model) -> Self {
        let (field, precision) = (field.clone(), 20);
        let (loss, weights, start, tolerance, seed, memory, limits) = Default::default();
        Self { field, model, loss, weights, precision, start, tolerance, seed, memory, limits }
    }

    /// Sets the loss.
    #[must_use]
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Takes each row's weight, a real number of at least 0, from this column.
    #[must_use]
    pub fn weights(self, column: &str) -> Self {
        Self { weights: Some(column.into()), ..self }
    }

    /// Sets the absolute precision of the search: radii go down to `p^-digits`.
    #[must_use]
    pub fn precision(self, digits: i64) -> Self {
        Self { precision: digits, ..self }
    }

    /// Keeps the parameters in this polydisc. The default is all of Q_p^n for a model that is affine in them, and
    /// Z_p^n for any other.
    #[must_use]
    pub fn start(self, start: Polydisc) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Sets the gap between value and lower bound that counts as optimal. With none, optimal means that no
    /// polydisc with radii down to the precision is better.
    #[must_use]
    pub fn tolerance(self, gap: impl Into<Rational>) -> Self {
        Self { tolerance: Some(gap.into().max(Rational::ZERO)), ..self }
    }

    /// Seeds the random choices. Equal seeds give equal results, unless a time limit cuts in.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    limit_setters!([limits]
        /// The search for a proof then spends them all before it gives up.
        evaluations,
        time_limit,
        cancellation,
        observe
    );

    /// Limits the bytes in the search tree.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Fits by the default method, which proves its answer where it can, and otherwise stops when the answer has
    /// long stopped improving.
    ///
    /// # Errors
    /// If the model or a setting does not suit the table, or a cell is bad.
    pub fn fit(&self, table: &Table) -> Result<Fit> {
        let budget = self.limits.start();
        let data = self.data(table)?;
        Fit::new(&data, self.minimise(&data, &budget)?, self.precision, &budget)
    }

    /// Fits by running an optimiser on the [`problem`](Self::problem), with no help from the default method.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), or if a setting of the optimiser makes no sense.
    pub fn fit_with(&self, optimiser: impl Optimiser<ExpressionNode>, table: &Table) -> Result<Fit> {
        let budget = self.limits.start();
        let data = self.data(table)?;
        let outcome = match self.space_around(&data, None, &budget)? {
            Some(space) => {
                let objective = data.objective(0..data.equations());
                self.prepare(optimiser.search(&space, &objective)?, &budget).run()
            }
            None => self.outcome_at(&data, vec![Rational::ZERO; data.dimension()], &budget),
        };
        Fit::new(&data, outcome, self.precision, &budget)
    }

    /// The space of parameters and the loss on it, with one term a row. Where the parameters range over all of
    /// Q_p^n, the space is a polydisc that is proved to hold an optimum.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), or if the time limit or a cancellation comes first.
    pub fn problem(&self, table: &Table) -> Result<(Polydiscs, Expression)> {
        let (budget, data) = (self.limits.start(), self.data(table)?);
        let stopped = || Error::Stopped("bounds on the parameters");
        let space = self.space_around(&data, None, &budget)?.ok_or_else(stopped)?;
        Ok((space, data.objective(0..data.equations())))
    }

    fn data(&self, table: &Table) -> Result<Data> {
        Polydiscs::unit(&self.field, 1).precision(self.precision).validate()?;
        if self.limits.evaluations == Some(0) {
            return Err(Error::Setting("a fit needs at least 1 evaluation".into()));
        }
        let model = self.model.resolve(table, self.weights.as_deref())?;
        if let Some(start) = &self.start {
            start.check_in(&self.field, model.parameters.len())?;
        }
        Data::new(&self.field, model, &self.loss, self.weights.as_deref(), table)
    }
}

impl fmt::Debug for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Regression")
            .field("field", &self.field)
            .field("model", &self.model)
            .field("loss", &self.loss)
            .finish_non_exhaustive()
    }
}
