//! Taking a polynomial apart: its terms, coefficients and derivatives.

use super::uncertainty::Ideals;
use super::{Names, Polynomial};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals};
use crate::error::Result;

impl Polynomial {
    /// The exponents and the coefficient of each term that is not zero, in the order in which they print. Exponents
    /// are in the order of [`variables`](Self::variables).
    ///
    /// ```
    /// let f: polydisc::Polynomial = "3x^2*y - 5".parse()?;
    /// assert_eq!(f.terms()?, [(vec![2, 1], 3.into()), (vec![0, 0], (-5).into())]);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a coefficient is inexact. [`coefficients`](Self::coefficients) keeps each `O(p^n)`.
    pub fn terms(&self) -> Result<Vec<(Vec<u32>, Rational)>> {
        self.check_exact("terms")?;
        let exponents = |monomial: &Monomial| (0..self.names.len()).map(|i| monomial.exponent(i)).collect();
        Ok(self.exact.terms().iter().rev().map(|(monomial, c)| (exponents(monomial), c.clone())).collect())
    }

    /// The coefficient of each power of one variable, from the power 0 to the highest that occurs. They are
    /// polynomials in the other variables, and [`to_constant`](Self::to_constant) gives the value of a constant one.
    ///
    /// ```
    /// let f: polydisc::Polynomial = "x^2*y + x^2 - 5".parse()?;
    /// assert_eq!(f.coefficients("x"), ["-5".parse()?, "0".parse()?, "y + 1".parse()?]);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    pub fn coefficients(&self, variable: &str) -> Vec<Self> {
        let Ok(i) = self.names.position(variable) else { return vec![self.clone()] };
        let others = Names::new(self.names.iter().filter(|name| *name != variable));
        let (others, exact) = (others.expect("they were valid already"), self.exact.coefficients_in(i));
        let errors = self.uncertainty.as_ref().map_or(Vec::new(), |u| u.terms.coefficients_in(i));
        let coefficient = |k: usize| {
            let c = self.with_terms(
                exact.get(k).cloned().unwrap_or_default(),
                errors.get(k).cloned().unwrap_or_default(),
            );
            c.over(&others).expect("the variable no longer occurs")
        };
        (0..exact.len().max(errors.len())).map(coefficient).collect()
    }

    /// The partial derivative, with the same [`variables`](Self::variables). It is zero for any other name.
    ///
    /// ```
    /// let f: polydisc::Polynomial = "x^3*y + y".parse()?;
    /// assert_eq!(f.derivative("x").to_string(), "3*x^2*y");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    #[must_use]
    pub fn derivative(&self, variable: &str) -> Self {
        let Ok(i) = self.names.position(variable) else {
            return Self::new(self.names.clone(), Sparse::default());
        };
        // A factor p in an exponent gains the coefficient a digit.
        let errors = self.uncertainty.iter().flat_map(|u| {
            u.precisions().filter_map(move |(monomial, n)| {
                let k = monomial.exponent(i);
                let gained = u.p.rational_order(&k.into())?;
                Some((monomial.with_exponent(i, k - 1), Some(n.saturating_add(gained))))
            })
        });
        self.with_terms(self.exact.derivative(&Rationals, i), Sparse::new(&Ideals, errors))
    }

    /// Other terms and `O(p^n)`s, with the same variables and prime.
    fn with_terms(&self, exact: Sparse<Rational>, errors: Sparse<Option<i64>>) -> Self {
        let uncertainty = self.uncertainty.as_ref().filter(|_| !errors.is_zero());
        Self {
            names: self.names.clone(),
            exact,
            uncertainty: uncertainty.map(|u| u.with_terms(errors).into()),
        }
    }
}
