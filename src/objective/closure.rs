//! Closures as objectives.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::trend::{Trail, Trend};
use super::{Estimate, Expansion, Node, Objective, Split, Value};
use crate::error::Error;
use crate::parallel;
use crate::space::PolydiscSpace;

/// An expansion with more children than this evaluates a random sample of this size.
const MOST_CHILDREN: u64 = 512;

/// Siblings that take longer than this are worth handing to other threads.
const HAND_OFF: Duration = Duration::from_micros(200);

type Each<'f, P, T> = Arc<dyn Fn(&P) -> T + Send + Sync + 'f>;

/// An objective given by a function of a polydisc `P`, which may borrow data.
///
/// A plain closure that returns a float, an integer, a fraction or a [`Value`] is an [`Objective`] already. This
/// type adds failure, batches and bounds. A failure or a NaN stops the search with an error.
/// Slow closures run on several threads, with the same results as on one.
///
/// ```
/// use polydisc::{Closure, Doo, Optimiser, Polydisc, Polydiscs, Qp, Rational, StopReason};
///
/// let q3 = Qp::new(3)?;
/// let target = Polydisc::point(&q3, [Rational::ONE / 2]);
/// // The radius of the smallest disc around both, less the smallest that the precision allows.
/// let loss = |disc: &Polydisc| disc.join(&target).map(|join| 5.0 - join.digits()[0].to_f64());
/// let objective = Closure::fallible(loss).bound(|_| 0);
/// let outcome = Doo::new().minimise(&Polydiscs::unit(&q3, 1).precision(5), &objective)?;
/// assert_eq!(outcome.best.to_string(), "122 + O(3^5)");
/// assert_eq!(outcome.stop, StopReason::Optimal);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Closure<'f, P, E = Error> {
    function: Function<'f, P, E>,
    bound: Option<Each<'f, P, Value>>,
    monotone: bool,
}

/// The values of some polydiscs in order, at least as far as the first failure.
type Function<'f, P, E> = Arc<dyn Fn(&[P]) -> Vec<Result<Value, E>> + Send + Sync + 'f>;

/// Calls a function on one polydisc at a time, and on several threads if the last siblings took long.
fn one_by_one<'f, P: Sync, E: Send>(
    each: impl Fn(&P) -> Result<Value, E> + Send + Sync + 'f,
) -> Function<'f, P, E> {
    let slow = AtomicBool::new(false);
    Arc::new(move |polydiscs| {
        let (started, mut values) = (Instant::now(), Vec::with_capacity(polydiscs.len()));
        if slow.load(Ordering::Relaxed) {
            values = parallel::map(polydiscs, &each);
        }
        while values.len() < polydiscs.len() && !values.last().is_some_and(Result::is_err) {
            values.push(each(&polydiscs[values.len()]));
        }
        slow.store(started.elapsed() > HAND_OFF, Ordering::Relaxed);
        values
    })
}

/// Why a search over a fallible [`Closure`] failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClosureError<E> {
    /// The closure returned this error.
    #[error("{0}")]
    Own(E),
    /// The search refused its settings, or a value such as NaN.
    #[error(transparent)]
    Search(#[from] Error),
}

impl<'f, P: Sync> Closure<'f, P> {
    /// An objective that cannot fail.
    pub fn new<V: Into<Value>>(function: impl Fn(&P) -> V + Send + Sync + 'f) -> Self {
        Self::of(one_by_one(move |polydisc| Ok(function(polydisc).into())))
    }
}

impl<'f, P: Sync, E: Send> Closure<'f, P, ClosureError<E>> {
    /// An objective that can fail with an error of its own.
    pub fn fallible<V: Into<Value>>(function: impl Fn(&P) -> Result<V, E> + Send + Sync + 'f) -> Self {
        Self::of(one_by_one(move |polydisc| function(polydisc).map(V::into).map_err(ClosureError::Own)))
    }

    /// An objective that takes all the children of a polydisc at once, and returns a value for each.
    pub fn batch<V: Into<Value>>(function: impl Fn(&[P]) -> Result<Vec<V>, E> + Send + Sync + 'f) -> Self {
        Self::of(Arc::new(move |all| match function(all) {
            Ok(values) if values.len() == all.len() => {
                values.into_iter().map(|value| Ok(value.into())).collect()
            }
            Ok(values) => {
                let (expected, found) = (all.len(), values.len());
                vec![Err(Error::Dimension { what: "values from the batch", expected, found }.into())]
            }
            Err(error) => vec![Err(ClosureError::Own(error))],
        }))
    }
}

