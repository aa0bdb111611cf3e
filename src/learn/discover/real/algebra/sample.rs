//! Weighted rows, a formula's values and slopes on them, and the fit of its free numbers.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

use super::form::{Base, Number, Sum, Term};
use crate::budget::Budget;
use crate::learn::discover::real::columns::{apply, exp, slope, update};
use crate::learn::discover::real::likelihood::{Scale, moments};
use crate::learn::least_squares::{NormalEquations, dot};
use crate::objective::Function;
use crate::sort::Arrange;

/// The share of the target's mean square below which an error is rounding.
pub const ROUNDING: f64 = 1e-23;

/// The nats against an exact quotient in one input, since `(x^6 - x)/(x - 1)` has a hole that its long form lacks.
const HOLE: f64 = 40.0;

pub type Column = Vec<f64>;

pub fn product(a: &[f64], b: &[f64]) -> Column {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

pub fn median_size(column: &[f64]) -> f64 {
    let mut sizes: Column = column.iter().map(|x| x.abs()).collect();
    let middle = sizes.len() / 2;
    *sizes.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// A formula with its share of the variance unexplained, and the nats that write it and its errors.
#[derive(Clone, Debug)]
pub struct Fit {
    pub sum: Sum,
    pub error: f64,
    pub cost: f64,
}

/// The cheapest `count`, best first. Equal errors mark the same function, written in another way.
pub fn best(mut fits: Vec<Fit>, count: usize) -> Vec<Fit> {
    fits.retain(|fit| fit.cost.is_finite());
    fits.arrange_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut kept: Vec<Fit> = Vec::new();
    for fit in fits {
        if kept.len() < count && !kept.iter().any(|old| old.is_like(&fit)) {
            kept.push(fit);
        }
    }
    kept
}

impl Fit {
    pub fn is_like(&self, other: &Self) -> bool {
        (self.error - other.error).abs() <= 1e-4 * self.error
    }
}

/// The first rows of a table.
pub struct Sample<'a> {
    pub columns: Vec<&'a [f64]>,
    logs: Vec<OnceLock<Column>>,
    /// Whether each input is never negative, so that it has every real power.
    pub is_positive: Vec<bool>,
    pub y: &'a [f64],
    pub scale: Scale,
    /// What each row's error is multiplied by. They give the target a variance of 1.
    pub weights: Column,
    /// The error that rounding accounts for.
    pub floor: f64,
    /// The number of rows that the errors count as. While a formula is wrong they are far from independent.
    pub effective_rows: f64,
    /// Once it is out of time, no number is moved.
    pub budget: &'a Budget<'a>,
}

impl<'a> Sample<'a> {
    /// The first `rows`, with errors on this scale.
    pub fn new(
        columns: &[&'a [f64]],
        y: &'a [f64],
        rows: usize,
        scale: Scale,
        budget: &'a Budget<'a>,
    ) -> Self {
        let y = &y[..rows.min(y.len())];
        let mut weights = scale.weights(y);
        let (variance, square) = moments(y, &weights);
        weights.iter_mut().for_each(|w| *w /= variance.sqrt());
        let columns: Vec<_> = columns.iter().map(|column| &column[..y.len()]).collect();
        Self {
            logs: vec![OnceLock::new(); columns.len()],
            budget,
            is_positive: columns.iter().map(|column| column.iter().all(|x| *x >= 0.0)).collect(),
            floor: ROUNDING * square / variance,
            effective_rows: y.len() as f64,
            columns,
            y,
            scale,
            weights,
        }
    }

    /// For a first look, in which errors in large values count for less, so that a few rows do not decide everything.
    pub fn rough(columns: &[&'a [f64]], y: &'a [f64], rows: usize, budget: &'a Budget<'a>) -> Self {
        let y = &y[..rows.min(y.len())];
        let typical = median_size(y).max(1e-4 * y.iter().fold(0.0, |most, y| y.abs().max(most)));
        let sample = Self::new(columns, y, rows, Scale::Relative(typical), budget);
        Self { effective_rows: sample.effective_rows.min(64.0), ..sample }
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }

    /// The nats that a free number takes to write, to the digits that matter at this error.
    pub fn price(&self, error: f64) -> f64 {
        3.0 + (self.effective_rows / error.min(1.0)).ln() / 2.0
    }

    pub fn is_exact(&self, fit: &Fit) -> bool {
        fit.error < 10.0 * self.floor
    }

    pub fn values(&self, sum: &Sum) -> Column {
        self.sum(sum, None)
    }

    /// The value, with the slope by each free number added to `slopes`.
    fn sum(&self, sum: &Sum, mut slopes: Option<&mut Vec<Column>>) -> Column {
        let mut total = vec![0.0; self.rows()];
        for term in &sum.0 {
            update(&mut total, &self.term(term, slopes.as_deref_mut()), |total, x| total + x);
        }
        total
    }

    pub fn term(&self, term: &Term, slopes: Option<&mut Vec<Column>>) -> Column {
        dispatch!(Level::new(), _simd => self.multiply(term, slopes))
    }

    #[inline(always)]
    fn multiply(&self, term: &Term, slopes: Option<&mut Vec<Column>>) -> Column {
        let (n, has_slopes) = (self.rows(), slopes.is_some());
        let mut value = vec![term.scale.value; n];
        let mut all = Vec::from_iter((has_slopes && term.scale.is_free).then(|| vec![1.0; n]));
        for (base, power) in &term.factors {
            let (mut own, k) = (Vec::new(), power.value);
            let mut x = match base {
                Base::Input(i) => self.columns[*i].to_vec(),
                Base::Group(sum) | Base::Apply(_, sum) => self.sum(sum, has_slopes.then_some(&mut own)),
            };
            if let Base::Apply(function, _) = *base {
                let (inner, mut rate) = (x.clone(), vec![0.0; n]);
                apply(function, &inner, &mut x);
                if !own.is_empty() {
                    slope(function, &inner, &x, &mut rate);
                    own.iter_mut().for_each(|column| update(column, &rate, |a, b| a * b));
                }
            }
            let is_plain = (2.0 * k).fract() == 0.0 && k.abs() <= 8.0;
            let logs = match base {
                _ if is_plain && !(has_slopes && power.is_free) => Vec::new(),
                Base::Input(i) => self.logs[*i].get_or_init(|| x.iter().map(|x| x.ln()).collect()).clone(),
                _ => x.iter().map(|&x| Function::Log.at(x)).collect(),
            };
            let mut raised = vec![1.0; n];
            if is_plain {
                if k.fract() != 0.0 {
                    update(&mut raised, &x, |_, x| x.sqrt());
                }
                (0..k.abs() as usize).for_each(|_| update(&mut raised, &x, |a, x| a * x));
                if k < 0.0 {
                    raised.iter_mut().for_each(|x| *x = x.recip());
                }
            } else {
                update(&mut raised, &logs, |_, log| exp(k * log));
            }
            if !own.is_empty() && k != 1.0 {
                update(&mut x, &raised, |x, raised| if x == 0.0 { 0.0 } else { k * raised / x });
                own.iter_mut().for_each(|column| update(column, &x, |a, b| a * b));
            }
            if has_slopes && power.is_free {
                let mut column = logs;
                update(&mut column, &raised, |log, x| if log == f64::NEG_INFINITY { 0.0 } else { log * x });
                own.push(column);
            }
            all.iter_mut().for_each(|column| update(column, &raised, |a, b| a * b));
            own.iter_mut().for_each(|column| update(column, &value, |a, b| a * b));
            all.append(&mut own);
            update(&mut value, &raised, |a, b| a * b);
        }
        if let Some(slopes) = slopes {
            slopes.append(&mut all);
        }
        value
    }

    /// The target less a formula, with no weights.
    pub fn errors(&self, sum: &Sum) -> Column {
        self.y.iter().zip(self.values(sum)).map(|(y, value)| y - value).collect()
    }

    fn residuals(&self, mut values: Column) -> Column {
        update(&mut values, self.y, |value, y| y - value);
        update(&mut values, &self.weights, |error, weight| error * weight);
        values
    }

    /// The weighted residuals and slopes. A number that cannot move, such as a power of a negative, has slope zero.
    pub fn linearise(&self, sum: &Sum) -> (Column, Vec<Column>) {
        let mut slopes = Vec::new();
        let residuals = self.residuals(self.sum(sum, Some(&mut slopes)));
        for slope in &mut slopes {
            update(slope, &self.weights, |slope, weight| slope * weight);
            if !dot(slope, slope).is_finite() {
                slope.fill(0.0);
            }
        }
        (residuals, slopes)
    }

    /// The Gauss-Newton equations for the free numbers.
    pub fn normal_equations(&self, sum: &Sum) -> NormalEquations {
        let (residuals, slopes) = self.linearise(sum);
        NormalEquations::new(&slopes, &residuals)
    }

    /// It is infinite if the formula is undefined on a row.
    fn error(&self, sum: &Sum) -> f64 {
        let residuals = self.residuals(self.values(sum));
        let error = dot(&residuals, &residuals) / self.rows() as f64 + self.floor;
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// The formula with its error and its cost.
    pub fn score(&self, sum: Sum) -> Fit {
        let error = self.error(&sum);
        let is_divisor = |(base, power): &(Base, Number)| matches!(base, Base::Group(_)) && power.value < 0.0;
        let divides = || sum.0.iter().flat_map(|term| &term.factors).any(is_divisor);
        let hole = if error < 10.0 * self.floor && self.columns.len() == 1 && divides() { HOLE } else { 0.0 };
        Fit {
            cost: self.effective_rows / 2.0 * error.ln() + sum.length(self.price(error)) + hole,
            sum,
            error,
        }
    }

    /// Takes at most this many Levenberg-Marquardt steps.
    pub fn descend(&self, mut sum: Sum, steps: usize) -> Sum {
        let (mut error, mut damping) = (self.error(&sum), 1e-7);
        for _ in 0..if error.is_finite() && self.budget.has_time() { steps } else { 0 } {
            let equations = self.normal_equations(&sum);
            let better = (0..if equations.right.is_empty() { 0 } else { 7 }).find_map(|_| {
                let mut moved = sum.clone();
                for ((number, _), step) in moved.unknowns().into_iter().zip(equations.step(damping)) {
                    number.value += step;
                }
                let new = self.error(&moved);
                damping = if new <= error { damping / 10.0 } else { (damping * 20.0).max(1e-7) };
                (new <= error).then_some((moved, new))
            });
            let Some((moved, new)) = better else { break };
            let gain = (error / new).ln() * self.effective_rows / 2.0;
            (sum, error) = (moved, new);
            if gain < 0.03 {
                break;
            }
        }
        sum
    }
}
