//! Finding the laws or formulas that a table follows.

use std::path::PathBuf;

use polydisc::{
    Column, Inputs, Lattice, Law, LawSearch, Notation, Predictor, Qp, StopReason, Table, Target, plot,
};

use super::formulas::{Formulas, LatticeOptions};
use super::{laws, pattern};
use crate::answer::Answer;
use crate::error::Result;
use crate::fields::{Fields, choose};
use crate::files::{Files, write_file};
use crate::json::{Value, json};
use crate::models::{Review, add_causes, inputs};
use crate::options::{Given, options};
use crate::settings::Settings;
use crate::task::Task;
use crate::watch::{CANCELLATION, interrupted, interruptible, spinner};

/// The share of a time limit that laws get, if real formulas may follow.
const LAWS: f64 = 0.75;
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
        /// law, padic, real or class [default: class for text, real for decimals, else law and then real]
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
        lattice: LatticeOptions,
        #[command(flatten)]
        review: Review,
    }
}

impl Task for Discover {
    fn files(&self) -> Files<'_> {
        self.review.files().reading([&self.data]).writing(&self.plot_graph).writing(self.lattice.pictures())
    }

    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let field = settings.qp("formulas are found")?;
        let rows = self.review.rows(&self.data, settings.seed, &|path| Ok(Table::read(path)?))?;
        let (table, target) = (&rows.fitted, self.target.as_str());
        let notation = choose("notation", self.notation.as_deref().unwrap_or("plain"), &NOTATIONS)?;
        let kind = self.kind(table.column(target)?)?;
        let may_go_on = kind.is_none() && self.kind.is_none() && self.outliers.is_none();
        let takes_categories = may_go_on || matches!(kind, Some(Target::Real | Target::Class));
        let inputs = self.inputs(table, takes_categories)?;
        let problem = Problem { table, inputs, field: field.as_ref(), settings, notation };
        let (model, read) = match kind {
            None => self.laws(&problem, may_go_on, answer)?,
            Some(kind) => {
                self.outliers.refuse("outliers", "a search for formulas; it is for the kind `law`")?;
                let formulas = answer.timed(|| self.formulas(&problem, kind))?;
                formulas.describe(notation, answer);
                (formulas.best().cloned(), problem.inputs.clone())
            }
        };
        self.review.finish(answer, model.as_ref(), &rows, plot::predicted)?;
        if let Some((path, model)) = self.plot_graph.as_ref().zip(model) {
            write_file(path, &plot::graph(&model)?.to_string())?;
        }
        add_causes(answer, &self.left_out(&problem, &read)?);
        Ok(())
    }
}

struct Problem<'a> {
    table: &'a Table,
    inputs: Inputs,
    field: Option<&'a Qp>,
    settings: &'a Settings,
    notation: Notation,
}

/// What came of a search for real formulas, after one for laws.
enum Fallback {
    NotTried,
    NoPattern,
    Found(Formulas),
}

impl Discover {
    fn inputs(&self, table: &Table, takes_categories: bool) -> Result<Inputs> {
        if takes_categories && self.inputs.is_none() {
            let all = Inputs::with_categories(table, [self.target.as_str()])?;
            if !all.columns().is_empty() {
                return Ok(all);
            }
        }
        inputs(self.inputs.as_deref(), table, &self.target)
    }

    fn formulas(&self, problem: &Problem, kind: Target) -> Result<Formulas> {
        let lattice = Lattice::new(problem.table, &problem.inputs, &self.target, kind, problem.field)?;
        self.lattice.search(lattice, problem.table, problem.settings)
    }

