//! Integers as digits in a base that is a power of two. The library would allocate for each digit, however short.

use dashu_base::BitTest;
use smallvec::SmallVec;

use crate::arith::Natural;

/// The digits of `a` in base `2^width`, from the lowest.
pub fn split(a: &Natural, width: usize) -> Vec<Natural> {
    if width > 64 {
        return a.to_chunks(width).into();
    }
    split_words(a, width).map(Natural::from).collect()
}

/// As [`split`], for a width of at most 64.
pub fn split_words(a: &Natural, width: usize) -> impl ExactSizeIterator<Item = u64> {
    let word = |place: usize| a.as_words().get(place).map_or(0, |&word| u128::from(word));
    let from = move |bit: usize| ((word(bit / 64) | word(bit / 64 + 1) << 64) >> (bit % 64)) as u64;
    (0..a.bit_len()).step_by(width).map(move |bit| from(bit) & u64::MAX >> (64 - width))
}

/// The number with these digits in base `2^width`, from the lowest.
pub fn join(digits: &[Natural], width: usize) -> Natural {
    if width > 64 {
        return Natural::from_chunks(digits.iter(), width);
    }
    join_words(digits.iter().map(|digit| digit.as_words().first().copied().unwrap_or(0)), width)
}

/// As [`join`], for a width of at most 64.
pub fn join_words(digits: impl ExactSizeIterator<Item = u64>, width: usize) -> Natural {
    let mut words = SmallVec::<[u64; 20]>::from_elem(0, digits.len() * width / 64 + 2);
    for (digit, bit) in digits.zip((0..).step_by(width)) {
        let shifted = u128::from(digit) << (bit % 64);
        words[bit / 64] |= shifted as u64;
        words[bit / 64 + 1] = (shifted >> 64) as u64;
    }
    Natural::from_words(&words)
}
