//! Where a number falls along an axis or a colour bar.

use super::shapes::shade;
use super::typeset;
use crate::objective::{Estimate, Value};

/// Numbers whose sizes span fewer powers of ten than this get a linear scale.
const FEWEST_DECADES: f64 = 1.1;
const TICKS: f64 = 7.0;
/// A shorter scale would have steps that round to zero.
const SHORTEST: f64 = 1e-300;

/// A map from numbers to fractions between 0 and 1. Infinite numbers fall on its ends.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// On a logarithmic scale a number lies at `±(log₁₀|x| - floor)`, which leaves room for zero and negatives.
    floor: Option<f64>,
    low: f64,
    high: f64,
}

fn extent(numbers: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    numbers.filter(|x| x.is_finite()).map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The multiples of a round step, of at least `least_step`, between two numbers.
fn round_numbers(low: f64, high: f64, count: f64, least_step: f64) -> (f64, impl Iterator<Item = f64>) {
    let rough = ((high / 2.0 - low / 2.0) / count * 2.0).max(least_step);
    let unit = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|k| k * unit >= rough).unwrap_or(10.0) * unit;
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (step, (first..=last).map(move |k| k as f64 * step))
}

impl Scale {
    pub fn linear(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::spanning(None, numbers.into_iter())
    }

    /// Logarithmic, unless the numbers are much of a size.
    pub fn fitting(numbers: impl Iterator<Item = Estimate> + Clone) -> Self {
        match extent(numbers.clone().filter(|x| x.rank() != 0).map(Estimate::log10)) {
            Some((least, most)) if most - least >= FEWEST_DECADES || least.abs() > 300.0 => {
                let floor = Some(least - ((most - least) / 8.0).max(1.0));
                Self::spanning(floor, numbers.map(|x| Self::place(floor, x)))
            }
            _ => Self::linear(numbers.map(Estimate::to_f64)),
        }
    }

    fn spanning(floor: Option<f64>, places: impl Iterator<Item = f64>) -> Self {
        let (low, high) = extent(places).unwrap_or((0.0, 1.0));
        let margin = match high - low > SHORTEST.max(1e-9 * high.abs()) {
            true => 0.0,
            false if high == 0.0 => 1.0,
            false => SHORTEST.max(high.abs() / 2.0),
        };
        Self { floor, low, high }.widened(margin)
    }

    fn widened(self, margin: f64) -> Self {
        Self { low: (self.low - margin).max(f64::MIN), high: (self.high + margin).min(f64::MAX), ..self }
    }

    /// The whole may be too long for a float.
    fn half_length(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    fn place(floor: Option<f64>, x: Estimate) -> f64 {
        match (floor, x.rank().signum()) {
            (None, _) => x.to_f64(),
            (_, 0) => 0.0,
            (Some(floor), sign) => sign as f64 * (x.log10() - floor),
        }
    }

    /// The same with a margin, so that no mark sits on the frame.
    pub fn padded(self) -> Self {
        self.widened(self.half_length() * 0.08)
    }

    pub fn fraction(&self, x: impl Into<Estimate>) -> f64 {
        self.fraction_at(Self::place(self.floor, x.into()))
    }

    fn fraction_at(&self, place: f64) -> f64 {
        ((place / 2.0 - self.low / 2.0) / self.half_length()).clamp(0.0, 1.0)
    }

    pub fn colour(&self, x: Estimate) -> String {
        shade(self.fraction(x))
    }

    /// Round numbers, as fractions and labels. Those of a linear scale are at least `least_step` apart.
    pub fn ticks(&self, least_step: f64) -> Vec<(f64, String)> {
        let Some(floor) = self.floor else {
            let (step, numbers) = round_numbers(self.low, self.high, TICKS, least_step);
            let label = |x: f64| match step.log10().floor() {
                power @ -5.0..=5.0 => format!("{x:.*}", -power as usize),
                _ if x == 0.0 => "0".into(),
                power => format!("{x:.*e}", (x.abs().log10() - power + 1e-9) as usize),
            };
            return numbers.map(|x| (self.fraction_at(x), typeset(label(x)))).collect();
        };
        let (mut ticks, span) = (Vec::new(), self.high - self.low);
        let has_zero = self.low <= 0.0 && 0.0 <= self.high;
        ticks.extend(has_zero.then(|| (self.fraction_at(0.0), "0".into())));
        for (sign, prefix, near, far) in [(1.0, "", self.low, self.high), (-1.0, "-", -self.high, -self.low)]
        {
            let near = if has_zero { span / 20.0 } else { near };
            if !(0.0 < near && near < far) {
                continue;
            }
            let (from, to) = (near + floor, far + floor);
            let (first, leading): (_, &[f64]) =
                if span < 2.5 { (from.floor(), &[1.0, 2.0, 5.0]) } else { (from, &[1.0]) };
            let (_, powers) = round_numbers(first, to, TICKS * (far - near) / span, 1.0);
            for (power, digit) in powers.flat_map(|power| leading.iter().map(move |digit| (power, digit))) {
                let label = match power {
                    -3.0..=4.0 => format!("{prefix}{:.*}", -power as usize, digit * 10f64.powf(power)),
                    _ => format!("{prefix}{digit}e{power}"),
                };
                let log = power + digit.log10();
                if (from - 1e-9..=to + 1e-9).contains(&log) {
                    ticks.push((self.fraction_at(sign * (log - floor)), typeset(label)));
                }
            }
        }
        ticks
    }
}

/// The place of the first of the least values.
pub fn least_place<'a>(values: impl IntoIterator<Item = &'a Value>) -> usize {
    values.into_iter().enumerate().reduce(|a, b| if b.1 < a.1 { b } else { a }).map_or(0, |least| least.0)
}

/// A value in a few characters: exact if that is short, and else to three digits.
pub fn brief(value: &Value) -> String {
    let (text, estimate) = (value.to_string(), value.estimate());
    if text.len() <= 12 || estimate.rank() == 0 || !estimate.is_finite() {
        return typeset(text);
    }
    let log = estimate.log10();
    let power = (log + 2e-4).floor();
    if (-3.0..3.0).contains(&power) {
        return typeset(format!("≈ {:.*}", (2.0 - power) as usize, estimate.to_f64()));
    }
    typeset(format!("≈ {:.2}e{power}", estimate.rank().signum() as f64 * 10f64.powf(log - power)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(numbers: &[f64]) -> String {
        let mut ticks = Scale::fitting(numbers.iter().map(|&x| x.into())).ticks(0.0);
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_in_range() {
        assert_eq!(labels(&[0.03, 1.0]), "0.05 0.1 0.2 0.5 1");
        assert_eq!(labels(&[-1000.0, -1.0]), "−1000 −100 −10 −1");
        assert_eq!(labels(&[-1.0, 0.1, 100.0]), "−1 −0.1 0 0.1 1 10 100");
        assert_eq!(labels(&[0.0, 0.5]), "0.0 0.1 0.2 0.3 0.4 0.5");
    }

    #[test]
    fn a_scale_reaches_the_ends_of_the_floats() {
        for ends in [[f64::MIN, f64::MAX], [-1.7e308, 0.0], [f64::MAX; 2], [0.0, 5e-324]] {
            let scale = Scale::linear(ends).padded();
            assert!((2..=8).contains(&scale.ticks(0.0).len()), "{ends:?}");
            assert!(scale.fraction(ends[0]) <= scale.fraction(ends[1]), "{ends:?}");
        }
    }
}
