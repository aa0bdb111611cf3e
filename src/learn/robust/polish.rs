//! Local improvement of the true loss, by exchanging one basis row at a time.

use rand::RngExt;

use super::tableau::{Tableau, pick};
use crate::arith::{Random, Truncated};
use crate::budget::Budget;

/// Rows tried in place of each basis row, in a sweep.
const CANDIDATES: usize = 24;
/// The most residuals that are worked out in all, beyond the first sweep.
const WORK: usize = 1 << 23;

/// Improves `basis`, which holds places in the sample of `start`, and returns rows of the design. `loss` is that of a
/// residual of some order.
pub fn polish<R: Truncated>(
    start: &Tableau<R>,
    basis: &[usize],
    loss: &dyn Fn(i64) -> f64,
    rng: &mut Random,
    budget: &Budget,
) -> Vec<usize> {
    let Some(mut tableau) = start.rebased(basis, budget) else { return pick(&start.sample.rows, basis) };
    let sweep = basis.len() * start.sample.rows.len() * CANDIDATES;
    'sweeps: for _ in 0..(WORK / sweep.max(1)).clamp(1, 64) {
        let mut improved = false;
        for j in 0..basis.len() {
            if budget.has_time()
                && let Some(row) = best_exchange(&tableau, j, loss, rng, budget)
            {
                if tableau.pivot(row, j, budget).is_none() {
                    break 'sweeps;
                }
                improved = true;
                // Pivots that are not units use up digits.
                if tableau.known() < start.known() / 2 {
                    let Some(rebuilt) = start.rebased(&tableau.basis, budget) else { break 'sweeps };
                    tableau = rebuilt;
                }
            }
        }
        if !improved {
            break;
        }
    }
    tableau.basis_rows()
}

/// A row that lowers the loss by taking the `j`th place in the basis.
fn best_exchange<R: Truncated>(
    tableau: &Tableau<R>,
    j: usize,
    loss: &dyn Fn(i64) -> f64,
    rng: &mut Random,
    budget: &Budget,
) -> Option<usize> {
    let Tableau { ring, residuals, sample, .. } = tableau;
    let column = &tableau.columns[j];
    let known = residuals.known.min(column.known);
    // The loss at each order from `−known` up, which is zero past the digits known.
    let sizes: Vec<_> = (0..2 * known).map(|k| loss(i64::from(k) - i64::from(known))).collect();
    let size =
        |order: u32, depth: u32| if order < known { sizes[(known + order - depth) as usize] } else { 0.0 };
    let moved =
        (0..sample.rows.len()).filter(|&row| column.order(ring, row).is_some_and(|order| order < known));
    let moved: Vec<_> = moved.map(|row| (row, size(ring.order(&residuals.entries[row]), 0))).collect();

    // Rows are drawn in proportion to their loss, without replacement.
    let lossy = moved.iter().filter(|(_, size)| *size > 0.0);
    let mut candidates: Vec<_> =
        lossy.map(|&(row, size)| (-rng.random::<f64>().ln() / (size * sample.weights[row]), row)).collect();
    if candidates.len() > CANDIDATES {
        candidates.select_nth_unstable_by(CANDIDATES, |a, b| a.0.total_cmp(&b.0));
        candidates.truncate(CANDIDATES);
    }

    let gain = |entering: usize| {
        let (slope, height) = (&column.entries[entering], ring.neg(&residuals.entries[entering]));
        let depth = ring.order(slope);
        let (mut gain, mut change) = (0.0, 0.0);
        for &(row, before) in &moved {
            let scaled =
                ring.mul_add(slope, &residuals.entries[row], &ring.mul(&height, &column.entries[row]));
            let saving = sample.weights[row] * (before - size(ring.order(&scaled), depth));
            gain += saving;
            change += saving.abs();
        }
        // A gain within rounding error is none, and nor is one that rests on few digits.
        (gain > 1e-11 * change && 2 * depth < known).then_some((gain, entering))
    };
    let in_time = candidates.iter().take_while(|_| budget.has_time());
    in_time.filter_map(|&(_, row)| gain(row)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
}
