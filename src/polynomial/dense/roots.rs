//! Roots in a finite field with q elements: by trying each, or by Cantor–Zassenhaus splitting.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use rand::SeedableRng;

use super::Dense;
use super::arithmetic::{Proceed, checkpoint, divide, to_the_end};
use crate::arith::{BigModulus, FiniteField, Random, Ring};

/// From this degree on, it pays to look for a polynomial in a power of T.
const DEFLATED_DEGREE: usize = 32;

impl<E: Clone> Dense<E> {
    /// The distinct roots, by rising number. The zero polynomial is given none.
    pub fn roots(&self, field: &impl FiniteField<Elem = E>) -> Vec<E> {
        to_the_end(|proceed| self.roots_while(field, proceed))
    }

    pub fn roots_while(&self, field: &impl FiniteField<Elem = E>, proceed: Proceed) -> Option<Vec<E>> {
        let mut roots = Vec::new();
        let Some(low) = self.0.iter().position(|c| !field.is_zero(c)) else { return Some(roots) };
        if low > 0 {
            roots.push(field.zero());
        }
        Finder { field, units: field.size() - 1u8, proceed }.units(&self.0[low..], &mut roots)?;
        roots.sort_by_cached_key(|root| field.number(root));
        Some(roots)
    }
}

struct Finder<'a, F> {
    field: &'a F,
    /// q − 1.
    units: UBig,
    proceed: Proceed<'a>,
}

