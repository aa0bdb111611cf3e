//! Loops on whole numbers that are held in floats, where they are exact and take vector instructions.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

pub const LANES: usize = 8;

/// Sums of products stay below this, so that [`Radix::divide`] is exact.
pub const ROOM: u64 = 1 << 49;

/// The rows that are added at once, each to its own sum so that none waits for another.
const ROWS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Radix {
    pub value: u64,
    inverse: f64,
}

impl Radix {
    pub fn new(value: u64) -> Self {
        Self { value, inverse: 1.0 / value as f64 }
    }

    /// The quotient and remainder. Adding a half keeps the quotient further from an integer than it is rounded.
    #[inline(always)]
    fn divide<S: Simd>(self, x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let quotient = ((x + 0.5) * self.inverse).floor();
        (quotient, x - quotient * self.value as f64)
    }
}

/// Brings the first `places` numbers of each limb below its radix. What the last limb would carry is dropped.
#[inline(always)]
pub fn carry<S: Simd>(simd: S, limbs: &mut [f64], stride: usize, places: usize, radices: &[Radix]) {
    for block in 0..places.div_ceil(LANES) {
        let mut carried = f64x8::splat(simd, 0.0);
        for (limb, radix) in radices.iter().enumerate() {
            let lanes = &mut limbs[limb * stride + block * LANES..][..LANES];
            let (quotient, rest) = radix.divide(f64x8::from_slice(simd, lanes) + carried);
            rest.store_slice(lanes);
            carried = quotient;
        }
    }
}

/// Some limbs of a polynomial, each followed by zeros to the end of its last vector.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub floats: &'a [f64],
    /// Where the first limb starts, and how far apart they are.
    pub start: usize,
    pub stride: usize,
    pub count: usize,
    pub places: usize,
}

impl Factor<'_> {
    /// The limbs that meet one of `other` limbs in limb `limb` of a product.
    #[inline(always)]
    fn meeting(&self, other: usize, limb: usize) -> Range<usize> {
        (limb + 1).saturating_sub(other)..self.count.min(limb + 1)
    }

    /// These coefficients of a limb, in groups.
    #[inline(always)]
    fn groups(&self, limb: usize, places: &Range<usize>) -> &[[f64; ROWS]] {
        let start = self.start + limb * self.stride;
        self.floats[start + places.start..start + places.end].as_chunks().0
    }
}

#[inline(always)]
fn add_parts<S: Simd>(simd: S, sum: &mut [f64], [a, b, c, d]: [f64x8<S>; ROWS]) {
    let sum = &mut sum[..LANES];
    (f64x8::from_slice(simd, sum) + (a + b) + (c + d)).store_slice(sum);
}

/// Adds a product to the limbs of `sum`. Each limb of `b` lies between two vectors of zeros.
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, sum: &mut [f64], stride: usize, limbs: usize, a: Factor, b: Factor) {
    for block in 0..(a.places + b.places - 1).div_ceil(LANES) {
        let k = block * LANES;
        let places =
            (k + 1).saturating_sub(b.places) / ROWS * ROWS..a.places.next_multiple_of(ROWS).min(k + LANES);
        for limb in 0..limbs.min(a.count + b.count - 1) {
            let mut parts = [f64x8::splat(simd, 0.0); ROWS];
            for i in a.meeting(b.count, limb) {
                let mut end = b.start + (limb - i) * b.stride + k + LANES - places.start;
                for scalars in a.groups(i, &places) {
                    let window = &b.floats[..end].last_chunk::<{ LANES + ROWS - 1 }>().expect("it is padded");
                    for row in 0..ROWS {
                        let lanes = f64x8::from_slice(simd, &window[ROWS - 1 - row..][..LANES]);
                        parts[row] = lanes.mul_add(scalars[row], parts[row]);
                    }
                    end -= ROWS;
                }
            }
            add_parts(simd, &mut sum[limb * stride + k..], parts);
        }
    }
}

/// Adds the product of a row and a square matrix of half the `stride`. The matrix has a list of floats for each
/// limb, in strips one vector wide.
#[inline(always)]
pub fn add_image<S: Simd>(
    simd: S,
    sum: &mut [f64],
    stride: usize,
    limbs: usize,
    a: Factor,
    matrix: &[Vec<f64>],
) {
    let (width, places) = (stride / 2, 0..a.places.next_multiple_of(ROWS));
    for block in 0..width / LANES {
        for limb in 0..limbs.min(a.count + matrix.len()) {
            let mut parts = [f64x8::splat(simd, 0.0); ROWS];
            for i in a.meeting(matrix.len(), limb) {
                let strip =
                    matrix[limb - i][block * width * LANES..].as_chunks::<LANES>().0.as_chunks::<ROWS>().0;
                for (scalars, rows) in a.groups(i, &places).iter().zip(strip) {
                    for row in 0..ROWS {
                        parts[row] = f64x8::from_slice(simd, &rows[row]).mul_add(scalars[row], parts[row]);
                    }
                }
            }
            add_parts(simd, &mut sum[limb * stride + block * LANES..], parts);
        }
    }
}
