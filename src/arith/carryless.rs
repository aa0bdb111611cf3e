//! Products in F_2[t], with one bit for each coefficient.

use dashu_int::Word;
use smallvec::SmallVec;

use crate::arith::Natural;

const BITS: usize = Word::BITS as usize;

/// Factors with fewer words than this are multiplied directly.
const KARATSUBA_WORDS: usize = 24;

/// The low word of a product. Integer products of every fourth bit leave room for the carries.
#[inline]
pub fn low_product(a: u64, b: u64) -> u64 {
    let part = |x: u64, i: usize| x & 0x1111_1111_1111_1111 << (i % 4);
    let class = |k: usize| (0..4).fold(0, |sum, i| sum ^ part(a, i).wrapping_mul(part(b, 4 + k - i)));
    (0..4).fold(0, |sum, k| sum | part(class(k), k))
}

/// The whole product of two words, which needs gaps one bit wider.
#[inline]
fn word_product(a: u64, b: u64) -> u128 {
    const FIFTHS: u128 = 0x2108_4210_8421_0842_1084_2108_4210_8421;
    let part = |x: u64, i: usize| u128::from(x & (FIFTHS as u64) << (i % 5));
    let class = |k: usize| (0..5).fold(0, |sum, i| sum ^ (part(a, i) * part(b, 5 + k - i)));
    (0..5).fold(0, |sum, k| sum | class(k) & FIFTHS << k)
}

pub fn product(a: &Natural, b: &Natural) -> Natural {
    if let (Ok(a), Ok(b)) = (u64::try_from(a), u64::try_from(b)) {
        return word_product(a, b).into();
    }
    let (a, b) = (a.as_words(), b.as_words());
    let mut sum = SmallVec::<[Word; 32]>::from_elem(0, a.len() + b.len());
    add_product(&mut sum, a, b);
    Natural::from_words(&sum)
}

#[inline]
fn add(sum: &mut [Word], a: &[Word]) {
    sum.iter_mut().zip(a).for_each(|(sum, a)| *sum ^= a);
}

fn add_product(sum: &mut [Word], a: &[Word], b: &[Word]) {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let half = long.len().div_ceil(2);
    if short.len() < KARATSUBA_WORDS {
        add_short_product(sum, short, long);
    } else if short.len() <= half {
        add_product(sum, short, &long[..half]);
        add_product(&mut sum[half..], short, &long[half..]);
    } else {
        let ((a0, a1), (b0, b1)) = (a.split_at(half), b.split_at(half));
        for (x, y, at) in [(a0, b0, 0), (a1, b1, half)] {
            let mut part = vec![0; x.len() + y.len()];
            add_product(&mut part, x, y);
            add(&mut sum[at..], &part);
            add(&mut sum[at + half..], &part);
        }
        let (mut x, mut y) = (a0.to_vec(), b0.to_vec());
        add(&mut x, a1);
        add(&mut y, b1);
        add_product(&mut sum[half..], &x, &y);
    }
}

#[inline(always)]
fn schoolbook(sum: &mut [Word], short: &[Word], long: &[Word], product: impl Fn(Word, Word) -> [Word; 2]) {
    for (i, &x) in short.iter().enumerate() {
        let mut above = 0;
        for (word, &y) in sum[i..].iter_mut().zip(long) {
            let [low, high] = product(x, y);
            (*word, above) = (*word ^ low ^ above, high);
        }
        sum[i + long.len()] ^= above;
    }
}

fn add_short_product(sum: &mut [Word], short: &[Word], long: &[Word]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("pclmulqdq") {
        #[expect(
            unsafe_code,
            reason = "with products in software, long roots take four times as long as over Q_2"
        )]
        // SAFETY: the processor has just been found to have the one feature that the function needs.
        return unsafe { add_short_product_by_instruction(sum, short, long) };
    }
    schoolbook(sum, short, long, |x, y| {
        let both = word_product(x, y);
        [both as Word, (both >> BITS) as Word]
    });
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "pclmulqdq")]
fn add_short_product_by_instruction(sum: &mut [Word], short: &[Word], long: &[Word]) {
    use std::arch::x86_64::{_mm_clmulepi64_si128, _mm_cvtsi64_si128, _mm_cvtsi128_si64, _mm_unpackhi_epi64};
    schoolbook(sum, short, long, |x, y| {
        let both = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(x as i64), _mm_cvtsi64_si128(y as i64));
        [_mm_cvtsi128_si64(both) as Word, _mm_cvtsi128_si64(_mm_unpackhi_epi64(both, both)) as Word]
    });
}
