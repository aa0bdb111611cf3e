//! A tree as an indented list, with a bar for the signed number on each row.

use svg::Node;

use super::Picture;
use super::picture::{BOTTOM_RIGHT, TOP_LEFT};
use super::shapes::{
    CHARACTER, FAINT, GREY, INK, colour_along, dot, haloed, line, outlined_dot, rectangle, shorten, text,
    tooltip,
};

/// More rows than this are not legible.
pub const MOST_ENTRIES: usize = 27;
const INDENT: f64 = 18.0;
const LEFT: f64 = 40.0;
/// Where the names end, and where the bars start.
const NAMES_END: f64 = 460.0;
const ZERO: f64 = 570.0;
const LONGEST_BAR: f64 = 105.0;

/// A row. One with no parent is a heading, and has no bar.
pub struct Entry {
    /// A parent comes before its children.
    pub parent: Option<usize>,
    pub name: String,
    pub value: f64,
    /// Written after the bar.
    pub remark: String,
}

/// Blue below zero and red above, from -1 to 1.
fn signed_shade(fraction: f64) -> String {
    let strength = fraction.signum() * (0.25 + 0.65 * fraction.abs());
    colour_along(colorous::RED_BLUE, 0.5 - strength / 2.0)
}

pub fn draw_outline(picture: &mut Picture, entries: &[Entry]) {
    let pitch = ((BOTTOM_RIGHT.1 - TOP_LEFT.1) / entries.len() as f64).min(24.0);
    let below_roots = entries.iter().filter(|entry| entry.parent.is_some());
    let largest = below_roots.fold(f64::MIN_POSITIVE, |most, entry| entry.value.abs().max(most));
    let mut places: Vec<(f64, f64)> = Vec::new();
    for (entry, row) in entries.iter().zip(0..) {
        let (above, y) =
            (entry.parent.map(|parent| places[parent]), TOP_LEFT.1 + pitch * (f64::from(row) + 0.5));
        let x = above.map_or(LEFT, |above| (above.0 + INDENT).min(NAMES_END / 2.0));
        places.push((x, y));
        if let Some(above) = above {
            picture.draw(line([above, (above.0, y), (x, y)], GREY, 1.0));
            picture.draw(line([(x, y), (ZERO + LONGEST_BAR, y)], FAINT, 0.6));
        }
    }
    picture.draw(line([(ZERO, TOP_LEFT.1), (ZERO, TOP_LEFT.1 + pitch * entries.len() as f64)], GREY, 1.0));
    for (entry, &(x, y)) in entries.iter().zip(&places) {
        let mut name =
            text((x + 10.0, y), "start", &shorten(&entry.name, ((NAMES_END - x) / CHARACTER) as usize));
        name.append(tooltip(&entry.name));
        if entry.parent.is_none() {
            picture.draw(dot((x, y), 3.0, INK));
            picture.draw(name.set("font-weight", "bold"));
            continue;
        }
        let fraction = entry.value / largest;
        let colour = signed_shade(fraction);
        picture.draw(haloed(name, 4));
        picture.draw(outlined_dot((x, y), 5.0, &colour));
        picture.draw(rectangle((ZERO, y - 5.0), (ZERO + LONGEST_BAR * fraction, y + 5.0), &colour));
        picture.draw(text((ZERO + LONGEST_BAR + 10.0, y), "start", &shorten(&entry.remark, 36)));
    }
}
