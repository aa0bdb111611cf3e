//! Polynomial and rational identities: found modulo a prime, and then solved and verified exactly.

use super::evidence::{Evidence, Law};
use super::pool::{Pool, pools};
use super::relation::{self, Relation};
use crate::algebra::Sparse;
use crate::algebra::dixon::PRIME;
use crate::arith::{Natural, Random, Rational, Rationals, WordModulus, clear_denominators};
use crate::budget::Budget;
use crate::learn::Graph;
use crate::learn::discover::equations;

/// The bits of a coefficient, above and below the line together.
const COEFFICIENT_BITS: usize = 1280;

pub fn find(evidence: &Evidence, rng: &mut Random, work: &Budget) -> Option<Law> {
    let field = WordModulus::new(PRIME);
    pools(evidence.inputs(), evidence.fitted.len(), true).take_while(|_| work.has_time()).find_map(|pool| {
        let Relation { terms, rows } =
            relation::find((&field, PRIME as f64), |x| field.rational(x), &pool, evidence, rng, work)?;
        let pool = Pool { terms: terms.iter().map(|&j| pool.terms[j].clone()).collect(), ..pool };
        work.charge(terms.len().saturating_mul(100 * (terms.len().pow(2) + 10 * rows.len())));
        evidence.confirm(formula(&pool, &rows, evidence)?, &Natural::ZERO)
    })
}

/// The target as a quotient of polynomials with coprime whole coefficients, from the one relation among the terms.
fn formula(pool: &Pool, rows: &[usize], evidence: &Evidence) -> Option<Graph> {
    let width = pool.terms.len();
    let mut values =
        rows.iter().filter_map(|&i| pool.values(&Rationals, |j| Some(evidence.row(i)[j].clone())));
    // Every term is in the relation, so the last is a combination of the others.
    let mut weights =
        equations::solve(width - 1, &mut values, usize::MAX, COEFFICIENT_BITS, &evidence.overtime)?;
    weights.push((-1).into());
    let (_, whole) = clear_denominators(&weights);
    let side = |with_target: bool, sign: i64| {
        let terms = (0..width).filter(|&j| pool.has_target(j) == with_target);
        let term = |j: usize| (pool.terms[j].with_exponent(pool.target, 0), &whole[j] * Rational::from(sign));
        Sparse::new(&Rationals, terms.map(term))
    };
    let sign = if side(true, 1).terms().last()?.1.is_negative() { -1 } else { 1 };
    Some(Graph::of_polynomial(&side(false, -sign)) / Graph::of_polynomial(&side(true, sign)))
}
