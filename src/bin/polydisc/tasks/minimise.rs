//! The least value of an objective over polydiscs.

use polydisc::{LocalField, StopReason};

use super::method::Method;
use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::options::{Given, options};
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{Region, named, note_on_constants};

options! {
    pub struct Minimise {
        /// An expression in absolute polynomials, such as '|T^2 - 1|'
        objective: String = Fields::required,
        /// The polydisc to search inside, such as '1 + O(2^3)' [default: Z_p^n]
        #[arg(long, value_name = "POLYDISC")]
        start: Option<Region>,
        /// A constraint, such as 'x^2 + y^2 = 1' or '|x - 1| >= 1/3'; repeat for more
        #[arg(long, value_name = "CONSTRAINT", allow_hyphen_values = true)]
        subject_to: Vec<String>,
        #[command(flatten)]
        method: Method,
    }
}

impl Task for Minimise {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        in_field!(settings, |field| self.solve_over(field, settings, answer))
    }
}

impl Minimise {
    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let parser = settings.parser()?.over(field)?;
        let constraints = settings.constraints(field, &self.subject_to)?;
        if self.method.choice.black_box {
            self.subject_to.refuse("subject_to", "a black box")?;
        }
        let objective = parser.expression(&self.objective)?.subject_to(constraints);
        let variables = settings.variables.clone().unwrap_or_else(|| objective.coordinates(field));
        let start = Region::start(self.start.as_ref(), field, variables.len())?;
        let found = answer.timed(|| self.method.minimise(&objective, start.clone(), settings))?;
        answer.lines(note_on_constants(field, &variables));
        if !answer.is_json {
            answer
                .row("best", &found.0.feasible_best().map_or("none".into(), |best| named(&variables, best)));
        }
        self.method.describe(&found, &variables, settings, answer);
        if found.0.stop == StopReason::Infeasible {
            let start = match self.start {
                Some(_) => named(&variables, &start),
                None => format!("the integers of {field}, where norms are at most 1; `--start` sets another"),
            };
            answer.row("start", &start);
        }
        Ok(())
    }
}
