//! From text to rows of cells.
//!
//! A general CSV reader will not do: it takes an unclosed quote to run to the end of the file, and a quote after a
//! blank for text.

use std::borrow::Cow;

use super::number::is_number;

/// How a file parts its cells.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    pub quoting: bool,
}

/// A row's cells, with no blanks around them.
#[derive(Clone, Default)]
pub struct Row<'a> {
    pub cells: Vec<Cow<'a, str>>,
    /// The row as it is written.
    pub text: &'a str,
    pub line: u32,
    /// Whether a cell opens a quote that nothing closes. That cell then ends at the next separator.
    pub has_open_quote: bool,
}

impl Row<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell)
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.text.trim_start().starts_with('#')
    }

    /// Whether this is a comment that cannot be a row of a table so wide. A cell may start with `#` too.
    pub fn is_remark(&self, width: usize) -> bool {
        self.text.starts_with("# ")
            && self.cells.len() != width
            && (self.cells[0] == "#" || !self.cells().any(is_number))
    }
}

/// The rows of a text that hold something.
#[derive(Clone)]
pub struct Rows<'a> {
    dialect: Dialect,
    rest: &'a str,
    line: u32,
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let mut row = Row::default();
        self.read(&mut row).then_some(row)
    }
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { dialect, rest: text, line: 1 }
    }

    /// As `next`, but into the room of an earlier row.
    pub fn read(&mut self, row: &mut Row<'a>) -> bool {
        while !self.rest.is_empty() {
            let start = self.rest;
            row.cells.clear();
            (row.line, row.has_open_quote) = (self.line, false);
            loop {
                self.cell(row);
                if self.rest.as_bytes().first() != Some(&self.dialect.separator) {
                    break;
                }
                self.rest = &self.rest[1..];
            }
            row.text = &start[..start.len() - self.rest.len()];
            let spans_lines = self.line > row.line;
            row.has_open_quote |= spans_lines && self.holds_rows(row);
            let rest = self.rest.strip_prefix('\r').unwrap_or(self.rest);
            (self.rest, self.line) = (rest.strip_prefix('\n').unwrap_or(rest), self.line + 1);
            // A table that is pasted from Markdown brings its fences along.
            if row.width() > usize::from(row.text.starts_with("```")) {
                return true;
            }
        }
        false
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.dialect.separator || byte == b'\n' || byte == b'\r'
    }

    /// The text from its first byte that is not padding. Columns that are lined up have many spaces between them.
    fn unpadded(&self, text: &'a str) -> &'a str {
        let is_padding = |byte: &u8| *byte == b' ' || *byte == b'\t' && self.dialect.separator != b'\t';
        &text[text.bytes().take_while(is_padding).count()..]
    }

    fn cell(&mut self, row: &mut Row<'a>) {
        let (text, mut quoted) = (self.unpadded(self.rest), 0);
        if self.dialect.quoting && text.starts_with('"') {
            match self.closing_quote(text) {
                Some((close, true)) => return row.cells.push(self.quoted(text, close)),
                // The quotes are part of the text, as in `"Big" cat`.
                Some((close, false)) if !text[..close].contains(['\n', '\r']) => quoted = close,
                _ => row.has_open_quote = true,
            }
        }
        let end = text.as_bytes()[quoted..].iter().position(|&byte| self.ends_cell(byte));
        let cell;
        (cell, self.rest) = text.split_at(end.map_or(text.len(), |end| quoted + end));
        if self.dialect.separator != b' ' || !cell.is_empty() {
            row.cells.push(cell.trim().into());
        }
    }

    /// The place of the quote that closes the one at the start, and whether the cell ends there.
    fn closing_quote(&self, text: &'a str) -> Option<(usize, bool)> {
        let mut at = 0;
        loop {
            at += 1 + text[at + 1..].find('"')?;
            let after = &text[at + 1..];
            let ends = |text: &str| text.bytes().next().is_none_or(|byte| self.ends_cell(byte));
            if ends(after) || ends(self.unpadded(after)) {
                return Some((at, true));
            }
            // Spreadsheets double a quote inside a cell, and R puts a backslash before it.
            let is_escaped = text[..at].ends_with('\\');
            if after.starts_with('"') && !(is_escaped && ends(&after[1..])) {
                at += 1;
            } else if !is_escaped {
                return Some((at, false));
            }
        }
    }

    fn quoted(&mut self, text: &'a str, close: usize) -> Cow<'a, str> {
        let (inside, after) = (&text[1..close], &text[close + 1..]);
        self.rest = if self.dialect.separator == b' ' && after.starts_with(' ') {
            after
        } else {
            self.unpadded(after)
        };
        if !inside.bytes().any(|byte| b"\"\r\n".contains(&byte)) {
            return inside.trim().into();
        }
        self.line += inside.replace("\r\n", "\n").matches(['\r', '\n']).count() as u32;
        let escape = if inside.contains("\"\"") { "\"\"" } else { "\\\"" };
        inside.trim().replace(escape, "\"").into()
    }

    /// Whether each line of a row is a whole row, with a number in the same place: two stray quotes have paired up.
    fn holds_rows(&self, row: &Row<'_>) -> bool {
        let lines = || Rows::new(row.text, Dialect { quoting: false, ..self.dialect });
        let mut numeric = vec![true; lines().next().map_or(0, |first| first.cells.len())];
        lines().nth(1).is_some()
            && lines().all(|line| {
                numeric.iter_mut().zip(line.cells()).for_each(|(all, cell)| *all = *all && is_number(cell));
                line.cells.len() == numeric.len() && numeric.len() > 1 && numeric.contains(&true)
            })
    }
}
