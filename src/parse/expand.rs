//! Polynomial arithmetic that estimates each step, and refuses it if it is past a limit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{DEGREE, EXPANDED_BYTES, NUMBER_BITS, WORK};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{BitTest, Rational, Rationals};
use crate::budget::{Budget, ENDLESS};
use crate::error::Result;
use crate::polynomial::Polynomial;

/// The word operations that making one term costs, besides its coefficient.
const TERM_WORK: f64 = 100.0;
/// The bytes that one term takes, besides its coefficient.
const TERM_BYTES: f64 = 80.0;

/// Arithmetic within the allowance of one text, whose steps are word operations.
pub struct Expander(Budget<'static>);

impl Expander {
    /// The limit is on blowing up, so a text may first spend in proportion to its length.
    pub fn for_length(bytes: usize) -> Self {
        Self(ENDLESS.allowing((WORK.most as f64 + 10.0 * TERM_WORK * bytes as f64) as usize))
    }

    pub fn spend(&self, work: f64) -> Result<()> {
        let excess = work - self.0.steps_left() as f64;
        self.0.charge(work as usize).ok_or_else(|| WORK.passed_by(WORK.most as f64 + excess))
    }

    pub fn sum(&self, parts: Vec<Polynomial>) -> Result<Polynomial> {
        // Like terms with denominators take gcds, which are quadratic.
        let (mut denominators, mut work) = (FxHashMap::<&Monomial, f64>::default(), 0.0);
        for (monomial, c) in parts.iter().flat_map(|f| f.exact.terms()) {
            work += TERM_WORK / 4.0;
            if !c.is_integer() {
                let (so_far, words) = (denominators.entry(monomial).or_default(), c.bits() as f64 / 64.0);
                work += *so_far * words;
                *so_far += words;
            }
        }
        self.spend(work)?;
        Ok(parts.into_iter().sum())
    }

    pub fn negative(&self, f: &Polynomial) -> Result<Polynomial> {
        self.spend(f.exact.terms().iter().map(|term| TERM_WORK + term.1.bits() as f64 / 16.0).sum())?;
        Ok(-f)
    }

    pub fn product(&self, mut factors: Vec<Polynomial>) -> Result<Polynomial> {
        let terms: f64 = factors.iter().map(|f| f.exact.terms().len() as f64).product();
        if terms > 1e3 {
            let degree = factors.iter().map(|f| f64::from(f.degree())).sum();
            let variables: FxHashSet<_> = factors.iter().flat_map(|f| f.exact.variables()).collect();
            let bits = factors.iter().map(Size::of).map(|size| size.bits + size.terms.log2()).sum();
            check_size(terms.min(multisets(degree, variables.len() as f64)), bits)?;
        }
        // One factor at a time, a long monomial or number would take quadratic time.
        if terms <= 1.0 && factors.len() > 16 {
            let later = factors.split_off(factors.len() / 2);
            factors = vec![self.product(factors)?, self.product(later)?];
        }
        let mut factors = factors.into_iter();
        let first = factors.next().unwrap_or_else(|| 1.into());
        factors.try_fold(first, |f, g| self.times(&f, &g))
    }

    fn times(&self, f: &Polynomial, g: &Polynomial) -> Result<Polynomial> {
        DEGREE.check(f.degree() + g.degree())?;
        let (a, b) = (Size::of(f), Size::of(g));
        NUMBER_BITS.check_estimate(a.bits + b.bits)?;
        let (short, long) = (a.bits.min(b.bits) / 64.0 + 1.0, a.bits.max(b.bits) / 64.0 + 1.0);
        let per_word = if a.integral && b.integral { short.min(8.0 * short.sqrt()) } else { 4.0 * short };
        let pairs = a.terms * b.terms;
        self.spend(pairs * (TERM_WORK + 25.0 * (a.width + b.width) + long * (per_word + 2.0)))?;
        Ok(f * g)
    }

    /// `f^exponent`, for a natural number.
    pub fn power(&self, f: &Polynomial, exponent: &Rational) -> Result<Polynomial> {
        let (n, size) = (exponent.to_f64().min(f64::MAX), Size::of(f));
        let (degree, bits) = (n * f64::from(f.degree()), n * (size.bits + size.terms.max(1.0).log2()));
        DEGREE.check_estimate(degree)?;
        NUMBER_BITS.check_estimate(bits.max(n))?;
        let n = n as u32;
        if n == 0 {
            return Ok(Polynomial::constant(1));
        }
        if size.terms <= 1.0 && f.is_exact() {
            self.spend(TERM_WORK + 4.0 * (bits / 64.0).powf(1.5))?;
            let raised = |(monomial, c): &(Monomial, Rational)| {
                (monomial.factors().map(|(i, k)| (i, k * n)).collect(), c.pow(n))
            };
            return Ok(anonymous(f.exact.terms().iter().map(raised)));
        }
        let variables = f.exact.variables().len() as f64;
        check_size(multisets(n.into(), size.terms - 1.0).min(multisets(degree, variables)), bits)?;
        match f.exact.terms() {
            [rest @ .., lead] if f.is_exact() => {
                self.binomial(&anonymous([lead.clone()]), &anonymous(rest.iter().cloned()), n)
            }
            _ => {
                let half = self.power(f, &(n / 2).into())?;
                let square = self.times(&half, &half)?;
                if n % 2 == 1 { self.times(&square, f) } else { Ok(square) }
            }
        }
    }

    /// `(term + rest)^n` by the binomial theorem, which spares the products of long polynomials that squaring
    /// needs.
    fn binomial(&self, term: &Polynomial, rest: &Polynomial, n: u32) -> Result<Polynomial> {
        let (mut parts, mut choices, mut rest_power) = (Vec::new(), Rational::ONE, Polynomial::constant(1));
        for k in 0..=n {
            if k > 0 {
                rest_power = self.times(&rest_power, rest)?;
                choices = Rational::integer(choices.numerator() * (n - k + 1) / k);
            }
            let term_power = self.power(term, &(n - k).into())?;
            let weight = self.times(&term_power, &Polynomial::constant(&choices))?;
            parts.push(self.times(&weight, &rest_power)?);
            // Summing as it goes keeps the memory near that of the result.
            if parts.len() > 32 && rest.exact.terms().len() > 1 {
                parts = vec![self.sum(parts)?];
            }
        }
        self.sum(parts)
    }
}

/// A polynomial that has yet to be given its names, so that operators have no lists to compare.
pub fn anonymous(terms: impl IntoIterator<Item = (Monomial, Rational)>) -> Polynomial {
    Polynomial::new(Default::default(), Sparse::new(&Rationals, terms))
}

struct Size {
    terms: f64,
    /// About the binary logarithm of the largest numerator or denominator.
    bits: f64,
    /// The most variables in a term.
    width: f64,
    integral: bool,
}

impl Size {
    fn of(f: &Polynomial) -> Self {
        let terms = f.exact.terms();
        let uncertain = f.uncertainty.as_ref().map_or(0, |u| u.terms.terms().len());
        let bits = |c: &Rational| match c.numerator().bit_len().max(c.denominator().bit_len()) {
            bits @ 64.. => bits as f64,
            _ => c.numerator().to_f64().value().abs().max(c.denominator().to_f64().value()).log2(),
        };
        Self {
            terms: (terms.len() + uncertain) as f64,
            bits: terms.iter().map(|term| bits(&term.1)).fold(0.0, f64::max),
            width: terms.iter().map(|term| term.0.factors().count()).max().unwrap_or(0) as f64,
            integral: terms.iter().all(|term| term.1.is_integer()),
        }
    }
}

fn check_size(terms: f64, bits: f64) -> Result<()> {
    EXPANDED_BYTES.check_estimate(terms * (TERM_BYTES + bits / 8.0))
}

/// The binomial coefficient of `a + b` over `a`: the monomials of degree at most `a` in `b` variables.
fn multisets(a: f64, b: f64) -> f64 {
    (1..=a.min(b).min(64.0) as u32).map(|i| 1.0 + a.max(b) / f64::from(i)).product()
}
