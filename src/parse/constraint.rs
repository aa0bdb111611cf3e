//! Constraints: two sides and a sign.

use std::str::FromStr;

use super::Parser;
use super::source::Source;
use crate::error::{Error, Result};
use crate::objective::Constraint;

/// Each way to write a sign, with the usual one. A longer one comes before its beginning.
const SIGNS: [(&str, &str); 16] = [
    ("<=", "<="),
    (">=", ">="),
    ("!=", "!="),
    ("==", "="),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("\\leq", "<="),
    ("\\geq", ">="),
    ("\\neq", "!="),
    ("\\le ", "<="),
    ("\\ge ", ">="),
    ("\\ne ", "!="),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
];

/// The first sign in a text: where it starts and ends, and what it means.
fn sign(text: &str) -> Option<(usize, usize, &'static str)> {
    text.char_indices().find_map(|(at, _)| {
        SIGNS.iter().find(|sign| text[at..].starts_with(sign.0)).map(|sign| (at, at + sign.0.len(), sign.1))
    })
}

impl Parser {
    /// Reads a constraint: objectives on both sides of `<`, `<=`, `=`, `!=`, `>=` or `>`, or polynomials on both sides
    /// of `=` or `!=`.
    ///
    /// # Errors
    /// If there is not exactly one sign, or a side cannot be read.
    pub fn constraint(&self, text: &str) -> Result<Constraint> {
        let missing = || Source(text).error(text.len(), "a constraint needs one of <, <=, =, !=, >= and >");
        let (start, end, meaning) = sign(text).ok_or_else(missing)?;
        let (left, right) = (&text[..start], &text[end..]);
        if let Some((at, ..)) = sign(right) {
            return Err(Source(text).error(end + at, "a constraint has one sign: write this as two"));
        }
        let has_norm = ["|", "abs", "vert"].iter().any(|mark| text.to_lowercase().contains(mark));
        if !has_norm && matches!(meaning, "=" | "!=") {
            let f = self.polynomial(left)? - self.polynomial(right)?;
            return Ok(if meaning == "=" { Constraint::equation(f) } else { Constraint::nonzero(f.abs()) });
        }
        let (left, right) = (self.expression(left)?, self.expression(right)?);
        Ok(match meaning {
            "<" => Constraint::below(left, right),
            "<=" => Constraint::at_most(left, right),
            ">" => Constraint::below(right, left),
            ">=" => Constraint::at_most(right, left),
            "=" => Constraint::equal(left, right),
            _ => Constraint::nonzero(left - right),
        })
    }
}

/// As [`Parser::constraint`].
impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::new().constraint(text)
    }
}
