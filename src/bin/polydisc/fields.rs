//! Reading a JSON object field by field, so that errors name the field.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Result;

pub struct Fields {
    unread: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Fields {
    pub fn new(object: Value) -> Result<Self> {
        match object {
            Value::Object(unread) => Ok(Self { unread, known: Vec::new() }),
            _ => Err("expected a JSON object".into()),
        }
    }

    /// A field that may be absent or `null`.
    pub fn optional<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.known.push(name);
        let value = self.unread.remove(name).unwrap_or_default();
        let found = if value.is_number() { format!(" ({value})") } else { String::new() };
        serde_json::from_value(value).map_err(|error| format!("in `{name}`{found}: {error}").into())
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| format!("the field `{name}` is missing").into())
    }

    /// A required list. Serde would copy each level of a long one, so `read` takes the items as they are.
    pub fn list<T, E: Display>(
        &mut self,
        name: &'static str,
        read: impl Fn(Value) -> std::result::Result<T, E>,
    ) -> Result<Vec<T>> {
        let items = match self.unread.get_mut(name) {
            Some(Value::Array(items)) => std::mem::take(items),
            _ => Vec::new(),
        };
        // What is left is the empty list, unless the field is missing or no list.
        self.required::<Vec<Value>>(name)?;
        items
            .into_iter()
            .map(|item| read(item).map_err(|error| format!("in `{name}`: {error}").into()))
            .collect()
    }

    /// An optional field that is one of some words, each with its meaning.
    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.optional::<String>(name)?.map(|word| choose(name, &word, choices)).transpose()
    }

    /// Refuses any field that nothing asked for.
    pub fn finish(self) -> Result<()> {
        match (self.unread.keys().next(), self.known.join(", ")) {
            (None, _) => Ok(()),
            (Some(name), known) if known.is_empty() => {
                Err(format!("unknown field `{name}`; there are none").into())
            }
            (Some(name), known) => Err(format!("unknown field `{name}`; the fields are {known}").into()),
        }
    }
}

/// The meaning of a word, which is the value of the field or option `name`.
pub fn choose<T: Copy>(name: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    let words = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or ");
    let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word.trim()));
    Ok(chosen.ok_or_else(|| format!("`{name}` must be {}, not `{word}`", words()))?.1)
}
