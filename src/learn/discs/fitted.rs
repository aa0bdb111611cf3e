//! A fitted model on discs, applied to tables.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::feature::Feature;
use super::model::{Sum, Values};
use super::response::Response;
use crate::error::{Error, Result};
use crate::learn::{Predictions, Score};
use crate::table::{Column, Table};

/// A sum of weights on polydiscs, with the names of its hierarchies. A [`DiscLearner`](crate::DiscLearner) makes it.
///
/// Its [`Predictor`](crate::Predictor) predicts, scores and saves. This says how sure it is, and why.
///
/// ```
/// use polydisc::{DiscLearner, Table};
///
/// let rows = "cats,Felis,4\ncats,Felis,5\ndogs,Canis,20\ndogs,Canis,22\n".repeat(10);
/// let table: Table = format!("family,genus,mass\n{rows}").parse()?;
/// let predictor = DiscLearner::new().levels(["family", "genus"]).regress(&table, "mass")?;
/// let model = predictor.discs().expect("it is a model on discs");
/// let [low, high] = model.intervals(&table, 0.9)?[0];
/// assert!(low < 4.5 && 4.5 < high && high < 20.0);
/// assert!(model.explain(4).effects.iter().any(|effect| effect.name.starts_with("dogs") && effect.weight > 0.0));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DiscModel(pub(super) Arc<Parts>);

/// This is also the saved form.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Parts {
    pub rows: usize,
    pub classes: Vec<String>,
    pub features: Vec<Feature>,
    pub sum: Sum,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub left_out: Vec<(String, String)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub notes: Vec<String>,
}

impl DiscModel {
    pub(super) fn new(parts: Parts) -> Self {
        Self(Arc::new(parts))
    }

    /// The number of rows that it learned from.
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// The name of each class. There are none if it predicts a number.
    pub fn classes(&self) -> &[String] {
        &self.0.classes
    }

    /// Its own estimate of R², or of the accuracy, on new rows. It comes from holding out training rows in turn.
    pub fn expected_score(&self) -> f64 {
        self.0.sum.held_out()
    }

    /// Each column that nothing could be learned from, with the cause. A saved model does not keep them.
    pub fn left_out(&self) -> &[(String, String)] {
        &self.0.left_out
    }

    /// Each choice made in reading, such as rows left out for want of a target. A saved model does not keep them.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// For each input in which rows of this table have a name that the model lacks, a note of how many do. Such a
    /// name adds nothing to a prediction. A new name below a known one is not counted, since it falls back on that.
    ///
    /// # Errors
    /// If an input column is missing or has a bad cell.
    pub fn notes_on(&self, table: &Table) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for (feature, values) in self.0.features.iter().zip(self.read(table)?) {
            if let Values::Nodes(nodes) = values {
                notes.extend(feature.strangers(&feature.columns_in(table)?, &nodes));
            }
        }
        Ok(notes)
    }

    /// For each row, the bounds of an interval that holds its target with probability `coverage`.
    ///
    /// # Errors
    /// If it predicts classes, `coverage` is not between 0 and 1, or an input column is missing or has a bad cell.
    pub fn intervals(&self, table: &Table, coverage: f64) -> Result<Vec<[f64; 2]>> {
        if !self.classes().is_empty() {
            return Err(Error::Unsupported("a model of classes gives probabilities, not intervals".into()));
        }
        if !(coverage > 0.0 && coverage < 1.0) {
            return Err(Error::Setting(format!("the coverage must be between 0 and 1, not {coverage}")));
        }
        Ok(self.0.sum.intervals(&self.read(table)?, coverage))
    }

    /// The share of the rows with a `target` whose [interval](Self::intervals) holds it.
    ///
    /// # Errors
    /// As for `intervals`, or if the target's column is missing, empty or has a bad cell.
    pub fn coverage_reached(&self, table: &Table, target: &str, coverage: f64) -> Result<f64> {
        let intervals = self.intervals(table, coverage)?;
        let Response { rows, reals, .. } = Response::reals(table.column(target)?)?;
        let holds = |&(&row, y): &(&usize, &f64)| (intervals[row][0]..=intervals[row][1]).contains(y);
        Ok(rows.iter().zip(&reals).filter(holds).count() as f64 / rows.len() as f64)
    }

    /// The columns that it reads, each once.
    pub(crate) fn columns(&self) -> Vec<&String> {
        let mut seen = FxHashSet::default();
        self.0.features.iter().flat_map(Feature::columns).filter(|name| seen.insert(*name)).collect()
    }

    fn read(&self, table: &Table) -> Result<Vec<Values>> {
        let features = self.0.features.par_iter().zip(self.0.sum.shapes());
        // Gathering every result first makes the error the earliest one, on any number of threads.
        features.map(|(feature, shape)| feature.read(shape, table)).collect::<Vec<_>>().into_iter().collect()
    }

    pub(crate) fn predict(&self, table: &Table) -> Result<Predictions> {
        self.predict_rows(table, 0..table.rows())
    }

    fn predict_rows(&self, table: &Table, rows: impl Iterator<Item = usize>) -> Result<Predictions> {
        let numbers = self.0.sum.predict(&self.read(table)?);
        Ok(match self.classes().len() {
            0 => Predictions::Real(rows.map(|row| numbers[row]).collect()),
            count => Predictions::Class {
                labels: self.classes().to_vec(),
                probabilities: rows.map(|row| numbers[row * count..][..count].to_vec()).collect(),
            },
        })
    }

    /// The predictions on the rows that have a target, and those targets.
    pub(crate) fn compare(&self, table: &Table, target: &str) -> Result<(Predictions, Column)> {
        let column = table.column(target)?;
        let response = match self.classes() {
            [] => Response::reals(column),
            classes => Response::classes(column, classes),
        }?;
        Ok((self.predict_rows(table, response.rows.iter().copied())?, response.column(column.name())?))
    }

    pub(crate) fn score(&self, table: &Table, target: &str) -> Result<Score> {
        self.compare(table, target).and_then(|(predictions, actual)| predictions.score(&actual))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for DiscModel {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Parts::serialize(&self.0, serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for DiscModel {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;

        let parts = Parts::deserialize(deserializer)?;
        let Parts { classes, features, sum, .. } = &parts;
        sum.validate().map_err(D::Error::custom)?;
        let is_whole = !features.is_empty()
            && features.len() == sum.shapes().len()
            && features.iter().zip(sum.shapes()).all(|(feature, shape)| feature.has_shape(shape))
            && classes.len() == if sum.outputs() > 1 { sum.outputs() } else { 0 };
        is_whole
            .then(|| Self::new(parts))
            .ok_or_else(|| D::Error::custom("the model's names do not match its weights"))
    }
}
