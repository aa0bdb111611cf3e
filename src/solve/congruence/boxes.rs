//! The solutions modulo a prime power as disjoint polydiscs, depth first.

use std::collections::BTreeSet;
use std::iter::{Peekable, once, successors};

use rand::SeedableRng;

use super::count::Counter;
use super::local::Local;
use super::structure::{Modular, univariate_roots};
use super::univariate::CommonRoots;
use crate::algebra::ideal::variables;
use crate::algebra::{Monomial, matrix};
use crate::arith::{BigModulus, BigRing, FiniteField, Natural, Prime, Random, Ring, Truncated};
use crate::budget::Budget;
use crate::cell::residue::{Zeros, point, zeros};
use crate::cell::{Cell, Substitution};

/// So many values of a digit are simply tried.
const TRIED: u8 = 16;
/// The terms that may be evaluated for each root, on average, if roots are to be found by trial.
const TRIED_TERMS: usize = 1 << 10;
/// The most zeros modulo p that are listed to find the values of a digit.
const LISTED: usize = 256;
/// After so many cells with no solution, a count shows which of those above them have none either.
const DEAD_ENDS: usize = 64;
/// The steps in which the next polydisc must be found.
const STEPS: usize = 1 << 28;
/// The most of them that one look for zeros modulo p may take.
const PROBE_STEPS: usize = 1 << 23;

/// The solutions modulo one prime power, and how many they are.
#[derive(Debug)]
pub struct Part {
    pub p: Prime,
    pub ring: BigRing,
    pub system: Local,
    pub count: Natural,
}

/// A residue and a modulus for each coordinate.
pub type Class = Vec<(Natural, Natural)>;

type Children = Box<dyn Iterator<Item = Vec<Substitution<Natural>>> + Send>;

struct Frame {
    cell: Cell<Natural>,
    system: Local,
    ring: BigRing,
    children: Peekable<Children>,
}

pub struct Boxes<'a> {
    part: &'a Part,
    budget: &'a Budget<'a>,
    /// The cells above the last one that have children left.
    path: Vec<Frame>,
    /// How many of them are known to hold a solution.
    soluble: usize,
    /// The solutions that are in no polydisc yet.
    pub left: Natural,
}

impl<'a> Boxes<'a> {
    pub fn new(part: &'a Part, dimension: usize, budget: &'a Budget) -> Self {
        let cell =
            Cell((0..dimension).map(|x| Substitution::along(x, Natural::ZERO, Natural::ONE)).collect());
        let children = (Box::new(once(Vec::new())) as Children).peekable();
        let root = Frame { cell, system: part.system.clone(), ring: part.ring.clone(), children };
        Self { part, budget, path: vec![root], soluble: 0, left: part.count.clone() }
    }

    /// A cell is given as soon as all its points are solutions, so p siblings never are.
    fn search(&mut self, work: &Budget) -> Option<Cell<Natural>> {
        let (Part { p, ring: whole, .. }, mut dead_ends) = (self.part, 0);
        loop {
            let frame = self.path.last_mut().filter(|_| self.budget.spend(1))?;
            let (changes, mut cell) = (frame.children.next()?, frame.cell.clone());
            let mut system = frame.system.child(&frame.ring, &changes, work)?;
            system.0.retain(|form| !form.always_holds(&frame.ring, work));
            changes.iter().for_each(|it| cell.narrow(whole, &it.map(|c| whole.modulus().natural(c.clone()))));
            if frame.children.peek().is_none() {
                self.path.pop();
                self.soluble = self.soluble.min(self.path.len());
            }
            if system.0.is_empty() {
                self.soluble = self.path.len();
                return Some(cell);
            }
            let ring = system.ring(p);
            let mut children = children(p, &ring, &system, work)?.peekable();
            if children.peek().is_some() {
                self.path.push(Frame { cell, system, ring, children });
                continue;
            }
            dead_ends += 1;
            if dead_ends % DEAD_ENDS == 0 {
                let mut counter = Counter::new(p, self.budget, work);
                let is_soluble =
                    |frame: &Frame| counter.density(frame.system.clone()).is_none_or(|it| !it.is_zero());
                self.soluble += self.path[self.soluble..].partition_point(is_soluble);
                self.path.truncate(self.soluble);
            }
        }
    }
}

impl Iterator for Boxes<'_> {
    type Item = Class;

    fn next(&mut self) -> Option<Class> {
        (!self.left.is_zero()).then_some(())?;
        let (budget, modulus) = (self.budget, self.part.ring.modulus().get());
        let Some(cell) = self.search(&budget.allowing(STEPS)) else {
            self.path.clear();
            return None;
        };
        let class = |row: Substitution<Natural>| {
            (row.offset, if row.scale.is_zero() { modulus.clone() } else { row.scale })
        };
        let class = Vec::from_iter(cell.0.into_iter().map(class));
        self.left -= class.iter().map(|(_, step)| modulus / step).product::<Natural>();
        Some(class)
    }
}

