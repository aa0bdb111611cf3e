//! Eliminating one of two variables, by interpolating a resultant from its values.
//!
//! For curves of degree d this takes about d⁴ products of field elements. A Gröbner basis takes d⁶ of terms.

use crate::algebra::{Dense, Sparse};
use crate::arith::{FiniteField, Ring};
use crate::budget::Budget;
use crate::sort::Arrange;

/// A step of [`Work`] is worth this many products of field elements.
const PRODUCTS: usize = 4;

/// Two polynomials in the same two variables.
pub type Pair<'a, E> = [&'a Sparse<E>; 2];

/// A pair of low degree, if the system has one.
pub fn plane_pair<E: Clone>(system: &[Sparse<E>]) -> Option<Pair<'_, E>> {
    let mut curves: Vec<_> =
        system.iter().map(|f| (f.variables(), f)).filter(|curve| curve.0.len() == 2).collect();
    curves.arrange_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.degree().cmp(&b.1.degree())));
    let pairs = curves.windows(2).filter(|two| two[0].0 == two[1].0).map(|two| [two[0].1, two[1].1]);
    pairs.min_by_key(|&pair| degree_bound(pair))
}

fn degree_bound<E: Clone>([f, g]: Pair<E>) -> usize {
    (f.degree() as usize).saturating_mul(g.degree() as usize)
}

/// The size of field that [`resultant`] needs. Some values go to waste, at the roots of the leading coefficients.
pub fn points_needed<E: Clone>(pair @ [f, g]: Pair<E>) -> usize {
    degree_bound(pair).saturating_add((f.degree() + g.degree()) as usize)
}

/// The resultant with respect to the second variable. It vanishes at the first coordinate of every common zero.
pub fn resultant<F: FiniteField>(field: &F, pair: Pair<F::Elem>, budget: &Budget) -> Option<Sparse<F::Elem>> {
    let [x, y] = pair[0].variables()[..] else { return None };
    let (count, length) = (degree_bound(pair) + 1, pair[0].degree().max(pair[1].degree()) as usize + 1);
    // Asking for most of the work at once spares an attempt that cannot end.
    budget.charge(count.saturating_mul(2 * length.saturating_pow(2)) / PRODUCTS)?;
    let rows =
        pair.map(|f| f.coefficients_in(y).iter().map(|c| Dense::from_sparse(field, c)).collect::<Vec<_>>());
    // Newton's form: `known` has the right values at the roots of `nodes`.
    let (mut known, mut nodes) = (Dense::new(field, Vec::new()), Dense::new(field, vec![field.one()]));
    let mut points = (0usize..).map(|number| field.nth(&number.into()));
    while nodes.degree() < count {
        budget.charge(4 * nodes.degree() / PRODUCTS)?;
        let at = points.next()?;
        let [a, b] = rows
            .each_ref()
            .map(|rows| Dense::new(field, rows.iter().map(|c| c.evaluate(field, &at)).collect()));
        if a.coefficients().len() < rows[0].len() || b.coefficients().len() < rows[1].len() {
            continue;
        }
        let error = field.sub(&of_lines(field, a, b), &known.evaluate(field, &at));
        let weight = field.inverse(&nodes.evaluate(field, &at)).expect("the field has enough points");
        known = known.add(field, &nodes.scale(field, &field.mul(&error, &weight)));
        nodes = nodes.mul(field, &Dense::new(field, vec![field.neg(&at), field.one()]));
    }
    Some(known.to_sparse(field, x))
}

/// The resultant of two non-zero polynomials in one variable, by Euclid's algorithm.
fn of_lines<R: Ring>(field: &R, mut a: Dense<R::Elem>, mut b: Dense<R::Elem>) -> R::Elem {
    let mut product = field.one();
    while let Some(lead) = b.coefficients().last() {
        let rest = a.div_rem(field, &b).1;
        product = field.mul(&product, &field.pow(lead, &(a.degree() - rest.degree()).into()));
        if b.degree() == 0 {
            return product;
        }
        if a.degree() % 2 == 1 && b.degree() % 2 == 1 {
            product = field.neg(&product);
        }
        (a, b) = (b, rest);
    }
    field.zero()
}
