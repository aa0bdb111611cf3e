//! The spellings of numbers, names and signs, from computer algebra systems, LaTeX and Unicode.

use dashu_int::{IBig, UBig};
use winnow::ascii::{alpha1, digit0, digit1};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, take_while};

use super::limits::{LENGTH, NAME_LENGTH, NUMBER_BITS};
use super::source::Source;
use crate::arith::Rational;
use crate::error::Result;

const SUPERSCRIPTS: [char; 12] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁻', '⁺'];
const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
pub const GREEK: [&str; 23] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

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
    Frac,
    End,
}

/// Tokens with the bytes at which they start. The last is `End`.
pub type Tokens = Vec<(Token, usize)>;

type Lexed<T> = winnow::Result<T, EmptyError>;

pub fn tokens(source: Source) -> Result<Tokens> {
    LENGTH.check(source.0.len())?;
    let (mut rest, mut tokens, mut written_out) = (source.0, Tokens::new(), source.0.len() as f64);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "$\u{feff}\u{200b}".contains(c));
        let at = source.0.len() - rest.len();
        if rest.is_empty() {
            tokens.push((Token::End, at));
            return Ok(tokens);
        }
        let token = if let Ok(Some(decimal)) = opt(decimal).parse_next(&mut rest) {
            Token::Number(decimal.value(&mut written_out)?)
        } else if let Ok(Some(word)) = opt(word).parse_next(&mut rest) {
            NAME_LENGTH.check(word.len())?;
            // Otherwise `x_{i+1}` would be read as `x_` times `i + 1`.
            if word.ends_with('_') && rest.starts_with('{') {
                let brace = source.0.len() - rest.len();
                return Err(source.error(brace, "an index holds only letters, digits and commas"));
            }
            Token::Word(word)
        } else if let Ok(Some(())) = opt(layout).parse_next(&mut rest) {
            continue;
        } else {
            sign(&mut rest).map_err(|_| source.error(at, unexpected(&source.0[at..])))?
        };
        tokens.push((token, at));
    }
}

/// The one spelling of a name, so that `x₁`, `x_{1}` and `x[1]` are all `x_1`.
pub fn spelling(name: &str) -> Option<String> {
    word.parse(name).ok()
}

/// The name that the exponent of the number at the start of `text` could also be: `e` in `2e-3`, `e3` in `2e3`.
pub fn exponent_as_name(mut text: &str) -> Option<&str> {
    let mantissa = take_while(1.., ('0'..='9', '.'));
    let name = (one_of(['e', 'E']), digit0::<_, EmptyError>).take();
    preceded(mantissa, name).parse_next(&mut text).ok()
}

fn unexpected(mut rest: &str) -> String {
    if rest.starts_with("..") || rest.starts_with(['…', '⋯']) {
        return "dots cannot stand for terms: write them all out".into();
    }
    let found: Lexed<_> = alt((('\\', alpha1).take(), any.take())).parse_next(&mut rest);
    format!("unexpected `{}`", found.unwrap_or_default().replace(char::is_control, "\u{fffd}"))
}

struct Decimal<'a> {
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<&'a str>,
}

fn decimal<'a>(input: &mut &'a str) -> Lexed<Decimal<'a>> {
    let mantissa = alt(((digit1, opt(preceded('.', digit0))), ("", preceded('.', digit1).map(Some))));
    let exponent = preceded(alt(("e", "E", "*^")), (opt(one_of(['+', '-', '−'])), digit1).take());
    let ((whole, fraction), exponent) = (mantissa, opt(exponent)).parse_next(input)?;
    Ok(Decimal { whole, fraction: fraction.unwrap_or(""), exponent })
}

impl Decimal<'_> {
    /// Adds the zeros that the exponent stands for to `written_out`, the length of the whole text.
    fn value(&self, written_out: &mut f64) -> Result<Rational> {
        let exponent = self.exponent.map_or(0.0, |k| k.replace('−', "-").parse().unwrap_or(f64::INFINITY));
        let length = (self.whole.len() + self.fraction.len()) as f64 + exponent.abs();
        NUMBER_BITS.check_estimate(length * std::f64::consts::LOG2_10)?;
        *written_out += exponent.abs();
        LENGTH.check_estimate(*written_out)?;
        let digits: IBig = [self.whole, self.fraction].concat().parse().expect("they are all digits");
        let shift = exponent as isize - self.fraction.len() as isize;
        let scale = || UBig::from(10u8).pow(shift.unsigned_abs());
        Ok(match shift {
            0 => Rational::integer(digits),
            1.. => Rational::integer(digits * scale()),
            _ => Rational::fraction(digits, scale()),
        })
    }
}

fn word(input: &mut &str) -> Lexed<String> {
    let inner = |c: char| c.is_alphabetic() || c.is_ascii_digit() || c == '_';
    let plain = (one_of(char::is_alphabetic), take_while(0.., inner)).take();
    let is_word = |name: &str| GREEK.contains(&name) || ["max", "min", "exp", "log", "ln"].contains(&name);
    let command = preceded('\\', (alpha1.verify(is_word), opt(('_', digit0))).take());
    let upright = delimited(alt(("\\operatorname{", "\\mathrm{", "\\mathcal{", "\\text{")), alpha1, '}');
    let stem = alt((plain, command, upright)).parse_next(input)?;
    let index = || take_while(1.., |c: char| c.is_alphabetic() || c.is_ascii_digit() || c == ',' || c == ' ');
    let subscript = if stem.ends_with('_') {
        opt(delimited('{', index(), '}').map(str::to_owned)).parse_next(input)?
    } else {
        let lowered = take_while(1.., SUBSCRIPTS).map(|digits| ordinary(digits, &SUBSCRIPTS));
        let indexed = delimited('[', take_while(1.., ('0'..='9', ',', ' ')), ']').map(str::to_owned);
        let is_variable = super::syntax::Call::named(stem).is_none();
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
        '*' | '·' | '⋅' | '×' | '∗' | '∙' => Token::Times,
        '/' | '÷' | '⁄' | '∕' => Token::Over,
        '^' => Token::Caret,
        '(' => Token::Open(')'),
        '[' => Token::Open(']'),
        '{' => Token::Open('}'),
        ')' | ']' | '}' => Token::Close(c),
        '|' | '∣' => Token::Bar,
        ',' => Token::Comma,
        '=' => Token::Equals,
        _ => return None,
    })
}
