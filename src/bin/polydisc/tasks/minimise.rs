//! The least value of an objective over polydiscs.

use polydisc::LocalField;

use super::method::Method;
use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{Region, named};

options! {
    pub struct Minimise {
        /// An expression in absolute polynomials, such as '|T^2 - 1|'
        objective: String = Fields::required,
        /// The polydisc to search inside, such as '1 + O(2^3)' [default: Z_p^n]
        #[arg(long, value_name = "POLYDISC")]
        start: Option<Region>,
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
        let objective = settings.parser()?.over(field)?.expression(&self.objective)?;
        let variables = settings.variables.clone().unwrap_or_else(|| objective.coordinates(field));
        let start = Region::start(self.start.as_ref(), field, variables.len())?;
        let found = answer.timed(|| self.method.minimise(&objective, start, settings))?;
        if !answer.is_json {
            answer.row("best", &named(&variables, &found.0.best));
        }
        self.method.describe(&found, &variables, settings, answer);
        Ok(())
    }
}
