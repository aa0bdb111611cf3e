//! Fits the terms of one output in turn, and learns their variances.
//!
//! Each term sees, for each row, what the other terms predict without that row, and how sure they are of it. This
//! is belief propagation: it has the means of plain backfitting, and keeps every row's leave-one-out prediction.

use super::design::{Design, Role, Term};
use super::solver::Evidence;
use super::{logistic, moderation, softplus};

/// Sweeps end when the leave-one-out error changes by less than this share, twice running.
const TOLERANCE: f64 = 1e-5;
const LEAST_SWEEPS: usize = 8;
/// Sweeps in which the other rows forget those that are held out.
const FORGETTING_SWEEPS: usize = 3;
/// The prior variance of a term's constant, and the most for any group.
const WIDE: f64 = 100.0;
const LEAST_NOISE: f64 = 1e-7;
/// The longest Newton step, in log-odds.
const LONGEST_STEP: f32 = 6.0;
/// Steps are halved, down to the slowest pace, whenever the error rises by this share.
const SETBACK: f64 = 0.05;
const SLOWEST: f32 = 1.0 / 16.0;
/// Slopes with fewer degrees of freedom are dropped.
const LEAST_FREEDOM: f64 = 0.3;

/// What one output is fitted to.
pub struct Response {
    /// Standardised reals, or ones for a class and zeros for the rest.
    pub values: Vec<f32>,
    pub is_class: bool,
    /// What products of discs are known to add to each row, so that the terms need not take it for noise. May be empty.
    pub offsets: Vec<f32>,
}

#[derive(Clone)]
pub struct Backfit<'a> {
    pub response: &'a Response,
    pub terms: Vec<Fitted<'a>>,
    /// The output before any term.
    pub start: f32,
    /// The variance of a real response about the sum.
    pub noise: f64,
    /// The share of each Newton step that is taken. Rows that separate perfectly all pull at once, and overshoot.
    pace: f32,
    rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Fitted<'a> {
    pub term: &'a Term<'a>,
    pub variances: Vec<f64>,
    /// The mean and variance of each node's weight.
    pub nodes: Vec<[f32; 2]>,
    /// The mean and variance of the term at each row, given the other rows.
    pub rows: Vec<[f32; 2]>,
    freedom: f64,
}

#[derive(Clone, Copy)]
struct Row {
    /// The working response, less the sum of the terms' leave-one-out means.
    residual: f64,
    /// The working noise, plus the terms' leave-one-out variances.
    variance: f64,
    working: f32,
    noise: f32,
    /// Zero for a row that is held out, and else one.
    weight: f32,
}

impl Response {
    /// The squared error of a prediction, or minus the log-likelihood of log-odds.
    pub fn loss(&self, row: usize, guess: f32) -> f64 {
        let y = self.values[row];
        f64::from(if self.is_class { softplus(guess) - y * guess } else { (y - guess).powi(2) })
    }
}

impl<'a> Backfit<'a> {
    /// Takes at least one sweep, and at most `sweeps`.
    pub fn new(
        design: &'a Design,
        response: &'a Response,
        sweeps: usize,
        has_time: &dyn Fn() -> bool,
    ) -> Self {
        let count = response.values.len();
        let ones = response.values.iter().filter(|&&y| y == 1.0).count();
        let start = if response.is_class { log_odds(ones, count) } else { 0.0 };
        let row = Row { residual: 0.0, variance: 0.0, working: start, noise: 0.0, weight: 1.0 };
        let scale = if response.is_class { 4.0 } else { 1.0 } / design.columns.len() as f64;
        let terms = design.terms.iter().map(|term| Fitted::new(term, count, scale)).collect();
        let mut fit = Self { response, terms, start, noise: 0.5, pace: 1.0, rows: vec![row; count] };
        let (mut error, mut calm) = (fit.linearise(), 0);
        for sweep in 1..=sweeps {
            fit.sweep(true);
            if sweep >= LEAST_SWEEPS / 2 {
                fit.drop_idle_slopes();
            }
            fit.learn_noise();
            let before = std::mem::replace(&mut error, fit.linearise());
            if error > (1.0 + SETBACK) * before {
                fit.pace = SLOWEST.max(fit.pace / 2.0);
            }
            calm = if (before - error).abs() <= TOLERANCE * error { calm + 1 } else { 0 };
            if (calm >= 2 && sweep >= LEAST_SWEEPS) || !has_time() {
                break;
            }
        }
        fit
    }

