//! The layout of a local form's coefficients.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Substitution;
use crate::arith::Ring;
use crate::error::{Limit, Result};
use crate::polynomial::{Monomial, Sparse};

const SIZE: Limit = Limit { what: "the number of Taylor coefficients of a polynomial", most: 1 << 20 };

/// Monomials that include every divisor of each, so that a Taylor shift stays among them.
///
/// They rise in order: place 0 is the constant, and place `1 + i` is variable `i`.
#[derive(Debug)]
pub struct Support {
    monomials: Vec<Monomial>,
    /// For each variable, the monomials that it divides, by falling exponent.
    multiples: Vec<Vec<Multiple>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Multiple {
    pub place: u32,
    pub exponent: u32,
    /// The place of this monomial divided by the variable.
    quotient: u32,
}

impl Support {
    fn new(dimension: usize, tops: impl Iterator<Item = Monomial>) -> Result<Self> {
        let linear = (0..dimension).map(|i| Monomial::power(i, 1));
        let mut pending: Vec<_> = linear.chain([Monomial::default()]).chain(tops).collect();
        let mut found = FxHashSet::default();
        while let Some(monomial) = pending.pop() {
            if !found.contains(&monomial) {
                pending.extend(monomial.factors().map(|(i, k)| monomial.with_exponent(i, k - 1)));
                found.insert(monomial);
                SIZE.check(found.len())?;
            }
        }
        let mut monomials: Vec<_> = found.into_iter().collect();
        monomials.sort_unstable_by(|a, b| a.degree().cmp(&b.degree()).then_with(|| b.cmp(a)));
        let mut support = Self { monomials, multiples: vec![Vec::new(); dimension] };
        for place in 0..support.len() {
            let monomial = &support.monomials[place];
            for (i, exponent) in monomial.factors() {
                let quotient = support.place(&monomial.with_exponent(i, exponent - 1)) as u32;
                support.multiples[i].push(Multiple { place: place as u32, exponent, quotient });
            }
        }
        support.multiples.iter_mut().for_each(|list| list.sort_by_key(|m| std::cmp::Reverse(m.exponent)));
        Ok(support)
    }

    fn place(&self, monomial: &Monomial) -> usize {
        match monomial.degree() {
            0 => 0,
            1 => 1 + monomial.factors().next().map_or(0, |factor| factor.0),
            degree => self
                .monomials
                .partition_point(|m| m.degree() < degree || m.degree() == degree && m > monomial),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.monomials.len()
    }

    #[inline]
    pub fn dimension(&self) -> usize {
        self.multiples.len()
    }

    #[inline]
    pub fn monomials(&self) -> &[Monomial] {
        &self.monomials
    }

    #[inline]
    pub fn multiples(&self, variable: usize) -> &[Multiple] {
        &self.multiples[variable]
    }

    /// The coefficients of `f`, whose monomials are among these.
    pub fn spread<R: Ring>(&self, ring: &R, f: &Sparse<R::Elem>) -> Vec<R::Elem> {
        let mut form = vec![ring.zero(); self.len()];
        f.terms().iter().for_each(|(monomial, c)| form[self.place(monomial)] = c.clone());
        form
    }

    /// Changes one variable of a form in place.
    #[inline(always)]
    pub fn substitute<R: Ring>(&self, ring: &R, form: &mut [R::Elem], change: &Substitution<R::Elem>) {
        if self.len() > 1 + self.dimension() {
            return substitute_powers(ring, form, self.multiples(change.variable), change);
        }
        let place = 1 + change.variable;
        form[0] = ring.mul_add(&form[place], &change.offset, &form[0]);
        form[place] = ring.mul(&form[place], &change.scale);
    }
}

fn substitute_powers<R: Ring>(
    ring: &R,
    form: &mut [R::Elem],
    multiples: &[Multiple],
    change: &Substitution<R::Elem>,
) {
    // On a small cell the high powers vanish in a truncated ring, and then cost nothing.
    let multiples =
        &multiples[multiples.iter().take_while(|m| ring.is_zero(&form[m.place as usize])).count()..];
    if !ring.is_zero(&change.offset) {
        taylor_shift(ring, form, multiples, change);
    }
    let (mut exponent, mut power) = (1, change.scale.clone());
    for multiple in multiples.iter().rev() {
        while exponent < multiple.exponent {
            (exponent, power) = (exponent + 1, ring.mul(&power, &change.scale));
        }
        form[multiple.place as usize] = ring.mul(&form[multiple.place as usize], &power);
    }
}

/// Repeated synthetic division, on all the lines of monomials along one variable at once.
fn taylor_shift<R: Ring>(
    ring: &R,
    form: &mut [R::Elem],
    multiples: &[Multiple],
    change: &Substitution<R::Elem>,
) {
    let mut power = change.scale.clone();
    for round in 1..=multiples.first().map_or(0, |top| top.exponent) {
        for multiple in multiples.iter().take_while(|m| m.exponent >= round) {
            let (from, to) = (multiple.place as usize, multiple.quotient as usize);
            form[to] = ring.mul_add(&form[from], &change.offset, &form[to]);
        }
        // The powers below `round` are now final, and scaling is about to wipe out the others.
        if ring.is_zero(&power) {
            break;
        }
        power = ring.mul(&power, &change.scale);
    }
}

/// Hands out supports, so that polynomials with the same monomials share one.
pub struct Supports {
    affine: Arc<Support>,
    others: Mutex<FxHashMap<Vec<Monomial>, Arc<Support>>>,
}

impl Supports {
    pub fn new(dimension: usize) -> Result<Self> {
        Ok(Self { affine: Arc::new(Support::new(dimension, std::iter::empty())?), others: Mutex::default() })
    }

    pub fn of<E: Clone>(&self, f: &Sparse<E>) -> Result<Arc<Support>> {
        if f.degree() <= 1 {
            return Ok(self.affine.clone());
        }
        let tops: Vec<_> = f.terms().iter().map(|term| &term.0).filter(|m| m.degree() > 1).cloned().collect();
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(support) = others.get(&tops) {
            return Ok(support.clone());
        }
        let support = Arc::new(Support::new(self.affine.dimension(), tops.iter().cloned())?);
        others.insert(tops, support.clone());
        Ok(support)
    }
}
