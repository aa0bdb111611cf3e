//! The description length of a formula, in nats.

use super::closed_form::ClosedForm;
use super::form::{Base, Number, Sum, Term};

/// The nats that it takes to write a term, an input, a pair of brackets and a function.
const TERM: f64 = 1.0;
const INPUT: f64 = 2.0;
const GROUP: f64 = 1.0;
const FUNCTION: f64 = 3.5;
/// The nats against a term such as `1/x` in a divisor, which is hard to read and undefined at zero.
const RECIPROCAL: f64 = 1.9;
/// The nats against a power of an input taken out of a polynomial in it, which reads best in full.
const NESTED: f64 = 8.0;

/// The nats that it takes to write a number, which are at most the `price` of a free one.
fn length(number: Number, price: f64) -> f64 {
    match number.value.abs() {
        _ if number.is_free => price,
        0.0 | 1.0 => 0.0,
        2.0 | 0.5 => 1.9,
        x => ClosedForm::of(x).map_or(price, |closed| closed.cost.min(price)),
    }
}

impl Term {
    /// The nats that it takes to write, if a free number takes `price`.
    pub fn length(&self, price: f64) -> f64 {
        let factor = |(base, power): &(Base, Number)| {
            let is_below = power.value < 0.0;
            let base = match base {
                Base::Input(_) => INPUT,
                Base::Group(sum) => {
                    let reciprocals = sum.0.iter().filter(|term| is_below && term.is_reciprocal()).count();
                    let is_nested = power.is(1.0) && self.factors.iter().any(|(x, _)| sum.is_in(x));
                    let nesting = if is_nested { NESTED } else { 0.0 };
                    GROUP + sum.length(price) + RECIPROCAL * reciprocals as f64 + nesting
                }
                Base::Apply(_, sum) => FUNCTION + sum.length(price) - TERM,
            };
            base + length(*power, price) + if is_below { 0.3 } else { 0.0 }
        };
        let sign = if self.scale.value < 0.0 { 0.05 } else { 0.0 };
        TERM + sign + length(self.scale, price) + self.factors.iter().map(factor).sum::<f64>()
    }
}

impl Sum {
    pub fn length(&self, price: f64) -> f64 {
        self.0.iter().map(|term| term.length(price)).sum()
    }

    /// Whether it is made of powers of this base alone.
    fn is_in(&self, base: &Base) -> bool {
        self.0.iter().flat_map(|term| &term.factors).all(|factor| factor.0 == *base)
    }
}
