//! Doubled orders on a block of polydiscs.
//!
//! The vectors are explicit, since what the compiler makes of a loop over lanes varies with the build profile.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::valuations::OPEN;

/// One count for each of `N` lanes.
#[derive(Clone, Copy)]
pub struct Counts<const N: usize>(pub [i32; N]);

/// Defines a method that takes `$result` in each lane: by whole vectors, and then one by one.
macro_rules! lanewise {
    ($name:ident, |$a:ident, $b:ident| $result:expr) => {
        #[inline(always)]
        pub fn $name(mut self, simd: impl Simd, other: Self) -> Self {
            let (ours, theirs) = (self.0.as_chunks_mut(), other.0.as_chunks());
            for i in 0..N / 16 {
                let ($a, $b) = (i32x16::load_array(simd, ours.0[i]), i32x16::load_array(simd, theirs.0[i]));
                ours.0[i] = $result.to_array();
            }
            for i in 0..N % 16 {
                let ($a, $b) = (ours.1[i], theirs.1[i]);
                ours.1[i] = $result;
            }
            self
        }
    };
}

impl<const N: usize> Counts<N> {
    #[inline(always)]
    pub fn splat(simd: impl Simd, count: i32) -> Self {
        let mut counts = [0; N];
        let (vectors, rest) = counts.as_chunks_mut();
        for vector in vectors {
            *vector = i32x16::splat(simd, count).to_array();
        }
        rest.fill(count);
        Self(counts)
    }

    lanewise!(plus, |a, b| a + b);
    lanewise!(min, |a, b| a.min(b));
    lanewise!(max, |a, b| a.max(b));
    lanewise!(or, |a, b| a | b);

    /// Whether any of the first `lanes` is an open cell.
    #[inline(always)]
    pub fn any_open(self, simd: impl Simd, lanes: usize) -> bool {
        let mut open = 0;
        for i in 0..N / 16 {
            let cells = i32x16::load_array(simd, self.0.as_chunks().0[i]);
            open |= (cells & OPEN).simd_eq(OPEN).to_bitmask() << (16 * i);
        }
        (open.trailing_zeros() as usize) < lanes
    }

    /// Whether this is below `other` in any lane.
    #[inline(always)]
    pub fn any_below(self, simd: impl Simd, other: Self) -> bool {
        let (ours, theirs) = (self.0.as_chunks(), other.0.as_chunks());
        let mut signs = i32x16::splat(simd, 0);
        for i in 0..N / 16 {
            signs |= i32x16::load_array(simd, ours.0[i]) - i32x16::load_array(simd, theirs.0[i]);
        }
        N >= 16 && signs.simd_lt(0).any_true() || ours.1.iter().zip(theirs.1).any(|(a, b)| a < b)
    }
}
