//! Greatest common divisors over a field: by Euclid's algorithm, after the half-gcd has shortened long polynomials.

use super::Dense;
use super::division::divide;
use crate::arith::Ring;
use crate::budget::{Budget, to_the_end};

type Pair<E> = [Dense<E>; 2];

impl<E: Clone> Dense<E> {
    /// The monic greatest common divisor over a field, or zero if both are zero.
    pub fn gcd(&self, field: &impl Ring<Elem = E>, other: &Self) -> Self {
        to_the_end(|budget| self.gcd_while(field, other, budget))
    }

    /// `None` too if the ring is no field, and some remainder has no unit for its leading coefficient.
    pub fn gcd_while(&self, field: &impl Ring<Elem = E>, other: &Self, budget: &Budget) -> Option<Self> {
        let (mut a, mut b) = (self.clone(), other.clone());
        while !b.is_zero() {
            if a.degree() > b.degree() && field.is_long(b.degree() / 24) {
                [a, b] = Halving { field, budget }.halve([a, b], false)?.0;
                if b.is_zero() {
                    break;
                }
            }
            a.reduce(field, &b, budget, |_| ())?;
            (a, b) = (b, a);
            // Exact coefficients would swell if remainders were left unscaled.
            if let Some(top) = b.0.last().filter(|top| field.cost(top) > 1) {
                b = b.scale(field, &field.inverse(top)?);
            }
        }
        Some(a.monic(field))
    }

    /// Leaves the remainder by `b`, and shows the quotient to `then`.
    #[inline]
    fn reduce(
        &mut self,
        field: &impl Ring<Elem = E>,
        b: &Self,
        budget: &Budget,
        then: impl FnOnce(&[E]),
    ) -> Option<()> {
        let (mut a, scale, n) = (std::mem::take(&mut self.0), field.inverse(b.0.last()?)?, b.degree());
        budget.check()?;
        if n > 0 && a.len() == n + 2 {
            // The usual step has a quotient of two terms.
            let high = field.mul(&a[n + 1], &scale);
            let quotient = [field.mul(&field.sub(&a[n], &field.mul(&high, &b.0[n - 1])), &scale), high];
            subtract_linear(field, &mut a[..n], &quotient, &b.0);
            then(&quotient);
        } else {
            divide(field, &mut a, &b.scale(field, &scale).0[..n], budget)?;
            a.iter_mut().skip(n).for_each(|c| *c = field.mul(c, &scale));
            then(a.get(n..).unwrap_or_default());
        }
        a.truncate(n);
        *self = Self::new(field, a);
        Some(())
    }
}

/// Takes `(low + high·T)·b` from as many coefficients of `a` as `b` has, in one pass.
#[inline]
fn subtract_linear<R: Ring>(ring: &R, a: &mut [R::Elem], [low, high]: &[R::Elem; 2], b: &[R::Elem]) {
    a[0] = ring.sub(&a[0], &ring.mul(low, &b[0]));
    let factors = [high.clone(), low.clone()];
    for (a, pair) in a[1..].iter_mut().zip(b.windows(2)) {
        *a = ring.sub(a, &ring.dot(factors.iter().zip(&pair[..2])));
    }
}

/// The half-gcd of Knuth and Schönhage. The upper halves of two polynomials fix the first half of their quotients.
struct Halving<'a, F> {
    field: &'a F,
    budget: &'a Budget<'a>,
}

impl<E: Clone, F: Ring<Elem = E>> Halving<'_, F> {
    /// The successive remainders on either side of half the degree of the first of `pair`, which is the longer.
    /// If `is_tracked`, also the columns of the matrix that takes the pair to them.
    fn halve(&self, mut pair: Pair<E>, is_tracked: bool) -> Option<(Pair<E>, Vec<Pair<E>>)> {
        let (half, unit) = (pair[0].degree().div_ceil(2), |k: usize| Dense(vec![self.field.one(); k]));
        let mut columns = if is_tracked { vec![[unit(1), unit(0)], [unit(0), unit(1)]] } else { Vec::new() };
        let is_long = self.field.is_long(half / 2);
        if is_long && pair[1].0.len() > half {
            let first = self.halve_above(&mut pair, half)?;
            columns = if is_tracked { first } else { columns };
        }
        while pair[1].0.len() > half {
            self.step(&mut pair, &mut columns)?;
            if is_long && pair[1].0.len() > half {
                let cut = 2 * half - pair[0].degree();
                let second = self.halve_above(&mut pair, cut)?;
                columns = columns.iter().map(|column| self.apply(&second, column)).collect::<Option<_>>()?;
            }
        }
        Some((pair, columns))
    }

    /// Takes the steps that halve the parts of `pair` from `T^cut` up, and gives their matrix.
    fn halve_above(&self, pair: &mut Pair<E>, cut: usize) -> Option<Vec<Pair<E>>> {
        let (upper, matrix) = self.halve(pair.each_mut().map(|f| Dense(f.0.split_off(cut))), true)?;
        let lower = self.apply(&matrix, pair)?;
        let raised = upper.map(|f| Dense([vec![self.field.zero(); cut], f.0].concat()));
        *pair = [0, 1].map(|i| lower[i].add(self.field, &raised[i]));
        Some(matrix)
    }

    /// One division, and the same operation on each column.
    fn step(&self, pair: &mut Pair<E>, columns: &mut [Pair<E>]) -> Option<()> {
        let (field, [a, b], mut quotient) = (self.field, &mut *pair, Dense(Vec::new()));
        a.reduce(field, b, self.budget, |found| quotient.0.extend_from_slice(found))?;
        pair.swap(0, 1);
        for column in columns {
            let [a, b] = &mut *column;
            match <&[E; 2]>::try_from(&quotient.0[..]) {
                Ok(linear) if a.0.len() <= b.0.len() && !b.is_zero() => {
                    a.0.resize(b.0.len(), field.zero());
                    subtract_linear(field, &mut a.0, linear, &b.0);
                    a.0.push(field.neg(&field.mul(&linear[1], &b.0[b.degree()])));
                }
                _ => *a = a.sub(field, &quotient.mul_while(field, b, self.budget)?),
            }
            column.swap(0, 1);
        }
        Some(())
    }

    fn apply(&self, columns: &[Pair<E>], vector: &Pair<E>) -> Option<Pair<E>> {
        let term = |row: usize, k: usize| columns[k][row].mul_while(self.field, &vector[k], self.budget);
        let entry = |row| Some(term(row, 0)?.add(self.field, &term(row, 1)?));
        Some([entry(0)?, entry(1)?])
    }
}
