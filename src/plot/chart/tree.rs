//! Laying out and drawing a rooted tree, still or growing.

use svg::Node;
use svg::node::element::{Animate, Group};

use super::picture::{BOTTOM_RIGHT, TOP_LEFT};
use super::shapes::{
    CHARACTER, GREY, Point, dashed, haloed, line, outlined_dot, ring, round, shorten, text, tooltip,
};
use super::{Axis, Picture, Scale, Symbol, layout};
use crate::sort::Arrange;

/// A tree with more leaves than this is not legible.
pub const MOST_LEAVES: usize = 56;
/// A longer label is cut short.
pub const MOST_CHARACTERS: usize = 28;
/// The height of the infinite level.
const FLOOR: f64 = 0.04;
/// The least height of a level, in pixels. A deep tree gets a taller page.
const LEVEL: f64 = 24.0;
const SECONDS_A_FRAME: f64 = 0.3;
/// How many frames an animation rests on its last.
const REST: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Vertex {
    /// A parent comes before its children.
    pub parent: Option<usize>,
    /// How far down it is, which may be infinite.
    pub level: f64,
    pub colour: String,
    /// Written beside it if there is room.
    pub label: String,
    /// Shown under the pointer.
    pub detail: String,
    pub ringed: bool,
    /// Some of its children are not drawn.
    pub pruned: bool,
    /// Its size in each frame: at most 1, and 0 before it appears. If there is none the size is middling.
    pub sizes: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub vertices: Vec<Vertex>,
    /// A caption for each frame, if it is an animation.
    pub frames: Vec<String>,
}

impl Tree {
    fn across(&self) -> (Vec<f64>, f64) {
        let (mut children, mut drops) = (vec![Vec::new(); self.vertices.len()], Vec::new());
        for (at, vertex) in self.vertices.iter().enumerate() {
            if let Some(parent) = vertex.parent {
                children[parent].push(at);
                drops.push(vertex.level - self.vertices[parent].level);
            }
        }
        layout::across(&children, drops.iter().all(|drop| (drop - drops[0]).abs() < 1e-9))
    }

    /// Draws a tree that has a root, beside an axis of its levels.
    pub fn draw(&self, picture: &mut Picture, levels: &str) {
        let mut depths = Vec::<u32>::new();
        for vertex in &self.vertices {
            depths.push(vertex.parent.map_or(0, |parent| depths[parent] + 1));
        }
        let bottom = TOP_LEFT.1 + LEVEL * f64::from(depths.into_iter().max().unwrap_or(0));
        picture.resize((BOTTOM_RIGHT.0, bottom.max(BOTTOM_RIGHT.1)));
        let finite = self.vertices.iter().map(|vertex| vertex.level).filter(|level| level.is_finite());
        let has_floor = finite.clone().count() < self.vertices.len();
        let scale = Scale::linear(finite).padded();
        let height = |fraction: f64| 1.0 - fraction * if has_floor { 0.8 } else { 1.0 };
        let mut axis = Axis::whole(&scale, levels);
        axis.ticks.iter_mut().for_each(|tick| tick.0 = height(tick.0));
        axis.ticks.extend(has_floor.then(|| (FLOOR, "∞".into())));
        axis.draw_upright(picture);

        let (across, leaves) = self.across();
        // Edges that are far wider than they are high would run through the labels.
        let spread = if bottom > BOTTOM_RIGHT.1 { (leaves / 12.0).min(1.0) } else { 1.0 };
        let place = |(vertex, x): (&Vertex, f64)| {
            let x = 0.5 + (x - 0.5) * spread;
            picture.pixel((
                x,
                if vertex.level.is_finite() { height(scale.fraction(vertex.level)) } else { FLOOR },
            ))
        };
        let places: Vec<Point> = self.vertices.iter().zip(across).map(place).collect();
        let drop = |(vertex, place): (&Vertex, &Point)| Some(place.1 - places[vertex.parent?].1);
        let least_drop = self.vertices.iter().zip(&places).filter_map(drop).fold(f64::INFINITY, f64::min);
        let largest = (400.0 / leaves).min(least_drop * 0.45).clamp(6.0, 11.0);
        let radius = |size: f64| if size > 0.0 { 2.5 + (largest - 2.5) * size } else { 0.0 };
        let last_size = |vertex: &Vertex| vertex.sizes.last().copied().unwrap_or(0.45);

        for (vertex, &(x, y)) in self.vertices.iter().zip(&places) {
            if let Some(parent) = vertex.parent {
                let width = |size: f64| if size > 0.0 { 0.6 + 2.4 * size * size } else { 0.0 };
                let edge = line([places[parent], (x, y)], GREY, width(last_size(vertex)));
                picture.draw(self.animated(edge, "stroke-width", vertex.sizes.iter().map(|&s| width(s))));
            }
            if vertex.pruned {
                let stub = line([(x, y), (x, y + radius(last_size(vertex)) + 11.0)], GREY, 1.0);
                picture.draw(self.at_the_end(dashed(stub)));
            }
        }
        // What labels must keep clear of, as centres and half sizes.
        let mut taken: Vec<(Point, Point)> = Vec::new();
        for (vertex, &place) in self.vertices.iter().zip(&places) {
            let size = radius(last_size(vertex));
            let mark = outlined_dot(place, size, &vertex.colour).add(tooltip(&vertex.detail));
            picture.draw(self.animated(mark, "r", vertex.sizes.iter().map(|&size| radius(size))));
            if vertex.ringed {
                picture.draw(self.at_the_end(ring(place, size + 3.0)));
            }
            let reach = size + if vertex.ringed { 4.0 } else { 0.0 };
            taken.push((place, (reach, reach)));
        }
        self.label(picture, taken);
        if self.vertices.iter().any(|vertex| vertex.pruned) {
            picture.key(Symbol::Dashes(GREY), "children not drawn");
        }
        self.caption(picture);
    }

