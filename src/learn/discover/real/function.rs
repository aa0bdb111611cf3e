//! Real functions of whole columns.

use std::f64::consts::{LN_2, LOG2_E};

use crate::learn::Graph;

/// A function of one real wire.
#[derive(Clone, Copy, Debug)]
pub enum Function {
    Square,
    Inverse,
    Exp,
    Log,
    Tanh,
}

impl Function {
    #[inline(always)]
    pub fn apply(self, x: &[f64], y: &mut [f64]) {
        match self {
            Self::Square => fill(y, x, x, |x, _| x * x),
            Self::Inverse => fill(y, x, x, |x, _| 1.0 / x),
            Self::Exp => fill(y, x, x, |x, _| exp(x)),
            Self::Log => fill(y, x, x, |x, _| x.ln()),
            Self::Tanh => fill(y, x, x, |x, _| 1.0 - 2.0 / (exp(2.0 * x) + 1.0)),
        }
    }

    /// The derivative at `x`, where the value is `y`.
    #[inline(always)]
    pub fn slope(self, x: &[f64], y: &[f64], slope: &mut [f64]) {
        match self {
            Self::Square => fill(slope, x, y, |x, _| 2.0 * x),
            Self::Inverse => fill(slope, x, y, |_, y| -y * y),
            Self::Exp => slope.copy_from_slice(y),
            Self::Log => fill(slope, x, y, |x, _| 1.0 / x),
            Self::Tanh => fill(slope, x, y, |_, y| 1.0 - y * y),
        }
    }

    pub fn graph(self, x: Graph) -> Graph {
        match self {
            Self::Square => match x {
                Graph::Power(base, -1) => base.pow(-2),
                x => x.pow(2),
            },
            Self::Inverse => x.pow(-1),
            Self::Exp if x == 0.into() => 1.into(),
            Self::Exp => Graph::Exp(x.into()),
            Self::Log => Graph::Log(x.into()),
            Self::Tanh => Graph::Tanh(x.into()),
        }
    }
}

/// Sets each cell from those of two other columns.
#[inline(always)]
pub fn fill(out: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = f(a, b);
    }
}

/// Changes each cell by those of another column.
#[inline(always)]
pub fn update(out: &mut [f64], a: &[f64], f: impl Fn(f64, f64) -> f64) {
    for (out, &a) in out.iter_mut().zip(a) {
        *out = f(*out, a);
    }
}

/// The exponential to 13 digits. Unlike the standard one it has no branch or call, so loops over it vectorise.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// Adding this leaves a rounded number, with the bias of an exponent, in the lowest bits.
    const SHIFT: f64 = (3u64 << 51) as f64 + 1023.0;
    const FACTORIALS: [f64; 11] = [39916800., 3628800., 362880., 40320., 5040., 720., 120., 24., 6., 2., 1.];
    let x = x.clamp(-708.0, 710.0);
    let shifted = x * LOG2_E + SHIFT;
    let rest = x - (shifted - SHIFT) * LN_2;
    let mut series = 0.0;
    for factorial in FACTORIALS {
        series = (series + 1.0 / factorial) * rest;
    }
    (series + 1.0) * f64::from_bits(shifted.to_bits() << 52)
}
