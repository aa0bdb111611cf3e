//! Taking structures apart and putting them together.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Structure;
use crate::sort::Arrange;

impl Structure {
    /// Itself and every structure within it, parents before their operands.
    pub(super) fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut pending) = (Vec::new(), vec![self]);
        while let Some(part) = pending.pop() {
            parts.push(part);
            pending.extend(part.operands().iter().rev());
        }
        parts
    }

    /// A copy with `part` at this index of its [`parts`](Self::parts).
    pub(super) fn with_part(&self, site: usize, part: &Self) -> Self {
        let (Self::Node(kind, operands), 1..) = (self, site) else { return part.clone() };
        let mut end = 1;
        let edit = |operand: &Self| {
            let start = end;
            end += operand.complexity();
            if (start..end).contains(&site) { operand.with_part(site - start, part) } else { operand.clone() }
        };
        Self::Node(*kind, operands.iter().map(edit).collect())
    }

    /// With the operands of each interaction in order, since swapping them changes only the constants.
    pub(super) fn sorted(self) -> Self {
        let Self::Node(kind, operands) = self else { return self };
        let mut operands: Vec<_> = operands.into_iter().map(Self::sorted).collect();
        operands.arrange_by(Ord::cmp);
        Self::Node(kind, operands)
    }

    /// A hash that stands for it among those already fitted.
    pub(super) fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}
