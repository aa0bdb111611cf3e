//! Identities with too many monomials to eliminate, but few sub-expressions.
//!
//! `((ab + 3)² + c)³ - 7d` has degree 12 in four inputs, yet it is a sextic in the two *atoms* `ab` and `c`, plus a
//! low term. So one elimination tests every way of nesting a set of atoms, with any inner constants. Sets are tried
//! from the simplest up.

use std::collections::HashMap;

use rayon::prelude::*;

use super::evidence::{Evidence, Law};
use super::fold::{fold, power};
use super::pool::{Pool, monomials};
use crate::algebra::matrix::Echelon;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Natural, Rational, Rationals, Ring, WordModulus};
use crate::learn::Graph;
use crate::learn::discover::equations::{self, SPARE};
use crate::learn::robust::ShortField;
use crate::sort::Arrange;

/// The sets of atoms that are tried, which bounds the work.
const SETS: usize = 24_000;

/// The monomials in a set's atoms: for every set, and for a second try at the first sets.
const WIDTHS: [usize; 2] = [56, 120];
const FIRST_SETS: usize = 1000;

/// Sets are screened modulo a prime so small that many rows fit in a vector register.
const SCREEN: u8 = 251;

/// The highest degree in the atoms.
const DEGREE: usize = 24;

/// The monomials in the inputs: of low terms, of atoms, and of atoms that are sums.
const LOW_TERMS: usize = 28;
const PRODUCTS: usize = 400;
const SUMMANDS: usize = 44;

/// A product of inputs, or a sum of two.
struct Atom {
    polynomial: Sparse<Rational>,
    cost: u32,
    values: Vec<u16>,
}

/// Tests whether the target is a polynomial in a set of atoms, plus low terms.
struct Nesting<'a> {
    evidence: &'a Evidence<'a>,
    field: ShortField,
    /// The inputs and target of each fitted row, in the screen's field.
    rows: Vec<Vec<u16>>,
    low: Vec<Atom>,
}

/// What is shared by the sets of one width.
struct Screen {
    /// The monomials in one, two and three atoms.
    pools: [Vec<Monomial>; 3],
    /// The span of the low terms.
    span: Echelon<ShortField>,
    target: Vec<u16>,
}

pub fn find(evidence: &Evidence) -> Option<Law> {
    let inputs = evidence.inputs();
    if inputs < 2 || !evidence.budget.has_time() || breaks_congruences(evidence) {
        return None;
    }
    let rows = residues(evidence, SCREEN).collect();
    let mut nesting = Nesting { evidence, field: ShortField::new(SCREEN), rows, low: Vec::new() };
    let low = monomials(inputs, 2, LOW_TERMS.max(inputs + 1).min(nesting.rows.len() / 4).max(1));
    nesting.low = low.iter().map(|monomial| nesting.atom(&[(monomial, 1)])).collect();
    let [narrow, wide] = [nesting.screen(WIDTHS[0])?, nesting.screen(WIDTHS[1])?];
    let atoms = nesting.atoms();
    let mut sets = Vec::new();
    for (cost, size) in (1..=12).flat_map(|cost| (1..=3).map(move |size| (cost, size))) {
        gather(&atoms, cost - u32::from(size == 3), size, &mut Vec::new(), &mut sets);
    }
    let (first, rest) = sets.split_at(sets.len().min(FIRST_SETS));
    let (next, rest) = rest.split_at(rest.len().min(FIRST_SETS));
    let rounds = [(&narrow, first), (&narrow, next), (&wide, first), (&narrow, rest)];
    let trials = rounds.into_iter().flat_map(|(screen, sets)| sets.iter().map(move |set| (screen, set)));
    let trials: Vec<_> = trials.collect();
    let attempt = |&(screen, set): &(&Screen, &Vec<&Atom>)| {
        if !evidence.budget.has_time() {
            return Some(None);
        }
        nesting.passes(screen, set).then(|| nesting.law(set, &screen.pools[set.len() - 1]))?.map(Some)
    };
    trials.par_iter().by_exponential_blocks().find_map_first(attempt)?
}

/// The fitted rows that have a value modulo `p`.
fn residues(evidence: &Evidence, p: u8) -> impl Iterator<Item = Vec<u16>> {
    let ring = WordModulus::new(p.into());
    (0..evidence.fitted.len()).filter_map(move |i| {
        evidence.row(i).iter().map(|x| Some(ring.value(ring.rational(x)?) as u16)).collect()
    })
}

