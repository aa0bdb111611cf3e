//! Row reduction modulo a prime in one word: several rows side by side, with reduction delayed, on threads.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};

use super::rows::{Accumulator, Pivots, Reduce, Row, reduce_block};
use crate::arith::{Ring, WordModulus};
use crate::budget::Budget;
use crate::parallel;

pub const REDUCE: Reduce<WordModulus, u64> = reduce;

/// The rows that are reduced side by side.
pub const LANES: usize = 8;
/// Matrices with this many columns are worth threads.
const MANY_COLUMNS: usize = 1500;

/// How many rows to reduce before their pivots are put to use, if at most `wanted` more are to be found.
pub fn batch(columns: usize, wanted: usize) -> usize {
    wanted.min(if columns < MANY_COLUMNS { LANES } else { 8 * LANES }).next_multiple_of(LANES)
}

fn reduce(
    field: &WordModulus,
    pivots: &Pivots<u64>,
    rows: &[Row<u64>],
    kept: usize,
    budget: &Budget,
) -> Option<Vec<Row<u64>>> {
    let mut reduced = Vec::with_capacity(rows.len());
    for batch in rows.chunks(batch(pivots.len(), usize::MAX)) {
        if batch.len() <= LANES {
            reduced.extend(block(field, pivots, batch, kept, &mut |steps| budget.charge(steps))?);
            continue;
        }
        // An allowance is for one thread, so the others only count their steps.
        let counted = |rows: &&[Row<u64>]| {
            let mut total = 0;
            let rows = block(field, pivots, rows, kept, &mut |steps| {
                total += steps;
                budget.check()
            });
            (rows, total)
        };
        for (rows, steps) in parallel::map(&Vec::from_iter(batch.chunks(LANES)), counted) {
            budget.charge(steps)?;
            reduced.extend(rows?);
        }
    }
    Some(reduced)
}

fn block(
    field: &WordModulus,
    pivots: &Pivots<u64>,
    rows: &[Row<u64>],
    kept: usize,
    charge: &mut dyn FnMut(usize) -> Option<()>,
) -> Option<Vec<Row<u64>>> {
    let p = field.value(field.integer(-1)) + 1;
    if p >> 32 == 0 {
        let short = Short { field: *field, one: field.one(), square: p * p };
        if rows.len() == 1 {
            return reduce_block::<_, 1>(&short, pivots, rows, kept, &mut Vec::new(), charge);
        }
        return dispatch!(Level::new(), _simd => reduce_block::<_, LANES>(&short, pivots, rows, kept, &mut Vec::new(), charge));
    }
    let long = Long { field: *field, one: field.one(), p };
    if rows.len() > LANES / 2 {
        return reduce_block::<_, LANES>(&long, pivots, rows, kept, &mut Vec::new(), charge);
    }
    let (mut reduced, mut sums) = (Vec::with_capacity(rows.len()), Vec::new());
    for row in rows.chunks(1) {
        reduced.extend(reduce_block::<_, 1>(&long, pivots, row, kept, &mut sums, charge)?);
    }
    Some(reduced)
}

/// The element that a sum of products of elements stands for, unless it is zero. The upper word is below p.
#[inline(always)]
fn element(field: &WordModulus, sum: u128) -> Option<u64> {
    let element = match field {
        WordModulus::PowerOfTwo { mask } => sum as u64 & mask,
        WordModulus::Odd { form, .. } => form.reduce(sum),
    };
    (element != 0).then_some(element)
}

/// Sums below p² in one word, for p below 2^32.
struct Short {
    field: WordModulus,
    one: u64,
    square: u64,
}

impl Accumulator for Short {
    type Elem = u64;
    type Sum = u64;

    fn speed(&self, lanes: usize) -> usize {
        if lanes == 1 { 32 } else { 192 }
    }

    fn zero(&self) -> u64 {
        0
    }

    fn start(&self, a: &u64) -> u64 {
        a * self.one
    }

    fn is_blank(&self, sum: &u64) -> bool {
        *sum == 0
    }

    #[inline(always)]
    fn read(&self, sum: &u64) -> Option<u64> {
        element(&self.field, (*sum).into())
    }

    #[inline(always)]
    fn subtract<const N: usize>(&self, sums: &mut [u64; N], a: &u64, factors: &[u64; N]) -> Option<()> {
        let (mut new, a) = (*sums, u64::from(*a as u32));
        for (sum, &factor) in new.iter_mut().zip(factors) {
            let product = a * u64::from(factor as u32);
            *sum =
                sum.wrapping_sub(product).wrapping_add(select_unpredictable(*sum < product, self.square, 0));
        }
        *sums = new;
        Some(())
    }
}

/// Sums below p·2^64 in two words.
struct Long {
    field: WordModulus,
    one: u64,
    p: u64,
}

impl Accumulator for Long {
    type Elem = u64;
    type Sum = u128;

    fn speed(&self, _: usize) -> usize {
        40
    }

    fn zero(&self) -> u64 {
        0
    }

    fn start(&self, a: &u64) -> u128 {
        u128::from(*a) * u128::from(self.one)
    }

    fn is_blank(&self, sum: &u128) -> bool {
        *sum == 0
    }

    #[inline(always)]
    fn read(&self, sum: &u128) -> Option<u64> {
        element(&self.field, *sum)
    }

    #[inline(always)]
    fn subtract<const N: usize>(&self, sums: &mut [u128; N], a: &u64, factors: &[u64; N]) -> Option<()> {
        let a = u128::from(*a);
        for (sum, &factor) in sums.iter_mut().zip(factors) {
            let (difference, borrowed) = sum.overflowing_sub(a * u128::from(factor));
            let high = ((difference >> 64) as u64).wrapping_add(select_unpredictable(borrowed, self.p, 0));
            *sum = u128::from(high) << 64 | u128::from(difference as u64);
        }
        Some(())
    }
}
