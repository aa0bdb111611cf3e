//! What a fit says about its parameters and rows.

use std::collections::BTreeMap;
use std::fmt;

use super::data::Data;
use super::elimination::Elimination;
use crate::arith::{Ring, matrix};
use crate::budget::Budget;
use crate::error::Result;
use crate::field::{LocalField, Padic, Valuation};
use crate::learn::{Predictor, Rule};
use crate::optimise::Outcome;
use crate::polynomial::{Monomial, Polynomial};
use crate::table::Numbers;

/// The result of a [`Regression`](crate::Regression).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The best parameters that were found, the loss there, the lower bound, and why the work stopped.
    pub outcome: Outcome,
    /// The best parameters, cut to the digits that the agreeing rows determine.
    pub parameters: Vec<Parameter>,
    /// The valuation that a residual needs for its row to agree. It is infinite if those rows are fitted exactly.
    pub agreement: Valuation,
    /// The rows that disagree in some output, counted from 0. A row of weight zero is not judged.
    pub disagreeing: Vec<usize>,
    /// The model with those parameters.
    pub predictor: Predictor,
}

/// One fitted parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the model.
    pub name: String,
    /// An exact fraction, or the digits that are determined.
    pub value: Padic,
    /// False if the agreeing rows leave it open, as they do for a repeated column, or if time ran out before
    /// that was settled. The value is then one choice.
    pub determined: bool,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.determined { "" } else { " (one choice among many)" };
        let value = Polynomial::from(&self.value).to_string();
        write!(
            f,
            "{} = {}{note}",
            self.name,
            value.strip_prefix('(').and_then(|v| v.strip_suffix(')')).unwrap_or(&value)
        )
    }
}

impl Fit {
    pub(super) fn new(data: &Data, outcome: Outcome, precision: i64, budget: &Budget) -> Result<Self> {
        let (field, point) = (&data.field, outcome.best.centre());
        let (mut orders, known) = (data.orders(&point), data.precisions(&point));
        // A residual cannot be seen to vanish past the digits that its cells have.
        orders
            .iter_mut()
            .zip(&known)
            .for_each(|(order, known)| *order = order.iter().chain(known).min().copied());
        let level = agreement(data, &orders, precision);
        let agrees = |at: usize| orders[at].is_none_or(|order| level.is_some_and(|level| order >= level));

        let budget = budget.overtime();
        let shape = if has_unit_minor(data, agrees, &budget) {
            vec![(Some(0), true); point.len()]
        } else {
            let slopes = (!data.is_affine()).then(|| data.slopes(&point));
            let basis = Elimination::orthogonal(data, slopes.as_deref(), &budget, agrees);
            basis.map_or_else(
                || vec![(None, false); point.len()],
                |basis| {
                    basis
                        .digits(data, 0)
                        .into_iter()
                        .zip((0..point.len()).map(|i| !basis.is_loose(i)))
                        .collect()
                },
            )
        };
        let parameter = |(i, (gain, determined)): (usize, (Option<i64>, bool))| {
            let (name, x) = (&data.model.parameters[i], &point[i]);
            // Inputs that differ only past their precision do not tell the rows apart.
            let is_blurred = data.input_precision(i, agrees).zip(gain).is_some_and(|(n, gain)| n + gain <= 0);
            let value = match level.zip(gain) {
                Some((level, gain)) => Padic::new(field, x, level + gain)?,
                None => Padic::exact(field, x),
            };
            Ok(Parameter { name: name.clone(), value, determined: determined && !is_blurred })
        };
        let parameters: Vec<_> = shape.into_iter().enumerate().map(parameter).collect::<Result<_>>()?;

        let is_too_coarse = |at: usize| known.get(at).is_some_and(|&known| known == orders[at]);
        let mut disagreeing: Vec<_> = (0..orders.len())
            .filter(|&at| !agrees(at) && !is_too_coarse(at))
            .map(|at| data.row(at))
            .collect();
        disagreeing.sort_unstable();
        disagreeing.dedup();
        let predictor = predictor(data, &parameters)?;
        Ok(Self { outcome, parameters, agreement: Valuation::of_order(level, 1), disagreeing, predictor })
    }
}

/// The order from which residuals count as agreeing, or `None` if only zero does. It is the one that saves most in
/// writing the targets down: the digits that the model gives, less the cost of saying on which rows.
fn agreement(data: &Data, orders: &[Option<i64>], precision: i64) -> Option<i64> {
    let mut counts = BTreeMap::<i64, usize>::new();
    orders.iter().flatten().for_each(|&order| *counts.entry(order).or_default() += 1);
    let worst = *counts.keys().next()?;
    let targets = (0..orders.len()).filter_map(|at| data.field.order(&data.design.target.get(at)));
    let base = targets.fold(worst, i64::min);
    let saving = |level: Option<i64>, rows: usize| {
        let (all, rows) = (orders.len() as f64, rows as f64);
        let choice: f64 = [rows, all - rows].iter().filter(|&&n| n > 0.0).map(|n| n * (all / n).log2()).sum();
        let digits = level.unwrap_or(precision.max(counts.keys().next_back().map_or(0, |v| v + 1))) - base;
        (rows - data.dimension() as f64) * digits as f64 * data.field.prime().log2() - choice
    };
    let (mut best, mut rows) = ((saving(Some(worst), orders.len()).max(0.0), Some(worst)), orders.len());
    for (level, count) in counts.iter().map(|(&order, &count)| (Some(order), count)).chain([(None, 0)]) {
        if rows > data.dimension() && saving(level, rows) > best.0 {
            best = (saving(level, rows), level);
        }
        rows -= count;
    }
    best.1
}

/// The usual case, and a quick one: the rows are integers of full rank modulo p, so each parameter has just as many
/// digits as the residuals.
fn has_unit_minor(data: &Data, among: impl Fn(usize) -> bool, budget: &Budget) -> bool {
    let words = data.design.columns.iter().map(|column| match column {
        Numbers::Words(words) if data.is_affine() => Some(words),
        _ => None,
    });
    words.collect::<Option<Vec<_>>>().zip(data.field.word()).is_some_and(|(columns, ring)| {
        let row = |at: usize| columns.iter().map(|column| ring.integer(column[at])).collect::<Vec<_>>();
        let rows = (0..data.equations()).filter(|&at| among(at)).take_while(|_| budget.has_time());
        matrix::independent_rows(ring, rows.map(row)).len() == columns.len()
    })
}

fn predictor(data: &Data, parameters: &[Parameter]) -> Result<Predictor> {
    let inputs = &data.model.inputs;
    let coefficient = |monomial: &Monomial| -> Polynomial {
        monomial.factors().map(|(i, k)| Polynomial::from(&parameters[i].value).pow(k)).product()
    };
    let rules = data.model.outputs.iter().map(|(target, terms)| {
        let terms =
            terms.iter().map(|(m, f)| coefficient(m) * Polynomial::new(inputs.names.clone(), f.clone()));
        (target, Rule::Padic(terms.sum()))
    });
    Predictor::new(&data.field, inputs.clone(), rules)
}
