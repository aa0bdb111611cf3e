//! The page: a title, a drawing, a legend beside it and notes below.

use std::fmt;

use svg::node::element::{Group, Title};
use svg::{Document, Node};

use super::Scale;
use super::shapes::{
    CHARACTER, GREY, INK, Point, dashed, dot, line, rectangle, ring, shade, shorten, text, tile, wrap,
};

/// The corners of the drawing, unless it is resized.
pub const TOP_LEFT: Point = (96.0, 56.0);
pub const BOTTOM_RIGHT: Point = (716.0, 456.0);
/// The width of the legend, with its margins.
const LEGEND: f64 = 204.0;
const MOST_LINES: usize = 5;
const ROW: f64 = 20.0;

/// A picture, which displays as an SVG document. The [module](crate::plot) has an example.
#[derive(Clone, Debug)]
pub struct Picture {
    title: String,
    drawing: Group,
    /// The bottom right of the drawing.
    corner: Point,
    /// Where the next row of the legend goes.
    legend_end: f64,
    /// Where the first note goes.
    foot: f64,
    notes: Vec<String>,
}

/// What a row of the legend explains.
#[derive(Clone, Copy, Debug)]
pub enum Symbol<'a> {
    Line(&'a str),
    Dashes(&'a str),
    Dot(&'a str),
    Box(&'a str),
    Ring,
}

impl Picture {
    pub(crate) fn new(title: String) -> Self {
        let (legend_end, foot) = (TOP_LEFT.1 + 6.0, BOTTOM_RIGHT.1 + 28.0);
        Self { title, drawing: Group::new(), corner: BOTTOM_RIGHT, legend_end, foot, notes: Vec::new() }
    }

    /// Replaces the title.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a line of text below the drawing.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn draw(&mut self, mark: impl Into<Box<dyn Node>>) {
        self.drawing.append(mark);
    }

    /// Moves the bottom right of the drawing. Rows of the legend that are already there stay put.
    pub(super) fn resize(&mut self, corner: Point) {
        self.foot += corner.1 - self.corner.1;
        self.corner = (corner.0.ceil(), corner.1);
    }

    /// The place of a point given as fractions of the drawing, from its bottom left.
    pub(super) fn pixel(&self, (x, y): Point) -> Point {
        (TOP_LEFT.0 + x * (self.corner.0 - TOP_LEFT.0), self.corner.1 + y * (TOP_LEFT.1 - self.corner.1))
    }

    /// Moves the notes down, to make room for an axis.
    pub(super) fn lower_notes(&mut self) {
        self.foot += 2.0 * ROW;
    }

    pub(super) fn next_row(&mut self) -> Point {
        self.legend_end += ROW;
        (self.corner.0 + 24.0, self.legend_end - ROW)
    }

    /// Adds a row to the legend.
    pub(crate) fn key(&mut self, symbol: Symbol<'_>, label: &str) {
        let (x, y) = self.next_row();
        let stroke = |colour| line([(x, y), (x + 18.0, y)], colour, 2.0);
        match symbol {
            Symbol::Line(colour) => self.draw(stroke(colour)),
            Symbol::Dashes(colour) => self.draw(dashed(stroke(colour))),
            Symbol::Dot(colour) => self.draw(dot((x + 9.0, y), 4.5, colour)),
            Symbol::Box(fill) => {
                self.draw(
                    rectangle((x, y - 6.0), (x + 18.0, y + 6.0), fill).set("rx", 3).set("stroke", GREY),
                );
            }
            Symbol::Ring => self.draw(ring((x + 9.0, y), 6.0)),
        }
        self.draw(text((x + 26.0, y), "start", &shorten(label, 21)));
    }

    /// Adds the colours of a scale to the legend.
    pub(crate) fn colour_bar(&mut self, scale: &Scale, label: &str) {
        const HEIGHT: f64 = 192.0;
        const BANDS: u32 = 32;
        let (x, top) = self.next_row();
        self.draw(text((x, top), "start", label));
        let y = |fraction: f64| top + ROW + HEIGHT * (1.0 - fraction);
        for band in 0..BANDS {
            let [from, to] = [band, band + 1].map(|k| f64::from(k) / f64::from(BANDS));
            self.draw(tile((x, y(from)), (x + 18.0, y(to)), &shade((from + to) / 2.0)));
        }
        for (at, label) in scale.ticks(0.0) {
            self.draw(line([(x + 18.0, y(at)), (x + 22.0, y(at))], GREY, 1.0));
            self.draw(text((x + 26.0, y(at)), "start", &label));
        }
        self.legend_end += HEIGHT + 1.5 * ROW;
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let foot = self.foot.max(self.legend_end);
        let width = self.corner.0 + LEGEND;
        let room = ((width - 48.0) / (0.92 * CHARACTER)) as usize;
        let notes = Vec::from_iter(self.notes.iter().flat_map(|note| wrap(note, room, MOST_LINES)));
        let height = (foot + ROW * notes.len() as f64).ceil();
        let heading = text((width / 2.0, 24.0), "middle", &shorten(&self.title, room * 3 / 5));
        let mut page = Document::new()
            .set("viewBox", (0.0, 0.0, width, height))
            .set("width", width)
            .set("height", height)
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", 12)
            .set("fill", INK)
            .add(Title::new(shorten(&self.title, 1000)))
            .add(rectangle((0.0, 0.0), (width, height), "white"))
            .add(heading.set("font-size", 17))
            .add(self.drawing.clone());
        for (row, note) in notes.iter().enumerate() {
            let note = text((24.0, foot + ROW * row as f64), "start", note);
            page.append(note.set("fill", "#555555"));
        }
        page.fmt(f)
    }
}
