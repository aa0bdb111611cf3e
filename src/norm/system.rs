//! Polynomials laid out flat, over shared monomials.

use std::borrow::Cow;
use std::ops::Range;

use super::monomials::{Divisors, Monomials};
use crate::algebra::Monomial;
use crate::arith::{Rational, Ring};
use crate::error::Result;
use crate::field::LocalField;
use crate::polynomial::Uncertainty;

/// Polynomials with coefficients `E`.
#[derive(Debug)]
pub struct System<E> {
    pub monomials: Monomials,
    /// Set by `close`, if the divisors are few enough to list.
    pub divisors: Option<Divisors>,
    /// Monomial numbers and coefficients, by polynomial and then by rising degree.
    pub terms: Vec<(u32, Coefficient<E>)>,
    pub members: Vec<Member>,
}

/// Most coefficients are short integers, and a large system is prepared far sooner if they stay so.
#[derive(Debug)]
pub enum Coefficient<E> {
    Short(i64),
    Other(Box<E>),
}

impl<E> Coefficient<E> {
    #[inline]
    pub fn of<K: LocalField<Element = E>>(field: &K, c: &Rational) -> Result<Self> {
        c.to_i64().map_or_else(|| field.rational(c).map(Self::other), |n| Ok(Self::Short(n)))
    }

    pub fn other(c: E) -> Self {
        Self::Other(Box::new(c))
    }
}

/// One polynomial of a system.
#[derive(Debug)]
pub struct Member {
    pub terms: Range<usize>,
    pub degree: u32,
    pub uncertainty: Option<Box<Uncertainty>>,
}

impl<E> System<E> {
    pub fn with_capacity(polynomials: usize, terms: usize) -> Self {
        let (terms, members) = (Vec::with_capacity(terms), Vec::with_capacity(polynomials));
        Self { monomials: Monomials::new(), divisors: None, terms, members }
    }

    /// Adds a polynomial with these terms, by rising degree, and with the image of each coefficient.
    pub fn push<C>(
        &mut self,
        terms: &[(Monomial, C)],
        image: impl Fn(&C) -> Result<Coefficient<E>>,
        uncertainty: Option<Box<Uncertainty>>,
    ) -> Result<()> {
        let start = self.terms.len();
        // Neighbours often have the same monomials, and a comparison is cheaper than a hash.
        let mut previous = self.members.last().map_or(0..0, |member| member.terms.clone());
        for (monomial, c) in terms {
            let guess = previous.next().map(|term| self.terms[term].0);
            let guess = guess.filter(|&number| self.monomials.get(number) == monomial);
            self.terms.push((guess.unwrap_or_else(|| self.monomials.insert(monomial)), image(c)?));
        }
        let degree = terms.last().map_or(0, |term| term.0.degree());
        self.members.push(Member { terms: start..self.terms.len(), degree, uncertainty });
        Ok(())
    }

    pub fn close(mut self) -> Self {
        self.divisors = self.monomials.close();
        self
    }

    pub fn terms_of(&self, member: &Member, ring: &impl Ring<Elem = E>) -> Vec<(&Monomial, Cow<'_, E>)>
    where
        E: Clone,
    {
        let terms = self.terms[member.terms.clone()].iter().map(|(number, c)| match c {
            Coefficient::Short(n) => (self.monomials.get(*number), Cow::Owned(ring.integer(*n))),
            Coefficient::Other(c) => (self.monomials.get(*number), Cow::Borrowed(&**c)),
        });
        terms.collect()
    }
}
