//! The small terms that formulas are put together from, with their values.

use std::f64::consts::{PI, TAU};

use super::form::{Base, Sum, Term, fixed, free};
use super::sample::{Column, Sample, median_size, product};
use crate::learn::least_squares::dot;
use crate::objective::Function::{Cos, Exp, Log, Sin, Tanh};
use crate::parallel;
use crate::sort::Arrange;

/// The most monomials, arguments of functions, and products with a function in them.
const MONOMIALS: usize = 2000;
const ARGUMENTS: usize = 220;
const PRODUCTS: usize = 3500;
/// The nats of a free number in a piece.
const PRICE: f64 = 7.0;

#[derive(Clone)]
pub struct Piece {
    pub term: Term,
    pub values: Column,
    pub length: f64,
}

pub struct Pool {
    /// The inputs that it is made of.
    pub inputs: Vec<usize>,
    /// What may be added: monomials, functions and their products.
    pub terms: Vec<Piece>,
    /// How many of those are monomials. They come first.
    pub monomials: usize,
    /// Sines and cosines of inputs and their differences, times longer monomials in the other inputs.
    pub waves: Vec<Piece>,
    /// What may be multiplied by, to any power. The values are the logarithms of sizes.
    pub factors: Vec<Piece>,
}

pub fn log_sizes(values: &[f64]) -> Column {
    values.iter().map(|x| x.abs().max(1e-300).ln()).collect()
}

fn shortest(terms: Vec<Term>, count: usize) -> Vec<Term> {
    let mut terms: Vec<_> = terms.into_iter().map(|term| (term.length(PRICE), term)).collect();
    terms.arrange_by(|a, b| a.0.total_cmp(&b.0));
    terms.into_iter().take(count).map(|term| term.1).collect()
}

/// The shortest monomials, from 1 onwards.
fn monomials(sample: &Sample, inputs: &[usize]) -> Vec<Term> {
    let mut all = vec![Term::one()];
    for &i in inputs {
        let powers = [1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0, 5.0, 6.0, 7.0, 8.0, 9.0];
        let longer = all.iter().flat_map(|term| powers.map(|k| term.clone() * Term::input(i, k)));
        let is_small = |term: &Term| {
            term.factors.iter().map(|factor| factor.1.value.abs()).sum::<f64>()
                <= if term.factors.len() == 1 { 9.0 } else { 6.0 }
        };
        all = shortest(all.iter().cloned().chain(longer.filter(is_small)).collect(), MONOMIALS);
    }
    let has_root = |term: &&Term| {
        (1..=2).contains(&term.factors.len()) && term.factors.iter().all(|factor| factor.1.value.abs() == 1.0)
    };
    let roots: Vec<_> = all.iter().filter(has_root).map(|term| term.clone().pow(fixed(0.5))).collect();
    let others =
        (0..sample.columns.len().min(64)).filter(|i| !inputs.contains(i)).map(|i| Term::input(i, 1.0));
    all.into_iter().chain(roots).chain(others).collect()
}

fn binomial(a: &Term, sign: f64, b: &Term) -> Sum {
    Sum(vec![a.clone(), b.clone() * fixed(sign)])
}

/// Sums and differences of two inputs, or of their squares.
fn pairs(inputs: &[usize], power: f64) -> impl Iterator<Item = Sum> {
    let pairs =
        inputs.iter().enumerate().flat_map(|(place, &i)| inputs[place + 1..].iter().map(move |&j| (i, j)));
    pairs.flat_map(move |(i, j)| {
        [-1.0, 1.0].map(|sign| binomial(&Term::input(i, power), sign, &Term::input(j, power)))
    })
}

/// Sines and cosines at the usual rates, and if `is_thorough` at every rate that the rows can show.
fn waves(sample: &Sample, argument: &Sum, is_thorough: bool) -> Vec<Term> {
    let values = sample.values(argument);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread = values.iter().map(|x| (x - mean).abs()).sum::<f64>() / values.len() as f64;
    let usual =
        [1.0, 2.0, 0.5, PI, TAU, 3.0].into_iter().take(if argument.length(PRICE) < 7.7 { 6 } else { 3 });
    let grid = (1..if is_thorough { 40 } else { 0 }).map(|step| free(0.3 * f64::from(step) / spread));
    let rates = usual.filter(|rate| rate * spread < 20.0).map(fixed).chain(grid);
    rates.flat_map(|rate| [Sin, Cos].map(|wave| (argument.clone() * rate).apply(wave))).collect()
}

