//! Rational functions, from their images modulo irreducible polynomials.

use rand::SeedableRng;

use super::rational_function::{RationalFunction, RationalFunctions};
use crate::algebra::{Algebra, Dense, Galois, GlobalField};
use crate::arith::{BitTest, FiniteField, Natural, Random, Rational, Ring};
use crate::budget::Budget;

/// A field with so many bits is seldom unlucky.
const LEAST_BITS: usize = 16;

/// The random polynomials that are tried of each degree.
const CANDIDATES: usize = 256;

/// Some polynomials, modulo a product of irreducible ones.
#[derive(Debug)]
pub struct Remainders {
    values: Vec<Dense<Natural>>,
    modulus: Dense<Natural>,
}

impl GlobalField for RationalFunctions {
    type Finite = Algebra<Galois>;
    type Known = Remainders;

    fn finite_rings(&self) -> impl Iterator<Item = Self::Finite> {
        let (base, mut rng) = (&self.polynomials.field, Random::seed_from_u64(0));
        let least = LEAST_BITS.div_ceil(base.size().bit_len() - 1);
        let candidates = (0..).map(move |k| {
            let lower = (0..least + k / CANDIDATES).map(|_| base.random(&mut rng));
            Algebra { modulus: Dense::new(base, lower.chain([base.one()]).collect()), base: base.clone() }
        });
        candidates.filter(Algebra::is_field)
    }

    fn image(&self, ring: &Self::Finite, x: &RationalFunction) -> Option<Dense<Natural>> {
        let reduced = |a| ring.element(self.polynomials.unpack(a).into_coefficients());
        let power = ring.pow(&ring.generator(), &x.order.unsigned_abs().into());
        let (mut above, mut below) = (reduced(&x.numerator), reduced(&x.denominator));
        let shifted = if x.order < 0 { &mut below } else { &mut above };
        *shifted = ring.mul(shifted, &power);
        Some(ring.mul(&above, &ring.inverse(&below)?))
    }

    fn unknown(&self, count: usize) -> Remainders {
        let base = &self.polynomials.field;
        Remainders {
            values: vec![Dense::new(base, Vec::new()); count],
            modulus: Dense::new(base, vec![base.one()]),
        }
    }

    fn join(
        &self,
        Remainders { values, modulus }: &mut Remainders,
        ring: &Self::Finite,
        images: &[Dense<Natural>],
    ) {
        let (base, reduced) = (&ring.base, |a: &Dense<Natural>| ring.element(a.coefficients().to_vec()));
        // A prime that was drawn before adds nothing.
        let Some(inverse) = ring.inverse(&reduced(modulus)) else { return };
        for (value, image) in values.iter_mut().zip(images) {
            *value =
                value.add(base, &modulus.mul(base, &ring.mul(&ring.sub(image, &reduced(value)), &inverse)));
        }
        *modulus = modulus.mul(base, &ring.modulus);
    }

    fn guess(
        &self,
        Remainders { values, modulus }: &Remainders,
        budget: &Budget,
    ) -> Option<Vec<RationalFunction>> {
        let base = &self.polynomials.field;
        let function = |a: &Dense<Natural>| self.polynomial(self.polynomials.pack(a.coefficients()), 0);
        // Each remainder of Euclid's algorithm is its cofactor times the value. The shortest pair is half way.
        let shortest = |value: &Dense<Natural>| {
            let mut high = (modulus.clone(), Dense::new(base, Vec::new()));
            let mut low = (value.clone(), Dense::new(base, vec![base.one()]));
            while 2 * low.0.degree() >= modulus.degree() {
                let (quotient, rest) = high.0.div_rem_while(base, &low.0, budget)?;
                let next = (rest, high.1.sub(base, &quotient.mul(base, &low.1)));
                (high, low) = (low, next);
            }
            Some(self.mul(&function(&low.0), &self.inverse(&function(&low.1))?))
        };
        values.iter().map(shortest).collect()
    }

    fn to_rational(&self, _: &RationalFunction) -> Option<Rational> {
        None
    }
}
