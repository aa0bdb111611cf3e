//! Bounds against the best value: what they prove, and which nodes they rule out.

use std::cmp::Ordering;
use std::sync::OnceLock;

use super::Context;
use crate::objective::{Estimate, Node, Real, Value};
use crate::parallel;

/// The least tolerance for a float value, in units of its rounding error.
const ROUNDING_MARGIN: f64 = 16.0;

impl<N: Node> Context<N> {
    pub(in crate::optimise::driver) fn set_tolerance(&mut self, tolerance: Value) {
        (self.tolerance, self.target) = (Some(tolerance), OnceLock::new());
    }

    /// Whether the user set a tolerance. If not, the best has to match every polydisc down to the precision.
    pub fn has_tolerance(&self) -> bool {
        self.tolerance.is_some()
    }

    /// How far above a bound the best may be: the user's tolerance or zero, and at least the rounding error.
    pub fn tolerance(&self) -> Value {
        let stated = self.tolerance.clone().unwrap_or_else(Value::zero);
        self.rounding().map(Value::from).filter(|rounding| *rounding > stated).unwrap_or(stated)
    }

    /// A generous bound on the rounding error of the best value, if it is a float.
    fn rounding(&self) -> Option<Estimate> {
        let best = self.best.estimate();
        best.is_float().then(|| best.uncertainty() * ROUNDING_MARGIN.into())
    }

    /// The higher of the root's bound and an optimiser's `own` for what beats the best.
    pub(in crate::optimise::driver) fn highest(
        &self,
        root: Option<Value>,
        own: Option<Value>,
    ) -> Option<Value> {
        let best = self.best_value().clone().rounded_down();
        let own = own.map(|bound| if bound < best { bound } else { best });
        root.into_iter().chain(own).reduce(|a, b| if b > a { b } else { a })
    }

    /// Whether a lower bound shows that the best is within the tolerance.
    pub fn is_proved_by(&self, bound: &Value) -> bool {
        let best = self.best_value().clone().rounded_up();
        best <= *bound || best.minus(bound).rounded_up() <= self.tolerance()
    }

    /// Whether the node's region may hold a polydisc that beats the best: by more than the tolerance or, if there is
    /// none, with radii that stop at the precision.
    #[inline]
    pub fn can_improve(&self, node: &N) -> bool {
        self.can_improve_by(node, || node.bound(), || node.bound_to_precision())
    }

    /// A test for whether the node at a place in a list [can improve](Self::can_improve). Threads share any costly
    /// exact bounds beforehand.
    #[inline]
    pub fn can_improve_among(&self, nodes: &[N]) -> impl Fn(usize, &N) -> bool + use<'_, N> {
        let known =
            if self.is_heavy && nodes.len() > 1 { self.judge_side_by_side(nodes) } else { Vec::new() };
        move |place, node| known.get(place).copied().unwrap_or_else(|| self.can_improve(node))
    }

    /// Whether each node can improve, or nothing if there are no exact bounds to share.
    fn judge_side_by_side(&self, nodes: &[N]) -> Vec<bool> {
        let wanted = |node| {
            let (mut bound, mut to_precision) = (false, false);
            let note = |wanted: &mut bool| {
                *wanted = true;
                None
            };
            self.can_improve_by(node, || note(&mut bound), || note(&mut to_precision));
            (node, bound, to_precision)
        };
        let jobs: Vec<_> = nodes.iter().map(wanted).collect();
        if jobs.iter().filter(|job| job.1 || job.2).count() < 2 {
            return Vec::new();
        }
        let bounds = parallel::map(&jobs, |&(node, bound, to_precision)| {
            (bound.then(|| node.bound()).flatten(), to_precision.then(|| node.bound_to_precision()).flatten())
        });
        nodes
            .iter()
            .zip(bounds)
            .map(|(node, bounds)| self.can_improve_by(node, || bounds.0, || bounds.1))
            .collect()
    }

    #[inline]
    fn can_improve_by(
        &self,
        node: &N,
        exact: impl FnOnce() -> Option<Value>,
        to_precision: impl FnOnce() -> Option<Value>,
    ) -> bool {
        let Some(bound) = node.bound_estimate() else { return true };
        let is_open = |bound: Option<Value>| bound.is_none_or(|bound| !self.is_proved_by(&bound));
        let is_below = self.target().compare(bound).map_or_else(|| is_open(exact()), Ordering::is_gt);
        is_below && (self.has_tolerance() || !self.is_near(bound) || is_open(to_precision()))
    }

    /// Whether the node's [`outlook`](Node::outlook), if it has one, is below the best value.
    #[inline]
    pub fn is_promising(&self, node: &N) -> bool {
        let best = || self.best.estimate() - self.rounding().unwrap_or_default();
        node.outlook().is_none_or(|outlook| match outlook.compare(best()) {
            Some(order) => order == Ordering::Less,
            // Too close to tell, so it is enough that an exact value is still falling.
            None => !outlook.is_float() && (node.estimate() - outlook).rank() > 0,
        })
    }

    /// Whether the precision alone may be what keeps a bound below the best.
    pub fn is_near(&self, bound: Estimate) -> bool {
        let resolution = *self.resolution.get_or_init(|| self.root.resolution().estimate());
        self.target().compare(bound + resolution) != Some(Ordering::Greater)
    }

    #[inline]
    fn target(&self) -> Estimate {
        *self.target.get_or_init(|| {
            let stated = self.tolerance.as_ref().map_or_else(Estimate::default, Value::estimate);
            self.best.estimate() - self.rounding().map_or(stated, |rounding| stated.larger(rounding))
        })
    }
}
