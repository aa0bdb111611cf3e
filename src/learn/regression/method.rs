//! The default method: an incumbent from algebra, then a proof where there is a chance of one.

use super::data::Data;
use super::elimination::Elimination;
use super::{Loss, Regression};
use crate::arith::Rational;
use crate::budget::Budget;
use crate::error::Result;
use crate::field::{LocalField, Valuation};
use crate::learn::robust;
use crate::objective::{ExpressionNode, Value};
use crate::optimise::{BranchAndBound, Improvement, Optimiser, Outcome, Search, StopReason};
use crate::space::{Polydisc, Polydiscs};

/// The most rows times terms that are put into one expression.
const SEARCHED_CELLS: usize = 1 << 16;
/// Up to this many, the search finds its own way sooner than it can be shown one.
const TINY_CELLS: usize = 1 << 7;
/// A proof for an affine model takes time exponential in its parameters, so past this many none is tried.
const PROVED_PARAMETERS: usize = 10;
/// The evaluations times cells that may pass without an improvement.
const PATIENCE: u64 = 1 << 24;
/// The share of a time limit for seeking a good point. The rest is for solving for it, and judging it on every row.
const SEEKING: f64 = 0.9;

impl Regression {
    pub(super) fn minimise(&self, data: &Data, budget: &Budget) -> Result<Outcome> {
        let mut outcome = self.incumbent(data, budget);
        let is_inside = self.start.as_ref().is_none_or(|start| start.contains(&outcome.best));
        let is_small = data.dimension() <= PROVED_PARAMETERS && stride(data) == 1;
        let is_settled =
            outcome.stop != StopReason::Converged || !is_small && self.limits.evaluations.is_none();
        if !(data.is_affine() && is_inside && (is_settled || stride(data) > 1)) {
            let guess = (data.is_affine() && is_inside).then_some(&outcome.best);
            outcome = match self.space_around(data, guess, budget)? {
                Some(space) => self.certify(data, &space, guess, budget)?,
                None => Outcome { stop: StopReason::interruption(budget).unwrap_or(outcome.stop), ..outcome },
            };
        }
        self.sharpen(data, &mut outcome, &budget.overtime());
        Ok(Outcome { elapsed: budget.elapsed(), ..outcome })
    }

    /// A good point in all of Q_p^n if the model is affine, and else the origin.
    fn incumbent(&self, data: &Data, budget: &Budget) -> Outcome {
        let budget = &budget.share(SEEKING);
        let is_minimax = data.is_affine() && self.loss == Loss::Max;
        let point = match data.is_affine() {
            false => vec![Rational::ZERO; data.dimension()],
            true if is_minimax || data.equations() * data.dimension() <= TINY_CELLS => {
                Elimination::minimax(data, budget).point
            }
            true => self.decode(data, budget),
        };
        let mut outcome = self.outcome_at(data, point, budget);
        if is_minimax && outcome.stop == StopReason::Converged {
            outcome.lower_bound = Some(outcome.value.clone());
            self.judge(&mut outcome);
        }
        outcome
    }

    /// The outcome of work that ends at this point, with nothing proved but that the loss is not negative.
    pub(super) fn outcome_at(&self, data: &Data, point: Vec<Rational>, budget: &Budget) -> Outcome {
        let stop = StopReason::interruption(budget).unwrap_or(StopReason::Converged);
        let value = data.value(&point);
        let mut outcome = Outcome {
            is_feasible: true,
            best: Polydisc::point(&data.field, point),
            history: vec![Improvement { evaluations: 1, value: value.estimate() }],
            value,
            lower_bound: Some(0.into()),
            tolerance: 0.into(),
            stop,
            evaluations: 1,
            elapsed: budget.elapsed(),
            failure: None,
        };
        self.judge(&mut outcome);
        outcome
    }

    fn decode(&self, data: &Data, budget: &Budget) -> Vec<Rational> {
        let settings = robust::Settings {
            seed: self.seed,
            power: self.loss.exponent().to_f64(),
            precision: self.precision.try_into().unwrap_or(u32::MAX),
            budget,
        };
        robust::solve(&data.field, &data.design, &settings)
    }

    /// Branch and bound. On a long table it sees only some rows, whose loss is a lower bound for that of all.
    fn certify(
        &self,
        data: &Data,
        space: &Polydiscs,
        guess: Option<&Polydisc>,
        budget: &Budget,
    ) -> Result<Outcome> {
        let equations = (0..data.equations()).step_by(stride(data));
        let cells = (equations.len() * data.design.columns.len().max(1)) as u64;
        let objective = data.objective(equations);
        let mut search = self.prepare(BranchAndBound::new().search(space, &objective)?, budget);
        if let Some(guess) = guess {
            search = search.guess(guess)?;
        }
        let patience = if self.limits.evaluations.is_some() { u64::MAX } else { PATIENCE / cells };
        let mut outcome = search.run_patiently(patience);
        if stride(data) > 1 {
            let point = outcome.best.centre();
            (outcome.value, outcome.best) = (data.value(&point), Polydisc::point(&data.field, point));
            outcome.history =
                vec![Improvement { evaluations: outcome.evaluations, value: outcome.value.estimate() }];
            if outcome.is_optimal() {
                outcome.stop = StopReason::Converged;
            }
            self.judge(&mut outcome);
        }
        Ok(outcome)
    }

