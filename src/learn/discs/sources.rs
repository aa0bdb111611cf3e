//! Which columns a model on discs reads, and its fit to them.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::feature::{Feature, Input};
use super::fitted::{DiscModel, Parts};
use super::model;
use super::response::Response;
use crate::budget::Budget;
use crate::error::{Error, Limit, Result};
use crate::learn::Hierarchy;
use crate::table::Table;

const INPUTS: Limit = Limit { what: "the number of inputs of a model on discs", most: 30_000 };
/// A column counts once for each hierarchy that it is in, so this can far outgrow the table.
const CELLS: Limit = Limit { what: "the number of cells that the levels of a model read", most: 1 << 30 };
const TREE_NODES: Limit =
    Limit { what: "the number of nodes in a tree times the columns that name them", most: 1 << 23 };
const WEIGHTS: Limit = Limit { what: "the number of nodes times classes of a model on discs", most: 1 << 26 };

/// The hierarchies and other columns to learn from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub levels: Vec<Vec<String>>,
    /// Each after the column that names its nodes.
    pub trees: Vec<(String, Hierarchy)>,
    /// `None` for all the other columns.
    pub inputs: Option<Vec<String>>,
}

impl Sources {
    pub fn fit(
        &self,
        table: &Table,
        target: &str,
        response: Response,
        seed: u64,
        budget: &Budget,
    ) -> Result<DiscModel> {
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
        if let Some(y) = response.reals.first().filter(|&y| response.reals.iter().all(|other| other == y)) {
            notes.push(format!("`{target}` is {y:?} in every row, so there is nothing to explain"));
        }
        let inputs = self.read(&known, target, &mut notes, &mut left_out)?;
        drop(known);
        let (features, shapes, values): (Vec<_>, Vec<_>, Vec<_>) = inputs.into_iter().collect();
        let nodes: usize = features.iter().filter_map(Feature::names).map(|names| names.len()).sum();
        WEIGHTS.check(nodes.saturating_mul(response.classes.len()))?;
        let sum = model::fit(shapes, &values, response.target(), seed, budget);
        let (late, all) = (sum.constant_outputs(), sum.outputs());
        if (1..all).contains(&late) && all > 2 {
            notes.push(format!(
                "there was no time for {late} of {all} classes, which have just their shares of the rows"
            ));
        }
        Ok(DiscModel::new(Parts { rows, classes: response.classes, features, sum, left_out, notes }))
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
