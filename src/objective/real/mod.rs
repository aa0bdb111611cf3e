//! The real numbers that objectives take: cheap estimates, exact values, and intervals of either.

mod estimate;
mod functions;
mod interval;
mod jet;
mod value;

#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use estimate::Estimate;
pub(crate) use interval::{Interval, Trend};
pub(crate) use jet::{Jet, Kinks};
pub use value::Value;

use super::formula::{Fold, Function};
use crate::arith::Rational;

/// Arithmetic on the reals with ±∞. Zero times anything is zero.
pub(crate) trait Real: Clone {
    fn rational(x: &Rational) -> Self;
    fn infinite(sign: f64) -> Self;
    fn fold(&self, fold: Fold, other: &Self) -> Self;
    fn pow(&self, exponent: &Rational) -> Self;
    fn apply(&self, function: Function) -> Self;

    /// The sign, if it is certain.
    fn sign(&self) -> Option<Ordering>;

    fn zero() -> Self {
        Self::rational(&Rational::ZERO)
    }

    fn plus(&self, other: &Self) -> Self {
        self.fold(Fold::Sum, other)
    }

    fn times(&self, other: &Self) -> Self {
        self.fold(Fold::Product, other)
    }

    fn negated(&self) -> Self {
        self.times(&Self::rational(&(-1).into()))
    }
}
