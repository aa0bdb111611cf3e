//! Very small and very large real weights, in scientific notation.

use crate::arith::Rational;
use crate::objective::{Fold, Formula, Function};

/// The zeros beside its digits from which a number is written with an exponent.
const ZEROS: i32 = 6;
/// The digits of a float. A whole number with more has an exponent in any case.
const DIGITS: i32 = 16;

/// What a printer takes as it is spelt.
pub enum Word {
    Input(usize),
    Number { digits: String, power: i32 },
}

/// The size of a weight, if it calls for an exponent.
fn scientific(weight: &Rational) -> Option<Word> {
    let text = format!("{:e}", weight.to_f64().abs());
    let (digits, power) = text.split_once('e')?;
    let (count, power) = (digits.replace('.', "").len() as i32, power.parse::<i32>().ok()?);
    // A short fraction such as 1/300000 is better left exact.
    let is_small = -power >= ZEROS && (count < DIGITS - 1 || weight.bits() > 20);
    (is_small || power + 1 - count >= ZEROS || power >= DIGITS)
        .then(|| Word::Number { digits: digits.into(), power })
}

/// The same formula on a real wire, with each such weight as a sign and a word. Those in a norm are p-adic, and stay.
pub fn with_exponents(formula: Formula<Word>) -> Formula<Word> {
    match formula {
        Formula::Constant(weight) => match scientific(&weight).map(Formula::Input) {
            Some(size) if weight.is_negative() => {
                Formula::Fold(Fold::Product, vec![Formula::Constant((-1).into()), size])
            }
            Some(size) => size,
            None => Formula::Constant(weight),
        },
        Formula::Fold(fold, parts) => {
            let part = |part: Formula<Word>| match part {
                Formula::Constant(_) => with_exponents(part).into_parts(fold),
                _ => vec![with_exponents(part)],
            };
            Formula::Fold(fold, parts.into_iter().flat_map(part).collect())
        }
        Formula::Power(base, k) => Formula::Power(Box::new(with_exponents(*base)), k),
        Formula::Apply(function, inner) if function != Function::Abs => {
            with_exponents(*inner).apply(function)
        }
        other => other,
    }
}
