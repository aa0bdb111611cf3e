//! Montes's algorithm: Newton polygons of higher order part the roots, until each branch is one irreducible factor.

use super::chain::{Chain, Class};
use super::polygon::{Slope, corners};
use crate::algebra::Dense;
use crate::arith::{Ring, Truncated};
use crate::budget::Budget;

/// The roots that are closer to those of a key than any others are.
pub struct Branch<'a, R: Truncated> {
    pub chain: Chain<'a, R>,
    pub key: Dense<R::Elem>,
    /// Their number, over the degree of the key.
    multiplicity: usize,
}

/// A branch for each irreducible factor of a primitive `f` whose roots are integral, or with `only_small` divisible by
/// π. The flag says whether the `known` digits were enough to part them all. `None` if the budget runs out.
pub fn descend<'a, R: Truncated>(
    ring: &'a R,
    f: &Dense<R::Elem>,
    known: u32,
    only_small: bool,
    budget: &'a Budget<'a>,
) -> Option<(Vec<Branch<'a, R>>, bool)> {
    let (field, reduction) = (ring.residues(), f.map(ring.residues(), |c| ring.residue(c)));
    let factors = if only_small {
        let zeros = reduction.coefficients().iter().take_while(|c| field.is_zero(c)).count();
        vec![(Dense::new(field, vec![field.zero(), field.one()]), zeros)]
    } else {
        reduction.factors(field, budget)?
    };
    let branch = |(chain, key), multiplicity| Branch { chain, key, multiplicity };
    let first = factors
        .iter()
        .map(|(factor, multiplicity)| branch(Chain::gauss(ring, factor, budget), *multiplicity));
    let (mut pending, mut leaves, mut is_parted) = (Vec::from_iter(first), Vec::new(), true);
    while let Some(current) = pending.pop() {
        budget.spend(1).then_some(())?;
        let Branch { chain, key, multiplicity } = &current;
        if *multiplicity == 1 {
            leaves.push(current);
            continue;
        }
        let (terms, unknown) =
            (f.expansion(ring, key, multiplicity + 1, budget)?, i64::from(known) * chain.ramification);
        let value = |k| Some((k, terms.get(k).map_or(Some(unknown), |c| chain.value(c))?.min(unknown)));
        let points: Vec<_> = (0..=*multiplicity).map(value).collect::<Option<_>>()?;
        let corners = corners(points);
        for side in corners.windows(2) {
            let ((from, height), (to, low)) = (side[0], side[1]);
            if height < unknown {
                let slope = Slope::between(side[0], side[1]);
                for (factor, multiplicity) in
                    factors_of(chain, &chain.residual(&terms[from..=to], slope, height)?, budget)?
                {
                    pending.push(branch(chain.augmented(key, slope, &factor)?, multiplicity));
                }
            } else if to == 1 && (unknown - low - 1) * (corners[2].0 as i64 - 1) >= low - corners[2].1 {
                // However high the constant term is, it has this side to itself, with a lead that lifting can double.
                leaves.push(branch((chain.clone(), key.clone()), 1));
            } else {
                is_parted = false;
            }
        }
    }
    Some((leaves, is_parted))
}

fn factors_of<R: Truncated>(
    chain: &Chain<R>,
    residual: &Dense<Class<R>>,
    budget: &Budget,
) -> Option<Vec<(Dense<Class<R>>, usize)>> {
    let field = &chain.residues;
    if field.degree() > 1 {
        return residual.factors(field, budget);
    }
    // The base field itself is much quicker than a tower with no storey.
    let factors = field.join(residual).factors(&field.base, budget)?;
    Some(factors.into_iter().map(|(factor, multiplicity)| (field.split(&factor), multiplicity)).collect())
}
