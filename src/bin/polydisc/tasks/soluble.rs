//! Whether equations have a solution.

use polydisc::{LocalField, Solubility};

use super::everywhere;
use super::roots::{FindRoots, undecided_lines};
use crate::answer::Answer;
use crate::error::Result;
use crate::json::{Value, json};
use crate::options::{Given, options};
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{named, note_on_constants, polydisc_json, valuation_json};
use crate::watch::interruptible;

options! {
    pub struct Soluble {
        #[command(flatten)]
        equations: FindRoots,
        /// The polynomials are homogeneous, and zero does not count
        #[arg(long)]
        projective: bool,
        /// Check over the reals and at every prime, in place of one prime
        #[arg(long)]
        everywhere: bool,
    }
}

impl Task for Soluble {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        if self.everywhere {
            let method = "`everywhere`, which is not about one prime";
            self.equations.start.refuse("start", method)?;
            self.equations.subject_to.refuse("subject_to", method)?;
            return everywhere::solve(&self.equations, self.projective, settings, answer);
        }
        if self.projective {
            let method = "a `projective` problem, whose solutions can be scaled into Zp";
            self.equations.domain.refuse("domain", method)?;
        }
        in_field!(settings, |field| self.solve_over(field, settings, answer))
    }
}

impl Soluble {
    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let (solver, polynomials, variables) = self.equations.problem(field, settings)?;
        let verdict = answer.timed(|| {
            Ok(interruptible(|| match self.projective {
                true => solver.soluble_projective(&polynomials),
                false => solver.soluble(&polynomials),
            })?)
        })?;
        answer.fields(json! {"variables": variables.clone(), "soluble": verdict.is_soluble()});
        answer.lines(note_on_constants(field, &variables));
        match &verdict {
            Solubility::Soluble(witness) if answer.is_json => {
                let witness = witness.enclosure();
                let digits = Value::from_iter(witness.digits().iter().map(valuation_json));
                answer.fields(json! {"witness": Value::strings(witness.centre()), "witness_digits": digits});
            }
            Solubility::Soluble(witness) => {
                answer.line(format!("soluble: {}", named(&variables, &witness.enclosure())))
            }
            Solubility::Insoluble => answer.line("insoluble (proved)"),
            Solubility::Undecided { regions, unbounded, .. } if answer.is_json => {
                let regions = Value::from_iter(regions.iter().map(polydisc_json));
                answer.fields(json! {"undecided": regions, "unbounded": *unbounded});
            }
            Solubility::Undecided { regions, unbounded, .. } => {
                answer.lines(undecided_lines(&variables, regions));
                answer.lines(unbounded.then(|| "undecided: points near infinity".into()));
            }
        }
        Ok(())
    }
}
