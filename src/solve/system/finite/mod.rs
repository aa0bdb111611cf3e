//! Systems with finitely many solutions over the algebraic closure, which elimination decides.

mod integral;
mod shape;

use super::{Effort, Findings, Goal, Job, Solution};
use crate::algebra::ideal::{FiniteSystem, Ideal, Shape, variables};
use crate::algebra::{GlobalField, Sparse};
use crate::arith::{Rational, Rationals, Ring};
use crate::cell::system::Exact;
use crate::field::LocalField;

/// Up to this Bézout number, elimination usually ends sooner than a search.
pub const MODERATE: u64 = 1 << 14;

/// The most zeros for a univariate representation at the least effort. It takes about the fourth power of their
/// number, so a search goes first where there are more.
const FEW_ZEROS: usize = 300;

/// Why elimination decided nothing.
#[derive(PartialEq, Eq)]
pub enum Failure {
    /// The solutions over the algebraic closure seem to be infinitely many, so more effort will not help.
    NotFinite,
    OutOfSteps,
}

/// Bézout's bound on the isolated solutions in `n` variables, if there are equations enough to have any.
pub fn bezout_number<E: Clone>(equations: &[Sparse<E>], n: usize) -> Option<u64> {
    let mut degrees: Vec<_> = equations.iter().map(|f| f.degree() as usize).collect();
    degrees.sort_unstable();
    let is_posed = n > 0 && degrees.len() >= n && degrees[0] > 0;
    is_posed.then(|| degrees.iter().rev().take(n).fold(1u64, |product, &d| product.saturating_mul(d as u64)))
}

/// The solutions whose coordinates have at least these orders, with their multiplicities.
pub fn solve<K: LocalField>(
    job: &Job<K>,
    equations: &[Exact<K>],
    orders: &[Option<i64>],
) -> Result<Findings<K>, Failure> {
    let (field, n) = (job.field, orders.len());
    let bezout = bezout_number(equations, n).ok_or(Failure::NotFinite)?;
    // To judge an order takes the digits below it.
    let job = &Job { order: orders.iter().flatten().fold(job.order, |a, &b| a.max(b)), ..*job };
    let lifted = |c: &Rational| field.rational(c).expect("the field contains Q");
    let fractions = |f: &Exact<K>| f.try_map(&Rationals, |c| field.exact().to_rational(c).ok_or(())).ok();
    let (mut generators, mut effort) = (equations.to_vec(), job.effort.max(Effort(1)));
    if let Some(equations) = equations.iter().map(fractions).collect::<Option<Vec<_>>>() {
        // Steps in words are cheap, and nearly sure to lead somewhere once the system is known to be finite.
        let steps: usize =
            if bezout <= MODERATE { 16 << 20 << job.effort.0 } else { 1 << 18 << (3 * job.effort.0) };
        let system = FiniteSystem::new(&equations, n, field.prime().as_word(), &job.budget.allowing(steps));
        let mut system = system.ok_or(Failure::OutOfSteps)?.ok_or(Failure::NotFinite)?;
        if system.is_unit() {
            return Ok(Findings::default());
        }
        if let Some(found) = integral::solve(job, &system, orders, &job.budget.allowing(steps)) {
            return Ok(found);
        }
        let allowance = &job.budget.allowing(4 * steps.max(64 << 20));
        let zeros = system.most_zeros(&job.budget.allowing(steps));
        zeros.filter(|&zeros| zeros <= FEW_ZEROS << job.effort.0).ok_or(Failure::OutOfSteps)?;
        if let Some(Shape { characteristic, denominator, numerators }) = system.shape(allowance) {
            let [characteristic, denominator] =
                [characteristic, denominator].map(|f| f.map(field.exact(), lifted));
            let numerators = numerators.iter().map(|f| f.map(field.exact(), lifted)).collect();
            return Ok(shape::solve(job, &Shape { characteristic, denominator, numerators }, orders));
        }
        allowance.check().ok_or(Failure::OutOfSteps)?;
        generators.extend(system.basis().iter().map(|f| f.map(field.exact(), lifted)));
        effort = Effort(effort.0 + 2);
    }
    let (exact, allowance) = (field.exact(), &effort.allowance(job.budget));
    let ideal = Ideal::new(exact, &generators, allowance).ok_or(Failure::OutOfSteps)?;
    if ideal.is_unit() {
        return Ok(Findings::default());
    }
    if !ideal.is_zero_dimensional() || variables(ideal.basis()).len() < n {
        return Err(Failure::NotFinite);
    }
    // Almost any combination tells the zeros apart. The last slope serves when the integers are few.
    let slopes: Vec<_> = (0..8).map(|c| exact.integer(c)).chain([field.shift(&exact.one(), 1)]).collect();
    Ok(shape::solve(job, &ideal.shape(&slopes, allowance).ok_or(Failure::OutOfSteps)?, orders))
}

/// Keeps a solution if its coordinates have these orders, and says whether that ends the work.
fn keep<K: LocalField>(
    job: &Job<K>,
    found: &mut Findings<K>,
    solution: Solution<K>,
    orders: &[Option<i64>],
) -> bool {
    let fits =
        |(x, least): (&K::Element, &Option<i64>)| job.field.order(x).zip(*least).is_none_or(|(v, k)| v >= k);
    if !solution.point.iter().zip(orders).all(fits) {
        return false;
    }
    found.solutions.push(solution);
    found.is_unbounded |= job.goal == Goal::Any;
    job.goal == Goal::Any
}
