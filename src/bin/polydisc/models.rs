//! What happens around a fit: rows held out, names encoded, and the model scored, drawn and saved.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use polydisc::{
    Column, Encoding, Inputs, Notation, Predictions, Predictor, Qp, Random, Score, Table, plot::Picture,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::Result;
use crate::fields::Fields;
use crate::files::{Files, write_file};
use crate::json::{Value, json};
use crate::task::Answer;
use crate::tasks::HierarchyChoice;

/// The most rows that are listed for people.
const LISTED_ROWS: usize = 12;

/// Draws one output's predictions beside its column.
pub type Drawing = fn(&Predictions, &Column) -> polydisc::Result<Picture>;

#[derive(Args)]
#[command(next_help_heading = "Scoring and saving")]
pub struct Review {
    /// Also score the model on this table
    #[arg(long, value_name = "FILE", conflicts_with = "holdout")]
    test: Option<PathBuf>,
    /// Keep this share of the rows out of the fit, and score the model on them
    #[arg(long, value_name = "SHARE")]
    holdout: Option<f64>,
    /// Save the model as JSON, for `polydisc predict`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Draw the model's errors as SVG, on the held-out rows if there are any
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

/// The rows to fit, and those held out.
pub struct Rows {
    pub fitted: Table,
    held_out: Option<Table>,
}

impl Review {
    pub fn from_json(fields: &mut Fields) -> Result<Self> {
        let (test, holdout) = (fields.optional("test")?, fields.optional("holdout")?);
        Ok(Self { test, holdout, save: fields.optional("save")?, plot: fields.optional("plot")? })
    }

    pub fn files(&self) -> Files<'_> {
        Files::default().reading(&self.test).writing(&self.save).writing(&self.plot)
    }

    pub fn rows(&self, data: &Path, seed: u64, read: impl Fn(&Path) -> Result<Table>) -> Result<Rows> {
        let table = read(data)?;
        let Some(share) = self.holdout else {
            return Ok(Rows { fitted: table, held_out: self.test.as_deref().map(read).transpose()? });
        };
        let count = (share * table.rows() as f64).round() as usize;
        if self.test.is_some() || !(1..table.rows()).contains(&count) {
            return Err(format!(
                "a holdout needs rows on both sides and no test table, not {share} of {}",
                table.rows()
            )
            .into());
        }
        let mut rows: Vec<_> = (0..table.rows()).collect();
        rows.shuffle(&mut Random::seed_from_u64(seed));
        let (held_out, fitted) = rows.split_at_mut(count);
        held_out.sort_unstable();
        fitted.sort_unstable();
        Ok(Rows { fitted: table.select(fitted)?, held_out: Some(table.select(held_out)?) })
    }

    /// Saves, scores and draws a model, and adds the held-out scores to an answer.
    pub fn finish(
        &self,
        answer: Box<dyn Answer>,
        model: Option<&Predictor>,
        rows: &Rows,
        draw: Drawing,
    ) -> Result<Box<dyn Answer>> {
        let Some(model) = model else {
            for path in self.save.iter().chain(&self.plot) {
                // A closed standard error is no reason to lose the answer.
                let _ =
                    writeln!(std::io::stderr(), "there is no model, so {} is not written", path.display());
            }
            return Ok(answer);
        };
        // Saving comes first, so that a bad test table does not cost the fit.
        if let Some(path) = &self.save {
            write_file(path, &(serde_json::to_string_pretty(model)? + "\n"))?;
        }
        if let Some(path) = &self.plot {
            let table = rows.held_out.as_ref().unwrap_or(&rows.fitted);
            write_file(
                path,
                &draw(&model.predict(table)?[0], table.column(&model.outputs()[0].0)?)?.to_string(),
            )?;
        }
        Ok(match &rows.held_out {
            Some(table) => Box::new(Reviewed { answer, held_out: Scores::of(model, table)? }),
            None => answer,
        })
    }
}

/// The columns asked for, or else all that can explain the target.
pub fn inputs(asked: Option<&[String]>, table: &Table, target: &str) -> Result<Inputs> {
    Ok(asked.map_or_else(|| Inputs::all_but(table, [target]), |columns| Ok(Inputs::new(columns)))?)
}

