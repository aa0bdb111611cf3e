//! The precisions that Newton's method goes through. Inverses, roots and systems supply only their own step.

use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::{Ring, Truncated};
use crate::budget::Budget;

/// How far a guess has come: it is right to `known` digits, and after a step to `2·known - loss`.
#[derive(Clone, Copy, Debug)]
pub struct Doubling {
    /// More than `loss`.
    pub known: u32,
    pub loss: u32,
}

impl Doubling {
    /// Steps that lose nothing.
    pub const fn from(known: u32) -> Self {
        Self { known, loss: 0 }
    }

    /// The precision after each step on the way to `digits`. Each is only as much as the next one needs.
    #[inline]
    pub fn steps(self, digits: u32) -> impl DoubleEndedIterator<Item = u32> {
        let wanted = u64::from(digits.saturating_sub(self.loss));
        let mut count = 0;
        while u64::from(self.known - self.loss) << count < wanted {
            count += 1;
        }
        (0..count).rev().map(move |halvings: u32| self.loss + ((wanted - 1) >> halvings) as u32 + 1)
    }

    /// The [`steps`](Self::steps) for which there is time, though none can be interrupted. Each is expected to take
    /// `growth` times as long as all those before it, and 0 spares the clock. The first is always taken.
    pub fn steps_within(self, digits: u32, budget: &Budget, growth: u32) -> impl Iterator<Item = u32> {
        let (mut steps, mut started) = (self.steps(digits), None);
        let first = steps.next();
        if growth > 0 && first.is_some_and(|first| first < digits) {
            started = Some(Instant::now());
        }
        let expected = move || started.map_or(Duration::ZERO, |started| growth * started.elapsed());
        first.into_iter().chain(steps.take_while(move |_| budget.has_time_for(expected())))
    }

    /// A problem at the precision of each of the [`steps`](Self::steps). Each is cut down from the next longer one,
    /// which costs less than cutting it from the whole.
    #[inline]
    pub fn problems<P>(
        self,
        digits: u32,
        whole: P,
        shorten: impl Fn(&P, u32) -> P,
    ) -> impl Iterator<Item = P> {
        let (mut steps, mut problems) = (self.steps(digits).rev(), SmallVec::<[P; 4]>::new());
        problems.extend(steps.next().map(|_| whole));
        for digits in steps {
            problems.push(shorten(&problems[problems.len() - 1], digits));
        }
        problems.into_iter().rev()
    }
}

/// The inverse of a unit, from that of its residue. `step` improves an inverse to a number of digits.
pub fn newton_inverse<R: Truncated>(
    ring: &R,
    a: &R::Elem,
    step: impl Fn(u32, &R::Elem) -> R::Elem,
) -> Option<R::Elem> {
    let first = ring.digit(&ring.residues().inverse(&ring.residue(a))?);
    Some(Doubling::from(1).steps(ring.digits()).fold(first, |inverse, digits| step(digits, &inverse)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::{ENDLESS, Limits};

    #[test]
    fn steps_are_those_of_halving_from_the_top() {
        for (known, loss) in [(1, 0), (3, 2), (27, 0), (64, 2)] {
            for digits in (0..300).chain([1 << 24, u32::MAX - 2]) {
                let halves = std::iter::successors(Some(digits), |digits| Some((digits + loss).div_ceil(2)));
                let mut expected: Vec<_> = halves.take_while(|&digits| digits > known).collect();
                expected.reverse();
                let doubling = Doubling { known, loss };
                assert!(doubling.steps(digits).eq(expected.clone()));
                assert!(doubling.steps_within(digits, &ENDLESS, 4).eq(expected.clone()));
                assert!(doubling.problems(digits, digits, |_, digits| digits).eq(expected));
            }
        }
    }

    #[test]
    fn only_the_first_step_is_taken_without_time() {
        let budget = Limits { time: Some(Duration::ZERO), ..Limits::default() }.start();
        assert!(Doubling::from(1).steps_within(100, &budget, 1).eq([2]));
    }
}
