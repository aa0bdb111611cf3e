//! Numbers as spreadsheets write them.

use std::borrow::Cow;

use crate::arith::Rational;
use crate::error::Limit;

/// A table has many cells, so each may stand for much less than a text of its own may.
const POWER_DIGITS: Limit =
    Limit { what: "the number of digits that a power in a cell stands for", most: 5000 };

/// A decimal mark. The other of the two may group digits in threes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// Characters that only ever group digits.
const SPACERS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

impl Mark {
    /// The cell with a decimal point and no grouping, if it is a plain number with this mark.
    fn plain(self, cell: &str) -> Option<String> {
        let (decimal, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace('−', "-");
        let (sign, size) = cell.split_at(usize::from(cell.starts_with(['+', '-'])));
        let (digits, exponent) = size.split_at(size.find(['e', 'E']).unwrap_or(size.len()));
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split(|c| c == group || SPACERS.contains(&c)).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let whole = groups.concat();
        let are_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
            && whole.len() + fraction.len() > 0;
        let is_exponent = exponent.is_empty() || exponent[1..].parse::<i32>().is_ok();
        (are_digits && is_exponent && (groups.len() == 1 || is_grouped))
            .then(|| format!("{sign}0{whole}.{fraction}0{exponent}"))
    }

    /// The mark that a cell can only be read with.
    pub fn shown_by(cell: &str) -> Option<Self> {
        if !cell.contains(['.', ',']) {
            return None;
        }
        match (Self::Point.plain(cell), Self::Comma.plain(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

pub fn is_number(cell: &str) -> bool {
    cell.split('/')
        .all(|part| [Mark::Point, Mark::Comma].into_iter().any(|mark| mark.plain(part.trim()).is_some()))
}

/// The cell in the notation of the rest of the crate. `mark` is `None` if the table does not show one.
fn normalised(cell: &str, mark: Option<Mark>) -> Result<Cow<'_, str>, String> {
    if cell.is_empty() {
        return Err("the cell is empty".into());
    }
    if mark.is_none() && cell.contains(',') && is_number(cell) {
        return Err(format!(
            "`{cell}` may have a decimal comma or grouped digits; write numbers with a point and no grouping"
        ));
    }
    if let Some(plain) = mark.unwrap_or(Mark::Point).plain(cell) {
        return Ok(plain.into());
    }
    // Other sums than these are more likely to be dates or codes than numbers.
    let is_formula = cell.split_once(['/', '^']).is_some_and(|(a, b)| {
        [a, b].into_iter().all(|part| {
            part.trim().trim_start_matches(['+', '-', '−']).bytes().all(|byte| byte.is_ascii_digit())
        })
    });
    match () {
        () if is_formula => Ok(cell.into()),
        () if is_number(cell) => Err(format!("`{cell}` has another decimal mark than the rest of the table")),
        () => Err(format!("`{}` is not a number", cell.chars().take(40).collect::<String>())),
    }
}

fn fraction(cell: &str, mark: Option<Mark>) -> Result<Rational, String> {
    let text = normalised(cell, mark)?;
    let size = |part: &str| part.trim().trim_start_matches(['+', '-', '−']).parse().unwrap_or(0.0_f64);
    let digits = match (text.split_once('^'), text.split_once(['e', 'E'])) {
        (Some((base, exponent)), _) => size(base).max(2.0).log10() * size(exponent),
        (_, Some((_, exponent))) => size(exponent),
        _ => 0.0,
    };
    POWER_DIGITS.check(digits as u64).and_then(|()| text.parse()).map_err(|error| error.to_string())
}

pub fn exact(cell: &str, mark: Option<Mark>) -> Result<Rational, String> {
    // A spreadsheet saves a long integer as 1.23457E+17, and the digits that it drops are the ones that matter here.
    if let Some((digits, exponent)) = cell.split_once("E+")
        && exponent
            .parse::<usize>()
            .is_ok_and(|exponent| exponent >= 11 && exponent + 2 > digits.trim_start_matches('-').len())
    {
        return Err(format!(
            "`{cell}` looks rounded by a spreadsheet; save the column as text, with all its digits"
        ));
    }
    fraction(cell, mark)
}

pub fn real(cell: &str, mark: Option<Mark>) -> Result<f64, String> {
    let quick = cell.parse::<f64>().ok().filter(|x| x.is_finite() && mark != Some(Mark::Comma));
    let x = quick.map_or_else(|| fraction(cell, mark).map(|x| x.to_f64()), Ok)?;
    if x.is_finite() { Ok(x) } else { Err(format!("`{cell}` is too large for a float")) }
}
