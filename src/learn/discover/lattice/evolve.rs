//! The loop that runs a lattice's steps until it is time to stop.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Lattice;
use super::grammar::Drawn;
use super::island::Island;
use super::reward::{episode, lessons, misfit};
use crate::budget::{Budget, Limits};
use crate::error::{Error, Result};
use crate::learn::discover::candidate::{ranked, survivors};
use crate::learn::discover::fitter::Fitted;
use crate::learn::discover::levels;
use crate::learn::discover::real::RealFitter;
use crate::learn::{Candidate, Criterion, Predictor, Structure};
use crate::parallel;

const DEFAULT_TIME: Duration = Duration::from_secs(8);
/// The structures that an island draws between updates.
const BATCH: usize = 24;
/// The results, beside the Pareto front.
const KEEP: usize = 20;
/// The samples without a better candidate that end a run, and those that do once the best is perfect.
const STALL: u64 = 200_000;
const PERFECT_STALL: u64 = 150;
/// Those that do once a formula in real inputs is conclusive too. Algebra has shortened it already.
const CONCLUSIVE_STALL: u64 = 24;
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
        self.evolve(&mut observer)
    }

    /// Each structure that is fitted counts as an evaluation.
    fn evolve(&mut self, observer: &mut dyn FnMut(u64, &Candidate)) -> Result<Vec<Candidate>> {
        self.check()?;
        let time = self.limits.time.or(self.limits.evaluations.is_none().then_some(DEFAULT_TIME));
        let budget = &Limits { time, ..self.limits.clone() }.start();
        self.prepare(budget)?;

        let mut openings = self.openings.clone().unwrap_or_default();
        openings.extend((0..self.grammar.inputs).map(Structure::Input).chain(self.grammar.required.clone()));
        let opened = self.try_out(openings, budget);
        self.update(&opened[..opened.len().min(KEEP)]);

        let (mut record, mut improved) = (f64::INFINITY, 0);
        loop {
            if let Some(best) = self.found.first() {
                observer(budget.spent(), best);
                if best.score < record {
                    (record, improved) = (best.score, budget.spent());
                    self.shrink(budget);
                    continue;
                }
            }
            let patience = match self.found.first().filter(|best| best.is_perfect) {
                Some(best) if best.is_conclusive && self.field.is_none() => CONCLUSIVE_STALL,
                Some(_) => PERFECT_STALL,
                None => STALL,
            };
            let is_stalled = budget.spent() - improved >= patience;
            if is_stalled || !budget.has_time() || !self.round(budget) {
                break;
            }
        }
        if self.found.is_empty() {
            return Err(Error::Setting(format!(
                "no formula was fitted in {} samples; allow more time, samples, interactions or complexity",
                budget.spent()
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
        self.found = survivors(batches.flat_map(|batch| parallel::map(batch, best)).collect(), KEEP);
    }

    /// Fits those of these structures that are allowed and new, and returns them best first.
    fn try_out(&mut self, mut structures: Vec<Structure>, budget: &Budget) -> Vec<Candidate> {
        let mut keys = FxHashSet::default();
        structures.retain(|shape| {
            self.grammar.admits(shape) && !self.seen.contains(&shape.key()) && keys.insert(shape.key())
        });
        structures.truncate(samples_left(budget));
        let candidates = survivors(candidates(self.fit_within(&structures, budget)), KEEP);
        self.keep(&candidates);
        candidates
    }

    /// Tries the best structure without each of its interactions in turn.
    fn shrink(&mut self, budget: &Budget) {
        let best = self.found[0].clone();
        let mut smaller = Vec::new();
        for (site, part) in best.structure.parts().into_iter().enumerate() {
            smaller.extend(
                part.operands().iter().map(|operand| best.structure.with_part(site, operand).sorted()),
            );
        }
        let smaller = self.try_out(smaller, budget);
        for island in &mut self.islands {
            if island.pool.first().is_some_and(|own| own.fingerprint == best.fingerprint) {
                island.admit(smaller.iter().cloned(), self.parents);
            }
        }
    }

    /// Lets each island sample and fit once, and the guide learn from them all. False if none drew anything new.
    fn round(&mut self, budget: &Budget) -> bool {
        let drawn = self.draw(samples_left(budget).min(BATCH * self.islands.len()));
        let structures: Vec<_> = drawn.iter().flatten().map(|drawn| drawn.structure.clone()).collect();
        let mut fits = self.fit_within(&structures, budget).into_iter();
        let (mut runs, mut taught, share) = (Vec::new(), Vec::new(), 1.0 / self.islands.len() as f64);
        for (index, batch) in drawn.into_iter().enumerate() {
            let fits: Vec<_> = fits.by_ref().take(batch.len()).collect();
            let children = fits.iter().map(|fit| fit.as_ref().filter(|fit| fit.1).map(|fit| &fit.0));
            runs.extend(batch.into_iter().zip(children).map(|(drawn, child)| episode(drawn, child)));
            let candidates = ranked(candidates(fits));
            self.keep(&candidates);
            let island = &mut self.islands[index];
            island.admit(candidates, self.parents);
            taught.extend(lessons(&self.grammar, &island.pool[..island.pool.len().min(self.parents)], share));
            if island.idle >= RESTART {
                self.restart(index);
            }
        }
        self.guide.learn(&runs, &taught, self.rate);
        !structures.is_empty()
    }

    /// The first island takes in the best of all. Any other goes back to the simplest candidates, to find another way up.
    fn restart(&mut self, index: usize) {
        let mut island = Island::new(self.seed ^ (self.seen.len() as u64) << 20 ^ index as u64);
        let half = self.found.first().map_or(0, |best| best.complexity / 2);
        let migrants = self.found.iter().filter(|candidate| index == 0 || candidate.complexity <= half);
        island.admit(migrants.cloned(), self.parents);
        self.islands[index] = island;
    }

    fn keep(&mut self, candidates: &[Candidate]) {
        self.found.extend_from_slice(candidates);
        self.found = survivors(std::mem::take(&mut self.found), KEEP);
    }

    /// Lets the fitter learn the table, the first time that it is needed.
    pub(super) fn prepare(&mut self, budget: &Budget) -> Result<()> {
        if !self.is_prepared {
            if let Some(table) = self.unrefined.take() {
                self.inputs = levels::refine(&table, &self.inputs, &self.target, budget)?;
                self.fitter = Box::new(RealFitter::new(&table, &self.inputs, &self.target, false, None)?);
            }
            let openings = self.fitter.prepare(&budget.afresh(1.0))?;
            self.openings.get_or_insert(openings);
            self.is_prepared = true;
        }
        Ok(())
    }

    /// Each island's share of `count` new structures, with the runs that made them.
    pub(super) fn draw(&mut self, count: usize) -> Vec<Vec<Drawn>> {
        let islands = self.islands.len();
        let share = |i| count / islands + usize::from(i < count % islands);
        let each = self.islands.iter_mut().enumerate().collect();
        let mut drawn = parallel::map_owned(each, |(i, island)| {
            island.sample(&self.grammar, &self.guide, &self.seen, share(i))
        });
        let mut keys = FxHashSet::default();
        drawn.iter_mut().for_each(|batch| batch.retain(|drawn| keys.insert(drawn.structure.key())));
        drawn
    }

    /// Fits structures for as long as there is time.
    pub(super) fn fit_within(&mut self, structures: &[Structure], budget: &Budget) -> Vec<Fit> {
        let fit = |(place, shape)| {
            // The very first is fitted whatever the time, so that there is an answer.
            let is_first = place == 0 && self.evidence.is_empty();
            let candidate = (budget.spend(1) || is_first)
                .then(|| self.candidate(shape, self.fitter.fit(shape, budget)?))?;
            (candidate.is_some() || budget.has_time()).then_some(candidate)
        };
        let fits = parallel::map_owned(structures.iter().enumerate().collect(), fit);
        let record = |(structure, fit): (&Structure, Option<Option<Candidate>>)| {
            let (fit, is_unseen) = (fit?, self.seen.insert(structure.key()));
            let candidate = fit?;
            let is_new = !self.evidence.contains_key(&candidate.fingerprint);
            let total = self.evidence.entry(candidate.fingerprint).or_insert(candidate.evidence);
            if is_unseen && !is_new {
                *total = total.max(candidate.evidence) + (-(*total - candidate.evidence).abs()).exp().ln_1p();
            }
            Some((candidate, is_new))
        };
        structures.iter().zip(fits).map(record).collect()
    }

    fn candidate(&self, structure: &Structure, fitted: Fitted) -> Option<Candidate> {
        let symbols = self.grammar.inputs + self.grammar.interactions.len();
        let score = |criterion: Criterion| {
            Some(criterion.score(structure, &fitted, self.fitter.rows(), symbols))
                .filter(|score| score.is_finite())
        };
        Some(Candidate {
            structure: structure.clone(),
            loss: fitted.loss,
            score: score(self.criterion)?,
            complexity: structure.complexity(),
            is_perfect: fitted.is_perfect,
            // The numbers of levels are fitted too, and no formula's length counts them.
            is_conclusive: fitted.is_conclusive && !self.inputs.has_learned_levels(),
            misfit: misfit(&fitted),
            fingerprint: fitted.fingerprint,
            evidence: -score(Criterion::DescriptionLength)?,
            model: Predictor::new(self.field.as_ref(), self.inputs.clone(), [(&self.target, fitted.rule)])
                .ok()?,
        })
    }
}

/// A candidate, with whether its function is new, unless the structure was undefined or not reached in time.
type Fit = Option<(Candidate, bool)>;

pub(super) fn candidates(fits: Vec<Fit>) -> Vec<Candidate> {
    fits.into_iter().flatten().map(|(candidate, _)| candidate).collect()
}

fn samples_left(budget: &Budget) -> usize {
    usize::try_from(budget.limits.evaluations.unwrap_or(u64::MAX) - budget.spent()).unwrap_or(usize::MAX)
}
