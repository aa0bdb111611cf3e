//! Solubility of a curve at every place of Q.

use std::collections::BTreeSet;
use std::fmt;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use num_bigint::BigUint;
use num_prime::nt_funcs;

use super::{Hyperelliptic, exact_root, real, squares};
use crate::arith::{Rational, Rationals, factor, to_biguint};
use crate::error::{Error, Result};
use crate::field::Qp;
use crate::polynomial::residue::monic_root;

/// A completion of Q. It prints as `R` or as `Q_p`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// The real numbers.
    Real,
    /// The p-adic numbers.
    Prime(BigUint),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real => f.write_str("R"),
            Self::Prime(p) => write!(f, "Q_{p}"),
        }
    }
}

/// The answer of [`Hyperelliptic::everywhere`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Everywhere {
    /// The places proved to have no point: the reals first, then by rising prime.
    pub failing: Vec<Place>,
    /// Numbers too hard to factor. Their prime factors are undecided, and every other place that is not
    /// [`failing`](Self::failing) is proved to have a point.
    pub unfactored: Vec<BigUint>,
}

impl Everywhere {
    /// Whether every place has a point, or `None` if that is undecided.
    pub fn soluble(&self) -> Option<bool> {
        if self.failing.is_empty() { self.unfactored.is_empty().then_some(true) } else { Some(false) }
    }
}

impl Hyperelliptic {
    /// Whether the curve has a point over the real numbers.
    pub fn has_real_point(&self) -> bool {
        !real::is_negative(&self.simple) || real::has_root(&self.repeated)
    }

    /// The places of Q at which the curve has no point.
    ///
    /// ```
    /// use polydisc::Hyperelliptic;
    ///
    /// // Lind and Reichardt's curve has a point at every place, though none over Q.
    /// let curve = Hyperelliptic::new(&"2y^2 = x^4 - 17".parse()?)?;
    /// assert_eq!(curve.everywhere()?.soluble(), Some(true));
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the curve is a pair of conjugate lines or graphs, such as `y² = 2(x² + 1)²`, for which infinitely many
    /// places may fail.
    pub fn everywhere(&self) -> Result<Everywhere> {
        let degree = self.simple.degree();
        if degree % 2 == 1 || self.simple.coefficients().last().is_none_or(|top| exact_root(top).is_some()) {
            // The smooth model has a rational point at infinity.
            return Ok(Everywhere::default());
        }
        if degree == 0 {
            let cause = "the curve splits into two conjugate parts, so infinitely many places may fail";
            return Err(Error::Invalid(format!("{cause}; ask about one prime at a time")));
        }
        // Past d², Weil's bound gives a point unless the reduction is a constant times a square.
        let small = nt_funcs::primes(degree.pow(2) as u64).into_iter().map(UBig::from);
        let (mut primes, mut unfactored) = (small.collect::<BTreeSet<_>>(), BTreeSet::new());
        for (found, resisting) in self.obstructions().map(factor) {
            primes.extend(found);
            unfactored.extend(resisting.iter().map(to_biguint));
        }
        let mut failing = Vec::from_iter((!self.has_real_point()).then_some(Place::Real));
        for p in primes.iter().map(to_biguint) {
            let field = Qp::new(&p)?;
            let smooth = squares::abscissa(&field, &self.simple, &|| true).flatten();
            if smooth.is_none() && self.singular_abscissa(&field, 1)?.is_none() {
                failing.push(Place::Prime(p));
            }
        }
        Ok(Everywhere { failing, unfactored: unfactored.into_iter().collect() })
    }

    /// Two numbers, one of which is divisible by each odd prime modulo which the polynomial, of even degree, is
    /// a constant times a square. They are far smaller than the discriminant, and most often 1.
    fn obstructions(&self) -> [UBig; 2] {
        // Either the degree drops, and then by at least two, or the monic square root of the top half fits.
        let top = self.simple.coefficients().iter().rev().take(2);
        let [_, error] = monic_root(&Rationals, &self.simple.to_sparse(&Rationals, 0), &mut |_| true)
            .expect("the polynomial is not zero");
        [common_numerator(top), common_numerator(error.terms().iter().map(|term| &term.1))]
    }
}

fn common_numerator<'a>(numbers: impl Iterator<Item = &'a Rational>) -> UBig {
    let numerators = numbers.filter(|x| !x.is_zero()).map(|x| x.numerator().unsigned_abs());
    numerators.reduce(|a, b| a.gcd(b)).expect("some number is not zero")
}
