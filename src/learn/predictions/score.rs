//! How well predictions match a column.

use std::fmt;

use super::{Predictions, least_residue, most_probable};
use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::field::{LocalField, Padic};
use crate::learn::decimals::rounded;
use crate::table::Column;

/// How well one output of a [`Predictor`](crate::Predictor) matches its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Score {
    /// For a p-adic target.
    Padic {
        /// The number of rows.
        rows: usize,
        /// The rows on which some digit is predicted, and every predicted digit is right.
        agreeing: usize,
        /// The mean p-adic absolute value of the residual, which counts as 0 on those rows. Rows with no
        /// prediction are left out.
        mean_residual: f64,
    },
    /// For a law.
    Exact {
        /// The number of rows.
        rows: usize,
        /// The rows on which it holds.
        agreeing: usize,
    },
    /// For a real target.
    Real {
        /// The share of the target's variance that is explained.
        r_squared: f64,
        /// The root of the mean squared residual.
        root_mean_square: f64,
    },
    /// For a class.
    Class {
        /// The share of rows whose class is the most probable one.
        accuracy: f64,
        /// The mean of −ln(probability of the true class).
        cross_entropy: f64,
    },
}

impl Predictions {
    /// The size of each row's error: the p-adic absolute value of the residual, 0 or 1 for a law, the real residual itself, or one
    /// less the probability of the true class. It is infinite where there is no prediction.
    ///
    /// # Errors
    /// If the column has another length, or a bad cell.
    pub fn residuals(&self, actual: &Column) -> Result<Vec<f64>> {
        let (found, expected) = (actual.len(), self.len());
        if expected != found {
            return Err(Error::Dimension { what: "rows", expected, found });
        }
        match self {
            Self::Padic(numbers) => padic_residuals(numbers.iter().map(Some), actual),
            Self::Partial(numbers) => padic_residuals(numbers.iter().map(Option::as_ref), actual),
            Self::Exact(numbers, modulus) => {
                let misses =
                    |(y, x): (&Rational, &Rational)| f64::from(!least_residue(&(y - x), modulus).is_zero());
                Ok(actual.numbers()?.iter().zip(numbers).map(misses).collect())
            }
            Self::Real(numbers) => Ok(actual.reals()?.iter().zip(numbers).map(|(y, x)| y - x).collect()),
            Self::Class { labels, probabilities } => Ok(classes(labels, actual)
                .zip(probabilities)
                .map(|(class, row)| 1.0 - class.map_or(0.0, |class| row[class]))
                .collect()),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Padic(numbers) => numbers.len(),
            Self::Partial(numbers) => numbers.len(),
            Self::Exact(numbers, _) => numbers.len(),
            Self::Real(numbers) => numbers.len(),
            Self::Class { probabilities, .. } => probabilities.len(),
        }
    }

    /// How well they match a column.
    ///
    /// # Errors
    /// As for [`residuals`](Self::residuals).
    pub fn score(&self, actual: &Column) -> Result<Score> {
        let (residuals, rows) = (self.residuals(actual)?, self.len());
        let agreeing = residuals.iter().filter(|&&r| r == 0.0).count();
        let mean = |terms: &mut dyn Iterator<Item = f64>| terms.sum::<f64>() / rows.max(1) as f64;
        Ok(match self {
            Self::Padic(_) | Self::Partial(_) => {
                let known = || residuals.iter().filter(|r| r.is_finite());
                let mean_residual = match known().count() {
                    0 if rows > 0 => f64::INFINITY,
                    count => known().sum::<f64>() / count.max(1) as f64,
                };
                Score::Padic { rows, agreeing, mean_residual }
            }
            Self::Exact(..) => Score::Exact { rows, agreeing },
            Self::Real(_) => {
                let actual = actual.reals()?;
                let centre = mean(&mut actual.iter().copied());
                let (error, spread) = (
                    mean(&mut residuals.iter().map(|r| r * r)),
                    mean(&mut actual.iter().map(|y| (y - centre).powi(2))),
                );
                Score::Real {
                    r_squared: if error == 0.0 { 1.0 } else { 1.0 - error / spread },
                    root_mean_square: error.sqrt(),
                }
            }
            Self::Class { labels, probabilities } => {
                let rows = || classes(labels, actual).zip(probabilities);
                Score::Class {
                    accuracy: mean(
                        &mut rows().map(|(class, row)| f64::from(class == Some(most_probable(row)))),
                    ),
                    cross_entropy: mean(
                        &mut rows().map(|(class, row)| -class.map_or(0.0, |class| row[class]).ln()),
                    ),
                }
            }
        })
    }
}

fn padic_residuals<'a>(
    numbers: impl Iterator<Item = Option<&'a Padic>> + Clone,
    actual: &Column,
) -> Result<Vec<f64>> {
    let Some(first) = numbers.clone().flatten().next() else {
        return Ok(vec![f64::INFINITY; numbers.count()]);
    };
    let actual = actual.discs(first.field())?;
    let size = |(row, x): (usize, Option<&Padic>)| {
        let Some(x) = x else { return Ok(f64::INFINITY) };
        let residual = x - actual.centres.get(row);
        let residual = actual.precision(row).map(|known| residual.truncate(known)).unwrap_or(Ok(residual))?;
        Ok(match x.precision() {
            // A residual too small for a float is still no agreement.
            _ if !residual.may_be_zero() => residual.abs()?.to_f64().max(f64::MIN_POSITIVE),
            // Every integer lies in such a disc, so it has no digit to be right about.
            Some(n @ ..=0) if x.may_be_zero() => x.field().prime().rational_power(-n).to_f64(),
            _ => 0.0,
        })
    };
    numbers.enumerate().map(size).collect()
}

/// The number of each cell's label, or else of one that differs from it only in letter case.
fn classes(labels: &[String], column: &Column) -> impl Iterator<Item = Option<usize>> {
    column.cells().map(|cell| {
        labels
            .iter()
            .position(|label| label == cell)
            .or_else(|| labels.iter().position(|label| label.to_lowercase() == cell.to_lowercase()))
    })
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |x| rounded(x, 6);
        match *self {
            Self::Padic { rows, agreeing, mean_residual } => {
                write!(f, "{agreeing} of {rows} rows agree, mean |residual| {:?}", short(mean_residual))
            }
            Self::Exact { rows, agreeing } => write!(f, "{agreeing} of {rows} rows agree"),
            Self::Real { r_squared, root_mean_square } => {
                write!(f, "R² {r_squared:.6}, root mean square error {:?}", short(root_mean_square))
            }
            Self::Class { accuracy, cross_entropy } => {
                write!(f, "accuracy {:.2}%, cross-entropy {:?}", 100.0 * accuracy, short(cross_entropy))
            }
        }
    }
}
