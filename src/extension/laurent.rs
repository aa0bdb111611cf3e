//! Fields of Laurent series over a finite field.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::binary::BinarySeries;
use super::packed::Packed;
use super::rational_function::{RationalFunction, RationalFunctions};
use super::series::SeriesRing;
use super::{DEGREE, PLACES};
use crate::algebra::Galois;
use crate::arith::{BitTest, FiniteField, Natural, Prime, Rational, Ring, Truncated};
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Sealed};

const SIZE_BITS: Limit = Limit { what: "the number of bits in q", most: 4096 };
const BASE_BITS: Limit = Limit { what: "the number of bits in p, for a q that is not prime,", most: 64 };
/// Such a field starts with a search for an irreducible polynomial.
const POWER_BITS: Limit = Limit { what: "the number of bits in a q that is not prime", most: 512 };

/// The field `F_q((t^(1/e)))` of Laurent series, with `|t| = 1/p`. Cloning it is cheap.
///
/// In a polynomial, the name `t` is a constant of this field. So is `g`, the generator of F_q, if q is not prime.
///
/// ```
/// use polydisc::{Laurent, Solver};
///
/// let found = Solver::new(&Laurent::new(2)?).precision(5).roots(&["T^2 + T + t".parse()?])?;
/// assert_eq!(found.roots[0].to_string(), "t + t^2 + t^4 + O(t^5)");
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Laurent(Arc<Parts>);

struct Parts {
    p: Prime,
    exact: RationalFunctions,
    word: Option<BinarySeries>,
    symbols: Vec<(String, RationalFunction)>,
}

impl Laurent {
    /// The field `F_q((t))`.
    ///
    /// # Errors
    /// If `q` is not a power of a prime.
    pub fn new(q: impl Into<Rational>) -> Result<Self> {
        Self::ramified(q, 1)
    }

    /// The field `F_q((t^(1/e)))`.
    ///
    /// # Errors
    /// If `q` is not a power of a prime, or `e` is 0.
    pub fn ramified(q: impl Into<Rational>, e: u32) -> Result<Self> {
        let (p, degree) = prime_power(&q.into())?;
        DEGREE.check(degree.max(e as usize))?;
        if e == 0 {
            return Err(Error::Field("the e of t^(1/e) must be at least 1".into()));
        }
        if degree > 1 {
            BASE_BITS.check(p.get().bit_len())?;
            POWER_BITS.check(p.get().pow(degree).bit_len())?;
        }
        let exact = RationalFunctions::new(Packed::new(Galois::of_degree(p.get(), degree)), e);
        let power = |order: i64| exact.polynomial(Natural::ONE, order);
        let mut symbols = vec![("t".into(), power(e.into()))];
        let steps = [-1].into_iter().chain((e > 1).then_some(1));
        symbols.extend(steps.map(|k: i64| (format!("(t^({}))", Rational::from(k) / i64::from(e)), power(k))));
        if degree > 1 {
            symbols.push(("g".into(), exact.polynomial(p.get().clone(), 0)));
        }
        Ok(Self(Arc::new(Parts { p, word: BinarySeries::new(&exact), exact, symbols })))
    }

    fn packed(&self) -> &Packed {
        &self.0.exact.polynomials
    }

    /// The inclusion of `base` that fixes `t`, if there is one. Its `g` goes to the first root of its modulus.
    pub(crate) fn inclusion(&self, base: &Self) -> Option<impl Fn(&RationalFunction) -> RationalFunction> {
        let (from, to, e) = (base.packed(), self.packed(), self.ramification());
        (base.0.p == self.0.p && e % base.ramification() == 0).then_some(())?;
        let g = from.field.algebra.modulus.roots(&to.field).into_iter().min()?;
        let stretch = (e / base.ramification()) as usize;
        let image = move |a: &Natural| {
            let a = from.unpack(a).map(&to.field, |c| from.field.polynomial(c).evaluate(&to.field, &g));
            Natural::from_chunks(a.coefficients().iter(), to.width * stretch)
        };
        Some(move |x: &RationalFunction| {
            self.0.exact.fraction(image(&x.numerator), &image(&x.denominator), x.order * stretch as i64)
        })
    }
}

