//! What happens around a fit: rows held out, and the model scored, drawn and saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use polydisc::plot::{self, Picture};
use polydisc::{Column, DiscModel, Inputs, Notation, Predictions, Predictor, Random, Score, Table};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::answer::Answer;
use crate::error::Result;
use crate::files::{Files, write_file};
use crate::json::{Value, json};
use crate::options::{Given, options};
use crate::output::report;
use crate::settings::Settings;

/// The most rows that are listed for people.
const LISTED_ROWS: usize = 12;
/// The multiple of the time limit by which scores must be ready, on a table with more than a few rows.
const OVERTIME: f64 = 1.05;
const FEW_ROWS: usize = 1024;

/// Draws one output's predictions beside its column.
pub type Drawing = fn(&Predictions, &Column) -> polydisc::Result<Picture>;

options! {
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
        /// Draw the model's errors as SVG, on the held-out rows if there are any; for a model on discs, its effects
        #[arg(long, value_name = "FILE")]
        plot: Option<PathBuf>,
    }
}

options! {
    pub struct Coverage {
        /// The probability with which an interval of a model on discs holds the target [default: 0.9]
        #[arg(long, value_name = "SHARE")]
        coverage: Option<f64>,
    }
}

impl Coverage {
    pub fn share(&self) -> f64 {
        self.coverage.unwrap_or(0.9)
    }

    pub fn check(&self, has_intervals: bool) -> Result<()> {
        match self.share() {
            _ if !has_intervals => {
                self.refuse("", "this model; only a model on discs of a number has intervals")
            }
            share if share > 0.0 && share < 1.0 => Ok(()),
            share => Err(format!("the coverage must be between 0 and 1, not {share}").into()),
        }
    }

    /// How often the model's intervals hold a table's targets, if it has intervals: as JSON, and as a line.
    pub fn reached(&self, model: &Predictor, table: &Table) -> Result<Option<(Value, String)>> {
        let Some(discs) = with_intervals(model) else { return Ok(None) };
        let (asked, reached) =
            (self.share(), discs.coverage_reached(table, &model.outputs()[0].0, self.share())?);
        let line = format!(
            "{:13}{}% intervals hold {:.1}% of the targets",
            "coverage",
            (100.0 * asked) as f32,
            100.0 * reached
        );
        Ok(Some((json! {"intervals": json! {"coverage": asked, "reached": reached}}, line)))
    }
}

pub fn with_intervals(model: &Predictor) -> Option<&DiscModel> {
    model.discs().filter(|discs| discs.classes().is_empty())
}

/// What a user should know of a model's predictions on a table.
pub fn notes_on(model: &Predictor, table: &Table) -> Result<Vec<String>> {
    Ok(model.discs().map_or(Ok(Vec::new()), |discs| discs.notes_on(table))?)
}

/// The rows to fit, and those held out.
pub struct Rows {
    pub fitted: Table,
    pub held_out: Option<Table>,
}

impl Review {
    pub fn files(&self) -> Files<'_> {
        Files::default().reading(&self.test).writing(&self.save).writing(&self.plot)
    }

    pub fn rows(&self, data: &Path, seed: u64, read: &dyn Fn(&Path) -> Result<Table>) -> Result<Rows> {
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
        answer: &mut Answer,
        model: Option<&Predictor>,
        rows: &Rows,
        draw: Drawing,
    ) -> Result<()> {
        let Some(model) = model else {
            for path in self.save.iter().chain(&self.plot) {
                report(&format!("there is no model, so {} is not written", path.display()));
            }
            return Ok(());
        };
        // Saving comes first, so that a bad test table does not cost the fit.
        if let Some(path) = &self.save {
            // A line for each node's name and weight would make a large tree several times as long.
            let write =
                if model.discs().is_some() { serde_json::to_string } else { serde_json::to_string_pretty };
            write_file(path, &(write(model)? + "\n"))?;
        }
        if let Some(path) = &self.plot {
            let table = rows.held_out.as_ref().unwrap_or(&rows.fitted);
            let picture = match model.discs() {
                Some(_) => plot::effects(model)?,
                None => draw(&model.predict(table)?[0], table.column(&model.outputs()[0].0)?)?,
            };
            write_file(path, &picture.to_string())?;
        }
        if let Some(table) = &rows.held_out {
            let scores = Scores::of(model, table)?;
            answer.fields(json! {"held_out": scores.json()});
            answer.lines(scores.lines("held out"));
            let notes = notes_on(model, table)?;
            notes.iter().for_each(|note| answer.row("", note));
            if !notes.is_empty() {
                answer.fields(json! {"held_out_notes": notes});
            }
        }
        Ok(())
    }
}

