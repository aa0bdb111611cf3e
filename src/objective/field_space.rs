//! Expressions over a space of one's own.

use super::{Closure, ClosureNode, Expression, Node, Objective, Real, Value};
use crate::error::{Error, Result};
use crate::field::LocalField;
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};

/// A space of your own whose nodes stand for polydiscs over a local field. An [`Expression`] is then an objective on
/// it, with the bounds that prove a minimum.
///
/// Each node is evaluated from scratch, so this is slower than a search of [`Polydiscs`].
///
/// ```
/// use polydisc::{BranchAndBound, Expression, FieldSpace, Optimiser, Polydisc, PolydiscSpace, Qp};
///
/// /// The 3-adic integers whose first four digits are 0 or 2.
/// struct Cantor(Qp);
///
/// impl PolydiscSpace for Cantor {
///     /// A centre and its digits.
///     type Polydisc = (i64, u32);
///
///     fn start(&self) -> (i64, u32) { (0, 0) }
///     fn dimension(&self) -> usize { 1 }
///     fn child_count(&self, node: &(i64, u32), _: usize) -> u64 { if node.1 < 4 { 2 } else { 0 } }
///     fn child(&self, &(centre, digits): &(i64, u32), _: usize, number: u64) -> (i64, u32) {
///         (centre + 2 * number as i64 * 3i64.pow(digits), digits + 1)
///     }
/// }
///
/// impl FieldSpace for Cantor {
///     type Field = Qp;
///
///     fn polydisc(&self, node: &(i64, u32)) -> polydisc::Result<Polydisc> {
///         Polydisc::new(&self.0, [node.0], [i64::from(node.1)])
///     }
/// }
///
/// // In base 3, 17 is 122.
/// let (space, objective) = (Cantor(Qp::new(3)?), "|x - 17|".parse::<Expression>()?);
/// let outcome = BranchAndBound::new().minimise(&space, &objective)?;
/// assert!(outcome.is_optimal() && outcome.value.to_string() == "1/9");
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait FieldSpace: PolydiscSpace {
    /// The field of the polydiscs.
    type Field: LocalField;

    /// The polydisc that a node stands for. That of a child lies inside its parent's.
    ///
    /// # Errors
    /// As the space decides. An error stops the search.
    fn polydisc(&self, node: &Self::Polydisc) -> Result<Polydisc<Self::Field>>;
}

impl<S: FieldSpace> Objective<S> for Expression {
    type Error = Error;
    type Node<'a>
        = ClosureNode<'a, S, Error>
    where
        S: 'a;

    fn root<'a>(&'a self, space: &'a S) -> Result<Self::Node<'a>> {
        let bound = |node: &S::Polydisc| {
            let inside = Polydiscs::inside(space.polydisc(node).ok()?);
            // Local forms know which terms are settled, but only on a vertex.
            match inside.start() == inside.start {
                true => self.root(&inside).ok()?.bound(),
                false => Some(self.bounds(&inside.start).ok()?.0),
            }
        };
        let closure = Closure::checked(|node| self.value(&space.polydisc(node)?))
            .bound(move |node| bound(node).unwrap_or_else(|| Value::infinite(-1.0)));
        ClosureNode::root(if self.is_monotone() { closure.monotone() } else { closure }, space)
    }
}
