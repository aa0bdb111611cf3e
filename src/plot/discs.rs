//! The tree of discs, coloured by an objective.

use super::chart::{
    MOST_CHARACTERS, MOST_LEAVES, Picture, Scale, Symbol, Tree, Vertex, brief, least_place, typeset,
};
use super::path::digits_label;
use crate::error::Result;
use crate::extension::precompiled;
use crate::field::LocalField;
use crate::objective::{Expression, Value};
use crate::optimise::{BranchAndBound, Optimiser};
use crate::sort::Arrange;
use crate::space::{Disc, Polydisc, PolydiscSpace, Polydiscs};

const MOST_LEVELS: usize = 40;
/// The children of one disc that are evaluated, besides those on the way to a minimiser.
const MOST_TRIED: u64 = 64;
/// The budget and the number of results of the search that finds the branches worth keeping.
const EVALUATIONS: u64 = 20_000;
const MOST_REGIONS: usize = 8;

struct Drawn<K: LocalField> {
    polydisc: Polydisc<K>,
    value: Value,
    parent: Option<usize>,
    depth: usize,
    /// Whether it contains one that the search found.
    has_minimiser: bool,
    open: bool,
    pruned: bool,
}

/// The tree of discs in a space, coloured by the objective, with a ring on each minimiser among them.
///
/// With several variables each level shrinks the widest coordinate. A large tree keeps the branches that lead to
/// the minimisers, which a short search finds, and then those of least value.
///
/// ```
/// use polydisc::{Polydiscs, Qp, plot};
///
/// let picture = plot::tree(&"|T^2 - 2|".parse()?, &Polydiscs::unit(&Qp::new(7)?, 1).precision(2))?;
/// assert!(picture.to_string().contains("minimiser"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// If the objective does not fit the space, or has no value on a disc.
pub fn tree<K: LocalField>(objective: &Expression, space: &Polydiscs<K>) -> Result<Picture> {
    precompiled!(draw, fn(&Expression, &Polydiscs<K>) -> Result<Picture>)(objective, space)
}

fn draw<K: LocalField>(objective: &Expression, space: &Polydiscs<K>) -> Result<Picture> {
    let search = BranchAndBound::new().search(space, objective)?.evaluations(EVALUATIONS);
    let (outcome, regions) = search.run_for_regions(MOST_REGIONS);
    let targets: Vec<_> = regions.polydiscs.into_iter().chain([outcome.best]).collect();
    let drawn = grow(objective, space, &targets)?;

    let first_least = &drawn[least_place(drawn.iter().map(|disc| &disc.value))];
    let least = &first_least.value;
    let scale = Scale::fitting(drawn.iter().map(|disc| disc.value.estimate()));
    let is_single = space.dimension() == 1;
    let vertex = |disc: &Drawn<K>| {
        let (centre, first) = (disc.polydisc.centre(), disc.polydisc.discs().first());
        let digits = first.map(|disc| disc.digits().to_f64()).filter(|d| is_single && d.is_finite());
        let label = typeset(centre.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
        // Long centres would crowd a deep tree, and their first digits say nothing of a disc.
        let room = if disc.value == *least { MOST_CHARACTERS } else { MOST_CHARACTERS / 2 };
        Vertex {
            parent: disc.parent,
            level: digits.unwrap_or(disc.depth as f64),
            colour: scale.colour(disc.value.estimate()),
            label: if label.chars().count() <= room { label } else { String::new() },
            detail: format!("{}: {}", disc.polydisc, brief(&disc.value)),
            ringed: disc.value == *least,
            pruned: disc.pruned,
            sizes: Vec::new(),
        }
    };
    let field = space.start.field();
    let mut picture = Picture::new(typeset(format!("{objective} on the discs of {field}")));
    picture.colour_bar(&scale, "value");
    picture.key(Symbol::Ring, "minimiser");
    let levels = if is_single { digits_label(field) } else { "depth".into() };
    Tree { vertices: drawn.iter().map(vertex).collect(), frames: Vec::new() }.draw(&mut picture, &levels);

    let bound = outcome.lower_bound.map(|bound| format!(" The proved lower bound is {}.", brief(&bound)));
    let (value, bound) = (brief(least), bound.unwrap_or_default());
    picture = picture.note(format!("Labels are centres. Rings mark the least value drawn, {value}.{bound}"));
    if drawn.iter().any(|disc| disc.pruned) {
        picture = picture.note(format!("One ring is at {}.", typeset(&first_least.polydisc)));
        picture = picture.note(format!("Pruned to {} discs, on the branches of least value.", drawn.len()));
    }
    Ok(picture)
}

/// Expands the most promising disc until the picture is full.
fn grow<K: LocalField>(
    objective: &Expression,
    space: &Polydiscs<K>,
    targets: &[Polydisc<K>],
) -> Result<Vec<Drawn<K>>> {
    let evaluate = |polydisc: Polydisc<K>, parent, depth| -> Result<_> {
        let value = objective.value(&polydisc)?;
        let has_minimiser = targets.iter().any(|target| polydisc.contains(target));
        Ok(Drawn { polydisc, value, parent, depth, has_minimiser, open: true, pruned: false })
    };
    let promise = |disc: &Drawn<K>| (!disc.has_minimiser, disc.value.estimate().rank());
    let (mut drawn, mut leaves) = (vec![evaluate(space.start(), None, 0)?], 1);
    let orders = space.start.discs().iter().filter_map(|disc| disc.order(space.start.field()));
    let levels: i64 = orders.map(|order| (space.finest_order() - order).max(0)).sum();
    let widest = (MOST_LEAVES / (levels as usize).pow(2).clamp(1, 16)).max(if levels > 8 { 2 } else { 5 });

    while let Some(at) = (0..drawn.len()).filter(|&at| drawn[at].open).min_by_key(|&at| promise(&drawn[at])) {
        drawn[at].open = false;
        let Drawn { ref polydisc, depth, has_minimiser, .. } = drawn[at];
        let shrinking = (0..space.dimension()).filter(|&i| space.child_count(polydisc, i) > 0);
        let Some(i) = shrinking.min_by_key(|&i| polydisc.discs()[i].digits()) else { continue };
        let count = space.child_count(polydisc, i);
        let room = MOST_LEAVES.saturating_sub(leaves) + 1;
        if depth == MOST_LEVELS || !has_minimiser && room < widest.min(count as usize) {
            drawn[at].pruned = true;
            continue;
        }
        let mut children: Vec<_> = (0..count.min(MOST_TRIED)).map(|k| space.child(polydisc, i, k)).collect();
        let digits = children[0].discs()[i].digits().clone();
        for target in targets.iter().filter(|target| polydisc.contains(target)) {
            let disc = Disc::canonical(polydisc.field(), target.discs()[i].centre(), digits.clone());
            let child = polydisc.with_disc(i, disc);
            if !children.contains(&child) {
                children.push(child);
            }
        }
        let kept = children.into_iter().map(|child| evaluate(child, Some(at), depth + 1));
        let mut kept: Vec<_> = kept.collect::<Result<Vec<_>>>()?.into_iter().enumerate().collect();
        kept.arrange_by_key(|(_, child)| promise(child));
        kept.truncate(widest.min(room).max(kept.iter().filter(|(_, child)| child.has_minimiser).count()));
        kept.arrange_by_key(|(number, _)| *number);
        drawn[at].pruned = (kept.len() as u64) < count;
        leaves += kept.len() - 1;
        drawn.extend(kept.into_iter().map(|(_, child)| child));
    }
    Ok(drawn)
}
