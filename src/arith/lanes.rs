//! Truncated arithmetic on several numbers at once.
//!
//! Everything is always inlined, so that it compiles to the vector instructions of whichever
//! `fearless_simd::dispatch!` it is called under.

use std::fmt::Debug;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x8, u32x16};

use super::word::wrapping_inverse;
use super::{Rational, Truncated, WordRing};

/// `N` integers of a local field side by side, each modulo `π^digits`.
pub trait Lanes<const N: usize>: Debug + Send + Sync {
    type Scalar: Clone + Debug + Send + Sync;

    fn precision(&self) -> u32;
    fn natural(&self, n: i64) -> Self::Scalar;
    fn product(&self, a: &Self::Scalar, b: &Self::Scalar) -> Self::Scalar;

    /// The exponent of π in `a`, capped at the precision.
    fn capped_order(&self, a: &Self::Scalar) -> u32;

    /// In each lane, the capped order of `Σ c·values[i]` over the terms `(i, c)`.
    fn orders<S: Simd>(
        &self,
        simd: S,
        terms: &[(u32, Self::Scalar)],
        values: &[[Self::Scalar; N]],
    ) -> [u32; N];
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
    fn orders<S: Simd>(&self, _: S, terms: &[(u32, R::Elem)], values: &[[R::Elem; 1]]) -> [u32; 1] {
        [self.order(
            &terms.iter().fold(self.zero(), |sum, (i, c)| self.mul_add(c, &values[*i as usize][0], &sum)),
        )]
    }
}

/// The least non-negative integer that is `x` in `word`, if `x` is integral.
fn representative(word: &WordRing, x: &Rational) -> Option<u64> {
    word.reduce(x).map(|image| word.modulus().value(image))
}

/// Z/2^32, in integers that wrap.
#[derive(Clone, Debug)]
pub struct BinaryLanes(pub WordRing);

impl BinaryLanes {
    /// Enough registers' worth to hide the latency of a product.
    pub const WIDTH: usize = 32;

    /// `None` if `x` is not integral.
    #[cold]
    pub fn image(&self, x: &Rational) -> Option<u32> {
        representative(&self.0, x).map(|n| n as u32)
    }
}

impl Lanes<{ Self::WIDTH }> for BinaryLanes {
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
    fn orders<S: Simd>(
        &self,
        _: S,
        terms: &[(u32, u32)],
        values: &[[u32; Self::WIDTH]],
    ) -> [u32; Self::WIDTH] {
        let mut sums = [0u32; Self::WIDTH];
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
    /// `p^s` for half the digits, rounded up, which parts a scalar into two short integers.
    half: Divisor,
    /// For falling powers of two below half the digits.
    steps: Vec<Step>,
}

/// A `u32` times `inverse` is its quotient by `p^digits` if that is exact, and else above `most_quotient`.
#[derive(Clone, Copy, Debug)]
struct Step {
    digits: u32,
    inverse: u32,
    most_quotient: u32,
}

/// Floats of this size have no fractional bits, so adding it rounds to an integer, which the low bits then hold.
const ROUND: f64 = (3u64 << 51) as f64;

#[derive(Clone, Copy, Debug)]
struct Divisor {
    value: f64,
    inverse: f64,
}

impl Divisor {
    fn new(n: u64) -> Self {
        Self { value: n as f64, inverse: 1.0 / n as f64 }
    }

    /// A quotient within `1/2 + q/2^53` of the true one `q`, which is below 2^51, and the exact remainder.
    #[inline(always)]
    fn divide<S: Simd>(self, x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let quotient = x.mul_add_precise(self.inverse, ROUND) - ROUND;
        (quotient, quotient.mul_add_precise(-self.value, x))
    }
}

/// The sizes of integers that are below 2^31 in size.
#[inline(always)]
fn size<S: Simd>(x: f64x8<S>) -> u32x8<S> {
    let (first, second) = (x + ROUND).bitcast::<u32x16<S>>().split();
    first.unzip_low(second).cast_signed().unsigned_abs()
}

impl FloatLanes {
    /// As many as leave a register for each half of each sum.
    pub const WIDTH: usize = 16;

