//! The rows of a table, and the test that makes a formula a law.

use num_bigint::BigUint;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use crate::arith::{BitTest, EstimatedLog2, Natural, Random, Rational, UnsignedAbs, to_biguint};
use crate::budget::Budget;
use crate::error::Result;
use crate::field::Qp;
use crate::learn::response::target_column;
use crate::learn::{Graph, Inputs, Predictor, Rule};
use crate::table::Table;

/// The most rows that formulas are fitted to.
const MOST_FITTED: usize = 480;
/// A law explains twice its cost, and this many bits more.
const MARGIN: f64 = 20.0;
/// The bits that name one node of a formula.
const NODE_BITS: f64 = 3.0;

/// A formula to which the target is equal or congruent. It is a conjecture: it was checked on the table, not proved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Law {
    /// The formula, in the inputs of the search.
    pub formula: Graph,
    /// The modulus, or 0 for an identity.
    pub modulus: BigUint,
    /// The law as a model, which prints, predicts and saves.
    pub model: Predictor,
    /// The number of rows on which it holds.
    pub support: usize,
    /// How many of those it was not fitted to. A repeated row counts once.
    pub confirmed: usize,
    /// The rows on which it fails, numbered from 0.
    pub exceptions: Vec<usize>,
    /// The bits of the target that it explains, less those that name the exceptions.
    pub explained: f64,
    /// The bits that it takes to write down.
    pub cost: f64,
}

