//! Exact elimination, for the equations that Hensel's lemma cannot judge as they stand.

use crate::algebra::ideal::{Ideal, Span};
use crate::algebra::{Monomial, Sparse};
use crate::arith::Ring;
use crate::budget::Budget;

/// The most monomials that a multiplier may have.
const MULTIPLIER_TERMS: usize = 130;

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
    let variables = Vec::from_iter((0..n).map(|i| Sparse::variable(ring, i)));
    relations(ring, ideal, all, &variables, MULTIPLIER_TERMS, budget).find(suits)
}

/// The `q` for which `start·q(forms)` is in the ideal, by rising degree, among so many monomials.
pub fn relations<R: Ring>(
    ring: &R,
    ideal: &Ideal<R>,
    start: Sparse<R::Elem>,
    forms: &[Sparse<R::Elem>],
    most: usize,
    budget: &Budget,
) -> impl Iterator<Item = Sparse<R::Elem>> {
    // Each monomial is its last variable times an earlier one, whose remainder is kept.
    let (mut span, mut monomials, mut remainders) =
        (Span::new(ring), vec![(Monomial::default(), 0)], vec![start]);
    let next = move |place: usize| {
        let (monomial, parent) = monomials.get(place)?.clone();
        let last = monomial.factors().next_back().map(|factor| factor.0);
        let product = last.map_or_else(|| remainders[0].clone(), |i| remainders[parent].mul(ring, &forms[i]));
        let multiple = |i| (monomial.times(&Monomial::power(i, 1)), place + 1);
        monomials.extend((last.unwrap_or(0)..forms.len()).map(multiple));
        remainders.push(ideal.normal_form(&product, budget)?);
        budget.charge(span.cost() / 4)?;
        span.insert(remainders[place + 1].clone(), Sparse::new(ring, [(monomial, ring.one())]), budget)
    };
    (0..most).map_while(next).flatten()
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

/// A larger ideal with the same zeros, if a member of its basis has a repeated factor.
pub fn nearer_radical<R: Ring>(ring: &R, ideal: &Ideal<R>, n: usize, budget: &Budget) -> Option<Ideal<R>> {
    let mut larger: Option<Ideal<R>> = None;
    loop {
        let basis = larger.as_ref().unwrap_or(ideal).basis();
        let simpler =
            |f| without_repeats(ring, f, n, &budget.allowing(budget.steps_left() / (2 * basis.len())));
        let more: Vec<_> = basis.iter().filter(|f| f.degree() > 1).filter_map(simpler).collect();
        match (!more.is_empty()).then(|| Ideal::new(ring, &[&more, basis].concat(), budget)).flatten() {
            Some(next) => larger = Some(next),
            None => return larger,
        }
    }
}

/// The ideal with values for variables until its zeros are finitely many, and how many values that took.
pub fn finite_slice<R: Ring>(
    ring: &R,
    ideal: &Ideal<R>,
    value: &mut dyn FnMut(usize) -> R::Elem,
    budget: &Budget,
) -> Option<(Ideal<R>, usize)> {
    let (mut slice, mut count) = (ideal.clone(), 0);
    while let Some(i) = slice.free_variable() {
        let plane = Sparse::variable(ring, i).add(ring, &Sparse::constant(ring, ring.neg(&value(i))));
        (slice, count) = (Ideal::new(ring, &[slice.basis(), &[plane]].concat(), budget)?, count + 1);
    }
    Some((slice, count))
}
