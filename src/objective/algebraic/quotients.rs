//! Rewriting quotients whose two sides vanish together, without changing their values.

use std::sync::Arc;

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals};
use crate::budget::ENDLESS;
use crate::cell::Substitution;
use crate::field::LocalField;
use crate::objective::{Expression, Fold, Formula, Real, Value};
use crate::polynomial::{Names, Polynomial};
use crate::space::Polydisc;

/// The steps for one piece of exact algebra. Without its result a search is only slower.
pub const ALGEBRA_STEPS: usize = 1 << 18;

pub type Norms = Formula<Arc<Polynomial>>;

pub fn has_fractions(field: &impl LocalField) -> bool {
    field.rational(&(Rational::ONE / Rational::integer(field.prime().get().clone().into()))).is_ok()
}

pub fn exact(f: &Polynomial, names: &Names) -> Option<Sparse<Rational>> {
    f.is_exact().then(|| f.widened(names).exact.clone())
}

/// A formula with the common factors of its quotients cancelled, since norms are multiplicative. A quotient
/// that is seen to be bounded is the least of itself and its bound.
pub fn cancelled<K: LocalField>(formula: &Norms, names: &Names, start: &Polydisc<K>) -> Norms {
    let inner = |part: &Norms| cancelled(part, names, start);
    match formula {
        Formula::Fold(Fold::Product, _) => {
            let (mut powers, mut others) = (Vec::new(), Vec::new());
            factors(formula, &Rational::ONE, names, &mut powers, &mut others);
            let count = powers.len();
            cancel(&mut powers, |f| {
                Polynomial::new(names.clone(), f.clone()).in_field(start.field()).is_ok()
            });
            let capped = others
                .iter()
                .enumerate()
                .find_map(|(i, other)| Some((i, ceiling(&powers, other, names, start)?)));
            if powers.len() == count && capped.is_none() {
                return Formula::Fold(Fold::Product, formula.operands().iter().map(inner).collect());
            }
            let raised = |base: Expression, k: Rational| if k == Rational::ONE { base } else { base.pow(k) };
            let norm = |(f, k)| raised(Polynomial::new(names.clone(), f).abs(), k);
            let other = |(part, k)| raised(Expression::of(inner(part)), k);
            let is_one = |f: &Sparse<Rational>| *f == Sparse::constant(&Rationals, Rational::ONE);
            powers.retain(|(f, k)| !k.is_zero() && !is_one(f));
            let (constants, powers): (Powers, Powers) =
                powers.into_iter().partition(|power| power.0.degree() == 0);
            let mut norms = Vec::from_iter(powers.into_iter().map(norm));
            if let Some((place, most)) = capped {
                norms = vec![norms.into_iter().fold(other(others.remove(place)), |a, b| a * b).min(most)];
            }
            let all = others.into_iter().map(other).chain(constants.into_iter().map(norm)).chain(norms);
            Arc::unwrap_or_clone(all.reduce(|a, b| a * b).unwrap_or_else(|| 1.into()).formula)
        }
        Formula::Fold(fold, parts) => Formula::Fold(*fold, parts.iter().map(inner).collect()),
        Formula::Power(base, exponent) => Formula::Power(Box::new(inner(base)), exponent.clone()),
        Formula::Apply(function, operand) => inner(operand).apply(*function),
        _ => formula.clone(),
    }
}

type Powers = Vec<(Sparse<Rational>, Rational)>;

/// Lists `formula^k` as a product of powers of exact norms, and of other things.
fn factors<'a>(
    formula: &'a Norms,
    k: &Rational,
    names: &Names,
    powers: &mut Powers,
    others: &mut Vec<(&'a Norms, Rational)>,
) {
    match formula {
        Formula::Input(f) if f.degree() > 0 && f.is_exact() => {
            powers.extend(exact(f, names).map(|f| (f, k.clone())));
        }
        Formula::Fold(Fold::Product, parts) if k.is_integer() => {
            parts.iter().for_each(|part| factors(part, k, names, powers, others));
        }
        Formula::Power(base, exponent)
            if k.is_integer() && exponent.is_integer() || matches!(**base, Formula::Input(_)) =>
        {
            factors(base, &(k * exponent), names, powers, others);
        }
        _ => others.push((formula, k.clone())),
    }
}