/// Refuses the first option that is given, of some that a method has no use for.
pub fn refuse(options: impl IntoIterator<Item = (&'static str, bool)>, method: &str) -> Result<()> {
    match options.into_iter().find(|option| option.1) {
        Some((name, _)) => Err(format!("`{name}` does not apply to {method}").into()),
        None => Ok(()),
    }
}

/// What the names in some formulas stand for, where that is not the column of the same name.
pub struct Key(BTreeMap<String, String>);

impl Key {
    pub fn of<'a>(models: impl IntoIterator<Item = &'a Predictor>, notation: Notation) -> Self {
        Self(models.into_iter().flat_map(|model| model.key(notation)).collect())
    }

    pub fn json(&self) -> Option<(&'static str, Value)> {
        (!self.0.is_empty()).then(|| ("key", json!(self.0)))
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, meaning)| format!("key          {name} stands for {meaning:?}"))
    }
}

/// The lines in the file of the first of these rows, for people.
pub fn listed_lines(table: &Table, rows: &[usize]) -> String {
    let line = |&row: &usize| table.columns()[0].line(row).to_string();
    let more = if rows.len() > LISTED_ROWS { ", … (--json lists them all)" } else { "" };
    rows.iter().take(LISTED_ROWS).map(line).collect::<Vec<_>>().join(", ") + more
}

pub fn load(path: &Path) -> Result<Predictor> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("cannot load a model from {}: {error}", path.display()))?)
}

/// A score for each target.
pub struct Scores(Vec<(String, Score)>);

impl Scores {
    pub fn of(model: &Predictor, table: &Table) -> Result<Self> {
        Ok(Self(model.outputs().iter().map(|output| output.0.clone()).zip(model.score(table)?).collect()))
    }

    pub fn json(&self) -> Value {
        self.0.iter().map(|(target, score)| (target.as_str(), json!(score))).collect()
    }

    pub fn brief(&self) -> String {
        self.0.iter().map(|(_, score)| score.to_string()).collect::<Vec<_>>().join("; ")
    }

    pub fn lines(&self, label: &str) -> Vec<String> {
        self.0.iter().map(|(target, score)| format!("{label:13}{target}: {score}")).collect()
    }
}

struct Reviewed {
    answer: Box<dyn Answer>,
    held_out: Scores,
}

impl Answer for Reviewed {
    fn json(&self) -> Vec<(&'static str, Value)> {
        self.answer.json().into_iter().chain([("held_out", self.held_out.json())]).collect()
    }

    fn text(&self) -> String {
        [vec![self.answer.text()], self.held_out.lines("held out")].concat().join("\n")
    }
}

/// A hierarchy whose nodes some columns name.
#[derive(Args, Default)]
#[command(next_help_heading = "Columns that name the nodes of a hierarchy")]
pub struct Names {
    /// The hierarchy, as for `polydisc encode`
    #[arg(long, value_name = "FILE")]
    pub tree: Option<PathBuf>,
    /// The columns to replace by codes [default: those of text]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', requires = "tree")]
    nodes: Option<Vec<String>>,
    #[command(flatten)]
    choice: HierarchyChoice,
}

impl Names {
    pub fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self { tree: fields.optional("tree")?, nodes: fields.optional("nodes")?, ..Self::default() })
    }

    pub fn encoding(&self, field: &Qp) -> Result<Option<Encoding>> {
        self.tree
            .as_ref()
            .map(|path| Ok(Encoding::over(field, self.choice.clone().reader().read(path)?)?))
            .transpose()
    }

    /// Reads a table, with codes in place of names.
    pub fn read(&self, path: &Path, encoding: Option<&Encoding>) -> Result<Table> {
        let table = Table::read(path)?;
        let Some(encoding) = encoding else {
            refuse([("tree", self.tree.is_some())], "a model with no prime")?;
            let options = self.choice.given().into_iter().chain([("nodes", self.nodes.is_some())]);
            return refuse(options, "a table that is read with no `tree`").map(|()| table);
        };
        let is_named = |column: &&Column| match &self.nodes {
            Some(names) => names.iter().any(|name| name.eq_ignore_ascii_case(column.name())),
            // `TRUE` and `FALSE` are numbers, unless the hierarchy has them.
            None => {
                column.is_text()
                    && (column.numbers().is_err()
                        || column.cells().take(1).any(|cell| encoding.hierarchy().find(cell).is_ok()))
            }
        };
        let columns: Vec<_> =
            table.columns().iter().filter(is_named).map(|column| column.name().to_owned()).collect();
        Ok(columns.iter().try_fold(table, |table, column| encoding.encode_column(&table, column))?)
    }
}
