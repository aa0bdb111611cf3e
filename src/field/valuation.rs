//! Exponents of p: valuations, and the digits of a radius.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul};

use crate::arith::{BitTest, PowerOfTwo, Rational};
use crate::error::{Error, Result};

/// The exponent `v` in an absolute value or a radius `p^-v`: an exact fraction, or infinity for zero.
///
/// A larger valuation means a smaller number or disc. A float converts to the fraction that it exactly is,
/// so `Eq` and `Hash` are sound for real radii too.
///
/// ```
/// use polydisc::Valuation;
///
/// let half = Valuation::try_from(0.5)?;
/// assert_eq!(half.to_string(), "1/2");
/// assert!(half < Valuation::from(1) && Valuation::from(1) < Valuation::INFINITE);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Valuation(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Integer(i64),
    /// Never a value that `Integer` can hold.
    Other(Box<Rational>),
    Infinite,
}

impl Valuation {
    /// The valuation of zero, and the digits of a point.
    pub const INFINITE: Self = Self(Repr::Infinite);

    /// Whether this is [`INFINITE`](Self::INFINITE).
    #[inline]
    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Infinite)
    }

    /// The value, if it is an integer that fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Integer(n) = self.0 { Some(n) } else { None }
    }

    /// The value, if it is finite.
    pub fn to_rational(&self) -> Option<Rational> {
        match &self.0 {
            Repr::Integer(n) => Some((*n).into()),
            Repr::Other(x) => Some((**x).clone()),
            Repr::Infinite => None,
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Integer(n) => *n as f64,
            Repr::Other(x) => x.to_f64(),
            Repr::Infinite => f64::INFINITY,
        }
    }

    /// The value, if it is exactly a float and reads better as one than as a fraction.
    pub fn as_real(&self) -> Option<f64> {
        let Repr::Other(x) = &self.0 else { return None };
        let long = x.denominator().is_power_of_two() && x.denominator().bit_len() > 20;
        Some(x.to_f64()).filter(|&real| long && Rational::from_f64(real).as_ref() == Some(x))
    }

    /// That many steps of `1/e`, with `None` for infinitely many.
    #[inline]
    pub(crate) fn of_order(order: Option<i64>, e: u32) -> Self {
        order.map_or(Self::INFINITE, |order| {
            if e == 1 { order.into() } else { (Rational::from(order) / i64::from(e)).into() }
        })
    }

    /// The least number of steps of `1/e` that reach this, if it is finite and fits.
    pub(crate) fn steps(&self, e: u32) -> Option<i64> {
        match &self.0 {
            Repr::Integer(n) => n.checked_mul(e.into()),
            Repr::Other(x) => (&**x * i64::from(e)).ceil().to_i64(),
            Repr::Infinite => None,
        }
    }
}

impl From<i64> for Valuation {
    #[inline]
    fn from(n: i64) -> Self {
        Self(Repr::Integer(n))
    }
}

impl From<i32> for Valuation {
    #[inline]
    fn from(n: i32) -> Self {
        i64::from(n).into()
    }
}

impl From<Rational> for Valuation {
    fn from(x: Rational) -> Self {
        Self(x.to_i64().map_or_else(|| Repr::Other(Box::new(x)), Repr::Integer))
    }
}

impl TryFrom<f64> for Valuation {
    type Error = Error;

    fn try_from(x: f64) -> Result<Self> {
        if x == f64::INFINITY {
            return Ok(Self::INFINITE);
        }
        Rational::from_f64(x).map(Self::from).ok_or_else(|| Error::Undefined(format!("a valuation of {x}")))
    }
}

impl Add for &Valuation {
    type Output = Valuation;

    fn add(self, other: Self) -> Valuation {
        if let Some(sum) = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_add(b)) {
            return sum.into();
        }
        self.to_rational().zip(other.to_rational()).map_or(Valuation::INFINITE, |(a, b)| (a + b).into())
    }
}

/// The valuation of a power. The zeroth power of anything has valuation 0.
impl Mul<u32> for &Valuation {
    type Output = Valuation;

    fn mul(self, k: u32) -> Valuation {
        match self.to_i64().and_then(|n| n.checked_mul(k.into())) {
            Some(product) => product.into(),
            None if k == 0 => 0.into(),
            None => self.to_rational().map_or(Valuation::INFINITE, |x| (x * i64::from(k)).into()),
        }
    }
}

impl Ord for Valuation {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Integer(a), Repr::Integer(b)) => a.cmp(b),
            _ => (self.is_infinite(), self.to_rational()).cmp(&(other.is_infinite(), other.to_rational())),
        }
    }
}

impl PartialOrd for Valuation {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Valuation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0, self.as_real()) {
            (_, Some(real)) => real.fmt(f),
            (Repr::Integer(n), _) => n.fmt(f),
            (Repr::Other(x), _) => x.fmt(f),
            (Repr::Infinite, _) => f.pad("inf"),
        }
    }
}

impl fmt::Debug for Valuation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
