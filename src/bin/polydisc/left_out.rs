//! The columns that a model was not given, though nobody asked to leave them out.

use polydisc::{Inputs, Table};

use crate::Result;
use crate::json::{Value, json};
use crate::task::Answer;

/// An answer that names each such column, with the cause.
pub struct LeftOut {
    answer: Box<dyn Answer>,
    columns: Vec<(String, String)>,
}

impl LeftOut {
    /// Adds to the answer of a run whose inputs were all the columns but `others`.
    pub fn add<'a>(
        answer: Box<dyn Answer>,
        table: &Table,
        others: impl IntoIterator<Item = &'a String>,
    ) -> Result<Box<dyn Answer>> {
        let columns = Inputs::left_out(table, others)?;
        let columns: Vec<_> =
            columns.into_iter().map(|(column, cause)| (column.name().into(), cause)).collect();
        Ok(if columns.is_empty() { answer } else { Box::new(Self { answer, columns }) })
    }
}

impl Answer for LeftOut {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let columns = self.columns.iter().map(|(name, cause)| json!({"column": name, "cause": cause}));
        self.answer.json().into_iter().chain([("left_out", columns.collect())]).collect()
    }

    fn text(&self) -> String {
        let line = |(name, cause): &(String, String)| match name.is_empty() {
            true => format!("left out     a column: {cause}"),
            false => format!("left out     `{name}`: {cause}"),
        };
        std::iter::once(self.answer.text())
            .chain(self.columns.iter().map(line))
            .collect::<Vec<_>>()
            .join("\n")
    }
}
