//! Closures as objectives.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Expansion, Node, Objective, Split, Value};
use crate::error::Error;
use crate::space::PolydiscSpace;

/// An expansion with more children than this evaluates a random sample of this size.
const MOST_CHILDREN: u64 = 512;

/// Siblings that take longer than this are worth handing to other threads.
const HAND_OFF: Duration = Duration::from_micros(200);

type Each<'f, P, T> = Arc<dyn Fn(&P) -> T + Send + Sync + 'f>;
type Batch<'f, P, E> = Arc<dyn Fn(&[P]) -> Result<Vec<Value>, E> + Send + Sync + 'f>;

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

enum Function<'f, P, E> {
    Each(Each<'f, P, Result<Value, E>>),
    Batch(Batch<'f, P, E>),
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

impl<'f, P> Closure<'f, P> {
    /// An objective that cannot fail.
    pub fn new<V: Into<Value>>(function: impl Fn(&P) -> V + Send + Sync + 'f) -> Self {
        Self::of(Function::Each(Arc::new(move |polydisc| Ok(function(polydisc).into()))))
    }
}

impl<'f, P, E> Closure<'f, P, ClosureError<E>> {
    /// An objective that can fail with an error of its own.
    pub fn fallible<V: Into<Value>>(function: impl Fn(&P) -> Result<V, E> + Send + Sync + 'f) -> Self {
        let each = move |polydisc: &P| function(polydisc).map(V::into).map_err(ClosureError::Own);
        Self::of(Function::Each(Arc::new(each)))
    }

    /// An objective that takes all the children of a polydisc at once, and returns a value for each.
    pub fn batch<V: Into<Value>>(function: impl Fn(&[P]) -> Result<Vec<V>, E> + Send + Sync + 'f) -> Self {
        let batch =
            move |all: &[P]| Ok(function(all).map_err(ClosureError::Own)?.into_iter().map(V::into).collect());
        Self::of(Function::Batch(Arc::new(batch)))
    }
}

impl<'f, P, E> Closure<'f, P, E> {
    fn of(function: Function<'f, P, E>) -> Self {
        Self { function, bound: None, monotone: false }
    }

    /// Supplies a lower bound on the objective over all the polydiscs inside a given one. The search trusts it,
    /// and without it nothing is ever called optimal.
    #[must_use]
    pub fn bound<V: Into<Value>>(self, bound: impl Fn(&P) -> V + Send + Sync + 'f) -> Self {
        Self { bound: Some(Arc::new(move |polydisc| bound(polydisc).into())), ..self }
    }

    /// Promises that shrinking a polydisc never raises the value. In more than one dimension, only then do the
    /// bounds of the children replace their parent's: otherwise the minimum may keep the split coordinate large.
    #[must_use]
    pub fn monotone(self) -> Self {
        Self { monotone: true, ..self }
    }
}

impl<P, E> Clone for Closure<'_, P, E> {
    fn clone(&self) -> Self {
        let function = match &self.function {
            Function::Each(each) => Function::Each(each.clone()),
            Function::Batch(batch) => Function::Batch(batch.clone()),
        };
        Self { function, bound: self.bound.clone(), monotone: self.monotone }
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
    shared: Arc<Shared<'a, S, E>>,
    polydisc: S::Polydisc,
    value: Value,
    bound: Option<Value>,
    depth: u32,
    /// The coordinate whose turn is next.
    turn: usize,
}

struct Shared<'a, S: PolydiscSpace, E> {
    space: &'a S,
    closure: Closure<'a, S::Polydisc, E>,
    /// Whether the last siblings took long. It decides only which threads do the work.
    slow: AtomicBool,
}

impl<'a, S: PolydiscSpace, E: From<Error> + Send> ClosureNode<'a, S, E> {
    fn root(closure: Closure<'a, S::Polydisc, E>, space: &'a S) -> Result<Self, E> {
        let (shared, mut nodes) = (Arc::new(Shared { space, closure, slow: false.into() }), Vec::new());
        Self::evaluate(&shared, vec![space.start()], (0, 0), &mut nodes)?;
        Ok(nodes.swap_remove(0))
    }

    fn evaluate(
        shared: &Arc<Shared<'a, S, E>>,
        polydiscs: Vec<S::Polydisc>,
        (depth, turn): (u32, usize),
        nodes: &mut Vec<Self>,
    ) -> Result<(), E> {
        let values = shared.values(&polydiscs)?;
        for (polydisc, value) in polydiscs.into_iter().zip(values) {
            let (value, bound) = (value?, shared.closure.bound.as_ref().map(|bound| bound(&polydisc)));
            if !value.estimate().is_informative() || bound.iter().any(|bound| bound.to_f64().is_nan()) {
                return Err(Error::Undefined("an objective that returns NaN".into()).into());
            }
            if let Some(bound) = bound.as_ref().filter(|&bound| *bound > value) {
                return Err(Error::Invalid(format!("the bound {bound} is above the value {value}")).into());
            }
            nodes.push(Self { shared: shared.clone(), polydisc, value, bound, depth, turn });
        }
        Ok(())
    }
}

impl<S: PolydiscSpace, E: From<Error> + Send> Shared<'_, S, E> {
    /// The values in order, at least as far as the first failure.
    fn values(&self, polydiscs: &[S::Polydisc]) -> Result<Vec<Result<Value, E>>, E> {
        let each = match &self.closure.function {
            Function::Each(each) => &**each,
            Function::Batch(batch) => {
                let values = batch(polydiscs)?;
                let (expected, found) = (polydiscs.len(), values.len());
                if expected != found {
                    return Err(Error::Dimension { what: "values from the batch", expected, found }.into());
                }
                return Ok(values.into_iter().map(Ok).collect());
            }
        };
        let started = Instant::now();
        let mut values = Vec::with_capacity(polydiscs.len());
        if self.slow.load(Ordering::Relaxed) {
            values.par_extend(polydiscs.par_iter().map(each));
        } else {
            for polydisc in polydiscs {
                values.push(each(polydisc));
                if values.last().is_some_and(Result::is_err) {
                    break;
                }
            }
        }
        self.slow.store(started.elapsed() > HAND_OFF, Ordering::Relaxed);
        Ok(values)
    }
}

