//! Laws as an answer.

use polydisc::{Law, Notation, StopReason, Table};

use crate::json::{Value, json};
use crate::models::{Key, listed_lines};
use crate::task::Answer;

/// The laws of a table, best first.
pub struct Laws {
    laws: Vec<Law>,
    stop: StopReason,
    notation: Notation,
    key: Key,
    /// For each law, the lines in the file of its first exceptions.
    lines: Vec<String>,
}

impl Laws {
    pub fn new(laws: Vec<Law>, stop: StopReason, table: &Table, notation: Notation) -> Self {
        let lines = laws.iter().map(|law| listed_lines(table, &law.exceptions)).collect();
        let key = Key::of(laws.iter().map(|law| &law.model), notation);
        Self { laws, stop, notation, key, lines }
    }
}

impl Answer for Laws {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let law = |law: &Law| {
            json!({
                "formula": law.formula.text(law.model.inputs(), self.notation),
                "modulus": law.modulus.to_string(),
                "support": law.support,
                "confirmed": law.confirmed,
                "exceptions": law.exceptions.iter().map(|row| row + 1).collect::<Value>(),
            })
        };
        let status = if self.stop == StopReason::Converged { "converged" } else { "budget" };
        let laws = self.laws.iter().map(law).collect();
        let fields = [("laws", laws), ("status", status.into()), ("stop", self.stop.to_string().into())];
        fields.into_iter().chain(self.key.json()).collect()
    }

    fn text(&self) -> String {
        let entry = |(rank, (law, lines)): (usize, (&Law, &String))| {
            let Law { support, confirmed, explained, cost, exceptions, .. } = law;
            let mut text = format!(
                "{rank:2}. {}\n    holds on {support} of {} rows, {confirmed} of them held out; \
                 explains {explained:.0} bits and costs {cost:.0}",
                law.model.formulas(self.notation).concat(),
                support + exceptions.len(),
            );
            if !lines.is_empty() {
                text += &format!("\n    fails on lines {lines}");
            }
            text
        };
        let entries: Vec<_> = (1..).zip(self.laws.iter().zip(&self.lines)).map(entry).collect();
        let verdict = match (self.stop, entries.is_empty()) {
            (StopReason::Converged, is_empty) => is_empty.then(|| "no law found".into()),
            (stop, true) => {
                Some(format!("undecided: the search was cut short ({stop}) before it found a law"))
            }
            (stop, false) => Some(format!("the search was cut short ({stop}), so there may be better laws")),
        };
        entries.into_iter().chain(self.key.lines()).chain(verdict).collect::<Vec<_>>().join("\n")
    }
}
