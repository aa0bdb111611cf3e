//! The nats that write a fitted formula as it is printed.

use std::f64::consts::LN_10;

use crate::arith::Rational;
use crate::learn::Graph;
use crate::learn::decimals::significant;
use crate::objective::Function;

/// The nats that say that a constant comes next, and its sign.
const CONSTANT: f64 = 2.5;
/// The digits of a constant that count. More would lower no error that counts, so a formula is not charged for them.
const DIGITS: i32 = 6;

/// As a fraction or as a decimal, whichever is shorter.
fn number(c: &Rational) -> f64 {
    let (digits, first) = significant(c.to_f64());
    let decimal = f64::from(digits.min(DIGITS)) * LN_10 + f64::from(first.abs()).ln_1p();
    let size = c.to_f64().abs() * c.denominator().to_f64().value().powi(2);
    if size <= 1.0 { 0.0 } else { CONSTANT + decimal.min(0.5 + 2.0 * size.ln()) }
}

/// The nats of the real constants. Each costs its digits, so as many constants as rows explain nothing.
pub fn constants(formula: &Graph) -> f64 {
    let own = match formula {
        Graph::Apply(Function::Abs, _) => return 0.0,
        Graph::Constant(c) => number(c),
        Graph::Pi => CONSTANT,
        // The structure pays for squares and roots, and says that any other power has an exponent.
        Graph::Power(_, k) if ![0.5, 2.0].contains(&k.to_f64().abs()) => (number(k) - CONSTANT).max(0.0),
        _ => 0.0,
    };
    own + formula.operands().iter().map(constants).sum::<f64>()
}

/// The nats of the functions, and of the mentions of inputs if there are this many.
pub fn symbols(formula: &Graph, inputs: usize) -> f64 {
    let own = match formula {
        Graph::Input(_) => 1.0 + (inputs as f64).ln(),
        Graph::Apply(..) => 3.0,
        _ => 0.0,
    };
    own + formula.operands().iter().map(|operand| symbols(operand, inputs)).sum::<f64>()
}
