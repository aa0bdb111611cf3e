//! A formula as a [`Graph`], with exact constants and its terms in the order that people write them.

use super::closed_form::ClosedForm;
use super::form::{Base, Sum, Term};
use crate::arith::Rational;
use crate::learn::Graph;
use crate::learn::decimals::{decimal, rounded};
use crate::objective::Fold;
use crate::sort::Arrange;

/// `None` if a constant is not finite.
pub fn graph(sum: &Sum) -> Option<Graph> {
    let degree = |term: &Term| match &term.factors[..] {
        [(Base::Input(i), k)] => (*i, -k.value),
        [(Base::Input(i), _), ..] => (*i, 0.0),
        [] => (usize::MAX, 1.0),
        _ => (usize::MAX, 0.0),
    };
    let mut terms = Vec::from_iter(&sum.0);
    terms.arrange_by(|a, b| degree(a).partial_cmp(&degree(b)).unwrap_or(std::cmp::Ordering::Equal));
    // A sum reads best with no sign in front.
    if let Some(place) = terms.iter().position(|term| term.scale.value > 0.0) {
        terms[..=place].rotate_right(1);
    }
    let terms: Vec<_> = terms.into_iter().map(product).collect::<Option<_>>()?;
    Some(if terms.len() > 1 { Graph::Fold(Fold::Sum, terms) } else { terms.into_iter().sum() })
}

/// A number as a fraction, twice the exponent of π, and a whole number under a root.
fn parts(x: f64) -> Option<(Rational, i32, i32)> {
    Some(match ClosedForm::of(x) {
        Some(c) => (Rational::from_f64(c.above)? / Rational::from_f64(c.below)?, c.halves, c.radicand),
        None => (decimal(rounded(x, 14), 0)?, 0, 1),
    })
}

fn product(term: &Term) -> Option<Graph> {
    let (mut fraction, halves, radicand) = parts(term.scale.value)?;
    let (half, mut radicand) = (Rational::ONE / 2, Graph::from(radicand));
    if halves == -1 && radicand == 2.into() {
        // `√(2/π)/2` is better known as `1/√(2π)`.
        (fraction, radicand) = (fraction * 2, half.clone().into());
    }
    let mut powers = vec![(Graph::Pi, Rational::from(halves) / 2)];
    for (base, k) in &term.factors {
        let base = match base {
            Base::Input(i) => Graph::Input(*i),
            Base::Group(sum) => graph(sum)?,
            Base::Apply(function, sum) => graph(sum)?.apply(*function),
        };
        let plain = parts(k.value).filter(|parts| (parts.1, parts.2) == (0, 1));
        powers.push((base, plain.map(|parts| parts.0).or_else(|| decimal(k.value, 0))?));
    }
    // All square roots go under one sign.
    let (roots, others): (Vec<_>, Vec<_>) = powers.into_iter().partition(|power| power.1.abs() == half);
    let is_below = !roots.is_empty() && roots.iter().all(|root| root.1.is_negative());
    let side = if is_below { -1 } else { 1 };
    let under = roots.into_iter().map(|(base, k)| base.powf(k * (2 * side))).product::<Graph>()
        * radicand.pow(side as i32);
    let root = (under != 1.into()).then(|| under.powf(half * side));
    Some(others.into_iter().map(|(base, k)| base.powf(k)).chain(root).product::<Graph>() * fraction)
}
