//! Finite fields of any order.

use std::sync::Arc;

use dashu_base::DivRem;
use dashu_int::UBig;

use super::algebra::Algebra;
use crate::arith::{BigModulus, FiniteField, Ring, WordModulus};
use crate::polynomial::Dense;

/// Fields up to this size keep a table of their products.
const TABULATED: usize = 32;

/// `F_p[g]/(modulus)`. An element is its number, whose digits in base p are its coefficients.
#[derive(Clone, Debug)]
pub struct Galois {
    pub algebra: Arc<Algebra<BigModulus>>,
    is_even: bool,
    products: Arc<[Vec<UBig>]>,
}

/// The digits of `number`, lowest first.
pub fn digits(number: &UBig, base: &UBig) -> Vec<UBig> {
    let (mut rest, mut digits) = (number.clone(), Vec::new());
    while !rest.is_zero() {
        let digit;
        (rest, digit) = rest.div_rem(base);
        digits.push(digit);
    }
    digits
}

impl Galois {
    /// `None` if the modulus is reducible.
    pub fn new(algebra: Algebra<BigModulus>) -> Option<Self> {
        algebra.is_field().then_some(())?;
        let is_even = *algebra.base.get() == UBig::from(2u8);
        let field = Self { algebra: Arc::new(algebra), is_even, products: Arc::default() };
        let size = usize::try_from(field.size()).ok().filter(|&size| size <= TABULATED && field.degree() > 1);
        let all = || (0..size.unwrap_or(0)).map(UBig::from);
        let products = all().map(|a| all().map(|b| field.mul(&a, &b)).collect()).collect();
        Some(Self { products, ..field })
    }

    /// The field whose modulus is the first irreducible one with small coefficients.
    pub fn of_degree(p: &UBig, degree: usize) -> Self {
        let (base, bound) = (BigModulus::new(p.clone()), p.clone().min(256u16.into()));
        let candidate = |number: u64| {
            let coefficients = digits(&(bound.pow(degree) + number), &bound);
            let modulus = Dense::new(&base, coefficients);
            // Most candidates fail, and arithmetic in words shows that much sooner.
            if let Ok(word) = u64::try_from(p).map(WordModulus::new) {
                let modulus = modulus.map(&word, |c| word.big(c.as_ibig()));
                Algebra { modulus, base: word }.is_field().then_some(())?;
            }
            Self::new(Algebra { modulus, base: base.clone() })
        };
        (0..).find_map(candidate).expect("about one polynomial in `degree` is irreducible")
    }

    #[inline]
    pub fn degree(&self) -> usize {
        self.algebra.modulus.degree()
    }

    #[inline]
    pub fn prime_field(&self) -> &BigModulus {
        &self.algebra.base
    }

    #[inline]
    pub fn is_even(&self) -> bool {
        self.is_even
    }

    pub fn polynomial(&self, a: &UBig) -> Dense<UBig> {
        self.algebra.element(digits(a, self.prime_field().get()))
    }

    pub fn element(&self, a: &Dense<UBig>) -> UBig {
        a.coefficients().iter().rev().fold(UBig::ZERO, |high, c| high * self.prime_field().get() + c)
    }
}

/// An operation in the prime field, or else on polynomials.
macro_rules! by_degree {
    ($field:ident.$operation:ident($a:ident, $b:ident)) => {
        match $field.degree() {
            1 => $field.prime_field().$operation($a, $b),
            _ => $field.element(&$field.algebra.$operation(&$field.polynomial($a), &$field.polynomial($b))),
        }
    };
}

impl Ring for Galois {
    type Elem = UBig;

    fn zero(&self) -> UBig {
        UBig::ZERO
    }
    fn integer(&self, n: i64) -> UBig {
        self.prime_field().integer(n)
    }
    fn is_zero(&self, a: &UBig) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &UBig, b: &UBig) -> UBig {
        if self.is_even { a ^ b } else { by_degree!(self.add(a, b)) }
    }
    fn sub(&self, a: &UBig, b: &UBig) -> UBig {
        if self.is_even { a ^ b } else { by_degree!(self.sub(a, b)) }
    }
    fn mul(&self, a: &UBig, b: &UBig) -> UBig {
        let listed = || self.products.get(usize::try_from(a).ok()?)?.get(usize::try_from(b).ok()?).cloned();
        listed().unwrap_or_else(|| by_degree!(self.mul(a, b)))
    }
    fn inverse(&self, a: &UBig) -> Option<UBig> {
        if a < self.prime_field().get() {
            return self.prime_field().inverse(a);
        }
        Some(self.element(&self.algebra.inverse(&self.polynomial(a))?))
    }
}

impl FiniteField for Galois {
    fn size(&self) -> UBig {
        self.prime_field().get().pow(self.degree())
    }
    fn characteristic(&self) -> UBig {
        self.prime_field().get().clone()
    }
    fn nth(&self, number: &UBig) -> UBig {
        number.clone()
    }
    fn number(&self, a: &UBig) -> UBig {
        a.clone()
    }
}
