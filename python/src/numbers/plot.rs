//! The library's pictures, as SVG text for `polydisc.plot`.

use polydisc::plot::{self, Picture};
use polydisc::{Hull, Polydiscs};
use pyo3::prelude::*;

use super::convert::{self, Object};
use super::disc::polydisc_in;
use crate::calls::{interruptible, value_error};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(plot_objective, module)?)?;
    module.add_function(wrap_pyfunction!(plot_hull, module)?)
}

fn svg(
    py: Python<'_>,
    title: Option<String>,
    draw: impl FnOnce() -> polydisc::Result<Picture> + Send + 'static,
) -> PyResult<String> {
    let titled = |picture| title.into_iter().fold(picture, Picture::title).to_string();
    interruptible(py, move |_| draw().map(titled))?.map_err(value_error)
}

/// The tree of an objective, or its heat map.
#[pyfunction]
fn plot_objective(
    heat_map: bool,
    objective: &Object<'_>,
    p: &Object<'_>,
    precision: &Object<'_>,
    start: Option<&Object<'_>>,
    variables: Option<&Object<'_>>,
    title: Option<String>,
) -> PyResult<String> {
    let field = convert::field(p)?;
    let parser = convert::parser(objective, variables)?;
    let objective = convert::parse(objective, move |text| parser.expression(text))?;
    let space = match start {
        Some(start) => Polydiscs::inside(polydisc_in(&field, start)?),
        None => Polydiscs::unit(&field, objective.variables().len()),
    };
    let space = space.precision(convert::integer(precision, "the precision")?);
    svg(p.py(), title, move || {
        if heat_map { plot::heat_map(&objective, &space) } else { plot::tree(&objective, &space) }
    })
}

/// The hull of discs, or of one coordinate of polydiscs.
#[pyfunction]
fn plot_hull(
    discs: Vec<Object<'_>>,
    p: &Object<'_>,
    coordinate: Option<&Object<'_>>,
    title: Option<String>,
) -> PyResult<String> {
    let field = convert::field(p)?;
    let discs = discs.iter().map(|disc| polydisc_in(&field, disc)).collect::<PyResult<Vec<_>>>()?;
    let coordinate = coordinate.map(convert::index).transpose()?;
    svg(p.py(), title, move || {
        let hull = coordinate.map_or_else(|| Hull::new(&discs), |i| Hull::of_coordinate(&discs, i))?;
        Ok(plot::hull(&hull))
    })
}
