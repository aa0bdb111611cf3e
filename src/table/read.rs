//! From a file to a table.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::layout::{Layout, Row};
use super::number::Mark;
use super::{Column, Table};
use crate::error::{Error, Limit, Result};

const COLUMNS: Limit = Limit { what: "the number of columns", most: 100_000 };
/// A short row is filled with empty cells, so a small file could stand for a huge table.
const MISSING: Limit = Limit { what: "the number of cells that short rows leave out", most: 1 << 24 };

/// The decimal mark is judged on this many cells of each column.
const SAMPLE: usize = 1000;

/// Text from UTF-8, or from UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text
        .find(['\0', char::REPLACEMENT_CHARACTER])
        .filter(|&at| is_malformed || text[at..].starts_with('\0'))
    {
        Some(at) => Err(Error::Invalid(format!(
            "line {} is not UTF-8 text; save the file as UTF-8",
            text[..at].matches('\n').count() + 1
        ))),
        None => Ok(text.into_owned()),
    }
}

/// Parses the text of a file, and names the file in any error.
pub fn read_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let text = std::fs::read(path)
        .map_err(|error| Error::Invalid(error.to_string()))
        .and_then(|bytes| decode(&bytes));
    text.and_then(|text| parse(&text)).map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))
}

impl Table {
    /// Reads a file whose cells are parted by commas, semicolons, tabs, bars or spaces.
    ///
    /// The header is the first row that is as wide as the table; titles above it and empty rows are passed over.
    /// No other row is ever dropped.
    ///
    /// # Errors
    /// If the file cannot be read, has no header or no rows, or a row has more cells than the header.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        read_file(path.as_ref(), str::parse)
    }
}

/// As [`Table::read`].
impl FromStr for Table {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (layout, width) = Layout::of(text);
        let (mut columns, mut lines, mut status) = (Vec::<Column>::new(), Vec::new(), Ok(()));
        let mut missing = 0_u64;
        layout.each_row(text, |line, row| {
            if columns.is_empty() {
                status = header(row, line, width).map(|header| columns = header);
            } else if row.cells().skip(columns.len()).any(|cell| !cell.is_empty()) {
                let (found, expected) = (row.width(), columns.len());
                status = Err(Error::Invalid(format!(
                    "line {line} has {found} cells, but the header has {expected}"
                )));
            } else {
                let empty = std::iter::repeat("").inspect(|_| missing += 1);
                columns.iter_mut().zip(row.cells().chain(empty)).for_each(|(column, cell)| column.push(cell));
                lines.push(line);
                status = MISSING.check(missing);
            }
            status.is_ok()
        });
        status?;
        if lines.is_empty() {
            return Err(Error::Invalid("the table needs a header and at least one row".into()));
        }
        columns.retain(|column| !column.name().is_empty() || column.cells().any(|cell| !cell.is_empty()));
        let shown = |column: &Column| column.cells().take(SAMPLE).find_map(Mark::shown_by);
        let (overall, lines) = (columns.iter().find_map(shown), Arc::<[u32]>::from(lines));
        for column in &mut columns {
            (column.mark, column.lines) = (shown(column).or(overall), lines.clone());
        }
        Self::of(columns)
    }
}

/// The empty columns of a header, or none if the row is a title.
fn header(row: &Row<'_>, line: u32, width: usize) -> Result<Vec<Column>> {
    if row.is_numeric() && row.width() > 1 {
        return Err(Error::Invalid(format!(
            "line {line} has numbers, but no header above it names each of {width} columns"
        )));
    }
    COLUMNS.check(row.width())?;
    Ok(if row.is_title(width) {
        Vec::new()
    } else {
        row.cells().take(row.width()).map(Column::new).collect()
    })
}
