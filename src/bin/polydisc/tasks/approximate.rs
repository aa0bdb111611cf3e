//! The part of `fit` that is for real and class targets.

use clap::{Args, ValueEnum};
use polydisc::{Approximator, Inputs, Notation, Predictor, Qp, Table};

use crate::fields::Fields;
use crate::json::Value;
use crate::models::Scores;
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
    /// What the target is [default: class if it is text, real if --terms is given, else padic]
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

    pub fn kind(&self, table: &Table, target: &str) -> Result<Kind> {
        Ok(match (self.kind, self.terms) {
            (Some(Kind::Padic), Some(_)) => return Err("`terms` is for real and class targets".into()),
            (Some(kind), _) => kind,
            _ if table.column(target)?.is_text() => Kind::Class,
            (_, Some(_)) => Kind::Real,
            _ => Kind::Padic,
        })
    }

    pub fn fit(
        &self,
        field: &Qp,
        table: &Table,
        inputs: &Inputs,
        target: &str,
        degree: u32,
        settings: &Settings,
    ) -> Result<Approximated> {
        let approximator =
            self.terms.into_iter().fold(Approximator::new(field).degree(degree), Approximator::terms);
        let fit = if self.kind(table, target)? == Kind::Class {
            Approximator::classify
        } else {
            Approximator::regress
        };
        let model = watch::approximate(approximator, settings, |approximator| {
            fit(&approximator, table, inputs, target)
        })?;
        Ok(Approximated { scores: settings.scores(&model, table)?, model })
    }
}

pub struct Approximated {
    pub model: Predictor,
    scores: Option<Scores>,
}

impl Answer for Approximated {
    fn json(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("formulas", self.model.formulas(Notation::Plain).into()),
            ("fitted", self.scores.as_ref().map(Scores::json).into()),
        ]
    }

    fn text(&self) -> String {
        let scores = self.scores.as_ref().map_or_else(
            || vec!["fitted       not scored within the time limit".into()],
            |scores| scores.lines("fitted"),
        );
        [self.model.formulas(Notation::Plain), scores].concat().join("\n")
    }
}
