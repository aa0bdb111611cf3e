//! The spellings of names and signs, from computer algebra systems, LaTeX and Unicode.

use winnow::ascii::{alpha1, digit0, digit1};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, take_while};

use super::letters::{GREEK, is_letter};
use super::limits::{LENGTH, NAME_LENGTH};
use super::number::{Lexed, numeral};
use super::source::Source;
use crate::arith::Rational;
use crate::error::Result;

const SUPERSCRIPTS: [char; 12] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁻', '⁺'];
const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
const INVISIBLE: [char; 2] = ['\u{feff}', '\u{200b}'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Abs,
    BigO,
    /// PARI's `Mod(a, h)`.
    Mod,
    Max,
    Min,
    Exp,
    Log,
    Sigmoid,
    Softplus,
}

impl Call {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "abs" | "Abs" => Self::Abs,
            "O" => Self::BigO,
            "Mod" => Self::Mod,
            "max" | "Max" => Self::Max,
            "min" | "Min" => Self::Min,
            "exp" | "Exp" => Self::Exp,
            "log" | "Log" | "ln" => Self::Log,
            "sigmoid" | "LogisticSigmoid" => Self::Sigmoid,
            "softplus" => Self::Softplus,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(Rational),
    /// A word, before it is known as variables or a function.
    Word(String),
    Variable(usize),
    Plus,
    Minus,
    Times,
    Over,
    Caret,
    Superscript(Rational),
    /// A bracket, named by its closing character.
    Open(char),
    Close(char),
    /// A bar that may open or close.
    Bar,
    Comma,
    Equals,
    /// `:=`
    Defines,
    Frac,
    End,
}

impl Token {
    /// The word, unless it names a function.
    pub fn variable_word(&self) -> Option<&str> {
        match self {
            Self::Word(word) if Call::named(word).is_none() => Some(word),
            _ => None,
        }
    }
}

/// Tokens with the bytes at which they start. The last is `End`.
pub type Tokens = Vec<(Token, usize)>;

pub fn tokens(source: Source) -> Result<Tokens> {
    LENGTH.check(source.0.len())?;
    let ((mut rest, end), mut tokens, mut written_out) =
        (formula(source.0), Tokens::new(), source.0.len() as f64);
    let mut gap_start = end - rest.len();
    loop {
        rest = rest.trim_start_matches(is_blank);
        let at = end - rest.len();
        if rest.is_empty() {
            tokens.push((Token::End, source.0.len()));
            return Ok(tokens);
        }
        let last = tokens.last().map(|last| &last.0);
        let token = if let Ok(Some(number)) = opt(numeral).parse_next(&mut rest) {
            if let Some(doubt) = number.doubt(rest, last == Some(&Token::Caret)) {
                return Err(source.error(at, doubt));
            }
            Token::Number(number.value(&mut written_out)?)
        } else if let Ok(Some(word)) = opt(word).parse_next(&mut rest) {
            NAME_LENGTH.check(word.len())?;
            // Otherwise `x_{i+1}` would be read as `x_` times `i + 1`.
            if word.ends_with('_') && rest.starts_with(['{', '(']) {
                return Err(source
                    .error(end - rest.len(), "an index holds only letters, digits and commas, in braces,"));
            }
            Token::Word(word)
        } else if let Ok(Some(())) = opt(layout).parse_next(&mut rest) {
            continue;
        } else {
            sign(&mut rest).map_err(|_| source.error(at, unexpected(&source.0[at..])))?
        };
        if let Some(doubt) = last.and_then(|last| doubt(last, &source.0[gap_start..at], &token, rest)) {
            return Err(source.error(at, doubt));
        }
        tokens.push((token, at));
        gap_start = end - rest.len();
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || INVISIBLE.contains(&c)
}

/// The text without a closing `;` or LaTeX's dollars around it, and the byte at which that ends.
fn formula(text: &str) -> (&str, usize) {
    let closed = text.trim_end_matches(|c| is_blank(c) || c == ';');
    let inner = closed.trim_end_matches('$');
    let start = inner.trim_start_matches(is_blank);
    let is_magma = inner.len() == closed.len() && start.starts_with("$.");
    (if is_magma { start } else { start.trim_start_matches('$') }, inner.len())
}

/// Why two tokens with `gap` between them, and `rest` after them, may not mean what the grammar makes of them.
fn doubt(last: &Token, gap: &str, next: &Token, rest: &str) -> Option<&'static str> {
    let ends_factor = matches!(last, Token::Number(_) | Token::Close(_) | Token::Superscript(_));
    let is_product = (ends_factor || last.variable_word().is_some())
        && matches!(next, Token::Word(_) | Token::Open(')' | ']') | Token::Frac);
    let is_break = || gap.contains(|c: char| c.is_control() || c == '\u{2028}') || gap.contains("quad");
    match (last, next) {
        _ if is_product && is_break() => {
            Some("this may be a factor or a new polynomial: write `*`, or a list such as [f, g],")
        }
        (Token::Word(_), Token::Word(_))
            if !gap.is_empty() && gap.chars().all(|c| INVISIBLE.contains(&c)) =>
        {
            Some("an invisible character splits this name")
        }
        (_, Token::Minus) if !gap.is_empty() && rest.strip_prefix('-').is_some_and(starts_with_words) => {
            Some("`--` may start a comment: remove it, or write `+`")
        }
        (Token::Number(_), Token::Comma) if gap.is_empty() && rest.starts_with("00") => {
            Some("this `,` may be part of a number: remove it")
        }
        _ => None,
    }
}

fn starts_with_words(text: &str) -> bool {
    text.starts_with(|c: char| c.is_whitespace() || c.is_alphabetic())
}

