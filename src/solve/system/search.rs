//! The search of one polydisc, which keeps only the cells where every equation can vanish.

use std::collections::VecDeque;
use std::rc::Rc;

use rand::SeedableRng;

use super::branch::{fixing, kernel, vertex};
use super::{Findings, Job};
use crate::algebra::ideal::{Span, variables};
use crate::arith::{FiniteField, Random, Ring, Truncated};
use crate::cell::residue::{self, Zeros};
use crate::cell::system::{Digit, Exact, System, without_slow_denominators};
use crate::cell::{Subspace, Substitution};
use crate::field::LocalField;
use crate::sort::Arrange;
use crate::space::{Disc, Polydisc};

/// The random zeros that are tried where there may be too many to list.
const SAMPLES: usize = 4;

/// A cell that is not yet built: the part of its parent that reduces into a subspace.
type Branch<K> = (Rc<System<K>>, Subspace<Digit<K>>);

pub struct Descent<'a, K: LocalField> {
    pub job: &'a Job<'a, K>,
    /// The integers modulo π.
    pub ring: K::Wide,
    pub equations: &'a [Exact<K>],
    /// The exact proofs about surplus equations that may still be tried.
    pub eliminations: u32,
    /// What is left of the effort, in operations on short terms.
    steps: usize,
    rng: Random,
    pending: VecDeque<Branch<K>>,
    found: Findings<K>,
}

/// Searches the product of the discs `π^order·O`.
pub fn search<K: LocalField>(job: &Job<K>, equations: &[Exact<K>], orders: &[i64]) -> Findings<K> {
    let Job { field, effort, seed, .. } = *job;
    let ring = field.wide(1);
    let budget = job.budget;
    let prepare = || {
        let basis = Span::basis_while(field.exact(), equations.iter().cloned(), budget)?.into_iter();
        let basis: Vec<_> =
            basis.map(|f| without_slow_denominators(field, f, budget)).collect::<Option<_>>()?;
        Some((System::around_zero(field, &ring, &basis, orders, budget)?, basis))
    };
    let Some((start, basis)) = prepare() else {
        let disc = |&order| Disc::truncated(field.exact().zero(), field.valuation_of_order(order));
        return Findings { open: vec![Polydisc::of(field, orders.iter().map(disc))], ..Findings::default() };
    };
    let search = Descent {
        job,
        ring,
        equations: &basis,
        eliminations: 2 * effort.0,
        steps: effort.steps(),
        rng: Random::seed_from_u64(seed.wrapping_add(effort.0.into())),
        pending: VecDeque::from([(Rc::new(start), Subspace::new())]),
        found: Findings::default(),
    };
    search.run()
}

