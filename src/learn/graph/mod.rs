//! Formulas with their constants filled in: what a structure search finds.

mod evaluate;
mod print;

#[cfg(test)]
mod tests;

use std::ops::{Add, Div, Mul, Sub};
use std::sync::Arc;

pub use print::Notation;

use crate::algebra::Sparse;
use crate::arith::Rational;
use crate::objective::{Fold, Formula, Function};
use crate::polynomial::{Names, Polynomial};

/// A formula in numbered inputs.
///
/// It is on a p-adic wire if its target is exact, and on a real one if that is a real or a class. The part inside
/// [`Abs`](Self::Abs) is always p-adic. The operators simplify as they build: they flatten sums and products, and
/// gather constants.
///
/// ```
/// use polydisc::{Graph, Inputs, Notation};
///
/// let graph = (Graph::Input(0).pow(11) + 1) / (2 * Graph::Input(1));
/// let inputs = Inputs::new(["q", "n"]);
/// assert_eq!(graph.text(&inputs, Notation::Plain), "(q^11 + 1)/(2*n)");
/// assert_eq!(graph.text(&inputs, Notation::Latex), r"\frac{q^{11} + 1}{2 n}");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Graph {
    /// The input with this number.
    Input(usize),
    /// An exact number. A fitted real weight is a short decimal.
    Constant(Rational),
    /// A sum.
    Sum(Vec<Graph>),
    /// A product.
    Product(Vec<Graph>),
    /// A whole power, which may be negative.
    Power(Box<Graph>, i32),
    /// The real or p-adic exponential.
    Exp(Box<Graph>),
    /// The real or p-adic logarithm.
    Log(Box<Graph>),
    /// The hyperbolic tangent, on real wires only.
    Tanh(Box<Graph>),
    /// The p-adic absolute value, from a p-adic wire to a real one.
    Abs(Box<Graph>),
}

impl Graph {
    /// `self^exponent`.
    #[must_use]
    pub fn pow(self, exponent: i32) -> Self {
        match (self, exponent) {
            (graph, 1) => graph,
            (_, 0) => 1.into(),
            (Self::Constant(c), _) if exponent > 0 => c.pow(exponent.unsigned_abs()).into(),
            (Self::Constant(c), _) if !c.is_zero() => (Rational::ONE / c.pow(exponent.unsigned_abs())).into(),
            (Self::Power(base, inner), _) if inner > 0 && inner.checked_mul(exponent).is_some() => {
                base.pow(inner * exponent)
            }
            (Self::Product(factors), -1) => factors.into_iter().map(|factor| factor.pow(-1)).product(),
            (graph, _) => Self::Power(Box::new(graph), exponent),
        }
    }

    /// The graphs that feed this node.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Input(_) | Self::Constant(_) => &[],
            Self::Sum(parts) | Self::Product(parts) => parts,
            Self::Power(inner, _)
            | Self::Exp(inner)
            | Self::Log(inner)
            | Self::Tanh(inner)
            | Self::Abs(inner) => std::slice::from_ref(inner),
        }
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    /// Whether this node or any below it passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    /// A polynomial in the inputs, highest terms first.
    pub(crate) fn of_polynomial(f: &Sparse<Rational>) -> Self {
        let term = |(monomial, c): &(crate::algebra::Monomial, Rational)| {
            monomial.factors().map(|(i, k)| Self::Input(i).pow(k as i32)).product::<Self>() * c
        };
        f.terms().iter().rev().map(term).sum()
    }

    /// A real expression in the inputs with these names, if a graph has a node for each of its own.
    pub(crate) fn of_formula(formula: &Formula<Arc<Polynomial>>, names: &Names) -> Option<Self> {
        let graph = |part| Self::of_formula(part, names);
        Some(match formula {
            Formula::Constant(c) => c.into(),
            Formula::Norm(f) if f.is_exact() => {
                Self::Abs(Self::of_polynomial(&f.over(names).ok()?.exact).into())
            }
            Formula::Fold(Fold::Sum, terms) => terms.iter().map(graph).sum::<Option<_>>()?,
            Formula::Fold(Fold::Product, factors) => factors.iter().map(graph).product::<Option<_>>()?,
            Formula::Power(base, k) => graph(base)?.pow(k.to_i64()?.try_into().ok()?),
            Formula::Apply(Function::Exp, inner) => Self::Exp(graph(inner)?.into()),
            Formula::Apply(Function::Log, inner) => Self::Log(graph(inner)?.into()),
            _ => return None,
        })
    }

    /// Splits parts into the total of their constants and the rest, with nested ones of the same kind opened up.
    fn gather(
        parts: impl Iterator<Item = Self>,
        open: impl Fn(Self) -> Vec<Self>,
        unit: Rational,
        join: impl Fn(Rational, Rational) -> Rational,
    ) -> (Rational, Vec<Self>) {
        parts.flat_map(open).fold((unit, Vec::new()), |(total, mut rest), part| match part {
            Self::Constant(c) => (join(total, c), rest),
            other => {
                rest.push(other);
                (total, rest)
            }
        })
    }
}

impl<T: Into<Rational>> From<T> for Graph {
    fn from(c: T) -> Self {
        Self::Constant(c.into())
    }
}

/// The constant comes last.
impl std::iter::Sum for Graph {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let open = |part| if let Self::Sum(terms) = part { terms } else { vec![part] };
        let (constant, mut terms) = Self::gather(parts, open, Rational::ZERO, Add::add);
        if !constant.is_zero() || terms.is_empty() {
            terms.push(constant.into());
        }
        if terms.len() == 1 { terms.remove(0) } else { Self::Sum(terms) }
    }
}

/// The constant comes first.
impl std::iter::Product for Graph {
    fn product<I: Iterator<Item = Self>>(parts: I) -> Self {
        let open = |part| if let Self::Product(factors) = part { factors } else { vec![part] };
        let (constant, mut factors) = Self::gather(parts, open, Rational::ONE, Mul::mul);
        if constant.is_zero() || factors.is_empty() {
            return constant.into();
        }
        if constant != Rational::ONE {
            factors.insert(0, constant.into());
        }
        if factors.len() == 1 { factors.remove(0) } else { Self::Product(factors) }
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $parts:expr, $fold:ident) => {
        impl<T: Into<Graph>> $trait<T> for Graph {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let ($a, $b): (Self, Self) = (self, other.into());
                $parts.into_iter().$fold()
            }
        }

        impl $trait<Graph> for i64 {
            type Output = Graph;

            fn $method(self, other: Graph) -> Graph {
                Graph::from(self).$method(other)
            }
        }
    };
}
operator!(Add, add, |a, b| [a, b], sum);
operator!(Sub, sub, |a, b| [a, b.mul(-1)], sum);
operator!(Mul, mul, |a, b| [a, b], product);
operator!(Div, div, |a, b| [a, b.pow(-1)], product);