/// Whether rows with congruent inputs have incongruent targets modulo three small primes, the last that can tell
/// among them. A polynomial allows that only for the primes in its denominators, so most tables end here.
fn breaks_congruences(evidence: &Evidence) -> bool {
    let verdict = |p: u8| {
        let mut seen = HashMap::new();
        let agreements = residues(evidence, p).filter_map(|mut row| {
            let y = row.pop();
            seen.insert(row, y).map(|earlier| earlier == y)
        });
        let agreements: Vec<bool> = agreements.collect();
        if agreements.contains(&false) { Some(true) } else { (agreements.len() >= 4).then_some(false) }
    };
    let broken: Vec<bool> = [2, 3, 5, 7, 11, 13].into_iter().filter_map(verdict).collect();
    broken.last() == Some(&true) && broken.iter().filter(|&&is_broken| is_broken).count() >= 3
}

/// Adds each way to complete `set` with `size` atoms of this total cost. The atoms are in order of cost.
fn gather<'a>(
    atoms: &'a [Atom],
    cost: u32,
    size: u32,
    set: &mut Vec<&'a Atom>,
    sets: &mut Vec<Vec<&'a Atom>>,
) {
    if size == 0 {
        return sets.push(set.clone());
    }
    let first = if size == 1 { atoms.partition_point(|atom| atom.cost < cost) } else { 0 };
    for (place, atom) in atoms.iter().enumerate().skip(first).take_while(|(_, atom)| atom.cost * size <= cost)
    {
        if sets.len() == SETS {
            return;
        }
        // A sum adds nothing to one of its own terms that the other term would not.
        let is_term = |other: &&Atom| match other.polynomial.terms() {
            [(monomial, _)] => atom.polynomial.terms().iter().any(|(term, _)| term == monomial),
            _ => false,
        };
        if !set.iter().any(is_term) {
            set.push(atom);
            gather(&atoms[place + 1..], cost - atom.cost, size - 1, set, sets);
            set.pop();
        }
    }
}

