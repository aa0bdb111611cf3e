//! The native part of the Python package. It converts values, and the library does the mathematics.

mod calls;
mod learn;
mod numbers;
mod problems;

use pyo3::prelude::*;

// The files that are shared with the command look for each other at the root.
use problems::command::{answer, error, fields, json, optimisers, options, settings, values};
use problems::{task, watch};

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The first answer fixes the process that later ones compare with.
    calls::is_forked();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    numbers::register(module)?;
    problems::register(module)?;
    learn::register(module)?;
    // Only the package says which names are public.
    module.delattr("__all__")
}
