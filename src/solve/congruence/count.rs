//! The density of the solutions modulo a prime power.
//!
//! Smooth zeros modulo p are counted by Hensel's lemma, and only singular ones lead to smaller cells. Cells with equal
//! local forms are merged, so a tree with exponentially many paths has few nodes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::density::Density;
use super::local::{Form, Local};
use super::points::{MOST_LISTED, Points};
use super::structure::{Modular, components, hyperplane, scaling_variable, solved, univariate_roots};
use super::univariate::{CommonRoots, LOW_DEGREE};
use crate::algebra::ideal::variables;
use crate::algebra::jacobian::minors;
use crate::algebra::matrix::independent_rows;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{BigModulus, BigRing, Natural, Prime};
use crate::budget::Budget;
use crate::cell::Substitution;
use crate::cell::residue::{Zeros, zeros};

/// The steps that the minors of a Jacobian are worth.
const MINOR_STEPS: usize = 1 << 18;
/// The most words in the systems that wait, or that are remembered.
const MOST_WORDS: usize = 1 << 25;

/// The density of the solutions that are counted already, and systems for the rest, each with the density of its cell.
type Branches = (Density, Vec<(Density, Local)>);

/// The systems that are still to be counted, by their turns and with their weights, and the words that they take.
#[derive(Default)]
struct Waiting {
    systems: BTreeMap<(u32, usize, usize), FxHashMap<Local, Density>>,
    size: usize,
}

pub struct Counter<'a> {
    p: &'a Prime,
    field: BigModulus,
    /// Each system is one of its evaluations.
    budget: &'a Budget<'a>,
    /// The allowance of steps.
    work: &'a Budget<'a>,
    /// The densities of independent parts, and their size.
    known: (FxHashMap<Local, Density>, usize),
}

impl<'a> Counter<'a> {
    pub fn new(p: &'a Prime, budget: &'a Budget, work: &'a Budget) -> Self {
        Self { p, field: BigModulus::new(p.get().clone()), budget, work, known: Default::default() }
    }

    pub fn density(&mut self, system: Local) -> Option<Density> {
        self.sum(vec![(Density::ONE, system)])
    }

    /// The sum of the densities of systems, each times a weight.
    pub fn sum(&mut self, systems: Vec<(Density, Local)>) -> Option<Density> {
        let (mut total, mut waiting) = (Density::ZERO, Waiting::default());
        systems.into_iter().for_each(|(weight, system)| self.queue(&mut waiting, system, weight));
        while let Some((_, systems)) = waiting.systems.pop_last() {
            for (system, weight) in systems {
                (waiting.size <= MOST_WORDS && self.budget.spend(1)).then_some(())?;
                waiting.size -= system.size();
                let (counted, children) = self.branch(&system)?;
                if !counted.is_zero() {
                    total = total.plus(counted.times(&weight), self.p);
                }
                for (share, child) in children {
                    self.queue(&mut waiting, child, share.times(&weight));
                }
            }
        }
        Some(total)
    }

    fn queue(&self, Waiting { systems, size }: &mut Waiting, system: Local, weight: Density) {
        // A branch has fewer digits, or else fewer variables, so all paths to a system arrive before its turn comes.
        let all = variables(&Vec::from_iter(system.polynomials().cloned())).len();
        let turn = (system.digits(), all, variables(&system.reductions(&self.field)).len());
        let sum = systems.entry(turn).or_default().entry(system).or_insert_with_key(|system| {
            *size += system.size();
            Density::ZERO
        });
        *sum = weight.plus(sum.clone(), self.p);
    }

    fn branch(&mut self, system: &Local) -> Option<Branches> {
        self.work.charge(256 + 8 * system.size())?;
        let reductions = system.reductions(&self.field);
        if reductions.iter().any(|f| f.degree() == 0) {
            return Some((Density::ZERO, Vec::new()));
        }
        // The digits are those of Smith's normal form, and each form takes every value equally often.
        if reductions.iter().all(|f| f.degree() == 1) {
            return Some((Density::ONE.over(system.digits()), Vec::new()));
        }
        if system.0[0].digits == 1 {
            return Some((self.points().density(&reductions)?, Vec::new()));
        }
        let groups = components(system.polynomials());
        if groups.len() > 1 {
            return Some((self.product(system, &groups)?, Vec::new()));
        }
        let ring = system.ring(self.p);
        if let Some(branch) = self.eliminate(&ring, system) {
            return Some((Density::ZERO, vec![branch]));
        }
        if let Some(x) = scaling_variable(system.polynomials(), &variables(&reductions)) {
            let unit =
                system.child(&ring, &[Substitution::along(x, Natural::ONE, Natural::ZERO)], self.work)?;
            let multiple =
                self.inside(&ring, system, &[Substitution::along(x, Natural::ZERO, Natural::ZERO)])?;
            return Some((Density::ZERO, vec![(Density::units(self.p), unit), multiple]));
        }
        let (smooth, singular) = self.zeros(system, &reductions)?;
        let mut size = 0;
        let children = singular.iter().map(|subspace| {
            let child = self.inside(&ring, system, subspace)?;
            size += child.1.size();
            (size <= MOST_WORDS).then_some(child)
        });
        Some((smooth.over(system.digits() - system.0.len() as u32), children.collect::<Option<_>>()?))
    }

    /// The density for groups of forms that share no variable.
    fn product(&mut self, system: &Local, groups: &[Vec<usize>]) -> Option<Density> {
        groups.iter().try_fold(Density::ONE, |product, group| {
            let part = Local(group.iter().map(|&i| system.0[i].clone()).collect());
            if let Some(density) = self.known.0.get(&part) {
                return Some(product.times(density));
            }
            let density = self.density(part.clone())?;
            if self.known.1 < MOST_WORDS {
                self.known.1 += part.size();
                self.known.0.insert(part, density.clone());
            }
            Some(product.times(&density))
        })
    }

