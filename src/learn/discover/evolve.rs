//! The loop that runs a lattice's steps until it is time to stop.

use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::candidate::{ranked, survivors};
use super::island::{Island, lessons};
use super::{Candidate, Lattice, Structure};
use crate::budget::{Budget, Limits};
use crate::error::{Error, Result};

const DEFAULT_TIME: Duration = Duration::from_secs(8);
/// The structures that an island draws between updates.
const BATCH: usize = 24;
/// The results, beside the Pareto front.
const KEEP: usize = 20;
/// The samples without a better candidate that end a run, and those that do once the best is perfect.
const STALL: u64 = 200_000;
const PERFECT_STALL: u64 = 150;
/// The rounds without progress after which an island starts again.
const RESTART: usize = 40;

impl Lattice {
    /// Searches until the time or the samples run out, it is cancelled, nothing better has turned up for long, or
    /// a perfect fit will not shrink. A second call carries on from the first.
    ///
    /// Returns the best 20 different functions and the Pareto front of loss against complexity, best first.
    ///
    /// # Errors
    /// If the settings contradict each other, the table is past a limit for its kind of target, or no structure was fitted.
    pub fn run(&mut self) -> Result<Vec<Candidate>> {
        self.run_with(|_, _| {})
    }

    /// As [`run`](Self::run), calling `observer` after each round with the samples fitted and the best so far.
    ///
    /// # Errors
    /// As `run`.
    pub fn run_with(&mut self, mut observer: impl FnMut(u64, &Candidate)) -> Result<Vec<Candidate>> {
        self.check()?;
        let time = self.limits.time.or(self.limits.evaluations.is_none().then_some(DEFAULT_TIME));
        let budget = &Limits { time, ..self.limits.clone() }.start();
        self.prepare(budget)?;
        let before = self.seen.len();
        let spent = |lattice: &Self| (lattice.seen.len() - before) as u64;
        let most = self.limits.evaluations.unwrap_or(u64::MAX);
        let left = |lattice: &Self| usize::try_from(most - spent(lattice)).unwrap_or(usize::MAX);

        let mut openings = self.openings.clone().unwrap_or_default();
        openings.extend((0..self.grammar.inputs).map(Structure::Input).chain(self.grammar.required.clone()));
        let opened = self.try_out(openings, left(self), budget);
        self.update(&opened[..opened.len().min(KEEP)]);

        let (mut record, mut improved) = (f64::INFINITY, 0);
        loop {
            if let Some(best) = self.found.first() {
                observer(spent(self), best);
                if best.score < record {
                    (record, improved) = (best.score, spent(self));
                    self.shrink(left(self), budget);
                    continue;
                }
            }
            let is_perfect = self.found.first().is_some_and(|best| best.is_perfect);
            let is_stalled = spent(self) - improved >= if is_perfect { PERFECT_STALL } else { STALL };
            if is_stalled || !budget.has_time() || !self.round(left(self), budget)? {
                break;
            }
        }
        if self.found.is_empty() {
            return Err(Error::Invalid(format!(
                "no formula was fitted in {} samples; allow more time, samples, interactions or complexity",
                spent(self)
            )));
        }
        self.polish(&budget.overtime());
        Ok(self.found.clone())
    }

    /// Fits the results again, best first, without the short cuts that are good enough for sifting structures.
    fn polish(&mut self, budget: &Budget) {
        let best = |old: &Candidate| {
            let fitted = budget.has_time().then(|| self.fitter.polish(&old.structure, budget)).flatten();
            let new = fitted.and_then(|fitted| self.candidate(&old.structure, fitted));
            new.filter(|new| new.score < old.score).unwrap_or_else(|| old.clone())
        };
        let batches = self.found.chunks(rayon::current_num_threads());
        let polished = batches.flat_map(|batch| batch.par_iter().map(best).collect::<Vec<_>>());
        self.found = survivors(polished.collect(), KEEP);
    }

    /// Fits up to `most` of these structures, those that are allowed and new, and returns them best first.
    fn try_out(&mut self, mut structures: Vec<Structure>, most: usize, budget: &Budget) -> Vec<Candidate> {
        let mut keys = FxHashSet::default();
        structures.retain(|shape| {
            self.grammar.admits(shape) && !self.seen.contains(&shape.key()) && keys.insert(shape.key())
        });
        structures.truncate(most);
        let fits = self.fit_within(&structures, budget);
        let candidates =
            survivors(fits.into_iter().flatten().map(|(candidate, _)| candidate).collect(), KEEP);
        self.keep(&candidates);
        candidates
    }

    /// Tries the best structure without each of its interactions in turn.
    fn shrink(&mut self, most: usize, budget: &Budget) {
        let best = self.found[0].clone();
        let cuts = best
            .structure
            .parts()
            .into_iter()
            .enumerate()
            .flat_map(|(site, part)| part.operands().iter().map(move |operand| (site, operand)));
        let smaller = cuts.map(|(site, operand)| best.structure.with_part(site, operand).sorted()).collect();
        let smaller = self.try_out(smaller, most, budget);
        for island in &mut self.islands {
            if island.pool.first().is_some_and(|own| own.fingerprint == best.fingerprint) {
                island.admit(smaller.iter().cloned(), self.parents);
            }
        }
    }

    /// Lets each island sample, fit and learn once. False if none drew anything new.
    fn round(&mut self, most: usize, budget: &Budget) -> Result<bool> {
        let drawn = self.draw(most.min(BATCH * self.islands.len()))?;
        let structures: Vec<_> = drawn.iter().flatten().map(|(structure, _)| structure.clone()).collect();
        let mut fits = self.fit_within(&structures, budget).into_iter();
        for (index, batch) in drawn.into_iter().enumerate() {
            let fits: Vec<_> = fits.by_ref().take(batch.len()).collect();
            let scores = fits.iter().map(|fit| fit.as_ref().filter(|fit| fit.1).map(|fit| fit.0.score));
            self.islands[index].train(batch.into_iter().map(|(_, trace)| trace).zip(scores).collect())?;
            let candidates = ranked(fits.into_iter().flatten().map(|(candidate, _)| candidate).collect());
            self.keep(&candidates);
            let island = &mut self.islands[index];
            island.admit(candidates, self.parents);
            island
                .guide
                .reinforce(&lessons(&self.grammar, &island.pool[..island.pool.len().min(self.parents)]));
            if island.idle >= RESTART {
                self.restart(index);
            }
        }
        Ok(!structures.is_empty())
    }

    /// The first island takes in the best of all. Any other goes back to the simplest candidates, to find another way up.
    fn restart(&mut self, index: usize) {
        let mut island = Island::new(self.seed ^ (self.seen.len() as u64) << 20 ^ index as u64, self.rate);
        let half = self.found.first().map_or(0, |best| best.complexity / 2);
        let settlers = self.found.iter().filter(|candidate| index == 0 || candidate.complexity <= half);
        island.admit(settlers.cloned(), self.parents);
        if index == 0 {
            island.guide = self.islands[0].guide.clone();
        }
        self.islands[index] = island;
    }

    fn keep(&mut self, candidates: &[Candidate]) {
        self.found.extend_from_slice(candidates);
        self.found = survivors(std::mem::take(&mut self.found), KEEP);
    }
}
