//! A basis of an extension of Q_p in which no two terms can cancel.

use crate::algebra::{Algebra, Dense};
use crate::arith::{BigModulus, DivRem, Natural, Rational, Rationals, Ring, clear_denominators};
use crate::field::{LocalField, Qp};

/// Monic polynomials `gᵢ` in z, one of each degree, such that a combination has the least order among its terms.
///
/// Each over the greatest power of p that leaves it integral, they are a basis of the integers. An integer's
/// *coordinates* are its coefficients in that one.
#[derive(Debug)]
pub struct Basis {
    pub base: Qp,
    pub ramification: u32,
    orders: Vec<i64>,
    /// `None` if the coordinates are the coefficients, as for an unramified or Eisenstein polynomial.
    change: Option<Change>,
}

#[derive(Debug)]
struct Change {
    /// For each j, the coefficients of `z^j` in the later `gᵢ`.
    columns: Vec<Vec<Natural>>,
    rational_columns: Vec<Vec<Rational>>,
    /// A power of p that takes every integer into `Z_p[z]`.
    denominator: Natural,
    /// That over the power of p under each `gᵢ`.
    scales: Vec<Natural>,
}

impl Basis {
    /// The powers of z, which is a uniformiser unless the field is unramified.
    pub fn of_powers(base: &Qp, degree: usize, ramification: u32) -> Self {
        let orders = (0..degree as i64).map(|i| i % i64::from(ramification)).collect();
        Self { base: base.clone(), ramification, orders, change: None }
    }

    /// From each `gᵢ` and its order.
    pub fn new(base: &Qp, ramification: u32, polynomials: &[(Dense<Natural>, i64)]) -> Self {
        let (p, orders) = (base.prime(), Vec::from_iter(polynomials.iter().map(|g| g.1)));
        let depths = Vec::from_iter(orders.iter().map(|&order| order as u32 / ramification));
        let deepest = depths.iter().copied().max().unwrap_or(0);
        // Later digits are too small to change an order.
        let moduli = Vec::from_iter(depths.iter().map(|depth| p.power(depth + 1)));
        let column =
            |j| (j + 1..orders.len()).map(|i| &polynomials[i].0.coefficients()[j] % &moduli[i]).collect();
        let columns: Vec<Vec<_>> = (0..orders.len()).map(column).collect();
        let change = Change {
            rational_columns: columns.iter().map(|c| c.iter().map(|c| base.digit(c)).collect()).collect(),
            columns,
            denominator: p.power(deepest),
            scales: depths.iter().map(|depth| p.power(deepest - depth)).collect(),
        };
        Self { base: base.clone(), ramification, orders, change: Some(change) }
    }

    pub fn is_of_powers(&self) -> bool {
        self.change.is_none()
    }

    pub fn degree(&self) -> usize {
        self.orders.len()
    }

    /// The order of the integer that a coordinate counts, which is below that of p.
    pub fn level(&self, i: usize) -> u32 {
        self.orders[i] as u32 % self.ramification
    }

    pub fn order(&self, x: &Dense<Rational>) -> Option<i64> {
        let e = i64::from(self.ramification);
        let least = |terms: &[Rational]| {
            terms.iter().zip(&self.orders).filter_map(|(c, own)| Some(e * self.base.order(c)? + own)).min()
        };
        let Some(change) = &self.change else { return least(x.coefficients()) };
        let (below, mut terms) = clear_denominators(x.coefficients());
        from_powers(&Rationals, &change.rational_columns, &mut terms);
        Some(least(&terms)? - e * self.base.order(&below)?)
    }

