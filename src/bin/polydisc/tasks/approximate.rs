//! The part of `fit` that is for real and class targets.

use clap::{Args, ValueEnum};
use polydisc::{Approximator, Inputs, Notation, Predictor, Qp, Table};

use crate::fields::Fields;
use crate::json::Value;
use crate::models::{Key, Scores, refuse};
use crate::task::{Answer, Settings};
use crate::{Result, watch};

/// What a target column holds.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    Padic,
    Real,
    Class,
}

impl Kind {
    pub fn from_json(fields: &mut Fields) -> Result<Option<Self>> {
        fields.choice("kind", &[("padic", Self::Padic), ("real", Self::Real), ("class", Self::Class)])
    }
}

#[derive(Args)]
pub struct Shape {
    /// What the target is [default: class for text; real with --terms, or for decimals with no --model; else padic]
    #[arg(long, value_enum, ignore_case = true)]
    kind: Option<Kind>,
    /// For a real or class target, the number of absolute polynomials [default: as many as help]
    #[arg(long, value_name = "COUNT")]
    terms: Option<usize>,
}

impl Shape {
    pub fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self { kind: Kind::from_json(fields)?, terms: fields.optional("terms")? })
    }

    /// A model is a polynomial over Q_p, so with one even decimals are p-adic.
    pub fn kind(&self, table: &Table, targets: &[String], has_model: bool) -> Result<Kind> {
        let columns = targets.iter().map(|name| table.column(name)).collect::<polydisc::Result<Vec<_>>>()?;
        Ok(match self.kind {
            Some(Kind::Padic) => {
                refuse([("terms", self.terms.is_some())], "the regression of a p-adic target")
                    .map(|()| Kind::Padic)?
            }
            Some(kind) => kind,
            None if columns.iter().any(|column| column.is_text()) => Kind::Class,
            None if self.terms.is_some() => Kind::Real,
            None if !has_model && columns.iter().any(|column| column.has_decimals()) => Kind::Real,
            None => Kind::Padic,
        })
    }

    pub fn approximator(&self, field: &Qp) -> Approximator {
        self.terms.into_iter().fold(Approximator::new(field), Approximator::terms)
    }
}

pub struct Approximated {
    pub model: Predictor,
    scores: Option<Scores>,
}

impl Approximated {
    pub fn fit(
        approximator: Approximator,
        kind: Kind,
        table: &Table,
        inputs: &Inputs,
        target: &str,
        settings: &Settings,
    ) -> Result<Self> {
        let fit = if kind == Kind::Class { Approximator::classify } else { Approximator::regress };
        let model = watch::approximate(approximator, settings, |approximator| {
            fit(&approximator, table, inputs, target)
        })?;
        Ok(Self { scores: settings.scores(&model, table)?, model })
    }

    fn key(&self) -> Key {
        Key::of([&self.model], Notation::Plain)
    }
}

impl Answer for Approximated {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let fields = [
            ("formulas", self.model.formulas(Notation::Plain).into()),
            ("fitted", self.scores.as_ref().map(Scores::json).into()),
        ];
        fields.into_iter().chain(self.key().json()).collect()
    }

    fn text(&self) -> String {
        let scores = self.scores.as_ref().map_or_else(
            || vec!["fitted       not scored within the time limit".into()],
            |scores| scores.lines("fitted"),
        );
        [self.model.formulas(Notation::Plain), self.key().lines().collect(), scores].concat().join("\n")
    }
}
