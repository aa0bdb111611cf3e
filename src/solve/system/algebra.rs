//! Exact elimination, for the equations that Hensel's lemma cannot judge as they stand.

use crate::algebra::ideal::{Ideal, Span, variables};
use crate::algebra::{Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;
use crate::field::LocalField;

/// The most monomials that a multiplier may have.
const MULTIPLIER_TERMS: usize = 130;

/// A square system with only simple solutions: `minimal(t) = 0` and `xᵢ = coordinates[i](t)`. The variable `t`
/// comes after the others, and is a combination of them with integral coefficients.
pub struct Shape<E> {
    pub minimal: Sparse<E>,
    pub coordinates: Vec<Sparse<E>>,
}

/// The shape of the zeros of an ideal in `n` variables, if they are finitely many.
pub fn shape<K: LocalField>(
    field: &K,
    ideal: &Ideal<K::Exact>,
    n: usize,
    budget: &Budget,
) -> Option<Shape<K::Element>> {
    (ideal.is_zero_dimensional() && variables(ideal.basis()).len() == n).then_some(())?;
    let (exact, radical) = (field.exact(), ideal.radical(budget)?);
    // Almost any combination tells the zeros apart. The last slope serves when the integers are few.
    let slopes = (0..8).map(|c| exact.integer(c)).chain([field.shift(&exact.one(), 1)]);
    slopes.into_iter().find_map(|slope| {
        let terms = (0..n).map(|i| (Monomial::power(n - 1 - i, 1), exact.pow(&slope, &i.into())));
        let (mut span, minimal) = radical.powers(&Sparse::new(exact, terms), n, budget)?;
        let coordinates = (0..n).map(|i| {
            let x = radical.normal_form(&Sparse::variable(exact, i), budget)?;
            Some(span.insert(x, Sparse::default(), budget)??.neg(exact))
        });
        Some(Shape { minimal, coordinates: coordinates.collect::<Option<_>>()? })
    })
}

/// A `q` in `n` variables that suits, with `q·g` in the ideal for every `g` of `others`. Wherever `q` is not
/// zero, the others vanish on the zeros of the ideal. Low degrees are tried first.
pub fn multiplier<R: Ring>(
    ring: &R,
    ideal: &Ideal<R>,
    others: &[Sparse<R::Elem>],
    n: usize,
    budget: &Budget,
    suits: impl Fn(&Sparse<R::Elem>) -> bool,
) -> Option<Sparse<R::Elem>> {
    let term = |monomial| Sparse::new(ring, [(monomial, ring.one())]);
    // The powers of a further variable keep the others apart within one polynomial.
    let marked = others.iter().zip(0..).map(|(g, k)| g.mul(ring, &term(Monomial::power(n, k))));
    let all = marked.fold(Sparse::default(), |sum, g| sum.add(ring, &g));
    let (mut span, mut monomials) = (Span::new(ring), vec![Monomial::default()]);
    for place in 0..MULTIPLIER_TERMS {
        let monomial = monomials.get(place)?.clone();
        let last = monomial.factors().next_back().map_or(0, |factor| factor.0);
        monomials.extend((last..n).map(|i| monomial.times(&Monomial::power(i, 1))));
        let label = term(monomial);
        let remainder = ideal.normal_form(&all.mul(ring, &label), budget)?;
        budget.charge(span.cost())?;
        if let Some(q) = span.insert(remainder, label, budget)?.filter(&suits) {
            return Some(q);
        }
    }
    None
}

/// A polynomial of lower degree with the same zeros as `f`, which has a repeated factor.
pub fn without_repeats<R: Ring>(
    ring: &R,
    f: &Sparse<R::Elem>,
    n: usize,
    budget: &Budget,
) -> Option<Sparse<R::Elem>> {
    let ideal = Ideal::new(ring, std::slice::from_ref(f), budget)?;
    let derivatives: Vec<_> = (0..n).map(|i| f.derivative(ring, i)).collect();
    let q =
        multiplier(ring, &ideal, &derivatives, n, budget, |_| true).filter(|q| q.degree() < f.degree())?;
    // It divides `f`, but misses any factor whose multiplicity is zero in the field.
    let mut power = q.clone();
    for _ in 1..f.degree() {
        power = ideal.normal_form(&power.mul(ring, &q), budget)?;
    }
    power.is_zero().then_some(q)
}
