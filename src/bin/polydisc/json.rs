//! The JSON of an answer.
//!
//! `serde_json::Value` keeps the order of fields and the digits of long integers only under features that would
//! also change how every program that depends on this crate reads its own JSON.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Clone, Default, Serialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    String(String),
    Array(Vec<Value>),
    #[serde(serialize_with = "in_order")]
    Object(Vec<(String, Value)>),
    /// JSON that is already written.
    Raw(Box<RawValue>),
}

fn in_order<S: Serializer>(fields: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
}

/// An object of anything that converts to a [`Value`].
macro_rules! json {
    ($($name:tt: $value:expr),* $(,)?) => {
        $crate::json::Value::Object(vec![$(($name.into(), $crate::json::Value::from($value))),*])
    };
}
pub(crate) use json;

impl Value {
    pub fn of(value: &impl Serialize) -> Self {
        Self::Raw(serde_json::value::to_raw_value(value).expect("an answer holds only plain data"))
    }

    /// A list of things as they print.
    pub fn strings(items: impl IntoIterator<Item: ToString>) -> Self {
        items.into_iter().map(|item| item.to_string()).collect()
    }

    /// An object with the fields of another after its own.
    pub fn and(mut self, more: Self) -> Self {
        if let (Self::Object(fields), Self::Object(more)) = (&mut self, more) {
            fields.extend(more);
        }
        self
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

macro_rules! converts {
    ($($source:ty => $convert:expr),+ $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )+};
}

converts! {
    bool => Self::Bool,
    i64 => |n| Self::Integer(n as i128),
    u32 => |n| Self::Integer(n as i128),
    u64 => |n| Self::Integer(n as i128),
    usize => |n| Self::Integer(n as i128),
    f64 => |x: f64| if x.is_finite() { Self::Float(x) } else { Self::Null },
    String => Self::String,
    &str => |text: &str| Self::String(text.into()),
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl<K: Into<String>, V: Into<Self>> FromIterator<(K, V)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(fields: I) -> Self {
        Self::Object(fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
