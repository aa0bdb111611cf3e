//! How a file parts its cells, and where its header is.

use csv::{ReaderBuilder, StringRecord};

use super::number::is_number;

/// The layout is judged on this many rows.
const SAMPLE: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    separator: u8,
    quoting: bool,
}

/// A row's cells with no blanks around them.
pub struct Row<'a> {
    layout: Layout,
    record: &'a StringRecord,
}

impl Row<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        // Columns that are lined up with spaces have many of them between cells.
        self.record.iter().map(str::trim).filter(|cell| self.layout.separator != b' ' || !cell.is_empty())
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().enumerate().filter(|cell| !cell.1.is_empty()).last().map_or(0, |cell| cell.0 + 1)
    }

    /// A line of prose above the header has few of its cells filled, or starts as a comment does.
    pub fn is_title(&self, width: usize) -> bool {
        let filled = self.cells().filter(|cell| !cell.is_empty()).count();
        let is_comment = self.cells().next().is_some_and(|first| first.starts_with('#') && first.len() > 1);
        self.width() < width || 2 * filled < width || is_comment
    }

    pub fn is_numeric(&self) -> bool {
        self.cells().all(|cell| cell.is_empty() || is_number(cell))
    }
}

impl Layout {
    /// The layout under which most rows have one number of cells, and that number.
    pub fn of(text: &str) -> (Self, usize) {
        let layouts = [(b'\t', true), (b'\t', false), (b';', true), (b',', true), (b'|', true), (b' ', true)];
        let judged = layouts
            .map(|(separator, quoting)| Self { separator, quoting })
            .map(|layout| (layout.regularity(text), layout));
        // Among equals the earlier wins: a comma may be a decimal mark, and a space part of a name.
        let best = judged
            .into_iter()
            .rev()
            .filter(|(found, _)| found.1 > 1)
            .max_by_key(|(found, layout)| found.0 * if layout.separator == b' ' { 1 } else { 2 });
        best.map_or((Self { separator: b',', quoting: true }, 1), |((_, width), layout)| (layout, width))
    }

    /// The most rows of the sample that have one number of cells above 1, and the widest of those rows.
    fn regularity(self, text: &str) -> (usize, usize) {
        let (mut shapes, mut has_numbers) = (Vec::new(), false);
        self.each_row(text, |_, row| {
            has_numbers = has_numbers || row.cells().any(is_number);
            shapes.push((row.cells().count(), row.width()));
            shapes.len() < SAMPLE
        });
        // One word above lines of words heads a single column, whose cells have spaces in them.
        if self.separator == b' ' && !has_numbers && shapes.first().is_some_and(|shape| shape.0 == 1) {
            return (0, 0);
        }
        let alike = |count: usize| shapes.iter().filter(move |shape| shape.0 == count);
        let Some(count) = shapes.iter().map(|shape| shape.0).max_by_key(|&count| alike(count).count()) else {
            return (0, 0);
        };
        (alike(count).count(), alike(count).map(|shape| shape.1).max().unwrap_or(0))
    }

    /// Calls `visit` with the line and the cells of each row that is not empty, for as long as it returns true.
    pub fn each_row(self, text: &str, mut visit: impl FnMut(u32, &Row<'_>) -> bool) {
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .quoting(self.quoting)
            .from_reader(text.as_bytes());
        let (mut record, mut line, mut counted) = (StringRecord::new(), 1, 0);
        // The text is UTF-8 and rows may differ in length, so reading cannot fail.
        while reader.read_record(&mut record).unwrap_or(false) {
            // The reader places a row just after the last, before any blank lines between them.
            let after = record.position().map_or(0, |position| position.byte() as usize);
            let start =
                after + text.as_bytes()[after..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            let is_break = |&at: &usize| {
                text.as_bytes()[at] == b'\n'
                    || text.as_bytes()[at] == b'\r' && text.as_bytes().get(at + 1) != Some(&b'\n')
            };
            line += (counted..start).filter(is_break).count() as u32;
            counted = start;
            let row = Row { layout: self, record: &record };
            if row.cells().any(|cell| !cell.is_empty()) && !visit(line, &row) {
                return;
            }
        }
    }
}
