//! The names of fields, and their elements.

use std::fmt;
use std::str::FromStr;

use super::Parser;
use super::meaning::Evaluator;
use super::syntax::{Kind, Node};
use super::token::{Call, spelling};
use crate::arith::{Rational, Ring};
use crate::error::{Error, Limit, Result};
use crate::extension::{Extension, Laurent, precompiled};
use crate::field::{LocalField, Qp, Valuation};
use crate::space::{Disc, Polydisc};

const POWER_SIZE: Limit =
    Limit { what: "the size in words of a power or reciprocal in a field", most: 1 << 16 };

/// A field of any kind, read from its name. Spaces, underscores, braces and letter case make no difference, except in
/// the name of a generator.
///
/// ```
/// use polydisc::{AnyField, Laurent};
///
/// assert_eq!("F4((t^(1/2)))".parse::<AnyField>()?, AnyField::Laurent(Laurent::ramified(4, 2)?));
/// assert!("Q5[w]/(w^2 + 1)".parse::<AnyField>().is_err());
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnyField {
    /// Such as `Q5`.
    Qp(Qp),
    /// Such as `F4((t))` or `F2((t^(1/2)))`.
    Laurent(Laurent),
    /// Such as `Q3[w]/(w^2 + 1)`, or `Q3(Mod(w, w^2 + 1))` with the generator as PARI prints it.
    Extension(Extension),
}

impl fmt::Display for AnyField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Qp(field) => field.fmt(f),
            Self::Laurent(field) => field.fmt(f),
            Self::Extension(field) => field.fmt(f),
        }
    }
}

/// Each kind of field reads its own name, as [`AnyField`] does, and refuses that of another kind.
macro_rules! named_fields {
    ($($kind:ident: $example:literal),+) => {$(
        #[doc = concat!("Reads a name such as `", $example, "`.")]
        impl FromStr for $kind {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text.parse()? {
                    AnyField::$kind(field) => Ok(field),
                    other => Err(Error::Field(format!("expected a field like {}, found {other}", $example))),
                }
            }
        }
    )+};
}

named_fields!(Qp: "Q5", Laurent: "F4((t))", Extension: "Q3[w]/(w^2 + 1)");

impl FromStr for AnyField {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_cut = text.trim_start().starts_with(['Q', 'q']);
        let cut =
            text.find("Mod(").map(|at| text[..at].rfind(['(', '[']).unwrap_or(at)).or_else(|| text.find('['));
        let (head, adjoined) = text.split_at(cut.filter(|_| is_cut).unwrap_or(text.len()));
        let name = head.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "");
        let name = name.replace('{', "(").replace('}', ")");
        let unknown = || {
            let examples = "Q5, F4((t)), F2((t^(1/2))) or Q3[w]/(w^2 + 1)";
            Error::Field(format!("`{text}` is not a known field; write one like {examples}"))
        };
        let number = |text: &str| text.parse::<Rational>().map_err(|_| unknown());
        if name.starts_with("mod(") {
            return Err(Error::Field(format!(
                "`{text}` names no prime: write one before it, as in Q2({text})"
            )));
        }
        if let Some(rest) = name.strip_prefix('q') {
            let base = Qp::new(number(rest)?)?;
            if adjoined.is_empty() {
                return Ok(Self::Qp(base));
            }
            let (generator, h) = generator_and_modulus(adjoined).ok_or_else(unknown)?;
            let h = Parser::new().variables([generator])?.polynomial(h).map_err(|error| match error {
                Error::Parse { .. } => {
                    Error::Field(format!("`{text}` needs a polynomial in its generator: {error}"))
                }
                _ => error,
            })?;
            return Extension::new(&base, &h).map(Self::Extension);
        }
        let inner = || name.trim_start_matches('g').strip_prefix('f')?.strip_suffix("))")?.split_once("((t");
        let (q, power) = inner().ok_or_else(unknown)?;
        let e = match power {
            "" => Some(1),
            _ => power.strip_prefix("^(1/").and_then(|e| e.strip_suffix(')')?.parse().ok()),
        };
        Laurent::ramified(number(q)?, e.ok_or_else(unknown)?).map(Self::Laurent)
    }
}

/// The name and the text of `h` in `[w]/(h)` or `(Mod(w, h))`.
fn generator_and_modulus(text: &str) -> Option<(String, &str)> {
    let (name, h) = match text.split_once("Mod(") {
        Some((before, call)) => {
            let inside = if before.is_empty() { call } else { call.trim_end().strip_suffix([')', ']'])? };
            inside.trim_end().strip_suffix(')')?.split_once(',')?
        }
        None => {
            let (name, h) = text.strip_prefix('[')?.split_once('/')?;
            (name.trim_end().strip_suffix(']')?, h)
        }
    };
    Some((spelling(name.trim())?, h))
}

impl Parser {
    /// Reads an exact element of `field`, such as `1/3`, `(1 + g*t)/(1 - t)` or `2 + w`.
    ///
    /// # Errors
    /// If the text is not an exact element of the field.
    pub fn element<K: LocalField>(field: &K, text: &str) -> Result<K::Element> {
        precompiled!(element, fn(&K, &str) -> Result<<K as LocalField>::Element>)(field, text)
    }
}

