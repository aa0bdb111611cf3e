//! Exact arithmetic in a finite extension of Q.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::sum_text;
use crate::algebra::{Algebra, Dense, GlobalField, dixon};
use crate::arith::{BigModulus, Rational, Rationals, Remainders, Ring, WordModulus, clear_denominators};
use crate::budget::{Budget, ENDLESS};

/// From this degree on, fractions cost more in gcds than in products, so they are kept out of inner loops.
const LONG: usize = 5;

/// An exact element of an [`Extension`](crate::Extension): a polynomial in its generator with rational coefficients.
///
/// Read one with [`Parser::element`](crate::Parser::element). Its field does the arithmetic, with
/// [`add`](crate::LocalField::add), [`mul`](crate::LocalField::mul) and their siblings.
#[derive(Clone)]
pub struct AlgebraicNumber {
    /// In the integral generator z.
    pub(super) polynomial: Dense<Rational>,
    /// A fraction needs none.
    generator: Option<Arc<Generator>>,
}

/// The generator that elements print in.
#[derive(Debug, PartialEq, Eq)]
pub struct Generator {
    pub name: String,
    /// The power of p that takes it to z.
    pub scale: Rational,
}

/// `Q[z]/(h)`, for a monic `h` with no p in a denominator.
#[derive(Clone, Debug)]
pub struct NumberField {
    pub(super) algebra: Algebra<Rationals>,
    pub(super) generator: Arc<Generator>,
}

impl NumberField {
    pub(super) fn number(&self, polynomial: Dense<Rational>) -> AlgebraicNumber {
        AlgebraicNumber { generator: (polynomial.degree() > 0).then(|| self.generator.clone()), polynomial }
    }

    /// `Z[z]/(h)` modulo a power of p.
    pub(super) fn modulo(&self, base: BigModulus) -> Algebra<BigModulus> {
        let modulus = self.algebra.modulus.map(&base, |c| base.rational(c).expect("h is integral"));
        Algebra { modulus, base }
    }

    /// Solves `a·x = 1` as linear equations, which spares the swelling remainders of Euclid's algorithm.
    fn long_inverse(&self, a: &Dense<Rational>) -> Option<Dense<Rational>> {
        let (algebra, n) = (&self.algebra, self.algebra.modulus.degree());
        let multiples =
            std::iter::successors(Some(a.clone()), |a| Some(algebra.mul(a, &algebra.generator())));
        let columns: Vec<_> = multiples.take(n).chain([algebra.one()]).collect();
        let row = |i| columns.iter().map(|c| c.coefficients().get(i).cloned().unwrap_or_default()).collect();
        Some(algebra.element(dixon::solve(n, &Vec::from_iter((0..n).map(row)), usize::MAX, &ENDLESS)?))
    }
}

impl Ring for NumberField {
    type Elem = AlgebraicNumber;

    fn zero(&self) -> Self::Elem {
        self.number(self.algebra.zero())
    }
    fn integer(&self, n: i64) -> Self::Elem {
        self.number(self.algebra.integer(n))
    }
    fn is_zero(&self, a: &Self::Elem) -> bool {
        a.polynomial.is_zero()
    }
    fn add(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        self.number(self.algebra.add(&a.polynomial, &b.polynomial))
    }
    fn sub(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        self.number(self.algebra.sub(&a.polynomial, &b.polynomial))
    }
    fn mul(&self, a: &Self::Elem, b: &Self::Elem) -> Self::Elem {
        let (a, b) = (&a.polynomial, &b.polynomial);
        if a.degree().min(b.degree()) + 1 < LONG {
            return self.number(self.algebra.mul(a, b));
        }
        let [(c, a), (d, b)] = [a, b].map(|x| clear_denominators(x.coefficients()));
        let (product, below) = (self.algebra.mul(&self.algebra.element(a), &self.algebra.element(b)), c * d);
        self.number(product.map(&Rationals, |c| c / &below))
    }
    fn inverse(&self, a: &Self::Elem) -> Option<Self::Elem> {
        let long = (a.polynomial.degree() + 1 >= LONG).then(|| self.long_inverse(&a.polynomial)).flatten();
        long.or_else(|| self.algebra.inverse(&a.polynomial)).map(|inverse| self.number(inverse))
    }
    fn cost(&self, a: &Self::Elem) -> usize {
        self.algebra.cost(&a.polynomial)
    }
}

/// An element is its coefficients, so they are found again as fractions are.
impl GlobalField for NumberField {
    type Finite = Algebra<WordModulus>;
    type Known = Remainders;

    fn finite_rings(&self) -> impl Iterator<Item = Self::Finite> {
        Rationals.finite_rings().filter_map(|base| {
            Some(Algebra { modulus: self.algebra.modulus.try_map(&base, |c| base.rational(c))?, base })
        })
    }
    fn image(&self, ring: &Self::Finite, x: &AlgebraicNumber) -> Option<Dense<u64>> {
        x.polynomial.try_map(&ring.base, |c| ring.base.rational(c))
    }
    fn unknown(&self, count: usize) -> Remainders {
        Remainders::new(count * self.algebra.modulus.degree())
    }
    fn join(&self, known: &mut Remainders, ring: &Self::Finite, images: &[Dense<u64>]) {
        let coefficients = images.iter().flat_map(|x| x.padded(&ring.base, ring.modulus.degree()));
        known.join(&ring.base, &Vec::from_iter(coefficients));
    }
    fn guess(&self, known: &Remainders, budget: &Budget) -> Option<Vec<AlgebraicNumber>> {
        let number = |coefficients: &[Rational]| self.number(self.algebra.element(coefficients.to_vec()));
        Some(Rationals.guess(known, budget)?.chunks(self.algebra.modulus.degree()).map(number).collect())
    }
    fn to_rational(&self, x: &AlgebraicNumber) -> Option<Rational> {
        (x.polynomial.degree() == 0).then(|| x.polynomial.evaluate(&Rationals, &Rational::ZERO))
    }
}

impl From<Rational> for AlgebraicNumber {
    fn from(x: Rational) -> Self {
        Self { polynomial: Dense::new(&Rationals, vec![x]), generator: None }
    }
}

impl PartialEq for AlgebraicNumber {
    fn eq(&self, other: &Self) -> bool {
        self.polynomial == other.polynomial && self.generator == other.generator
    }
}

impl Eq for AlgebraicNumber {}

impl Hash for AlgebraicNumber {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.polynomial.hash(state);
    }
}

impl fmt::Display for AlgebraicNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Generator { name, scale }) = self.generator.as_deref() else {
            return f.pad(&self.polynomial.coefficients().first().map_or("0".into(), Rational::to_string));
        };
        let shown = self.polynomial.clone().dilated(&Rationals, scale);
        let coefficients = shown.coefficients().iter().map(Rational::to_string);
        f.pad(&sum_text(name, (0i64..).map(Rational::from).zip(coefficients)))
    }
}

impl fmt::Debug for AlgebraicNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
