//! Boosts products of discs on the leave-one-out residuals of the additive fit.
//!
//! Each fold refits the additive terms without its rows and boosts on the others, so that its rows can judge both
//! stages. All folds stop at the same round, and the model is their mean.

use std::ops::Range;

use rand::{Rng, RngExt, SeedableRng};

use super::backfit::Backfit;
use super::design::{Design, Role};
use super::features::{Codes, Feature, GRADES};
use super::forest::{Grower, Partition, Pull};
use super::{logistic, moments};
use crate::arith::Random;
use crate::parallel;

pub const FOLDS: usize = 5;
const DEPTH: u32 = 5;
const RATE: f32 = 0.08;
const STRIDE: usize = 8;
/// The precision of the prior on a weight, for a real target and for a class.
const RIDGES: [f32; 2] = [8.0, 2.0];
/// Rounds between looks at the held-out rows.
const BATCH: usize = 8;
const MOST_BATCHES: usize = 60;
/// Batches without gain after which boosting stops.
const PATIENCE: usize = 2;
/// The held-out log-likelihood that the products must gain to be kept at all.
const LEAST_GAIN: f64 = 2.0;
/// What further batches must gain for each row, lest they crawl on for ever where classes are separable.
const LEAST_PROGRESS: f64 = 1e-4;

/// The rows that boosting uses, in random order. Fold k holds out the k-th fifth of them.
pub struct Plan {
    pub rows: Vec<u32>,
    /// Large tables need no more than the first few folds.
    pub folds: usize,
    pub seed: u64,
}

#[derive(Default)]
pub struct Boosted {
    pub features: Vec<Feature>,
    pub partitions: Vec<Partition>,
    /// The codes of the plan's rows.
    pub codes: Codes,
    /// What the splits on each feature gained.
    pub gains: Vec<f64>,
    /// The prediction and its doubt, for each held-out row of the plan.
    pub held_out: Vec<[f32; 2]>,
    /// The part of each such prediction that the products add, and the log-likelihood that they gain there.
    pub added: Vec<f32>,
    pub gain: f64,
}

struct Fold {
    held_out: Range<usize>,
    codes: Codes,
    sums: Vec<f32>,
    doubts: Vec<f32>,
    partitions: Vec<Partition>,
    gains: Vec<f64>,
    random: Random,
}

impl Plan {
    fn fold(&self, fold: usize) -> Range<usize> {
        fold * self.rows.len() / FOLDS..(fold + 1) * self.rows.len() / FOLDS
    }

    pub fn held_out(&self) -> &[u32] {
        &self.rows[..self.fold(self.folds - 1).end]
    }

    fn places(&self) -> impl Iterator<Item = usize> + Clone {
        self.rows.iter().map(|&row| row as usize)
    }
}

/// Without time, rows or columns to spare, it adds nothing and holds rows out one at a time.
pub fn boost(design: &Design, fit: Backfit, plan: &Plan, has_time: &dyn Fn() -> bool) -> Boosted {
    let is_worth_it = design.columns.len() > 1 && plan.rows.len() >= 10 * FOLDS && has_time();
    let features = if is_worth_it { features(design, &fit, plan) } else { Vec::new() };
    if features.is_empty() {
        let held_out = plan.held_out().iter().map(|&row| fit.left_out(row as usize)).collect();
        return Boosted { held_out, ..Boosted::default() };
    }
    let ranges: Vec<_> = features.iter().map(|feature| feature.ranges(design)).collect();
    let (response, is_class) = (fit.response, fit.response.is_class);
    let grower = Grower {
        ranges: &ranges,
        depth: DEPTH,
        ridge: RIDGES[usize::from(is_class)],
        rate: RATE,
        stride: STRIDE,
    };
    let targets: Vec<f32> = plan.places().map(|row| fit.response.values[row]).collect();
    let mut codes = Codes::new(plan.rows.len(), features.len());
    for (place, feature) in features.iter().enumerate() {
        codes.set(
            place,
            feature.codes(design.table(), plan.places(), |column, row| graded(design, &fit, column, row)),
        );
    }
    let start = |(fold, fit)| Fold::new(design, fit, plan, fold, &features, codes.clone());
    let mut folds = parallel::map_owned(std::iter::repeat_n(fit, plan.folds).enumerate().collect(), start);
    let loss = |folds: &[Fold]| {
        let guesses = plan.places().zip(folds.iter().flat_map(Fold::predictions));
        let total: f64 = guesses.map(|(row, guess)| response.loss(row, guess[0])).sum();
        if is_class { total } else { 0.5 * plan.held_out().len() as f64 * (total + 1e-9).ln() }
    };
    let predictions = |folds: &[Fold]| folds.iter().flat_map(Fold::predictions).collect::<Vec<_>>();
    let (first, before) = (loss(&folds), predictions(&folds));
    let (mut least, mut best, mut held_out) = (first - LEAST_GAIN, 0, before.clone());
    for batch in 1..=MOST_BATCHES {
        if batch > best + PATIENCE + best / 8 || !has_time() {
            break;
        }
        parallel::map_owned(folds.iter_mut().collect(), |fold| {
            (0..BATCH).for_each(|_| fold.step(&grower, &targets, is_class))
        });
        let loss = loss(&folds);
        if loss < least - LEAST_PROGRESS * plan.held_out().len() as f64 {
            (least, best, held_out) = (loss, batch, predictions(&folds));
        }
    }
    let gains = (0..features.len()).map(|place| folds.iter().map(|fold| fold.gains[place]).sum()).collect();
    let mut partitions: Vec<_> =
        folds.into_iter().flat_map(|fold| fold.partitions.into_iter().take(best * BATCH)).collect();
    partitions
        .iter_mut()
        .flat_map(|partition| &mut partition.weights)
        .for_each(|weight| *weight /= plan.folds as f32);
    if best == 0 {
        return Boosted { held_out, ..Boosted::default() };
    }
    let added = held_out.iter().zip(before).map(|(after, before)| after[0] - before[0]).collect();
    Boosted { features, partitions, codes, gains, held_out, added, gain: first - least }
}

