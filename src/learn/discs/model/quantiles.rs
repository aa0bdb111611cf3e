//! A real column as discs and as a number to take slopes of.

use super::moments;

/// With the code of a missing cell, the bins fit a byte.
pub const MOST_BINS: usize = 128;
/// Quantiles are taken from about this many rows at most.
const MOST_SAMPLES: usize = 1 << 16;
/// Slopes stop this many times the span of the central nine tenths beyond it, so that no outlier rules them.
const REACH: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Quantiles {
    /// The upper ends of all bins but the last, in order.
    #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
    pub cuts: Vec<f64>,
    /// The range to which a value is clamped before it is standardised.
    #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
    pub range: [f64; 2],
    #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
    pub mean: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
    pub deviation: f64,
    /// The least and the greatest finite value, and how many such values there were.
    #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
    pub seen: [f64; 2],
    pub count: usize,
}

impl Quantiles {
    pub fn new(values: &[f64]) -> Self {
        let finite = values.iter().copied().filter(|x| x.is_finite());
        let count = finite.clone().count();
        // An odd stride is less likely to keep step with a pattern in the rows.
        let mut sorted: Vec<f64> = finite.clone().step_by((count / MOST_SAMPLES) | 1).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let Some(last) = sorted.len().checked_sub(1) else { return Self::default() };
        let gaps = || (1..=last).filter(|&place| sorted[place - 1] < sorted[place]);
        let least = if gaps().count() < MOST_BINS { 1 } else { sorted.len().div_ceil(MOST_BINS) };
        let (mut cuts, mut start) = (Vec::new(), 0);
        for place in gaps() {
            // A value that fills a bin gets one to itself.
            let is_common = sorted.get(place + 2 * least) == Some(&sorted[place]);
            if (place - start >= least || is_common) && cuts.len() + 1 < MOST_BINS {
                cuts.push(sorted[place - 1].midpoint(sorted[place]));
                start = place;
            }
        }
        let (low, high) = (sorted[last / 20], sorted[last - last / 20]);
        let range = if low < high {
            [(low - REACH * (high - low)).max(f64::MIN), (high + REACH * (high - low)).min(f64::MAX)]
        } else {
            [sorted[0], sorted[last]]
        };
        let seen = finite.clone().fold([low, high], |[least, most], x| [least.min(x), most.max(x)]);
        let (mean, deviation) = moments(finite.map(|x| x.clamp(range[0], range[1])));
        Self { cuts, range, mean, deviation, seen, count }
    }

    /// The code of a missing cell, which follows those of the bins.
    pub fn missing(&self) -> u8 {
        self.cuts.len() as u8 + 1
    }

    pub fn code(&self, x: f64) -> u8 {
        if x.is_nan() { self.missing() } else { self.cuts.partition_point(|&cut| cut < x) as u8 }
    }

    /// The value in standard deviations from the mean, unless it is missing or the column is constant.
    pub fn standard(&self, x: f64) -> Option<f32> {
        let standard = x.clamp(self.range[0], self.range[1]) / self.deviation - self.mean / self.deviation;
        Some(standard as f32).filter(|standard| standard.is_finite())
    }

    /// The standard deviations by which a value lies beyond those seen, if it does, and the part of them that slopes
    /// follow. Both are negative below.
    pub fn beyond(&self, x: f64) -> Option<[f64; 2]> {
        let (edge, most) = (x.clamp(self.seen[0], self.seen[1]), f64::from(f32::MAX));
        (x != edge).then_some(())?;
        let followed = self.standard(x)? - self.standard(edge)?;
        Some([(x / self.deviation - edge / self.deviation).max(-most).min(most), followed.into()])
    }

    pub fn is_valid(&self) -> bool {
        self.cuts.len() < MOST_BINS
            && self.cuts.is_sorted()
            && self.range.is_sorted()
            && self.seen.is_sorted()
    }
}
