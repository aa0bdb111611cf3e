//! Writing answers, messages and tables.

use std::fmt::Display;
use std::io::{self, Write};

use crate::error::Result;
use crate::json::Value;

/// Writes one answer and sends it on at once.
pub fn print(answer: &dyn Display) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(format!("{answer}\n").as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| io::Error::new(error.kind(), format!("cannot write the answer: {error}")).into())
}

/// Writes a line to standard error. If that fails there is nowhere left to say so, and `eprintln!` would panic.
pub fn report(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// A table in which users' text stays text.
pub fn csv(header: &[&str], rows: impl Iterator<Item = Vec<Value>>) -> String {
    let cell = |value: Value| {
        let text = match value {
            Value::Null => String::new(),
            // A spreadsheet would run such text as a formula.
            Value::String(text)
                if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(&text) =>
            {
                format!("'{text}")
            }
            Value::String(text) => text,
            number => number.to_string(),
        };
        // Readers pass over a blank line.
        let needs_quotes = text.contains([',', '"', '\n', '\r']) || text.is_empty() && header.len() == 1;
        if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
    };
    let line = |row: Vec<Value>| Vec::from_iter(row.into_iter().map(cell)).join(",");
    let names = header.iter().map(|&name| name.into()).collect();
    Vec::from_iter([names].into_iter().chain(rows).map(line)).join("\n")
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|size| {
        size.split('/').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
    })
}
