//! Parts a polynomial by the multiplicities of its roots, in any characteristic.

use super::rational::gcd;
use crate::algebra::Dense;
use crate::budget::Budget;
use crate::field::LocalField;

/// Separable polynomials whose roots in the field are those of `f` with one multiplicity, which comes second.
/// `None` if time runs out.
pub fn square_free<K: LocalField>(
    field: &K,
    mut f: Dense<K::Element>,
    budget: &Budget,
) -> Option<Vec<(Dense<K::Element>, u32)>> {
    let (exact, mut factors, mut step) = (field.exact(), Vec::new(), 1);
    loop {
        // Musser's algorithm: `once` has each factor that is left once, and `rest` has the other copies.
        let mut rest = gcd(field, &f, &f.derivative(exact), budget)?;
        let (mut once, mut multiplicity) = (f.div_rem_while(exact, &rest, budget)?.0, step);
        while once.degree() > 0 {
            budget.check()?;
            let (mut quotient, remainder) = rest.div_rem_while(exact, &once, budget)?;
            if !remainder.is_zero() {
                let repeated = gcd(field, &once, &rest, budget)?;
                factors.push((once.div_rem_while(exact, &repeated, budget)?.0, multiplicity));
                quotient = rest.div_rem_while(exact, &repeated, budget)?.0;
                once = repeated;
            }
            (rest, multiplicity) = (quotient, multiplicity + step);
        }
        if rest.degree() == 0 {
            return Some(factors);
        }
        // In characteristic p, `rest` is `Σ tʲ·fⱼ(T)^p`. The `tʲ` are independent over the p-th powers, so its
        // roots are the common roots of the `fⱼ`.
        let p = usize::try_from(field.prime().get()).expect("p divides the degree");
        let parts: Vec<_> = rest.coefficients().iter().step_by(p).map(|c| field.frobenius_parts(c)).collect();
        let mut rows = (0..p).map(|j| Dense::new(exact, parts.iter().map(|part| part[j].clone()).collect()));
        f = rows.try_fold(Dense::new(exact, Vec::new()), |common, row| gcd(field, &common, &row, budget))?;
        step *= p as u32;
    }
}
