//! Irreducible factors over a finite field with q elements: by degree, with the baby and giant steps of Kaltofen and
//! Shoup, and then by Cantor–Zassenhaus splitting.

use rand::SeedableRng;

use super::composition::Composition;
use super::powers::Quotient;
use super::{Dense, Modulus};
use crate::arith::{BitTest, FiniteField, Natural, Random, Ring};
use crate::budget::Budget;

/// Below this degree a gcd costs little more than a product, so each degree gets its own.
const BATCHED_DEGREE: usize = 18;

impl<E: Clone> Dense<E> {
    /// The monic irreducible factors, each with its multiplicity, by rising degree. The polynomial is not zero.
    pub fn factors(&self, field: &impl FiniteField<Elem = E>, budget: &Budget) -> Option<Vec<(Self, usize)>> {
        let zeros = self.0.iter().take_while(|c| field.is_zero(c)).count();
        let rest = Self(self.0[zeros..].to_vec()).monic(field);
        let mut sieve = Sieve { field, size: field.size(), budget, rest, factors: Vec::new() };
        sieve.factors.extend((zeros > 0).then(|| (sieve.variable(), zeros)));
        sieve.run()?;
        let Sieve { rest, mut factors, .. } = sieve;
        factors.extend((rest.degree() > 0).then_some((rest, 1)));
        Some(factors)
    }
}

/// Takes factors out of `rest` by rising degree, until it is irreducible or 1.
struct Sieve<'a, F: Ring> {
    field: &'a F,
    size: Natural,
    budget: &'a Budget<'a>,
    rest: Dense<F::Elem>,
    factors: Vec<(Dense<F::Elem>, usize)>,
}

impl<E: Clone, F: FiniteField<Elem = E>> Sieve<'_, F> {
    fn variable(&self) -> Dense<E> {
        Dense(vec![self.field.zero(), self.field.one()])
    }

    fn run(&mut self) -> Option<()> {
        let (field, budget) = (self.field, self.budget);
        let image = |f: &Dense<E>| Quotient { ring: field, f, budget }.power(&field.size());
        // A small field is searched for roots. In a large one they come from the `T^q` that the other degrees need.
        let is_shared = self.rest.degree() >= 4 && self.size > Natural::from(4 * self.rest.degree() + 32);
        let shared = if is_shared { Some(image(&self.rest)?) } else { None };
        let linear = match &shared {
            Some(image) => &self.rest.gcd_while(field, &image.sub(field, &self.variable()), budget)?,
            None => &self.rest,
        };
        for root in linear.roots_while(field, budget)? {
            self.remove(Dense(vec![field.neg(&root), field.one()]))?;
        }
        if self.rest.degree() < 4 {
            return Some(());
        }
        let modulus = Modulus::new(field, self.rest.clone(), budget)?;
        let image = modulus.reduce(field, shared.or_else(|| image(&self.rest))?.0, budget)?;
        self.by_degree(&modulus, image)
    }

    /// An irreducible divides `T^(q^j) − T^(q^i)` just if its degree divides `j − i`. `image` is `T^q`.
    fn by_degree(&mut self, modulus: &Modulus<E>, image: Dense<E>) -> Option<()> {
        let (field, budget, n) = (self.field, self.budget, self.rest.degree());
        let stride = if n < BATCHED_DEGREE { 1 } else { (n / 2).isqrt() };
        let (mut babies, mut giant) = (vec![self.variable()], image.clone());
        if stride > 1 {
            let frobenius = Frobenius::new(field, modulus, (&image, 1), stride - 1, budget)?;
            for _ in 1..stride {
                let next = frobenius.apply(&giant, budget)?;
                babies.push(std::mem::replace(&mut giant, next));
            }
        }
        let leap = Frobenius::new(field, modulus, (&giant, stride), (n / 2 - 1) / stride, budget)?;
        let (mut reach, mut least) = (stride, 2);
        while 2 * least <= self.rest.degree() {
            if reach < least {
                (giant, reach) = (leap.apply(&giant, budget)?, reach + stride);
            }
            let degrees = least..=reach.min(self.rest.degree() / 2);
            let test = |degree: usize| giant.sub(field, &babies[reach - degree]);
            let product = (least + 1..=*degrees.end()).try_fold(test(least), |product, degree| {
                modulus.mul(field, &product, &test(degree), budget)
            })?;
            let mut found = self.rest.gcd_while(field, &product, budget)?;
            for degree in degrees {
                if found.degree() < 2 * degree {
                    break;
                }
                for factor in self.split(found.gcd_while(field, &test(degree), budget)?, degree, &image)? {
                    divide_out(field, &mut found, &factor, budget)?;
                    self.remove(factor)?;
                }
            }
            // Too short for two factors, what is left is irreducible.
            if found.degree() > 0 {
                self.remove(found)?;
            }
            least = reach + 1;
        }
        Some(())
    }

    fn remove(&mut self, factor: Dense<E>) -> Option<()> {
        let multiplicity = divide_out(self.field, &mut self.rest, &factor, self.budget)?;
        self.factors.push((factor, multiplicity));
        Some(())
    }

    /// The distinct factors of a product of irreducibles of one degree. Modulo each, a trace lies in F_q.
    fn split(&self, product: Dense<E>, degree: usize, image: &Dense<E>) -> Option<Vec<Dense<E>>> {
        let (field, budget, rng) = (self.field, self.budget, &mut Random::seed_from_u64(0));
        let (mut pending, mut factors) = (vec![(product, image.clone())], Vec::new());
        while let Some((f, image)) = pending.pop() {
            if f.degree() <= degree {
                if f.degree() > 0 {
                    for (other, _) in &mut pending {
                        divide_out(field, other, &f, budget)?;
                    }
                    factors.push(f);
                }
                continue;
            }
            let random = Dense::new(field, (0..f.degree()).map(|_| field.random(rng)).collect());
            let modulus = Modulus::new(field, f, budget)?;
            let (f, image) = (modulus.get(), modulus.reduce(field, image.0, budget)?);
            let trace = self.trace(&modulus, &image, &random, degree)?;
            let test = if self.size.bit(0) {
                modulus.pow(field, &trace, &(&self.size >> 1), budget)?
            } else {
                // The trace down to F_2.
                (2..self.size.bit_len()).try_fold(trace.clone(), |sum, _| {
                    Some(modulus.mul(field, &sum, &sum, budget)?.add(field, &trace))
                })?
            };
            let factor = f.gcd_while(field, &test.sub(field, &Dense(vec![field.one()])), budget)?;
            pending.extend([(f.div_rem_while(field, &factor, budget)?.0, image.clone()), (factor, image)]);
        }
        Some(factors)
    }

    /// The sum of `a^(q^i)` for i below `degree`, by doubling the number of terms.
    fn trace(&self, modulus: &Modulus<E>, image: &Dense<E>, a: &Dense<E>, degree: usize) -> Option<Dense<E>> {
        let (field, budget) = (self.field, self.budget);
        let step = Frobenius::new(field, modulus, (image, 1), 2 * degree.count_ones() as usize, budget)?;
        let (mut sum, mut power) = (a.clone(), image.clone());
        for bit in (0..degree.ilog2()).rev() {
            let leap = match degree >> (bit + 1) {
                1 => &step,
                terms => &Frobenius::new(field, modulus, (&power, terms), 2, budget)?,
            };
            sum = leap.apply(&sum, budget)?.add(field, &sum);
            let advance =
                |map: &Frobenius<F>, power| if bit > 0 { map.apply(&power, budget) } else { Some(power) };
            power = advance(leap, power)?;
            if degree >> bit & 1 == 1 {
                (sum, power) = (step.apply(&sum, budget)?.add(field, a), advance(&step, power)?);
            }
        }
        Some(sum)
    }
}

