//! Products of powers of numbered variables.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::arith::Ring;

/// `(variable, exponent)` pairs by rising variable, with no zero exponent.
///
/// Monomials are ordered by total degree, then with higher powers of earlier variables greater. The order
/// respects products.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(SmallVec<[(u32, u32); 3]>);

/// The derived clone copies one factor at a time, which is several times slower.
impl Clone for Monomial {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Monomial {
    pub fn power(variable: usize, exponent: u32) -> Self {
        Self::from_iter([(variable, exponent)])
    }

    #[inline]
    pub fn factors(&self) -> impl DoubleEndedIterator<Item = (usize, u32)> + Clone {
        self.0.iter().map(|&(variable, exponent)| (variable as usize, exponent))
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn degree(&self) -> u32 {
        self.0.iter().map(|factor| factor.1).sum()
    }

    pub fn exponent(&self, variable: usize) -> u32 {
        self.factors().find(|factor| factor.0 == variable).map_or(0, |factor| factor.1)
    }

    pub fn with_exponent(&self, variable: usize, exponent: u32) -> Self {
        let mut changed = self.clone();
        match self.0.binary_search_by_key(&(variable as u32), |factor| factor.0) {
            Ok(at) if exponent == 0 => drop(changed.0.remove(at)),
            Ok(at) => changed.0[at].1 = exponent,
            Err(at) if exponent > 0 => changed.0.insert(at, (variable as u32, exponent)),
            Err(_) => {}
        }
        changed
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = self.clone();
        product.extend(other.factors());
        product
    }

    pub fn divides(&self, other: &Self) -> bool {
        self.factors().all(|(variable, exponent)| exponent <= other.exponent(variable))
    }

    /// What is left once the factors shared with `other` are cancelled.
    pub fn over(&self, other: &Self) -> Self {
        self.factors().map(|(i, exponent)| (i, exponent.saturating_sub(other.exponent(i)))).collect()
    }

    /// `c` times the value at a point.
    pub fn times_value<R: Ring>(&self, ring: &R, c: &R::Elem, point: &[R::Elem]) -> R::Elem {
        self.factors().fold(c.clone(), |product, (i, k)| match k {
            1 => ring.mul(&product, &point[i]),
            _ => ring.mul(&product, &ring.pow(&point[i], &k.into())),
        })
    }
}

/// Multiplies by powers, given in any order.
impl Extend<(usize, u32)> for Monomial {
    #[inline]
    fn extend<I: IntoIterator<Item = (usize, u32)>>(&mut self, powers: I) {
        for (variable, exponent) in powers.into_iter().filter(|power| power.1 > 0) {
            match self.0.binary_search_by_key(&(variable as u32), |factor| factor.0) {
                Ok(at) => self.0[at].1 += exponent,
                Err(at) if at == self.0.len() => self.0.push((variable as u32, exponent)),
                Err(at) => self.0.insert(at, (variable as u32, exponent)),
            }
        }
    }
}

impl FromIterator<(usize, u32)> for Monomial {
    fn from_iter<I: IntoIterator<Item = (usize, u32)>>(powers: I) -> Self {
        let mut product = Self::default();
        product.extend(powers);
        product
    }
}

impl Ord for Monomial {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |&(variable, exponent): &(u32, u32)| (std::cmp::Reverse(variable), exponent);
        self.degree().cmp(&other.degree()).then_with(|| self.0.iter().map(key).cmp(other.0.iter().map(key)))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
