//! The syntax tree of a real expression.

use crate::arith::Rational;

/// A rising function of one real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Exp,
    Log,
    Sigmoid,
    Softplus,
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Sigmoid => "sigmoid",
            Self::Softplus => "softplus",
        }
    }
}

/// A way to combine one or more reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Product,
    Max,
    Min,
}

/// A real expression in norms, each of which is named by an `N`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula<N> {
    Constant(Rational),
    Norm(N),
    /// Never empty.
    Fold(Fold, Vec<Self>),
    Power(Box<Self>, Rational),
    Apply(Function, Box<Self>),
}

impl<N> Formula<N> {
    /// Combines two formulas, keeping long sums flat.
    pub fn fold(self, fold: Fold, other: Self) -> Self {
        let mut parts = match self {
            Self::Fold(inner, parts) if inner == fold => parts,
            single => vec![single],
        };
        match other {
            Self::Fold(inner, more) if inner == fold => parts.extend(more),
            single => parts.push(single),
        }
        Self::Fold(fold, parts)
    }

    pub fn for_each_norm<'a>(&'a self, visit: &mut impl FnMut(&'a N)) {
        match self {
            Self::Constant(_) => {}
            Self::Norm(norm) => visit(norm),
            Self::Fold(_, parts) => parts.iter().for_each(|part| part.for_each_norm(visit)),
            Self::Power(inner, _) | Self::Apply(_, inner) => inner.for_each_norm(visit),
        }
    }

    /// The same formula with each norm renamed.
    pub fn map<'a, M>(&'a self, rename: &mut impl FnMut(&'a N) -> M) -> Formula<M> {
        match self {
            Self::Constant(c) => Formula::Constant(c.clone()),
            Self::Norm(norm) => Formula::Norm(rename(norm)),
            Self::Fold(fold, parts) => {
                Formula::Fold(*fold, parts.iter().map(|part| part.map(rename)).collect())
            }
            Self::Power(base, exponent) => Formula::Power(Box::new(base.map(rename)), exponent.clone()),
            Self::Apply(function, inner) => Formula::Apply(*function, Box::new(inner.map(rename))),
        }
    }
}
