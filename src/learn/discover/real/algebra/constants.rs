//! Fitted numbers as fractions, multiples of π and short decimals, where the rows allow.

use super::closed_form::ClosedForm;
use super::form::{Sum, fixed};
use super::sample::{Fit, Sample};
use crate::learn::decimals::rounded;

/// With one free number fixed, and the others moved as far as a linear model says they should.
fn pinned(sum: &Sum, place: usize, value: f64, covariance: &[f64]) -> Sum {
    let mut sum = sum.clone();
    let mut unknowns = sum.unknowns();
    if covariance[place] > 0.0 {
        let shift = (value - unknowns[place].0.value) / covariance[place];
        unknowns.iter_mut().zip(covariance).for_each(|(number, rate)| number.0.value += shift * rate);
    }
    *unknowns[place].0 = fixed(value);
    sum
}

impl Sample<'_> {
    /// How the free numbers vary together.
    fn covariance(&self, sum: &Sum) -> Vec<Vec<f64>> {
        let equations = self.normal_equations(sum);
        (0..equations.right.len()).map(|j| equations.covariance(j)).collect()
    }

    /// Fixes one number after another at zero or a closed form, for as long as that lowers the cost.
    pub fn snap(&self, sum: Sum) -> Fit {
        let (mut fit, mut failures) = (self.score(sum), 0);
        while fit.cost.is_finite() && self.budget.has_time() {
            let (covariance, price) = (self.covariance(&fit.sum), self.price(fit.error));
            let mut offers = Vec::new();
            for (j, (number, is_exponent)) in fit.sum.unknowns().into_iter().enumerate() {
                let x = number.value;
                // The descent may have stopped a little short.
                let spread = covariance[j][j] * fit.error * self.rows() as f64 + 1e-14 * x * x + 1e-300;
                let loss = |off: f64| self.effective_rows / 2.0 * (off * off / spread).ln_1p();
                offers.extend(
                    ClosedForm::near(x, is_exponent, price, loss).map(|near| (near.cost, j, near.value)),
                );
                offers.extend(Some((loss(x) - 4.0, j, 0.0)).filter(|offer| offer.0 < price));
            }
            let better = std::iter::from_fn(|| {
                let place = (0..offers.len()).min_by(|&a, &b| offers[a].0.total_cmp(&offers[b].0))?;
                let (_, j, value) = offers.swap_remove(place);
                let new = self.score(self.descend(pinned(&fit.sum, j, value, &covariance[j]).normal(), 6));
                failures += usize::from(new.cost >= fit.cost || new.cost.is_nan());
                (failures < 12).then_some(new)
            })
            .find(|new| new.cost < fit.cost);
            let Some(better) = better else { break };
            fit = better;
        }
        fit
    }

    /// Fixes each number that is still free at the fewest digits that do no harm.
    pub fn round(&self, mut sum: Sum) -> Sum {
        while let Some(x) = sum.unknowns().first().map(|number| number.0.value) {
            let (error, covariance) = (self.score(sum.clone()).error, self.covariance(&sum));
            let deviation = (covariance[0][0] * error).sqrt();
            let decimals = (1..=13).map(|digits| rounded(x, digits));
            let mut near = decimals.filter(|short| (short - x).abs() <= 2.0 * deviation + 1e-12 * x.abs());
            let is_harmless =
                |new: &Sum| (self.score(new.clone()).error / error).ln() * self.effective_rows < 3.0;
            let short = near.find_map(|short| {
                Some(self.descend(pinned(&sum, 0, short, &covariance[0]), 4)).filter(is_harmless)
            });
            sum = short.unwrap_or_else(|| pinned(&sum, 0, x, &covariance[0]));
        }
        sum.normal()
    }
}
