//! Writing a polynomial as nested powers, which can be far shorter than its terms.

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals, common_denominator};
use crate::learn::Graph;

type Exact = Sparse<Rational>;

/// The most terms in the base of a power.
const BASE_TERMS: usize = 24;

/// The highest exponent of a power.
const EXPONENT: u32 = 24;

/// `factor·base^exponent + rest`.
struct Split {
    factor: Exact,
    base: Exact,
    exponent: u32,
    rest: Exact,
}

impl Split {
    fn terms(&self) -> usize {
        self.base.terms().len() + self.rest.terms().len()
    }
}

fn single(monomial: Monomial, c: Rational) -> Exact {
    Sparse::new(&Rationals, [(monomial, c)])
}

/// `f^exponent`.
pub(super) fn power(f: &Exact, exponent: u32) -> Exact {
    (0..exponent).fold(Sparse::constant(&Rationals, Rational::ONE), |power, _| power.mul(&Rationals, f))
}

/// A short formula for `f`, in which each variable stands for one of `leaves`.
pub(super) fn fold(f: &Exact, leaves: &[Graph]) -> Graph {
    let plain = Graph::of_polynomial_in(f, &|i| leaves[i].clone());
    let splits = (2..=f.degree().min(EXPONENT)).rev().filter_map(|exponent| split(f, exponent));
    let Some(best) = splits.min_by_key(Split::terms) else { return plain };
    // A primitive base reads better: y^2(2x + 3)^2, not 4(xy + 3y/2)^2.
    let scale = common_denominator(best.base.terms().iter().map(|term| &term.1));
    let shared =
        |i: usize| best.base.terms().iter().map(|(monomial, _)| monomial.exponent(i)).min().unwrap_or(0);
    let common: Monomial = (0..leaves.len()).map(|i| (i, shared(i))).filter(|&(_, k)| k > 0).collect();
    let base = best.base.terms().iter().map(|(monomial, c)| (monomial.over(&common), c * &scale));
    let base = fold(&Sparse::new(&Rationals, base), leaves);
    let factor = best.factor.mul(&Rationals, &power(&single(common, Rational::ONE / scale), best.exponent));
    let nested = fold(&factor, leaves) * base.pow(best.exponent as i32) + fold(&best.rest, leaves);
    if nested.size() < plain.size() { nested } else { plain }
}

/// The split with this exponent that has fewest terms, if that is fewer than `f` has. The base is a root of `f`,
/// taken from the highest term down.
fn split(f: &Exact, exponent: u32) -> Option<Split> {
    let (top, c) = f.terms().last()?;
    let lead: Monomial = top.factors().map(|(i, k)| (i, k / exponent)).filter(|&(_, k)| k > 0).collect();
    let raised: Monomial = lead.factors().map(|(i, k)| (i, k * exponent)).collect();
    let (factor, slope) = (single(top.over(&raised), c.clone()), top.over(&lead));
    let (mut base, mut last) = (single(lead.clone(), Rational::ONE), lead);
    let mut best: Option<Split> = None;
    loop {
        let raised = power(&base, exponent);
        let rest = f.add(&Rationals, &raised.mul(&Rationals, &factor).neg(&Rationals));
        let mut lower = rest.terms().iter().rev().filter(|(monomial, _)| slope.divides(monomial));
        let next = lower.find_map(|(m, d)| Some((m.over(&slope), d.clone())).filter(|(m, _)| *m < last));
        let split = Split { factor: factor.clone(), base: base.clone(), exponent, rest };
        if base.terms().len() > 1 && split.terms() < best.as_ref().map_or(f.terms().len(), Split::terms) {
            best = Some(split);
        }
        let has_room = base.terms().len() < BASE_TERMS && raised.terms().len() < f.terms().len();
        let Some((monomial, d)) = next.filter(|_| has_room) else { return best };
        base = base.add(&Rationals, &single(monomial.clone(), d / (c * &Rational::from(exponent))));
        last = monomial;
    }
}
