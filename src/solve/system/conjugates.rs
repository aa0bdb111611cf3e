//! Varieties over a finite field whose components are conjugate, so that rational points lie only where those meet.
//!
//! On a hypersurface `g = 0`, with `h` a derivative of `g`, some quotients `G/h` are constant on each component, and
//! a general one tells the components apart (Ruppert; Gao, "Factoring multivariate polynomials via partial differential
//! equations"). Its minimal polynomial is checked exactly, so chance decides only whether anything is found.

use super::algebra::{finite_slice, relations, without_repeats};
use crate::algebra::ideal::{Ideal, Span, variables};
use crate::algebra::{Algebra, Dense, Monomial, Sparse};
use crate::arith::{FiniteField, Random, Ring};
use crate::budget::Budget;
use crate::cell::{Substitution, count_up_to, hensel, of_degree};

/// The most unknown coefficients in a polynomial that is sought.
const MOST_TERMS: f64 = 500.0;
/// The most terms that a polynomial may have on a hyperplane, if it is to be tested for a norm.
const MOST_NORM_TERMS: f64 = 2000.0;

/// A basis of an ideal, as large as can be found, that has the same rational zeros as `system`.
pub fn rational_part<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    rng: &mut Random,
    budget: &Budget,
) -> Option<Vec<Sparse<F::Elem>>> {
    let mut ideal = Ideal::new(field, system, budget)?;
    while !ideal.is_zero_dimensional() {
        let Some(larger) = enlarged(field, &ideal, rng, budget) else { break };
        ideal = larger;
    }
    Some(ideal.basis().to_vec())
}

fn enlarged<F: FiniteField>(
    field: &F,
    ideal: &Ideal<F>,
    rng: &mut Random,
    budget: &Budget,
) -> Option<Ideal<F>> {
    let (basis, occurring) = (ideal.basis(), variables(ideal.basis()));
    let with = |more: Vec<Sparse<F::Elem>>| {
        Ideal::new(field, &[basis, &more].concat(), budget).filter(|larger| larger.basis() != basis)
    };
    let own = |g: &Sparse<F::Elem>| {
        let used = g.variables();
        let implied = implied(
            field,
            &g.renumber(field, |i| used.partition_point(|&other| other < i)),
            used.len(),
            rng,
            budget,
        )?;
        with(implied.iter().map(|f| f.renumber(field, |i| used[i])).collect())
    };
    basis.iter().filter(|g| g.degree() > 1).find_map(own).or_else(|| {
        // A general projection of the variety is a hypersurface, with components that are conjugate in the same way.
        (basis.len() > 1).then_some(())?;
        let dimension = finite_slice(field, ideal, &mut |_| field.random(rng), budget)?.1;
        let mut form =
            || Sparse::new(field, occurring.iter().map(|&i| (Monomial::power(i, 1), field.random(rng))));
        let forms = Vec::from_iter((0..=dimension).map(|_| form()));
        let one = Sparse::constant(field, field.one());
        let relation = relations(field, ideal, one, &forms, MOST_TERMS as usize, budget).next()?;
        let implied = implied(field, &relation, forms.len(), rng, budget)?;
        let pulled_back = |f: &Sparse<F::Elem>| {
            let moved = f.renumber(field, |i| occurring[occurring.len() - 1] + 1 + i);
            let mut places = forms.iter().zip(occurring[occurring.len() - 1] + 1..);
            places.try_fold(moved, |f, (form, i)| f.substitute_while(field, i, form, budget))
        };
        with(implied.iter().map(pulled_back).collect::<Option<_>>()?)
    })
}

/// Polynomials that vanish at each rational zero of `g`, in `n` variables, if it has a repeated factor or some
/// component that is not defined over the field.
fn implied<F: FiniteField>(
    field: &F,
    g: &Sparse<F::Elem>,
    n: usize,
    rng: &mut Random,
    budget: &Budget,
) -> Option<Vec<Sparse<F::Elem>>> {
    if let Some(planes) = conjugate_planes(field, g, n, rng, budget) {
        return Some(planes);
    }
    (n > 1 && count_up_to(n, g.degree().checked_sub(1)?) <= MOST_TERMS).then_some(())?;
    let [v, w] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| field.random(rng))));
    let along = |direction: &[F::Elem], f: &Sparse<F::Elem>| {
        let parts = direction.iter().enumerate();
        parts.fold(Sparse::default(), |sum, (i, c)| sum.add_multiple(field, &f.derivative(field, i), c))
    };
    let (ideal, minus) = (Ideal::new(field, std::slice::from_ref(g), budget)?, field.integer(-1));
    let determinant = |[a, b, c, d]: [&Sparse<F::Elem>; 4]| {
        budget.charge((a.terms().len() * d.terms().len() + b.terms().len() * c.terms().len()) / 4)?;
        ideal.normal_form(&a.mul(field, d).add_multiple(field, &b.mul(field, c), &minus), budget)
    };
    let (h, h_w) = (along(&v, g), along(&w, g));
    if !are_coprime(field, g, &h, n, rng) {
        return Some(vec![without_repeats(field, g, n, budget)?]);
    }
    // The derivation that is tangent to the hypersurface in the plane of the two directions kills each quotient.
    let tangent = |f: &Sparse<F::Elem>| determinant([&h, &h_w, &along(&v, f), &along(&w, f)]);
    let (turned, mut span, mut numerators) = (tangent(&h)?, Span::new(field), Vec::new());
    for monomial in (g.terms()[0].0.degree().max(1) - 1..g.degree()).flat_map(|degree| of_degree(n, degree)) {
        let term = Sparse::new(field, [(monomial, field.one())]);
        budget.charge(span.cost() / 16)?;
        numerators.extend(span.insert(determinant([&h, &term, &turned, &tangent(&term)?])?, term, budget)?);
    }
    let random = |sum: Sparse<F::Elem>, f| sum.add_multiple(field, f, &field.random(rng));
    let top = numerators.iter().fold(Sparse::default(), random);
    let factors = minimal_polynomial(field, &ideal, &top, &h, &numerators, budget)?.factors(field, budget)?;
    (factors.last()?.0.degree() > 1).then_some(())?;
    let orbit = factors[0].0.degree();
    if orbit > 1 {
        // So many components meet at each rational point, which therefore has that multiplicity.
        let mut derivatives = vec![g.clone()];
        for _ in 1..orbit {
            let more = derivatives.iter().flat_map(|f| (0..n).map(|i| f.derivative(field, i)));
            derivatives = Span::basis_while(field, more.chain(derivatives.clone()), budget)?;
        }
        return Some(derivatives);
    }
    // At a rational point where `h` is not zero, the quotient is a rational root.
    let linear = factors.iter().filter(|factor| factor.0.degree() == 1);
    let parts = linear.map(|factor| top.clone().add_multiple(field, &h, &factor.0.coefficients()[0]));
    let product = parts.fold(h.clone(), |product, part| product.mul(field, &part));
    Some(vec![product])
}

