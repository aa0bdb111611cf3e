//! Formulas that are linear once the target is transformed: products through logarithms, and sums under a power.

use super::form::{Base, Sum, Term, fixed, free};
use super::pool::{Piece, Pool, log_sizes};
use super::sample::{Column, Sample, median_size, product};
use super::sparse::{Pursuit, Span};
use crate::budget::Budget;
use crate::learn::least_squares::{NormalEquations, centred};
use crate::objective::Function::Exp;
use crate::sort::Arrange;

/// The pieces that a step of a pursuit looks at, over its whole beam.
const PIECES_A_STEP: usize = 60_000;
/// The pieces among which every pair is tried.
const SHORTEST: usize = 300;

/// A kind of relation between the target and the pieces.
#[derive(Clone)]
pub enum Relation {
    /// `log y` is a sum of the logarithms of factors, and of monomials.
    Product,
    /// `log y` is a sum of monomials, beside the logarithms of inputs.
    Exponential,
    /// `(y/outside)^power` is a sum of terms.
    Sum { outside: Term, power: f64, among: Among },
    /// `y^power·Q = P`, for polynomials.
    Quotient { power: f64 },
}

#[derive(Clone, Copy)]
pub enum Among {
    Polynomials,
    Monomials,
    Terms,
    Waves,
    /// So few of the shortest terms that every pair is tried.
    Shortest,
}

/// The weighted least-squares coefficients.
fn coefficients(columns: &[&[f64]], target: &[f64], weights: &[f64]) -> Column {
    let columns: Vec<_> = columns.iter().map(|column| product(column, weights)).collect();
    NormalEquations::new(&columns, &product(target, weights)).solve()
}

/// The few sets of pieces that best explain a target beside the `given` columns, with the coefficients of both.
fn pursue<'p>(
    sample: &Sample,
    pieces: &[&'p Piece],
    is_thorough: bool,
    given: &[Column],
    target: &[f64],
    weights: &[f64],
    budget: &Budget,
) -> Vec<(Column, Vec<(&'p Piece, f64)>)> {
    let span = Span::new(product(target, weights), given.iter().map(|column| product(column, weights)));
    if !span.error().is_finite() {
        return Vec::new();
    }
    let width = if is_thorough {
        pieces.len()
    } else {
        (PIECES_A_STEP * 192 / sample.rows().max(192) / pieces.len().max(1)).clamp(2, 64)
    };
    let depth = (sample.rows() / 2).min(if given.len() > 1 { 6 } else { 14 });
    let pursuit = Pursuit { pieces, weights, effective_rows: sample.effective_rows };
    let mut sets = pursuit.sets(&span, width, depth, sample.floor * sample.rows() as f64, budget);
    let mut longer = sets.split_off(sets.len().min(4));
    longer.arrange_by(|a, b| a.0.total_cmp(&b.0));
    let solved = |(_, set): (f64, Vec<usize>)| {
        let chosen = || set.iter().map(|&place| pieces[place]);
        let columns: Vec<_> =
            given.iter().chain(chosen().map(|piece| &piece.values)).map(|c| &c[..]).collect();
        let mut own = coefficients(&columns, target, weights);
        let rest = own.split_off(given.len());
        (own, chosen().zip(rest).collect())
    };
    sets.into_iter().chain(longer.into_iter().take(1)).map(solved).collect()
}

/// The weights under which errors in `log |y|` are those of `y`.
fn log_weights(sample: &Sample) -> Column {
    product(sample.y, &sample.weights).iter().map(|w| w.abs()).collect()
}

/// Powers of the inputs times factors, or exponentials of monomials.
pub fn products(sample: &Sample, inputs: &[usize], pieces: &[&Piece], budget: &Budget) -> Vec<Sum> {
    let weights = log_weights(sample);
    let logs = inputs.iter().map(|&i| log_sizes(sample.columns[i]));
    let given: Vec<_> = [vec![1.0; sample.rows()]].into_iter().chain(logs).collect();
    let formula = |(powers, chosen): (Column, Vec<(&Piece, f64)>)| {
        let plain = inputs.iter().zip(&powers[1..]).map(|(&i, &k)| raised(sample, Term::input(i, 1.0), k));
        let is_monomial = |piece: &Piece| {
            piece.term.factors.iter().all(|factor| matches!(factor.0, Base::Input(_)))
                || piece.term.factors.len() > 1
        };
        let (rates, factors): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|(piece, _)| is_monomial(piece));
        let growth = combination(&rates).apply(Exp);
        let factors = factors.into_iter().map(|(piece, k)| raised(sample, piece.term.clone(), k));
        let term = plain.chain(factors).fold(growth, |a, b| a * b);
        let scale = coefficients(&[&sample.term(&term, None)], sample.y, &sample.weights)[0];
        Sum(vec![term * free(scale)]).normal()
    };
    pursue(sample, pieces, false, &given, &log_sizes(sample.y), &weights, budget)
        .into_iter()
        .map(formula)
        .collect()
}

