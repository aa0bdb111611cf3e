//! One digit of the parameters: the basis with which the most rows agree modulo p.

use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::short_field::ShortField;
use super::tableau::{Tableau, pick};
use super::walk::System;
use crate::algebra::matrix::add_multiple;
use crate::arith::{FiniteField, Random, Ring, Truncated};
use crate::budget::Budget;

/// Walks that run side by side. It is fixed so that results do not depend on the threads.
const CHAINS: usize = 4;
/// The most steps spent on a digit while no answer stands out from chance.
const PATIENCE: f64 = 400_000.0;
/// The most rows in a walk, beyond the basis.
const WIDEST: usize = 8192;

/// A basis, and how it fares on all the rows.
pub struct Decoded {
    pub basis: Vec<usize>,
    /// The share of the weight that agrees.
    share: f64,
    /// Whether more agrees than chance would explain.
    pub significant: bool,
}

/// Decodes the leading digit of the residuals. `effort`, at most 1, scales the patience.
pub fn decode<R: Truncated>(
    tableau: &Tableau<R>,
    effort: f64,
    log_p: f64,
    rng: &mut Random,
    budget: &Budget,
) -> Decoded {
    let (ring, weights) = (&tableau.ring, &tableau.sample.weights[..]);
    let residues = ring.residues();
    match u8::try_from(&residues.size()) {
        Ok(p) => {
            let system =
                reduce(tableau, |a| u16::try_from(&residues.number(&ring.residue(a))).expect("a digit"));
            let small_p = Some(usize::from(p)).filter(|&p| p <= system.basis.len().min(32));
            Decoder { field: &ShortField::new(p), small_p, system, weights, log_p, budget }.run(effort, rng)
        }
        Err(_) => {
            let system = reduce(tableau, |a| ring.residue(a));
            // A step without vectors costs several times as much.
            Decoder { field: residues, small_p: None, system, weights, log_p, budget }.run(effort / 4.0, rng)
        }
    }
}

fn reduce<R: Truncated, F: Ring>(tableau: &Tableau<R>, digit: impl Fn(&R::Elem) -> F::Elem) -> System<F> {
    System {
        columns: tableau.columns.iter().map(|column| column.entries.iter().map(&digit).collect()).collect(),
        residuals: tableau.residuals.entries.iter().map(&digit).collect(),
        basis: tableau.basis.clone(),
    }
}

struct Decoder<'a, F: Ring> {
    field: &'a F,
    small_p: Option<usize>,
    system: System<F>,
    weights: &'a [f64],
    log_p: f64,
    budget: &'a Budget<'a>,
}

impl<F: Ring> Decoder<'_, F> {
    fn run(&self, effort: f64, rng: &mut Random) -> Decoded {
        let System { columns, residuals, basis } = &self.system;
        let rank = basis.len();
        // Rows that no move changes have no say.
        let movable = |row: &usize| columns.iter().any(|column| !self.field.is_zero(&column[*row]));
        let voters: Vec<_> =
            (0..residuals.len()).filter(|row| !basis.contains(row)).filter(movable).collect();
        let judge = |basis_rows: Vec<usize>, residuals: &[F::Elem]| {
            let (mut agreeing, mut total) = (0.0, 0.0);
            for &row in voters.iter().chain(basis) {
                total += self.weights[row];
                agreeing += if self.field.is_zero(&residuals[row]) { self.weights[row] } else { 0.0 };
            }
            let share = agreeing / total;
            Decoded {
                basis: basis_rows,
                share,
                significant: stands_out(share, voters.len() + rank, rank, self.log_p),
            }
        };

        let mut best = judge(basis.clone(), residuals);
        let (mut spent, mut round) = (0, 0u32);
        while !voters.is_empty() && (spent as f64) < patience(&best, rank, effort) && self.budget.has_time() {
            round += 1;
            // Narrow windows are quick, and wide ones see a faint majority. Each width gets an equal share.
            let narrowest = 192.max(rank);
            let width = (narrowest << round.trailing_zeros().min(6)).min(WIDEST);
            let width = ((width + rank).next_multiple_of(64) - rank).min(voters.len());
            let cost = (width / narrowest).max(1);
            let steps = (24 * rank / cost).max(4 * rank) + 32;
            let seeds: [u64; CHAINS] = rng.random();
            let chain = |&seed: &u64| {
                let rng = &mut Random::seed_from_u64(seed);
                let drawn = index::sample(rng, voters.len(), width);
                let window: Vec<_> = basis.iter().copied().chain(drawn.iter().map(|i| voters[i])).collect();
                let (basis, residuals) = self.walk(&window, steps, rng);
                judge(basis, &residuals)
            };
            spent += CHAINS * steps * cost;
            for found in seeds.par_iter().map(chain).collect::<Vec<_>>() {
                if found.share > best.share {
                    spent = if found.significant { 0 } else { spent };
                    best = found;
                }
            }
        }
        best
    }

    /// The best basis of a walk on the rows of `window`, which begins with the basis, and the residuals of all rows.
    fn walk(&self, window: &[usize], steps: usize, rng: &mut Random) -> (Vec<usize>, Vec<F::Elem>) {
        let (field, whole) = (self.field, &self.system);
        let weights = pick(self.weights, window);
        let unit = weights.iter().sum::<f64>() / f64::from(1 << 15);
        let votes: Vec<_> = weights.iter().map(|weight| (weight / unit).ceil() as u16).collect();
        let part = System::<F> {
            columns: whole.columns.iter().map(|column| pick(column, window)).collect(),
            residuals: pick(&whole.residuals, window),
            basis: (0..whole.basis.len()).collect(),
        };
        let record = part.walk(field, self.small_p, &votes, steps, rng, self.budget);
        // The residual of each old basis row tells how far the walk moved along its column.
        let mut residuals = whole.residuals.clone();
        for ((column, &row), moved) in whole.columns.iter().zip(&whole.basis).zip(&record.residuals) {
            let factor = field.mul(moved, &field.inverse(&column[row]).expect("pivots are units"));
            add_multiple(field, &mut residuals, &factor, column);
        }
        (pick(window, &record.basis), residuals)
    }
}

/// Whether, for random targets, it is very unlikely that any of the `p^rank` answers gets this share of the rows.
/// This is Chernoff's bound.
fn stands_out(share: f64, rows: usize, rank: usize, log_p: f64) -> bool {
    let (chance, rest) = ((-log_p).exp(), (1.0 - share).max(1e-12));
    let divergence = share * (share.ln() + log_p) + rest * (rest / (1.0 - chance)).ln();
    share > chance && rows as f64 * divergence > rank as f64 * log_p + 10.0
}

/// The steps to spend in search of something better than `best`.
fn patience(best: &Decoded, rank: usize, effort: f64) -> f64 {
    if best.significant && best.share > 0.98 {
        return 0.0;
    }
    // By then some ten bases would have lain wholly among the rows of any better answer.
    let enough = 10.0 * rank as f64 / best.share.powi(rank as i32);
    enough.min(PATIENCE * effort / if best.significant { 16.0 } else { 1.0 })
}
