//! Norms on instances of `Polydisc`. Writing those as text and reading them again would take fifty times as long.

use polydisc::Norms;
use pyo3::prelude::*;

use super::{SHORT_PROBLEM, answer, task};
use crate::fields::{Fields, missing};
use crate::json::{Value, json};
use crate::numbers::Polydisc;
use crate::options::options;
use crate::values::valuation_json;
use crate::watch::limited;

/// About the length of a small polydisc as text.
const DISC_BYTES: usize = 16;

options! {
    pub struct Polynomials {
        polynomials: Vec<String> = Fields::required,
    }
}

#[pyfunction]
pub fn norms_on_polydiscs(
    py: Python<'_>,
    problem: String,
    discs: Vec<Py<Polydisc>>,
) -> PyResult<Bound<'_, PyAny>> {
    let discs = Vec::from_iter(discs.iter().map(|disc| disc.get().0.clone()));
    answer(py, problem.len() + DISC_BYTES * discs.len() <= SHORT_PROBLEM, move || {
        task::answer(&problem, |task: &Polynomials, settings, answer| {
            let field = settings.qp("a `Polydisc` is")?.ok_or_else(|| missing("p"))?;
            let (polynomials, variables) = settings.polynomials(&field, &task.polynomials)?;
            let norms = || Ok(limited!(Norms::new(&field, &polynomials)?, settings).valuations(&discs)?);
            let valuations = answer.timed(norms)?;
            let rows: Vec<Value> =
                valuations.rows().map(|row| row.map(|v| valuation_json(&v)).collect()).collect();
            answer.fields(json! {"variables": variables, "valuations": rows});
            Ok(())
        })
    })
}
