//! Sparse rows over a field, reduced by monic pivots in a dense accumulator.

use std::any::Any;
use std::sync::Arc;

use super::{STRIDE, words};
use crate::algebra::ideal::span::may_combine;
use crate::arith::Ring;
use crate::budget::Budget;

/// Entries that are not zero. The multiples of one polynomial share their coefficients.
#[derive(Clone)]
pub struct Row<E> {
    pub columns: Vec<u32>,
    pub coefficients: Arc<[E]>,
}

impl<E: Clone> Row<E> {
    pub fn entries(&self) -> impl Iterator<Item = (usize, &E)> {
        self.columns.iter().map(|&column| column as usize).zip(self.coefficients.iter())
    }
}

/// For each column, the monic row that starts there, if there is one.
pub type Pivots<E> = [Option<Row<E>>];

/// Reduces rows by pivots, but for so many entries at the start of each.
pub type Reduce<R, E> = fn(&R, &Pivots<E>, &[Row<E>], usize, &Budget) -> Option<Vec<Row<E>>>;

/// The reduction that is made for this field, if there is one.
fn specialised<R: Ring>() -> Option<Reduce<R, R::Elem>> {
    (&words::REDUCE as &dyn Any).downcast_ref().copied()
}

/// The rows with no entry left in the column of a pivot, other than the first `kept` entries of each.
pub fn reduce<R: Ring>(
    field: &R,
    pivots: &Pivots<R::Elem>,
    rows: &[Row<R::Elem>],
    kept: usize,
    budget: &Budget,
) -> Option<Vec<Row<R::Elem>>> {
    if let Some(reduce) = specialised() {
        return reduce(field, pivots, rows, kept, budget);
    }
    let (plain, mut reduced) = (Plain(field, budget), Vec::with_capacity(rows.len()));
    for row in rows.chunks(1) {
        reduced.extend(reduce_block::<_, 1>(&plain, pivots, row, kept, &mut |steps| budget.charge(steps))?);
    }
    Some(reduced)
}

/// The reduced echelon form of what the pivots leave of `rows`, whose rank is at most `rank`, by first column.
pub fn echelon<R: Ring>(
    field: &R,
    pivots: &mut Pivots<R::Elem>,
    mut rows: &[Row<R::Elem>],
    rank: usize,
    budget: &Budget,
) -> Option<Vec<Row<R::Elem>>> {
    let mut found = Vec::new();
    while !rows.is_empty() && found.len() < rank {
        let size = specialised::<R>().map_or(1, |_| words::batch(pivots.len(), rank - found.len()));
        let (batch, before) = (rows.split_off(..size.min(rows.len()))?, found.len());
        for mut row in reduce(field, pivots, batch, 0, budget)? {
            if found.len() > before && !row.columns.is_empty() {
                row = reduce(field, pivots, &[row], 0, budget)?.pop()?;
            }
            let Some((first, c)) = row.entries().next() else { continue };
            budget.charge(8 + row.columns.len() * field.cost(c) / size.min(8))?;
            let inverse = field.inverse(c)?;
            let scaled = |c| may_combine(field, [c, &inverse], budget).map(|()| field.mul(c, &inverse));
            let coefficients = row.coefficients.iter().map(scaled).collect::<Option<_>>()?;
            pivots[first] = Some(Row { columns: row.columns, coefficients });
            found.push(first);
        }
    }
    // From the last column back, so that each row is reduced by rows that are reduced already.
    found.sort_unstable();
    for firsts in found.rchunks(specialised::<R>().map_or(1, |_| words::LANES)) {
        let is_reducible = |row: &Row<_>| row.columns[1..].iter().any(|&j| pivots[j as usize].is_some());
        let rows: Vec<_> =
            firsts.iter().flat_map(|&j| &pivots[j]).filter(|row| is_reducible(row)).cloned().collect();
        for row in reduce(field, pivots, &rows, 1, budget)? {
            let first = row.columns[0] as usize;
            pivots[first] = Some(row);
        }
    }
    found.into_iter().map(|first| pivots[first].take()).collect()
}

/// Sums of products in a field, which need not be reduced until they are read.
pub trait Accumulator {
    type Elem: Clone;
    type Sum: Clone;

