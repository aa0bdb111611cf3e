//! Arithmetic modulo a number of any size.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dashu_base::{BitTest, PowerOfTwo, UnsignedAbs};
use dashu_int::Sign;
use dashu_int::fast_div::ConstDivisor;
use fearless_simd::Level;
use num_modular::{ModularCoreOps, ModularUnaryOps, Normalized3by2Divisor};
use smallvec::SmallVec;

use super::limbs::add_product;
use super::ring::{ring_through, schoolbook};
use super::{Doubling, FiniteField, Prime, Rational, Ring, Truncated, transform};
use crate::arith::{Integer, Natural};
use crate::budget::Budget;

/// Euclid's algorithm inverts a number of fewer bits than this sooner than Newton's method.
const EUCLID_BITS: usize = 1024;
/// A product of numbers with more words than this takes far longer than its allocation.
const SHORT_WORDS: usize = 12;

/// The integers modulo a number above 1. An element is the least non-negative integer in its class.
#[derive(Clone, Debug)]
pub struct BigModulus(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    modulus: Natural,
    divisor: ConstDivisor,
    /// The exponent, if the modulus is a power of two and so reduces by masking.
    bits: Option<usize>,
    /// The modulus, if it fits a word.
    word: Option<u64>,
    /// If the modulus takes two words, the shift that fills them and the divisor that results.
    double: Option<(u32, Normalized3by2Divisor<u64, u128>)>,
    /// If the modulus is a prime power, the first lower one that was asked for, with its exponent.
    lower: OnceLock<(u32, BigModulus)>,
}

impl BigModulus {
    pub fn new(modulus: Natural) -> Self {
        let bits = modulus.is_power_of_two().then(|| modulus.bit_len() - 1);
        let word = u64::try_from(&modulus).ok();
        let double = u128::try_from(&modulus).ok().filter(|_| word.is_none());
        let double = double
            .map(|n| (n.leading_zeros(), Normalized3by2Divisor::<u64, u128>::new(n << n.leading_zeros())));
        Self(Arc::new(Parts {
            divisor: ConstDivisor::new(modulus.clone()),
            modulus,
            bits,
            word,
            double,
            lower: OnceLock::new(),
        }))
    }

    /// `a·b + c` in one or two machine words, which takes a third of the time.
    #[inline]
    fn mul_add_words(&self, a: &Natural, b: &Natural, c: &Natural) -> Option<Natural> {
        if self.0.double.is_some() {
            let halves = |n| u128::try_from(n).ok().map(|n| [n as u64, (n >> 64) as u64]);
            let [low, high] = halves(c)?;
            let mut sum = [low, high, 0, 0];
            add_product(&mut sum, &halves(a)?, &halves(b)?);
            return Some(self.words(&sum));
        }
        let (modulus, word) = (u128::from(self.0.word?), |n| u64::try_from(n).ok().map(u128::from));
        let n = word(a)? * word(b)? + word(c)?;
        Some(((if self.0.bits.is_some() { n & (modulus - 1) } else { n % modulus }) as u64).into())
    }

