//! From the residuals of the rows to one number.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::arith::Rational;
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Qp};
use crate::objective::{Expression, Fold, Real, Value};
use crate::table::Numbers;

const POWER: Limit = Limit { what: "the power of a loss", most: 1000 };

/// What a fit minimises, in terms of each row's residual `r` and weight `w`.
///
/// ```
/// use polydisc::Loss;
///
/// assert_eq!("max".parse::<Loss>()?, Loss::Max);
/// assert_eq!("3".parse::<Loss>()?, Loss::Power(3.into()));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// `Σ w·|r|`.
    #[default]
    Absolute,
    /// `Σ w·|r|^2`.
    Squared,
    /// `Σ w·|r|^k`, for a positive fraction `k`.
    Power(Rational),
    /// `max w·|r|`.
    Max,
}

impl Loss {
    pub(super) fn exponent(&self) -> Rational {
        match self {
            Self::Absolute | Self::Max => Rational::ONE,
            Self::Squared => 2.into(),
            Self::Power(k) => k.clone(),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let k = self.exponent();
        if k <= Rational::ZERO {
            return Err(Error::Invalid(format!("the power of a loss must be above 0, not {k}")));
        }
        POWER.check(k.ceil().to_i64().unwrap_or(i64::MAX))
    }

    /// The loss, from the norm and weight of each residual.
    pub(super) fn expression(&self, rows: impl Iterator<Item = (Expression, Rational)>) -> Expression {
        let k = self.exponent();
        let terms = rows.map(|(norm, weight)| {
            let size = if k == Rational::ONE { norm } else { norm.pow(k.clone()) };
            if weight == Rational::ONE { size } else { size * weight }
        });
        if *self == Self::Max { terms.reduce(Expression::max).unwrap_or(0.into()) } else { terms.sum() }
    }

    /// The loss, from the order of each residual.
    pub(super) fn value(&self, field: &Qp, orders: &[Option<i64>], weights: Option<&Numbers>) -> Value {
        let totals: Vec<(i64, Rational)> = match weights {
            None if *self == Self::Max => orders.iter().flatten().min().map(|&v| (v, 1.into())).into_iter().collect(),
            None => tally(orders.iter().flatten().copied()).into_iter().map(|(v, n)| (v, n.into())).collect(),
            Some(weights) => {
                let mut totals = BTreeMap::<i64, Rational>::new();
                for (row, order) in orders.iter().enumerate() {
                    let Some(total) = order.map(|v| totals.entry(v).or_default()) else { continue };
                    let weight = weights.get(row);
                    *total = if *self == Self::Max { weight.max(total.clone()) } else { weight + &*total };
                }
                totals.into_iter().collect()
            }
        };
        let fold = if *self == Self::Max { Fold::Max } else { Fold::Sum };
        totals.into_iter().fold(Value::from(0), |loss, (order, weight)| {
            let size = Value::from(field.prime().rational_power(-order)).pow(&self.exponent());
            loss.fold(fold, &size.fold(Fold::Product, &weight.into()))
        })
    }
}

/// How often each order occurs.
pub(super) fn tally(orders: impl Iterator<Item = i64>) -> BTreeMap<i64, usize> {
    let mut counts = BTreeMap::new();
    orders.for_each(|order| *counts.entry(order).or_default() += 1);
    counts
}

/// `absolute`, `squared`, `max`, or a power such as `3` or `1/2`.
impl FromStr for Loss {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.trim().to_lowercase() {
            "absolute" => Ok(Self::Absolute),
            "squared" => Ok(Self::Squared),
            "max" => Ok(Self::Max),
            power => power.parse().map(Self::Power).map_err(|_| {
                Error::Invalid(format!("unknown loss `{text}`; choose absolute, squared, max or a power such as 3"))
            }),
        }
    }
}
