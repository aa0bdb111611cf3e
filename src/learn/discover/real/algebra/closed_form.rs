//! Recognising a float as a fraction, or such a multiple of a power of π or of a square root.

use std::f64::consts::PI;

/// What a fraction may be multiplied by: twice the exponent of π, a number under a root, and the nats to write them.
const UNITS: [(i32, i32, f64); 11] = [
    (0, 1, 0.0),
    (2, 1, 3.5),
    (-2, 1, 3.5),
    (4, 1, 6.0),
    (-4, 1, 6.0),
    (-1, 2, 6.0),
    (1, 2, 7.0),
    (-1, 1, 7.0),
    (1, 1, 7.0),
    (0, 2, 6.0),
    (0, 3, 7.0),
];

/// `above/below · √(radicand · π^halves)`.
#[derive(Clone, Copy, Debug)]
pub struct ClosedForm {
    pub above: f64,
    pub below: f64,
    pub halves: i32,
    pub radicand: i32,
    pub value: f64,
    /// The nats that write it, and those that it loses by being off.
    pub cost: f64,
}

impl ClosedForm {
    /// The cheapest closed form near `x` that costs under `most`. An exponent is a plain fraction.
    pub fn near(x: f64, is_exponent: bool, mut most: f64, loss: impl Fn(f64) -> f64) -> Option<Self> {
        let mut best = None;
        for &(halves, radicand, extra) in &UNITS[..if is_exponent { 1 } else { UNITS.len() }] {
            let root = (f64::from(radicand) * PI.powi(halves)).sqrt();
            let unit = x.signum() * if halves % 2 == 0 && radicand == 1 { PI.powi(halves / 2) } else { root };
            // The convergents of the continued fraction, after the nearest whole number and half.
            let (mut rest, mut old, mut new) = (x / unit, (0.0, 1.0), (1.0, 0.0));
            let plain = [(rest.round().max(1.0), 1.0), (rest.floor() + 0.5, 0.5)]
                .map(|(x, step)| (x / step, 1.0 / step));
            let convergents = std::iter::repeat_with(|| {
                let whole = rest.floor();
                (old, new, rest) =
                    (new, (whole * new.0 + old.0, whole * new.1 + old.1), (rest - whole).recip());
                new
            });
            for (place, (above, below)) in
                plain.into_iter().chain(convergents).enumerate().filter(|c| c.1.0 != 0.0)
            {
                let size: f64 = above * below;
                let length = extra + if size == 1.0 { 0.0 } else { 0.5 + 2.0 * size.ln() };
                if place > 1 && (length >= most || is_exponent && below > 10.0 || length.is_nan()) {
                    break;
                }
                let value = above / below * unit;
                let cost = length + loss(value - x);
                if cost < most {
                    (most, best) =
                        (cost, Some(Self { above: above.copysign(x), below, halves, radicand, value, cost }));
                }
            }
        }
        best
    }

    /// The closed form that a fixed number stands for.
    pub fn of(x: f64) -> Option<Self> {
        Self::near(x, false, 32.0, |off| if off.abs() <= 1e-14 * x.abs() { 0.0 } else { f64::INFINITY })
    }
}