/// Changes of variable that lead to disjoint polydiscs, which hold every solution.
fn children(p: &Prime, ring: &BigRing, system: &Local, budget: &Budget) -> Option<Children> {
    let (field, reductions) = (ring.residues(), system.reductions(ring.residues()));
    if reductions.iter().all(|f| f.degree() == 1) {
        return smooth_children(p, ring, system, &reductions, budget);
    }
    let functions =
        Vec::from_iter(reductions.iter().map(|f| f.clone().into_function(field)).filter(|f| !f.is_zero()));
    let step = p.get().clone();
    if functions.iter().any(|f| f.degree() == 0) {
        return Some(Box::new(std::iter::empty()));
    }
    if let Some(children) = functions.iter().find_map(|f| frequent_roots(field, f, budget)) {
        return Some(children);
    }
    if let Some((x, roots)) = univariate_roots(field, &functions, budget) {
        return Some(along(x, step, roots.into_iter()));
    }
    let x = *variables(if functions.is_empty() { &reductions } else { &functions }).first()?;
    if step <= TRIED.into() || functions.is_empty() {
        return Some(along(x, step.clone(), range(Natural::ZERO, step)));
    }
    if let Zeros::All { points, .. } = probing(budget, |budget| zeros(field, &functions, LISTED, budget)) {
        return Some(along(
            x,
            step,
            BTreeSet::from_iter(points.iter().map(|point| point[0].clone())).into_iter(),
        ));
    }
    // The zeros may all have one value there, so after the small values comes that of a random zero.
    let (dimension, mut rng) = (variables(&functions).last()? + 1, Random::seed_from_u64(0));
    let zero = probing(budget, |budget| point(field, &functions, dimension, &mut rng, budget));
    let start = zero.map_or(Natural::ZERO, |zero| zero[x].clone()).max(TRIED.into());
    let values = range(Natural::ZERO, TRIED.into()).chain(range(start.clone(), step.clone()));
    Some(along(x, step, values.chain(range(TRIED.into(), start))))
}

/// Work that may fail. A step that it refuses as too long must not use up the allowance of the search.
fn probing<T>(budget: &Budget, work: impl FnOnce(&Budget) -> T) -> T {
    let allowance = budget.whole().allowing(PROBE_STEPS);
    let outcome = work(&allowance);
    budget.charge(PROBE_STEPS - allowance.steps_left());
    outcome
}

/// The roots of a function of one variable, each found by trial when it is asked for, if they are many and that is quick.
fn frequent_roots(field: &BigModulus, f: &Modular, budget: &Budget) -> Option<Children> {
    let ([x], size) = (<[usize; 1]>::try_from(f.variables()).ok()?, field.size());
    let suffices = |count: usize| count > LISTED && &size * f.terms().len() <= (count * TRIED_TERMS).into();
    let count = || CommonRoots::new(field, std::slice::from_ref(f), budget)?.count(budget);
    (suffices(f.degree() as usize) && suffices(count()?)).then_some(())?;
    let (f, field) = (f.renumber(field, |_| 0), field.clone());
    // Now and then another value gets through, so that the search can look at its budget.
    let values = range(Natural::ZERO, size.clone())
        .filter(move |a| a % TRIED_TERMS == 0 || f.evaluate(&field, std::slice::from_ref(a)).is_zero());
    Some(along(x, size, values))
}

/// The same as [`children`] where the reductions are affine, which allows many digits at once.
fn smooth_children(
    p: &Prime,
    ring: &BigRing,
    system: &Local,
    reductions: &[Modular],
    budget: &Budget,
) -> Option<Children> {
    let pivots =
        Vec::from_iter(reductions.iter().filter_map(|f| f.terms().last()).map(|term| term.0.clone()));
    // Any digit of a free variable changes the same digit of a form, so a polydisc of solutions fixes them all.
    if let Some(x) =
        variables(reductions).into_iter().rev().find(|&x| !pivots.contains(&Monomial::power(x, 1)))
    {
        let step = p.power(system.0[reductions.iter().position(|f| f.degree_in(x) > 0)?].digits);
        return Some(along(x, step.clone(), range(Natural::ZERO, step)));
    }
    // Newton's step: the pivots are fixed up to the order of the other terms, which it doubles.
    budget.charge(pivots.len().pow(3))?;
    let others = system
        .polynomials()
        .flat_map(Modular::terms)
        .filter(|term| !term.0.is_one() && !pivots.contains(&term.0));
    let low = BigRing::new(p, others.map(|term| ring.order(&term.1)).fold(system.0.last()?.digits, u32::min));
    let equation = |f: &Modular| {
        let coefficient = |m: &Monomial| {
            f.terms().iter().find(|term| term.0 == *m).map_or(Natural::ZERO, |term| low.recast(ring, &term.1))
        };
        (pivots.iter().map(coefficient).collect(), low.neg(&coefficient(&Monomial::default())))
    };
    let values = matrix::solve(&low, pivots.len(), system.polynomials().map(equation))?;
    let change = |((x, _), value)| Substitution::along(x, value, low.modulus().get().clone());
    Some(Box::new(once(pivots.iter().flat_map(Monomial::factors).zip(values).map(change).collect())))
}

fn along(x: usize, step: Natural, values: impl Iterator<Item = Natural> + Send + 'static) -> Children {
    Box::new(values.map(move |value| vec![Substitution::along(x, value, step.clone())]))
}

fn range(start: Natural, end: Natural) -> impl Iterator<Item = Natural> {
    successors(Some(start), |n| Some(n + 1u8)).take_while(move |n| *n < end)
}
