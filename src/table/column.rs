//! One column of a table.

use std::sync::Arc;

use rayon::prelude::*;

use super::number::{self, CURRENCIES, Decimals};
use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::field::{Padic, Qp};

/// The cells that one thread reads at a time.
const CHUNK: usize = 1 << 14;

/// A named column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    /// All the cells, end to end.
    text: String,
    ends: Vec<usize>,
    /// The line of the file on which each row starts. Empty if there was no file.
    pub(super) lines: Arc<[u32]>,
    pub(super) mark: Decimals,
    /// The line of a last row that totals the others. It may be the root of a hierarchy, but it is no observation.
    pub(super) total: Option<u32>,
}

/// A column's exact numbers. Nearly always they fit in words, and then take a sixth of the room.
#[derive(Clone, Debug)]
pub enum Numbers {
    Words(Vec<i64>),
    Fractions(Vec<Rational>),
}

/// A column's p-adic numbers, some of which may be known only to a precision.
#[derive(Clone, Debug)]
pub struct Discs {
    pub centres: Numbers,
    /// The `n` of each cell's `O(p^n)`. Empty if all are exact.
    pub precisions: Vec<Option<i64>>,
}

impl Discs {
    pub fn precision(&self, row: usize) -> Option<i64> {
        *self.precisions.get(row)?
    }
}

impl Numbers {
    pub fn get(&self, row: usize) -> Rational {
        match self {
            Self::Words(words) => words[row].into(),
            Self::Fractions(fractions) => fractions[row].clone(),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Fractions(fractions) => fractions.len(),
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Words(words) => Self::Words(rows.iter().map(|&row| words[row]).collect()),
            Self::Fractions(_) => Self::Fractions(rows.iter().map(|&row| self.get(row)).collect()),
        }
    }

    pub fn into_rationals(self) -> Vec<Rational> {
        match self {
            Self::Words(words) => words.into_iter().map(Rational::from).collect(),
            Self::Fractions(fractions) => fractions,
        }
    }
}

