//! Buchberger's algorithm, taking the least pair first, with the product and chain criteria.

use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::span::{add_multiple, lead, may_combine};
use crate::algebra::{Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;
use crate::sort::Arrange;

pub fn reduced_basis<R: Ring>(
    field: &R,
    generators: &[Sparse<R::Elem>],
    budget: &Budget,
) -> Option<Vec<Sparse<R::Elem>>> {
    let mut waiting: Vec<_> = generators.iter().filter(|f| !f.is_zero()).collect();
    waiting.arrange_by(|f, g| lead(g).cmp(lead(f)));
    let mut basis = Vec::new();
    let mut pairs = BTreeSet::<(Monomial, usize, usize)>::new();
    let mut open = FxHashSet::default();
    loop {
        let f = if let Some(generator) = waiting.pop() {
            remainder(field, generator, &basis, budget)?
        } else if let Some((multiple, i, j)) = pairs.pop_first() {
            budget.charge(basis.len())?;
            let is_done = |a: usize, b: usize| !open.contains(&(a.min(b), a.max(b)));
            let links = |k| is_done(i, k) && is_done(j, k) && lead(&basis[k]).divides(&multiple);
            let is_chained = (0..basis.len()).any(|k| k != i && k != j && links(k));
            open.remove(&(i, j));
            if is_chained {
                continue;
            }
            let raised = |f: &Sparse<R::Elem>| {
                f.mul(field, &Sparse::new(field, [(multiple.over(lead(f)), field.one())]))
            };
            let difference =
                add_multiple(field, raised(&basis[i]), &raised(&basis[j]), &field.integer(-1), budget)?;
            remainder(field, &difference, &basis, budget)?
        } else {
            return interreduce(field, basis, budget);
        };
        let Some((top, c)) = f.terms().last() else { continue };
        if top.is_one() {
            return Some(vec![Sparse::constant(field, field.one())]);
        }
        budget.charge(basis.len())?;
        for (i, g) in basis.iter().enumerate() {
            let multiple = top.lcm(lead(g));
            if multiple.degree() < top.degree() + lead(g).degree() {
                pairs.insert((multiple, i, basis.len()));
                open.insert((i, basis.len()));
            }
        }
        basis.push(add_multiple(field, Sparse::default(), &f, &field.inverse(c)?, budget)?);
    }
}

fn interreduce<R: Ring>(
    field: &R,
    mut basis: Vec<Sparse<R::Elem>>,
    budget: &Budget,
) -> Option<Vec<Sparse<R::Elem>>> {
    basis.arrange_by(|f, g| lead(f).cmp(lead(g)));
    let mut reduced = Vec::new();
    for f in basis {
        if !reduced.iter().any(|g| lead(g).divides(lead(&f))) {
            reduced.push(remainder(field, &f, &reduced, budget)?);
        }
    }
    Some(reduced)
}

/// What is left of `f` once no term is divisible by the leading monomial of one of the monic `divisors`.
pub fn remainder<R: Ring>(
    field: &R,
    f: &Sparse<R::Elem>,
    divisors: &[Sparse<R::Elem>],
    budget: &Budget,
) -> Option<Sparse<R::Elem>> {
    // Most steps fall on a monomial that is there already, and hashing finds it faster than a search tree.
    let mut terms: FxHashMap<_, _> = f.terms().iter().cloned().collect();
    let mut pending: BinaryHeap<_> = f.terms().iter().map(|term| term.0.clone()).collect();
    let mut left = Vec::new();
    while let Some((monomial, c)) = pending.pop().and_then(|monomial| terms.remove_entry(&monomial)) {
        if field.is_zero(&c) {
            continue;
        }
        let Some(divisor) = divisors.iter().find(|g| lead(g).divides(&monomial)) else {
            left.push((monomial, c));
            continue;
        };
        budget.charge(divisor.terms().len() * field.cost(&c))?;
        let (quotient, factor) = (monomial.over(lead(divisor)), field.neg(&c));
        for (m, a) in divisor.terms().iter().rev().skip(1) {
            may_combine(field, [a, &factor], budget)?;
            let sum = terms.entry(m.times(&quotient)).or_insert_with_key(|monomial| {
                pending.push(monomial.clone());
                field.zero()
            });
            *sum = field.mul_add(a, &factor, sum);
        }
    }
    Some(Sparse::new(field, left))
}
