//! Structures fitted to real and class targets, by gradients, and the formulas that algebra finds first.

mod algebra;
mod columns;
mod descent;
mod digits;
mod leaves;
mod likelihood;
mod measured;
mod openings;
mod round;
mod shape;
mod start;
mod tape;
mod written;

#[cfg(test)]
mod tests;

use std::hash::BuildHasher;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::FxBuildHasher;

use super::fitter::{Fitted, Fitter};
use super::{Interaction, Structure};
use crate::arith::Random;
use crate::budget::Budget;
use crate::error::Result;
use crate::field::Qp;
use crate::learn::decimals::decimal;
use crate::learn::response::{Observations, Response};
use crate::learn::{Graph, Inputs, Rule};
use crate::table::Table;
use algebra::Solution;
use descent::{Descent, Goal, Point};
use leaves::Leaves;
use measured::Measured;
use shape::output_shape;
use tape::Tape;

/// The rows on which promising weights are refined.
const REFINED: usize = 4096;
/// The rows to which a solution is fitted at the end.
const POLISHED: usize = 1 << 16;
/// The share of a time limit by which each stage ends.
const BRIEF_ALGEBRA: f64 = 0.3;
const OPENINGS: f64 = 0.5;
const DEEP_ALGEBRA: f64 = 0.85;

/// Fits `b + Σ wᵢ·termᵢ` to a real target, or as the score of each class. The classes share the terms.
pub(crate) struct RealFitter {
    /// Its rows are shuffled, as are those of the leaves, so that the first ones are a fair sample.
    goal: Goal,
    leaves: Leaves,
    /// `None` for classes.
    measured: Option<Measured>,
    inputs: usize,
    /// The classes, if there are any.
    classes: Vec<String>,
    /// The power of ten by which a real target was divided.
    exponent: i32,
    /// The loss on the sample above which a structure is too far behind the openings to be worth refining.
    cutoff: f64,
    /// What algebra found. These structures keep its constants.
    solutions: Vec<(Structure, Solution)>,
}

impl RealFitter {
    /// With a field, the inputs are p-adic.
    pub fn new(
        table: &Table,
        inputs: &Inputs,
        target: &str,
        class: bool,
        field: Option<&Qp>,
    ) -> Result<Self> {
        let column = table.column(target)?;
        let Response { target, classes, exponent } = Response::read(column, class)?;
        let mut order: Vec<_> = (0..table.rows()).collect();
        order.shuffle(&mut Random::seed_from_u64(0));
        let columns = 0..inputs.columns().len();
        let shuffled = |column: Vec<f64>| order.iter().map(|&row| column[row]).collect();
        let leaves = match field {
            Some(field) => Leaves::padic(
                field,
                columns.map(|i| Ok(inputs.numbers(table, i)?.select(&order))).collect::<Result<_>>()?,
            ),
            None => {
                Leaves::real(columns.map(|i| inputs.reals(table, i).map(shuffled)).collect::<Result<_>>()?)
            }
        };
        let goal = Goal::new(target.select(&order), field.is_some());
        let measured = if class { None } else { Some(Measured::new(shuffled(column.reals()?))) };
        let inputs = inputs.columns().len();
        Ok(Self {
            goal,
            leaves,
            measured,
            inputs,
            classes,
            exponent,
            cutoff: f64::MAX,
            solutions: Vec::new(),
        })
    }

    /// The inputs and the target in its own unit, if all are real.
    fn reals(&self) -> Option<(Vec<&[f64]>, &[f64])> {
        Some((self.leaves.columns()?, &self.measured.as_ref()?.y))
    }

    /// What algebra finds, with one formula for each structure. The first is defined on every row.
    fn solve(&self, is_deep: bool, budget: &Budget) -> Vec<(Structure, Solution)> {
        let mut solutions: Vec<(Structure, Solution)> = Vec::new();
        let Some((columns, y)) = self.reals() else { return solutions };
        for solution in algebra::solve(&columns, y, is_deep, budget) {
            let structure = algebra::graph(&solution.formula).as_ref().and_then(output_shape);
            let is_new = |new: &Structure| solutions.iter().all(|old| old.0 != *new);
            let structure = structure
                .filter(|new| is_new(new) && (!solutions.is_empty() || self.scored(&solution).is_some()));
            solutions.extend(structure.map(|structure| (structure, solution)));
        }
        solutions
    }

