//! Identities and congruences that the rows of a table obey.

mod congruence;
mod evidence;
mod fold;
mod identity;
mod lift;
mod nested;
mod pool;
mod relation;
#[cfg(test)]
mod tests;

use rand::SeedableRng;

use crate::arith::Random;
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::learn::Inputs;
use crate::optimise::StopReason;
use crate::table::Table;
use evidence::Evidence;
pub use evidence::Law;

/// The work of each search, in products of words.
const IDENTITY_WORK: usize = 600_000_000;
const CONGRUENCE_WORK: usize = 800_000_000;

/// A first pass gets one part in so many of the work, so that a short congruence need not wait for every long identity.
const FIRST_PASS: usize = 12;

/// The search for exact polynomial and rational identities, and failing those for congruences.
///
/// ```
/// use polydisc::{Inputs, LawSearch, Notation, Table};
///
/// let rows: String = (1..60).map(|x| format!("{x},{}\n", (x * x + 5) % 101)).collect();
/// let table: Table = format!("x,y\n{rows}").parse()?;
/// let laws = LawSearch::new().find(&table, &Inputs::new(["x"]), "y")?;
/// assert_eq!(laws[0].model.formulas(Notation::Plain), ["y ≡ x^2 + 5 (mod 101)"]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LawSearch {
    field: Option<Qp>,
    outliers: f64,
    seed: u64,
    limits: Limits,
}

impl LawSearch {
    /// A search over all moduli, in which no row may be wrong.
    pub fn new() -> Self {
        Self::default()
    }

    /// Seeks congruences only modulo powers of this field's prime.
    #[must_use]
    pub fn field(mut self, field: &Qp) -> Self {
        self.field = Some(field.clone());
        self
    }

    /// The share of rows that may be wrong, from 0 and below 1.
    #[must_use]
    pub fn outliers(mut self, share: f64) -> Self {
        self.outliers = share;
        self
    }

    /// The seed of random choices, such as the rows that are held out.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    limit_setters!([limits] time_limit, cancellation);

    /// The laws for `target`: one identity, or else congruences, those that explain much and cost
    /// little first. The list is empty if it finds none, and [`run`](Self::run) also says whether it finished.
    ///
    /// # Errors
    /// If a column is missing or has a cell that is no exact number, the target is an input, or the share of
    /// outliers is out of range.
    pub fn find(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<Vec<Law>> {
        Ok(self.run(table, inputs, target)?.0)
    }

    /// As [`find`](Self::find), with why the search ended: [`Converged`](StopReason::Converged) unless the time
    /// limit or a cancellation cut it short.
    ///
    /// # Errors
    /// As for `find`.
    pub fn run(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<(Vec<Law>, StopReason)> {
        if !(0.0..1.0).contains(&self.outliers) {
            let share = self.outliers;
            return Err(Error::Setting(format!(
                "the share of outliers must be from 0 and below 1, not {share}"
            )));
        }
        let budget = &self.limits.start();
        let rng = &mut Random::seed_from_u64(self.seed);
        let mut congruences = Vec::new();
        let stop = || StopReason::interruption(budget).unwrap_or(StopReason::Converged);
        let evidence =
            &Evidence::new(table, inputs, target, self.field.as_ref(), self.outliers, rng, budget)?;
        for parts in [FIRST_PASS, 1] {
            let nested = (parts == 1).then(|| nested::find(evidence)).flatten();
            if let Some(law) =
                nested.or_else(|| identity::find(evidence, rng, &budget.allowing(IDENTITY_WORK / parts)))
            {
                return Ok((vec![law], StopReason::Converged));
            }
            if congruence::find(evidence, rng, &budget.allowing(CONGRUENCE_WORK / parts), &mut congruences)
                .is_break()
            {
                break;
            }
        }
        Ok((congruence::ranked(congruences), stop()))
    }
}
