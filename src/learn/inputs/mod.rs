//! The columns that a model reads, and the variables that stand for them.

mod encode;
mod factor;
mod reading;
mod refit;
#[cfg(test)]
mod tests;

pub(crate) use reading::Reading;

use crate::arith::Rational;
use crate::error::Result;
use crate::polynomial::Names;
use crate::table::{Column, Numbers, Table};

/// Words that mean something else in a formula, here or in PARI and Sage.
const RESERVED: [&str; 12] =
    ["O", "I", "Pi", "abs", "exp", "gauss", "log", "max", "min", "sigmoid", "softplus", "tanh"];

/// The input columns of a model. Each stands in formulas as a variable: its name, with `_` for anything that a
/// name cannot hold. A discovered model may read one column through several variables, such as the indicators of
/// its levels, and its [`key`](crate::Predictor::key) says how.
///
/// ```
/// let inputs = polydisc::Inputs::new(["x", "body mass (g)", "2nd", "log"]);
/// assert_eq!(inputs.variables(), ["x", "body_mass_g", "x2nd", "log_2"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inputs {
    columns: Vec<String>,
    pub(crate) readings: Vec<Reading>,
    pub(crate) names: Names,
}

impl Inputs {
    /// The columns with these names.
    pub fn new(columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let columns: Vec<String> = columns.into_iter().map(|column| column.as_ref().into()).collect();
        let mut taken: rustc_hash::FxHashSet<_> = RESERVED.into_iter().map(String::from).collect();
        // Names in another script all have the stem `x`, so each stem goes on from its last number.
        let mut numbers = rustc_hash::FxHashMap::default();
        let variable = |column: &String| {
            let words: Vec<_> =
                column.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let stem: String = words.join("_").chars().take(200).collect();
            let stem =
                if stem.starts_with(|c: char| c.is_ascii_alphabetic()) { stem } else { format!("x{stem}") };
            let numbered = numbers.entry(stem.clone()).or_insert(2_usize..).map(|n| format!("{stem}_{n}"));
            std::iter::once(stem.clone())
                .chain(numbered)
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default()
        };
        let names = Names::new(columns.iter().map(variable).collect::<Vec<_>>())
            .expect("the names are distinct and none is reserved");
        Self { readings: vec![Reading::Number; columns.len()], columns, names }
    }

    /// Every column of a table but these, and those that are [`left_out`](Self::left_out).
    ///
    /// # Errors
    /// If the table lacks one of them.
    pub fn all_but(table: &Table, others: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let inputs = candidates(table, others)?.into_iter().filter(|(_, cause)| cause.is_none());
        Ok(Self::new(inputs.map(|(column, _)| column.name())))
    }