/// The columns asked for, or else all that can explain the target.
pub fn inputs(asked: Option<&[String]>, table: &Table, target: &str) -> Result<Inputs> {
    Ok(asked.map_or_else(|| Inputs::all_but(table, [target]), |columns| Ok(Inputs::new(columns)))?)
}

/// Names the columns that a model was not given, though its inputs were to be all but `others`, with the causes.
pub fn add_left_out(answer: &mut Answer, table: &Table, others: &[&String]) -> Result<()> {
    let columns = Inputs::left_out(table, others)?.into_iter();
    add_causes(answer, &Vec::from_iter(columns.map(|(column, cause)| (column.name().into(), cause))));
    Ok(())
}

/// Names columns that were left out, each with its cause.
pub fn add_causes(answer: &mut Answer, columns: &[(String, String)]) {
    if !columns.is_empty() {
        let entries = columns.iter().map(|(name, cause)| json! {"column": &**name, "cause": &**cause});
        answer.fields(json! {"left_out": Value::from_iter(entries)});
    }
    for (name, cause) in columns {
        let name = if name.is_empty() { "a column".into() } else { format!("`{name}`") };
        answer.row("left out", &format!("{name}: {cause}"));
    }
}

/// Says what the names in some formulas stand for, where that is not the column of the same name.
pub fn add_key<'a>(answer: &mut Answer, models: impl IntoIterator<Item = &'a Predictor>, notation: Notation) {
    let key = BTreeMap::from_iter(models.into_iter().flat_map(|model| model.key(notation)));
    key.iter().for_each(|(name, meaning)| answer.row("key", &format!("{name} stands for {meaning:?}")));
    if !key.is_empty() {
        answer.fields(json! {"key": Value::from_iter(key)});
    }
}

/// The lines in the file of the first of these rows, for people.
pub fn listed_lines(table: &Table, rows: &[usize]) -> String {
    let line = |&row: &usize| table.columns()[0].line(row).to_string();
    let more = if rows.len() > LISTED_ROWS { ", … (--json lists them all)" } else { "" };
    rows.iter().take(LISTED_ROWS).map(line).collect::<Vec<_>>().join(", ") + more
}

/// A score for each target.
pub struct Scores(Vec<(String, Score)>);

impl Scores {
    pub fn of(model: &Predictor, table: &Table) -> Result<Self> {
        Ok(Self(model.outputs().iter().map(|output| output.0.clone()).zip(model.score(table)?).collect()))
    }

    /// A model's scores on the rows that it was fitted to, unless a trial on a few shows that they would take too long.
    pub fn in_time(model: &Predictor, table: &Table, settings: &Settings) -> Result<Option<Self>> {
        if let Some(left) = settings.time_left_of(OVERTIME).filter(|_| table.rows() > FEW_ROWS) {
            let (few, start) = (table.select(&Vec::from_iter(0..FEW_ROWS / 8))?, Instant::now());
            Self::of(model, &few)?;
            if start.elapsed().as_secs_f64() * table.rows() as f64 > left.as_secs_f64() * few.rows() as f64 {
                return Ok(None);
            }
        }
        Self::of(model, table).map(Some)
    }

    /// As `in_time`, for a model whose cost is not in proportion to the rows, and is small beside that of its fit.
    pub fn unless_late(model: &Predictor, table: &Table, settings: &Settings) -> Result<Option<Self>> {
        let is_late = table.rows() > 32 * FEW_ROWS && settings.time_left().is_some_and(|left| left.is_zero());
        (!is_late).then(|| Self::of(model, table)).transpose()
    }

    /// Adds the scores on the fitted rows to an answer, or says that there was no time for them.
    pub fn add_fitted(scores: Option<&Self>, answer: &mut Answer) {
        answer.fields(json! {"fitted": scores.map(Self::json)});
        match scores {
            Some(scores) => answer.lines(scores.lines("fitted")),
            None => answer.row("fitted", "not scored within the time limit"),
        }
    }

    pub fn json(&self) -> Value {
        self.0.iter().map(|(target, score)| (target.as_str(), Value::of(score))).collect()
    }

    pub fn brief(&self) -> String {
        self.0.iter().map(|(_, score)| score.to_string()).collect::<Vec<_>>().join("; ")
    }

    pub fn lines(&self, label: &str) -> Vec<String> {
        self.0.iter().map(|(target, score)| format!("{label:13}{target}: {score}")).collect()
    }
}
