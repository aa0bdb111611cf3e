//! Numbering the strings of a column, which is most of the time that a frame takes to cross.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PySlice, PyString};
use rustc_hash::FxHashMap;

/// So many strings stay in the cache between being listed, read and let go.
const CHUNK: usize = 1 << 10;

/// For an array of objects, the int32 code of each and the distinct strings. What is no string has the code -1.
#[pyfunction]
pub fn number_strings<'py>(
    cells: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyBytes>, Vec<Bound<'py, PyString>>)> {
    let (py, rows) = (cells.py(), cells.len()?);
    let (mut known, mut distinct) = (FxHashMap::<Box<[u8]>, i32>::default(), Vec::new());
    let codes = PyBytes::new_with(py, rows * size_of::<i32>(), |bytes| {
        for (codes, first) in bytes.as_chunks_mut().0.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
            let chunk = cells.get_item(PySlice::new(py, first, first + CHUNK as isize, 1))?;
            let chunk = chunk.call_method0("tolist")?.cast_into::<PyList>()?.to_tuple();
            for (code, cell) in codes.iter_mut().zip(chunk.iter_borrowed()) {
                let Ok(string) = cell.cast_exact::<PyString>().or_else(|_| cell.cast()) else {
                    *code = (-1i32).to_ne_bytes();
                    continue;
                };
                let text = string.to_str()?.as_bytes();
                let number = known.get(text).copied().unwrap_or_else(|| {
                    known.insert(text.into(), distinct.len() as i32);
                    distinct.push(string.to_owned());
                    distinct.len() as i32 - 1
                });
                *code = number.to_ne_bytes();
            }
        }
        Ok(())
    })?;
    Ok((codes, distinct))
}
