//! Global fields, whose elements are found again from their images in many finite rings.

use super::Dense;
use crate::arith::{Rational, Rationals, Remainders, Ring, WordModulus, primes_below, reconstruct};
use crate::budget::Budget;

/// An element of one of the finite rings of `F`.
type Image<F> = <<F as GlobalField>::Finite as Ring>::Elem;

/// The rationals, a number field, or the rational functions over a finite field.
pub trait GlobalField: Ring {
    /// Its integers modulo one prime, which need not give a field.
    type Finite: Ring;
    /// Some elements, as far as their images show them.
    type Known;

    /// The rings at different primes, without end.
    fn finite_rings(&self) -> impl Iterator<Item = Self::Finite>;

    /// `None` if the prime is in the denominator.
    fn image(&self, ring: &Self::Finite, x: &Self::Elem) -> Option<Image<Self>>;

    /// So many elements, of which nothing is known yet.
    fn unknown(&self, count: usize) -> Self::Known;

    fn join(&self, known: &mut Self::Known, ring: &Self::Finite, images: &[Image<Self>]);

    /// The shortest elements with the images so far, for the caller to verify.
    fn guess(&self, known: &Self::Known, budget: &Budget) -> Option<Vec<Self::Elem>>;

    /// `x` as a fraction, if it is one.
    fn to_rational(&self, x: &Self::Elem) -> Option<Rational>;
}

impl<E: Clone> Dense<E> {
    /// The monic gcd. Euclid's algorithm has huge remainders, so this joins the gcds modulo primes until the result
    /// divides. `None` if time runs out.
    pub fn modular_gcd(
        &self,
        field: &impl GlobalField<Elem = E>,
        other: &Self,
        budget: &Budget,
    ) -> Option<Self> {
        if self.is_zero() || other.is_zero() {
            return Some(self.add(field, other).monic(field));
        }
        let (mut known, mut degree, mut count) = (field.unknown(0), usize::MAX, 0u32);
        for ring in field.finite_rings() {
            budget.check()?;
            let reduced = |f: &Self| {
                let image = f.try_map(&ring, |c| field.image(&ring, c))?;
                (image.coefficients().len() == f.coefficients().len()).then_some(image)
            };
            let pair = reduced(self).zip(reduced(other));
            // An unlucky prime gives too high a degree.
            let gcd = pair.and_then(|(a, b)| a.gcd_while(&ring, &b, budget));
            let Some(gcd) = gcd.filter(|gcd| gcd.degree() <= degree) else { continue };
            if gcd.degree() == 0 {
                return Some(Self::new(field, vec![field.one()]));
            }
            if gcd.degree() < degree {
                (known, degree, count) = (field.unknown(gcd.degree() + 1), gcd.degree(), 0);
            }
            field.join(&mut known, &ring, gcd.coefficients());
            count += 1;
            if let Some(guess) = count.is_power_of_two().then(|| field.guess(&known, budget)).flatten() {
                let guess = Self::new(field, guess);
                let divides = |f: &Self| Some(f.div_rem_while(field, &guess, budget)?.1.is_zero());
                if divides(self)? && divides(other)? {
                    return Some(guess);
                }
            }
        }
        None
    }
}

impl GlobalField for Rationals {
    type Finite = WordModulus;
    type Known = Remainders;

    fn finite_rings(&self) -> impl Iterator<Item = WordModulus> {
        primes_below(62).map(WordModulus::new)
    }
    fn image(&self, ring: &WordModulus, x: &Rational) -> Option<u64> {
        ring.rational(x)
    }
    fn unknown(&self, count: usize) -> Remainders {
        Remainders::new(count)
    }
    fn join(&self, known: &mut Remainders, ring: &WordModulus, images: &[u64]) {
        known.join(ring, images);
    }
    fn guess(&self, known: &Remainders, budget: &Budget) -> Option<Vec<Rational>> {
        known.values.iter().map(|c| budget.check().and_then(|()| reconstruct(c, &known.modulus))).collect()
    }
    fn to_rational(&self, x: &Rational) -> Option<Rational> {
        Some(x.clone())
    }
}
