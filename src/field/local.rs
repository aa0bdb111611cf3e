//! What polynomials and searches need from a field.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use num_bigint::BigUint;

use super::Valuation;
use crate::algebra::GlobalField;
use crate::arith::{Natural, Prime, Rational, Ring, Truncated, to_biguint};
use crate::error::{Error, Limit, Result};

const PRECISION_BITS: Limit = Limit { what: "the precision in bits (digits × log₂ p)", most: 1 << 24 };

/// Keeps [`LocalField`] to this crate's fields. It cannot be named from outside.
pub trait Sealed {}

/// A non-archimedean local field, such as [`Qp`](crate::Qp).
///
/// The absolute value is `|x| = p^-v(x)`, where p is the characteristic of the residue field. The trait is
/// sealed: the fields of this crate are its only implementations.
///
/// ```
/// use polydisc::{LocalField, Qp, Rational, Valuation};
///
/// let q5 = Qp::new(5)?;
/// assert_eq!(q5.valuation(&(Rational::from(3) / 25)), Valuation::from(-2));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// An element does not carry its field, so the field does the exact arithmetic, on elements that are its own:
///
/// ```
/// use polydisc::{Extension, LocalField, Parser, Qp};
///
/// let field = Extension::new(&Qp::new(2)?, &"w^2 - 2".parse()?)?;
/// let (w, x) = (Parser::element(&field, "w")?, Parser::element(&field, "1 + w")?);
/// assert_eq!(field.mul(&w, &x).to_string(), "2 + w");
/// assert_eq!(field.pow(&x, -1)?.to_string(), "-1 + w");
/// # Ok::<(), polydisc::Error>(())
/// ```
pub trait LocalField: Clone + Eq + Hash + Debug + Display + Send + Sync + 'static + Sealed {
    /// An exact element: a member of a dense subfield, such as Q in Q_p.
    type Element: Clone + Eq + Hash + Debug + Display + Send + Sync + 'static;

    /// The characteristic of the residue field.
    fn p(&self) -> BigUint {
        to_biguint(self.prime().get())
    }

    /// The number of elements of the residue field, which is the number of children of a disc.
    fn residue_size(&self) -> BigUint {
        to_biguint(&self.residue_count())
    }

    /// The `e` for which a uniformiser has valuation `1/e`.
    fn ramification(&self) -> u32;

    /// The `v` with `|x| = p^-v`.
    fn valuation(&self, x: &Self::Element) -> Valuation {
        self.order(x).map_or(Valuation::INFINITE, |order| self.valuation_of_order(order))
    }

    /// `a + b`.
    fn add(&self, a: &Self::Element, b: &Self::Element) -> Self::Element {
        self.exact().add(a, b)
    }

    /// `a - b`.
    fn sub(&self, a: &Self::Element, b: &Self::Element) -> Self::Element {
        self.exact().sub(a, b)
    }

    /// `a * b`.
    fn mul(&self, a: &Self::Element, b: &Self::Element) -> Self::Element {
        self.exact().mul(a, b)
    }

    /// `-a`.
    fn neg(&self, a: &Self::Element) -> Self::Element {
        self.exact().neg(a)
    }

    /// `a / b`.
    ///
    /// # Errors
    /// If `b` is zero.
    fn div(&self, a: &Self::Element, b: &Self::Element) -> Result<Self::Element> {
        let inverse = self.exact().inverse(b).ok_or_else(|| Error::Undefined("division by zero".into()))?;
        Ok(self.mul(a, &inverse))
    }

    /// `a^exponent`.
    ///
    /// # Errors
    /// For a negative power of zero.
    fn pow(&self, a: &Self::Element, exponent: i32) -> Result<Self::Element> {
        let power = self.exact().pow(a, &exponent.unsigned_abs().into());
        if exponent < 0 { self.div(&self.exact().one(), &power) } else { Ok(power) }
    }

    // The rest serves the crate's own algorithms. They count in *orders*: exponents of the uniformiser π.

    #[doc(hidden)]
    type Exact: GlobalField<Elem = Self::Element>;
    #[doc(hidden)]
    type Word: Truncated<Exact = Self::Element>;
    #[doc(hidden)]
    type Wide: Truncated<Exact = Self::Element>;
    #[doc(hidden)]
    type Vector: Truncated<Exact = Self::Element>;

    #[doc(hidden)]
    fn exact(&self) -> &Self::Exact;

    /// The fastest truncated ring, if the field has one. It holds few digits.
    #[doc(hidden)]
    fn word(&self) -> Option<&Self::Word>;

    /// The integers modulo `π^digits`, for `digits ≥ 1`.
    #[doc(hidden)]
    fn wide(&self, digits: u32) -> Self::Wide;

    /// A much faster ring than the wide one, if the field has one, with `digits` digits or as many as it can hold.
    #[doc(hidden)]
    #[inline]
    fn vector(&self, _digits: u32) -> Option<Self::Vector> {
        None
    }

    #[doc(hidden)]
    fn prime(&self) -> &Prime;

    #[doc(hidden)]
    fn residue_count(&self) -> Natural;

    /// The image of a fraction, which fails if its denominator is zero in this field.
    #[doc(hidden)]
    fn rational(&self, x: &Rational) -> Result<Self::Element>;

    /// The names that stand for constants of this field, with their values.
    #[doc(hidden)]
    #[inline]
    fn symbols(&self) -> &[(String, Self::Element)] {
        &[]
    }

    #[doc(hidden)]
    fn symbol(&self, name: &str) -> Option<&Self::Element> {
        self.symbols().iter().find(|symbol| symbol.0 == name).map(|symbol| &symbol.1)
    }

    /// In an extension of Q_p, the monic polynomial of which its symbol is a root, from the constant term up.
    #[doc(hidden)]
    fn modulus(&self) -> Option<&[Rational]> {
        None
    }

    /// In an extension of Q_p, the polynomial in its symbol with these coefficients, no more than its degree.
    #[doc(hidden)]
    fn in_generator(&self, _coefficients: Vec<Rational>) -> Option<Self::Element> {
        None
    }

    /// `x` as a fraction, in Q_p alone. It opens the way to vector arithmetic on plain integers.
    #[doc(hidden)]
    fn as_rational(_x: &Self::Element) -> Option<&Rational> {
        None
    }

    /// The exponent of π in `x`, or `None` for zero.
    #[doc(hidden)]
    fn order(&self, x: &Self::Element) -> Option<i64>;

    /// `x·π^k`.
    #[doc(hidden)]
    fn shift(&self, x: &Self::Element, k: i64) -> Self::Element;

    /// The digit with this number, for `number < residue_count`.
    #[doc(hidden)]
    fn digit(&self, number: &Natural) -> Self::Element;

    /// The canonical centre of the disc of this order around `x`. In most fields it is the digits below `π^order`.
    #[doc(hidden)]
    fn truncate(&self, x: &Self::Element, order: i64) -> Self::Element;

    /// As [`truncate`](Self::truncate), for a centre that has only been shifted or given another digit below `π^order`.
    #[doc(hidden)]
    #[inline]
    fn carried(&self, x: Self::Element, _order: i64) -> Self::Element {
        x
    }

    /// The simplest exact element that agrees with `x` below `π^order`, if one is much shorter than that. It is a
    /// guess, for the caller to verify.
    #[doc(hidden)]
    fn reconstruct(&self, _x: &Self::Element, _order: u32) -> Option<Self::Element> {
        None
    }

    /// A unit that is 1 modulo π and clears the denominator of `x`, where fractions are far slower than the rest.
    #[doc(hidden)]
    #[inline]
    fn slow_denominator(&self, _x: &Self::Element) -> Option<Self::Element> {
        None
    }

    /// In characteristic p, the p elements `xⱼ` with `x = Σ πʲ·xⱼ^p`. Every such field must supply it.
    #[doc(hidden)]
    fn frobenius_parts(&self, _x: &Self::Element) -> Vec<Self::Element> {
        unreachable!("{self} has characteristic 0")
    }

    /// The symbol whose valuation is 1, as it appears in `O(p^n)`.
    #[doc(hidden)]
    fn base_symbol(&self) -> String;

    #[doc(hidden)]
    #[inline]
    fn valuation_of_order(&self, order: i64) -> Valuation {
        Valuation::of_order(Some(order), self.ramification())
    }

    /// Refuses a number of digits, of either sign, that would take too much memory to write out.
    #[doc(hidden)]
    fn check_digits(&self, digits: f64) -> Result<()> {
        let places = digits.abs() * f64::from(self.ramification()) * self.residue_degree() as f64;
        self.check_places(places as u128)?;
        PRECISION_BITS.check((places * self.prime().log2()) as u128)
    }

    /// The degree of the residue field over F_p.
    #[doc(hidden)]
    #[inline]
    fn residue_degree(&self) -> usize {
        1
    }

    /// Refuses a number of digits below p on which one operation, which nothing interrupts, would take too long.
    #[doc(hidden)]
    #[inline]
    fn check_places(&self, _places: u128) -> Result<()> {
        Ok(())
    }
}
