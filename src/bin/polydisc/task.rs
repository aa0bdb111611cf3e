//! What all tasks share. A task is solved by the same code whether it came as arguments or as JSON.

use std::time::{Duration, Instant};

use clap::Args;
use polydisc::{AnyField, LocalField, Parser, Predictor, Qp, Rational, Table};

use crate::fields::Fields;
use crate::files::Files;
use crate::json::Value;
use crate::models::Scores;
use crate::values::Number;
use crate::{Result, print};

pub const NO_PRIME: &str = "the field `p` is missing";

/// The part of a problem that is particular to one task.
pub trait Task: Args {
    fn from_json(fields: &mut Fields) -> Result<Self>;

    /// Every file that solving reads or writes.
    fn files(&self) -> Files<'_> {
        Files::default()
    }

    /// Reads the problem's text, and then calls the library inside [`timed`].
    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>>;

    /// Solves a problem that names no prime, which few do.
    fn solve_globally(self, _: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        Err(NO_PRIME.into())
    }
}

pub trait Answer {
    /// The fields of the JSON answer.
    fn json(&self) -> Vec<(&'static str, Value)>;

    /// The answer for people, with no final newline.
    fn text(&self) -> String;
}

/// A result, and the seconds that it took.
pub type Timed<T> = (T, f64);

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Timed<T>> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// The part of a problem that every task accepts.
#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Settings {
    /// The prime, of any size
    #[arg(short, long = "prime", value_name = "PRIME", required_unless_present = "field")]
    p: Option<Number>,
    /// Another field in place of Q_p, such as 'F4((t))', 'F2((t^(1/2)))' or 'Q3[w]/(w^2 + 1)'
    #[arg(long)]
    field: Option<String>,
    /// Radii go down to p^-DIGITS
    #[arg(long, value_name = "DIGITS", default_value_t = Self::PRECISION)]
    pub precision: i64,
    /// The variables in coordinate order, such as x,y [default: those in the text]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub variables: Option<Vec<String>>,
    /// The seed of random choices
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The most polydiscs that a search evaluates
    #[arg(long, value_name = "COUNT")]
    pub evaluations: Option<u64>,
    /// The most time to take, reading the input included
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
    #[arg(skip = Instant::now())]
    started: Instant,
}

impl Settings {
    const PRECISION: i64 = 20;
    /// The multiple of the time limit by which scores must be ready, on a table with more than a few rows.
    const OVERTIME: f64 = 1.05;
    const FEW_ROWS: usize = 1024;

    fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            p: fields.optional("p")?,
            field: fields.optional("field")?,
            precision: fields.optional("precision")?.unwrap_or(Self::PRECISION),
            variables: fields.optional("variables")?,
            seed: fields.optional("seed")?.unwrap_or(0),
            evaluations: fields.optional("evaluations")?,
            time_limit: fields.optional("time_limit")?,
            started: Instant::now(),
        })
    }

    /// What is left of the time limit, which runs from before any text or table is read.
    pub fn time_left(&self) -> Option<Duration> {
        self.time_left_of(1.0)
    }

    /// As [`time_left`](Self::time_left), of a multiple of the limit.
    fn time_left_of(&self, multiple: f64) -> Option<Duration> {
        let limit = Duration::try_from_secs_f64(self.time_limit? * multiple).unwrap_or(Duration::MAX);
        Some(limit.saturating_sub(self.started.elapsed()))
    }

    /// A model's scores on the rows that it was fitted to, unless a trial on a few shows that they would take too long.
    pub fn scores(&self, model: &Predictor, table: &Table) -> Result<Option<Scores>> {
        if let Some(left) = self.time_left_of(Self::OVERTIME).filter(|_| table.rows() > Self::FEW_ROWS) {
            let few = table.select(&Vec::from_iter(0..Self::FEW_ROWS / 8))?;
            let (_, seconds) = timed(|| Scores::of(model, &few))?;
            if seconds * table.rows() as f64 > left.as_secs_f64() * few.rows() as f64 {
                return Ok(None);
            }
        }
        Scores::of(model, table).map(Some)
    }

    pub fn parser(&self) -> Result<Parser> {
        match &self.variables {
            Some(names) => Ok(Parser::new().variables(names.iter().map(|name| name.trim()))?),
            None => Ok(Parser::new()),
        }
    }

    fn solve(&self, task: impl Task) -> Result<Timed<Box<dyn Answer>>> {
        if self.precision < 1 {
            return Err(format!("the precision must be at least 1, not {}", self.precision).into());
        }
        if let Some(seconds) = self.time_limit.filter(|seconds| seconds.is_nan() || *seconds < 0.0) {
            return Err(format!("the time limit must be at least 0 seconds, not {seconds}").into());
        }
        task.files().claim()?;
        if let Some(name) = &self.field {
            return match name.parse()? {
                _ if self.p.is_some() => Err("give either `p` or `field`, not both".into()),
                AnyField::Qp(field) => task.solve(&field, self),
                AnyField::Laurent(field) => task.solve(&field, self),
                AnyField::Extension(field) => task.solve(&field, self),
                field => Err(format!("the command cannot work over {field}").into()),
            };
        }
        let Some(p) = &self.p else { return task.solve_globally(self) };
        let p: Rational = p.0.parse().map_err(|error| format!("in `p`: {error}"))?;
        task.solve(&Qp::new(p)?, self)
    }
}

/// A task as a subcommand.
#[derive(Args)]
pub struct Invocation<T: Task> {
    #[command(flatten)]
    task: T,
    #[command(flatten)]
    settings: Settings,
    /// Print the answer as JSON, as `polydisc run` does
    #[arg(long)]
    json: bool,
}

impl<T: Task> Invocation<T> {
    pub fn run(self) -> Result<()> {
        let solved = self.settings.solve(self.task)?;
        Ok(if self.json { print(Value::from_iter(json(solved))) } else { print(solved.0.text()) }?)
    }
}

/// A task as a line of `polydisc run`.
pub fn answer<T: Task>(mut fields: Fields) -> Result<Vec<(&'static str, Value)>> {
    let (settings, task) = (Settings::from_json(&mut fields)?, T::from_json(&mut fields)?);
    fields.finish()?;
    settings.solve(task).map(json)
}

fn json((answer, seconds): Timed<Box<dyn Answer>>) -> Vec<(&'static str, Value)> {
    answer.json().into_iter().chain([("seconds", seconds.into())]).collect()
}
