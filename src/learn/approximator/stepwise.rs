//! Stepwise selection: terms are added, refitted against each other, and dropped.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::design::Design;
use super::term::{Sample, Term};
use crate::algebra::Sparse;
use crate::arith::{Random, Rational};
use crate::budget::Budget;
use crate::error::Limit;
use crate::learn::response::Observations;
use crate::parallel;

pub const TERMS: Limit = Limit { what: "the number of absolute polynomials in a model", most: 32 };
pub const MOST_TERMS: usize = TERMS.most as usize;
/// The rows on which polynomials are chosen, if the prime is small.
const SAMPLE: usize = 2000;
/// The rows whose norms are one job.
const CHUNK: usize = 1 << 12;
/// The work on one digit, before any restart.
const EFFORT: usize = 1 << 18;
/// The restarts in a row that may bring nothing.
const PATIENCE: usize = 5;
/// The share of the variance that six written digits leave unexplained, below which restarts are not worth making.
const SETTLED: f64 = 1e-10;

/// Polynomials in the numbered columns, with their norms on every row. Norms below about 2⁻²⁶ count as zero.
pub struct Features {
    pub polynomials: Vec<Sparse<Rational>>,
    norms: Vec<Vec<f64>>,
}

impl Features {
    /// The column of norms of each polynomial.
    pub fn columns(&self) -> Vec<&[f64]> {
        self.norms.iter().map(Vec::as_slice).collect()
    }
}

/// At `most` so many polynomials fᵢ for which b + Σ aᵢ|fᵢ| best predicts the target. Out of steps or time, it gives
/// the best so far.
pub fn choose_features(
    design: &Design,
    target: &Observations,
    most: Option<usize>,
    seed: u64,
    steps: usize,
    budget: &Budget,
) -> Features {
    let mut random = Random::seed_from_u64(seed);
    let mut sampled: Vec<_> = (0..target.rows()).collect();
    sampled.shuffle(&mut random);
    sampled.truncate(SAMPLE.max(200 * design.p as usize));
    let rows = sampled.iter().map(|&row| design.row(row)).collect();
    let sample = Sample { design, rows, target: target.select(&sampled), budget };
    let (most, allowance) = (most.unwrap_or(MOST_TERMS), budget.allowing(steps));
    let terms = Stepwise { sample, most, effort: EFFORT, allowance, random }.best();

    let orders = parallel::map(&Vec::from_iter((0..target.rows()).step_by(CHUNK)), |&start| {
        let mut orders = Vec::new();
        for row in (start..target.rows()).take(CHUNK).map(|row| design.row(row)) {
            orders.extend(terms.iter().map(|term| design.order(&term.f, &row) as u8));
        }
        orders
    });
    let (orders, norms) = (orders.concat(), design.norms(design.digits));
    let column =
        |i| orders[i..].iter().step_by(terms.len()).map(|&order| norms[usize::from(order)]).collect();
    let polynomials = terms.iter().map(|term| design.polynomial(&term.f)).collect();
    Features { polynomials, norms: (0..terms.len()).map(column).collect() }
}

struct Stepwise<'a> {
    sample: Sample<'a>,
    most: usize,
    effort: usize,
    /// For finding terms. Those that were found are still pruned when it is used up.
    allowance: Budget<'a>,
    random: Random,
}

impl Stepwise<'_> {
    fn best(mut self) -> Vec<Term> {
        let (mut best, mut idle) = (self.complete(Vec::new(), 0), 0);
        while idle < PATIENCE && self.allowance.has_time() && !self.is_settled(&best) {
            self.effort = EFFORT << (idle / 2);
            let start = self.perturbed(best.clone(), idle);
            // A spare term can stand in for what two others share, and so can part them.
            let other = self.complete(start, 1);
            if !self.sample.budget.has_time() {
                break;
            }
            let gain = self.sample.cost(&best) - self.sample.cost(&other);
            idle = if gain > 3.0 { 0 } else { idle + 1 };
            if gain > 0.0 {
                best = other;
            }
        }
        best
    }

    fn best_term(&mut self, others: &[Term]) -> Option<Term> {
        self.sample.best_term(others, self.effort, &self.allowance, &mut self.random)
    }

    /// A start for another attempt. Two terms that agree in their first digits can have their later ones swapped,
    /// which no change to one alone repairs. So either all lose their later digits, or some are dropped.
    fn perturbed(&mut self, mut terms: Vec<Term>, attempt: usize) -> Vec<Term> {
        terms.shuffle(&mut self.random);
        if attempt % 2 == 1 {
            terms.truncate(self.random.random_range(0..terms.len().max(2) - 1));
            return terms;
        }
        terms.iter_mut().for_each(|term| self.sample.truncate(term, [2, 1, 3][attempt / 2 % 3]));
        for _ in 0..terms.len() {
            terms.remove(0);
            terms.extend(self.best_term(&terms));
        }
        self.backfit(&mut terms);
        self.prune(&mut terms, usize::MAX);
        terms
    }

    fn is_settled(&self, terms: &[Term]) -> bool {
        let loss = self.sample.loss(terms);
        let is_rounding = |y: &[f64]| loss - self.sample.loss(&[]) < y.len() as f64 / 2.0 * SETTLED.ln();
        loss < 1.0 || matches!(&self.sample.target, Observations::Real(y) if is_rounding(y))
    }

    /// Adds terms while they help, up to `spare` more than are wanted, and then drops the least useful.
    fn complete(&mut self, mut terms: Vec<Term>, spare: usize) -> Vec<Term> {
        let most = self.most;
        while terms.len() < most + spare && self.allowance.has_time() && !self.is_settled(&terms) {
            let before = self.sample.cost(&terms);
            terms.extend(self.best_term(&terms));
            if self.sample.cost(&terms) >= before {
                break;
            }
            self.backfit(&mut terms);
            self.prune(&mut terms, most + spare);
        }
        let too_many = terms.len() > most;
        self.prune(&mut terms, most);
        if too_many && terms.len() == most {
            self.backfit(&mut terms);
        }
        terms
    }

    /// Replaces the oldest term by the best one given the others, until none changes.
    fn backfit(&mut self, terms: &mut [Term]) {
        if !self.allowance.has_time() {
            return;
        }
        let (mut cost, mut unchanged) = (self.sample.cost(terms), 1);
        while unchanged < terms.len() {
            terms.rotate_left(1);
            unchanged += 1;
            let last = terms.len() - 1;
            let Some(term) = self.best_term(&terms[..last]) else {
                return;
            };
            let old = std::mem::replace(&mut terms[last], term);
            let new = self.sample.cost(terms);
            if new < cost - 0.1 {
                (cost, unchanged) = (new, 1);
            } else {
                terms[last] = old;
            }
        }
    }

    /// Drops the terms that do not pay for themselves, and any beyond `most`. Out of time, the newest go.
    fn prune(&self, terms: &mut Vec<Term>, most: usize) {
        while self.sample.budget.has_time() {
            let without = |i: usize| (self.sample.cost(&[&terms[..i], &terms[i + 1..]].concat()), i);
            let in_time = (0..terms.len()).take_while(|_| self.sample.budget.has_time());
            match in_time.map(without).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((cost, i)) if terms.len() > most || cost <= self.sample.cost(terms) => terms.remove(i),
                _ => break,
            };
        }
        terms.truncate(most);
    }
}
