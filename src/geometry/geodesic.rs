//! Shortest paths between polydiscs.

use std::cmp::Ordering;

use super::metric::{Metric, fraction};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp, Valuation};
use crate::objective::{Real, Value};
use crate::space::{Disc, Polydisc};

/// A path between two polydiscs that is shortest in both metrics.
///
/// In one dimension it is the only one. In several it moves one coordinate at a time: each in turn, from the
/// first, grows to the join of the two ends, and then each in turn, from the last, shrinks. So the path back
/// passes through the same polydiscs.
///
/// ```
/// use polydisc::{Geodesic, Metric, Polydisc, Qp};
///
/// let q2 = Qp::new(2)?;
/// let path = Geodesic::new(&Polydisc::new(&q2, [0], [3])?, &Polydisc::new(&q2, [1], [2])?)?;
/// assert_eq!(path.length(Metric::Valuative), 5.into());
/// assert_eq!(path.at(Metric::Valuative, 4)?.to_string(), "1 + O(2^1)");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Geodesic<K: LocalField = Qp> {
    start: Polydisc<K>,
    legs: Vec<Leg<K>>,
}

/// A stretch of a [`Geodesic`] along which one coordinate grows or shrinks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leg<K: LocalField = Qp> {
    start: Polydisc<K>,
    end: Polydisc<K>,
    coordinate: usize,
}

impl<K: LocalField> Geodesic<K> {
    /// The path from `start` to `end`.
    ///
    /// # Errors
    /// If they differ in field or dimension.
    pub fn new(start: &Polydisc<K>, end: &Polydisc<K>) -> Result<Self> {
        let join = start.join(end)?;
        let moves = join.discs().iter().enumerate().chain(end.discs().iter().enumerate().rev());
        let mut legs = Vec::<Leg<K>>::new();
        for (coordinate, disc) in moves {
            let here = legs.last().map_or(start, Leg::end);
            if here.discs()[coordinate] != *disc {
                let end = here.with_disc(coordinate, disc.clone());
                legs.push(Leg { start: here.clone(), end, coordinate });
            }
        }
        Ok(Self { start: start.clone(), legs })
    }

    /// The legs in order. There are none between equal polydiscs.
    pub fn legs(&self) -> &[Leg<K>] {
        &self.legs
    }

    /// The distance between the ends.
    pub fn length(&self, metric: Metric) -> Value {
        self.legs.iter().fold(Value::zero(), |sum, leg| sum.plus(&leg.length(metric)))
    }

    /// The polydisc at this distance from the start. Digits that are irrational are rounded to a float.
    ///
    /// # Errors
    /// If the distance is negative, infinite or past the end, or would leave a point in the valuative metric.
    pub fn at(&self, metric: Metric, distance: impl Into<Value>) -> Result<Polydisc<K>> {
        let distance: Value = distance.into();
        let outside = || {
            let length = self.length(metric);
            Error::Invalid(format!("the distance must be finite and from 0 to {length}, not {distance}"))
        };
        fraction(&distance).filter(|distance| !distance.is_negative()).ok_or_else(outside)?;
        let (mut here, mut left) = (&self.start, distance.clone());
        let mut legs = self.legs.iter();
        while left.sign() == Some(Ordering::Greater) {
            let leg = legs.next().ok_or_else(outside)?;
            let beyond = left.minus(&leg.length(metric));
            if beyond.sign() == Some(Ordering::Less) {
                return leg.within(metric, &left);
            }
            (here, left) = (&leg.end, beyond);
        }
        Ok(here.clone())
    }
}

impl<K: LocalField> Leg<K> {
    /// The first polydisc.
    pub fn start(&self) -> &Polydisc<K> {
        &self.start
    }

    /// The last polydisc.
    pub fn end(&self) -> &Polydisc<K> {
        &self.end
    }

    /// The coordinate that moves.
    pub fn coordinate(&self) -> usize {
        self.coordinate
    }

    /// Whether the coordinate grows.
    pub fn grows(&self) -> bool {
        self.digits(&self.end) < self.digits(&self.start)
    }

    /// The distance between the ends.
    pub fn length(&self, metric: Metric) -> Value {
        let (outer, inner) = self.nested();
        metric.between(outer.field(), self.digits(outer), self.digits(inner))
    }

    /// The larger end and the smaller.
    pub(super) fn nested(&self) -> (&Polydisc<K>, &Polydisc<K>) {
        if self.grows() { (&self.end, &self.start) } else { (&self.start, &self.end) }
    }

    pub(super) fn digits<'a>(&self, polydisc: &'a Polydisc<K>) -> &'a Valuation {
        polydisc.discs()[self.coordinate].digits()
    }

    /// The polydisc of this leg whose moving coordinate has these digits.
    pub(super) fn with_digits(&self, digits: Valuation) -> Result<Polydisc<K>> {
        let (_, inner) = self.nested();
        let disc = Disc::new(inner.field(), inner.discs()[self.coordinate].centre(), digits)?;
        Ok(inner.with_disc(self.coordinate, disc))
    }

    fn within(&self, metric: Metric, distance: &Value) -> Result<Polydisc<K>> {
        let (field, (outer, inner)) = (self.start.field(), self.nested());
        let start = metric.height(field, self.digits(&self.start));
        let height = fraction(&if self.grows() { start.plus(distance) } else { start.minus(distance) });
        let height = height.ok_or_else(|| {
            Error::Undefined("a polydisc at a finite valuative distance from a point".into())
        })?;
        let digits = metric.digits(field, &height);
        self.with_digits((&digits).clamp(self.digits(outer), self.digits(inner)).clone())
    }
}
