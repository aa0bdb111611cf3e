//! What a search for formulas found and learned.

use super::graph::equations;
use crate::learn::{Candidate, Lattice};
use crate::objective::Estimate;
use crate::plot::chart::{Axis, Frame, Grid, Picture, Scale, Symbol, series_colour};
use crate::sort::Arrange;

/// More than this many are not legible.
const MOST_POINTS: usize = 32;
const MOST_OPTIONS: usize = 20;
const MOST_FORMULAS: usize = 8;

/// The loss of each candidate against its complexity, with a line through those that no simpler one beats.
///
/// ```
/// use polydisc::{Inputs, Lattice, Table, Target, plot};
///
/// let table: Table = "x,y\n1,2\n2,5\n3,10\n4,17\n5,26\n".parse()?;
/// let mut lattice = Lattice::new(&table, &Inputs::new(["x"]), "y", Target::Exact, None)?.samples(20);
/// assert!(plot::trade_off(&lattice.run()?).to_string().contains("ranked first"));
/// # Ok::<(), polydisc::Error>(())
/// ```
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
        picture.note(format!("Complexity {}: {}", c.complexity, equations(&c.model).join("; ")))
    })
}

/// The probability that a lattice has learned for each option, in a table with a row for each choice point.
///
/// If there are many, it shows the choice points that are furthest from uniform, and their likeliest options.
///
/// ```
/// use polydisc::{Inputs, Lattice, Table, Target, plot};
///
/// let table: Table = "x,y\n1,2\n2,5\n3,10\n4,17\n5,26\n".parse()?;
/// let mut lattice = Lattice::new(&table, &Inputs::new(["x"]), "y", Target::Exact, None)?.samples(20);
/// lattice.run()?;
/// assert!(plot::weights(&lattice).to_string().contains("multiply"));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub fn weights(lattice: &Lattice) -> Picture {
    let mut points: Vec<_> = lattice.weights().into_iter().enumerate().collect();
    let all = points.len();
    let skew = |options: &[(String, f64)]| {
        options.iter().map(|option| (option.1 - 1.0 / options.len() as f64).abs()).sum::<f64>()
    };
    // A choice point with options of its own is the only view of them.
    let alike =
        |options: &[(String, f64)]| points.iter().filter(|(_, other)| other.1.len() == options.len()).count();
    let rank = Vec::from_iter(points.iter().map(|(_, point)| (alike(&point.1), -skew(&point.1))));
    points.arrange_by(|a, b| rank[a.0].0.cmp(&rank[b.0].0).then(rank[a.0].1.total_cmp(&rank[b.0].1)));
    points.truncate(MOST_POINTS);
    points.arrange_by_key(|point| point.0);

    let mut grids = Vec::<Grid>::new();
    for (_, (name, options)) in points {
        let (headings, shares): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        match grids.iter_mut().find(|grid| grid.headings == headings) {
            Some(grid) => grid.rows.push((name, shares)),
            None => grids.push(Grid { headings, rows: vec![(name, shares)] }),
        }
    }
    let is_wide = grids.iter().any(|grid| grid.headings.len() > MOST_OPTIONS);
    let mut picture = Picture::new("Learned weights".into())
        .note("Each row is a choice that the search makes, with the chance in percent of each option.");
    Grid::draw_all(&Vec::from_iter(grids.iter().map(likeliest)), &mut picture);
    if all > MOST_POINTS {
        picture = picture
            .note(format!("Pruned to the {MOST_POINTS} of {all} choices that are furthest from uniform."));
    }
    if is_wide { picture.note(format!("Pruned to the {MOST_OPTIONS} likeliest options.")) } else { picture }
}

fn likeliest(grid: &Grid) -> Grid {
    let total = |option: usize| grid.rows.iter().map(|row| row.1[option]).sum::<f64>();
    let mut kept = Vec::from_iter(0..grid.headings.len());
    kept.arrange_by(|&a, &b| total(b).total_cmp(&total(a)));
    kept.truncate(MOST_OPTIONS);
    kept.sort_unstable();
    let row = |(name, shares): &(String, Vec<f64>)| (name.clone(), kept.iter().map(|&i| shares[i]).collect());
    Grid {
        headings: kept.iter().map(|&i| grid.headings[i].clone()).collect(),
        rows: grid.rows.iter().map(row).collect(),
    }
}
