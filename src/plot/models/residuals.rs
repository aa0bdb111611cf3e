//! How a fitted model misses its rows.

use crate::arith::Rational;
use crate::error::Result;
use crate::field::Padic;
use crate::learn::{Predictions, least_residue};
use crate::objective::Estimate;
use crate::plot::chart::{Axis, Frame, Picture, Scale, Symbol, series_colour};
use crate::sort::Arrange;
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
        Predictions::Padic(_) | Predictions::Partial(_) => {
            (Scale::fitting(finite.map(Estimate::from)), "p-adic size of the residual")
        }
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

/// Each row's prediction against its actual value. For classes it is the probability given to each, by the true class.
///
/// ```
/// use polydisc::{Predictions, Table, plot};
///
/// let table: Table = "y\n1.5\n2\n".parse()?;
/// let picture = plot::predicted(&Predictions::Real(vec![1.0, 2.25]), table.column("y")?)?;
/// assert!(picture.to_string().contains("Predicted against actual"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// As for [`residuals`].
pub fn predicted(predictions: &Predictions, actual: &Column) -> Result<Picture> {
    let score = predictions.score(actual)?;
    // Only the predicted digits of the actual value can be compared.
    let digits = |x: &Padic, y: &Rational| [(x + &(y - &x.centre())).centre(), x.centre()];
    let mut picture =
        Picture::new(format!("Predicted against actual {}", actual.name())).note(format!("{score}."));
    let estimates = |pair: [Rational; 2]| pair.each_ref().map(Estimate::from);
    let pairs: Vec<[Estimate; 2]> = match predictions {
        Predictions::Real(numbers) => {
            let rows = numbers.iter().zip(actual.reals()?);
            rows.filter(|row| row.0.is_finite()).map(|(&x, y)| [y.into(), x.into()]).collect()
        }
        Predictions::Exact(numbers, modulus) => {
            let rows = numbers.iter().zip(actual.numbers()?);
            rows.map(|(x, y)| estimates([&y, x].map(|x| least_residue(x, modulus)))).collect()
        }
        Predictions::Padic(numbers) => {
            numbers.iter().zip(actual.numbers()?).map(|(x, y)| estimates(digits(x, &y))).collect()
        }
        Predictions::Partial(numbers) => {
            let rows = numbers.iter().zip(actual.numbers()?);
            rows.filter_map(|(x, y)| Some(estimates(digits(x.as_ref()?, &y)))).collect()
        }
        Predictions::Class { labels, .. } => {
            draw_classes(&mut picture, labels, actual.cells().zip(predictions.residuals(actual)?).collect());
            return Ok(picture);
        }
    };
    let scale = Scale::fitting(pairs.iter().flatten().copied()).padded();
    let mut frame = Frame::new(&mut picture, &Axis::of(&scale, "actual"), &Axis::of(&scale, "predicted"));
    frame.dashes([(0.0, 0.0), (1.0, 1.0)], "grey");
    let points = pairs.iter().map(|[y, x]| (scale.fraction(*y), scale.fraction(*x)));
    frame.scatter(thinned(points), series_colour(0));
    Ok(picture)
}

/// Draws rows, each with its true class and its residual.
fn draw_classes(picture: &mut Picture, labels: &[String], mut rows: Vec<(&str, f64)>) {
    let [x, y] = [rows.len() as f64, 1.0].map(|end| Scale::linear([0.0, end]).padded());
    rows.arrange_by(|a, b| a.0.cmp(b.0).then(a.1.total_cmp(&b.1)));
    let upright = Axis::of(&y, "probability given to the true class");
    let mut frame = Frame::new(picture, &Axis::whole(&x, "rows, by true class"), &upright);
    for (number, label) in labels.iter().enumerate() {
        let own = rows.iter().zip(0..).filter(|(row, _)| row.0 == label);
        let points = own.map(|(row, place)| (x.fraction(f64::from(place)), y.fraction(1.0 - row.1)));
        frame.scatter(thinned(points), series_colour(number));
    }
    for (number, label) in labels.iter().enumerate().take(12) {
        picture.key(Symbol::Dot(series_colour(number)), label);
    }
}

/// The points that would not be hidden by earlier ones, so that a million rows make a small file.
fn thinned(points: impl Iterator<Item = (f64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    let mut seen = rustc_hash::FxHashSet::default();
    points.filter(move |(x, y)| seen.insert([x, y].map(|fraction| (fraction / GRAIN) as i32)))
}
