//! A formula's value on one row.

use super::Graph;
use crate::arith::Rational;
use crate::error::{Error, Limit, Result};
use crate::field::{Padic, Qp};
use crate::objective::{Fold, Function};

const VALUE_BITS: Limit = Limit { what: "the size in bits of a formula's value", most: 1 << 22 };

/// The digits to which `exp` and `log` are taken on a p-adic wire.
pub const DIGITS: i64 = 40;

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
            Self::Fold(Fold::Sum, _) => operands.try_fold(Rational::ZERO, |sum, term| bounded(sum + term?)),
            Self::Fold(Fold::Product, _) => {
                operands.try_fold(Rational::ONE, |product, factor| bounded(product * factor?))
            }
            Self::Power(base, _) => {
                let (base, k) = (base.exact(row)?, self.exponent()?);
                VALUE_BITS.check(base.bits() as u128 * u128::from(k.unsigned_abs()))?;
                let power = base.pow(k.unsigned_abs());
                if k < 0 {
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
            _ if !self.any(&|node| matches!(node, Self::Apply(Function::Exp | Function::Log, _))) => {
                Ok(Padic::exact(field, self.exact(row)?))
            }
            Self::Fold(Fold::Sum, _) => {
                operands.try_fold(Padic::exact(field, 0), |sum, term| sum.checked_add(&term?))
            }
            Self::Fold(Fold::Product, _) => {
                operands.try_fold(Padic::exact(field, 1), |product, factor| product.checked_mul(&factor?))
            }
            Self::Power(base, _) => base.padic(field, row)?.pow(self.exponent()?.into()),
            Self::Apply(Function::Exp, inner) => inner.padic(field, row)?.truncate(DIGITS)?.exp(),
            Self::Apply(Function::Log, inner) => inner.padic(field, row)?.truncate(DIGITS)?.log(),
            _ => Err(Error::Undefined("a real function on a p-adic wire".into())),
        }
    }

    /// The value on a real wire, which is NaN where it is undefined. A field is needed only for `|·|`.
    pub fn real(&self, field: Option<&Qp>, row: &[Rational]) -> f64 {
        if let Self::Apply(Function::Abs, inner) = self {
            let size = field.and_then(|field| inner.padic(field, row).ok()?.abs().ok());
            return size.map_or(f64::NAN, |size| size.to_f64());
        }
        self.combine(|&i| row.get(i).map_or(f64::NAN, Rational::to_f64), |operand| operand.real(field, row))
    }

    /// The value of a formula with no `|·|`, from its inputs as floats.
    pub(crate) fn float(&self, input: &dyn Fn(usize) -> f64) -> f64 {
        self.combine(|&i| input(i), |operand| operand.float(input))
    }

    pub(crate) fn exponent(&self) -> Result<i32> {
        self.whole_exponent().ok_or_else(|| Error::Undefined("the exact value of a real power".into()))
    }
}
