//! Where the roots of a polynomial lie.

use super::chart::{Axis, Frame, Picture, Scale, Symbol, series_colour, shorten, typeset};
use super::hull::draw_labelled;
use crate::error::{Error, Result};
use crate::field::{LocalField, Valuation};
use crate::geometry::Hull;
use crate::solve::{Factor, Factorisation, NewtonPolygon};
use crate::space::Polydisc;

/// The most sides that get a note, and the most points that get a dot.
const MOST_NOTES: usize = 8;
const MOST_DOTS: usize = 2000;

/// A Newton polygon under its points, with a note on each side.
///
/// ```
/// use polydisc::{NewtonPolygon, Qp, plot};
///
/// let polygon = NewtonPolygon::new(&Qp::new(2)?, &"x^2 - 2".parse()?)?;
/// assert!(plot::newton_polygon(&polygon).to_string().contains("width 2"));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub fn newton_polygon<K: LocalField>(polygon: &NewtonPolygon<K>) -> Picture {
    let NewtonPolygon { points, sides } = polygon;
    let x = Scale::linear(points.iter().map(|point| point.0 as f64)).padded();
    let y = Scale::linear(points.iter().map(|point| point.1.to_f64())).padded();
    let place = |(k, v): &(usize, Valuation)| (x.fraction(*k as f64), y.fraction(v.to_f64()));
    let corners =
        || sides.iter().take(1).map(|side| &side.from).chain(sides.iter().map(|side| &side.to)).map(place);

    let mut picture = Picture::new("Newton polygon".into());
    let mut frame = Frame::new(&mut picture, &Axis::whole(&x, "exponent"), &Axis::of(&y, "valuation"));
    frame.line(corners(), series_colour(0), 2.0);
    frame
        .scatter(points.iter().step_by(points.len().div_ceil(MOST_DOTS).max(1)).map(place), series_colour(1));
    corners().for_each(|corner| frame.ring(corner));
    picture.key(Symbol::Dot(series_colour(1)), "coefficient");
    picture.key(Symbol::Ring, "corner");
    for side in sides.iter().take(MOST_NOTES) {
        let residual = Vec::from_iter(side.residual.iter().map(ToString::to_string)).join(", ");
        picture = picture.note(format!(
            "Slope {}, width {}, residual coefficients {}.",
            typeset(&side.slope),
            side.width(),
            shorten(&typeset(residual), 40)
        ));
    }
    if sides.len() > MOST_NOTES || points.len() > MOST_DOTS {
        picture =
            picture.note(format!("There are {} sides and {} points in all.", sides.len(), points.len()));
    }
    picture
}

/// The tree of discs that parts the roots of a polynomial. A root in the field lies along the bottom. The roots of a
/// factor of higher degree end at their [disc](Factor::disc), where they leave the field's own tree.
///
/// ```
/// use polydisc::{Qp, Solver, plot};
///
/// let found = Solver::new(&Qp::new(2)?).factor(&"x^8 - 1".parse()?)?;
/// assert!(plot::roots(&found)?.to_string().contains("4 roots, e = 4"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// If there is no factor.
pub fn roots<K: LocalField>(found: &Factorisation<K>) -> Result<Picture> {
    let discs: Vec<_> = found.factors.iter().map(Factor::disc).collect();
    let field = discs
        .first()
        .ok_or_else(|| Error::Empty("there is no proved factor, so no root to draw".into()))?
        .field();
    let label = |&member: &usize| match &found.factors[member] {
        factor if factor.degree() == 1 => discs[member].to_string(),
        factor => format!("{} roots, e = {}", factor.degree(), factor.ramification),
    };
    let place = |(disc, factor): (&Polydisc<K>, &Factor<K>)| {
        if factor.degree() == 1 { Polydisc::point(field, disc.centre()) } else { disc.clone() }
    };
    let hull = Hull::new(&Vec::from_iter(discs.iter().zip(&found.factors).map(place)))?;
    let picture = draw_labelled(&hull, "roots", &|members| {
        (!members.is_empty()).then(|| Vec::from_iter(members.iter().map(label)).join("; "))
    });
    let picture = picture.title(format!("The roots of a polynomial over {}", typeset(field)));
    Ok(if found.complete { picture } else { picture.note("Some factors are not proved, and are left out.") })
}
