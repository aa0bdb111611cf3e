//! WordNet's nouns, and the clues that their words give. The format is in the manual page `wndb(5)`.

use std::collections::{HashMap, HashSet};

use polydisc::Hierarchy;

use crate::Row;

pub struct Synset<'a> {
    pub id: &'a str,
    pub parents: Vec<&'a str>,
    words: Vec<String>,
    definition: String,
}

fn synset(line: &str) -> Option<Synset<'_>> {
    let (fields, definition) = line.split_once('|')?;
    let fields: Vec<_> = fields.split(' ').collect();
    let count = usize::from_str_radix(fields.get(3)?, 16).ok()?;
    let (words, pointers) = fields[4..].split_at_checked(2 * count)?;
    let hypernyms = pointers.get(1..)?.chunks_exact(4).filter(|pointer| pointer[0].starts_with('@'));
    Some(Synset {
        id: fields[0],
        parents: hypernyms.map(|pointer| pointer[1]).collect(),
        words: words.iter().step_by(2).map(|word| word.to_lowercase()).collect(),
        definition: definition.to_lowercase(),
    })
}

/// The first synset that starts with this word, and all those below it.
pub fn below<'a>(text: &'a str, word: &str) -> Option<Vec<Synset<'a>>> {
    let mut synsets: Vec<_> = text.lines().filter_map(synset).collect();
    let root = synsets.iter().find(|synset| synset.words.first().is_some_and(|first| first == word))?.id;
    let (mut kept, mut count) = (HashSet::from([root]), 0);
    while count < kept.len() {
        count = kept.len();
        for synset in &synsets {
            if synset.parents.iter().any(|parent| kept.contains(parent)) {
                kept.insert(synset.id);
            }
        }
    }
    synsets.retain(|synset| kept.contains(synset.id));
    synsets.iter_mut().for_each(|synset| synset.parents.retain(|parent| kept.contains(parent)));
    Some(synsets)
}

/// A row for each leaf. Clues are inner nodes only, so that no leaf gives away its own place or another's.
pub fn rows(synsets: &[Synset], tree: &Hierarchy) -> Vec<Row> {
    let nodes: HashMap<_, _> = tree.nodes().map(|node| (tree.name(node), node)).collect();
    let (leaves, inner): (Vec<_>, Vec<_>) =
        synsets.iter().partition(|synset| tree.children(nodes[synset.id]).is_empty());
    let mut kinds = HashMap::new();
    for synset in inner {
        for word in &synset.words {
            kinds.entry(word.as_str()).or_insert(nodes[synset.id]);
        }
    }
    let kind = |word: &str| kinds.get(word).or_else(|| kinds.get(word.strip_suffix('s')?)).copied();
    let row = |leaf: &Synset| {
        let name = leaf.words.iter().find_map(|word| kind(word.rsplit('_').next()?));
        let definition = leaf.definition.split(|c: char| !c.is_alphabetic()).find_map(kind);
        Some(Row {
            clues: [name.unwrap_or(0), definition.unwrap_or(0)],
            parent: tree.parent(nodes[leaf.id])?,
        })
    };
    leaves.into_iter().filter_map(row).collect()
}
