//! Polynomials over a finite field, each packed into one integer.

use crate::algebra::{Dense, Galois};
use crate::arith::{BitTest, DivRemAssign, FiniteField, Natural, Ring, WordModulus, bits, carryless};

/// `F_q[π]`. The coefficient of `π^k` takes `width` bits, from bit `k·width` on.
#[derive(Clone, Debug)]
pub struct Packed {
    pub field: Galois,
    pub width: usize,
    /// The same field in words, if it is prime and fits one. Long sums and gcds are far quicker there.
    words: Option<WordModulus>,
}

/// Packs the polynomials that an operation makes of two unpacked ones, whose coefficients are words if they can be.
macro_rules! unpacked {
    ($ring:ident, |$field:ident, $a:ident, $b:ident| $polynomials:expr) => {
        if let Some($field) = &$ring.words {
            let unpack =
                |a| Dense::new($field, bits::split_words(a, $ring.width).map(|c| $field.word(c)).collect());
            let ($a, $b) = (unpack($a), unpack($b));
            $polynomials
                .map(|f| bits::join_words(f.coefficients().iter().map(|&c| $field.value(c)), $ring.width))
        } else {
            let ($field, $a, $b) = (&$ring.field, $ring.unpack($a), $ring.unpack($b));
            $polynomials.map(|f| $ring.pack(f.coefficients()))
        }
    };
}

impl Packed {
    pub fn new(field: Galois) -> Self {
        let words = u64::try_from(field.size()).ok().filter(|_| field.degree() == 1).map(WordModulus::new);
        Self { width: (field.size() - Natural::ONE).bit_len(), field, words }
    }

    pub fn unpack(&self, a: &Natural) -> Dense<Natural> {
        Dense::new(&self.field, bits::split(a, self.width))
    }

    pub fn pack(&self, coefficients: &[Natural]) -> Natural {
        bits::join(coefficients, self.width)
    }

    /// The number of coefficients.
    #[inline]
    pub fn len(&self, a: &Natural) -> usize {
        a.bit_len().div_ceil(self.width)
    }

    #[inline]
    pub fn order(&self, a: &Natural) -> Option<usize> {
        Some(a.trailing_zeros()? / self.width)
    }

    /// `a` modulo `π^digits`.
    #[inline]
    pub fn low(&self, mut a: Natural, digits: usize) -> Natural {
        a.clear_high_bits(digits * self.width);
        a
    }

    #[inline]
    pub fn constant(&self, a: &Natural) -> Natural {
        a & Natural::ones(self.width)
    }

    pub fn div_rem(&self, a: &Natural, b: &Natural) -> (Natural, Natural) {
        if self.width > 1 {
            return unpacked!(self, |field, a, b| <[_; 2]>::from(a.div_rem(field, &b))).into();
        }
        let (mut quotient, mut rest) = (Natural::ZERO, a.clone());
        while let Some(gap) = rest.bit_len().checked_sub(b.bit_len()) {
            quotient.set_bit(gap);
            rest ^= b << gap;
        }
        (quotient, rest)
    }

    /// A greatest common divisor.
    pub fn gcd(&self, a: &Natural, b: &Natural) -> Natural {
        if self.width > 1 {
            let [gcd] = unpacked!(self, |field, a, b| [a.gcd(field, &b)]);
            return gcd;
        }
        let (mut a, mut b) = (a.clone(), b.clone());
        while !b.is_zero() {
            let rest = self.div_rem(&a, &b).1;
            (a, b) = (b, rest);
        }
        a
    }

    /// Kronecker's substitution: one product of integers, with room for each power of π and of the generator.
    fn substituted_product(&self, a: &Natural, b: &Natural) -> Natural {
        let (field, degree, p) = (&self.field, self.field.degree(), self.field.prime_field());
        let slot = (p.get().sqr() * (degree * self.len(a).min(self.len(b)))).bit_len();
        if let Some(field) = self.words.as_ref().filter(|_| slot <= 64) {
            let spread = |a| bits::join_words(bits::split_words(a, self.width), slot);
            let product = spread(a) * spread(b);
            let residues = bits::split_words(&product, slot).map(|sum| field.value(field.word(sum)));
            return bits::join_words(residues, self.width);
        }
        let span = 2 * degree - 1;
        let spread = |a: &Natural| {
            let mut slots = Vec::with_capacity(self.len(a) * span);
            for mut c in bits::split(a, self.width) {
                let end = slots.len() + span;
                while c >= *p.get() {
                    slots.push(c.div_rem_assign(p.get()));
                }
                slots.push(c);
                slots.resize(end, Natural::ZERO);
            }
            bits::join(&slots, slot)
        };
        // The generator is the element whose number is p.
        let gather = |sums: &[Natural]| {
            let residues = sums.iter().rev().map(|sum| p.natural(sum.clone()));
            residues.reduce(|high, c| field.mul_add(&high, p.get(), &c)).unwrap_or_default()
        };
        self.pack(&bits::split(&(spread(a) * spread(b)), slot).chunks(span).map(gather).collect::<Vec<_>>())
    }
}

impl Ring for Packed {
    type Elem = Natural;

    fn zero(&self) -> Natural {
        Natural::ZERO
    }
    fn one(&self) -> Natural {
        Natural::ONE
    }
    fn integer(&self, n: i64) -> Natural {
        self.field.integer(n)
    }
    fn is_zero(&self, a: &Natural) -> bool {
        a.is_zero()
    }
    #[inline]
    fn add(&self, a: &Natural, b: &Natural) -> Natural {
        if self.field.is_even() || a.is_zero() || b.is_zero() {
            return a ^ b;
        }
        let [sum] = unpacked!(self, |field, a, b| [a.add(field, &b)]);
        sum
    }
    #[inline]
    fn sub(&self, a: &Natural, b: &Natural) -> Natural {
        if self.field.is_even() || b.is_zero() {
            return a ^ b;
        }
        let [difference] = unpacked!(self, |field, a, b| [a.sub(field, &b)]);
        difference
    }
    #[inline]
    fn mul(&self, a: &Natural, b: &Natural) -> Natural {
        match self.width {
            _ if *a <= Natural::ONE || *b <= Natural::ONE => a * b,
            1 => carryless::product(a, b),
            _ => self.substituted_product(a, b),
        }
    }
    fn inverse(&self, a: &Natural) -> Option<Natural> {
        (self.len(a) == 1).then(|| self.field.inverse(a))?
    }
    fn cost(&self, a: &Natural) -> usize {
        1 + if self.width == 1 { a.bit_len() / 64 } else { self.len(a) * self.field.degree() }
    }
}
