//! A linear relation among the terms of a pool, modulo a prime, that most rows obey.

use std::cell::OnceCell;

use rand::RngExt;

use super::evidence::Evidence;
use super::pool::Pool;
use crate::algebra::matrix::Echelon;
use crate::arith::{Random, Rational, Ring};
use crate::budget::Budget;

pub struct Relation {
    /// The terms with a coefficient that is not zero.
    pub terms: Vec<usize>,
    /// The fitted rows on which it gives the target.
    pub rows: Vec<usize>,
}

/// Seeks a relation in a field of this size, given the image of a number in it.
pub fn find<F: Ring>(
    (field, size): (&F, f64),
    image: impl Fn(&Rational) -> Option<F::Elem>,
    pool: &Pool,
    evidence: &Evidence,
    rng: &mut Random,
    work: &Budget,
) -> Option<Relation> {
    let (count, width, polynomial) = (evidence.fitted.len(), pool.terms.len(), pool.is_polynomial());
    let cache = vec![OnceCell::new(); count];
    let values =
        |i: usize| cache[i].get_or_init(|| pool.values(field, |j| image(&evidence.row(i)[j]))).as_ref();
    // A wrong row agrees by chance once in `size` times.
    let expected = evidence.outliers * count as f64 * (1.0 - 1.0 / size);
    let allowed = (expected + 2.0 * expected.sqrt()) as usize;
    let vote = |coefficients: Vec<F::Elem>| {
        let terms: Vec<_> = (0..width).filter(|&j| !field.is_zero(&coefficients[j])).collect();
        let divisor: Vec<_> = terms.iter().copied().filter(|&j| pool.has_target(j)).collect();
        let vanishes = |terms: &[usize], row: &[F::Elem]| {
            field.is_zero(&field.dot(terms.iter().map(|&j| (&coefficients[j], &row[j]))))
        };
        let (mut rows, mut wrong) = (Vec::new(), 0);
        for i in 0..count {
            match values(i).filter(|row| vanishes(&terms, row)) {
                Some(row) if polynomial || !vanishes(&divisor, row) => rows.push(i),
                Some(_) => {}
                None if wrong == allowed => return None,
                None => wrong += 1,
            }
        }
        (!rows.is_empty() && rows.len() + allowed >= count / 2).then_some(Relation { terms, rows })
    };
    let first_relation = |echelon: &Echelon<F>| {
        let free = (0..width).filter(|&j| !echelon.is_pivot(j) && (j == width - 1 || !polynomial));
        let with_target = |c: &Vec<F::Elem>| (0..width).any(|j| !field.is_zero(&c[j]) && pool.has_target(j));
        free.map(|j| echelon.relation(j)).filter(with_target).take(4).find_map(&vote)
    };
    // A quotient can absorb wrong rows in a common factor that vanishes on them. The other rows do without it.
    let lowest_terms = |relation: Relation| {
        let mut echelon = Echelon::new(field, width);
        for row in relation.rows.iter().filter_map(|&i| values(i)) {
            echelon.insert(row.clone());
        }
        first_relation(&echelon)
    };
    let row_cost = width * (width / 2 + 24) + 40;
    let mut order: Vec<_> = (0..count).collect();
    for _ in 0..evidence.trials(width, (row_cost * width) as f64).max(usize::from(!polynomial)) {
        let mut echelon = Echelon::new(field, width);
        for taken in 0..count {
            if echelon.rows().len() == width || (polynomial && echelon.is_pivot(width - 1)) {
                break;
            }
            evidence.budget.check()?;
            order.swap(taken, rng.random_range(taken..count));
            work.charge(row_cost);
            let independent = values(order[taken]).is_some_and(|row| echelon.insert(row.clone()));
            let dependent = taken + 1 - echelon.rows().len();
            // A dependent row hints at a relation. Votes are dear, so they get rarer.
            if (!independent && dependent.is_power_of_two()) || taken + 1 == count {
                work.charge(row_cost + allowed * width);
                if let Some(relation) = first_relation(&echelon) {
                    return if polynomial || allowed == 0 { Some(relation) } else { lowest_terms(relation) };
                }
            }
        }
        if !work.has_time() {
            break;
        }
    }
    None
}