impl Column {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.trim().to_owned(),
            text: String::new(),
            ends: Vec::new(),
            lines: Arc::default(),
            mark: Decimals::Presumed,
            total: None,
        }
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(super) fn select(&self, rows: &[usize], lines: &Arc<[u32]>) -> Self {
        let mut column =
            Self { lines: lines.clone(), mark: self.mark, total: self.total, ..Self::new(&self.name) };
        rows.iter().for_each(|&row| column.push(self.cell(row)));
        column
    }

    /// The name in the header.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn cell(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    /// The cells as text, without the blanks around them.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|row| self.cell(row))
    }

    /// The line of the file on which a row starts, counting rows from 0 and lines from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines.get(row).map_or(row + 2, |&line| line as usize)
    }

    /// Whether most cells are words. A few among numbers are bad cells, and do not make it so. `TRUE` and `FALSE`
    /// are words, though they can be read as 1 and 0.
    pub fn is_text(&self) -> bool {
        let sample = || self.cells().take(CHUNK).filter(|cell| !cell.is_empty());
        2 * sample().filter(|cell| !is_number(cell)).count() > sample().count()
    }

    /// Whether at least half of the first cells that hold a value can be read as numbers.
    pub(crate) fn is_numeric(&self, cells: usize) -> bool {
        let sample = || self.values().take(cells);
        let numbers = sample().filter(|cell| is_number(cell) || number::truth(cell).is_some()).count();
        numbers > 0 && 2 * numbers >= sample().count()
    }

    /// The cells but those that are empty, `NA` or the like.
    fn values(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !number::is_missing(cell))
    }

    /// Why the column is not one of numbers, if it is not.
    pub(crate) fn why_not_numeric(&self) -> Option<String> {
        if self.is_numeric(CHUNK) {
            return None;
        }
        Some(self.values().find(|cell| !is_number(cell)).map_or("it has no values".into(), |word| {
            format!("it holds text, such as `{}`", word.chars().take(40).collect::<String>())
        }))
    }

    pub(super) fn has_marks(&self) -> bool {
        self.text.contains('.') || self.text.contains(',')
    }

    /// Whether it has digits after a decimal mark, as measurements do. `3.0` and `1/2` have none.
    pub fn has_decimals(&self) -> bool {
        let is_decimal = |cell: &&str| cell.contains(['.', ',', 'e', 'E']);
        let is_whole = |cell| number::real(cell, self.mark).is_ok_and(|x| x.fract() == 0.0);
        !self.cells().filter(is_decimal).all(is_whole)
    }

    /// An error about one cell, which names its place.
    pub(crate) fn bad_cell(&self, row: usize, problem: impl std::fmt::Display) -> Error {
        let (line, column) = (self.line(row), self.name().into());
        Error::Cell { row: row + 1, line, column, problem: problem.to_string() }
    }

    /// The cells as exact numbers: integers of any length, fractions, decimals, percentages, amounts of one
    /// currency, and `TRUE` and `FALSE` as 1 and 0.
    ///
    /// # Errors
    /// For the first cell that is empty, is no number, is ambiguous, or was rounded to a float.
    pub fn numbers(&self) -> Result<Vec<Rational>> {
        self.compact().map(Numbers::into_rationals)
    }

    pub(crate) fn compact(&self) -> Result<Numbers> {
        self.check_total()?;
        let words: Option<Vec<i64>> = self.cells().map(|cell| cell.parse().ok()).collect();
        words.map_or_else(
            || self.each(|cell| number::exact(cell, self.mark)).map(Numbers::Fractions),
            |words| Ok(Numbers::Words(words)),
        )
    }

    /// As `compact`, but a cell may also be a disc of this field, such as `1 + O(2^20)`.
    pub(crate) fn discs(&self, field: &Qp) -> Result<Discs> {
        if !self.text.contains("O(") {
            return Ok(Discs { centres: self.compact()?, precisions: Vec::new() });
        }
        let read = |cell: &str| match number::is_disc(cell) {
            true => Padic::parse(field, cell)
                .map(|x| (x.centre(), x.precision()))
                .map_err(|error| error.to_string()),
            false => number::exact(cell, self.mark).map(|x| (x, None)),
        };
        let (centres, precisions): (Vec<_>, _) = self.each(read)?.into_iter().unzip();
        let words: Option<_> = centres.iter().map(Rational::to_i64).collect();
        Ok(Discs { centres: words.map_or(Numbers::Fractions(centres), Numbers::Words), precisions })
    }

    /// The cells as floats.
    ///
    /// # Errors
    /// For the first cell that is empty, is no number, is ambiguous, or is too large for a float.
    pub fn reals(&self) -> Result<Vec<f64>> {
        self.each(|cell| number::real(cell, self.mark))
    }

    fn check_total(&self) -> Result<()> {
        self.total.map_or(Ok(()), |line| {
            Err(Error::Malformed(format!(
                "line {line} is the total of the rows above it, not data; delete it"
            )))
        })
    }

    /// Amounts in two currencies are not on one scale.
    fn check_currency(&self) -> Result<()> {
        if self.text.is_ascii() {
            return Ok(());
        }
        let mut signs =
            self.cells().enumerate().filter_map(|(row, cell)| Some((row, cell.matches(CURRENCIES).next()?)));
        let Some((_, first)) = signs.next() else { return Ok(()) };
        signs.find(|(_, sign)| *sign != first).map_or(Ok(()), |(row, _)| {
            Err(self.bad_cell(
                row,
                format!("`{}` is in another currency than the `{first}` above it", self.cell(row)),
            ))
        })
    }

    fn each<T: Send>(&self, read: impl Fn(&str) -> Result<T, String> + Sync) -> Result<Vec<T>> {
        self.check_total()?;
        self.check_currency()?;
        let chunk = |first: usize| {
            let rows = first..self.len().min(first + CHUNK);
            rows.map(|row| read(self.cell(row)).map_err(|problem| self.bad_cell(row, problem)))
                .collect::<Result<Vec<_>>>()
        };
        if self.len() <= CHUNK {
            return chunk(0);
        }
        // Gathering every result first makes the error the earliest one, on any number of threads.
        let chunks: Vec<_> = (0..self.len()).into_par_iter().step_by(CHUNK).map(chunk).collect();
        Ok(chunks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// Nearly all numbers are plain, and are told without allocating.
fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(f64::is_finite) || number::is_number(cell)
}
