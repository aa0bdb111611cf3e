//! From the columns of a table to the trees and reals that a model reads.

use super::levels::Levels;
use super::model::{Shape, Tree, Values};
use super::names::{MISSING, Names};
use crate::error::{Error, Limit, Result};
use crate::learn::Hierarchy;
use crate::learn::hierarchy::{Finder, Found};
use crate::learn::spelling::key;
use crate::table::{Column, Strings, Table, is_missing};

const LEVELS: Limit = Limit { what: "the number of levels in a hierarchy", most: 100 };
/// Numbers mixed with words, as in `1`, `2`, `3+`, are a category if there are no more names than this.
const GRADES: usize = 20;
/// What programs call the column that numbers the rows.
const COUNTERS: [&str; 6] = ["id", "index", "row", "rowid", "rownames", "unnamed: 0"];

/// Where one input of a model comes from. `names` has one for each node of its tree.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Feature {
    Levels {
        columns: Vec<String>,
        names: Strings,
    },
    Tree {
        column: String,
        names: Strings,
        has_paths: bool,
    },
    /// A tree of one level, in which a child with no name holds the missing cells.
    Category {
        column: String,
        names: Strings,
    },
    Real {
        column: String,
    },
}

/// A feature with its training rows.
pub type Input = (Feature, Shape, Values);

impl Feature {
    pub fn levels(columns: &[&Column]) -> Result<Input> {
        LEVELS.check(columns.len())?;
        if columns.is_empty() {
            return Err(Error::Setting("a hierarchy needs at least one column of levels".into()));
        }
        let (parents, names, rows) = Levels::grow(columns);
        let columns = columns.iter().map(|column| column.name().into()).collect();
        Ok((
            Self::Levels { columns, names },
            Shape::Tree(Tree { parents, lengths: None }),
            Values::Nodes(rows),
        ))
    }

    pub fn tree(column: &Column, hierarchy: &Hierarchy, notes: &mut Vec<String>) -> Result<Input> {
        let names: Strings = hierarchy.nodes().map(|node| hierarchy.name(node)).collect();
        let has_paths = hierarchy.has_paths();
        notes.extend_from_slice(hierarchy.notes());
        let rows = nodes(column, &names, has_paths)?;
        if rows.iter().all(|&node| node == 0) {
            return Err(Error::Name(format!("column `{}` names no node of the hierarchy", column.name())));
        }
        let parents = hierarchy.nodes().map(|node| hierarchy.parent(node).unwrap_or(0) as u32).collect();
        let shape = Shape::Tree(Tree { parents, lengths: lengths(hierarchy) });
        let feature = Self::Tree { column: column.name().into(), names, has_paths };
        notes.extend(feature.strangers(&[column], &rows));
        Ok((feature, shape, Values::Nodes(rows)))
    }

    /// A column of numbers or of categories, or else why nothing can be learned from it.
    pub fn plain(column: &Column) -> Result<Result<Input, String>> {
        if column.name().is_empty() {
            return Ok(Err("it has no name, so it is taken for the names of the rows".into()));
        }
        let reals = column.holds_quantities().then(|| column.reals_or_missing());
        if let Some(Ok(reals)) = reals {
            let is_counter = COUNTERS.contains(&&*column.name().to_lowercase())
                && reals.is_sorted_by(|a, b| a < b && a.fract() == 0.0);
            return Ok(match () {
                () if reals.iter().all(|x| x.is_nan()) => Err("it has no values".into()),
                () if reals.iter().all(|&x| x == reals[0]) => Err("it is the same in every row".into()),
                () if is_counter => Err("it numbers the rows".into()),
                () => Ok((Self::Real { column: column.name().into() }, Shape::Real, Values::Reals(reals))),
            });
        }
        let names = Names::of(column);
        let (count, filled) = (names.spellings.len(), names.filled());
        if let Some(Err(error)) = reals {
            // A few words among many numbers are slips. Many are codes, such as `17599` and `PC 17599`.
            let words = column.count_words();
            let are_grades = words > 0 && count <= GRADES && 3 * count <= filled;
            let are_codes = words > 2 && GRADES * words > count;
            if !are_grades && !are_codes {
                return Err(error);
            }
        }
        let has_gaps = filled < column.len();
        if count == 0 {
            return Ok(Err("it has no values".into()));
        } else if count == 1 && !has_gaps {
            return Ok(Err("it is the same in every row".into()));
        } else if count == filled && count > 1 {
            return Ok(Err("no two rows have the same name in it".into()));
        }
        let spellings = (0..count as u32).map(|name| names.spelling(name));
        let spellings: Strings = [""].into_iter().chain(spellings).chain(has_gaps.then_some("")).collect();
        let rows = names.rows.iter().map(|&name| name.min(count as u32) + 1).collect();
        let shape = Shape::Tree(Tree { parents: vec![0; spellings.len()], lengths: None });
        Ok(Ok((
            Self::Category { column: column.name().into(), names: spellings },
            shape,
            Values::Nodes(rows),
        )))
    }

