//! Polynomial congruences: found modulo each likely prime, lifted to its highest power, and joined.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use rand::seq::{IndexedRandom, SliceRandom};

use super::evidence::{Evidence, Law, exception_bits, length};
use super::lift::{Lifted, Powers, balanced};
use super::pool::{Pool, pools};
use super::relation;
use crate::algebra::Sparse;
use crate::algebra::matrix::Echelon;
use crate::arith::{
    BigModulus, BitTest, EstimatedLog2, Gcd, Natural, Random, Rational, Rationals, Ring, UnsignedAbs,
    WordModulus, factor,
};
use crate::budget::Budget;
use crate::field::LocalField;
use crate::learn::Graph;
use crate::sort::Arrange;

/// Primes below this are always tried, since they often divide the determinant of an exact fit, which hides them.
const SMALL: u64 = 128;
const MOST_TERMS: usize = 72;
/// The most terms that are fitted exactly in search of a large prime.
const MOST_EXACT_TERMS: usize = 36;
const MOST_MODULUS_BITS: f64 = 4096.0;
/// The work of failing to factor a number.
const FACTORING: usize = 100_000_000;
/// The steps after which a modulus is left unfactored.
const FACTORING_STEPS: usize = 1 << 25;
/// The work of a product of big numbers, and of short fractions.
const BIG: f64 = 20.0;
const FRACTION: f64 = 100.0;

/// The best congruence so far modulo a power of one prime.
struct Local {
    polynomial: Sparse<Rational>,
    modulus: Natural,
    explained: f64,
}

/// Adds to `laws`, and breaks if they leave nothing of the target to explain.
pub fn find(evidence: &Evidence, rng: &mut Random, work: &Budget, laws: &mut Vec<Law>) -> ControlFlow<()> {
    let given = evidence.field.map(|field| field.prime().get().clone());
    let small = || num_prime::nt_funcs::primes(SMALL).into_iter().map(Natural::from).collect();
    let mut primes: BTreeSet<_> = given.clone().map_or_else(small, |p| [p].into());
    let (mut locals, mut flow) = (BTreeMap::<Natural, Local>::new(), ControlFlow::Continue(()));
    let targets = (0..evidence.fitted.len()).map(|i| &evidence.row(i)[evidence.inputs()]);
    let whole = targets.clone().all(Rational::is_integer);
    let spread = targets.clone().max().zip(targets.min()).filter(|_| whole).map(|(most, least)| most - least);
    for pool in pools(evidence.inputs(), MOST_TERMS.min(evidence.fitted.len() / 2 + 1), false) {
        if !work.has_time() {
            break;
        }
        if given.is_none() && pool.terms.len() <= MOST_EXACT_TERMS {
            add_likely_primes(&mut primes, &pool, evidence, rng, work);
        }
        for p in &primes {
            let known = locals.get(p);
            let Some((polynomial, modulus)) = fit(p, known, &pool, evidence, rng, work) else { continue };
            let formula = Graph::of_polynomial(&polynomial);
            let law = evidence.confirm(formula.clone(), &modulus);
            let Some(law) = law.filter(|law| known.is_none_or(|known| law.explained > known.explained))
            else {
                continue;
            };
            locals.insert(p.clone(), Local { polynomial, modulus, explained: law.explained });
            let wider = given.is_none().then(|| widen(&law, evidence)).flatten();
            laws.push(wider.unwrap_or(law));
        }
        let modulus: Natural = locals.values().map(|local| &local.modulus).product();
        if !locals.is_empty()
            && spread.as_ref().is_some_and(|spread| Rational::integer(modulus.into()) > *spread)
        {
            flow = ControlFlow::Break(());
            break;
        }
    }
    if locals.len() > 1 {
        laws.extend(join(locals.values(), evidence));
    }
    flow
}

