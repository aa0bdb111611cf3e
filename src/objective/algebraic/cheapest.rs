//! Branching on the next digit of every variable at once, where there are far more terms than can vanish together.
//!
//! A bound rises only as terms settle, so a tree that takes one variable at a time prunes nothing until its last
//! levels. A scan prices all of its leaves in less time than it takes to make a few nodes.

use super::advance::Move;
use super::block::Decision;
use super::node::ExpressionNode;
use super::part::{Listing, Part};
use super::problem::RingOf;
use super::score::Status;
use super::state::State;
use crate::algebra::ideal::variables;
use crate::cell::residue::Scan;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Estimate, Expansion, Real, Split};
use crate::parallel;

/// With fewer points than this, the tree is as quick.
const FEWEST_POINTS: f64 = 200.0;
/// The most steps for one scan.
const MOST_STEPS: usize = 1 << 18;
/// The digits that are listed at first, how that grows each time the rest is reached, and where it ends.
const FIRST_LISTED: usize = 8;
const GROWTH: usize = 8;
const MOST_LISTED: usize = 4096;
/// The whole units into which the gap below the best is divided.
const UNITS: f64 = 60_000.0;

/// The cheapest parts of a cell.
pub struct Cheapest<E> {
    parts: Vec<Vec<Move<E>>>,
    /// The variables that may shrink no further instead.
    frozen: Vec<usize>,
    /// The digits that were not listed, and their bound.
    rest: Option<(Listing, Estimate)>,
    is_polydisc: bool,
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// `None` where a scan does not apply or does not pay.
    pub fn cheapest(&self, listing: &Listing, split: &Split) -> Option<Cheapest<R::Elem>> {
        let (problem, count, n) = (&*self.problem, self.open().count(), self.place.axes.len());
        let (outer, field, size) = (&problem.outer, problem.ring.residues(), problem.digits.len() as f64);
        let most = FIRST_LISTED.max(GROWTH * listing.listed.len());
        (size.powi(n.min(count / 2) as i32) >= FEWEST_POINTS && most <= MOST_LISTED && !outer.has_compound())
            .then_some(())?;
        let occurs = |&i: &usize| {
            self.open().any(|(open, form)| {
                open.reduction.involves(&problem.ring, &problem.terms[open.term as usize].support, form, i)
            })
        };
        let k = (0..n).filter(occurs).take(count / 2 + 1).count();
        (2 * k <= count
            && size.powi(k as i32) >= FEWEST_POINTS
            && Scan::steps(field, count, k)? <= MOST_STEPS)
            .then_some(())?;
        (self.open().all(|(open, _)| open.decision == Decision::Free) && self.undecided().next().is_some())
            .then_some(())?;

        // Each term has one least share where its reduction vanishes, and another where it does not.
        let (mut base, mut extras) = (self.settled_total().value, Vec::with_capacity(count));
        for (open, _) in self.open() {
            let share = |order, settled| outer.share(open.term as usize, Status { order, settled }).bound;
            let shares = [share(open.level.order + 1, false), share(open.level.order, true)];
            let least = -(-shares[0]).larger(-shares[1]);
            base = base + least;
            extras.push(shares.map(|share| (share - least).rounded_down().larger(Estimate::default())));
        }
        let largest = extras
            .iter()
            .flatten()
            .fold(Estimate::default(), |most, &extra| most.larger(extra))
            .rounded_down();
        let relative = |x: Estimate| (x * largest.pow(&(-1).into())).to_f64();
        let (gap, total) =
            (split.ceiling - base, extras.iter().flatten().map(|&extra| relative(extra)).sum::<f64>());
        // With room for hardly a term to stay up, elimination does better.
        let slack = relative(gap + gap.uncertainty()).min(total + 1.0);
        (base.is_finite() && slack > 2.0 && slack < UNITS && relative(gap.uncertainty()) < 1e-3)
            .then_some(())?;
        let is_polydisc = self.cell().0.iter().all(|row| row.shears.is_empty());
        (is_polydisc || problem.monotone).then_some(())?;

        // A unit is a little under this share of the largest extra, which is then a whole number of them.
        let unit = (1.0 - 1e-9) / (UNITS / slack).floor();
        let costs: Vec<_> =
            extras.iter().map(|extra| extra.map(|x| (relative(x) / unit * (1.0 - 1e-12)) as u16)).collect();
        let reductions: Vec<_> = self.open().map(|term| self.reduced(term)).collect();
        let variables = variables(&reductions);
        let scan = Scan::new(field, &reductions, &variables, vec![0; variables.len()]);
        let hits = scan.cheapest(&costs, (slack / unit) as u16 + 2, most, split.budget)?;

        let new = hits.iter().map(|hit| hit.1).filter(|number| !listing.listed.contains(number));
        let moves = |number| {
            variables
                .iter()
                .zip(scan.point(field, number))
                .map(|(&i, digit)| Move::Narrow(self.at_digit(i, &digit)))
                .collect()
        };
        let rest = hits.get(most - 1).map(|last| {
            let listed = listing.listed.iter().copied().chain(new.clone()).collect();
            (Listing { listed, ..*listing }, base + largest * (f64::from(last.0) * unit).into())
        });
        let may_freeze =
            |&i: &usize| !problem.monotone && listing.listed.is_empty() && i >= listing.first_to_freeze;
        Some(Cheapest {
            parts: new.clone().map(moves).collect(),
            frozen: variables.iter().copied().filter(may_freeze).collect(),
            rest,
            is_polydisc: is_polydisc
                && problem.points.is_none()
                && variables.iter().all(|&i| self.room(i) > 0),
        })
    }
}

impl<E: Send + Sync> Cheapest<E> {
    /// Adds the nodes for the parts of a state, until there are `end`.
    pub fn add_to<K: LocalField, R: RingOf<K, Elem = E>>(
        self,
        children: &mut Vec<ExpressionNode<K>>,
        end: usize,
        state: &State<K, R>,
        depth: u32,
    ) -> Result<Expansion> {
        let listed = self.parts.into_iter().map(|moves| (moves, Listing::default(), self.is_polydisc, None));
        let frozen = |i| {
            (vec![Move::Freeze(i)], Listing { first_to_freeze: i + 1, ..Listing::default() }, false, None)
        };
        let rest = self.rest.map(|(listing, bound)| (vec![Move::Stay], listing, false, Some(bound)));
        let node = |(moves, listing, is_polydisc, bound)| {
            state
                .after(moves)?
                .map(|part| Part::node(part, listing, is_polydisc, bound, depth + 1))
                .transpose()
        };
        let mut parts = listed.chain(self.frozen.into_iter().map(frozen)).chain(rest).peekable();
        while children.len() < end && parts.peek().is_some() {
            let some = parts.by_ref().take(end - children.len());
            let nodes = if state.is_heavy() {
                parallel::map_owned(some.collect(), node)
            } else {
                some.map(node).collect()
            };
            nodes.into_iter().try_for_each(|node: Result<_>| node.map(|node| children.extend(node)))?;
        }
        Ok(Expansion { complete: parts.peek().is_none(), choices: 1 })
    }
}
