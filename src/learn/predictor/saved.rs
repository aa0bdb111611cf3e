//! The saved form of a model. Formulas are text in the crate's own notation, so they stay exact and readable.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Predictor, Rule};
use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};
use crate::learn::{Graph, Inputs};
use crate::objective::{Fold, Function};
use crate::parse::Parser;

const FORMAT: &str = "polydisc model";
/// Version 2 adds the partial rule. A model without one is saved as version 1, which more releases read.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    #[serde(deserialize_with = "known_version")]
    version: u32,
    p: Option<String>,
    columns: Vec<String>,
    /// Saved too, so that a file does not depend on how names are made from columns.
    variables: Vec<String>,
    outputs: Vec<Output>,
}

#[derive(Serialize, Deserialize)]
struct Output {
    target: String,
    rule: SavedRule,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedRule {
    Padic(String),
    Partial(String, Vec<String>),
    Real(String),
    Class(Vec<(String, String)>),
    Law(SavedGraph, String),
    PadicGraph(SavedGraph),
    RealGraph(SavedGraph),
    ClassGraph(Vec<(String, SavedGraph)>),
}

/// Apart from [`Graph`], so that the format stays as it is when that changes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedGraph {
    Input(usize),
    Constant(String),
    Sum(Vec<Self>),
    Product(Vec<Self>),
    Power(Box<Self>, i32),
    Exp(Box<Self>),
    Log(Box<Self>),
    Tanh(Box<Self>),
    Abs(Box<Self>),
}

impl SavedGraph {
    fn of(graph: &Graph) -> Self {
        const PORTABLE: &str = "the graphs of a model are portable";
        let one = |inner: &Graph| Box::new(Self::of(inner));
        match graph {
            Graph::Input(i) => Self::Input(*i),
            Graph::Constant(c) => Self::Constant(c.to_string()),
            Graph::Fold(Fold::Sum, terms) => Self::Sum(terms.iter().map(Self::of).collect()),
            Graph::Fold(Fold::Product, factors) => Self::Product(factors.iter().map(Self::of).collect()),
            Graph::Power(base, _) => Self::Power(one(base), graph.whole_exponent().expect(PORTABLE)),
            Graph::Apply(Function::Exp, inner) => Self::Exp(one(inner)),
            Graph::Apply(Function::Log, inner) => Self::Log(one(inner)),
            Graph::Apply(Function::Tanh, inner) => Self::Tanh(one(inner)),
            Graph::Apply(Function::Abs, inner) => Self::Abs(one(inner)),
            _ => unreachable!("{PORTABLE}"),
        }
    }

    fn open(&self) -> Result<Graph> {
        let all = |parts: &[Self]| parts.iter().map(Self::open).collect::<Result<_>>();
        Ok(match self {
            Self::Input(i) => Graph::Input(*i),
            Self::Constant(text) => Graph::Constant(text.parse()?),
            Self::Sum(terms) => Graph::Fold(Fold::Sum, all(terms)?),
            Self::Product(factors) => Graph::Fold(Fold::Product, all(factors)?),
            Self::Power(base, k) => Graph::Power(base.open()?.into(), (*k).into()),
            Self::Exp(inner) => inner.open()?.apply(Function::Exp),
            Self::Log(inner) => inner.open()?.apply(Function::Log),
            Self::Tanh(inner) => inner.open()?.apply(Function::Tanh),
            Self::Abs(inner) => inner.open()?.apply(Function::Abs),
        })
    }
}

/// The version comes early in a file, so a later format is reported as such before its contents fail to read.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        known @ 1..=VERSION => Ok(known),
        other => Err(serde::de::Error::custom(format!(
            "the model has format version {other}, and this release reads up to version {VERSION}"
        ))),
    }
}

