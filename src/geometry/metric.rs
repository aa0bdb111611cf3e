//! The two ways to measure the tree of discs.

use crate::arith::{BitTest, Rational};
use crate::error::Result;
use crate::field::{LocalField, Valuation};
use crate::objective::{Real, Value, absolute};
use crate::space::{Disc, Polydisc};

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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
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
        let pairs = a.discs().iter().zip(b.discs());
        Ok(pairs.fold(Value::zero(), |sum, (a, b)| sum.plus(&self.between_discs(field, a, b))))
    }

    pub(super) fn between_discs<K: LocalField>(self, field: &K, a: &Disc<K>, b: &Disc<K>) -> Value {
        let join = a.join_digits(field, b);
        self.between(field, &join, a.digits()).plus(&self.between(field, &join, b.digits()))
    }

    /// The length of the path from a disc to one inside it.
    pub(super) fn between(self, field: &impl LocalField, outer: &Valuation, inner: &Valuation) -> Value {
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

    /// A finite `ρ` as a fraction, to about 16 digits if it is irrational.
    pub(super) fn rational_height(self, field: &impl LocalField, digits: &Valuation) -> Rational {
        fraction(&self.height(field, digits)).expect("the height is finite")
    }

    /// The digits of the disc with this `ρ`, as a float if they are irrational.
    pub(super) fn digits(self, field: &impl LocalField, height: &Rational) -> Valuation {
        if self == Self::Valuative {
            return (-height).into();
        }
        let p = field.prime();
        let Some(order) = p.rational_order(height).filter(|_| !height.is_negative()) else {
            return Valuation::INFINITE;
        };
        if p.rational_power(order) == *height {
            return (-order).into();
        }
        Valuation::try_from(-log2(height) / log2(&p.rational_power(1))).expect("the logarithm is finite")
    }
}

/// The logarithm of a positive fraction to full precision, even outside the range of floats.
fn log2(x: &Rational) -> f64 {
    let (above, below) = (x.numerator().bit_len() as u32, x.denominator().bit_len() as u32);
    let scaled = x * Rational::from(2).pow(below) / Rational::from(2).pow(above);
    scaled.to_f64().log2() + (f64::from(above) - f64::from(below))
}

/// The value if it is exact, the middle of its range if it is a float, and `None` if it is not finite.
pub(super) fn fraction(value: &Value) -> Option<Rational> {
    value.exact().cloned().or_else(|| value.estimate().midpoint())
}
