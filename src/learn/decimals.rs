//! Floats as short decimals.

use crate::arith::Rational;

/// To this many significant digits. With none it is zero.
pub fn rounded(x: f64, digits: usize) -> f64 {
    digits.checked_sub(1).map_or(0.0, |places| format!("{x:.places$e}").parse().unwrap_or(x))
}

/// As [`rounded`], but exactly that decimal. It is zero if `x` is not finite.
pub fn exactly_rounded(x: f64, digits: usize) -> Rational {
    decimal(rounded(x, digits), 0).unwrap_or(Rational::ZERO)
}

/// The shortest decimal that stands for `x`, times `10^exponent`.
pub fn decimal(x: f64, exponent: i32) -> Option<Rational> {
    let text = format!("{x:e}");
    let (digits, own) = text.split_once('e')?;
    format!("{digits}e{}", own.parse::<i32>().ok()? + exponent).parse().ok()
}

/// The number of significant digits of `x`, up to the 15 that survive arithmetic, and the power of ten of the first.
pub fn significant(x: f64) -> (i32, i32) {
    let text = format!("{:.14e}", x.abs());
    let (digits, power) = text.split_once('e').unwrap_or_default();
    (digits.replace('.', "").trim_end_matches('0').len() as i32, power.parse().unwrap_or(0))
}
