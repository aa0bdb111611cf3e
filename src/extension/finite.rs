//! Unramified and totally ramified extensions of Q_p.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::finite_ring::ExtensionRing;
use super::{DEGREE, sum_text};
use crate::algebra::{Algebra, Dense, Galois, digits};
use crate::arith::{BigModulus, FiniteField, Natural, Prime, Rational, Rationals, Ring};
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Qp, Sealed};
use crate::polynomial::Polynomial;

/// An unramified extension starts with a test of irreducibility.
const RESIDUE_BITS: Limit =
    Limit { what: "the number of bits in the size of the residue field", most: 1 << 14 };

/// The field `Q_p[w]/(h)` for an unramified or Eisenstein `h`, with `|p| = 1/p`. Cloning it is cheap.
///
/// In a polynomial, the name `w` is a constant of this field.
///
/// ```
/// use polydisc::{Extension, LocalField, Parser, Qp};
///
/// let field = Extension::new(&Qp::new(2)?, &"w^2 - 2".parse()?)?;
/// assert_eq!(field.valuation(&Parser::element(&field, "w")?), "1/2".parse()?);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Extension(Arc<Parts>);

struct Parts {
    base: Qp,
    exact: NumberField,
    residues: Galois,
    ramification: u32,
    /// The uniformiser and its inverse.
    steps: [AlgebraicNumber; 2],
    symbols: [(String, AlgebraicNumber); 1],
}

/// An exact element of an [`Extension`]: a polynomial in `w` with rational coefficients.
///
/// Read one with [`Parser::element`](crate::Parser::element). Its field does the arithmetic, with
/// [`add`](crate::LocalField::add), [`mul`](crate::LocalField::mul) and their siblings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AlgebraicNumber(pub(super) Dense<Rational>);

/// `Q[w]/(h)`.
#[derive(Clone, Debug)]
pub struct NumberField(pub(super) Algebra<Rationals>);

impl Extension {
    /// The extension of `base` by a root `w` of `h`, which is a polynomial in `w`.
    ///
    /// # Errors
    /// Unless `h`, once made monic, is irreducible modulo p or is Eisenstein.
    pub fn new(base: &Qp, h: &Polynomial) -> Result<Self> {
        let refuse = |why: &str| Error::Field(format!("{h} does not define an extension of {base}: {why}"));
        let in_w = h.with_variables(["w"]).ok().filter(|h| h.is_exact() && h.degree() > 0);
        let in_w = in_w.ok_or_else(|| refuse("it must be an exact polynomial in w, and not constant"))?;
        DEGREE.check(h.degree())?;
        let modulus = Dense::from_sparse(&Rationals, &in_w.exact).monic(&Rationals);
        let (p, lower) = (base.prime().get(), &modulus.coefficients()[..modulus.degree()]);
        let all_from = |least| lower.iter().all(|c| base.order(c).is_none_or(|order| order >= least));
        let is_eisenstein = lower.len() > 1 && all_from(1) && base.order(&lower[0]) == Some(1);
        let (ramification, is_integral) = (if is_eisenstein { h.degree() } else { 1 }, all_from(0));
        let exact = NumberField(Algebra { base: Rationals, modulus });
        let w = AlgebraicNumber(exact.0.generator());
        let (uniformiser, residues) = if is_eisenstein {
            (w.clone(), Galois::of_degree(p, 1))
        } else {
            RESIDUE_BITS.check((f64::from(h.degree()) * base.prime().log2()) as u64)?;
            let residues =
                is_integral.then(|| Galois::new(exact.modulo(BigModulus::new(p.clone())))).flatten();
            let why = "it is neither unramified (irreducible modulo p) nor Eisenstein";
            (base.prime().rational_power(1).into(), residues.ok_or_else(|| refuse(why))?)
        };
        let inverse = exact.inverse(&uniformiser).expect("a uniformiser is not zero");
        let (steps, symbols) = ([uniformiser, inverse], [("w".into(), w)]);
        Ok(Self(Arc::new(Parts { base: base.clone(), exact, residues, ramification, steps, symbols })))
    }

    /// The field that this extends.
    pub fn base(&self) -> &Qp {
        &self.0.base
    }

    pub(super) fn residues(&self) -> &Galois {
        &self.0.residues
    }

    /// The order of `w^i·p^k`. No two terms of an element can cancel.
    pub(super) fn term_order(&self, i: usize, k: i64) -> i64 {
        let e = i64::from(self.0.ramification);
        k * e + i as i64 % e
    }

    /// The digits of the coefficient of `w^i` that lie below `π^order`.
    pub(super) fn coefficient_digits(&self, i: usize, order: i64) -> i64 {
        -(self.term_order(i, 0) - order).div_euclid(self.0.ramification.into())
    }

    /// A short element that agrees with `x` below `π^order`.
    fn shortened(&self, x: &AlgebraicNumber, order: i64) -> AlgebraicNumber {
        let short = |(i, c)| self.0.base.truncate(c, self.coefficient_digits(i, order));
        AlgebraicNumber(Dense::new(&Rationals, x.0.coefficients().iter().enumerate().map(short).collect()))
    }
}

