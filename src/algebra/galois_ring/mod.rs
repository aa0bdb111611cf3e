//! Galois rings for a short prime, with products by vector instructions.
//!
//! Coefficients are cut into limbs in a base that is a power of p. So a product is a sum of convolutions of limbs,
//! those beyond the precision are never formed, and reducing modulo `p^digits` is only carrying.

mod kernels;
mod limbs;
mod sums;
#[cfg(test)]
mod tests;

use std::iter::successors;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use kernels::{LANES, ROOM, Radix};
pub use limbs::Limbs;
use sums::{Matrix, Sum};

use super::dense::evaluate_in_blocks;
use super::{Algebra, Dense};
use crate::arith::{DivRemAssign, Doubling, FiniteField, Natural, Ring, WordModulus};

/// Products are quadratic in the limbs, and in the limbs times the degree. Beyond these, long integers do better.
const MOST_LIMBS: usize = 128;
const MOST_FLOATS: usize = 2048;

/// `(Z/p^digits)[w]/(h)` for a monic `h` that is irreducible modulo p. With one digit it is a field.
#[derive(Clone, Debug)]
pub struct GaloisRing {
    parts: Arc<Parts>,
    /// The limbs that results keep.
    limbs: usize,
}

#[derive(Debug)]
struct Parts {
    p: u64,
    digits: u32,
    degree: usize,
    /// The degree, rounded up to whole vectors.
    width: usize,
    limb_digits: u32,
    /// That of the last limb may be smaller than the rest.
    radices: Vec<Radix>,
    /// The products of limbs that a sum has room for.
    capacity: usize,
    level: Level,
    modulus: Vec<Natural>,
    residues: Algebra<WordModulus>,
    /// The powers of w from the degree on.
    high_powers: OnceLock<Matrix>,
    /// The images of the powers of w under the Frobenius automorphism.
    frobenius: OnceLock<Matrix>,
}

impl GaloisRing {
    /// The most digits that a ring can have. It is 0 if p is too long.
    pub fn most_digits(p: u64, degree: usize) -> u32 {
        let most = MOST_LIMBS.min(MOST_FLOATS / degree);
        // A long p fits only if the limbs are few.
        let limbs = most.min((ROOM / p / p).saturating_sub(1) as usize / degree);
        limbs as u32 * Self::limb_digits(p, degree, limbs)
    }

    /// The most digits in a limb that leave room for one product, and for what was there before.
    fn limb_digits(p: u64, degree: usize, limbs: usize) -> u32 {
        (ROOM / (degree * limbs + 1) as u64).isqrt().ilog(p)
    }

    /// `digits` is positive, and no more than [the most](Self::most_digits).
    pub fn new(p: u64, digits: u32, modulus: &[Natural]) -> Self {
        let (degree, base) = (modulus.len() - 1, WordModulus::new(p));
        let fits = |&limbs: &u32| limbs * Self::limb_digits(p, degree, limbs as usize) >= digits;
        let each = digits.div_ceil((1..=MOST_LIMBS as u32).find(fits).expect("the digits are not too many"));
        let radix = |below: u32| Radix::new(p.pow(each.min(digits - below)));
        let reduction = Dense::new(&base, modulus.iter().map(|c| base.nth(c)).collect());
        let parts = Arc::new(Parts {
            p,
            digits,
            degree,
            width: degree.next_multiple_of(LANES),
            limb_digits: each,
            radices: (0..digits).step_by(each as usize).map(radix).collect(),
            capacity: usize::try_from(ROOM / p.pow(2 * each)).unwrap_or(usize::MAX),
            level: Level::new(),
            modulus: modulus.to_vec(),
            residues: Algebra { base, modulus: reduction },
            high_powers: OnceLock::new(),
            frobenius: OnceLock::new(),
        });
        Self { limbs: parts.radices.len(), parts }
    }

    /// The same ring, but with results cut off as soon after `digits` digits as limbs allow.
    pub fn cut(&self, digits: u32) -> Self {
        Self {
            parts: self.parts.clone(),
            limbs: (digits.div_ceil(self.parts.limb_digits) as usize).min(self.limbs),
        }
    }

