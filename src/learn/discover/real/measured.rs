//! A real target in its own unit, with what formulas for it are judged by.

use super::descent::ROUNDING;
use super::digits::Digits;
use super::likelihood::Likelihood;

/// The nats by which a formula must be shorter than the digits that it gives, to be beyond chance.
const BEYOND_CHANCE: f64 = 6.0;

pub struct Measured {
    pub y: Vec<f64>,
    pub likelihood: Likelihood,
    digits: Digits,
    /// The nats that write it with no formula.
    information: f64,
}

impl Measured {
    pub fn new(y: Vec<f64>) -> Self {
        let digits = Digits::of(&y);
        Self { likelihood: Likelihood::new(&y, ROUNDING), information: digits.information(&y), digits, y }
    }

    /// Whether a formula of `length` nats gives it to the last digit, beyond chance. A target may have more digits than
    /// a fit resolves, and then it is enough that the errors `are_negligible`.
    pub fn is_settled_by(&self, length: f64, errors: &[f64], are_negligible: bool) -> bool {
        length + BEYOND_CHANCE < self.information
            && (are_negligible && self.digits.are_rounded || self.digits.account_for(&self.y, errors))
    }
}