    const MOST_MODULUS: u64 = 1 << 47;
    /// So many products sum to below 2^98, and their lowest 48 bits to below 2^52.
    const RUN: usize = 16;
    /// A sum that starts from this keeps one exponent, and so drops the same low bits of each product.
    const HIGH: f64 = (3u128 << 99) as f64;

    /// `None` if not one digit of the odd prime `p` fits.
    pub fn new(p: u64, word: WordRing) -> Option<Self> {
        let digits = Some(Self::MOST_MODULUS.ilog(p)).filter(|&digits| digits > 0)?;
        let half = digits.div_ceil(2);
        let step = |digits| {
            let power = p.pow(digits);
            Step { digits, inverse: wrapping_inverse(power) as u32, most_quotient: u32::MAX / power as u32 }
        };
        let steps = (0..half.next_power_of_two().ilog2()).rev().map(|j| step(1 << j)).collect();
        Some(Self {
            word,
            digits,
            modulus: Divisor::new(p.pow(digits)),
            half: Divisor::new(p.pow(half)),
            steps,
        })
    }

    /// Parts reduced scalars into a 32-bit integer and a power of p, as a vector holds more of those.
    #[inline(always)]
    fn shorten<S: Simd>(&self, x: f64x8<S>) -> (u32x8<S>, u32x8<S>) {
        let (high, low) = self.half.divide(x);
        let (high, low) = (size(high), size(low));
        let is_multiple = low.simd_eq(0);
        (
            is_multiple.select(high, low),
            is_multiple.select(u32x8::splat(x.simd, self.digits.div_ceil(2)), u32x8::splat(x.simd, 0)),
        )
    }

    #[inline(always)]
    fn orders_of<S: Simd>(&self, [first, second]: [f64x8<S>; 2]) -> u32x16<S> {
        let (first, second) = (self.shorten(first), self.shorten(second));
        let (mut rests, mut orders) = (first.0.combine(second.0), first.1.combine(second.1));
        for step in &self.steps {
            let quotients = rests * step.inverse;
            let is_exact = quotients.simd_le(step.most_quotient);
            (rests, orders) =
                (is_exact.select(quotients, rests), is_exact.select(orders + step.digits, orders));
        }
        rests.simd_eq(0).select(u32x16::splat(rests.simd, self.digits), orders)
    }

    /// `None` if `x` is not integral.
    #[cold]
    pub fn image(&self, x: &Rational) -> Option<f64> {
        representative(&self.word, x).map(|n| (n % self.modulus.value as u64) as f64)
    }
}

impl Lanes<{ Self::WIDTH }> for FloatLanes {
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
        let quotient = high.mul_add(self.modulus.inverse, ROUND) - ROUND;
        quotient.mul_add(-self.modulus.value, high) + a.mul_add(*b, -high)
    }

    #[inline(always)]
    fn capped_order(&self, a: &f64) -> u32 {
        self.word.order(&(a.abs() as i64 as u64)).min(self.digits)
    }

    #[inline(always)]
    fn orders<S: Simd>(
        &self,
        simd: S,
        terms: &[(u32, f64)],
        values: &[[f64; Self::WIDTH]],
    ) -> [u32; Self::WIDTH] {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for run in terms.chunks(Self::RUN) {
            let mut highs = [f64x8::splat(simd, Self::HIGH); 2];
            for &(i, c) in run {
                for ((high, low), x) in
                    highs.iter_mut().zip(&mut sums).zip(values[i as usize].as_chunks::<8>().0)
                {
                    let x = f64x8::load_array_ref(simd, x);
                    let next = x.mul_add_precise(c, *high);
                    *low += x.mul_add_precise(c, *high - next);
                    *high = next;
                }
            }
            for (sum, high) in sums.iter_mut().zip(highs) {
                *sum = self.modulus.divide(*sum + self.modulus.divide(high - Self::HIGH).1).1;
            }
        }
        if self.digits == 1 {
            return std::array::from_fn(|lane| u32::from(sums[lane / 8][lane % 8] == 0.0));
        }
        self.orders_of(sums).to_array()
    }
}
