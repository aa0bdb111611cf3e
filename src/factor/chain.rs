//! MacLane's valuations on polynomials. Each is a point of the Berkovich tree, reached through a chain of keys.

use std::sync::Arc;

use super::polygon::Slope;
use crate::algebra::{Dense, Tower};
use crate::arith::{Residue, Ring, Truncated};
use crate::budget::Budget;

/// An element of the residue field of a chain.
pub type Class<R> = Dense<Residue<R>>;

/// The valuation that all roots in one branch give to the polynomials of lower degree than the branch's key.
///
/// Values are whole numbers, in which π has the value `ramification`. The *class* of a polynomial is the residue of its
/// quotient by a power of one fixed uniformiser, so classes multiply.
#[derive(Clone)]
pub struct Chain<'a, R: Truncated> {
    pub ring: &'a R,
    budget: &'a Budget<'a>,
    pub residues: Tower<R::Residues>,
    pub ramification: i64,
    /// The value of the next key. An integral polynomial of any class has each value from here on.
    pub key_value: i64,
    /// `None` for the Gauss valuation.
    top: Option<Arc<Level<'a, R>>>,
}

struct Level<'a, R: Truncated> {
    below: Chain<'a, R>,
    key: Dense<R::Elem>,
    slope: Slope,
    /// The class of `key^run`: a root of the residual polynomial.
    root: Class<R>,
    /// The exponent of the key in the uniformiser, which is the inverse of `rise` modulo `run`.
    exponent: i64,
}

impl<'a, R: Truncated> Chain<'a, R> {
    /// For the roots that reduce to those of an irreducible polynomial. It comes with their first key.
    pub fn gauss(ring: &'a R, factor: &Dense<Residue<R>>, budget: &'a Budget<'a>) -> (Self, Dense<R::Elem>) {
        let base = Tower::new(ring.residues());
        let residues = base.extended(&base.split(factor)).0;
        (
            Self { ring, budget, residues, ramification: 1, key_value: 0, top: None },
            factor.map(ring, |c| ring.digit(c)),
        )
    }

    /// For the roots that belong to one slope of a key, and one irreducible factor of its residual polynomial. It comes
    /// with their next key. Where that has the same degree, it is only a better centre for the same chain.
    pub fn augmented(
        &self,
        key: &Dense<R::Elem>,
        slope: Slope,
        factor: &Dense<Class<R>>,
    ) -> Option<(Self, Dense<R::Elem>)> {
        let (Slope { rise, run }, degree) = (slope, factor.degree() as i64);
        let next = self.assemble(key, slope, factor, 0, degree * rise)?;
        if run * degree == 1 {
            return Some((self.clone(), next));
        }
        let (residues, root) = self.residues.extended(factor);
        let exponent = (0..run).find(|k| (k * (rise % run)) % run == 1 % run)?;
        let top = Some(Arc::new(Level { below: self.clone(), key: key.clone(), slope, root, exponent }));
        Some((
            Self {
                residues,
                ramification: run * self.ramification,
                key_value: run * degree * rise,
                top,
                ..*self
            },
            next,
        ))
    }

    /// The value of `a`. It is true if it is below that of the ring's modulus, and else the true one is not below that.
    pub fn value(&self, a: &Dense<R::Elem>) -> Option<i64> {
        let most = i64::from(self.ring.digits()) * self.ramification;
        let Some(Level { below, key, slope, .. }) = self.top.as_deref() else {
            return Some(a.coefficients().iter().map(|c| self.ring.order(c).into()).fold(most, i64::min));
        };
        let terms = a.expansion(self.ring, key, usize::MAX, self.budget)?;
        terms
            .iter()
            .zip(0..)
            .try_fold(most, |least, (c, k)| Some(least.min(slope.run * below.value(c)? + k * slope.rise)))
    }

