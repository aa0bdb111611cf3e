//! The rows that a search looks at.

use std::collections::BTreeMap;

use rand::seq::{IteratorRandom, index};

use super::design::Design;
use crate::arith::Random;

/// Rows of the design in rising order, with the positive weights that they stand for.
#[derive(Clone)]
pub struct Sample {
    pub rows: Vec<usize>,
    pub weights: Vec<f64>,
}

impl Sample {
    /// A column that is non-zero in fewer of the rows drawn gets as many more.
    const SUPPORT: usize = 32;

    /// The number of rows drawn at random.
    pub fn size(design: &Design) -> usize {
        design.rows().min(8192.max(16 * design.columns.len()))
    }

    /// Random rows, which stand for all the rest, and rows that stand for themselves: those `wanted`, and some
    /// for each column that is nearly always zero.
    pub fn draw(design: &Design, wanted: &[usize], rng: &mut Random) -> Self {
        let (all, size) = (design.rows(), Self::size(design));
        let share = all as f64 / size as f64;
        let mut shares: BTreeMap<_, _> =
            index::sample(rng, all, size).iter().map(|row| (row, share)).collect();
        for column in &design.columns {
            let used = |row: &usize| !column.get(*row).is_zero();
            if shares.keys().copied().filter(used).nth(Self::SUPPORT).is_none() {
                shares.extend(
                    (0..all).filter(used).sample(rng, Self::SUPPORT).into_iter().map(|row| (row, 1.0)),
                );
            }
        }
        shares.extend(wanted.iter().map(|&row| (row, 1.0)));
        let weighted =
            shares.into_iter().map(|(row, share)| (row, share * design.weight(row).to_f64().min(1e200)));
        let (rows, weights) = weighted.filter(|&(_, weight)| weight > 0.0).unzip();
        Self { rows, weights }
    }

    /// Where these rows, which are in the sample, lie in it.
    pub fn places(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|row| self.rows.partition_point(|other| other < row)).collect()
    }
}
