//! A real or class column, read for fitting.

mod observations;

pub use observations::{Observations, Weights};

use std::collections::BTreeMap;

use crate::error::{Error, Limit, Result};
use crate::learn::Inputs;
use crate::table::{Column, Table};

const CLASSES: Limit = Limit { what: "the number of classes for absolute polynomials or formulas", most: 32 };

/// The column that is to be explained.
pub struct Response {
    pub target: Observations,
    /// The name of each class, if there are any.
    pub classes: Vec<String>,
    /// The power of ten by which a real target was divided, so that its squares neither overflow nor vanish.
    pub exponent: i32,
}

impl Response {
    pub fn read(column: &Column, is_class: bool) -> Result<Self> {
        if column.cells().len() == 0 {
            return Err(Error::Empty("the table has no rows to learn from".into()));
        }
        if is_class { Self::labels(column) } else { Self::reals(column) }
    }

    fn reals(column: &Column) -> Result<Self> {
        let mut values = column.reals()?;
        let exponent = values.iter().fold(1e-300, |most, y| y.abs().max(most)).log10().floor() as i32;
        values.iter_mut().for_each(|y| *y /= 10f64.powi(exponent));
        Ok(Self { target: Observations::Real(values), classes: Vec::new(), exponent })
    }

    fn labels(column: &Column) -> Result<Self> {
        if let Some(row) = column.cells().position(str::is_empty) {
            return Err(column.bad_cell(row, "the label is empty"));
        }
        let mut spellings = BTreeMap::new();
        for cell in column.cells() {
            spellings.entry(cell.to_lowercase()).or_insert_with(|| cell.to_string());
        }
        let (keys, classes): (Vec<_>, Vec<_>) = spellings.into_iter().unzip();
        CLASSES.check(keys.len())?;
        if keys.len() < 2 {
            return Err(Error::Empty(format!("column `{}` needs at least two classes", column.name())));
        }
        let labels =
            column.cells().filter_map(|cell| keys.binary_search(&cell.to_lowercase()).ok()).collect();
        Ok(Self { target: Observations::Class { labels, classes: keys.len() }, classes, exponent: 0 })
    }
}

/// The target's column, which must not be among the inputs.
pub fn target_column<'a>(table: &'a Table, inputs: &Inputs, target: &str) -> Result<&'a Column> {
    let column = table.column(target)?;
    let is_target = |input: &String| table.column(input).is_ok_and(|input| input.name() == column.name());
    if inputs.columns().iter().any(is_target) {
        return Err(Error::Name(format!("the target `{}` cannot also be an input", column.name())));
    }
    Ok(column)
}
