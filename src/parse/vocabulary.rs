//! Which variables the words of a text stand for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::letters::{GREEK, appearance};
use super::number::{digits_as_name, exponent_as_name, has_type_suffix};
use super::source::Source;
use super::token::{Call, Token, Tokens, spelling};
use crate::error::{Error, Result};
use crate::polynomial::Names;

/// Words that other systems print for things which are not fractions.
const NOT_FRACTIONS: &[&str] = &[
    "pi",
    "Pi",
    "PI",
    "π",
    "𝜋",
    "inf",
    "Inf",
    "infinity",
    "Infinity",
    "ComplexInfinity",
    "oo",
    "zoo",
    "nan",
    "NaN",
    "Indeterminate",
    "undefined",
    "None",
    "I",
    "im",
    "ii",
    "ⅈ",
    "E",
    "ℯ",
    "ⅇ",
    "Euler",
    "EulerGamma",
    "euler_gamma",
    "Catalan",
    "GoldenRatio",
    "golden_ratio",
];
/// Operators and functions that other systems write without brackets.
const OPERATORS: &[&str] = &["and", "or", "mod", "div", "sqrt", "sin", "cos", "tan"];
/// The letters that are usual for a factor before a bracket, and unusual for a function.
const FACTORS: &str = "abcdeklmnrstuvwxyzABCXYZαλ";

#[derive(Clone, Debug)]
pub struct Vocabulary {
    pub names: Names,
    places: FxHashMap<String, usize>,
    /// The `x` of each variable like `x1` or `x_1`, and how many share it.
    families: FxHashMap<String, usize>,
    /// `None` if the variables are declared.
    usage: Option<Usage>,
}

/// What the texts show of variables that are not declared.
#[derive(Clone, Debug)]
struct Usage {
    /// The constants of the field, which are as good as declared.
    constants: Vec<String>,
    /// The names that are no functions, since they are constants or occur with no bracket after them.
    factors: FxHashSet<String>,
    /// For each name, an earlier one that looks the same.
    twins: FxHashMap<String, String>,
}

impl Vocabulary {
    pub fn declared(names: Names) -> Result<Self> {
        let mut places: FxHashMap<_, _> = names.iter().cloned().zip(0..).collect();
        for (place, name) in names.iter().enumerate() {
            if let Some(other) = spelling(name).and_then(|spelt| places.insert(spelt, place))
                && other != place
            {
                return Err(Error::Name(format!("`{name}` and `{}` are the same variable", names[other])));
            }
        }
        Ok(Self { families: families(&names), names, places, usage: None })
    }

