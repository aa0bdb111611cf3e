//! Powers, square roots, exp, log and the Teichmüller lift.

use super::repr::{Long, Repr, Word, check_span, modulus, word_ring};
use super::series::Series;
use super::{Padic, newton};
use crate::arith::{Natural, Rational, Ring};
use crate::error::{Error, Result};
use crate::field::LocalField;

impl Padic {
    /// `self^exponent`. Each factor p of the exponent gains a digit, and the zeroth power is exactly 1.
    ///
    /// # Errors
    /// If the exponent is negative and this may be zero, or the result is past the limit of precision.
    pub fn pow(&self, exponent: i64) -> Result<Self> {
        match exponent {
            0 => Ok(self.with(Repr::exact(Rational::ONE))),
            1.. => self.positive_power(exponent.unsigned_abs()),
            _ => self.inverse()?.positive_power(exponent.unsigned_abs()),
        }
    }

    fn positive_power(&self, n: u64) -> Result<Self> {
        let field = &self.field;
        let Some((order, digits)) = self.repr.span() else {
            let x = self.centre();
            // The powers of 0 and ±1 repeat.
            let n = if x.bits() == 1 { 2 - n % 2 } else { n };
            field.check_digits(n as f64 * x.bits() as f64 / field.prime().log2())?;
            return Ok(self.with(Repr::exact(x.pow(n as u32))));
        };
        let (order, n) = (order.saturating_mul(n.try_into().unwrap_or(i64::MAX)), Natural::from(n));
        let gained = if digits == 0 { 0 } else { field.prime().order(&n).unwrap_or(0) as u32 };
        let digits = digits + gained;
        check_span(field, order, digits)?;
        if let (Repr::Word(x), Some(ring)) = (&self.repr, word_ring(field, digits)) {
            return Ok(self.with(Repr::Word(Word { order, digits, unit: ring.pow(&x.unit, &n) })));
        }
        let Some(x) = self.repr.to_long(field) else { return Ok(self.with(Repr::Unknown(order))) };
        let modulus = if gained == 0 { x.modulus.clone() } else { modulus(field, digits) };
        Ok(self.with(Long { order, digits, unit: modulus.pow(&x.unit, &n), modulus }.pack(field)))
    }

    /// The square root whose first digit is below p/2. At p = 2 it is the one whose digits start 1, 0, and it
    /// has one digit fewer. For `O(p^n)` the result holds whatever roots there are.
    ///
    /// ```
    /// use polydisc::{Padic, Qp};
    ///
    /// let i = Padic::new(&Qp::new(5)?, -1, 4)?.sqrt()?;
    /// assert_eq!(i.to_string(), "2 + 5 + 2*5^2 + 5^3 + O(5^4)");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is not a square, has too few digits to tell, or is exact and neither 0 nor 1.
    pub fn sqrt(&self) -> Result<Self> {
        let field = &self.field;
        let no_root = || Error::Undefined(format!("the square root of a non-square of {field}"));
        let lost = u32::from(self.is_dyadic());
        let root = match (&self.repr, field.word()) {
            (Repr::Unknown(n), _) => Repr::Unknown((n + 1).div_euclid(2)),
            (Repr::Exact(x), _) if x.is_zero() || **x == Rational::ONE => self.repr.clone(),
            (Repr::Word(x), Some(ring)) if x.order % 2 == 0 => {
                if lost == 1 && (x.digits == 1 || x.digits == 2 && x.unit % 4 == 1) {
                    return Err(Error::Imprecise(format!("whether {self} is a square")));
                }
                let unit = newton::word_sqrt(field, ring, x.digits, x.unit).ok_or_else(no_root)?;
                Repr::Word(Word { order: x.order / 2, digits: x.digits - lost, unit })
            }
            (Repr::Long(x), _) if x.order % 2 == 0 => {
                let unit = newton::long_sqrt(field, &x.modulus, x.digits, &x.unit).ok_or_else(no_root)?;
                let root = Long { order: x.order / 2, ..x.with_unit(unit) };
                let precision = root.precision() - i64::from(lost);
                root.pack(field).truncate(field, precision)?.into_owned()
            }
            (Repr::Exact(_), _) => return Err(needs_precision("the square root")),
            _ => return Err(no_root()),
        };
        Ok(self.with(root))
    }

