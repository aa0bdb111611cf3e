//! The part of `discover` that searches a lattice of structures, for targets that follow no exact law.

use std::path::PathBuf;

use clap::Args;
use polydisc::{Candidate, Criterion, Interaction, Lattice, Notation, Predictor, Table, plot};

use crate::fields::{Fields, choose};
use crate::files::write_file;
use crate::json::{Value, json};
use crate::models::{Key, Scores};
use crate::task::{Answer, Settings};
use crate::{Result, watch};

/// The most formulas in an answer.
const LISTED: usize = 5;
const CRITERIA: [(&str, Criterion); 4] = [
    ("loss", Criterion::Loss),
    ("aic", Criterion::Aic),
    ("bic", Criterion::Bic),
    ("description-length", Criterion::DescriptionLength),
];
const INTERACTIONS: [(&str, Interaction); 11] = [
    ("add", Interaction::Add),
    ("multiply", Interaction::Multiply),
    ("squared", Interaction::Squared),
    ("linear", Interaction::Linear),
    ("inverse", Interaction::Inverse),
    ("exp", Interaction::Exp),
    ("log", Interaction::Log),
    ("tanh", Interaction::Tanh),
    ("gaussian", Interaction::Gaussian),
    ("gaussian2", Interaction::Gaussian2),
    ("abs", Interaction::Abs),
];

#[derive(Args)]
#[command(next_help_heading = "Searching for formulas that are not exact laws")]
pub struct Steering {
    /// Rank by loss, aic, bic or description-length
    #[arg(long, value_name = "NAME")]
    criterion: Option<String>,
    /// Some of add,multiply,squared,linear,inverse,exp,log,tanh,gaussian,gaussian2,abs [default: all that apply]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    interactions: Option<Vec<String>>,
    /// The most nodes in a structure
    #[arg(long, value_name = "NODES")]
    complexity: Option<usize>,
    /// Draw loss against complexity as SVG
    #[arg(long, value_name = "FILE")]
    plot_losses: Option<PathBuf>,
    /// Draw the learned weights as SVG
    #[arg(long, value_name = "FILE")]
    plot_weights: Option<PathBuf>,
}

impl Steering {
    pub fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            criterion: fields.optional("criterion")?,
            interactions: fields.optional("interactions")?,
            complexity: fields.optional("complexity")?,
            plot_losses: fields.optional("plot_losses")?,
            plot_weights: fields.optional("plot_weights")?,
        })
    }

    /// Each option, and whether it is given.
    pub fn given(&self) -> [(&'static str, bool); 5] {
        [
            ("criterion", self.criterion.is_some()),
            ("interactions", self.interactions.is_some()),
            ("complexity", self.complexity.is_some()),
            ("plot_losses", self.plot_losses.is_some()),
            ("plot_weights", self.plot_weights.is_some()),
        ]
    }

    pub fn pictures(&self) -> impl Iterator<Item = &PathBuf> {
        self.plot_losses.iter().chain(&self.plot_weights)
    }

    pub fn search(
        &self,
        mut lattice: Lattice,
        table: &Table,
        notation: Notation,
        settings: &Settings,
    ) -> Result<Formulas> {
        if let Some(name) = &self.criterion {
            lattice = lattice.criterion(choose("criterion", name, &CRITERIA)?);
        }
        if let Some(names) = &self.interactions {
            let chosen = names.iter().map(|name| choose("interactions", name, &INTERACTIONS));
            let chosen = chosen.collect::<Result<Vec<_>>>()?;
            if let Some((name, _)) = names.iter().zip(&chosen).find(|(_, kind)| !lattice.allows(**kind)) {
                let suitable =
                    INTERACTIONS.iter().filter(|known| lattice.allows(known.1)).map(|known| known.0);
                let suitable = suitable.collect::<Vec<_>>().join(", ");
                let method = "a search for formulas with this kind and field";
                return Err(format!(
                    "`{name}` in `interactions` does not apply to {method}, which has {suitable}"
                )
                .into());
            }
            lattice = lattice.interactions(chosen);
        }
        if let Some(nodes) = self.complexity {
            lattice = lattice.max_complexity(nodes);
        }
        let (lattice, candidates) = watch::discover(lattice, settings)?;
        if let Some(path) = &self.plot_losses {
            write_file(path, &plot::trade_off(&candidates).to_string())?;
        }
        if let Some(path) = &self.plot_weights {
            write_file(path, &plot::weights(&lattice).to_string())?;
        }
        let (posterior, marginals) = (lattice.posterior(&candidates), lattice.marginals(&candidates));
        let ranked = |(candidate, weight): (Candidate, f64)| {
            Ok(Ranked { scores: settings.scores(&candidate.model, table)?, candidate, weight })
        };
        let ranked = candidates.into_iter().zip(posterior).take(LISTED).map(ranked).collect::<Result<_>>()?;
        Ok(Formulas { ranked, marginals, notation })
    }
}

struct Ranked {
    candidate: Candidate,
    /// Its share of the weight of all the formulas that were kept.
    weight: f64,
    scores: Option<Scores>,
}

pub struct Formulas {
    ranked: Vec<Ranked>,
    marginals: Vec<f64>,
    notation: Notation,
}

impl Formulas {
    pub fn best(&self) -> Option<&Predictor> {
        self.ranked.first().map(|best| &best.candidate.model)
    }

    fn key(&self) -> Key {
        Key::of(self.ranked.iter().map(|ranked| &ranked.candidate.model), self.notation)
    }

    fn marginals(&self) -> impl Iterator<Item = (&String, f64)> {
        self.best().into_iter().flat_map(|model| model.inputs().columns()).zip(self.marginals.iter().copied())
    }
}

impl Answer for Formulas {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let entry = |Ranked { candidate, weight, scores }: &Ranked| {
            json!({
                "formulas": candidate.model.formulas(self.notation),
                "loss": candidate.loss,
                "complexity": candidate.complexity,
                "relative_weight": weight,
                "fitted": scores.as_ref().map(Scores::json),
            })
        };
        let marginals = self.marginals().map(|(name, share)| (name.as_str(), share));
        let fields =
            [("models", self.ranked.iter().map(entry).collect()), ("marginals", marginals.collect())];
        fields.into_iter().chain(self.key().json()).collect()
    }

    fn text(&self) -> String {
        if self.ranked.is_empty() {
            return "no formula found".into();
        }
        let entry = |(Ranked { candidate, scores, .. }, rank): (&Ranked, usize)| {
            let formulas = candidate.model.formulas(self.notation).join("\n   ");
            let scores =
                scores.as_ref().map_or_else(|| format!("loss {:.5e}", candidate.loss), Scores::brief);
            let complexity = candidate.complexity;
            format!("{rank}. {formulas}\n   {scores}; complexity {complexity}")
        };
        let marginals: Vec<_> = self.marginals().map(|(name, share)| format!("{name} {share:.2}")).collect();
        let inputs = format!("inputs       {} (shares among the formulas found)", marginals.join(", "));
        self.ranked
            .iter()
            .zip(1..)
            .map(entry)
            .chain([inputs])
            .chain(self.key().lines())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