fn prime_power(q: &Rational) -> Result<(Prime, usize)> {
    SIZE_BITS.check(q.numerator().bit_len())?;
    let found = Prime::of_power(q).and_then(|(p, degree)| Some((p, degree.try_into().ok()?)));
    found.ok_or_else(|| Error::Field(format!("{q} is not a power of a prime, so no field has that size")))
}

impl Sealed for Laurent {}

impl LocalField for Laurent {
    type Element = RationalFunction;
    type Exact = RationalFunctions;
    type Word = BinarySeries;
    type Wide = SeriesRing;
    type Vector = SeriesRing;

    fn ramification(&self) -> u32 {
        self.0.exact.ramification()
    }

    fn exact(&self) -> &RationalFunctions {
        &self.0.exact
    }

    fn word(&self) -> Option<&BinarySeries> {
        self.0.word.as_ref()
    }

    fn wide(&self, digits: u32) -> SeriesRing {
        SeriesRing { exact: self.0.exact.clone(), digits }
    }

    fn prime(&self) -> &Prime {
        &self.0.p
    }

    fn residue_count(&self) -> Natural {
        self.packed().field.size()
    }

    fn residue_degree(&self) -> usize {
        self.packed().field.degree()
    }

    fn check_places(&self, places: u128) -> Result<()> {
        PLACES.check(places)
    }

    fn rational(&self, x: &Rational) -> Result<RationalFunction> {
        if let Some((n, p)) = x.to_i64().zip(self.0.p.as_word().and_then(|p| i64::try_from(p).ok())) {
            return Ok(self.digit(&n.rem_euclid(p).unsigned_abs().into()));
        }
        let image = self.packed().field.prime_field().rational(x);
        Ok(self.digit(&image.ok_or_else(|| Error::Undefined(format!("{x} in {self}")))?))
    }

    fn symbols(&self) -> &[(String, RationalFunction)] {
        &self.0.symbols
    }

    fn order(&self, x: &RationalFunction) -> Option<i64> {
        (!x.numerator.is_zero()).then_some(x.order)
    }

    fn shift(&self, x: &RationalFunction, k: i64) -> RationalFunction {
        let mut shifted = x.clone();
        shifted.order = self.order(x).map_or(0, |order| order + k);
        shifted
    }

    fn digit(&self, number: &Natural) -> RationalFunction {
        self.0.exact.polynomial(number.clone(), 0)
    }

    fn truncate(&self, x: &RationalFunction, order: i64) -> RationalFunction {
        let Ok(digits @ 1..) = u32::try_from(order - x.order) else { return self.0.exact.zero() };
        self.0.exact.polynomial(self.wide(digits).integral(&self.shift(x, -x.order)), x.order)
    }

    fn slow_denominator(&self, x: &RationalFunction) -> Option<RationalFunction> {
        (!x.denominator.is_one()).then(|| self.0.exact.polynomial(x.denominator.clone(), 0))
    }

    fn frobenius_parts(&self, x: &RationalFunction) -> Vec<RationalFunction> {
        let (ring, prime) = (self.packed(), self.0.p.get());
        let (p, root) = (i64::try_from(prime).expect("p divides a degree"), ring.field.size() / prime);
        // This makes the denominator a p-th power.
        let above = ring.mul(&x.numerator, &ring.pow(&x.denominator, &(prime - Natural::ONE)));
        let above = ring.unpack(&above).map(&ring.field, |c| ring.field.pow(c, &root));
        let part = |j: i64| {
            let first = (j - x.order).rem_euclid(p);
            let picked = above.coefficients().iter().skip(first as usize).step_by(p as usize);
            let picked = Natural::from_chunks(picked, ring.width);
            self.0.exact.fraction(picked, &x.denominator, (x.order + first - j) / p)
        };
        (0..p).map(part).collect()
    }

    fn base_symbol(&self) -> String {
        "t".into()
    }
}

impl PartialEq for Laurent {
    fn eq(&self, other: &Self) -> bool {
        let key = |field: &Self| (field.residue_count(), field.ramification());
        Arc::ptr_eq(&self.0, &other.0) || key(self) == key(other)
    }
}

impl Eq for Laurent {}

impl Hash for Laurent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.p.hash(state);
    }
}

impl fmt::Display for Laurent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "F_{}(({}))", self.residue_count(), self.0.exact.polynomial(Natural::ONE, 1))
    }
}

impl fmt::Debug for Laurent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
