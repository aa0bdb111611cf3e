//! Numbers written in the radix B of the largest power of p below 2^63, and sums of products of their words.

use std::ops::Add;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use num_modular::Normalized2by1Divisor;

/// A sum of products of words, modulo 2^192.
#[derive(Clone, Copy, Default)]
pub struct Column {
    low: u128,
    high: u64,
}

impl Column {
    #[inline(always)]
    pub fn plus(self, n: u128) -> Self {
        self + Self { low: n, high: 0 }
    }

    #[inline(always)]
    pub fn plus_signed(self, n: i128) -> Self {
        self + Self { low: n as u128, high: (n >> 127) as u64 }
    }

    #[inline(always)]
    pub fn plus_product(self, a: i64, b: i64) -> Self {
        self.plus_signed(product(a, b))
    }

    /// The digits in base 2^64, from the lowest.
    #[inline(always)]
    pub fn limbs(self) -> [u64; 3] {
        [self.low as u64, (self.low >> 64) as u64, self.high]
    }
}

impl Add for Column {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (low, carried) = self.low.overflowing_add(other.low);
        Self { low, high: self.high.wrapping_add(other.high).wrapping_add(carried.into()) }
    }
}

#[inline(always)]
pub fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

pub struct Radix {
    pub p: u64,
    /// The digits in a word.
    pub digits: u32,
    pub value: u64,
    divisor: Normalized2by1Divisor<u64>,
    /// A multiple of B that is far above any sum of products. A carry that is too high by it keeps a column positive.
    pub bias: u128,
    /// `B·bias - bias`: a column that starts from this passes the bias on from its carry in to its carry out.
    pub start: Column,
}

impl Radix {
    /// `None` unless p is below 2^63.
    pub fn new(p: u64) -> Option<Self> {
        let digits = Some((i64::MAX as u64).ilog(p)).filter(|&digits| digits > 0)?;
        let value = p.pow(digits);
        let divisor = Normalized2by1Divisor::<u64>::new(value << value.leading_zeros());
        let square = u128::from(value) * u128::from(value - 1);
        let start = Column { low: square << 48, high: (square >> 80) as u64 };
        Some(Self { p, digits, value, divisor, bias: u128::from(value) << 48, start })
    }

    /// The quotient and remainder of a sum that is not negative.
    #[inline(always)]
    pub fn divide(&self, sum: Column) -> (u128, i64) {
        if self.p == 2 {
            return (sum.low >> 62 | u128::from(sum.high) << 66, sum.low as i64 & ((1 << 62) - 1));
        }
        // The radix is below 2^63 and above 2^31, so neither shift is by a whole word.
        let ([low, middle, high], shift) = (sum.limbs(), self.value.leading_zeros());
        let up = |upper: u64, lower: u64| upper << shift | lower >> (64 - shift);
        let join = |upper: u64, lower: u64| u128::from(upper) << 64 | u128::from(lower);
        let (upper, rest) = self.divisor.div_rem_2by1(join(up(high, middle), up(middle, low)));
        let (lower, rest) = self.divisor.div_rem_2by1(join(rest, low << shift));
        (join(upper, lower), (rest >> shift) as i64)
    }

    /// The words of `Σ columns[i]·Bⁱ` modulo `B^N`.
    #[inline]
    pub fn carry<const N: usize>(&self, columns: [Column; N]) -> [i64; N] {
        let mut carry = self.bias;
        columns.map(|column| {
            let word;
            (carry, word) = self.divide((self.start + column).plus(carry));
            word
        })
    }

    /// `a·factor` modulo `B^N`.
    #[inline]
    pub fn scale<const N: usize>(&self, a: [i64; N], factor: i64) -> [i64; N] {
        self.carry(a.map(|word| Column::default().plus_product(word, factor)))
    }

    /// The first `count` words of `|n|` from the lowest, each with the sign of `n`.
    pub fn words(&self, n: &IBig, count: usize) -> smallvec::SmallVec<[i64; 2]> {
        if let Some(word) = i64::try_from(n).ok().filter(|word| word.unsigned_abs() < self.value) {
            return [word].into_iter().collect();
        }
        let (mut rest, sign) = (n.unsigned_abs(), if *n < IBig::ZERO { -1 } else { 1 });
        let next = || (!rest.is_zero()).then(|| dashu_base::DivRemAssign::div_rem_assign(&mut rest, self.value));
        std::iter::from_fn(next).take(count).map(|word| sign * word as i64).collect()
    }

    /// The number with the first `digits` digits of these words.
    pub fn number(&self, words: &[i64], digits: u32) -> UBig {
        let count = digits.div_ceil(self.digits);
        let mut words: smallvec::SmallVec<[u64; 16]> =
            words[..count as usize].iter().rev().map(|&word| word as u64).collect();
        words[0] %= self.p.pow(digits - (count - 1) * self.digits);
        if self.p != 2 {
            return UBig::from_digits(self.value, &words).expect("each word is below the radix");
        }
        let mut limbs = smallvec::SmallVec::<[u64; 16]>::from_elem(0, words.len() + 1);
        for (&word, bit) in words.iter().rev().zip((0..).step_by(self.digits as usize)) {
            let shifted = u128::from(word) << (bit % 64);
            limbs[bit / 64] |= shifted as u64;
            limbs[bit / 64 + 1] = (shifted >> 64) as u64;
        }
        UBig::from_words(&limbs)
    }
}
