//! Fitting structures to exact and p-adic targets.
//!
//! Outer weights come from elimination and inner constants from a climb over small integers, both on a few rows and
//! in quick arithmetic. What that cannot tell from an identity is solved and verified exactly.

mod digits;
mod shape;
mod sizes;
#[cfg(test)]
pub(super) mod tests;
mod wire;

use std::hash::BuildHasher;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::FxBuildHasher;

use self::digits::Digits;
use self::shape::{Shape, Terms};
use self::sizes::Sizes;
use self::wire::{Solution, Wire, update};
use super::fitter::{Fitted, Fitter};
use super::{Interaction, Structure, equations};
use crate::arith::{Random, Rational};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::learn::{Graph, Inputs, Rule};
use crate::table::Table;

/// The rows that constants are fitted to, besides two for each node.
const SAMPLE: usize = 12;

/// The rows that are graded between two looks at the clock.
const BLOCK: usize = 1024;

/// The most passes over the inner constants.
const PASSES: usize = 12;

/// The most inputs that the opening polynomials have.
const OPENING_INPUTS: usize = 8;

/// A row's inputs and target.
type Row = (Vec<Rational>, Rational);

/// Fits an exact target, or with a field a p-adic one.
pub(super) fn fitter(
    table: &Table,
    inputs: &Inputs,
    target: &str,
    field: Option<&Qp>,
) -> Result<Box<dyn Fitter>> {
    let mut rows: Vec<Row> = inputs.rows(table, |_| true)?.zip(table.column(target)?.numbers()?).collect();
    // The first few rows must be typical.
    rows.shuffle(&mut Random::seed_from_u64(0));
    let (inputs, target): (_, Vec<_>) =
        (inputs.columns().len(), rows.iter().map(|row| row.1.clone()).collect());
    Ok(match field {
        None => Box::new(ExactFitter::new(Sizes::new(&target), rows, inputs)?),
        Some(field) => Box::new(ExactFitter::new(Digits::new(field, &target), rows, inputs)?),
    })
}

/// The table, in exact rows and in columns on a wire.
struct ExactFitter<W: Wire> {
    rows: Vec<Row>,
    wire: W,
    inputs: Vec<Vec<W::Number>>,
    target: Vec<W::Number>,
}

/// Inner constants, tried on the sample.
struct Trial<N> {
    terms: Terms,
    solution: Solution<N>,
    surprisal: f64,
    explains: bool,
}

impl<W: Wire> ExactFitter<W> {
    fn new(wire: W, rows: Vec<Row>, inputs: usize) -> Result<Self> {
        let column = |cell: &dyn Fn(&Row) -> &Rational| {
            let numbers = rows.iter().map(|row| wire.number(cell(row))).collect::<Option<Vec<_>>>();
            numbers.ok_or_else(|| Error::Undefined("the size of a number beyond 10^308 in a lattice".into()))
        };
        let inputs = (0..inputs).map(|i| column(&|row| &row.0[i])).collect::<Result<_>>()?;
        Ok(Self { target: column(&|row| &row.1)?, inputs, wire, rows })
    }

    fn trial(&self, shape: &Shape, constants: &mut Vec<i64>, rows: usize) -> Option<Trial<W::Number>> {
        let (wire, terms) = (&self.wire, shape.terms(constants)?);
        let values = |term: &Graph| wire.evaluate(term, &self.inputs, 0..rows);
        let (columns, right) = terms.equations(values, |term| {
            let mut column = values(term)?;
            update(&mut column, &self.target, |a, y| wire.mul(a, y)).map(|()| column)
        })?;
        let solution = wire.solve(&columns, &right)?;
        let surprisal: f64 = solution.residuals.iter().map(|residual| wire.surprisal(residual)).sum();
        let explains = wire.explains(&solution, &right);
        surprisal.is_finite().then_some(Trial { terms, solution, surprisal, explains })
    }

    /// Changes one inner constant at a time while that helps. Gives the best trial and the number of constants.
    fn climb(&self, shape: &Shape, rows: usize, budget: &Budget) -> Option<(Trial<W::Number>, usize)> {
        let mut constants = Vec::new();
        let mut best = self.trial(shape, &mut constants, rows);
        let mut settled = 0;
        for place in (0..constants.len()).cycle().take(PASSES * constants.len()) {
            if settled == constants.len() || best.as_ref().is_some_and(|best| best.surprisal < 1e-3) {
                break;
            }
            settled += 1;
            let mut changed = constants.clone();
            for value in self.wire.moves(constants[place]).into_iter().take_while(|_| budget.has_time()) {
                changed[place] = value;
                let Some(trial) = self.trial(shape, &mut changed, rows) else { continue };
                if best.as_ref().is_none_or(|best| trial.surprisal < best.surprisal - 1e-3) {
                    (best, constants[place], settled) = (Some(trial), value, 0);
                }
            }
        }
        Some((best?, constants.len()))
    }

