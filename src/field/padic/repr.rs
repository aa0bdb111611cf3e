//! How a p-adic number is stored, and the conversions between its forms.

use std::borrow::Cow;

use super::newton;
use crate::arith::{BigModulus, Natural, Rational, Ring, Truncated, UnsignedAbs, WordRing};
use crate::error::Result;
use crate::field::{LocalField, Qp};

/// No prime is so long that this many digits are past the limit of precision.
const ALWAYS_ALLOWED: u64 = 1024;

#[derive(Clone)]
pub enum Repr {
    Exact(Box<Rational>),
    /// `O(p^n)`.
    Unknown(i64),
    Word(Word),
    /// Never a number that `Word` can hold.
    Long(Box<Long>),
}

/// `p^order · (unit + O(p^digits))`, with the unit in the field's word ring. Its digits past `digits` are
/// arbitrary, so arithmetic never divides to clear them.
#[derive(Clone, Copy)]
pub struct Word {
    pub order: i64,
    pub digits: u32,
    pub unit: u64,
}

/// `p^order · (unit + O(p^digits))`. Results share the `modulus`, which is `p^digits`, with their operands.
#[derive(Clone)]
pub struct Long {
    pub order: i64,
    pub digits: u32,
    pub unit: Natural,
    pub modulus: BigModulus,
}

impl Word {
    #[inline]
    pub fn precision(&self) -> i64 {
        self.order + i64::from(self.digits)
    }

    /// The number that results if `unit` may be any element of the ring.
    #[inline(always)]
    pub fn normalise(self, ring: &WordRing) -> Repr {
        if ring.is_unit(&self.unit) {
            return Repr::Word(self);
        }
        let zeros = ring.order(&self.unit);
        if zeros >= self.digits {
            return Repr::Unknown(self.precision());
        }
        let (order, digits) = (self.order + i64::from(zeros), self.digits - zeros);
        Repr::Word(Self { order, digits, unit: ring.shift_down(&self.unit, zeros) })
    }
}

impl Long {
    pub fn with_unit(&self, unit: Natural) -> Self {
        Self { unit, modulus: self.modulus.clone(), ..*self }
    }

    pub fn precision(&self) -> i64 {
        self.order + i64::from(self.digits)
    }

    /// The same number in the form that its length calls for.
    pub fn pack(self, field: &Qp) -> Repr {
        let Self { order, digits, .. } = self;
        match word_ring(field, digits) {
            Some(ring) => Repr::Word(Word { order, digits, unit: ring.modulus().big(&self.unit.into()) }),
            None => Repr::Long(Box::new(self)),
        }
    }

    /// The number that results if `unit` may be anything below the modulus.
    pub fn normalise(mut self, field: &Qp) -> Repr {
        // One remainder settles the usual case, several times sooner than counting factors does.
        if !(&self.unit % field.prime().get()).is_zero() {
            return self.pack(field);
        }
        match self.unit.remove(field.prime().get()) {
            None => Repr::Unknown(self.precision()),
            Some(zeros) => {
                let (order, digits) = (self.order + zeros as i64, self.digits - zeros as u32);
                Self { order, digits, unit: self.unit, modulus: modulus(field, digits) }.pack(field)
            }
        }
    }
}

impl Repr {
    pub fn exact(x: Rational) -> Self {
        Self::Exact(Box::new(x))
    }

    /// The first `digits ≥ 1` digits of `x`, whose order is `order`.
    pub fn leading(field: &Qp, x: &Rational, order: i64, digits: u32) -> Self {
        let x = field.shift(x, -order);
        if let Some(ring) = word_ring(field, digits) {
            return Self::Word(Word { order, digits, unit: ring.reduce(&x).expect("a unit is integral") });
        }
        let modulus = modulus(field, digits);
        let mut unit = modulus.big(x.numerator());
        if !x.is_integer() {
            let denominator = modulus.natural(x.denominator().clone());
            unit = modulus.mul(&unit, &newton::long_inverse(field, &modulus, digits, &denominator));
        }
        Self::Long(Box::new(Long { order, digits, unit, modulus }))
    }

    /// `x + O(p^precision)`.
    pub fn approximate(field: &Qp, x: &Rational, precision: i64) -> Result<Self> {
        check_exponent(field, precision)?;
        let Some(order) = field.order(x).filter(|&order| order < precision) else {
            return Ok(Self::Unknown(precision));
        };
        check_exponent(field, order)?;
        Ok(Self::leading(field, x, order, (precision - order) as u32))
    }

    /// The order and the number of known digits from there, unless the number is exact.
    pub fn span(&self) -> Option<(i64, u32)> {
        match self {
            Self::Exact(_) => None,
            Self::Unknown(precision) => Some((*precision, 0)),
            Self::Word(x) => Some((x.order, x.digits)),
            Self::Long(x) => Some((x.order, x.digits)),
        }
    }

    pub fn precision(&self) -> Option<i64> {
        self.span().map(|(order, digits)| order + i64::from(digits))
    }

    /// The known digits in big integers, if the number is inexact and has any.
    pub fn to_long(&self, field: &Qp) -> Option<Cow<'_, Long>> {
        match *self {
            Self::Word(Word { order, digits, unit }) => {
                let modulus = modulus(field, digits);
                let unit = modulus.natural(field.word()?.lift(&unit).numerator().unsigned_abs());
                Some(Cow::Owned(Long { order, digits, unit, modulus }))
            }
            Self::Long(ref x) => Some(Cow::Borrowed(x)),
            _ => None,
        }
    }

    /// The same number, forgetting the digits from `p^precision` on.
    pub fn truncate(&self, field: &Qp, precision: i64) -> Result<Cow<'_, Self>> {
        if self.precision().is_some_and(|known| known <= precision) {
            return Ok(Cow::Borrowed(self));
        }
        check_exponent(field, precision)?;
        Ok(Cow::Owned(match self {
            Self::Exact(x) => Self::approximate(field, x, precision)?,
            Self::Word(x) if x.order < precision => {
                Self::Word(Word { digits: (precision - x.order) as u32, ..*x })
            }
            Self::Long(x) if x.order < precision => {
                let digits = (precision - x.order) as u32;
                let modulus = modulus(field, digits);
                Long { order: x.order, digits, unit: modulus.natural(x.unit.clone()), modulus }.pack(field)
            }
            _ => Self::Unknown(precision),
        }))
    }
}

/// The field's word ring, if it holds `digits` digits.
#[inline]
pub fn word_ring(field: &Qp, digits: u32) -> Option<&WordRing> {
    field.word().filter(|ring| digits <= ring.digits())
}

pub fn modulus(field: &Qp, digits: u32) -> BigModulus {
    BigModulus::new(field.prime().power(digits))
}

/// Every order and precision passes this, so any number can be written out and no exponent overflows.
#[inline]
pub fn check_exponent(field: &Qp, exponent: i64) -> Result<()> {
    if exponent.unsigned_abs() <= ALWAYS_ALLOWED { Ok(()) } else { field.check_digits(exponent as f64) }
}

/// Whether [`check_span`] is sure to pass for a word with this order.
#[inline]
pub fn is_modest(order: i64) -> bool {
    order.unsigned_abs() <= ALWAYS_ALLOWED - u64::from(u64::BITS)
}

pub fn check_span(field: &Qp, order: i64, digits: u32) -> Result<()> {
    check_exponent(field, order)?;
    check_exponent(field, order + i64::from(digits))
}
