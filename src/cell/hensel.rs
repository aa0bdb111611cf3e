//! Newton's method for systems.

use super::make_primitive;
use crate::algebra::{Monomial, Sparse, matrix};
use crate::arith::{Doubling, Prime, Ring, Truncated};
use crate::budget::{Budget, QUICK_BYTES};

/// Up to this many bits are reached in one ring.
const SHORT: f64 = 128.0;

/// The partial derivatives of `f` at a point.
pub fn gradient<R: Ring>(ring: &R, f: &Sparse<R::Elem>, point: &[R::Elem]) -> Vec<R::Elem> {
    let mut gradient = vec![ring.zero(); point.len()];
    for (monomial, c) in f.terms() {
        // With one factor of each variable held back, a term's derivatives share their powers.
        let shared =
            monomial.factors().map(|(i, k)| (i, k - 1)).collect::<Monomial>().times_value(ring, c, point);
        for (i, k) in monomial.factors() {
            let others = monomial.factors().filter(|factor| factor.0 != i);
            let term = others.fold(shared.clone(), |product, (j, _)| ring.mul(&product, &point[j]));
            gradient[i] = match k {
                1 => ring.add(&term, &gradient[i]),
                _ => ring.mul_add(&term, &ring.integer(k.into()), &gradient[i]),
            };
        }
    }
    gradient
}

/// Moves `point`, within its class modulo π, to a common zero of some equations, and returns how many of `digits`
/// digits there was time for. `None` if time runs out within a step.
///
/// `system` gives a ring with at least the digits asked, and the equations in it. They must vanish modulo π at the
/// point, with gradients that are independent modulo π. With fewer equations than variables, as many coordinates move
/// as there are equations. A doubling, with all that the caller does after it, is expected to take `growth` times as
/// long as the lifting before.
pub fn lift<R: Truncated>(
    prime: &Prime,
    system: impl Fn(u32) -> (R, Vec<Sparse<R::Elem>>),
    point: &mut [R::Exact],
    digits: u32,
    budget: &Budget,
    growth: u32,
) -> Option<u32> {
    let (mut reached, short) = (1, (SHORT / prime.log2()).clamp(2.0, 64.0) as u32);
    let mut before: Option<(R, Vec<_>)> = None;
    for digits in Doubling::from(digits.min(short).div_ceil(2)).steps_within(digits, budget, growth) {
        let (ring, equations) = system(digits);
        let mut local: Vec<_> = point.iter().map(|x| ring.integral(x)).collect();
        if let Some((half, shorter)) = &before {
            // The values start at the digits reached, so the step needs only that many, and the Jacobian too.
            let values = values(&ring, &equations, &local, budget)?;
            let values = values.iter().map(|value| half.recast(&ring, &ring.shift_down(value, reached)));
            let near = Vec::from_iter(point.iter().map(|x| half.integral(x)));
            for (x, step) in local.iter_mut().zip(step(half, shorter, &near, values.collect(), budget)?) {
                *x = ring.sub(x, &ring.shift_up(&ring.recast(half, &step), reached));
            }
        } else {
            converge(&ring, &equations, &mut local, budget)?;
        }
        point.iter_mut().zip(&local).for_each(|(x, local)| *x = ring.lift(local));
        (reached, before) = (digits, Some((ring, equations)));
    }
    Some(reached)
}

/// Takes Newton's steps in one ring, until the equations vanish.
fn converge<R: Truncated>(
    ring: &R,
    equations: &[Sparse<R::Elem>],
    point: &mut [R::Elem],
    budget: &Budget,
) -> Option<()> {
    for _ in Doubling::from(1).steps(ring.digits()) {
        let values = values(ring, equations, point, budget)?;
        if values.iter().all(|value| ring.is_zero(value)) {
            break;
        }
        let step = step(ring, equations, point, values, budget)?;
        point.iter_mut().zip(&step).for_each(|(x, step)| *x = ring.sub(x, step));
    }
    Some(())
}

fn is_in_time<R: Truncated>(ring: &R, f: &Sparse<R::Elem>, budget: &Budget) -> bool {
    f.terms().len() * ring.element_size() < QUICK_BYTES || budget.has_time()
}

fn values<R: Truncated>(
    ring: &R,
    equations: &[Sparse<R::Elem>],
    point: &[R::Elem],
    budget: &Budget,
) -> Option<Vec<R::Elem>> {
    equations.iter().map(|f| is_in_time(ring, f, budget).then(|| f.evaluate(ring, point))).collect()
}

/// A vector that the Jacobian at `point` takes to `values`.
fn step<R: Truncated>(
    ring: &R,
    equations: &[Sparse<R::Elem>],
    point: &[R::Elem],
    values: Vec<R::Elem>,
    budget: &Budget,
) -> Option<Vec<R::Elem>> {
    let gradients = equations.iter().map(|f| is_in_time(ring, f, budget).then(|| gradient(ring, f, point)));
    let rows = gradients.collect::<Option<Vec<_>>>()?.into_iter().zip(values);
    Some(matrix::solve(ring, point.len(), rows).expect("the gradients are independent"))
}

