//! Whether equations have a solution.

use clap::Args;
use polydisc::{Domain, LocalField, Solubility};

use super::everywhere;
use super::roots::{FindRoots, undecided_lines};
use crate::fields::Fields;
use crate::json::Value;
use crate::task::{Answer, NO_PRIME, Settings, Task, Timed, timed};
use crate::values::{named, polydisc_json};
use crate::{Result, watch};

#[derive(Args)]
pub struct Soluble {
    #[command(flatten)]
    equations: FindRoots,
    /// The polynomials are homogeneous, and zero does not count
    #[arg(long)]
    projective: bool,
    /// Check a curve y^2 = f(x) over the reals and at every prime, in place of one prime
    #[arg(long)]
    everywhere: bool,
}

impl Task for Soluble {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        let equations = FindRoots::from_json(fields)?;
        let projective = fields.optional("projective")?.unwrap_or(false);
        Ok(Self { equations, projective, everywhere: fields.optional("everywhere")?.unwrap_or(false) })
    }

    fn solve_globally(self, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        if !self.everywhere {
            return Err(NO_PRIME.into());
        }
        if self.projective || self.equations.domain != Domain::Field {
            return Err("`everywhere` takes neither `projective` nor the domain Zp".into());
        }
        everywhere::solve(&self.equations.polynomials, settings)
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        if self.everywhere {
            return Err("`everywhere` checks every prime, so leave out `p`".into());
        }
        let polynomials = settings.parser()?.over(field)?.polynomials(&self.equations.polynomials)?;
        let variables = polynomials.first().map_or_else(Vec::new, |f| f.coordinates(field));
        let (verdict, seconds) = timed(|| {
            Ok(watch::solve(field, settings, |solver| match self.projective {
                true => solver.soluble_projective(&polynomials),
                false => solver.domain(self.equations.domain).soluble(&polynomials),
            })?)
        })?;
        Ok((Box::new(Verdict { variables, verdict }), seconds))
    }
}

struct Verdict<K: LocalField> {
    variables: Vec<String>,
    verdict: Solubility<K>,
}

impl<K: LocalField> Answer for Verdict<K> {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let mut fields =
            vec![("variables", self.variables.clone().into()), ("soluble", self.verdict.is_soluble().into())];
        match &self.verdict {
            Solubility::Soluble(witness) => {
                fields.push((
                    "witness",
                    witness.enclosure().centre().iter().map(ToString::to_string).collect(),
                ));
            }
            Solubility::Insoluble => {}
            Solubility::Undecided { regions, unbounded, .. } => {
                fields.push(("undecided", regions.iter().map(polydisc_json).collect()));
                fields.push(("unbounded", (*unbounded).into()));
            }
        }
        fields
    }

    fn text(&self) -> String {
        match &self.verdict {
            Solubility::Soluble(witness) => {
                format!("soluble: {}", named(&self.variables, &witness.enclosure()))
            }
            Solubility::Insoluble => "insoluble (proved)".into(),
            Solubility::Undecided { regions, unbounded, .. } => {
                let mut lines = undecided_lines(&self.variables, regions);
                lines.extend(unbounded.then(|| "undecided: points near infinity".into()));
                lines.join("\n")
            }
        }
    }
}