/// Splits off, as further powers, the factors that a numerator shares with a denominator.
fn cancel(powers: &mut Powers, is_in_field: impl Fn(&Sparse<Rational>) -> bool) {
    let budget = ENDLESS.allowing(ALGEBRA_STEPS);
    let shared = |powers: &Powers, i: usize, j: usize| {
        let ((f, k), (g, l)) = (&powers[i], &powers[j]);
        (k * l).is_negative().then_some(())?;
        let common = f.gcd(&Rationals, g, &budget).filter(|common| common.degree() > 0)?;
        let parts = [f.over(&Rationals, &common, &budget)?, g.over(&Rationals, &common, &budget)?, common];
        parts.iter().all(&is_in_field).then(|| (parts, k + l))
    };
    let mut j = 0;
    while j < powers.len() {
        for i in 0..j {
            if let Some(([f, g, common], k)) = shared(powers, i, j) {
                (powers[i].0, powers[j].0) = (f, g);
                powers.push((common, k));
            }
        }
        j += 1;
    }
}

/// A number that `Π |f|^k · max(|l₁|, |l₂|, …)^exponent` never passes inside the start, if the `l` are affine and the
/// product vanishes at least as often as the denominator where they all do.
fn ceiling<K: LocalField>(
    powers: &Powers,
    (denominator, exponent): &(&Norms, Rational),
    names: &Names,
    start: &Polydisc<K>,
) -> Option<Rational> {
    let Formula::Fold(Fold::Max, sides) = denominator else { return None };
    (exponent.is_negative() && has_fractions(start.field()) && !names.has_symbols(start.field()))
        .then_some(())?;
    let plane = |side: &Norms| {
        if let Formula::Input(f) = side { exact(f, names).filter(|f| f.degree() == 1) } else { None }
    };
    let (mut planes, budget) =
        (sides.iter().map(plane).collect::<Option<Vec<_>>>()?, ENDLESS.allowing(ALGEBRA_STEPS));
    let size = |f: Sparse<Rational>| Polynomial::new(names.clone(), f).abs().value(start).ok();
    let widest =
        planes.iter().try_fold(Value::zero(), |most, l| Some(most.fold(Fold::Max, &size(l.clone())?)))?;
    // Each plane takes the place of a variable.
    let (mut numerators, mut taken) = (powers.clone(), Vec::new());
    while let Some(plane) = planes.pop() {
        let Some(variable) = plane.variables().into_iter().find(|i| !taken.contains(i)) else { continue };
        let slope = |i| plane.derivative(&Rationals, i).terms()[0].1.clone();
        let scale = slope(variable).recip()?;
        let others = plane.variables().into_iter().filter(|&i| i != variable);
        let offset = -plane.evaluate(&Rationals, &vec![Rational::ZERO; names.len()]) * &scale;
        let change = Substitution {
            variable,
            offset,
            shears: others.map(|i| (i, -slope(i) * &scale)).collect(),
            scale,
        };
        for f in planes.iter_mut().chain(numerators.iter_mut().map(|power| &mut power.0)) {
            *f = change.apply(&Rationals, std::mem::take(f), &budget)?;
        }
        taken.push(variable);
    }
    let order = |monomial: &Monomial| i64::from(taken.iter().map(|&i| monomial.exponent(i)).sum::<u32>());
    let (mut product, mut excess) = (widest.pow(exponent), exponent.clone());
    for (f, k) in numerators.iter().filter(|power| !power.1.is_zero() && power.0.degree() > 0) {
        (!k.is_negative() && budget.charge(256 * f.terms().len()).is_some()).then_some(())?;
        let largest = f.terms().iter().try_fold(Value::zero(), |most, (monomial, c)| {
            let rest = monomial.factors().filter(|factor| !taken.contains(&factor.0)).collect();
            let own = size(Sparse::new(&Rationals, [(rest, c.clone())]))?
                .times(&widest.pow(&order(monomial).into()));
            Some(most.fold(Fold::Max, &own))
        })?;
        product = product.times(&largest.pow(k));
        excess = excess + k * f.terms().iter().map(|term| order(&term.0)).min()?;
    }
    product.exact().filter(|_| !excess.is_negative()).cloned()
}
