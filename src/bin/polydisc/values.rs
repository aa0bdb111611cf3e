//! Numbers, valuations and polydiscs as they appear in arguments and in JSON.

use polydisc::{LocalField, Parser, Polydisc, Polynomial, Rational, Valuation};
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::fields::{float, is_integer, is_number, is_string, read};
use crate::json::{Value, json};

/// People are shown only the size of a fraction that is longer than this.
const LONGEST_FRACTION: usize = 200;

/// The text of an exact number, given as a JSON integer or a string.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub struct Number(pub String);

impl From<&str> for Number {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Number {
    fn from_json(value: &RawValue) -> Result<Self> {
        if is_string(value) {
            read(value).map(Self)
        } else if is_integer(value) {
            Ok(value.get().into())
        } else if is_number(value) {
            Err("a float may have lost digits, so write an integer or a string such as \"1/3\"".into())
        } else {
            Err("expected an integer or a string".into())
        }
    }
}

impl TryFrom<Box<RawValue>> for Number {
    type Error = Error;

    fn try_from(value: Box<RawValue>) -> Result<Self> {
        Self::from_json(&value)
    }
}

/// A polydisc before its field is known: as it prints, or as a centre and digits.
#[derive(Clone)]
pub enum Region {
    Printed(String),
    Parts { centre: Vec<Number>, digits: Vec<Valuation> },
}

impl From<&str> for Region {
    fn from(text: &str) -> Self {
        Self::Printed(text.into())
    }
}

/// An untagged enum would pass the numbers through floats.
impl<'de> Deserialize<'de> for Region {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(RegionVisitor)
    }
}

struct RegionVisitor;

impl<'de> de::Visitor<'de> for RegionVisitor {
    type Value = Region;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a polydisc, as a string or as an object with `centre` and `digits`")
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Region, E> {
        Ok(text.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> std::result::Result<Region, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parts<'a> {
            #[serde(borrow)]
            centre: Vec<&'a RawValue>,
            digits: Vec<&'a RawValue>,
        }
        let parts = Parts::deserialize(de::value::MapAccessDeserializer::new(map))?;
        let inside = |name, error| de::Error::custom(format!("in `{name}`: {error}"));
        let centre: Result<_> = parts.centre.into_iter().map(Number::from_json).collect();
        let digits: Result<_> = parts.digits.into_iter().map(read_digits).collect();
        Ok(Region::Parts {
            centre: centre.map_err(|error| inside("centre", error))?,
            digits: digits.map_err(|error| inside("digits", error))?,
        })
    }
}

fn read_digits(digits: &RawValue) -> Result<Valuation> {
    if is_string(digits) {
        return Ok(read::<String>(digits)?.parse()?);
    }
    match float(digits) {
        Some(x) if x.is_finite() => Ok(x.try_into()?),
        Some(_) => Err("the digits are too large".into()),
        None => Err("digits are a number, or a string such as \"3/2\" or \"inf\"".into()),
    }
}

/// A [`Region`] that has been read.
pub enum Place<K: LocalField> {
    Exact(Polydisc<K>),
    /// Some coordinate of the centre has an `O(p^n)`.
    Around {
        centre: Vec<Polynomial>,
        digits: Vec<Valuation>,
    },
}

impl Region {
    /// The start of a search, which is the unit polydisc if none is given.
    pub fn start<K: LocalField>(given: Option<&Self>, field: &K, dimension: usize) -> Result<Polydisc<K>> {
        let Some(region) = given else { return Ok(Polydisc::unit(field, dimension)) };
        region.polydisc(field).map_err(|error| format!("in the start: {error}").into())
    }

