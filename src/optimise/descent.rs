//! Methods that walk down the tree and never turn back.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use rand::seq::{IndexedRandom, SliceRandom};

use super::{Context, Optimiser, StopReason};
use crate::error::{Result, at_least_one};
use crate::objective::{Estimate, Node};

/// Moves to the child with the least value, until there are no children.
///
/// Norms are flat over much of the tree, so children often tie. On such a plateau it follows all the tied children
/// together, up to a [`width`](Self::width): those with the least lower bounds, and among equals a random choice.
/// A child whose bound shows that it holds nothing better is passed over.
///
/// ```
/// use polydisc::{Expression, Greedy, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|x + y - 3| + |x - y - 1|".parse()?;
/// let outcome = Greedy::new().minimise(&Polydiscs::unit(&Qp::new(5)?, 2).precision(4), &objective)?;
/// assert_eq!(outcome.best.to_string(), "(2 + O(5^4), 1 + O(5^4))");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Greedy<N> {
    degree: usize,
    width: usize,
    current: Vec<N>,
}

impl<N> Default for Greedy<N> {
    fn default() -> Self {
        Self { degree: 1, width: 32, current: Vec::new() }
    }
}

impl<N> Greedy<N> {
    /// A branching degree of 1 and a width of 32.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many coordinates a step shrinks.
    #[must_use]
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Sets how many tied children are followed. With 1 this is a single path.
    #[must_use]
    pub fn width(self, width: usize) -> Self {
        Self { width, ..self }
    }
}

impl<N: Node> Optimiser<N> for Greedy<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        self.current = vec![context.root().clone()];
        at_least_one("branching degree", self.degree).and(at_least_one("width", self.width))
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        if self.current.is_empty() {
            return ControlFlow::Break(StopReason::Converged);
        }
        let mut children = Vec::new();
        context.expand_all(
            &std::mem::take(&mut self.current),
            self.degree,
            &mut children,
            |_, _, _, _| {},
        )?;
        let mut least = None;
        for child in children.into_iter().filter(|child| context.can_improve(child)) {
            if let Some(first) = self.current.first() {
                let exactly = || child.value().partial_cmp(least.get_or_insert_with(|| first.value()));
                match child.compare(first, exactly) {
                    Ordering::Greater => continue,
                    Ordering::Equal => {}
                    Ordering::Less => {
                        self.current.clear();
                        least = None;
                    }
                }
            }
            self.current.push(child);
        }
        self.current.shuffle(context.rng());
        self.current.sort_by_key(|node| node.bound_estimate().map(Estimate::rank));
        self.current.truncate(self.width);
        ControlFlow::Continue(())
    }
}

/// Moves to a random child, until there are no children. It is the baseline that other methods should beat.
///
/// ```
/// use polydisc::{Optimiser, Polydisc, Polydiscs, Qp, RandomDescent};
///
/// let radius = |disc: &Polydisc| 0.5f64.powf(disc.digits()[0].to_f64());
/// let outcome = RandomDescent::new().minimise(&Polydiscs::unit(&Qp::new(2)?, 1).precision(3), &radius)?;
/// assert_eq!(outcome.value.to_f64(), 0.125);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RandomDescent<N> {
    degree: usize,
    current: Option<N>,
}

impl<N> Default for RandomDescent<N> {
    fn default() -> Self {
        Self { degree: 1, current: None }
    }
}

impl<N> RandomDescent<N> {
    /// A branching degree of 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many coordinates a step shrinks.
    #[must_use]
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }
}

impl<N: Node> Optimiser<N> for RandomDescent<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        self.current = Some(context.root().clone());
        at_least_one("branching degree", self.degree)
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        let Some(node) = self.current.take() else { return ControlFlow::Break(StopReason::Converged) };
        let mut children = Vec::new();
        context.expand(&node, self.degree, &mut children)?;
        self.current = children.choose(context.rng()).cloned();
        ControlFlow::Continue(())
    }
}
