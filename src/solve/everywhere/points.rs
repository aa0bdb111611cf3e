//! Quick searches for a point. Finding none proves nothing.

use rand::{RngExt, SeedableRng};

use super::model::{Form, closure, primitive};
use crate::algebra::{Dense, Sparse};
use crate::arith::{Random, Rational, Rationals, Ring, WordModulus};
use crate::budget::Budget;
use crate::solve::{Domain, sturm};

/// The terms that the search for a rational point evaluates, and the lines that the other searches try.
const TERMS: usize = 20_000;
pub const LINES: usize = 24;
/// Values are compared with zero modulo this prime first.
const SIEVE: u64 = (1 << 61) - 1;

/// Whether equations in `n` variables have a zero of small height, which is integral if the domain asks for that.
pub fn has_small_point(equations: &[Form], n: usize, domain: Option<Domain>) -> bool {
    let form = |f| if domain.is_some() { closure(&primitive(f)) } else { primitive(f) };
    let forms: Vec<_> = equations.iter().filter(|f| !f.is_zero()).map(form).collect();
    let (ring, n) = (WordModulus::new(SIEVE), n + usize::from(domain.is_some()));
    let reduced: Vec<_> = forms.iter().map(|f| reduce(&ring, f)).collect();
    let is_point = |x: &[i64]| {
        let counts = match domain {
            None => x.iter().any(|&c| c != 0),
            Some(Domain::Field) => x[0] != 0,
            Some(Domain::Integers) => x[0] == 1,
        };
        let residues = Vec::from_iter(x.iter().map(|&c| ring.integer(c)));
        let exact = || Vec::from_iter(x.iter().map(|&c| Rational::from(c)));
        counts
            && reduced.iter().all(|f| f.evaluate(&ring, &residues) == 0)
            && forms.iter().all(|f| f.evaluate(&Rationals, &exact()).is_zero())
    };
    let unit = |i: usize| Vec::from_iter((0..n).map(|j| i64::from(i == j || j == 0 && domain.is_some())));
    // The points of a box, as numbers whose digits 0, 1, 2, 3, … stand for 0, 1, −1, 2, …
    let count = TERMS / reduced.first().map_or(1, |f| f.terms().len() + n).max(1);
    let fixed = usize::from(domain == Some(Domain::Integers));
    let side = ((count as f64).powf(1.0 / (n - fixed).max(1) as f64) as usize).max(3);
    let boxed = |mut number: usize| {
        let digits = (fixed..n).map(|_| {
            let digit = (number % side) as i64;
            number /= side;
            if digit % 2 == 1 { digit / 2 + 1 } else { -digit / 2 }
        });
        Vec::from_iter(std::iter::repeat_n(1, fixed).chain(digits))
    };
    (0..n).map(unit).chain((0..count).map(boxed)).any(|x| is_point(&x))
}

/// Whether a hypersurface meets one of a few lines in a real point.
pub fn meets_real_line(form: &Form, n: usize, budget: &Budget) -> bool {
    let mut rng = Random::seed_from_u64(0);
    (0..if n > 1 { LINES } else { 0 }).any(|line| {
        let mut point = Vec::from_iter((0..n).map(|_| Rational::from(rng.random_range(-16..=16i64))));
        point[0] = rng.random_range(1..=16i64).into();
        sturm::has_root(&on_line(&Rationals, form, &point, 1 + line % (n - 1)), budget) == Some(true)
    })
}

pub fn reduce(ring: &WordModulus, f: &Form) -> Sparse<u64> {
    f.map(ring, |c| ring.big(c.numerator()))
}

/// `f` on a line through `point`, parallel to an axis.
pub fn on_line<R: Ring>(ring: &R, f: &Sparse<R::Elem>, point: &[R::Elem], axis: usize) -> Dense<R::Elem> {
    let rows = f.coefficients_in(axis);
    Dense::new(ring, rows.iter().map(|row| row.evaluate(ring, point)).collect())
}