    /// The fit to all other rows, with the same variances.
    pub fn without(mut self, held_out: &[u32]) -> Self {
        held_out.iter().for_each(|&row| self.rows[row as usize].weight = 0.0);
        for _ in 0..FORGETTING_SWEEPS {
            self.sweep(false);
            self.linearise();
        }
        self
    }

    /// The prediction for a row from the other rows, and the variance that its discs leave in it.
    pub fn left_out(&self, row: usize) -> [f32; 2] {
        let discs = self.terms.iter().filter(|fitted| matches!(fitted.term.role, Role::Discs));
        let doubt = discs.map(|fitted| fitted.rows[row][1]).sum();
        let mean = self.rows[row].mean();
        [if self.response.is_class { mean * moderation(doubt) } else { mean }, doubt]
    }

    fn sweep(&mut self, learns: bool) {
        let mut nodes = Vec::new();
        self.terms.iter_mut().for_each(|fitted| fitted.update(&mut self.rows, &mut nodes, learns));
    }

    fn drop_idle_slopes(&mut self) {
        let is_idle = |fitted: &mut Fitted| {
            matches!(fitted.term.role, Role::Slopes { .. }) && fitted.freedom < LEAST_FREEDOM
        };
        for fitted in self.terms.extract_if(.., is_idle) {
            self.rows.iter_mut().zip(fitted.rows).for_each(|(row, old)| row.replace(old, [0.0; 2]));
        }
    }

    fn learn_noise(&mut self) {
        let mut evidence = Evidence::default();
        for row in &self.rows {
            let precision = row.variance.recip();
            evidence.seen += (row.residual * precision).powi(2);
            evidence.expected += precision;
        }
        self.noise = evidence.improve(self.noise).clamp(LEAST_NOISE, WIDE);
    }

    /// Gives each row the normal observation that stands for its likelihood, which for a class is a Newton step
    /// from its leave-one-out prediction. Returns the sum of the squared errors of those predictions.
    fn linearise(&mut self) -> f64 {
        let mut squares = 0.0;
        let offsets = self.response.offsets.iter().chain(std::iter::repeat(&0.0));
        for ((row, &y), offset) in self.rows.iter_mut().zip(&self.response.values).zip(offsets) {
            let (error, working, noise) = if self.response.is_class {
                let doubt = (row.variance - f64::from(row.noise)).max(0.0) as f32;
                let factor = moderation(doubt);
                let chance = logistic(factor * row.mean() + offset);
                let curvature = (chance * (1.0 - chance)).max((y - chance).abs() / LONGEST_STEP).max(1e-6);
                let working = row.mean() + (y - chance) / (factor * curvature);
                let noise = (factor * factor * curvature).recip() - doubt;
                if self.pace == 1.0 {
                    (y - chance, working, noise)
                } else {
                    let (new, old) = (self.pace / noise, (1.0 - self.pace) / row.noise);
                    (y - chance, (new * working + old * row.working) / (new + old), (new + old).recip())
                }
            } else {
                (y - offset - row.mean(), y - offset, self.noise as f32)
            };
            row.residual += f64::from(working) - f64::from(row.working);
            row.variance += f64::from(noise) - f64::from(row.noise);
            (row.working, row.noise) = (working, noise);
            squares += f64::from(error * error);
        }
        squares
    }
}

