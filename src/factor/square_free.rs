//! Parts a polynomial by the multiplicities of its factors, in any characteristic.

use crate::algebra::Dense;
use crate::arith::Ring;
use crate::budget::Budget;
use crate::field::LocalField;

/// Coprime polynomials with no repeated factor, each with its exponent in `f`. Each is separable, or else a polynomial
/// in `T^p` with no root in the field. `None` if time runs out.
pub fn square_free<K: LocalField>(
    field: &K,
    f: Dense<K::Element>,
    budget: &Budget,
) -> Option<Vec<(Dense<K::Element>, u32)>> {
    // Musser's algorithm: `once` has each factor that is left once, and `rest` has the other copies.
    let exact = field.exact();
    let mut rest = f.modular_gcd(exact, &f.derivative(exact), budget)?;
    let (mut once, mut multiplicity, mut factors) = (f.div_rem_while(exact, &rest, budget)?.0, 1, Vec::new());
    while once.degree() > 0 {
        budget.check()?;
        let (mut quotient, remainder) = rest.div_rem_while(exact, &once, budget)?;
        if !remainder.is_zero() {
            let repeated = once.modular_gcd(exact, &rest, budget)?;
            factors.push((once.div_rem_while(exact, &repeated, budget)?.0, multiplicity));
            quotient = rest.div_rem_while(exact, &repeated, budget)?.0;
            once = repeated;
        }
        (rest, multiplicity) = (quotient, multiplicity + 1);
    }
    if rest.degree() == 0 {
        return Some(factors);
    }
    // In characteristic p, `rest` is `g(T^p)`. An irreducible factor of `g` stays irreducible or becomes a p-th power.
    let p = usize::try_from(field.prime().get()).expect("p divides the degree");
    let g = Dense::new(exact, rest.coefficients().iter().step_by(p).cloned().collect());
    for (g, multiplicity) in square_free(field, g, budget)? {
        // `g(T^p)` is `Σ tʲ·fⱼ(T)^p`. The `tʲ` are independent over the p-th powers, so those powers divide each `fⱼ`.
        let parts: Vec<_> = g.coefficients().iter().map(|c| field.frobenius_parts(c)).collect();
        let mut rows = (0..p).map(|j| Dense::new(exact, parts.iter().map(|part| part[j].clone()).collect()));
        let root = rows
            .try_fold(Dense::new(exact, Vec::new()), |common, row| common.modular_gcd(exact, &row, budget))?;
        let others = g.div_rem_while(exact, &root.map(exact, |c| exact.pow(c, &p.into())), budget)?.0;
        let mut spread = vec![exact.zero(); p * others.degree() + 1];
        spread.iter_mut().step_by(p).zip(others.into_coefficients()).for_each(|(place, c)| *place = c);
        let both = [(root, multiplicity * p as u32), (Dense::new(exact, spread), multiplicity)];
        factors.extend(both.into_iter().filter(|(factor, _)| factor.degree() > 0));
    }
    Some(factors)
}
