//! Common and repeated factors of sparse polynomials over a field.

use super::{Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;

impl<E: Clone> Sparse<E> {
    /// `self / divisor`, if that is a polynomial and the budget allows.
    pub fn over(&self, field: &impl Ring<Elem = E>, divisor: &Self, budget: &Budget) -> Option<Self> {
        let (lead, c) = divisor.terms().last()?;
        let (inverse, mut rest, mut quotient) = (field.inverse(c)?, self.clone(), Vec::new());
        while let Some((monomial, c)) = rest.terms().last() {
            lead.divides(monomial).then_some(())?;
            budget.charge(rest.terms().len())?;
            let term = (monomial.over(lead), field.mul(c, &inverse));
            rest = rest.add(field, &divisor.mul(field, &Self::new(field, [term.clone()])).neg(field));
            quotient.push(term);
        }
        Some(Self::new(field, quotient))
    }

    /// The monic greatest common divisor, by primitive remainders in one variable after another. `None` if both are
    /// zero or the budget runs out.
    pub fn gcd(&self, field: &impl Ring<Elem = E>, other: &Self, budget: &Budget) -> Option<Self> {
        if self.is_zero() || other.is_zero() {
            return self.add(field, other).monic(field);
        }
        let Some(&variable) = self.variables().last().filter(|_| other.degree() > 0) else {
            return Some(Self::constant(field, field.one()));
        };
        let split = |f: &Self| {
            let parts = f.coefficients_in(variable);
            let content = parts.iter().rev().try_fold(Self::default(), |g, c| g.gcd(field, c, budget))?;
            Some((f.over(field, &content, budget)?.monic(field)?, content))
        };
        let ((mut a, first), (mut b, second)) = (split(self)?, split(other)?);
        loop {
            let (degree, lead) = (b.degree_in(variable), b.coefficients_in(variable).pop()?);
            while let Some(excess) = a.degree_in(variable).checked_sub(degree).filter(|_| !a.is_zero()) {
                budget.charge(a.terms().len() * b.terms().len() * (1 + excess as usize))?;
                let shift = Self::new(field, [(Monomial::power(variable, excess), field.neg(&field.one()))]);
                let top = a.coefficients_in(variable).pop()?.mul(field, &shift);
                a = a.mul(field, &lead).add(field, &b.mul(field, &top));
            }
            if a.is_zero() {
                return Some(b.mul(field, &first.gcd(field, &second, budget)?));
            }
            (a, b) = (b, split(&a)?.0);
        }
    }

    /// In characteristic zero, the product of the distinct irreducible factors.
    pub fn square_free(&self, field: &impl Ring<Elem = E>, budget: &Budget) -> Option<Self> {
        let mut slopes = self.variables().into_iter().map(|i| self.derivative(field, i));
        self.over(field, &slopes.try_fold(self.clone(), |g, slope| g.gcd(field, &slope, budget))?, budget)
    }

    fn monic(&self, field: &impl Ring<Elem = E>) -> Option<Self> {
        Some(self.scale(field, &field.inverse(&self.terms().last()?.1)?))
    }
}
