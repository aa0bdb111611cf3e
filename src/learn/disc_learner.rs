//! The settings of a model on discs, which they fit and return as a `Predictor`.

use super::discs::{Response, Sources};
use super::{Hierarchy, Inputs, Predictor, Rule};
use crate::budget::{Limits, limit_setters};
use crate::error::Result;
use crate::table::{Column, Table};

/// Learns a [`DiscModel`](crate::DiscModel) from a table as it is: hierarchies, numbers, categories and missing cells. It needs no prime.
///
/// ```
/// use polydisc::{DiscLearner, Predictions, Table};
///
/// let rows = "cats,Felis,4\ncats,Lynx,5\ndogs,Canis,20\ndogs,Lycaon,22\n".repeat(5);
/// let table: Table = format!("family,genus,mass\n{rows}").parse()?;
/// let model = DiscLearner::new().levels(["family", "genus"]).regress(&table, "mass")?;
///
/// // A genus that was never seen falls back on its family.
/// let new: Table = "family,genus\ncats,Puma\ndogs,Cuon\n".parse()?;
/// let Predictions::Real(masses) = &model.predict(&new)?[0] else { unreachable!() };
/// assert!(masses[0] < 10.0 && masses[1] > 15.0);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DiscLearner {
    sources: Sources,
    seed: u64,
    limits: Limits,
}

fn owned(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    names.into_iter().map(|name| name.as_ref().into()).collect()
}

impl DiscLearner {
    /// A learner with no hierarchy yet, which takes every column but the target as an input.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the hierarchy that these columns spell out, from the coarsest down. Numbers in them are names.
    pub fn levels(mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.sources.levels.push(owned(columns));
        self
    }

    /// Adds a hierarchy whose nodes a column names. A longer branch allows a larger step.
    pub fn tree(mut self, column: impl Into<String>, hierarchy: &Hierarchy) -> Self {
        self.sources.trees.push((column.into(), hierarchy.clone()));
        self
    }

    /// The columns to read beside those of the hierarchies. The default is all the others.
    pub fn inputs(mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.sources.inputs = Some(owned(columns));
        self
    }

    /// The seed of random choices. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    limit_setters!([limits] time_limit, cancellation);

    /// Learns to predict a number. Rows in which it is missing are left out.
    ///
    /// # Errors
    /// If a column is missing or has a bad cell, the target is also an input, or there is nothing to learn from.
    pub fn regress(&self, table: &Table, target: &str) -> Result<Predictor> {
        self.fit(table, target, Response::reals)
    }

    /// Learns to predict a class. Rows in which it is missing are left out.
    ///
    /// # Errors
    /// As [`regress`](Self::regress), or if there is only one class, or more than 256.
    pub fn classify(&self, table: &Table, target: &str) -> Result<Predictor> {
        self.fit(table, target, |column| Response::classes(column, &[]))
    }

    fn fit(&self, table: &Table, target: &str, read: fn(&Column) -> Result<Response>) -> Result<Predictor> {
        let (budget, column) = (self.limits.start(), table.column(target)?);
        let model = self.sources.fit(table, column.name(), read(column)?, self.seed, &budget)?;
        Predictor::new(None, Inputs::new(model.columns()), [(column.name(), Rule::Discs(model))])
    }
}
