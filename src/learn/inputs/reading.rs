//! How the cells of a column become the numbers of a variable.

use rustc_hash::FxHashMap;

use crate::arith::Rational;
use crate::error::Result;
use crate::learn::spelling::category_key;
use crate::table::{Column, Numbers, is_missing};

/// The most levels that a key lists.
const LISTED: usize = 100;

/// Its serialised form is part of the saved format of models.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Reading {
    /// The cell's own number. A missing cell is an error.
    Number,
    /// The cell's own number, or `fill` if it is missing, which some were in the fit if it `had_gaps`.
    Filled { fill: Rational, had_gaps: bool },
    /// 1 for one level and 0 for the `others`. A level that was not seen gets the `share` of rows that had 1.
    Indicator { level: String, others: Vec<String>, share: Rational },
    /// 1 for a missing cell, and else 0.
    Missing,
    /// A learned number for each level, and one for any `other`.
    Levels { numbers: Vec<(String, Rational)>, other: Rational },
}

/// What cells of one level have in common. Missing cells are the level with no name.
pub(super) fn level_of(cell: &str) -> String {
    if is_missing(cell) { String::new() } else { category_key(cell).into() }
}

impl Reading {
    pub fn numbers(&self, column: &Column) -> Result<Numbers> {
        let all = match self {
            Self::Filled { fill, .. } if column.has_gaps() => {
                let cells = column.with_zeros().numbers()?.into_iter().zip(column.cells());
                cells.map(|(x, cell)| if is_missing(cell) { fill.clone() } else { x }).collect()
            }
            Self::Number | Self::Filled { .. } => return column.compact(),
            _ => self.by_level(column, Rational::clone),
        };
        Ok(Numbers::Fractions(all))
    }

    pub fn reals(&self, column: &Column) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Filled { fill, .. } => {
                let fill = fill.to_f64();
                column.reals_or_missing()?.into_iter().map(|x| if x.is_nan() { fill } else { x }).collect()
            }
            Self::Number => column.reals()?,
            _ => self.by_level(column, Rational::to_f64),
        })
    }

    fn by_level<T: Clone>(&self, column: &Column, value: fn(&Rational) -> T) -> Vec<T> {
        let [zero, one] = [&Rational::ZERO, &Rational::ONE].map(value);
        let (known, other): (FxHashMap<_, _>, _) = match self {
            Self::Indicator { level, others, share } => {
                let others = others.iter().map(|other| (level_of(other), zero.clone()));
                (others.chain([(level_of(level), one)]).collect(), value(share))
            }
            Self::Levels { numbers, other } => {
                (numbers.iter().map(|(level, x)| (level_of(level), value(x))).collect(), value(other))
            }
            _ => ([(String::new(), one)].into_iter().collect(), zero),
        };
        let (codes, cells) = column.distinct();
        let values = Vec::from_iter(cells.iter().map(|cell| known.get(&level_of(cell)).unwrap_or(&other)));
        codes.into_iter().map(|code| values[code as usize].clone()).collect()
    }

    /// The condition in brackets that stands for an indicator in plain formulas.
    pub fn bracket(&self, column: &str) -> Option<String> {
        match self {
            Self::Indicator { level, .. } if !level.is_empty() => Some(format!("[{column} = {level}]")),
            Self::Indicator { .. } | Self::Missing => Some(format!("[{column} is missing]")),
            _ => None,
        }
    }

    /// What its variable stands for.
    pub fn meaning(&self, column: &str) -> String {
        let name = |level: &str| if level.is_empty() { "missing".to_owned() } else { level.into() };
        match self {
            Self::Filled { fill, had_gaps: true } => {
                format!("{column}, or {} where it is missing", fill.to_f64())
            }
            Self::Number | Self::Filled { .. } => column.into(),
            Self::Indicator { level, share, .. } => {
                format!("1 if {column} is {}, else 0; {} for a new level", name(level), share.to_f64())
            }
            Self::Missing => format!("1 if {column} is missing, else 0"),
            Self::Levels { numbers, other } => {
                let pair = |(level, x): &(String, Rational)| format!("{} {}", name(level), x.to_f64());
                let listed = Vec::from_iter(numbers.iter().take(LISTED).map(pair)).join(", ");
                let more = if numbers.len() > LISTED { ", … (the saved model has them all)" } else { "" };
                format!("a number for each {column}: {listed}{more}; {} for a new level", other.to_f64())
            }
        }
    }
}
