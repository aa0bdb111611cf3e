//! Tables from Python's buffers, and floats on their way back.

use std::sync::Arc;

use polydisc::{Column, Table};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyBytes;

use crate::calls::value_error;

/// A name with float64 values, or with int32 codes and their labels. A negative code is missing.
type Buffered<'py> = (String, Bound<'py, PyAny>, Option<Vec<PyBackedStr>>);

/// A table that has crossed from Python.
#[pyclass(frozen, module = "polydisc._native")]
pub struct Frame(pub Arc<Table>);

#[pymethods]
impl Frame {
    #[new]
    fn new(columns: Vec<Buffered<'_>>) -> PyResult<Self> {
        let columns = columns.into_iter().map(|(name, cells, labels)| match labels {
            None => Ok(Column::from_reals(&name, PyBuffer::<f64>::get(&cells)?.to_vec(cells.py())?)),
            Some(labels) => {
                let codes = PyBuffer::<i32>::get(&cells)?.to_vec(cells.py())?;
                let codes = codes.into_iter().map(|code| usize::try_from(code).ok());
                Column::from_codes(&name, codes, labels).map_err(value_error)
            }
        });
        Table::new(columns.collect::<PyResult<Vec<_>>>()?)
            .map(|table| Self(table.into()))
            .map_err(value_error)
    }
}

/// Floats as `numpy.frombuffer` reads them.
pub fn packed<'py>(py: Python<'py>, reals: &[f64]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, size_of_val(reals), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(reals).for_each(|(place, x)| *place = x.to_ne_bytes());
        Ok(())
    })
}
