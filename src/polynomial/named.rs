//! The polynomials that users build.

use std::collections::BTreeMap;
use std::fmt;

use super::uncertainty::Ideals;
use super::{Names, Uncertainty};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};

/// A polynomial in named variables. Its coefficients are exact fractions, or p-adic numbers with an `O(p^n)`.
///
/// Build one with `+`, `-`, `*` and [`pow`](Self::pow), or parse it. Its variables are in natural order (`x2`
/// before `x10`) unless [`with_variables`](Self::with_variables) sets another, and that is the order of a
/// polydisc's coordinates.
///
/// ```
/// use polydisc::Polynomial;
///
/// let (x, y) = (Polynomial::variable("x"), Polynomial::variable("y"));
/// let f = (&x + &y).pow(2) - 2 * x * y - 1;
/// assert_eq!(f.to_string(), "x^2 + y^2 - 1");
/// assert_eq!(f.variables(), ["x", "y"]);
/// ```
#[derive(Clone, Default)]
pub struct Polynomial {
    pub(crate) names: Names,
    pub(crate) exact: Sparse<Rational>,
    pub(crate) uncertainty: Option<Box<Uncertainty>>,
}

impl Polynomial {
    /// The variable with this name.
    pub fn variable(name: &str) -> Self {
        Self::new(Names::natural([name]), Sparse::variable(&Rationals, 0))
    }

    /// An exact constant.
    pub fn constant(c: impl Into<Rational>) -> Self {
        Self::new(Names::default(), Sparse::constant(&Rationals, c.into()))
    }

    /// The constant `O(p^precision)`: zero, known to that many digits.
    pub fn big_o(field: &Qp, precision: i64) -> Self {
        let uncertainty = Uncertainty::new(field.prime().clone(), precision);
        Self { uncertainty: Some(Box::new(uncertainty)), ..Self::default() }
    }

    pub(crate) fn new(names: Names, exact: Sparse<Rational>) -> Self {
        Self { names, exact, uncertainty: None }
    }

    /// The names of the variables, in coordinate order.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    /// The same polynomial with these variables, in this order. They may include some that do not occur.
    ///
    /// # Errors
    /// If a name is repeated, or a variable that occurs is missing.
    pub fn with_variables(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.over(&Names::new(names)?)
    }

    pub(crate) fn over(&self, names: &Names) -> Result<Self> {
        if self.names == *names {
            return Ok(self.clone());
        }
        let mut places = vec![0; self.names.len()];
        for variable in self.occurring() {
            places[variable] = names.position(&self.names[variable])?;
        }
        let moved = |u: &Uncertainty| Box::new(u.with_terms(u.terms.renumber(&Ideals, |i| places[i])));
        let exact = self.exact.renumber(&Rationals, |i| places[i]);
        Ok(Self { names: names.clone(), exact, uncertainty: self.uncertainty.as_deref().map(moved) })
    }

    /// The numbers of the variables that occur, some perhaps twice.
    pub(crate) fn occurring(&self) -> Vec<usize> {
        self.exact
            .variables()
            .into_iter()
            .chain(self.uncertainty.iter().flat_map(|u| u.terms.variables()))
            .collect()
    }

    /// The total degree, which is 0 for any constant.
    pub fn degree(&self) -> u32 {
        self.exact.degree().max(self.uncertainty.as_ref().map_or(0, |u| u.terms.degree()))
    }

    /// Whether no coefficient has an `O(p^n)`.
    pub fn is_exact(&self) -> bool {
        self.uncertainty.is_none()
    }

    pub(super) fn check_exact(&self, what: &str) -> Result<()> {
        if self.is_exact() { Ok(()) } else { Err(Error::Imprecise(format!("the exact {what} of {self}"))) }
    }

    /// The value, if this is an exact constant.
    pub fn to_constant(&self) -> Option<Rational> {
        let constant = || self.exact.terms().first().map_or(Rational::ZERO, |term| term.1.clone());
        (self.is_exact() && self.degree() == 0).then(constant)
    }

    /// `self^exponent`.
    #[must_use]
    pub fn pow(&self, exponent: u32) -> Self {
        let one = Self::new(self.names.clone(), Sparse::constant(&Rationals, Rational::ONE));
        (0..u32::BITS - exponent.leading_zeros()).rev().fold(one, |power, bit| {
            let square = &power * &power;
            if exponent >> bit & 1 == 1 { square * self } else { square }
        })
    }
}

/// Equality of the terms, whatever the order of the variables.
impl PartialEq for Polynomial {
    fn eq(&self, other: &Self) -> bool {
        other.over(&self.names).is_ok_and(|f| f.exact == self.exact && f.uncertainty == self.uncertainty)
    }
}

impl Eq for Polynomial {}

/// Text that this crate, PARI and Sage all read back.
impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = BTreeMap::<&Monomial, (Rational, Option<String>)>::new();
        terms.extend(self.exact.terms().iter().map(|(monomial, c)| (monomial, (c.clone(), None))));
        for uncertainty in self.uncertainty.iter() {
            for (monomial, n) in uncertainty.precisions() {
                terms.entry(monomial).or_default().1 = Some(format!("O({}^{n})", uncertainty.p));
            }
        }
        if terms.is_empty() {
            return f.write_str("0");
        }
        for (place, (monomial, (c, big_o))) in terms.into_iter().rev().enumerate() {
            let minus = c.is_negative() && big_o.is_none();
            f.write_str([["", "-"], [" + ", " - "]][usize::from(place > 0)][usize::from(minus)])?;
            let coefficient = match big_o {
                Some(big_o) if c.is_zero() => Some(big_o),
                Some(big_o) => Some(format!("({c} + {big_o})")),
                None => (monomial.is_one() || c.abs() != Rational::ONE).then(|| c.abs().to_string()),
            };
            let powers = monomial.factors().map(|(i, k)| match k {
                1 => self.names[i].clone(),
                _ => format!("{}^{k}", self.names[i]),
            });
            f.write_str(&coefficient.into_iter().chain(powers).collect::<Vec<_>>().join("*"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
