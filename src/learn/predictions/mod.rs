//! What a model gives on the rows of a table, and how well that matches a column.

mod score;

use num_bigint::BigUint;
use num_traits::Zero;
pub use score::Score;

use crate::arith::{BigModulus, Natural, Rational, UnsignedAbs};
use crate::field::{LocalField, Padic};

/// What a [`Rule`](crate::Rule) gives on each row of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Predictions {
    /// p-adic numbers, which may be exact.
    Padic(Vec<Padic>),
    /// p-adic numbers, with `None` where nothing is known.
    Partial(Vec<Option<Padic>>),
    /// Exact numbers, modulo a number that may be 0.
    Exact(Vec<Rational>, BigUint),
    /// Real numbers.
    Real(Vec<f64>),
    /// Classes.
    Class {
        /// The name of each class.
        labels: Vec<String>,
        /// For each row, the probability of each class.
        probabilities: Vec<Vec<f64>>,
    },
}

impl Predictions {
    /// Each prediction as text. A class is the most probable one, and a missing number is `unknown`.
    pub fn cells(&self) -> Vec<String> {
        let number = |x: &Padic| {
            x.precision().map_or_else(
                || x.centre().to_string(),
                |n| format!("{} + O({}^{n})", x.centre(), x.field().p()),
            )
        };
        match self {
            Self::Padic(numbers) => numbers.iter().map(number).collect(),
            Self::Partial(numbers) => {
                numbers.iter().map(|x| x.as_ref().map_or_else(|| "unknown".into(), number)).collect()
            }
            Self::Exact(numbers, modulus) if modulus.is_zero() => {
                numbers.iter().map(Rational::to_string).collect()
            }
            Self::Exact(numbers, modulus) => {
                numbers.iter().map(|x| format!("{} mod {modulus}", least_residue(x, modulus))).collect()
            }
            Self::Real(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Class { labels, probabilities } => {
                probabilities.iter().map(|row| labels[most_probable(row)].clone()).collect()
            }
        }
    }

    /// The classes from each one's scores on the rows.
    pub(super) fn of_scores(classes: Vec<(String, Vec<f64>)>) -> Self {
        let (labels, scores): (_, Vec<_>) = classes.into_iter().unzip();
        let softmax = |row: usize| {
            let most = scores.iter().map(|class| class[row]).fold(f64::MIN, f64::max);
            let weights = scores.iter().map(|class| (class[row].min(f64::MAX) - most.min(f64::MAX)).exp());
            let total: f64 = weights.clone().sum();
            weights.map(|weight| weight / total).collect()
        };
        Self::Class { labels, probabilities: (0..scores[0].len()).map(softmax).collect() }
    }
}

/// The first of the largest.
fn most_probable(probabilities: &[f64]) -> usize {
    (0..probabilities.len())
        .fold(0, |best, class| if probabilities[class] > probabilities[best] { class } else { best })
}

/// The least integer from 0 that is congruent to `x`, or `x` itself if there is none.
pub fn least_residue(x: &Rational, modulus: &BigUint) -> Rational {
    let modulus = Rational::from(modulus).numerator().unsigned_abs();
    let residue = (modulus > Natural::ONE).then(|| BigModulus::new(modulus).rational(x)).flatten();
    residue.map_or_else(|| x.clone(), |residue| Rational::integer(residue.into()))
}
