//! The common roots of polynomials in one variable over a prime field, counted without being found.

use super::structure::Modular;
use crate::algebra::dense::Modulus;
use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::{BigModulus, FiniteField, Gcd, Natural};
use crate::budget::Budget;

/// Up to this degree, roots are found as soon as they are counted.
pub const LOW_DEGREE: u32 = 32;

/// The roots of `g(x^step)`, which are units, and perhaps zero.
pub struct CommonRoots<'a> {
    field: &'a BigModulus,
    g: Dense<Natural>,
    step: u32,
    has_zero: bool,
}

impl<'a> CommonRoots<'a> {
    /// `None` if every residue is a root, or time runs out.
    pub fn new(field: &'a BigModulus, system: &[Modular], budget: &Budget) -> Option<Self> {
        let functions = system.iter().map(|f| f.clone().into_function(field));
        let functions = Vec::from_iter(functions.filter(|f| !f.is_zero()));
        let lowest = |f: &Modular| f.terms()[0].0.degree();
        let gaps =
            functions.iter().flat_map(|f| f.terms()[1..].iter().map(|term| term.0.degree() - lowest(f)));
        let step = gaps.reduce(Gcd::gcd).unwrap_or(1);
        let mut deflated = functions.iter().map(|f| {
            let lower = |m: &Monomial| Monomial::power(0, (m.degree() - lowest(f)) / step);
            Dense::from_sparse(
                field,
                &Sparse::new(field, f.terms().iter().map(|(m, c)| (lower(m), c.clone()))),
            )
        });
        let first = deflated.next()?;
        let g = deflated.try_fold(first, |g, f| g.gcd_while(field, &f, budget))?;
        Some(Self { field, g, step, has_zero: functions.iter().all(|f| lowest(f) > 0) })
    }

    /// `x^step` maps the units onto a subgroup, and takes each value as often as the index of that.
    pub fn count(&self, budget: &Budget) -> Option<usize> {
        let (field, units) = (self.field, self.field.size() - 1u8);
        let index = self.step.gcd(&units % self.step);
        let values = match field.in_words() {
            Some(words) => {
                roots_of_unity(&words, self.g.map(&words, |c| words.nth(c)), &(units / index), budget)
            }
            None => roots_of_unity(field, self.g.clone(), &(units / index), budget),
        };
        Some(values? * index as usize + usize::from(self.has_zero))
    }

    pub fn list(&self, budget: &Budget) -> Option<Vec<Natural>> {
        let terms = self.g.coefficients().iter().zip(0..);
        let f = Sparse::new(self.field, terms.map(|(c, k)| (Monomial::power(0, k * self.step), c.clone())));
        let units = Dense::from_sparse(self.field, &f).roots_while(self.field, budget)?;
        Some(self.has_zero.then_some(Natural::ZERO).into_iter().chain(units).collect())
    }
}

/// How many roots `g` shares with `T^order − 1`.
fn roots_of_unity<F: FiniteField>(
    field: &F,
    g: Dense<F::Elem>,
    order: &Natural,
    budget: &Budget,
) -> Option<usize> {
    if g.degree() == 0 {
        return Some(0);
    }
    let modulus = Modulus::new(field, g.monic(field), budget)?;
    let power = modulus.pow(
        field,
        &modulus.reduce(field, vec![field.zero(), field.one()], budget)?,
        order,
        budget,
    )?;
    Some(g.gcd_while(field, &power.sub(field, &Dense::new(field, vec![field.one()])), budget)?.degree())
}
