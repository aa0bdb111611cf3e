//! Single-factor lifting (Guàrdia, Nart and Pauli). For `f = a₀ + a₁·φ + …`, Newton's step adds `a₀/a₁` to the key φ.

use super::descent::Branch;
use crate::algebra::Dense;
use crate::arith::{Doubling, Ring, Truncated};
use crate::budget::Budget;
use crate::field::LocalField;

/// A key from which Newton's method converges to one irreducible factor.
pub struct Approximation<E> {
    pub key: Dense<E>,
    /// Near `π^loss/a₁`, modulo the key.
    inverse: Dense<E>,
    /// A change in a digit of `f` can reach so many digits lower in the factor. No other factor agrees further.
    pub loss: u32,
    pub ramification: u32,
    pub residue_degree: u32,
}

impl<E: Clone> Approximation<E> {
    /// `None` if the loss would take all the `known` digits, or the budget runs out.
    pub fn new<R: Truncated<Exact = E>>(
        field: &impl LocalField<Element = E>,
        Branch { chain, key, .. }: &Branch<R>,
        f: &Dense<R::Elem>,
        known: u32,
        budget: &Budget,
    ) -> Option<Self> {
        let (ring, residues, e) = (chain.ring, &chain.residues, chain.ramification);
        let slope = f.expansion(ring, key, 2, budget)?.into_iter().nth(1)?;
        let value = chain.value(&slope)?;
        let loss = u32::try_from((value + chain.key_value + e - 1) / e).ok().filter(|&loss| loss < known)?;
        let (power, height) = (Dense::new(ring, vec![ring.shift_up(&ring.one(), loss)]), i64::from(loss) * e);
        let class =
            residues.mul(&chain.class(&power, height)?, &residues.inverse(&chain.class(&slope, value)?)?);
        let [key, inverse] =
            [key, &chain.lift(&class, height - value)?].map(|g| g.map(field.exact(), |c| ring.lift(c)));
        Some(Self { key, inverse, loss, ramification: e as u32, residue_degree: residues.degree() as u32 })
    }

    /// Makes the key right below `π^digits`.
    pub fn lift(
        &mut self,
        field: &impl LocalField<Element = E>,
        f: &Dense<E>,
        digits: u32,
        budget: &Budget,
    ) -> Option<()> {
        let (e, loss, in_word) = (self.ramification, self.loss, field.word().map_or(0, Truncated::digits));
        // Each step doubles the lead of this factor over the others, which starts at one e-th of a digit.
        let needed = |lead: u32| lead.div_ceil(e) + 2 * loss;
        let steps = Doubling::from(1).steps(digits.checked_mul(e)?).map(needed);
        let (short, long): (Vec<_>, Vec<_>) = steps.partition(|&digits| digits <= in_word);
        if let Some(word) = field.word().filter(|_| !short.is_empty()) {
            self.improve(field, word, f, short.len(), budget)?;
        }
        long.chunk_by(|a, b| *b <= a + a / 4)
            .try_for_each(|run| self.improve(field, &field.wide(run[run.len() - 1]), f, run.len(), budget))
    }

    fn improve<R: Truncated<Exact = E>>(
        &mut self,
        field: &impl LocalField<Element = E>,
        ring: &R,
        f: &Dense<E>,
        steps: usize,
        budget: &Budget,
    ) -> Option<()> {
        let [f, mut key, mut inverse] =
            [f, &self.key, &self.inverse].map(|g| g.map(ring, |c| ring.integral(c)));
        let two = Dense::new(ring, vec![ring.shift_up(&ring.integer(2), self.loss)]);
        let lowered =
            |g: Dense<_>| if self.loss == 0 { g } else { g.map(ring, |c| ring.shift_down(c, self.loss)) };
        for _ in 0..steps {
            budget.check()?;
            let [rest, slope] = f.expansion(ring, &key, 2, budget)?.try_into().ok()?;
            let correction = two.sub(ring, &slope.mul_mod(ring, &inverse, &key, budget)?);
            inverse = lowered(inverse.mul_mod(ring, &correction, &key, budget)?);
            key = key.add(ring, &lowered(rest.mul_mod(ring, &inverse, &key, budget)?));
        }
        [self.key, self.inverse] = [key, inverse].map(|g| g.map(field.exact(), |c| ring.lift(c)));
        Some(())
    }
}
