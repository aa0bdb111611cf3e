//! A bound on the new polynomials of one degree, which spares most reductions to zero.
//!
//! Take m ≤ n + 1 polynomials of degrees dᵢ in n variables. Their multiples of degree up to d span the most when they
//! are generic, and then their homogenisations are a regular sequence. So the span has a codimension of at least the
//! coefficient of t^d in ∏(1 − t^dᵢ)/(1 − t)^(n+1). Until a degree falls, every row lies in that span, and once the
//! monomials with no divisor are that few, all other rows reduce to zero.

use super::symbolic::Supports;
use super::table::ONE;
use crate::algebra::Monomial;
use crate::budget::Budget;

/// Fewer rows than this are reduced sooner than monomials are counted.
const FEWEST_ROWS: usize = 6;
/// The most monomials that are worth counting for each row.
const MONOMIALS_PER_ROW: usize = 256;

/// The most leading monomials that the matrix of this degree can add, if that is known and below its `rows`.
pub fn missing(
    supports: &mut Supports,
    generators: &[u64],
    degree: u64,
    rows: usize,
    budget: &Budget,
) -> Option<usize> {
    let (n, most) = (supports.table.variables().len(), rows * MONOMIALS_PER_ROW);
    (rows >= FEWEST_ROWS && generators.len() <= n + 1 && degree < most as u64).then_some(())?;
    budget.charge(n * degree as usize / 8)?;
    let least = least_codimension(generators, n, degree as usize).filter(|&least| least <= most)?;

    let variables = supports.table.variables().to_vec();
    let variables: Vec<_> =
        variables.iter().map(|&i| supports.table.insert(&Monomial::power(i, 1))).collect();
    let (mut count, mut pending) = (0, vec![(ONE, 0)]);
    while let Some((monomial, first)) = pending.pop() {
        count += 1;
        (count < least + rows).then_some(())?;
        if supports.table.degree(monomial) < degree {
            budget.charge((n - first) * supports.search_steps())?;
            for (place, &variable) in variables.iter().enumerate().skip(first) {
                let product = supports.table.product(monomial, variable);
                if supports.divisor(product).is_none() {
                    pending.push((product, place));
                }
            }
        }
    }
    Some(count - least)
}

/// The coefficient of t^degree in the series. `None` if it overflows.
fn least_codimension(generators: &[u64], variables: usize, degree: usize) -> Option<usize> {
    let mut series = vec![0usize; degree + 1];
    series[0] = 1;
    for place in 0..=variables {
        for k in 1..=degree {
            series[k] = series[k].checked_add(series[k - 1])?;
        }
        if let Some(&shift) = generators.get(place) {
            (shift as usize..=degree).rev().for_each(|k| series[k] -= series[k - shift as usize]);
        }
    }
    Some(series[degree])
}
