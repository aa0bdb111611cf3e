//! The search over structures: its settings, and the steps that a user can take by hand.

mod evolve;
mod grammar;
mod island;
mod reward;

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::ranked;
use super::fitter::Fitter;
use super::real::RealFitter;
use super::{Candidate, Criterion, Interaction, Structure};
use super::{exact, levels};
use crate::budget::{Limits, limit_setters};
use crate::error::{Error, Limit, Result};
use crate::field::Qp;
use crate::learn::Inputs;
use crate::learn::guide::{ContextualGuide, check_rate, normalised};
use crate::learn::response::target_column;
use crate::table::Table;
use evolve::candidates;
use grammar::{Address, Grammar};
use island::Island;
use reward::lessons;

const ISLANDS: Limit = Limit { what: "the number of islands", most: 1024 };
const COMPLEXITY: Limit = Limit { what: "the greatest complexity", most: 500 };

/// What a target column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Target {
    /// Exact or p-adic numbers.
    Exact,
    /// Real numbers.
    Real,
    /// The names of classes.
    Class,
}

/// A search for the formula that explains a column.
///
/// [`run`](Self::run) repeats four steps, which can also be taken by hand: [`sample`](Self::sample) structures,
/// [`fit`](Self::fit) them, [`prune`](Self::prune) the candidates and [`update`](Self::update) the distribution.
///
/// ```
/// use polydisc::{Inputs, Lattice, Table, Target};
///
/// let x = (1..40).map(|x| x.to_string()).collect::<Vec<_>>();
/// let y = (1..40).map(|x| (3 * x * x + 1).to_string()).collect();
/// let table = Table::from_columns([("x", x), ("y", y)])?;
/// let mut lattice = Lattice::new(&table, &Inputs::new(["x"]), "y", Target::Real, None)?.samples(200);
/// assert!(lattice.run()?[0].loss < 1e-3);
/// # Ok::<(), polydisc::Error>(())
/// ```
pub struct Lattice {
    fitter: Box<dyn Fitter>,
    inputs: Inputs,
    /// The table, until the numbers of its levels have been refined.
    unrefined: Option<Table>,
    target: String,
    field: Option<Qp>,
    grammar: Grammar,
    openings: Option<Vec<Structure>>,
    is_prepared: bool,
    criterion: Criterion,
    seed: u64,
    rate: f64,
    parents: usize,
    island_count: usize,
    limits: Limits,
    guide: ContextualGuide<Address>,
    islands: Vec<Island>,
    /// The keys of the structures that have been fitted.
    seen: FxHashSet<u64>,
    /// For each function met, the logarithm of the summed evidence of the structures that gave it.
    evidence: FxHashMap<u64, f64>,
    /// What the runs so far have kept, best first.
    found: Vec<Candidate>,
}

impl Lattice {
    /// A search for `target` in terms of `inputs`. With a `field`, inputs can be read as p-adic numbers.
    ///
    /// For a real or class target, inputs may be categories and have missing cells. The [`key`](crate::Predictor::key)
    /// of a model says how they enter its formula.
    ///
    /// # Errors
    /// If there is no input, the target is among them, or a column is missing or has a bad cell.
    pub fn new(
        table: &Table,
        inputs: &Inputs,
        target: &str,
        kind: Target,
        field: Option<&Qp>,
    ) -> Result<Self> {
        let name = target_column(table, inputs, target)?.name();
        if inputs.columns().is_empty() {
            return Err(Error::Empty(format!("there is no input column to explain `{name}` by")));
        }
        if kind == Target::Exact {
            return Ok(Self::over(exact::fitter(table, inputs, target, field)?, inputs, target, field));
        }
        let is_class = kind == Target::Class;
        let inputs = &levels::encode(table, inputs, target, is_class, field.is_some())?;
        let fewer = inputs.without_filled_rows(table)?;
        let table = fewer.as_ref().unwrap_or(table);
        let fitter = Box::new(RealFitter::new(table, inputs, target, is_class, field)?);
        let unrefined = (!is_class && inputs.has_learned_levels()).then(|| table.clone());
        Ok(Self { unrefined, ..Self::over(fitter, inputs, target, field) })
    }

