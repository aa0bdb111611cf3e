//! The value of an objective.

use std::cmp::Ordering;
use std::f64::consts::LOG10_2;
use std::fmt;

use super::estimate::{Origin, SCALE_BITS};
use super::{Estimate, Real};
use crate::arith::{Natural, NthRoot, Rational, UnsignedAbs};
use crate::objective::formula::{Fold, Function};

/// A power with more bits than this is estimated, not written out.
const MOST_BITS: u64 = 1 << 26;

/// The value of an objective: an exact fraction where it is rational, and else a float with a known error.
///
/// Fractions compare exactly, however close or small they are. Floats compare by their midpoints.
///
/// ```
/// use polydisc::{Rational, Value};
///
/// let tiny = Rational::from(3).pow(150).recip().unwrap();
/// assert!(Value::from(tiny + 1) > Value::from(1));
/// assert_eq!(Value::from(0.25).exact(), None);
/// assert_eq!(Value::from(Rational::ONE / 4).to_string(), "1/4");
/// ```
#[derive(Clone)]
pub struct Value(Repr);

#[derive(Clone)]
enum Repr {
    Exact(Rational),
    Float(Estimate),
}

impl Value {
    /// The fraction, if the value is exact.
    pub fn exact(&self) -> Option<&Rational> {
        if let Repr::Exact(x) = &self.0 { Some(x) } else { None }
    }

    /// The value to about 16 digits, however large or small it is.
    pub fn estimate(&self) -> Estimate {
        match &self.0 {
            Repr::Exact(x) => x.into(),
            Repr::Float(x) => *x,
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.exact().map_or_else(|| self.estimate().to_f64(), Rational::to_f64)
    }

    /// A value with no error that is not above this one.
    pub(crate) fn rounded_down(self) -> Self {
        if let Repr::Float(x) = self.0 { x.rounded_down().into() } else { self }
    }

    pub(crate) fn rounded_up(self) -> Self {
        if let Repr::Float(x) = self.0 { (-(-x).rounded_down()).into() } else { self }
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    /// How far this is above a lower bound, rounded up.
    pub(crate) fn gap_to(&self, bound: Option<&Self>) -> Self {
        match bound {
            Some(bound) if self <= bound => Self::zero(),
            Some(bound) => self.minus(bound).rounded_up(),
            None => Self::infinite(1.0),
        }
    }
}

impl<T: Into<Rational>> From<T> for Value {
    fn from(x: T) -> Self {
        Self(Repr::Exact(x.into()))
    }
}

impl From<f64> for Value {
    fn from(x: f64) -> Self {
        Estimate::from(x).into()
    }
}

impl From<Estimate> for Value {
    fn from(x: Estimate) -> Self {
        Self(Repr::Float(Estimate { origin: Origin::Float, ..x }))
    }
}

impl Real for Value {
    fn rational(x: &Rational) -> Self {
        x.into()
    }

    fn infinite(sign: f64) -> Self {
        Estimate::infinite(sign).into()
    }

    fn fold(&self, fold: Fold, other: &Self) -> Self {
        match (fold, self.exact().zip(other.exact())) {
            (Fold::Sum, Some((a, b))) => (a + b).into(),
            (Fold::Product, Some((a, b))) => (a * b).into(),
            (Fold::Max, Some((a, b))) => a.max(b).into(),
            (Fold::Min, Some((a, b))) => a.min(b).into(),
            (Fold::Product, None)
                if is_zero_times_infinity(self, other) || is_zero_times_infinity(other, self) =>
            {
                Self::zero()
            }
            (_, None) => match (fold, self.estimate().compare(other.estimate())) {
                // A clear winner stays as exact as it was.
                (Fold::Max, Some(Ordering::Greater)) | (Fold::Min, Some(Ordering::Less)) => self.clone(),
                (Fold::Max | Fold::Min, Some(_)) => other.clone(),
                _ => self.estimate().fold(fold, &other.estimate()).into(),
            },
        }
    }

    fn pow(&self, exponent: &Rational) -> Self {
        let exact = self.exact().and_then(|base| exact_power(base, exponent));
        exact.map_or_else(|| self.estimate().pow(exponent).into(), Self::from)
    }

    fn apply(&self, function: Function) -> Self {
        match (function, self.exact().and_then(Rational::to_i64)) {
            (Function::Exp, Some(0)) => 1.into(),
            (Function::Log, Some(1)) => 0.into(),
            (Function::Sigmoid, Some(0)) => (Rational::ONE / 2).into(),
            _ => self.estimate().apply(function).into(),
        }
    }

    fn sign(&self) -> Option<Ordering> {
        self.estimate().sign()
    }
}

fn is_zero_times_infinity(a: &Value, b: &Value) -> bool {
    a.exact().is_some_and(Rational::is_zero) && b.estimate().mid.is_infinite()
}

/// `base^exponent`, if that is a fraction of a reasonable size.
fn exact_power(base: &Rational, exponent: &Rational) -> Option<Rational> {
    let k = u32::try_from(exponent.numerator().unsigned_abs()).ok()?;
    let mut base = if exponent.is_negative() { base.recip()? } else { base.clone() };
    if !exponent.is_integer() {
        let n = usize::try_from(exponent.denominator()).ok()?;
        let root = |x: &Natural| Some(NthRoot::nth_root(x, n)).filter(|root| root.pow(n) == *x);
        base = Rational::fraction(root(base.numerator().as_ubig()?)?.into(), root(base.denominator())?);
    }
    ((base.bits() as u64 - 1).saturating_mul(k.into()) <= MOST_BITS).then(|| base.pow(k))
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (a, b) = (self.estimate(), other.estimate());
        // A float is a fraction too, and a tie with it is broken exactly.
        let fraction = |x: &Self| x.exact().cloned().or_else(|| x.estimate().midpoint());
        a.compare(b).or_else(|| match (fraction(self), fraction(other)) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => (a - b).mid.partial_cmp(&0.0),
        })
    }
}

