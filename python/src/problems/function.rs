//! A Python function as an objective.

use std::sync::{Mutex, OnceLock};

use polydisc::{Closure, Polydisc, Value};
use pyo3::prelude::*;

use super::command::method::Method;
use crate::answer::Answer;
use crate::calls::{Progress, value_error};
use crate::error::Result;
use crate::numbers::{self, convert};
use crate::options::{Given, options};
use crate::settings::Settings;
use crate::values::Region;

options! {
    pub struct MinimiseFunction {
        start: Option<Region>,
        subject_to: Vec<String>,
        #[command(flatten)]
        method: Method,
    }
}

pub struct Function {
    callable: Py<PyAny>,
    progress: Mutex<Progress>,
    /// What it raised, which ends the search.
    exception: OnceLock<PyErr>,
}

impl Function {
    pub fn new(callable: Py<PyAny>) -> Self {
        Self { callable, progress: Progress::start().into(), exception: OnceLock::new() }
    }

    /// Raises what the function raised.
    pub fn finish(self) -> PyResult<()> {
        self.exception.into_inner().map_or(Ok(()), Err)
    }

    fn value(&self, py: Python<'_>, polydisc: &Polydisc) -> PyResult<Value> {
        self.progress.lock().map_err(value_error)?.tick(py)?;
        let value = self.callable.bind(py).call1((numbers::Polydisc(polydisc.clone()),))?;
        if let Some(exact) = convert::as_rational(&value)? {
            return Ok(exact.into());
        }
        let real = value.extract::<f64>().ok();
        real.map(Value::from)
            .ok_or_else(|| convert::expected("the objective to return a real number", &value))
    }

    /// Siblings are taken together, which keeps the calls on the caller's thread and in order.
    fn values(&self, polydiscs: &[Polydisc]) -> std::result::Result<Vec<Value>, std::fmt::Error> {
        let values: PyResult<_> =
            Python::attach(|py| polydiscs.iter().map(|it| self.value(py, it)).collect());
        values.map_err(|exception| {
            self.exception.get_or_init(|| exception);
            std::fmt::Error
        })
    }
}

impl MinimiseFunction {
    pub fn solve(&self, function: &Function, settings: &Settings, answer: &mut Answer) -> Result<()> {
        self.subject_to.refuse("subject_to", "a function, which can return `math.inf` instead")?;
        let field = settings.qp("a function is minimised")?.ok_or_else(|| crate::fields::missing("p"))?;
        if settings.variables.is_none() && self.start.is_none() {
            return Err("a function needs `variables` or `start`, to give its number of coordinates".into());
        }
        let start =
            Region::start(self.start.as_ref(), &field, settings.variables.as_ref().map_or(0, Vec::len))?;
        let dimension = start.dimension();
        let numbered = || (1..=dimension).map(|i| format!("x{i}")).collect();
        let variables: Vec<_> = settings.variables.clone().unwrap_or_else(numbered);
        if variables.len() != dimension {
            return Err(format!(
                "`start` has dimension {dimension}, but `variables` names {}",
                variables.len()
            )
            .into());
        }
        let space = self.method.space(start, false, settings)?;
        let closure = Closure::batch(|polydiscs| function.values(polydiscs));
        let outcome = answer.timed(|| self.method.minimise_black_box(&closure, &space, settings))?;
        self.method.describe(&(outcome, None), &variables, settings, answer);
        Ok(())
    }
}
