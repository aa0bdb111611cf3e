//! Changes of variable, and the cells that they lead to.

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Residue, Ring, Truncated};
use crate::budget::Budget;
use crate::field::{LocalField, Valuation};
use crate::space::{Disc, Polydisc};

/// `u ↦ offset + Σ shearₖ·uₖ + scale·u` in one variable, where the `uₖ` are earlier variables.
#[derive(Clone, Debug)]
pub struct Substitution<E> {
    pub variable: usize,
    pub offset: E,
    pub shears: Vec<(usize, E)>,
    pub scale: E,
}

impl<E> Substitution<E> {
    /// One that involves no other variable.
    #[inline]
    pub fn along(variable: usize, offset: E, scale: E) -> Self {
        Self { variable, offset, shears: Vec::new(), scale }
    }

    pub fn map<F>(&self, image: impl Fn(&E) -> F) -> Substitution<F> {
        let shears = self.shears.iter().map(|(k, shear)| (*k, image(shear))).collect();
        Substitution {
            variable: self.variable,
            offset: image(&self.offset),
            shears,
            scale: image(&self.scale),
        }
    }

    /// Every coefficient.
    pub fn entries(&self) -> impl Iterator<Item = &E> {
        [&self.offset, &self.scale].into_iter().chain(self.shears.iter().map(|shear| &shear.1))
    }

    fn shear_of(&self, variable: usize) -> Option<usize> {
        self.shears.iter().position(|shear| shear.0 == variable)
    }
}

/// Over a residue field, substitutions with no scale: an affine subspace, on which each fixes one variable in turn.
pub type Subspace<E> = Vec<Substitution<E>>;

impl<E: Clone> Substitution<E> {
    /// Over a field, the hyperplane on which `constant + Σ slope·u` is zero, if some slope is not. It solves for the
    /// last variable, which keeps a cell triangular.
    pub fn solving(field: &impl Ring<Elem = E>, constant: &E, mut slopes: Vec<(usize, E)>) -> Option<Self> {
        let (variable, slope) = slopes.pop()?;
        let factor = field.neg(&field.inverse(&slope)?);
        slopes.iter_mut().for_each(|(_, slope)| *slope = field.mul(slope, &factor));
        Some(Self { variable, offset: field.mul(constant, &factor), shears: slopes, scale: field.zero() })
    }

    /// The same for a polynomial of degree at most 1.
    pub fn zeros_of(field: &impl Ring<Elem = E>, f: &Sparse<E>) -> Option<Self> {
        let slopes = f.terms().iter().rev().filter_map(|(m, c)| Some((m.factors().next()?.0, c.clone())));
        let constant =
            f.terms().first().filter(|term| term.0.is_one()).map_or(field.zero(), |term| term.1.clone());
        Self::solving(field, &constant, slopes.collect())
    }

    /// The part of a cell that reduces into this hyperplane over the residue field.
    pub fn lifted<R: Truncated<Residues: Ring<Elem = E>>>(&self, ring: &R) -> Substitution<R::Elem> {
        Substitution { scale: ring.shift_up(&ring.one(), 1), ..self.map(|c: &Residue<R>| ring.digit(c)) }
    }

    /// `f` after this change of variable.
    pub fn apply(&self, ring: &impl Ring<Elem = E>, f: Sparse<E>, budget: &Budget) -> Option<Sparse<E>> {
        if f.degree_in(self.variable) == 0 {
            return Some(f);
        }
        let slopes = self.shears.iter().cloned().chain([(self.variable, self.scale.clone())]);
        let terms = slopes
            .map(|(i, c)| (Monomial::power(i, 1), c))
            .chain([(Monomial::default(), self.offset.clone())]);
        f.substitute_while(ring, self.variable, &Sparse::new(ring, terms), budget)
    }
}

