//! Lattice cells `a + M·O^n`, with the exact local forms of a system on them.

use crate::algebra::{Monomial, Sparse, matrix};
use crate::arith::{Residue, Ring, Truncated};
use crate::budget::{Budget, to_the_end};
use crate::field::LocalField;
use crate::space::{Disc, Polydisc};

pub type Exact<K> = Sparse<<K as LocalField>::Element>;
pub type Digit<K> = Residue<<K as LocalField>::Wide>;
pub type Reduced<K> = Sparse<Digit<K>>;

/// An affine subspace over the residue field: some variables, each as an affine function of the others.
pub type Subspace<E> = Vec<(usize, Sparse<E>)>;

pub struct Cell<K: LocalField> {
    /// Each coordinate as an affine function of the local variables, which range over the integers.
    map: Vec<Exact<K>>,
    /// Primitive combinations of the equations, with the same zeros.
    pub forms: Vec<Exact<K>>,
    /// The forms modulo π. Their leading monomials differ.
    pub reductions: Vec<Reduced<K>>,
    pub depth: u32,
}

impl<K: LocalField> Cell<K> {
    /// The product of the discs `π^order·O`. The equations are linearly independent.
    pub fn around_zero(
        field: &K,
        ring: &K::Wide,
        equations: &[Exact<K>],
        orders: &[i64],
        budget: &Budget,
    ) -> Option<Self> {
        let identity: Vec<_> = (0..orders.len()).map(|i| Sparse::variable(field.exact(), i)).collect();
        let images: Vec<_> = (0..orders.len())
            .filter(|&i| orders[i] != 0)
            .map(|i| (i, shift(field, &identity[i], orders[i])))
            .collect();
        Self::new(field, ring, &identity, equations, &images, 0, budget)
    }

    /// The points that reduce into the subspace.
    pub fn child(
        &self,
        field: &K,
        ring: &K::Wide,
        subspace: &Subspace<Digit<K>>,
        budget: &Budget,
    ) -> Option<Self> {
        let exact = field.exact();
        let image = |(i, rest): &(usize, Reduced<K>)| {
            let rest = rest.map(exact, |c| ring.lift(&ring.digit(c)));
            (*i, shift(field, &Sparse::variable(exact, *i), 1).add(exact, &rest))
        };
        let images: Vec<_> = subspace.iter().map(image).collect();
        Self::new(field, ring, &self.map, &self.forms, &images, self.depth + 1, budget)
    }

    /// Substitutes, and then row-reduces the forms until their reductions are independent. Otherwise two
    /// equations that agree to many digits would look like one.
    fn new(
        field: &K,
        ring: &K::Wide,
        map: &[Exact<K>],
        forms: &[Exact<K>],
        images: &[(usize, Exact<K>)],
        depth: u32,
        budget: &Budget,
    ) -> Option<Self> {
        let (exact, residues) = (field.exact(), ring.residues());
        let map = map.iter().map(|x| substitute(exact, x, images)).collect();
        let mut cell = Self { map, forms: Vec::new(), reductions: Vec::new(), depth };
        for form in forms {
            let mut form = substitute_while(exact, form, images, budget)?;
            loop {
                form = primitive(field, &form);
                let reduction = reduce::<K>(ring, &form);
                let (lead, c) = reduction.terms().last().expect("the forms are independent");
                let mut leads = cell.reductions.iter().filter_map(|g| g.terms().last()).enumerate();
                let Some((row, (_, pivot))) = leads.find(|(_, term)| term.0 == *lead) else {
                    cell.forms.push(form);
                    cell.reductions.push(reduction);
                    break;
                };
                budget.check()?;
                let factor = residues.mul(c, &residues.inverse(pivot).expect("the pivot is not zero"));
                let factor = exact.neg(&ring.lift(&ring.digit(&factor)));
                form = form.add_multiple(exact, &cell.forms[row], &factor);
            }
        }
        Some(cell)
    }

    pub fn dimension(&self) -> usize {
        self.map.len()
    }

    /// The point with these local coordinates.
    pub fn point(&self, field: &K, local: &[K::Element]) -> Vec<K::Element> {
        self.map.iter().map(|x| x.evaluate(field.exact(), local)).collect()
    }