    /// A product of keys of each degree below that of the next key, with its value.
    pub fn basis(&self, degree: usize) -> Vec<(Dense<R::Elem>, i64)> {
        let ring = self.ring;
        let (mut basis, key, step) = match self.top.as_deref() {
            Some(Level { below, key, slope, .. }) => {
                let lower = below.basis(key.degree()).into_iter().map(|(g, value)| (g, slope.run * value));
                (lower.collect(), key, slope.rise)
            }
            None => (
                vec![(Dense::new(ring, vec![ring.one()]), 0)],
                &Dense::new(ring, vec![ring.zero(), ring.one()]),
                0,
            ),
        };
        for i in 0..degree - key.degree() {
            basis.push((basis[i].0.mul(ring, key), basis[i].1 + step));
        }
        basis
    }

    /// The class of `a`, whose value is at least `value`, as one of that value: so zero if its own is higher.
    pub fn class(&self, a: &Dense<R::Elem>, value: i64) -> Option<Class<R>> {
        let ring = self.ring;
        let Some(level) = self.top.as_deref().filter(|_| !a.is_zero()) else {
            return Some(a.map(ring.residues(), |c| ring.residue(&ring.shift_down(c, value as u32))));
        };
        let (Level { below, key, slope, .. }, (first, height, twist)) = (level, self.placing(level, value));
        let terms = a.expansion(ring, key, usize::MAX, self.budget)?;
        let class =
            below.residues.join(&below.residual(terms.get(first..).unwrap_or(&[]), *slope, height)?);
        Some(self.residues.mul(&class, &self.residues.inverse(&twist)?))
    }

    /// The residual polynomial of the terms along a slope, down from the first at this height.
    pub fn residual(&self, terms: &[Dense<R::Elem>], slope: Slope, height: i64) -> Option<Dense<Class<R>>> {
        let heights = (0..).map(|k| height - k * slope.rise).take_while(|&height| height >= 0);
        let classes =
            terms.iter().step_by(slope.run as usize).zip(heights).map(|(c, height)| self.class(c, height));
        Some(Dense::new(&self.residues, classes.collect::<Option<_>>()?))
    }

    /// A polynomial of lower degree than the next key with this class and value, which is at least `key_value`.
    pub fn lift(&self, class: &Class<R>, value: i64) -> Option<Dense<R::Elem>> {
        let ring = self.ring;
        let Some(level) = self.top.as_deref().filter(|_| !class.is_zero()) else {
            return Some(class.map(ring, |c| ring.shift_up(&ring.digit(c), value as u32)));
        };
        let (Level { below, key, slope, .. }, (first, height, twist)) = (level, self.placing(level, value));
        below.assemble(key, *slope, &below.residues.split(&self.residues.mul(class, &twist)), first, height)
    }

    /// The inverse of [`residual`](Self::residual), with the first term at a power of the key.
    fn assemble(
        &self,
        key: &Dense<R::Elem>,
        slope: Slope,
        residual: &Dense<Class<R>>,
        first: usize,
        height: i64,
    ) -> Option<Dense<R::Elem>> {
        let (ring, budget, mut sum) = (self.ring, self.budget, Dense::new(self.ring, Vec::new()));
        let stride = if residual.degree() > 0 { self.power(key, slope.run as usize)? } else { sum.clone() };
        for (k, class) in residual.coefficients().iter().enumerate().rev() {
            sum = sum
                .mul_while(ring, &stride, budget)?
                .add(ring, &self.lift(class, height - k as i64 * slope.rise)?);
        }
        if first == 0 { Some(sum) } else { sum.mul_while(ring, &self.power(key, first)?, budget) }
    }

    /// The exponent is positive.
    fn power(&self, key: &Dense<R::Elem>, exponent: usize) -> Option<Dense<R::Elem>> {
        (0..exponent.ilog2()).rev().try_fold(key.clone(), |power, bit| {
            let square = power.mul_while(self.ring, &power, self.budget)?;
            if exponent >> bit & 1 == 1 {
                square.mul_while(self.ring, key, self.budget)
            } else {
                Some(square)
            }
        })
    }

    /// The least power of the key that can have this value, the value that its coefficient then has, and the class of
    /// the uniformiser's power over such a term.
    fn placing(&self, level: &Level<'a, R>, value: i64) -> (usize, i64, Class<R>) {
        let (Slope { rise, run }, power) = (level.slope, level.exponent * value);
        let twist = self.residues.pow(&level.root, &((power / run) as u64).into());
        ((power % run) as usize, (value - power % run * rise) / run, twist)
    }
}