impl<K: LocalField> Descent<'_, K> {
    fn run(mut self) -> Findings<K> {
        // Breadth alone drowns beside a singular curve, and depth alone never leaves it.
        let mut dives = false;
        while !self.pending.is_empty()
            && self.steps > 0
            && !self.found.meets(self.job.goal)
            && self.job.budget.spend(1)
        {
            dives = !dives;
            let next = if dives { self.pending.pop_back() } else { self.pending.pop_front() };
            let (parent, subspace) = next.expect("a cell is pending");
            match parent.child(self.job.field, &self.ring, &subspace, self.job.budget) {
                Some(system) => self.visit(Rc::new(system)),
                None => self.pending.push_back((parent, subspace)),
            }
        }
        let mut parents = Vec::from_iter(self.pending.into_iter().map(|next| next.0));
        parents.dedup_by(|a, b| Rc::ptr_eq(a, b));
        self.found.open.extend(parents.iter().map(|system| system.hull(self.job.field)));
        self.found
    }

    pub(super) fn charge(&mut self, steps: usize) {
        self.steps = self.steps.saturating_sub(steps);
    }

    fn visit(&mut self, system: Rc<System<K>>) {
        let words = 1 + (f64::from(system.depth) * self.job.field.prime().log2()) as usize / 64;
        self.charge(words * system.forms.iter().map(|f| f.terms().len() + 1).sum::<usize>());
        if system.reductions.iter().any(|g| g.degree() == 0) {
            return;
        }
        let (residues, n) = (self.ring.residues().clone(), system.dimension());
        if system.forms.len() < n {
            for _ in 0..SAMPLES {
                let Some(zero) = self.sample(&system) else { break };
                if let Some(solution) = self.lift(&system, &zero) {
                    return self.found.solutions.push(solution);
                }
            }
        }
        // A singular solution is never lifted, but its digits give it away if it is rational.
        let is_last = system.depth >= self.job.effort.depth();
        if system.depth > 2 && system.depth.is_power_of_two() || is_last {
            match self.rational_in(&system) {
                Some((solution, true)) => return self.found.solutions.push(solution),
                Some((solution, _)) if is_last => self.found.solutions.push(solution),
                _ => {}
            }
        }
        if is_last {
            return self.found.open.push(system.hull(self.job.field));
        }
        if let Some(vertex) = system.reductions.iter().find_map(|g| vertex(&residues, g)) {
            return self.pending.push_back((system, vertex));
        }
        let occurring = variables(&system.reductions);
        let (effort, budget) = (self.job.effort, self.job.budget);
        let (most, share) = (effort.steps() / 8, effort.residue_share());
        let listed = residue::zeros_within(&residues, &system.reductions, most, share, budget);
        let size = usize::try_from(residues.size()).unwrap_or(usize::MAX);
        let guesses = match listed {
            Zeros::All { guesses, .. } => guesses,
            _ => size.saturating_pow(occurring.len() as u32 - 1),
        };
        let was_long = listed == Zeros::Unknown && system.reductions.len() >= occurring.len();
        self.charge(guesses.min(if was_long { share << 16 } else { 1 << 16 }));
        let zeros = if let Zeros::All { variables, points, .. } = listed {
            let spread = |values: Vec<Digit<K>>| {
                let mut zero = vec![residues.zero(); n];
                variables.iter().zip(values).for_each(|(&i, value)| zero[i] = value);
                zero
            };
            points.into_iter().map(spread).collect()
        } else if let Some(subspace) = self.tangled_subspace(&system) {
            return self.pending.push_back((system, subspace));
        } else {
            self.found.open.push(system.hull(self.job.field));
            let mut zeros: Vec<_> = (0..SAMPLES).map_while(|_| self.sample(&system)).collect();
            zeros.arrange_by_key(|zero| {
                occurring.iter().map(|&i| residues.number(&zero[i])).collect::<Vec<_>>()
            });
            zeros.dedup_by(|a, b| occurring.iter().all(|&i| a[i] == b[i]));
            zeros
        };
        for zero in zeros {
            self.charge(1);
            match self.job.budget.has_time().then(|| self.lift(&system, &zero)).flatten() {
                Some(solution) => self.found.solutions.push(solution),
                None => self.pending.push_back((system.clone(), fixing(&residues, &occurring, &zero))),
            }
            if self.found.meets(self.job.goal) {
                return;
            }
        }
    }

    fn sample(&mut self, system: &System<K>) -> Option<Vec<Digit<K>>> {
        let budget = self.job.budget;
        residue::point(self.ring.residues(), &system.reductions, system.dimension(), &mut self.rng, budget)
    }

    /// The zeros of the affine reductions, if restricting to them changes another reduction.
    fn tangled_subspace(&self, system: &System<K>) -> Option<Subspace<Digit<K>>> {
        let (affine, rest): (Vec<_>, Vec<_>) =
            system.reductions.iter().cloned().partition(|g| g.degree() == 1);
        let changes = |plane: &Substitution<_>| rest.iter().any(|g| g.degree_in(plane.variable) > 0);
        kernel(self.ring.residues(), affine).filter(|subspace| subspace.iter().any(changes))
    }
}
