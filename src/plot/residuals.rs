//! How a fitted model misses its rows.

use super::Picture;
use super::chart::{Axis, Frame, Scale, series_colour};
use crate::error::Result;
use crate::learn::Predictions;
use crate::objective::Estimate;
use crate::table::Column;

/// Points that are closer than this share of an axis are drawn once.
const GRAIN: f64 = 1.0 / 200.0;

/// The [`residual`](Predictions::residuals) of each row, against its number.
///
/// ```
/// use polydisc::{Predictions, Table, plot};
///
/// let table: Table = "y\n1.5\n2\n".parse()?;
/// let picture = plot::residuals(&Predictions::Real(vec![1.0, 2.25]), table.column("y")?)?;
/// assert!(picture.to_string().contains("Residuals of y"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// If the column has another length, or a bad cell.
pub fn residuals(predictions: &Predictions, actual: &Column) -> Result<Picture> {
    let residuals = predictions.residuals(actual)?;
    let finite = residuals.iter().copied().filter(|residual| residual.is_finite());
    let (y, label) = match predictions {
        Predictions::Padic(_) => (Scale::fitting(finite.map(Estimate::from)), "p-adic size of the residual"),
        Predictions::Exact(..) => (Scale::linear([0.0, 1.0]), "1 where the law fails"),
        Predictions::Real(_) => (Scale::linear(finite.chain([0.0])), "actual − predicted"),
        Predictions::Class { .. } => (Scale::linear([0.0, 1.0]), "1 − probability of the true class"),
    };
    let (x, y) = (Scale::linear([1.0, residuals.len() as f64]).padded(), y.padded());
    let mut picture = Picture::new(format!("Residuals of {}", actual.name()));
    let mut frame = Frame::new(&mut picture, &Axis::whole(&x, "row"), &Axis::of(&y, label));
    let points = residuals.iter().zip(1..).filter(|point| point.0.is_finite());
    frame.scatter(
        thinned(points.map(|(&residual, row)| (x.fraction(f64::from(row)), y.fraction(residual)))),
        series_colour(0),
    );
    Ok(picture.note(format!("{}.", predictions.score(actual)?)))
}

/// The points that would not be hidden by earlier ones, so that a million rows make a small file.
pub(super) fn thinned(points: impl Iterator<Item = (f64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    let mut seen = rustc_hash::FxHashSet::default();
    points.filter(move |(x, y)| seen.insert([x, y].map(|fraction| (fraction / GRAIN) as i32)))
}