    /// Writes each label that fits beside or below its vertex, those of ringed vertices first.
    fn label(&self, picture: &mut Picture, mut taken: Vec<(Point, Point)>) {
        let mut order: Vec<_> = self.vertices.iter().zip(taken.clone()).collect();
        let (left, right) = (picture.pixel((0.0, 0.0)).0 - 4.0, picture.pixel((1.0, 0.0)).0 + 20.0);
        order.arrange_by_key(|(vertex, _)| !vertex.ringed);
        for (vertex, ((x, y), (reach, _))) in order.into_iter().filter(|(vertex, _)| !vertex.label.is_empty())
        {
            let label = shorten(&vertex.label, MOST_CHARACTERS);
            let half = (label.chars().count() as f64 * CHARACTER * 0.47, 5.5);
            let aside = reach + 3.0 + half.0;
            let is_free = |&(x, y): &Point| {
                let clear = |&(at, size): &(Point, Point)| {
                    (x - at.0).abs() > half.0 + size.0 || (y - at.1).abs() > half.1 + size.1
                };
                (left + half.0..=right - half.0).contains(&x) && taken.iter().all(clear)
            };
            let spots =
                [(x + aside, y), (x - aside, y), (x.clamp(left + half.0, right - half.0), y + reach + 8.0)];
            let is_lowest = self.vertices.iter().all(|other| other.level <= vertex.level);
            let below = Some(spots[2]).filter(|_| is_lowest && !vertex.pruned);
            // A label that is about as near to a neighbour would be read as the neighbour's.
            let is_own = |spot: &Point| {
                let gap = |at: f64| ((spot.0 - at).abs() - half.0).max(0.0);
                let mut neighbours =
                    taken[..self.vertices.len()].iter().filter(|(at, _)| at.1 == y && at.0 != x);
                vertex.ringed || neighbours.all(|(at, _)| gap(at.0) > gap(x) + 4.0)
            };
            // A long label below an inner vertex would be read as one of the next level.
            let spots = spots.into_iter().take(if half.0 < 16.0 || vertex.ringed { 3 } else { 2 });
            if let Some(spot) = below.into_iter().chain(spots).filter(is_own).find(is_free) {
                taken.push((spot, (half.0 + 1.0, half.1)));
                let words = text(spot, "middle", &label).set("font-size", 10.5);
                picture.draw(self.at_the_end(haloed(words, 3)));
            }
        }
    }

    fn caption(&self, picture: &mut Picture) {
        let (row, count) = (picture.next_row(), self.frames.len());
        for (frame, caption) in self.frames.iter().enumerate() {
            let words = text(row, "start", caption).set("opacity", u8::from(frame + 1 == count));
            picture.draw(self.animated(words, "opacity", (0..count).map(|at| f64::from(at == frame))));
        }
    }

    fn at_the_end(&self, mark: impl Node) -> Group {
        let count = self.frames.len();
        self.animated(Group::new().add(mark), "opacity", (1..=count).map(|at| f64::from(at == count)))
    }

    /// Gives an attribute a value for each frame. A viewer that cannot play shows the mark as it is.
    fn animated<M: Node>(&self, mut mark: M, attribute: &str, values: impl Iterator<Item = f64>) -> M {
        let mut values: Vec<_> = values.map(|value| round(value).to_string()).collect();
        if let Some(last) = values.last().filter(|_| self.frames.len() > 1).cloned() {
            values.resize(values.len() + REST, last);
            let seconds = round(SECONDS_A_FRAME * values.len() as f64);
            let animation = Animate::new().set("attributeName", attribute).set("values", values.join(";"));
            let timed = animation.set("dur", format!("{seconds}s")).set("calcMode", "discrete");
            mark.append(timed.set("repeatCount", "indefinite"));
        }
        mark
    }
}
