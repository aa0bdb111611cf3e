//! Loops over whole columns, in forms that vectorise.

use std::f64::consts::{LN_2, LOG2_E};

use crate::objective::Function::{self, Exp, Log, Tanh};

/// Sets `y` to a function of `x`.
#[inline(always)]
pub fn apply(function: Function, x: &[f64], y: &mut [f64]) {
    match function {
        Exp => update(y, x, |_, x| exp(x)),
        Tanh => update(y, x, |_, x| 1.0 - 2.0 / (exp(2.0 * x) + 1.0)),
        _ => update(y, x, |_, x| function.at(x)),
    }
}

/// The derivative at `x`, where the value is `y`. The common functions get loops with no branch in them.
#[inline(always)]
pub fn slope(function: Function, x: &[f64], y: &[f64], slope: &mut [f64]) {
    match function {
        Exp => fill(slope, x, y, |x, y| Exp.slope(&x, &y)),
        Log => fill(slope, x, y, |x, y| Log.slope(&x, &y)),
        Tanh => fill(slope, x, y, |x, y| Tanh.slope(&x, &y)),
        _ => fill(slope, x, y, |x, y| function.slope(&x, &y)),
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
