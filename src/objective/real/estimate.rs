//! Floats with a wide exponent and a known error.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use crate::arith::Rational;

/// The bits in one unit of `scale`.
pub(super) const SCALE_BITS: i32 = 512;
const UP: f64 = power_of_two(SCALE_BITS);
const DOWN: f64 = power_of_two(-SCALE_BITS);
const LARGE: f64 = power_of_two(SCALE_BITS / 2);
const SMALL: f64 = power_of_two(-SCALE_BITS / 2);
/// Covers what underflow can lose while a mantissa moves to a larger scale.
const TINY: f64 = power_of_two(-700);
/// Twice the error of one rounding.
pub(super) const EPSILON: f64 = f64::EPSILON;
/// Covers the roundings in working out an error.
const SLACK: f64 = 1.0 + 4.0 * EPSILON;
pub(super) const MOST_SCALE: i32 = 1 << 28;

const fn power_of_two(k: i32) -> f64 {
    f64::from_bits(((1023 + k) as u64) << 52)
}

/// A real number to about 16 digits, with a bound on its error and an exponent that does not underflow.
///
/// Searches compare estimates, and turn to exact [`Value`](crate::Value)s only when those cannot tell.
///
/// ```
/// use polydisc::{Estimate, Rational};
///
/// let tiny = Estimate::from(&Rational::from(2).pow(2000).recip().unwrap());
/// let (zero, one) = (Estimate::from(0.0), Estimate::from(1.0));
/// assert_eq!(tiny.compare(zero), Some(std::cmp::Ordering::Greater));
/// assert_eq!((one + tiny).compare(one), None);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// The number is within `error` of `mid`, in units of `2^(SCALE_BITS·scale)`.
    pub(super) mid: f64,
    pub(super) error: f64,
    pub(super) scale: i32,
    pub(super) origin: Origin,
}

/// As wide as the scale, since padding in an estimate makes copying it several times slower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub(super) enum Origin {
    #[default]
    Fraction,
    /// No exact value stands behind the estimate, so a tie cannot be broken.
    Float,
}

impl Estimate {
    /// Could be any real.
    pub(super) const UNKNOWN: Self =
        Self { mid: 0.0, error: f64::INFINITY, scale: 0, origin: Origin::Fraction };

    /// The order of the two numbers, or `None` if the errors hide it.
    #[inline(always)]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let (a, b) = self.aligned(other);
        let (gap, error) = (a.mid - b.mid, (a.error + b.error) * SLACK);
        if gap.abs() > error {
            return Some(if gap < 0.0 { Ordering::Less } else { Ordering::Greater });
        }
        (a.mid == b.mid && error == 0.0).then_some(Ordering::Equal)
    }

    #[inline]
    pub(super) fn certain_sign(self) -> Option<Ordering> {
        self.mid.partial_cmp(&0.0).filter(|_| self.mid.abs() > self.error || self.error == 0.0)
    }

    /// The nearest float, which may be zero or infinite.
    pub fn to_f64(self) -> f64 {
        let factor = if self.scale < 0 { DOWN } else { UP };
        (0..self.scale.unsigned_abs().min(4)).fold(self.mid, |x, _| x * factor)
    }

    /// An integer that rises with the number, to 11 digits. Rounding errors seldom show in it, so it suits a
    /// priority queue in which equal numbers should tie.
    #[inline]
    pub fn rank(self) -> i64 {
        const DROPPED: u32 = 16;
        const KEPT: u32 = f64::MANTISSA_DIGITS - 1 - DROPPED;
        if self.mid.abs() <= self.error || self.mid.is_nan() {
            return if self.error.is_finite() { 0 } else { -i64::MAX };
        }
        let rounded = (self.mid.abs().to_bits() + (1 << (DROPPED - 1))) >> DROPPED;
        let exponent = i64::from(self.scale.clamp(-100_000, 100_000) * SCALE_BITS) + (1 << 26);
        let size = if self.mid.is_infinite() { i64::MAX } else { (exponent << KEPT) + rounded as i64 };
        if self.mid < 0.0 { -size } else { size }
    }

    /// Whether this says where the number is, even if that is ±∞.
    #[inline]
    pub(crate) fn is_informative(self) -> bool {
        self.error.is_finite() && !self.mid.is_nan()
    }

    #[inline]
    pub(crate) fn is_finite(self) -> bool {
        self.error.is_finite() && self.mid.is_finite()
    }

    pub(crate) fn is_float(self) -> bool {
        self.origin == Origin::Float
    }

    /// The bound on the error, as a number of its own.
    pub(crate) fn uncertainty(self) -> Self {
        Self { mid: self.error, error: 0.0, ..self }.normalised()
    }

    /// A number with no error that is not above this one.
    pub(crate) fn rounded_down(self) -> Self {
        let mid = if self.error == 0.0 { self.mid } else { (self.mid - self.error).next_down() };
        Self { mid: if mid.is_nan() { f64::NEG_INFINITY } else { mid }, error: 0.0, ..self }.normalised()
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.mid == 0.0 && self.error == 0.0
    }

    /// Keeps the mantissa far from underflow and overflow.
    #[inline]
    pub(super) fn normalised(self) -> Self {
        if (SMALL..LARGE).contains(&(self.mid.abs() + self.error)) { self } else { self.rescaled() }
    }

    #[cold]
    fn rescaled(mut self) -> Self {
        loop {
            let size = self.mid.abs() + self.error;
            let (factor, step) = match size {
                _ if self.mid.is_infinite() => return Self { error: 0.0, scale: 0, ..self },
                _ if size == 0.0 || !size.is_finite() => return Self { scale: 0, ..self },
                _ if self.scale > MOST_SCALE => return Self::UNKNOWN,
                _ if self.scale < -MOST_SCALE => {
                    return Self { mid: 0.0, error: 1.0, scale: -MOST_SCALE, ..self };
                }
                ..SMALL => (UP, -1),
                LARGE.. => (DOWN, 1),
                _ => return self,
            };
            (self.mid, self.error, self.scale) = (self.mid * factor, self.error * factor, self.scale + step);
        }
    }

    /// The two numbers on one scale. This calls nothing, so that sums stay in registers.
    #[inline(always)]
    pub(super) fn aligned(self, other: Self) -> (Self, Self) {
        if self.scale == other.scale {
            return (self, other);
        }
        let scale = if other.is_zero() || self.scale > other.scale && !self.is_zero() {
            self.scale
        } else {
            other.scale
        };
        (self.on_scale(scale), other.on_scale(scale))
    }

    #[inline(always)]
    fn on_scale(self, scale: i32) -> Self {
        if self.scale == scale || self.is_zero() || !self.is_finite() {
            return Self { scale, ..self };
        }
        let factor = if scale - self.scale == 1 { DOWN } else { 0.0 };
        Self { mid: self.mid * factor, error: self.error * factor + TINY, scale, ..self }
    }

    /// The result `mid` of one rounded operation on two numbers, whose own errors account for `carried`.
    #[inline(always)]
    fn rounded(mid: f64, carried: f64, scale: i32, a: Self, b: Self) -> Self {
        let error = if mid.is_infinite() { 0.0 } else { (carried + mid.abs() * EPSILON) * SLACK };
        Self { mid, error, scale, origin: if a.origin == Origin::Float { a.origin } else { b.origin } }
    }
}

