//! Trees in brackets, such as `((cat,dog)mammal:0.5,hen);`.

use super::Hierarchy;
use super::tokens::{Token, Tokens};
use crate::error::Result;

/// Reads each tree of a text, and hands it to `visit`.
pub fn each_tree(mut tokens: Tokens<'_>, mut visit: impl FnMut(Hierarchy)) -> Result<()> {
    loop {
        match tokens.peek()? {
            Token::End => return Ok(()),
            Token::Mark(';') => tokens.skip_command()?,
            Token::Mark('(') => visit(tree(&mut tokens)?),
            _ => return Err(tokens.error("a tree must start with `(`")),
        }
    }
}

/// Reads one tree, up to its semicolon. The links to parents serve as the stack.
pub fn tree(tokens: &mut Tokens<'_>) -> Result<Hierarchy> {
    let (mut tree, mut node) = (Hierarchy::stump(), 0);
    loop {
        while tokens.accept('(')? {
            node = tree.add_child(node)?;
        }
        loop {
            tree.nodes[node].name = tokens.label()?.unwrap_or_default();
            skip_length(tokens)?;
            let Some(parent) = tree.parent(node) else {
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

fn skip_length(tokens: &mut Tokens<'_>) -> Result<()> {
    if !tokens.accept(':')? {
        return Ok(());
    }
    let place = *tokens;
    match tokens.next()? {
        Token::Word(length) if length.parse::<i64>().is_ok() && has_decimal_comma(*tokens)? => {
            Err(place.error("this branch length seems to have a decimal comma; write a point"))
        }
        Token::Word(length) if length.replace('−', "-").parse::<f64>().is_ok() => Ok(()),
        _ => Err(place.error("expected a branch length; a name that holds `:` needs quotes")),
    }
}

/// Whether `,5` follows, which would otherwise be read as a leaf that has no length, unlike its sibling.
fn has_decimal_comma(mut tokens: Tokens<'_>) -> Result<bool> {
    let is_digit_next = tokens.accept(',')? && tokens.rest().starts_with(|c: char| c.is_ascii_digit());
    Ok(is_digit_next
        && matches!(tokens.next()?, Token::Word(word) if word.parse::<f64>().is_ok())
        && !tokens.accept(':')?)
}
