//! A fitted model: its predictions, its text and its pictures.

use std::sync::Arc;

use polydisc::{DiscModel, Notation, Predictions, Predictor, plot};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use super::frame::{Frame, packed};
use crate::calls::{interruptible, value_error};

/// A model with one real or class target. It pickles as the JSON of a saved model.
#[pyclass(frozen, module = "polydisc._native")]
pub struct Model(Arc<Predictor>);

impl From<Predictor> for Model {
    fn from(predictor: Predictor) -> Self {
        Self(predictor.into())
    }
}

fn discs(predictor: &Predictor) -> PyResult<&DiscModel> {
    predictor.discs().ok_or_else(|| value_error("it is not a model on discs"))
}

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str::<Predictor>(json).map(Self::from).map_err(value_error)
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&*self.0).map_err(value_error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((py.get_type::<Self>(), (self.json()?,)))
    }

    /// For each row, its number or the probability of each class.
    fn predict<'py>(&self, py: Python<'py>, frame: &Frame) -> PyResult<Bound<'py, PyBytes>> {
        let (model, table) = (self.0.clone(), frame.0.clone());
        match interruptible(py, move |_| model.predict(&table))?.map_err(value_error)?.first() {
            Some(Predictions::Real(reals)) => packed(py, reals),
            Some(Predictions::Class { probabilities, .. }) => packed(py, &probabilities.concat()),
            _ => Err(value_error("the model predicts neither real numbers nor classes")),
        }
    }

    /// For each row, the two bounds of its interval.
    fn intervals<'py>(&self, py: Python<'py>, frame: &Frame, coverage: f64) -> PyResult<Bound<'py, PyBytes>> {
        let (model, table) = (self.0.clone(), frame.0.clone());
        let bounds =
            interruptible(py, move |_| discs(&model)?.intervals(&table, coverage).map_err(value_error))??;
        packed(py, bounds.as_flattened())
    }

    fn classes(&self) -> PyResult<Vec<String>> {
        Ok(discs(&self.0)?.classes().to_vec())
    }

    fn expected_score(&self) -> PyResult<f64> {
        Ok(discs(&self.0)?.expected_score())
    }

    fn left_out(&self) -> PyResult<Vec<(String, String)>> {
        Ok(discs(&self.0)?.left_out().to_vec())
    }

    fn notes(&self) -> PyResult<Vec<String>> {
        Ok(discs(&self.0)?.notes().to_vec())
    }

    /// The explanation, as JSON.
    fn explain(&self, most: usize) -> PyResult<String> {
        serde_json::to_string(&discs(&self.0)?.explain(most)).map_err(value_error)
    }

    fn formula(&self) -> String {
        self.0.formulas(Notation::Plain).join("\n")
    }

    fn latex(&self) -> String {
        self.0.formulas(Notation::Latex).join(r" \\ ")
    }

    /// What the variables stand for. Unlike the plain formula, the LaTeX has a name for each of them.
    fn key(&self) -> Vec<(String, String)> {
        self.0.key(Notation::Latex)
    }

    /// The effects of a model on discs, or the graph of a formula.
    fn svg(&self) -> PyResult<String> {
        let draw = if self.0.discs().is_some() { plot::effects } else { plot::graph };
        Ok(draw(&self.0).map_err(value_error)?.to_string())
    }
}
