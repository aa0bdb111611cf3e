//! The saved form of a model. Formulas are text in the crate's own notation, so they stay exact and readable.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Predictor, Rule};
use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};
use crate::learn::Inputs;
use crate::parse::Parser;

const FORMAT: &str = "polydisc model";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    #[serde(deserialize_with = "known_version")]
    version: u32,
    p: String,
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
    Real(String),
    Class(Vec<(String, String)>),
}

/// The version comes early in a file, so a later format is reported as such before its contents fail to read.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format!(
            "the model has format version {other}, and this release reads version {VERSION}"
        ))),
    }
}

impl Saved {
    fn of(predictor: &Predictor) -> Self {
        let rule = |rule: &Rule| match rule {
            Rule::Padic(f) => SavedRule::Padic(f.to_string()),
            Rule::Real(expression) => SavedRule::Real(expression.to_string()),
            Rule::Class(classes) => SavedRule::Class(
                classes.iter().map(|(label, score)| (label.clone(), score.to_string())).collect(),
            ),
        };
        Self {
            format: FORMAT.into(),
            version: VERSION,
            p: predictor.field.p().to_string(),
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
            return Err(Error::Invalid(format!("the format is `{}`, not `{FORMAT}`", self.format)));
        }
        let parser = Parser::new().variables(&self.variables)?;
        let rule = |rule: SavedRule| {
            Ok(match rule {
                SavedRule::Padic(text) => Rule::Padic(parser.polynomial(&text)?),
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
        Predictor::new(
            &Qp::new(self.p.parse::<Rational>()?)?,
            Inputs::named(self.columns, &self.variables)?,
            outputs,
        )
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
