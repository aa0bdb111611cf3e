//! Laws as an answer.

use polydisc::{Law, Notation, StopReason, Table};

use crate::answer::Answer;
use crate::json::{Value, json};
use crate::models::{add_key, listed_lines};

/// Adds the laws of a table, best first.
pub fn describe(laws: &[Law], stop: StopReason, table: &Table, notation: Notation, answer: &mut Answer) {
    let entry = |law: &Law| {
        json! {
            "formula": law.formula.text(law.model.inputs(), notation),
            "modulus": law.modulus.to_string(),
            "support": law.support,
            "confirmed": law.confirmed,
            "exceptions": Value::from_iter(law.exceptions.iter().map(|row| row + 1)),
        }
    };
    let status = if stop == StopReason::Converged { "converged" } else { "budget" };
    answer.fields(
        json! {"laws": Value::from_iter(laws.iter().map(entry)), "status": status, "stop": stop.to_string()},
    );
    for (rank, Law { model, support, confirmed, explained, cost, exceptions, .. }) in (1..).zip(laws) {
        answer.line(format!(
            "{rank:2}. {}\n    holds on {support} of {} rows, {confirmed} of them held out; \
             explains {explained:.0} bits and costs {cost:.0}",
            model.formulas(notation).concat(),
            support + exceptions.len(),
        ));
        if !exceptions.is_empty() {
            answer.line(format!("    fails on lines {}", listed_lines(table, exceptions)));
        }
    }
    add_key(answer, laws.iter().map(|law| &law.model), notation);
    answer.lines(match (stop, laws.is_empty()) {
        (StopReason::Converged, is_empty) => is_empty.then(|| "no law found".into()),
        (_, true) => Some(format!("undecided: the search was cut short ({stop}) before it found a law")),
        (_, false) => Some(format!("the search was cut short ({stop}), so there may be better laws")),
    });
}