    /// The exponential, to the same precision.
    ///
    /// # Errors
    /// Unless this is known to be a multiple of p (of 4 at p = 2), and is inexact or zero.
    pub fn exp(&self) -> Result<Self> {
        if self.is_zero() {
            return Ok(self.with(Repr::exact(Rational::ONE)));
        }
        let field = &self.field;
        let (order, known) = self.repr.span().ok_or_else(|| needs_precision("exp"))?;
        if order < 1 + i64::from(self.is_dyadic()) {
            return Err(match known {
                0 => Error::Imprecise(format!("whether exp converges at {self}")),
                _ => Error::Undefined(format!("exp of an element of {field} with valuation {order}")),
            });
        }
        let (order, digits) = (order as u32, order as u32 + known);
        if let (Repr::Word(x), Some(ring)) = (&self.repr, word_ring(field, digits)) {
            let unit = Series { field, ring, digits }.exp(x.unit, order);
            return Ok(self.with(Repr::Word(Word { order: 0, digits, unit })));
        }
        let Some(x) = self.repr.to_long(field) else { return Self::new(field, 1, order.into()) };
        let modulus = modulus(field, digits);
        let unit = Series { field, ring: &modulus, digits }.exp(&x.unit, order);
        Ok(self.with(Long { order: 0, digits, unit, modulus }.pack(field)))
    }

    /// Iwasawa's logarithm, for which `log p = 0`. With `r` known digits the result is known to `O(p^r)`.
    ///
    /// # Errors
    /// If this may be zero, or is exact and not 1.
    pub fn log(&self) -> Result<Self> {
        let field = &self.field;
        if let (&Repr::Word(Word { digits, unit, .. }), Some(ring)) = (&self.repr, field.word()) {
            let unit = Series { field, ring, digits }.log(unit);
            return Ok(self.with(Word { order: 0, digits, unit }.normalise(ring)));
        }
        let Repr::Long(x) = &self.repr else {
            return match &self.repr {
                Repr::Exact(x) if **x == Rational::ONE => Ok(Self::exact(field, 0)),
                Repr::Exact(x) if x.is_zero() => Err(Error::Undefined("log 0".into())),
                Repr::Exact(_) => Err(needs_precision("log")),
                _ => Err(Error::Imprecise(format!("the logarithm of {self}"))),
            };
        };
        check_span(field, 0, x.digits)?;
        let unit = Series { field, ring: &x.modulus, digits: x.digits }.log(&x.unit);
        Ok(self.with(Long { order: 0, ..x.with_unit(unit) }.normalise(field)))
    }

    /// The root of `x^p = x` that is congruent to this modulo p, to `O(p^precision)`. One digit fixes it, so
    /// the precision may be higher than this number's. A multiple of p lifts to exact zero.
    ///
    /// # Errors
    /// Unless this is in Z_p and known modulo p, or if the precision is past the limit.
    pub fn teichmuller(&self, precision: u32) -> Result<Self> {
        let field = &self.field;
        let digits = precision.max(1);
        check_span(field, 0, digits)?;
        let residue = self.repr.truncate(field, 1)?;
        let lift = match (&*residue, word_ring(field, digits)) {
            (&Repr::Word(Word { order: 0, unit, .. }), Some(ring)) => Repr::Word(Word {
                order: 0,
                digits,
                unit: newton::word_teichmuller(field, ring, digits, unit),
            }),
            (Repr::Unknown(1), _) => return Ok(Self::exact(field, 0)),
            _ => {
                let x = residue.to_long(field);
                let x = x.ok_or_else(|| Error::Imprecise(format!("the Teichmüller lift of {self}")))?;
                if x.order < 0 {
                    return Err(Error::Undefined(format!("the Teichmüller lift at valuation {}", x.order)));
                }
                let modulus = modulus(field, digits);
                let unit = newton::long_teichmuller(field, &modulus, digits, x.unit.clone());
                Long { order: 0, digits, unit, modulus }.pack(field)
            }
        };
        self.with(lift).truncate(precision.into())
    }

    fn is_dyadic(&self) -> bool {
        self.field.prime().as_word() == Some(2)
    }
}

pub fn needs_precision(what: &str) -> Error {
    Error::Invalid(format!("an exact number sets no precision for {what}; give it one with `truncate`"))
}
