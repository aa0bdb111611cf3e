//! The four operations. A sum keeps the lesser precision, and a product the lesser number of digits.

use super::repr::{Long, Repr, Word, check_span, is_modest};
use super::{Padic, newton};
use crate::arith::{Rational, Ring, Truncated, WordRing};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};

impl Padic {
    /// `self + other`.
    ///
    /// # Errors
    /// If the primes differ.
    #[inline]
    pub fn checked_add(&self, other: &Self) -> Result<Self> {
        self.combine(other, add).map(|sum| self.with(sum))
    }

    /// `self - other`.
    ///
    /// # Errors
    /// If the primes differ.
    #[inline]
    pub fn checked_sub(&self, other: &Self) -> Result<Self> {
        self.combine(other, sub).map(|difference| self.with(difference))
    }

    /// `self * other`.
    ///
    /// # Errors
    /// If the primes differ, or the result is past the limit of precision.
    #[inline]
    pub fn checked_mul(&self, other: &Self) -> Result<Self> {
        self.combine(other, mul).map(|product| self.with(product))
    }

    /// `self / other`.
    ///
    /// # Errors
    /// If the primes differ, `other` may be zero, or the result is past the limit of precision.
    pub fn checked_div(&self, other: &Self) -> Result<Self> {
        self.combine(other, div).map(|quotient| self.with(quotient))
    }

    /// `1/self`, with as many digits.
    ///
    /// # Errors
    /// If this may be zero, or the result is past the limit of precision.
    pub fn inverse(&self) -> Result<Self> {
        Ok(self.with(inverse(&self.field, &self.repr)?))
    }

    #[inline(always)]
    pub(super) fn combine(
        &self,
        other: &Self,
        operation: impl FnOnce(&Qp, &Repr, &Repr) -> Result<Repr>,
    ) -> Result<Repr> {
        if self.field != other.field {
            return Err(mixed(&self.field, &other.field));
        }
        operation(&self.field, &self.repr, &other.repr)
    }
}

#[cold]
fn mixed(a: &Qp, b: &Qp) -> Error {
    Error::MixedFields(a.to_string(), b.to_string())
}

#[inline(always)]
pub fn add(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    match (a, b, field.word()) {
        (Repr::Word(a), Repr::Word(b), Some(ring)) => Ok(add_words(ring, a, b)),
        _ => add_any(field, a, b),
    }
}

#[inline(always)]
fn add_words(ring: &WordRing, a: &Word, b: &Word) -> Repr {
    let (low, high) = if a.order <= b.order { (a, b) } else { (b, a) };
    let precision = low.precision().min(high.precision());
    let digits = (precision - low.order) as u32;
    let sum = ring.add(&low.unit, &ring.shift_up(&high.unit, (high.order - low.order) as u32));
    Word { order: low.order, digits, unit: sum }.normalise(ring)
}

fn add_any(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    if let (Repr::Exact(a), Repr::Exact(b)) = (a, b) {
        return Ok(Repr::exact(&**a + &**b));
    }
    let precision = a.precision().into_iter().chain(b.precision()).min().expect("one is inexact");
    let (a, b) = (a.truncate(field, precision)?, b.truncate(field, precision)?);
    let (low, high) = if a.span() <= b.span() { (&*a, &*b) } else { (&*b, &*a) };
    // With equal precisions, the number of lower order is the longer.
    let Repr::Long(low) = low else {
        return if let Repr::Unknown(_) = high { Ok(low.clone()) } else { add(field, low, high) };
    };
    let unit = match high.to_long(field) {
        None => low.unit.clone(),
        Some(high) if high.order == low.order => low.modulus.add(&low.unit, &high.unit),
        Some(high) => {
            low.modulus.add(&low.unit, &(&high.unit * field.prime().power((high.order - low.order) as u32)))
        }
    };
    Ok(low.with_unit(unit).normalise(field))
}

#[inline]
pub fn neg(field: &Qp, x: &Repr) -> Repr {
    match (x, field.word()) {
        (Repr::Word(x), Some(ring)) => Repr::Word(Word { unit: ring.neg(&x.unit), ..*x }),
        (Repr::Long(x), _) => x.with_unit(x.modulus.neg(&x.unit)).pack(field),
        (Repr::Exact(x), _) => Repr::exact(-&**x),
        _ => x.clone(),
    }
}

#[inline(always)]
pub fn sub(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    add(field, a, &neg(field, b))
}

#[inline(always)]
pub fn mul(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    let (Repr::Word(a), Repr::Word(b), Some(ring)) = (a, b, field.word()) else {
        return mul_any(field, a, b);
    };
    let (order, digits) = (a.order + b.order, a.digits.min(b.digits));
    if !is_modest(order) {
        check_span(field, order, digits)?;
    }
    Ok(Repr::Word(Word { order, digits, unit: ring.mul(&a.unit, &b.unit) }))
}

fn mul_any(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    match (a, b) {
        (Repr::Exact(a), Repr::Exact(b)) => return Ok(Repr::exact(&**a * &**b)),
        (Repr::Exact(c), x) | (x, Repr::Exact(c)) => return scale(field, x, c),
        _ => {}
    }
    let [(a_order, a_digits), (b_order, b_digits)] = [a, b].map(|x| x.span().expect("it is inexact"));
    let (order, digits) = (a_order + b_order, a_digits.min(b_digits));
    check_span(field, order, digits)?;
    let (short, long) = if a_digits <= b_digits { (a, b) } else { (b, a) };
    let (Some(short), Repr::Long(long)) = (short.to_long(field), long) else {
        return Ok(Repr::Unknown(order));
    };
    Ok(Long { order, ..short.with_unit(short.modulus.mul(&short.unit, &long.unit)) }.pack(field))
}

/// An inexact number times an exact one.
fn scale(field: &Qp, x: &Repr, factor: &Rational) -> Result<Repr> {
    let Some(order) = field.order(factor) else { return Ok(Repr::exact(Rational::ZERO)) };
    let digits = x.span().map_or(1, |(_, digits)| digits.max(1));
    mul(field, x, &Repr::leading(field, factor, order, digits))
}

pub fn div(field: &Qp, a: &Repr, b: &Repr) -> Result<Repr> {
    mul(field, a, &inverse(field, b)?)
}

#[inline]
pub fn inverse(field: &Qp, x: &Repr) -> Result<Repr> {
    match x {
        Repr::Exact(x) => {
            x.recip().map(Repr::exact).ok_or_else(|| Error::Undefined("division by zero".into()))
        }
        Repr::Unknown(n) => Err(Error::Imprecise(format!("the inverse of O({}^{n})", field.prime()))),
        &Repr::Word(Word { order, digits, unit }) => {
            check_span(field, -order, digits)?;
            let ring = field.word().expect("a word has a ring");
            Ok(Repr::Word(Word { order: -order, digits, unit: newton::word_inverse(ring, digits, unit) }))
        }
        Repr::Long(x) => {
            check_span(field, -x.order, x.digits)?;
            let unit = newton::long_inverse(field, &x.modulus, x.digits, &x.unit);
            Ok(Long { order: -x.order, ..x.with_unit(unit) }.pack(field))
        }
    }
}
