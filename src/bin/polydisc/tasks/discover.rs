//! Finding the laws of a table.

use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use polydisc::{Inputs, LawSearch, LocalField, Notation, Qp, Table};

use super::laws::Laws;
use crate::Result;
use crate::fields::Fields;
use crate::task::{Answer, Settings, Task, Timed, timed};

#[derive(Args)]
pub struct Discover {
    /// The table, such as data.csv
    data: PathBuf,
    /// The column to explain
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The columns to explain it by [default: all the others]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// The share of rows that may be wrong
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    outliers: f64,
}

impl Task for Discover {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            data: fields.required("data")?,
            target: fields.required("target")?,
            inputs: fields.optional("inputs")?,
            outliers: fields.optional("outliers")?.unwrap_or(0.0),
        })
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let field: &Qp = (field as &dyn Any).downcast_ref().ok_or("laws are sought over Q_p only")?;
        self.find(LawSearch::new().field(field), settings)
    }

    fn solve_globally(self, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        self.find(LawSearch::new(), settings)
    }
}

impl Discover {
    fn find(self, search: LawSearch, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let table = Table::read(&self.data)?;
        let inputs =
            self.inputs.map_or_else(|| Inputs::all_but(&table, [&self.target]), |c| Ok(Inputs::new(c)))?;
        let mut search = search.outliers(self.outliers).seed(settings.seed);
        if let Some(limit) = settings.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        {
            search = search.time_limit(limit);
        }
        let (laws, seconds) = timed(|| Ok(search.find(&table, &inputs, &self.target)?))?;
        Ok((Box::new(Laws::new(laws, &table, Notation::Plain)), seconds))
    }
}
