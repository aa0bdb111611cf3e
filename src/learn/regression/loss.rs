//! From the residuals of the rows to one number.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::arith::Rational;
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Qp};
use crate::learn::robust::Design;
use crate::objective::{Expression, Fold, Real, Value};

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
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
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
            return Err(Error::Setting(format!("the power of a loss must be above 0, not {k}")));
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
    pub(super) fn value(&self, field: &Qp, design: &Design, orders: &[Option<i64>]) -> Value {
        if *self == Self::Max {
            return largest(field, design, orders).unwrap_or_default().0.into();
        }
        design.tally(orders).into_iter().fold(Value::from(0), |loss, (order, weight)| {
            let size = Value::from(field.prime().rational_power(-order)).pow(&self.exponent());
            loss.fold(Fold::Sum, &size.fold(Fold::Product, &weight.into()))
        })
    }
}

/// The largest weighted norm among numbers of these orders, and its row. `None` if they are all zero.
pub(super) fn largest(field: &Qp, design: &Design, orders: &[Option<i64>]) -> Option<(Rational, usize)> {
    let mut heaviest = BTreeMap::<i64, (Rational, usize)>::new();
    for (row, order) in orders.iter().enumerate() {
        let Some(entry) = order.map(|order| heaviest.entry(order).or_default()) else { continue };
        if design.weight(row) > entry.0 {
            *entry = (design.weight(row), row);
        }
    }
    heaviest
        .into_iter()
        .map(|(order, (weight, row))| (weight * field.prime().rational_power(-order), row))
        .max()
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absolute => f.pad("absolute"),
            Self::Squared => f.pad("squared"),
            Self::Max => f.pad("max"),
            Self::Power(k) => k.fmt(f),
        }
    }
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
                Error::Setting(format!(
                    "unknown loss `{text}`; choose absolute, squared, max or a power such as 3"
                ))
            }),
        }
    }
}