    /// The element that agrees with `x` below `π^order` and has the fewest digits in each coefficient, from the highest
    /// down. It does not depend on the choice of the basis.
    pub fn shortened(&self, x: &Dense<Rational>, order: i64) -> Dense<Rational> {
        let cut = |c: &Rational, i: usize| {
            self.base.truncate(c, -(self.orders[i] - order).div_euclid(self.ramification.into()))
        };
        let Some(change) = &self.change else {
            return Dense::new(
                &Rationals,
                x.coefficients().iter().zip(0..).map(|(c, i)| cut(c, i)).collect(),
            );
        };
        let mut kept = Vec::from_iter(x.coefficients().iter().map(|c| cut(c, 0)));
        // The multiple of each gᵢ that is taken away.
        let mut excess = vec![Rational::ZERO; kept.len()];
        for j in (0..kept.len()).rev() {
            let c =
                cut(&(&kept[j] - Rationals.dot(excess[j + 1..].iter().zip(&change.rational_columns[j]))), 0);
            kept[j] = cut(&c, j);
            excess[j] = c - &kept[j];
        }
        Dense::new(&Rationals, kept)
    }

    /// The integer with these coordinates.
    pub fn element(&self, a: &[Natural]) -> Dense<Rational> {
        let Some(change) = &self.change else {
            return Dense::new(&Rationals, a.iter().map(|c| self.base.digit(c)).collect());
        };
        let mut terms =
            Vec::from_iter(a.iter().zip(&change.scales).map(|(c, scale)| self.base.digit(&(c * scale))));
        to_powers(&Rationals, &change.rational_columns, &mut terms);
        let below = self.base.digit(&change.denominator);
        Dense::new(&Rationals, terms.iter().map(|c| c / &below).collect())
    }

    /// The modulus at which products in `Z_p[z]` give coordinates that are right to `modulus`.
    pub fn working_modulus(&self, modulus: &BigModulus) -> BigModulus {
        match &self.change {
            Some(change) => BigModulus::new(modulus.get() * change.denominator.pow(2)),
            None => modulus.clone(),
        }
    }

    /// The coordinates of `x`, or `None` if it is not integral. They may exceed the modulus that `working` is for.
    pub fn coordinates(&self, working: &BigModulus, x: &Dense<Rational>) -> Option<Vec<Natural>> {
        let terms = x.coefficients().iter();
        let Some(change) = &self.change else { return terms.map(|c| working.rational(c)).collect() };
        let below = self.base.digit(&change.denominator);
        let mut terms: Vec<_> = terms.map(|c| working.rational(&(c * &below))).collect::<Option<_>>()?;
        from_powers(working, &change.columns, &mut terms);
        let quotients = terms.into_iter().zip(&change.scales).map(|(c, scale)| c.div_rem(scale));
        quotients.map(|(quotient, rest)| rest.is_zero().then_some(quotient)).collect()
    }

    /// The coordinates of a product, which may exceed the modulus that `working` is for.
    pub fn product(
        &self,
        working: &Algebra<BigModulus>,
        a: &Dense<Natural>,
        b: &Dense<Natural>,
    ) -> Dense<Natural> {
        let Some(change) = &self.change else { return working.mul(a, b) };
        let (ring, scales) = (&working.base, &change.scales);
        let numerator = |a: &Dense<Natural>| {
            let mut terms = Vec::from_iter(a.coefficients().iter().zip(scales).map(|(c, scale)| c * scale));
            to_powers(ring, &change.columns, &mut terms);
            Dense::new(ring, terms)
        };
        let mut terms = working.mul(&numerator(a), &numerator(b)).into_coefficients();
        from_powers(ring, &change.columns, &mut terms);
        terms.iter_mut().zip(scales).for_each(|(c, scale)| *c /= scale * &change.denominator);
        Dense::new(ring, terms)
    }
}

/// From the coefficients of the `gᵢ` to those of the powers of z.
fn to_powers<R: Ring>(ring: &R, columns: &[Vec<R::Elem>], terms: &mut [R::Elem]) {
    for j in 0..terms.len() {
        terms[j] = ring.add(&terms[j], &ring.dot(terms[j + 1..].iter().zip(&columns[j])));
    }
}

fn from_powers<R: Ring>(ring: &R, columns: &[Vec<R::Elem>], terms: &mut [R::Elem]) {
    for j in (0..terms.len()).rev() {
        terms[j] = ring.sub(&terms[j], &ring.dot(terms[j + 1..].iter().zip(&columns[j])));
    }
}
