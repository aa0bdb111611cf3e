//! A convex hull.

use std::collections::VecDeque;

use super::chart::{MOST_LEAVES, Picture, Symbol, Tree, Vertex, series_colour, typeset};
use super::path::digits_label;
use crate::extension::precompiled;
use crate::field::LocalField;
use crate::geometry::Hull;

const MOST_CHILDREN: usize = 16;
const MOST_VERTICES: usize = 3 * MOST_LEAVES;

/// A hull, with each disc at the height of its digits and the points along the bottom. A large one keeps its
/// upper levels.
///
/// ```
/// use polydisc::{Hull, Polydisc, Qp, plot};
///
/// let q2 = Qp::new(2)?;
/// let hull = Hull::new(&[0, 1, 4].map(|a| Polydisc::point(&q2, [a])))?;
/// assert!(plot::hull(&hull).to_string().contains("A convex hull in Q₂"));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub fn hull<K: LocalField>(hull: &Hull<K>) -> Picture {
    precompiled!(draw, fn(&Hull<K>) -> Picture)(hull)
}

fn draw<K: LocalField>(hull: &Hull<K>) -> Picture {
    draw_labelled(hull, "given", &|_| None)
}

/// `label` may name a vertex by its members, and `kind` says in the key what those are.
pub(super) fn draw_labelled<K: LocalField>(
    hull: &Hull<K>,
    kind: &str,
    label: &dyn Fn(&[usize]) -> Option<String>,
) -> Picture {
    let (given, joined) = (series_colour(1), series_colour(0));
    let (mut vertices, mut waiting, mut leaves) = (Vec::new(), VecDeque::from([(hull.root(), None)]), 1);
    while let Some((vertex, parent)) = waiting.pop_front() {
        let children = vertex.children();
        let shown = children.len().min(MOST_CHILDREN);
        let fits = leaves + shown <= MOST_LEAVES + 1 && vertices.len() < MOST_VERTICES;
        let shown = if fits { shown } else { 0 };
        leaves += shown.saturating_sub(1);
        waiting
            .extend(children[..shown].iter().map(|&child| (&hull.vertices()[child], Some(vertices.len()))));
        let name = label(vertex.members()).unwrap_or_else(|| vertex.polydisc().to_string());
        vertices.push(Vertex {
            parent,
            level: vertex.polydisc().discs()[0].digits().to_f64(),
            colour: if vertex.members().is_empty() { joined } else { given }.into(),
            label: typeset(&name),
            detail: name,
            pruned: shown < children.len(),
            ..Vertex::default()
        });
    }
    let (field, shown, all) = (hull.root().polydisc().field(), vertices.len(), hull.vertices().len());
    let mut picture = Picture::new(format!("A convex hull in {}", typeset(field)));
    picture.key(Symbol::Dot(given), kind);
    picture.key(Symbol::Dot(joined), "join");
    Tree { vertices, frames: Vec::new() }.draw(&mut picture, &digits_label(field));
    if shown < all {
        picture.note(format!("Pruned to the upper {shown} of {all} vertices."))
    } else {
        picture
    }
}
