//! The search of one polydisc, which keeps only the cells where every equation can vanish.

use std::collections::VecDeque;
use std::rc::Rc;

use rand::SeedableRng;

use super::branch::{FEW_LINES, fixing, kernel, vertex};
use super::second_digit::{self, Inseparable, MOST_TESTED};
use super::sums::{self, Verdict};
use super::{Effort, Findings, Job, conjugates};
use crate::algebra::Sparse;
use crate::algebra::ideal::{Span, variables};
use crate::arith::{FiniteField, Random, Ring, Truncated};
use crate::budget::Budget;
use crate::cell::residue::{self, Zeros};
use crate::cell::system::{Digit, Exact, Reduced, System, without_slow_denominators};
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
        let n = system.dimension() - self.job.parameters;
        let occurring = variables(&system.reductions);
        if occurring.last().is_some_and(|&last| last >= n) {
            let is_empty = self.has_no_zero(&system.reductions, self.job.budget);
            return self.found.open.extend((!is_empty).then(|| system.hull(self.job.field)));
        }
        if system.forms.len() < n && (self.follow_sum(&system) || self.lifts_a_sample(&system)) {
            return;
        }
        // A singular solution is never lifted, but its digits give it away if it is rational.
        let is_last = system.depth >= self.job.effort.depth();
        if self.job.parameters == 0 && (system.depth > 2 && system.depth.is_power_of_two() || is_last) {
            match self.rational_in(&system) {
                Some((solution, true)) => return self.found.solutions.push(solution),
                Some((solution, _)) if is_last => self.found.solutions.push(solution),
                _ => {}
            }
        }
        if is_last {
            return self.found.open.push(system.hull(self.job.field));
        }
        self.branch(system, occurring);
    }

    /// Goes on in a subspace that holds every zero modulo π, or else in the class of each zero.
    fn branch(&mut self, system: Rc<System<K>>, occurring: Vec<usize>) {
        let (residues, effort, budget) = (self.ring.residues().clone(), self.job.effort, self.job.budget);
        let (reductions, size) = (&system.reductions, usize::try_from(residues.size()).unwrap_or(usize::MAX));
        let vertices = Vec::from_iter(reductions.iter().filter_map(|g| vertex(&residues, g)).flatten());
        if !vertices.is_empty() {
            if reductions.len() == 1 || !self.has_no_zero(reductions, &effort.allowance(budget)) {
                let subspace = kernel(&residues, vertices.into_iter().chain(affine(reductions)));
                self.pending.extend(subspace.map(|subspace| (system, subspace)));
            }
            return;
        }
        let powers = Inseparable::of(self.job.field, &system, &occurring);
        let most = (effort.steps() / 8).max(if powers.is_some() { MOST_TESTED } else { 0 });
        let share = effort.residue_share();
        let list = |system: &[_]| residue::zeros_within(&residues, system, most, share, budget);
        let lines = size.saturating_pow(occurring.len().saturating_sub(1) as u32);
        let is_square = reductions.len() >= occurring.len();
        // A long search of a variety with no smooth point can be spared.
        let mut listed = (is_square || lines <= FEW_LINES || powers.is_some()).then(|| list(reductions));
        let was_long = listed == Some(Zeros::Unknown) && is_square;
        if !matches!(listed, Some(Zeros::All { .. })) {
            if let Some(subspace) = self.tangled_subspace(&system) {
                return self.pending.push_back((system, subspace));
            }
            let allowance = effort.allowance(budget);
            let part = conjugates::rational_part(&residues, reductions, &mut self.rng, &allowance);
            self.charge((effort.allowance(budget).steps_left() - allowance.steps_left()) / 16);
            let mut part = part.unwrap_or_else(|| reductions.clone());
            let (field, n) = (self.job.field, system.dimension());
            let condition = |f| second_digit::condition(field, &self.ring, f, &part, n, &allowance);
            let conditions = Vec::from_iter(system.forms.iter().filter_map(condition));
            part.extend(
                conditions.into_iter().filter(|c| c.variables().iter().all(|i| occurring.contains(i))),
            );
            let Some(subspace) = kernel(&residues, affine(&part)) else { return };
            if subspace.len() > affine(reductions).count() {
                return self.pending.push_back((system, subspace));
            }
            if !was_long {
                listed = Some(list(if variables(&part) == occurring { &part } else { reductions }));
            }
        }
        self.charge(match listed {
            Some(Zeros::All { guesses, .. }) => guesses.min(1 << 16),
            _ => lines.min(if was_long { share << 16 } else { 1 << 16 }),
        });
        let zeros = if let Some(Zeros::All { variables, points, .. }) = listed {
            let spread = |values: Vec<Digit<K>>| {
                let mut zero = vec![residues.zero(); system.dimension()];
                variables.iter().zip(values).for_each(|(&i, value)| zero[i] = value);
                zero
            };
            points.into_iter().map(spread).collect()
        } else {
            self.found.open.push(system.hull(self.job.field));
            let mut zeros: Vec<_> = (0..SAMPLES).map_while(|_| self.sample(&system)).collect();
            zeros.arrange_by_key(|zero| {
                occurring.iter().map(|&i| residues.number(&zero[i])).collect::<Vec<_>>()
            });
            zeros.dedup_by(|a, b| occurring.iter().all(|&i| a[i] == b[i]));
            zeros
        };
        for zero in zeros.into_iter().filter(|zero| powers.as_ref().is_none_or(|it| it.vanish_at(zero))) {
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

    fn has_no_zero(&self, reductions: &[Reduced<K>], budget: &Budget) -> bool {
        matches!(residue::zeros(self.ring.residues(), reductions, 0, budget), Zeros::All { .. })
    }

    /// Whether a random zero modulo π lifts to a solution, which is then kept.
    fn lifts_a_sample(&mut self, system: &System<K>) -> bool {
        for _ in 0..SAMPLES {
            let Some(zero) = self.sample(system) else { break };
            if let Some(solution) = self.lift(system, &zero) {
                self.found.solutions.push(solution);
                return true;
            }
        }
        false
    }

    /// Whether a form that is a sum of polynomials in one variable each takes care of the cell.
    fn follow_sum(&mut self, system: &Rc<System<K>>) -> bool {
        let Job { field, effort, budget, .. } = *self.job;
        let (Some(p), residues) = (field.prime().as_word(), self.ring.residues().clone()) else {
            return false;
        };
        let fixed =
            |(i, digit): (usize, u64)| Substitution::along(i, residues.nth(&digit.into()), residues.zero());
        for form in &system.forms {
            match sums::verdict(form, p, K::as_rational, effort > Effort::LEAST, &effort.allowance(budget)) {
                Some(Verdict::NoZero) => return true,
                Some(Verdict::Forced(digits)) => {
                    self.pending.push_back((system.clone(), digits.into_iter().map(fixed).collect()));
                    return true;
                }
                Some(Verdict::Near(point)) if system.forms.len() == 1 => {
                    let depth = point.iter().map(|x| x.1.len()).max().unwrap_or(0);
                    let near = (0..depth).try_fold(system.clone(), |cell, k| {
                        let digits =
                            point.iter().filter_map(|(i, digits)| Some(fixed((*i, *digits.get(k)?))));
                        cell.child(field, &self.ring, &Vec::from_iter(digits), budget).map(Rc::new)
                    });
                    return near.is_some_and(|near| self.lifts_a_sample(&near));
                }
                _ => {}
            }
        }
        false
    }

    fn sample(&mut self, system: &System<K>) -> Option<Vec<Digit<K>>> {
        let budget = self.job.budget;
        residue::point(self.ring.residues(), &system.reductions, system.dimension(), &mut self.rng, budget)
    }

    /// The zeros of the affine reductions, if restricting to them changes another reduction.
    fn tangled_subspace(&self, system: &System<K>) -> Option<Subspace<Digit<K>>> {
        let curved = || system.reductions.iter().filter(|g| g.degree() > 1);
        let changes = |plane: &Substitution<_>| curved().any(|g| g.degree_in(plane.variable) > 0);
        kernel(self.ring.residues(), affine(&system.reductions))
            .filter(|subspace| subspace.iter().any(changes))
    }
}

fn affine<E: Clone>(system: &[Sparse<E>]) -> impl Iterator<Item = Sparse<E>> {
    system.iter().filter(|g| g.degree() <= 1).cloned()
}
