//! Real and class targets, learned as weighted sums of absolute polynomials.

mod design;
mod digit;
mod lattice;
mod search;
mod term;
mod weights;

use std::collections::BTreeMap;

use crate::sort::Arrange;

pub(crate) use search::{Feature, Search};
pub(crate) use weights::{Target, centred, dot, least_squares, solve};

use super::{Inputs, Predictor, Rule};
use crate::arith::Rational;
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Limit, Result};
use crate::field::Qp;
use crate::objective::Expression;
use crate::polynomial::Polynomial;
use crate::table::{Column, Numbers, Table};

const CLASSES: Limit = Limit { what: "the number of classes", most: 32 };
/// What ends a search on noisy data, where there is always something more to try.
const WORK: f64 = 1.5e10;
/// The share of a time limit for choosing polynomials. The rest is for their weights, on every row.
const CHOOSING: f64 = 0.9;

/// Learns `b + Σ aᵢ|fᵢ(x)|`, both the real weights and the polynomials, as a real prediction or as class scores.
///
/// The search is a heuristic: it proves nothing about the model it returns, so score that on held-out rows.
///
/// ```
/// use polydisc::{Approximator, Inputs, Qp, Table};
///
/// let rows = (0..200).map(|x| format!("{x},{}\n", if x % 5 == 2 { "near" } else { "far" }));
/// let table: Table = format!("x,y\n{}", rows.collect::<String>()).parse()?;
/// let model = Approximator::new(&Qp::new(5)?).classify(&table, &Inputs::new(["x"]), "y")?;
/// assert_eq!(model.predict(&"x\n1002\n1003\n".parse()?)?[0].cells(), ["near", "far"]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Approximator {
    field: Qp,
    search: Search,
    limits: Limits,
}

impl Approximator {
    /// Polynomials of degree 1, as many as pay for their length.
    pub fn new(field: &Qp) -> Self {
        Self {
            field: field.clone(),
            search: Search { terms: None, degree: 1, seed: 0, work: WORK },
            limits: Limits::default(),
        }
    }

    /// The most polynomials. One that explains nothing is left out.
    pub fn terms(mut self, terms: usize) -> Self {
        self.search.terms = Some(terms);
        self
    }

    /// The highest total degree of a polynomial.
    pub fn degree(mut self, degree: u32) -> Self {
        self.search.degree = degree;
        self
    }

    /// Equal seeds give equal models on any number of threads, unless the search is cut short.
    pub fn seed(mut self, seed: u64) -> Self {
        self.search.seed = seed;
        self
    }

    limit_setters!([limits] time_limit, cancellation);

