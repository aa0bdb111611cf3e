//! Tables of data, read as people save them.

mod cells;
mod column;
mod layout;
mod marks;
mod number;
mod read;
mod rows;
mod strings;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use column::Column;
pub(crate) use column::{Discs, Numbers};
pub(crate) use number::{is_missing, truth};
pub(crate) use read::read_file;
pub(crate) use strings::Strings;

use self::cells::Cells;
use crate::error::{Error, Result};

/// Named columns of cells. A cell stays text until it is asked for as a number, which is then read exactly.
///
/// ```
/// use polydisc::{Rational, Table};
///
/// let table: Table = "My data\nx;y\n1;0,5\n\n2;3/4\n".parse()?;
/// assert_eq!(table.column("Y")?.numbers()?, [Rational::ONE / 2, Rational::from(3) / 4]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<Column>,
    /// For each name in lower case, the columns that have it.
    places: Arc<FxHashMap<String, SmallVec<[usize; 1]>>>,
}

impl Table {
    /// A table from named columns of anything that prints as its cells, such as integers or labels.
    ///
    /// # Errors
    /// If there is no column, a name is repeated, or the columns differ in length.
    pub fn from_columns<C>(columns: impl IntoIterator<Item = (impl AsRef<str>, C)>) -> Result<Self>
    where
        C: IntoIterator<Item: std::fmt::Display>,
    {
        let column = |(name, cells): (_, C)| {
            let cells = cells.into_iter().map(|cell| cell.to_string()).collect();
            Column::new(AsRef::<str>::as_ref(&name), Cells::Text(cells))
        };
        Self::new(columns.into_iter().map(column))
    }

    /// A table of columns, such as those [of floats](Column::from_reals) or [of codes](Column::from_codes).
    ///
    /// # Errors
    /// As [`from_columns`](Self::from_columns).
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let columns = Vec::from_iter(columns);
        let expected = columns.first().ok_or_else(|| Error::Empty("the table has no columns".into()))?.len();
        let (mut names, mut places) = (FxHashSet::default(), FxHashMap::<_, SmallVec<_>>::default());
        for (place, column) in columns.iter().enumerate() {
            if column.len() != expected {
                return Err(Error::Dimension { what: "cells in each column", expected, found: column.len() });
            }
            if !names.insert(column.name()) {
                return Err(Error::Name(format!("the table has two columns named `{}`", column.name())));
            }
            places.entry(column.name().to_lowercase()).or_default().push(place);
        }
        Ok(Self { columns, places: places.into() })
    }

    /// The number of rows, not counting the header.
    pub fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with this name, or else the only one that differs from it just in letter case.
    ///
    /// # Errors
    /// If there is none.
    pub fn column(&self, name: &str) -> Result<&Column> {
        let name = name.trim();
        let places = self.places.get(&name.to_lowercase()).map_or(&[][..], SmallVec::as_slice);
        let mut alike = places.iter().map(|&place| &self.columns[place]);
        alike.find(|column| places.len() == 1 || column.name() == name).ok_or_else(|| {
            let known = self.columns.iter().map(|column| column.name().into()).collect();
            Error::UnknownColumn { name: name.into(), known }
        })
    }

    /// The table with each cell of one column rewritten.
    pub(crate) fn map_column(
        &self,
        name: &str,
        map: impl Fn(&str) -> Result<String, String>,
    ) -> Result<Self> {
        let old = self.column(name)?;
        let cell = |(row, cell)| map(cell).map_err(|problem| old.bad_cell(row, problem));
        let mut new =
            Column::new(old.name(), Cells::Text(old.cells().enumerate().map(cell).collect::<Result<_>>()?));
        new.lines = old.lines.clone();
        let columns =
            self.columns.iter().map(|column| if column.name() == old.name() { &new } else { column });
        Ok(Self { columns: columns.cloned().collect(), places: self.places.clone() })
    }

    /// The rows with these numbers, counted from 0, in this order. Messages still name their lines in the file.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.rows()) {
            return Err(Error::Invalid(format!(
                "the table has {} rows, so none is number {row}",
                self.rows()
            )));
        }
        let lines: Arc<[u32]> = rows.iter().map(|&row| self.columns[0].line(row) as u32).collect();
        let columns = self.columns.iter().map(|column| column.select(rows, &lines)).collect();
        Ok(Self { columns, places: self.places.clone() })
    }
}
