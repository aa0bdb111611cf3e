//! From names to nodes.

use rustc_hash::FxHashMap;

use crate::learn::spelling::key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Node(usize),
    Several,
    Nothing,
}

/// The nodes by their exact names, by those names loosely spelled, and by the last parts of their paths.
pub struct Finder<'a> {
    exact: FxHashMap<&'a str, Found>,
    loose: [FxHashMap<String, Found>; 2],
}

/// The names along a path.
pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').map(str::trim).filter(|part| !part.is_empty())
}

fn loose(name: &str) -> String {
    Vec::from_iter(parts(name).map(key)).join("/")
}

impl<'a> Finder<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>, has_paths: bool) -> Self {
        let mut finder = Self { exact: FxHashMap::default(), loose: Default::default() };
        let repeat = |only: &mut Found| *only = Found::Several;
        for (node, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
            finder.exact.entry(name).and_modify(repeat).or_insert(Found::Node(node));
            let last = parts(name).last().filter(|_| has_paths);
            for (index, spelling) in finder.loose.iter_mut().zip([name].into_iter().chain(last)) {
                index.entry(loose(spelling)).and_modify(repeat).or_insert(Found::Node(node));
            }
        }
        finder
    }

    pub fn find(&self, name: &str) -> Found {
        let similar = || self.loose.iter().find_map(|index| index.get(&loose(name)));
        self.exact.get(name).or_else(similar).copied().unwrap_or(Found::Nothing)
    }

    /// The longest start of a path that is found. The search ends where the tree does, however long the path is.
    pub fn find_start(&self, path: &str) -> Found {
        let starts = parts(path).scan(String::new(), |start, part| {
            start.extend([if start.is_empty() { "" } else { "/" }, part]);
            Some(self.find(start))
        });
        starts.take_while(|found| *found != Found::Nothing).last().unwrap_or(Found::Nothing)
    }

    pub fn only(&self, name: &str) -> Result<usize, String> {
        match self.find(name) {
            Found::Node(node) => Ok(node),
            Found::Several => Err(format!("the hierarchy has several nodes `{name}`")),
            Found::Nothing => Err(format!("the hierarchy has no node `{name}`")),
        }
    }
}
