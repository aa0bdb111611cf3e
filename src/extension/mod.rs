//! The local fields other than Q_p. They are built from polynomials.

mod basis;
mod binary;
mod finite;
mod finite_ring;
mod laurent;
mod model;
mod number_field;
mod packed;
mod places;
mod precompiled;
mod rational_function;
mod residues;
mod series;
mod unramified;

#[cfg(test)]
mod tests;

pub use finite::Extension;
pub use laurent::Laurent;
pub use number_field::AlgebraicNumber;
pub(crate) use precompiled::{of_type, precompiled};
pub use rational_function::RationalFunction;

use crate::arith::Rational;
use crate::error::Limit;

const DEGREE: Limit = Limit { what: "the degree of the extension", most: 128 };
/// One product of this length takes about as long as one in Q_p at the greatest precision.
const PLACES: Limit = Limit { what: "the precision times the degree of the field", most: 1 << 20 };

/// `c*power`, without a factor of 1.
fn term(c: String, power: String) -> String {
    match c.as_str() {
        "1" => power,
        "-1" => format!("-{power}"),
        _ if c.contains(' ') => format!("({c})*{power}"),
        _ => format!("{c}*{power}"),
    }
}

/// `Σ c·symbol^k`, for the exponents and coefficients in `terms`.
pub(crate) fn sum_text(symbol: &str, terms: impl Iterator<Item = (Rational, String)>) -> String {
    let terms = terms.filter(|(_, c)| c != "0").map(|(k, c)| match k.to_i64() {
        Some(0) => c,
        Some(1) => term(c, symbol.into()),
        Some(k) => term(c, format!("{symbol}^{k}")),
        None => term(c, format!("{symbol}^({k})")),
    });
    let mut text = String::new();
    for term in terms {
        match term.strip_prefix('-') {
            _ if text.is_empty() => text = term,
            Some(size) => text.extend([" - ", size]),
            None => text.extend([" + ", &term]),
        }
    }
    if text.is_empty() { "0".into() } else { text }
}