/// The one spelling of a name, so that `x₁`, `x_{1}` and `x[1]` are all `x_1`.
pub fn spelling(name: &str) -> Option<String> {
    word.parse(name).ok()
}

fn unexpected(mut rest: &str) -> String {
    if rest.starts_with("..") || rest.starts_with(['…', '⋯']) {
        return "dots cannot stand for terms: write them all out".into();
    }
    if rest.starts_with(';') {
        return "`;` can only close the text: write several polynomials as a list, such as [f, g],".into();
    }
    let found: Lexed<_> = alt((('\\', alpha1).take(), any.take())).parse_next(&mut rest);
    format!("unexpected `{}`", found.unwrap_or_default().replace(char::is_control, "\u{fffd}"))
}

fn word(input: &mut &str) -> Lexed<String> {
    let inner = |c: char| is_letter(c) || c.is_ascii_digit() || c == '_';
    // Magma's and Sage's names for the generators of a ring: `$.1` and `R.1`.
    let ring = alt(("$", (one_of('A'..='Z'), take_while(0.., inner)).take()));
    if let Some(generator) = opt((ring, '.', digit1).take()).parse_next(input)? {
        return Ok(generator.to_owned());
    }
    let plain = (one_of(is_letter), take_while(0.., inner)).take();
    let is_word = |name: &str| GREEK.contains(&name) || ["max", "min", "exp", "log", "ln"].contains(&name);
    let command = preceded('\\', (alpha1.verify(is_word), opt(('_', digit0))).take());
    let upright = delimited(alt(("\\operatorname{", "\\mathrm{", "\\mathcal{", "\\text{")), alpha1, '}');
    let stem = alt((plain, command, upright)).parse_next(input)?;
    let index = || take_while(1.., |c: char| is_letter(c) || c.is_ascii_digit() || c == ',' || c == ' ');
    let subscript = if stem.ends_with('_') {
        opt(delimited('{', index(), '}').map(str::to_owned)).parse_next(input)?
    } else {
        let lowered = take_while(1.., SUBSCRIPTS).map(|digits| ordinary(digits, &SUBSCRIPTS));
        let indexed = delimited('[', take_while(1.., ('0'..='9', ',', ' ')), ']').map(str::to_owned);
        let is_variable = Call::named(stem).is_none();
        opt(alt((lowered, indexed)).verify(|_: &String| is_variable)).parse_next(input)?
    };
    Ok(match subscript {
        Some(index) => format!("{}_{}", stem.trim_end_matches('_'), index.replace(' ', "").replace(',', "_")),
        None => stem.to_owned(),
    })
}

/// Raised or lowered digits and signs as ordinary ones.
fn ordinary(text: &str, alphabet: &[char]) -> String {
    let place = |c| alphabet.iter().position(|&known| known == c);
    text.chars().filter_map(place).map(|i| char::from(b"0123456789-+"[i])).collect()
}

/// LaTeX that only arranges the page.
fn layout(input: &mut &str) -> Lexed<()> {
    let commands = ["quad", "qquad", "big", "Big", "bigl", "bigr", "Bigl", "Bigr", "displaystyle"];
    let command = alpha1.verify(|name: &str| commands.contains(&name));
    preceded('\\', alt((one_of([',', ';', ':', '!', ' ', '(', ')', '[', ']']).void(), command.void())))
        .parse_next(input)
}

fn sign(input: &mut &str) -> Lexed<Token> {
    let raised = take_while(1.., SUPERSCRIPTS).verify_map(|k| ordinary(k, &SUPERSCRIPTS).parse::<i64>().ok());
    let pair = alt((
        "**".value(Token::Caret),
        "//".value(Token::Over),
        ":=".value(Token::Defines),
        "==".value(Token::Equals),
        alt(("|_p", "|_{p}", "|ₚ")).value(Token::Close('|')),
    ));
    alt((pair, preceded('\\', command), raised.map(|k| Token::Superscript(k.into())), any.verify_map(symbol)))
        .parse_next(input)
}

fn command(input: &mut &str) -> Lexed<Token> {
    if let Some(brace) = opt(one_of(['{', '}']).verify_map(symbol)).parse_next(input)? {
        return Ok(brace);
    }
    Ok(match alpha1.parse_next(input)? {
        "cdot" | "times" => Token::Times,
        "div" => Token::Over,
        "frac" | "dfrac" | "tfrac" => Token::Frac,
        "vert" => Token::Bar,
        "lvert" => Token::Open('|'),
        "rvert" => Token::Close('|'),
        side @ ("left" | "right") => {
            let bar = alt(("|_p", "|", "\\vert", "\\lvert", "\\rvert")).value('|');
            let bracket = preceded(opt('\\'), one_of(['(', ')', '[', ']', '{', '}']));
            match preceded(take_while(0.., ' '), alt((bar, bracket))).verify_map(symbol).parse_next(input)? {
                Token::Bar if side == "left" => Token::Open('|'),
                Token::Bar => Token::Close('|'),
                bracket => bracket,
            }
        }
        _ => return Err(EmptyError),
    })
}

fn symbol(c: char) -> Option<Token> {
    Some(match c {
        '+' => Token::Plus,
        '-' | '−' | '–' | '‐' | '‑' => Token::Minus,
        '*' | '·' | '⋅' | '×' | '∗' | '∙' | '\u{2062}' => Token::Times,
        '/' | '÷' | '⁄' | '∕' => Token::Over,
        '^' | 'ˆ' => Token::Caret,
        '(' => Token::Open(')'),
        '[' => Token::Open(']'),
        '{' => Token::Open('}'),
        ')' | ']' | '}' => Token::Close(c),
        '|' | '∣' => Token::Bar,
        ',' => Token::Comma,
        '=' => Token::Equals,
        '≔' => Token::Defines,
        _ => return None,
    })
}
