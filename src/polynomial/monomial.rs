//! Products of powers of numbered variables.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// `(variable, exponent)` pairs by rising variable, with no zero exponent.
///
/// Monomials are ordered by total degree, then with higher powers of earlier variables greater. The order
/// respects products.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(SmallVec<[(u32, u32); 2]>);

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
        self.factors().filter(|factor| factor.0 != variable).chain([(variable, exponent)]).collect()
    }

    pub fn times(&self, other: &Self) -> Self {
        self.factors().chain(other.factors()).collect()
    }

    pub fn divides(&self, other: &Self) -> bool {
        self.factors().all(|(variable, exponent)| exponent <= other.exponent(variable))
    }

    /// What is left once the factors shared with `other` are cancelled.
    pub fn over(&self, other: &Self) -> Self {
        self.factors().map(|(i, exponent)| (i, exponent.saturating_sub(other.exponent(i)))).collect()
    }

    pub fn lcm(&self, other: &Self) -> Self {
        self.over(other).times(other)
    }
}

/// The product of powers, given in any order.
impl FromIterator<(usize, u32)> for Monomial {
    fn from_iter<I: IntoIterator<Item = (usize, u32)>>(powers: I) -> Self {
        let mut factors = SmallVec::<[(u32, u32); 2]>::new();
        for (variable, exponent) in powers.into_iter().filter(|power| power.1 > 0) {
            match factors.binary_search_by_key(&(variable as u32), |factor| factor.0) {
                Ok(at) => factors[at].1 += exponent,
                Err(at) => factors.insert(at, (variable as u32, exponent)),
            }
        }
        Self(factors)
    }
}

impl Ord for Monomial {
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