    /// Grows the openings, and sets the cut-off by the best. Also says whether that one fits exactly.
    fn grow_openings(&mut self, budget: &Budget) -> (Vec<Structure>, bool) {
        let (goal, leaves) = (&self.goal, &self.leaves);
        let has_algebra = self.classes.is_empty() && !leaves.is_padic();
        let share = if has_algebra { OPENINGS } else { DEEP_ALGEBRA };
        let openings = openings::grow(goal, leaves, &budget.share(share));
        let best = openings.first();
        let rough = best.and_then(|best| openings::fit_roughly(goal, leaves, best.clone(), f64::MAX, budget));
        let margin = goal.sample as f64 * if self.classes.is_empty() { 0.5 } else { 0.1 };
        self.cutoff = rough.map_or(f64::MAX, |rough| rough.loss + margin);
        let fitted =
            best.filter(|_| has_algebra).and_then(|best| self.fitted(best, f64::MAX, REFINED, budget));
        // A rough solution would stand in for an opening of the same structure.
        self.solutions.retain(|known| !openings.contains(&known.0));
        (openings, fitted.is_some_and(|fitted| fitted.is_perfect && fitted.is_conclusive))
    }

    fn solution(&self, structure: &Structure) -> Option<&Solution> {
        self.solutions.iter().find(|known| known.0 == *structure).map(|known| &known.1)
    }

    fn scored(&self, solution: &Solution) -> Option<Fitted> {
        let (Observations::Real(y), unit) = (&self.goal.target, 10f64.powi(self.exponent)) else {
            return None;
        };
        let mut scores = algebra::values(&solution.formula, &self.leaves.columns()?, y);
        scores.iter_mut().for_each(|score| *score /= unit);
        let n = y.len() as f64;
        let error = y.iter().zip(&scores).map(|(y, score)| (y - score).powi(2)).sum::<f64>() / n;
        error.is_finite().then_some(())?;
        let rule = Rule::RealGraph(algebra::graph(&solution.formula)?);
        let fitted = self.summary(rule, solution.parameters, &scores, error);
        Some(Fitted { is_perfect: fitted.is_perfect || solution.is_final, ..fitted })
    }

    fn weights(&self, tape: &Tape, cutoff: f64, rows: usize, budget: &Budget) -> Option<Point> {
        let mut descent = Descent::new(tape, &self.goal, self.goal.sample, budget);
        let rough = descent.multistart(f64::MAX)?;
        if rough.loss > cutoff || !budget.has_time() {
            return Some(descent.round(rough));
        }
        let (mut descent, free) =
            (Descent::new(tape, &self.goal, rows, budget), vec![true; rough.weights.len()]);
        let refined = descent.descend(rough.weights, &free, 40, 0.01);
        refined.loss.is_finite().then(|| descent.snap(refined))
    }

    /// Weights that do better than `cutoff` on the sample are refined on this many rows.
    fn fitted(&self, structure: &Structure, cutoff: f64, rows: usize, budget: &Budget) -> Option<Fitted> {
        let tape = Tape::new(structure, &self.leaves)?;
        let mut all = Descent::new(&tape, &self.goal, self.rows(), budget);
        let point = Some(all.at(self.weights(&tape, cutoff, rows, budget)?.weights))
            .filter(|point| point.loss.is_finite())?;
        let parameters = point.weights.iter().filter(|w| **w != 0.0).count();
        let loss = if self.classes.is_empty() { all.squared_error() } else { point.loss };
        Some(self.summary(self.rule(&tape, &point.weights)?, parameters, &all.scores, loss))
    }

