//! The choices that make one tree search differ from another.

/// How the losses of the simulations through a node make up its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Backup {
    /// The mean of their logarithms.
    Mean,
    /// The best of them.
    Best,
}

/// Which child becomes the root when [`Mcts`](crate::Mcts) commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Commit {
    /// The one that was visited most.
    Visits,
    /// The one with the least mean loss.
    Mean,
    /// The one under which the least loss was found.
    BestLoss,
}

/// What a selection rule knows of a child.
///
/// ```
/// use polydisc::{ExpressionNode, Mcts, Statistics};
///
/// // Hierarchical optimistic optimisation adds the size of the child's cell.
/// let hoo = |child: &Statistics| child.uct() + 0.5f64.powf(child.depth.into());
/// let mcts: Mcts<ExpressionNode> = Mcts::new().selection(hoo);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The backed-up loss on a logarithmic scale, from 0 for the worst sibling to 1 for the best. A child
    /// that has not been tried is placed by its own value among those of its siblings.
    pub reward: f64,
    /// The simulations that have passed through the child, and one for its own evaluation.
    pub visits: u32,
    /// The same for its parent.
    pub parent_visits: u32,
    /// The child's depth.
    pub depth: u32,
    /// The search's exploration constant.
    pub exploration: f64,
}

impl Statistics {
    /// `reward + exploration·√(ln parent_visits / visits)`.
    pub fn uct(&self) -> f64 {
        self.reward + self.exploration * (f64::from(self.parent_visits).ln() / f64::from(self.visits)).sqrt()
    }
}

/// The best and the worst among some losses.
pub struct Scale(f64, f64);

impl Scale {
    pub fn of(losses: impl Iterator<Item = f64>) -> Self {
        losses.fold(Self(f64::MAX, f64::MIN), |Self(best, worst), loss| Self(best.min(loss), worst.max(loss)))
    }

    pub fn reward(&self, loss: f64) -> f64 {
        let Self(best, worst) = *self;
        if worst > best { (worst - loss) / (worst - best) } else { 1.0 }
    }
}
