//! Writing tables.

use crate::Result;
use crate::json::Value;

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
