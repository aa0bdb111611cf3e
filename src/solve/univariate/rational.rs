//! Short cuts for coefficients in Q. Other fields pass them by.

use super::terms::Terms;
use crate::arith::{BitTest, Integer, Natural, Rational, RemEuclid, Ring, UnsignedAbs, WordModulus};
use crate::field::LocalField;

/// The prime modulo which a candidate must be a root before it is tried exactly.
const SIEVE: u64 = u64::MAX - 58;

/// Bits beyond those that fix a candidate, which rule out nearly every irrational root at once.
const SPARE_BITS: usize = 10;

/// A rational root of an integer polynomial, times the leading coefficient, is an integer of bounded size.
pub struct Denominators {
    leading: Integer,
    /// The numerator of a root divides the constant term.
    constant: Integer,
    bits: usize,
    /// The digits of a root that fix that integer.
    pub digits: u32,
}

impl Denominators {
    pub fn new<K: LocalField>(field: &K, coefficients: &[K::Element]) -> Option<Self> {
        let integers: smallvec::SmallVec<[_; 16]> =
            coefficients.iter().map(|c| K::as_rational(c)?.as_integer()).collect::<Option<_>>()?;
        let (&leading, lower) = integers.split_last()?;
        // Fujiwara's bound: a complex root is at most twice the largest |a(n − k)/a(n)|^(1/k).
        let excess = |c: &Integer| (c.bit_len() + 2).saturating_sub(leading.bit_len());
        let size = lower.iter().rev().zip(1..).map(|(c, k)| excess(c).div_ceil(k)).max()?;
        let bits = leading.bit_len() + size + 2;
        let digits = (bits + SPARE_BITS).div_ceil(field.prime().get().bit_len() - 1) as u32;
        Some(Self { leading: leading.clone(), constant: lower[0].clone(), bits, digits })
    }

    /// The only fraction that the root near `x` could be. `modulus` is at least `p^digits`.
    pub fn candidate(&self, x: &Rational, modulus: Natural) -> Option<Rational> {
        let above = (x.as_integer()? * &self.leading).rem_euclid(Integer::from(modulus.clone()));
        let below = modulus - &above;
        let numerator = if above < below { Integer::from(above) } else { -Integer::from(below) };
        if (&numerator).unsigned_abs().bit_len() > self.bits {
            return None;
        }
        let x = Rational::fraction(numerator * self.leading.signum(), (&self.leading).unsigned_abs());
        (x.is_zero() || (&self.constant % x.numerator()).is_zero()).then_some(x)
    }
}

/// Whether `f(x)` is zero. The exact value can be huge, so a fraction is first tried modulo a prime.
pub fn vanishes<K: LocalField>(field: &K, f: &[K::Element], x: &K::Element) -> bool {
    let (ring, exact) = (WordModulus::new(SIEVE), field.exact());
    let image = |c| ring.rational(K::as_rational(c)?);
    let horner = |x| f.iter().rev().try_fold(0, |high, c| Some(ring.mul_add(&high, &x, &image(c)?)));
    image(x).and_then(horner).is_none_or(|value| value == 0)
        && exact.is_zero(&Terms::new(exact, f).evaluate(exact, x))
}