    pub(super) fn prepare<'a, M: Optimiser<ExpressionNode>>(
        &self,
        search: Search<'a, ExpressionNode, M>,
        budget: &'a Budget<'a>,
    ) -> Search<'a, ExpressionNode, M> {
        let mut search = search.seed(self.seed).within(budget);
        if let Some(gap) = &self.tolerance {
            search = search.tolerance(gap.clone());
        }
        if let Some(bytes) = self.memory {
            search = search.memory(bytes);
        }
        search
    }

    /// The space to search. For an affine model with no start it holds an optimum over all of Q_p^n.
    ///
    /// At a point that is as good as `guess`, as at `guess`, no row's part of the loss is above the whole loss
    /// there. That bounds how far any residual moves between them, and so how far each parameter does. A free
    /// parameter can be held still, since the others make up for it. `None` if time runs out.
    pub(super) fn space_around(
        &self,
        data: &Data,
        guess: Option<&Polydisc>,
        budget: &Budget,
    ) -> Result<Option<Polydiscs>> {
        let start = match &self.start {
            Some(start) => start.clone(),
            None if !data.is_affine() => Polydisc::unit(&data.field, data.dimension()),
            None => {
                let centre = guess.map_or_else(|| vec![Rational::ZERO; data.dimension()], Polydisc::centre);
                let lightest =
                    (0..data.equations()).map(|at| data.design.weight(at)).min().unwrap_or(Rational::ONE);
                let ratio = data.value(&centre).estimate().log10() - Value::from(lightest).estimate().log10();
                let per_digit = self.loss.exponent().to_f64() * data.field.prime().log2() * 2f64.log10();
                let level = (-ratio / per_digit - 1e-3).ceil().clamp(-1e15, 1e15) as i64;
                let Some(basis) = Elimination::orthogonal(data, None, budget, |_| Some(0)) else {
                    return Ok(None);
                };
                let digits = basis
                    .digits(data, level)
                    .into_iter()
                    .map(|kept| Valuation::of_order(kept.map(|n| n.min(self.precision)), 1));
                Polydisc::new(&data.field, centre, digits)?
            }
        };
        Ok(Some(Polydiscs::inside(start).precision(self.precision)))
    }

    /// Moves to an exact point where one is at least as good: the simple fractions with the same digits, or the
    /// point through the rows that are fitted best.
    fn sharpen(&self, data: &Data, outcome: &mut Outcome, budget: &Budget) {
        let (field, centre) = (&data.field, outcome.best.centre());
        let digits = outcome.best.digits();
        if digits.iter().all(Valuation::is_infinite) {
            return;
        }
        let simple = centre.iter().zip(digits).map(|(x, digits)| {
            let known = digits.to_i64().and_then(|n| u32::try_from(n).ok());
            known.and_then(|n| field.reconstruct(x, n)).unwrap_or_else(|| x.clone())
        });
        let mut points = vec![centre.clone(), simple.collect()];
        if data.is_affine() {
            let fitted = data.orders(&centre);
            let best_row = |orders: &[Option<i64>]| {
                let rows = (0..orders.len()).filter(|&at| orders[at].is_some());
                rows.max_by_key(|&at| fitted[at].unwrap_or(i64::MAX))
            };
            points.push(Elimination::new(data, None, budget, best_row).point);
        }
        for point in points.into_iter().take_while(|_| budget.has_time()) {
            let (value, point) = (data.value(&point), Polydisc::point(field, point));
            let unit = (!data.is_affine()).then(|| Polydisc::unit(field, data.dimension()));
            if value <= outcome.value
                && self.start.as_ref().or(unit.as_ref()).is_none_or(|start| start.contains(&point))
            {
                if value < outcome.value {
                    outcome
                        .history
                        .push(Improvement { evaluations: outcome.evaluations, value: value.estimate() });
                }
                (outcome.best, outcome.value) = (point, value);
            }
        }
        self.judge(outcome);
    }

    /// Calls an outcome optimal if its bound shows that it is. With no tolerance given, the outcome's own is the gap
    /// that remains, which is no ground for a verdict.
    fn judge(&self, outcome: &mut Outcome) {
        let Some(bound) = &outcome.lower_bound else { return };
        let gap = outcome.value.clone().rounded_up().minus(bound).rounded_up();
        let gap = if outcome.value == *bound || gap < 0.into() { 0.into() } else { gap };
        if gap <= self.tolerance.clone().unwrap_or_default().into() {
            outcome.stop = StopReason::Optimal;
        }
        outcome.tolerance = self.tolerance.clone().map_or(gap, Value::from);
    }
}

/// One in how many equations an expression has room for.
fn stride(data: &Data) -> usize {
    let stride = (data.equations() * data.design.columns.len().max(1)).div_ceil(SEARCHED_CELLS);
    stride.min(data.equations())
}