    /// The class of the number with these words.
    #[inline]
    fn words(&self, words: &[u64]) -> Natural {
        let words = &words[..words.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1)];
        match (self.0.bits, self.0.word, &self.0.double) {
            (Some(bits), ..) => {
                self.natural(Natural::from_words(&words[..words.len().min(bits.div_ceil(64))]))
            }
            (_, Some(modulus), _) => words
                .iter()
                .rev()
                .fold(0, |high, &word| (high << 64 | u128::from(word)) % u128::from(modulus))
                .into(),
            (.., Some((shift, divisor))) => {
                let (top, lower) = words.split_last().unwrap_or((&0, &[]));
                let rest = lower
                    .iter()
                    .rev()
                    .fold(u128::from(*top), |high, &word| divisor.div_rem_3by2(word, high).1);
                (divisor.div_rem_3by2((rest as u64) << shift, rest >> (64 - shift)).1 >> shift).into()
            }
            _ => self.natural(Natural::from_words(words)),
        }
    }

    /// The words in the largest element.
    #[inline]
    fn width(&self) -> usize {
        self.0.bits.map_or(self.get().as_words().len(), |bits| bits.div_ceil(64))
    }

    pub fn get(&self) -> &Natural {
        &self.0.modulus
    }

    #[inline]
    pub fn natural(&self, mut n: Natural) -> Natural {
        match self.0.bits {
            Some(bits) => n.clear_high_bits(bits),
            None if n >= self.0.modulus => n %= &self.0.divisor,
            None => {}
        }
        n
    }

    pub fn big(&self, n: &Integer) -> Natural {
        let magnitude = self.natural(n.unsigned_abs());
        if n.sign() == Sign::Negative { self.neg(&magnitude) } else { magnitude }
    }

    /// The smaller square root of `a`, if it has one. The modulus is prime.
    pub fn sqrt(&self, a: &Natural) -> Option<Natural> {
        self.0.divisor.reduce(a.clone()).sqrt().map(|root| root.residue())
    }

    /// `None` if the denominator is not a unit.
    pub fn rational(&self, x: &Rational) -> Option<Natural> {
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

    /// `p^digits`, where this is a higher power of p. Newton's method asks for the same one each time, so it is kept.
    pub fn lower(&self, p: &Prime, digits: u32) -> Self {
        let new = || Self::new(p.power(digits));
        let (kept_digits, kept) = self.0.lower.get_or_init(|| (digits, new()));
        if *kept_digits == digits { kept.clone() } else { new() }
    }

    /// Newton's method modulo this number, which is `p^digits`. `step` is given a modulus, `a` and the guess.
    pub fn newton(
        &self,
        (p, digits): (&Prime, u32),
        a: &Natural,
        (doubling, guess): (Doubling, Natural),
        step: impl Fn(&Self, &Natural, &Natural) -> Natural,
    ) -> Natural {
        let problems = doubling.problems(digits, (self.clone(), Cow::Borrowed(a)), |(ring, a), digits| {
            let ring = ring.lower(p, digits);
            let a = ring.natural(Natural::clone(a));
            (ring, Cow::Owned(a))
        });
        problems.fold(guess, |x, (ring, a)| step(&ring, &a, &x))
    }
}

impl Ring for BigModulus {
    type Elem = Natural;

    fn zero(&self) -> Natural {
        Natural::ZERO
    }

    fn integer(&self, n: i64) -> Natural {
        self.big(&n.into())
    }

    #[inline]
    fn is_zero(&self, a: &Natural) -> bool {
        a.is_zero()
    }

    fn add(&self, a: &Natural, b: &Natural) -> Natural {
        let sum = a + b;
        if sum >= *self.get() { sum - self.get() } else { sum }
    }

    fn sub(&self, a: &Natural, b: &Natural) -> Natural {
        if a >= b { a - b } else { self.get() - b + a }
    }

    #[inline]
    fn mul(&self, a: &Natural, b: &Natural) -> Natural {
        self.mul_add_words(a, b, &Natural::ZERO).unwrap_or_else(|| self.natural(a * b))
    }

    #[inline]
    fn mul_add(&self, a: &Natural, b: &Natural, c: &Natural) -> Natural {
        self.mul_add_words(a, b, c).unwrap_or_else(|| self.natural(a * b + c))
    }

    fn dot<'a>(&self, pairs: impl Iterator<Item = (&'a Natural, &'a Natural)>) -> Natural {
        let width = self.width();
        if width > SHORT_WORDS {
            return self.natural(pairs.map(|(a, b)| a * b).sum());
        }
        let mut room = [0; 2 * SHORT_WORDS + 1];
        let sum = &mut room[..=2 * width];
        for (a, b) in pairs {
            if a.as_words().len() + b.as_words().len() <= 2 * width {
                add_product(sum, a.as_words(), b.as_words());
            } else {
                // As in `mul`, a factor may come from a ring with more digits.
                add_product(sum, self.mul(a, b).as_words(), &[1]);
            }
        }
        self.words(sum)
    }

    #[inline]
    fn is_long(&self, terms: usize) -> bool {
        terms >= 4 && terms * (self.width() + 4) >= 128 && transform::is_available()
    }

    /// Kronecker's substitution, in words: each coefficient gets as many places as a product of two fills.
    fn long_product(
        &self,
        a: &[Natural],
        b: &[Natural],
        places: Range<usize>,
        budget: &Budget,
    ) -> Option<Vec<Natural>> {
        let slot = 2 * self.width() - 1;
        if (a.len() + b.len()) * slot > transform::MOST_WORDS {
            return schoolbook(self, a, b, places, budget);
        }
        let spread = |f: &[Natural]| {
            let mut words = vec![0; f.len().min(places.end) * slot];
            for (room, c) in words.chunks_exact_mut(slot).zip(f) {
                let c = if c < self.get() { c } else { &self.natural(c.clone()) };
                room[..c.as_words().len()].copy_from_slice(c.as_words());
            }
            words
        };
        let (first, bits) = (spread(a), self.get().bit_len().min(64) as u32);
        let second = if std::ptr::eq(a, b) { &first } else { &spread(b) };
        let mut sums = transform::convolve(
            Level::new(),
            [&first, second],
            bits,
            places.start * slot..places.end * slot,
            budget,
        )?;
        let (mut words, budget) =
            (SmallVec::<[u64; 16]>::from_elem(0, slot + 2), budget.if_long(slot > 1 << 7));
        let coefficient = |_| {
            budget.check()?;
            let mut carry = 0u128;
            for (word, (low, high)) in words[..slot].iter_mut().zip(&mut sums) {
                let total = carry + u128::from(low);
                (*word, carry) = (total as u64, high + (total >> 64));
            }
            words[slot..].copy_from_slice(&[carry as u64, (carry >> 64) as u64]);
            Some(self.words(&words))
        };
        places.map(coefficient).collect()
    }

    fn inverse(&self, a: &Natural) -> Option<Natural> {
        self.0.divisor.reduce(a.clone()).inv().map(|inverse| inverse.residue())
    }
}