/// Fits the pool exactly to a few rows. A modulus divides the residuals of the other rows, and so their gcd.
fn add_likely_primes(
    primes: &mut BTreeSet<Natural>,
    pool: &Pool,
    evidence: &Evidence,
    rng: &mut Random,
    work: &Budget,
) {
    let width = pool.terms.len() - 1;
    let values = |&i: &usize| pool.values(&Rationals, |j| Some(evidence.row(i)[j].clone()));
    let mut order: Vec<_> = (0..evidence.fitted.len()).collect();
    let words = values(&0).map_or(0.0, |row| row.iter().map(length).sum::<f64>() / 64.0);
    let cost = FRACTION * (width * width * (width / 3 + 6) + 20 * width) as f64 * (1.0 + words / 8.0);
    for _ in 0..evidence.trials(width, cost).max(2) {
        if !work.has_time() || cost > work.steps_left() as f64 {
            return;
        }
        work.charge(cost as usize);
        order.shuffle(rng);
        let (mut echelon, budget) = (Echelon::new(&Rationals, width), evidence.budget);
        let mut rows = order.iter().take_while(|_| budget.has_time()).filter_map(values);
        rows.by_ref().take(2 * width).filter(|row| echelon.insert(row.clone())).take(width).for_each(drop);
        let residual = |mut row: Vec<Rational>| {
            echelon.reduce(&mut row);
            (!row[width].is_zero()).then(|| row[width].numerator().unsigned_abs())
        };
        let residuals: Vec<_> = rows.take(12).filter_map(residual).collect();
        // Threes, so that a wrong row spoils only some, and a common factor is rarely chance.
        for three in residuals.windows(3).take_while(|_| budget.has_time()) {
            let mut common = (&three[0]).gcd(&three[1]).gcd(&three[2]);
            for p in primes.iter() {
                common.remove(p);
            }
            if !common.is_one() && common.bit_len() as f64 <= MOST_MODULUS_BITS && work.has_time() {
                let (found, resisting) = factor(common, &budget.allowing(FACTORING_STEPS));
                work.charge(resisting.len() * FACTORING);
                primes.extend(found.into_iter().chain(resisting));
            }
        }
    }
}

/// The sparsest polynomial in the pool with the highest power of `p` as its modulus, if that beats the known one.
fn fit(
    p: &Natural,
    known: Option<&Local>,
    pool: &Pool,
    evidence: &Evidence,
    rng: &mut Random,
    work: &Budget,
) -> Option<(Sparse<Rational>, Natural)> {
    work.check()?;
    let agreeing = if let Ok(word) = u32::try_from(p) {
        let field = WordModulus::new(word.into());
        relation::find((&field, word.into()), |x| field.rational(x), pool, evidence, rng, work)?.rows
    } else {
        let field = BigModulus::new(p.clone());
        relation::find((&field, f64::INFINITY), |x| field.rational(x), pool, evidence, rng, work)?.rows
    };
    // A modulus far above every target would explain nothing more.
    let bits = agreeing.iter().map(|&i| length(&evidence.row(i)[pool.target])).fold(1.0, f64::max);
    let digit_bits = f64::from(p.log2_est());
    let powers = Powers::new(p, ((bits + 8.0).min(MOST_MODULUS_BITS) / digit_bits).ceil() as usize);
    let values = |&i: &usize| pool.values(&powers.ring, |j| powers.ring.rational(&evidence.row(i)[j]));
    let rows: Vec<_> =
        agreeing.iter().take_while(|_| evidence.budget.has_time()).filter_map(values).collect();
    let columns: Vec<_> = (0..pool.terms.len() - 1).collect();
    let mut rows: Vec<_> = rows.iter().collect();
    if evidence.outliers > 0.0 {
        rows = consensus(&powers, rows, &columns, evidence, rng, work);
    }
    let cost = BIG * (rows.len() * pool.terms.len() * (pool.terms.len() + 8)) as f64;
    work.charge(cost as usize);
    let lifted = powers.lift(&rows, &columns, evidence.budget)?;
    let modulus = p.pow(lifted.digits);
    if modulus <= *known.map_or(&Natural::ONE, |known| &known.modulus) {
        return None;
    }
    work.charge(cost as usize * columns.len() / 4);
    let Lifted { coefficients, .. } = powers.sparsest(&rows, lifted, evidence.budget);
    let terms = pool.terms.iter().cloned().zip(coefficients.into_iter().map(Rational::integer));
    Some((Sparse::new(&Rationals, terms), modulus))
}

