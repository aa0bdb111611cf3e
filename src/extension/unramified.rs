//! The integers of an unramified extension to a moderate precision, where vector instructions serve.

use std::borrow::Cow;
use std::sync::Arc;

use super::model::Model;
use super::number_field::AlgebraicNumber;
use crate::algebra::{Dense, GaloisRing, Limbs};
use crate::arith::{BigModulus, Rational, Rationals, Ring, Truncated, ring_through};
use crate::field::LocalField;

/// `Z_p[w]/(h, p^digits)` for an `h` that is irreducible modulo p.
#[derive(Clone, Debug)]
pub struct UnramifiedRing {
    ring: GaloisRing,
    residues: GaloisRing,
    scalars: BigModulus,
    model: Arc<Model>,
}

impl UnramifiedRing {
    /// The ring with `digits` digits, or as many as it can have. `None` if `h` is not of that kind, or p is too long.
    pub(super) fn new(model: &Arc<Model>, digits: u32) -> Option<Self> {
        let (basis, h) = (&model.basis, &model.exact.algebra.modulus);
        let p = basis.base.prime();
        let word = p.as_word().filter(|_| basis.is_of_powers() && basis.ramification == 1)?;
        let digits =
            Some(digits.min(GaloisRing::most_digits(word, h.degree()))).filter(|&digits| digits > 1)?;
        let scalars = BigModulus::new(p.power(digits));
        let modulus: Vec<_> = h.coefficients().iter().map(|c| scalars.rational(c)).collect::<Option<_>>()?;
        let [ring, residues] = [digits, 1].map(|digits| GaloisRing::new(word, digits, &modulus));
        Some(Self { ring, residues, scalars, model: model.clone() })
    }
}

ring_through!(UnramifiedRing, ring, Limbs, |this: &UnramifiedRing, a| this.ring.inverse(a));

impl Truncated for UnramifiedRing {
    type Exact = AlgebraicNumber;
    type Residues = GaloisRing;

    fn digits(&self) -> u32 {
        self.ring.digits()
    }
    fn residues(&self) -> &GaloisRing {
        &self.residues
    }
    fn element_size(&self) -> usize {
        self.ring.element_size()
    }
    fn nested(&self, digits: u32) -> Option<Cow<'_, Self>> {
        Some(Cow::Owned(Self { ring: self.ring.cut(digits), ..self.clone() }))
    }
    fn order(&self, a: &Limbs) -> u32 {
        self.ring.order(a)
    }
    fn shift_up(&self, a: &Limbs, k: u32) -> Limbs {
        self.mul(a, &self.ring.scalar(self.model.basis.base.prime().power(k.min(self.digits()))))
    }
    fn shift_down(&self, a: &Limbs, k: u32) -> Limbs {
        let power = self.model.basis.base.prime().power(k);
        self.ring.element(self.ring.coefficients(a).map(|c| c / &power))
    }
    fn residue(&self, a: &Limbs) -> Limbs {
        self.residues.first_digit(a)
    }
    fn digit(&self, residue: &Limbs) -> Limbs {
        residue.clone()
    }
    fn reduce(&self, a: &AlgebraicNumber) -> Option<Limbs> {
        let coefficients: Option<Vec<_>> =
            a.polynomial.coefficients().iter().map(|c| self.scalars.rational(c)).collect();
        Some(self.ring.element(coefficients?.into_iter()))
    }
    fn lift(&self, a: &Limbs) -> AlgebraicNumber {
        let coefficients = self.ring.coefficients(a).map(|c| Rational::integer(c.into()));
        self.model.exact.number(Dense::new(&Rationals, coefficients.collect()))
    }
    fn symmetry(&self, f: &[Limbs]) -> Option<impl Fn(&Limbs) -> Limbs> {
        // Finding the automorphism is lifting a root of the modulus, which few short lifts do not repay.
        let repays = f.len().saturating_pow(3) > 4 * self.ring.degree();
        (repays && f.iter().all(|c| self.ring.is_scalar(c))).then_some(|a: &Limbs| self.ring.conjugate(a))
    }
}