    /// From the scores on every row, with their mean squared error, or for classes their loss in nats.
    fn summary(&self, rule: Rule, parameters: usize, scores: &[f64], loss: f64) -> Fitted {
        let (floor, unit) = (self.goal.floor, 10f64.powi(self.exponent));
        let fingerprint = |grain: f64| {
            let scores = scores.chunks(self.rows()).flat_map(|scores| &scores[..self.goal.sample]);
            FxBuildHasher.hash_one(Vec::from_iter(scores.map(|score| (score / grain).round() as i64)))
        };
        let (Some(measured), Rule::RealGraph(formula)) = (&self.measured, &rule) else {
            return Fitted {
                rule,
                loss: loss / self.rows() as f64,
                surprisal: loss,
                parameters,
                constants: None,
                fingerprint: fingerprint(0.01),
                is_perfect: loss < 1.0,
                is_conclusive: false,
            };
        };
        let errors = Vec::from_iter(measured.y.iter().zip(scores).map(|(y, score)| y - score * unit));
        let (constants, is_perfect) = (written::constants(formula), loss <= 10.0 * floor);
        let length = constants + written::symbols(formula, self.inputs);
        Fitted {
            rule,
            loss: loss * unit * unit,
            surprisal: measured.likelihood.surprisal(&errors).0,
            parameters,
            constants: Some(constants),
            fingerprint: fingerprint(1e3 * floor.sqrt()),
            is_perfect,
            is_conclusive: measured.is_settled_by(length, &errors, is_perfect),
        }
    }

    fn rule(&self, tape: &Tape, weights: &[f64]) -> Option<Rule> {
        let constant =
            |(i, &w)| decimal(w, if i < tape.owners.len() { 0 } else { self.exponent }).map(Graph::from);
        let weights: Vec<_> = weights.iter().enumerate().map(constant).collect::<Option<_>>()?;
        let mut scores = weights[tape.owners.len()..].chunks(tape.terms.len() + 1).map(|head| {
            let terms = tape.terms.iter().zip(&head[1..]).map(|(&i, w)| tape.graph(i, &weights) * w.clone());
            terms.sum::<Graph>() + head[0].clone()
        });
        Some(if self.classes.is_empty() {
            Rule::RealGraph(scores.next()?)
        } else {
            Rule::ClassGraph(self.classes.iter().cloned().zip([0.into()].into_iter().chain(scores)).collect())
        })
    }
}

impl Fitter for RealFitter {
    fn rows(&self) -> usize {
        self.goal.target.rows()
    }

    fn interactions(&self) -> Vec<Interaction> {
        use Interaction::*;
        let real = [
            Add, Multiply, Squared, Linear, Inverse, Exp, Log, Tanh, Gaussian, Gaussian2, Sqrt, Power, Sin,
            Cos,
        ];
        real.into_iter().chain(self.leaves.is_padic().then_some(Abs)).collect()
    }

    fn prepare(&mut self, budget: &Budget) -> Result<Vec<Structure>> {
        self.leaves.learn(&self.goal.target, budget)?;
        self.solutions = self.solve(false, &budget.share(BRIEF_ALGEBRA));
        let (openings, is_exact) = match self.solutions.first() {
            Some((_, best)) if best.is_final => {
                // Nothing can do better, so what is sampled gets only a rough fit, unless it is exact too.
                self.cutoff = self.goal.sample as f64;
                (Vec::new(), best.is_exact)
            }
            _ => self.grow_openings(budget),
        };
        if !is_exact {
            let deep = self.solve(true, &budget.share(DEEP_ALGEBRA));
            if !deep.is_empty() {
                self.solutions = deep;
            }
        }
        Ok(self.solutions.iter().map(|known| known.0.clone()).chain(openings).collect())
    }

    fn fit(&self, structure: &Structure, budget: &Budget) -> Option<Fitted> {
        match self.solution(structure) {
            Some(solution) => self.scored(solution),
            None => self.fitted(structure, self.cutoff, REFINED, budget),
        }
    }

    fn polish(&self, structure: &Structure, budget: &Budget) -> Option<Fitted> {
        let Some(solution) = self.solution(structure) else {
            return self.fitted(structure, f64::MAX, self.rows(), budget);
        };
        let (columns, y) = self.reals().filter(|_| self.rows() > REFINED && solution.parameters > 0)?;
        self.scored(&algebra::refit(solution, &columns, &y[..y.len().min(POLISHED)], budget)?)
    }
}
