//! Which spellings are one name, in hierarchies and in categories.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::table::truth;

/// What all the spellings of a name share. These do not count: letter case, how an accent is encoded, stray blanks,
/// `_` for a blank, a closing full stop, and `4.0` or `04` for `4`.
pub fn key(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    // Three zeros may be a group of digits.
    let is_nothing = |zeros: &str| zeros.len() != 3 && zeros.bytes().all(|byte| byte == b'0');
    let whole = name.split_once(['.', ',']).filter(|parts| is_nothing(parts.1)).map_or(name, |parts| parts.0);
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return match digits.trim_start_matches('0') {
            "" => "0".into(),
            bare if digits.len() == whole.len() => bare.into(),
            bare => format!("-{bare}").into(),
        };
    }
    let name = name.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(name);
    let plain = if name.is_ascii() { as_integer(name) } else { String::from_iter(name.nfkc()).into() };
    let mut key = plain.to_lowercase();
    let is_blank = |c: char| c == '_' || c.is_whitespace();
    if key.contains(is_blank) {
        key = Vec::from_iter(key.split(is_blank).filter(|word| !word.is_empty())).join(" ");
    }
    if key == name || key.is_empty() { name.into() } else { key.into() }
}

/// As [`key`], for a cell of categories, among which `TRUE`, `yes` and `1` are one too.
pub fn category_key(cell: &str) -> Cow<'_, str> {
    truth(cell).map_or_else(|| key(cell), |bit| ["0", "1"][bit].into())
}

/// `1` for `1.0` or `1e+00`, as pandas and R write integers that they hold as floats. Other names are unchanged.
pub fn as_integer(name: &str) -> Cow<'_, str> {
    if let Some(whole) = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()) {
        return whole.into();
    }
    let float = name.contains('+').then(|| name.parse::<f64>().ok()).flatten();
    float
        .filter(|x| !name.starts_with('+') && x.fract() == 0.0 && x.abs() < 1e11)
        .map_or(name.into(), |x| x.to_string().into())
}
