//! Several polynomials at once: terms are added, refitted against each other, and dropped.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::design::Design;
use super::term::{Sample, Term};
use super::weights::Target;
use crate::algebra::Sparse;
use crate::arith::{Random, Rational};
use crate::budget::Budget;
use crate::error::{Error, Limit, Result};
use crate::field::Qp;
use crate::table::Numbers;

const TERMS: Limit = Limit { what: "the number of terms", most: 32 };
/// The rows on which polynomials are chosen, if the prime is small.
const SAMPLE: usize = 2000;
/// The work on one digit, before any restart.
const EFFORT: usize = 1 << 18;
/// The restarts in a row that may bring nothing.
const PATIENCE: usize = 5;
/// The share of the variance that six written digits leave unexplained, below which restarts are not worth making.
const SETTLED: f64 = 1e-10;

/// The settings of a search for the polynomials fᵢ in b + Σ aᵢ|fᵢ|.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The most terms.
    pub terms: Option<usize>,
    pub degree: u32,
    pub seed: u64,
    /// The operations, roughly counted, after which it settles for the best so far.
    pub work: f64,
}

/// A polynomial in the numbered columns, with its norm on every row. Norms below about 2⁻²⁶ count as zero.
pub struct Feature {
    pub polynomial: Sparse<Rational>,
    pub norms: Vec<f64>,
}

impl Search {
    /// The polynomials whose norms best predict the target. Out of time, it gives the best so far.
    pub fn run(
        &self,
        field: &Qp,
        columns: &[Numbers],
        target: &Target,
        budget: &Budget,
    ) -> Result<Vec<Feature>> {
        TERMS.check(self.terms.unwrap_or(0))?;
        if self.terms == Some(0) || self.degree == 0 {
            return Err(Error::Setting("the number of terms and the degree must be at least 1".into()));
        }
        let design = Design::new(field, columns, self.degree)?;
        let mut random = Random::seed_from_u64(self.seed);
        let mut chosen: Vec<_> = (0..target.rows()).collect();
        chosen.shuffle(&mut random);
        chosen.truncate(SAMPLE.max(200 * design.p as usize));
        let rows = chosen.iter().map(|&row| design.row(row)).collect();
        let sample = Sample { design: &design, rows, target: target.select(&chosen), budget };
        let terms = Fitting { sample, most: self.terms, effort: EFFORT, work: self.work, random }.best();

        let norms = design.norms(design.digits);
        let on_row = |row| {
            let row = design.row(row);
            terms.iter().map(|term| design.order(&term.f, &row) as u8).collect()
        };
        let orders: Vec<smallvec::SmallVec<[u8; 16]>> =
            (0..target.rows()).into_par_iter().map(on_row).collect();
        let feature = |(i, term): (usize, &Term)| Feature {
            polynomial: design.polynomial(&term.f),
            norms: orders.iter().map(|row| norms[usize::from(row[i])]).collect(),
        };
        Ok(terms.iter().enumerate().map(feature).collect())
    }
}

struct Fitting<'a> {
    sample: Sample<'a>,
    most: Option<usize>,
    effort: usize,
    work: f64,
    random: Random,
}

impl Fitting<'_> {
    fn best(mut self) -> Vec<Term> {
        let (mut best, mut idle) = (self.complete(Vec::new(), 0), 0);
        while idle < PATIENCE && self.can_go_on() && !self.is_settled(&best) {
            self.effort = EFFORT << (idle / 2);
            let start = self.shaken(best.clone(), idle);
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

    fn can_go_on(&self) -> bool {
        self.work > 0.0 && self.sample.budget.has_time()
    }

    fn best_term(&mut self, others: &[Term]) -> Option<Term> {
        self.sample.best_term(others, self.effort, &mut self.work, &mut self.random)
    }

    /// A start for another attempt. Two terms that agree in their first digits can have their later ones swapped,
    /// which no change to one alone repairs. So either all lose their later digits, or some are dropped.
    fn shaken(&mut self, mut terms: Vec<Term>, attempt: usize) -> Vec<Term> {
        terms.shuffle(&mut self.random);
        if attempt % 2 == 1 {
            terms.truncate(self.random.random_range(0..terms.len().max(2) - 1));
            return terms;
        }
        terms.iter_mut().for_each(|term| self.sample.blur(term, [2, 1, 3][attempt / 2 % 3]));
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
        match self.sample.target {
            Target::Real(ref y) => {
                loss < 1.0 || loss - self.sample.loss(&[]) < y.len() as f64 / 2.0 * SETTLED.ln()
            }
            Target::Class { .. } => loss < 1.0,
        }
    }

    /// Adds terms while they help, up to `spare` more than are wanted, and then drops the least useful.
    fn complete(&mut self, mut terms: Vec<Term>, spare: usize) -> Vec<Term> {
        let most = self.most.unwrap_or(TERMS.most as usize);
        while terms.len() < most + spare && self.can_go_on() && !self.is_settled(&terms) {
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
        if !self.can_go_on() {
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
