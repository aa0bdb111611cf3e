//! The type `Padic`: making one, and asking what is known of it.

use std::hash::{Hash, Hasher};

use rand::Rng;

use super::repr::{Long, Repr, check_exponent, modulus};
use crate::arith::{Rational, random_below, reconstruct};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp, Valuation};

/// A p-adic number: some digits and an `O(p^n)` for the rest, or an exact fraction.
///
/// Every digit of a result is right, whatever the unknown digits of the operands are. Plain integers and
/// [`Rational`]s are exact operands, and exact zero is not `O(p^n)`. Numbers are `==` when they have the same
/// digits and the same precision; `(a - b).may_be_zero()` asks whether they agree as far as both are known.
///
/// ```
/// use polydisc::{Padic, Qp, Rational};
///
/// let q5 = Qp::new(5)?;
/// let x = Padic::new(&q5, Rational::from(28) / 25, 18)?;
/// assert_eq!(x.to_string(), "3*5^-2 + 1 + O(5^18)");
/// assert_eq!((25 * &x - 28).to_string(), "O(5^20)");
/// assert_eq!(x.inverse()?.reconstruct(), Some(Rational::from(25) / 28));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Panics
/// As with integers, operators panic on a zero divisor and on overflow, which here is an exponent of p past
/// the limit of precision. They also panic on mixed primes. [`checked_add`](Self::checked_add) and its
/// siblings return the error instead.
#[derive(Clone)]
pub struct Padic {
    pub(super) field: Qp,
    pub(super) repr: Repr,
}

impl Padic {
    /// `value + O(p^precision)`.
    ///
    /// # Errors
    /// If `|precision| · log₂ p` is past 2^24, the limit of precision.
    pub fn new(field: &Qp, value: impl Into<Rational>, precision: i64) -> Result<Self> {
        Ok(Self { repr: Repr::approximate(field, &value.into(), precision)?, field: field.clone() })
    }

    /// A number with no `O(p^n)`, such as exact zero. It stays exact until it meets an inexact one.
    pub fn exact(field: &Qp, value: impl Into<Rational>) -> Self {
        Self { field: field.clone(), repr: Repr::exact(value.into()) }
    }

    /// A uniformly random element of Z_p, known to `O(p^precision)`.
    ///
    /// # Errors
    /// If the precision is past the limit.
    pub fn random(field: &Qp, precision: u32, rng: &mut impl Rng) -> Result<Self> {
        check_exponent(field, precision.into())?;
        if precision == 0 {
            return Self::new(field, 0, 0);
        }
        let modulus = modulus(field, precision);
        let value = Long { order: 0, digits: precision, unit: random_below(modulus.get(), rng), modulus };
        Ok(Self { field: field.clone(), repr: value.normalise(field) })
    }

    #[inline]
    pub(super) fn with(&self, repr: Repr) -> Self {
        Self { field: self.field.clone(), repr }
    }

    /// The field that this belongs to.
    pub fn field(&self) -> &Qp {
        &self.field
    }

    /// The `n` in `O(p^n)`, or `None` for an exact number.
    pub fn precision(&self) -> Option<i64> {
        self.repr.precision()
    }

    /// `self + O(p^precision)`, which never adds digits to an inexact number.
    ///
    /// # Errors
    /// If the precision of the result is past the limit.
    pub fn truncate(&self, precision: i64) -> Result<Self> {
        Ok(self.with(self.repr.truncate(&self.field, precision)?.into_owned()))
    }

    /// Whether this is exactly zero.
    pub fn is_zero(&self) -> bool {
        matches!(&self.repr, Repr::Exact(x) if x.is_zero())
    }

    /// Whether this is exactly zero or `O(p^n)`.
    pub fn may_be_zero(&self) -> bool {
        self.is_zero() || matches!(self.repr, Repr::Unknown(_))
    }

    /// The exponent of p in this number, which is infinite for exact zero.
    ///
    /// # Errors
    /// For `O(p^n)`, whose valuation is only known to be at least its [`precision`](Self::precision).
    pub fn valuation(&self) -> Result<Valuation> {
        match &self.repr {
            Repr::Exact(x) => Ok(self.field.valuation(x)),
            Repr::Unknown(_) => Err(Error::Imprecise(format!("the valuation of {self}"))),
            Repr::Word(x) => Ok(x.order.into()),
            Repr::Long(x) => Ok(x.order.into()),
        }
    }

    /// The absolute value `p^-valuation`.
    ///
    /// # Errors
    /// For `O(p^n)`.
    pub fn abs(&self) -> Result<Rational> {
        Ok(self.valuation()?.to_i64().map_or(Rational::ZERO, |v| self.field.prime().rational_power(-v)))
    }

    /// The sum of the known digits, or the value of an exact number.
    pub fn centre(&self) -> Rational {
        self.rational_from(|x| Some(Rational::integer(x.unit.clone().into()))).expect("digits have a sum")
    }

    /// The small fraction with these digits, if there is one.
    ///
    /// For `r` known digits that is the only `p^valuation · a/b` with `2a²` and `2b²` below `p^r`. About three
    /// in five of all numbers have one by chance, so trust a fraction that is much shorter than that.
    pub fn reconstruct(&self) -> Option<Rational> {
        self.rational_from(|x| reconstruct(&x.unit, x.modulus.get()))
    }

    fn rational_from(&self, unit: impl FnOnce(&Long) -> Option<Rational>) -> Option<Rational> {
        if let Repr::Exact(x) = &self.repr {
            return Some((**x).clone());
        }
        let Some(x) = self.repr.to_long(&self.field) else { return Some(Rational::ZERO) };
        Some(self.field.shift(&unit(&x)?, x.order))
    }

    /// What `==` compares.
    fn key(&self) -> impl Eq + Hash {
        let exact = if let Repr::Exact(x) = &self.repr { Some(&**x) } else { None };
        (&self.field, self.repr.span(), self.repr.to_long(&self.field).map(|x| x.into_owned().unit), exact)
    }
}

impl PartialEq for Padic {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Padic {}

impl Hash for Padic {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
