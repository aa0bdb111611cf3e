//! Arithmetic modulo a number of any size.

use std::sync::Arc;

use dashu_base::{BitTest, PowerOfTwo, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, Sign, UBig};
use num_modular::{ModularCoreOps, ModularUnaryOps};

use super::ring::ring_through;
use super::{FiniteField, Prime, Rational, Ring, Truncated};

/// The integers modulo a number above 1. An element is the least non-negative integer in its class.
#[derive(Clone, Debug)]
pub struct BigModulus(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    modulus: UBig,
    divisor: ConstDivisor,
    /// The exponent, if the modulus is a power of two and so reduces by masking.
    bits: Option<usize>,
}

impl BigModulus {
    pub fn new(modulus: UBig) -> Self {
        let bits = modulus.is_power_of_two().then(|| modulus.bit_len() - 1);
        Self(Arc::new(Parts { divisor: ConstDivisor::new(modulus.clone()), modulus, bits }))
    }

    pub fn get(&self) -> &UBig {
        &self.0.modulus
    }

    #[inline]
    pub fn natural(&self, mut n: UBig) -> UBig {
        match self.0.bits {
            Some(bits) => n.clear_high_bits(bits),
            None if n >= self.0.modulus => n %= &self.0.divisor,
            None => {}
        }
        n
    }

    pub fn big(&self, n: &IBig) -> UBig {
        let magnitude = self.natural(n.unsigned_abs());
        if n.sign() == Sign::Negative { self.neg(&magnitude) } else { magnitude }
    }

    /// The smaller square root of `a`, if it has one. The modulus is prime.
    pub fn sqrt(&self, a: &UBig) -> Option<UBig> {
        self.0.divisor.reduce(a.clone()).sqrt().map(|root| root.residue())
    }

    /// `None` if the denominator is not a unit.
    pub fn rational(&self, x: &Rational) -> Option<UBig> {
        let numerator = self.big(x.numerator());
        if x.is_integer() {
            return Some(numerator);
        }
        // Adding the right multiple of the modulus lets a short denominator divide exactly, with no long product.
        if let Ok(denominator) = u64::try_from(x.denominator()) {
            let inverse = (self.get() % denominator).invm(&denominator)?;
            let multiple = (&numerator % denominator).negm(&denominator).mulm(inverse, &denominator);
            return Some((numerator + self.get() * multiple) / denominator);
        }
        Some(self.mul(&numerator, &self.inverse(x.denominator())?))
    }
}

impl Ring for BigModulus {
    type Elem = UBig;

    fn zero(&self) -> UBig {
        UBig::ZERO
    }

    fn integer(&self, n: i64) -> UBig {
        self.big(&n.into())
    }

    #[inline]
    fn is_zero(&self, a: &UBig) -> bool {
        a.is_zero()
    }

    fn add(&self, a: &UBig, b: &UBig) -> UBig {
        let sum = a + b;
        if sum >= *self.get() { sum - self.get() } else { sum }
    }

    fn sub(&self, a: &UBig, b: &UBig) -> UBig {
        if a >= b { a - b } else { self.get() - b + a }
    }

    fn mul(&self, a: &UBig, b: &UBig) -> UBig {
        self.natural(a * b)
    }

    fn mul_add(&self, a: &UBig, b: &UBig, c: &UBig) -> UBig {
        self.natural(a * b + c)
    }

    fn dot<'a>(&self, pairs: impl Iterator<Item = (&'a UBig, &'a UBig)>) -> UBig {
        self.natural(pairs.map(|(a, b)| a * b).sum())
    }

    fn inverse(&self, a: &UBig) -> Option<UBig> {
        self.0.divisor.reduce(a.clone()).inv().map(|inverse| inverse.residue())
    }
}

/// Holds when the modulus is prime.
impl FiniteField for BigModulus {
    fn size(&self) -> UBig {
        self.get().clone()
    }

