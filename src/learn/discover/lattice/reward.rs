//! What the guide is rewarded for.

use super::grammar::{Address, Drawn, Grammar};
use crate::learn::Candidate;
use crate::learn::discover::fitter::Fitted;
use crate::learn::guide::Episode;

/// The nats that a needless constant seldom gains.
const CHANCE: f64 = 1.5;
/// The most nats that a run earns. Gains reach thousands, and one of those would drown all else.
const GREATEST_GAIN: f64 = 15.0;
/// The nats that the best candidate is worth as a lesson.
const LESSON: f64 = 0.75;

/// The nats left unexplained, plus what the constants could explain by chance.
///
/// The criterion would charge for the shape too. Most changes that explain something fail to pay for their nodes, but
/// they still show where to look.
pub(super) fn misfit(fitted: &Fitted) -> f64 {
    fitted.surprisal + CHANCE * fitted.parameters as f64
}

/// A run earns what its `child` explains and its parent did not. It has no child if it gave no new function.
///
/// A rank or a score would reward the parent's merit instead, and with it the changes that do least.
pub(super) fn episode(drawn: Drawn, child: Option<&Candidate>) -> Episode<Address> {
    let gain = drawn.parent_misfit.zip(child).map_or(0.0, |(parent, child)| parent - child.misfit);
    (drawn.decisions, gain.clamp(0.0, GREATEST_GAIN))
}

/// The choices that spell these candidates, with weights that fall from first to last and are scaled by `share`.
pub(super) fn lessons(grammar: &Grammar, candidates: &[Candidate], share: f64) -> Vec<Episode<Address>> {
    let weights = (2..).map(|rank| share * 2.0 * LESSON / f64::from(rank));
    candidates.iter().map(|candidate| grammar.decisions(&candidate.structure)).zip(weights).collect()
}
