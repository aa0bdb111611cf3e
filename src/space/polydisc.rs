//! Products of discs.

use std::fmt;

use smallvec::SmallVec;

use super::Disc;
use crate::arith::{Natural, Ring};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp, Valuation};

/// A product of closed discs `B(aᵢ, p^-dᵢ)`, one for each coordinate.
///
/// The *digits* `dᵢ` are an integer at a vertex of the tree of discs, any real inside an edge, infinite at a
/// point, and negative outside Z_p. Every point of a disc is a centre, so a polydisc keeps a canonical one,
/// and equal polydiscs compare and hash alike.
///
/// ```
/// use polydisc::{Polydisc, Qp};
///
/// let q2 = Qp::new(2)?;
/// let disc = Polydisc::new(&q2, [9], [2])?;
/// assert_eq!(disc, Polydisc::new(&q2, [1], [2])?);
/// assert_eq!(disc.to_string(), "1 + O(2^2)");
/// assert!(disc.children(&[0])?.all(|child| disc.contains(&child)));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Polydisc<K: LocalField = Qp> {
    field: K,
    discs: SmallVec<[Disc<K>; 1]>,
}

impl<K: LocalField> Polydisc<K> {
    /// The polydisc whose coordinate `i` has centre `centre[i]` and radius `p^-digits[i]`.
    ///
    /// # Errors
    /// If the lists differ in length, or digits are past the limit of precision.
    pub fn new(
        field: &K,
        centre: impl IntoIterator<Item = impl Into<K::Element>>,
        digits: impl IntoIterator<Item = impl Into<Valuation>>,
    ) -> Result<Self> {
        let centre: Vec<K::Element> = centre.into_iter().map(Into::into).collect();
        let digits: Vec<Valuation> = digits.into_iter().map(Into::into).collect();
        if centre.len() != digits.len() {
            let what = "coordinates in the centre, one for each radius";
            return Err(Error::Dimension { what, expected: digits.len(), found: centre.len() });
        }
        let discs = centre.iter().zip(digits).map(|(a, d)| Disc::new(field, a, d)).collect::<Result<_>>()?;
        Ok(Self { field: field.clone(), discs })
    }

    /// A single point: the polydisc of radius zero.
    pub fn point(field: &K, centre: impl IntoIterator<Item = impl Into<K::Element>>) -> Self {
        Self::of(field, centre.into_iter().map(|a| Disc::canonical(field, &a.into(), Valuation::INFINITE)))
    }

    /// The unit polydisc, which is `Z_p^dimension` over Q_p.
    pub fn unit(field: &K, dimension: usize) -> Self {
        Self::of(field, (0..dimension).map(|_| Disc::canonical(field, &field.exact().zero(), 0.into())))
    }

    pub(crate) fn of(field: &K, discs: impl IntoIterator<Item = Disc<K>>) -> Self {
        Self { field: field.clone(), discs: discs.into_iter().collect() }
    }

    /// The field that the centre lies in.
    #[inline]
    pub fn field(&self) -> &K {
        &self.field
    }

    /// The number of coordinates.
    #[inline]
    pub fn dimension(&self) -> usize {
        self.discs.len()
    }

    /// The disc of each coordinate.
    #[inline]
    pub fn discs(&self) -> &[Disc<K>] {
        &self.discs
    }

    /// The canonical centre.
    pub fn centre(&self) -> Vec<K::Element> {
        self.discs.iter().map(|disc| disc.centre().clone()).collect()
    }

    /// The `dᵢ` in each radius `p^-dᵢ`.
    pub fn digits(&self) -> Vec<Valuation> {
        self.discs.iter().map(|disc| disc.digits().clone()).collect()
    }

    /// Whether `other` lies inside this polydisc. One of another field or dimension does not.
    pub fn contains(&self, other: &Self) -> bool {
        let inside = |(a, b): (&Disc<K>, _)| a.join_digits(&self.field, b) == *a.digits();
        self.check_beside(other).is_ok() && self.discs.iter().zip(other.discs()).all(inside)
    }

