//! What a search for roots proves.

use std::fmt;

use crate::error::Result;
use crate::field::{LocalField, Padic, Qp};
use crate::space::{Disc, Polydisc};

/// A proved root. It prints as a fraction if it is known to be one, and else as its polydisc.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root<K: LocalField = Qp> {
    /// The polydisc of radius `p^-precision` around the root. It is wider only where inexact coefficients do
    /// not fix so many digits.
    pub polydisc: Polydisc<K>,
    /// The multiplicity, if it is known. In one variable it always is.
    pub multiplicity: Option<u32>,
    pub(crate) exact: Option<Vec<K::Element>>,
}

impl<K: LocalField> Root<K> {
    /// The coordinates, if the root is a rational point that has been verified exactly.
    pub fn exact(&self) -> Option<&[K::Element]> {
        self.exact.as_deref()
    }

    /// The smallest polydisc known to hold the root: the point itself if it is [`exact`](Self::exact).
    pub fn enclosure(&self) -> Polydisc<K> {
        match self.exact.clone() {
            Some(point) => Polydisc::point(self.polydisc.field(), point),
            None => self.polydisc.clone(),
        }
    }
}

impl Root {
    /// The coordinates as numbers, each with its `O(p^n)`, or exact if the root is [`exact`](Self::exact).
    ///
    /// ```
    /// use polydisc::{Qp, Solver};
    ///
    /// for root in Solver::new(&Qp::new(7)?).precision(3).roots(&["x^2 - 2".parse()?])? {
    ///     assert_eq!(root.to_padics()?[0].pow(2)?.to_string(), "2 + O(7^3)");
    /// }
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a coordinate is past the limit of precision.
    pub fn to_padics(&self) -> Result<Vec<Padic>> {
        let field = self.polydisc.field();
        let number = |disc: &Disc<Qp>| match disc.digits().to_rational() {
            Some(digits) => Padic::new(field, disc.centre(), digits.floor().to_i64().unwrap_or(i64::MAX)),
            None => Ok(Padic::exact(field, disc.centre())),
        };
        self.enclosure().discs().iter().map(number).collect()
    }
}

impl<K: LocalField> fmt::Display for Root<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.enclosure().fmt(f)
    }
}

/// The answer of [`Solver::roots`](crate::Solver::roots). It iterates over the proved roots, and
/// [`complete`](Self::complete) says whether those are all.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Roots<K: LocalField = Qp> {
    /// One entry for each distinct proved root, even if two agree to the precision asked.
    ///
    /// In one variable they come by rising multiplicity. Among equals, integral roots come first, by their
    /// digits from the lowest power of p up, and then the others, by the digits of their reciprocals. So the
    /// order does not depend on the precision.
    pub roots: Vec<Root<K>>,
    /// Whether it is proved that there are no other roots.
    pub complete: bool,
    /// Whether it is proved that there are infinitely many roots.
    pub infinite: bool,
    /// Regions that may hold further roots, because a budget ran out or the coefficients have too few digits.
    /// If a leading coefficient may be zero, roots of any size are possible, and no region is given for those.
    pub undecided: Vec<Polydisc<K>>,
    /// The polydiscs examined.
    pub evaluations: u64,
}

impl<K: LocalField> Roots<K> {
    /// The proved [`roots`](Self::roots).
    ///
    /// ```
    /// let found = polydisc::Solver::new(&polydisc::Qp::new(7)?).roots(&["x^3 - 1".parse()?])?;
    /// assert_eq!(found.iter().filter(|root| root.exact().is_none()).count(), 2);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    pub fn iter(&self) -> std::slice::Iter<'_, Root<K>> {
        self.roots.iter()
    }
}

impl<K: LocalField> IntoIterator for Roots<K> {
    type Item = Root<K>;
    type IntoIter = std::vec::IntoIter<Root<K>>;

    fn into_iter(self) -> Self::IntoIter {
        self.roots.into_iter()
    }
}

impl<'a, K: LocalField> IntoIterator for &'a Roots<K> {
    type Item = &'a Root<K>;
    type IntoIter = std::slice::Iter<'a, Root<K>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
