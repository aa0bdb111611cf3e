//! Hierarchies from tables: of children and their parents, or of paths.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::finder::parts;
use super::tree::{Hierarchy, NAME_BYTES};
use crate::error::{Error, Limit, Result};
use crate::learn::spelling::{as_integer, key};
use crate::table::{Column, is_missing};

/// Every node on a path is named by the path to it, so names grow as the square of its length.
const PARTS: Limit = Limit { what: "the number of parts in a path", most: 1000 };

pub fn from_paths(paths: &Column) -> Result<Hierarchy> {
    let tidied: Vec<_> = paths.cells().map(|path| parts(path).collect::<Vec<_>>().join("/")).collect();
    let (mut links, mut bytes) = (Links::default(), 0);
    for (row, path) in tidied.iter().enumerate() {
        PARTS.check(parts(path).count()).map_err(|error| paths.bad_cell(row, error))?;
        if path.is_empty() {
            return Err(paths.bad_cell(row, "the path is empty"));
        }
        let mut above = None;
        for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
            let (known, node) = (links.names.len(), links.node(&path[..end]));
            bytes += if node == known { end } else { 0 };
            NAME_BYTES.check(bytes)?;
            if let Some(parent) = above.replace(node) {
                links.link(node, parent);
            }
        }
    }
    Ok(Hierarchy { has_paths: true, ..links.into_tree()? })
}

pub fn from_parents(ids: &Column, parents: &Column) -> Result<Hierarchy> {
    if let Some(row) = ids.cells().position(str::is_empty) {
        return Err(ids.bad_cell(row, "the node has no name"));
    }
    let mut links = Links::default();
    links.numbers.reserve(ids.len() + 1);
    let children: Vec<_> = ids.cells().map(|id| links.node(id)).collect();
    let listed = links.names.len();
    let find = |cell| links.numbers.get(cell).or_else(|| links.numbers.get(&*as_integer(cell))).copied();
    let found: Vec<_> = parents.cells().map(find).collect();
    let has_floats = found.contains(&None) && ids.cells().any(|id| as_integer(id) != id);
    // Few cells are anything but an id, so only those are indexed again.
    let others: FxHashSet<_> =
        parents.cells().zip(&found).filter(|(_, id)| id.is_none()).map(|(cell, _)| cell).collect();
    let mut by_key = FxHashMap::default();
    let (mut lists_roots, mut stray) = (false, None);
    for (row, (&child, cell)) in children.iter().zip(parents.cells()).enumerate() {
        if let Some(parent) = found[row] {
            links.link(child, parent);
            continue;
        }
        let names = names_in(cell, |name| links.numbers.contains_key(name) || others.contains(name));
        lists_roots |= names.is_empty();
        for name in names {
            let id = links.numbers.get(name).copied().filter(|&node| node < listed).or_else(|| {
                if !has_floats && name.to_lowercase() == name.to_uppercase() {
                    return None;
                }
                if by_key.is_empty() {
                    for (node, id) in links.names[..listed].iter().enumerate() {
                        by_key.entry(key(id)).and_modify(|only| *only = None).or_insert(Some(node));
                    }
                }
                *by_key.get(&key(name))?
            });
            stray = stray.or(id.is_none().then_some((row, name)));
            let whole = name.strip_suffix(".0").filter(|whole| !has_floats && whole.parse::<i64>().is_ok());
            let parent = id.unwrap_or_else(|| links.node(whole.unwrap_or(name)));
            links.link(child, parent);
        }
    }
    // Where roots have rows of their own, a parent with none is a slip, not another root.
    if let Some((row, name)) = stray.filter(|_| lists_roots) {
        return Err(parents.bad_cell(row, format!("the parent `{name}` is not in column `{}`", ids.name())));
    }
    links.into_tree()
}

