//! The shape of a formula, before its constants are fitted.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::sort::Arrange;

/// What a node of a [`Structure`] does to its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Interaction {
    /// `x + w·y`.
    Add,
    /// `x·y`.
    Multiply,
    /// `x²`.
    Squared,
    /// `w·x + b`.
    Linear,
    /// `1/x`.
    Inverse,
    /// The exponential.
    Exp,
    /// The logarithm.
    Log,
    /// The hyperbolic tangent, on real wires.
    Tanh,
    /// A bell curve in one real input.
    Gaussian,
    /// A bell curve in two real inputs.
    Gaussian2,
    /// The absolute value, from a p-adic wire to a real one.
    Abs,
    /// The square root, on real wires.
    Sqrt,
    /// `x^w`, on real wires.
    Power,
    /// The sine, on real wires.
    Sin,
    /// The cosine, on real wires.
    Cos,
}

impl Interaction {
    /// The number of operands.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Add | Self::Multiply | Self::Gaussian2) { 2 } else { 1 }
    }
}

/// A tree of interactions over numbered inputs. Fitting its constants gives a [`Graph`](crate::Graph).
///
/// ```
/// use polydisc::Interaction::{Add, Squared};
/// use polydisc::Structure::{Input, Node};
///
/// // a·x² + b·y, for any constants a and b.
/// let structure = Node(Add, vec![Node(Squared, vec![Input(0)]), Input(1)]);
/// assert!(structure.complexity() == 4 && structure.contains(&Input(1)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Structure {
    /// The input with this number.
    Input(usize),
    /// An interaction with its operands.
    Node(Interaction, Vec<Structure>),
}

impl Structure {
    /// The structures that feed this node.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Input(_) => &[],
            Self::Node(_, operands) => operands,
        }
    }

    /// The number of nodes, inputs included.
    pub fn complexity(&self) -> usize {
        1 + self.operands().iter().map(Self::complexity).sum::<usize>()
    }

    /// Whether `part` occurs in it.
    pub fn contains(&self, part: &Self) -> bool {
        self == part || self.operands().iter().any(|operand| operand.contains(part))
    }

    /// Itself and every structure within it, parents before their operands.
    pub(super) fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut pending) = (Vec::new(), vec![self]);
        while let Some(part) = pending.pop() {
            parts.push(part);
            pending.extend(part.operands().iter().rev());
        }
        parts
    }

    /// The structures that its outer additions and linear nodes combine.
    pub(super) fn summands(&self) -> Vec<&Self> {
        match self {
            Self::Node(Interaction::Add | Interaction::Linear, operands) => {
                operands.iter().flat_map(Self::summands).collect()
            }
            _ => vec![self],
        }
    }

    /// Whether a constant is added to its [`summands`](Self::summands).
    pub(super) fn has_offset(&self) -> bool {
        match self {
            Self::Node(Interaction::Add, operands) => operands.iter().any(Self::has_offset),
            _ => matches!(self, Self::Node(Interaction::Linear, _)),
        }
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

    /// An interaction with its operands in order, since swapping them changes only the constants.
    pub(super) fn node(interaction: Interaction, mut operands: Vec<Self>) -> Self {
        operands.arrange_by(Ord::cmp);
        Self::Node(interaction, operands)
    }

    /// With the operands of every interaction in order.
    pub(super) fn sorted(self) -> Self {
        let Self::Node(kind, operands) = self else { return self };
        Self::node(kind, operands.into_iter().map(Self::sorted).collect())
    }

    /// A hash that stands for it among those already fitted.
    pub(super) fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

/// [`Structure::node`] on borrowed operands.
pub(super) fn node<const N: usize>(interaction: Interaction, operands: [&Structure; N]) -> Structure {
    Structure::node(interaction, operands.map(Structure::clone).into())
}
