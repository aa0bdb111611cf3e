//! Products in F_2[t], with one bit for each coefficient.

use dashu_int::{UBig, Word};
use smallvec::SmallVec;

const BITS: usize = Word::BITS as usize;

/// Factors with fewer words than this are multiplied directly.
const KARATSUBA_WORDS: usize = 48;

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

pub fn product(a: &UBig, b: &UBig) -> UBig {
    if let (Ok(a), Ok(b)) = (u64::try_from(a), u64::try_from(b)) {
        return word_product(a, b).into();
    }
    let (a, b) = (a.as_words(), b.as_words());
    let mut sum = SmallVec::<[Word; 32]>::from_elem(0, a.len() + b.len());
    add_product(&mut sum, a, b);
    UBig::from_words(&sum)
}

#[inline]
fn add(sum: &mut [Word], a: &[Word]) {
    sum.iter_mut().zip(a).for_each(|(sum, a)| *sum ^= a);
}

fn add_product(sum: &mut [Word], a: &[Word], b: &[Word]) {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let half = long.len().div_ceil(2);
    if short.len() <= 2 || long.len() <= 6 {
        for (i, &x) in short.iter().enumerate() {
            for (j, &y) in long.iter().enumerate() {
                let both = word_product(x as _, y as _);
                add(&mut sum[i + j..], &[both as Word, (both >> BITS) as Word]);
            }
        }
    } else if short.len() < KARATSUBA_WORDS {
        add(sum, &comb(short, long));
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

/// Horner's rule over the bytes of a word, with a table of the multiples of `long` for each half of a byte.
fn comb(short: &[Word], long: &[Word]) -> Vec<Word> {
    let n = long.len() + 1;
    let mut table = vec![0; 32 * n];
    for (rows, first_bit) in table.chunks_mut(16 * n).zip([0, 4]) {
        for bit in 0..4 {
            let (known, new) = rows.split_at_mut(n << bit);
            let (power, others) = new.split_at_mut(n);
            power[..n - 1].copy_from_slice(long);
            shift_up(power, first_bit + bit);
            for (row, lower) in others.chunks_mut(n).zip(known.chunks(n).skip(1)) {
                row.iter_mut().zip(lower.iter().zip(&*power)).for_each(|(c, (a, b))| *c = a ^ b);
            }
        }
    }
    let mut sum = vec![0; short.len() + long.len()];
    for bit in (0..BITS).step_by(8).rev() {
        shift_up(&mut sum, 8);
        for (i, word) in short.iter().enumerate() {
            let byte = usize::from((word >> bit) as u8);
            let (low, high) = (&table[byte % 16 * n..][..n], &table[(16 + byte / 16) * n..][..n]);
            sum[i..i + n].iter_mut().zip(low.iter().zip(high)).for_each(|(c, (a, b))| *c ^= a ^ b);
        }
    }
    sum
}

#[inline]
fn shift_up(words: &mut [Word], bits: usize) {
    let mut below = 0;
    for word in words {
        (*word, below) = (*word << bits | below >> 1 >> (BITS - 1 - bits), *word);
    }
}