    /// How a formula does on every row.
    fn grade(&self, formula: Graph, parameters: usize, budget: &Budget) -> Option<Fitted> {
        let (wire, rows) = (&self.wire, self.target.len());
        let mut residuals = Vec::with_capacity(rows);
        for first in (0..rows).step_by(BLOCK) {
            budget.has_time().then_some(())?;
            residuals.extend(wire.evaluate(&formula, &self.inputs, first..rows.min(first + BLOCK))?);
        }
        let digests: Vec<u64> = residuals.iter().take(2 * SAMPLE).map(|value| wire.digest(value)).collect();
        update(&mut residuals, &self.target, |value, y| wire.sub(y, value))?;
        let surprisal: f64 = residuals.iter().map(|residual| wire.surprisal(residual)).sum();
        let loss = residuals.iter().map(|residual| wire.size(residual)).sum::<f64>() / rows as f64;
        let holds =
            || self.rows.iter().all(|(x, y)| formula.exact(x).is_ok_and(|value| wire.agrees(&value, y)));
        // A function has no exact value, so there the wire has the last word.
        let is_perfect = residuals.iter().all(|residual| wire.may_vanish(residual))
            && (formula.any(&|node| matches!(node, Graph::Apply(..))) || holds());
        let rule = W::rule(formula);
        // A miss that the wire cannot see still costs a nat a row, so that it never ties with an identity.
        let surprisal = if is_perfect { 0.0 } else { surprisal + rows as f64 };
        let loss = if is_perfect && matches!(rule, Rule::Law(..)) { 0.0 } else { loss };
        let fingerprint = if is_perfect { 0 } else { FxBuildHasher.hash_one(digests) };
        surprisal.is_finite().then_some(Fitted {
            rule,
            loss,
            surprisal,
            parameters,
            constants: None,
            fingerprint,
            is_perfect,
            is_conclusive: false,
        })
    }

    /// The weights of an identity, if the terms seem to have one.
    fn exact_weights(&self, terms: &Terms, budget: &Budget) -> Option<Vec<Rational>> {
        let equations = self.rows.iter().map_while(|(x, y)| {
            let value = |term: &Graph| term.exact(x).ok();
            let (mut row, right) = terms.equations(value, |term| Some(value(term)? * y))?;
            row.push(right);
            Some(row)
        });
        let unknowns = terms.above.len() + terms.below.len().saturating_sub(1);
        equations::weights(unknowns, equations, budget)
    }
}

impl<W: Wire> Fitter for ExactFitter<W> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn interactions(&self) -> Vec<Interaction> {
        use Interaction::*;
        let functions: &[_] = if self.wire.slopes().is_some() { &[Exp, Log] } else { &[] };
        [&[Add, Multiply, Squared, Linear, Inverse], functions].concat()
    }

    /// Each input, their sum, and each product of two.
    fn prepare(&mut self, _: &Budget) -> Result<Vec<Structure>> {
        let inputs = (0..self.inputs.len()).map(Structure::Input);
        let pair = |interaction, x, y| Structure::Node(interaction, vec![x, y]);
        let sum = inputs.clone().take(OPENING_INPUTS).reduce(|x, y| pair(Interaction::Add, x, y));
        let products = (0..self.inputs.len().min(OPENING_INPUTS)).flat_map(|i| {
            (0..=i).map(move |j| pair(Interaction::Multiply, Structure::Input(j), Structure::Input(i)))
        });
        Ok(inputs.chain(sum).chain(products).collect())
    }

    fn fit(&self, structure: &Structure, budget: &Budget) -> Option<Fitted> {
        let budget = if structure.complexity() == 1 { &Budget::unlimited() } else { budget };
        let sample = self.rows.len().min(SAMPLE + 2 * structure.complexity());
        let (trial, inner) = self.climb(&Shape::new(structure, self.wire.slopes()), sample, budget)?;
        let exact = trial.explains.then(|| self.exact_weights(&trial.terms, budget)).flatten();
        let mut choices: Vec<_> = exact.into_iter().chain(self.wire.roundings(&trial.solution)).collect();
        choices.dedup();
        let graded = choices.iter().filter_map(|weights| {
            let parameters = inner + weights.iter().filter(|weight| !weight.is_zero()).count();
            let fitted = self.grade(trial.terms.weighted(weights), parameters, budget)?;
            let bits = weights.iter().map(Rational::bits).sum::<usize>() as f64;
            Some((fitted.surprisal + bits * std::f64::consts::LN_2, fitted))
        });
        graded.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, fitted)| fitted)
    }
}
