//! The names of a polynomial's variables.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::sort::Arrange;

/// Distinct names in coordinate order. Polynomials that are made together share one list.
#[derive(Clone, Debug, Default, Eq)]
pub struct Names(Arc<[String]>);

impl Names {
    /// Names in the order given.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let names: Arc<[String]> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let mut seen = FxHashSet::default();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(Error::Name(format!("the variable `{name}` is listed twice")));
        }
        if names.iter().any(|name| name == "O") {
            return Err(Error::Name("`O` cannot be a variable: it marks precision, as in O(5^3)".into()));
        }
        Ok(Self(names))
    }

    /// The distinct names among these, in natural order.
    pub fn natural<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<_> = names.into_iter().collect::<FxHashSet<_>>().into_iter().collect();
        names.arrange_by(|a, b| natural_order(a, b));
        Self(names.into_iter().map(str::to_owned).collect())
    }

    /// A list that holds the names of all: the longest if the others add nothing, and else in natural order.
    pub fn union<'a>(lists: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let Some(longest) = lists.clone().reduce(|a, b| if b.len() > a.len() { b } else { a }) else {
            return Self::default();
        };
        if lists.clone().all(|list| list == longest || list.iter().all(|name| longest.contains(name))) {
            return longest.clone();
        }
        Self::natural(lists.flat_map(|list| list.iter().map(String::as_str)))
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let unknown = || Error::UnknownVariable { name: name.to_owned(), known: self.to_vec() };
        self.iter().position(|known| known == name).ok_or_else(unknown)
    }
}

/// Polynomials that were made together share one list, which spares comparing the names.
impl PartialEq for Names {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Hash for Names {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl std::ops::Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Alphabetical order in which runs of digits count as numbers, so that `x2` comes before `x10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (Option<usize>, &[u8])> {
        name.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit()).map(|run| {
            let number = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            if run[0].is_ascii_digit() { (Some(number.len()), number) } else { (None, run) }
        })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}