impl Sealed for Extension {}

impl LocalField for Extension {
    type Element = AlgebraicNumber;
    type Exact = NumberField;
    type Word = ExtensionRing;
    type Wide = ExtensionRing;

    fn ramification(&self) -> u32 {
        self.0.ramification
    }

    fn exact(&self) -> &NumberField {
        &self.0.exact
    }

    fn word(&self) -> Option<&ExtensionRing> {
        None
    }

    fn wide(&self, digits: u32) -> ExtensionRing {
        ExtensionRing::new(self, digits)
    }

    fn prime(&self) -> &Prime {
        self.0.base.prime()
    }

    fn residue_count(&self) -> Natural {
        self.0.residues.size()
    }

    fn rational(&self, x: &Rational) -> Result<AlgebraicNumber> {
        Ok(x.clone().into())
    }

    fn symbols(&self) -> &[(String, AlgebraicNumber)] {
        &self.0.symbols
    }

    fn order(&self, x: &AlgebraicNumber) -> Option<i64> {
        let terms = x.0.coefficients().iter().enumerate();
        terms.filter_map(|(i, c)| Some(self.term_order(i, self.0.base.order(c)?))).min()
    }

    fn shift(&self, x: &AlgebraicNumber, k: i64) -> AlgebraicNumber {
        if k == 0 || x.0.is_zero() {
            return x.clone();
        }
        self.exact().mul(x, &self.exact().pow(&self.0.steps[usize::from(k < 0)], &k.unsigned_abs().into()))
    }

    fn digit(&self, number: &Natural) -> AlgebraicNumber {
        let coefficients = digits(number, self.prime().get());
        AlgebraicNumber(Dense::new(&Rationals, coefficients.iter().map(|c| self.0.base.digit(c)).collect()))
    }

    fn truncate(&self, x: &AlgebraicNumber, order: i64) -> AlgebraicNumber {
        let (exact, x) = (self.exact(), self.shortened(x, order));
        let Some(first) = self.order(&x).filter(|_| self.0.ramification > 1) else { return x };
        // The digits in powers of w are not those of the coefficients, so they are found by halves.
        let (unit, digits) = (self.shift(&x, -first), order - first);
        if digits == 1 {
            return self.shift(&self.shortened(&unit, 1), first);
        }
        let low = self.truncate(&unit, digits / 2);
        let high = self.truncate(&exact.sub(&unit, &low), digits);
        self.shift(&exact.add(&low, &high), first)
    }

    fn residue_degree(&self) -> usize {
        self.residues().degree()
    }

    fn check_places(&self, places: u128) -> Result<()> {
        // Digits in powers of w are found one at a time.
        const RAMIFIED: Limit =
            Limit { what: "the precision times the degree of a ramified extension", most: 1 << 18 };
        if self.0.ramification > 1 { RAMIFIED.check(places) } else { super::PLACES.check(places) }
    }

    fn base_symbol(&self) -> String {
        self.0.base.base_symbol()
    }
}

impl NumberField {
    /// The integers of the field, modulo a power of p.
    pub(super) fn modulo(&self, base: BigModulus) -> Algebra<BigModulus> {
        Algebra { modulus: self.0.modulus.map(&base, |c| base.rational(c).expect("h is integral")), base }
    }
}

impl Ring for NumberField {
    type Elem = AlgebraicNumber;

    fn zero(&self) -> Self::Elem {
        AlgebraicNumber(self.0.zero())
    }
    fn integer(&self, n: i64) -> Self::Elem {
        AlgebraicNumber(self.0.integer(n))
    }
    fn is_zero(&self, a: &Self::Elem) -> bool {
        a.0.is_zero()
    }
    fn add(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        AlgebraicNumber(self.0.add(&a.0, &b.0))
    }
    fn sub(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        AlgebraicNumber(self.0.sub(&a.0, &b.0))
    }
    fn mul(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        AlgebraicNumber(self.0.mul(&a.0, &b.0))
    }
    fn inverse(&self, a: &Self::Elem) -> Option<Self::Elem> {
        self.0.inverse(&a.0).map(AlgebraicNumber)
    }
    fn cost(&self, a: &Self::Elem) -> usize {
        self.0.cost(&a.0)
    }
}

impl From<Rational> for AlgebraicNumber {
    fn from(x: Rational) -> Self {
        Self(Dense::new(&Rationals, vec![x]))
    }
}

impl fmt::Display for AlgebraicNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coefficients = self.0.coefficients().iter().map(Rational::to_string);
        f.pad(&sum_text("w", (0i64..).map(Rational::from).zip(coefficients)))
    }
}

impl fmt::Debug for AlgebraicNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        self.0.base == other.0.base && self.0.exact.0.modulus == other.0.exact.0.modulus
    }
}

impl Eq for Extension {}

impl Hash for Extension {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.base.hash(state);
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let h = self.0.exact.0.modulus.to_sparse(&Rationals, 0);
        write!(f, "{}[w]/({})", self.0.base, Polynomial::new(Polynomial::variable("w").names, h))
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
