//! The text being read, and errors that point into it.

use crate::error::Error;

/// How many characters an excerpt shows on each side of the place.
const CONTEXT: usize = 36;

#[derive(Clone, Copy)]
pub struct Source<'a>(pub &'a str);

impl Source<'_> {
    /// An error at the byte `at`.
    pub fn error(self, at: usize, message: impl Into<String>) -> Error {
        let (before, after) = self.0.split_at(at);
        let position = before.chars().count();
        let plain = |c: char| if c.is_control() { ' ' } else { c };
        let mut line = String::from(if position > CONTEXT { "  …" } else { "  " });
        line.extend(before.chars().skip(position.saturating_sub(CONTEXT)).map(plain));
        let indent = " ".repeat(line.chars().count());
        line.extend(after.chars().take(CONTEXT).map(plain));
        line.extend(after.chars().nth(CONTEXT).map(|_| '…'));
        Error::Parse { message: message.into(), position, excerpt: format!("{line}\n{indent}^") }
    }
}
