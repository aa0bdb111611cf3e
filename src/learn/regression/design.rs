//! Linear equations, column by column.

use rayon::prelude::*;

use crate::arith::Rational;
use crate::field::{LocalField, Qp};
use crate::table::Numbers;

pub(super) struct Design {
    pub columns: Vec<Numbers>,
    pub target: Numbers,
    pub weights: Option<Numbers>,
}

impl Design {
    /// The order of `row · point` on each row, less the target if asked.
    pub fn orders(&self, field: &Qp, point: &[Rational], target: bool) -> Vec<Option<i64>> {
        let rows = match &self.target { Numbers::Words(w) => w.len(), Numbers::Fractions(f) => f.len() };
        (0..rows).into_par_iter().with_min_len(256).map(|row| {
            let sum: Rational = self.columns.iter().zip(point).map(|(c, x)| c.get(row) * x).sum();
            field.order(&if target { sum - self.target.get(row) } else { sum })
        }).collect()
    }
}
