//! Floats to a number of significant digits.

use std::str::FromStr;

use crate::arith::Rational;

/// To this many significant digits. With none it is zero.
pub fn rounded(x: f64, digits: usize) -> f64 {
    through_text(x, digits).unwrap_or(0.0)
}

/// As [`rounded`], but exactly that decimal. It is zero if `x` is not finite.
pub fn decimal(x: f64, digits: usize) -> Rational {
    through_text(x, digits).unwrap_or(Rational::ZERO)
}

fn through_text<T: FromStr>(x: f64, digits: usize) -> Option<T> {
    format!("{x:.*e}", digits.checked_sub(1)?).parse().ok()
}
