//! What a saved model predicts.

use std::path::PathBuf;

use clap::Args;
use polydisc::Predictions;

use crate::files::Files;
use crate::json::{Value, json};
use crate::models::{Names, Scores, load};
use crate::output::csv;
use crate::{Result, print};

#[derive(Args)]
pub struct Predict {
    /// A model that `fit` saved
    model: PathBuf,
    /// A table with the model's input columns
    data: PathBuf,
    /// Print how well the predictions match the table's target columns, in place of the predictions
    #[arg(long)]
    score: bool,
    /// Print JSON in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    names: Names,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        Files::default().reading([&self.model, &self.data]).reading(&self.names.tree).claim()?;
        let model = load(&self.model)?;
        let encoding = model.field().map(|field| self.names.encoding(field)).transpose()?.flatten();
        let table = self.names.read(&self.data, encoding.as_ref())?;
        if self.score {
            let scores = Scores::of(&model, &table)?;
            return Ok(if self.json {
                print(scores.json())
            } else {
                print(scores.lines("score").join("\n"))
            }?);
        }
        let mut columns = Vec::<(String, Vec<Value>)>::new();
        for ((target, _), predictions) in model.outputs().iter().zip(model.predict(&table)?) {
            columns.push((
                target.clone(),
                match &predictions {
                    Predictions::Real(numbers) => numbers.iter().map(|&x| x.into()).collect(),
                    Predictions::Partial(numbers) if self.json => {
                        let cells = numbers.iter().zip(predictions.cells());
                        cells.map(|(x, cell)| x.is_some().then_some(cell).into()).collect()
                    }
                    other => other.cells().into_iter().map(Value::from).collect(),
                },
            ));
            match (&predictions, &encoding) {
                (Predictions::Class { labels, probabilities }, _) => {
                    let chances = |class: usize| probabilities.iter().map(|row| row[class].into()).collect();
                    columns.extend(
                        labels
                            .iter()
                            .enumerate()
                            .map(|(class, label)| (format!("P({label})"), chances(class))),
                    );
                }
                (Predictions::Padic(_) | Predictions::Partial(_), Some(encoding)) => {
                    columns.push((
                        format!("{target} name"),
                        encoding.decode_predictions(&predictions)?.into_iter().map(Value::from).collect(),
                    ));
                }
                _ => {}
            }
        }
        if self.json {
            return Ok(print(json!({"predictions": columns.into_iter().collect::<Value>()}))?);
        }
        let header: Vec<_> = columns.iter().map(|column| column.0.as_str()).collect();
        let row = |row: usize| columns.iter().map(|column| column.1[row].clone()).collect();
        Ok(print(csv(&header, (0..table.rows()).map(row))?)?)
    }
}