    pub(super) fn over(fitter: Box<dyn Fitter>, inputs: &Inputs, target: &str, field: Option<&Qp>) -> Self {
        let (count, interactions) = (inputs.columns().len(), fitter.interactions());
        Self {
            openings: None,
            is_prepared: false,
            fitter,
            inputs: inputs.clone(),
            unrefined: None,
            target: target.into(),
            field: field.cloned(),
            grammar: Grammar { inputs: count, interactions, max_complexity: 40, required: None },
            criterion: Criterion::default(),
            seed: 0,
            rate: 0.1,
            parents: 8,
            island_count: 2,
            limits: Limits::default(),
            guide: ContextualGuide::new(),
            islands: Vec::new(),
            seen: FxHashSet::default(),
            evidence: FxHashMap::default(),
            found: Vec::new(),
        }
        .afresh()
    }

    /// Seeds the choices. Equal seeds give equal results on any number of threads, unless a time limit cuts in.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }.afresh()
    }

    limit_setters!([limits]
        /// The default for a run is 8 seconds, unless the samples are limited.
        time_limit,
        cancellation
    );

    /// Limits the number of structures that a run fits.
    #[must_use]
    pub fn samples(mut self, budget: u64) -> Self {
        self.limits.evaluations = Some(budget);
        self
    }

    /// Sets the number of populations that evolve apart. The default is 2.
    #[must_use]
    pub fn islands(self, count: usize) -> Self {
        Self { island_count: count, ..self }.afresh()
    }

    /// Sets how candidates are ranked.
    #[must_use]
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }.afresh()
    }

    /// Allows only these interactions, of those that suit the target.
    #[must_use]
    pub fn interactions(mut self, allowed: impl IntoIterator<Item = Interaction>) -> Self {
        let allowed: Vec<_> = allowed.into_iter().collect();
        self.grammar.interactions = self.fitter.interactions();
        self.grammar.interactions.retain(|kind| allowed.contains(kind));
        self.afresh()
    }

    /// Whether an interaction suits the target and is allowed.
    pub fn allows(&self, interaction: Interaction) -> bool {
        self.grammar.interactions.contains(&interaction)
    }

    /// Limits the nodes of a structure, inputs included. The default is 40.
    #[must_use]
    pub fn max_complexity(mut self, nodes: usize) -> Self {
        self.grammar.max_complexity = nodes;
        self.afresh()
    }

    /// Samples only structures that contain this one.
    #[must_use]
    pub fn require(mut self, part: Structure) -> Self {
        self.grammar.required = Some(part.sorted());
        self.afresh()
    }

    /// Sets the structures that a run fits before it samples any. The default is a set that suits the table.
    #[must_use]
    pub fn openings(self, structures: impl IntoIterator<Item = Structure>) -> Self {
        Self { openings: Some(structures.into_iter().collect()), ..self }
    }

    /// Sets how fast the guide learns. The default is 0.1, and zero keeps the prior weights.
    #[must_use]
    pub fn learning_rate(self, rate: f64) -> Self {
        Self { rate, ..self }.afresh()
    }

    /// Sets how many of its best candidates an island keeps to build on, beside its Pareto front. The default is 8.
    /// With zero, every structure is grown afresh.
    #[must_use]
    pub fn parents(self, count: usize) -> Self {
        Self { parents: count, ..self }.afresh()
    }

    /// Up to `count` different structures that keep to the limits and have not been fitted. There are fewer when
    /// new ones are hard to come by.
    ///
    /// # Errors
    /// If the settings contradict each other.
    pub fn sample(&mut self, count: usize) -> Result<Vec<Structure>> {
        self.check()?;
        Ok(self.draw(count).into_iter().flatten().map(|drawn| drawn.structure).collect())
    }

    /// Fits each structure's constants, in parallel. Those that break a limit, are undefined on the rows or are not
    /// reached within the time limit are left out.
    ///
    /// # Errors
    /// If the prime or the number of inputs is too large for a real or class target.
    pub fn fit(&mut self, structures: &[Structure]) -> Result<Vec<Candidate>> {
        let budget = Limits { evaluations: None, ..self.limits.clone() }.start();
        self.prepare(&budget)?;
        let admitted: Vec<_> =
            structures.iter().filter(|shape| self.grammar.admits(shape)).cloned().collect();
        Ok(candidates(self.fit_within(&admitted, &budget)))
    }

    /// The best `keep` by the criterion, best first. Of those that are the same function, only the best stays.
    pub fn prune(&self, candidates: Vec<Candidate>, keep: usize) -> Vec<Candidate> {
        ranked(candidates).into_iter().take(keep).collect()
    }

    /// Moves the distribution towards these candidates, the first most, and offers them to every island as parents.
    pub fn update(&mut self, candidates: &[Candidate]) {
        self.guide.learn(&[], &lessons(&self.grammar, candidates, 1.0), self.rate);
        for island in &mut self.islands {
            island.admit(candidates.iter().cloned(), self.parents);
        }
    }

    /// Each candidate's share of their total weight. It compares them with each other, and is no probability of
    /// being right: the best of several wrong formulas can have all of it.
    ///
    /// A structure weighs `exp(-description length)`. A function gets the weights of all fitted structures that gave
    /// it, and if it is listed twice the first entry takes them all.
    pub fn posterior(&self, candidates: &[Candidate]) -> Vec<f64> {
        let evidence =
            |candidate: &Candidate| *self.evidence.get(&candidate.fingerprint).unwrap_or(&candidate.evidence);
        let most = candidates.iter().map(evidence).fold(f64::MIN, f64::max);
        let mut listed = FxHashSet::default();
        let weight = |candidate: &Candidate| {
            if listed.insert(candidate.fingerprint) { (evidence(candidate) - most).exp() } else { 0.0 }
        };
        normalised(candidates.iter().map(weight).collect())
    }

    /// For each input, the total [`posterior`](Self::posterior) share of the candidates whose fitted formula has it.
    pub fn marginals(&self, candidates: &[Candidate]) -> Vec<f64> {
        let posterior = self.posterior(candidates);
        let marginal = |variables: Vec<usize>| {
            // An input of a structure is not in the formula if its weight came out as zero.
            let users = candidates
                .iter()
                .zip(&posterior)
                .filter(|(user, _)| variables.iter().any(|&i| user.model.outputs()[0].1.reads(i)));
            users.fold(0.0, |sum, (_, share)| sum + share).min(1.0)
        };
        self.inputs.by_column().map(marginal).collect()
    }

    /// Each choice point of the sampling program, with each option's learned probability.
    pub fn weights(&self) -> Vec<(String, Vec<(String, f64)>)> {
        self.grammar.weights(&self.guide, self.inputs.variables())
    }

    /// Forgets what was learned under other settings.
    fn afresh(mut self) -> Self {
        let count = self.island_count.clamp(1, ISLANDS.most as usize) as u64;
        let island = |i| Island::new(self.seed.wrapping_mul(ISLANDS.most + 1).wrapping_add(i));
        self.guide = ContextualGuide::new();
        self.islands = (0..count).map(island).collect();
        (self.seen, self.evidence, self.found) = Default::default();
        self
    }

    fn check(&self) -> Result<()> {
        let Grammar { max_complexity, required, .. } = &self.grammar;
        check_rate(self.rate)?;
        ISLANDS.check(self.island_count)?;
        COMPLEXITY.check(*max_complexity)?;
        let fault = match required {
            _ if self.island_count == 0 => "there must be at least one island",
            _ if *max_complexity == 0 => "the greatest complexity must be at least 1",
            Some(part) if !self.grammar.generates(part) => {
                "the required structure has an unknown input, a barred interaction or a wrong number of operands"
            }
            Some(part) if part.complexity() > *max_complexity => {
                "the required structure has more nodes than the greatest complexity"
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(fault.into()))
    }
}

impl fmt::Debug for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lattice")
            .field("target", &self.target)
            .field("grammar", &self.grammar)
            .finish_non_exhaustive()
    }
}
