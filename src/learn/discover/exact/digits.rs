//! Grading by p-adic digits of agreement.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::shape::Slopes;
use super::wire::{Solution, Wire};
use crate::arith::Rational;
use crate::field::{LocalField, Padic, Qp};
use crate::learn::{Graph, Rule};

/// No more digits are compared than a fitted formula's `exp` and `log` give.
const MOST_DIGITS: i64 = 40;

/// The prime, if inner constants have room for its multiples.
fn small_prime(field: &Qp) -> Option<i64> {
    field.prime().as_word().filter(|&p| p < 1 << 32).map(|p| p as i64)
}

/// p-adic numbers of about one word.
pub(super) struct Digits {
    field: Qp,
    /// The digits that the arithmetic keeps.
    kept: i64,
    /// If the target's values are natural numbers, they may be residues: this many digits hold them all.
    written: Option<i64>,
}

impl Digits {
    pub fn new(field: &Qp, target: &[Rational]) -> Self {
        let kept = ((62.0 / field.prime().log2()) as i64).clamp(2, MOST_DIGITS);
        let largest =
            target.iter().max().filter(|_| target.iter().all(|y| y.is_integer() && !y.is_negative()));
        let written = largest.and_then(|y| {
            let least =
                (y.numerator().to_f64().value().max(1.0).log2().min(1e3) / field.prime().log2()) as i64;
            (least.max(1)..).find(|&k| field.prime().rational_power(k) > *y)
        });
        Self { field: field.clone(), kept, written }
    }

    /// The digits that are compared.
    fn known(&self) -> i64 {
        self.written.map_or(self.kept, |written| written.min(self.kept))
    }

    /// The valuation, or as much of it as is known.
    fn order(&self, x: &Padic) -> i64 {
        if x.may_be_zero() {
            return x.precision().unwrap_or(self.kept);
        }
        x.valuation().ok().and_then(|v| v.to_i64()).unwrap_or(self.kept)
    }
}

impl Wire for Digits {
    type Number = Padic;

    fn number(&self, x: &Rational) -> Option<Padic> {
        Padic::new(&self.field, x.clone(), self.kept).ok()
    }

    fn add(&self, a: &Padic, b: &Padic) -> Option<Padic> {
        a.checked_add(b).ok()
    }

    fn sub(&self, a: &Padic, b: &Padic) -> Option<Padic> {
        a.checked_sub(b).ok()
    }

    fn mul(&self, a: &Padic, b: &Padic) -> Option<Padic> {
        a.checked_mul(b).ok()
    }

    fn pow(&self, a: &Padic, exponent: i32) -> Option<Padic> {
        a.pow(exponent.into()).ok()
    }

    fn exp(&self, a: &Padic) -> Option<Padic> {
        a.truncate(self.kept).ok()?.exp().ok()
    }

    fn log(&self, a: &Padic) -> Option<Padic> {
        a.log().ok()
    }

    fn slopes(&self) -> Option<Slopes> {
        let p = small_prime(&self.field).unwrap_or(1);
        Some(Slopes { exp: if p == 2 { 4 } else { p }, log: p })
    }

    fn rule(formula: Graph) -> Rule {
        Rule::PadicGraph(formula)
    }

    /// Whether a residual has no digit that the target has. Divisions may have cost up to half of those kept.
    fn may_vanish(&self, residual: &Padic) -> bool {
        self.order(residual)
            >= if residual.may_be_zero() { self.known().min(self.kept / 2) } else { self.known() }
    }

    fn agrees(&self, value: &Rational, target: &Rational) -> bool {
        self.field.order(&(value - target)).is_none_or(|order| self.written.is_some_and(|k| order >= k))
    }

    /// Elimination on each column's largest entry, which minimises the largest residual.
    fn solve(&self, columns: &[Vec<Padic>], target: &[Padic]) -> Option<Solution<Padic>> {
        Solution::project(self, columns, target, |part, _| {
            let entries = part.iter().enumerate().filter(|(_, x)| !x.may_be_zero() && !self.may_vanish(x));
            let (row, pivot) = entries.min_by_key(|(_, x)| self.order(x))?;
            Some(vec![(row, pivot.inverse().ok()?)])
        })
    }

    fn explains(&self, solution: &Solution<Padic>, _: &[Padic]) -> bool {
        solution.residuals.iter().all(|residual| self.may_vanish(residual))
    }

    /// The weights are known to the digits of the residuals, less some that the pivots cost.
    fn roundings(&self, solution: &Solution<Padic>) -> Vec<Vec<Rational>> {
        let least = |column: &Vec<Padic>| column.iter().map(|x| self.order(x)).min().unwrap_or(0);
        let agreed = least(&solution.residuals).min(self.known());
        let lost = solution.basis.iter().map(least).max().unwrap_or(0);
        let round = |weight: &Padic, digits: i64| {
            let weight = weight.truncate(digits).ok()?;
            let centre = weight.centre();
            let negative = &centre - &self.field.prime().rational_power(weight.precision()?);
            [Some(centre), Some(negative), weight.reconstruct()]
                .into_iter()
                .flatten()
                .min_by_key(Rational::bits)
        };
        let mut levels = vec![agreed - lost, agreed];
        levels.dedup();
        levels.iter().filter_map(|&k| solution.weights.iter().map(|w| round(w, k)).collect()).collect()
    }

    /// Small numbers, and changes to the second digit.
    fn moves(&self, c: i64) -> Vec<i64> {
        let p = small_prime(&self.field).unwrap_or(0);
        vec![c + 1, c - 1, c + 2, c - 2, -c, c + p, c - p, c + 2 * p, c - 2 * p, c + 4 * p, c - 4 * p, 1]
    }

    fn surprisal(&self, residual: &Padic) -> f64 {
        let missing = if self.may_vanish(residual) { 0 } else { self.known() - self.order(residual) };
        missing as f64 * self.field.prime().log2() * std::f64::consts::LN_2
    }

    fn size(&self, residual: &Padic) -> f64 {
        if residual.may_be_zero() {
            return 0.0;
        }
        (-self.order(residual) as f64 * self.field.prime().log2()).exp2()
    }

    fn digest(&self, a: &Padic) -> u64 {
        a.truncate(self.kept / 2).map_or(0, |a| FxBuildHasher.hash_one(a.centre()))
    }
}
