//! Zero-dimensional ideals, whose quotients are vector spaces of finite dimension.

use super::{Ideal, Span, krylov};
use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;

impl<R: Ring> Ideal<R> {
    /// The monic polynomial of least degree in one variable that lies in the ideal. `None` too if the ideal is
    /// not zero-dimensional in its variables and this one.
    ///
    /// The last variable is much the cheapest, since the basis mostly holds the products by it already.
    pub fn minimal_polynomial(&self, variable: usize, budget: &Budget) -> Option<Dense<R::Elem>> {
        (self.is_zero_dimensional() && self.variables.contains(&variable)).then_some(())?;
        let is_power = |monomial: &Monomial| monomial.factors().all(|factor| factor.0 == variable);
        if let Some(f) = self.basis.iter().find(|f| f.terms().iter().all(|term| is_power(&term.0))) {
            return Some(Dense::from_sparse(&self.field, f));
        }
        let divisors = self.divisors(self.variables.clone(), self.basis.last()?.degree(), budget)?;
        krylov::minimal_polynomial(&self.field, &divisors.multiplication(variable)?, budget)
    }

    /// The span of the normal forms of the powers of `f`, and the first relation among them. Both call `f` by
    /// the variable `name`. The ideal is zero-dimensional.
    pub fn powers(
        &self,
        f: &Sparse<R::Elem>,
        name: usize,
        budget: &Budget,
    ) -> Option<(Span<'_, R>, Sparse<R::Elem>)> {
        let field = &self.field;
        let (mut span, mut power) = (Span::new(field), Sparse::constant(field, field.one()));
        let mut degree = 0;
        loop {
            power = self.normal_form(&power, budget)?;
            budget.charge(span.cost())?;
            let label = Sparse::new(field, [(Monomial::power(name, degree as u32), field.one())]);
            if let Some(relation) = span.insert(power.clone(), label, budget)? {
                return Some((span, relation));
            }
            (power, degree) = (power.mul(field, f), degree + 1);
        }
    }

    /// The ideal with the same zeros, each now simple. `None` too if the ideal is not zero-dimensional, or the
    /// characteristic divides the multiplicity of a root of some minimal polynomial.
    pub fn radical(&self, budget: &Budget) -> Option<Self> {
        // By Seidenberg's lemma, a separable polynomial in each variable makes an ideal radical.
        let (field, mut ideal) = (&self.field, self.clone());
        for &variable in &self.variables {
            let minimal = ideal.minimal_polynomial(variable, budget)?;
            let mut repeated = minimal.gcd_while(field, &minimal.derivative(field), budget)?;
            if repeated.degree() == 0 {
                continue;
            }
            let separable = minimal.div_rem(field, &repeated).0;
            while repeated.degree() > 0 {
                let common = repeated.gcd_while(field, &separable, budget)?;
                budget.charge(minimal.degree().pow(2)).filter(|()| common.degree() > 0)?;
                repeated = repeated.div_rem(field, &common).0;
            }
            ideal.basis.push(separable.to_sparse(field, variable));
            ideal = Self { variables: ideal.variables, ..Self::new(field, &ideal.basis, budget)? };
        }
        Some(ideal)
    }
}
