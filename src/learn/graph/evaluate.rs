//! A formula's value on one row.

use super::Graph;
use crate::arith::Rational;
use crate::error::{Error, Limit, Result};
use crate::field::{Padic, Qp};

const VALUE_BITS: Limit = Limit { what: "the size in bits of a formula's value", most: 1 << 22 };

/// The digits to which `exp` and `log` are taken on a p-adic wire.
pub(super) const DIGITS: i64 = 40;

impl Graph {
    /// The exact value, for a graph with no function in it.
    ///
    /// # Errors
    /// If it divides by zero, has a function or an input that the row lacks, or has a value past a limit of size.
    pub fn exact(&self, row: &[Rational]) -> Result<Rational> {
        let mut operands = self.operands().iter().map(|operand| operand.exact(row));
        let bounded = |x: Rational| VALUE_BITS.check(x.bits()).map(|()| x);
        match self {
            Self::Input(i) => row.get(*i).cloned().ok_or(Error::Dimension {
                what: "inputs",
                expected: i + 1,
                found: row.len(),
            }),
            Self::Constant(c) => Ok(c.clone()),
            Self::Sum(_) => operands.try_fold(Rational::ZERO, |sum, term| bounded(sum + term?)),
            Self::Product(_) => {
                operands.try_fold(Rational::ONE, |product, factor| bounded(product * factor?))
            }
            Self::Power(base, k) => {
                let base = base.exact(row)?;
                VALUE_BITS.check(base.bits() as u128 * u128::from(k.unsigned_abs()))?;
                let power = base.pow(k.unsigned_abs());
                if *k < 0 {
                    power.recip().ok_or_else(|| Error::Undefined("a division by zero".into()))
                } else {
                    Ok(power)
                }
            }
            _ => Err(Error::Undefined("the exact value of a function".into())),
        }
    }

    /// The value on a p-adic wire. It is exact unless `exp` or `log` goes into it.
    ///
    /// # Errors
    /// If it divides by zero, a function is outside its domain or is for real wires, or the row lacks an input.
    pub fn padic(&self, field: &Qp, row: &[Rational]) -> Result<Padic> {
        let mut operands = self.operands().iter().map(|operand| operand.padic(field, row));
        match self {
            _ if !self.any(&|node| matches!(node, Self::Exp(_) | Self::Log(_))) => {
                Ok(Padic::exact(field, self.exact(row)?))
            }
            Self::Sum(_) => operands.try_fold(Padic::exact(field, 0), |sum, term| sum.checked_add(&term?)),
            Self::Product(_) => {
                operands.try_fold(Padic::exact(field, 1), |product, factor| product.checked_mul(&factor?))
            }
            Self::Power(base, k) => base.padic(field, row)?.pow((*k).into()),
            Self::Exp(inner) => inner.padic(field, row)?.truncate(DIGITS)?.exp(),
            Self::Log(inner) => inner.padic(field, row)?.truncate(DIGITS)?.log(),
            _ => Err(Error::Undefined("a real function on a p-adic wire".into())),
        }
    }

    /// The value on a real wire, which is NaN where it is undefined. A field is needed only for `|·|`.
    pub fn real(&self, field: Option<&Qp>, row: &[Rational]) -> f64 {
        let real = |graph: &Self| graph.real(field, row);
        match self {
            Self::Input(_) | Self::Constant(_) => self.exact(row).map_or(f64::NAN, |x| x.to_f64()),
            Self::Sum(terms) => terms.iter().map(real).sum(),
            Self::Product(factors) => factors.iter().map(real).product(),
            Self::Power(base, k) => real(base).powi(*k),
            Self::Exp(inner) => real(inner).exp(),
            Self::Log(inner) => real(inner).ln(),
            Self::Tanh(inner) => real(inner).tanh(),
            Self::Abs(inner) => field
                .and_then(|field| inner.padic(field, row).ok()?.abs().ok())
                .map_or(f64::NAN, |size| size.to_f64()),
        }
    }
}
