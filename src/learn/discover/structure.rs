//! The shape of a formula, before its constants are fitted.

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
}

impl Interaction {
    /// The number of operands.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Add | Self::Multiply | Self::Gaussian2) { 2 } else { 1 }
    }
}

/// A tree of interactions over numbered inputs. Fitting its constants gives a [`Graph`](crate::Graph).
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
}