impl<S: PolydiscSpace, E: From<Error> + Send> Node for ClosureNode<'_, S, E> {
    type Polydisc = S::Polydisc;
    type Error = E;

    fn polydisc(&self) -> S::Polydisc {
        self.polydisc.clone()
    }

    fn value(&self) -> Value {
        self.value.clone()
    }

    fn bound(&self) -> Option<Value> {
        self.bound.clone()
    }

    fn bound_to_precision(&self) -> Option<Value> {
        let space = self.shared.space;
        let is_smallest = (0..space.dimension()).all(|i| space.child_count(&self.polydisc, i) == 0);
        self.bound.as_ref().map(|bound| if is_smallest { &self.value } else { bound }).cloned()
    }

    fn depth(&self) -> u32 {
        self.depth
    }

    fn expand(&self, split: &mut Split, children: &mut Vec<Self>) -> Result<Expansion, E> {
        let (space, n) = (self.shared.space, self.shared.space.dimension());
        let count = |i: &usize| space.child_count(&self.polydisc, *i);
        let mut coordinates: SmallVec<_> =
            (0..n).map(|i| (i + self.turn) % n).filter(|i| count(i) > 0).collect();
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
        Self::evaluate(&self.shared, polydiscs.collect(), (self.depth + 1, last + 1), children)?;
        Ok(Expansion {
            complete: wanted == total && (self.shared.closure.monotone || n == 1 && !space.has_edges()),
            choices,
        })
    }

    fn key(&self) -> Option<u64> {
        Some(std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(&self.polydisc))
    }

    fn heap_size(&self, count: usize) -> usize {
        count * self.shared.space.heap_size(&self.polydisc)
    }
}

impl<S: PolydiscSpace, E> Clone for ClosureNode<'_, S, E> {
    fn clone(&self) -> Self {
        let (value, bound) = (self.value.clone(), self.bound.clone());
        Self { shared: self.shared.clone(), polydisc: self.polydisc.clone(), value, bound, ..*self }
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
