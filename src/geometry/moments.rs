//! Weighted sums of powers of distances, which follow a moving disc without a pass over the data.

use smallvec::SmallVec;

use crate::arith::Rational;

/// The sums `Σ w·xʲ` for each `j` below some count.
#[derive(Clone)]
pub struct Moments(pub SmallVec<[Rational; 2]>);

impl Moments {
    pub fn zero(count: usize) -> Self {
        Self(SmallVec::from_elem(Rational::ZERO, count))
    }

    /// Takes in one more `x`.
    pub fn include(&mut self, weight: &Rational, x: &Rational) {
        self.0[0] = &self.0[0] + weight;
        let mut term = weight.clone();
        for sum in self.0[1..].iter_mut().filter(|_| !x.is_zero()) {
            term = term * x;
            *sum = &*sum + &term;
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a + b).collect())
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a - b).collect())
    }

    /// The sums with `step` added to every `x`, by Pascal's rule.
    pub fn shifted(&self, step: &Rational) -> Self {
        let mut sums = self.0.clone();
        for done in 1..sums.len() {
            for j in (done..sums.len()).rev() {
                sums[j] = &sums[j] + &sums[j - 1] * step;
            }
        }
        Self(sums)
    }

    /// The sum of the highest powers.
    pub fn top(&self) -> &Rational {
        &self.0[self.0.len() - 1]
    }
}
