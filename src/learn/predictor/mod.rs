//! A fitted model: what it predicts, how well, and how it is saved.

mod formulas;
mod rule;
#[cfg(feature = "serde")]
mod saved;

pub use rule::Rule;

use super::{DiscModel, Inputs, Predictions, Score};
use crate::error::Result;
use crate::field::Qp;
use crate::table::Table;

/// A fitted model: a [`Rule`] in its inputs for each target column.
///
/// With the `serde` feature it saves and loads, in a format that every later release reads.
///
/// ```
/// use polydisc::{Inputs, Predictor, Qp, Rule, Table};
///
/// let rule = Rule::Padic("2*x + 1".parse()?);
/// let predictor = Predictor::new(&Qp::new(7)?, Inputs::new(["x"]), [("y", rule)])?;
/// let table: Table = "x,y\n1,3\n2,12\n".parse()?;
/// assert_eq!(predictor.score(&table)?[0].to_string(), "1 of 2 rows agree, mean |residual| 0.0714286");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictor {
    field: Option<Qp>,
    inputs: Inputs,
    outputs: Vec<(String, Rule)>,
}

impl Predictor {
    /// The model with a rule for each target, in the [`variables`](Inputs::variables) of `inputs`.
    ///
    /// # Errors
    /// If a rule has another variable or no class, or needs a field and `field` is `None`.
    pub fn new<'a>(
        field: impl Into<Option<&'a Qp>>,
        inputs: Inputs,
        outputs: impl IntoIterator<Item = (impl Into<String>, Rule)>,
    ) -> Result<Self> {
        Self::of(
            field.into(),
            inputs,
            outputs.into_iter().map(|(target, rule)| (target.into(), rule)).collect(),
        )
    }

    fn of(field: Option<&Qp>, inputs: Inputs, outputs: Vec<(String, Rule)>) -> Result<Self> {
        let checked = |(target, rule): (String, Rule)| Ok((target, rule.over(field, &inputs)?));
        let outputs = outputs.into_iter().map(checked).collect::<Result<_>>()?;
        Ok(Self { field: field.cloned(), inputs, outputs })
    }

    /// The field in which norms and residuals are taken, if any are.
    pub fn field(&self) -> Option<&Qp> {
        self.field.as_ref()
    }

    /// The columns that it reads.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The name of each target, with its rule.
    pub fn outputs(&self) -> &[(String, Rule)] {
        &self.outputs
    }

    /// The model on discs, if that is its first rule. It has the intervals and the effects.
    pub fn discs(&self) -> Option<&DiscModel> {
        if let Some((_, Rule::Discs(model))) = self.outputs.first() { Some(model) } else { None }
    }

    /// For each output, its prediction on each row.
    ///
    /// # Errors
    /// If an input column is missing, or has a bad cell.
    pub fn predict(&self, table: &Table) -> Result<Vec<Predictions>> {
        self.outputs.iter().map(|(_, rule)| rule.predict(self.field(), &self.inputs, table)).collect()
    }

    /// For each output, how well it predicts its target column. A model on discs passes over rows that lack it.
    ///
    /// # Errors
    /// If an input or target column is missing, or has a bad cell.
    pub fn score(&self, table: &Table) -> Result<Vec<Score>> {
        let score = |(target, rule): &(String, Rule)| match rule {
            Rule::Discs(model) => model.score(table, target),
            _ => rule.predict(self.field(), &self.inputs, table)?.score(table.column(target)?),
        };
        self.outputs.iter().map(score).collect()
    }
}
