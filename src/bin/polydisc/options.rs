//! Options that are declared once, as arguments and as the fields of a JSON problem.

use std::path::PathBuf;
use std::time::Instant;

use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::fields::Fields;

/// Declares a struct of clap's arguments. Each member is also the JSON field of its name, which is read as its type
/// says, or else by the function after `=`.
macro_rules! options {
    (
        $(#[$($outer:tt)*])* pub struct $name:ident {
            $($(#[$($inner:tt)*])* $visible:vis $member:ident: $kind:ty $(= $read:expr)?,)*
        }
    ) => {
        #[derive(clap::Args)]
        $(#[$($outer)*])*
        pub struct $name {
            $($(#[$($inner)*])* $visible $member: $kind,)*
        }

        impl $crate::options::FromJson for $name {
            fn from_json(fields: &mut $crate::fields::Fields, _: &'static str) -> $crate::error::Result<Self> {
                $(let $member: $kind = $crate::options::apply(options!(@reader $($read)?), fields, stringify!($member))?;)*
                Ok(Self { $($member),* })
            }
        }

        impl $crate::options::Given for $name {
            fn given(&self, _: &'static str) -> Option<&'static str> {
                None$(.or($crate::options::Given::given(&self.$member, stringify!($member))))*
            }
        }
    };
    (@reader) => { $crate::options::FromJson::from_json };
    (@reader $read:expr) => { $read };
}
pub(crate) use options;

/// Gives a closure in [`options!`] the types of its arguments.
pub fn apply<'a, T>(
    read: impl FnOnce(&mut Fields<'a>, &'static str) -> Result<T>,
    fields: &mut Fields<'a>,
    name: &'static str,
) -> Result<T> {
    read(fields, name)
}

/// The reader of an argument that JSON does not have.
pub fn argument_only<T: Default>(_: &mut Fields, _: &str) -> Result<T> {
    Ok(T::default())
}

pub trait FromJson: Sized {
    /// Reads the field `name`. A group of options reads its own fields instead.
    fn from_json(fields: &mut Fields, name: &'static str) -> Result<Self>;
}

impl<T: DeserializeOwned> FromJson for Option<T> {
    fn from_json(fields: &mut Fields, name: &'static str) -> Result<Self> {
        fields.optional(name)
    }
}

impl FromJson for bool {
    fn from_json(fields: &mut Fields, name: &'static str) -> Result<Self> {
        Ok(fields.optional(name)?.unwrap_or(false))
    }
}

/// An option that may be repeated is one string or a list of them.
impl FromJson for Vec<String> {
    fn from_json(fields: &mut Fields, name: &'static str) -> Result<Self> {
        Ok(match fields.optional(name)? {
            None => Vec::new(),
            Some(serde_json::Value::String(text)) => vec![text],
            Some(list) => serde_json::from_value(list).map_err(|error| format!("in `{name}`: {error}"))?,
        })
    }
}

pub trait Given {
    /// `name` if this option is given, or the first that is given in a group. What always has a value never counts.
    fn given(&self, _name: &'static str) -> Option<&'static str> {
        None
    }

    /// Refuses the option `name`, or each in a group, because a method has no use for it.
    fn refuse(&self, name: &'static str, method: &str) -> Result<()> {
        self.given(name).map_or(Ok(()), |name| Err(format!("`{name}` does not apply to {method}").into()))
    }
}

impl Given for String {}
impl Given for PathBuf {}
impl Given for i64 {}
impl Given for u64 {}
impl Given for Instant {}

impl Given for bool {
    fn given(&self, name: &'static str) -> Option<&'static str> {
        self.then_some(name)
    }
}

impl<T> Given for Option<T> {
    fn given(&self, name: &'static str) -> Option<&'static str> {
        self.is_some().given(name)
    }
}

impl<T> Given for Vec<T> {
    fn given(&self, name: &'static str) -> Option<&'static str> {
        self.first().given(name)
    }
}
