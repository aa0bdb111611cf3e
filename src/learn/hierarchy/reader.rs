//! Which format a text has, and which of its trees or columns are meant.

use std::path::Path;
use std::str::FromStr;

use rustc_hash::FxHashSet;

use super::finder::parts;
use super::tokens::Tokens;
use super::tree::Hierarchy;
use super::{links, newick, nexus};
use crate::error::{Error, Result};
use crate::learn::spelling::as_integer;
use crate::table::{Column, Table, read_file};

impl Hierarchy {
    /// Reads a file, whose content shows its format. A [`HierarchyReader`] chooses columns or a tree.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed, has a cycle, or is more than 10 000 levels deep.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        HierarchyReader::new().read(path)
    }
}

/// As [`Hierarchy::read`].
impl FromStr for Hierarchy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        HierarchyReader::new().parse(text)
    }
}

/// Reads a [`Hierarchy`] from a chosen tree, or from chosen columns.
///
/// ```
/// let reader = polydisc::HierarchyReader::new().id("part").parent("within");
/// let tree = reader.parse("part,within\nwheel,car\nspoke,wheel\n")?;
/// assert_eq!(tree.depth(tree.find("spoke")?), 2);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HierarchyReader {
    id: Option<String>,
    parent: Option<String>,
    path: Option<String>,
    tree: Option<String>,
}

impl HierarchyReader {
    /// A reader that takes the first tree, or finds the columns by their names and cells.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column that names each node. By default it is the one in which the most parents are found.
    pub fn id(self, column: impl Into<String>) -> Self {
        Self { id: Some(column.into()), ..self }
    }

    /// The column of parents. By default it is the one with `parent` in its name.
    pub fn parent(self, column: impl Into<String>) -> Self {
        Self { parent: Some(column.into()), ..self }
    }

    /// The column of paths, such as `animal/mammal/cat`. By default it is the one with slashes in most cells.
    pub fn path(self, column: impl Into<String>) -> Self {
        Self { path: Some(column.into()), ..self }
    }

    /// One of several trees: its name in a NEXUS file, or its number counted from 1.
    pub fn tree(self, name_or_number: impl Into<String>) -> Self {
        Self { tree: Some(name_or_number.into()), ..self }
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`Hierarchy::read`], or if the file lacks the tree or a column.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Hierarchy> {
        read_file(path.as_ref(), |text| self.parse(text))
    }

