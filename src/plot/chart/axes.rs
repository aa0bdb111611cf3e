//! A drawing with two axes.

use super::picture::{BOTTOM_RIGHT, TOP_LEFT};
use super::shapes::{self, CHARACTER, FAINT, GREY, Point, shorten, text};
use super::{Picture, Scale};

/// A label, and ticks at fractions of the length.
pub struct Axis {
    pub label: String,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn of(scale: &Scale, label: &str) -> Self {
        Self { label: label.into(), ticks: scale.ticks(0.0) }
    }

    /// An axis with ticks at whole numbers only.
    pub fn whole(scale: &Scale, label: &str) -> Self {
        Self { label: label.into(), ticks: scale.ticks(1.0) }
    }

    /// Draws it up the left side, with its grid lines.
    pub(super) fn draw_upright(&self, picture: &mut Picture) {
        for (at, label) in &self.ticks {
            let (x, y) = pixel((0.0, *at));
            picture.draw(shapes::line([(x - 4.0, y), pixel((1.0, *at))], FAINT, 1.0));
            picture.draw(text((x - 8.0, y), "end", &shorten(label, 10)));
        }
        let label = text((-pixel((0.0, 0.5)).1, 16.0), "middle", &shorten(&self.label, 60));
        picture.draw(label.set("transform", "rotate(-90)"));
    }

    fn draw_level(&self, picture: &mut Picture) {
        let room = (BOTTOM_RIGHT.0 - TOP_LEFT.0) / CHARACTER / self.ticks.len().max(4) as f64;
        for (at, label) in &self.ticks {
            let (x, y) = pixel((*at, 0.0));
            picture.draw(shapes::line([(x, y + 4.0), pixel((*at, 1.0))], FAINT, 1.0));
            picture.draw(text((x, y + 16.0), "middle", &shorten(label, room as usize)));
        }
        picture.draw(text((pixel((0.5, 0.0)).0, BOTTOM_RIGHT.1 + 38.0), "middle", &shorten(&self.label, 90)));
        picture.lower_notes();
    }
}

/// The place of a point given as fractions of the drawing, from its bottom left.
pub(super) fn pixel((x, y): Point) -> Point {
    (TOP_LEFT.0 + x * (BOTTOM_RIGHT.0 - TOP_LEFT.0), BOTTOM_RIGHT.1 + y * (TOP_LEFT.1 - BOTTOM_RIGHT.1))
}

/// Draws between two axes. Its points are fractions of their lengths, as a [`Scale`] gives.
pub struct Frame<'a>(&'a mut Picture);

impl<'a> Frame<'a> {
    pub fn new(picture: &'a mut Picture, x: &Axis, y: &Axis) -> Self {
        x.draw_level(picture);
        y.draw_upright(picture);
        picture.draw(shapes::line([(0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].map(pixel), GREY, 1.0));
        Self(picture)
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: &str, width: f64) {
        self.0.draw(shapes::line(points.into_iter().map(pixel), colour, width));
    }

    pub fn dashes(&mut self, points: impl IntoIterator<Item = Point>, colour: &str) {
        self.0.draw(shapes::dashed(shapes::line(points.into_iter().map(pixel), colour, 1.5)));
    }

    pub fn scatter(&mut self, points: impl IntoIterator<Item = Point>, colour: &str) {
        points.into_iter().for_each(|point| self.0.draw(shapes::dot(pixel(point), 3.5, colour)));
    }

    pub fn ring(&mut self, point: Point) {
        self.0.draw(shapes::ring(pixel(point), 7.0));
    }

    /// Text centred on a point, cut to a share of the width, or left out if there is no room.
    pub fn words(&mut self, point: Point, width: f64, words: &str) {
        let room = (width * (BOTTOM_RIGHT.0 - TOP_LEFT.0) / CHARACTER) as usize;
        if room >= words.chars().count().min(4) {
            self.0.draw(text(pixel(point), "middle", &shorten(words, room)));
        }
    }

    /// A bar or a cell, by its opposite corners.
    pub fn bar(&mut self, from: Point, to: Point, colour: &str) {
        self.0.draw(shapes::rectangle(pixel(from), pixel(to), colour).set("shape-rendering", "crispEdges"));
    }
}