/// Holds when the modulus is prime.
impl FiniteField for BigModulus {
    fn size(&self) -> Natural {
        self.get().clone()
    }

    fn characteristic(&self) -> Natural {
        self.size()
    }

    fn nth(&self, number: &Natural) -> Natural {
        self.natural(number.clone())
    }

    fn number(&self, a: &Natural) -> Natural {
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
    fn invert(&self, a: &Natural) -> Option<Natural> {
        if self.digits == 1 || a.bit_len() < EUCLID_BITS {
            return self.modulus.inverse(a);
        }
        let known = ((EUCLID_BITS / 2 / self.p.get().bit_len()) as u32).clamp(1, self.digits);
        let start = (Doubling::from(known), BigModulus::new(self.p.power(known)).inverse(a)?);
        Some(self.modulus.newton((&self.p, self.digits), a, start, BigModulus::improve_inverse))
    }
}

ring_through!(BigRing, modulus, Natural, BigRing::invert);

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
        size_of::<Natural>() + 16 + 2 * size_of_val(self.modulus.get().as_words())
    }

    fn order(&self, a: &Natural) -> u32 {
        self.p.order(a).map_or(self.digits, |order| order as u32)
    }

    fn is_unit(&self, a: &Natural) -> bool {
        !self.residue(a).is_zero()
    }

    fn shift_up(&self, a: &Natural, k: u32) -> Natural {
        if k >= self.digits { Natural::ZERO } else { self.mul(a, &self.p.power(k)) }
    }

    fn shift_down(&self, a: &Natural, k: u32) -> Natural {
        a / self.p.power(k)
    }

    fn residue(&self, a: &Natural) -> Natural {
        a % &self.residues.0.divisor
    }

    fn digit(&self, residue: &Natural) -> Natural {
        residue.clone()
    }

    fn reduce(&self, a: &Rational) -> Option<Natural> {
        self.modulus.rational(a)
    }

    fn lift(&self, a: &Natural) -> Rational {
        Rational::integer(a.clone().into())
    }

    fn recast(&self, _: &Self, a: &Natural) -> Natural {
        self.modulus.natural(a.clone())
    }

    fn times_modulus(&self, of: &Self, a: &Natural) -> Natural {
        self.modulus.natural(of.modulus.0.bits.map_or_else(|| a * of.modulus.get(), |bits| a << bits))
    }

    fn over_modulus(&self, of: &Self, a: &Natural) -> Natural {
        of.modulus.0.bits.map_or_else(|| a / &of.modulus.0.divisor, |bits| a >> bits)
    }

    fn combination<'a>(
        &self,
        terms: impl Iterator<Item = (&'a Rational, &'a Natural)>,
        product: Option<(&Natural, &Natural)>,
    ) -> Natural {
        let mut sum = Integer::from(product.map_or(Natural::ZERO, |(a, b)| a * b));
        for (c, a) in terms {
            sum += c.as_integer().map_or_else(|| (self.integral(c) * a).into(), |c| c * a);
        }
        let (sign, magnitude) = sum.into_parts();
        let magnitude = self.modulus.natural(magnitude);
        if sign == Sign::Negative { self.neg(&magnitude) } else { magnitude }
    }
}
