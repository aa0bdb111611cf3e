//! One coordinate of a polydisc.

use crate::arith::{Natural, Ring};
use crate::error::Result;
use crate::field::{LocalField, Valuation};

/// One coordinate of a [`Polydisc`](crate::Polydisc): the points within `p^-digits` of a centre.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Disc<K: LocalField> {
    centre: K::Element,
    digits: Valuation,
}

impl<K: LocalField> Disc<K> {
    /// The canonical centre: the point of the disc that has no digits past those the disc fixes.
    #[inline]
    pub fn centre(&self) -> &K::Element {
        &self.centre
    }

    /// The `d` in the radius `p^-d`.
    #[inline]
    pub fn digits(&self) -> &Valuation {
        &self.digits
    }

    pub(crate) fn new(field: &K, centre: &K::Element, digits: Valuation) -> Result<Self> {
        if !digits.is_infinite() {
            field.check_digits(digits.to_f64())?;
        }
        Ok(Self::canonical(field, centre, digits))
    }

    /// As `new`, for digits that are known to be within the limit.
    pub(crate) fn canonical(field: &K, centre: &K::Element, digits: Valuation) -> Self {
        let order = digits.steps(field.ramification());
        Self { centre: order.map_or_else(|| centre.clone(), |order| field.truncate(centre, order)), digits }
    }

    /// The order of the largest vertex inside this disc, or `None` for a point.
    pub(crate) fn order(&self, field: &K) -> Option<i64> {
        self.digits.steps(field.ramification())
    }

    /// Whether the radius is the absolute value of a nonzero element.
    pub(crate) fn is_vertex(&self, field: &K) -> bool {
        self.order(field).is_some_and(|order| field.valuation_of_order(order) == self.digits)
    }

    pub(crate) fn join_digits(&self, field: &K, other: &Self) -> Valuation {
        let apart = field.valuation(&field.exact().sub(&self.centre, &other.centre));
        apart.min((&self.digits).min(&other.digits).clone())
    }

    /// The nearest vertex strictly above.
    pub(crate) fn parent(&self, field: &K) -> Option<Self> {
        Some(Self::canonical(field, &self.centre, field.valuation_of_order(self.order(field)? - 1)))
    }

    /// The number of nearest vertices strictly below: one inside an edge, and none for a point.
    pub(crate) fn child_count(&self, field: &K) -> Natural {
        if self.is_vertex(field) { field.residue_count() } else { (!self.digits.is_infinite()).into() }
    }

    /// The child with this number, for `number < child_count`.
    pub(crate) fn child(&self, field: &K, number: &Natural) -> Option<Self> {
        let order = self.order(field)?;
        let centre = field.exact().add(&self.centre, &field.shift(&field.digit(number), order));
        let order = order + i64::from(self.is_vertex(field));
        Some(Self { centre: field.carried(centre, order), digits: field.valuation_of_order(order) })
    }

    /// The disc around a centre that is canonical already.
    pub(crate) fn truncated(centre: K::Element, digits: Valuation) -> Self {
        Self { centre, digits }
    }
}
