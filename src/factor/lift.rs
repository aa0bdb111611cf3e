//! Single-factor lifting (Guàrdia, Nart and Pauli). For `f = a₀ + a₁·φ + …`, Newton's step adds `a₀/a₁` to the key φ.

use std::collections::BTreeMap;

use super::descent::Branch;
use super::{Denominators, Rings};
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

    /// So many steps in one ring. The inverse is kept up unless the last of them is the last of all.
    fn improve<R: Truncated<Exact = E>>(
        &mut self,
        exact: &impl Ring<Elem = E>,
        ring: &R,
        f: &Dense<R::Elem>,
        steps: usize,
        is_last: bool,
        budget: &Budget,
    ) -> Option<()> {
        let [mut key, mut inverse] = [&self.key, &self.inverse].map(|g| g.map(ring, |c| ring.integral(c)));
        let two = Dense::new(ring, vec![ring.shift_up(&ring.integer(2), self.loss)]);
        let lowered =
            |g: Dense<_>| if self.loss == 0 { g } else { g.map(ring, |c| ring.shift_down(c, self.loss)) };
        let mut rest = f.expansion(ring, &key, 1, budget)?.pop()?;
        for left in (0..steps).rev() {
            budget.check()?;
            key = key.add(ring, &lowered(rest.mul_mod(ring, &inverse, &key, budget)?));
            if left > 0 || !is_last {
                let slope;
                [rest, slope] = f.expansion(ring, &key, 2, budget)?.try_into().ok()?;
                let correction = two.sub(ring, &slope.mul_mod(ring, &inverse, &key, budget)?);
                inverse = lowered(inverse.mul_mod(ring, &correction, &key, budget)?);
            }
        }
        [self.key, self.inverse] = [key, inverse].map(|g| g.map(exact, |c| ring.lift(c)));
        Some(())
    }
}

/// A polynomial with its images in the rings that its factors have needed so far.
pub struct Lifter<'a, K: LocalField> {
    rings: &'a Rings<'a, K>,
    budget: &'a Budget<'a>,
    pub f: Dense<K::Element>,
    word: Option<(&'a K::Word, Image<K::Word>)>,
    /// By the digits of the ring.
    wide: BTreeMap<u32, Image<K::Wide>>,
    denominators: Option<Denominators>,
}

type Image<R> = Dense<<R as Ring>::Elem>;

impl<'a, K: LocalField> Lifter<'a, K> {
    pub fn new(rings: &'a Rings<'a, K>, coefficients: Vec<K::Element>, budget: &'a Budget<'a>) -> Self {
        let f = Dense::new(rings.field.exact(), coefficients);
        let word = rings.field.word().map(|ring| (ring, f.map(ring, |c| ring.integral(c))));
        Self { rings, budget, f, word, wide: BTreeMap::new(), denominators: None }
    }

    fn image(&mut self, ring: &K::Wide) -> &Image<K::Wide> {
        self.wide.entry(ring.digits()).or_insert_with(|| self.f.map(ring, |c| ring.integral(c)))
    }

    /// Makes the key the digits of its factor below `π^digits`.
    pub fn lift(&mut self, factor: &mut Approximation<K::Element>, digits: u32) -> Option<()> {
        let (exact, budget) = (self.rings.field.exact(), self.budget);
        let in_word = self.rings.field.word().map_or(0, Truncated::digits);
        // Each step doubles the lead of this factor over the others, which starts at one e-th of a digit.
        let needed = |lead: u32| (lead.div_ceil(factor.ramification) + 2 * factor.loss).max(in_word);
        let steps =
            Vec::from_iter(Doubling::from(1).steps(digits.checked_mul(factor.ramification)?).map(needed));
        let mut runs = steps.chunk_by(|a, b| if *a == in_word { a == b } else { *b <= a + a / 4 }).peekable();
        while let Some(run) = runs.next() {
            let (most, is_last) = (run[run.len() - 1], runs.peek().is_none());
            match self.word.as_ref().filter(|_| most == in_word) {
                Some((ring, f)) => factor.improve(exact, *ring, f, run.len(), is_last, budget)?,
                None => {
                    let ring = &*self.rings.get(most);
                    factor.improve(exact, ring, self.image(ring), run.len(), is_last, budget)?;
                }
            }
        }
        if steps.last() != Some(&digits) {
            factor.key = self.truncated(&factor.key, digits);
        }
        Some(())
    }

    /// The polynomial over some monic factors, made monic, below `π^digits`. Its leading coefficient is a unit.
    pub fn cofactor(&mut self, others: &[&Dense<K::Element>], digits: u32) -> Option<Dense<K::Element>> {
        fn within<R: Truncated<Exact: Clone>>(
            exact: &impl Ring<Elem = R::Exact>,
            ring: &R,
            f: &Image<R>,
            others: &[&Dense<R::Exact>],
            budget: &Budget,
        ) -> Option<Dense<R::Exact>> {
            let divide = |rest: Dense<_>, other: &&Dense<_>| {
                Some(rest.div_rem_while(ring, &other.map(ring, |c| ring.integral(c)), budget)?.0)
            };
            Some(others.iter().rev().try_fold(f.monic(ring), divide)?.map(exact, |c| ring.lift(c)))
        }
        let (exact, budget) = (self.rings.field.exact(), self.budget);
        match self.word.as_ref().filter(|word| word.0.digits() >= digits) {
            Some((ring, f)) => within(exact, *ring, f, others, budget).map(|g| self.truncated(&g, digits)),
            None => {
                let ring = &*self.rings.get(digits);
                within(exact, ring, self.image(ring), others, budget)
            }
        }
    }

    /// The factor over Q that has these digits, if they show one. The polynomial is exact.
    pub fn rational(&mut self, factor: &Approximation<K::Element>, digits: u32) -> Option<Dense<K::Element>> {
        let (field, exact, f) = (self.rings.field, self.rings.field.exact(), self.f.coefficients());
        if self.denominators.as_ref().is_none_or(|known| known.digits != digits) {
            self.denominators = Denominators::new(field, f, digits);
        }
        let (denominators, key) = (self.denominators.as_ref()?, factor.key.coefficients());
        // With fewer digits it might be a neighbour.
        (i64::from(digits) > i64::from(factor.loss) + field.order(f.last()?)?).then_some(())?;
        denominators.root(K::as_rational(&key[0])?)?;
        let guess = factor
            .key
            .try_map(exact, |c| field.rational(&denominators.coefficient(K::as_rational(c)?)?).ok())?;
        (guess.coefficients().last() == Some(&exact.one())
            && self.f.div_rem_while(exact, &guess, self.budget)?.1.is_zero())
        .then_some(guess)
    }

    fn truncated(&self, g: &Dense<K::Element>, digits: u32) -> Dense<K::Element> {
        g.map(self.rings.field.exact(), |c| self.rings.truncate(c, digits.into()))
    }
}
