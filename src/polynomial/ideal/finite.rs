//! Zero-dimensional ideals, whose quotients are vector spaces of finite dimension.

use std::collections::BTreeMap;

use super::{Ideal, Work, lead};
use crate::arith::Ring;
use crate::polynomial::{Dense, Monomial, Sparse};

impl<R: Ring> Ideal<R> {
    /// The monic polynomial of least degree in one variable that lies in the ideal. `None` too if the ideal is
    /// not zero-dimensional in its variables and this one.
    pub fn minimal_polynomial(&self, variable: usize, work: &mut Work) -> Option<Dense<R::Elem>> {
        (self.is_zero_dimensional() && self.variables.contains(&variable)).then_some(())?;
        let field = &self.field;
        let x = Sparse::variable(field, variable);
        let mut power = self.normal_form(&Sparse::constant(field, field.one()), work)?;
        // Monic normal forms by their leading monomials, each with the polynomial in x that it came from.
        let mut echelon = BTreeMap::<Monomial, [Sparse<R::Elem>; 2]>::new();
        loop {
            let source = Sparse::new(field, [(Monomial::power(variable, echelon.len() as u32), field.one())]);
            let mut row = [power.clone(), source];
            while let Some((pivot, c)) = row[0].terms().last().and_then(|(m, c)| Some((echelon.get(m)?, c))) {
                work(pivot[0].terms().len() + pivot[1].terms().len()).then_some(())?;
                let factor = field.neg(c);
                row = [0, 1].map(|i| row[i].add(field, &pivot[i].scale(field, &factor)));
            }
            let Some((_, c)) = row[0].terms().last() else { return Some(Dense::from_sparse(field, &row[1])) };
            let scale = field.inverse(c)?;
            echelon.insert(lead(&row[0]).clone(), row.map(|f| f.scale(field, &scale)));
            work(power.terms().len()).then_some(())?;
            power = self.normal_form(&power.mul(field, &x), work)?;
        }
    }

    /// The ideal with the same zeros, each now simple. `None` too if the ideal is not zero-dimensional, or the
    /// characteristic divides the multiplicity of a root of some minimal polynomial.
    pub fn radical(&self, work: &mut Work) -> Option<Self> {
        // By Seidenberg's lemma, a separable polynomial in each variable makes an ideal radical.
        let (field, mut ideal) = (&self.field, self.clone());
        for &variable in &self.variables {
            let minimal = ideal.minimal_polynomial(variable, work)?;
            let mut repeated = minimal.gcd(field, &minimal.derivative(field));
            if repeated.degree() == 0 {
                continue;
            }
            let separable = minimal.div_rem(field, &repeated).0;
            while repeated.degree() > 0 {
                let common = repeated.gcd(field, &separable);
                (common.degree() > 0 && work(minimal.degree().pow(2))).then_some(())?;
                repeated = repeated.div_rem(field, &common).0;
            }
            ideal.basis.push(separable.to_sparse(field, variable));
            ideal.basis = Self::new(field, &ideal.basis, work)?.basis;
        }
        Some(ideal)
    }
}
