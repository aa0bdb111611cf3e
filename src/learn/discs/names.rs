//! Cells as names.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::learn::spelling::category_key;
use crate::table::{Column, is_missing};

/// The number that stands for a missing cell.
pub const MISSING: u32 = u32::MAX;

/// A column's cells as numbered names.
pub struct Names<'a> {
    /// The name in each row, or [`MISSING`].
    pub rows: Vec<u32>,
    /// The first spelling of each name.
    pub spellings: Vec<Cow<'a, str>>,
    numbers: FxHashMap<Cow<'a, str>, u32>,
}

impl<'a> Names<'a> {
    pub fn of(column: &'a Column) -> Self {
        Self::unless(column, is_missing)
    }

    pub fn unless(column: &'a Column, is_missing: impl Fn(&str) -> bool) -> Self {
        let (mut rows, cells) = column.distinct();
        let (mut spellings, mut numbers) = (Vec::with_capacity(cells.len()), FxHashMap::default());
        numbers.reserve(cells.len());
        let number = |cell: Cow<'a, str>| {
            let key = match &cell {
                _ if is_missing(cell.trim()) => return MISSING,
                Cow::Borrowed(cell) => category_key(cell),
                Cow::Owned(cell) => category_key(cell).into_owned().into(),
            };
            *numbers.entry(key).or_insert_with(|| {
                spellings.push(cell);
                spellings.len() as u32 - 1
            })
        };
        let names = Vec::from_iter(cells.into_iter().map(number));
        rows.iter_mut().for_each(|cell| *cell = names[*cell as usize]);
        Self { rows, spellings, numbers }
    }

    /// The number of a name, if the column has it in some spelling.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(&*category_key(name)).copied()
    }

    /// It is empty for [`MISSING`].
    pub fn spelling(&self, name: u32) -> &str {
        self.spellings.get(name as usize).map_or("", |spelling| spelling.trim())
    }

    /// The number of rows that have a name.
    pub fn filled(&self) -> usize {
        self.rows.iter().filter(|&&name| name != MISSING).count()
    }
}
