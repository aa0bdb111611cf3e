//! `Serialize` and `Deserialize` for exact values. They are stored as they print, so that a file stays exact and
//! readable, and reading one applies every check that parsing does.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::extension::{Extension, Laurent};
use crate::field::{LocalField, Padic, Qp, Valuation};
use crate::objective::{Estimate, Expression, Value};
use crate::parse::{AnyField, Parser};
use crate::polynomial::Polynomial;
use crate::solve::Root;
use crate::space::Polydisc;

macro_rules! written_as_text {
    ($($name:ty),+) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

macro_rules! stored_as_text {
    ($($name:ty),+) => {$(
        written_as_text!($name);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )+};
}

stored_as_text!(Rational, Valuation, Qp, Laurent, Extension, AnyField);
// Their text leaves out the error of a float, or the fields of an error, so it is not read back.
written_as_text!(Value, Estimate, Error);

/// Text that has a meaning only over a field.
#[derive(Serialize, Deserialize)]
struct InField<K> {
    field: K,
    text: String,
}

impl Serialize for Padic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        InField { field: self.field(), text: self.to_string() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Padic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let InField { field, text } = InField::deserialize(deserializer)?;
        Self::parse(&field, &text).map_err(de::Error::custom)
    }
}

impl<K: LocalField + Serialize> Serialize for Polydisc<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        InField { field: self.field(), text: self.to_string() }.serialize(serializer)
    }
}

impl<'de, K: LocalField + Deserialize<'de>> Deserialize<'de> for Polydisc<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let InField { field, text } = InField::deserialize(deserializer)?;
        Self::parse(&field, &text).map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredRoot<K: LocalField> {
    polydisc: Polydisc<K>,
    multiplicity: Option<u32>,
    exact: Option<Polydisc<K>>,
}

impl<K: LocalField + Serialize> Serialize for Root<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let exact = self.exact().map(|_| self.enclosure());
        StoredRoot { polydisc: self.polydisc.clone(), multiplicity: self.multiplicity, exact }
            .serialize(serializer)
    }
}

impl<'de, K: LocalField + Deserialize<'de>> Deserialize<'de> for Root<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredRoot { polydisc, multiplicity, exact } = StoredRoot::deserialize(deserializer)?;
        if exact.as_ref().is_some_and(|point| !polydisc.contains(point)) {
            return Err(de::Error::custom("the exact root is outside its polydisc"));
        }
        Ok(Self { polydisc, multiplicity, exact: exact.map(|point| point.centre()) })
    }
}

/// Text with the order of its variables, some of which may not occur in it.
#[derive(Serialize, Deserialize)]
struct Formula {
    variables: Vec<String>,
    text: String,
}

macro_rules! stored_as_formula {
    ($($name:ty: $read:ident),+) => {$(
        impl Formula {
            fn $read(&self) -> Result<$name> {
                Parser::new().variables(&self.variables)?.$read(&self.text)
            }
        }

        /// Fails, rather than write what cannot be read, if a variable has a name such as `a + b`.
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let formula = Formula { variables: self.variables().into(), text: self.to_string() };
                formula.$read().map_err(ser::Error::custom)?;
                formula.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Formula::deserialize(deserializer)?.$read().map_err(de::Error::custom)
            }
        }
    )+};
}

stored_as_formula!(Polynomial: polynomial, Expression: expression);
