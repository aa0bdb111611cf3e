//! The trees of a NEXUS file.

use rustc_hash::FxHashMap;

use super::newick;
use super::tokens::{Token, Tokens};
use super::tree::{Hierarchy, NAME_BYTES};
use crate::error::Result;

const COMMAND_MARKS: &str = ",;=";

/// The names that the labels of leaves stand for.
type Translation = FxHashMap<String, String>;

/// Whether a text starts as `BEGIN TREES;` does.
pub fn starts_block(mut tokens: Tokens<'_>) -> bool {
    tokens.next().is_ok_and(|first| first.is("begin"))
        && matches!(tokens.next(), Ok(Token::Word(_)))
        && tokens.accept(';') == Ok(true)
}

/// Reads each tree after any opening `#NEXUS`, and hands it to `visit` with its name.
pub fn each_tree(tokens: Tokens<'_>, mut visit: impl FnMut(&str, Hierarchy)) -> Result<()> {
    let mut tokens = tokens.with_marks(COMMAND_MARKS);
    let (mut taxa, mut translation, mut in_trees) = (Translation::default(), Translation::default(), false);
    loop {
        // A command that is passed over may start with anything.
        match tokens.next_leniently()? {
            Token::End => return Ok(()),
            Token::Mark(';') => continue,
            command if command.is("begin") => {
                in_trees = tokens.peek()?.is("trees");
                translation.clear();
            }
            command if command.is("taxlabels") => taxa = numbered_taxa(&mut tokens)?,
            command if in_trees && command.is("translate") => translation = translate(&mut tokens)?,
            command if in_trees && (command.is("tree") || command.is("utree")) => {
                tokens.accept('*')?;
                let name = tokens.label()?.unwrap_or_default();
                if !tokens.accept('=')? {
                    return Err(tokens.error("expected `=` after the name of the tree"));
                }
                tokens = tokens.with_marks(Tokens::TREE_MARKS);
                let mut tree = newick::tree(&mut tokens)?;
                tokens = tokens.with_marks(COMMAND_MARKS);
                let mut bytes = 0;
                // A number on an inner node is a support value, not a taxon.
                for leaf in tree.nodes_mut().iter_mut().filter(|node| node.children.is_empty()) {
                    let key = leaf.name.to_lowercase();
                    if let Some(name) = translation.get(&key).or_else(|| taxa.get(&key)) {
                        bytes += name.len();
                        NAME_BYTES.check(bytes)?;
                        leaf.name.clone_from(name);
                    }
                }
                visit(&name, tree);
                continue;
            }
            _ => {}
        }
        tokens.skip_command()?;
    }
}

/// A leaf may give its taxon by number, unless some taxon has that number as its name.
fn numbered_taxa(tokens: &mut Tokens<'_>) -> Result<Translation> {
    let names = std::iter::from_fn(|| tokens.name().transpose()).collect::<Result<Vec<_>>>()?;
    let by_number = names.iter().zip(1_usize..).map(|(name, number)| (number.to_string(), name.clone()));
    Ok(by_number.chain(names.iter().map(|name| (name.to_lowercase(), name.clone()))).collect())
}

fn translate(tokens: &mut Tokens<'_>) -> Result<Translation> {
    let mut translation = Translation::default();
    while let Some(key) = tokens.name()? {
        let name = tokens.label()?.ok_or_else(|| tokens.error(format!("TRANSLATE gives `{key}` no name")))?;
        if translation.insert(key.to_lowercase(), name).is_some() {
            return Err(tokens.error(format!("TRANSLATE gives `{key}` twice")));
        }
        if !tokens.accept(',')? {
            break;
        }
    }
    match tokens.peek()? {
        Token::Mark(';') => Ok(translation),
        _ => Err(tokens.error("expected `,` or `;` in TRANSLATE")),
    }
}
