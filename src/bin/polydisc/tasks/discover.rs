//! Finding the laws or formulas that a table follows.

use std::any::Any;
use std::path::PathBuf;

use clap::Args;
use polydisc::{Column, Lattice, LawSearch, LocalField, Notation, Qp, Table, Target, plot};

use super::formulas::Steering;
use super::laws::Laws;
use crate::fields::{Fields, choose};
use crate::files::{Files, write_file};
use crate::left_out::LeftOut;
use crate::models::{Review, inputs, refuse};
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::{Result, watch};

const KINDS: [(&str, Option<Target>); 4] = [
    ("law", None),
    ("padic", Some(Target::Exact)),
    ("real", Some(Target::Real)),
    ("class", Some(Target::Class)),
];
const NOTATIONS: [(&str, Notation); 3] =
    [("plain", Notation::Plain), ("pari", Notation::Pari), ("latex", Notation::Latex)];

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
    /// law, padic, real or class [default: class for text, real for decimals, else law]
    #[arg(long)]
    kind: Option<String>,
    /// The share of rows on which a law may fail [default: 0]
    #[arg(long, value_name = "SHARE")]
    outliers: Option<f64>,
    /// plain, pari or latex [default: plain]
    #[arg(long)]
    notation: Option<String>,
    /// Draw the graph of the best formula as SVG
    #[arg(long, value_name = "FILE")]
    plot_graph: Option<PathBuf>,
    #[command(flatten)]
    steering: Steering,
    #[command(flatten)]
    review: Review,
}

impl Task for Discover {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            data: fields.required("data")?,
            target: fields.required("target")?,
            inputs: fields.optional("inputs")?,
            kind: fields.optional("kind")?,
            outliers: fields.optional("outliers")?,
            notation: fields.optional("notation")?,
            plot_graph: fields.optional("plot_graph")?,
            steering: Steering::from_json(fields)?,
            review: Review::from_json(fields)?,
        })
    }

    fn files(&self) -> Files<'_> {
        self.review.files().reading([&self.data]).writing(&self.plot_graph).writing(self.steering.pictures())
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        self.over(
            Some((field as &dyn Any).downcast_ref().ok_or("formulas are found over Q_p only")?),
            settings,
        )
    }

    fn solve_globally(self, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        self.over(None, settings)
    }
}

impl Discover {
    fn over(&self, field: Option<&Qp>, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let rows = self.review.rows(&self.data, settings.seed, |path| Ok(Table::read(path)?))?;
        let (table, target) = (&rows.fitted, self.target.as_str());
        let inputs = inputs(self.inputs.as_deref(), table, target)?;
        let notation = choose("notation", self.notation.as_deref().unwrap_or("plain"), &NOTATIONS)?;
        let ((model, answer), seconds): Timed<(_, Box<dyn Answer>)> =
            match self.kind(table.column(target)?)? {
                None => timed(|| {
                    refuse(
                        self.steering.given(),
                        "a search for laws; it is for the kinds `padic`, `real` and `class`",
                    )?;
                    let search = field.into_iter().fold(LawSearch::new(), LawSearch::field);
                    let search = search.outliers(self.outliers.unwrap_or(0.0));
                    let (laws, stop) =
                        watch::laws(search, settings, |search| search.run(table, &inputs, target))?;
                    Ok((
                        laws.first().map(|law| law.model.clone()),
                        Box::new(Laws::new(laws, stop, table, notation)) as _,
                    ))
                })?,
                Some(kind) => timed(|| {
                    refuse(
                        [("outliers", self.outliers.is_some())],
                        "a search for formulas; it is for the kind `law`",
                    )?;
                    let lattice = Lattice::new(table, &inputs, target, kind, field)?;
                    let formulas = self.steering.search(lattice, table, notation, settings)?;
                    Ok((formulas.best().cloned(), Box::new(formulas) as _))
                })?,
            };
        let answer = self.review.finish(answer, model.as_ref(), &rows, plot::predicted)?;
        if let Some((path, model)) = self.plot_graph.as_ref().zip(model) {
            write_file(path, &plot::graph(&model)?.to_string())?;
        }
        Ok((
            if self.inputs.is_none() { LeftOut::add(answer, table, [&self.target])? } else { answer },
            seconds,
        ))
    }

    /// What the lattice is to fit, or `None` for a search for laws.
    fn kind(&self, target: &Column) -> Result<Option<Target>> {
        match &self.kind {
            Some(word) => choose("kind", word, &KINDS),
            None if target.is_text() => Ok(Some(Target::Class)),
            None => Ok((self.outliers.is_none() && target.has_decimals()).then_some(Target::Real)),
        }
    }
}
