//! A number that is known to be prime.

use std::fmt;

use dashu_base::{BitTest, EstimatedLog2, UnsignedAbs};
use dashu_int::{IBig, UBig};
use num_prime::{PrimalityTestConfig, nt_funcs};

use super::{Rational, to_biguint};
use crate::error::{Error, Limit, Result};

const BITS: Limit = Limit { what: "the number of bits in p", most: 4096 };

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prime(UBig);

impl Prime {
    /// Below 2^64 the test is a proof. Above, it is Baillie–PSW, which no known composite passes.
    pub fn new(n: &Rational) -> Result<Self> {
        BITS.check(n.numerator().bit_len())?;
        let is_prime = |n: &&UBig| match u64::try_from(*n) {
            Ok(word) => nt_funcs::is_prime64(word),
            Err(_) => nt_funcs::is_prime(&to_biguint(n), Some(PrimalityTestConfig::bpsw())).probably(),
        };
        let prime = n.as_integer().and_then(IBig::as_ubig).filter(is_prime);
        prime.map(|p| Self(p.clone())).ok_or_else(|| Error::NotPrime(n.to_string()))
    }

    #[inline]
    pub fn get(&self) -> &UBig {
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

    pub fn power(&self, k: u32) -> UBig {
        if self.as_word() == Some(2) { UBig::ONE << k as usize } else { self.0.pow(k as usize) }
    }

    /// `p^k` for either sign of `k`.
    pub fn rational_power(&self, k: i64) -> Rational {
        let power = self.0.pow(k.unsigned_abs() as usize);
        if k >= 0 { Rational::integer(power.into()) } else { Rational::fraction(IBig::ONE, power) }
    }

    /// The exponent of p in `n`, or `None` for zero.
    pub fn order(&self, n: &UBig) -> Option<usize> {
        // Most numbers are units, which one remainder shows without a copy.
        if self.as_word().is_some_and(|p| if p == 2 { n.bit(0) } else { n % p != 0 }) {
            return Some(0);
        }
        n.clone().remove(&self.0)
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