    /// Seeks laws, and failing those real formulas if it may go on. Gives the best model, and the inputs that it had.
    fn laws(
        &self,
        problem: &Problem,
        may_go_on: bool,
        answer: &mut Answer,
    ) -> Result<(Option<Predictor>, Inputs)> {
        let Problem { table, ref inputs, field, settings, notation } = *problem;
        self.lattice.refuse("", "a search for laws; it is for the kinds `padic`, `real` and `class`")?;
        let exact = if may_go_on { exact_inputs(inputs, table)? } else { inputs.clone() };
        let (laws, stop, fallback) = answer.timed(|| {
            let (laws, stop) = self.search_laws(problem, &exact, if may_go_on { LAWS } else { 1.0 })?;
            let fallback = if !may_go_on || !laws.is_empty() || interrupted() {
                Fallback::NotTried
            } else if pattern::exists(table, inputs, &self.target, field, settings)? {
                Fallback::Found(self.formulas(problem, Target::Real)?)
            } else {
                Fallback::NoPattern
            };
            Ok((laws, stop, fallback))
        })?;
        laws::describe(&laws, stop, table, notation, answer);
        let model = match fallback {
            Fallback::NotTried => return Ok((laws.into_iter().next().map(|law| law.model), exact)),
            Fallback::NoPattern => {
                answer.fields(json! {"models": Vec::<Value>::new()});
                answer
                    .line("no real formula stands out from chance either; `--kind real` searches at length");
                None
            }
            Fallback::Found(formulas) => {
                answer.line("so the search went on to real formulas, which are approximate:");
                formulas.describe(notation, answer);
                formulas.best().cloned()
            }
        };
        Ok((model, inputs.clone()))
    }

    fn search_laws(&self, problem: &Problem, inputs: &Inputs, share: f64) -> Result<(Vec<Law>, StopReason)> {
        let search = problem.field.into_iter().fold(LawSearch::new(), LawSearch::field);
        let search = search.outliers(self.outliers.unwrap_or(0.0)).seed(problem.settings.seed);
        let search = problem.settings.time_left_of(share).into_iter().fold(search, LawSearch::time_limit);
        let _spinner = spinner("looking for laws");
        Ok(interruptible(|| search.cancellation(&CANCELLATION).run(problem.table, inputs, &self.target))?)
    }

    /// The columns that were not `read`, though the user did not leave them out, with the causes.
    fn left_out(&self, problem: &Problem, read: &Inputs) -> Result<Vec<(String, String)>> {
        let has =
            |inputs: &Inputs, column: &Column| inputs.columns().iter().any(|name| name == column.name());
        let (target, causes) =
            (problem.table.column(&self.target)?, Inputs::left_out(problem.table, [&self.target])?);
        let cause = |column: &Column| match causes.iter().find(|known| known.0.name() == column.name()) {
            _ if has(read, column) || column.name() == target.name() => None,
            _ if has(&problem.inputs, column) && is_rounded(column) => {
                Some("a law needs all the digits, and it looks rounded".into())
            }
            _ if has(&problem.inputs, column) => Some("a law needs a number on every row".into()),
            _ if self.inputs.is_some() => None,
            Some((_, cause)) => Some(cause.clone()),
            None => Some("it has one value, or too many for a category".into()),
        };
        let columns = problem.table.columns().iter();
        Ok(columns.filter_map(|column| Some((column.name().into(), cause(column)?))).collect())
    }

    /// What the lattice is to fit, or `None` for a search for laws.
    fn kind(&self, target: &Column) -> Result<Option<Target>> {
        match &self.kind {
            Some(word) => choose("kind", word, &KINDS),
            None if target.is_text() => Ok(Some(Target::Class)),
            None if self.outliers.is_some() => Ok(None),
            None => Ok((target.has_decimals() || is_rounded(target)).then_some(Target::Real)),
        }
    }
}

/// Whether its cells are real numbers but not exact ones, as `1.37e24` is.
fn is_rounded(column: &Column) -> bool {
    column.cells().any(|cell| cell.contains(['e', 'E']))
        && column.reals().is_ok()
        && column.numbers().is_err()
}

/// Those of the inputs that a law can read.
fn exact_inputs(inputs: &Inputs, table: &Table) -> Result<Inputs> {
    let complete = inputs.complete(table)?;
    Ok(Inputs::new(complete.columns().iter().filter(|name| !table.column(name).is_ok_and(is_rounded))))
}
