//! The directions in which one can leave a polydisc.

use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};
use crate::space::{Disc, Polydisc};

/// How one coordinate moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Heading<K: LocalField = Qp> {
    /// It keeps its radius.
    Stay,
    /// It grows.
    Up,
    /// It shrinks towards the child with this centre.
    Down(K::Element),
}

/// A tangent direction: a polydisc, with a [`Heading`] for each coordinate. Those that move go equally fast.
///
/// ```
/// use polydisc::{Heading, Polydisc, Qp};
///
/// let q3 = Qp::new(3)?;
/// let unit = Polydisc::unit(&q3, 1);
/// assert_eq!(unit.directions(0)?.count(), 4);
/// assert_eq!(unit.direction_to(&Polydisc::point(&q3, [17]))?.headings(), [Heading::Down(2.into())]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Direction<K: LocalField = Qp> {
    pub(crate) base: Polydisc<K>,
    pub(crate) headings: Vec<Heading<K>>,
}

impl<K: LocalField> Direction<K> {
    /// The polydisc that it leaves.
    pub fn base(&self) -> &Polydisc<K> {
        &self.base
    }

    /// How each coordinate moves.
    pub fn headings(&self) -> &[Heading<K>] {
        &self.headings
    }

    /// The direction in which only one coordinate moves.
    pub(crate) fn along(base: &Polydisc<K>, coordinate: usize, heading: Heading<K>) -> Self {
        let mut headings = vec![Heading::Stay; base.dimension()];
        headings[coordinate] = heading;
        Self { base: base.clone(), headings }
    }

    /// A centre of the base that stays a centre for a while in this direction.
    pub(crate) fn centre(&self) -> Vec<K::Element> {
        let centre = |(disc, heading): (&Disc<K>, &Heading<K>)| {
            if let Heading::Down(child) = heading { child.clone() } else { disc.centre().clone() }
        };
        self.base.discs().iter().zip(&self.headings).map(centre).collect()
    }
}

impl<K: LocalField> Polydisc<K> {
    /// The directions in which one coordinate can move: up, and then down to each child.
    ///
    /// # Errors
    /// If there is no such coordinate.
    pub fn directions(&self, coordinate: usize) -> Result<impl Iterator<Item = Direction<K>> + use<K>> {
        let down = self
            .children(&[coordinate])?
            .map(move |child| Heading::Down(child.discs()[coordinate].centre().clone()));
        let base = self.clone();
        Ok(std::iter::once(Heading::Up)
            .chain(down)
            .map(move |heading| Direction::along(&base, coordinate, heading)))
    }

    /// The direction in which each coordinate sets out for that of `target`.
    ///
    /// # Errors
    /// If the two differ in field or dimension, or are equal.
    pub fn direction_to(&self, target: &Self) -> Result<Direction<K>> {
        let (field, join) = (self.field(), self.join(target)?);
        if self == target {
            return Err(Error::Undefined("the direction from a polydisc to itself".into()));
        }
        let heading = |((from, to), join): ((&Disc<K>, &Disc<K>), &Disc<K>)| match from.order(field) {
            _ if from == to => Heading::Stay,
            Some(order) if join == from => {
                Heading::Down(field.truncate(to.centre(), order + i64::from(from.is_vertex(field))))
            }
            _ => Heading::Up,
        };
        Ok(Direction {
            base: self.clone(),
            headings: self.discs().iter().zip(target.discs()).zip(join.discs()).map(heading).collect(),
        })
    }
}
