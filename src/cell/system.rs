//! Equations on a cell, as exact local forms.

use super::{Cell, Substitution, substitute};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Residue, Ring, Truncated};
use crate::budget::Budget;
use crate::field::LocalField;
use crate::space::Polydisc;

pub type Exact<K> = Sparse<<K as LocalField>::Element>;
pub type Digit<K> = Residue<<K as LocalField>::Wide>;
pub type Reduced<K> = Sparse<Digit<K>>;

pub struct System<K: LocalField> {
    pub cell: Cell<K::Element>,
    /// Primitive combinations of the equations, with the same zeros.
    pub forms: Vec<Exact<K>>,
    /// The forms modulo π. Their leading monomials differ.
    pub reductions: Vec<Reduced<K>>,
    pub depth: u32,
}

impl<K: LocalField> System<K> {
    /// Equations that are linearly independent, on the product of the discs `π^order·O`.
    pub fn around_zero(
        field: &K,
        ring: &K::Wide,
        equations: &[Exact<K>],
        orders: &[i64],
        budget: &Budget,
    ) -> Option<Self> {
        let (zero, one) = (field.exact().zero(), field.exact().one());
        let row = |(i, &order)| Substitution::along(i, zero.clone(), field.shift(&one, order));
        let cell = Cell(orders.iter().enumerate().map(row).collect());
        let changes: Vec<_> = cell.0.iter().filter(|row| row.scale != one).cloned().collect();
        Self { cell, forms: Vec::new(), reductions: Vec::new(), depth: 0 }
            .with(field, ring, equations, &changes, budget)
    }

    /// The points that reduce into a subspace.
    pub fn child(
        &self,
        field: &K,
        ring: &K::Wide,
        subspace: &[Substitution<Digit<K>>],
        budget: &Budget,
    ) -> Option<Self> {
        let scale = field.shift(&field.exact().one(), 1);
        let lifted = |plane: &Substitution<_>| Substitution {
            scale: scale.clone(),
            ..plane.map(|c| ring.lift(&ring.digit(c)))
        };
        let (changes, mut cell) = (Vec::from_iter(subspace.iter().map(lifted)), self.cell.clone());
        changes.iter().for_each(|change| cell.narrow(field.exact(), change));
        let child = Self { cell, forms: Vec::new(), reductions: Vec::new(), depth: self.depth + 1 };
        child.with(field, ring, &self.forms, &changes, budget)
    }

    /// Substitutes, and then row-reduces the forms until their reductions are independent. Otherwise two
    /// equations that agree to many digits would look like one.
    fn with(
        mut self,
        field: &K,
        ring: &K::Wide,
        forms: &[Exact<K>],
        changes: &[Substitution<K::Element>],
        budget: &Budget,
    ) -> Option<Self> {
        let (exact, residues) = (field.exact(), ring.residues());
        for form in forms {
            let mut form = substitute(exact, form, changes, budget)?;
            loop {
                form = primitive(field, &form);
                let reduction = reduce::<K>(ring, &form);
                let (lead, c) = reduction.terms().last().expect("the forms are independent");
                let mut leads = self.reductions.iter().filter_map(|g| g.terms().last()).enumerate();
                let Some((row, (_, pivot))) = leads.find(|(_, term)| term.0 == *lead) else {
                    self.forms.push(form);
                    self.reductions.push(reduction);
                    break;
                };
                budget.check()?;
                let factor = residues.mul(c, &residues.inverse(pivot).expect("the pivot is not zero"));
                let factor = exact.neg(&ring.lift(&ring.digit(&factor)));
                form = form.add_multiple(exact, &self.forms[row], &factor);
            }
        }
        Some(self)
    }

    pub fn dimension(&self) -> usize {
        self.cell.0.len()
    }

    /// The centre and the order of each coordinate's range.
    pub fn ranges(&self, field: &K) -> impl Iterator<Item = (K::Element, i64)> {
        self.cell.0.iter().map(|row| row.offset.clone()).zip(self.cell.orders(field).flatten())
    }

    pub fn hull(&self, field: &K) -> Polydisc<K> {
        self.cell.hull(field, |_| 0)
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
