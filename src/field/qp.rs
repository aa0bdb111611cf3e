//! The field of p-adic numbers.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{LocalField, Sealed};
use crate::arith::{
    BigModulus, BigRing, BitTest, Natural, Prime, Rational, Rationals, UnsignedAbs, WordRing, reconstruct,
};
use crate::error::Result;

/// The field Q_p of p-adic numbers, for a prime of any size. Cloning it is cheap.
///
/// ```
/// use polydisc::{BigInt, Qp};
///
/// let q2 = Qp::new(2)?;
/// let large = Qp::new(BigInt::from(2).pow(127) - 1)?;
/// assert_ne!(q2, large);
/// assert!(Qp::new(91).is_err());
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Qp(Arc<Parts>);

struct Parts {
    p: Prime,
    word: Option<WordRing>,
}

impl Qp {
    /// The field for the prime `p`.
    ///
    /// # Errors
    /// If `p` is not prime. The test is a proof below 2^64, and Baillie–PSW above.
    pub fn new(p: impl Into<Rational>) -> Result<Self> {
        Prime::new(&p.into()).map(Self::of)
    }

    pub(crate) fn of(p: Prime) -> Self {
        Self(Arc::new(Parts { word: p.as_word().map(WordRing::widest), p }))
    }
}

impl Sealed for Qp {}

impl LocalField for Qp {
    type Element = Rational;
    type Exact = Rationals;
    type Word = WordRing;
    type Wide = BigRing;
    type Vector = BigRing;

    #[inline]
    fn ramification(&self) -> u32 {
        1
    }

    fn exact(&self) -> &Rationals {
        &Rationals
    }

    #[inline]
    fn word(&self) -> Option<&WordRing> {
        self.0.word.as_ref()
    }

    fn wide(&self, digits: u32) -> BigRing {
        BigRing::new(self.prime(), digits)
    }

    #[inline]
    fn prime(&self) -> &Prime {
        &self.0.p
    }

    fn residue_count(&self) -> Natural {
        self.prime().get().clone()
    }

    #[inline]
    fn rational(&self, x: &Rational) -> Result<Rational> {
        Ok(x.clone())
    }

    #[inline]
    fn as_rational(x: &Rational) -> Option<&Rational> {
        Some(x)
    }

    fn order(&self, x: &Rational) -> Option<i64> {
        self.prime().rational_order(x)
    }

    fn shift(&self, x: &Rational, k: i64) -> Rational {
        if k == 0 || x.is_zero() { x.clone() } else { x * self.prime().rational_power(k) }
    }

    fn digit(&self, number: &Natural) -> Rational {
        Rational::integer(number.clone().into())
    }

    fn truncate(&self, x: &Rational, order: i64) -> Rational {
        let p = self.prime();
        let fewest_bits = order.saturating_mul(p.get().bit_len() as i64 - 1);
        if x.is_integer() && !x.is_negative() && x.numerator().bit_len() as i64 <= fewest_bits {
            return x.clone();
        }
        let short_modulus = p.as_word().and_then(|p| p.checked_pow(order.try_into().ok()?));
        if let Some((n, modulus)) = x.as_integer().zip(short_modulus) {
            let rest = n.unsigned_abs() % modulus;
            return (if x.is_negative() && rest > 0 { modulus - rest } else { rest }).into();
        }
        let below = p.order(x.denominator()).unwrap_or(0) as i64;
        if order + below <= 0 {
            return Rational::ZERO;
        }
        let modulus = BigModulus::new(p.power((order + below) as u32));
        let digits = modulus.rational(&self.shift(x, below)).expect("the denominator is prime to p");
        self.shift(&Rational::integer(digits.into()), -below)
    }

    fn reconstruct(&self, x: &Rational, order: u32) -> Option<Rational> {
        let below = self.prime().order(x.denominator())? as u32;
        let modulus = self.prime().power(order + below);
        let digits = self.truncate(&self.shift(x, below.into()), (order + below).into());
        Some(self.shift(&reconstruct(digits.numerator().as_ubig()?, &modulus)?, -i64::from(below)))
    }

    fn base_symbol(&self) -> String {
        self.prime().to_string()
    }
}

impl PartialEq for Qp {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        #[cold]
        fn same_prime(a: &Qp, b: &Qp) -> bool {
            a.0.p == b.0.p
        }
        Arc::ptr_eq(&self.0, &other.0) || same_prime(self, other)
    }
}

impl Eq for Qp {}

impl Hash for Qp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.p.hash(state);
    }
}

impl fmt::Display for Qp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Q_{}", self.0.p)
    }
}

impl fmt::Debug for Qp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
