//! How large a text, and what it stands for, may be.

use crate::error::{Error, Limit, Result};

pub const LENGTH: Limit = Limit { what: "the length of the text in bytes", most: 1 << 24 };
pub const NAME_LENGTH: Limit = Limit { what: "the length of a name in bytes", most: 256 };
/// An unoptimised build takes about 11 kB of stack a level, and a spawned thread has 2 MiB.
pub const NESTING: Limit = Limit { what: "the depth of nesting", most: 128 };
pub const DEGREE: Limit = Limit { what: "the degree", most: 1 << 20 };
pub const NUMBER_BITS: Limit = Limit { what: "the size of a number in bits", most: 1 << 22 };
pub const EXPANDED_BYTES: Limit = Limit { what: "the size in bytes once expanded", most: 1 << 27 };
pub const WORK: Limit = Limit { what: "the work of expanding, in word operations", most: 1 << 30 };

impl Limit {
    /// As `check`, for an estimate, which may be too large for any integer type.
    pub(super) fn check_estimate(self, size: f64) -> Result<()> {
        if size <= self.most as f64 { Ok(()) } else { Err(self.passed_by(size)) }
    }

    pub(super) fn passed_by(self, size: f64) -> Error {
        let found = if size < 1e300 { format!("about {size:.2e}") } else { "over 1e300".into() };
        Error::TooLarge { what: self.what, found, limit: self.most }
    }
}
