//! One norm over a region of real radii.
//!
//! Group the Taylor coefficients by their powers of the coordinates that lie on stretches. The norm is the largest
//! among the groups. A group whose constant term outweighs the rest is *fixed*: it is a power of the stretches' radii.
//! Any other is *loose*, and lies somewhere between zero and its value on the largest polydisc.

use super::Span;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Residue, Ring, Truncated};
use crate::cell::Cell;
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::algebraic::problem::{Problem, Term};
use crate::objective::algebraic::score::VANISHED;
use crate::objective::formula::{Fold, Function};
use crate::objective::real::{Interval, Jet};
use crate::objective::{Estimate, Real};

/// The Taylor coefficients of one term that can matter within one edge above a vertex.
pub struct Sizes<K: LocalField> {
    /// The order of the largest.
    pub order: i64,
    /// Each one's monomial, and how much its order exceeds that.
    excess: Vec<(Monomial, u32)>,
    degree: u32,
    pub reduction: Sparse<Residue<K::Wide>>,
}

/// `|π|^order`, where `edge` is `-ln|π|`.
fn norm(order: Estimate, edge: Estimate) -> Estimate {
    (-(order * edge)).apply(Function::Exp)
}

impl<K: LocalField> Sizes<K> {
    pub fn of(
        problem: &Problem<K, K::Wide>,
        term: &Term<K>,
        cell: &Cell<K::Element>,
        at_least: i64,
    ) -> Result<Self> {
        let (ring, monomials) = (&problem.ring, term.support.monomials());
        let (degree, mut form) =
            (monomials.last().map_or(0, Monomial::degree), vec![ring.zero(); monomials.len()]);
        let mut level = problem.load(term, cell, at_least, &mut form);
        while level.order != VANISHED && level.known <= 2 * degree {
            level = problem.load(term, cell, level.order + i64::from(ring.digits()), &mut form);
        }
        problem.check_noise(term, cell, level.order.saturating_add(degree.into()))?;
        let excess = monomials
            .iter()
            .cloned()
            .zip(form.iter().map(|c| ring.order(c)))
            .filter(|entry| entry.1 <= 2 * degree);
        let reduction = term.support.gather(ring.residues(), form.iter().map(|c| ring.residue(c)).collect());
        Ok(Self { order: level.order, excess: excess.collect(), degree, reduction })
    }

    /// The exact order at some heights, or `None` if the term is zero.
    pub fn order_at(&self, heights: &[Rational]) -> Option<Rational> {
        let lift = |monomial: &Monomial| {
            monomial.factors().map(|(i, k)| &heights[i] * i64::from(k)).sum::<Rational>()
        };
        self.excess
            .iter()
            .map(|(monomial, excess)| Rational::from(self.order + i64::from(*excess)) - lift(monomial))
            .min()
    }

    /// The norm on the vertex.
    pub fn norm(&self, edge: Estimate) -> Estimate {
        if self.excess.is_empty() { Estimate::default() } else { norm((self.order as f64).into(), edge) }
    }

    pub fn involves(&self, coordinate: usize) -> bool {
        self.excess.iter().any(|(monomial, _)| monomial.exponent(coordinate) > 0)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 2 * size_of_val(&*self.excess)
    }
}

pub struct Envelope {
    /// The norm on the polydisc that stands for the region.
    pub value: Estimate,
    /// The largest fixed group, at the lowest, middle and highest radii.
    fixed: [Estimate; 3],
    /// The most that any loose group can be.
    ceiling: Estimate,
    /// The monomials that may be the largest somewhere, and whether each is fixed.
    contenders: Vec<(Monomial, bool)>,
    /// The rank of the largest loose coefficient whose coordinate can still be split, and that coordinate.
    pub loose: Option<(i64, usize)>,
    edge: Estimate,
}

