//! The same problem in a form whose bounds close: interval arithmetic knows nothing of 0/0.

use std::sync::Arc;

use super::quotients::{ALGEBRA_STEPS, Norms, cancelled, exact, has_fractions};
use crate::algebra::Sparse;
use crate::algebra::ideal::Ideal;
use crate::arith::{Rational, Rationals};
use crate::budget::ENDLESS;
use crate::field::{LocalField, Valuation};
use crate::objective::{Constrained, Constraint, Expression, Fold, Formula, Value};
use crate::polynomial::{Names, Polynomial};
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};

impl Constrained {
    /// A problem with the same least value, whose feasible polydiscs are feasible here and have the same values.
    /// It also says whether that leaves out smaller copies of polydiscs.
    pub(super) fn restated<K: LocalField>(&self, space: &Polydiscs<K>) -> (Self, bool) {
        let (field, denominators) = (space.start.field(), self.denominators());
        if space.real_radii || self.constraints.is_empty() && denominators.is_empty() {
            return (self.clone(), false);
        }
        let (names, start) = (self.names(), space.start());
        let simpler = |part: &Expression| Expression::of(cancelled(&part.formula, &names, &start));
        let constraint = |old: &Constraint| match &*old.excess.formula {
            Formula::Input(f) if old.is_equation() => Constraint::equation(square_free(f, field)),
            _ => Constraint { excess: simpler(&old.excess), ..*old },
        };
        let mut new = simpler(&self.objective).subject_to(self.constraints.iter().map(constraint));
        if let Some(fewer) = has_fractions(field).then(|| new.fewer_equations(&names)).flatten() {
            new.constraints = fewer;
        }
        let is_singular = !new.denominators().is_empty();
        new.constraints.extend(denominators);
        let primitive = is_singular.then(|| new.primitive(&names, &start)).flatten();
        let omits_copies = primitive.is_some();
        new.constraints.extend(primitive);
        (new, omits_copies)
    }

    /// Fewer equations for the same ideal, if there are such. Hensel's lemma proves nothing of a surplus.
    fn fewer_equations(&self, names: &Names) -> Option<Vec<Constraint>> {
        let (mut equations, budget) = (Vec::new(), ENDLESS.allowing(ALGEBRA_STEPS));
        let (stated, mut others): (Vec<_>, Vec<_>) =
            self.constraints.iter().cloned().partition(Constraint::is_equation);
        stated
            .iter()
            .for_each(|old| old.excess.formula.for_each_norm(&mut |f| equations.extend(exact(f, names))));
        (equations.len() > 1).then_some(())?;
        let whole = Ideal::new(&Rationals, &equations, &budget)?;
        if whole.basis().len() < equations.len() {
            equations = whole.basis().to_vec();
        }
        for place in (0..equations.len()).rev() {
            let f = equations.remove(place);
            let rest =
                Ideal::new(&Rationals, &equations, &budget).and_then(|rest| rest.normal_form(&f, &budget));
            if !rest.is_some_and(|rest| rest.is_zero()) {
                equations.insert(place, f);
            }
        }
        others.extend(equations.into_iter().map(|f| Constraint::equation(Polynomial::new(names.clone(), f))));
        Some(others)
    }

