//! What a fit says about its parameters and rows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use super::data::Data;
use super::elimination::Elimination;
use super::model::Terms;
use crate::algebra::{Monomial, Sparse, matrix};
use crate::arith::{Rational, Rationals, WordRing};
use crate::budget::Budget;
use crate::error::Result;
use crate::field::{LocalField, Padic, Valuation};
use crate::learn::robust::image;
use crate::learn::{Predictor, Rule};
use crate::optimise::Outcome;
use crate::polynomial::Polynomial;
use crate::table::Numbers;

const LARGE_PRIME: u64 = (1 << 31) - 1;
/// The level of an output that is fitted exactly. It is so far past any order that sums with it stay apart from them.
const EXACT: i64 = 1 << 60;

fn finite(digits: i64) -> Option<i64> {
    (digits < EXACT / 2).then_some(digits)
}

/// The result of a [`Regression`](crate::Regression).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The best parameters that were found, the loss there, the lower bound, and why the work stopped.
    pub outcome: Outcome,
    /// The best parameters, cut to the digits that the agreeing rows determine.
    pub parameters: Vec<Parameter>,
    /// The valuation that a residual needs for its row to agree. It is infinite if those rows are fitted exactly.
    /// Each output has its own, and this is the least.
    pub agreement: Valuation,
    /// False if the model gives no digit of some target that zero would not, beyond the rows that it was bent
    /// through. Every row then disagrees.
    pub fixes_digits: bool,
    /// The rows that disagree in some output, counted from 0. A row of weight zero is not judged.
    pub disagreeing: Vec<usize>,
    /// The model with those parameters. It predicts nothing for a row whose value they leave open.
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
        // Each output has a noise of its own.
        let (outputs, rows) = (&data.model.outputs, orders.len() / data.model.outputs.len());
        let equations = |output: usize| output * rows..(output + 1) * rows;
        let owned = |terms: &Terms| terms.keys().flat_map(|m| m.factors().map(|factor| factor.0)).collect();
        let owned: Vec<BTreeSet<usize>> = outputs.iter().map(|output| owned(&output.1)).collect();
        let level =
            |k: usize| agreement(data, &orders, equations(k), owned[k].len(), precision).unwrap_or(EXACT);
        let levels: Vec<_> = (0..outputs.len()).map(level).collect();
        let agrees = |at: usize| orders[at].is_none_or(|order| order >= levels[at / rows]);
        let levels_of = |i: usize| owned.iter().zip(&levels).filter(move |x| x.0.contains(&i)).map(|x| *x.1);
        let least = levels.iter().copied().fold(EXACT, i64::min);

        // The digits of each parameter, and the free directions if they are known.
        let budget = budget.overtime();
        let is_apart = (0..point.len()).all(|i| levels_of(i).min() == levels_of(i).max());
        let is_exact = least == EXACT && known.is_empty();
        let (digits, mut free) = if is_apart && has_unit_minor(data, is_exact, agrees, &budget) {
            ((0..point.len()).map(|i| levels_of(i).max()).collect(), Some(Vec::new()))
        } else {
            let slopes = (!data.is_affine()).then(|| data.slopes(&point));
            let level = |at: usize| agrees(at).then(|| levels[at / rows]);
            match Elimination::orthogonal(data, slopes.as_deref(), &budget, level) {
                Some(basis) => (basis.digits(data, 0), Some(basis.free_directions())),
                None => (vec![None; point.len()], None),
            }
        };
        let rank = point.len() - free.as_ref().map_or(0, Vec::len);
        // Inputs that differ only past their precision do not tell the rows apart.
        let is_blurred = |&i: &usize| {
            let gain = digits[i].zip(levels_of(i).max()).map(|(digits, level)| digits - level);
            data.input_precision(i, agrees).zip(gain).is_some_and(|(n, gain)| n + gain <= 0)
        };
        let axis = |i: usize| (0..point.len()).map(|j| i64::from(i == j).into()).collect();
        if let Some(free) = &mut free {
            free.extend((0..point.len()).filter(is_blurred).map(axis));
        }
        let parameter = |(i, name): (usize, &String)| {
            let value = match digits[i].and_then(finite) {
                Some(digits) => Padic::new(field, &point[i], digits)?,
                None => Padic::exact(field, &point[i]),
            };
            let determined = free.as_ref().is_some_and(|free| free.iter().all(|line| line[i].is_zero()));
            Ok(Parameter { name: name.clone(), value, determined })
        };
        let parameters: Vec<_> =
            data.model.parameters.iter().enumerate().map(parameter).collect::<Result<_>>()?;

        // A target with no digit below the level agrees with zero too, and the parameters can be bent through as
        // many others as their rank.
        let fixes_digits = levels.iter().enumerate().all(|(k, &level)| {
            let has_digit = |at: usize| field.order(&data.design.target.get(at)).is_some_and(|v| v < level);
            let mut explained = equations(k).filter(|&at| agrees(at) && has_digit(at));
            level == EXACT || explained.nth(rank.min(owned[k].len())).is_some()
        });
        let is_too_coarse = |at: usize| known.get(at).is_some_and(|&known| known == orders[at]);
        let mut disagreeing: Vec<_> = (0..orders.len())
            .filter(|&at| !(fixes_digits && (agrees(at) || is_too_coarse(at))))
            .map(|at| data.row(at))
            .collect();
        disagreeing.sort_unstable();
        disagreeing.dedup();
        let predictor = predictor(data, &parameters, &point, free.as_deref())?;
        let agreement = Valuation::of_order(finite(least), 1);
        Ok(Self { outcome, parameters, agreement, fixes_digits, disagreeing, predictor })
    }
}

