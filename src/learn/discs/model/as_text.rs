//! Saves `f64`s as strings, for `#[serde(with)]`. By default serde_json may misread a number's last bit, and its
//! feature against that would reach every crate in a user's build. Its error is too small to move an `f32`.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<T: Floats, S: Serializer>(floats: &T, serializer: S) -> Result<S::Ok, S::Error> {
    floats.write().serialize(serializer)
}

pub fn deserialize<'de, T: Floats, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::read(T::Text::deserialize(deserializer)?)
        .map_err(|text| D::Error::custom(format!("`{text}` is no float")))
}

/// A float, or a container of them.
pub trait Floats: Sized {
    type Text: Serialize + DeserializeOwned;

    fn write(&self) -> Self::Text;

    /// The error is the string that could not be read.
    fn read(text: Self::Text) -> Result<Self, String>;
}

impl Floats for f64 {
    type Text = String;

    fn write(&self) -> String {
        format!("{self:?}")
    }

    fn read(text: String) -> Result<Self, String> {
        text.parse().ok().filter(|x: &Self| !x.is_nan()).ok_or(text)
    }
}

impl Floats for [f64; 2] {
    type Text = [String; 2];

    fn write(&self) -> Self::Text {
        self.each_ref().map(f64::write)
    }

    fn read([first, second]: Self::Text) -> Result<Self, String> {
        Ok([f64::read(first)?, f64::read(second)?])
    }
}

impl Floats for Vec<f64> {
    type Text = Vec<String>;

    fn write(&self) -> Self::Text {
        self.iter().map(f64::write).collect()
    }

    fn read(text: Self::Text) -> Result<Self, String> {
        text.into_iter().map(f64::read).collect()
    }
}

impl<T: Floats> Floats for Option<T> {
    type Text = Option<T::Text>;

    fn write(&self) -> Self::Text {
        self.as_ref().map(T::write)
    }

    fn read(text: Self::Text) -> Result<Self, String> {
        text.map(T::read).transpose()
    }
}