    /// The variables that occur in some texts, with others that are known to be there, in natural order.
    pub fn found_in<'a>(
        texts: impl Iterator<Item = &'a Tokens>,
        constants: &'a [String],
        known: impl Iterator<Item = &'a String>,
    ) -> Self {
        let pairs = texts.flat_map(|tokens| tokens.windows(2));
        let words =
            pairs.filter_map(|pair| Some((pair[0].0.variable_word()?, !matches!(pair[1].0, Token::Open(_)))));
        let words: FxHashSet<_> =
            words.chain(constants.iter().chain(known).map(|name| (name.as_str(), true))).collect();
        let names = Names::natural(words.iter().map(|word| word.0));
        let factors = words.iter().filter(|word| word.1).map(|word| word.0.to_owned()).collect();
        let mut seen = FxHashMap::default();
        let twin = |name: &String| Some((name.clone(), seen.insert(appearance(name), name.clone())?));
        let usage = Some(Usage {
            constants: constants.to_vec(),
            factors,
            twins: names.iter().filter_map(twin).collect(),
        });
        Self { places: names.iter().cloned().zip(0..).collect(), families: families(&names), names, usage }
    }

    /// Whether a word is a variable, or a product of declared ones.
    pub fn has(&self, word: &str) -> bool {
        self.place(word).is_some() || (self.usage.is_none() && self.splits(word).0 > 0)
    }

    fn place(&self, word: &str) -> Option<usize> {
        self.places.get(word).or_else(|| self.places.get(&word.replace('_', ""))).copied()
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
                Token::Number(_) => self.check_number(&source.0[*at..], &tokens[i + 1..]).map_err(fail)?,
                _ => {}
            }
            resolved.push((token.clone(), *at));
        }
        Ok(resolved)
    }

    /// Refuses the number at the start of `text` if its letters may be a variable, or the other way round.
    fn check_number(&self, text: &str, following: &[(Token, usize)]) -> Result<(), String> {
        if let Some(e) = exponent_as_name(text).filter(|e| self.places.contains_key(*e)) {
            return Err(format!("`{e}` may be the variable or a power of ten: write a `*`"));
        }
        let is_like_variable =
            |name: &&str| self.has(name) || family(name).is_some_and(|x| self.families.contains_key(x));
        if let Some(name) = digits_as_name(text).filter(is_like_variable) {
            return Err(format!(
                "`0{name}` may be a number or zero times a variable: write it in decimal, or a `*`"
            ));
        }
        match following {
            _ if self.usage.is_none() => Ok(()),
            [(Token::Word(word), _), ..] if has_type_suffix(text) => {
                Err(format!("`{word}` may be part of the number: remove it, or write `*`"))
            }
            [(Token::Word(word), _), (Token::Caret | Token::Superscript(_), _), ..]
                if word == "x10" && self.families["x"] == 1 =>
            {
                Err("`x10` may be a variable or times ten: write `*x10` or `*10`".into())
            }
            _ => Ok(()),
        }
    }

    fn variables(&self, word: &str, following: &[(Token, usize)]) -> Result<Vec<usize>, String> {
        if let Some(usage) =
            self.usage.as_ref().filter(|usage| !usage.constants.iter().any(|name| name == word))
        {
            self.check_undeclared(usage, word, following)?;
        }
        if let Some(place) = self.place(word) {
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
    fn check_undeclared(
        &self,
        usage: &Usage,
        word: &str,
        following: &[(Token, usize)],
    ) -> Result<(), String> {
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        let is_long = letters > 1 && !GREEK.contains(&word);
        let is_call = match following {
            [(Token::Open(_), _), _, (Token::Close(_) | Token::Comma, _), ..] => true,
            [(Token::Open(close), _), ..] => {
                let is_usual = *close != ']' && appearance(word).starts_with(|c| FACTORS.contains(c));
                is_long || !(is_usual || usage.factors.contains(word))
            }
            [(Token::Word(_), _), ..] if is_long && word.chars().all(char::is_alphabetic) => true,
            _ => OPERATORS.contains(&word),
        };
        if is_call {
            return Err(format!("`{word}` is not a known function; for a product, write `*`"));
        }
        if NOT_FRACTIONS.contains(&word) {
            return Err(format!("`{word}` is not a fraction; if it is a variable, declare the variables"));
        }
        if let Some(twin) = usage.twins.get(word) {
            return Err(format!(
                "`{word}` and `{twin}` look like one variable: spell them alike, or declare both"
            ));
        }
        // Singular prints x^2 as `x2`, and a power that is copied from a page often comes out so.
        if let Some((x, index)) = family(word).map(|x| (x, &word[x.len()..]))
            && !index.starts_with('_')
            && self.places.contains_key(x)
            && !["0", "1"].iter().any(|first| self.places.contains_key(&format!("{x}{first}")))
        {
            return Err(format!(
                "`{word}` may be a name or a power: write `{x}^{index}`, or declare the variables"
            ));
        }
        if let Some((ring, _)) = word.split_once('.').filter(|parts| self.places.contains_key(parts.0)) {
            return Err(format!("`{ring}` is a variable, so `{word}` cannot be a generator: write `*`"));
        }
        if is_long && (looks_like_product(word) || self.splits(word).0 > 0) {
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

/// The `x` of a name like `x1` or `x_1`.
fn family(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < name.len()).then(|| stem.trim_end_matches('_'))
}

fn families(names: &Names) -> FxHashMap<String, usize> {
    let mut sizes = FxHashMap::default();
    names.iter().filter_map(|name| family(name)).for_each(|x| *sizes.entry(x.to_owned()).or_default() += 1);
    sizes
}

/// Whether a word is like `ax`, `xyz` or `x1x2`.
fn looks_like_product(word: &str) -> bool {
    let (bytes, among) = (word.as_bytes(), |letters: &str| word.chars().all(|c| letters.contains(c)));
    let usual_letters = among("xyz") || among("XYZ") || (bytes.len() == 2 && among("abcstuvwxyz"));
    (usual_letters && bytes.windows(2).any(|pair| pair[0] != pair[1]))
        || bytes.windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic())
}
