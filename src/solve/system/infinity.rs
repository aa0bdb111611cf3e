//! A bound on the size of every solution, from the equations at infinity.
//!
//! Give each variable a weight `wᵢ`. A point that is not integral is `xᵢ = Xᵢ/z^wᵢ` with `z` a power of π and `X`
//! *primitive*: integral, but with some `Xᵢ` outside `π^wᵢ·O`. If the homogenised equations have no solution with
//! `X` primitive and `z` in `π^(k+1)·O`, then every solution has `xᵢ` in `π^(-k·wᵢ)·O`.

use super::search::search;
use super::{Effort, Goal, Job};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Gcd, Ring};
use crate::cell::system::{Exact, shift};
use crate::field::LocalField;
use crate::sort::Arrange;

/// Each unit of weight costs a search.
const HEAVIEST: u32 = 32;

/// Orders below which no coordinate of a solution falls.
pub fn bound<K: LocalField>(job: &Job<K>, equations: &[Exact<K>], n: usize) -> Option<Vec<i64>> {
    let job = &Job { goal: Goal::Any, order: 1, ..*job };
    let exact = job.field.exact();
    weightings(equations, n).into_iter().find_map(|weights| {
        let forms: Vec<_> = equations.iter().map(|f| homogenise(exact, f, &weights)).collect();
        let tops: Vec<_> = forms.iter().map(|f| f.substitute(exact, n, &Sparse::default())).collect();
        refutes(job, &tops, &weights, 0).then_some(())?;
        let k = job.effort.reaches().find(|k| refutes(job, &forms, &weights, k + 1))?;
        Some(weights.iter().map(|&w| -k * i64::from(w)).collect())
    })
}

/// Whether it is proved that forms which vanish at the origin have no other integral zero.
///
/// Any other is `z·X` with `X` primitive, and dividing by the power of `z` leaves a question of the same kind.
pub fn only_origin<K: LocalField>(job: &Job<K>, forms: &[Exact<K>], n: usize) -> bool {
    let blown_up = |f: &Exact<K>| {
        let lowest = f.terms().first().map_or(0, |term| term.0.degree());
        let terms = f.terms().iter().map(|(m, c)| (m.with_exponent(n, m.degree() - lowest), c.clone()));
        Sparse::new(job.field.exact(), terms)
    };
    let job = &Job { goal: Goal::Any, order: 1, effort: Effort::LEAST, ..*job };
    refutes(job, &forms.iter().map(blown_up).collect::<Vec<_>>(), &vec![1; n], 0)
}

/// The weights that give each variable's highest power one degree, such as (1, 3) for `y² = x⁶ + 1`, and the
/// plain ones.
fn weightings<E: Clone>(equations: &[Sparse<E>], n: usize) -> Vec<Vec<u32>> {
    let degree = |i| equations.iter().map(|f| f.degree_in(i)).max().unwrap_or(0).max(1);
    let multiple = (0..n).map(degree).try_fold(1u32, |m, d| m.checked_mul(d / m.gcd(d)));
    let balanced = multiple.map(|m| (0..n).map(|i| m / degree(i)).collect::<Vec<_>>());
    let is_useful = |weights: &Vec<u32>| weights.iter().max().is_some_and(|w| (2..=HEAVIEST).contains(w));
    balanced.filter(is_useful).into_iter().chain([vec![1; n]]).collect()
}

fn homogenise<R: Ring>(ring: &R, f: &Sparse<R::Elem>, weights: &[u32]) -> Sparse<R::Elem> {
    let weight = |monomial: &Monomial| monomial.factors().map(|(i, k)| weights[i] * k).sum::<u32>();
    let top = f.terms().iter().map(|term| weight(&term.0)).max().unwrap_or(0);
    let padded = |m: &Monomial| m.with_exponent(weights.len(), top - weight(m));
    Sparse::new(ring, f.terms().iter().map(|(m, c)| (padded(m), c.clone())))
}

/// Whether it is proved that the forms have no zero with `X` primitive and `z` of at least this order.
fn refutes<K: LocalField>(job: &Job<K>, forms: &[Exact<K>], weights: &[u32], order: i64) -> bool {
    let (field, exact, n) = (job.field, job.field.exact(), weights.len());
    let one = Sparse::constant(exact, exact.one());
    let mut lightest_first: Vec<_> = (0..n).collect();
    lightest_first.arrange_by_key(|&i| weights[i]);
    // After `X` and `z` comes a variable that is an inverse of a unit.
    let mut orders = [vec![0; n], vec![order, 0]].concat();
    lightest_first.into_iter().all(|i| {
        let has_no_zero_at = |k| {
            let x = Sparse::variable(exact, i);
            // Scaling by a unit turns a unit of weight one into 1.
            let system: Vec<_> = if weights[i] == 1 {
                forms.iter().map(|f| f.substitute(exact, i, &one)).collect()
            } else {
                let is_unit = x.mul(exact, &Sparse::variable(exact, n + 1)).add(exact, &one.neg(exact));
                forms.iter().map(|f| f.substitute(exact, i, &shift(field, &x, k))).chain([is_unit]).collect()
            };
            search(job, &system, &orders).is_empty()
        };
        let is_refuted = (0..weights[i].into()).all(has_no_zero_at);
        orders[i] = weights[i].into();
        is_refuted
    })
}