impl Estimate {
    /// A value a little below this: far enough that estimates which tie with this one are clearly above it.
    pub(crate) fn floor(self) -> Value {
        let floor = Self { error: 8.0 * self.error, ..self }.rounded_down();
        floor.midpoint().filter(|_| !self.is_float()).map_or_else(|| floor.into(), Value::from)
    }

    /// The logarithm of the size, which a float can hold when the number itself is past its range.
    pub(crate) fn log10(self) -> f64 {
        self.mid.abs().log10() + f64::from(self.scale) * f64::from(SCALE_BITS) * LOG10_2
    }

    /// The middle of the range as a fraction, if it is finite and of a reasonable size.
    pub(crate) fn midpoint(self) -> Option<Rational> {
        let scale = exact_power(&2.into(), &(i64::from(self.scale) * i64::from(SCALE_BITS)).into())?;
        Some(Rational::from_f64(self.mid)? * scale)
    }
}

/// A fraction in full, or a float to the digits that are known.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Exact(x) => f.pad(&x.to_string()),
            Repr::Float(x) => f.pad(&x.to_string()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The digits that are known.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.certain_sign().is_none() && !self.mid.is_nan() {
            return write!(f, "0 ± {}", self.uncertainty());
        }
        let float = self.to_f64();
        let decimals = ((self.mid.abs() / self.error).log10() - 1.0).clamp(0.0, 17.0) as usize;
        if float.is_normal() || self.scale == 0 {
            let known: f64 = format!("{float:.decimals$e}").parse().unwrap_or(float);
            return write!(f, "{known:?}");
        }
        let log = self.log10();
        let decimals = decimals.min((13.0 - log.abs().log10()) as usize);
        write!(f, "{:.decimals$}e{}", self.mid.signum() * 10f64.powf(log - log.floor()), log.floor())
    }
}
