//! What is proved about whether a solution exists.

use super::Root;
use crate::field::{LocalField, Qp};
use crate::space::Polydisc;

/// The answer of [`Solver::soluble`](crate::Solver::soluble) and
/// [`Solver::soluble_projective`](crate::Solver::soluble_projective).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Solubility<K: LocalField = Qp> {
    /// There is a solution, and this is one.
    Soluble(Root<K>),
    /// It is proved that there is no solution.
    Insoluble,
    /// Neither is proved within the budget.
    #[non_exhaustive]
    Undecided {
        /// Regions that may hold a solution.
        regions: Vec<Polydisc<K>>,
        /// Whether there may also be one far outside the integers, beyond every region that was searched.
        unbounded: bool,
    },
}

impl<K: LocalField> Solubility<K> {
    /// Whether there is a solution, or `None` if that is undecided.
    pub fn is_soluble(&self) -> Option<bool> {
        match self {
            Self::Soluble(_) => Some(true),
            Self::Insoluble => Some(false),
            Self::Undecided { .. } => None,
        }
    }
}