    fn whole(&self) -> Self {
        Self { parts: self.parts.clone(), limbs: self.parts.radices.len() }
    }

    #[inline]
    fn radices(&self) -> &[Radix] {
        &self.parts.radices[..self.limbs]
    }

    pub fn digits(&self) -> u32 {
        self.parts.digits.min(self.limbs as u32 * self.parts.limb_digits)
    }

    pub fn degree(&self) -> usize {
        self.parts.degree
    }

    /// The bytes of the longest element.
    pub fn element_size(&self) -> usize {
        size_of::<Limbs>() + size_of::<f64>() * self.limbs * (self.parts.width + LANES)
    }

    /// The element with these coefficients, which are no more than the degree.
    pub fn element(&self, coefficients: impl ExactSizeIterator<Item = Natural>) -> Limbs {
        let mut sum = Sum::new(self, coefficients.len());
        for (place, mut c) in coefficients.enumerate() {
            for (limb, radix) in self.radices().iter().enumerate() {
                if !c.is_zero() {
                    sum.limb(limb)[place] = c.div_rem_assign(radix.value) as f64;
                }
            }
        }
        sum.trimmed()
    }

    pub fn coefficients(&self, a: &Limbs) -> impl ExactSizeIterator<Item = Natural> {
        let radix = self.parts.radices[0].value;
        (0..a.places).map(move |place| {
            let limbs = (0..a.count).rev().map(|limb| a.limb(limb)[place] as u64);
            limbs.fold(Natural::ZERO, |high, limb| high * radix + limb)
        })
    }

    /// The one-digit element that is congruent modulo p to `a`, which is of any ring with this modulus.
    pub fn first_digit(&self, a: &Limbs) -> Limbs {
        self.words(a.limb(0).iter().map(|&c| c as u64 % self.parts.p))
    }

    /// The exponent of p in `a`, or the digits for zero.
    pub fn order(&self, a: &Limbs) -> u32 {
        let is_used = |&limb: &usize| a.limb(limb).iter().any(|&c| c != 0.0);
        let Some(limb) = (0..a.count).find(is_used) else { return self.digits() };
        let divides = |power: &u64| a.limb(limb).iter().all(|&c| (c as u64).is_multiple_of(*power));
        let within = successors(Some(self.parts.p), |power| power.checked_mul(self.parts.p))
            .take_while(divides)
            .count();
        limb as u32 * self.parts.limb_digits + within as u32
    }

    /// Whether `a` lies in `Z/p^digits`.
    pub fn is_scalar(&self, a: &Limbs) -> bool {
        a.places <= 1
    }

    /// The image under the automorphism that is the p-th power modulo p.
    pub fn conjugate(&self, a: &Limbs) -> Limbs {
        if self.is_scalar(a) {
            return a.clone();
        }
        let powers = || {
            let ring = self.whole();
            let image = ring.conjugate_generator();
            Matrix::new(&ring, successors(Some(ring.one()), |power| Some(ring.mul(power, &image))))
        };
        self.parts.frobenius.get_or_init(powers).apply(self, a)
    }

    /// The root of the modulus that is `w^p` modulo p, by Newton's method.
    fn conjugate_generator(&self) -> Limbs {
        let mut root = self.cut(1).pow(&self.words([0, 1].into_iter()), &self.parts.p.into());
        if self.parts.digits == 1 {
            return root;
        }
        let h = Dense::new(self, self.parts.modulus.iter().map(|c| self.scalar(c.clone())).collect());
        let (slope, mut powers) = (h.derivative(self), vec![self.one(); self.parts.degree.isqrt() + 1]);
        let mut at = |ring: &Self, f: &Dense<_>, x: &_| {
            evaluate_in_blocks(ring, f.coefficients(), |c| c, x, &mut powers)
        };
        let mut inverse =
            self.first_inverse(&at(&self.cut(1), &slope, &root)).expect("the modulus is separable");
        for digits in Doubling::from(1).steps(self.parts.digits) {
            let ring = self.cut(digits);
            root = ring.sub(&root, &ring.mul(&at(&ring, &h, &root), &inverse));
            if digits < self.parts.digits {
                inverse = ring.improve_inverse(&at(&ring, &slope, &root), &inverse);
            }
        }
        root
    }

