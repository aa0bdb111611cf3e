//! The values of a polynomial, and p-adic numbers as its coefficients.

use super::Polynomial;
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Result};
use crate::field::{LocalField, Padic, Qp};

impl Polynomial {
    /// The exact value at a point, whose coordinates are in the order of [`variables`](Self::variables).
    ///
    /// # Errors
    /// If the point has another dimension, or a coefficient is inexact.
    pub fn evaluate(&self, point: &[Rational]) -> Result<Rational> {
        check_dimension(self.names.len(), point.len())?;
        self.check_exact("value")?;
        Ok(self.exact.evaluate(&Rationals, point))
    }

    /// The exact value at a point of any field, in the order of the [`coordinates`](Self::coordinates).
    ///
    /// ```
    /// use polydisc::{Laurent, Parser, Polynomial};
    ///
    /// let (field, f) = (Laurent::new(2)?, "x^2 + t".parse::<Polynomial>()?);
    /// assert_eq!(f.evaluate_in(&field, &[Parser::element(&field, "1 + t")?])?.to_string(), "1 + t + t^2");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the point has another dimension, or a coefficient is inexact or does not belong to `field`.
    pub fn evaluate_in<K: LocalField>(&self, field: &K, point: &[K::Element]) -> Result<K::Element> {
        check_dimension(self.names.coordinates(field).len(), point.len())?;
        self.check_exact("value")?;
        Ok(self.in_field(field)?.evaluate(field.exact(), point))
    }

    /// The value at a p-adic point. Every digit is right, whatever the unknown digits of the point and of the
    /// coefficients are. Precision is tracked term by term, so digits that only a cancellation fixes are left out.
    ///
    /// ```
    /// use polydisc::{Padic, Polynomial, Qp};
    ///
    /// let (q7, f) = (Qp::new(7)?, "x^2 - 2".parse::<Polynomial>()?);
    /// assert_eq!(f.evaluate_padic(&q7, &[Padic::new(&q7, 3, 4)?])?.to_string(), "7 + O(7^4)");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the point has another dimension, a number has another prime, or a precision is past the limit.
    pub fn evaluate_padic(&self, field: &Qp, point: &[Padic]) -> Result<Padic> {
        check_dimension(self.names.len(), point.len())?;
        if let Some(x) = point.iter().find(|x| x.field() != field) {
            return Err(Error::MixedFields(x.field().to_string(), field.to_string()));
        }
        self.uncertainty.iter().try_for_each(|u| u.check_field(field))?;
        let stated = self.exact.terms().iter().map(|(monomial, c)| (monomial, Ok(Padic::exact(field, c))));
        let errors = self.uncertainty.iter().flat_map(|u| u.precisions());
        let mut terms = errors.map(|(monomial, n)| (monomial, Padic::new(field, 0, n))).chain(stated);
        terms.try_fold(Padic::exact(field, 0), |sum, (monomial, c)| {
            let times = |term: Padic, (i, k): (usize, u32)| term.checked_mul(&point[i].pow(k.into())?);
            sum.checked_add(&monomial.factors().try_fold(c?, times)?)
        })
    }
}

fn check_dimension(expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Dimension { what: "coordinates", expected, found }) }
}

/// The constant with this number's digits and its `O(p^n)`.
impl From<&Padic> for Polynomial {
    fn from(x: &Padic) -> Self {
        let centre = Self::constant(x.centre());
        match x.precision() {
            Some(precision) => centre + Self::big_o(x.field(), precision),
            None => centre,
        }
    }
}

impl From<Padic> for Polynomial {
    fn from(x: Padic) -> Self {
        Self::from(&x)
    }
}
