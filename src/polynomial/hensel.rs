//! Newton's method for systems.

use super::Sparse;
use crate::arith::{Ring, Truncated, matrix};

/// The partial derivatives of `f` at a point.
pub fn gradient<R: Ring>(ring: &R, f: &Sparse<R::Elem>, point: &[R::Elem]) -> Vec<R::Elem> {
    let mut gradient = vec![ring.zero(); point.len()];
    for (monomial, c) in f.terms() {
        for (i, k) in monomial.factors() {
            let term = monomial.with_exponent(i, k - 1).times_value(ring, c, point);
            gradient[i] = ring.mul_add(&term, &ring.integer(k.into()), &gradient[i]);
        }
    }
    gradient
}

/// Moves `point`, within its class modulo π, to a common zero of the equations in `ring`.
///
/// They must vanish modulo π at the point, with gradients that are independent modulo π. With fewer equations
/// than variables, as many coordinates move as there are equations.
pub fn lift<R: Truncated>(ring: &R, equations: &[Sparse<R::Elem>], point: &mut [R::Elem]) {
    // Each step doubles the digits that are right.
    for _ in 0..=ring.digits().ilog2() {
        let values: Vec<_> = equations.iter().map(|f| f.evaluate(ring, point)).collect();
        if values.iter().all(|value| ring.is_zero(value)) {
            return;
        }
        let rows = equations.iter().map(|f| gradient(ring, f, point)).zip(values);
        let step = matrix::solve(ring, point.len(), rows).expect("the gradients are independent");
        point.iter_mut().zip(&step).for_each(|(x, step)| *x = ring.sub(x, step));
    }
}
