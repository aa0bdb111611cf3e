//! Truncated arithmetic on several numbers at once.
//!
//! The loops have a fixed length and no branches, and are always inlined, so that they compile to the vector
//! instructions of whichever `fearless_simd::dispatch!` they are called under.

use std::fmt::Debug;

use super::{Rational, Truncated, WordRing};

/// The number of lanes in the vector types: enough registers' worth to hide the latency of a product.
pub const WIDTH: usize = 32;

/// `N` integers of a local field side by side, each modulo `π^digits`.
pub trait Lanes<const N: usize>: Debug + Send + Sync {
    type Scalar: Clone + Debug + Send + Sync;

    fn precision(&self) -> u32;
    fn natural(&self, n: i64) -> Self::Scalar;
    fn product(&self, a: &Self::Scalar, b: &Self::Scalar) -> Self::Scalar;

    /// The exponent of π in `a`, capped at the precision.
    fn capped_order(&self, a: &Self::Scalar) -> u32;

    /// In each lane, the capped order of `Σ c·values[i]` over the terms `(i, c)`.
    fn orders(&self, terms: &[(u32, Self::Scalar)], values: &[[Self::Scalar; N]]) -> [u32; N];
}

/// Any truncated ring is one lane.
impl<R: Truncated> Lanes<1> for R {
    type Scalar = R::Elem;

    fn precision(&self) -> u32 {
        self.digits()
    }

    fn natural(&self, n: i64) -> R::Elem {
        self.integer(n)
    }

    #[inline(always)]
    fn product(&self, a: &R::Elem, b: &R::Elem) -> R::Elem {
        self.mul(a, b)
    }

    fn capped_order(&self, a: &R::Elem) -> u32 {
        self.order(a)
    }

    #[inline(always)]
    fn orders(&self, terms: &[(u32, R::Elem)], values: &[[R::Elem; 1]]) -> [u32; 1] {
        [self.order(
            &terms.iter().fold(self.zero(), |sum, (i, c)| self.mul_add(c, &values[*i as usize][0], &sum)),
        )]
    }
}

/// The least non-negative integer that is `x` in `word`, if `x` is integral.
#[cold]
fn representative(word: &WordRing, x: &Rational) -> Option<u64> {
    word.reduce(x).map(|image| word.modulus().value(image))
}

/// Z/2^32, in integers that wrap.
#[derive(Clone, Debug)]
pub struct BinaryLanes(pub WordRing);

impl BinaryLanes {
    /// `None` if `x` is not integral.
    #[inline(always)]
    pub fn image(&self, x: &Rational) -> Option<u32> {
        match x.to_i64() {
            Some(n) => Some(n as u32),
            None => representative(&self.0, x).map(|n| n as u32),
        }
    }
}

impl Lanes<WIDTH> for BinaryLanes {
    type Scalar = u32;

    fn precision(&self) -> u32 {
        u32::BITS
    }

    fn natural(&self, n: i64) -> u32 {
        n as u32
    }

    #[inline(always)]
    fn product(&self, a: &u32, b: &u32) -> u32 {
        a.wrapping_mul(*b)
    }

    /// Vectors cannot count trailing zeros, so this reads the exponent of the lowest bit as a float.
    #[inline(always)]
    fn capped_order(&self, a: &u32) -> u32 {
        let lowest = (a & a.wrapping_neg()) as i32 as f32;
        (lowest.to_bits() >> 23 & 0xff).wrapping_sub(127).min(u32::BITS)
    }

    #[inline(always)]
    fn orders(&self, terms: &[(u32, u32)], values: &[[u32; WIDTH]]) -> [u32; WIDTH] {
        let mut sums = [0u32; WIDTH];
        for (i, c) in terms {
            for (sum, x) in sums.iter_mut().zip(&values[*i as usize]) {
                *sum = sum.wrapping_add(self.product(c, x));
            }
        }
        for sum in &mut sums {
            *sum = self.capped_order(sum);
        }
        sums
    }
}