/// A row's leave-one-out value in a tree column, or in the whole sum.
fn graded(design: &Design, fit: &Backfit, column: Option<usize>, row: usize) -> f32 {
    let Some(column) = column else { return fit.left_out(row)[0] };
    let fitted = design.first_terms[column].map(|place| &fit.terms[place]);
    fitted.map_or(0.0, |fitted| fitted.rows[row][0] - fitted.nodes[0][0])
}

fn features(design: &Design, fit: &Backfit, plan: &Plan) -> Vec<Feature> {
    // A leave-one-out value falls a little as the row's own target rises. Wide grades hide that.
    let least_width = if fit.response.is_class { 0.2 } else { 0.1 * fit.noise.sqrt() as f32 };
    let grades = |column| {
        let (mean, deviation) = moments(plan.places().map(|row| graded(design, fit, column, row).into()));
        let width = least_width.max(6.0 * deviation as f32 / f32::from(GRADES));
        let low = mean as f32 - width * f32::from(GRADES / 2);
        (deviation as f32 > width / 2.0).then_some(Feature::Grades { column, low, width })
    };
    let many =
        design.terms.iter().filter(|term| matches!(term.role, Role::Discs) && term.prior.branches.len() > 8);
    let graded = many.map(|term| Some(term.column)).chain([None]).filter_map(grades);
    (0..design.columns.len()).filter_map(|column| Feature::of_column(design, column)).chain(graded).collect()
}

impl Fold {
    fn new(
        design: &Design,
        fit: Backfit,
        plan: &Plan,
        fold: usize,
        features: &[Feature],
        mut codes: Codes,
    ) -> Self {
        let held_out = plan.fold(fold);
        let fit = fit.without(&plan.rows[held_out.clone()]);
        let mut random = Random::seed_from_u64(plan.seed.wrapping_add(1 + fold as u64));
        for (place, feature) in features.iter().enumerate() {
            let &Feature::Grades { width, .. } = feature else { continue };
            // Dither keeps the edge of a grade from sorting the rows of one disc by their own targets.
            let mut dithers =
                (0..).map(|at| if held_out.contains(&at) { 0.0 } else { random.random::<f32>() - 0.5 });
            let value =
                |column, row| graded(design, &fit, column, row) + width * dithers.next().unwrap_or(0.0);
            codes.set(place, feature.codes(design.table(), plan.places(), value));
        }
        let (sums, doubts) =
            plan.places().map(|row| fit.left_out(row)).map(|[sum, doubt]| (sum, doubt)).unzip();
        Self {
            held_out,
            codes,
            sums,
            doubts,
            partitions: Vec::new(),
            gains: vec![0.0; features.len()],
            random,
        }
    }

    /// Adds a partition grown on a random half of the rows.
    fn step(&mut self, grower: &Grower, targets: &[f32], is_class: bool) {
        let mut rows: Vec<Pull> = Vec::with_capacity(targets.len() / 2);
        for part in [0..self.held_out.start, self.held_out.end..targets.len()] {
            for start in part.clone().step_by(64) {
                let mut chosen = self.random.next_u64() >> (start + 64).saturating_sub(part.end);
                while chosen != 0 {
                    let row = start + chosen.trailing_zeros() as usize;
                    let mean = if is_class { logistic(self.sums[row]) } else { self.sums[row] };
                    rows.push((
                        row as u32,
                        [targets[row] - mean, if is_class { mean * (1.0 - mean) } else { 1.0 }],
                    ));
                    chosen &= chosen - 1;
                }
            }
        }
        let partition = grower.grow(&self.codes, &mut rows, &mut self.random, &mut self.gains);
        partition.add_to(&mut self.sums, &self.codes.bytes, self.codes.width);
        self.partitions.push(partition);
    }

    fn predictions(&self) -> impl Iterator<Item = [f32; 2]> {
        self.held_out.clone().map(|row| [self.sums[row], self.doubts[row]])
    }
}