/// The order from which residuals count as agreeing, or `None` if only zero does. It is the one that saves most in
/// writing the targets down: the digits that the model gives, less the cost of saying on which rows.
fn agreement(
    data: &Data,
    orders: &[Option<i64>],
    equations: Range<usize>,
    parameters: usize,
    precision: i64,
) -> Option<i64> {
    let orders = &orders[equations.clone()];
    let mut counts = BTreeMap::<i64, usize>::new();
    orders.iter().flatten().for_each(|&order| *counts.entry(order).or_default() += 1);
    let worst = *counts.keys().next()?;
    let targets = equations.filter_map(|at| data.field.order(&data.design.target.get(at)));
    let base = targets.fold(worst, i64::min);
    let saving = |level: Option<i64>, rows: usize| {
        let (all, rows) = (orders.len() as f64, rows as f64);
        let choice: f64 = [rows, all - rows].iter().filter(|&&n| n > 0.0).map(|n| n * (all / n).log2()).sum();
        let digits = level.unwrap_or(precision.max(counts.keys().next_back().map_or(0, |v| v + 1))) - base;
        (rows - parameters as f64) * digits as f64 * data.field.prime().log2() - choice
    };
    let (mut best, mut rows) = ((saving(Some(worst), orders.len()).max(0.0), Some(worst)), orders.len());
    for (level, count) in counts.iter().map(|(&order, &count)| (Some(order), count)).chain([(None, 0)]) {
        if rows > parameters && saving(level, rows) > best.0 {
            best = (saving(level, rows), level);
        }
        rows -= count;
    }
    best.1
}

/// The usual case, and a quick one: the rows are integers of full rank modulo p, so each parameter has just as many
/// digits as the residuals. If the cells and the fit are exact, only the rank matters, and a large prime shows it.
fn has_unit_minor(data: &Data, is_exact: bool, among: impl Fn(usize) -> bool, budget: &Budget) -> bool {
    let (columns, large) = (&data.design.columns, WordRing::widest(LARGE_PRIME));
    let is_whole = columns.iter().all(|column| matches!(column, Numbers::Words(_)));
    let ring = if is_exact { Some(&large) } else { data.field.word().filter(|_| is_whole) };
    ring.filter(|_| data.is_affine()).is_some_and(|ring| {
        let row =
            |at: usize| columns.iter().map(|column| image(ring, column, at)).collect::<Option<Vec<_>>>();
        let rows = (0..data.equations()).filter(|&at| among(at)).take_while(|_| budget.has_time());
        matrix::independent_rows(ring, rows.filter_map(row)).len() == columns.len()
    })
}

/// The model, for the rows on which no `free` direction moves it. If those are not known, it is for no row.
fn predictor(
    data: &Data,
    parameters: &[Parameter],
    point: &[Rational],
    free: Option<&[Vec<Rational>]>,
) -> Result<Predictor> {
    let inputs = &data.model.inputs;
    let named = |f: Sparse<Rational>| Polynomial::new(inputs.names.clone(), f);
    let coefficient = |monomial: &Monomial| -> Polynomial {
        monomial.factors().map(|(i, k)| Polynomial::from(&parameters[i].value).pow(k)).product()
    };
    let slope = |monomial: &Monomial, direction: &[Rational]| -> Rational {
        let feature = Sparse::new(&Rationals, [(monomial.clone(), Rational::ONE)]);
        let moved = monomial.factors().filter(|(i, _)| !direction[*i].is_zero());
        moved
            .map(|(i, _)| feature.derivative(&Rationals, i).evaluate(&Rationals, point) * &direction[i])
            .sum()
    };
    let rules = data.model.outputs.iter().map(|(target, terms)| {
        let change = |direction: &Vec<Rational>| {
            let parts = terms.iter().flat_map(|(monomial, f)| {
                let slope = slope(monomial, direction);
                f.terms().iter().map(move |(m, c)| (m.clone(), c * &slope))
            });
            Some(Sparse::new(&Rationals, parts)).filter(|change| !change.terms().is_empty()).map(named)
        };
        let conditions: Vec<_> = free
            .map_or_else(|| vec![Polynomial::constant(1)], |free| free.iter().filter_map(change).collect());
        let f = terms.iter().map(|(m, f)| coefficient(m) * named(f.clone())).sum();
        (target, if conditions.is_empty() { Rule::Padic(f) } else { Rule::Partial(f, conditions) })
    });
    Predictor::new(&data.field, inputs.clone(), rules)
}
