//! How an element lies in memory.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::kernels::{Factor, LANES};

/// One limb of one vector stays off the heap.
const SHORT: usize = 3 * LANES;

/// An element of a [`GaloisRing`](super::GaloisRing).
#[derive(Debug, PartialEq)]
pub struct Limbs {
    /// The coefficients up to the last that is not zero.
    pub(super) places: usize,
    /// The limbs up to the last that is not zero.
    pub(super) count: usize,
    /// Each limb of all coefficients in turn, between vectors of zeros.
    pub(super) floats: SmallVec<[f64; SHORT]>,
}

impl Limbs {
    /// Room for an element.
    #[inline(always)]
    pub(super) fn zeros(places: usize, count: usize) -> Self {
        let length = count * (places.next_multiple_of(LANES) + LANES) + LANES;
        let floats =
            if length <= SHORT { SmallVec::from_buf([0.0; SHORT]) } else { vec![0.0; length].into() };
        Self { places, count, floats }
    }

    #[inline(always)]
    pub(super) fn factor(&self) -> Factor<'_> {
        let Self { places, count, .. } = *self;
        Factor {
            floats: &self.floats,
            start: LANES,
            stride: places.next_multiple_of(LANES) + LANES,
            count,
            places,
        }
    }

    /// One limb of each coefficient.
    #[inline(always)]
    pub(super) fn limb(&self, limb: usize) -> &[f64] {
        let Factor { floats, start, stride, places, .. } = self.factor();
        &floats[start + limb * stride..][..places]
    }
}

impl Clone for Limbs {
    fn clone(&self) -> Self {
        Self { floats: SmallVec::from_slice(&self.floats), ..*self }
    }
}

impl Eq for Limbs {}

impl Hash for Limbs {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.floats.iter().for_each(|&x| state.write_u32(x as u32));
    }
}
