//! The Newton polygon of a polynomial.

use crate::algebra::Dense;
use crate::arith::{Rational, Truncated};
use crate::error::{Error, Result};
use crate::factor::polygon::{Slope, corners};
use crate::factor::stated;
use crate::field::{LocalField, Qp, Valuation};
use crate::polynomial::Polynomial;

/// The lower convex hull of the points `(k, v(aₖ))` of `Σ aₖ·T^k`. A side of slope `-λ` stands for as many roots of
/// valuation λ, in an algebraic closure, as it is wide.
///
/// ```
/// use polydisc::{NewtonPolygon, Qp};
///
/// let polygon = NewtonPolygon::new(&Qp::new(2)?, &"x^4 + 6x^2 + 16".parse()?)?;
/// let sides: Vec<_> = polygon.sides.iter().map(|side| format!("{} × {}", side.width(), side.slope)).collect();
/// assert_eq!(sides, ["2 × -3/2", "2 × -1/2"]);
/// assert_eq!(polygon.sides[0].residual, [1.into(), 1.into()]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewtonPolygon<K: LocalField = Qp> {
    /// The exponent and valuation of each term that is known not to vanish.
    pub points: Vec<(usize, Valuation)>,
    /// From left to right, so by rising slope.
    pub sides: Vec<NewtonSide<K>>,
}

/// One side of a [`NewtonPolygon`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewtonSide<K: LocalField = Qp> {
    /// The corner on the left.
    pub from: (usize, Valuation),
    /// The corner on the right.
    pub to: (usize, Valuation),
    /// Minus the valuation of its roots.
    pub slope: Rational,
    /// The residual polynomial, from its constant term up: at each lattice point of the side, the first digit of the
    /// coefficient there, or zero if that lies above.
    pub residual: Vec<K::Element>,
}

impl<K: LocalField> NewtonSide<K> {
    /// The number of its roots.
    pub fn width(&self) -> usize {
        self.to.0 - self.from.0
    }
}

impl<K: LocalField> NewtonPolygon<K> {
    /// The polygon of a polynomial in one variable.
    ///
    /// # Errors
    /// If the polynomial is zero or has several variables, or an unknown digit could change a side or its residual polynomial.
    pub fn new(field: &K, polynomial: &Polynomial) -> Result<Self> {
        let (f, errors) = stated(field, polynomial)?;
        let polygon = Self::of(field, &f);
        let is_above = |&(k, order): &(usize, i64)| {
            let height = Rational::from(order) / i64::from(field.ramification());
            let is_over = |(at, v): &(usize, Valuation), slope: &Rational| {
                v.to_rational().is_some_and(|v| height > v + slope.clone() * (k - at) as i64)
            };
            polygon
                .points
                .iter()
                .any(|point| point.0 == k && polygon.sides.is_empty() && is_over(point, &Rational::ZERO))
                || polygon
                    .sides
                    .iter()
                    .any(|side| (side.from.0..=side.to.0).contains(&k) && is_over(&side.from, &side.slope))
        };
        if !errors.iter().all(is_above) {
            return Err(Error::Imprecise("the Newton polygon".into()));
        }
        if f.is_zero() { Err(Error::Undefined("the Newton polygon of zero".into())) } else { Ok(polygon) }
    }

    pub(super) fn of(field: &K, f: &Dense<K::Element>) -> Self {
        let (f, ring) = (f.coefficients(), field.wide(1));
        let points: Vec<_> = f.iter().enumerate().filter_map(|(k, c)| Some((k, field.order(c)?))).collect();
        let placed = |(k, order)| (k, field.valuation_of_order(order));
        let side = |ends: &[(usize, i64)]| {
            let Slope { rise, run } = Slope::between(ends[0], ends[1]);
            let digit =
                |(c, step): (_, i64)| ring.lift(&ring.integral(&field.shift(c, step * rise - ends[0].1)));
            NewtonSide {
                from: placed(ends[0]),
                to: placed(ends[1]),
                slope: Rational::from(-rise) / (run * i64::from(field.ramification())),
                residual: f[ends[0].0..=ends[1].0].iter().step_by(run as usize).zip(0..).map(digit).collect(),
            }
        };
        Self {
            sides: corners(points.iter().copied()).windows(2).map(side).collect(),
            points: points.into_iter().map(placed).collect(),
        }
    }
}
