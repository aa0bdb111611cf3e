//! The settings of a model on discs, and its fit to a table.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::feature::{Feature, Input};
use super::fitted::{DiscModel, Parts};
use super::model;
use super::response::Response;
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Limit, Result};
use crate::learn::{Hierarchy, Inputs, Predictor, Rule};
use crate::table::{Column, Table};

const INPUTS: Limit = Limit { what: "the number of inputs of a model on discs", most: 30_000 };
/// A column counts once for each hierarchy that it is in, so this can far outgrow the table.
const CELLS: Limit = Limit { what: "the number of cells that the levels of a model read", most: 1 << 30 };
const TREE_NODES: Limit =
    Limit { what: "the number of nodes in a tree times the columns that name them", most: 1 << 23 };
const WEIGHTS: Limit = Limit { what: "the number of nodes times classes of a model on discs", most: 1 << 26 };

/// Learns a [`DiscModel`] from a table as it is: hierarchies, numbers, categories and missing cells. It needs no prime.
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
    levels: Vec<Vec<String>>,
    trees: Vec<(String, Hierarchy)>,
    inputs: Option<Vec<String>>,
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
        self.levels.push(owned(columns));
        self
    }

    /// Adds a hierarchy whose nodes a column names. A longer branch allows a larger step.
    pub fn tree(mut self, column: impl Into<String>, hierarchy: &Hierarchy) -> Self {
        self.trees.push((column.into(), hierarchy.clone()));
        self
    }

    /// The columns to read beside those of the hierarchies. The default is all the others.
    pub fn inputs(self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { inputs: Some(owned(columns)), ..self }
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
        let (target, response) = (column.name(), read(column)?);
        if response.classes.len() == 1 {
            return Err(Error::Empty(format!("column `{target}` needs at least two classes")));
        }
        let (rows, mut notes, mut left_out) = (response.rows.len(), Vec::new(), Vec::new());
        let mut known = Cow::Borrowed(table);
        if rows < table.rows() {
            let (lost, all) = (table.rows() - rows, table.rows());
            notes.push(format!("`{target}` is missing in {lost} of {all} rows, which are left out"));
            known = Cow::Owned(table.select(&response.rows)?);
        }
        let inputs = self.read(&known, target, &mut notes, &mut left_out)?;
        drop(known);
        let (features, shapes, values): (Vec<_>, Vec<_>, Vec<_>) = inputs.into_iter().collect();
        let nodes: usize = features.iter().filter_map(Feature::names).map(|names| names.len()).sum();
        WEIGHTS.check(nodes.saturating_mul(response.classes.len()))?;
        let sum = model::fit(shapes, &values, response.target(), self.seed, &budget);
        let model = DiscModel::new(Parts { rows, classes: response.classes, features, sum, left_out, notes });
        Predictor::new(None, Inputs::new(model.columns()), [(target, Rule::Discs(model))])
    }

    fn read(
        &self,
        table: &Table,
        target: &str,
        notes: &mut Vec<String>,
        left_out: &mut Vec<(String, String)>,
    ) -> Result<Vec<Input>> {
        CELLS.check(self.levels.iter().map(Vec::len).sum::<usize>().saturating_mul(table.rows()))?;
        TREE_NODES.check(self.trees.iter().map(|tree| tree.1.nodes().len()).sum::<usize>())?;
        let mut taken = FxHashSet::from_iter([target]);
        let find = |names: &[String]| {
            let (mut seen, mut columns) = (FxHashSet::default(), Vec::new());
            for name in names {
                let column = table.column(name)?;
                match column.name() {
                    name if name == target => {
                        return Err(Error::Name(format!("the target `{name}` cannot also be an input")));
                    }
                    name if !seen.insert(name) => {
                        return Err(Error::Name(format!("column `{name}` is listed twice")));
                    }
                    _ => columns.push(column),
                }
            }
            Ok(columns)
        };
        let mut inputs = Vec::new();
        for names in &self.levels {
            let columns = find(names)?;
            taken.extend(columns.iter().map(|column| column.name()));
            inputs.push(Feature::levels(&columns)?);
        }
        for (name, hierarchy) in &self.trees {
            let column = find(std::slice::from_ref(name))?[0];
            taken.insert(column.name());
            inputs.push(Feature::tree(column, hierarchy, notes)?);
        }
        let mut others = self.inputs.as_deref().map_or_else(|| Ok(table.columns().iter().collect()), find)?;
        others.retain(|column| !taken.contains(column.name()));
        let read: Vec<_> = others.par_iter().map(|column| Feature::plain(column)).collect();
        for (column, input) in others.iter().zip(read) {
            match input? {
                Ok(input) => {
                    if input.0.names().is_some() && column.holds_quantities() {
                        notes.push(format!(
                            "`{}` has words among its numbers, so it is a category",
                            column.name()
                        ));
                    }
                    inputs.push(input);
                }
                Err(cause) => left_out.push((column.name().into(), cause)),
            }
        }
        INPUTS.check(inputs.len())?;
        if inputs.is_empty() {
            let causes =
                left_out.iter().take(3).map(|(name, cause)| format!("; `{name}` is left out: {cause}"));
            return Err(Error::Empty(format!(
                "there is no column to learn from{}",
                String::from_iter(causes)
            )));
        }
        Ok(inputs)
    }
}
