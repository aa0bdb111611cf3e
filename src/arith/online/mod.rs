//! Lifts a simple root of an integer polynomial one word at a time, in the radix B of the largest power of p in a
//! word.
//!
//! In that radix, truncation is free and nothing is ever divided by a long number. The polynomial is a circuit of
//! products, and each word of each product is worked out once, as soon as the words below it are known. What the
//! known words leave over in the gates fixes the next word of the root, by a linear form that never changes. So a
//! whole lift costs a quarter of a schoolbook product for each gate, which beats Newton's method up to a few
//! thousand words.

mod circuit;
mod radix;
mod run;
#[cfg(test)]
mod tests;

use crate::arith::{Integer, Natural};
use crate::budget::Budget;
use circuit::Circuit;
use radix::{Column, Radix};
use run::Run;

/// The longest root that is worth lifting this way, in words. At p = 2, where Newton's method needs no long
/// division either, it is half that.
const MOST_WORDS: u32 = 2000;

/// The products between two questions whether to go on.
const PRODUCTS_PER_CHECK: usize = 1 << 18;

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

impl<E> Approximation<E> {
    /// The digits of `x` that are right.
    pub fn known(&self) -> u32 {
        self.depth + self.digits
    }

    /// The same root, written another way.
    pub fn try_map<'a, F>(&'a self, image: impl Fn(&'a E) -> Option<F>) -> Option<Approximation<F>> {
        let Self { digits, inverse_digits, depth, order, .. } = *self;
        Some(Approximation {
            x: image(&self.x)?,
            digits,
            inverse: image(&self.inverse)?,
            inverse_digits,
            depth,
            order,
        })
    }
}

/// A polynomial, made ready for lifting its roots.
pub struct Online {
    radix: Radix,
    circuit: Circuit,
    most_digits: u32,
}

impl Online {
    /// Takes the terms that are not zero, by rising exponent, and the most digits that any root will need. `None`
    /// unless p is below 2^62.
    pub fn new(p: u64, terms: &[(usize, &Integer)], digits: u32) -> Option<Self> {
        let radix = Radix::new(p)?;
        let words = digits.div_ceil(radix.digits).clamp(2, MOST_WORDS >> u32::from(p == 2));
        let circuit = Circuit::new(&radix, terms, words as usize + 1);
        Some(Self { most_digits: words * radix.digits, radix, circuit })
    }

    /// Whether [`lift`](Self::lift) can take `root` to so many digits.
    pub fn reaches<E>(&self, root: &Approximation<E>, digits: u32) -> bool {
        let is_ready = match root.order - root.depth {
            0 => root.depth == 0 && root.digits.min(root.inverse_digits) >= self.radix.digits,
            slope_order => slope_order.max(root.depth) <= self.radix.digits,
        };
        is_ready && digits <= self.most_digits
    }

    /// The first `digits` digits of a root. `None` once `budget` is false.
    pub fn lift(&self, root: &Approximation<&Integer>, digits: u32, budget: &Budget) -> Option<Natural> {
        if root.order > root.depth {
            return self.lift_on_flat(root, digits, budget);
        }
        let mut run = self.run(digits);
        run.start(self.first_words(root.x));
        run.weigh(self.radix.scale(self.first_words(root.inverse), -1));
        self.finish::<1>(run, digits, budget)
    }

    fn run<const N: usize>(&self, digits: u32) -> Run<'_, N> {
        Run::new(&self.radix, &self.circuit, (digits.div_ceil(self.radix.digits) as usize).max(3))
    }

    fn first_words<const N: usize>(&self, n: &Integer) -> [i64; N] {
        let words = self.radix.words(n, N);
        std::array::from_fn(|i| words.get(i).copied().unwrap_or(0))
    }

    /// Where the slope is no unit, a word of the root shows partly in the next word of the value. So the run looks
    /// two columns ahead, and Newton's method first makes two words of the root right, and one of the inverse.
    fn lift_on_flat(&self, root: &Approximation<&Integer>, wanted: u32, budget: &Budget) -> Option<Natural> {
        let (radix, mut run) = (&self.radix, self.run(wanted));
        // Multiplying by this and dropping a word divides by the slope's power of p.
        let rest = radix.p.pow(radix.digits - (root.order - root.depth)) as i64;
        let (mut x, [mut inverse]) = (self.first_words(root.x), self.first_words(root.inverse));
        let (mut digits, mut inverse_digits) = (root.digits, root.inverse_digits.min(radix.digits));
        while wanted > (root.depth + digits).min(2 * radix.digits) {
            let [low, middle] = run.start(x);
            if inverse_digits < digits.min(radix.digits) {
                let [_, slope] = radix.scale(run.weigh([1, 0]), rest);
                while inverse_digits < digits.min(radix.digits) {
                    [inverse] = radix.scale([inverse], 2 - radix.scale([inverse], slope)[0]);
                    inverse_digits = (2 * inverse_digits).min(digits).min(radix.digits);
                }
            }
            if root.depth + digits >= 2 * radix.digits {
                run.weigh(radix.scale(radix.scale([inverse, 0], rest), -1));
                return self.finish(run, wanted, budget);
            }
            let [_, value @ ..] = radix.scale([low, middle, run.append(2, 0)], rest);
            x = radix.carry(
                [0, 1].map(|i| Column::default().plus_product(x[i], 1).plus_product(value[i], -inverse)),
            );
            digits += digits.min(inverse_digits);
        }
        Some(radix.number(&x, wanted))
    }

    fn finish<const N: usize>(&self, mut run: Run<N>, digits: u32, budget: &Budget) -> Option<Natural> {
        let (places, mut products) = (digits.div_ceil(self.radix.digits) as usize, 0);
        for place in N..places {
            products += self.circuit.terms.len() + self.circuit.gates.len() * place;
            if products > PRODUCTS_PER_CHECK {
                products = 0;
                budget.check()?;
            }
            run.append(place, run.next_word());
        }
        Some(self.radix.number(run.root(), digits))
    }
}
