//! `+`, `-` and `*` for polynomials, with each other and with numbers.

use std::borrow::Cow;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Names, Polynomial, Uncertainty};
use crate::algebra::Sparse;
use crate::arith::{Rational, Rationals};

impl Polynomial {
    /// This polynomial over `names`, which include its own.
    pub(crate) fn widened(&self, names: &Names) -> Cow<'_, Self> {
        // A constant's terms name no variable, so they are right for any list.
        if self.names == *names || self.degree() == 0 {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.over(names).expect("the list has every name"))
    }

    fn total(parts: &[&Self]) -> Self {
        let names = Names::union(parts.iter().map(|f| &f.names));
        let parts: Vec<_> = parts.iter().map(|f| f.widened(&names)).collect();
        let exact = Sparse::new(&Rationals, parts.iter().flat_map(|f| f.exact.terms()).cloned());
        let uncertainty = merged(parts.iter().filter_map(|f| f.uncertainty.as_deref().cloned()));
        Self { names, exact, uncertainty }
    }

    fn times(&self, other: &Self) -> Self {
        let names = Names::union([&self.names, &other.names].into_iter());
        let (f, g) = (self.widened(&names), other.widened(&names));
        let spread =
            |f: &Self, g: &Self| Some(f.uncertainty.as_ref()?.times(&g.exact, g.uncertainty.as_deref()));
        let uncertainty = merged(spread(&f, &g).into_iter().chain(spread(&g, &f)));
        Self { exact: f.exact.mul(&Rationals, &g.exact), names, uncertainty }
    }
}

fn merged(parts: impl Iterator<Item = Uncertainty>) -> Option<Box<Uncertainty>> {
    parts.reduce(|a, b| a.plus(&b)).filter(|sum| !sum.terms.is_zero()).map(Box::new)
}

impl<T: Into<Rational>> From<T> for Polynomial {
    fn from(c: T) -> Self {
        Self::constant(c)
    }
}

impl From<&Self> for Polynomial {
    fn from(f: &Self) -> Self {
        f.clone()
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        let (names, uncertainty) = (self.names.clone(), self.uncertainty.clone());
        Polynomial { names, exact: self.exact.neg(&Rationals), uncertainty }
    }
}

impl Neg for Polynomial {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, |$f:ident, $g:ident| $body:expr) => {
        impl<T: Into<Polynomial>> $trait<T> for &Polynomial {
            type Output = Polynomial;

            fn $method(self, other: T) -> Polynomial {
                let ($f, $g) = (self, &other.into());
                $body
            }
        }

        impl<T: Into<Polynomial>> $trait<T> for Polynomial {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                (&self).$method(other)
            }
        }

        operator!(@numbers $trait, $method, i64, BigInt, BigRational, Rational);
    };
    (@numbers $trait:ident, $method:ident, $($number:ty),+) => {$(
        operator!(@number $trait, $method, $number, Polynomial);
        operator!(@number $trait, $method, $number, &Polynomial);
    )+};
    (@number $trait:ident, $method:ident, $number:ty, $polynomial:ty) => {
        impl $trait<$polynomial> for $number {
            type Output = Polynomial;

            fn $method(self, f: $polynomial) -> Polynomial {
                Polynomial::constant(self).$method(f)
            }
        }
    };
}
operator!(Add, add, |f, g| Polynomial::total(&[f, g]));
operator!(Sub, sub, |f, g| Polynomial::total(&[f, &-g]));
operator!(Mul, mul, |f, g| f.times(g));

impl Sum for Polynomial {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.collect::<Vec<_>>().iter().sum()
    }
}

impl Product for Polynomial {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.reduce(|f, g| f.times(&g)).unwrap_or_else(|| Self::constant(1))
    }
}

/// ```
/// use polydisc::Polynomial;
///
/// let parts: [Polynomial; 2] = ["x + 1".parse()?, "x - 1".parse()?];
/// assert_eq!(parts.iter().sum::<Polynomial>().to_string(), "2*x");
/// assert_eq!(parts.iter().product::<Polynomial>().to_string(), "x^2 - 1");
/// # Ok::<(), polydisc::Error>(())
/// ```
impl<'a> Sum<&'a Self> for Polynomial {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        Self::total(&parts.collect::<Vec<_>>())
    }
}

impl<'a> Product<&'a Self> for Polynomial {
    fn product<I: Iterator<Item = &'a Self>>(factors: I) -> Self {
        factors.fold(Self::constant(1), |f, g| f.times(g))
    }
}