pub(super) struct Evidence<'a> {
    /// The field whose prime is the only one allowed in a modulus.
    pub field: Option<&'a Qp>,
    /// The share of rows that may be wrong.
    pub outliers: f64,
    inputs: &'a Inputs,
    target: &'a str,
    /// The inputs of each row, and then its target.
    rows: Vec<Vec<Rational>>,
    /// The distinct rows that a formula may be fitted to, in random order.
    pub fitted: Vec<usize>,
    /// The other distinct rows, which are at least a fifth.
    held_out: Vec<usize>,
    /// The time for the whole search. A step that is under way goes on when only its stage's allowance is used up.
    pub budget: &'a Budget<'a>,
    /// The time for writing out and confirming a formula that has been found.
    pub overtime: Budget<'static>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        table: &Table,
        inputs: &'a Inputs,
        target: &'a str,
        field: Option<&'a Qp>,
        outliers: f64,
        rng: &mut Random,
        budget: &'a Budget<'a>,
    ) -> Result<Self> {
        let column = target_column(table, inputs, target)?;
        let mut rows: Vec<_> = inputs.rows(table, |_| true)?.collect();
        rows.iter_mut().zip(column.numbers()?).for_each(|(row, y)| row.push(y));
        let mut seen = FxHashSet::default();
        let mut fitted: Vec<_> = (0..rows.len()).filter(|&i| seen.insert(&rows[i])).collect();
        fitted.shuffle(rng);
        let held_out =
            fitted.split_off(fitted.len().saturating_sub((fitted.len() / 5).max(2)).min(MOST_FITTED));
        Ok(Self {
            field,
            outliers,
            inputs,
            target,
            rows,
            fitted,
            held_out,
            budget,
            overtime: budget.overtime(),
        })
    }

    /// The number of inputs, which is also the number of the target as a variable.
    pub(super) fn inputs(&self) -> usize {
        self.inputs.columns().len()
    }

    /// The inputs and the target of the `i`th fitted row.
    pub(super) fn row(&self, i: usize) -> &[Rational] {
        &self.rows[self.fitted[i]]
    }

    /// How many random sets of `size` rows to try, at `cost` each, so that one is likely to have no wrong row.
    /// It is none if all that can be afforded would very likely fail.
    pub(super) fn trials(&self, size: usize, cost: f64) -> usize {
        const MOST_WORK: f64 = 4e7;
        if self.outliers == 0.0 {
            return 1;
        }
        // The stated share is a ceiling, so a table may well have far fewer wrong rows.
        let clean = (1.0 - self.outliers).powi(size as i32);
        let trials = (8.0 / clean).min(MOST_WORK / cost).ceil();
        if trials * clean.powf(0.25) < 0.1 { 0 } else { trials as usize }
    }

    /// The target less the formula, where that is defined.
    pub(super) fn residual(&self, formula: &Graph, row: &[Rational]) -> Option<Rational> {
        formula.exact(row).ok().map(|value| &row[self.inputs()] - value)
    }

    /// The law that the target is congruent to `formula`, or equal if `modulus` is 0, provided that it holds on
    /// enough rows, held-out ones among them, and explains far more than it costs.
    pub fn confirm(&self, formula: Graph, modulus: &Natural) -> Option<Law> {
        let (count, share) = (self.rows.len(), self.outliers);
        let (mut exceptions, mut is_informative) = (Vec::new(), vec![false; count]);
        for (i, row) in self.rows.iter().enumerate() {
            self.overtime.has_time().then_some(())?;
            match self.residual(&formula, row) {
                // A row on which the two sides are equal says nothing for a modulus.
                Some(miss) if miss.is_zero() => is_informative[i] = modulus.is_zero(),
                Some(miss) if !modulus.is_zero() && (miss.numerator() % modulus).is_zero() => {
                    is_informative[i] = true
                }
                _ if (exceptions.len() + 1) as f64 > share * count as f64 + 1e-9 => return None,
                _ => exceptions.push(i),
            }
        }
        // Rows that differ only in columns that the formula ignores are one piece of evidence.
        let mut used: Vec<_> = (0..self.inputs()).filter(|&j| formula.reads(j)).collect();
        if used.is_empty() && modulus.is_zero() {
            used.extend(0..self.inputs());
        }
        used.push(self.inputs());
        let mut seen = FxHashSet::default();
        let mut bits = |rows: &[usize]| -> Vec<f64> {
            let key = |i: usize| used.iter().map(|&j| &self.rows[i][j]).collect::<Vec<_>>();
            let most = if modulus.is_zero() { f64::INFINITY } else { modulus.log2_est().into() };
            let fresh = rows.iter().filter(|&&i| is_informative[i] && seen.insert(key(i)));
            fresh.map(|&i| length(&self.rows[i][self.inputs()]).min(most)).collect()
        };
        let (fitted, unseen) = (bits(&self.fitted), bits(&self.held_out));
        let explained = fitted.iter().chain(&unseen).sum::<f64>() - exception_bits(count, exceptions.len());
        let cost = cost(&formula) + modulus.bit_len() as f64;
        let confirmed = self.held_out.iter().filter(|i| exceptions.binary_search(i).is_err()).count();
        let expected = (1.0 - share) * self.held_out.len() as f64;
        if explained < 2.0 * cost + MARGIN
            || unseen.is_empty()
            || (confirmed as f64) < (expected / 2.0).max(2.0)
        {
            return None;
        }
        let modulus = to_biguint(modulus);
        let outputs = [(self.target, Rule::Law(formula.clone(), modulus.clone()))];
        let model = Predictor::new(self.field, self.inputs.clone(), outputs).ok()?;
        let support = count - exceptions.len();
        Some(Law { formula, modulus, model, support, confirmed, exceptions, explained, cost })
    }
}

/// The bits that write a number, with its sign.
pub(super) fn length(x: &Rational) -> f64 {
    (x.numerator().unsigned_abs().bit_len() + x.denominator().bit_len()) as f64
}

/// The bits that write a formula.
fn cost(formula: &Graph) -> f64 {
    let own = match formula {
        Graph::Constant(c) => length(c),
        Graph::Power(_, k) => k.to_f64().abs().log2(),
        Graph::Input(i) => ((i + 1) as f64).log2(),
        _ => 0.0,
    };
    NODE_BITS + own + formula.operands().iter().map(cost).sum::<f64>()
}

/// The bits that say which of the rows are the wrong ones.
pub(super) fn exception_bits(rows: usize, wrong: usize) -> f64 {
    (0..wrong).map(|i| ((rows - i) as f64 / (i + 1) as f64).log2()).sum()
}
