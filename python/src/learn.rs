//! What the scikit-learn estimators call: fits of models on discs, and searches for formulas.

mod frame;
mod model;
mod names;

use std::time::Duration;

use polydisc::{Cancellation, DiscLearner, Inputs, Interaction, Lattice, Target, plot};
use pyo3::prelude::*;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use self::frame::Frame;
use self::model::Model;
use crate::calls::{interruptible, value_error};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Frame>()?;
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(names::number_strings, module)?)?;
    module.add_function(wrap_pyfunction!(fit_discs, module)?)?;
    module.add_function(wrap_pyfunction!(search_formulas, module)?)
}

/// What both kinds of fit are told.
#[derive(FromPyObject)]
struct Fit {
    frame: Py<Frame>,
    target: String,
    seed: u64,
    time_limit: Option<f64>,
}

impl Fit {
    /// A time too long to be held is no limit.
    fn time(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.time_limit?).ok()
    }
}

/// The columns among `categories` are read as names even if they hold numbers.
#[pyfunction]
fn fit_discs(
    py: Python<'_>,
    fit: Fit,
    levels: Vec<Vec<String>>,
    categories: Vec<String>,
    is_class: bool,
) -> PyResult<Model> {
    let (table, time) = (fit.frame.get().0.clone(), fit.time());
    let mut learner = levels.iter().fold(DiscLearner::new().seed(fit.seed), DiscLearner::levels);
    for name in categories {
        if table.column(&name).map_err(value_error)?.holds_quantities() {
            learner = learner.levels([name]);
        }
    }
    let learner = time.into_iter().fold(learner, DiscLearner::time_limit);
    let learn = if is_class { DiscLearner::classify } else { DiscLearner::regress };
    let target = fit.target;
    interruptible(py, move |cancellation| learn(&learner.cancellation(cancellation), &table, &target))?
        .map(Model::from)
        .map_err(value_error)
}

/// A formula with its loss and its complexity.
type Ranked = (Model, f64, usize);

/// The formulas, best first, and the picture of their losses against their complexities.
#[pyfunction]
fn search_formulas(
    py: Python<'_>,
    fit: Fit,
    samples: Option<u64>,
    max_complexity: usize,
    criterion: &str,
    interactions: Option<Vec<String>>,
    has_openings: bool,
) -> PyResult<(Vec<Ranked>, String)> {
    let (table, time, Fit { target, seed, .. }) = (fit.frame.get().0.clone(), fit.time(), fit);
    let criterion = named("criterion", &criterion.replace('-', "_"))?;
    let candidates = interruptible(py, move |cancellation| {
        let (table, target) = (&*table, &target);
        let inputs = Inputs::with_categories(table, [target]).map_err(value_error)?;
        let mut lattice = Lattice::new(table, &inputs, target, Target::Real, None).map_err(value_error)?;
        if let Some(names) = interactions {
            let kinds = names.iter().map(|name| interaction(&lattice, name)).collect::<PyResult<Vec<_>>>()?;
            lattice = lattice.interactions(kinds);
        }
        lattice = lattice.criterion(criterion).max_complexity(max_complexity).seed(seed);
        if !has_openings {
            lattice = without_openings(lattice).map_err(value_error)?;
        }
        lattice = samples.into_iter().fold(lattice, Lattice::samples);
        lattice = time.into_iter().fold(lattice, Lattice::time_limit);
        lattice.cancellation(cancellation).run().map_err(value_error)
    })??;
    let picture = plot::trade_off(&candidates).to_string();
    Ok((candidates.into_iter().map(|it| (it.model.into(), it.loss, it.complexity)).collect(), picture))
}

/// A lattice seeks its openings once, before its first fit. Cancelling that fit saves the work, the same way every time.
fn without_openings(lattice: Lattice) -> polydisc::Result<Lattice> {
    let cancelled = Cancellation::new();
    cancelled.cancel();
    let mut lattice = lattice.openings([]).cancellation(&cancelled);
    lattice.fit(&[])?;
    Ok(lattice)
}

fn interaction(lattice: &Lattice, name: &str) -> PyResult<Interaction> {
    Some(named("interactions", name)?).filter(|&kind| lattice.allows(kind)).ok_or_else(|| {
        value_error(format!("`{name}` in `interactions` does not apply to a formula in real numbers"))
    })
}

/// The choice that has this name in the library's saved forms.
fn named<T: DeserializeOwned>(parameter: &str, name: &str) -> PyResult<T> {
    T::deserialize(name.into_deserializer())
        .map_err(|error: value::Error| value_error(format!("`{parameter}`: {error}")))
}