    pub fn scalar(&self, n: Natural) -> Limbs {
        self.element([n].into_iter())
    }

    /// The element with these coefficients, which fit the first limb.
    fn words(&self, coefficients: impl ExactSizeIterator<Item = u64>) -> Limbs {
        let mut sum = Sum::new(self, coefficients.len());
        sum.limb(0).iter_mut().zip(coefficients).for_each(|(place, c)| *place = c as f64);
        sum.trimmed()
    }

    /// The inverse modulo p.
    fn first_inverse(&self, a: &Limbs) -> Option<Limbs> {
        let (residues, p) = (&self.parts.residues, &self.parts.residues.base);
        let a = residues.element(a.limb(0).iter().map(|&c| p.word(c as u64)).collect());
        Some(self.words(residues.inverse(&a)?.coefficients().iter().map(|&c| p.value(c))))
    }

    /// `a + sign·b`.
    fn combine(&self, a: &Limbs, sign: f64, b: &Limbs) -> Limbs {
        let mut sum = Sum::new(self, a.places.max(b.places));
        sum.add(1.0, a);
        sum.add(sign, b);
        sum.reduced()
    }
}

impl Ring for GaloisRing {
    type Elem = Limbs;

    fn zero(&self) -> Limbs {
        Limbs::zeros(0, 0)
    }
    fn integer(&self, n: i64) -> Limbs {
        let magnitude = self.scalar(n.unsigned_abs().into());
        if n < 0 { self.neg(&magnitude) } else { magnitude }
    }
    #[inline]
    fn is_zero(&self, a: &Limbs) -> bool {
        a.places == 0
    }
    fn add(&self, a: &Limbs, b: &Limbs) -> Limbs {
        self.combine(a, 1.0, b)
    }
    fn sub(&self, a: &Limbs, b: &Limbs) -> Limbs {
        self.combine(a, -1.0, b)
    }
    fn mul(&self, a: &Limbs, b: &Limbs) -> Limbs {
        self.mul_add(a, b, &self.zero())
    }
    fn mul_add(&self, a: &Limbs, b: &Limbs, c: &Limbs) -> Limbs {
        let mut sum = Sum::new(self, 0);
        sum.add(1.0, c);
        sum.add_product(a, b);
        sum.reduced()
    }
    fn dot<'a>(&self, pairs: impl Iterator<Item = (&'a Limbs, &'a Limbs)>) -> Limbs {
        let mut sum = Sum::new(self, 0);
        pairs.for_each(|(a, b)| sum.add_product(a, b));
        sum.reduced()
    }
    fn inverse(&self, a: &Limbs) -> Option<Limbs> {
        let steps = Doubling::from(1).steps(self.digits());
        Some(
            steps.fold(self.first_inverse(a)?, |inverse, digits| {
                self.cut(digits).improve_inverse(a, &inverse)
            }),
        )
    }
}

/// Holds when there is one digit. Elements are numbered as in [`Galois`](super::Galois).
impl FiniteField for GaloisRing {
    fn size(&self) -> Natural {
        self.characteristic().pow(self.parts.degree)
    }
    fn characteristic(&self) -> Natural {
        self.parts.p.into()
    }
    fn nth(&self, number: &Natural) -> Limbs {
        let mut rest = number.clone();
        self.words((0..self.parts.degree).map(|_| rest.div_rem_assign(self.parts.p)))
    }
    fn number(&self, a: &Limbs) -> Natural {
        a.limb(0).iter().rev().fold(Natural::ZERO, |high, &c| high * self.parts.p + c as u64)
    }
    fn frobenius(&self, a: &Limbs) -> Limbs {
        self.conjugate(a)
    }
}
