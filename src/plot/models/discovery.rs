//! What a search for formulas found and learned.

use crate::learn::{Candidate, Lattice, Notation};
use crate::objective::Estimate;
use crate::plot::chart::{Axis, Frame, Picture, Scale, Symbol, series_colour, shorten};
use crate::sort::Arrange;

/// More than this many bars or formulas are not legible.
const MOST_BARS: usize = 24;
const MOST_FORMULAS: usize = 8;
/// The share of the width that names the choice points.
const NAMES: f64 = 0.3;

/// The loss of each candidate against its complexity, with a line through those that no simpler one beats.
pub fn trade_off(candidates: &[Candidate]) -> Picture {
    let x = Scale::linear(candidates.iter().map(|c| c.complexity as f64).chain([0.0])).padded();
    let y = Scale::fitting(candidates.iter().map(|c| Estimate::from(c.loss))).padded();
    let point = |c: &Candidate| (x.fraction(c.complexity as f64), y.fraction(c.loss));
    let mut front: Vec<_> = candidates.iter().collect();
    front.arrange_by(|a, b| a.complexity.cmp(&b.complexity).then(a.loss.total_cmp(&b.loss)));
    front.dedup_by(|later, kept| later.loss >= kept.loss);

    let mut picture = Picture::new("Loss against complexity".into());
    let mut frame = Frame::new(&mut picture, &Axis::whole(&x, "complexity"), &Axis::of(&y, "loss"));
    frame.line(front.iter().copied().map(point), series_colour(0), 1.5);
    frame.scatter(candidates.iter().map(point), series_colour(0));
    candidates.first().into_iter().for_each(|best| frame.ring(point(best)));
    picture.key(Symbol::Line(series_colour(0)), "best for its size");
    picture.key(Symbol::Ring, "ranked first");
    front.iter().take(MOST_FORMULAS).fold(picture, |picture, c| {
        let formula = c.model.formulas(Notation::Plain).join("; ");
        picture.note(format!("{}: {}", c.complexity, shorten(&formula, 100)))
    })
}

/// The probability that a lattice has learned for each option, with a bar for each choice point.
///
/// If there are many choice points, it shows those that are furthest from uniform.
pub fn weights(lattice: &Lattice) -> Picture {
    let mut points = lattice.weights();
    let all = points.len();
    let skew = |options: &[(String, f64)]| {
        options.iter().map(|option| (option.1 - 1.0 / options.len() as f64).abs()).sum::<f64>()
    };
    points.arrange_by(|a, b| skew(&b.1).total_cmp(&skew(&a.1)));
    points.truncate(MOST_BARS);

    let mut picture = Picture::new("Learned weights".into());
    let (height, across) = (1.0 / points.len().max(1) as f64, |share: f64| NAMES + (1.0 - NAMES) * share);
    let ticks = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (across(share), share.to_string())).into();
    let x = Axis { label: "probability".into(), ticks };
    let mut frame = Frame::new(&mut picture, &x, &Axis { label: "choice point".into(), ticks: Vec::new() });
    for (row, (name, options)) in points.iter().enumerate() {
        let (middle, mut left) = (1.0 - (row as f64 + 0.5) * height, 0.0);
        let (bottom, top) = (middle - 0.45 * height, middle + 0.45 * height);
        frame.words((NAMES / 2.0, middle), NAMES, name);
        for ((option, share), colour) in options.iter().zip(["#9ecae1", "#fdd0a2"].into_iter().cycle()) {
            frame.bar((across(left), bottom), (across(left + share), top), colour);
            frame.words((across(left + share / 2.0), middle), share * (1.0 - NAMES), option);
            left += share;
        }
    }
    picture.note(format!("The {} of {all} choice points that are furthest from uniform.", points.len()))
}