    /// The smallest polydisc that contains both.
    ///
    /// # Errors
    /// If they differ in field or dimension.
    pub fn join(&self, other: &Self) -> Result<Self> {
        self.check_beside(other)?;
        let joined = self
            .discs
            .iter()
            .zip(other.discs())
            .map(|(a, b)| Disc::canonical(&self.field, a.centre(), a.join_digits(&self.field, b)));
        Ok(Self::of(&self.field, joined))
    }

    /// The polydisc with one coordinate grown to the nearest vertex above it. There is none if that coordinate
    /// is a point or does not exist.
    pub fn parent(&self, coordinate: usize) -> Option<Self> {
        Some(self.with_disc(coordinate, self.discs.get(coordinate)?.parent(&self.field)?))
    }

    /// The polydiscs with each of `coordinates` shrunk to a nearest vertex below it, made one at a time.
    ///
    /// A coordinate at a vertex has one child for each residue. Inside an edge it has one, and a point none.
    ///
    /// # Errors
    /// If a coordinate is repeated or does not exist.
    pub fn children(&self, coordinates: &[usize]) -> Result<impl Iterator<Item = Self> + use<K>> {
        let mut counts = Vec::<(usize, Natural)>::new();
        for &i in coordinates {
            if i >= self.dimension() || counts.iter().any(|seen| seen.0 == i) {
                let n = self.dimension();
                return Err(Error::Invalid(format!(
                    "coordinates must be distinct and below {n}: {coordinates:?}"
                )));
            }
            counts.push((i, self.discs[i].child_count(&self.field)));
        }
        let total: Natural = counts.iter().map(|(_, count)| count).product();
        let numbers = std::iter::successors(Some(Natural::ZERO), |number| Some(number + 1u8));
        let parent = self.clone();
        Ok(numbers.take_while(move |number| *number < total).filter_map(move |mut number| {
            counts.iter().rev().try_fold(parent.clone(), |disc, (i, count)| {
                let child = disc.child(*i, &(&number % count));
                number /= count;
                child
            })
        }))
    }

    pub(crate) fn child(&self, coordinate: usize, number: &Natural) -> Option<Self> {
        Some(self.with_disc(coordinate, self.discs[coordinate].child(&self.field, number)?))
    }

    pub(crate) fn with_disc(&self, coordinate: usize, disc: Disc<K>) -> Self {
        let mut changed = self.clone();
        changed.discs[coordinate] = disc;
        changed
    }

    /// Fails unless this is a polydisc of `field` with `dimension` coordinates.
    #[inline]
    pub(crate) fn check_in(&self, field: &K, dimension: usize) -> Result<()> {
        if self.field != *field {
            return Err(Error::MixedFields(field.to_string(), self.field.to_string()));
        }
        if self.dimension() != dimension {
            let what = "coordinates in the polydisc";
            return Err(Error::Dimension { what, expected: dimension, found: self.dimension() });
        }
        Ok(())
    }

    fn check_beside(&self, other: &Self) -> Result<()> {
        other.check_in(&self.field, self.dimension())
    }
}

/// Each coordinate as `centre + O(p^digits)`, or as its centre if it is a point.
impl<K: LocalField> fmt::Display for Polydisc<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |disc: &Disc<K>| {
            let (centre, digits, base) = (disc.centre(), disc.digits(), self.field.base_symbol());
            let big_o = match digits.to_i64() {
                Some(_) => format!("O({base}^{digits})"),
                None if digits.is_infinite() => return centre.to_string(),
                None => format!("O({base}^({digits}))"),
            };
            if self.field.exact().is_zero(centre) { big_o } else { format!("{centre} + {big_o}") }
        };
        match self.discs() {
            [disc] => f.pad(&show(disc)),
            discs => f.pad(&format!("({})", discs.iter().map(show).collect::<Vec<_>>().join(", "))),
        }
    }
}

impl<K: LocalField> fmt::Debug for Polydisc<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