impl Envelope {
    pub fn new<K: LocalField>(sizes: &Sizes<K>, spans: &[Span], edge: Estimate) -> Self {
        let is_stretch = |i: usize| matches!(spans[i], Span::Stretch { .. });
        let heights = |i: usize| match spans[i] {
            Span::Stretch { low, high } => [low, spans[i].middle(), high],
            Span::Subtree { above, .. } => [0.0, 0.0, above],
        };
        let size = |(monomial, excess): &(Monomial, u32), at: usize| {
            let order = Estimate::from((sizes.order + i64::from(*excess)) as f64);
            norm(
                monomial.factors().fold(order, |order, (i, k)| {
                    order - Estimate::from(heights(i)[at]) * f64::from(k).into()
                }),
                edge,
            )
        };
        let group = |monomial: &Monomial| {
            monomial.factors().filter(|factor| is_stretch(factor.0)).collect::<Monomial>()
        };
        // A tie at the very top of an edge changes no norm. Heights are rounded up to keep this test exact.
        let outweighs = |constant: u32, (monomial, excess): &(Monomial, u32)| {
            let lift: u32 = monomial
                .factors()
                .filter(|&(i, _)| !is_stretch(i) && heights(i)[2] > 0.0)
                .map(|factor| factor.1)
                .sum();
            constant + lift.max(1) <= *excess
        };
        let is_fixed = |(constant, excess): &&(Monomial, u32)| {
            let mut others =
                sizes.excess.iter().filter(|other| other.0 != *constant && group(&other.0) == *constant);
            *excess <= sizes.degree
                && group(constant) == *constant
                && others.all(|other| outweighs(*excess, other))
        };
        let fixed: Vec<_> = sizes.excess.iter().filter(is_fixed).collect();
        let loose: Vec<_> = sizes
            .excess
            .iter()
            .filter(|entry| fixed.iter().all(|constant| constant.0 != group(&entry.0)))
            .collect();
        let largest = |entries: &[&(Monomial, u32)], at| {
            entries.iter().fold(Estimate::default(), |most, entry| most.fold(Fold::Max, &size(entry, at)))
        };
        let levels = [0, 1, 2].map(|at| largest(&fixed, at));
        let contends = |entry: &&&(Monomial, u32)| {
            size(entry, 2).compare(levels[0]).is_none_or(std::cmp::Ordering::is_ge)
        };
        let loose: Vec<_> = loose.iter().filter(contends).copied().collect();
        // The loose group's own constant is large only because others match it, so those name the coordinate.
        let room = |i: usize| {
            if let Span::Subtree { room, above } = spans[i] { (above > 0.0, room) } else { (false, 0) }
        };
        let splittable = |entry: &&(Monomial, u32)| {
            let widest = entry
                .0
                .factors()
                .map(|factor| factor.0)
                .filter(|&i| room(i) > (false, 0))
                .max_by_key(|&i| room(i))?;
            Some((size(entry, 2).rank(), widest))
        };
        Self {
            value: levels[1].fold(Fold::Max, &largest(&loose, 1)),
            fixed: levels,
            ceiling: largest(&loose, 2),
            contenders: fixed
                .iter()
                .filter(contends)
                .map(|entry| (entry.0.clone(), true))
                .chain(loose.iter().map(|entry| (entry.0.clone(), false)))
                .collect(),
            loose: loose.iter().filter_map(splittable).max(),
            edge,
        }
    }

    /// The range with every stretch at its middle, and the loose groups as they may be anywhere in the region.
    pub fn at_middle(&self) -> Interval<Estimate> {
        Interval { least: self.fixed[1], most: self.fixed[1].fold(Fold::Max, &self.ceiling) }
    }

    /// Whether no loose group depends on a stretch.
    pub fn is_certain_along(&self, coordinate: usize) -> bool {
        self.contenders.iter().all(|(monomial, is_fixed)| *is_fixed || monomial.exponent(coordinate) == 0)
    }

    pub fn range(&self) -> Interval<Estimate> {
        Interval { least: self.fixed[0], most: self.fixed[2].fold(Fold::Max, &self.ceiling) }
    }

    /// Whether a monomial that may be the largest has this coordinate in it.
    pub fn moves_with(&self, coordinate: usize) -> bool {
        self.contenders.iter().any(|(monomial, _)| monomial.exponent(coordinate) > 0)
    }

    /// The range over the region, and that of the slope with the height of a stretch while the loose groups stay put.
    pub fn jet(&self, coordinate: usize) -> Jet<Estimate> {
        let exponents = self
            .contenders
            .iter()
            .map(|(monomial, is_fixed)| if *is_fixed { monomial.exponent(coordinate) } else { 0 });
        let rate = |exponent: Option<u32>, norm: Estimate| {
            Estimate::from(f64::from(exponent.unwrap_or(0))) * self.edge * norm
        };
        Jet {
            value: self.range(),
            slope: Interval {
                least: rate(exponents.clone().min(), self.fixed[0]),
                most: rate(exponents.max(), self.fixed[2]),
            },
        }
    }
}
