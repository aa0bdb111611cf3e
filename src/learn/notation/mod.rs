//! The notations of a graph, and the names of its inputs in each.

mod exponents;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Inputs;
use super::graph::{DIGITS, Graph};
use crate::field::Qp;
use crate::objective::{Printer, Style};
use exponents::{Word, with_exponents};

/// A way to write a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Notation {
    /// With `^`, `*` and bars for `|·|`.
    Plain,
    /// Text that PARI and Sage read, with the prime spelt out in `|·|` and in p-adic `exp` and `log`. Names
    /// that they reserve are changed, as a model's [`key`](crate::Predictor::key) says.
    Pari,
    /// LaTeX.
    Latex,
}

/// The names that cannot be assigned to: those that `?*` lists in gp 2.15, and the keywords of Sage's Python.
static RESERVED: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("reserved.txt").split_whitespace().collect());

impl Notation {
    /// Distinct variables, with a number after any that this notation reserves or that is `taken`.
    pub(crate) fn spell(self, variables: &[String], taken: &[String]) -> Vec<String> {
        let is_free =
            |name: &String| !(taken.contains(name) || self == Self::Pari && RESERVED.contains(&**name));
        let spell = |name: &String| {
            let numbered = (2..).map(|n| format!("{name}_{n}")).filter(|other| !variables.contains(other));
            std::iter::once(name.clone()).chain(numbered).find(is_free).expect("the numbers do not end")
        };
        variables.iter().map(spell).collect()
    }
}

impl Graph {
    /// The formula in the variables of `inputs`, with exact fractions. A model's own
    /// [`formulas`](crate::Predictor::formulas) also know its prime, and which wires are real.
    pub fn text(&self, inputs: &Inputs, notation: Notation) -> String {
        self.write(&notation.spell(inputs.variables(), &[]), notation, None, false)
    }

    /// On a `real` wire, weights are written as decimals, and very small or large ones with an exponent.
    pub(crate) fn write(
        &self,
        names: &[String],
        notation: Notation,
        field: Option<&Qp>,
        real: bool,
    ) -> String {
        let latex = notation == Notation::Latex;
        let name = |i: usize| match names.get(i) {
            Some(name) if latex && name.len() > 1 => format!(r"\mathit{{{}}}", name.replace('_', r"\_")),
            Some(name) => name.clone(),
            None => format!("x{i}"),
        };
        let input = |word: &Word| match word {
            Word::Input(i) => name(*i),
            Word::Number { digits, power } if latex && digits == "1" => format!("10^{{{power}}}"),
            Word::Number { digits, power } if latex => format!(r"{digits} \times 10^{{{power}}}"),
            Word::Number { digits, power } => format!("{digits}e{power}"),
        };
        let words = self.map(&mut |&i| Word::Input(i));
        let words = if real { with_exponents(words) } else { words };
        let pari = field.filter(|_| notation == Notation::Pari).map(|field| (field, DIGITS));
        let style = if real { Style::Decimals } else { Style::Fractions };
        Printer { input: &input, style, latex, is_pari: notation == Notation::Pari, pari }.text(&words)
    }
}
