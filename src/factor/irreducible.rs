//! The irreducible factors of a polynomial, to a precision.

use super::descent::descend;
use super::lift::Approximation;
use super::{Primitive, square_free};
use crate::algebra::Dense;
use crate::arith::{Ring, Truncated};
use crate::budget::Budget;
use crate::field::LocalField;

/// The digits of the first attempt, in a field with no word.
const FIRST_DIGITS: u32 = 8;

/// A monic irreducible factor.
pub struct Irreducible<E> {
    pub polynomial: Dense<E>,
    /// The coefficients are right below this power of π. `None` if they are exact.
    pub order: Option<i64>,
    pub multiplicity: u32,
    pub ramification: u32,
    pub residue_degree: u32,
}

/// The factors of `f`, right below `π^order` if its digits allow, and whether those are all.
pub fn irreducibles<K: LocalField>(
    field: &K,
    f: &Primitive<K::Element>,
    order: u32,
    budget: &Budget,
) -> (Vec<Irreducible<K::Element>>, bool) {
    let mut finder = Finder { field, order, budget, found: Vec::new() };
    let is_complete = finder.all(f) == Some(true);
    (finder.found, is_complete)
}

struct Finder<'a, K: LocalField> {
    field: &'a K,
    order: u32,
    budget: &'a Budget<'a>,
    found: Vec<Irreducible<K::Element>>,
}

/// The factors with integral roots, those of the reversal for the other roots, and whether none is missing.
type Approximations<E> = ([Vec<Approximation<E>>; 2], bool);

