//! Newton's method at long precision, through moduli that double in length.

use std::sync::{Arc, Mutex, PoisonError};

use super::side::Lifting;
use crate::arith::{Rational, Ring, Truncated};
use crate::field::LocalField;
use crate::solve::Budget;

type Long<K> = <<K as LocalField>::Wide as Ring>::Elem;

/// The truncated rings of one call, which its roots share.
pub struct Rings<'a, K: LocalField> {
    pub field: &'a K,
    built: Mutex<Vec<Arc<K::Wide>>>,
}

impl<'a, K: LocalField> Rings<'a, K> {
    pub fn new(field: &'a K) -> Self {
        Self { field, built: Mutex::default() }
    }

    pub fn get(&self, digits: u32) -> Arc<K::Wide> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let place = built.binary_search_by_key(&digits, |ring| ring.digits()).unwrap_or_else(|place| {
            built.insert(place, Arc::new(self.field.wide(digits)));
            place
        });
        built[place].clone()
    }

    /// As [`LocalField::truncate`], with a shared modulus.
    pub fn truncate(&self, x: &K::Element, order: i64) -> K::Element {
        let below = self.field.order(x).map_or(0, |order| (-order).max(0));
        let Ok(digits @ 1..) = u32::try_from(order + below) else { return self.field.exact().zero() };
        let ring = self.get(digits);
        self.field.shift(&ring.lift(&ring.integral(&self.field.shift(x, below))), -below)
    }

    /// The first `digits` digits of the inverse of a unit.
    pub fn inverse(&self, unit: &K::Element, digits: u32) -> K::Element {
        let ring = self.get(digits);
        ring.lift(&ring.inverse(&ring.integral(unit)).expect("a unit has an inverse"))
    }
}

/// A simple root `u` of `g`, where `f(a + π^depth·u) = π^order·g(u)`.
pub struct Approximation<E> {
    /// `a + π^depth·u`, with `u` right to `digits` digits.
    pub x: E,
    pub digits: u32,
    /// `1/g'(u)`, right to `inverse_digits` digits.
    pub inverse: E,
    pub inverse_digits: u32,
    pub depth: u32,
    pub order: u32,
}

impl<E: Clone> Approximation<E> {
    /// The digits of `x` that are right.
    pub fn known(&self) -> u32 {
        self.depth + self.digits
    }

    /// The first `digits` digits of the root. `None` if time runs out.
    pub fn digits<K: LocalField<Element = E>>(
        &mut self,
        f: &Lifting<K>,
        rings: &Rings<K>,
        digits: u32,
        budget: &Budget,
    ) -> Option<E> {
        let (field, slope_order) = (rings.field, self.order - self.depth);
        let online = (digits > self.known()).then(|| f.online(field, digits)).flatten();
        if let Some((online, (start, inverse))) =
            online.and_then(|online| Some((online, online.needs(slope_order)?)))
        {
            // Newton's method leaves an inverse half as long as the root.
            let start = if self.inverse_digits < inverse {
                start.max(self.depth + 2 * inverse).max(self.known() + 1)
            } else {
                start
            };
            if start < digits {
                self.lift(f, rings, start, budget)?;
                let natural = |x| K::as_rational(x)?.as_integer()?.as_ubig();
                if let Some((x, inverse)) =
                    natural(&self.x).zip(natural(&self.inverse)).filter(|_| self.inverse_digits >= inverse)
                {
                    budget.has_time().then_some(())?;
                    return field
                        .rational(&Rational::integer(online.lift(x, inverse, slope_order, digits).into()))
                        .ok();
                }
            }
        }
        self.lift(f, rings, digits, budget)?;
        let ring = rings.get(digits);
        Some(ring.lift(&ring.integral(&self.x)))
    }

    /// Makes `x` right to `known` digits. `None` if time runs out.
    pub fn lift<K: LocalField<Element = E>>(
        &mut self,
        f: &Lifting<K>,
        rings: &Rings<K>,
        known: u32,
        budget: &Budget,
    ) -> Option<()> {
        if known <= self.known() {
            return Some(());
        }
        let digits = known - self.depth;
        let half = digits.div_ceil(2);
        self.lift(f, rings, self.depth + half, budget)?;
        budget.has_time().then_some(())?;
        let (short, middle, long) =
            (rings.get(half), rings.get(self.order + half), rings.get(self.order + digits));
        let inverse = self.inverse_to(f, rings, &short, &middle);
        let x = long.integral(&self.x);
        let residual = short.recast(&long, &long.over_modulus(&middle, &f.value.evaluate_in(&*long, &x)));
        let step = long.recast(&short, &short.mul(&residual, &inverse));
        self.x = long.lift(&long.sub(&x, &long.times_modulus(&rings.get(self.depth + half), &step)));
        self.digits = digits;
        Some(())
    }

    /// `1/g'(u)` in `short`, to whose length `u` is known. `middle` has `order` more digits.
    fn inverse_to<K: LocalField<Element = E>>(
        &mut self,
        f: &Lifting<K>,
        rings: &Rings<K>,
        short: &K::Wide,
        middle: &K::Wide,
    ) -> Long<K> {
        let mut inverse = short.integral(&self.inverse);
        if self.inverse_digits < short.digits() {
            let mut slope = f.slope.evaluate_in(middle, &middle.integral(&self.x));
            if self.order > self.depth {
                slope = middle.over_modulus(&rings.get(self.order - self.depth), &slope);
            }
            let slope = short.recast(middle, &slope);
            while self.inverse_digits < short.digits() {
                inverse = short.improve_inverse(&slope, &inverse);
                self.inverse_digits = short.digits().min(2 * self.inverse_digits);
            }
            self.inverse = short.lift(&inverse);
        }
        inverse
    }
}