    /// The products that take one step, where `lanes` rows are reduced together.
    fn speed(&self, lanes: usize) -> usize;
    fn zero(&self) -> Self::Elem;
    fn start(&self, a: &Self::Elem) -> Self::Sum;
    fn is_blank(&self, sum: &Self::Sum) -> bool;
    /// The value, unless it is zero.
    fn read(&self, sum: &Self::Sum) -> Option<Self::Elem>;
    /// Takes `a·factor` from each sum. `None` if the work must stop.
    fn subtract<const N: usize>(
        &self,
        sums: &mut [Self::Sum; N],
        a: &Self::Elem,
        factors: &[Self::Elem; N],
    ) -> Option<()>;

    /// As [`Ring::cost`].
    fn cost(&self, _a: &Self::Elem) -> usize {
        1
    }
}

/// Reduces up to `N` rows side by side, so that each pivot is read once for all. It reports its steps to `charge`,
/// and is inlined so that it takes on the vector instructions of its caller.
#[inline(always)]
pub fn reduce_block<A: Accumulator, const N: usize>(
    field: &A,
    pivots: &Pivots<A::Elem>,
    rows: &[Row<A::Elem>],
    kept: usize,
    charge: &mut dyn FnMut(usize) -> Option<()>,
) -> Option<Vec<Row<A::Elem>>> {
    let blank: [_; N] = std::array::from_fn(|_| field.start(&field.zero()));
    let (mut sums, mut start) = (vec![blank; pivots.len()], pivots.len());
    let mut left = Vec::with_capacity(rows.len());
    for (lane, row) in rows.iter().enumerate() {
        left.push((row.columns[..kept].to_vec(), row.coefficients[..kept].to_vec()));
        for (column, c) in row.entries().skip(kept) {
            sums[column][lane] = field.start(c);
            start = start.min(column);
        }
    }
    let mut steps = 4 * rows.len() + pivots.len() * N / 16;
    for (column, pivot) in pivots.iter().enumerate().skip(start) {
        if sums[column].iter().all(|sum| field.is_blank(sum)) {
            continue;
        }
        let Some(pivot) = pivot else {
            for (sum, (columns, coefficients)) in sums[column].iter().zip(&mut left) {
                if let Some(c) = field.read(sum) {
                    columns.push(column as u32);
                    coefficients.push(c);
                }
            }
            continue;
        };
        let factors: [_; N] =
            std::array::from_fn(|i| field.read(&sums[column][i]).unwrap_or_else(|| field.zero()));
        steps += 1 + pivot.columns.len() * N * field.cost(&factors[0]) / field.speed(N);
        if steps > STRIDE {
            charge(std::mem::take(&mut steps))?;
        }
        for (&j, a) in pivot.columns[1..].iter().zip(&pivot.coefficients[1..]) {
            field.subtract(&mut sums[j as usize], a, &factors)?;
        }
    }
    charge(steps)?;
    Some(
        left.into_iter()
            .map(|(columns, coefficients)| Row { columns, coefficients: coefficients.into() })
            .collect(),
    )
}

/// A field's own arithmetic. It keeps each sum negated, since rings fuse a product with a sum but not a difference.
struct Plain<'a, R>(&'a R, &'a Budget<'a>);

impl<R: Ring> Accumulator for Plain<'_, R> {
    type Elem = R::Elem;
    type Sum = R::Elem;

    fn speed(&self, _: usize) -> usize {
        1
    }

    fn zero(&self) -> R::Elem {
        self.0.zero()
    }

    fn start(&self, a: &R::Elem) -> R::Elem {
        self.0.neg(a)
    }

    fn is_blank(&self, sum: &R::Elem) -> bool {
        self.0.is_zero(sum)
    }

    fn read(&self, sum: &R::Elem) -> Option<R::Elem> {
        (!self.0.is_zero(sum)).then(|| self.0.neg(sum))
    }

    fn subtract<const N: usize>(
        &self,
        sums: &mut [R::Elem; N],
        a: &R::Elem,
        factors: &[R::Elem; N],
    ) -> Option<()> {
        for (sum, factor) in sums.iter_mut().zip(factors) {
            may_combine(self.0, [a, factor], self.1)?;
            *sum = self.0.mul_add(a, factor, sum);
        }
        Some(())
    }

    fn cost(&self, a: &R::Elem) -> usize {
        self.0.cost(a)
    }
}
