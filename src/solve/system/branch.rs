//! Affine subspaces over the residue field that hold every zero of a system.

use super::cell::{Subspace, is_homogeneous, substitute};
use crate::arith::{FiniteField, Ring};
use crate::polynomial::Sparse;
use crate::polynomial::ideal::Span;
use crate::polynomial::residue::{Zeros, zeros};

/// The subspace on which some variables take these values.
pub fn fixing<R: Ring>(field: &R, variables: &[usize], point: &[R::Elem]) -> Subspace<R::Elem> {
    variables.iter().map(|&i| (i, Sparse::constant(field, point[i].clone()))).collect()
}

/// The common zeros of affine functions, or `None` if there are none.
pub fn kernel<R: Ring>(
    field: &R,
    functions: impl IntoIterator<Item = Sparse<R::Elem>>,
) -> Option<Subspace<R::Elem>> {
    let mut subspace = Subspace::new();
    for f in Span::basis(field, functions) {
        let ((lead, _), rest) = f.terms().split_last()?;
        let rest = Sparse::new(field, rest.iter().cloned()).neg(field);
        subspace.push((lead.factors().next()?.0, substitute(field, &rest, &subspace)));
    }
    Some(subspace)
}

/// The zeros of `f`, if it is a cone with no rational point off its vertex: a power of an affine function, say,
/// or a norm form in several. One lattice cell then stands for what may be very many polydiscs.
pub fn vertex<F: FiniteField>(field: &F, f: &Sparse<F::Elem>, n: usize) -> Option<Subspace<F::Elem>> {
    if f.degree() < 2 {
        return None;
    }
    let mut derivatives = vec![f.clone()];
    for _ in 1..f.degree() {
        let next = derivatives.iter().flat_map(|g| (0..n).map(|i| g.derivative(field, i)));
        derivatives = Span::basis(field, next);
    }
    let vertex = kernel(field, derivatives).filter(|vertex| !vertex.is_empty())?;
    // In coordinates that measure the distance from the vertex, no other coordinate may be left.
    let away = |(i, rest): &(usize, Sparse<F::Elem>)| (*i, Sparse::variable(field, *i).add(field, rest));
    let form = substitute(field, f, &vertex.iter().map(away).collect::<Vec<_>>());
    let mut across: Vec<_> = vertex.iter().map(|binding| binding.0).collect();
    across.sort_unstable();
    let is_cone = is_homogeneous(&form) && form.variables() == across;
    (is_cone && is_anisotropic(field, &[form], &across)).then_some(vertex)
}

/// Whether it is proved that homogeneous forms in these variables vanish together only at zero.
fn is_anisotropic<F: FiniteField>(field: &F, forms: &[Sparse<F::Elem>], variables: &[usize]) -> bool {
    (0..variables.len()).all(|first| {
        let value = |k| (variables[k], Sparse::constant(field, field.integer((k == first).into())));
        let chart: Vec<_> = (0..=first).map(value).collect();
        let system: Vec<_> = forms.iter().map(|f| substitute(field, f, &chart)).collect();
        matches!(zeros(field, &system, 0, &|| true), Zeros::All { points, .. } if points.is_empty())
    })
}
