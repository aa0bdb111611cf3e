//! Laws as an answer.

use polydisc::{Law, Notation, Table};
use serde_json::{Value, json};

use crate::task::Answer;

/// The most exceptional rows that are listed for people.
const LISTED_ROWS: usize = 12;

/// The laws of a table, best first.
pub struct Laws {
    laws: Vec<Law>,
    notation: Notation,
    /// For each law, the lines in the file of its first exceptions.
    lines: Vec<Vec<String>>,
}

impl Laws {
    pub fn new(laws: Vec<Law>, table: &Table, notation: Notation) -> Self {
        let line = |&row: &usize| table.columns()[0].line(row).to_string();
        let lines =
            laws.iter().map(|law| law.exceptions.iter().take(LISTED_ROWS).map(line).collect()).collect();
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
        let entry = |(rank, (law, lines)): (usize, (&Law, &Vec<String>))| {
            let Law { support, confirmed, explained, cost, exceptions, .. } = law;
            let mut text = format!(
                "{rank:2}. {}\n    holds on {support} of {} rows, {confirmed} of them held out; \
                 explains {explained:.0} bits and costs {cost:.0}",
                law.model.formulas(self.notation).concat(),
                support + exceptions.len(),
            );
            if !lines.is_empty() {
                let more = if exceptions.len() > lines.len() { ", … (--json lists them all)" } else { "" };
                text += &format!("\n    fails on lines {}{more}", lines.join(", "));
            }
            text
        };
        let entries: Vec<_> = (1..).zip(self.laws.iter().zip(&self.lines)).map(entry).collect();
        if entries.is_empty() { "no law found".into() } else { entries.join("\n") }
    }
}
