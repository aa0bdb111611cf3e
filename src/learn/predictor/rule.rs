//! From the inputs of a row to one prediction.

use crate::arith::Rationals;
use crate::error::{Error, Result};
use crate::field::{LocalField, Padic, Qp};
use crate::learn::Inputs;
use crate::objective::Expression;
use crate::polynomial::Polynomial;
use crate::space::Polydisc;
use crate::table::Table;

/// The rows whose norms are taken at a time.
const CHUNK: usize = 1 << 14;

/// How one target follows from the inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Rule {
    /// A p-adic number. Coefficients with an `O(p^n)` give predictions with only the digits that follow.
    Padic(Polynomial),
    /// A real number.
    Real(Expression),
    /// A label with a score for each class. The probabilities are the softmax of the scores, which for two classes
    /// is the sigmoid of their difference.
    Class(Vec<(String, Expression)>),
}

/// What a [`Rule`] gives on each row of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Predictions {
    /// p-adic numbers, which may be exact.
    Padic(Vec<Padic>),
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
    /// Each prediction as text. A class is the most probable one.
    pub fn cells(&self) -> Vec<String> {
        let number = |x: &Padic| {
            x.precision().map_or_else(
                || x.centre().to_string(),
                |n| format!("{} + O({}^{n})", x.centre(), x.field().p()),
            )
        };
        match self {
            Self::Padic(numbers) => numbers.iter().map(number).collect(),
            Self::Real(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Class { labels, probabilities } => {
                probabilities.iter().map(|row| labels[most_probable(row)].clone()).collect()
            }
        }
    }

    /// The classes from each one's scores on the rows.
    pub(crate) fn of_scores(labels: Vec<String>, scores: &[Vec<f64>]) -> Self {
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
pub(super) fn most_probable(probabilities: &[f64]) -> usize {
    (0..probabilities.len())
        .fold(0, |best, class| if probabilities[class] > probabilities[best] { class } else { best })
}

impl Rule {
    pub(super) fn over(self, field: &Qp, inputs: &Inputs) -> Result<Self> {
        let expression = |e: Expression| e.with_variables(inputs.variables());
        Ok(match self {
            Self::Padic(f) => Self::Padic(f.in_field(field).and_then(|_| f.over(&inputs.names))?),
            Self::Real(e) => Self::Real(expression(e)?),
            Self::Class(classes) if classes.is_empty() => {
                return Err(Error::Invalid("a classifier needs a class".into()));
            }
            Self::Class(classes) => Self::Class(
                classes.into_iter().map(|(label, e)| Ok((label, expression(e)?))).collect::<Result<_>>()?,
            ),
        })
    }

    pub(super) fn predict(&self, field: &Qp, inputs: &Inputs, table: &Table) -> Result<Predictions> {
        Ok(match self {
            Self::Padic(f) => Predictions::Padic(numbers(f, field, inputs, table)?),
            Self::Real(expression) => Predictions::Real(reals(expression, field, inputs, table)?),
            Self::Class(classes) => {
                let scores = classes
                    .iter()
                    .map(|(_, score)| reals(score, field, inputs, table))
                    .collect::<Result<Vec<_>>>()?;
                Predictions::of_scores(classes.iter().map(|class| class.0.clone()).collect(), &scores)
            }
        })
    }
}

fn numbers(f: &Polynomial, field: &Qp, inputs: &Inputs, table: &Table) -> Result<Vec<Padic>> {
    let occurring = f.occurring();
    let number = |row: Vec<_>| {
        let errors = f.uncertainty.iter().flat_map(|uncertainty| uncertainty.precisions());
        let known = errors.filter_map(|(monomial, n)| {
            monomial.factors().try_fold(n, |sum, (i, k)| Some(sum + field.order(&row[i])? * i64::from(k)))
        });
        let value = f.exact.evaluate(&Rationals, &row);
        known
            .min()
            .map_or_else(|| Ok(Padic::exact(field, &value)), |digits| Padic::new(field, &value, digits))
    };
    inputs.rows(table, |i| occurring.contains(&i))?.map(number).collect()
}

fn reals(expression: &Expression, field: &Qp, inputs: &Inputs, table: &Table) -> Result<Vec<f64>> {
    let mut occurring = Vec::new();
    expression.formula.for_each_norm(&mut |f| occurring.extend(f.occurring()));
    let (mut rows, mut reals) =
        (inputs.rows(table, |i| occurring.contains(&i))?, Vec::with_capacity(table.rows()));
    while reals.len() < table.rows() {
        let points: Vec<_> = rows.by_ref().take(CHUNK).map(|row| Polydisc::point(field, row)).collect();
        reals.extend(expression.floats(field, &points)?);
    }
    Ok(reals)
}
