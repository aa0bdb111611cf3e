//! The digits of a p-adic number, and its printed form.

use std::fmt;

use num_bigint::BigUint;

use super::Padic;
use super::functions::needs_precision;
use crate::arith::{DivRem, Natural, to_biguint};
use crate::error::Result;
use crate::field::LocalField;

impl Padic {
    /// The known digits, from that of `p^valuation` up. Zero and `O(p^n)` have none.
    ///
    /// # Errors
    /// If this is exact and not zero, so that its digits do not end.
    pub fn digits(&self) -> Result<Vec<BigUint>> {
        if self.precision().is_none() && !self.is_zero() {
            return Err(needs_precision("its digits"));
        }
        Ok(self.known_digits().iter().map(to_biguint).collect())
    }

    fn known_digits(&self) -> Vec<Natural> {
        let Some(x) = self.repr.to_long(&self.field) else { return Vec::new() };
        let levels = x.digits.next_power_of_two().ilog2() as usize;
        let mut powers = vec![self.field.prime().get().clone()];
        while powers.len() < levels {
            powers.push(powers[powers.len() - 1].sqr());
        }
        // Halving every block at each level keeps the divisions balanced, and so sub-quadratic.
        let mut blocks = vec![x.unit.clone()];
        for (level, power) in powers[..levels].iter().enumerate().rev() {
            let halves =
                blocks.into_iter().map(|block| block.div_rem(power)).flat_map(|(high, low)| [low, high]);
            blocks = halves.take(x.digits.div_ceil(1 << level) as usize).collect();
        }
        blocks
    }
}

/// A series as PARI prints it, such as `3*5^-2 + 1 + O(5^18)`. An exact number prints as a fraction.
impl fmt::Display for Padic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((order, digits)) = self.repr.span() else { return self.centre().fmt(f) };
        let p = self.field.prime().to_string();
        let power = |k: i64| if k == 1 { p.clone() } else { format!("{p}^{k}") };
        for (k, digit) in (order..).zip(self.known_digits()).filter(|(_, digit)| !digit.is_zero()) {
            match k {
                0 => write!(f, "{digit} + ")?,
                _ if digit.is_one() => write!(f, "{} + ", power(k))?,
                _ => write!(f, "{digit}*{} + ", power(k))?,
            }
        }
        write!(f, "O({})", power(order + i64::from(digits)))
    }
}

impl fmt::Debug for Padic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