/// `f` after each change of variable in turn.
pub fn substitute<R: Ring>(
    ring: &R,
    f: &Sparse<R::Elem>,
    changes: &[Substitution<R::Elem>],
    budget: &Budget,
) -> Option<Sparse<R::Elem>> {
    changes.iter().try_fold(f.clone(), |f, change| change.apply(ring, f, budget))
}

/// The image `a + M·u` of the unit polydisc, as one substitution for each variable, so that `M` is lower
/// triangular. With no shears it is a polydisc, and otherwise a shifted lattice.
#[derive(Clone, Debug)]
pub struct Cell<E>(pub Vec<Substitution<E>>);

impl<E: Clone> Cell<E> {
    /// Moves to the part of this cell that `change` picks out.
    pub fn narrow(&mut self, ring: &impl Ring<Elem = E>, change: &Substitution<E>) {
        for row in &mut self.0[change.variable..] {
            let entry = match row.shear_of(change.variable) {
                Some(place) => &mut row.shears[place].1,
                None if row.variable == change.variable => &mut row.scale,
                None => continue,
            };
            let factor = std::mem::replace(entry, ring.mul(entry, &change.scale));
            row.offset = ring.mul_add(&factor, &change.offset, &row.offset);
            for (k, shear) in &change.shears {
                match row.shear_of(*k) {
                    Some(place) => row.shears[place].1 = ring.mul_add(&factor, shear, &row.shears[place].1),
                    None => row.shears.push((*k, ring.mul(&factor, shear))),
                }
            }
        }
    }

    /// The point `a + M·u`.
    pub fn at(&self, ring: &impl Ring<Elem = E>, u: &[E]) -> Vec<E> {
        let coordinate = |row: &Substitution<E>| {
            let own = ring.mul_add(&row.scale, &u[row.variable], &row.offset);
            row.shears.iter().fold(own, |sum, (k, shear)| ring.mul_add(shear, &u[*k], &sum))
        };
        self.0.iter().map(coordinate).collect()
    }

    /// The change in `u` that moves each coordinate by so much. It is zero for a coordinate that is fixed.
    pub fn preimage(&self, field: &impl Ring<Elem = E>, change: impl Fn(usize) -> E) -> Vec<E> {
        let mut u = Vec::with_capacity(self.0.len());
        for row in &self.0 {
            let moved = field.dot(row.shears.iter().map(|(k, shear)| (shear, &u[*k])));
            let rest = field.sub(&change(row.variable), &moved);
            u.push(
                field.inverse(&row.scale).map_or_else(|| field.zero(), |inverse| field.mul(&rest, &inverse)),
            );
        }
        u
    }

    /// The local coordinates of a point, if it lies in the cell, which is fixed in no coordinate.
    pub fn locate<K: LocalField<Element = E>>(&self, field: &K, point: &[E]) -> Option<Vec<E>> {
        let local = self.preimage(field.exact(), |i| field.exact().sub(&point[i], &self.0[i].offset));
        local.iter().all(|u| field.order(u).is_none_or(|order| order >= 0)).then_some(local)
    }

    /// The order of each coordinate's range, or `None` where it is fixed.
    pub fn orders<K: LocalField<Element = E>>(&self, field: &K) -> impl Iterator<Item = Option<i64>> {
        self.0.iter().map(|row| row.entries().skip(1).filter_map(|c| field.order(c)).min())
    }

    /// The smallest polydisc around the cell, with each coordinate times `π^shift`.
    pub fn hull<K: LocalField<Element = E>>(&self, field: &K, shift: impl Fn(usize) -> i64) -> Polydisc<K> {
        let disc = |(row, order): (&Substitution<E>, Option<i64>)| {
            let shift = shift(row.variable);
            let digits = Valuation::of_order(order.map(|order| order + shift), field.ramification());
            Disc::canonical(field, &field.shift(&row.offset, shift), digits)
        };
        Polydisc::of(field, self.0.iter().zip(self.orders(field)).map(disc))
    }
}
