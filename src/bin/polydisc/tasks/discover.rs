//! Finding the laws or formulas that a table follows.

use std::path::PathBuf;

use polydisc::{Column, Lattice, LawSearch, Notation, Table, Target, plot};

use super::formulas::Steering;
use super::laws;
use crate::answer::Answer;
use crate::error::Result;
use crate::fields::{Fields, choose};
use crate::files::{Files, write_file};
use crate::models::{Review, add_left_out, inputs};
use crate::options::{Given, options};
use crate::settings::Settings;
use crate::task::Task;
use crate::watch::{interruptible, limited, spinner};

const KINDS: [(&str, Option<Target>); 4] = [
    ("law", None),
    ("padic", Some(Target::Exact)),
    ("real", Some(Target::Real)),
    ("class", Some(Target::Class)),
];
const NOTATIONS: [(&str, Notation); 3] =
    [("plain", Notation::Plain), ("pari", Notation::Pari), ("latex", Notation::Latex)];

options! {
    pub struct Discover {
        /// The table, such as data.csv
        data: PathBuf = Fields::required,
        /// The column to explain
        #[arg(long, value_name = "COLUMN")]
        target: String = Fields::required,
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
}

impl Task for Discover {
    fn files(&self) -> Files<'_> {
        self.review.files().reading([&self.data]).writing(&self.plot_graph).writing(self.steering.pictures())
    }

    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let field = settings.qp("formulas are found")?;
        let rows = self.review.rows(&self.data, settings.seed, &|path| Ok(Table::read(path)?))?;
        let (table, target) = (&rows.fitted, self.target.as_str());
        let inputs = inputs(self.inputs.as_deref(), table, target)?;
        let notation = choose("notation", self.notation.as_deref().unwrap_or("plain"), &NOTATIONS)?;
        let model = match self.kind(table.column(target)?)? {
            None => {
                self.steering
                    .refuse("", "a search for laws; it is for the kinds `padic`, `real` and `class`")?;
                let search = field.iter().fold(LawSearch::new(), LawSearch::field);
                let search = search.outliers(self.outliers.unwrap_or(0.0)).seed(settings.seed);
                let (laws, stop) = answer.timed(|| {
                    let _spinner = spinner("looking for laws");
                    Ok(interruptible(|| limited!(search, settings).run(table, &inputs, target))?)
                })?;
                laws::describe(&laws, stop, table, notation, answer);
                laws.into_iter().next().map(|law| law.model)
            }
            Some(kind) => {
                self.outliers.refuse("outliers", "a search for formulas; it is for the kind `law`")?;
                let formulas = answer.timed(|| {
                    let lattice = Lattice::new(table, &inputs, target, kind, field.as_ref())?;
                    self.steering.search(lattice, table, settings)
                })?;
                formulas.describe(notation, answer);
                formulas.best().cloned()
            }
        };
        self.review.finish(answer, model.as_ref(), &rows, plot::predicted)?;
        if let Some((path, model)) = self.plot_graph.as_ref().zip(model) {
            write_file(path, &plot::graph(&model)?.to_string())?;
        }
        if self.inputs.is_none() { add_left_out(answer, table, &[&self.target]) } else { Ok(()) }
    }
}

impl Discover {
    /// What the lattice is to fit, or `None` for a search for laws.
    fn kind(&self, target: &Column) -> Result<Option<Target>> {
        match &self.kind {
            Some(word) => choose("kind", word, &KINDS),
            None if target.is_text() => Ok(Some(Target::Class)),
            None => Ok((self.outliers.is_none() && target.has_decimals()).then_some(Target::Real)),
        }
    }
}
