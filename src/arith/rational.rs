//! Exact fractions.

use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_base::{Abs, BitTest, Inverse};
use dashu_int::Sign;
use dashu_ratio::RBig;
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{One, Zero};

use super::Ring;
use crate::arith::{Integer, Natural};
use crate::error::{Error, Result};

/// An exact fraction of any size.
///
/// It converts from plain integers, [`BigInt`] and [`BigRational`], and back to [`BigRational`]. Unlike
/// those it keeps up to 128 bits inline, so that small numbers need no allocation. As with integers, `/`
/// panics on a zero divisor; [`recip`](Self::recip) does not.
///
/// ```
/// use polydisc::{BigRational, Rational};
///
/// let x = Rational::from(3) / 4 - 1;
/// assert_eq!(x.to_string(), "-1/4");
/// assert_eq!(BigRational::from(&x), BigRational::new((-1).into(), 4.into()));
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rational(RBig);

impl Rational {
    /// Zero.
    pub const ZERO: Self = Self(RBig::ZERO);
    /// One.
    pub const ONE: Self = Self(RBig::ONE);

    /// `numerator/denominator`, in lowest terms.
    ///
    /// ```
    /// assert_eq!(polydisc::Rational::new(6, -4)?.to_string(), "-3/2");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the denominator is zero.
    pub fn new(numerator: impl Into<Self>, denominator: impl Into<Self>) -> Result<Self> {
        let (above, below): (Self, Self) = (numerator.into(), denominator.into());
        if below.is_zero() { Err(Error::Undefined(format!("{above}/0"))) } else { Ok(above / below) }
    }

    /// The exact value of a finite float.
    pub fn from_f64(x: f64) -> Option<Self> {
        RBig::try_from(x).ok().map(Self)
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The value, if it is an integer that fits.
    #[inline(always)]
    pub fn to_i64(&self) -> Option<i64> {
        self.as_integer().and_then(|n| n.try_into().ok())
    }

    /// Whether this is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Whether this is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.0.sign() == Sign::Negative
    }

    /// Whether the denominator is 1.
    #[inline]
    pub fn is_integer(&self) -> bool {
        self.0.is_int()
    }

    /// The ordinary absolute value.
    #[must_use]
    pub fn abs(&self) -> Self {
        Self(self.0.clone().abs())
    }

    /// The least integer that is not below this.
    #[must_use]
    pub fn ceil(&self) -> Self {
        Self::integer(self.0.ceil())
    }

    /// The greatest integer that is not above this.
    #[must_use]
    pub fn floor(&self) -> Self {
        Self::integer(self.0.floor())
    }

    /// `1/self`, or `None` for zero.
    pub fn recip(&self) -> Option<Self> {
        (!self.is_zero()).then(|| Self((&self.0).inv()))
    }

    /// `self^exponent`.
    #[must_use]
    pub fn pow(&self, exponent: u32) -> Self {
        Self(self.0.pow(exponent as isize))
    }

    #[inline]
    pub(crate) fn integer(n: Integer) -> Self {
        Self(n.into())
    }

    pub(crate) fn fraction(numerator: Integer, denominator: Natural) -> Self {
        Self(RBig::from_parts(numerator, denominator))
    }

    #[inline]
    pub(crate) fn numerator(&self) -> &Integer {
        self.0.numerator()
    }

    #[inline]
    pub(crate) fn denominator(&self) -> &Natural {
        self.0.denominator()
    }

    #[inline]
    pub(crate) fn as_integer(&self) -> Option<&Integer> {
        self.is_integer().then(|| self.numerator())
    }

    /// The bits in the longer of numerator and denominator.
    pub(crate) fn bits(&self) -> usize {
        self.numerator().bit_len().max(self.denominator().bit_len())
    }
}

pub fn to_biguint(n: &Natural) -> BigUint {
    BigUint::from_bytes_le(&n.to_le_bytes())
}

fn from_bigint(n: &BigInt) -> Integer {
    Integer::from_le_bytes(&n.to_signed_bytes_le())
}

