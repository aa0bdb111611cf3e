//! p-adic numbers as coefficients.

use super::Polynomial;
use crate::field::Padic;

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
