//! The changes to a formula that its residuals call for.
//!
//! A piece that enters a sum, or multiplies a term, moves the formula by the piece times a slope. So one pass over the
//! pool finds the best pieces for a place, with no fit for any of them.

use super::form::{Base, Sum, Term, fixed, free};
use super::pool::{Piece, Pool};
use super::relations::raised;
use super::sample::{Sample, median_size, product};
use super::sparse::{Pursuit, Span};
use crate::budget::Budget;
use crate::objective::Function::{Cos, Exp, Log, Sin, Tanh};
use crate::sort::Arrange;

/// The pieces that are kept for each place, and the changes that are kept beside the best for each place.
const OFFERS: usize = 4;
const CHANGES: usize = 16;

/// The formula without a term or a factor, or with one function for another.
pub fn reductions(formula: &Sum, sample: &Sample) -> Vec<Sum> {
    let mut all = Vec::new();
    for (site, sum) in formula.sums().into_iter().enumerate() {
        for (i, term) in sum.0.iter().enumerate() {
            if sum.0.len() > 1 {
                all.push(formula.edited(site, |sum| drop(sum.0.remove(i))));
            }
            for (j, (base, power)) in term.factors.iter().enumerate() {
                let values = sample.term(&base.clone().pow(*power), None);
                let typical = median_size(&values).copysign(values.iter().sum());
                all.push(formula.edited(site, |sum| {
                    sum.0[i].factors.remove(j);
                    sum.0[i].scale.value *= typical;
                }));
                if let Base::Apply(own, inner) = base {
                    let others = [Sin, Cos, Tanh, Exp, Log].into_iter().filter(|other| other != own);
                    let bases = others
                        .map(|other| Base::Apply(other, inner.clone()))
                        .chain([Base::Group(inner.clone())]);
                    all.extend(bases.map(|base| formula.edited(site, |sum| sum.0[i].factors[j].0 = base)));
                }
            }
        }
    }
    all.into_iter().map(|sum| sum.normal().loosened(false)).collect()
}

/// The formula with one more term or factor. Its numbers are free, and not yet fitted.
pub fn extensions(formula: &Sum, sample: &Sample, pool: &Pool, budget: &Budget) -> Vec<Sum> {
    let (terms, factors) = (Vec::from_iter(&pool.terms), Vec::from_iter(&pool.factors));
    let short: Vec<_> = pool
        .terms
        .iter()
        .enumerate()
        .filter(|(i, piece)| *i < pool.monomials || piece.length < 10.0)
        .map(|piece| piece.1)
        .collect();
    let span = |sum: &Sum| {
        let (residuals, slopes) = sample.linearise(sum);
        Span::new(residuals, slopes)
    };
    let mut changes = Vec::new();
    let mut offer =
        |pieces: &[&Piece], weights: &[f64], span: &Span, change: &dyn Fn(Term, f64) -> Vec<Sum>| {
            let offers =
                Pursuit { pieces, weights, effective_rows: sample.effective_rows }.offers(span, OFFERS);
            for (rank, offer) in offers.into_iter().enumerate() {
                changes.push((rank, offer.cost, change(pieces[offer.place].term.clone(), offer.weight)));
            }
        };
    let open = |term: &Term| {
        let inputs = pool.inputs.iter().filter(|&&i| sample.is_positive[i]);
        inputs.fold(term.clone(), |term, &i| term * Base::Input(i).pow(free(0.0)))
    };
    let loose = formula.clone().loosened(false);
    let whole = Sum(vec![formula.clone().pow(fixed(1.0))]).loosened(false);
    let places =
        (0..loose.sums().len()).map(|site| (&loose, site)).chain((loose.0.len() > 1).then_some((&whole, 0)));
    for (formula, site) in places.take_while(|_| budget.has_time()) {
        let plus = |term: Term| formula.edited(site, |sum| sum.0.push(term));
        let (slope, own) = (slope(formula, site, sample), span(formula));
        offer(&terms, &slope, &own, &|piece, _| {
            [open(&piece), piece].map(|piece| plus(piece * free(0.0))).into()
        });
        for (i, term) in
            formula.sums()[site].0.iter().enumerate().filter(|(_, term)| !term.factors.is_empty())
        {
            let slope = product(&slope, &sample.term(term, None));
            offer(&short, &slope, &own, &|piece, _| vec![plus(term.clone() * piece * free(0.0))]);
            // A new factor takes over from the powers of inputs that stood in for it.
            let opened = open(term);
            let times = |factor: Term| formula.edited(site, |sum| sum.0[i] = opened.clone() * factor);
            let opened = span(&times(Term::one()));
            offer(&factors, &slope, &opened, &|piece, power| vec![times(raised(sample, piece, power))]);
            offer(&short[1..], &slope, &opened, &|piece, _| {
                let small = piece.clone() * free(0.0);
                let powers = [1.0, -1.0, -0.5].map(|k| Sum(vec![Term::one(), small.clone()]).pow(fixed(k)));
                powers.into_iter().chain([small.apply(Exp), piece]).map(times).collect()
            });
        }
    }
    changes.arrange_by(|a, b| a.1.total_cmp(&b.1));
    let kept = changes
        .into_iter()
        .enumerate()
        .filter(|(place, change)| *place < CHANGES || change.0 == 0 && *place < 4 * CHANGES);
    kept.flat_map(|(_, change)| change.2).collect()
}

/// The weighted slope of a formula by one of its sums.
fn slope(formula: &Sum, site: usize, sample: &Sample) -> Vec<f64> {
    let mut still = formula.clone();
    still.unknowns().into_iter().for_each(|number| number.0.is_free = false);
    sample.linearise(&still.edited(site, |sum| sum.0.push(free(0.0).into()))).1.remove(0)
}