    /// Reads a text.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn parse(&self, text: &str) -> Result<Hierarchy> {
        let mut tokens = Tokens::new(text.trim_start_matches('\u{feff}'));
        let has_heading = tokens.peek().is_ok_and(|first| first.is("#nexus"));
        let is_nexus = has_heading || nexus::starts_block(tokens);
        let has_columns = self.id.is_some() || self.parent.is_some() || self.path.is_some();
        if !is_nexus && (has_columns || !newick::starts_tree(tokens)) {
            return self.table(&if is_ncbi_dump(text) {
                Table::headless(text, b'|', &["id", "parent"])
            } else {
                text.parse()
            }?);
        }
        if has_columns {
            return Err(Error::Setting("a NEXUS file has no columns to choose".into()));
        }
        let wanted = self.tree.as_deref().unwrap_or("1").replace('_', " ");
        let (mut count, mut named, mut numbered) = (0_usize, None, None);
        let mut visit = |name: &str, tree| {
            count += 1;
            if self.tree.is_some() && name.replace('_', " ").eq_ignore_ascii_case(&wanted) {
                named.get_or_insert(tree);
            } else if wanted.parse() == Ok(count) {
                numbered = Some(tree);
            }
        };
        tokens = tokens.unfolded();
        if has_heading {
            tokens.next()?;
        }
        if is_nexus {
            nexus::each_tree(tokens, visit)?;
        } else {
            newick::each_tree(tokens, |tree| visit("", tree))?;
        }
        let mut tree = named.or(numbered).ok_or_else(|| match &self.tree {
            Some(wanted) => {
                Error::Setting(format!("there is no tree `{wanted}` among the {count} in the file"))
            }
            None => Error::Empty("the file has no tree".into()),
        })?;
        if self.tree.is_none() && count > 1 {
            tree.notes.push(format!("the first of {count} trees is used"));
        }
        Ok(tree)
    }

    /// Reads a table.
    ///
    /// # Errors
    /// If the columns are missing or in doubt, a node has no name, or the parents form a cycle.
    pub fn table(&self, table: &Table) -> Result<Hierarchy> {
        let has_links = self.id.is_some() || self.parent.is_some();
        if self.tree.is_some() {
            return Err(Error::Setting("a table has no trees to choose from".into()));
        }
        if let Some(path) = &self.path {
            return match has_links {
                true => Err(Error::Setting("give a column of paths or of parents, not both".into())),
                false => links::from_paths(table.column(path)?),
            };
        }
        let parents = match &self.parent {
            Some(name) => Some(table.column(name)?),
            None => only(table, "parent", |column| column.name().to_lowercase().contains("parent"))?,
        };
        if let Some(parents) = parents {
            let ids =
                self.id.as_ref().map_or_else(|| id_column(table, parents), |name| table.column(name))?;
            return links::from_parents(ids, parents);
        }
        let holds_paths =
            |column: &Column| 2 * column.cells().filter(|cell| cell.contains('/')).count() >= table.rows();
        match only(table, "path", |column| !has_links && holds_paths(column))? {
            // Without a header, the first path would be lost, or one above it taken for a title.
            Some(paths) if paths.name().contains('/') || starts_a_path(paths) => {
                Err(Error::Malformed(format!(
                    "`{}` seems to be a path; put a header above the paths, or name it as the `path` column",
                    paths.name()
                )))
            }
            Some(paths) => links::from_paths(paths),
            None => Err(Error::Malformed(format!(
                "this is not Newick or NEXUS, and as a table it needs a `parent` or `path` column; it has {}",
                names(table.columns())
            ))),
        }
    }
}

/// NCBI's `nodes.dmp` has no header. Each line starts with the numbers of a taxon and its parent, each before a bar.
fn is_ncbi_dump(text: &str) -> bool {
    let first = text.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or("");
    let mut fields = first.split("\t|");
    fields.by_ref().take(2).filter(|field| field.trim().parse::<u64>().is_ok()).count() == 2
        && fields.next().is_some()
}

fn starts_a_path(paths: &Column) -> bool {
    paths.cells().any(|path| parts(path).next() == Some(paths.name()))
}

fn names<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    columns.into_iter().map(Column::name).collect::<Vec<_>>().join(", ")
}

/// The one column that suits a role, if any does.
fn only<'a>(table: &'a Table, role: &str, suits: impl Fn(&Column) -> bool) -> Result<Option<&'a Column>> {
    let found: Vec<_> = table.columns().iter().filter(|column| suits(column)).collect();
    match found[..] {
        [] | [_] => Ok(found.first().copied()),
        _ => Err(Error::Setting(format!("choose the `{role}` column among {}", names(found)))),
    }
}

/// The column in which the most parents are found. Among equals, the usual names win.
fn id_column<'a>(table: &'a Table, parents: &Column) -> Result<&'a Column> {
    const SAMPLE: usize = 1000;
    let wanted: FxHashSet<_> =
        parents.cells().map(as_integer).filter(|cell| !cell.is_empty()).take(SAMPLE).collect();
    let merit = |column: &Column| {
        let found: FxHashSet<_> =
            column.cells().map(as_integer).filter(|cell| wanted.contains(cell)).collect();
        let is_usual = ["id", "child", "node"].contains(&column.name().to_lowercase().as_str());
        (!column.name().is_empty() && column.name() != parents.name()).then_some((found.len(), is_usual))
    };
    let best = table.columns().iter().filter_map(merit).max();
    only(table, "id", |column| best.is_some() && merit(column) == best)?
        .ok_or_else(|| Error::Malformed("the table has parents, but no column of their children".into()))
}