    /// Fits a column of real numbers by least squares.
    ///
    /// # Errors
    /// If a column is missing or has a bad cell, the target is an input, there are no rows, or a setting is zero or
    /// past its limit.
    pub fn regress(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<Predictor> {
        let column = table.column(target)?;
        let (values, exponent) = scaled(column)?;
        let sum = self.sums(table, inputs, column, &Target::Real(values), exponent)?.remove(0);
        Predictor::new(&self.field, inputs.clone(), [(column.name(), Rule::Real(sum))])
    }

    /// Fits a column of labels by cross-entropy. The classes share the polynomials, and the first in alphabetical
    /// order has the score 0. Labels that differ only in letter case are one class.
    ///
    /// # Errors
    /// As for [`regress`](Self::regress), and if there are fewer than 2 classes or more than 32.
    pub fn classify(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<Predictor> {
        let column = table.column(target)?;
        let (target, names) = classes(column)?;
        let scores = self.sums(table, inputs, column, &target, 0)?;
        let classes = names.into_iter().zip([Expression::constant(0)].into_iter().chain(scores));
        Predictor::new(&self.field, inputs.clone(), [(column.name(), Rule::Class(classes.collect()))])
    }

    /// The formula for each output of the target, times `10^exponent`.
    fn sums(
        &self,
        table: &Table,
        inputs: &Inputs,
        column: &Column,
        target: &Target,
        exponent: i32,
    ) -> Result<Vec<Expression>> {
        let budget = self.limits.start();
        let columns = input_columns(table, inputs, column)?;
        let features = self.search.run(&self.field, &columns, target, &budget.share(CHOOSING))?;
        let weights = short_weights(target, &features, exponent);
        Ok(weights.chunks(features.len() + 1).map(|weights| formula(inputs, &features, weights)).collect())
    }
}

/// A column's reals over a power of ten, and its exponent.
pub(crate) fn scaled(column: &Column) -> Result<(Vec<f64>, i32)> {
    let mut values = column.reals()?;
    // Squares of the values must neither overflow nor vanish.
    let exponent = values.iter().fold(1e-300, |most, y| y.abs().max(most)).log10().floor() as i32;
    values.iter_mut().for_each(|y| *y /= 10f64.powi(exponent));
    Ok((values, exponent))
}

/// A column's labels, and the name of each class.
pub(crate) fn classes(column: &Column) -> Result<(Target, Vec<String>)> {
    if let Some(row) = column.cells().position(str::is_empty) {
        return Err(column.bad_cell(row, "the label is empty"));
    }
    let mut spellings = BTreeMap::new();
    for cell in column.cells() {
        spellings.entry(cell.to_lowercase()).or_insert(cell);
    }
    let (keys, names): (Vec<_>, Vec<_>) = spellings.into_iter().unzip();
    CLASSES.check(keys.len())?;
    if keys.len() < 2 {
        return Err(Error::Empty(format!("column `{}` needs at least two classes", column.name())));
    }
    let labels = column.cells().filter_map(|cell| keys.binary_search(&cell.to_lowercase()).ok()).collect();
    Ok((Target::Class { labels, classes: keys.len() }, names.into_iter().map(String::from).collect()))
}

/// Refuses a table with nothing to learn from.
pub(crate) fn check_rows(table: &Table) -> Result<()> {
    if table.rows() == 0 { Err(Error::Empty("the table has no rows to learn from".into())) } else { Ok(()) }
}

/// The inputs from which `column` is to be learned.
fn input_columns(table: &Table, inputs: &Inputs, column: &Column) -> Result<Vec<Numbers>> {
    check_rows(table)?;
    let read = |name: &String| match table.column(name)? {
        input if input.name() == column.name() => {
            Err(Error::Name(format!("the target `{name}` cannot also be an input")))
        }
        input => input.compact(),
    };
    inputs.columns().iter().map(read).collect()
}

/// The best weights times `10^exponent`, rounded to the fewest decimal places that the data cannot tell from them.
fn short_weights(target: &Target, features: &[Feature], exponent: i32) -> Vec<Rational> {
    let norms: Vec<_> = features.iter().map(|feature| &feature.norms[..]).collect();
    let (weights, loss) = target.fit(&norms);
    let top = weights.iter().fold(1e-20, |most, w| w.abs().max(most)).log10().ceil() as i32;
    let units = |place: i32| weights.iter().map(move |w| (w / 10f64.powi(place)).round());
    let is_enough = |&place: &i32| {
        let rounded: Vec<_> = units(place).map(|units| units * 10f64.powi(place)).collect();
        // A real target's own rounding is no random noise, so it gets a share of the loss for each row too.
        let slack =
            if matches!(target, Target::Real(_)) && loss < 5.0 * target.rows() as f64 { 0.5 } else { 0.0 };
        target.loss(&norms, &rounded) <= loss + 2.0 + weights.len() as f64 + slack * target.rows() as f64
    };
    let place = (top - 15..=top).rev().find(is_enough).unwrap_or(top - 15);
    let power = Rational::from(10).pow((place + exponent).unsigned_abs());
    let decimal = |units| if place + exponent < 0 { units / &power } else { units * &power };
    units(place).map(|units| decimal(Rational::from(units as i64))).collect()
}

/// `Σ aᵢ|fᵢ| + b` from the weights `[b, a₁, …]`, with the largest weight first and no zero ones.
fn formula(inputs: &Inputs, features: &[Feature], weights: &[Rational]) -> Expression {
    let norm =
        |feature: &Feature| Some(Polynomial::new(inputs.names.clone(), feature.polynomial.clone()).abs());
    let mut terms: Vec<_> = weights[1..].iter().zip(features.iter().map(norm)).collect();
    terms.arrange_by_key(|term| std::cmp::Reverse(term.0.abs()));
    terms.push((&weights[0], None));
    terms.retain(|term| !term.0.is_zero());
    let product = |weight: Rational, norm: Option<Expression>| match norm {
        Some(norm) if weight == Rational::ONE => norm,
        Some(norm) => Expression::constant(weight) * norm,
        None => Expression::constant(weight),
    };
    let add = |sum: Option<Expression>, (weight, norm): (&Rational, _)| match sum {
        None => Some(product(weight.clone(), norm)),
        Some(sum) if weight.is_negative() => Some(sum - product(weight.abs(), norm)),
        Some(sum) => Some(sum + product(weight.clone(), norm)),
    };
    terms.into_iter().fold(None, add).unwrap_or_else(|| Expression::constant(0))
}
