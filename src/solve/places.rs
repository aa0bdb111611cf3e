//! The places of Q, and the one driver that examines those at which a theorem does not give a point.

use std::collections::BTreeSet;
use std::fmt;

use num_bigint::BigUint;
use num_prime::nt_funcs;

use crate::arith::{Gcd, Natural, Rational, UnsignedAbs, factor, to_biguint};
use crate::budget::{Budget, Limits};
use crate::error::Result;
use crate::parallel;
use crate::sort::Arrange;

/// Fewer places than this are examined sooner than threads start.
const MANY_PLACES: usize = 64;
/// Under a time limit, the parts of the time left that factoring may take, and each place in turn in two passes.
const FACTORING_SHARE: f64 = 0.5;
const PLACE_SHARES: [f64; 2] = [0.125, 1.0];

/// A completion of Q. It prints as `R` or as `Q_p`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// The real numbers.
    Real,
    /// The p-adic numbers.
    Prime(BigUint),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real => f.write_str("R"),
            Self::Prime(p) => write!(f, "Q_{p}"),
        }
    }
}

/// The answer of [`Variety::everywhere`](crate::Variety::everywhere) and
/// [`Hyperelliptic::everywhere`](crate::Hyperelliptic::everywhere).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Everywhere {
    /// The places proved to have no point: the reals first, then by rising prime.
    pub failing: Vec<Place>,
    /// The places that the budget did not reach, or did not suffice for, in the same order.
    pub undecided: Vec<Place>,
    /// Numbers too hard to factor, whose prime factors are undecided too.
    pub unfactored: Vec<BigUint>,
    /// Why the primes that may fail could not be bounded. If this is `None`, every place that is not listed is
    /// proved to have a point.
    pub reason: Option<String>,
}

impl Everywhere {
    /// Whether every place has a point, or `None` if that is undecided.
    pub fn soluble(&self) -> Option<bool> {
        let is_decided = self.undecided.is_empty() && self.unfactored.is_empty() && self.reason.is_none();
        if self.failing.is_empty() { is_decided.then_some(true) } else { Some(false) }
    }
}

/// Whether there is a point at a place, or `None` if that is undecided within the budget.
type Test<'a> = dyn Fn(&Place, &Budget) -> Result<Option<bool>> + Sync + 'a;

/// The places that may have no point: the reals, some small primes, and the prime factors of some numbers.
pub struct Suspects {
    pub small: Vec<u64>,
    /// None of them is zero.
    pub multiples: Vec<Natural>,
    /// Why there may be others.
    pub reason: Option<String>,
}

impl Suspects {
    /// The small primes are all those up to `bound`.
    pub fn new(bound: u64, multiples: Vec<Natural>) -> Self {
        Self { small: nt_funcs::primes(bound), multiples, reason: None }
    }

    /// Each place costs one evaluation.
    pub fn examine(self, budget: &Budget, has_point: &Test) -> Result<Everywhere> {
        let small = self.small.into_iter().map(Natural::from);
        let (mut primes, mut unfactored) = (small.collect::<BTreeSet<_>>(), BTreeSet::new());
        for n in self.multiples.into_iter().filter(|n| !n.is_one()) {
            let (found, resisting) = factor(n, &share_of_rest(budget, FACTORING_SHARE));
            primes.extend(found);
            unfactored.extend(resisting.iter().map(to_biguint));
        }
        // The reals can take the longest, so they come last.
        let places = primes.iter().map(|p| Place::Prime(to_biguint(p))).chain([Place::Real]);
        let (mut open, mut undecided): (Vec<_>, Vec<_>) = places.partition(|_| budget.spend(1));
        let mut failing = Vec::new();
        // One hard place must not use up the time of the easy ones after it.
        for &share in &PLACE_SHARES[usize::from(budget.limits.time.is_none())..] {
            let test = |place: &Place| match budget.has_time() {
                true => has_point(place, &share_of_rest(budget, share)),
                false => Ok(None),
            };
            let verdicts = if open.len() < MANY_PLACES {
                open.iter().map(test).collect()
            } else {
                parallel::map(&open, test)
            };
            for (place, verdict) in std::mem::take(&mut open).into_iter().zip(verdicts) {
                match verdict? {
                    Some(true) => {}
                    Some(false) => failing.push(place),
                    None => open.push(place),
                }
            }
        }
        undecided.extend(open);
        failing.arrange_by(Ord::cmp);
        undecided.arrange_by(Ord::cmp);
        Ok(Everywhere {
            failing,
            undecided,
            unfactored: unfactored.into_iter().collect(),
            reason: self.reason,
        })
    }
}

/// A budget for a part of the time that is left, which counts no evaluations.
pub fn share_of_rest(budget: &Budget, share: f64) -> Budget<'static> {
    let end =
        |limit: std::time::Duration| limit - limit.saturating_sub(budget.elapsed()).mul_f64(1.0 - share);
    budget.with(Limits { time: budget.limits.time.map(end), evaluations: None, ..budget.limits.clone() })
}

/// The greatest common divisor of the numerators. Some number is not zero.
pub fn common_numerator<'a>(numbers: impl Iterator<Item = &'a Rational>) -> Natural {
    let numerators = numbers.filter(|x| !x.is_zero()).map(|x| x.numerator().unsigned_abs());
    numerators.reduce(|a, b| a.gcd(b)).expect("some number is not zero")
}