impl<'f, P, E> Closure<'f, P, E> {
    /// One whose errors are the search's own.
    pub(super) fn checked(function: impl Fn(&P) -> Result<Value, E> + Send + Sync + 'f) -> Self
    where
        P: Sync,
        E: Send,
    {
        Self::of(one_by_one(function))
    }

    fn of(function: Function<'f, P, E>) -> Self {
        Self { function, bound: None, monotone: false }
    }

    /// Supplies a lower bound on the objective over all the polydiscs inside a given one. The search trusts it,
    /// and without it nothing is ever called optimal.
    #[must_use]
    pub fn bound<V: Into<Value>>(self, bound: impl Fn(&P) -> V + Send + Sync + 'f) -> Self {
        Self { bound: Some(Arc::new(move |polydisc| bound(polydisc).into())), ..self }
    }

    /// Promises that shrinking a polydisc never raises the value. Without that, the minimum may keep a coordinate
    /// large, so a search with a [`bound`](Self::bound) has one more child to try, in which it shrinks no further.
    #[must_use]
    pub fn monotone(self) -> Self {
        Self { monotone: true, ..self }
    }
}

impl<P, E> Clone for Closure<'_, P, E> {
    fn clone(&self) -> Self {
        Self { function: self.function.clone(), bound: self.bound.clone(), monotone: self.monotone }
    }
}

impl<P, E> fmt::Debug for Closure<'_, P, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").field("monotone", &self.monotone).finish_non_exhaustive()
    }
}

impl<S: PolydiscSpace, E: From<Error> + Send> Objective<S> for Closure<'_, S::Polydisc, E> {
    type Error = E;
    type Node<'a>
        = ClosureNode<'a, S, E>
    where
        Self: 'a,
        S: 'a;

    fn root<'a>(&'a self, space: &'a S) -> Result<Self::Node<'a>, E> {
        ClosureNode::root(self.clone(), space)
    }
}

impl<S: PolydiscSpace, V: Into<Value>, F: Fn(&S::Polydisc) -> V + Sync> Objective<S> for F {
    type Error = Error;
    type Node<'a>
        = ClosureNode<'a, S, Error>
    where
        Self: 'a,
        S: 'a;

    fn root<'a>(&'a self, space: &'a S) -> Result<Self::Node<'a>, Error> {
        ClosureNode::root(Closure::new(move |polydisc| -> Value { self(polydisc).into() }), space)
    }
}

/// The [`Node`] of a closure: a polydisc and its value. Coordinates take turns to shrink.
pub struct ClosureNode<'a, S: PolydiscSpace, E> {
    space: &'a S,
    closure: Arc<Closure<'a, S::Polydisc, E>>,
    polydisc: S::Polydisc,
    value: Value,
    bound: Option<Value>,
    depth: u32,
    /// The coordinate whose turn is next.
    turn: usize,
    /// The coordinates that shrink no further.
    frozen: Vec<usize>,
    trail: Trail,
    trend: Trend,
}

impl<'a, S: PolydiscSpace, E: From<Error> + Send> ClosureNode<'a, S, E> {
    pub(super) fn root(closure: Closure<'a, S::Polydisc, E>, space: &'a S) -> Result<Self, E> {
        let (closure, polydisc, frozen) = (Arc::new(closure), space.start(), Vec::new());
        let (mut nodes, value) = (Vec::new(), 0.into());
        let (trail, trend) = (Trail::new(space.dimension()), Trend::unknown(&value));
        let unknown =
            Self { space, closure, polydisc, value, bound: None, depth: 0, turn: 0, frozen, trail, trend };
        unknown.evaluate(vec![space.start()], (0, 0), &mut nodes)?;
        Ok(nodes.swap_remove(0))
    }

    fn evaluate(
        &self,
        polydiscs: Vec<S::Polydisc>,
        (depth, turn): (u32, usize),
        nodes: &mut Vec<Self>,
    ) -> Result<(), E> {
        let points: Option<Vec<_>> = polydiscs.iter().map(|node| self.space.representative(node)).collect();
        let values = (self.closure.function)(points.as_ref().unwrap_or(&polydiscs));
        for (polydisc, value) in polydiscs.into_iter().zip(values) {
            let (value, bound) = (value?, self.closure.bound.as_ref().map(|bound| bound(&polydisc)));
            if !value.estimate().is_informative() || bound.iter().any(|bound| bound.to_f64().is_nan()) {
                return Err(Error::Undefined("an objective that returns NaN".into()).into());
            }
            if let Some(bound) = bound.as_ref().filter(|&bound| *bound > value) {
                return Err(Error::Invalid(format!("the bound {bound} is above the value {value}")).into());
            }
            let (closure, frozen) = (self.closure.clone(), self.frozen.clone());
            let (space, trail, trend) = (self.space, self.trail.clone(), Trend::unknown(&value));
            nodes.push(Self { space, closure, polydisc, value, bound, depth, turn, frozen, trail, trend });
        }
        Ok(())
    }