fn element<K: LocalField>(field: &K, text: &str) -> Result<K::Element> {
    Parser::without_variables()?.over(field)?.read(text, |evaluator, node| evaluator.element(field, node))
}

impl<K: LocalField> Polydisc<K> {
    /// Reads a polydisc as it prints: each coordinate is `centre + O(p^digits)`, or a point.
    ///
    /// ```
    /// use polydisc::{Polydisc, Qp};
    ///
    /// let disc = Polydisc::parse(&Qp::new(2)?, "(9 + O(2^2), 1/3, O(2^(1/2)))")?;
    /// assert_eq!(disc.to_string(), "(1 + O(2^2), 1/3, O(2^(1/2)))");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not of that form, or names another prime.
    pub fn parse(field: &K, text: &str) -> Result<Self> {
        precompiled!(polydisc, fn(&K, &str) -> Result<Polydisc<K>>)(field, text)
    }
}

fn polydisc<K: LocalField>(field: &K, text: &str) -> Result<Polydisc<K>> {
    Parser::without_variables()?.over(field)?.read(text, |evaluator, node| {
        let items = if let Kind::List(items) = &node.kind { items } else { std::slice::from_ref(node) };
        let discs = items.iter().map(|item| evaluator.disc(field, item));
        Ok(Polydisc::of(field, discs.collect::<Result<Vec<_>>>()?))
    })
}

impl Evaluator<'_> {
    fn element<K: LocalField>(&mut self, field: &K, node: &Node) -> Result<K::Element> {
        let exact = field.exact();
        let invert = |this: &Self, x| {
            POWER_SIZE.check(exact.cost(&x))?;
            let inverse = exact.inverse(&x).ok_or_else(|| this.error(node, "division by zero"))?;
            POWER_SIZE.check(exact.cost(&inverse)).map(|()| inverse)
        };
        match &node.kind {
            _ if field.symbols().is_empty() => field.rational(&self.number(node)?),
            Kind::Variable(place) => {
                Ok(field.symbol(&self.names[*place]).expect("there are no variables").clone())
            }
            Kind::Call(Call::Mod, arguments) => {
                self.representative(arguments).and_then(|a| self.element(field, a))
            }
            Kind::Negative(x) => Ok(exact.neg(&self.element(field, x)?)),
            Kind::Reciprocal(x) if !matches!(x.kind, Kind::Number(_)) => {
                self.element(field, x).and_then(|x| invert(self, x))
            }
            Kind::Sum(terms) => {
                terms.iter().try_fold(exact.zero(), |sum, x| Ok(exact.add(&sum, &self.element(field, x)?)))
            }
            Kind::Product(factors) => factors.iter().try_fold(exact.one(), |all, x| {
                let x = self.element(field, x)?;
                self.expander.spend(exact.cost(&all) as f64 * exact.cost(&x) as f64)?;
                Ok(exact.mul(&all, &x))
            }),
            Kind::Power(base, exponent) => {
                let k = self.number(exponent)?;
                field.check_digits(k.to_f64())?;
                let order = (&k * Rational::from(i64::from(field.ramification()))).to_i64();
                if let Some(order) = order.filter(|_| self.is_named(base, &field.base_symbol())) {
                    return Ok(field.shift(&exact.one(), order));
                }
                let k =
                    k.to_i64().ok_or_else(|| self.error(exponent, format!("{field} has no such power")))?;
                let x = self.element(field, base)?;
                POWER_SIZE.check(exact.cost(&x) as u128 * u128::from(k.unsigned_abs()))?;
                Ok(exact.pow(&if k < 0 { invert(self, x)? } else { x }, &k.unsigned_abs().into()))
            }
            _ => field.rational(&self.number(node)?),
        }
    }

    /// A centre, plus at most one `O(p^digits)` or `O(t^digits)`.
    fn disc<K: LocalField>(&mut self, field: &K, node: &Node) -> Result<Disc<K>> {
        let terms = if let Kind::Sum(terms) = &node.kind { terms } else { std::slice::from_ref(node) };
        let (mut numbers, mut centre, mut digits) = (Vec::new(), field.exact().zero(), Valuation::INFINITE);
        for term in terms {
            match &term.kind {
                Kind::Call(Call::BigO, arguments) if digits.is_infinite() => {
                    digits = self.radius(field, &arguments[0])?;
                }
                _ if field.symbols().is_empty() => numbers.push(self.number(term)?.into()),
                _ => centre = field.exact().add(&centre, &self.element(field, term)?),
            }
        }
        let number = field.rational(&self.expander.sum(numbers)?.to_constant().unwrap_or_default())?;
        Disc::new(field, &field.exact().add(&centre, &number), digits)
    }

    /// The digits that the argument of an `O` stands for.
    fn radius<K: LocalField>(&mut self, field: &K, argument: &Node) -> Result<Valuation> {
        let (base, digits) = self.base_and_digits(argument)?;
        if self.is_named(base, &field.base_symbol()) {
            return Ok(digits);
        }
        let (p, digits) = self.precision(argument, Some(field.prime()))?;
        if p.to_string() == field.base_symbol() { Ok(digits) } else { Err(self.mixed(argument, &p, field)) }
    }
}