impl From<f64> for Estimate {
    fn from(mid: f64) -> Self {
        Self { mid, error: 0.0, scale: 0, origin: Origin::Fraction }.normalised()
    }
}

impl From<&Rational> for Estimate {
    fn from(x: &Rational) -> Self {
        if let (Ok(above), Ok(below)) = (i32::try_from(x.numerator()), u32::try_from(x.denominator())) {
            let mid = f64::from(above) / f64::from(below);
            return Self {
                mid,
                error: if below == 1 { 0.0 } else { mid.abs() * EPSILON },
                ..Self::default()
            };
        }
        let above = from_words(x.numerator().as_sign_words().1);
        let size = above * from_words(x.denominator().as_words()).recip();
        if x.is_negative() { -size } else { size }
    }
}

/// The top two words decide the estimate.
fn from_words(words: &[u64]) -> Estimate {
    let dropped = words.len().saturating_sub(2) as i32 * 64;
    let top = words.iter().rev().take(2).fold(0.0, |high, &word| high * power_of_two(64) + word as f64);
    let mid = top * power_of_two(dropped % SCALE_BITS);
    Estimate { mid, error: 2.0 * EPSILON * mid, scale: dropped / SCALE_BITS, origin: Origin::Fraction }
        .normalised()
}

impl Add for Estimate {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (a, b) = self.aligned(other);
        Self::rounded(a.mid + b.mid, a.error + b.error, a.scale, a, b)
    }
}

impl Neg for Estimate {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { mid: -self.mid, ..self }
    }
}

impl Sub for Estimate {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Estimate {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.normalised(), other.normalised());
        let carried = a.mid.abs() * b.error + (b.mid.abs() + b.error) * a.error;
        if !carried.is_finite() {
            // An infinity is involved, and only the signs matter.
            return match (a.certain_sign(), b.certain_sign()) {
                _ if a.mid.is_nan() || b.mid.is_nan() => f64::NAN.into(),
                (Some(Ordering::Equal), _) | (_, Some(Ordering::Equal)) => Self::default(),
                (Some(_), Some(_)) => (a.mid * b.mid).into(),
                _ => Self::UNKNOWN,
            };
        }
        Self::rounded(a.mid * b.mid, carried, a.scale + b.scale, a, b).normalised()
    }
}
