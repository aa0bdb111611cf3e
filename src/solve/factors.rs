//! Factorisation over the field.

use std::fmt;

use super::{NewtonPolygon, Solver};
use crate::algebra::Dense;
use crate::arith::{Rational, Ring, Truncated};
use crate::budget::to_the_end;
use crate::error::{Error, Limit, Result};
use crate::extension::precompiled;
use crate::factor::{Irreducible, Primitive, irreducibles, stated};
use crate::field::{LocalField, Qp, Valuation};
use crate::polynomial::Polynomial;
use crate::sort::Arrange;
use crate::space::{Disc, Polydisc};

const BITS: Limit =
    Limit { what: "the degree of a polynomial to factor times the precision in bits", most: 1 << 30 };

/// A monic factor that is proved irreducible. It prints with the `O(p^n)` of each coefficient, unless it is exact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Factor<K: LocalField = Qp> {
    /// From the constant term up. The last is 1.
    pub coefficients: Vec<K::Element>,
    /// Each coefficient is right to within `p^-digits`. That is the precision asked, or less where inexact
    /// coefficients do not fix so many, or infinite if the factor has been verified exactly.
    pub digits: Valuation,
    /// How often it divides the polynomial.
    pub multiplicity: u32,
    /// The ramification index of the extension that it defines.
    pub ramification: u32,
    /// The residue degree of that extension.
    pub residue_degree: u32,
    field: K,
    variable: String,
}

/// The answer of [`Solver::factor`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Factorisation<K: LocalField = Qp> {
    /// One entry for each distinct factor, even if two agree to the precision asked, by rising degree.
    pub factors: Vec<Factor<K>>,
    /// Whether those are all. It is false if a budget ran out, or the coefficients have too few digits to part the rest.
    pub complete: bool,
}

impl<K: LocalField> Solver<K> {
    /// The monic irreducible factors of a polynomial in one variable.
    ///
    /// ```
    /// use polydisc::{Qp, Solver};
    ///
    /// let found = Solver::new(&Qp::new(2)?).precision(8).factor(&"(x - 3)^2 * (x^4 + 6x^2 + 16)".parse()?)?;
    /// assert!(found.complete);
    /// assert_eq!((found.factors[0].to_string(), found.factors[0].multiplicity), ("x - 3".into(), 2));
    /// assert_eq!(found.factors[1].to_string(), "x^2 + O(2^8)*x + (78 + O(2^8))");
    /// assert_eq!((found.factors[1].ramification, found.factors[1].residue_degree), (2, 1));
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the polynomial is zero or has several variables, the precision is out of range, or a coefficient belongs to
    /// another field.
    pub fn factor(&self, polynomial: &Polynomial) -> Result<Factorisation<K>> {
        precompiled!(Solver::find_factors, fn(&Solver<K>, &Polynomial) -> Result<Factorisation<K>>)(
            self, polynomial,
        )
    }

    fn find_factors(&self, polynomial: &Polynomial) -> Result<Factorisation<K>> {
        let (field, names) = (&self.field, self.variables(std::slice::from_ref(polynomial))?);
        let (f, errors) = stated(field, polynomial)?;
        if f.is_zero() && errors.is_empty() {
            return Err(Error::Undefined("the factorisation of zero".into()));
        }
        BITS.check((f64::from(polynomial.degree()) * self.order() as f64 * field.prime().log2()) as u64)?;
        let f = Primitive::new(field, Dense::into_coefficients(f), errors);
        let (found, complete) = irreducibles(field, &f, self.order() as u32, &self.budget());
        let factor = |Irreducible { polynomial, order, multiplicity, ramification, residue_degree }| Factor {
            coefficients: Dense::into_coefficients(polynomial),
            digits: Valuation::of_order(order, field.ramification()),
            multiplicity,
            ramification,
            residue_degree,
            field: field.clone(),
            variable: names[0].clone(),
        };
        let mut factors: Vec<_> = found.into_iter().map(factor).collect();
        factors.arrange_by_key(|factor| (factor.degree(), factor.multiplicity, factor.ramification));
        Ok(Factorisation { factors, complete })
    }
}

impl<K: LocalField> Factor<K> {
    /// The ramification index times the residue degree.
    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The smallest disc with a centre in the field that the digits show to hold its roots.
    pub fn disc(&self) -> Polydisc<K> {
        precompiled!(Factor::find_disc, fn(&Factor<K>) -> Polydisc<K>)(self)
    }

    fn find_disc(&self) -> Polydisc<K> {
        let (field, exact, ring) = (&self.field, self.field.exact(), self.field.wide(1));
        let disc = |centre, digits| Polydisc::of(field, [Disc::canonical(field, &centre, digits)]);
        if let [constant, _] = &self.coefficients[..] {
            return disc(exact.neg(constant), self.digits.clone());
        }
        // Conjugates are all as far from a centre, which moves for as long as they share their next digit.
        let (degree, mut centre) = (self.degree() as i64, exact.zero());
        loop {
            let moved = to_the_end(|budget| {
                Dense::shifted(exact, &self.coefficients, &centre, usize::MAX / 2, budget)
            });
            let size =
                field.valuation(&centre).to_rational().map_or(Rational::ZERO, |v| v.min(Rational::ZERO));
            let known = self.digits.to_rational().map(|digits| (digits + size * (degree - 1)) / degree);
            let side = NewtonPolygon::of(field, &moved).sides.into_iter().find(|side| side.from.0 == 0);
            let Some(side) =
                side.filter(|side| known.as_ref().is_none_or(|known| -side.slope.clone() < *known))
            else {
                return disc(centre, known.map_or(Valuation::INFINITE, Valuation::from));
            };
            let residual = side.residual.iter().map(|c| ring.residue(&ring.integral(c))).collect();
            let (digits, roots) =
                (Valuation::from(-side.slope), Dense::new(ring.residues(), residual).roots(ring.residues()));
            let order =
                digits.steps(field.ramification()).filter(|&order| field.valuation_of_order(order) == digits);
            let Some((order, digit)) = order.zip(roots.first()) else {
                return disc(centre, digits);
            };
            centre = exact.add(&centre, &field.shift(&ring.lift(&ring.digit(digit)), order));
        }
    }
}

impl<K: LocalField> fmt::Display for Factor<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |(k, c): (usize, &K::Element)| {
            let digits = if k == self.degree() { Valuation::INFINITE } else { self.digits.clone() };
            let text = Polydisc::new(&self.field, [c.clone()], [digits])
                .map_or_else(|_| c.to_string(), |disc| disc.to_string());
            ((k as i64).into(), if k == 0 && text.contains(' ') { format!("({text})") } else { text })
        };
        f.pad(&crate::extension::sum_text(
            &self.variable,
            self.coefficients.iter().enumerate().rev().map(shown),
        ))
    }
}