    /// The columns that [`all_but`](Self::all_but) passes over unasked, each with the cause: it holds text, has no
    /// values, or has no name. A column of numbers with some bad cells stays in, and is an error when it is read.
    ///
    /// ```
    /// let table = "town,x,y\nOslo,1,2\n".parse()?;
    /// let left_out = polydisc::Inputs::left_out(&table, ["y"])?;
    /// assert_eq!((left_out[0].0.name(), &*left_out[0].1), ("town", "it holds text, such as `Oslo`"));
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `all_but`.
    pub fn left_out(
        table: &Table,
        others: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<(&Column, String)>> {
        Ok(candidates(table, others)?
            .into_iter()
            .filter_map(|(column, cause)| Some((column, cause?)))
            .collect())
    }

    /// As [`all_but`](Self::all_but), with the columns of categories too, which a [`Lattice`](crate::Lattice) takes for
    /// a real or class target. Text is no category if it is the same on all rows, or has more values than half of them.
    ///
    /// ```
    /// let table = "name,pet,y\nAda,cat,1\nBo,dog,2\nCy,cat,3\nDi,dog,4\n".parse()?;
    /// assert_eq!(polydisc::Inputs::with_categories(&table, ["y"])?.columns(), ["pet"]);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `all_but`.
    pub fn with_categories(table: &Table, others: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let is_input = |(column, cause): &(&Column, Option<String>)| match column.is_categorical() {
            true => {
                !column.name().is_empty()
                    && (2..=table.rows() / 2).contains(&factor::Factor::of(column).levels.len())
            }
            false => cause.is_none(),
        };
        Ok(Self::new(
            candidates(table, others)?.into_iter().filter(is_input).map(|(column, _)| column.name()),
        ))
    }

    /// Those of its columns that have a number on every row, as an exact law needs.
    ///
    /// # Errors
    /// If the table lacks one of its columns.
    pub fn complete(&self, table: &Table) -> Result<Self> {
        let columns =
            self.columns.iter().map(|name| Ok((name, table.column(name)?))).collect::<Result<Vec<_>>>()?;
        let is_complete = |column: &Column| !column.is_categorical() && !column.has_gaps();
        Ok(Self::new(columns.into_iter().filter(|(_, column)| is_complete(column)).map(|(name, _)| name)))
    }

    /// The name of the column that each variable is read from.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The variable for each column.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    /// What stands for each variable in a plain formula: its name, or for an indicator its condition in brackets.
    pub(crate) fn symbols(&self) -> Vec<String> {
        let symbol =
            |(i, name): (usize, &String)| self.readings[i].bracket(&self.columns[i]).unwrap_or(name.clone());
        self.names.iter().enumerate().map(symbol).collect()
    }

    /// What each variable stands for.
    pub(crate) fn meanings(&self) -> impl Iterator<Item = String> {
        self.readings.iter().zip(&self.columns).map(|(reading, column)| reading.meaning(column))
    }

    /// For each column that was given, the variables that are read from it.
    pub(crate) fn by_column(&self) -> impl Iterator<Item = Vec<usize>> {
        let is_number = |i: usize| matches!(self.readings[i], Reading::Number | Reading::Filled { .. });
        let mut alike = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        self.columns.iter().enumerate().for_each(|(i, name)| alike.entry(name).or_default().push(i));
        self.columns.iter().enumerate().filter_map(move |(i, name)| {
            Some(&alike[name]).filter(|all| all[0] == i || is_number(i)).cloned()
        })
    }

    /// The values of one variable, as floats.
    pub(crate) fn reals(&self, table: &Table, variable: usize) -> Result<Vec<f64>> {
        self.readings[variable].reals(table.column(&self.columns[variable])?)
    }

    /// The exact values of one variable.
    pub(crate) fn numbers(&self, table: &Table, variable: usize) -> Result<Numbers> {
        self.readings[variable].numbers(table.column(&self.columns[variable])?)
    }

    /// The exact numbers of each row. Only the columns that are `needed` are read, and the others count as zero.
    pub(crate) fn rows(
        &self,
        table: &Table,
        needed: impl Fn(usize) -> bool,
    ) -> Result<impl Iterator<Item = Vec<Rational>>> {
        let read = |i| needed(i).then(|| self.numbers(table, i)).transpose();
        let columns = (0..self.columns.len()).map(read).collect::<Result<Vec<_>>>()?;
        Ok((0..table.rows()).map(move |row| {
            columns
                .iter()
                .map(|column| column.as_ref().map_or(Rational::ZERO, |numbers| numbers.get(row)))
                .collect()
        }))
    }
}

/// The columns of a table but these, each with what keeps it from being an input.
fn candidates(
    table: &Table,
    others: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<(&Column, Option<String>)>> {
    let others = others
        .into_iter()
        .map(|name| table.column(name.as_ref()).map(Column::name))
        .collect::<Result<Vec<_>>>()?;
    let cause = |column: &Column| match column.name() {
        "" => Some("it has no name, so it is taken for the names of the rows".into()),
        _ => column.why_not_numeric(),
    };
    let columns = table.columns().iter().filter(|column| !others.contains(&column.name()));
    let mut columns: Vec<_> = columns.map(|column| (column, cause(column))).collect();
    // If there are only words, reading them gives an error that names the cause.
    if columns.iter().all(|(_, cause)| cause.is_some()) {
        columns
            .iter_mut()
            .filter(|(column, _)| !column.name().is_empty())
            .for_each(|(_, cause)| *cause = None);
    }
    Ok(columns)
}
