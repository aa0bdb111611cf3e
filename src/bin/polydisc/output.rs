//! Writing files and tables.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::Result;
use crate::json::Value;

/// Writes a file whole or not at all, so that a failure leaves any earlier one as it was.
pub fn write_file(path: &Path, contents: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        // A link is followed, so that it stays a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return std::fs::write(path, contents);
        }
        // A file made in the ordinary way gets ordinary permissions, not the private ones of a temporary file.
        let mut file =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |at| File::create_new(at))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(contents.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// A table in which users' text stays text.
pub fn csv(header: &[&str], rows: impl IntoIterator<Item = Vec<Value>>) -> Result<String> {
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        // A spreadsheet would run such text as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(&text) => {
            format!("'{text}")
        }
        Value::String(text) => text,
        number => number.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.iter().map(|&name| cell(name.into())))?;
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(cell)))?;
    Ok(String::from_utf8(writer.into_inner()?)?.trim_end_matches('\n').into())
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|size| {
        size.split('/').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
    })
}
