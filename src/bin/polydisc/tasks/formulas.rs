//! The part of `discover` that searches a lattice of structures, for targets that follow no exact law.

use std::path::PathBuf;
use std::time::Instant;

use polydisc::{Candidate, Criterion, Interaction, Lattice, Notation, Predictor, Table, plot};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::choose;
use crate::files::write_file;
use crate::json::{Value, json};
use crate::models::{Scores, add_key};
use crate::options::options;
use crate::settings::Settings;
use crate::watch::{Bar, interruptible, limited};

/// The most formulas in an answer.
const LISTED: usize = 5;
const CRITERIA: [(&str, Criterion); 4] = [
    ("loss", Criterion::Loss),
    ("aic", Criterion::Aic),
    ("bic", Criterion::Bic),
    ("description-length", Criterion::DescriptionLength),
];
const INTERACTIONS: [(&str, Interaction); 15] = [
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
    ("sqrt", Interaction::Sqrt),
    ("power", Interaction::Power),
    ("sin", Interaction::Sin),
    ("cos", Interaction::Cos),
];

options! {
    #[command(next_help_heading = "Searching for formulas that are not exact laws")]
    pub struct LatticeOptions {
        /// Rank by loss, aic, bic or description-length
        #[arg(long, value_name = "NAME")]
        criterion: Option<String>,
        /// Some of add,multiply,squared,linear,inverse,exp,log,tanh,gaussian,gaussian2,abs,sqrt,power,sin,cos [default: all that apply]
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
}

impl LatticeOptions {
    pub fn pictures(&self) -> impl Iterator<Item = &PathBuf> {
        self.plot_losses.iter().chain(&self.plot_weights)
    }

    pub fn search(&self, mut lattice: Lattice, table: &Table, settings: &Settings) -> Result<Formulas> {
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
        let mut lattice = limited!(lattice.seed(settings.seed), settings, samples);
        let (mut bar, start) = (Bar::new(settings), Instant::now());
        let candidates = interruptible(|| {
            lattice.run_with(|samples, best| {
                if let Some(bar) = &mut bar {
                    bar.draw(start.elapsed(), samples, &|| format!(", best loss {:.3e}", best.loss));
                }
            })
        })?;
        if let Some(path) = &self.plot_losses {
            write_file(path, &plot::trade_off(&candidates).to_string())?;
        }
        if let Some(path) = &self.plot_weights {
            write_file(path, &plot::weights(&lattice).to_string())?;
        }
        let (posterior, marginals) = (lattice.posterior(&candidates), lattice.marginals(&candidates));
        let ranked = |(candidate, weight): (Candidate, f64)| {
            Ok(Ranked { scores: Scores::in_time(&candidate.model, table, settings)?, candidate, weight })
        };
        let ranked = candidates.into_iter().zip(posterior).take(LISTED).map(ranked).collect::<Result<_>>()?;
        Ok(Formulas { ranked, marginals })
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
}

impl Formulas {
    pub fn best(&self) -> Option<&Predictor> {
        self.ranked.first().map(|best| &best.candidate.model)
    }

    pub fn describe(&self, notation: Notation, answer: &mut Answer) {
        let mut models = Vec::new();
        for (rank, Ranked { candidate, weight, scores }) in (1..).zip(&self.ranked) {
            let (formulas, loss, complexity) =
                (candidate.model.formulas(notation), candidate.loss, candidate.complexity);
            let brief = scores.as_ref().map_or_else(|| format!("loss {loss:.5e}"), Scores::brief);
            answer.line(format!("{rank}. {}\n   {brief}; complexity {complexity}", formulas.join("\n   ")));
            models.push(json! {
                "formulas": formulas,
                "loss": loss,
                "complexity": complexity,
                "relative_weight": *weight,
                "fitted": scores.as_ref().map(Scores::json),
            });
        }
        let inputs = self.best().into_iter().flat_map(|model| model.inputs().columns());
        let marginals = inputs.zip(self.marginals.iter().copied());
        let shares = Vec::from_iter(marginals.clone().map(|(name, share)| format!("{name} {share:.2}")));
        match self.best() {
            Some(_) => {
                answer.row("inputs", &format!("{} (shares among the formulas found)", shares.join(", ")))
            }
            None => answer.line("no formula found"),
        }
        answer.fields(json! {"models": models, "marginals": Value::from_iter(marginals)});
        add_key(answer, self.ranked.iter().map(|ranked| &ranked.candidate.model), notation);
    }
}
