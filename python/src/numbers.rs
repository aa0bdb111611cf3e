//! p-adic numbers, polydiscs and their pictures.

pub mod convert;
mod disc;
mod padic;
mod plot;

use pyo3::prelude::*;

pub use disc::Polydisc;
pub use padic::Padic;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Padic>()?;
    module.add_class::<Polydisc>()?;
    convert::register(module)?;
    plot::register(module)
}
