//! The tree that a search walks.

use std::hash::Hash;

use super::{Disc, Polydisc};
use crate::arith::{Natural, Random, random_below};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp};

/// The geometry of a search: a start, and how each coordinate of a polydisc splits. It knows no objective.
///
/// Searches rely on the children along a coordinate being distinct and covering their parent's points, and on
/// every chain of children coming to an end. [`Polydiscs`] is the space over a local field.
///
/// ```
/// use polydisc::{PolydiscSpace, Polydiscs, Qp};
///
/// let space = Polydiscs::unit(&Qp::new(3)?, 2).precision(1);
/// let child = space.child(&space.start(), 0, 2);
/// assert_eq!(child.to_string(), "(2 + O(3^1), O(3^0))");
/// assert_eq!((space.child_count(&child, 0), space.child_count(&child, 1)), (0, 3));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait PolydiscSpace: Sync {
    /// A node of the tree.
    type Polydisc: Clone + Eq + Hash + Send + Sync;

    /// The polydisc that contains all the others.
    fn start(&self) -> Self::Polydisc;

    /// The number of coordinates.
    fn dimension(&self) -> usize;

    /// The number of children along a coordinate: 0 if it shrinks no further, and at most `u64::MAX`.
    fn child_count(&self, polydisc: &Self::Polydisc, coordinate: usize) -> u64;

    /// The child along a coordinate with this number, which is below [`child_count`](Self::child_count).
    fn child(&self, polydisc: &Self::Polydisc, coordinate: usize, number: u64) -> Self::Polydisc;

    /// A uniformly random child along a coordinate that has some.
    fn random_child(&self, polydisc: &Self::Polydisc, coordinate: usize, rng: &mut Random) -> Self::Polydisc {
        let number = rand::RngExt::random_range(rng, 0..self.child_count(polydisc, coordinate));
        self.child(polydisc, coordinate, number)
    }

    /// What a closure is evaluated on in place of a node, if that is not the node itself. It lies inside the node.
    fn representative(&self, _polydisc: &Self::Polydisc) -> Option<Self::Polydisc> {
        None
    }

    /// Whether there are polydiscs between a parent and its children, which no child's bound covers.
    fn has_edges(&self) -> bool {
        false
    }

    /// Reports settings that make no sense. A search calls this before anything else.
    ///
    /// # Errors
    /// As the space decides.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Roughly the bytes that a polydisc holds on the heap, which count against a memory budget.
    fn heap_size(&self, _polydisc: &Self::Polydisc) -> usize {
        0
    }
}

/// The polydiscs inside a start, with radii down to `p^-precision`.
///
/// ```
/// use polydisc::{Polydisc, Polydiscs, Qp};
///
/// let q2 = Qp::new(2)?;
/// let integers = Polydiscs::unit(&q2, 1).precision(30);
/// let sixteenths = Polydiscs::inside(Polydisc::new(&q2, [0], [-4])?);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polydiscs<K: LocalField = Qp> {
    pub(crate) start: Polydisc<K>,
    pub(crate) precision: i64,
    pub(crate) real_radii: bool,
    pub(crate) points: bool,
}

impl<K: LocalField> Polydiscs<K> {
    /// The polydiscs inside the unit polydisc, to a precision of 20.
    pub fn unit(field: &K, dimension: usize) -> Self {
        Self::inside(Polydisc::unit(field, dimension))
    }

    /// The polydiscs inside `start`, to a precision of 20.
    pub fn inside(start: Polydisc<K>) -> Self {
        Self { start, precision: 20, real_radii: false, points: false }
    }

    /// Sets the absolute precision, which is at least 1: radii go down to `p^-digits`.
    #[must_use]
    pub fn precision(self, digits: i64) -> Self {
        Self { precision: digits, ..self }
    }

    /// Takes in the polydiscs inside the edges of the tree, whose radii are any reals. A minimum may lie there unless
    /// the objective rises with every norm. Values there are floats.
    #[must_use]
    pub fn real_radii(self) -> Self {
        Self { real_radii: true, points: false, ..self }
    }