impl Nesting<'_> {
    fn atom(&self, terms: &[(&Monomial, i64)]) -> Atom {
        let polynomial = Sparse::new(&Rationals, terms.iter().map(|&(m, c)| (m.clone(), c.into())));
        let reduced =
            Sparse::new(&self.field, terms.iter().map(|&(m, c)| (m.clone(), self.field.integer(c))));
        let cost = terms.iter().map(|(m, c)| m.degree() + c.unsigned_abs().next_power_of_two().ilog2()).sum();
        let values = self.rows.iter().map(|row| reduced.evaluate(&self.field, row)).collect();
        Atom { polynomial, cost, values }
    }

    /// In order of cost.
    fn atoms(&self) -> Vec<Atom> {
        let (inputs, budget) = (self.evidence.inputs(), self.evidence.budget);
        let products = &monomials(inputs, 3, PRODUCTS.max(inputs + 1))[1..];
        let mut atoms: Vec<Atom> = products.iter().map(|monomial| self.atom(&[(monomial, 1)])).collect();
        let summands: Vec<_> =
            products.iter().filter(|monomial| monomial.degree() <= 2).take(SUMMANDS).collect();
        for (place, &x) in summands.iter().enumerate().take_while(|_| budget.has_time()) {
            for &y in &summands[..place] {
                let weights = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1)].into_iter();
                let signed = weights.flat_map(|(v, w)| [(v, w), (v, -w)]);
                atoms.extend(signed.map(|(v, w)| self.atom(&[(x.max(y), v), (x.min(y), w)])));
            }
        }
        atoms.arrange_by_key(|atom| atom.cost);
        atoms
    }

    /// The screen for at most `width` monomials, if there are rows to spare.
    fn screen(&self, width: usize) -> Option<Screen> {
        let length = self.rows.len().min((width + self.low.len() + SPARE).next_multiple_of(16));
        let width = width.min(length.checked_sub(self.low.len() + SPARE)?);
        let mut span = Echelon::new(&self.field, length);
        for term in &self.low {
            span.insert(term.values[..length].to_vec());
        }
        let target = self.rows[..length].iter().map(|row| row[self.evidence.inputs()]).collect();
        Some(Screen { pools: [1, 2, 3].map(|atoms| monomials(atoms, DEGREE, width)), span, target })
    }

    /// Whether the target is in the span of the low terms and the monomials in a set, modulo the small prime.
    fn passes(&self, screen: &Screen, set: &[&Atom]) -> bool {
        let (field, pool, mut span) = (&self.field, &screen.pools[set.len() - 1], screen.span.clone());
        let times = |a: &[u16], b: &[u16]| a.iter().zip(b).map(|(a, b)| field.mul(a, b)).collect::<Vec<_>>();
        let (ones, degree) = (vec![1; screen.target.len()], pool.last().map_or(0, Monomial::degree));
        let powers = |atom: &&Atom| {
            let powers = std::iter::successors(Some(ones.clone()), |power| Some(times(power, &atom.values)));
            powers.take(degree as usize + 1).collect()
        };
        let powers: Vec<Vec<Vec<u16>>> = set.iter().map(powers).collect();
        for monomial in pool {
            span.insert(monomial.factors().fold(ones.clone(), |x, (i, k)| times(&x, &powers[i][k as usize])));
        }
        !span.insert(screen.target.clone())
    }

    /// The law that the target is a combination of the low terms and these monomials in a set.
    fn law(&self, set: &[&Atom], pool: &[Monomial]) -> Option<Law> {
        let evidence = self.evidence;
        let high = Pool { terms: pool.to_vec(), target: set.len() };
        let equations = (0..evidence.fitted.len()).filter_map(|i| {
            let row = evidence.row(i);
            let value = |atom: &Atom| atom.polynomial.evaluate(&Rationals, row);
            let high = high.values(&Rationals, |j| Some(value(set[j])))?.into_iter();
            Some(high.chain(self.low.iter().map(value)).chain(row.last().cloned()).collect())
        });
        let weights = equations::weights(pool.len() + self.low.len(), equations, &evidence.overtime)?;
        evidence.confirm(self.formula(set, pool, &weights), &Natural::ZERO)
    }

    /// The shorter of two foldings: in the atoms, and in the inputs.
    fn formula(&self, set: &[&Atom], pool: &[Monomial], weights: &[Rational]) -> Graph {
        let (ring, inputs) = (&Rationals, self.evidence.inputs());
        let (high, low) = weights.split_at(pool.len());
        let high = Sparse::new(ring, pool.iter().cloned().zip(high.iter().cloned()));
        let terms = self.low.iter().zip(low).map(|(term, weight)| term.polynomial.scale(ring, weight));
        let low = terms.fold(Sparse::default(), |sum, term| sum.add(ring, &term));
        let expanded = high.terms().iter().fold(low.clone(), |sum, (monomial, c)| {
            let factors = monomial.factors().map(|(i, k)| power(&set[i].polynomial, k));
            sum.add(ring, &factors.fold(Sparse::constant(ring, c.clone()), |term, x| term.mul(ring, &x)))
        });
        let atoms: Vec<Graph> = set.iter().map(|atom| Graph::of_polynomial(&atom.polynomial)).collect();
        let inputs: Vec<Graph> = (0..inputs).map(Graph::Input).collect();
        std::cmp::min_by_key(fold(&high, &atoms) + fold(&low, &inputs), fold(&expanded, &inputs), Graph::size)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::arith::Random;
    use crate::budget::ENDLESS;
    use crate::learn::Notation;
    use crate::learn::discover::exact::tests::{letters, planted};

    #[test]
    fn nested_identities_are_found_and_folded() {
        let [a, b, c, d] = letters(Graph::Input);
        for law in [
            ((a() * b() + 3).pow(2) + c()).pow(3) - 7 * d(),
            ((2 * c() * d() - 11).pow(3) - 5 * a()).pow(3) + a() * b(),
            (a() * b() + 3).pow(2) * c().pow(5) + d(),
            ((a() - b()).pow(2) + c()).pow(4) / 3,
        ] {
            let (table, inputs) = planted(|x| law.exact(x).unwrap());
            let rng = &mut Random::seed_from_u64(0);
            let found =
                find(&Evidence::new(&table, &inputs, "y", None, 0.0, rng, &ENDLESS).unwrap()).unwrap();
            let (text, unseen) =
                (found.formula.text(&inputs, Notation::Plain), [101, -57, 33, 999].map(Into::into));
            assert_eq!(found.formula.exact(&unseen).unwrap(), law.exact(&unseen).unwrap(), "{text}");
            assert!(found.formula.size() <= law.size() + 2, "{text}");
        }
    }
}
