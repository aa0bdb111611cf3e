//! Sums of products, which are reduced only once, and linear maps.

use std::iter::successors;

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::kernels::{Factor, LANES, add_image, add_product, carry};
use super::{GaloisRing, Limbs};
use crate::arith::Ring;

/// A sum of so many floats stays off the heap.
const SHORT: usize = 4 * LANES;

/// A polynomial of up to twice the degree, whose limbs may be beyond their radix.
pub struct Sum<'a> {
    ring: &'a GaloisRing,
    /// The coefficients that may not be zero.
    places: usize,
    /// The most products of limbs in one number, with one for all that is not a product.
    terms: usize,
    floats: SmallVec<[f64; SHORT]>,
}

impl<'a> Sum<'a> {
    #[inline(always)]
    pub fn new(ring: &'a GaloisRing, places: usize) -> Self {
        let length = ring.limbs * 2 * ring.parts.width;
        let floats =
            if length <= SHORT { SmallVec::from_buf([0.0; SHORT]) } else { vec![0.0; length].into() };
        Self { ring, places, terms: 1, floats }
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        2 * self.ring.parts.width
    }

    #[inline(always)]
    pub fn limb(&mut self, limb: usize) -> &mut [f64] {
        let stride = self.stride();
        &mut self.floats.as_mut_slice()[limb * stride..][..stride]
    }

    pub fn add(&mut self, sign: f64, a: &Limbs) {
        self.places = self.places.max(a.places);
        for limb in 0..a.count.min(self.ring.limbs) {
            self.limb(limb).iter_mut().zip(a.limb(limb)).for_each(|(sum, c)| *sum += sign * c);
        }
    }

    pub fn add_product(&mut self, a: &Limbs, b: &Limbs) {
        let (ring, (a, b)) = (self.ring, if a.places <= b.places { (a, b) } else { (b, a) });
        if a.places == 0 {
            return;
        }
        let terms = a.places * a.count.min(b.count);
        if self.terms + terms > ring.parts.capacity {
            self.carry();
        }
        (self.places, self.terms) = (self.places.max(a.places + b.places - 1), self.terms + terms);
        let (stride, sum) = (self.stride(), self.floats.as_mut_slice());
        dispatch!(ring.parts.level, simd => add_product(simd, sum, stride, ring.limbs, a.factor(), b.factor()));
    }

    fn carry(&mut self) {
        let (ring, stride, places, sum) = (self.ring, self.stride(), self.places, self.floats.as_mut_slice());
        dispatch!(ring.parts.level, simd => carry(simd, sum, stride, places, ring.radices()));
        self.terms = 1;
    }

    #[inline]
    pub fn reduced(&mut self) -> Limbs {
        self.carry();
        if self.places > self.ring.parts.degree {
            self.fold();
        }
        self.trimmed()
    }

    /// Replaces the powers of w from the degree on.
    fn fold(&mut self) {
        let (ring, degree) = (self.ring, self.ring.parts.degree);
        let matrix = ring.parts.high_powers.get_or_init(|| Matrix::high_powers(&ring.whole()));
        let (mut high, places) = (Sum::new(ring, 0), self.places - degree);
        for limb in 0..ring.limbs {
            high.limb(limb)[..places].swap_with_slice(&mut self.limb(limb)[degree..][..places]);
        }
        let high =
            Factor { floats: &high.floats, start: 0, stride: self.stride(), count: ring.limbs, places };
        self.add_image(matrix, high);
    }

    /// Adds the image of `a` to a reduced sum, and carries.
    fn add_image(&mut self, matrix: &Matrix, a: Factor) {
        let (ring, stride, sum) = (self.ring, self.stride(), self.floats.as_mut_slice());
        dispatch!(ring.parts.level, simd => add_image(simd, sum, stride, ring.limbs, a, &matrix.0));
        self.places = ring.parts.degree;
        self.carry();
    }

    /// The element, for a sum that is reduced already.
    pub fn trimmed(&mut self) -> Limbs {
        let (mut places, mut count, most) = (0, 0, self.places);
        for limb in 0..self.ring.limbs {
            if let Some(last) = self.limb(limb)[..most].iter().rposition(|&c| c != 0.0) {
                (places, count) = (places.max(last + 1), limb + 1);
            }
        }
        let mut a = Limbs::zeros(places, count);
        let Factor { start, stride, .. } = a.factor();
        let floats = a.floats.as_mut_slice();
        for limb in 0..count {
            let target = floats[start + limb * stride..][..stride - LANES].as_chunks_mut::<LANES>().0;
            target.iter_mut().zip(self.limb(limb).as_chunks().0).for_each(|(target, lanes)| *target = *lanes);
        }
        a
    }
}

/// A linear map, as one square matrix for each limb.
#[derive(Debug)]
pub struct Matrix(Vec<Vec<f64>>);

impl Matrix {
    /// The map that takes the powers of w to the first of `images`.
    pub fn new(ring: &GaloisRing, images: impl Iterator<Item = Limbs>) -> Self {
        let (width, mut limbs) = (ring.parts.width, Vec::new());
        for (row, image) in images.take(ring.parts.degree).enumerate() {
            limbs.resize_with(image.count.max(limbs.len()), || vec![0.0; width * width]);
            for (limb, matrix) in limbs.iter_mut().enumerate().take(image.count) {
                for (strip, lanes) in image.limb(limb).chunks(LANES).enumerate() {
                    matrix[(strip * width + row) * LANES..][..lanes.len()].copy_from_slice(lanes);
                }
            }
        }
        Self(limbs)
    }

    /// The product by `w^degree`.
    fn high_powers(ring: &GaloisRing) -> Self {
        let degree = ring.parts.degree;
        let first = ring.neg(&ring.element(ring.parts.modulus[..degree].iter().cloned()));
        let times_w = |power: &Limbs| {
            let (mut sum, mut top) = (Sum::new(ring, degree), Sum::new(ring, 1));
            for limb in 0..power.count {
                let (lower, last) = power.limb(limb).split_at(power.places.min(degree - 1));
                sum.limb(limb)[1..=lower.len()].copy_from_slice(lower);
                top.limb(limb)[..last.len()].copy_from_slice(last);
            }
            sum.add_product(&top.trimmed(), &first);
            Some(sum.reduced())
        };
        Self::new(ring, successors(Some(first.clone()), times_w))
    }

    pub fn apply(&self, ring: &GaloisRing, a: &Limbs) -> Limbs {
        let mut sum = Sum::new(ring, 0);
        sum.add_image(self, a.factor());
        sum.trimmed()
    }
}
