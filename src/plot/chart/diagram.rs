//! A tree of labelled boxes, from its root on the left to its leaves on the right.

use svg::node::element::Group;

use super::Picture;
use super::picture::TOP_LEFT;
use super::shapes::{CHARACTER, GREY, Point, curve, rectangle, shorten, text, tooltip};

const MARGIN: f64 = 40.0;
const GAP: f64 = 40.0;
const ROW: f64 = 36.0;
const HALF_HEIGHT: f64 = 13.0;
const MOST_CHARACTERS: usize = 36;

#[derive(Clone, Debug)]
pub struct Block {
    pub label: String,
    /// Shown under the pointer.
    pub detail: String,
    pub fill: &'static str,
    /// The colour of the line to its parent.
    pub wire: &'static str,
    pub children: Vec<Self>,
}

impl Block {
    /// Gives each leaf a row of its own, on a page as large as that takes.
    pub fn draw(&self, picture: &mut Picture) {
        let mut corner = (0.0, TOP_LEFT.1);
        self.place(picture, MARGIN, &mut corner);
        picture.resize((corner.0.max(480.0), corner.1));
    }

    /// Draws it below the `corner` of what is drawn, which it moves. Returns where its wire starts.
    fn place(&self, picture: &mut Picture, left: f64, corner: &mut Point) -> Point {
        let label = shorten(&self.label, MOST_CHARACTERS);
        let right = left + 22.0 + 1.15 * CHARACTER * label.chars().count() as f64;
        let ends =
            Vec::from_iter(self.children.iter().map(|child| child.place(picture, right + GAP, corner)));
        let y = match ends.first().zip(ends.last()) {
            Some((first, last)) => (first.1 + last.1) / 2.0,
            None => {
                *corner = (corner.0.max(right), corner.1 + ROW);
                corner.1 - ROW / 2.0
            }
        };
        for (child, end) in self.children.iter().zip(ends) {
            picture.draw(curve((right, y), end, child.wire));
        }
        let outline = rectangle((left, y - HALF_HEIGHT), (right, y + HALF_HEIGHT), self.fill);
        let block = Group::new()
            .add(tooltip(&self.detail))
            .add(outline.set("rx", 6).set("stroke", GREY))
            .add(text(((left + right) / 2.0, y + 1.0), "middle", &label).set("font-size", 14));
        picture.draw(block);
        (left, y)
    }
}
