//! The crate's error type.

use std::fmt::Display;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused or a computation could not finish.
///
/// ```
/// let error = polydisc::Qp::new(561).unwrap_err();
/// assert_eq!(error.to_string(), "561 is not prime");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The number given as `p` is not prime.
    #[error("{0} is not prime")]
    NotPrime(String),

    /// Two operands belong to different fields.
    #[error("cannot mix {0} with {1}")]
    MixedFields(String, String),

    /// A list has the wrong length.
    #[error("expected {expected} {what}, found {found}")]
    Dimension {
        /// What the list holds.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },

    /// A polynomial uses a name that is not among the variables.
    #[error("`{name}` is not among the variables ({})", .known.join(", "))]
    UnknownVariable {
        /// The name used.
        name: String,
        /// The variables.
        known: Vec<String>,
    },

    /// The answer depends on digits that an inexact input does not give.
    #[error("the known digits do not fix {0}")]
    Imprecise(String),

    /// The operation has no value there, such as a division by zero.
    #[error("{0} is undefined")]
    Undefined(String),

    /// The input is past a stated limit of size.
    #[error("{what} is {found}, past the limit of {limit}")]
    TooLarge {
        /// The quantity that is limited.
        what: &'static str,
        /// Its size in this input.
        found: String,
        /// The most that is accepted.
        limit: u64,
    },

    /// Text could not be read. The message shows the place.
    #[error("{message} at character {}\n{excerpt}", .position + 1)]
    Parse {
        /// What is wrong.
        message: String,
        /// The number of characters before the place.
        position: usize,
        /// The text around the place, over a line that points at it.
        excerpt: String,
    },

    /// A time limit or a cancellation ended work that has no partial answer.
    #[error("the work was stopped before {0} could be found; allow more time")]
    Stopped(&'static str),

    /// A setting is out of its range, or does not go with another.
    #[error("{0}")]
    Setting(String),

    /// A name is repeated, reserved, or has two roles.
    #[error("{0}")]
    Name(String),

    /// The work needs exact coefficients, and one has an `O(p^n)`.
    #[error("{0}")]
    Inexact(String),

    /// The description is not that of a field, or not of the kind that is needed.
    #[error("{0}")]
    Field(String),

    /// A polydisc does not lie inside the one that must hold it.
    #[error("{0}")]
    Outside(String),

    /// There is nothing to work on: no polynomial, row, column or polydisc.
    #[error("{0}")]
    Empty(String),

    /// The problem is sound, but not of a form that this method takes.
    #[error("{0}")]
    Unsupported(String),

    /// A table has no column of this name.
    #[error("the table has no column `{name}`; it has {}", .known.join(", "))]
    UnknownColumn {
        /// The name used.
        name: String,
        /// The columns.
        known: Vec<String>,
    },

    /// A cell of a table cannot be used.
    #[error("row {row} (line {line}), column `{column}`: {problem}")]
    Cell {
        /// Its row, counted from 1 below the header.
        row: usize,
        /// Its line of the text, counted from 1.
        line: usize,
        /// The name of its column.
        column: String,
        /// What is wrong.
        problem: String,
    },

    /// The text of a table, a hierarchy or a saved model is not well formed. The message names the place.
    #[error("{0}")]
    Malformed(String),

    /// The system could not read a file.
    #[error("{message}")]
    Io {
        /// The kind of failure.
        kind: std::io::ErrorKind,
        /// What the system said.
        message: String,
    },

    /// Another error, in a file or a row.
    #[error("{place}: {cause}")]
    In {
        /// The path of the file, or the row.
        place: String,
        /// What went wrong there.
        cause: Box<Self>,
    },

    /// Any other argument that makes no sense. The text says what to change.
    #[error("{0}")]
    Invalid(String),
}

/// Refuses a count of zero for the setting with this name.
pub(crate) fn at_least_one(name: &str, count: usize) -> Result<()> {
    if count == 0 { Err(Error::Setting(format!("the {name} must be at least 1"))) } else { Ok(()) }
}

/// A stated limit of size, which refuses input before any work is spent on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub what: &'static str,
    pub most: u64,
}

impl Limit {
    pub fn check(self, found: impl TryInto<u64> + Display + Clone) -> Result<()> {
        match found.clone().try_into() {
            Ok(size) if size <= self.most => Ok(()),
            _ => Err(Error::TooLarge { what: self.what, found: found.to_string(), limit: self.most }),
        }
    }
}
