//! Where the values of a black box are heading.
//!
//! Take a *round* to be a stretch of a path in which every coordinate shrinks. A norm that does not fall during a
//! round is constant from then on, and one that does falls by a power of p. So the fall of a sum of norms over the last
//! round cancels its settled terms, and the rest of a geometric series tells what the others can still lose.

use std::sync::Arc;

use super::{Estimate, Value};

/// The share of the series that is counted. With less than all of it, the outlook improves along a path that goes on
/// falling, so a search follows one such path to its end and then leaves the others with the same limit alone.
const SHARE: f64 = 0.8;

/// A series is taken to cancel a value if they differ by less than this part of it.
const AGREEMENT: f64 = 1e-6;

/// The highest power of p by which a term is taken to fall in a round.
const HIGHEST_POWER: i32 = 16;

/// A value, and the geometric series that leads on from it.
#[derive(Clone, Copy, Debug)]
pub struct Trend {
    /// The least power of p in the ratio of the series that keeps a positive value from turning negative.
    power: i32,
    /// See [`Node::outlook`](super::Node::outlook).
    pub outlook: Estimate,
}

impl Trend {
    /// Before a round has passed, a value may lose its whole size.
    pub fn unknown(value: &Value) -> Self {
        let value = value.estimate();
        Self { power: 1, outlook: if value.rank() < 0 { value + value } else { Estimate::default() } }
    }

    /// The trend of a value, a round after the `start`, where each disc has `p` children. Terms that `rise` as their
    /// norms fall hide as much of the others' fall.
    fn since(start: &Mark, value: &Value, rise: Estimate, p: f64) -> Self {
        let (fall, value) = (start.value.minus(value).estimate(), value.estimate());
        let fall = if rise.rank() > 0 { fall.larger(Estimate::default()) + rise } else { fall };
        if fall.rank() <= 0 || !fall.is_finite() {
            return Self { power: 1, outlook: value };
        }
        let rest = |power| -> Estimate { fall * (p.powi(power) - 1.0).recip().into() };
        let exceeds =
            |power, part: f64| value.rank() > 0 && rest(power).rank() > (value * part.into()).rank();
        let power =
            (1..HIGHEST_POWER).find(|&power| !exceeds(power, 1.0 + AGREEMENT)).unwrap_or(HIGHEST_POWER);
        // Squares of norms fall by p² in every round, but look like less in one where some of them settle.
        let steady = power.max(start.trend.power);
        let vanishes = power > start.trend.power || exceeds(steady, 1.0 - AGREEMENT);
        Self {
            power,
            outlook: if vanishes { Estimate::default() } else { value - rest(steady) * SHARE.into() },
        }
    }
}

/// A node at which some coordinate was about to shrink.
struct Mark {
    depth: u32,
    value: Value,
    trend: Trend,
    /// How far its highest child was above it, or zero.
    rise: Estimate,
}

/// For each coordinate, where a path last shrank it. Siblings share one.
#[derive(Clone)]
pub struct Trail(Arc<[Option<Arc<Mark>>]>);

impl Trail {
    pub fn new(dimension: usize) -> Self {
        Self(vec![None; dimension].into())
    }

    /// The trail of the children along some coordinates of a node with this depth, value and trend.
    pub fn extended(
        &self,
        coordinates: &[usize],
        depth: u32,
        value: &Value,
        trend: Trend,
        children: &mut dyn Iterator<Item = &Value>,
    ) -> Self {
        let own = value.estimate();
        let rises =
            children.map(|child| child.estimate() - own).filter(|rise| rise.is_finite() && rise.rank() > 0);
        let rise = rises.max_by_key(|rise| rise.rank()).unwrap_or_default();
        let mark = Some(Arc::new(Mark { depth, value: value.clone(), trend, rise }));
        let marks = self.0.iter().enumerate();
        Self(marks.map(|(i, old)| if coordinates.contains(&i) { &mark } else { old }.clone()).collect())
    }

    /// The trend of a child's value, if the round is to take in these coordinates and each disc has `p` children.
    pub fn trends(&self, round: &[usize], p: u64) -> impl Fn(&Value) -> Trend {
        let marks = round.iter().map(|&i| self.0[i].as_deref());
        let rise =
            marks.clone().flatten().map(|mark| mark.rise).max_by_key(|rise| rise.rank()).unwrap_or_default();
        let start = marks.min_by_key(|mark| mark.map(|mark| mark.depth)).flatten();
        move |value| match start {
            Some(start) => Trend::since(start, value, rise, p.max(2) as f64),
            None => Trend::unknown(value),
        }
    }
}
