//! Equations such as `x² + y² = 0` modulo 7, whose factors are conjugate and so vanish only together.

use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::{FiniteField, Natural, Ring};
use crate::budget::Budget;

/// The system with one equation replaced by two of lower degree, and the same rational zeros.
pub fn split<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    budget: &Budget,
) -> Option<Vec<Sparse<F::Elem>>> {
    system.iter().enumerate().find_map(|(at, f)| {
        let parts = binary_form(field, f, budget).or_else(|| quadratic(field, f, budget))?;
        Some([&system[..at], &system[at + 1..], &parts].concat())
    })
}

/// A form in two variables with no linear factor vanishes at the origin alone.
fn binary_form<F: FiniteField>(
    field: &F,
    f: &Sparse<F::Elem>,
    budget: &Budget,
) -> Option<[Sparse<F::Elem>; 2]> {
    let [x, y] = f.variables()[..] else { return None };
    (f.terms()[0].0.degree() == f.degree() && f.degree_in(x) == f.degree()).then_some(())?;
    let slopes = Dense::from_sparse(field, &f.substitute(field, y, &Sparse::constant(field, field.one())));
    budget.charge(slopes.degree().saturating_pow(2))?;
    slopes.roots_while(field, budget)?.is_empty().then(|| [x, y].map(|i| Sparse::variable(field, i)))
}

/// If `f = a·x² + b·x + c` for a constant `a`, and `b² - 4ac` is a non-square times `s²`, then `s = 2ax + b = 0`.
/// Conjugate factors have the same variables, so one such `x` tells as much as any other.
fn quadratic<F: FiniteField>(
    field: &F,
    f: &Sparse<F::Elem>,
    budget: &Budget,
) -> Option<[Sparse<F::Elem>; 2]> {
    (field.characteristic() != Natural::from(2u8)).then_some(())?;
    let is_monic = |&x: &usize| f.terms().iter().all(|(m, _)| m.exponent(x) < 2 || m.degree() == 2);
    let x = f.variables().into_iter().filter(|&x| f.degree_in(x) == 2).find(is_monic)?;
    let [c, b, a] = &f.coefficients_in(x)[..] else { return None };
    budget.charge(f.terms().len() + b.terms().len().pow(2))?;
    let discriminant = b.mul(field, b).add(field, &a.mul(field, c).scale(field, &field.integer(-4)));
    let unit = &discriminant.terms().last()?.1;
    (field.pow(unit, &(field.size() >> 1)) != field.one()).then_some(())?;
    let [root, error] = monic_root(field, &discriminant, budget)?;
    error.is_zero().then(|| [root, f.derivative(field, x)])
}

/// The monic `s` whose square agrees longest with `f` made monic, from the top, and the difference of the two.
/// That is zero just if `f` is a constant times a square. The characteristic is not 2.
pub fn monic_root<R: Ring>(field: &R, f: &Sparse<R::Elem>, budget: &Budget) -> Option<[Sparse<R::Elem>; 2]> {
    let (lead, c) = f.terms().last()?;
    let top: Monomial = lead.factors().map(|(i, k)| (i, k / 2)).collect();
    let (two, mut error) = (field.integer(2), f.scale(field, &field.inverse(c)?));
    let half = field.inverse(&two)?;
    let (mut root, mut term) = (Sparse::default(), Sparse::new(field, [(top.clone(), field.one())]));
    loop {
        budget.charge(error.terms().len() + root.terms().len())?;
        error = error.add(field, &root.scale(field, &two).add(field, &term).mul(field, &term).neg(field));
        root = root.add(field, &term);
        match error.terms().last() {
            Some((m, c)) if m < lead && top.divides(m) && m.over(&top) < top => {
                term = Sparse::new(field, [(m.over(&top), field.mul(c, &half))]);
            }
            _ => return Some([root, error]),
        }
    }
}
