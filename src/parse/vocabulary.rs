//! Which variables the words of a text stand for.

use rustc_hash::FxHashMap;

use super::source::Source;
use super::syntax::Call;
use super::token::{GREEK, Token, Tokens, exponent_as_name, spelling};
use crate::error::{Error, Result};
use crate::polynomial::Names;

/// Words that other systems print for things which are not fractions.
const NOT_FRACTIONS: [&str; 9] = ["pi", "Pi", "π", "inf", "Inf", "Infinity", "oo", "nan", "NaN"];

#[derive(Clone, Debug)]
pub struct Vocabulary {
    pub names: Names,
    places: FxHashMap<String, usize>,
    declared: bool,
}

impl Vocabulary {
    pub fn declared(names: Names) -> Result<Self> {
        let mut places: FxHashMap<_, _> = names.iter().cloned().zip(0..).collect();
        for (place, name) in names.iter().enumerate() {
            if let Some(other) = spelling(name).and_then(|spelt| places.insert(spelt, place))
                && other != place
            {
                return Err(Error::Invalid(format!("`{name}` and `{}` are the same variable", names[other])));
            }
        }
        Ok(Self { names, places, declared: true })
    }

    /// The variables that occur in some texts, with the symbols of a field, in natural order.
    pub fn found_in(texts: &[Tokens], symbols: &[String]) -> Self {
        let words = texts.iter().flatten().filter_map(|(token, _)| match token {
            Token::Word(word) if Call::named(word).is_none() => Some(word.as_str()),
            _ => None,
        });
        let names = Names::natural(words.chain(symbols.iter().map(String::as_str)));
        Self { places: names.iter().cloned().zip(0..).collect(), names, declared: false }
    }

    /// Replaces each word by its variables, leaving those that name functions.
    pub fn resolve(&self, source: Source, tokens: Tokens) -> Result<Tokens> {
        let mut resolved = Tokens::with_capacity(tokens.len());
        for (i, (token, at)) in tokens.iter().enumerate() {
            let fail = |message| source.error(*at, message);
            match token {
                Token::Word(word) if self.places.contains_key(word) || Call::named(word).is_none() => {
                    let variables = self.variables(word, &tokens[i + 1..]).map_err(fail)?;
                    resolved.extend(variables.into_iter().map(|place| (Token::Variable(place), *at)));
                    continue;
                }
                Token::Number(_) => {
                    if let Some(e) =
                        exponent_as_name(&source.0[*at..]).filter(|e| self.places.contains_key(*e))
                    {
                        return Err(fail(format!(
                            "`{e}` may be the variable or a power of ten: write a `*`"
                        )));
                    }
                }
                _ => {}
            }
            resolved.push((token.clone(), *at));
        }
        Ok(resolved)
    }

    fn variables(&self, word: &str, following: &[(Token, usize)]) -> Result<Vec<usize>, String> {
        if !self.declared {
            self.check_undeclared(word, following)?;
        }
        if let Some(&place) = self.places.get(word).or_else(|| self.places.get(&word.replace('_', ""))) {
            return Ok(vec![place]);
        }
        match self.splits(word) {
            (1, variables) => Ok(variables),
            (0, _) if self.names.is_empty() => Err(format!("expected a number, found `{word}`")),
            (0, _) => {
                Err(Error::UnknownVariable { name: word.into(), known: self.names.to_vec() }.to_string())
            }
            _ => Err(format!("`{word}` is a product of the variables in more than one way: write `*`")),
        }
    }

    /// Refuses a word that may well be something other than one variable.
    fn check_undeclared(&self, word: &str, following: &[(Token, usize)]) -> Result<(), String> {
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        let is_call = match following {
            [(Token::Open(_), _), _, (Token::Close(_) | Token::Comma, _), ..] => true,
            [(Token::Open(_), _), ..] => letters > 1 && !GREEK.contains(&word),
            _ => false,
        };
        if is_call {
            return Err(format!("`{word}` is not a known function; for a product, write `*`"));
        }
        if NOT_FRACTIONS.contains(&word) {
            return Err(format!("`{word}` is not a fraction; if it is a variable, declare the variables"));
        }
        if letters > 1 && !GREEK.contains(&word) && (looks_like_product(word) || self.splits(word).0 > 0) {
            return Err(format!(
                "`{word}` may be one name or a product: write `*`, or declare the variables"
            ));
        }
        Ok(())
    }

    /// In how many ways, up to 2, a word is several names side by side, and one of them.
    fn splits(&self, word: &str) -> (u8, Vec<usize>) {
        let mut prefixes = vec![(0, Vec::new()); word.len() + 1];
        prefixes[0].0 = 1;
        for start in 0..word.len() {
            let (ways, variables) = prefixes[start].clone();
            for end in (start + 1..=word.len()).filter(|end| ways > 0 && end - start < word.len()) {
                if let Some(&place) = word.get(start..end).and_then(|name| self.places.get(name)) {
                    prefixes[end] = (2.min(prefixes[end].0 + ways), [&variables[..], &[place]].concat());
                }
            }
        }
        prefixes.swap_remove(word.len())
    }
}

/// Whether a word is like `ax`, `xyz` or `x1x2`.
fn looks_like_product(word: &str) -> bool {
    let (bytes, among) = (word.as_bytes(), |letters: &str| word.chars().all(|c| letters.contains(c)));
    let usual_letters = among("xyz") || among("XYZ") || (bytes.len() == 2 && among("abcstuvwxyz"));
    (usual_letters && bytes.windows(2).any(|pair| pair[0] != pair[1]))
        || bytes.windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic())
}
