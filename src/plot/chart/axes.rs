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
            let (x, y) = picture.pixel((0.0, *at));
            picture.draw(shapes::line([(x - 4.0, y), picture.pixel((1.0, *at))], FAINT, 1.0));
            picture.draw(text((x - 8.0, y), "end", &shorten(label, 11)));
        }
        let label = text((-picture.pixel((0.0, 0.5)).1, 16.0), "middle", &shorten(&self.label, 60));
        picture.draw(label.set("transform", "rotate(-90)"));
    }

    fn draw_level(&self, picture: &mut Picture) {
        let room = (BOTTOM_RIGHT.0 - TOP_LEFT.0) / CHARACTER / self.ticks.len().max(4) as f64;
        for (at, label) in &self.ticks {
            let (x, y) = picture.pixel((*at, 0.0));
            picture.draw(shapes::line([(x, y + 4.0), picture.pixel((*at, 1.0))], FAINT, 1.0));
            picture.draw(text((x, y + 16.0), "middle", &shorten(label, room as usize)));
        }
        picture.draw(text(
            (picture.pixel((0.5, 0.0)).0, BOTTOM_RIGHT.1 + 38.0),
            "middle",
            &shorten(&self.label, 90),
        ));
        picture.lower_notes();
    }
}

/// Draws between two axes. Its points are fractions of their lengths, as a [`Scale`] gives.
pub struct Frame<'a>(&'a mut Picture);

impl<'a> Frame<'a> {
    pub fn new(picture: &'a mut Picture, x: &Axis, y: &Axis) -> Self {
        x.draw_level(picture);
        y.draw_upright(picture);
        picture.draw(shapes::line(
            [(0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].map(|at| picture.pixel(at)),
            GREY,
            1.0,
        ));
        Self(picture)
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: &str, width: f64) {
        self.0.draw(shapes::line(points.into_iter().map(|at| self.0.pixel(at)), colour, width));
    }

    pub fn dashes(&mut self, points: impl IntoIterator<Item = Point>, colour: &str) {
        self.0.draw(shapes::dashed(shapes::line(points.into_iter().map(|at| self.0.pixel(at)), colour, 1.5)));
    }

    pub fn scatter(&mut self, points: impl IntoIterator<Item = Point>, colour: &str) {
        points.into_iter().for_each(|point| self.0.draw(shapes::dot(self.0.pixel(point), 3.5, colour)));
    }

    pub fn ring(&mut self, point: Point) {
        self.0.draw(shapes::ring(self.0.pixel(point), 7.0));
    }

    /// A bar or a cell, by its opposite corners.
    pub fn bar(&mut self, from: Point, to: Point, colour: &str) {
        self.0.draw(shapes::tile(self.0.pixel(from), self.0.pixel(to), colour));
    }
}
