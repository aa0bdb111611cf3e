//! Binding a polynomial to a field, whose symbols (such as `t` and `w`) then stop being variables.

use rustc_hash::FxHashMap;

use super::uncertainty::Ideals;
use super::{Names, Polynomial, Uncertainty};
use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::{Rational, Ring};
use crate::error::Result;
use crate::field::LocalField;

impl Names {
    #[inline]
    pub(crate) fn has_symbols(&self, field: &impl LocalField) -> bool {
        field.symbols().iter().any(|symbol| self.contains(&symbol.0))
    }

    /// The names that are not symbols of `field`.
    pub(crate) fn coordinates(&self, field: &impl LocalField) -> Self {
        if !self.has_symbols(field) {
            return self.clone();
        }
        Self::new(self.iter().filter(|name| field.symbol(name).is_none())).expect("they were valid already")
    }
}

impl Polynomial {
    /// The [`variables`](Self::variables) that are not constants of `field`, as `t` is of `F_2((t))`.
    pub fn coordinates(&self, field: &impl LocalField) -> Vec<String> {
        self.names.coordinates(field).to_vec()
    }

    /// The stated coefficients as elements of `field`, once any `O(p^n)` is known to belong to it.
    pub(crate) fn in_field<K: LocalField>(&self, field: &K) -> Result<Sparse<K::Element>> {
        if self.names.has_symbols(field) {
            return self.in_coordinates(field, &self.names.coordinates(field));
        }
        self.uncertainty.iter().try_for_each(|u| u.check_field(field))?;
        self.exact.try_map(field.exact(), |c| field.rational(c))
    }

    /// The errors of the coefficients that [`in_field`](Self::in_field) gives, as exponents of the uniformiser.
    pub(crate) fn errors_in(&self, field: &impl LocalField) -> Option<Box<Uncertainty>> {
        let (uncertainty, e) = (self.uncertainty.as_ref()?, i64::from(field.ramification()));
        let coordinates = self.names.coordinates(field);
        let bound = |(monomial, n): (&Monomial, i64)| {
            let (mut order, mut factors) = (n.saturating_mul(e), Vec::new());
            for (i, k) in monomial.factors() {
                match field.symbol(&self.names[i]) {
                    Some(value) => order = order.saturating_add(field.order(value)? * i64::from(k)),
                    None => factors.push((coordinates.position(&self.names[i]).ok()?, k)),
                }
            }
            Some((Monomial::from_iter(factors), Some(order)))
        };
        Some(uncertainty.with_terms(Sparse::new(&Ideals, uncertainty.precisions().filter_map(bound))).into())
    }

    /// As [`in_field`](Self::in_field), for a polynomial in at most one coordinate.
    pub(crate) fn dense_in<K: LocalField>(&self, field: &K) -> Result<Dense<K::Element>> {
        if self.names.has_symbols(field) || !self.is_exact() {
            return Ok(Dense::from_sparse(field.exact(), &self.in_field(field)?));
        }
        Dense::try_from_sparse(field.exact(), &self.exact, |c| field.rational(c))
    }

    /// As [`in_field`](Self::in_field), with the variables numbered as in `coordinates`.
    pub(crate) fn in_coordinates<K: LocalField>(
        &self,
        field: &K,
        coordinates: &Names,
    ) -> Result<Sparse<K::Element>> {
        if !self.names.has_symbols(field) {
            return self.over(coordinates)?.in_field(field);
        }
        self.uncertainty.iter().try_for_each(|u| u.check_field(field))?;
        let exact = field.exact();
        // Most symbols are powers of the uniformiser, and a shift is much cheaper than a power.
        let as_shift = |value| field.order(value).filter(|&order| field.shift(&exact.one(), order) == *value);
        let symbols = self.names.iter().map(|name| field.symbol(name).map(|value| (value, as_shift(value))));
        let symbols: Vec<_> = symbols.collect();
        // Very many terms may differ in their symbols alone, so they are gathered before they are renumbered.
        let mut sums = FxHashMap::<Monomial, K::Element>::default();
        let mut add = |rest, c| {
            sums.entry(rest).and_modify(|sum| *sum = exact.add(sum, &c)).or_insert(c);
        };
        // Low powers of a generator are coordinates, and need no products.
        let mut low = FxHashMap::<Monomial, Vec<Rational>>::default();
        for (monomial, c) in self.exact.terms() {
            let rest: Monomial = monomial.factors().filter(|factor| symbols[factor.0].is_none()).collect();
            let k = (monomial.degree() - rest.degree()) as usize;
            if field.modulus().is_some_and(|h| k + 1 < h.len()) {
                let coefficients = low.entry(rest).or_default();
                coefficients.resize(coefficients.len().max(k + 1), Rational::default());
                coefficients[k] = c.clone();
                continue;
            }
            let mut c = field.rational(c)?;
            if exact.is_zero(&c) {
                continue;
            }
            for (i, k) in monomial.factors() {
                match symbols[i] {
                    Some((_, Some(order))) => c = field.shift(&c, order * i64::from(k)),
                    Some((value, None)) => c = exact.mul(&c, &exact.pow(value, &k.into())),
                    None => {}
                }
            }
            add(rest, c);
        }
        for (rest, coefficients) in low {
            add(rest, field.in_generator(coefficients).expect("a field with a modulus has a generator"));
        }
        let renumber = |(monomial, c): (Monomial, _)| {
            let factors = monomial.factors().map(|(i, k)| Ok((coordinates.position(&self.names[i])?, k)));
            Ok((factors.collect::<Result<_>>()?, c))
        };
        Ok(Sparse::new(exact, sums.into_iter().map(renumber).collect::<Result<Vec<_>>>()?))
    }
}