impl Row {
    fn mean(&self) -> f32 {
        (f64::from(self.working) - self.residual) as f32
    }

    /// The precision and the response that the row shows to a term whose part in it is `own`.
    #[inline]
    fn message(&self, own: [f32; 2], unknown: f64) -> (f64, f64) {
        let others = (self.variance - f64::from(own[1])).max(LEAST_NOISE);
        (f64::from(self.weight) / (others + unknown), self.residual + f64::from(own[0]))
    }

    #[inline]
    fn replace(&mut self, old: [f32; 2], new: [f32; 2]) {
        self.residual += f64::from(old[0]) - f64::from(new[0]);
        self.variance += f64::from(new[1]) - f64::from(old[1]);
    }
}

impl<'a> Fitted<'a> {
    fn new(term: &'a Term<'a>, rows: usize, scale: f64) -> Self {
        let (root, rest) = match term.role {
            Role::Discs => (WIDE, scale),
            Role::Line => (scale, 0.0),
            Role::Curve(_) => (WIDE, 0.1 * scale),
            Role::Slopes { .. } => (0.01 * scale, 0.03 * scale),
        };
        let mut variances: Vec<f64> =
            term.is_shared.iter().map(|&is_shared| f64::from(is_shared) * rest).collect();
        variances[0] = f64::from(term.is_shared[0]) * root;
        Self { term, variances, nodes: Vec::new(), rows: vec![[0.0; 2]; rows], freedom: 0.0 }
    }

    fn update(&mut self, rows: &mut [Row], nodes: &mut Vec<[f64; 2]>, learns: bool) {
        let (term, prior) = (self.term, &self.term.prior);
        let below = if term.stops_short { prior.unknown_below(&self.variances) } else { Vec::new() };
        let unknown = |node: usize| below.get(node).map_or(0.0, |&variance| f64::from(variance));
        nodes.clear();
        nodes.resize(prior.branches.len(), [0.0; 2]);
        for (place, (row, &own)) in rows.iter().zip(&self.rows).enumerate() {
            let (node, factor) = term.cell(place);
            let (precision, response) = row.message(own, unknown(node));
            let sums = &mut nodes[node];
            *sums = [sums[0] + precision * factor * factor, sums[1] + precision * factor * response];
        }
        let mut evidence = prior.solve(&self.variances, nodes);
        for (place, (row, own)) in rows.iter_mut().zip(&mut self.rows).enumerate() {
            let (node, factor) = term.cell(place);
            let (precision, response) = row.message(*own, unknown(node));
            let [mean, variance] =
                leave_out([nodes[node][0] * factor, nodes[node][1] * factor * factor], precision, response);
            let new = [mean as f32, (variance + unknown(node)) as f32];
            row.replace(std::mem::replace(own, new), new);
        }
        self.nodes.clear();
        self.nodes.extend(nodes.iter().map(|node| node.map(|x| x as f32)));
        if learns {
            self.freedom =
                self.variances.iter().zip(&evidence).map(|(variance, group)| variance * group.expected).sum();
            evidence.iter_mut().for_each(|group| group.seen /= term.caution);
            prior.learn(&mut self.variances, &evidence, WIDE);
            if !term.factors.is_empty() {
                self.variances[0] = evidence[0].improve(self.variances[0]).clamp(1e-12, WIDE);
            }
        }
    }
}

/// Those of a class that has `ones` of the rows.
pub fn log_odds(ones: usize, rows: usize) -> f32 {
    ((ones as f32 + 0.5) / ((rows - ones) as f32 + 0.5)).ln()
}

/// Takes one observation back out of a posterior mean and variance.
#[inline]
pub fn leave_out([mean, variance]: [f64; 2], precision: f64, response: f64) -> [f64; 2] {
    let leverage = precision * variance;
    let growth = (1.0 - leverage).max(1e-12).recip();
    [(mean - leverage * response) * growth, variance * growth]
}
