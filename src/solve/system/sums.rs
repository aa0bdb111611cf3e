//! Sums of polynomials in one variable each, such as diagonal forms, over Q_p for a small p.
//!
//! Their zeros modulo p can be too many to list and all singular. But modulo a small power of p the values of the sum
//! are a sum of sets, which shows in time linear in the variables which residues take part in a zero.

use crate::algebra::Sparse;
use crate::arith::{Rational, WordModulus};
use crate::budget::Budget;

/// With fewer variables, the zeros modulo p are as quickly listed.
const FEWEST_VARIABLES: usize = 4;
/// That is too slow if the prime times the square of the degree is above this.
const LONG_LIST: u64 = 1 << 20;
const LARGEST_MODULUS: u64 = 1 << 13;
/// Additions modulo a small number that make one step.
const ADDITIONS: usize = 64;

pub enum Verdict {
    NoZero,
    /// At each zero, these variables have these first digits.
    Forced(Vec<(usize, u64)>),
    /// With these first digits for each variable, a zero is simple.
    Near(Vec<(usize, Vec<u64>)>),
}

/// What the values modulo powers of `p` show of the integral zeros of an integral polynomial. It takes on more once an
/// earlier attempt `has_sampled` the zeros in vain.
pub fn verdict<E: Clone>(
    f: &Sparse<E>,
    p: u64,
    rational: fn(&E) -> Option<&Rational>,
    has_sampled: bool,
    budget: &Budget,
) -> Option<Verdict> {
    (p <= LARGEST_MODULUS && f.degree() > 1).then_some(())?;
    let square = u64::from(f.degree()).pow(2);
    // For a larger p, a simple zero modulo p is found by chance if the terms are many.
    let fewest = if has_sampled && p * square > LONG_LIST {
        2
    } else {
        (p <= 4 * square).then_some(FEWEST_VARIABLES)?
    };
    f.terms().iter().all(|term| term.0.factors().count() <= 1).then_some(())?;
    let variables = Some(f.variables()).filter(|variables| variables.len() >= fewest)?;
    let top = LARGEST_MODULUS.ilog(p);
    let (ring, mut summands) = (WordModulus::new(p.pow(top)), vec![Vec::new(); variables.len()]);
    for (monomial, c) in f.terms() {
        let (i, k) = monomial.factors().next().unwrap_or((0, 0));
        summands[variables.partition_point(|&other| other < i)]
            .push((k, ring.value(ring.rational(rational(c)?)?)));
    }
    (1..=top).find_map(|digits| Sum::new(&summands, &variables, p, digits, budget)?.verdict())
}

/// The exponent and the coefficient of each term.
type Summand = Vec<(u32, u64)>;

struct Sum<'a> {
    summands: &'a [Summand],
    variables: &'a [usize],
    p: u64,
    digits: u32,
    /// Each summand's value at each residue.
    values: Vec<Vec<usize>>,
    /// For each summand, which numbers are sums of values of those before it, and of those after it.
    before: Vec<Vec<bool>>,
    after: Vec<Vec<bool>>,
}

fn evaluate(terms: impl Iterator<Item = (u32, u64)>, x: u64, modulus: u64) -> u64 {
    terms.map(|(k, c)| c * num_modular::ModularPow::powm(x, u64::from(k), &modulus)).sum::<u64>() % modulus
}

fn distinct(values: &[usize]) -> Vec<usize> {
    let mut is_new = vec![true; values.len()];
    values.iter().copied().filter(|&value| std::mem::take(&mut is_new[value])).collect()
}

impl<'a> Sum<'a> {
    fn new(
        summands: &'a [Summand],
        variables: &'a [usize],
        p: u64,
        digits: u32,
        budget: &Budget,
    ) -> Option<Self> {
        let modulus = p.pow(digits);
        let table = |terms: &Summand| {
            let values =
                Vec::from_iter((0..modulus).map(|x| evaluate(terms.iter().copied(), x, modulus) as usize));
            budget.charge(values.len() * (terms.len() + 3 * distinct(&values).len() / ADDITIONS))?;
            Some(values)
        };
        let values: Vec<_> = summands.iter().map(table).collect::<Option<_>>()?;
        let sums = |values: &mut dyn Iterator<Item = &Vec<usize>>| {
            let mut reached = Vec::from_iter((0..modulus).map(|sum| sum == 0));
            Vec::from_iter(values.map(|values| {
                let mut next = vec![false; reached.len()];
                for value in distinct(values) {
                    let (low, high) = next.split_at_mut(value);
                    high.iter_mut().chain(low).zip(&reached).for_each(|(sum, term)| *sum |= term);
                }
                std::mem::replace(&mut reached, next)
            }))
        };
        let (before, mut after) = (sums(&mut values.iter()), sums(&mut values.iter().rev()));
        after.reverse();
        Some(Self { summands, variables, p, digits, values, before, after })
    }

    fn minus(&self, a: usize, b: usize) -> usize {
        (a + self.values[0].len() - b) % self.values[0].len()
    }

    /// A sum of the summands before one, with which this value of it is part of a zero.
    fn completion(&self, i: usize, value: usize) -> Option<usize> {
        let rest = self.minus(0, value);
        (0..self.values[i].len()).find(|&sum| self.before[i][sum] && self.after[i][self.minus(rest, sum)])
    }

    fn verdict(&self) -> Option<Verdict> {
        let (mut forced, modulus) = (Vec::new(), self.p.pow(self.digits));
        for (i, values) in self.values.iter().enumerate() {
            let mut completions = vec![None; values.len()];
            distinct(values).into_iter().for_each(|value| completions[value] = self.completion(i, value));
            let possible =
                Vec::from_iter((0..modulus).filter(|&x| completions[values[x as usize]].is_some()));
            let Some(first) = possible.first().map(|x| x % self.p) else { return Some(Verdict::NoZero) };
            for &x in &possible {
                let slopes = self.summands[i].iter().filter(|term| term.0 > 0);
                let slope = evaluate(slopes.map(|&(k, c)| (k - 1, u64::from(k) * c)), x, modulus);
                // Hensel's lemma, for a slope whose order is less than half that of the value.
                if let Some(order) =
                    (0..self.digits.div_ceil(2)).find(|order| slope % self.p.pow(order + 1) != 0)
                {
                    return Some(self.near(i, x, order, completions[values[x as usize]]?));
                }
            }
            forced.extend(possible.iter().all(|x| x % self.p == first).then_some((self.variables[i], first)));
        }
        (!forced.is_empty()).then_some(Verdict::Forced(forced))
    }

    /// A zero in which one variable is `x`, less the digits that Newton's method may change.
    fn near(&self, lifted: usize, x: u64, order: u32, before: usize) -> Verdict {
        let after = self.minus(self.minus(0, before), self.values[lifted][x as usize]);
        let mut point = vec![(x, self.digits - order); self.values.len()];
        let mut choose = |places: &mut dyn Iterator<Item = usize>, others: &[Vec<bool>], mut sum: usize| {
            for i in places {
                let x = self.values[i].iter().position(|&value| others[i][self.minus(sum, value)]);
                let x = x.expect("the sum is reached");
                (point[i], sum) = ((x as u64, self.digits), self.minus(sum, self.values[i][x]));
            }
        };
        choose(&mut (0..lifted).rev(), &self.before, before);
        choose(&mut (lifted + 1..self.values.len()), &self.after, after);
        let digits = |(x, count): (u64, u32)| (0..count).map(|k| x / self.p.pow(k) % self.p).collect();
        Verdict::Near(self.variables.iter().copied().zip(point.into_iter().map(digits)).collect())
    }
}