/// Divides `f` by `factor` as often as it can, and says how often.
fn divide_out<F: Ring>(
    field: &F,
    f: &mut Dense<F::Elem>,
    factor: &Dense<F::Elem>,
    budget: &Budget,
) -> Option<usize> {
    let mut count = 0;
    while let Some((quotient, _)) = Some(f.div_rem_while(field, factor, budget)?).filter(|it| it.1.is_zero())
    {
        budget.check()?;
        (*f, count) = (quotient, count + 1);
    }
    Some(count)
}

/// The map `a ↦ a^(q^k)` modulo a polynomial, in whichever way takes fewer products.
enum Frobenius<'a, F: Ring> {
    Power(&'a F, &'a Modulus<F::Elem>, Natural),
    Composition(Composition<'a, F>),
}

impl<'a, F: FiniteField> Frobenius<'a, F> {
    /// `image` is `T^(q^k)`.
    fn new(
        field: &'a F,
        modulus: &'a Modulus<F::Elem>,
        (image, k): (&Dense<F::Elem>, usize),
        uses: usize,
        budget: &Budget,
    ) -> Option<Self> {
        let (n, size) = (modulus.get().degree(), field.size());
        let composing = 2 * (n / uses.max(1)).isqrt() + n / 64;
        if k * (size.bit_len() + size.count_ones() - 2) <= composing {
            return Some(Self::Power(field, modulus, size.pow(k)));
        }
        Composition::new(field, modulus, image, uses, budget).map(Self::Composition)
    }

    fn apply(&self, a: &Dense<F::Elem>, budget: &Budget) -> Option<Dense<F::Elem>> {
        match self {
            Self::Power(field, modulus, exponent) => modulus.pow(*field, a, exponent, budget),
            Self::Composition(composition) => composition.apply(a, budget),
        }
    }
}
