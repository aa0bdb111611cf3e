//! Formulas as text.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Graph;
use super::evaluate::DIGITS;
use crate::arith::Rational;
use crate::field::{LocalField, Qp};
use crate::learn::Inputs;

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

    /// On a `real` wire, weights are written as decimals.
    pub(crate) fn write(
        &self,
        names: &[String],
        notation: Notation,
        field: Option<&Qp>,
        real: bool,
    ) -> String {
        let field = field.filter(|_| notation == Notation::Pari);
        Printer { names, latex: notation == Notation::Latex, field, real }.graph(self)
    }
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    names: &'a [String],
    latex: bool,
    field: Option<&'a Qp>,
    real: bool,
}

impl Printer<'_> {
    fn graph(self, graph: &Graph) -> String {
        match graph {
            Graph::Input(i) => self.name(*i),
            Graph::Sum(terms) => terms
                .iter()
                .map(|term| self.graph(term))
                .reduce(|sum, term| match term.strip_prefix('-') {
                    Some(size) => format!("{sum} - {size}"),
                    None => format!("{sum} + {term}"),
                })
                .unwrap_or_else(|| "0".into()),
            Graph::Product(factors) => self.quotient(factors),
            Graph::Constant(_) | Graph::Power(..) => self.quotient(std::slice::from_ref(graph)),
            Graph::Exp(inner) => self.call("exp", inner),
            Graph::Log(inner) => self.call("log", inner),
            Graph::Tanh(inner) => self.call("tanh", inner),
            Graph::Abs(inner) => match (Self { real: false, ..self }.graph(inner), self.field.map(Qp::p)) {
                // The valuation of zero is infinite, which no power takes.
                (f, Some(p)) => format!("(({f} != 0)*{p}^-valuation({f} + ({f} == 0), {p}))"),
                (inner, None) if self.latex => format!(r"\left|{inner}\right|_p"),
                (inner, None) => format!("|{inner}|"),
            },
        }
    }

    fn name(self, input: usize) -> String {
        match self.names.get(input) {
            Some(name) if self.latex && name.len() > 1 => format!(r"\mathit{{{}}}", name.replace('_', r"\_")),
            Some(name) => name.clone(),
            None => format!("x{input}"),
        }
    }

    fn call(self, function: &str, inner: &Graph) -> String {
        let precision = self
            .field
            .filter(|_| !self.real)
            .map_or(String::new(), |field| format!(" + O({}^{DIGITS})", field.p()));
        format!(
            "{}{function}{}",
            if self.latex { "\\" } else { "" },
            self.bracket(&(self.graph(inner) + &precision))
        )
    }

    fn bracket(self, text: &str) -> String {
        if self.latex { format!(r"\left({text}\right)") } else { format!("({text})") }
    }

    fn power(self, base: &Graph, exponent: u32) -> String {
        let is_bare =
            !matches!(base, Graph::Constant(_) | Graph::Sum(_) | Graph::Product(_) | Graph::Power(..));
        let base = if is_bare { self.graph(base) } else { self.bracket(&self.graph(base)) };
        match exponent {
            1 => base,
            _ if self.latex => format!("{base}^{{{exponent}}}"),
            _ => format!("{base}^{exponent}"),
        }
    }

    /// A product, with its negative powers and its constant's denominator below the line.
    fn quotient(self, factors: &[Graph]) -> String {
        let (mut constant, mut sides) = (Rational::ONE, [Vec::new(), Vec::new()]);
        for factor in factors {
            match factor {
                Graph::Constant(c) => constant = constant * c,
                Graph::Power(base, k) => sides[usize::from(*k < 0)].push((&**base, k.unsigned_abs())),
                other => sides[0].push((other, 1)),
            }
        }
        let size = constant.abs();
        let numbers = if self.real && !size.is_integer() {
            [size.to_f64().to_string(), "1".into()]
        } else {
            [size.numerator().to_string(), size.denominator().to_string()]
        };
        // A fraction bar does the work of brackets.
        let has_bar = self.latex && (numbers[1] != "1" || !sides[1].is_empty());
        let [above, below] = [0, 1].map(|side| {
            let number = Some(numbers[side].clone()).filter(|number| number != "1");
            match sides[side][..] {
                [(only, 1)] if has_bar && number.is_none() => vec![self.graph(only)],
                _ => number
                    .into_iter()
                    .chain(sides[side].iter().map(|&(base, k)| self.power(base, k)))
                    .collect(),
            }
        });
        let join = |parts: &[String]| {
            if parts.is_empty() { "1".into() } else { parts.join(if self.latex { " " } else { "*" }) }
        };
        let sign = if constant.is_negative() { "-" } else { "" };
        match below.len() {
            0 => format!("{sign}{}", join(&above)),
            _ if self.latex => format!(r"{sign}\frac{{{}}}{{{}}}", join(&above), join(&below)),
            1 => format!("{sign}{}/{}", join(&above), below[0]),
            _ => format!("{sign}{}/({})", join(&above), join(&below)),
        }
    }
}