    pub fn read<K: LocalField>(&self, field: &K) -> Result<Place<K>> {
        let (centre, digits) = match self {
            Self::Printed(text) => return Ok(Place::Exact(Polydisc::parse(field, text)?)),
            Self::Parts { centre, digits } => (centre, digits.clone()),
        };
        if !field.symbols().is_empty() {
            let constants =
                Parser::new().variables([""; 0])?.over(field)?.polynomials(centre.iter().map(|a| &a.0));
            if let Some(centre) = constants.ok().filter(|centre| !centre.iter().all(Polynomial::is_exact)) {
                return Ok(Place::Around { centre, digits });
            }
            let centre = centre.iter().map(|a| Parser::element(field, &a.0));
            return Ok(Place::Exact(Polydisc::new(
                field,
                centre.collect::<polydisc::Result<Vec<_>>>()?,
                digits,
            )?));
        }
        // Most centres are short integers, and many polydiscs would spend their time in the full parser.
        let short = centre.iter().map(|a| a.0.parse::<i128>().ok().map(Rational::from));
        let exact = match short.collect::<Option<Vec<_>>>() {
            Some(exact) => exact,
            None => {
                let centre = Parser::new().variables([""; 0])?.polynomials(centre.iter().map(|a| &a.0))?;
                let Some(exact) = centre.iter().map(Polynomial::to_constant).collect() else {
                    return Ok(Place::Around { centre, digits });
                };
                exact
            }
        };
        let exact = exact.iter().map(|a| field.rational(a)).collect::<polydisc::Result<Vec<_>>>()?;
        Ok(Place::Exact(Polydisc::new(field, exact, digits)?))
    }

    /// The one polydisc that this is, which an inexact centre fixes only if it has all the digits.
    pub fn polydisc<K: LocalField>(&self, field: &K) -> Result<Polydisc<K>> {
        let (centre, digits) = match self.read(field)? {
            Place::Exact(disc) => return Ok(disc),
            Place::Around { centre, digits } => (centre, digits),
        };
        let centre: Vec<_> = centre.iter().map(Polynomial::to_string).collect();
        let known = Polydisc::parse(field, &format!("({})", centre.join(", ")))?;
        let disc = Polydisc::new(field, known.centre(), digits)?;
        if disc.contains(&known) {
            Ok(disc)
        } else {
            Err("the centre has fewer digits than the radius needs".into())
        }
    }
}

pub fn polydisc_json<K: LocalField>(disc: &Polydisc<K>) -> Value {
    let digits = Value::from_iter(disc.digits().iter().map(valuation_json));
    json! {"centre": Value::strings(disc.centre()), "digits": digits}
}

/// A float where the value is one, and a string where it is a fraction or no float can hold it.
pub fn real_json(value: &polydisc::Value) -> Value {
    let (text, float) = (value.to_string(), value.to_f64());
    let is_float = value.exact().is_none() && (float.is_normal() || text.starts_with('0'));
    if is_float { float.into() } else { text.into() }
}

/// A value for people, who want the size of a long fraction too.
pub fn real_text(value: &polydisc::Value) -> String {
    let (text, float) = (value.to_string(), value.to_f64());
    if text.len() <= 8 || value.exact().is_none() {
        return text;
    }
    let size =
        if float.is_normal() { format!("≈ {float:.4e}") } else { format!("≈ {}", value.estimate()) };
    if text.len() > LONGEST_FRACTION { size } else { format!("{text} {size}") }
}

/// An integer, a float for a real radius, and else a string.
pub fn valuation_json(v: &Valuation) -> Value {
    v.to_i64()
        .map(Value::from)
        .or_else(|| v.as_real().map(Value::from))
        .unwrap_or_else(|| v.to_string().into())
}

/// `p^-v`, for people.
pub fn norm_text(p: &str, v: &Valuation) -> String {
    match v.to_rational().map(|v| Valuation::from(-v)) {
        None => "0".into(),
        Some(k) if k.to_i64() == Some(0) => "1".into(),
        Some(k) if k.to_i64().is_some() => format!("{p}^{k}"),
        Some(k) => format!("{p}^({k})"),
    }
}

/// A polydisc after the names of its coordinates, for people.
pub fn named<K: LocalField>(variables: &[String], disc: &Polydisc<K>) -> String {
    match variables {
        [] => disc.to_string(),
        [name] => format!("{name} = {disc}"),
        names => format!("({}) = {disc}", names.join(", ")),
    }
}

/// For people whose problem has no variable, a line on the names that the field takes for its own.
pub fn note_on_constants(field: &impl LocalField, variables: &[String]) -> Option<String> {
    let names = Vec::from_iter(field.symbols().iter().map(|symbol| &*symbol.0));
    let what = if names.len() == 1 { "is a generator" } else { "are generators" };
    (variables.is_empty() && !names.is_empty()).then(|| {
        format!(
            "note: there is no variable, since {} {what} of {field}; use another name for one",
            names.join(" and ")
        )
    })
}