    fn characteristic(&self) -> UBig {
        self.size()
    }

    fn nth(&self, number: &UBig) -> UBig {
        self.natural(number.clone())
    }

    fn number(&self, a: &UBig) -> UBig {
        a.clone()
    }
}

/// Z/p^k for any p and k.
#[derive(Clone, Debug)]
pub struct BigRing {
    modulus: BigModulus,
    residues: BigModulus,
    p: Prime,
    digits: u32,
}

impl BigRing {
    /// `digits` is at least 1.
    pub fn new(p: &Prime, digits: u32) -> Self {
        let modulus = BigModulus::new(p.power(digits));
        Self { modulus, residues: BigModulus::new(p.get().clone()), p: p.clone(), digits }
    }

    pub fn modulus(&self) -> &BigModulus {
        &self.modulus
    }

    /// Euclid's algorithm is quadratic, so a long unit is inverted by Newton's method.
    fn invert(&self, a: &UBig) -> Option<UBig> {
        if self.digits == 1 || a.bit_len() < 1024 {
            return self.modulus.inverse(a);
        }
        let half = Self::new(&self.p, self.digits.div_ceil(2));
        Some(self.improve_inverse(a, &half.invert(&half.modulus.natural(a.clone()))?))
    }
}

ring_through!(BigRing, modulus, UBig, BigRing::invert);

impl Truncated for BigRing {
    type Exact = Rational;
    type Residues = BigModulus;

    fn digits(&self) -> u32 {
        self.digits
    }

    fn residues(&self) -> &BigModulus {
        &self.residues
    }

    fn element_size(&self) -> usize {
        // A remainder keeps the room of the product that it came from.
        size_of::<UBig>() + 16 + 2 * size_of_val(self.modulus.get().as_words())
    }

    fn order(&self, a: &UBig) -> u32 {
        self.p.order(a).map_or(self.digits, |order| order as u32)
    }

    fn is_unit(&self, a: &UBig) -> bool {
        !self.residue(a).is_zero()
    }

    fn shift_up(&self, a: &UBig, k: u32) -> UBig {
        if k >= self.digits { UBig::ZERO } else { self.mul(a, &self.p.power(k)) }
    }

    fn shift_down(&self, a: &UBig, k: u32) -> UBig {
        a / self.p.power(k)
    }

    fn residue(&self, a: &UBig) -> UBig {
        a % &self.residues.0.divisor
    }

    fn digit(&self, residue: &UBig) -> UBig {
        residue.clone()
    }

    fn reduce(&self, a: &Rational) -> Option<UBig> {
        self.modulus.rational(a)
    }

    fn lift(&self, a: &UBig) -> Rational {
        Rational::integer(a.clone().into())
    }

    fn recast(&self, _: &Self, a: &UBig) -> UBig {
        self.modulus.natural(a.clone())
    }

    fn times_modulus(&self, of: &Self, a: &UBig) -> UBig {
        self.modulus.natural(of.modulus.0.bits.map_or_else(|| a * of.modulus.get(), |bits| a << bits))
    }

    fn over_modulus(&self, of: &Self, a: &UBig) -> UBig {
        of.modulus.0.bits.map_or_else(|| a / &of.modulus.0.divisor, |bits| a >> bits)
    }

    fn combination<'a>(
        &self,
        terms: impl Iterator<Item = (&'a Rational, &'a UBig)>,
        product: Option<(&UBig, &UBig)>,
    ) -> UBig {
        let mut sum = IBig::from(product.map_or(UBig::ZERO, |(a, b)| a * b));
        for (c, a) in terms {
            sum += c.as_integer().map_or_else(|| (self.integral(c) * a).into(), |c| c * a);
        }
        let (sign, magnitude) = sum.into_parts();
        let magnitude = self.modulus.natural(magnitude);
        if sign == Sign::Negative { self.neg(&magnitude) } else { magnitude }
    }
}