/// Functions of small monomials, sums and differences.
fn functions(sample: &Sample, inputs: &[usize], monomials: &[Piece]) -> Vec<Term> {
    let (mut all, one) = (Vec::new(), Term::one());
    let is_own = |piece: &&Piece| inputs.iter().any(|&i| Sum(vec![piece.term.clone()]).reads(i));
    let is_low = |piece: &&Piece| piece.term.factors.iter().all(|factor| factor.1.value.abs() <= 4.0);
    let is_flat = |piece: &&Piece| {
        let powers = || piece.term.factors.iter().map(|factor| factor.1.value);
        powers().all(|k| k.abs() == 1.0) && powers().sum::<f64>().abs() <= 1.0
    };
    let small = monomials.iter().filter(is_own).filter(is_low);
    let later = small.clone().skip(ARGUMENTS).filter(is_flat).take(ARGUMENTS);
    for Piece { term: x, length, .. } in small.take(ARGUMENTS).chain(later) {
        let times = |k| x.clone() * fixed(k);
        all.extend(waves(sample, &Sum(vec![x.clone()]), *length <= 3.0));
        all.extend([x.clone().apply(Tanh), x.clone().apply(Exp), times(-1.0).apply(Exp)]);
        all.push(binomial(&x.clone().apply(Exp), -1.0, &one).pow(fixed(-1.0)));
        if x.factors[0].1.value > 0.0 && (x.factors.len() > 1 || *length <= 3.0) {
            all.push(x.clone().apply(Log));
        }
        if *length < 8.0 {
            let shifted = binomial(x, 1.0, &one);
            all.extend([
                shifted.clone().apply(Log),
                shifted.clone().pow(fixed(-1.0)),
                shifted.pow(fixed(0.5)),
            ]);
            all.extend([-1.0, 0.5].map(|k| binomial(&one, -1.0, x).pow(fixed(k))));
            all.push(binomial(&times(-1.0).apply(Exp), 1.0, &one).pow(fixed(-1.0)));
        }
    }
    for pair in pairs(inputs, 1.0) {
        all.extend(waves(sample, &pair, false));
        all.extend([2.0, -1.0].map(|k| pair.clone().pow(fixed(k))));
        for &i in
            inputs.iter().filter(|&&i| inputs.len() <= 6 && !pair.reads(i) && pair.0[1].scale.value < 0.0)
        {
            all.extend(waves(sample, &Sum(vec![pair.clone().pow(fixed(1.0)) * Term::input(i, 1.0)]), false));
        }
    }
    all.extend(pairs(inputs, 2.0).flat_map(|pair| [0.5, -1.0].map(|k| pair.clone().pow(fixed(k)))));
    if inputs.len() <= 2 {
        let small: Vec<_> = monomials
            .iter()
            .filter(|piece| {
                piece.length < 5.2 && piece.term.factors.iter().all(|factor| factor.1.value >= 1.0)
            })
            .collect();
        for (place, a) in small.iter().enumerate() {
            for (b, sign) in small[..place].iter().flat_map(|b| [(b, 1.0), (b, -1.0)]) {
                all.extend([Sin, Cos].map(|wave| binomial(&a.term, sign, &b.term).apply(wave)));
            }
        }
    }
    all
}

/// The nats by which a function is rarer in laws than its length says.
fn rarity(function: &Term) -> f64 {
    let (base, power) = &function.factors[0];
    match (base, base.inner().map_or(&[][..], |inner| &inner.0)) {
        (Base::Apply(..), [only]) if only.is_reciprocal() => 2.5,
        (Base::Apply(Tanh, _), _) => 1.5,
        (_, [a, b])
            if power.value >= 1.0 && a.length(PRICE) + b.length(PRICE) < 6.1 && b.scale.value < 0.0 =>
        {
            -2.5
        }
        _ => 0.0,
    }
}

/// The pieces for those terms that are defined on every row.
fn pieces(sample: &Sample, terms: Vec<Term>) -> Vec<Piece> {
    let piece = |term: &Term| Piece {
        values: sample.term(term, None),
        length: term.length(PRICE),
        term: term.clone(),
    };
    let is_bounded = |piece: &Piece| dot(&piece.values, &piece.values) < 1e200;
    let batches = Vec::from_iter(terms.chunks(256));
    parallel::map(&batches, |batch| Vec::from_iter(batch.iter().map(piece).filter(is_bounded)))
        .into_iter()
        .flatten()
        .collect()
}

