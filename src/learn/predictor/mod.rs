//! A fitted model: what it predicts, how well, and how it is saved.

mod rule;
#[cfg(feature = "serde")]
mod saved;
mod score;

pub(crate) use rule::least_residue;
pub use rule::{Predictions, Rule};
pub use score::Score;

use super::{Graph, Inputs, Notation};
use crate::error::Result;
use crate::field::Qp;
use crate::table::Table;

/// A fitted model: a [`Rule`] in its inputs for each target column.
///
/// With the `serde` feature it saves and loads, in a format that every later release reads.
///
/// ```
/// use polydisc::{Inputs, Predictor, Qp, Rule, Table};
///
/// let rule = Rule::Padic("2*x + 1".parse()?);
/// let predictor = Predictor::new(&Qp::new(7)?, Inputs::new(["x"]), [("y", rule)])?;
/// let table: Table = "x,y\n1,3\n2,12\n".parse()?;
/// assert_eq!(predictor.score(&table)?[0].to_string(), "1 of 2 rows agree, mean |residual| 0.0714286");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictor {
    field: Option<Qp>,
    inputs: Inputs,
    outputs: Vec<(String, Rule)>,
}

impl Predictor {
    /// The model with a rule for each target, in the [`variables`](Inputs::variables) of `inputs`.
    ///
    /// # Errors
    /// If a rule has another variable or no class, or needs a field and `field` is `None`.
    pub fn new<'a>(
        field: impl Into<Option<&'a Qp>>,
        inputs: Inputs,
        outputs: impl IntoIterator<Item = (impl Into<String>, Rule)>,
    ) -> Result<Self> {
        let field = field.into();
        let outputs = outputs
            .into_iter()
            .map(|(target, rule)| Ok((target.into(), rule.over(field, &inputs)?)))
            .collect::<Result<_>>()?;
        Ok(Self { field: field.cloned(), inputs, outputs })
    }

    /// The field in which norms and residuals are taken, if any are.
    pub fn field(&self) -> Option<&Qp> {
        self.field.as_ref()
    }

    /// The columns that it reads.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The name of each target, with its rule.
    pub fn outputs(&self) -> &[(String, Rule)] {
        &self.outputs
    }

    /// One line for each output, and for a classifier one for each class. Rules without graphs are always plain.
    pub fn formulas(&self, notation: Notation) -> Vec<String> {
        let write = |graph: &Graph, real| graph.write(&self.inputs, notation, self.field(), real);
        let lines = |(target, rule): &(String, Rule)| {
            let name = |text: &str| match notation {
                Notation::Plain => text.to_owned(),
                _ => Graph::Input(0).text(&Inputs::new([text]), notation),
            };
            let equation = |formula: String| vec![format!("{} = {formula}", name(target))];
            let score =
                |label: &str, formula: String| format!("{} = {formula}", name(&format!("score of {label}")));
            match (rule, notation) {
                (Rule::Padic(f), _) => equation(f.to_string()),
                (Rule::Real(expression), _) => equation(expression.to_string()),
                (Rule::Class(classes), _) => {
                    classes.iter().map(|(label, e)| score(label, e.to_string())).collect()
                }
                (Rule::Law(graph, modulus), _) if modulus.bits() == 0 => equation(write(graph, false)),
                (Rule::Law(graph, modulus), Notation::Plain) => {
                    vec![format!("{target} ≡ {} (mod {modulus})", write(graph, false))]
                }
                (Rule::Law(graph, modulus), Notation::Pari) => {
                    equation(format!("Mod({}, {modulus})", write(graph, false)))
                }
                (Rule::Law(graph, modulus), Notation::Latex) => {
                    vec![format!(r"{} \equiv {} \pmod{{{modulus}}}", name(target), write(graph, false))]
                }
                (Rule::PadicGraph(graph), _) => equation(write(graph, false)),
                (Rule::RealGraph(graph), _) => equation(write(graph, true)),
                (Rule::ClassGraph(classes), _) => {
                    classes.iter().map(|(label, graph)| score(label, write(graph, true))).collect()
                }
            }
        };
        self.outputs.iter().flat_map(lines).collect()
    }

    /// For each output, its prediction on each row.
    ///
    /// # Errors
    /// If an input column is missing, or has a bad cell.
    pub fn predict(&self, table: &Table) -> Result<Vec<Predictions>> {
        self.outputs.iter().map(|(_, rule)| rule.predict(self.field(), &self.inputs, table)).collect()
    }

    /// For each output, how well it predicts its target column.
    ///
    /// # Errors
    /// If an input or target column is missing, or has a bad cell.
    pub fn score(&self, table: &Table) -> Result<Vec<Score>> {
        let score = |((target, _), predictions): (&(String, Rule), Predictions)| {
            predictions.score(table.column(target)?)
        };
        self.outputs.iter().zip(self.predict(table)?).map(score).collect()
    }
}