/// The size of a factor to a power, which is rounded if the factor changes sign.
pub fn raised(sample: &Sample, mut factor: Term, power: f64) -> Term {
    let values = sample.term(&factor, None);
    match &mut factor.factors[..] {
        _ if values.iter().all(|x| *x >= 0.0) => {}
        [(Base::Group(sum), _)] if values.iter().all(|x| *x <= 0.0) => *sum = sum.clone() * fixed(-1.0),
        _ => return factor.pow(fixed(power.round())),
    }
    factor.pow(free(power))
}

/// Guesses at the monomial that divides the target: 1, the inputs whose mean exponents are whole, and those whose
/// exponents do not depend on any input either.
fn separable(sample: &Sample, inputs: &[usize]) -> Vec<Term> {
    let weights = log_weights(sample);
    let mut columns: Vec<_> = inputs.iter().map(|&i| centred(&log_sizes(sample.columns[i])).1).collect();
    let pairs: Vec<_> = (0..inputs.len()).flat_map(|i| (0..=i).map(move |j| [i, j])).collect();
    let curved: Vec<_> = pairs.iter().map(|&[i, j]| product(&columns[i], &columns[j])).collect();
    columns.extend([vec![1.0; sample.rows()]].into_iter().chain(curved));
    let columns: Vec<_> = columns.iter().map(|column| &column[..]).collect();
    let fit = |count: usize| coefficients(&columns[..count], &log_sizes(sample.y), &weights);
    let (flat, bent) = (fit(inputs.len() + 1), fit(columns.len()));
    let bend = |i: usize| {
        let own = pairs.iter().zip(&bent[inputs.len() + 1..]).filter(|(pair, _)| pair.contains(&i));
        own.map(|(_, c)| c * c).sum::<f64>().sqrt()
    };
    let most = (0..inputs.len()).map(bend).fold(0.0, f64::max);
    let monomial = |powers: &[f64], step: f64, limit: f64| {
        let near = |i: usize| (powers[i] / step).round() * step;
        let own = (0..inputs.len()).filter(|&i| (powers[i] - near(i)).abs() < 0.12 && bend(i) <= limit);
        own.fold(Term::one(), |term, i| term * Term::input(inputs[i], near(i)))
    };
    let mut guesses = vec![Term::one()];
    for guess in
        [monomial(&flat, 1.0, most), monomial(&bent, 0.5, 0.25 * most), monomial(&bent, 1.0, 0.06 * most)]
    {
        guesses.extend(Some(guess).filter(|guess| !guesses.contains(guess)));
    }
    guesses
}

impl Relation {
    /// Every kind, in rounds from the cheapest.
    pub fn rounds(sample: &Sample, inputs: &[usize]) -> [Vec<Self>; 2] {
        let outsides = separable(sample, inputs);
        let sums = |among, powers: &[f64]| {
            let each = |outside: Term| {
                powers.iter().map(move |&power| Self::Sum { outside: outside.clone(), power, among })
            };
            Vec::from_iter(outsides.iter().cloned().flat_map(each))
        };
        let every = [1.0, -1.0, 2.0, -2.0];
        [
            [
                vec![Self::Product, Self::Exponential],
                sums(Among::Terms, &[1.0]),
                sums(Among::Shortest, if inputs.len() <= 2 { &[1.0] } else { &[] }),
                sums(Among::Polynomials, &every),
            ]
            .concat(),
            [
                sums(Among::Terms, &every[1..]),
                sums(Among::Monomials, &every),
                sums(Among::Waves, &every[..3]),
                [1.0, 2.0].map(|power| Self::Quotient { power }).into(),
            ]
            .concat(),
        ]
    }

    /// Rough formulas of this kind.
    pub fn formulas(&self, sample: &Sample, pool: &Pool, budget: &Budget) -> Vec<Sum> {
        let (monomials, others) = pool.terms.split_at(pool.monomials);
        match self {
            Self::Exponential => products(sample, &pool.inputs, &Vec::from_iter(&monomials[1..]), budget),
            Self::Product => {
                let mixed = others.iter().filter(|piece| piece.term.factors.len() > 1 && piece.length < 10.0);
                let pieces: Vec<_> = pool.factors.iter().chain(&monomials[1..]).chain(mixed).collect();
                products(sample, &pool.inputs, &pieces, budget)
            }
            Self::Sum { outside, power, among } => sums(sample, outside, *power, *among, pool, budget),
            Self::Quotient { power } => quotients(sample, *power, pool, budget),
        }
    }
}

