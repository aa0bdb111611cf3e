//! Marks and text, in pixels.

use colorous::Gradient;
use svg::Node;
use svg::node::element::{Circle, Path, Polyline, Rectangle, Text, Title};

pub type Point = (f64, f64);

pub const INK: &str = "#222222";
pub const GREY: &str = "#8c8c8c";
pub const FAINT: &str = "#e8e8e8";
pub const ACCENT: &str = "#d55e00";
/// A generous width for one character of ordinary text.
pub const CHARACTER: f64 = 7.0;

/// The colours of Okabe and Ito, which stay apart for colour-blind readers.
pub fn series_colour(number: usize) -> &'static str {
    const COLOURS: [&str; 7] = ["#0072b2", ACCENT, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
    COLOURS[number % COLOURS.len()]
}

/// Viridis, from dark at 0 to light at 1.
pub fn shade(fraction: f64) -> String {
    colour_along(colorous::VIRIDIS, fraction)
}

pub fn colour_along(gradient: Gradient, fraction: f64) -> String {
    format!("#{:x}", gradient.eval_continuous(fraction))
}

/// Keeps files small, and the same on every machine.
pub fn round(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

/// At most `most` characters, less those that XML cannot hold.
pub fn shorten(text: &str, most: usize) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let clean = text.chars().map(|c| if is_barred(c) { ' ' } else { c });
    if text.chars().count() <= most { clean.collect() } else { clean.take(most - 1).chain(['…']).collect() }
}

/// Lines of at most `width` characters, broken at spaces where there are any. The last of `most` is cut short.
pub fn wrap(mut text: &str, width: usize, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some((end, _)) = text.char_indices().nth(width).filter(|_| lines.len() + 1 < most) {
        let end = text[..end].rfind(' ').filter(|&space| space > 0).unwrap_or(end);
        lines.push(text[..end].to_owned());
        text = text[end..].trim_start();
    }
    lines.push(shorten(text, width));
    lines
}

/// One line of text, centred vertically on the point.
pub fn text((x, y): Point, anchor: &str, words: &str) -> Text {
    Text::new(shorten(words, usize::MAX))
        .set("x", round(x))
        .set("y", round(y + 4.0))
        .set("text-anchor", anchor)
}

/// Text with a white edge, so that it can be read over lines.
pub fn haloed(text: Text, width: u8) -> Text {
    text.set("stroke", "white").set("stroke-width", width).set("paint-order", "stroke")
}

/// Text that is shown under the pointer.
pub fn tooltip(words: &str) -> Title {
    Title::new(shorten(words, 300))
}

pub fn line(points: impl IntoIterator<Item = Point>, colour: &str, width: f64) -> Polyline {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{},{}", round(x), round(y))).collect();
    let line = Polyline::new().set("points", points.join(" ")).set("fill", "none");
    line.set("stroke", colour).set("stroke-width", round(width)).set("stroke-linejoin", "round")
}

/// A line that leaves and arrives level.
pub fn curve(from: Point, to: Point, colour: &str) -> Path {
    let [x0, y0, x1, y1, middle] = [from.0, from.1, to.0, to.1, (from.0 + to.0) / 2.0].map(round);
    let path = Path::new().set("d", format!("M{x0},{y0} C{middle},{y0} {middle},{y1} {x1},{y1}"));
    path.set("fill", "none").set("stroke", colour).set("stroke-width", 1.5)
}

pub fn dashed(mut line: Polyline) -> Polyline {
    line.assign("stroke-dasharray", "4 3");
    line
}

pub fn dot((x, y): Point, radius: f64, colour: &str) -> Circle {
    Circle::new().set("cx", round(x)).set("cy", round(y)).set("r", round(radius)).set("fill", colour)
}

pub fn outlined_dot(centre: Point, radius: f64, colour: &str) -> Circle {
    dot(centre, radius, colour).set("stroke", INK).set("stroke-width", 0.5)
}

pub fn ring(centre: Point, radius: f64) -> Circle {
    dot(centre, radius, "none").set("stroke", ACCENT).set("stroke-width", 2)
}

/// The rectangle with these opposite corners.
pub fn rectangle(a: Point, b: Point, colour: &str) -> Rectangle {
    let span = |a: f64, b: f64| (round(a.min(b)), round((round(a) - round(b)).abs()));
    let ((x, width), (y, height)) = (span(a.0, b.0), span(a.1, b.1));
    Rectangle::new().set("x", x).set("y", y).set("width", width).set("height", height).set("fill", colour)
}

/// A rectangle that leaves no seam against its neighbours.
pub fn tile(a: Point, b: Point, colour: &str) -> Rectangle {
    rectangle(a, b, colour).set("shape-rendering", "crispEdges")
}
