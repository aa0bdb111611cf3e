//! The features of a polynomial model.

use crate::algebra::Monomial;
use crate::error::{Limit, Result};

/// Every monomial up to a degree, by rising degree, unless their number is past a limit.
pub fn monomials(variables: usize, degree: u32, limit: &Limit) -> Result<Vec<Monomial>> {
    let (mut all, mut next) = (vec![Monomial::default()], 0);
    while let Some(monomial) = all.get(next).filter(|monomial| monomial.degree() < degree).cloned() {
        let last = monomial.factors().next_back().map_or(0, |factor| factor.0);
        all.extend((last..variables).map(|i| monomial.times(&Monomial::power(i, 1))));
        limit.check(all.len())?;
        next += 1;
    }
    Ok(all)
}