/// Moves `point` to a common zero in `ring` of as many affine functions as it can, earlier ones first, and says which
/// those are. Each is its constant term and then its slopes, which need not be independent modulo π.
pub fn solve_affine<R: Truncated>(
    ring: &R,
    functions: impl IntoIterator<Item = Vec<R::Elem>>,
    point: &mut [R::Elem],
) -> Vec<usize> {
    let (mut echelon, mut solved) = (matrix::Echelon::new(ring, point.len()), Vec::new());
    for (place, mut row) in functions.into_iter().enumerate() {
        row.rotate_left(1);
        row[point.len()] =
            row.iter().zip(&*point).fold(row[point.len()].clone(), |sum, (a, x)| ring.mul_add(a, x, &sum));
        echelon.reduce(&mut row);
        // What is left of a dependent function is a power of π times a new one. The digits that dividing makes up
        // vanish again in the function itself.
        if make_primitive(ring, &mut row, ring.digits()).is_some() && echelon.insert(row) {
            solved.push(place);
        }
        if solved.len() == point.len() {
            break;
        }
    }
    point.iter_mut().zip(echelon.solution()).for_each(|(x, step)| *x = ring.sub(x, &step));
    solved
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::arith::testing::config;
    use crate::arith::{Rational, Rationals};
    use crate::field::{LocalField, Qp};

    proptest! {
        #![proptest_config(config(200))]

        /// Each ring has `spare` more digits than were asked, in which the equations are wrong.
        #[test]
        fn a_simple_zero_is_lifted_to_every_digit(
            p in prop::sample::select(vec![2i64, 3, 10007, (1 << 61) - 1]),
            digits in prop::sample::select(vec![1u32, 2, 3, 41, 64, 65, 129, 300]),
            (spare, count) in (0..3u32, 1..4usize),
            curved in prop::collection::vec((-9..9i64, 0..3usize, 0..3usize), 9),
        ) {
            let (field, q) = (Qp::new(p).unwrap(), &Rationals);
            let equation = |i: usize| {
                let product = |&(c, j, k): &(i64, _, _)| (Monomial::power(j, 1).times(&Monomial::power(k, 1)), c.into());
                let own = [(Monomial::power(i, 1), Rational::ONE), (Monomial::default(), Rational::from(p) * (i as i64 + 1))];
                Sparse::new(q, curved[3 * i..][..3].iter().map(product).chain(own))
            };
            let equations = Vec::from_iter((0..count).map(equation));
            let system = |digits| {
                let ring = field.wide(digits + spare);
                let error = Sparse::constant(&ring, ring.shift_up(&ring.one(), digits));
                let forms = equations.iter().map(|f| f.map(&ring, |c| ring.integral(c)).add(&ring, &error)).collect();
                (ring, forms)
            };
            let mut point = vec![Rational::ZERO; 3];
            prop_assert_eq!(lift(field.prime(), system, &mut point, digits, &Budget::unlimited(), 0), Some(digits));
            for f in &equations {
                prop_assert!(field.order(&f.evaluate(q, &point)).is_none_or(|order| order >= digits.into()));
            }
        }

        #[test]
        fn affine_systems_are_solved_whatever_their_rank_modulo_p(
            p in prop::sample::select(vec![2i64, 3, 10007]),
            digits in prop::sample::select(vec![5u32, 40, 64, 65]),
            slopes in prop::collection::vec([(-3..4i64, 0..3u32), (-3..4i64, 0..3u32), (-3..4i64, 0..3u32)], 1..5),
            zero in [-99..99i64, -99..99i64, -99..99i64],
        ) {
            let field = Qp::new(p).unwrap();
            let (ring, slopes) = (field.wide(digits), slopes.iter().map(|row| row.map(|(a, k)| a * p.pow(k))));
            let constant = |row: [i64; 3]| -row.iter().zip(zero).map(|(a, x)| a * x).sum::<i64>();
            let rows: Vec<_> = slopes.map(|row| [constant(row), row[0], row[1], row[2]]).collect();
            let mut point = vec![ring.one(); 3];
            let solved = solve_affine(&ring, rows.iter().map(|row| row.map(|a| ring.integer(a)).to_vec()), &mut point);
            // Once three are solved, a fourth may have been met to fewer digits.
            for row in rows.iter().take(if solved.len() == 3 { solved[2] + 1 } else { rows.len() }) {
                let value = point.iter().zip(&row[1..]).fold(Rational::from(row[0]), |sum, (x, &a)| sum + ring.lift(x) * a);
                prop_assert!(field.order(&value).is_none_or(|order| order >= digits.into()));
            }
        }
    }
}
