//! Changes of variable, and the cells that they lead to.

use super::Support;
use crate::arith::{Ring, Truncated};

/// `u ↦ offset + scale·u` in one variable.
#[derive(Clone, Debug)]
pub struct Substitution<E> {
    pub variable: usize,
    pub offset: E,
    pub scale: E,
}

impl<E> Substitution<E> {
    pub fn map<F>(&self, image: impl Fn(&E) -> F) -> Substitution<F> {
        Substitution { variable: self.variable, offset: image(&self.offset), scale: image(&self.scale) }
    }
}

/// The image of the unit polydisc under one substitution for each variable.
#[derive(Clone, Debug)]
pub struct Cell<E>(pub Vec<Substitution<E>>);

impl<E: Clone> Cell<E> {
    /// Moves to the part of this cell that `change` picks out.
    pub fn narrow(&mut self, ring: &impl Ring<Elem = E>, change: &Substitution<E>) {
        let row = &mut self.0[change.variable];
        row.offset = ring.mul_add(&row.scale, &change.offset, &row.offset);
        row.scale = ring.mul(&row.scale, &change.scale);
    }

    /// Rewrites a form in this cell's own variables. The cell is integral.
    pub fn pull_back<R: Truncated<Exact = E>>(&self, ring: &R, support: &Support, form: &mut [R::Elem]) {
        let one = ring.one();
        for row in &self.0 {
            let change = row.map(|c| ring.integral(c));
            if change.scale != one || !ring.is_zero(&change.offset) {
                support.substitute(ring, form, &change);
            }
        }
    }
}