    /// The local coordinates of a point, if it lies in the cell.
    pub fn locate(&self, field: &K, point: &[K::Element]) -> Option<Vec<K::Element>> {
        let (exact, n) = (field.exact(), self.dimension());
        let rows = self.map.iter().zip(point).map(|(x, target)| {
            let mut row = affine_row(exact, x, n);
            let centre = row.pop().expect("the constant term is last");
            (row, exact.sub(target, &centre))
        });
        matrix::solve(exact, n, rows)
            .filter(|local| local.iter().all(|u| field.order(u).is_none_or(|k| k >= 0)))
    }

    /// The centre and the order of each coordinate's range.
    pub fn ranges(&self, field: &K) -> impl Iterator<Item = (K::Element, i64)> {
        self.map.iter().map(move |x| {
            let mut row = affine_row(field.exact(), x, self.dimension());
            let centre = row.pop().expect("the constant term is last");
            (centre, row.iter().filter_map(|c| field.order(c)).min().expect("the map is invertible"))
        })
    }

    /// The smallest polydisc around the cell.
    pub fn hull(&self, field: &K) -> Polydisc<K> {
        let disc = |(centre, order)| Disc::canonical(field, &centre, field.valuation_of_order(order));
        Polydisc::of(field, self.ranges(field).map(disc))
    }
}

/// `f` divided by the greatest power of π that leaves it integral.
pub fn primitive<K: LocalField>(field: &K, f: &Exact<K>) -> Exact<K> {
    shift(field, f, -f.terms().iter().filter_map(|term| field.order(&term.1)).min().unwrap_or(0))
}

/// A unit times `f`, whose sums and products need no long gcds.
pub fn without_slow_denominators<K: LocalField>(
    field: &K,
    mut f: Exact<K>,
    budget: &Budget,
) -> Option<Exact<K>> {
    while let Some(unit) = f.terms().iter().find_map(|term| field.slow_denominator(&term.1)) {
        let scaled =
            |(m, c): &(Monomial, _)| budget.has_time().then(|| (m.clone(), field.exact().mul(c, &unit)));
        f = Sparse::new(field.exact(), f.terms().iter().map(scaled).collect::<Option<Vec<_>>>()?);
    }
    Some(f)
}

/// `f·π^k`.
pub fn shift<K: LocalField>(field: &K, f: &Exact<K>, k: i64) -> Exact<K> {
    f.scale(field.exact(), &field.shift(&field.exact().one(), k))
}

/// An integral polynomial modulo π.
pub fn reduce<K: LocalField>(ring: &K::Wide, f: &Exact<K>) -> Reduced<K> {
    f.map(ring.residues(), |c| ring.residue(&ring.integral(c)))
}

/// Substitutes for one variable after another.
pub fn substitute<R: Ring>(
    ring: &R,
    f: &Sparse<R::Elem>,
    images: &[(usize, Sparse<R::Elem>)],
) -> Sparse<R::Elem> {
    to_the_end(|budget| substitute_while(ring, f, images, budget))
}

fn substitute_while<R: Ring>(
    ring: &R,
    f: &Sparse<R::Elem>,
    images: &[(usize, Sparse<R::Elem>)],
    budget: &Budget,
) -> Option<Sparse<R::Elem>> {
    images.iter().try_fold(f.clone(), |f, (i, image)| {
        if f.degree_in(*i) > 0 { f.substitute_while(ring, *i, image, budget) } else { Some(f) }
    })
}

/// `f(u + point)`.
pub fn translate<R: Ring>(ring: &R, f: &Sparse<R::Elem>, point: &[R::Elem]) -> Sparse<R::Elem> {
    let image = |i, c: &R::Elem| Sparse::variable(ring, i).add(ring, &Sparse::constant(ring, c.clone()));
    substitute(ring, f, &point.iter().enumerate().map(|(i, c)| (i, image(i, c))).collect::<Vec<_>>())
}

/// The coefficients of an affine function of `n` variables, and then its constant term.
pub fn affine_row<R: Ring>(ring: &R, f: &Sparse<R::Elem>, n: usize) -> Vec<R::Elem> {
    let mut row = vec![ring.zero(); n + 1];
    let place = |monomial: &Monomial| monomial.factors().next().map_or(n, |factor| factor.0);
    f.terms().iter().for_each(|(monomial, c)| row[place(monomial)] = c.clone());
    row
}

pub fn is_homogeneous<E: Clone>(f: &Sparse<E>) -> bool {
    f.terms().iter().all(|term| term.0.degree() == f.degree())
}
