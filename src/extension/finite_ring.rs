//! The integers of an extension of Q_p, to any number of digits.

use super::finite::{AlgebraicNumber, Extension};
use crate::algebra::{Algebra, Dense, Galois};
use crate::arith::{BigModulus, BitTest, Natural, Rational, Rationals, Ring, Truncated, newton_inverse};
use crate::budget::QUICK_BYTES;
use crate::field::LocalField;

type Elem = Dense<Natural>;

/// `Z_p[w]/(h, π^digits)`. An element is its coefficients, each modulo its own power of p.
#[derive(Clone, Debug)]
pub struct ExtensionRing {
    field: Extension,
    digits: u32,
    algebra: Algebra<BigModulus>,
    /// The coefficients from this place on have one digit fewer than the first, and so this modulus.
    shorter: (usize, Natural),
}

impl ExtensionRing {
    pub fn new(field: &Extension, digits: u32) -> Self {
        let (p, e) = (field.prime(), field.ramification());
        let most = digits.div_ceil(e);
        let place = if digits.is_multiple_of(e) { usize::MAX } else { (digits % e) as usize };
        let algebra = field.exact().modulo(BigModulus::new(p.power(most)));
        Self { field: field.clone(), digits, algebra, shorter: (place, p.power(most - 1)) }
    }

    fn canonical(&self, a: Elem) -> Elem {
        let mut coefficients = a.into_coefficients();
        coefficients.iter_mut().skip(self.shorter.0).for_each(|c| *c %= &self.shorter.1);
        Dense::new(&self.algebra.base, coefficients)
    }

    /// Some exact element of the class, found faster than the canonical one.
    fn representative(&self, a: &Elem) -> AlgebraicNumber {
        AlgebraicNumber(a.map(&Rationals, |c| Rational::integer(c.clone().into())))
    }
}

impl Ring for ExtensionRing {
    type Elem = Elem;

    fn zero(&self) -> Elem {
        self.algebra.zero()
    }
    fn integer(&self, n: i64) -> Elem {
        self.algebra.integer(n)
    }
    fn is_zero(&self, a: &Elem) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &Elem, b: &Elem) -> Elem {
        self.canonical(self.algebra.add(a, b))
    }
    fn sub(&self, a: &Elem, b: &Elem) -> Elem {
        self.canonical(self.algebra.sub(a, b))
    }
    fn mul(&self, a: &Elem, b: &Elem) -> Elem {
        self.canonical(self.algebra.mul(a, b))
    }
    fn inverse(&self, a: &Elem) -> Option<Elem> {
        newton_inverse(self, a, |digits, inverse| {
            // Building a shorter ring pays only at a long precision.
            if digits == self.digits || self.element_size() < QUICK_BYTES {
                return self.improve_inverse(a, inverse);
            }
            let ring = Self::new(&self.field, digits);
            ring.improve_inverse(&ring.integral(&self.representative(a)), inverse)
        })
    }
    fn cost(&self, a: &Elem) -> usize {
        self.algebra.cost(a)
    }
}

impl Truncated for ExtensionRing {
    type Exact = AlgebraicNumber;
    type Residues = Galois;

    fn digits(&self) -> u32 {
        self.digits
    }
    fn residues(&self) -> &Galois {
        self.field.residues()
    }
    fn element_size(&self) -> usize {
        let coefficient = size_of::<Natural>() + 16 + self.algebra.base.get().bit_len() / 4;
        size_of::<Elem>() + self.algebra.modulus.degree() * coefficient
    }
    fn order(&self, a: &Elem) -> u32 {
        let order = |(i, c)| Some(self.field.term_order(i, self.field.prime().order(c)? as i64) as u32);
        a.coefficients().iter().enumerate().filter_map(order).min().unwrap_or(self.digits)
    }
    fn shift_up(&self, a: &Elem, k: u32) -> Elem {
        self.integral(&self.field.shift(&self.representative(a), k.min(self.digits).into()))
    }
    fn shift_down(&self, a: &Elem, k: u32) -> Elem {
        self.integral(&self.field.shift(&self.representative(a), -i64::from(k)))
    }
    fn residue(&self, a: &Elem) -> Natural {
        let (residues, p) = (self.residues(), self.residues().prime_field());
        let low = a.coefficients().iter().take(residues.degree());
        residues.element(&Dense::new(p, low.map(|c| c % p.get()).collect()))
    }
    fn digit(&self, residue: &Natural) -> Elem {
        self.residues().polynomial(residue)
    }
    fn reduce(&self, a: &AlgebraicNumber) -> Option<Elem> {
        let coefficients = a.0.coefficients().iter().map(|c| self.algebra.base.rational(c));
        Some(self.canonical(self.algebra.element(coefficients.collect::<Option<_>>()?)))
    }
    fn lift(&self, a: &Elem) -> AlgebraicNumber {
        self.field.truncate(&self.representative(a), self.digits.into())
    }
}
