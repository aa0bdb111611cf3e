//! The tasks of the batch format. A problem comes as JSON, and its answer goes back as plain Python data.

pub mod command;
mod function;
mod norms;
pub mod task;
pub mod watch;

use polydisc::{AnyField, BigUint, Cancellation, LocalField};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use self::function::{Function, MinimiseFunction};
use self::task::Task;
use crate::calls::{interruptible, interruptible_if_slow, value_error};
use crate::fields::Fields;
use crate::json::Value;
use crate::options::FromJson;
use crate::settings::Settings;

/// A longer problem takes more time to read than a thread takes to start.
const SHORT_PROBLEM: usize = 1 << 10;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(norm, module)?)?;
    module.add_function(wrap_pyfunction!(minimise, module)?)?;
    module.add_function(wrap_pyfunction!(minimise_function, module)?)?;
    module.add_function(wrap_pyfunction!(roots, module)?)?;
    module.add_function(wrap_pyfunction!(factor, module)?)?;
    module.add_function(wrap_pyfunction!(soluble, module)?)?;
    module.add_function(wrap_pyfunction!(congruence, module)?)?;
    module.add_function(wrap_pyfunction!(norms::norms_on_polydiscs, module)?)?;
    module.add_function(wrap_pyfunction!(prime, module)?)
}

macro_rules! tasks {
    ($($name:ident: $task:ident),+) => {$(
        #[pyfunction]
        fn $name<'py>(py: Python<'py>, problem: String) -> PyResult<Bound<'py, PyAny>> {
            answer(py, problem.len() <= SHORT_PROBLEM, move || task::answer(&problem, command::$name::$task::solve))
        }
    )+};
}

tasks!(norm: Norm, minimise: Minimise, roots: FindRoots, factor: Factorise, soluble: Soluble, congruence: SolveCongruence);

#[pyfunction]
fn minimise_function<'py>(
    py: Python<'py>,
    problem: &str,
    callable: Py<PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    // The function runs on its caller's thread, and so sees Ctrl-C as any Python code does.
    let function = Function::new(callable);
    let answer = py.detach(|| {
        task::answer(problem, |task: &MinimiseFunction, settings, answer| {
            task.solve(&function, settings, answer)
        })
    });
    function.finish()?;
    plain(py, &answer.map_err(value_error)?)
}

/// The prime of some settings in JSON, if their field is Q_p.
#[pyfunction]
fn prime(settings: &str) -> PyResult<Option<BigUint>> {
    let settings =
        Fields::new(settings).and_then(|mut it| Settings::from_json(&mut it, "")).map_err(value_error)?;
    Ok(match settings.field().map_err(value_error)? {
        Some(AnyField::Qp(field)) => Some(field.p()),
        _ => None,
    })
}

fn answer<'py>(
    py: Python<'py>,
    is_short: bool,
    solve: impl Fn() -> crate::error::Result<Value> + Send + Sync + 'static,
) -> PyResult<Bound<'py, PyAny>> {
    let work = move |cancellation: &Cancellation| watch::under(cancellation, || solve().map_err(value_error));
    plain(py, &if is_short { interruptible_if_slow(py, work) } else { interruptible(py, work) }??)
}

fn plain<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Integer(n) => {
            i64::try_from(*n).map_or_else(|_| n.into_bound_py_any(py), |n| n.into_bound_py_any(py))
        }
        Value::Float(x) => x.into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            let list = PyList::empty(py);
            items.iter().try_for_each(|item| list.append(plain(py, item)?))?;
            Ok(list.into_any())
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(name, value)| dict.set_item(name, plain(py, value)?))?;
            Ok(dict.into_any())
        }
        Value::Raw(json) => py.import("json")?.call_method1("loads", (json.get(),)),
    }
}
