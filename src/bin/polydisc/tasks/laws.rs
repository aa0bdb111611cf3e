//! Laws as an answer.

use polydisc::{Law, Notation, Table};

use crate::json::{Value, json};
use crate::models::listed_lines;
use crate::task::Answer;

/// The laws of a table, best first.
pub struct Laws {
    laws: Vec<Law>,
    notation: Notation,
    /// For each law, the lines in the file of its first exceptions.
    lines: Vec<String>,
}

impl Laws {
    pub fn new(laws: Vec<Law>, table: &Table, notation: Notation) -> Self {
        let lines = laws.iter().map(|law| listed_lines(table, &law.exceptions)).collect();
        Self { laws, notation, lines }
    }
}

impl Answer for Laws {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let law = |law: &Law| {
            json!({
                "formula": law.formula.text(law.model.inputs(), Notation::Plain),
                "modulus": law.modulus.to_string(),
                "support": law.support,
                "confirmed": law.confirmed,
                "exceptions": law.exceptions.iter().map(|row| row + 1).collect::<Value>(),
            })
        };
        vec![("laws", self.laws.iter().map(law).collect())]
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
        if entries.is_empty() { "no law found".into() } else { entries.join("\n") }
    }
}