impl Saved {
    fn of(predictor: &Predictor) -> Self {
        let rule = |rule: &Rule| match rule {
            Rule::Padic(f) => SavedRule::Padic(f.to_string()),
            Rule::Partial(f, conditions) => {
                SavedRule::Partial(f.to_string(), conditions.iter().map(ToString::to_string).collect())
            }
            Rule::Law(graph, modulus) => SavedRule::Law(SavedGraph::of(graph), modulus.to_string()),
            Rule::PadicGraph(graph) => SavedRule::PadicGraph(SavedGraph::of(graph)),
            Rule::RealGraph(graph) => SavedRule::RealGraph(SavedGraph::of(graph)),
            Rule::ClassGraph(classes) => SavedRule::ClassGraph(
                classes.iter().map(|(label, score)| (label.clone(), SavedGraph::of(score))).collect(),
            ),
            Rule::Real(expression) => SavedRule::Real(expression.to_string()),
            Rule::Class(classes) => SavedRule::Class(
                classes.iter().map(|(label, score)| (label.clone(), score.to_string())).collect(),
            ),
        };
        let is_partial = predictor.outputs.iter().any(|output| matches!(output.1, Rule::Partial(..)));
        Self {
            format: FORMAT.into(),
            version: if is_partial { VERSION } else { 1 },
            p: predictor.field().map(|field| field.p().to_string()),
            columns: predictor.inputs.columns().to_vec(),
            variables: predictor.inputs.variables().to_vec(),
            outputs: predictor
                .outputs
                .iter()
                .map(|output| Output { target: output.0.clone(), rule: rule(&output.1) })
                .collect(),
        }
    }

    fn open(self) -> Result<Predictor> {
        if self.format != FORMAT {
            return Err(Error::Malformed(format!("the format is `{}`, not `{FORMAT}`", self.format)));
        }
        let parser = Parser::new().variables(&self.variables)?;
        let rule = |rule: SavedRule| {
            Ok(match rule {
                SavedRule::Padic(text) => Rule::Padic(parser.polynomial(&text)?),
                SavedRule::Partial(text, conditions) => Rule::Partial(
                    parser.polynomial(&text)?,
                    conditions.iter().map(|text| parser.polynomial(text)).collect::<Result<_>>()?,
                ),
                SavedRule::Law(graph, modulus) => Rule::Law(
                    graph.open()?,
                    modulus.parse().map_err(|_| Error::Malformed(format!("`{modulus}` is no modulus")))?,
                ),
                SavedRule::PadicGraph(graph) => Rule::PadicGraph(graph.open()?),
                SavedRule::RealGraph(graph) => Rule::RealGraph(graph.open()?),
                SavedRule::ClassGraph(classes) => Rule::ClassGraph(
                    classes
                        .into_iter()
                        .map(|(label, score)| Ok((label, score.open()?)))
                        .collect::<Result<_>>()?,
                ),
                SavedRule::Real(text) => Rule::Real(parser.expression(&text)?),
                SavedRule::Class(classes) => Rule::Class(
                    classes
                        .into_iter()
                        .map(|(label, text)| Ok((label, parser.expression(&text)?)))
                        .collect::<Result<_>>()?,
                ),
            })
        };
        let outputs = self
            .outputs
            .into_iter()
            .map(|output| Ok((output.target, rule(output.rule)?)))
            .collect::<Result<Vec<_>>>()?;
        let field = self.p.map(|p| Qp::new(p.parse::<Rational>()?)).transpose()?;
        Predictor::new(&field, Inputs::named(self.columns, &self.variables)?, outputs)
    }
}

impl Serialize for Predictor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Predictor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.open().map_err(serde::de::Error::custom)
    }
}

impl Inputs {
    fn named(columns: Vec<String>, variables: &[String]) -> Result<Self> {
        if columns.len() != variables.len() {
            return Err(Error::Dimension {
                what: "variables, one for each column",
                expected: columns.len(),
                found: variables.len(),
            });
        }
        let mut inputs = Self::new(columns);
        inputs.names = crate::polynomial::Names::new(variables)?;
        Ok(inputs)
    }
}
