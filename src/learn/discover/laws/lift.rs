//! The highest power of a prime modulo which the target is a combination of given columns.

use crate::algebra::matrix::{Echelon, Valued};
use crate::arith::{BigModulus, Integer, Natural, Ring, ring_through};
use crate::budget::Budget;

/// The integers modulo `base^digits`. The base is a prime, or a number that resisted factoring.
#[derive(Clone, Debug)]
pub struct Powers {
    pub base: Natural,
    pub ring: BigModulus,
    digits: usize,
}

ring_through!(Powers, ring, Natural, |powers: &Powers, a| powers.ring.inverse(a));

impl Valued for Powers {
    fn exponent(&self, a: &Natural) -> u32 {
        a.clone().remove(&self.base).unwrap_or(self.digits) as u32
    }

    fn divide(&self, row: &mut [Natural], k: u32) {
        let power = self.base.pow(k as usize);
        row.iter_mut().for_each(|a| *a /= &power);
    }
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

impl Powers {
    pub fn new(base: &Natural, digits: usize) -> Self {
        Self { base: base.clone(), ring: BigModulus::new(base.pow(digits)), digits }
    }

    /// The digits to which a row, whose last entry is the target, agrees with a combination.
    pub fn agreement(&self, lifted: &Lifted, row: &[Natural]) -> usize {
        let term = |sum, (c, a): (&Integer, &Natural)| self.ring.mul_add(&self.ring.big(c), a, &sum);
        let value = lifted.coefficients.iter().zip(row).fold(Natural::ZERO, term);
        self.exponent(&self.ring.sub(&value, &row[row.len() - 1])) as usize
    }

    /// The best combination of these columns for the last entry of each row, unless time runs out.
    pub fn lift(&self, rows: &[&Vec<Natural>], columns: &[usize], budget: &Budget) -> Option<Lifted> {
        let last = rows.first()?.len() - 1;
        let pick = |row: &&Vec<Natural>| columns.iter().chain([&last]).map(|&j| row[j].clone()).collect();
        let (echelon, digits) =
            Echelon::by_valuation(self, columns.len(), rows.iter().map(pick).collect(), budget)?;
        // A pivot's order takes as many digits from its unknown, whose shortest value will do.
        let x = echelon.solution_with(|row, x| {
            self.ring.big(&balanced(x, &self.base.pow((digits - row.order) as usize)))
        });
        let mut coefficients = vec![Integer::ZERO; last];
        columns.iter().zip(x).for_each(|(&j, x)| coefficients[j] = balanced(x, self.ring.get()));
        Some(Lifted { digits: digits as usize, coefficients })
    }

    /// A combination as good as `lifted` from which no column can be dropped. Later columns are dropped first.
    pub fn sparsest(&self, rows: &[&Vec<Natural>], lifted: Lifted, budget: &Budget) -> Lifted {
        let narrow = Self::new(&self.base, lifted.digits);
        let reduce = |row: &&Vec<Natural>| row.iter().map(|a| a % narrow.ring.get()).collect();
        let rows: Vec<Vec<_>> = rows.iter().map(reduce).collect();
        let rows: Vec<_> = rows.iter().collect();
        let mut columns: Vec<_> = (0..lifted.coefficients.len()).collect();
        (0..columns.len()).rev().fold(lifted, |best, j| {
            columns.remove(j);
            if best.coefficients[j].is_zero() || !budget.has_time() {
                return best;
            }
            narrow.lift(&rows, &columns, budget).filter(|fewer| fewer.digits == best.digits).unwrap_or_else(
                || {
                    columns.insert(j, j);
                    best
                },
            )
        })
    }
}
