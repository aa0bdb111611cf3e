//! Trees in brackets, such as `((cat,dog)mammal:0.5,hen);`.

use super::tokens::{Token, Tokens};
use super::tree::Hierarchy;
use crate::error::Result;

/// Whether a text starts with a bracket, or with a tree of one node, as in `A;`, that no row of a table follows.
pub fn starts_tree(mut tokens: Tokens<'_>) -> bool {
    if tokens.accept('(') == Ok(true) {
        return true;
    }
    tokens.rest().lines().next().is_some_and(|line| line.contains(';'))
        && matches!(tokens.peek(), Ok(Token::Word(_) | Token::Quoted(_)))
        && tree(&mut tokens).is_ok()
        && tokens.accept(';') == Ok(true)
        && matches!(tokens.peek(), Ok(Token::End | Token::Mark('(')))
}

/// Reads each tree of a text, and hands it to `visit`.
pub fn each_tree(mut tokens: Tokens<'_>, mut visit: impl FnMut(Hierarchy)) -> Result<()> {
    loop {
        match tokens.peek()? {
            Token::End => return Ok(()),
            Token::Mark(';') => tokens.skip_command()?,
            _ if starts_tree(tokens) => visit(tree(&mut tokens)?),
            _ => return Err(tokens.error("a tree must start with `(`")),
        }
    }
}

/// Reads one tree, up to its semicolon. The links to parents serve as the stack.
pub fn tree(tokens: &mut Tokens<'_>) -> Result<Hierarchy> {
    let (mut tree, mut node, mut lengths) = (Hierarchy::stump(), 0, Lengths::default());
    loop {
        while tokens.accept('(')? {
            node = tree.add_child(node)?;
        }
        loop {
            tree.nodes_mut()[node].name = tokens.label()?.unwrap_or_default();
            tree.nodes_mut()[node].length = lengths.read(tokens, &tree, node)?;
            let Some(parent) = tree.parent(node) else {
                lengths.check()?;
                return match tokens.peek()? {
                    Token::Mark(',' | ')') => Err(tokens.error("the tree ends here, so a `(` is missing")),
                    Token::Mark(';') | Token::End => Ok(tree),
                    _ => Err(tokens.error("expected `;` at the end of the tree")),
                };
            };
            if tokens.accept(',')? {
                node = tree.add_child(parent)?;
                break;
            }
            if !tokens.accept(')')? {
                return Err(
                    tokens.error("expected `,` or `)`; a name that holds `(`, `:` or `;` needs quotes")
                );
            }
            node = parent;
        }
    }
}

/// What a tree's branch lengths say of `a:1,5`, which is a length with a decimal comma, or else a leaf `5` with none.
#[derive(Default)]
struct Lengths<'a> {
    /// The first such place.
    doubt: Option<Tokens<'a>>,
    /// Whether the tree shows that they are leaves: some length has a point.
    are_leaves: bool,
}

impl<'a> Lengths<'a> {
    fn read(&mut self, tokens: &mut Tokens<'a>, tree: &Hierarchy, node: usize) -> Result<Option<f64>> {
        if !tokens.accept(':')? {
            return Ok(None);
        }
        let place = *tokens;
        let length = match tokens.next()? {
            Token::Word(start) if tree.parent(node).is_some() => tokens.whole_word(start, |_| true),
            Token::Word(length) => length.into(),
            _ => String::new(),
        };
        let Ok(value) = length.replace('−', "-").parse::<f64>() else {
            return Err(place.error("expected a branch length; a name that holds `:` needs quotes"));
        };
        self.are_leaves |= length.contains('.');
        if length.parse::<i64>().is_ok()
            && let Some(mut after) = after_bare_number(*tokens)?
        {
            let is_first = tree.parent(node).is_some_and(|parent| tree.children(parent).len() == 1);
            // In `(a:1,5)` a decimal comma would leave an only child. But a length of 0 is rarer still.
            if !(is_first && length != "0" && after.accept(')')?) {
                self.doubt.get_or_insert(place);
            }
        }
        Ok(value.is_finite().then_some(value))
    }

    fn check(&self) -> Result<()> {
        self.doubt.filter(|_| !self.are_leaves).map_or(Ok(()), |place| {
            Err(place.error(
                "this branch length seems to have a decimal comma; write a point, or a blank after the comma",
            ))
        })
    }
}

/// The place after `,5`, if that is next and has no length of its own.
fn after_bare_number(mut tokens: Tokens<'_>) -> Result<Option<Tokens<'_>>> {
    let is_digit_next = tokens.accept(',')? && tokens.rest().starts_with(|c: char| c.is_ascii_digit());
    let is_number =
        is_digit_next && matches!(tokens.next()?, Token::Word(word) if word.parse::<f64>().is_ok());
    Ok((is_number && !tokens.accept(':')?).then_some(tokens))
}
