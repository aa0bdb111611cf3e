//! Polynomials in one variable, scaled to have integral coefficients.

use crate::algebra::Dense;
use crate::arith::{Rational, Ring, common_denominator};
use crate::error::{Error, Result};
use crate::field::LocalField;
use crate::polynomial::Polynomial;

/// The exponent of each inexact coefficient, and the order of its error.
pub type Errors = Vec<(usize, i64)>;

/// The stated coefficients of a polynomial in one variable, and their errors.
pub fn stated<K: LocalField>(field: &K, f: &Polynomial) -> Result<(Dense<K::Element>, Errors)> {
    if f.names.len() > 1 && f.names.coordinates(field).len() > 1 {
        return Err(Error::Unsupported(format!(
            "expected a polynomial in one variable, not in {}",
            f.coordinates(field).join(", ")
        )));
    }
    let (stated, errors) = (f.dense_in(field)?, f.errors_in(field));
    let errors = errors.iter().flat_map(|u| u.precisions());
    let errors: Errors = errors.map(|(power, n)| (power.degree() as usize, n)).collect();
    errors.iter().try_for_each(|error| field.check_digits(error.1 as f64))?;
    Ok((stated, errors))
}

/// A polynomial whose largest coefficient or error has order 0.
pub struct Primitive<E> {
    /// From the constant term up, as far as any error.
    pub coefficients: Vec<E>,
    pub errors: Errors,
}

impl<E: Clone> Primitive<E> {
    pub fn new<K: LocalField<Element = E>>(field: &K, mut coefficients: Vec<E>, mut errors: Errors) -> Self {
        coefficients.resize(
            errors.iter().fold(coefficients.len(), |n, error| n.max(error.0 + 1)),
            field.exact().zero(),
        );
        // Integers are short in every truncated ring.
        let common = common_denominator(coefficients.iter().filter_map(K::as_rational));
        if let Some(Ok(scale)) = (common != Rational::ONE).then(|| field.rational(&common)) {
            coefficients.iter_mut().for_each(|c| *c = field.exact().mul(c, &scale));
            let order = field.order(&scale).unwrap_or(0);
            errors.iter_mut().for_each(|error| error.1 = error.1.saturating_add(order));
        }
        let is_unit = |c| K::as_rational(c).is_some() && field.order(c) == Some(0);
        let content = if coefficients.iter().any(is_unit) {
            Some(0)
        } else {
            coefficients.iter().filter_map(|c| field.order(c)).min()
        };
        let content = errors.iter().map(|error| error.1).chain(content).min().unwrap_or(0);
        if content != 0 {
            coefficients.iter_mut().for_each(|c| *c = field.shift(c, -content));
            errors.iter_mut().for_each(|error| error.1 = error.1.saturating_sub(content));
        }
        Self { coefficients, errors }
    }

    /// The digits that all coefficients have.
    pub fn known(&self) -> u32 {
        self.errors.iter().map(|error| u32::try_from(error.1).unwrap_or(u32::MAX)).min().unwrap_or(u32::MAX)
    }
}
