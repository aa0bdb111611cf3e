//! What surrounds a formula: a label such as `f(x) =`, and the brackets of a list.

use super::source::Source;
use super::token::{Call, Token, Tokens};
use super::vocabulary::Vocabulary;
use crate::error::Result;

/// The tokens of one formula.
pub struct Statement<'a> {
    pub source: Source<'a>,
    pub tokens: Tokens,
}

/// The name that a text gives to its formula.
pub struct Label<'a> {
    source: Source<'a>,
    at: usize,
    name: String,
    pub arguments: Vec<String>,
}

impl<'a> Statement<'a> {
    /// The bytes of the text that this covers.
    pub fn length(&self) -> usize {
        self.tokens[self.tokens.len() - 1].1 - self.tokens[0].1
    }

    /// Removes the label, if there is one.
    pub fn take_label(&mut self, declared: Option<&Vocabulary>) -> Option<Label<'a>> {
        let [(Token::Word(name), at), rest @ ..] = &self.tokens[..] else { return None };
        let sign = rest.iter().position(|next| matches!(next.0, Token::Equals | Token::Defines))?;
        let (arguments, formula) = (arguments(&rest[..sign])?, &rest[sign + 1..]);
        let mut words = formula.iter().filter_map(|next| next.0.variable_word());
        let is_label = match rest[sign] {
            _ if Call::named(name).is_some() || declared.is_some_and(|known| known.names.is_empty()) => false,
            (Token::Defines, _) => true,
            (_, at) if self.source.0[at..].starts_with("==") => false,
            // `a(x) = 3` defines nothing in x, and `y = 3` nothing at all.
            _ if !arguments.is_empty() => {
                words.any(|word| arguments.iter().any(|x| word.contains(x.as_str())))
            }
            _ if words.next().is_none() => false,
            _ if commas(formula).is_some_and(|commas| !commas.is_empty()) => true,
            _ => declared.map_or(name == "ans" || name.starts_with("Out_"), |known| !known.has(name)),
        };
        let label =
            is_label.then(|| Label { source: self.source, at: *at, name: name.clone(), arguments })?;
        self.tokens.drain(..sign + 2);
        Some(label)
    }

    /// The items of a list, or else the statement itself.
    pub fn items(self) -> Result<Vec<Self>> {
        let Self { source, tokens } = &self;
        let is_list =
            |commas: &Vec<_>| !commas.is_empty() || tokens.iter().any(|next| next.0 == Token::Equals);
        let Some(commas) = commas(tokens).filter(is_list) else { return Ok(vec![self]) };
        let ends = [&[0], &commas[..], &[tokens.len() - 2]].concat();
        for around in ends.windows(3) {
            let (before, after) = source.0.split_at(tokens[around[1]].1);
            let digits = after[1..].bytes().take_while(u8::is_ascii_digit).count();
            let is_alone = |item: &[_]| item.iter().all(|next: &(Token, _)| next.0.variable_word().is_none());
            let has_constant = around.windows(2).any(|item| is_alone(&tokens[item[0]..item[1]]));
            if before.ends_with(|c: char| c.is_ascii_digit()) && (digits == 3 || digits > 0 && has_constant) {
                let message = "this `,` may be part of a number: remove it, or put a space after it";
                return Err(source.error(before.len(), message));
            }
        }
        let item = |ends: &[usize]| Self {
            source: *source,
            tokens: [&tokens[ends[0] + 1..ends[1]], &[(Token::End, tokens[ends[1]].1)]].concat(),
        };
        Ok(ends.windows(2).map(item).collect())
    }
}

/// Refuses labels that may be unknowns of the problem, since dropping one would lose an equation.
pub fn check_labels(labels: &[Label], vocabulary: &Vocabulary) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    for Label { source, at, name, .. } in labels {
        if vocabulary.has(name) {
            let message =
                format!("`{name}` is both a label and a variable: rename the label, or write an equation");
            return Err(source.error(*at, message));
        }
        if !seen.insert(name) {
            return Err(
                source.error(*at, format!("`{name}` labels two texts; if it is a variable, declare it"))
            );
        }
    }
    Ok(())
}

/// The names in `(x, y)` or `[x_, y_]`. No tokens are no names.
fn arguments(tokens: &[(Token, usize)]) -> Option<Vec<String>> {
    let name = |item: &[(Token, usize)]| match item {
        [(word, _)] => Some(word.variable_word()?.trim_end_matches('_').to_owned()),
        _ => None,
    };
    match tokens {
        [] => Some(Vec::new()),
        [(Token::Open(open @ (')' | ']')), _), inner @ .., (Token::Close(close), _)] if open == close => {
            inner.split(|next| next.0 == Token::Comma).map(name).collect()
        }
        _ => None,
    }
}

/// The places of the outermost commas, if one pair of brackets holds all the tokens.
fn commas(tokens: &[(Token, usize)]) -> Option<Vec<usize>> {
    let [(Token::Open(open), _), inner @ .., (Token::Close(close), _), _] = tokens else { return None };
    let (mut depth, mut commas) = (0usize, Vec::new());
    for (place, (token, _)) in (1..).zip(inner) {
        match token {
            Token::Open(')' | ']' | '}') => depth += 1,
            Token::Close(')' | ']' | '}') => depth = depth.checked_sub(1)?,
            Token::Comma if depth == 0 => commas.push(place),
            _ => {}
        }
    }
    (open == close && *open != '|' && depth == 0).then_some(commas)
}
