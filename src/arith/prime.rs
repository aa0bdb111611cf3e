//! A number that is known to be prime.

use std::fmt;
use std::iter::successors;

use dashu_base::{BitTest, EstimatedLog2, NthRoot, UnsignedAbs};
use num_prime::{PrimalityTestConfig, nt_funcs};

use super::{Rational, to_biguint};
use crate::arith::{Integer, Natural};
use crate::error::{Error, Limit, Result};

const BITS: Limit = Limit { what: "the number of bits in p", most: 4096 };
/// Factors below this are found by trial.
const SMALL: u32 = 1 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prime(Natural);

impl Prime {
    /// Below 2^64 the test is a proof. Above, it is Baillie–PSW, which no known composite passes.
    pub fn new(n: &Rational) -> Result<Self> {
        BITS.check(n.numerator().bit_len())?;
        let is_prime = |n: &&Natural| match u64::try_from(*n) {
            Ok(word) => nt_funcs::is_prime64(word),
            Err(_) => nt_funcs::is_prime(&to_biguint(n), Some(PrimalityTestConfig::bpsw())).probably(),
        };
        let prime = n.as_integer().and_then(Integer::as_ubig).filter(is_prime);
        prime.map(|p| Self(p.clone())).ok_or_else(|| Error::NotPrime(n.to_string()))
    }

    /// The p and k with `x = p^k`, if there are any. Unless p is small, `x` must be within the limit on a prime.
    pub fn of_power(x: &Rational) -> Option<(Self, i64)> {
        let n = if x.is_integer() { x.numerator().as_ubig()? } else { x.denominator() };
        let p = match (2..SMALL).find(|&d| n % d == 0) {
            Some(least) => least.into(),
            None => {
                BITS.check(n.bit_len()).ok()?;
                let exponents = (1..=n.bit_len() / SMALL.ilog2() as usize).rev();
                exponents.map(|k| (NthRoot::nth_root(n, k), k)).find(|(root, k)| root.pow(*k) == *n)?.0
            }
        };
        let p = Self::new(&Rational::integer(p.into())).ok()?;
        p.logarithm(x).map(|k| (p, k))
    }

    /// The k with `x = p^k`, if there is one.
    pub fn logarithm(&self, x: &Rational) -> Option<i64> {
        self.rational_order(x).filter(|&k| self.rational_power(k) == *x)
    }

    #[inline]
    pub fn get(&self) -> &Natural {
        &self.0
    }

    #[inline]
    pub fn as_word(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }

    /// The bits in one digit, roughly.
    pub fn log2(&self) -> f64 {
        self.0.log2_est().into()
    }

    pub fn power(&self, k: u32) -> Natural {
        if self.as_word() == Some(2) { Natural::ONE << k as usize } else { self.0.pow(k as usize) }
    }

    /// `p^k` for either sign of `k`.
    pub fn rational_power(&self, k: i64) -> Rational {
        let power = self.0.pow(k.unsigned_abs() as usize);
        if k >= 0 { Rational::integer(power.into()) } else { Rational::fraction(Integer::ONE, power) }
    }

    /// The exponent of p in `n`, or `None` for zero.
    pub fn order(&self, n: &Natural) -> Option<usize> {
        // Most numbers are units, which one remainder shows without a copy.
        if self.as_word().is_some_and(|p| if p == 2 { n.bit(0) } else { n % p != 0 }) {
            return Some(0);
        }
        match self.as_word().zip(u64::try_from(n).ok()) {
            Some((p, n)) if n > 0 => Some(successors(Some(n), |n| (n % p == 0).then(|| n / p)).count() - 1),
            _ => n.clone().remove(&self.0),
        }
    }

    /// The exponent of p in `x`, or `None` for zero.
    pub fn rational_order(&self, x: &Rational) -> Option<i64> {
        let above = self.order(&x.numerator().unsigned_abs())?;
        let below = if above > 0 || x.is_integer() { 0 } else { self.order(x.denominator())? };
        Some(above as i64 - below as i64)
    }
}

impl fmt::Display for Prime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