/// The shortest products of a function with a monomial or another function.
fn products(monomials: &[Piece], functions: &[Piece]) -> Vec<Piece> {
    let mut pairs = Vec::new();
    for (place, a) in functions.iter().enumerate().take(200) {
        let others = monomials[1..].iter().filter(|b| b.length < 9.0).chain(&functions[..=place]);
        // A square is shorter than a product.
        pairs
            .extend(others.map(|b| (a.length + if std::ptr::eq(a, b) { 1.9 } else { b.length - 1.0 }, a, b)));
    }
    pairs.arrange_by(|a, b| a.0.total_cmp(&b.0));
    pairs.iter().take(PRODUCTS).map(|&(length, a, b)| a.times(b, length)).collect()
}

/// The plainest waves, each times the shortest monomials that do not have its angle.
fn modulated(monomials: &[Piece], functions: &[Piece]) -> Vec<Piece> {
    let is_plain =
        |piece: &&Piece| piece.length < 7.1 && matches!(piece.term.factors[0].0, Base::Apply(Sin | Cos, _));
    let waves = Vec::from_iter(functions.iter().filter(is_plain));
    let mut all = Vec::new();
    for wave in &waves {
        let angle = Sum(vec![wave.term.clone()]);
        let is_apart = |piece: &&Piece| {
            !piece.term.factors.iter().any(|factor| matches!(factor.0, Base::Input(i) if angle.reads(i)))
        };
        let count = PRODUCTS
            / if wave.length < 6.6 {
                waves.iter().filter(|wave| wave.length < 6.6).count()
            } else {
                2 * waves.len()
            };
        all.extend(
            monomials
                .iter()
                .filter(is_apart)
                .take(count)
                .map(|size| size.times(wave, size.length + wave.length - 3.0)),
        );
    }
    all
}

impl Piece {
    pub fn times(&self, other: &Self, length: f64) -> Self {
        Self {
            term: self.term.clone() * other.term.clone(),
            values: product(&self.values, &other.values),
            length,
        }
    }
}

impl Pool {
    pub fn new(sample: &Sample, inputs: Vec<usize>) -> Self {
        let mut terms = pieces(sample, monomials(sample, &inputs));
        let mut functions = pieces(sample, functions(sample, &inputs, &terms));
        functions.iter_mut().for_each(|piece| piece.length += rarity(&piece.term));
        functions.arrange_by(|a, b| a.length.total_cmp(&b.length));
        let mut sums = Vec::new();
        // Up to a monomial, `1 + x` is `1 + 1/x`.
        for piece in terms[1..].iter().filter(|piece| piece.term.factors[0].1.value > 0.0) {
            let typical = median_size(&piece.values);
            let even = Some(free(1.0 / typical)).filter(|_| !(0.5..2.0).contains(&typical));
            let scales = [fixed(1.0), fixed(-1.0)].into_iter().chain(even);
            sums.extend(
                scales.map(|scale| Sum(vec![Term::one(), piece.term.clone() * scale]).pow(fixed(1.0))),
            );
        }
        for piece in functions.iter().filter(|piece| piece.length < 12.0).take(300) {
            if matches!(piece.term.factors[0].0, Base::Apply(..)) {
                sums.extend(
                    [1.0, -1.0].map(|sign| binomial(&Term::one(), sign, &piece.term).pow(fixed(1.0))),
                );
            }
        }
        let is_plain = |piece: &&Piece| {
            !matches!(piece.term.factors[0].0, Base::Apply(Exp, _))
                && piece.term.factors[0].1.value.abs() == 1.0
        };
        let mut factors = pieces(sample, sums);
        factors.extend(functions.iter().filter(is_plain).cloned());
        parallel::map_owned(factors.chunks_mut(256).collect(), |batch| {
            batch.iter_mut().for_each(|piece| piece.values = log_sizes(&piece.values));
        });
        let (monomials, products) = (terms.len(), products(&terms, &functions));
        let waves = modulated(&terms, &functions);
        terms.extend(functions.into_iter().chain(products));
        Self { inputs, terms, monomials, waves, factors }
    }
}
