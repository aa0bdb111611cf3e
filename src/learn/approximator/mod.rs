//! Real and class targets, learned as weighted sums of absolute polynomials.

mod design;
mod digit;
mod lattice;
mod stepwise;
mod term;

pub(crate) use design::Design;
pub(crate) use stepwise::{Features, choose_features};

use super::response::{Observations, Response, target_column};
use super::{Inputs, Predictor, Rule};
use crate::arith::Rational;
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::objective::Expression;
use crate::polynomial::Polynomial;
use crate::sort::Arrange;
use crate::table::Table;
use stepwise::TERMS;

/// The steps that end a search on noisy data, where there is always something more to try.
const STEPS: usize = 15_000_000_000;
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
    terms: Option<usize>,
    degree: u32,
    seed: u64,
    limits: Limits,
}

impl Approximator {
    /// Polynomials of degree 1, as many as pay for their length.
    pub fn new(field: &Qp) -> Self {
        Self { field: field.clone(), terms: None, degree: 1, seed: 0, limits: Limits::default() }
    }

    /// The most polynomials. One that explains nothing is left out.
    pub fn terms(self, terms: usize) -> Self {
        Self { terms: Some(terms), ..self }
    }

    /// The highest total degree of a polynomial.
    pub fn degree(self, degree: u32) -> Self {
        Self { degree, ..self }
    }

    /// Equal seeds give equal models on any number of threads, unless the search is cut short.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    limit_setters!([limits] time_limit, cancellation);

    /// Fits a column of real numbers by least squares.
    ///
    /// # Errors
    /// If a column is missing or has a bad cell, the target is an input, there are no rows, or a setting is zero or
    /// past its limit.
    pub fn regress(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<Predictor> {
        self.fit(table, inputs, target, false)
    }

    /// Fits a column of labels by cross-entropy. The classes share the polynomials, and the first in alphabetical
    /// order has the score 0. Labels that differ only in letter case are one class.
    ///
    /// # Errors
    /// As for [`regress`](Self::regress), and if there are fewer than 2 classes or more than 32.
    pub fn classify(&self, table: &Table, inputs: &Inputs, target: &str) -> Result<Predictor> {
        self.fit(table, inputs, target, true)
    }

    fn fit(&self, table: &Table, inputs: &Inputs, target: &str, is_class: bool) -> Result<Predictor> {
        let (budget, column) = (self.limits.start(), target_column(table, inputs, target)?);
        let Response { target, classes, exponent } = Response::read(column, is_class)?;
        TERMS.check(self.terms.unwrap_or(0))?;
        if self.terms == Some(0) || self.degree == 0 {
            return Err(Error::Setting("the number of terms and the degree must be at least 1".into()));
        }
        let columns = inputs.columns().iter().map(|name| table.column(name)?.compact());
        let design = Design::new(&self.field, &columns.collect::<Result<Vec<_>>>()?, self.degree)?;
        let features =
            choose_features(&design, &target, self.terms, self.seed, STEPS, &budget.share(CHOOSING));
        let weights = short_weights(&target, &features.columns(), exponent);
        let sum = |weights| formula(inputs, &features, weights);
        let rule = if is_class {
            let scores = weights.chunks(features.polynomials.len() + 1).map(sum);
            Rule::Class(classes.into_iter().zip([0.into()].into_iter().chain(scores)).collect())
        } else {
            Rule::Real(sum(&weights))
        };
        Predictor::new(&self.field, inputs.clone(), [(column.name(), rule)])
    }
}

/// The best weights times `10^exponent`, rounded to the fewest decimal places that the data cannot tell from them.
fn short_weights(target: &Observations, norms: &[&[f64]], exponent: i32) -> Vec<Rational> {
    let (weights, loss) = target.fit(norms);
    let top = weights.iter().fold(1e-20, |most, w| w.abs().max(most)).log10().ceil() as i32;
    let units = |place: i32| weights.iter().map(move |w| (w / 10f64.powi(place)).round());
    let is_enough = |&place: &i32| {
        let rounded: Vec<_> = units(place).map(|units| units * 10f64.powi(place)).collect();
        // A real target's own rounding is no random noise, so it gets a share of the loss for each row too.
        let slack = if target.is_real() && loss < 5.0 * target.rows() as f64 { 0.5 } else { 0.0 };
        target.loss(norms, &rounded) <= loss + 2.0 + weights.len() as f64 + slack * target.rows() as f64
    };
    let place = (top - 15..=top).rev().find(is_enough).unwrap_or(top - 15);
    let power = Rational::from(10).pow((place + exponent).unsigned_abs());
    let decimal = |units| if place + exponent < 0 { units / &power } else { units * &power };
    units(place).map(|units| decimal(Rational::from(units as i64))).collect()
}

/// `Σ aᵢ|fᵢ| + b` from the weights `[b, a₁, …]`, with the largest weight first and no zero ones.
fn formula(inputs: &Inputs, features: &Features, weights: &[Rational]) -> Expression {
    let mut terms: Vec<_> =
        weights[1..].iter().zip(&features.polynomials).filter(|term| !term.0.is_zero()).collect();
    terms.arrange_by_key(|term| std::cmp::Reverse(term.0.abs()));
    let products = terms.into_iter().map(|(weight, f)| {
        let norm = Polynomial::new(inputs.names.clone(), f.clone()).abs();
        if *weight == Rational::ONE { norm } else { norm * weight }
    });
    products.chain((!weights[0].is_zero()).then(|| (&weights[0]).into())).sum()
}
