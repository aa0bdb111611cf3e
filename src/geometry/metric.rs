//! The two ways to measure the tree of discs.

use crate::error::Result;
use crate::field::{LocalField, Valuation};
use crate::objective::{Real, Value, absolute};
use crate::space::Polydisc;

/// A distance between polydiscs: `2ρ(join) - ρ(a) - ρ(b)` in each coordinate, added over the coordinates.
///
/// ```
/// use polydisc::{Metric, Polydisc, Qp};
///
/// let q2 = Qp::new(2)?;
/// let (all, even) = (Polydisc::unit(&q2, 1), Polydisc::new(&q2, [0], [1])?);
/// assert_eq!(Metric::Absolute.distance(&all, &even)?.to_string(), "1/2");
/// assert_eq!(Metric::Valuative.distance(&all, &even)?.to_string(), "1");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metric {
    /// `ρ` is the radius. Points are at a finite distance, which is `2|a - b|` between two of them.
    Absolute,
    /// `ρ` is `log_p` of the radius. A point is infinitely far from everything else.
    Valuative,
}

impl Metric {
    /// The distance, which is exact if it is finite and every `ρ` in it is rational.
    ///
    /// # Errors
    /// If the polydiscs differ in field or dimension.
    pub fn distance<K: LocalField>(self, a: &Polydisc<K>, b: &Polydisc<K>) -> Result<Value> {
        let field = a.field();
        b.check_in(field, a.dimension())?;
        Ok(a.discs().iter().zip(b.discs()).fold(Value::zero(), |sum, (a, b)| {
            let join = a.join_digits(field, b);
            sum.plus(&self.between(field, &join, a.digits())).plus(&self.between(field, &join, b.digits()))
        }))
    }

    /// The length of the path from a disc to one inside it.
    fn between(self, field: &impl LocalField, outer: &Valuation, inner: &Valuation) -> Value {
        if outer == inner {
            Value::zero()
        } else {
            self.height(field, outer).minus(&self.height(field, inner))
        }
    }

    /// The `ρ` of a disc.
    pub(super) fn height(self, field: &impl LocalField, digits: &Valuation) -> Value {
        match self {
            Self::Absolute => absolute(field.prime(), digits),
            Self::Valuative => digits.to_rational().map_or_else(|| Value::infinite(-1.0), |d| (-d).into()),
        }
    }
}
