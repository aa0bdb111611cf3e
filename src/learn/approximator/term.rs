//! The best polynomial to add to some others: a beam search through its digits.

use rand::{RngExt, SeedableRng};

use super::design::{Coefficients, Design, balanced, value};
use super::{digit, lattice};
use crate::arith::Random;
use crate::budget::Budget;
use crate::learn::least_squares::centred;
use crate::learn::response::{Observations, Weights};
use crate::parallel;
use crate::sort::Arrange;

/// The polynomials that go on to the next digit.
const BEAM: usize = 3;
/// The short vectors that are tried from each lattice.
const SHORT: usize = 6;

/// A polynomial, with its valuation and its norm on each row of the sample.
#[derive(Clone)]
pub struct Term {
    pub f: Coefficients,
    orders: Vec<u32>,
    norms: Vec<f64>,
}

/// The rows on which polynomials are chosen.
pub struct Sample<'a> {
    pub design: &'a Design,
    pub rows: Vec<Vec<i32>>,
    pub target: Observations,
    pub budget: &'a Budget<'a>,
}

/// A polynomial of which only the first digits count.
struct Node {
    term: Term,
    loss: f64,
}

impl Sample<'_> {
    fn term(&self, f: Coefficients) -> Term {
        let orders: Vec<_> = self.rows.iter().map(|row| self.design.order(&f, row)).collect();
        Term { norms: self.norms(&orders, self.design.digits), f, orders }
    }

    fn norms(&self, orders: &[u32], depth: u32) -> Vec<f64> {
        let norms = self.design.norms(depth);
        orders.iter().map(|&order| norms[order as usize]).collect()
    }

    /// Makes only the first `depth` digits of a term count.
    pub fn truncate(&self, term: &mut Term, depth: u32) {
        term.norms = self.norms(&term.orders, depth);
    }

    /// The nats that it takes to write a polynomial and its weights.
    fn length(&self, f: &[i64]) -> f64 {
        let coefficient = |(i, c): (usize, &i64)| (2.0 * (i + 2) as f64).ln() + 1.2 * (c.abs() as f64).ln();
        let weights = self.target.outputs() as f64 * (self.rows.len() as f64).ln() / 2.0;
        2.0 + weights + f.iter().enumerate().filter(|(_, c)| **c != 0).map(coefficient).sum::<f64>()
    }

    /// The loss with the best weights.
    pub fn loss(&self, terms: &[Term]) -> f64 {
        self.target.fit(&features(terms, None)).1
    }

    /// The information criterion: the nats that it takes to write the model, and then the target.
    pub fn cost(&self, terms: &[Term]) -> f64 {
        self.loss(terms) + terms.iter().map(|term| self.length(&term.f)).sum::<f64>()
    }

    fn fit(&self, others: &[Term], norms: &[f64]) -> (Weights, f64) {
        self.target.fit(&features(others, Some(norms)))
    }

    /// The best term that is found, searching each degree in turn as fewer unknowns are easier to decode.
    /// What it does is charged to the allowance, and with none left it finds nothing.
    pub fn best_term(
        &self,
        others: &[Term],
        effort: usize,
        allowance: &Budget,
        random: &mut Random,
    ) -> Option<Term> {
        let monomials = &self.design.monomials;
        let degrees = 1..=monomials.last()?.degree();
        let starts: Vec<_> = degrees
            .map(|degree| (monomials.partition_point(|m| m.degree() <= degree), random.random()))
            .collect();
        // Each degree may use all that is left, so that none depends on how far another has got.
        let left = allowance.steps_left();
        let found = parallel::map(&starts, |&(size, seed)| {
            let own = self.budget.allowing(left);
            (self.beam_search(others, size, effort, &own, seed), left - own.steps_left())
        });
        allowance.charge(found.iter().map(|(_, steps)| steps).sum());
        found.into_iter().filter_map(|(term, _)| term).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    /// The best term in the first `size` monomials, with its cost.
    fn beam_search(
        &self,
        others: &[Term],
        size: usize,
        effort: usize,
        allowance: &Budget,
        seed: u64,
    ) -> Option<(f64, Term)> {
        allowance.check()?;
        let mut random = Random::seed_from_u64(seed);
        let zero = || Node { term: self.term(vec![0; size]), loss: f64::INFINITY };
        let (mut beam, mut best) = (vec![zero()], None::<(f64, Term)>);
        let (mut record, mut idle) = (self.loss(others), 0);
        for depth in 1..=self.design.digits {
            if idle == 2 || !allowance.has_time() {
                break;
            }
            allowance.charge(self.steps_of_digit(others.len(), size, effort) as usize);
            let parents: Vec<_> = beam.iter().map(|node| (&node.term, random.random())).collect();
            let children = parallel::map(&parents, |&(parent, seed)| {
                self.children(others, parent, depth - 1, effort, seed)
            });
            beam = self.ranked(others, children.concat(), depth);
            beam.truncate(BEAM);
            let short = parallel::map(&beam, |node| self.shortened(&node.term, depth));
            beam.extend(self.ranked(others, short.concat(), depth));
            let cost = |term: &Term| self.fit(others, &term.norms).1 + self.length(&term.f);
            let costs = parallel::map(&beam, |node| self.budget.has_time().then(|| cost(&node.term)));
            for (node, cost) in beam.iter().zip(costs).filter_map(|(node, cost)| Some((node, cost?))) {
                if best.as_ref().is_none_or(|best| cost < best.0) {
                    best = Some((cost, node.term.clone()));
                }
            }
            self.sort(&mut beam);
            beam.truncate(BEAM);
            let least = beam.iter().map(|node| node.loss).fold(record, f64::min);
            (idle, record) = (if least < record - 6.0 { 0 } else { idle + 1 }, least);
            // A polynomial such as x² - x over Q_2 can vanish on every row, and so show nothing in its first digit.
            if depth == 1 && self.design.p <= self.design.monomials[size - 1].degree().into() {
                beam.push(zero());
            }
        }
        best
    }

    /// Roughly the operations that one digit takes: to decode it, to reduce lattices, and to judge the candidates.
    fn steps_of_digit(&self, others: usize, size: usize, effort: usize) -> f64 {
        let [rows, size, terms, outputs] =
            [self.rows.len(), size, others + 2, self.target.outputs()].map(|n| n as f64);
        let fit = match self.target {
            Observations::Real(_) => rows * terms * (4.0 + terms / 4.0),
            // Rows with equal norms are fitted as one.
            Observations::Class { .. } => {
                let (distinct, unknowns) = (rows.min(3f64.powf(terms)), outputs * terms);
                10.0 * rows * terms + 4.0 * distinct * unknowns * (unknowns + 30.0)
            }
        };
        15.0 * effort as f64 + 4.0 * size * size * (rows + 4.0 * size) + 60.0 * (fit + rows * (size + 10.0))
    }

    /// The distinct polynomials, best first, judged by their first `depth` digits.
    fn ranked(&self, others: &[Term], mut candidates: Vec<Coefficients>, depth: u32) -> Vec<Node> {
        candidates.retain(|f| f.iter().any(|&c| c != 0));
        for f in &mut candidates {
            let leading = self.design.monomials.iter().zip(&*f).filter(|term| *term.1 != 0).max();
            let sign = leading.map_or(1, |term| term.1.signum());
            f.iter_mut().for_each(|c| *c *= sign);
        }
        candidates.arrange_by(Ord::cmp);
        candidates.dedup();
        let node = |f| {
            let term = self.term(f);
            Node { loss: self.fit(others, &self.norms(&term.orders, depth)).1, term }
        };
        let nodes = parallel::map_owned(candidates, |f| self.budget.has_time().then(|| node(f)));
        let mut nodes = nodes.into_iter().flatten().collect();
        self.sort(&mut nodes);
        nodes
    }

    fn sort(&self, nodes: &mut Vec<Node>) {
        let cost = |node: &Node| node.loss + self.length(&node.term.f) / 2.0;
        nodes.arrange_by(|a, b| cost(a).total_cmp(&cost(b)).then_with(|| a.term.f.cmp(&b.term.f)));
        nodes.dedup_by(|a, b| a.term.f == b.term.f);
    }

    /// Choices of the digit after the first `depth`. It matters only on the rows where those vanish.
    fn children(
        &self,
        others: &[Term],
        parent: &Term,
        depth: u32,
        effort: usize,
        seed: u64,
    ) -> Vec<Coefficients> {
        let live: Vec<_> = (0..self.rows.len()).filter(|&i| parent.orders[i] >= depth).collect();
        if live.len() < 2 || !self.budget.has_time() {
            return Vec::new();
        }
        let mut random = Random::seed_from_u64(seed);
        let norms = self.norms(&parent.orders, depth);
        let residuals = self.target.residuals(&features(others, Some(&norms)), &self.fit(others, &norms).0);
        // Classes have a column of residuals each. One is drawn, favouring those with most left to explain.
        let drawn = |column: &Vec<f64>| {
            let column = centred(&live.iter().map(|&i| column[i]).collect::<Vec<_>>()).1;
            (column.iter().map(|r| r * r).sum::<f64>() * random.random::<f64>(), column)
        };
        let residuals = residuals.iter().map(drawn).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;

        // The changes that keep each row's leading digit, if it is among the first `depth`.
        let orders: Vec<_> = parent.orders.iter().map(|order| depth.min(order + 1)).collect();
        let Some(moves) = self.vanishing(parent, &orders) else { return Vec::new() };
        let (p, unit) = (self.design.p, self.design.p.pow(depth));
        let digits = |&i: &usize| {
            let digit = |f: &Coefficients| (value(f, &self.rows[i]) / unit).rem_euclid(p) as u32;
            [&parent.f].into_iter().chain(&moves).map(digit).collect()
        };
        let child = |factors: Vec<u32>| {
            let mut f = parent.f.clone();
            for (step, factor) in moves.iter().zip(factors) {
                f.iter_mut().zip(step).for_each(|(a, b)| *a += i64::from(factor) * b);
            }
            f.iter().map(|&c| balanced(c, unit * p)).collect()
        };
        let effort = if depth == 0 { 8 * effort } else { effort };
        let rows = live.iter().map(|i| self.budget.has_time().then(|| digits(i))).collect();
        let Some(rows) = rows else { return Vec::new() };
        let forms = digit::best_forms(self.design, rows, &residuals, effort, self.budget, &mut random);
        forms.into_iter().map(child).collect()
    }

    fn vanishing(&self, like: &Term, orders: &[u32]) -> Option<Vec<Coefficients>> {
        lattice::vanishing(self.design, like.f.len(), &self.rows, orders, self.budget)
    }

    /// Short polynomials that vanish wherever the first `depth` digits of this one do.
    fn shortened(&self, term: &Term, depth: u32) -> Vec<Coefficients> {
        let orders: Vec<_> = term.orders.iter().map(|&order| order.min(depth)).collect();
        let mut short =
            lattice::short_vectors(&self.vanishing(term, &orders).unwrap_or_default(), self.budget);
        short.retain(|f| f.iter().any(|c| c % self.design.p != 0));
        short.arrange_by(|a, b| self.length(a).total_cmp(&self.length(b)));
        short.truncate(SHORT);
        let combined = |(i, j, sign): (usize, usize, i64)| {
            Some(short.get(i)?.iter().zip(short.get(j)?).map(|(a, b)| a + sign * b).collect())
        };
        let pairs = [(0, 1, 1), (0, 1, -1), (0, 2, 1), (0, 2, -1), (1, 2, 1), (1, 2, -1)];
        let sums: Vec<_> = pairs.into_iter().filter_map(combined).collect();
        [short, sums].concat()
    }
}

fn features<'a>(terms: &'a [Term], extra: Option<&'a [f64]>) -> Vec<&'a [f64]> {
    terms.iter().map(|term| &term.norms[..]).chain(extra).collect()
}