macro_rules! conversions {
    ($($source:ty),+ => |$x:ident| $body:expr) => {$(
        impl From<$source> for Rational {
            #[inline]
            fn from($x: $source) -> Self {
                $body
            }
        }
    )+};
}
conversions!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => |n| Self::integer(n.into()));
conversions!(BigInt, BigUint, BigRational => |x| Self::from(&x));
conversions!(&Rational => |x| x.clone());
conversions!(&BigInt => |n| Self::integer(from_bigint(n)));
conversions!(&BigUint => |n| Self::integer(Natural::from_le_bytes(&n.to_bytes_le()).into()));
conversions!(&BigRational => |x| Self(RBig::from_parts_signed(from_bigint(x.numer()), from_bigint(x.denom()))));

impl From<&Rational> for BigRational {
    fn from(x: &Rational) -> Self {
        let numerator = BigInt::from_signed_bytes_le(&x.numerator().to_le_bytes());
        Self::new_raw(numerator, to_biguint(x.denominator()).into())
    }
}

impl From<Rational> for BigRational {
    fn from(x: Rational) -> Self {
        Self::from(&x)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $on_integers:expr) => {
        impl $trait<&Rational> for &Rational {
            type Output = Rational;

            #[inline]
            fn $method(self, other: &Rational) -> Rational {
                // Integers skip the gcds that fractions need.
                match (self.as_integer(), other.as_integer()) {
                    (Some(a), Some(b)) if $on_integers => Rational::integer(a.$method(b)),
                    _ => Rational((&self.0).$method(&other.0)),
                }
            }
        }
        operator!(@forward $trait, $method, Rational, &Rational, |a, b| (&a).$method(b));
        operator!(@forward $trait, $method, &Rational, Rational, |a, b| a.$method(&b));
        operator!(@forward $trait, $method, Rational, Rational, |a, b| (&a).$method(&b));
        operator!(@forward $trait, $method, Rational, i64, |a, b| a.$method(Rational::from(b)));
        operator!(@forward $trait, $method, &Rational, i64, |a, b| a.$method(Rational::from(b)));
    };
    (@forward $trait:ident, $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $body:expr) => {
        impl $trait<$right> for $left {
            type Output = Rational;

            #[inline]
            fn $method(self, $b: $right) -> Rational {
                let $a = self;
                $body
            }
        }
    };
}
operator!(Add, add, true);
operator!(Sub, sub, true);
operator!(Mul, mul, true);
operator!(Div, div, false);

impl Neg for Rational {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        -self.clone()
    }
}

macro_rules! fold {
    ($trait:ident, $method:ident, $start:ident, $operation:ident, $($item:ty),+) => {$(
        impl<'a> $trait<$item> for Rational {
            fn $method<I: Iterator<Item = $item>>(items: I) -> Self {
                items.fold(Self::$start, |total, item| total.$operation(item))
            }
        }
    )+};
}
fold!(Sum, sum, ZERO, add, Rational, &'a Rational);
fold!(Product, product, ONE, mul, Rational, &'a Rational);

impl Zero for Rational {
    fn zero() -> Self {
        Self::ZERO
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

impl One for Rational {
    fn one() -> Self {
        Self::ONE
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The field Q, for code that is written against [`Ring`].
#[derive(Clone, Copy, Debug)]
pub struct Rationals;

impl Ring for Rationals {
    type Elem = Rational;

    fn cost(&self, a: &Rational) -> usize {
        1 + a.bits() / 128 + (a.bits() / 1024).pow(2)
    }

    fn zero(&self) -> Rational {
        Rational::ZERO
    }
    fn integer(&self, n: i64) -> Rational {
        n.into()
    }
    #[inline]
    fn is_zero(&self, a: &Rational) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &Rational, b: &Rational) -> Rational {
        a + b
    }
    fn sub(&self, a: &Rational, b: &Rational) -> Rational {
        a - b
    }
    fn mul(&self, a: &Rational, b: &Rational) -> Rational {
        a * b
    }
    fn inverse(&self, a: &Rational) -> Option<Rational> {
        a.recip()
    }
}
