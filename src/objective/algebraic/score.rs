//! What is known of a norm on a region, and of the value and the bound that follow.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::objective::{Estimate, Interval, Real};

/// The order of a norm that is zero.
pub const VANISHED: i64 = i64::MAX;

/// A hash that is far from linear, so that sums of them do not collide.
#[inline]
pub fn mix(x: &impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(x);
    let wide =
        u128::from(hash ^ 0x9e37_79b9_7f4a_7c15) * u128::from(hash.rotate_left(29) ^ 0xd1b5_4a32_d192_ed03);
    wide as u64 ^ (wide >> 64) as u64
}

/// What is known of one norm on a region: it is `|π|^order` on the whole cell, and may get smaller inside it
/// unless it is settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Status {
    pub order: i64,
    pub settled: bool,
}

impl Status {
    /// The least and the greatest order on the region.
    pub fn orders(&self) -> (i64, i64) {
        (self.order, if self.settled { self.order } else { VANISHED })
    }

    pub fn range<R: Real>(self, norm: R) -> Interval<R> {
        if self.settled { Interval::point(norm) } else { Interval::up_to(norm) }
    }
}

/// A value with a lower bound, or a share of both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub value: Estimate,
    pub bound: Estimate,
    /// The sum of a hash of each term's share of the value. Scores that are alike in this are the same sum.
    pub signature: u64,
}

impl std::ops::AddAssign for Score {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        let signature = self.signature.wrapping_add(other.signature);
        *self = Self { value: self.value + other.value, bound: self.bound + other.bound, signature };
    }
}
