//! Functions of estimates, with errors rounded outwards.
//!
//! The platform's `exp` and `ln` are taken to be right to within two units in the last place.

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use super::estimate::{EPSILON, MOST_SCALE, Origin, SCALE_BITS};
use super::{Estimate, Real};
use crate::arith::Rational;
use crate::objective::formula::{Fold, Function};

/// The logarithm of one unit of scale.
const LN_SCALE: f64 = SCALE_BITS as f64 * LN_2;

impl Estimate {
    /// `1/self`, with `1/0 = ∞`.
    pub(super) fn recip(self) -> Self {
        let x = self.normalised();
        if x.error == 0.0 && (x.mid == 0.0 || !x.mid.is_finite()) {
            return (x.mid + 0.0).recip().into();
        }
        if x.certain_sign().is_none() {
            return Self::UNKNOWN;
        }
        let mid = x.mid.recip();
        let relative = (x.error / (x.mid.abs() - x.error) + EPSILON) * (1.0 + 4.0 * EPSILON);
        Self { mid, error: mid.abs() * relative, scale: -x.scale, ..x }.normalised()
    }

    fn exp(self) -> Self {
        let (x, error) = (self.to_f64(), self.uncertainty().to_f64());
        let scale = (x / LN_SCALE).round();
        if !self.mid.is_finite() {
            return self.mid.exp().into();
        }
        if (self + self.uncertainty()).to_f64() < -f64::from(MOST_SCALE) * LN_SCALE {
            return Self { mid: 0.0, error: 2.0, scale: -MOST_SCALE, origin: Origin::Float };
        }
        if scale.abs() > f64::from(MOST_SCALE) || error > 1.0 {
            return Self::UNKNOWN;
        }
        let mid = (x - scale * LN_SCALE).exp();
        let relative = 2.0 * (error + (x.abs() + 2.0) * EPSILON);
        Self { mid, error: mid * relative, scale: scale as i32, origin: Origin::Float }.normalised()
    }

    fn ln(self) -> Self {
        match self.certain_sign() {
            Some(Ordering::Greater) if self.mid.is_finite() => {
                let (own, scaled) = (self.mid.ln(), f64::from(self.scale) * LN_SCALE);
                let carried = 2.0 * self.error / (self.mid - self.error);
                let error = carried + 4.0 * EPSILON * (own.abs() + scaled.abs());
                Self { mid: own + scaled, error, scale: 0, origin: Origin::Float }.normalised()
            }
            None if !self.mid.is_nan() => Self::UNKNOWN,
            _ => self.mid.ln().into(),
        }
    }

    /// `max(x, 0) + ln(1 + y)` with `y = e^-|x|`, which neither overflows nor cancels.
    fn softplus(self) -> Self {
        let y = Self { mid: -self.mid.abs(), ..self }.exp();
        let rest = match y.scale {
            0 => Self { mid: y.mid.ln_1p(), error: y.error + 4.0 * EPSILON * y.mid, ..y },
            _ => Self { error: y.error + EPSILON * y.mid, ..y },
        };
        self.larger(Self::default()) + rest
    }

    pub(crate) fn larger(self, other: Self) -> Self {
        match self.compare(other) {
            Some(Ordering::Less) => other,
            Some(_) => self,
            None if self.mid.is_nan() || other.mid.is_nan() => f64::NAN.into(),
            None => {
                let (a, b) = self.aligned(other);
                Self {
                    mid: a.mid.max(b.mid),
                    error: a.error.max(b.error),
                    scale: a.scale,
                    origin: a.origin.max(b.origin),
                }
            }
        }
    }

    pub(crate) fn powi(self, exponent: i64) -> Self {
        let k = exponent.unsigned_abs();
        let Some(top) = k.checked_ilog2() else { return 1.0.into() };
        let step =
            |power: Self, bit: u32| if k >> bit & 1 == 1 { power * power * self } else { power * power };
        let power = (0..top).rev().fold(self, step);
        if exponent < 0 { power.recip() } else { power }
    }
}

impl Real for Estimate {
    fn rational(x: &Rational) -> Self {
        x.into()
    }

    fn infinite(sign: f64) -> Self {
        (sign * f64::INFINITY).into()
    }

    #[inline]
    fn fold(&self, fold: Fold, other: &Self) -> Self {
        match fold {
            Fold::Sum => *self + *other,
            Fold::Product => *self * *other,
            Fold::Max => self.larger(*other),
            Fold::Min => -(-*self).larger(-*other),
        }
    }

    fn pow(&self, exponent: &Rational) -> Self {
        exponent.to_i64().map_or_else(|| (self.ln() * exponent.into()).exp(), |k| self.powi(k))
    }

    fn apply(&self, function: Function) -> Self {
        match function {
            Function::Exp => self.exp(),
            Function::Log => self.ln(),
            Function::Sigmoid => (-(-*self).softplus()).exp(),
            Function::Softplus => self.softplus(),
            // No objective has the others.
            _ => Self::UNKNOWN,
        }
    }

    fn sign(&self) -> Option<Ordering> {
        self.certain_sign()
    }
}