    fn child_count(&self, coordinate: usize) -> u64 {
        if self.frozen.contains(&coordinate) { 0 } else { self.space.child_count(&self.polydisc, coordinate) }
    }
}

impl<S: PolydiscSpace, E: From<Error> + Send> Node for ClosureNode<'_, S, E> {
    type Polydisc = S::Polydisc;
    type Error = E;

    fn polydisc(&self) -> S::Polydisc {
        self.space.representative(&self.polydisc).unwrap_or_else(|| self.polydisc.clone())
    }

    fn value(&self) -> Value {
        self.value.clone()
    }

    fn bound(&self) -> Option<Value> {
        self.bound.clone()
    }

    fn bound_to_precision(&self) -> Option<Value> {
        let is_smallest = (0..self.space.dimension()).all(|i| self.child_count(i) == 0);
        self.bound.as_ref().map(|bound| if is_smallest { &self.value } else { bound }).cloned()
    }

    fn outlook(&self) -> Option<Estimate> {
        self.bound.is_none().then_some(self.trend.outlook)
    }

    fn depth(&self) -> u32 {
        self.depth
    }

    fn expand(&self, split: &mut Split, children: &mut Vec<Self>) -> Result<Expansion, E> {
        let (space, n) = (self.space, self.space.dimension());
        let count = |i: &usize| self.child_count(*i);
        let mut coordinates: SmallVec<_> =
            (0..n).map(|i| (i + self.turn) % n).filter(|i| count(i) > 0).collect();
        let round = coordinates.clone();
        let choices = split.pick(&mut coordinates);
        let Some(&last) = coordinates.last() else { return Ok(Expansion { complete: false, choices }) };

        let total = coordinates.iter().map(count).fold(1, u64::saturating_mul);
        let wanted = total.min(MOST_CHILDREN).min(split.limit as u64);
        let polydiscs = (0..wanted).map(|mut number| {
            let mut shrink = |polydisc: &S::Polydisc, i: &usize| {
                if total > MOST_CHILDREN {
                    return space.random_child(polydisc, *i, &mut split.rng);
                }
                let digit = number % count(i);
                number /= count(i);
                space.child(polydisc, *i, digit)
            };
            let first = shrink(&self.polydisc, &coordinates[0]);
            coordinates[1..].iter().fold(first, |polydisc, i| shrink(&polydisc, i))
        });
        let before = children.len();
        self.evaluate(polydiscs.collect(), (self.depth + 1, last + 1), children)?;
        if self.bound.is_none() {
            let mut values = children[before..].iter().map(|child| &child.value);
            let trail = self.trail.extended(&coordinates, self.depth, &self.value, self.trend, &mut values);
            let trend = trail.trends(&round, count(&last));
            for child in &mut children[before..] {
                (child.trail, child.trend) = (trail.clone(), trend(&child.value));
            }
        }
        let (Closure { monotone, bound, .. }, is_listed) = (&*self.closure, wanted == total);
        let can_prove = is_listed && bound.is_some() && coordinates.len() == 1 && !space.has_edges();
        // With every other coordinate frozen, the frozen child would be just this polydisc again.
        let freezes = can_prove && !monotone && wanted < split.limit as u64 && self.frozen.len() + 1 < n;
        if freezes {
            let frozen = [&self.frozen[..], &[last]].concat();
            children.push(Self { frozen, depth: self.depth + 1, turn: last + 1, ..self.clone() });
        }
        Ok(Expansion {
            complete: is_listed && *monotone || freezes || can_prove && self.frozen.len() + 1 == n,
            choices,
        })
    }

    fn key(&self) -> Option<u64> {
        Some(
            std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default()
                .hash_one((&self.polydisc, &self.frozen)),
        )
    }

    fn heap_size(&self, count: usize) -> usize {
        count * (self.space.heap_size(&self.polydisc) + size_of::<usize>() * self.space.dimension())
    }
}

impl<S: PolydiscSpace, E> Clone for ClosureNode<'_, S, E> {
    fn clone(&self) -> Self {
        let (value, bound, frozen) = (self.value.clone(), self.bound.clone(), self.frozen.clone());
        let (closure, polydisc, trail) = (self.closure.clone(), self.polydisc.clone(), self.trail.clone());
        Self { closure, polydisc, value, bound, frozen, trail, ..*self }
    }
}

impl<S: PolydiscSpace, E> fmt::Debug for ClosureNode<'_, S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClosureNode")
            .field("value", &self.value)
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}
