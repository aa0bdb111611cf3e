//! Polynomial and rational identities: found modulo a word, solved modulo a long prime, and verified exactly.

use super::pool::{Pool, pools};
use super::relation::{self, Relation};
use super::{Effort, Evidence, Law};
use crate::algebra::Sparse;
use crate::arith::{BigModulus, Natural, Rational, Rationals, WordModulus, clear_denominators, reconstruct};
use crate::learn::Graph;
use crate::learn::discover::equations;

/// A prime that is not near a power of two, so that no table is likely to be built on it.
const PRIME: u64 = 4_000_000_000_000_000_037;
/// The exponents of the Mersenne primes modulo which coefficients are sought, in turn.
const MERSENNE: [usize; 2] = [127, 1279];
const WORK: f64 = 6e8;

pub fn find(evidence: &Evidence, effort: &mut Effort) -> Option<Law> {
    effort.work = WORK * effort.share;
    let field = WordModulus::new(PRIME);
    for pool in pools(evidence.inputs(), evidence.fitted.len(), true) {
        if !effort.remains() {
            break;
        }
        let found = relation::find((&field, PRIME as f64), |x| field.rational(x), &pool, evidence, effort);
        let Some(Relation { terms, rows }) = found else { continue };
        let pool = Pool { terms: terms.iter().map(|&j| pool.terms[j].clone()).collect(), ..pool };
        effort.work -= 100.0 * (terms.len().pow(3) + 10 * rows.len() * terms.len()) as f64;
        let law = |exponent| evidence.confirm(formula(&pool, &rows, exponent, evidence)?, &Natural::ZERO);
        if let Some(law) = MERSENNE.into_iter().find_map(law) {
            return Some(law);
        }
    }
    None
}

/// The target as a quotient of polynomials with coprime whole coefficients, from the one relation among the terms.
fn formula(pool: &Pool, rows: &[usize], exponent: usize, evidence: &Evidence) -> Option<Graph> {
    let (field, width) = (BigModulus::new((Natural::ONE << exponent) - 1u8), pool.terms.len());
    let rows = rows.iter().take_while(|_| evidence.overtime.has_time());
    let values = rows.filter_map(|&i| pool.values(&field, |j| field.rational(&evidence.row(i)[j])));
    // Every term is in the relation, so the last is a combination of the others.
    let weights = equations::solve(&field, width - 1, values, usize::MAX)?;
    let fractions = weights.iter().map(|c| reconstruct(c, field.get())).chain([Some((-1).into())]);
    let fractions = fractions.collect::<Option<Vec<_>>>()?;
    let (_, whole) = clear_denominators(&fractions);
    let side = |with_target: bool, sign: i64| {
        let terms = (0..width).filter(|&j| pool.has_target(j) == with_target);
        let term = |j: usize| (pool.terms[j].with_exponent(pool.target, 0), &whole[j] * Rational::from(sign));
        Sparse::new(&Rationals, terms.map(term))
    };
    let sign = if side(true, 1).terms().last()?.1.is_negative() { -1 } else { 1 };
    Some(Graph::of_polynomial(&side(false, -sign)) / Graph::of_polynomial(&side(true, sign)))
}