/// The parents in a cell that is no node's id. A name may hold a comma or a blank, so known names must show a list.
fn names_in(cell: &str, is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    let split = |marks: &[char]| -> Vec<_> {
        cell.split(marks).map(str::trim).filter(|name| !name.is_empty()).collect()
    };
    let (words, items) = (split(&[' ']), split(&[',', ';', '|']));
    if is_missing(cell) {
        Vec::new()
    } else if words.len() > 1 && words.iter().all(|word| is_known(word)) {
        words
    } else if items.iter().any(|item| is_known(item)) {
        items
    } else {
        vec![cell]
    }
}

/// Names, each with any number of parents.
#[derive(Default)]
struct Links<'a> {
    names: Vec<&'a str>,
    numbers: FxHashMap<&'a str, usize>,
    parents: Vec<SmallVec<[usize; 2]>>,
    /// The links after each node's first.
    seen: FxHashSet<(usize, usize)>,
}

impl<'a> Links<'a> {
    fn node(&mut self, name: &'a str) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.parents.push(SmallVec::new());
            self.names.len() - 1
        })
    }

    fn link(&mut self, child: usize, parent: usize) {
        if self.parents[child]
            .first()
            .is_none_or(|&first| first != parent && self.seen.insert((child, parent)))
        {
            self.parents[child].push(parent);
        }
    }

    fn into_tree(mut self) -> Result<Hierarchy> {
        let all = 0..self.names.len();
        // Some tables mark their root by making it its own parent.
        if !self.parents.iter().any(SmallVec::is_empty)
            && let Some(root) = all.clone().find(|&node| self.parents[node][..] == [node])
        {
            self.parents[root].clear();
        }
        self.refuse_cycles()?;
        let (mut tree, mut roots, mut children) =
            (Hierarchy::stump(), Vec::new(), vec![SmallVec::<[usize; 2]>::new(); all.len()]);
        for node in all {
            let Some((&kept, others)) = self.parents[node].split_first() else {
                roots.push(node);
                continue;
            };
            children[kept].push(node);
            if !others.is_empty() {
                let (name, kept, others) = (&self.names[node], &self.names[kept], self.list(others, ", "));
                tree.notes
                    .push(format!("`{name}` is placed under its first parent `{kept}`, not under {others}"));
            }
        }
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, Some(0))).collect();
        if let [(_, above)] = &mut waiting[..] {
            *above = None;
        } else {
            let (count, names) = (roots.len(), self.list(&roots, ", "));
            tree.notes.push(format!("{count} roots are joined under one with no name: {names}"));
        }
        while let Some((node, above)) = waiting.pop() {
            let place = above.map_or(Ok(0), |parent| tree.add_child(parent))?;
            tree.nodes_mut()[place].name = self.names[node].into();
            waiting.extend(children[node].iter().rev().map(|&child| (child, Some(place))));
        }
        Ok(tree)
    }

    /// Climbs every link, even those that the tree leaves out.
    fn refuse_cycles(&self) -> Result<()> {
        let (mut climbed, mut on_trail) = (vec![0; self.names.len()], vec![false; self.names.len()]);
        let mut trail = Vec::new();
        for start in 0..self.names.len() {
            trail.push(start);
            while let Some(&node) = trail.last() {
                let next = self.parents[node].get(climbed[node]);
                (climbed[node], on_trail[node]) = (climbed[node] + 1, next.is_some());
                match next {
                    Some(&parent) if on_trail[parent] => {
                        let cycle: Vec<_> =
                            trail.into_iter().skip_while(|&node| node != parent).chain([parent]).collect();
                        let cycle = self.list(&cycle, " under ");
                        return Err(Error::Malformed(format!("the parents form a cycle: {cycle}")));
                    }
                    Some(&parent) => trail.push(parent),
                    None => trail.truncate(trail.len() - 1),
                }
            }
        }
        Ok(())
    }

    /// The first few names, for a message.
    fn list(&self, nodes: &[usize], between: &str) -> String {
        const SHOWN: usize = 8;
        let names = nodes.iter().take(SHOWN).map(|&node| format!("`{}`", self.names[node]));
        let more = (nodes.len() > SHOWN).then(|| format!("{} more", nodes.len() - SHOWN));
        names.chain(more).collect::<Vec<_>>().join(between)
    }
}
