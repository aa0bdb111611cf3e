//! A sample of the design in truncated arithmetic, reduced against a basis by column operations.

use super::design::Design;
use super::sample::Sample;
use crate::algebra::matrix::{Valued, add_multiple};
use crate::arith::{Rational, Truncated};
use crate::budget::Budget;
use crate::field::{LocalField, Qp};
use crate::table::Numbers;

/// The numbers `p^scale·entries`.
#[derive(Clone)]
pub struct Column<R: Truncated> {
    pub entries: Vec<R::Elem>,
    pub scale: i64,
    /// The digits of the entries that are right. It is zero once the column cannot be told from zero.
    pub known: u32,
}

impl<R: Truncated> Column<R> {
    /// Divides by p until an entry is a unit.
    fn normalise(&mut self, ring: &R) {
        if self.entries.iter().any(|a| ring.is_unit(a)) {
            return;
        }
        let least = self.entries.iter().map(|a| ring.order(a)).fold(self.known, u32::min);
        self.known -= least;
        self.scale += i64::from(least);
        if self.known > 0 {
            ring.divide(&mut self.entries, least);
        }
    }

    /// The order of an entry, if it is known not to be zero.
    pub fn order(&self, ring: &R, row: usize) -> Option<u32> {
        Some(ring.order(&self.entries[row])).filter(|&order| order < self.known)
    }

    /// Subtracts the multiple of `other` that clears `row`, where `other` has the order `depth`.
    fn clear(&mut self, ring: &R, row: usize, other: &Self, depth: u32, inverse: &R::Elem) {
        let Some(order) = self.order(ring, row) else { return };
        let lift = depth.saturating_sub(order);
        let factor = ring.neg(&ring.mul(&ring.shift_down(&self.entries[row], depth - lift), inverse));
        if lift > 0 {
            self.entries.iter_mut().for_each(|a| *a = ring.shift_up(a, lift));
            self.scale -= i64::from(lift);
        }
        add_multiple(ring, &mut self.entries, &factor, &other.entries);
        self.known = self.known.min(other.known).saturating_sub(depth);
        self.normalise(ring);
    }
}

/// Column `j` is the change in the residuals along the line that keeps every basis row but the `j`th exact.
///
/// A method that runs out of time gives `None`, and leaves nothing of use but the basis.
#[derive(Clone)]
pub struct Tableau<R: Truncated> {
    pub ring: R,
    pub sample: Sample,
    pub columns: Vec<Column<R>>,
    pub residuals: Column<R>,
    /// Places in the sample, one for each column.
    pub basis: Vec<usize>,
}

impl<R: Truncated<Exact = Rational>> Tableau<R> {
    /// Every pivot is a unit, so the columns span all the integral changes in the residuals, even those that
    /// need parameters outside Z_p. Columns that depend on others are left out.
    pub fn new(field: &Qp, ring: &R, design: &Design, sample: &Sample, budget: &Budget) -> Option<Self> {
        let load = |numbers: &Numbers| {
            budget.has_time().then_some(())?;
            let exact: Vec<_> = sample.rows.iter().map(|&row| numbers.get(row)).collect();
            let scale = exact.iter().filter_map(|x| field.order(x)).min();
            let entries = exact.iter().map(|x| ring.integral(&field.shift(x, -scale.unwrap_or(0)))).collect();
            Some(Column { entries, scale: scale.unwrap_or(0), known: scale.map_or(0, |_| ring.digits()) })
        };
        let mut tableau = Self {
            ring: ring.clone(),
            sample: sample.clone(),
            columns: design.columns.iter().map(load).collect::<Option<_>>()?,
            residuals: load(&design.target)?,
            basis: Vec::new(),
        };
        while let Some(column) = tableau.columns.get(tableau.basis.len()) {
            let j = tableau.basis.len();
            match (0..sample.rows.len()).find(|&row| column.order(ring, row) == Some(0)) {
                Some(row) => {
                    tableau.basis.push(row);
                    tableau.pivot(row, j, budget)?;
                }
                None => drop(tableau.columns.remove(j)),
            }
        }
        Some(tableau)
    }
}

impl<R: Truncated> Tableau<R> {
    /// Makes `row` the `j`th of the basis, unless its entry there cannot be told from zero.
    pub fn pivot(&mut self, row: usize, j: usize, budget: &Budget) -> Option<()> {
        let ring = &self.ring;
        let Some(depth) = self.columns[j].order(ring, row) else { return Some(()) };
        let (before, rest) = self.columns.split_at_mut(j);
        let (pivot, after) = rest.split_first_mut().expect("the column exists");
        let inverse = ring.inverse(&ring.shift_down(&pivot.entries[row], depth)).expect("it is a unit");
        for column in before.iter_mut().chain(after).chain([&mut self.residuals]) {
            budget.has_time().then_some(())?;
            column.clear(ring, row, pivot, depth, &inverse);
        }
        self.basis[j] = row;
        Some(())
    }

    /// Exchanges rows until the basis is `rows`, which are independent.
    pub fn rebase(&mut self, rows: &[usize], budget: &Budget) -> Option<()> {
        for &row in rows {
            if self.basis.contains(&row) {
                continue;
            }
            let leaving = (0..self.basis.len()).filter(|&j| !rows.contains(&self.basis[j]));
            if let Some((_, j)) =
                leaving.filter_map(|j| Some((self.columns[j].order(&self.ring, row)?, j))).min()
            {
                self.pivot(row, j, budget)?;
            }
        }
        Some(())
    }

    /// A copy whose basis is `rows`.
    pub fn rebased(&self, rows: &[usize], budget: &Budget) -> Option<Self> {
        let mut tableau = budget.has_time().then(|| self.clone())?;
        tableau.rebase(rows, budget).map(|()| tableau)
    }

    /// Drops the rows whose residuals have this order or a lower one, and returns their weight. No basis row goes.
    pub fn drop_rows(&mut self, order: i64) -> f64 {
        let residuals = &self.residuals;
        let (dropped, kept): (Vec<_>, Vec<_>) = (0..self.sample.rows.len()).partition(|&row| {
            residuals.order(&self.ring, row).is_some_and(|k| residuals.scale + i64::from(k) <= order)
        });
        let weight = dropped.iter().map(|&row| self.sample.weights[row]).sum();
        for column in self.columns.iter_mut().chain([&mut self.residuals]) {
            column.entries = pick(&column.entries, &kept);
            column.normalise(&self.ring);
        }
        self.sample =
            Sample { rows: pick(&self.sample.rows, &kept), weights: pick(&self.sample.weights, &kept) };
        self.basis.iter_mut().for_each(|row| *row = kept.partition_point(|other| other < row));
        weight
    }

    /// The basis, as rows of the design.
    pub fn basis_rows(&self) -> Vec<usize> {
        pick(&self.sample.rows, &self.basis)
    }

    /// The digits known of every column, less those that its denominators take up.
    pub fn spare_digits(&self) -> i64 {
        let columns = self.columns.iter().chain([&self.residuals]);
        i64::from(self.known()) + columns.map(|column| column.scale).fold(0, i64::min)
    }

    /// The fewest digits known of any column.
    pub fn known(&self) -> u32 {
        self.columns.iter().map(|column| column.known).fold(self.ring.digits(), u32::min)
    }
}

pub fn pick<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| items[place].clone()).collect()
}
