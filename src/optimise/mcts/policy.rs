//! The choices that make one tree search differ from another.

/// How the rewards of the simulations through a node make up its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backup {
    /// Their mean.
    Mean,
    /// The best of them.
    Best,
}

/// Which child becomes the root when [`Mcts`](crate::Mcts) commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Commit {
    /// The one that was visited most.
    Visits,
    /// The one with the best mean reward.
    Mean,
    /// The one under which the least loss was found.
    BestLoss,
}

/// What a selection rule knows of a child that has been tried.
///
/// ```
/// use polydisc::{ExpressionNode, Mcts, Statistics};
///
/// // Hierarchical optimistic optimisation adds the size of the child's cell.
/// let hoo = |child: &Statistics| child.uct() + 0.5f64.powf(child.depth.into());
/// let mcts: Mcts<ExpressionNode> = Mcts::new().selection(hoo);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// The backed-up reward, from 0 to 1.
    pub reward: f64,
    /// The simulations that have passed through the child.
    pub visits: u32,
    /// The simulations that have passed through its parent.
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

/// Turns losses into rewards by their rank among recent ones.
#[derive(Clone, Debug, Default)]
pub struct Rewards {
    recent: Vec<i64>,
    seen: usize,
}

impl Rewards {
    const WINDOW: usize = 128;

    /// The share of recent losses that are above this one, with ties counting half.
    pub fn of(&mut self, loss: i64) -> f64 {
        match self.recent.get_mut(self.seen % Self::WINDOW) {
            Some(oldest) => *oldest = loss,
            None => self.recent.push(loss),
        }
        self.seen += 1;
        let halves: usize =
            self.recent.iter().map(|&other| usize::from(other >= loss) + usize::from(other > loss)).sum();
        halves as f64 / (2 * self.recent.len()) as f64
    }
}
