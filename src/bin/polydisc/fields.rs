//! Reading a JSON object field by field, so that errors name the field.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::error::{Error, Result};

/// The values stay as text until they are asked for, so that no number loses digits on the way.
pub struct Fields<'a> {
    unread: BTreeMap<String, &'a RawValue>,
    known: Vec<&'static str>,
}

impl<'a> FromIterator<(String, &'a RawValue)> for Fields<'a> {
    fn from_iter<I: IntoIterator<Item = (String, &'a RawValue)>>(fields: I) -> Self {
        Self { unread: fields.into_iter().collect(), known: Vec::new() }
    }
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let not_json = |error| format!("the line is not JSON: {error}");
        if !text.trim_start().starts_with('{') {
            serde_json::from_str::<&RawValue>(text).map_err(not_json)?;
            return Err("expected a JSON object".into());
        }
        Ok(Self { unread: serde_json::from_str(text).map_err(not_json)?, known: Vec::new() })
    }

    /// A field as it is written, even if it is `null`.
    pub fn written(&mut self, name: &'static str) -> Option<&'a RawValue> {
        self.known.push(name);
        self.unread.remove(name)
    }

    /// A field as it is written, unless it is absent or `null`.
    pub fn given(&mut self, name: &'static str) -> Option<&'a RawValue> {
        self.written(name).filter(|value| value.get() != "null")
    }

    /// A field that may be absent or `null`.
    pub fn optional<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>> {
        let Some(value) = self.given(name) else { return Ok(None) };
        let read = match float(value).filter(|x| x.is_finite() && !is_integer(value)) {
            Some(x) => serde_json::from_value(x.into()).map_err(Into::into),
            None => read(value),
        };
        read.map_err(|error| {
            let found = if is_number(value) { format!(" ({value})") } else { String::new() };
            format!("in `{name}`{found}: {error}").into()
        })
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| missing(name))
    }

    /// An optional field that is one of some words, each with its meaning.
    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.optional::<String>(name)?.map(|word| choose(name, &word, choices)).transpose()
    }

    /// An optional field that is one of the words that its argument takes.
    pub fn word<T: ValueEnum>(&mut self, name: &'static str) -> Result<Option<T>> {
        let values =
            Vec::from_iter(T::value_variants().iter().filter_map(|it| Some((it.to_possible_value()?, it))));
        let choices = Vec::from_iter(values.iter().map(|(word, it)| (word.get_name(), *it)));
        Ok(self.choice(name, &choices)?.cloned())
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

pub fn missing(name: &str) -> Error {
    format!("the field `{name}` is missing").into()
}

/// The meaning of a word, which is the value of the field or option `name`.
pub fn choose<T: Copy>(name: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    let words = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or ");
    let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word.trim()));
    Ok(chosen.ok_or_else(|| format!("`{name}` must be {}, not `{word}`", words()))?.1)
}

/// Reads a part of a line. An error leaves out its position, which would count from the start of the part.
pub fn read<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Result<T> {
    serde_json::from_str(value.get()).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().trim_end_matches(&position).into()
    })
}

pub fn is_string(value: &RawValue) -> bool {
    value.get().starts_with('"')
}

pub fn is_number(value: &RawValue) -> bool {
    value.get().starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

pub fn is_integer(value: &RawValue) -> bool {
    value.get().bytes().all(|byte| matches!(byte, b'-' | b'0'..=b'9'))
}

/// The nearest float to a number, which serde_json's own reading can miss in the last place.
pub fn float(value: &RawValue) -> Option<f64> {
    value.get().parse().ok()
}