    /// Keeps to the points of the start, such as those of `Z_p^n`. A norm on a polydisc is a supremum over C_p, which
    /// they need not attain.
    ///
    /// ```
    /// use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp};
    ///
    /// let (space, objective) = (Polydiscs::unit(&Qp::new(2)?, 1), "-|x^2 + x|".parse::<Expression>()?);
    /// assert_eq!(BranchAndBound::new().minimise(&space, &objective)?.value.to_string(), "-1");
    /// assert_eq!(BranchAndBound::new().minimise(&space.points(), &objective)?.value.to_string(), "-1/2");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    #[must_use]
    pub fn points(self) -> Self {
        Self { points: true, real_radii: false, ..self }
    }

    /// The smallest polydisc of the space around one that is inside the start, and may lie past the precision.
    pub(crate) fn coarsened(&self, polydisc: &Polydisc<K>) -> Polydisc<K> {
        let field = self.start.field();
        let coarse = |(disc, start): (&Disc<K>, &Disc<K>)| {
            let finest = start.digits().clone().max(self.precision.into());
            Disc::canonical(field, disc.centre(), disc.digits().clone().min(finest))
        };
        Polydisc::of(field, polydisc.discs().iter().zip(self.start().discs()).map(coarse))
    }

    /// The order of the smallest discs.
    pub(crate) fn finest_order(&self) -> i64 {
        self.precision.saturating_mul(self.start.field().ramification().into())
    }
}

impl<K: LocalField> PolydiscSpace for Polydiscs<K> {
    type Polydisc = Polydisc<K>;

    /// The largest polydisc of the start whose radii are all rational or zero.
    fn start(&self) -> Polydisc<K> {
        let field = self.start.field();
        let vertex = |disc: &Disc<K>| disc.child(field, &Natural::ZERO).filter(|_| !disc.is_vertex(field));
        Polydisc::of(
            field,
            self.start.discs().iter().map(|disc| vertex(disc).unwrap_or_else(|| disc.clone())),
        )
    }

    fn dimension(&self) -> usize {
        self.start.dimension()
    }

    fn child_count(&self, polydisc: &Polydisc<K>, coordinate: usize) -> u64 {
        let disc = &polydisc.discs()[coordinate];
        if *disc.digits() >= self.precision.into() {
            return 0;
        }
        disc.child_count(polydisc.field()).try_into().unwrap_or(u64::MAX)
    }

    fn child(&self, polydisc: &Polydisc<K>, coordinate: usize, number: u64) -> Polydisc<K> {
        polydisc.child(coordinate, &number.into()).unwrap_or_else(|| polydisc.clone())
    }

    fn random_child(&self, polydisc: &Polydisc<K>, coordinate: usize, rng: &mut Random) -> Polydisc<K> {
        let count = polydisc.discs()[coordinate].child_count(polydisc.field()).max(1u8.into());
        polydisc.child(coordinate, &random_below(&count, rng)).unwrap_or_else(|| polydisc.clone())
    }

    fn representative(&self, polydisc: &Polydisc<K>) -> Option<Polydisc<K>> {
        self.points.then(|| Polydisc::point(polydisc.field(), polydisc.centre()))
    }

    fn has_edges(&self) -> bool {
        self.real_radii
    }

    fn validate(&self) -> Result<()> {
        if self.precision < 1 {
            return Err(Error::Setting(format!("the precision must be at least 1, not {}", self.precision)));
        }
        self.start.field().check_digits(self.precision as f64)
    }

    fn heap_size(&self, polydisc: &Polydisc<K>) -> usize {
        let digits: f64 =
            polydisc.discs().iter().map(|d| d.digits().to_f64().clamp(0.0, self.precision as f64)).sum();
        size_of_val(polydisc.discs()) + (digits * polydisc.field().prime().log2() / 8.0) as usize
    }
}
