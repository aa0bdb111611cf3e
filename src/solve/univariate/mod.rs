//! Roots in one variable.

use super::{Budget, Roots, Solver};
use crate::error::Result;
use crate::field::LocalField;
use crate::polynomial::Polynomial;

pub fn roots<K: LocalField>(_: &Solver<K>, _: &[Polynomial], budget: &Budget) -> Result<Roots<K>> {
    let (roots, undecided) = Default::default();
    Ok(Roots { roots, complete: false, infinite: false, undecided, evaluations: budget.spent() })
}
