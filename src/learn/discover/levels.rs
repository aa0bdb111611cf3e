//! Numbers for the levels of categories, learned in turn with the formula that reads them.

use super::Criterion;
use super::fitter::Fitter;
use super::real::RealFitter;
use crate::budget::Budget;
use crate::error::Result;
use crate::learn::response::{Observations, Response};
use crate::learn::{Inputs, Rule};
use crate::table::Table;

const ROUNDS: usize = 3;
/// The share of the time left that a round may take.
const SHARE: f64 = 0.15;
/// The openings among which a round chooses its formula.
const TRIED: usize = 6;

/// The variables for a real or class target, with first numbers for the levels.
pub(super) fn encode(
    table: &Table,
    inputs: &Inputs,
    target: &str,
    is_class: bool,
    is_padic: bool,
) -> Result<Inputs> {
    let column = table.column(target)?;
    let response = Response::read(column, is_class)?;
    let responses = match response.target {
        Observations::Class { labels, classes } => {
            let indicator = |class| labels.iter().map(|&label| f64::from(label == class)).collect();
            let named =
                response.classes.into_iter().enumerate().map(|(class, name)| (name, indicator(class)));
            if classes == 2 { vec![(String::new(), indicator(1))] } else { named.collect() }
        }
        Observations::Real(_) => vec![(String::new(), column.reals()?)],
    };
    inputs.encoded(table, &responses, is_padic)
}

/// Alternates between finding a formula for a real target, and fitting the numbers of the levels within it.
pub(super) fn refine(table: &Table, inputs: &Inputs, target: &str, budget: &Budget) -> Result<Inputs> {
    let (mut inputs, values) = (inputs.clone(), table.column(target)?.reals()?);
    for _ in (0..ROUNDS).take_while(|_| budget.has_time()) {
        let mut fitter = RealFitter::new(table, &inputs, target, false, None)?;
        let openings = fitter.prepare(&budget.afresh(SHARE))?;
        let fitting = budget.afresh(SHARE / 2.0);
        let fit = |structure| {
            let fitted = fitter.fit(structure, &fitting)?;
            let symbols = inputs.columns().len() + fitter.interactions().len();
            Some((Criterion::DescriptionLength.score(structure, &fitted, values.len(), symbols), fitted.rule))
        };
        let best = openings.iter().take(TRIED).filter_map(fit).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, Rule::RealGraph(formula))) = best.filter(|_| budget.has_time()) else { break };
        inputs = inputs.refitted(table, &formula, &values)?;
    }
    Ok(inputs)
}
