//! Formulas with their constants filled in: what a structure search finds.

mod evaluate;

#[cfg(test)]
mod tests;

use std::ops::{Add, Div, Mul, Sub};
use std::sync::Arc;

pub(super) use evaluate::DIGITS;

use crate::algebra::{Monomial, Sparse};
use crate::arith::Rational;
use crate::objective::{Fold, Formula, Function};
use crate::polynomial::{Names, Polynomial};

/// A formula in numbered inputs.
///
/// It is on a p-adic wire if its target is exact, and on a real one if that is a real or a class. The part inside
/// [`Function::Abs`] is always p-adic. The operators simplify as they build: they flatten sums and products, and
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
pub type Graph = Formula<usize>;

impl Graph {
    /// `self^exponent`.
    #[must_use]
    pub fn pow(self, exponent: i32) -> Self {
        let merged =
            self.whole_exponent().filter(|&inner| inner > 0).and_then(|inner| inner.checked_mul(exponent));
        match (self, exponent, merged) {
            (graph, 1, _) => graph,
            (_, 0, _) => 1.into(),
            (Self::Constant(c), 1.., _) => c.pow(exponent.unsigned_abs()).into(),
            (Self::Constant(c), ..) if !c.is_zero() => {
                (Rational::ONE / c.pow(exponent.unsigned_abs())).into()
            }
            (Self::Power(base, _), _, Some(merged)) => base.pow(merged),
            (Self::Power(base, k), -1, _) if !k.is_integer() => Self::Power(base, -k),
            (Self::Fold(Fold::Product, factors), -1, _) => factors.into_iter().map(|f| f.pow(-1)).product(),
            (graph, ..) => Self::Power(Box::new(graph), exponent.into()),
        }
    }

    /// `self^exponent` on a real wire, where the exponent may be a fraction.
    #[must_use]
    pub fn powf(self, exponent: Rational) -> Self {
        match exponent.to_i64().and_then(|k| k.try_into().ok()) {
            Some(k) => self.pow(k),
            None if self == 1.into() => self,
            None => Self::Power(Box::new(self), exponent),
        }
    }

    /// Whether the input with this number occurs in it.
    pub(crate) fn reads(&self, input: usize) -> bool {
        self.any(&|node| *node == Self::Input(input))
    }

    /// Whether this node has a form in every notation and in a saved model.
    pub(crate) fn is_portable(&self) -> bool {
        match self {
            Self::Power(_, k) => !k.is_integer() || self.whole_exponent().is_some(),
            Self::Fold(fold, _) => matches!(fold, Fold::Sum | Fold::Product),
            Self::Apply(function, _) => !matches!(function, Function::Sigmoid | Function::Softplus),
            Self::Input(_) | Self::Constant(_) | Self::Pi => true,
        }
    }

    /// Whether this node is π, a sine, a cosine or a power to a fraction, which only real wires have.
    pub(crate) fn is_analytic(&self) -> bool {
        match self {
            Self::Power(_, k) => !k.is_integer(),
            _ => matches!(self, Self::Pi | Self::Apply(Function::Sin | Function::Cos, _)),
        }
    }

    /// A polynomial in the inputs, highest terms first.
    pub(crate) fn of_polynomial(f: &Sparse<Rational>) -> Self {
        Self::of_polynomial_in(f, &Self::Input)
    }

    /// The same with a formula in place of each variable.
    pub(crate) fn of_polynomial_in(f: &Sparse<Rational>, variable: &dyn Fn(usize) -> Self) -> Self {
        let term = |(monomial, c): &(Monomial, Rational)| {
            monomial.factors().map(|(i, k)| variable(i).pow(k as i32)).product::<Self>() * c
        };
        f.terms().iter().rev().map(term).sum()
    }

    /// A real expression in the inputs with these names, if it is exact and portable.
    pub(crate) fn of_formula(formula: &Formula<Arc<Polynomial>>, names: &Names) -> Option<Self> {
        let graph = |part| Self::of_formula(part, names);
        let node = match formula {
            Formula::Constant(c) => c.into(),
            Formula::Input(f) if f.is_exact() => {
                Self::of_polynomial(&f.over(names).ok()?.exact).apply(Function::Abs)
            }
            Formula::Fold(Fold::Sum, terms) => terms.iter().map(graph).sum::<Option<_>>()?,
            Formula::Fold(Fold::Product, factors) => factors.iter().map(graph).product::<Option<_>>()?,
            Formula::Power(base, _) => graph(base)?.pow(formula.whole_exponent()?),
            Formula::Apply(function, inner) => graph(inner)?.apply(*function),
            _ => return None,
        };
        node.is_portable().then_some(node)
    }

    /// A flat sum whose one constant comes last, or a flat product whose one constant comes first.
    fn gather(fold: Fold, parts: &mut dyn Iterator<Item = Self>) -> Self {
        let is_sum = fold == Fold::Sum;
        let unit = if is_sum { Rational::ZERO } else { Rational::ONE };
        let (mut constant, mut rest) = (unit.clone(), Vec::new());
        for part in parts.flat_map(|part| part.into_parts(fold)) {
            match part {
                Self::Constant(c) => constant = if is_sum { constant + c } else { constant * c },
                other => rest.push(other),
            }
        }
        if rest.is_empty() || !is_sum && constant.is_zero() {
            return constant.into();
        }
        if constant != unit {
            rest.insert(if is_sum { rest.len() } else { 0 }, constant.into());
        }
        if rest.len() == 1 { rest.remove(0) } else { Self::Fold(fold, rest) }
    }
}

impl<T: Into<Rational>> From<T> for Graph {
    fn from(c: T) -> Self {
        Self::Constant(c.into())
    }
}

impl std::iter::Sum for Graph {
    fn sum<I: Iterator<Item = Self>>(mut terms: I) -> Self {
        Self::gather(Fold::Sum, &mut terms)
    }
}

impl std::iter::Product for Graph {
    fn product<I: Iterator<Item = Self>>(mut factors: I) -> Self {
        Self::gather(Fold::Product, &mut factors)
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
