//! Equations `gᵉ·u ≡ 0`, which are singular all along `g = 0`, as signed sums of systems that need not be.
//!
//! Where `g` has order j, the condition is that `p^(ej)·u` vanishes. And to have order j is to vanish to j digits, but
//! not to one more.

use crate::algebra::Sparse;
use crate::arith::{Prime, Rational, Rationals};
use crate::budget::Budget;

/// The steps that the search for a repeated factor is worth.
const FACTOR_STEPS: usize = 1 << 12;
/// With fewer digits, the cells along a singular curve are few enough.
const FEWEST_DIGITS: u32 = 4;
/// The most systems, times the bits in the modulus.
const MOST_BITS: f64 = (1 << 24) as f64;

type Exact = Sparse<Rational>;

/// Systems modulo `p^digits`, whose counts times their signs add up to that of `equations`. They are integral at p, as
/// those are. `None` unless an equation in several variables has a repeated factor that is not affine.
pub fn parted(
    equations: &[Exact],
    p: &Prime,
    digits: u32,
    budget: &Budget,
) -> Option<Vec<(i32, Vec<Exact>)>> {
    (digits >= FEWEST_DIGITS).then_some(())?;
    let budget = &budget.allowing(FACTOR_STEPS);
    let (place, (g, e, u)) =
        equations.iter().enumerate().find_map(|(place, f)| Some((place, most_repeated(f, p, budget)?)))?;
    let last = digits.div_ceil(e);
    (2.0 * f64::from(last) * f64::from(digits) * p.log2() <= MOST_BITS).then_some(())?;
    let times = |f: &Exact, k: u32| f.scale(&Rationals, &p.rational_power(k.into()));
    // `g` vanishes to so many digits, and `u` to as many as an order j leaves.
    let system = |own: u32, j: u32| {
        [&equations[..place], &equations[place + 1..], &[times(&g, digits - own), times(&u, e * j)]].concat()
    };
    let strata = (0..last).flat_map(|j| [(1, system(j, j)), (-1, system(j + 1, j))]);
    Some(strata.chain([(1, system(last, last))]).collect())
}

/// `f` as `gᵉ·u`, where `g` is primitive at p, and holds the factors of the highest multiplicity.
fn most_repeated(f: &Exact, p: &Prime, budget: &Budget) -> Option<(Exact, u32, Exact)> {
    (f.degree() > 4 && f.variables().len() > 1).then_some(())?;
    let (mut g, mut e, mut rest) = (f.clone(), 0, f.clone());
    while rest.degree() > 0 {
        g = rest.square_free(&Rationals, budget)?;
        (e, rest) = (e + 1, rest.over(&Rationals, &g, budget)?);
    }
    (e > 1 && g.degree() > 1).then_some(())?;
    let content = g.terms().iter().filter_map(|term| p.rational_order(&term.1)).min()?;
    let g = g.scale(&Rationals, &p.rational_power(-content));
    let u = (0..e).try_fold(f.clone(), |u, _| u.over(&Rationals, &g, budget))?;
    Some((g, e, u))
}