    /// The system without a form that gives the first digits of one variable in terms of the others.
    fn eliminate(&self, ring: &BigRing, system: &Local) -> Option<(Density, Local)> {
        system.0.iter().enumerate().find_map(|(i, form)| {
            let others = system.0[..i].iter().chain(&system.0[i + 1..]);
            let (x, value) = solved(ring, &form.f, others.clone().map(|other| &other.f))?;
            let rest = (Monomial::power(x, 1), ring.modulus().natural(self.p.power(form.digits)));
            let image = value.add(ring, &Sparse::new(ring, [rest]));
            let forms =
                others.map(|other| Form { f: other.f.substitute(ring, x, &image), digits: other.digits });
            Some((Density::ONE.over(form.digits), Local::reduced(ring, forms.collect(), self.work)?))
        })
    }

    /// The cell of the points that reduce into a subspace.
    fn inside(
        &self,
        ring: &BigRing,
        system: &Local,
        subspace: &[Substitution<Natural>],
    ) -> Option<(Density, Local)> {
        let changes = Vec::from_iter(subspace.iter().map(|plane| plane.lifted(ring)));
        Some((Density::new(1, subspace.len()), system.child(ring, &changes, self.work)?))
    }

    /// Disjoint subspaces that hold every singular zero of the reductions, after the density of the zeros outside them.
    /// A form with one digit asks nothing of a lift, so it makes no zero singular.
    fn zeros(&self, system: &Local, reductions: &[Modular]) -> Option<(Density, Vec<Subspace>)> {
        let (field, work, occurring) = (&self.field, self.work, variables(reductions));
        let lifted = &reductions[..system.0.partition_point(|form| form.digits > 1)];
        if let (&[x], [f]) = (&occurring[..], lifted)
            && f.degree() > LOW_DEGREE
            && let Some(repeated) =
                CommonRoots::new(field, &[reductions, &[f.derivative(field, x)]].concat(), work)
        {
            let roots = repeated.list(work)?;
            let smooth = self.points().density(reductions)?.minus(Density::new(roots.len(), 1), self.p);
            return Some((smooth, roots.into_iter().map(|root| subspace(&[x], vec![root])).collect()));
        }
        let plane_among = |all: &[Modular]| all.iter().find_map(|f| hyperplane(field, f, work));
        let curved = Vec::from_iter(reductions.iter().filter(|f| f.degree() > 1).cloned());
        if let Some(plane) = plane_among(&curved) {
            return Some((Density::ZERO, vec![vec![plane]]));
        }
        if reductions.len() >= occurring.len()
            && let Some(listed) = self.listed(reductions, lifted)
        {
            return Some(listed);
        }
        let dimension = occurring.last()? + 1;
        if let Some(minors) = minors(field, lifted, dimension, lifted.len(), &work.allowing(MINOR_STEPS)) {
            let outside = |inside| Some(self.points().density(reductions)?.minus(inside, self.p));
            if minors.iter().any(|minor| minor.degree() == 0) {
                return Some((outside(Density::ZERO)?, Vec::new()));
            }
            if let Some(plane) = plane_among(&minors) {
                return Some((outside(self.points().on(reductions, &plane)?)?, vec![vec![plane]]));
            }
            if let Zeros::All { points, .. } =
                zeros(field, &[reductions, &minors].concat(), MOST_LISTED, work)
            {
                let smooth = outside(Density::new(points.len(), occurring.len()))?;
                return Some((smooth, points.into_iter().map(|point| subspace(&occurring, point)).collect()));
            }
        }
        if let Some(plane) = plane_among(reductions) {
            return Some((Density::ZERO, vec![vec![plane]]));
        }
        if let Some((x, roots)) = univariate_roots(field, reductions, work) {
            return Some((Density::ZERO, roots.into_iter().map(|root| subspace(&[x], vec![root])).collect()));
        }
        self.listed(reductions, lifted)
    }

    /// The same, from a list of all the zeros.
    fn listed(&self, reductions: &[Modular], lifted: &[Modular]) -> Option<(Density, Vec<Subspace>)> {
        let (field, occurring) = (&self.field, variables(reductions));
        let mut points = match occurring[..] {
            [_] if reductions.len() == 1 => {
                univariate_roots(field, reductions, self.work)?.1.into_iter().map(|root| vec![root]).collect()
            }
            _ => match zeros(field, reductions, MOST_LISTED, self.work) {
                Zeros::All { points, .. } => points,
                _ => return None,
            },
        };
        let gradient = |f: &Modular| {
            let f = f.renumber(field, |x| occurring.partition_point(|&other| other < x));
            Vec::from_iter((0..occurring.len()).map(|x| f.derivative(field, x)))
        };
        let (jacobian, all) = (Vec::from_iter(lifted.iter().map(gradient)), points.len());
        points.retain(|point| {
            let rows =
                jacobian.iter().map(|row| Vec::from_iter(row.iter().map(|g| g.evaluate(field, point))));
            self.work.has_time() && independent_rows(field, rows).len() < lifted.len()
        });
        self.work.check()?;
        let smooth = Density::new(all - points.len(), occurring.len());
        Some((smooth, points.into_iter().map(|point| subspace(&occurring, point)).collect()))
    }

    fn points(&self) -> Points<'_> {
        Points::new(self.p, &self.field, self.work)
    }
}

type Subspace = crate::cell::Subspace<Natural>;

fn subspace(variables: &[usize], values: Vec<Natural>) -> Subspace {
    variables.iter().zip(values).map(|(&x, value)| Substitution::along(x, value, Natural::ZERO)).collect()
}