/// Whether a random line shows that `g` and `h` have no common factor.
fn are_coprime<F: FiniteField>(
    field: &F,
    g: &Sparse<F::Elem>,
    h: &Sparse<F::Elem>,
    n: usize,
    rng: &mut Random,
) -> bool {
    let line = random_line(field, n, rng);
    let [a, b] = [g, h].map(|f| on_line(field, f, &line));
    a.degree() == g.degree() as usize && a.gcd(field, &b).degree() == 0
}

/// Each of `n` coordinates, in terms of a further variable.
fn random_line<F: FiniteField>(field: &F, n: usize, rng: &mut Random) -> Vec<Sparse<F::Elem>> {
    (0..n).map(|_| Sparse::new(field, [0, 1].map(|k| (Monomial::power(n, k), field.random(rng))))).collect()
}

fn on_line<F: FiniteField>(field: &F, f: &Sparse<F::Elem>, line: &[Sparse<F::Elem>]) -> Dense<F::Elem> {
    Dense::from_sparse(field, &line.iter().zip(0..).fold(f.clone(), |f, (x, i)| f.substitute(field, i, x)))
}

/// Affine functions with the rational zeros of `g`, if a random line shows that it is the norm of one over an extension.
///
/// Let `g` be irreducible of full degree on the line, and vanish on its tangent plane at a point there. The conjugates of
/// that plane are as many as the degree, so they are all of `g = 0`, and a rational point of one lies on each.
fn conjugate_planes<F: FiniteField>(
    field: &F,
    g: &Sparse<F::Elem>,
    n: usize,
    rng: &mut Random,
    budget: &Budget,
) -> Option<Vec<Sparse<F::Elem>>> {
    (n > 1 && g.degree() > 2 && count_up_to(n - 1, g.degree()) <= MOST_NORM_TERMS).then_some(())?;
    budget.charge(g.terms().len() * g.degree() as usize)?;
    let line = random_line(field, n, rng);
    let modulus = Some(on_line(field, g, &line)).filter(|h| h.degree() == g.degree() as usize)?.monic(field);
    let extension = Some(Algebra { base: field.clone(), modulus }).filter(Algebra::is_field)?;
    let point = Vec::from_iter(line.iter().map(|x| Dense::from_sparse(field, x)));
    let g = g.map(&extension, |c| Dense::new(field, vec![c.clone()]));
    let slopes = hensel::gradient(&extension, &g, &point);
    let constant = (Monomial::default(), extension.neg(&extension.dot(slopes.iter().zip(&point))));
    let tangent =
        Sparse::new(&extension, (0..n).map(|i| Monomial::power(i, 1)).zip(slopes).chain([constant]));
    Substitution::zeros_of(&extension, &tangent)?.apply(&extension, g, budget)?.is_zero().then_some(())?;
    let part =
        |k: usize| tangent.map(field, |c| c.coefficients().get(k).cloned().unwrap_or_else(|| field.zero()));
    Some((0..extension.modulus.degree()).map(part).filter(|f| !f.is_zero()).collect())
}

/// A polynomial that vanishes at `top/bottom` on the zeros of the ideal where `bottom` is not zero, if the powers of
/// that quotient have their numerators in the span of `numerators`.
fn minimal_polynomial<F: FiniteField>(
    field: &F,
    ideal: &Ideal<F>,
    top: &Sparse<F::Elem>,
    bottom: &Sparse<F::Elem>,
    numerators: &[Sparse<F::Elem>],
    budget: &Budget,
) -> Option<Dense<F::Elem>> {
    let (mut multiples, mut powers, mut power) = (Span::new(field), Span::new(field), bottom.clone());
    for f in numerators {
        multiples.insert(ideal.normal_form(&f.mul(field, bottom), budget)?, f.neg(field), budget)?;
    }
    for k in 0..=numerators.len() as u32 {
        let label = Sparse::new(field, [(Monomial::power(0, k), field.one())]);
        if let Some(relation) = powers.insert(power.clone(), label, budget)? {
            return Some(Dense::from_sparse(field, &relation));
        }
        power = multiples.insert(
            ideal.normal_form(&power.mul(field, top), budget)?,
            Sparse::default(),
            budget,
        )??;
    }
    None
}
