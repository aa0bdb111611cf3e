//! The one tree of real expressions, which objectives and discovered formulas share.

mod arithmetic;
mod print;

pub(crate) use arithmetic::Real;
pub use arithmetic::{Fold, Function};
pub(crate) use print::{Printer, Style};

use crate::arith::Rational;

/// A formula in inputs, each of which is named by an `N`.
///
/// The inputs of a [`Graph`](crate::Graph) are numbered columns, and those of an [`Expression`](crate::Expression)
/// are norms.
///
/// ```
/// use polydisc::{Formula, Function};
///
/// let formula = Formula::Input("x").apply(Function::Exp);
/// assert_eq!(formula.operands(), [Formula::Input("x")]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Formula<N> {
    /// An exact number. A fitted real weight is a short decimal.
    Constant(Rational),
    /// The input with this name.
    Input(N),
    /// A sum, product, maximum or minimum.
    Fold(Fold, Vec<Self>),
    /// A power, whose exponent may be negative or a fraction.
    Power(Box<Self>, Rational),
    /// A function of one operand.
    Apply(Function, Box<Self>),
    /// The number π, on the real wires of a graph.
    Pi,
}

impl<N> Formula<N> {
    /// A function of this formula.
    #[must_use]
    pub fn apply(self, function: Function) -> Self {
        Self::Apply(function, Box::new(self))
    }

    /// The formulas that feed this node.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Input(_) | Self::Pi => &[],
            Self::Fold(_, parts) => parts,
            Self::Power(inner, _) | Self::Apply(_, inner) => std::slice::from_ref(inner),
        }
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    /// The bits in its longest constant.
    pub(crate) fn bits(&self) -> usize {
        match self {
            Self::Constant(c) => c.bits(),
            _ => self.operands().iter().map(Self::bits).max().unwrap_or(0),
        }
    }

    /// Whether this node or any below it passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    /// The exponent, if this is a power to a short integer.
    pub(crate) fn whole_exponent(&self) -> Option<i32> {
        if let Self::Power(_, k) = self { arithmetic::whole(k) } else { None }
    }

    /// The operands if this is such a fold, and else itself.
    pub(crate) fn into_parts(self, fold: Fold) -> Vec<Self> {
        match self {
            Self::Fold(own, parts) if own == fold => parts,
            single => vec![single],
        }
    }

    /// Combines two formulas, keeping long sums flat.
    pub(crate) fn fold(self, fold: Fold, other: Self) -> Self {
        let mut parts = self.into_parts(fold);
        parts.extend(other.into_parts(fold));
        Self::Fold(fold, parts)
    }

    /// The value, in any kind of number.
    pub(crate) fn value<R: Real>(&self, input: &impl Fn(&N) -> R) -> R {
        self.combine(input, |operand| operand.value(input))
    }

    /// The value of this node, from those of its operands.
    #[inline]
    pub(crate) fn combine<R: Real>(&self, input: impl Fn(&N) -> R, operand: impl Fn(&Self) -> R) -> R {
        match self {
            Self::Constant(c) => R::rational(c),
            Self::Pi => R::pi(),
            Self::Input(name) => input(name),
            Self::Fold(fold, parts) => match (parts.split_first(), fold) {
                (Some((first, rest)), _) => {
                    rest.iter().fold(operand(first), |a, b| a.fold(*fold, &operand(b)))
                }
                (None, Fold::Sum) => R::zero(),
                (None, Fold::Product) => R::integer(1),
                (None, Fold::Max) => R::infinite(-1.0),
                (None, Fold::Min) => R::infinite(1.0),
            },
            Self::Power(base, exponent) => operand(base).pow(exponent),
            Self::Apply(function, inner) => operand(inner).apply(*function),
        }
    }

    pub(crate) fn for_each_norm<'a>(&'a self, visit: &mut impl FnMut(&'a N)) {
        match self {
            Self::Input(norm) => visit(norm),
            _ => self.operands().iter().for_each(|part| part.for_each_norm(visit)),
        }
    }

    /// The same formula with each input renamed.
    pub(crate) fn map<'a, M>(&'a self, rename: &mut impl FnMut(&'a N) -> M) -> Formula<M> {
        match self {
            Self::Constant(c) => Formula::Constant(c.clone()),
            Self::Pi => Formula::Pi,
            Self::Input(norm) => Formula::Input(rename(norm)),
            Self::Fold(fold, parts) => {
                Formula::Fold(*fold, parts.iter().map(|part| part.map(rename)).collect())
            }
            Self::Power(base, exponent) => Formula::Power(Box::new(base.map(rename)), exponent.clone()),
            Self::Apply(function, inner) => inner.map(rename).apply(*function),
        }
    }
}
