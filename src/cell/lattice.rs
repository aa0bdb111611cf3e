//! Changes of variable, and the cells that they lead to.

use super::Support;
use crate::arith::{Ring, Truncated};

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

    /// The change in `u` that moves one coordinate by 1 and no other. It is zero for a coordinate that is fixed.
    pub fn direction(&self, field: &impl Ring<Elem = E>, coordinate: usize) -> Vec<E> {
        let mut u = Vec::with_capacity(self.0.len());
        for row in &self.0 {
            let moved =
                row.shears.iter().fold(field.zero(), |sum, (k, shear)| field.mul_add(shear, &u[*k], &sum));
            let rest = field.sub(&field.integer((row.variable == coordinate).into()), &moved);
            u.push(
                field.inverse(&row.scale).map_or_else(|| field.zero(), |inverse| field.mul(&rest, &inverse)),
            );
        }
        u
    }

    /// Rewrites a form in this cell's own variables. The cell is integral.
    pub fn pull_back<R: Truncated<Exact = E>>(&self, ring: &R, support: &Support, form: &mut [R::Elem]) {
        let one = ring.one();
        for row in &self.0 {
            let change = row.map(|c| ring.integral(c));
            if change.scale != one || !ring.is_zero(&change.offset) || !change.shears.is_empty() {
                support.substitute(ring, form, &change);
            }
        }
    }
}
