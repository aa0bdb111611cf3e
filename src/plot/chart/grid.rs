//! Tables of shares, in shaded cells.

use super::Picture;
use super::picture::TOP_LEFT;
use super::shapes::{CHARACTER, INK, colour_along, rectangle, round, shorten, text};

const ROW: f64 = 22.0;
const WIDTH: f64 = 680.0;
const WIDEST_CELL: f64 = 84.0;
const MOST_CHARACTERS: usize = 40;

/// Named rows of numbers from 0 to 1, under the same headings.
#[derive(Clone, Debug)]
pub struct Grid {
    pub headings: Vec<String>,
    pub rows: Vec<(String, Vec<f64>)>,
}

impl Grid {
    /// Draws grids one below another, with the shares as percentages.
    pub fn draw_all(grids: &[Self], picture: &mut Picture) {
        let names = grids.iter().flat_map(|grid| &grid.rows).map(|row| &row.0);
        let left = 32.0 + longest(names);
        let bottom =
            grids.iter().fold(TOP_LEFT.1 - ROW, |top, grid| grid.draw(picture, left, top + ROW / 2.0));
        picture.resize((left + WIDTH - 140.0, bottom));
    }

    /// Returns where it ends.
    fn draw(&self, picture: &mut Picture, left: f64, top: f64) -> f64 {
        let width = (WIDTH / self.headings.len() as f64).min(WIDEST_CELL);
        let x = |column: usize| left + width * column as f64;
        let heading = longest(self.headings.iter());
        let slanted = heading > width;
        let top = top + ROW + if slanted { 0.6 * heading } else { 0.0 };
        for (column, heading) in self.headings.iter().enumerate() {
            let (x, y) = (round(x(column) + width / 2.0), round(top - 11.0));
            let words =
                text((x, y), if slanted { "start" } else { "middle" }, &shorten(heading, MOST_CHARACTERS));
            picture.draw(if slanted {
                words.set("transform", format!("rotate(-45 {x} {y})"))
            } else {
                words
            });
        }
        for (row, (name, shares)) in self.rows.iter().enumerate() {
            let y = top + ROW * row as f64;
            picture.draw(text((left - 8.0, y + ROW / 2.0), "end", &shorten(name, MOST_CHARACTERS)));
            for (column, share) in shares.iter().enumerate() {
                // The root keeps small shares apart, and most are small.
                let fill = colour_along(colorous::BLUES, share.sqrt());
                picture.draw(rectangle((x(column), y), (x(column + 1) - 1.0, y + ROW - 1.0), &fill));
                let words = text(
                    (x(column) + width / 2.0, y + ROW / 2.0),
                    "middle",
                    &format!("{:.0}", 100.0 * share),
                );
                picture.draw(words.set("fill", if *share > 0.36 { "white" } else { INK }));
            }
        }
        top + ROW * self.rows.len() as f64
    }
}

fn longest<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    CHARACTER * texts.map(|text| text.chars().count().min(MOST_CHARACTERS)).max().unwrap_or(0) as f64
}
