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

use num_bigint::BigUint;
use rand::SeedableRng;

use crate::arith::Random;
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::learn::{Graph, Inputs, Predictor};
use crate::optimise::StopReason;
use crate::table::Table;
use evidence::Evidence;

/// The share of the work in a first pass, so that a short congruence need not wait for every long identity.
const GLANCE: f64 = 1.0 / 12.0;

/// A formula to which the target is equal or congruent. It is a conjecture: it was checked on the table, not proved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Law {
    /// The formula, in the inputs of the search.
    pub formula: Graph,
    /// The modulus, or 0 for an identity.
    pub modulus: BigUint,
    /// The law as a model, which prints, predicts and saves.
    pub model: Predictor,
    /// The number of rows on which it holds.
    pub support: usize,
    /// How many of those it was not fitted to. A repeated row counts once.
    pub confirmed: usize,
    /// The rows on which it fails, numbered from 0.
    pub exceptions: Vec<usize>,
    /// The bits of the target that it explains, less those that name the exceptions.
    pub explained: f64,
    /// The bits that it takes to write down.
    pub cost: f64,
}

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
        let rng = Random::seed_from_u64(self.seed);
        let mut effort = Effort { search: self, budget, share: GLANCE, work: 0.0, rng };
        let mut congruences = Vec::new();
        let stop = || StopReason::interruption(budget).unwrap_or(StopReason::Converged);
        let evidence = Evidence::new(self, table, inputs, target, &mut effort)?;
        if let Some(law) = identity::find(&evidence, &mut effort) {
            return Ok((vec![law], StopReason::Converged));
        }
        if congruence::find(&evidence, &mut effort, &mut congruences).is_break() {
            return Ok((congruence::ranked(congruences), stop()));
        }
        effort.share = 1.0;
        if let Some(law) =
            nested::find(&evidence, &mut effort).or_else(|| identity::find(&evidence, &mut effort))
        {
            return Ok((vec![law], StopReason::Converged));
        }
        let _ = congruence::find(&evidence, &mut effort, &mut congruences);
        Ok((congruence::ranked(congruences), stop()))
    }
}

/// What a stage of the search may still spend. Work is counted in products of words, so that it is repeatable.
struct Effort<'a> {
    search: &'a LawSearch,
    budget: &'a Budget<'a>,
    /// The share of its full allowance that a stage starts with.
    share: f64,
    work: f64,
    rng: Random,
}

impl Effort<'_> {
    fn remains(&self) -> bool {
        self.work > 0.0 && self.budget.has_time()
    }

    /// How many random sets of `size` rows to try, at `cost` each, so that one is likely to have no wrong row.
    /// It is none if all that can be afforded would very likely fail.
    fn trials(&self, size: usize, cost: f64) -> usize {
        const MOST_WORK: f64 = 4e7;
        if self.search.outliers == 0.0 {
            return 1;
        }
        // The stated share is a ceiling, so a table may well have far fewer wrong rows.
        let clean = (1.0 - self.search.outliers).powi(size as i32);
        let trials = (8.0 / clean).min(MOST_WORK / cost).ceil();
        if trials * clean.powf(0.25) < 0.1 { 0 } else { trials as usize }
    }
}
