//! Systems over Q, by a Gröbner basis modulo one prime. The prime decides only the time, never the answer.
//!
//! What a prime suggests is that the staircase of the basis spans the quotient over Q, so that its length bounds the
//! zeros with their multiplicities. If no degree fell, there is no zero at infinity modulo the prime. Then the quotient
//! over the integers localised there is a finite module, and Nakayama's lemma proves it. Otherwise the run is replayed
//! over Z, which puts polynomials with those leading monomials in the ideal.

use super::Ideal;
use super::f4::{Coefficients, Polynomials, Trace, monic_images};
use crate::algebra::Sparse;
use crate::arith::{FiniteField, Integer, Rational, Rationals, WordModulus};
use crate::arith::{common_denominator, primes_below};
use crate::budget::Budget;

/// A larger prime seldom divides one of the coefficients of a run.
const LEAST_TEACHER: u64 = 1 << 30;

/// The primes that are tried, since one may be unlucky.
const TRIES: usize = 3;

/// A system over Q that is proved to have finitely many zeros over the algebraic closure.
pub struct FiniteSystem {
    /// Over Z, and primitive.
    pub equations: Vec<Sparse<Rational>>,
    pub(super) variables: usize,
    pub(super) trace: Trace,
    /// The prime of the first run, and the basis modulo it.
    teacher: (WordModulus, Coefficients<u64>),
    /// The basis over Z, if the proof needed it.
    exact: Option<Coefficients<Integer>>,
}

impl FiniteSystem {
    /// `Some(None)` if the zeros seem to be infinitely many, which proves nothing. No equation is constant. The
    /// `preferred` prime is tried first if it is large, which saves a run in [`reduction`](Self::reduction).
    pub fn new(
        equations: &[Sparse<Rational>],
        variables: usize,
        preferred: Option<u64>,
        budget: &Budget,
    ) -> Option<Option<Self>> {
        let primitive = |f: &Sparse<Rational>| {
            let monic = f.scale(&Rationals, &f.terms().last()?.1.recip()?);
            Some(monic.scale(&Rationals, &common_denominator(monic.terms().iter().map(|term| &term.1))))
        };
        let equations: Vec<_> = equations.iter().filter_map(primitive).collect();
        let others = primes_below(32).filter(|&q| Some(q) != preferred);
        for prime in preferred.filter(|&p| p > LEAST_TEACHER).into_iter().chain(others).take(TRIES) {
            let field = WordModulus::new(prime);
            let images = images(&field, &equations);
            if images.iter().zip(&equations).any(|(image, f)| image.terms().len() < f.terms().len()) {
                continue;
            }
            let (trace, basis) = run(&field, &images, variables, budget)?;
            if !is_finite(&trace, variables) {
                if Some(prime) == preferred {
                    continue;
                }
                break;
            }
            let exact = trace.has_fallen().then(|| trace.replay_exactly(trace.inputs(&equations), budget));
            if !matches!(exact, Some(None)) {
                let (teacher, exact) = ((field, basis), exact.flatten());
                return Some(Some(Self { equations, variables, trace, teacher, exact }));
            }
            budget.check()?;
        }
        Some(None)
    }

    /// Whether there is no zero at all.
    pub fn is_unit(&self) -> bool {
        self.trace.leads()[0].is_one()
    }

    /// A bound on the zeros with their multiplicities.
    pub fn most_zeros(&mut self, budget: &Budget) -> Option<usize> {
        Some(self.trace.staircase(budget)?.len())
    }

    /// Polynomials of the ideal that are likely to be its Gröbner basis, if they are at hand.
    pub fn basis(&self) -> Vec<Sparse<Rational>> {
        let members = self.exact.iter().flatten().map(|f| f.iter().cloned().map(Rational::integer).collect());
        self.trace.polynomials(&Rationals, &members.collect())
    }

    /// If it is proved that every zero is integral at p, polynomials modulo p that vanish on their reductions.
    ///
    /// The proof is that the quotient over the p-adic integers is a finite module.
    pub fn reduction(&self, field: &WordModulus, budget: &Budget) -> Option<Ideal<WordModulus>> {
        let ideal = |trace: &Trace, basis: &Coefficients<u64>| self.ideal(field, trace, basis);
        if field.size() == self.teacher.0.size() && self.exact.is_none() {
            return Some(ideal(&self.trace, &self.teacher.1));
        }
        if let Some(exact) = &self.exact {
            return Some(ideal(&self.trace, &monic_images(field, exact, budget)?));
        }
        let images = images(field, &self.equations);
        images.iter().zip(&self.equations).all(|(image, f)| image.degree() == f.degree()).then_some(())?;
        let (trace, basis) = run(field, &images, self.variables, budget)?;
        (!trace.has_fallen() && is_finite(&trace, self.variables)).then(|| ideal(&trace, &basis))
    }

    /// Whether the first run shows a zero that is not simple. That proves nothing either way.
    pub fn seems_to_repeat(&self, budget: &Budget) -> bool {
        let (field, basis) = &self.teacher;
        let minimal = self.ideal(field, &self.trace, basis).minimal_polynomial(self.variables - 1, budget);
        minimal.is_some_and(|f| f.gcd(field, &f.derivative(field)).degree() > 0)
    }

    fn ideal(&self, field: &WordModulus, trace: &Trace, basis: &Coefficients<u64>) -> Ideal<WordModulus> {
        let (variables, basis) = ((0..self.variables).collect(), trace.polynomials(field, basis));
        Ideal { field: *field, variables, basis, leads: trace.leads() }
    }

    /// The basis modulo a prime. `None` too if the prime does not suit.
    pub(super) fn image(&self, field: &WordModulus, budget: &Budget) -> Option<Coefficients<u64>> {
        match &self.exact {
            Some(exact) => monic_images(field, exact, budget),
            None => {
                let inputs = monic_images(field, &self.trace.inputs(&self.equations), budget)?;
                self.trace.replay(field, inputs, budget)
            }
        }
    }
}

/// Polynomials over Z, modulo a prime.
pub fn images(field: &WordModulus, polynomials: &[Sparse<Rational>]) -> Vec<Sparse<u64>> {
    polynomials.iter().map(|f| f.map(field, |c| field.big(c.numerator()))).collect()
}

fn run(
    field: &WordModulus,
    generators: &[Sparse<u64>],
    variables: usize,
    budget: &Budget,
) -> Option<(Trace, Coefficients<u64>)> {
    let degree = generators.iter().map(Sparse::degree).max()?;
    Polynomials::new(field, (0..variables).collect(), degree, budget).traced_basis(generators)
}

fn is_finite(trace: &Trace, variables: usize) -> bool {
    let leads = trace.leads();
    (0..variables).all(|i| super::is_bound(&leads, i))
}
