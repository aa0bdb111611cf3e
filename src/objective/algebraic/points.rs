//! What is different where only points count.
//!
//! Any division of a cell covers its points. But a norm at a point can be below that on every polydisc around it, so a
//! term that should stay large has to be settled too, and a cell has no value of its own.

use super::block::{Decision, Open};
use super::problem::{Points, Problem, RingOf, Term};
use super::score::{Status, VANISHED};
use super::state::State;
use crate::algebra::Sparse;
use crate::arith::{FiniteField, Ring, Truncated};
use crate::field::LocalField;
use crate::objective::{Fold, Real, Value};

/// The highest degree, and the most coefficients, of a term whose fixed divisor is worked out.
const HIGHEST_DEGREE: u32 = 512;
const MOST_COEFFICIENTS: usize = 1 << 16;

/// The order of the generalised factorial `k!` for a residue field of this size: the most by which a primitive
/// polynomial of degree `k` can be small at every point.
fn factorial_order(k: u64, size: u64) -> i64 {
    std::iter::successors(Some(k / size), |&k| (k > 0).then(|| k / size)).sum::<u64>() as i64
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// Prepares for a search of points. Floors and finest orders stay those of the terms as they were stated.
    pub fn keep_to_points(&mut self) {
        let size = u64::try_from(self.ring.residues().size()).unwrap_or(u64::MAX);
        let degree = |term: &Term<K>| u64::from(term.degree(&self.field));
        let deficit =
            factorial_order(self.terms[..self.outer.objective_terms()].iter().map(degree).sum(), size);
        let orders = Vec::from_iter(self.finest_orders().iter().map(|orders| orders.0));
        let fall = |(term, &order): (&Term<K>, &i64)| self.floor(term).saturating_sub(order);
        let rooms = self.room.iter().flatten().map(|&room| room.into());
        let fall = self.terms.iter().zip(&orders).map(fall).chain(rooms).max().unwrap_or(0);
        let gain = self.reduce_by_equations().unwrap_or(0);
        let (mut least, mut peaks) = (vec![i64::MIN; orders.len()], Vec::new());
        for term in (0..orders.len()).filter(|&term| !self.outer.is_rising(term)) {
            if let Some((order, peak)) = self.fixed_divisor(&self.terms[term], size) {
                least[term] = order;
                peaks.push(peak);
            }
        }
        self.points = Some(Points { deficit, reach: (fall + deficit + gain + 1) as u32, least, peaks });
    }

    /// The least order of a term at the points of the start, and one where it has it. `None` if that is plainly the
    /// order of its norm.
    ///
    /// The products `Π (u - aⱼ)/(aₖ - aⱼ)` over `j < k` are integral at every point, if `aⱼ` has the digits of `j`. As in
    /// Mahler's theorem, the largest coefficient in that basis is the largest value.
    fn fixed_divisor(&self, term: &Term<K>, size: u64) -> Option<(i64, Vec<K::Element>)> {
        let (degree, n) = (term.degree(&self.field), self.room.len());
        let deficit = factorial_order(degree.into(), size);
        (deficit > 0
            && degree <= HIGHEST_DEGREE
            && term.support.len() <= MOST_COEFFICIENTS
            && term.is_exact())
        .then_some(())?;
        let order = self.order_on(term, &self.start);
        let ring = self.field.wide(term.lost(order) + deficit as u32 + 1);
        let node = |j: u64| {
            let digits = std::iter::successors(Some(j), |&j| (j >= size).then(|| j / size)).zip(0..);
            digits.fold(ring.zero(), |sum, (j, place)| {
                ring.add(&sum, &ring.shift_up(&ring.digit(&ring.residues().nth(&(j % size).into())), place))
            })
        };
        let nodes = Vec::from_iter((0..=degree.into()).map(node));
        // Row k writes u^k in the products Π (u - aⱼ).
        let mut powers = vec![vec![ring.one()]];
        for k in 0..degree as usize {
            let mut row = [&[ring.zero()], &powers[k][..]].concat();
            powers[k].iter().enumerate().for_each(|(j, c)| row[j] = ring.mul_add(c, &nodes[j], &row[j]));
            powers.push(row);
        }
        let form = (0..n).fold(term.on(&ring, &self.start), |form, i| {
            let mut terms = Vec::new();
            for (monomial, c) in form.terms() {
                let row = powers[monomial.exponent(i) as usize].iter().zip(0..);
                terms.extend(row.map(|(factor, j)| (monomial.with_exponent(i, j), ring.mul(c, factor))));
            }
            Sparse::new(&ring, terms)
        });
        let orders = form.terms().iter().map(|(monomial, c)| {
            let factorials: i64 = monomial.factors().map(|(_, k)| factorial_order(k.into(), size)).sum();
            (i64::from(ring.order(c)) + factorials, monomial)
        });
        let (lost, monomial) = orders.min_by_key(|entry| entry.0)?;
        let peak = (0..n).map(|i| ring.lift(&nodes[monomial.exponent(i) as usize])).collect();
        Some((order + lost, peak))
    }
}

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// The status of a term at the points of the region.
    pub fn status_at_points(&self, points: &Points<K::Element>, open: &Open) -> Status {
        let status = open.status();
        let order = status.order.saturating_add((open.decision == Decision::Lower).into());
        // A term that is held above all its values leaves the region empty, and then any bound is true.
        Status { order: order.max(points.least[open.term as usize]), ..status }
    }

    /// A value that the objective reaches somewhere on each smallest polydisc around a feasible point of the region.
    pub fn bound_around_points(&self) -> Value {
        let outer = &self.problem.outer;
        outer.bound(&self.statuses()).fold(Fold::Max, &outer.bound_between(&self.orders_to_precision()))
    }

    /// The orders of the objective's terms at a point of such a polydisc where all are nearly as large as their norms,
    /// and those of the constraints' terms at the feasible point.
    pub fn orders_around_points(&self, points: &Points<K::Element>) -> Vec<(i64, i64)> {
        let problem = &*self.problem;
        let range = |(number, status): (usize, Status)| {
            let (term, (start, moving)) = (&problem.terms[number], problem.finest_orders()[number]);
            if number >= problem.outer.objective_terms()
                || start == VANISHED
                || status.settled && status.order < moving
            {
                return status.orders();
            }
            let floor = problem.floor(term).min(status.orders().1).saturating_add(points.deficit);
            let is_known = problem.check_noise(term, &problem.start, floor).is_ok();
            (status.order.min(moving).min(floor), if is_known { floor } else { VANISHED })
        };
        self.statuses().into_iter().enumerate().map(range).collect()
    }
}
