//! How a file parts its cells, and where its header is.

use rustc_hash::FxHashSet;

use super::number::{is_disc, is_missing, is_number};
use super::rows::{Dialect, Row, Rows};
use crate::error::{Error, Result};

/// The layout is judged on this many rows.
const SAMPLE: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub dialect: Dialect,
    /// The number of cells in most rows.
    width: usize,
}

impl Layout {
    /// The layout under which most rows have one number of cells.
    pub fn of(text: &str) -> Self {
        let dialects =
            [(b'\t', true), (b'\t', false), (b';', true), (b',', true), (b'|', true), (b' ', true)];
        let judged = dialects
            .map(|(separator, quoting)| Dialect { separator, quoting })
            .map(|dialect| (regularity(text, dialect), dialect));
        // Among equals the earlier wins: a comma may be a decimal mark, and a space part of a name.
        let best = judged
            .into_iter()
            .rev()
            .filter(|(found, _)| found.1 > 1)
            .max_by_key(|(found, dialect)| found.0 * if dialect.separator == b' ' { 1 } else { 2 });
        let single = Self { dialect: Dialect { separator: b',', quoting: true }, width: 1 };
        best.map_or(single, |((_, width), dialect)| Self { dialect, width })
    }

    /// The names of the columns, and the rows below them.
    pub fn header(self, text: &str) -> Result<(Vec<String>, Rows<'_>)> {
        let (mut rows, mut commented, mut above) = (Rows::new(text, self.dialect), None, None::<Row<'_>>);
        loop {
            let from_here = rows.clone();
            let Some(row) = rows.next() else { return Ok((Vec::new(), rows)) };
            if self.is_comment(&row) {
                commented = self.names_in_comment(&row).or(commented);
                continue;
            }
            let short = above.take().filter(|above| above.width() + 1 == self.width.max(row.cells.len()));
            if (commented.is_some() || short.is_some()) && is_data(&row, rows.clone()) {
                if let Some(short) = short.filter(|_| are_named(from_here.clone())) {
                    return Ok((std::iter::once(String::new()).chain(names(&short)).collect(), from_here));
                }
                if let Some(names) = commented {
                    return Ok((names, from_here));
                }
            }
            if row.width() > 1 && row.cells().all(|cell| cell.is_empty() || is_number(cell)) {
                return Err(Error::Malformed(format!(
                    "line {} has numbers, but no header above it names each of {} columns",
                    row.line, self.width
                )));
            }
            if !self.is_title(&row, rows.clone()) {
                check_quotes(&row, self.dialect)?;
                return Ok((names(&row), rows));
            }
            above = Some(row);
        }
    }

    /// A line of prose has few of its cells filled. Between spaces it may have just as many words as there are
    /// columns, but then another row of words heads the numbers.
    fn is_title(self, row: &Row<'_>, mut below: Rows<'_>) -> bool {
        let filled = row.cells().filter(|cell| !cell.is_empty()).count();
        let is_header = |row: Row<'_>| {
            row.width() == self.width
                && !row.is_comment()
                && row
                    .cells()
                    .all(|cell| cell.contains(char::is_alphabetic) && !is_number(cell) && !is_missing(cell))
        };
        row.width() < self.width
            || 2 * filled < self.width
            || self.dialect.separator == b' '
                && below.next().is_some_and(is_header)
                && below.next().is_some_and(|row| row.cells().all(is_number))
    }

    /// In `#,x,y` the sign is the name of a column.
    fn is_comment(self, row: &Row<'_>) -> bool {
        let is_name = row.cells[0] == "#" && self.dialect.separator != b' ' && row.width() == self.width;
        row.is_comment() && !is_name
    }

    /// The names in a comment that has one for each column, as NumPy writes its header.
    fn names_in_comment(self, row: &Row<'_>) -> Option<Vec<String>> {
        let (bare, spaced) = (
            row.text.trim_start().trim_start_matches('#').trim_start(),
            Dialect { separator: b' ', quoting: true },
        );
        [(bare, self.dialect), (bare, spaced), (row.text, self.dialect)]
            .into_iter()
            .filter_map(|(text, dialect)| Rows::new(text, dialect).next())
            .find(|row| row.width() == self.width && row.text.contains(char::is_alphabetic))
            .map(|row| names(&row))
    }
}

/// Refuses a quote that is left open, unless tabs part the cells: such files seldom quote, so it is text.
pub fn check_quotes(row: &Row<'_>, dialect: Dialect) -> Result<()> {
    if row.has_open_quote && (dialect.separator != b'\t' || row.text.contains(['\n', '\r'])) {
        return Err(Error::Malformed(format!(
            "line {} opens a quote that is never closed; close it, or write a cell such as \"a as \"\"\"a\"",
            row.line
        )));
    }
    Ok(())
}

fn names(row: &Row<'_>) -> Vec<String> {
    row.cells().take(row.width()).map(String::from).collect()
}

/// Whether a row is like those below it, as a header is not: it has no word above numbers, and it has a number or
/// shares a cell with them.
fn is_data(row: &Row<'_>, below: Rows<'_>) -> bool {
    let below: Vec<_> = below.take(SAMPLE).collect();
    let heads_numbers = |(i, cell): (usize, &str)| {
        let numbers = || below.iter().filter(|row| row.cells.get(i).is_some_and(|cell| is_number(cell)));
        !is_missing(cell) && !is_number(cell) && 2 * numbers().count() > below.len()
    };
    let others: FxHashSet<_> = below.iter().flat_map(Row::cells).filter(|cell| !cell.is_empty()).collect();
    !row.cells().enumerate().any(heads_numbers)
        && row.cells().any(|cell| is_number(cell) || others.contains(cell))
}

/// Whether rows start with their names, which R leaves out of the header. They differ, and are quoted, or words,
/// or count from 1. With other numbers there, it may as well be the last name that is missing.
fn are_named(rows: Rows<'_>) -> bool {
    let mut seen = FxHashSet::default();
    rows.take(SAMPLE).zip(1_usize..).all(|(row, count)| {
        let name = row.cells[0].clone();
        (row.text.starts_with('"') || !is_number(&name) || name.parse() == Ok(count)) && seen.insert(name)
    })
}

/// The most rows of the sample that have one number of cells, and the widest of those rows.
fn regularity(text: &str, dialect: Dialect) -> (usize, usize) {
    let mut rows = Rows::new(text, dialect).peekable();
    let comment = std::iter::from_fn(|| rows.next_if(Row::is_comment)).last();
    let rows: Vec<_> = rows.take(SAMPLE).collect();
    // One word above lines of words, or of discs, heads a single column, whose cells have spaces in them.
    let has_numbers = || rows.iter().any(|row| !is_disc(row.text.trim()) && row.cells().any(is_number));
    if dialect.separator == b' ' && rows.first().is_some_and(|row| row.cells.len() == 1) && !has_numbers() {
        return (0, 0);
    }
    let alike = |count: usize| rows.iter().filter(move |row| row.cells.len() == count);
    let Some(count) = rows.iter().map(|row| row.cells.len()).max_by_key(|&count| alike(count).count()) else {
        return (0, 0);
    };
    // The last comment may be the header.
    let header = comment.iter().filter(|row| row.cells.len() == count && dialect.separator != b' ');
    let alike = || alike(count).chain(header.clone());
    (alike().count(), alike().map(Row::width).max().unwrap_or(0))
}