/// Z/p^k for an odd p, in floats. A scalar is an integer of either sign, at most the modulus in size.
#[derive(Clone, Debug)]
pub struct FloatLanes {
    word: WordRing,
    digits: u32,
    modulus: Divisor,
    /// Each `p^s` with its `s`, for falling powers of two `s ≤ digits`.
    steps: Vec<(Divisor, f64)>,
}

#[derive(Clone, Copy, Debug)]
struct Divisor {
    value: f64,
    inverse: f64,
}

impl Divisor {
    fn new(n: u64) -> Self {
        Self { value: n as f64, inverse: 1.0 / n as f64 }
    }

    /// A quotient within 0.6 of the true one if that is below 2^49, and the exact remainder.
    #[inline(always)]
    fn divide(self, x: f64) -> (f64, f64) {
        // Floats of this size have no fractional bits, so adding it rounds to an integer.
        const ROUND: f64 = (3u64 << 51) as f64;
        let quotient = x.mul_add(self.inverse, ROUND) - ROUND;
        (quotient, (-quotient).mul_add(self.value, x))
    }
}

impl FloatLanes {
    /// A product is under 0.6 of the modulus, so a run of products sums exactly, to below 2^52.
    const MOST_MODULUS: u64 = 1 << 47;
    const RUN: usize = 32;

    /// `None` if not one digit of the odd prime `p` fits.
    pub fn new(p: u64, word: WordRing) -> Option<Self> {
        let digits = Self::MOST_MODULUS.ilog(p);
        let steps =
            (0..=digits.checked_ilog2()?).rev().map(|j| (Divisor::new(p.pow(1 << j)), f64::from(1 << j)));
        Some(Self { word, digits, modulus: Divisor::new(p.pow(digits)), steps: steps.collect() })
    }

    /// `None` if `x` is not integral.
    #[inline(always)]
    pub fn image(&self, x: &Rational) -> Option<f64> {
        match x.to_i64() {
            Some(n) => Some(self.natural(n)),
            None => representative(&self.word, x).map(|n| (n % self.modulus.value as u64) as f64),
        }
    }
}

impl Lanes<WIDTH> for FloatLanes {
    type Scalar = f64;

    fn precision(&self) -> u32 {
        self.digits
    }

    #[inline(always)]
    fn natural(&self, n: i64) -> f64 {
        if (n as f64).abs() < self.modulus.value { n as f64 } else { (n % self.modulus.value as i64) as f64 }
    }

    /// The fused product recovers what rounding drops from the plain one.
    #[inline(always)]
    fn product(&self, a: &f64, b: &f64) -> f64 {
        let high = a * b;
        self.modulus.divide(high).1 + a.mul_add(*b, -high)
    }

    #[inline(always)]
    fn capped_order(&self, a: &f64) -> u32 {
        self.word.order(&(a.abs() as i64 as u64)).min(self.digits)
    }

    #[inline(always)]
    fn orders(&self, terms: &[(u32, f64)], values: &[[f64; WIDTH]]) -> [u32; WIDTH] {
        let mut sums = [0.0; WIDTH];
        for run in terms.chunks(Self::RUN) {
            for (i, c) in run {
                for (sum, x) in sums.iter_mut().zip(&values[*i as usize]) {
                    *sum += self.product(c, x);
                }
            }
            for sum in &mut sums {
                *sum = self.modulus.divide(*sum).1;
            }
        }
        // The counts start at 2^52, where the low bits of a float are the integer itself.
        let mut counts = [(1u64 << 52) as f64; WIDTH];
        for &(power, s) in &self.steps {
            for (sum, count) in sums.iter_mut().zip(&mut counts) {
                let (quotient, remainder) = power.divide(*sum);
                *sum = if remainder == 0.0 { quotient } else { *sum };
                *count += if remainder == 0.0 { s } else { 0.0 };
            }
        }
        let mut orders = [0; WIDTH];
        for (order, count) in orders.iter_mut().zip(counts) {
            *order = (count.to_bits() as u32).min(self.digits);
        }
        orders
    }
}
