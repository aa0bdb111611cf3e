//! An objective against the radius.

use super::chart::{
    Axis, Frame, Picture, Scale, Symbol, brief, least_place, series_colour, shorten, typeset,
};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::objective::{Expression, Value};
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};

const SAMPLES: f64 = 512.0;
/// With more vertices than this, their dots would run together.
const MOST_DOTS: usize = 80;

pub(super) fn digits_label<K: LocalField>(field: &K) -> String {
    format!("digits d, at radius {}⁻ᵈ", shorten(&field.p().to_string(), 20))
}

/// The objective along the path from the start of a space down to `end`, at real radii. The path stops at the
/// precision of the space, so `end` may be a point. Each coordinate shrinks until it reaches its radius in `end`.
///
/// ```
/// use polydisc::{Polydisc, Polydiscs, Qp, plot};
///
/// let q3 = Qp::new(3)?;
/// let space = Polydiscs::unit(&q3, 1).precision(3);
/// let picture = plot::path(&"|T|^2 - |T|".parse()?, &space, &Polydisc::point(&q3, [0]))?;
/// assert!(picture.to_string().contains("least sample"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// If `end` is not inside the start, or the objective has no value on the path.
pub fn path<K: LocalField>(
    objective: &Expression,
    space: &Polydiscs<K>,
    end: &Polydisc<K>,
) -> Result<Picture> {
    precompiled!(draw, fn(&Expression, &Polydiscs<K>, &Polydisc<K>) -> Result<Picture>)(objective, space, end)
}

fn draw<K: LocalField>(objective: &Expression, space: &Polydiscs<K>, end: &Polydisc<K>) -> Result<Picture> {
    space.validate()?;
    let (start, field) = (&space.start, space.start.field());
    end.check_in(field, start.dimension())?;
    if !start.contains(end) {
        return Err(Error::Outside(format!("the end of the path, {end}, is not inside its start, {start}")));
    }
    let finest = space.precision as f64;
    let depths = |polydisc: &Polydisc<K>| polydisc.digits().into_iter().map(|d| d.to_f64().min(finest));
    let first = depths(start).fold(finest, f64::min);
    let last = depths(end).fold(first, f64::max);

    // A power of two of samples to an edge, so that they fall on the vertices.
    let edges = f64::from(field.ramification());
    let density = (SAMPLES / ((last - first) * edges).max(1.0)).log2().floor().exp2() * edges;
    let between =
        ((first * density).floor() as i64 + 1..(last * density).ceil() as i64).map(|k| k as f64 / density);
    let depths: Vec<_> = [first].into_iter().chain(between).chain([last]).collect();
    let polydisc = |&depth: &f64| {
        let wanted = Valuation::try_from(depth)?;
        let digits = start.digits().into_iter().zip(end.digits()).map(|(a, b)| wanted.clone().clamp(a, b));
        Polydisc::new(field, end.centre(), digits)
    };
    let values = objective.values(field, &depths.iter().map(polydisc).collect::<Result<Vec<_>>>()?)?;
    let picture = Picture::new(typeset(format!("{objective} along a path in {field}")))
        .note(typeset(format!("From {start} towards {end}.")));
    Ok(draw_curve(picture, &digits_label(field), edges, &Vec::from_iter(depths.into_iter().zip(values))))
}

/// The samples are values at rising depths, and each digit has this many `edges`.
fn draw_curve(mut picture: Picture, label: &str, edges: f64, samples: &[(f64, Value)]) -> Picture {
    let values = samples.iter().map(|(_, value)| value.estimate());
    // A logarithmic scale would make a cliff of each change of sign.
    let crosses = values.clone().any(|x| x.rank() <= 0) && values.clone().any(|x| x.rank() >= 0);
    let y = if crosses { Scale::linear(values.map(|x| x.to_f64())) } else { Scale::fitting(values) }.padded();
    let x = Scale::linear(samples.iter().map(|sample| sample.0)).padded();
    let points: Vec<_> =
        samples.iter().map(|(d, value)| (x.fraction(*d), y.fraction(value.estimate()))).collect();
    let is_vertex = |&at: &usize| ((samples[at].0 * edges).round() - samples[at].0 * edges).abs() < 1e-9;
    let vertices: Vec<_> = (0..samples.len()).filter(is_vertex).map(|at| points[at]).collect();
    let least = least_place(samples.iter().map(|sample| &sample.1));

    let colour = series_colour(0);
    let mut frame = Frame::new(&mut picture, &Axis::of(&x, label), &Axis::of(&y, "value"));
    frame.line(points.iter().copied(), colour, 2.0);
    frame.ring(points[least]);
    if vertices.len() <= MOST_DOTS {
        frame.scatter(vertices, colour);
        picture.key(Symbol::Dot(colour), "at a vertex");
    }
    picture.key(Symbol::Line(colour), "at real radii");
    picture.key(Symbol::Ring, "least sample");
    let (depth, value) = &samples[least];
    let least =
        format!("The least of {} samples is {}, at d = {}.", samples.len(), brief(value), typeset(depth));
    picture.note(least)
}
