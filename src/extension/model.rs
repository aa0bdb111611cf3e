//! The structure of `Q_p[w]/(h)`: whether it is a field, its uniformiser, and its digits.

use std::sync::{Arc, OnceLock};

use super::basis::Basis;
use super::number_field::{AlgebraicNumber, Generator, NumberField};
use super::residues::Residues;
use crate::algebra::{Algebra, Dense, Galois};
use crate::arith::{BigModulus, Natural, Rational, Rationals, Ring};
use crate::budget::to_the_end;
use crate::error::{Limit, Result};
use crate::factor::{Quotient, quotient, square_free};
use crate::field::{LocalField, Qp};

/// Finding the field starts with a test of irreducibility modulo p.
const RESIDUE_BITS: Limit =
    Limit { what: "the number of bits in the size of the residue field", most: 1 << 14 };
const SEPARATION: Limit = Limit {
    what: "the degree of the extension times the bits that part its generator's conjugates",
    most: 1 << 16,
};
/// The digits of the first attempt, which the limit does not apply to.
const FIRST_DIGITS: u32 = 8;

#[derive(Debug)]
pub struct Model {
    pub exact: NumberField,
    pub basis: Basis,
    pub residues: Residues,
    pub uniformiser: AlgebraicNumber,
    /// Its inverse, which is long at a high degree.
    reciprocal: OnceLock<AlgebraicNumber>,
}

impl Model {
    /// For a monic `h` in the generator with this name. `None` if it is reducible.
    pub fn new(base: &Qp, h: &Dense<Rational>, name: &str) -> Result<Option<Self>> {
        let (n, p) = (h.degree(), base.prime().get());
        let rises = h.coefficients()[..n].iter().zip((1..=n as i64).rev());
        let depth = rises.filter_map(|(c, run)| Some(-base.order(c)?.div_euclid(run))).fold(0, i64::max);
        check_separation(base, n, depth as u32)?;
        let scale = base.prime().rational_power(depth);
        let modulus = h.clone().dilated(&Rationals, &base.prime().rational_power(-depth)).monic(&Rationals);
        let generator = Arc::new(Generator { name: name.into(), scale });
        let exact = NumberField { algebra: Algebra { base: Rationals, modulus }, generator };
        let Some((residues, basis)) = structure(base, &exact)? else { return Ok(None) };
        let uniformiser = match (0..n).find(|&i| basis.level(i) == 1) {
            Some(place) => {
                let coordinates = Vec::from_iter((0..=place).map(|i| Natural::from(i == place)));
                exact.number(basis.shortened(&basis.element(&coordinates), 2))
            }
            None => base.digit(p).into(),
        };
        Ok(Some(Self { exact, basis, residues, uniformiser, reciprocal: OnceLock::new() }))
    }

    pub fn shift(&self, x: &AlgebraicNumber, k: i64) -> AlgebraicNumber {
        if k == 0 || self.exact.is_zero(x) {
            return x.clone();
        }
        let invert = || self.exact.inverse(&self.uniformiser).expect("a uniformiser is not zero");
        let step = if k < 0 { self.reciprocal.get_or_init(invert) } else { &self.uniformiser };
        self.exact.mul(x, &self.exact.pow(step, &k.unsigned_abs().into()))
    }

    pub fn digit(&self, residue: &Natural) -> AlgebraicNumber {
        let digit = self.exact.number(self.basis.element(self.residues.coordinates(residue).coefficients()));
        if self.residues.is_of_powers() { digit } else { self.shortened(&digit, 1) }
    }

    /// Where the generator is a uniformiser, a centre is a sum of digits times its powers. Elsewhere such a sum would be
    /// far longer than the precision, so a centre has short coefficients instead.
    pub fn truncate(&self, x: &AlgebraicNumber, order: i64) -> AlgebraicNumber {
        let (exact, x) = (&self.exact, self.shortened(x, order));
        let is_eisenstein = self.basis.is_of_powers() && self.basis.ramification > 1;
        let Some(first) = is_eisenstein.then(|| self.basis.order(&x.polynomial)).flatten() else { return x };
        // The digits in powers of z are not those of the coefficients, so they are found by halves.
        let (unit, digits) = (self.shift(&x, -first), order - first);
        if digits == 1 {
            return self.shift(&self.shortened(&unit, 1), first);
        }
        let low = self.truncate(&unit, digits / 2);
        let high = self.truncate(&exact.sub(&unit, &low), digits);
        self.shift(&exact.add(&low, &high), first)
    }

    fn shortened(&self, x: &AlgebraicNumber, order: i64) -> AlgebraicNumber {
        self.exact.number(self.basis.shortened(&x.polynomial, order))
    }
}

/// `None` if the modulus is reducible.
fn structure(base: &Qp, exact: &NumberField) -> Result<Option<(Residues, Basis)>> {
    let (h, p) = (&exact.algebra.modulus, base.prime().get());
    let (n, reduction) = (h.degree(), exact.modulo(BigModulus::new(p.clone())));
    let of_powers = |e, field| Some((Residues::of_powers(field), Basis::of_powers(base, n, e)));
    let (field, residual) = (&reduction.base, &reduction.modulus);
    let is_power = residual.coefficients()[..n].iter().all(Natural::is_zero);
    if n > 1 && is_power && base.order(&h.coefficients()[0]) == Some(1) {
        return Ok(of_powers(n as u32, Galois::of_degree(p, 1)));
    }
    let repeated = residual.gcd(field, &residual.derivative(field)).degree();
    RESIDUE_BITS.check(((n - repeated) as f64 * base.prime().log2()) as u64)?;
    if repeated == 0 {
        return Ok(Galois::new(reduction).and_then(|field| of_powers(1, field)));
    }
    // The factors are shown in the error, so they too must part within the limit.
    let parts = to_the_end(|budget| square_free(base, h.clone(), budget));
    let mut found = None;
    for (part, _) in &parts {
        found = basis_for(base, &part.monic(&Rationals))?.filter(|_| part.degree() == n);
    }
    Ok(found.map(|basis| (Residues::new(exact, &basis), basis)))
}

/// For a monic, integral and square-free `h`. `None` if it is reducible.
fn basis_for(base: &Qp, h: &Dense<Rational>) -> Result<Option<Basis>> {
    let mut digits = FIRST_DIGITS;
    loop {
        match quotient(base, h, digits) {
            Quotient::Field { ramification, basis } => {
                return Ok(Some(Basis::new(base, ramification, &basis)));
            }
            Quotient::Reducible => return Ok(None),
            Quotient::Undecided => digits *= 2,
        }
        check_separation(base, h.degree(), digits)?;
    }
}

fn check_separation(base: &Qp, degree: usize, digits: u32) -> Result<()> {
    let bits = degree as f64 * f64::from(digits) * base.prime().log2();
    if digits > FIRST_DIGITS { SEPARATION.check(bits as u64) } else { Ok(()) }
}
