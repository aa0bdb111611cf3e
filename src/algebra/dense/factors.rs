//! Irreducible factors over a finite field with q elements: by degree, and then by Cantor–Zassenhaus splitting.

use rand::SeedableRng;

use super::Dense;
use super::powers::Quotient;
use crate::arith::{BitTest, FiniteField, Random, Ring};
use crate::budget::Budget;

impl<E: Clone> Dense<E> {
    /// The monic irreducible factors, each with its multiplicity, by rising degree. The polynomial is not zero.
    pub fn factors(&self, field: &impl FiniteField<Elem = E>, budget: &Budget) -> Option<Vec<(Self, usize)>> {
        let (mut rest, mut factors) = (self.monic(field), Vec::new());
        let mut remove = |rest: &mut Self, factor: Self| {
            let mut multiplicity = 0;
            while let Some((quotient, _)) =
                Some(rest.div_rem_while(field, &factor, budget)?).filter(|it| it.1.is_zero())
            {
                (*rest, multiplicity) = (quotient, multiplicity + 1);
            }
            factors.push((factor, multiplicity));
            Some(())
        };
        for root in rest.roots_while(field, budget)? {
            remove(&mut rest, Self(vec![field.neg(&root), field.one()]))?;
        }
        if rest.degree() >= 4 {
            let (frobenius, t) =
                (Frobenius::new(field, &rest, budget)?, Self(vec![field.zero(), field.one()]));
            let (mut power, mut degree) = (frobenius.apply(&t), 2);
            while 2 * degree <= rest.degree() {
                power = frobenius.apply(&power);
                let product = rest.gcd_while(field, &power.sub(field, &t), budget)?;
                for factor in frobenius.split(product, degree, budget)? {
                    remove(&mut rest, factor)?;
                }
                degree += 1;
            }
        }
        factors.extend((rest.degree() > 0).then_some((rest, 1)));
        Some(factors)
    }
}

/// The q-th power modulo a polynomial, which is linear.
struct Frobenius<'a, F: Ring> {
    field: &'a F,
    /// Row i has the coefficient of `T^i` in each power of `T^q`.
    rows: Vec<Vec<F::Elem>>,
}

impl<'a, F: FiniteField> Frobenius<'a, F> {
    fn new(field: &'a F, f: &Dense<F::Elem>, budget: &Budget) -> Option<Self> {
        let (image, n) = (Quotient { ring: field, f, budget }.power(&field.size())?, f.degree());
        let (mut rows, mut power) = (vec![vec![field.zero(); n]; n], Dense(vec![field.one()]));
        for column in 0..n {
            budget.check()?;
            rows.iter_mut().zip(&power.0).for_each(|(row, c)| row[column] = c.clone());
            power = power.mul_mod(field, &image, f, budget)?;
        }
        Some(Self { field, rows })
    }

    fn apply(&self, a: &Dense<F::Elem>) -> Dense<F::Elem> {
        Dense::new(self.field, self.rows.iter().map(|row| self.field.dot(row.iter().zip(&a.0))).collect())
    }

    /// The factors of a product of distinct irreducibles of one degree. Modulo each, a trace lies in F_q.
    fn split(&self, product: Dense<F::Elem>, degree: usize, budget: &Budget) -> Option<Vec<Dense<F::Elem>>> {
        let (field, size, rng) = (self.field, self.field.size(), &mut Random::seed_from_u64(0));
        let (mut pending, mut factors) = (vec![product], Vec::new());
        while let Some(f) = pending.pop() {
            if f.degree() <= degree {
                factors.extend((f.degree() > 0).then_some(f));
                continue;
            }
            let random = Dense::new(field, (0..f.degree()).map(|_| field.random(rng)).collect());
            let trace = (1..degree).fold(random.clone(), |sum, _| self.apply(&sum).add(field, &random));
            let (trace, quotient) =
                (trace.div_rem_while(field, &f, budget)?.1, Quotient { ring: field, f: &f, budget });
            let mut test = trace.clone();
            // The trace down to F_2, or the power (q − 1)/2, whose bits are those of q but the last.
            for bit in (1..size.bit_len() - 1).rev() {
                test = match quotient.square(&test)? {
                    square if !size.bit(0) => square.add(field, &trace),
                    square if size.bit(bit) => square.mul_mod(field, &trace, &f, budget)?,
                    square => square,
                };
            }
            let factor = f.gcd_while(field, &test.sub(field, &Dense(vec![field.one()])), budget)?;
            pending.extend([f.div_rem_while(field, &factor, budget)?.0, factor]);
        }
        Some(factors)
    }
}