impl Among {
    fn pieces(self, pool: &Pool) -> Vec<&Piece> {
        let monomials = pool.terms[..pool.monomials].iter();
        let is_polynomial = |piece: &&Piece| piece.term.factors.iter().all(|factor| factor.1.value >= 1.0);
        match self {
            Self::Polynomials => monomials.filter(is_polynomial).collect(),
            Self::Monomials => monomials.collect(),
            Self::Waves => monomials.chain(&pool.waves).collect(),
            Self::Terms => pool.terms.iter().collect(),
            Self::Shortest => {
                let mut all = Vec::from_iter(pool.terms.iter().filter(|piece| {
                    piece.term.factors.len() == 1 && Sum(vec![piece.term.clone()]).unknowns().is_empty()
                }));
                all.arrange_by(|a, b| a.length.total_cmp(&b.length));
                all.into_iter().take(SHORTEST).collect()
            }
        }
    }
}

/// The sum of pieces with these coefficients, which are free.
fn combination(chosen: &[(&Piece, f64)]) -> Sum {
    Sum(chosen.iter().map(|(piece, c)| piece.term.clone() * free(*c)).collect())
}

/// Formulas in which `(y/outside)^power` is a sum.
fn sums(sample: &Sample, outside: &Term, power: f64, among: Among, pool: &Pool, budget: &Budget) -> Vec<Sum> {
    let Some((target, weights, sign)) = transformed(sample, outside, power) else { return Vec::new() };
    let formula = |(constant, chosen): (Column, Vec<_>)| {
        let mut inner = combination(&chosen);
        inner.0.push(free(constant[0]).into());
        Sum(vec![outside.clone() * fixed(sign) * inner.pow(fixed(1.0 / power))]).normal()
    };
    let (is_thorough, ones) = (matches!(among, Among::Shortest), [vec![1.0; sample.rows()]]);
    let found = pursue(sample, &among.pieces(pool), is_thorough, &ones, &target, &weights, budget);
    found.into_iter().map(formula).collect()
}

/// Formulas in which `y^power` is a quotient of polynomials.
fn quotients(sample: &Sample, power: f64, pool: &Pool, budget: &Budget) -> Vec<Sum> {
    let Some((target, weights, sign)) = transformed(sample, &Term::one(), power) else { return Vec::new() };
    let mut above = Among::Polynomials.pieces(pool);
    above.retain(|piece| piece.length < 8.0);
    // The pieces of the denominator are told apart by their sign.
    let times_target = |piece: &&Piece| Piece {
        term: piece.term.clone() * fixed(-1.0),
        values: product(&piece.values, &target),
        length: piece.length,
    };
    let below: Vec<_> = above[1..].iter().map(times_target).collect();
    let formula = |(constant, chosen): (Column, Vec<(&Piece, f64)>)| {
        let (p, q): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|(piece, _)| piece.term.scale.value > 0.0);
        let (mut p, mut q) = (combination(&p), combination(&q));
        p.0.push(free(constant[0]).into());
        q.0.insert(0, Term::one());
        Sum(vec![p.pow(fixed(1.0 / power)) * q.pow(fixed(-1.0 / power)) * fixed(sign)]).normal()
    };
    let (pieces, ones) = (Vec::from_iter(above.into_iter().chain(&below)), [vec![1.0; sample.rows()]]);
    pursue(sample, &pieces, false, &ones, &target, &weights, budget).into_iter().map(formula).collect()
}

/// `(±y/outside)^power`, the weights under which its errors are those of `y`, and the sign.
fn transformed(sample: &Sample, outside: &Term, power: f64) -> Option<(Column, Column, f64)> {
    let outside = sample.term(outside, None);
    let inside: Column = sample.y.iter().zip(&outside).map(|(y, outside)| y / outside).collect();
    let negatives = inside.iter().filter(|x| **x < 0.0).count() as f64 / inside.len() as f64;
    let is_even = power.abs() == 2.0;
    (!is_even || !(0.1..0.9).contains(&negatives)).then_some(())?;
    let least = if power > 1.0 { 0.05 * median_size(&inside) } else { 0.0 };
    let rate = |(x, outside): (&f64, &f64)| (outside / power * x.abs().max(least).powf(1.0 - power)).abs();
    let rates: Column = inside.iter().zip(&outside).map(rate).collect();
    let sign = if is_even && negatives > 0.5 { -1.0 } else { 1.0 };
    Some((inside.iter().map(|x| x.powi(power as i32)).collect(), product(&rates, &sample.weights), sign))
}
