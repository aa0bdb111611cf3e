//! What a saved model predicts.

use std::path::{Path, PathBuf};

use clap::Args;
use polydisc::{Predictions, Predictor};

use crate::error::Result;
use crate::files::Files;
use crate::json::{Value, json};
use crate::models::{Coverage, Scores, notes_on, with_intervals};
use crate::names::Names;
use crate::options::Given;
use crate::output::{csv, print, report};

#[derive(Args)]
pub struct Predict {
    /// A model that `fit` or `discover` saved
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
    coverage: Coverage,
    #[command(flatten)]
    names: Names,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        Files::default().reading([&self.model, &self.data]).reading(&self.names.tree).claim()?;
        let model = load(&self.model)?;
        self.coverage.check(with_intervals(&model).is_some())?;
        if model.discs().is_some() {
            self.names.refuse("", "a model on discs, which holds its hierarchies")?;
        }
        let encoding = model.field().map(|field| self.names.encoding(field)).transpose()?.flatten();
        let table = self.names.read(&self.data, encoding.as_ref())?;
        notes_on(&model, &table)?.iter().for_each(|note| report(&format!("note: {note}")));
        if self.score {
            let scores = Scores::of(&model, &table)?;
            let (fields, line) = self.coverage.reached(&model, &table)?.unzip();
            let lines = Vec::from_iter(scores.lines("score").into_iter().chain(line));
            let json = scores.json().and(fields.unwrap_or_default());
            return if self.json { print(&json) } else { print(&lines.join("\n")) };
        }
        let mut columns = Vec::<(String, Vec<Value>)>::new();
        for ((target, _), predictions) in model.outputs().iter().zip(model.predict(&table)?) {
            let cells = match &predictions {
                Predictions::Real(numbers) => numbers.iter().map(|&x| x.into()).collect(),
                Predictions::Partial(numbers) if self.json => {
                    let cells = numbers.iter().zip(predictions.cells());
                    cells.map(|(x, cell)| x.is_some().then_some(cell).into()).collect()
                }
                other => other.cells().into_iter().map(Value::from).collect(),
            };
            columns.push((target.clone(), cells));
            match (&predictions, &encoding) {
                (Predictions::Class { labels, probabilities }, _) => {
                    for (class, label) in labels.iter().enumerate() {
                        let chances = probabilities.iter().map(|row| row[class].into());
                        columns.push((format!("P({label})"), chances.collect()));
                    }
                }
                (Predictions::Padic(_) | Predictions::Partial(_), Some(encoding)) => {
                    let names = encoding.decode_predictions(&predictions)?.into_iter().map(Value::from);
                    columns.push((format!("{target} name"), names.collect()));
                }
                _ => {}
            }
        }
        if let Some(discs) = with_intervals(&model) {
            let intervals = discs.intervals(&table, self.coverage.share())?;
            for (end, word) in ["low", "high"].into_iter().enumerate() {
                let bounds = intervals.iter().map(|interval| interval[end].into());
                columns.push((format!("{} {word}", model.outputs()[0].0), bounds.collect()));
            }
        }
        if self.json {
            return print(&json! {"predictions": Value::from_iter(columns)});
        }
        let header: Vec<_> = columns.iter().map(|column| column.0.as_str()).collect();
        let row = |row: usize| columns.iter().map(|column| column.1[row].clone()).collect();
        print(&csv(&header, (0..table.rows()).map(row)))
    }
}

fn load(path: &Path) -> Result<Predictor> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("cannot load a model from {}: {error}", path.display()))?)
}
