//! The monomials of each row as words, so that a polynomial's value is one dot product.

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals, Truncated, WordModulus, WordRing};
use crate::error::{Limit, Result};
use crate::field::{LocalField, Qp};
use crate::learn::monomials::monomials;
use crate::learn::robust::MediumField;
use crate::table::Numbers;

const PRIME: Limit = Limit { what: "the prime of a model with real weights", most: 1 << 16 };
const MONOMIALS: Limit = Limit { what: "the number of monomials in an absolute polynomial", most: 500 };
/// Values and coefficients stay below this, so that a dot product fits in a word.
pub const LARGEST: i64 = 1 << 26;

/// A polynomial's integer coefficient for each monomial. Those past the end are zero.
pub type Coefficients = Vec<i64>;

/// The monomials up to some degree in the columns, each of which is scaled to be integral.
pub struct Design {
    pub p: i64,
    /// Values are kept modulo `p^digits`.
    pub digits: u32,
    /// By rising degree.
    pub monomials: Vec<Monomial>,
    pub residues: MediumField,
    ring: WordRing,
    scales: Vec<Rational>,
    columns: Vec<Vec<i64>>,
}

impl Design {
    pub fn new(field: &Qp, columns: &[Numbers], degree: u32) -> Result<Self> {
        PRIME.check(field.prime().as_word().unwrap_or(u64::MAX))?;
        let p = field.prime().as_word().unwrap_or_default() as i64;
        let digits = LARGEST.ilog(p);
        let (size, modulus) = (p.pow(digits), WordModulus::new(p.pow(digits) as u64));
        let integral = |column: &Numbers| match column {
            Numbers::Words(words) => (Rational::ONE, words.iter().map(|x| x.rem_euclid(size)).collect()),
            Numbers::Fractions(fractions) => {
                let least = fractions.iter().filter_map(|x| field.order(x)).fold(0, i64::min);
                let scale = field.prime().rational_power(-least);
                let word = |x| modulus.rational(&(x * &scale)).map_or(0, |x| modulus.value(x) as i64);
                let words: Vec<_> = fractions.iter().map(word).collect();
                (scale, words)
            }
        };
        let (scales, words): (_, Vec<Vec<i64>>) = columns.iter().map(integral).unzip();
        let (monomials, ring) = (monomials(columns.len(), degree, &MONOMIALS)?, WordRing::widest(p as u64));
        Ok(Self { p, digits, monomials, residues: MediumField::new(p as u16), ring, scales, columns: words })
    }

    /// The value of each monomial on one row.
    pub fn row(&self, row: usize) -> Vec<i32> {
        let size = self.p.pow(self.digits);
        let value = |monomial: &Monomial| {
            let factors = monomial.factors().flat_map(|(i, k)| (0..k).map(move |_| self.columns[i][row]));
            factors.reduce(|a, b| a * b % size).unwrap_or(1) as i32
        };
        self.monomials.iter().map(value).collect()
    }

    /// The valuation of `f` on a row, or `digits` if it is at least that.
    pub fn order(&self, f: &[i64], row: &[i32]) -> u32 {
        self.ring.order(&value(f, row).unsigned_abs()).min(self.digits)
    }

    /// The norm for each valuation. From `depth` on it is the mean over the digits that are still to be chosen.
    pub fn norms(&self, depth: u32) -> Vec<f64> {
        let p = self.p as f64;
        let rest = if depth < self.digits { p.powi(1 - depth as i32) / (p + 1.0) } else { 0.0 };
        (0..=self.digits).map(|order| if order < depth { p.powi(-(order as i32)) } else { rest }).collect()
    }

    /// The polynomial in the columns as they were given.
    pub fn polynomial(&self, f: &[i64]) -> Sparse<Rational> {
        let term = |(monomial, &c): (&Monomial, &i64)| {
            (
                monomial.clone(),
                monomial.factors().fold(Rational::from(c), |c, (i, k)| c * self.scales[i].pow(k)),
            )
        };
        Sparse::new(&Rationals, self.monomials.iter().zip(f).map(term))
    }
}

#[inline]
pub fn value(f: &[i64], row: &[i32]) -> i64 {
    f.iter().zip(row).map(|(c, &x)| c * i64::from(x)).sum()
}

/// The integer nearest to zero in the class of `a`.
pub fn balanced(a: i64, modulus: i64) -> i64 {
    let a = a.rem_euclid(modulus);
    if 2 * a > modulus { a - modulus } else { a }
}
