//! The highest power of a prime modulo which the target is a combination of given columns.

use crate::arith::{BigModulus, Integer, Natural, Ring};
use crate::budget::Budget;

/// The integers modulo `base^digits`. The base is a prime, or a number that resisted factoring.
pub struct Powers<'a> {
    pub base: Natural,
    pub ring: BigModulus,
    digits: usize,
    budget: &'a Budget<'a>,
}

/// Coefficients that give the target modulo `base^digits`.
pub struct Lifted {
    pub digits: usize,
    pub coefficients: Vec<Integer>,
}

/// The member of a residue class that is nearest to zero.
pub fn balanced(residue: Natural, modulus: &Natural) -> Integer {
    let residue = residue % modulus;
    if &residue * 2u8 > *modulus { Integer::from(residue) - modulus } else { residue.into() }
}

impl<'a> Powers<'a> {
    pub fn new(base: &Natural, digits: usize, budget: &'a Budget<'a>) -> Self {
        Self { base: base.clone(), ring: BigModulus::new(base.pow(digits)), digits, budget }
    }

    fn order(&self, a: &Natural) -> usize {
        a.clone().remove(&self.base).unwrap_or(self.digits)
    }

    /// The digits to which a row, whose last entry is the target, agrees with a combination.
    pub fn agreement(&self, lifted: &Lifted, row: &[Natural]) -> usize {
        let term = |sum, (c, a): (&Integer, &Natural)| self.ring.mul_add(&self.ring.big(c), a, &sum);
        let value = lifted.coefficients.iter().zip(row).fold(Natural::ZERO, term);
        self.order(&self.ring.sub(&value, &row[row.len() - 1]))
    }

    /// The best combination of these columns for the last entry of each row, unless time runs out.
    ///
    /// Each pivot has the least order of all that is left, so it divides its row, and the row can be solved just
    /// as far as the pivot divides its target.
    pub fn lift(&self, rows: &[&Vec<Natural>], columns: &[usize]) -> Option<Lifted> {
        let (ring, width, last) = (&self.ring, columns.len(), rows.first()?.len() - 1);
        let pick = |row: &&Vec<Natural>| columns.iter().chain([&last]).map(|&j| row[j].clone()).collect();
        let mut rest: Vec<Vec<_>> = rows.iter().map(pick).collect();
        let (mut pivots, mut digits, mut floor) = (Vec::new(), self.digits, 0);
        while let Some((order, j, i)) = self.pivot(&rest, width, floor).filter(|pivot| pivot.0 < digits) {
            let (row, power) = (rest.swap_remove(i), self.base.pow(order));
            let inverse = ring.inverse(&(&row[j] / &power))?;
            for other in rest.iter_mut().filter(|other| !other[j].is_zero()) {
                self.budget.has_time().then_some(())?;
                let factor = ring.neg(&ring.mul(&(&other[j] / &power), &inverse));
                other.iter_mut().zip(&row).for_each(|(a, b)| *a = ring.mul_add(&factor, b, a));
            }
            if self.order(&row[width]) < order {
                digits = digits.min(self.order(&row[width]));
            }
            floor = order;
            pivots.push((order, j, inverse, row));
        }
        let digits = rest.iter().map(|row| self.order(&row[width])).fold(digits, usize::min);
        let (mut x, mut coefficients) = (vec![Natural::ZERO; width], vec![Integer::ZERO; last]);
        for (order, j, inverse, row) in pivots.iter().rev().filter(|pivot| pivot.0 < digits) {
            let right = ring.sub(&row[width], &ring.dot(row.iter().zip(&x))) / self.base.pow(*order);
            coefficients[columns[*j]] = balanced(ring.mul(&right, inverse), &self.base.pow(digits - order));
            x[*j] = ring.big(&coefficients[columns[*j]]);
        }
        Some(Lifted { digits, coefficients })
    }

    /// The order, column and row of the first entry of least order. None has an order below `floor`.
    fn pivot(&self, rows: &[Vec<Natural>], width: usize, floor: usize) -> Option<(usize, usize, usize)> {
        let places = (0..width).flat_map(|j| (0..rows.len()).map(move |i| (j, i)));
        let mut entries = places.filter(|&(j, i)| !rows[i][j].is_zero());
        let above = self.base.pow(floor + 1);
        match entries.clone().find(|&(j, i)| !(&rows[i][j] % &above).is_zero()) {
            Some((j, i)) => Some((floor, j, i)),
            None => entries.by_ref().map(|(j, i)| (self.order(&rows[i][j]), j, i)).min(),
        }
    }

    /// A combination as good as `lifted` from which no column can be dropped. Later columns are dropped first.
    pub fn sparsest(&self, rows: &[&Vec<Natural>], lifted: Lifted) -> Lifted {
        let narrow = Self::new(&self.base, lifted.digits, self.budget);
        let reduce = |row: &&Vec<Natural>| row.iter().map(|a| a % narrow.ring.get()).collect();
        let rows: Vec<Vec<_>> = rows.iter().map(reduce).collect();
        let rows: Vec<_> = rows.iter().collect();
        let mut columns: Vec<_> = (0..lifted.coefficients.len()).collect();
        (0..columns.len()).rev().fold(lifted, |best, j| {
            columns.remove(j);
            if best.coefficients[j].is_zero() || !self.budget.has_time() {
                return best;
            }
            narrow.lift(&rows, &columns).filter(|fewer| fewer.digits == best.digits).unwrap_or_else(|| {
                columns.insert(j, j);
                best
            })
        })
    }
}
