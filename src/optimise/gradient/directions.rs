//! The few directions in which an objective can fall, found without listing children.

use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::{FiniteField, Random, Residue, Truncated};
use crate::budget::Budget;
use crate::cell::residue;
use crate::field::LocalField;
use crate::geometry::{Direction, Expanded, Heading};
use crate::space::{Polydisc, Polydiscs};

/// Up along each coordinate; down along one to where a norm falls; and down along several, to a zero of one term's
/// dominant part or of them all.
pub fn promising<K: LocalField>(
    expanded: &Expanded<K>,
    space: &Polydiscs<K>,
    base: &Polydisc<K>,
    rng: &mut Random,
    budget: &Budget,
) -> Vec<Direction<K>> {
    let (field, digits, n) = (base.field(), base.digits(), base.dimension());
    let ring = field.wide(1);
    let residues = ring.residues();
    let dominant = |polynomial| {
        let terms = expanded.terms(polynomial, &digits);
        let least = terms.iter().map(|term| &term.1).min();
        let leading = |c| ring.residue(&ring.integral(&field.shift(c, -field.order(c).unwrap_or(0))));
        Sparse::new(
            residues,
            terms
                .iter()
                .filter(|term| Some(&term.1) == least)
                .map(|((monomial, c), _)| (monomial.clone(), leading(c))),
        )
    };
    let parts: Vec<_> =
        (0..expanded.polynomials.len()).map(dominant).filter(|part| part.degree() > 0).collect();
    let is_vertex = |i: usize| base.discs()[i].is_vertex(field);
    let down = |i: usize, residue: &Residue<K::Wide>| {
        let number = if is_vertex(i) { residues.number(residue) } else { 0u8.into() };
        let child = base.discs()[i].child(field, &number).filter(|_| digits[i] < space.precision.into());
        child.map_or(Heading::Stay, |child| Heading::Down(child.centre().clone()))
    };

    let can_grow = |&i: &usize| {
        digits[i] > *space.start.discs()[i].digits()
            && (space.real_radii
                || digits[i] > field.valuation_of_order(space.start.discs()[i].order(field).unwrap_or(0)))
    };
    let mut directions: Vec<_> =
        (0..n).filter(can_grow).map(|i| Direction::along(base, i, Heading::Up)).collect();
    for part in parts.iter().take_while(|_| budget.has_time()) {
        for i in part.variables() {
            // A factor in this variable alone divides the coefficient of each monomial in the others.
            let others = |monomial: &Monomial| monomial.with_exponent(i, 0);
            let slice = part.terms().iter().filter(|term| others(&term.0) == others(&part.terms()[0].0));
            let slice = Sparse::new(
                residues,
                slice.map(|(monomial, c)| (Monomial::power(i, monomial.exponent(i)), c.clone())),
            );
            directions.extend(
                Dense::from_sparse(residues, &slice)
                    .roots_while(residues, budget)
                    .iter()
                    .flatten()
                    .map(|root| Direction::along(base, i, down(i, root))),
            );
        }
    }
    // Inside an edge the only way down is towards the centre.
    let on_vertices = |part: &Sparse<_>| {
        Sparse::new(
            residues,
            part.terms().iter().filter(|term| term.0.factors().all(|factor| is_vertex(factor.0))).cloned(),
        )
    };
    for system in parts.chunks(1).chain([&parts[..]]).take_while(|_| budget.has_time()) {
        let moves = |i| system.iter().any(|part| part.degree_in(i) > 0);
        if (0..n).filter(|&i| moves(i)).count() > 1
            && let Some(zero) =
                residue::point(residues, &system.iter().map(on_vertices).collect::<Vec<_>>(), n, rng, budget)
        {
            directions.push(Direction {
                base: base.clone(),
                headings: (0..n).map(|i| if moves(i) { down(i, &zero[i]) } else { Heading::Stay }).collect(),
            });
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    directions.retain(|direction| {
        direction.headings.iter().any(|heading| *heading != Heading::Stay)
            && seen.insert(direction.headings.clone())
    });
    directions
}
