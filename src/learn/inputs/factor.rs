//! A column of categories, and what its levels explain.

use rustc_hash::FxHashMap;

use super::reading::{Reading, level_of};
use crate::learn::decimals::exactly_rounded;
use crate::table::{Column, is_missing};

pub(super) struct Factor {
    /// Each level as it was first spelt, in order of appearance.
    pub levels: Vec<String>,
    /// The level of each row.
    pub codes: Vec<usize>,
}

/// The slope of a response on a carrier, level by level. With a carrier of ones it is the level's mean.
pub(super) struct Effects {
    /// Each level's departure from the `common` slope, shrunk as far as it looks like chance.
    pub steps: Vec<f64>,
    pub common: f64,
    /// How far the departures are beyond chance, in standard deviations.
    pub significance: f64,
}

impl Factor {
    pub fn of(column: &Column) -> Self {
        let (mut levels, mut numbers) = (Vec::new(), FxHashMap::default());
        let code = |cell: &str| {
            *numbers.entry(level_of(cell)).or_insert_with(|| {
                levels.push(if is_missing(cell) { String::new() } else { cell.into() });
                levels.len() - 1
            })
        };
        let (rows, cells) = column.distinct();
        let codes = Vec::from_iter(cells.iter().map(|cell| &**cell).map(code));
        Self { levels, codes: rows.into_iter().map(|cell| codes[cell as usize]).collect() }
    }

    /// Whether each cell is missing.
    pub fn of_gaps(column: &Column) -> Self {
        let codes = column.cells().map(|cell| is_missing(cell).into()).collect();
        Self { levels: vec!["present".into(), String::new()], codes }
    }

    /// For each level, the sum over its rows.
    pub fn sums(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.levels.len()];
        self.codes.iter().enumerate().for_each(|(row, &level)| sums[level] += term(row));
        sums
    }

    /// An analysis of variance, whose F ratio also gives the shrinkage.
    pub fn effects(&self, response: &[f64], carrier: &[f64]) -> Effects {
        let sizes = self.sums(|row| carrier[row] * carrier[row]);
        let size = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let common = carrier.iter().zip(response).map(|(g, y)| g * y).sum::<f64>() / size;
        let rest = |row: usize| response[row] - common * carrier[row];
        let pulls = self.sums(|row| carrier[row] * rest(row));
        let total: f64 = (0..response.len()).map(|row| rest(row).powi(2)).sum();
        let between: f64 = pulls.iter().zip(&sizes).filter(|x| *x.1 > 0.0).map(|(p, s)| p * p / s).sum();
        let (count, rows) = (self.levels.len() as f64, response.len() as f64);
        let ratio = between / (count - 1.0) / ((total - between).max(1e-12 * total) / (rows - count));
        if !(ratio > 1.0 && ratio.is_finite()) {
            return Effects { steps: vec![0.0; sizes.len()], common, significance: 0.0 };
        }
        // Paulson's normal approximation to the F distribution.
        let ([a, b], root) = ([count - 1.0, rows - count].map(|freedom| 2.0 / (9.0 * freedom)), ratio.cbrt());
        let significance = ((1.0 - b) * root - (1.0 - a)) / (a + b * root * root).sqrt();
        let prior = size / count / (ratio - 1.0);
        Effects {
            steps: pulls.iter().zip(&sizes).map(|(p, s)| p / (s + prior)).collect(),
            common,
            significance,
        }
    }

    pub fn indicator(&self, level: usize) -> Reading {
        let mut others = self.levels.clone();
        let share = self.codes.iter().filter(|&&code| code == level).count() as f64 / self.codes.len() as f64;
        Reading::Indicator { level: others.remove(level), others, share: exactly_rounded(share, 2) }
    }

    /// These numbers for its levels, and their mean over the rows for any other, with these `digits` of their spread.
    pub fn numbered(&self, numbers: &[f64], digits: f64) -> Reading {
        let other = self.codes.iter().map(|&level| numbers[level]).sum::<f64>() / self.codes.len() as f64;
        let spread = numbers.iter().map(|x| (x - other).abs()).fold(0.0, f64::max);
        let digits = ((digits + (other.abs() / spread).log10().max(0.0)).round() as usize).clamp(3, 14);
        let mut numbers = Vec::from_iter(
            self.levels.iter().cloned().zip(numbers.iter().map(|&x| exactly_rounded(x, digits))),
        );
        numbers.sort_by_cached_key(|(level, _)| level_of(level));
        Reading::Levels { numbers, other: exactly_rounded(other, digits) }
    }
}