/// Its methods give `None` if the budget runs out.
impl<K: LocalField> Finder<'_, K> {
    fn all(&mut self, f: &Primitive<K::Element>) -> Option<bool> {
        if f.known() == 0 || f.coefficients.len() <= 1 {
            return Some(f.known() > 0);
        }
        if !f.errors.is_empty() {
            return self.square_free(f, 1, 0);
        }
        // A descent that ends has shown that no factor repeats.
        let first = self.attempt(f, 0)?;
        if first.1 {
            return self.finish(f, first, 1);
        }
        for (part, multiplicity) in
            square_free(self.field, Dense::new(self.field.exact(), f.coefficients.clone()), self.budget)?
        {
            let part = Primitive::new(self.field, part.into_coefficients(), Vec::new());
            let tried = part.coefficients.len() == f.coefficients.len();
            self.square_free(&part, multiplicity, tried.into())?;
        }
        Some(true)
    }

    fn square_free(
        &mut self,
        f: &Primitive<K::Element>,
        multiplicity: u32,
        mut doublings: u32,
    ) -> Option<bool> {
        loop {
            let attempt = self.attempt(f, doublings)?;
            if attempt.1 || self.digits(doublings) >= f.known() {
                return self.finish(f, attempt, multiplicity);
            }
            doublings += 1;
        }
    }

    fn digits(&self, doublings: u32) -> u32 {
        self.field.word().map_or(FIRST_DIGITS, Truncated::digits) << doublings
    }

    fn attempt(&self, f: &Primitive<K::Element>, doublings: u32) -> Option<Approximations<K::Element>> {
        self.field.check_digits(f64::from(self.digits(doublings) / self.field.ramification() / 2)).ok()?;
        match self.field.word() {
            Some(word) if doublings == 0 => self.attempt_in(word, f),
            _ => self.attempt_in(&self.field.wide(self.digits(doublings)), f),
        }
    }

    fn attempt_in<R: Truncated<Exact = K::Element>>(
        &self,
        ring: &R,
        f: &Primitive<K::Element>,
    ) -> Option<Approximations<K::Element>> {
        let (known, mut sides, mut is_whole) = (f.known().min(ring.digits()), [Vec::new(), Vec::new()], true);
        let mut coefficients: Vec<_> = f.coefficients.iter().map(|c| ring.integral(c)).collect();
        let count = if ring.is_unit(coefficients.last()?) { 1 } else { 2 };
        for (is_reversed, side) in [false, true].into_iter().zip(&mut sides).take(count) {
            let g = Dense::new(ring, coefficients.clone());
            let (branches, is_parted) = descend(ring, &g, known, is_reversed, self.budget)?;
            side.extend(
                branches
                    .iter()
                    .filter_map(|branch| Approximation::new(self.field, branch, &g, known, self.budget)),
            );
            is_whole &= is_parted && side.len() == branches.len();
            coefficients.reverse();
        }
        self.budget.check().map(|()| (sides, is_whole))
    }

    fn finish(
        &mut self,
        f: &Primitive<K::Element>,
        ([mut integral, large], mut is_whole): Approximations<K::Element>,
        multiplicity: u32,
    ) -> Option<bool> {
        let (field, exact, known, before) = (self.field, self.field.exact(), f.known(), self.found.len());
        let g = Dense::new(exact, f.coefficients.clone());
        // The largest factor is what the others leave.
        integral.sort_by_key(|factor| factor.key.degree());
        let last = integral.pop_if(|_| is_whole && large.is_empty());
        for mut factor in integral {
            let digits = self.order.min(known - factor.loss);
            factor.lift(field, &g, digits, self.budget)?;
            self.found.push(self.recognised(f, &g, factor, digits, multiplicity));
        }
        if let Some(mut factor) = last {
            let others = &self.found[before..];
            let digits = others
                .iter()
                .filter_map(|other| other.order)
                .fold(self.order.min(known), |a, b| a.min(b as u32));
            if f.errors.is_empty() && others.iter().all(|other| other.order.is_none()) {
                let polynomial = self.cofactor(exact, &g, others, Clone::clone)?;
                self.found.push(irreducible(&factor, polynomial, None, multiplicity));
            } else {
                factor.key = match field.word().filter(|word| word.digits() >= digits) {
                    Some(word) => self.truncated_cofactor(word, &g, others)?,
                    None => self.truncated_cofactor(&field.wide(digits), &g, others)?,
                };
                self.found.push(self.recognised(f, &g, factor, digits, multiplicity));
            }
        }
        for mut factor in large {
            // Reversing divides by the constant term, which divides the leading coefficient of `f`.
            let reversal = Dense::new(exact, f.coefficients.iter().rev().cloned().collect());
            let most_lost = field.order(f.coefficients.last()?).map_or(known, |order| order as u32);
            let digits = self.order.saturating_add(most_lost.saturating_mul(2)).min(known - factor.loss);
            factor.lift(field, &reversal, digits, self.budget)?;
            let factor = self.reversed(self.recognised(f, &reversal, factor, digits, multiplicity));
            is_whole &= factor.is_some();
            self.found.extend(factor);
        }
        Some(is_whole)
    }

    /// `g` over the other factors, made monic.
    fn cofactor<R: Ring>(
        &self,
        ring: &R,
        g: &Dense<K::Element>,
        others: &[Irreducible<K::Element>],
        image: impl Fn(&K::Element) -> R::Elem,
    ) -> Option<Dense<R::Elem>> {
        let divide = |rest: Dense<_>, other: &Irreducible<_>| {
            Some(rest.div_rem_while(ring, &other.polynomial.map(ring, &image), self.budget)?.0)
        };
        others.iter().try_fold(g.map(ring, &image).monic(ring), divide)
    }

    fn truncated_cofactor<R: Truncated<Exact = K::Element>>(
        &self,
        ring: &R,
        g: &Dense<K::Element>,
        others: &[Irreducible<K::Element>],
    ) -> Option<Dense<K::Element>> {
        Some(self.cofactor(ring, g, others, |c| ring.integral(c))?.map(self.field.exact(), |c| ring.lift(c)))
    }

    /// A factor of `g` with so many digits, or with exact coefficients if simple ones agree with those and divide `g`.
    fn recognised(
        &self,
        f: &Primitive<K::Element>,
        g: &Dense<K::Element>,
        factor: Approximation<K::Element>,
        digits: u32,
        multiplicity: u32,
    ) -> Irreducible<K::Element> {
        let (field, exact) = (self.field, self.field.exact());
        let polynomial = factor.key.map(exact, |c| field.truncate(c, digits.into()));
        let simple = || {
            let coefficients = polynomial.coefficients().iter().map(|c| field.reconstruct(c, digits));
            let guess = Dense::new(exact, coefficients.collect::<Option<_>>()?);
            g.div_rem_while(exact, &guess, self.budget)?.1.is_zero().then_some(guess)
        };
        match (f.errors.is_empty() && digits > factor.loss).then(simple).flatten() {
            Some(guess) => irreducible(&factor, guess, None, multiplicity),
            None => irreducible(&factor, polynomial, Some(digits.into()), multiplicity),
        }
    }

    /// The monic polynomial whose roots are the reciprocals. `None` if the constant term may be zero.
    fn reversed(&self, factor: Irreducible<K::Element>) -> Option<Irreducible<K::Element>> {
        let (field, exact, coefficients) = (self.field, self.field.exact(), factor.polynomial.coefficients());
        let (lost, reversal) =
            (field.order(&coefficients[0])?, Dense::new(exact, coefficients.iter().rev().cloned().collect()));
        let Some(digits) = factor.order else {
            return Some(Irreducible { polynomial: reversal.monic(exact), ..factor });
        };
        let (ring, order) = (field.wide(digits as u32), (digits - 2 * lost).min(self.order.into()));
        let inverse = ring.inverse(&ring.integral(&field.shift(&coefficients[0], -lost)))?;
        let quotient = |c| {
            field.truncate(&field.shift(&ring.lift(&ring.mul(&ring.integral(c), &inverse)), -lost), order)
        };
        let lower = coefficients[1..].iter().rev().map(quotient);
        Some(Irreducible {
            polynomial: Dense::new(exact, lower.chain([exact.one()]).collect()),
            order: Some(order),
            ..factor
        })
    }
}

fn irreducible<E>(
    factor: &Approximation<E>,
    polynomial: Dense<E>,
    order: Option<i64>,
    multiplicity: u32,
) -> Irreducible<E> {
    Irreducible {
        polynomial,
        order,
        multiplicity,
        ramification: factor.ramification,
        residue_degree: factor.residue_degree,
    }
}
