//! A beam search through formulas: first those that relations give, and then their edits.

use super::edits;
use super::form::Sum;
use super::pool::Pool;
use super::refine::{CLOSE, NOISE, SHORT};
use super::relations::{self, Relation};
use super::sample::{Fit, Sample, best};
use crate::budget::Budget;
use crate::parallel;

/// The formulas that are edited in a round, and that are refined after it.
const WIDTH: usize = 6;
const REFINED: usize = 20;
/// The nats past which a formula is not worth editing.
const LONG: f64 = 130.0;

pub struct BeamSearch<'a> {
    sample: &'a Sample<'a>,
    budget: &'a Budget<'a>,
    /// Best first.
    found: Vec<Fit>,
}

impl<'a> BeamSearch<'a> {
    pub fn new(sample: &'a Sample<'a>, budget: &'a Budget<'a>) -> Self {
        Self { sample, budget, found: Vec::new() }
    }

    /// The best formulas in these inputs, best first. It starts from those that are `known` too.
    pub fn run(mut self, mut inputs: Vec<usize>, known: Vec<Sum>, rounds: usize) -> Vec<Fit> {
        let (sample, budget) = (self.sample, self.budget);
        inputs.sort_unstable();
        let monomial = relations::products(sample, &inputs, &[], budget).pop();
        let is_first = known.is_empty();
        self.admit(known.into_iter().chain(monomial).collect());
        if self.is_done(f64::MAX) || !budget.has_time() {
            return self.found;
        }
        let (pool, mut beam) = (Pool::new(sample, inputs), self.found.clone());
        for relations in Relation::rounds(sample, &pool.inputs) {
            let formulas =
                |relation: &Relation| budget.check().map(|()| relation.formulas(sample, &pool, budget));
            let formulas = parallel::map(&relations, formulas).into_iter().flatten().flatten().collect();
            beam.extend(self.admit(formulas));
            beam.extend(self.prune());
            if self.is_done(SHORT) {
                return self.found;
            }
        }
        let (mut edited, mut idle) = (Vec::<Fit>::new(), 0);
        for round in 0..rounds {
            let Some(record) =
                self.found.first().filter(|_| budget.has_time() && !self.is_done(f64::MAX)).cloned()
            else {
                break;
            };
            beam.retain(|fit| fit.sum.length(7.0) < LONG && !edited.iter().any(|old| old.is_like(fit)));
            let parents = self.parents(&beam, round, if is_first { WIDTH } else { WIDTH - 2 });
            let children = |parent: &Fit| {
                [
                    edits::extensions(&parent.sum, sample, &pool, budget),
                    edits::reductions(&parent.sum, sample),
                ]
                .concat()
            };
            let children = parallel::map(&parents, children).concat();
            edited.extend(parents);
            beam.extend(self.admit(children));
            beam.extend(self.prune());
            idle = if self.found[0].cost < record.cost - 2.0 { 0 } else { idle + 1 };
            // Where much is left unexplained there is seldom a law to find.
            if idle >= if is_first && record.error < NOISE { 3 } else { 2 } {
                break;
            }
        }
        self.found
    }

    /// The best formulas, and as many short ones, since a long approximation is seldom on the way to a law.
    fn parents(&self, beam: &[Fit], round: usize, count: usize) -> Vec<Fit> {
        let mut parents = best(beam.to_vec(), count / 3);
        for strictness in [1.5, 4.0, 10.0].into_iter().cycle().skip(round).take(count - parents.len()) {
            let cost =
                |fit: &Fit| fit.cost + strictness * self.sample.effective_rows / 64.0 * fit.sum.length(5.0);
            let fresh = beam.iter().filter(|fit| !parents.iter().any(|old| old.is_like(fit)));
            parents.extend(fresh.min_by(|a, b| cost(a).total_cmp(&cost(b))).cloned());
        }
        parents
    }

    /// Drops parts of the best formula while that helps, if it is so close that it may be a law with idle parts.
    fn prune(&mut self) -> Vec<Fit> {
        let (mut fits, mut record) = (Vec::new(), f64::MAX);
        while let Some(best) = self
            .found
            .first()
            .filter(|best| best.error < CLOSE && best.cost < record - 1.0 && best.sum.length(5.0) > SHORT)
        {
            record = best.cost;
            fits.extend(self.admit(edits::reductions(&best.sum, self.sample)));
        }
        fits
    }

    fn is_done(&self, length: f64) -> bool {
        self.found
            .first()
            .is_some_and(|fit| self.sample.leaves_only_rounding(fit) && fit.sum.length(5.0) <= length)
    }

    /// Fits formulas roughly, and refines and keeps the most promising.
    fn admit(&mut self, formulas: Vec<Sum>) -> Vec<Fit> {
        let (sample, budget) = (self.sample, self.budget);
        let rough = |sum: Sum| {
            budget.check()?;
            let fit = sample.score(sample.descend(sum, 8));
            // Most of its numbers will snap.
            let length = fit.sum.length(2.5);
            Some((Fit { cost: sample.effective_rows / 2.0 * fit.error.ln() + length, ..fit }, length))
        };
        let rough: Vec<_> = parallel::map_owned(formulas, rough).into_iter().flatten().collect();
        let mut chosen = best(rough.iter().map(|fit| fit.0.clone()).collect(), REFINED / 2);
        if chosen.first().is_some_and(|fit| sample.is_exact(fit)) {
            chosen =
                rough.into_iter().map(|fit| fit.0).filter(|fit| sample.is_exact(fit)).take(REFINED).collect();
        } else {
            let others = rough.into_iter().filter(|fit| !chosen.iter().any(|old| old.is_like(&fit.0)));
            let strict = others
                .map(|(fit, length)| Fit { cost: fit.cost + sample.effective_rows / 16.0 * length, ..fit });
            chosen.extend(best(strict.collect(), REFINED / 2));
        }
        let refine = |fit: Fit| {
            if budget.has_time() { sample.variants(fit.sum) } else { vec![sample.score(fit.sum.normal())] }
        };
        let fits = best(parallel::map_owned(chosen, refine).concat(), usize::MAX);
        self.found = best([&self.found[..], &fits].concat(), REFINED);
        fits
    }
}