/// Sheds the wrong rows that agree modulo the prime by chance, by lifting on small random sets of rows.
fn consensus<'a>(
    powers: &Powers,
    rows: Vec<&'a Vec<Natural>>,
    columns: &[usize],
    evidence: &Evidence,
    rng: &mut Random,
    work: &Budget,
) -> Vec<&'a Vec<Natural>> {
    let (count, size, digit_bits) =
        (evidence.fitted.len(), columns.len() + 3, f64::from(powers.base.log2_est()));
    let cost = 2.0 * BIG * (size * (size * size + rows.len())) as f64;
    let expected = evidence.outliers * count as f64;
    let least = (count as f64 - expected - 2.0 * expected.sqrt()).max(1.0) as usize;
    let gain = |kept: usize, digits: usize| {
        kept as f64 * digits as f64 * digit_bits - exception_bits(count, count - kept)
    };
    let mut best = (gain(rows.len(), 1), rows.clone());
    for _ in 0..evidence.trials(size, cost).min(100) {
        work.charge(cost as usize);
        let sample: Vec<_> = rows.sample(rng, size).copied().collect();
        let Some(lifted) = powers.lift(&sample, columns, work) else { break };
        let mut ranked: Vec<_> = rows.iter().map(|&row| (powers.agreement(&lifted, row), row)).collect();
        ranked.arrange_by_key(|row| std::cmp::Reverse(row.0));
        for kept in least..=ranked.len() {
            if gain(kept, ranked[kept - 1].0) > best.0 {
                best = (gain(kept, ranked[kept - 1].0), ranked[..kept].iter().map(|row| row.1).collect());
            }
        }
    }
    best.1
}

/// The same formula with the greatest modulus that the fitted rows allow.
fn widen(law: &Law, evidence: &Evidence) -> Option<Law> {
    let rows =
        (0..evidence.fitted.len()).filter(|&i| law.exceptions.binary_search(&evidence.fitted[i]).is_err());
    let misses = rows.filter_map(|i| evidence.residual(&law.formula, evidence.row(i)));
    let sizes = misses.filter(|miss| !miss.is_zero()).map(|miss| miss.numerator().unsigned_abs());
    let wider = evidence.confirm(law.formula.clone(), &sizes.reduce(|a, b| a.gcd(b))?)?;
    (wider.explained > law.explained).then_some(wider)
}

/// One congruence for all the primes, by the Chinese remainder theorem.
fn join<'a>(locals: impl Iterator<Item = &'a Local> + Clone, evidence: &Evidence) -> Option<Law> {
    let ring = BigModulus::new(locals.clone().map(|local| &local.modulus).product());
    let mut sum = Sparse::constant(&ring, Natural::ZERO);
    for Local { polynomial, modulus, .. } in locals {
        let others = ring.get() / modulus;
        let unit = BigModulus::new(modulus.clone()).inverse(&(&others % modulus))? * others;
        sum = sum.add(&ring, &polynomial.map(&ring, |c| ring.mul(&ring.big(c.numerator()), &unit)));
    }
    let polynomial = sum.map(&Rationals, |c| Rational::integer(balanced(c.clone(), ring.get())));
    evidence.confirm(Graph::of_polynomial(&polynomial), ring.get())
}

/// The laws, those that explain much and cost little first, without those that follow from a better one.
pub fn ranked(mut laws: Vec<Law>) -> Vec<Law> {
    // The plain ratio would put a constant modulo 2 before the full law that implies it.
    let merit = |law: &Law| law.explained.powi(2) / law.cost;
    laws.arrange_by(|a, b| merit(b).total_cmp(&merit(a)));
    let mut kept: Vec<Law> = Vec::new();
    for law in laws {
        if kept.iter().all(|better| (&better.modulus % &law.modulus).bits() > 0) {
            kept.push(law);
        }
    }
    kept
}