    pub fn columns(&self) -> &[String] {
        match self {
            Self::Levels { columns, .. } => columns,
            Self::Tree { column, .. } | Self::Category { column, .. } | Self::Real { column } => {
                std::slice::from_ref(column)
            }
        }
    }

    pub fn names(&self) -> Option<&Strings> {
        match self {
            Self::Levels { names, .. } | Self::Tree { names, .. } | Self::Category { names, .. } => {
                Some(names)
            }
            Self::Real { .. } => None,
        }
    }

    /// Whether a loaded feature and its shape, which is valid, belong together.
    pub fn has_shape(&self, shape: &Shape) -> bool {
        let Shape::Tree(Tree { parents, .. }) = shape else { return self.names().is_none() };
        let levels = self.columns().len();
        let is_in_levels = |node: u32| (0..levels).fold(node, |node, _| parents[node as usize]) == 0;
        self.names().map(Strings::len) == Some(parents.len())
            && (1..=LEVELS.most).contains(&(levels as u64))
            && (matches!(self, Self::Tree { .. }) || (0..parents.len() as u32).all(is_in_levels))
    }

    pub fn columns_in<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>> {
        self.columns().iter().map(|name| table.column(name)).collect()
    }

    /// A note of the rows that sit at the root because their names are unknown, if there are any.
    pub fn strangers(&self, columns: &[&Column], nodes: &[u32]) -> Option<String> {
        let root = key(self.names()?.get(0));
        let name = |row: usize| {
            let mut cells = columns.iter().map(|column| (column.name(), column.cell(row)));
            cells.find(|(_, cell)| !is_missing(cell)).filter(|(_, cell)| key(cell.trim_matches('/')) != root)
        };
        let mut strangers = (0..nodes.len()).filter(|&row| nodes[row] == 0).filter_map(name);
        let ((column, first), count, rows) = (strangers.next()?, 1 + strangers.count(), nodes.len());
        let (knower, outcome) = match self {
            Self::Tree { .. } => ("the hierarchy", "they sit at its root"),
            Self::Levels { .. } => ("the model", "they sit at the root of the hierarchy"),
            _ => ("the model", "a new name has no effect"),
        };
        Some(format!(
            "{knower} lacks the name in `{column}` on {count} of {rows} rows, such as `{first}`; {outcome}"
        ))
    }

    /// Its values on new rows.
    pub fn read(&self, shape: &Shape, table: &Table) -> Result<Values> {
        let columns = self.columns_in(table)?;
        Ok(Values::Nodes(match (self, shape) {
            (Self::Levels { names, .. }, Shape::Tree(tree)) => Levels::follow(&columns, &tree.parents, names),
            (Self::Tree { names, has_paths, .. }, _) => nodes(columns[0], names, *has_paths)?,
            (Self::Category { names, .. }, _) => categories(columns[0], names),
            _ => return columns[0].reals_or_missing().map(Values::Reals),
        }))
    }
}

/// A name that is new sits at the root.
fn categories(column: &Column, known: &Strings) -> Vec<u32> {
    let names = Names::of(column);
    let (mut nodes, last) = (vec![0; names.spellings.len() + 1], names.spellings.len() as u32);
    for (name, node) in known.iter().zip(0..).skip(1) {
        if let Some(number) = if name.is_empty() { Some(MISSING) } else { names.find(name) } {
            nodes[number.min(last) as usize] = node;
        }
    }
    names.rows.iter().map(|&name| nodes[name.min(last) as usize]).collect()
}

/// The node that each cell names. A path that the tree lacks sits at its longest known start, and a name at the root.
fn nodes(column: &Column, names: &Strings, has_paths: bool) -> Result<Vec<u32>> {
    let (finder, (rows, cells)) = (Finder::new(names.iter(), has_paths), column.distinct());
    let find = |cell: &str| match finder.find(cell) {
        Found::Nothing if has_paths => finder.find_start(cell),
        found => found,
    };
    let node = |(cell, number): (&str, u32)| match find(cell) {
        Found::Node(node) => Ok(node as u32),
        Found::Several => {
            let row = rows.iter().position(|&own| own == number).unwrap_or(0);
            Err(column.bad_cell(row, format!("the hierarchy has several nodes `{cell}`")))
        }
        Found::Nothing => Ok(0),
    };
    let nodes = cells.iter().map(|cell| &**cell).zip(0..).map(node).collect::<Result<Vec<_>>>()?;
    Ok(rows.iter().map(|&cell| nodes[cell as usize]).collect())
}

/// A branch with no length gets the mean of the others. Neighbour joining gives negative lengths, which count as zero.
fn lengths(hierarchy: &Hierarchy) -> Option<Vec<f64>> {
    let length = |node| hierarchy.length(node).map(|length| length.max(0.0));
    let known = Vec::from_iter(hierarchy.nodes().skip(1).filter_map(length));
    let mean: f64 = known.iter().map(|length| length / known.len() as f64).sum();
    let lengths = hierarchy.nodes().map(|node| if node == 0 { 0.0 } else { length(node).unwrap_or(mean) });
    (mean > 0.0).then(|| lengths.collect())
}
