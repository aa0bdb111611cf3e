//! The data of a linear problem, and the exact sizes of its residuals.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::arith::{Rational, Ring, Truncated, WordRing, clear_denominators};
use crate::field::{LocalField, Qp};
use crate::table::Numbers;

/// Rows whose residuals are `target − Σ parameter·column`. All columns have one length.
pub struct Design {
    pub columns: Vec<Numbers>,
    pub target: Numbers,
    /// None is negative.
    pub weights: Option<Numbers>,
}

impl Design {
    pub fn rows(&self) -> usize {
        self.target.len()
    }

    pub fn weight(&self, row: usize) -> Rational {
        self.weights.as_ref().map_or_else(|| 1.into(), |weights| weights.get(row))
    }

    /// The columns, then the target.
    fn augmented(&self) -> impl Iterator<Item = &Numbers> {
        self.columns.iter().chain([&self.target])
    }

    /// A row, then its target.
    pub(super) fn equation(&self, row: usize) -> Vec<Rational> {
        self.augmented().map(|column| column.get(row)).collect()
    }

    /// The total weight of the rows at each finite order. The loss is `Σ weight·p^(−order·power)` over it.
    pub fn tally(&self, orders: &[Option<i64>]) -> BTreeMap<i64, Rational> {
        let mut tally = BTreeMap::new();
        for (row, order) in orders.iter().enumerate() {
            if let Some(order) = order {
                let total = tally.entry(*order).or_insert(Rational::ZERO);
                *total = &*total + self.weight(row);
            }
        }
        tally
    }
}

/// An entry of a column in `ring`, if it is integral.
#[inline]
pub fn image(ring: &WordRing, column: &Numbers, row: usize) -> Option<u64> {
    match column {
        Numbers::Words(words) => Some(ring.integer(words[row])),
        Numbers::Fractions(fractions) => ring.reduce(&fractions[row]),
    }
}

/// The exact order of each row's residual at `point`, or `None` where it is zero.
pub fn orders(field: &Qp, design: &Design, point: &[Rational]) -> Vec<Option<i64>> {
    combination_orders(field, design, point, 1)
}

/// As [`orders`], with the target multiplied by `scale`. With 0, they say how far a direction moves each residual.
pub fn combination_orders(field: &Qp, design: &Design, point: &[Rational], scale: i64) -> Vec<Option<i64>> {
    let (common, mut factors) = clear_denominators(point);
    let shift = field.order(&common).unwrap_or(0);
    factors.push(-common * scale);
    let terms = || design.augmented().zip(&factors);
    let word = field.word().map(|ring| (ring, factors.iter().map(|c| ring.integral(c)).collect::<Vec<_>>()));

    let truncated = |row: usize| {
        let (ring, images) = word.as_ref()?;
        let mut terms = design.augmented().zip(images);
        let sum = terms.try_fold(ring.zero(), |sum, (column, c)| {
            Some(ring.mul_add(c, &image(ring, column, row)?, &sum))
        })?;
        (!ring.is_zero(&sum)).then(|| i64::from(ring.order(&sum)))
    };
    let short = |row: usize| {
        terms().try_fold(0i128, |sum, (column, c)| {
            sum.checked_add(i128::from(column.get(row).to_i64()?) * i128::from(c.to_i64()?))
        })
    };
    let exact = |row: usize| {
        if short(row) == Some(0) {
            return None;
        }
        field.order(&terms().map(|(column, c)| column.get(row) * c).sum())
    };
    let rows = (0..design.rows()).into_par_iter().with_min_len(256);
    rows.map(|row| Some(truncated(row).or_else(|| exact(row))? - shift)).collect()
}