    /// If scaling about a zero of the denominators changes nothing, the constraint to be as far from it as the start
    /// allows. Any other polydisc is a smaller copy of one that is.
    fn primitive<K: LocalField>(&self, names: &Names, start: &Polydisc<K>) -> Option<Constraint> {
        let (field, n) = (start.field(), start.dimension());
        (names.len() == n && !names.has_symbols(field) && has_fractions(field)).then_some(())?;
        let centre = self.vertex(names)?;
        let elements = centre.iter().map(|c| field.rational(c).ok()).collect::<Option<Vec<_>>>()?;
        let vertex = Polydisc::point(field, elements);
        (start.contains(&vertex) && self.value(&vertex).is_ok_and(|value| value.is_none())).then_some(())?;
        let offset = |i: usize, c: Rational| {
            Sparse::variable(&Rationals, i).add(&Rationals, &Sparse::constant(&Rationals, c))
        };
        let degree = |f: &Arc<Polynomial>| {
            let budget = ENDLESS.allowing(ALGEBRA_STEPS);
            let moved = (0..n).filter(|&i| !centre[i].is_zero()).try_fold(exact(f, names)?, |f, i| {
                f.substitute_while(&Rationals, i, &offset(i, centre[i].clone()), &budget)
            })?;
            moved.is_homogeneous().then(|| i64::from(moved.degree()).into())
        };
        (scaling(&self.objective.formula, &degree)?.is_zero()
            && self
                .constraints
                .iter()
                .all(|constraint| scaling(&constraint.excess.formula, &degree).is_some()))
        .then_some(())?;
        let distance = |(i, digits): (usize, &Valuation)| {
            let radius: Value = super::absolute(field.prime(), digits);
            let from_vertex = Polynomial::new(names.clone(), offset(i, -&centre[i])).abs();
            Some(from_vertex * radius.exact()?.recip()?)
        };
        let distances = start.digits().iter().enumerate().map(distance).collect::<Option<Vec<_>>>()?;
        Some(Constraint::at_most(1, distances.into_iter().reduce(Expression::max)?))
    }

    /// A common zero of the affine polynomials in denominators, with 0 for any coordinate that they leave free.
    fn vertex(&self, names: &Names) -> Option<Vec<Rational>> {
        let (mut planes, budget) = (Vec::new(), ENDLESS.allowing(ALGEBRA_STEPS));
        for denominator in self.denominators() {
            denominator.excess.formula.for_each_norm(&mut |f| planes.extend(exact(f, names)));
        }
        // The vertex of a cone of degree d is a zero of its derivatives of order d - 1.
        for f in std::mem::take(&mut planes) {
            let mut layer = vec![f];
            while layer.first().is_some_and(|f| f.degree() > 1) {
                budget.charge(64 * names.len() * layer.iter().map(|f| f.terms().len()).sum::<usize>())?;
                let degree = layer[0].degree() - 1;
                let slopes = layer.iter().flat_map(|f| (0..names.len()).map(|i| f.derivative(&Rationals, i)));
                layer = slopes.filter(|slope| slope.degree() == degree).collect();
            }
            planes.extend(layer.into_iter().filter(|f| f.degree() == 1));
        }
        let ideal = Ideal::new(&Rationals, &planes, &budget)?;
        let origin = vec![Rational::ZERO; names.len()];
        let coordinate = |i| {
            Some(ideal.normal_form(&Sparse::variable(&Rationals, i), &budget)?.evaluate(&Rationals, &origin))
        };
        (0..names.len()).map(coordinate).collect()
    }
}

/// Hensel's lemma proves only simple zeros.
fn square_free(f: &Polynomial, field: &impl LocalField) -> Polynomial {
    let simple = (f.is_exact() && has_fractions(field))
        .then(|| f.exact.square_free(&Rationals, &ENDLESS.allowing(ALGEBRA_STEPS)));
    simple.flatten().map_or_else(|| f.clone(), |exact| Polynomial::new(f.names.clone(), exact))
}

/// The `k` for which a formula scales as `|λ|^k`, given that of each norm.
fn scaling(formula: &Norms, degree: &impl Fn(&Arc<Polynomial>) -> Option<Rational>) -> Option<Rational> {
    let is_zero = |part: &&Norms| matches!(part, Formula::Constant(c) if c.is_zero());
    let operands = formula.operands().iter().filter(|part| !is_zero(part));
    let degrees = operands.map(|part| scaling(part, degree)).collect::<Option<Vec<_>>>()?;
    let first = degrees.first().cloned().unwrap_or_default();
    match formula {
        Formula::Input(f) => degree(f),
        Formula::Fold(Fold::Product, _) => Some(degrees.iter().fold(Rational::ZERO, |sum, k| sum + k)),
        Formula::Power(_, exponent) => Some(&first * exponent),
        Formula::Apply(..) => first.is_zero().then_some(first),
        _ => degrees.iter().all(|k| *k == first).then_some(first),
    }
}