impl<F: FiniteField> Finder<'_, F> {
    /// Adds the roots of `f`, whose first and last coefficients are not zero.
    fn units(&self, f: &[F::Elem], roots: &mut Vec<F::Elem>) -> Option<()> {
        let (field, degree) = (self.field, f.len() - 1);
        if degree <= 1 {
            return self.split(Dense(f.to_vec()).monic(field), roots);
        }
        let units = usize::try_from(&self.units).unwrap_or(usize::MAX);
        if degree >= DEFLATED_DEGREE {
            let exponents = (1..=degree).filter(|&k| !field.is_zero(&f[k]));
            let step = exponents.fold(degree, |step, k| step.gcd(k));
            if step > 1 {
                let mut powers = Vec::new();
                self.units(&f.iter().step_by(step).cloned().collect::<Vec<_>>(), &mut powers)?;
                return powers.into_iter().try_for_each(|c| self.radicals(c, step, roots));
            }
        }
        if units <= 32 + degree * self.units.bit_len() / 2 {
            return self.try_each(f, units, roots);
        }
        let f = Dense(f.to_vec()).monic(field);
        let one = Dense(vec![field.one()]);
        // In odd characteristic, half the power also parts the squares from the rest.
        let odd = !self.units.bit(0);
        let power = self.power(&field.zero(), &(&self.units >> usize::from(odd)), &f)?;
        if odd {
            self.split(f.gcd_while(field, &power.add(field, &one), self.proceed)?, roots)?;
        }
        self.split(f.gcd_while(field, &power.sub(field, &one), self.proceed)?, roots)
    }

    fn try_each(&self, f: &[F::Elem], units: usize, roots: &mut Vec<F::Elem>) -> Option<()> {
        let field = self.field;
        // On units T^(q − 1) is 1.
        let mut folded = f[..f.len().min(units)].to_vec();
        for chunk in f.chunks(units).skip(1) {
            folded.iter_mut().zip(chunk).for_each(|(sum, c)| *sum = field.add(sum, c));
        }
        let block = folded.len().isqrt();
        let mut powers = vec![field.one(); block + 1];
        for number in 1..=units {
            checkpoint(number, self.proceed)?;
            let x = field.nth(&number.into());
            (0..block).for_each(|k| powers[k + 1] = field.mul(&powers[k], &x));
            let sums = folded.chunks(block).rev().map(|chunk| field.dot(chunk.iter().zip(&powers)));
            let value = sums.reduce(|high, sum| field.mul_add(&high, &powers[block], &sum));
            if value.is_some_and(|value| field.is_zero(&value)) {
                roots.push(x);
            }
        }
        Some(())
    }

    /// Adds the roots of `T^k − c`, one prime factor of `k` at a time.
    fn radicals(&self, c: F::Elem, k: usize, roots: &mut Vec<F::Elem>) -> Option<()> {
        let field = self.field;
        let Some(prime) = (2..=k).find(|&factor| k.is_multiple_of(factor)).filter(|_| !self.units.is_one())
        else {
            roots.push(c);
            return Some(());
        };
        let mut partial = Vec::new();
        if let Some(inverse) = BigModulus::new(self.units.clone()).inverse(&prime.into()) {
            partial.push(field.pow(&c, &inverse));
        } else if field.pow(&c, &(&self.units / prime)) == field.one() {
            let mut binomial = vec![field.zero(); prime + 1];
            (binomial[0], binomial[prime]) = (field.neg(&c), field.one());
            self.split(Dense(binomial), &mut partial)?;
        }
        partial.into_iter().try_for_each(|c| self.radicals(c, k / prime, roots))
    }

    /// Adds the roots of a monic product of distinct linear factors.
    fn split(&self, f: Dense<F::Elem>, roots: &mut Vec<F::Elem>) -> Option<()> {
        let field = self.field;
        let (mut pending, mut rng) = (vec![f], None);
        while let Some(f) = pending.pop() {
            if f.degree() <= 1 {
                roots.extend(f.0[..f.degree()].iter().map(|c| field.neg(c)));
                continue;
            }
            let a = field.random(rng.get_or_insert_with(|| Random::seed_from_u64(0)));
            let factor = f.gcd_while(field, &self.vanishing_on_half(a, &f)?, self.proceed)?;
            pending.extend([f.div_rem_while(field, &factor, self.proceed)?.0, factor]);
        }
        Some(())
    }

    /// Modulo `f`, `(T + a)^((q − 1)/2) − 1`, or in characteristic 2 the trace of `a·T`.
    fn vanishing_on_half(&self, a: F::Elem, f: &Dense<F::Elem>) -> Option<Dense<F::Elem>> {
        let field = self.field;
        if !self.units.bit(0) {
            return Some(self.power(&a, &(&self.units >> 1), f)?.sub(field, &Dense(vec![field.one()])));
        }
        let term = Dense::new(field, vec![field.zero(), a]);
        (1..self.units.bit_len()).try_fold(term.clone(), |trace, _| {
            Some(trace.mul(field, &trace).div_rem_while(field, f, self.proceed)?.1.add(field, &term))
        })
    }

    /// `(T + a)^exponent` modulo the monic `f`.
    fn power(&self, a: &F::Elem, exponent: &UBig, f: &Dense<F::Elem>) -> Option<Dense<F::Elem>> {
        let (field, n) = (self.field, f.degree());
        let (mut power, mut next) = (Vec::with_capacity(2 * n), Vec::with_capacity(2 * n));
        power.push(field.one());
        for bit in (0..exponent.bit_len()).rev() {
            next.clear();
            for k in 0..2 * power.len() - 1 {
                checkpoint(k, self.proceed)?;
                let (from, to) = ((k + 1).saturating_sub(power.len()), k.div_ceil(2));
                let half = field.dot(power[from..to].iter().zip(power[k + 1 - to..=k - from].iter().rev()));
                let cross = field.add(&half, &half);
                next.push(if k % 2 == 0 { field.mul_add(&power[to], &power[to], &cross) } else { cross });
            }
            if exponent.bit(bit) {
                next.insert(0, field.zero());
                if !field.is_zero(a) {
                    (1..next.len()).for_each(|k| next[k - 1] = field.mul_add(&next[k], a, &next[k - 1]));
                }
            }
            divide(field, &mut next, &f.0[..n], self.proceed)?;
            next.truncate(n);
            std::mem::swap(&mut power, &mut next);
        }
        Some(Dense::new(field, power))
    }
}
