//! The spellings of numbers.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, not, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use super::limits::{LENGTH, NUMBER_BITS};
use crate::arith::{Integer, Natural, Rational};
use crate::error::Result;

pub type Lexed<T> = winnow::Result<T, EmptyError>;

pub struct Numeral<'a> {
    radix: u32,
    whole: &'a str,
    fraction: Option<&'a str>,
    exponent: Option<&'a str>,
}

pub fn numeral<'a>(input: &mut &'a str) -> Lexed<Numeral<'a>> {
    alt((prefixed, decimal)).parse_next(input)
}

/// `0x1f`, `0o17` or `0b11`.
fn prefixed<'a>(input: &mut &'a str) -> Lexed<Numeral<'a>> {
    let letter =
        alt((one_of(['x', 'X']).value(16), one_of(['o', 'O']).value(8), one_of(['b', 'B']).value(2)));
    let radix: u32 = preceded('0', letter).parse_next(input)?;
    let digits = take_while(1.., |c: char| c.is_digit(radix) || c == '_');
    let whole = digits.verify(|digits: &str| !digits.ends_with('_')).parse_next(input)?;
    Ok(Numeral { radix, whole, fraction: None, exponent: None })
}

fn decimal<'a>(input: &mut &'a str) -> Lexed<Numeral<'a>> {
    let thousands = repeat::<_, _, (), _, _>(0.., ('_', take_while(3, '0'..='9'), not(digit1)));
    let whole = (digit1, thousands).take();
    let (whole, fraction) = alt(((whole, opt(preceded('.', digit0))), ("", preceded('.', digit1).map(Some))))
        .parse_next(input)?;
    // PARI sets the exponent of a float apart.
    let spaced = alt((" E", " e")).verify(|_: &str| fraction.is_some());
    let power = (opt(one_of(['+', '-', '−'])), digit1).take();
    let exponent = opt(preceded(alt(("e", "E", "*^", spaced)), power)).parse_next(input)?;
    Ok(Numeral { radix: 10, whole, fraction, exponent })
}

impl Numeral<'_> {
    /// Why this may be another number than it seems, given the text after it and whether it is an exponent.
    pub fn doubt(&self, mut after: &str, is_exponent: bool) -> Option<&'static str> {
        let mut bracketed = ('(', digit1::<_, EmptyError>, ')');
        if self.radix != 10 && after.starts_with(|c: char| c.is_alphanumeric() || c == '.') {
            Some("this number runs into something that is not one of its digits")
        } else if is_exponent && self.whole.contains('_') {
            Some("this `_` may start an index: write the index before the power")
        } else if self.fraction.is_some() && bracketed.parse_next(&mut after).is_ok() {
            Some("the digits in brackets may repeat or multiply: write a fraction, or `*`")
        } else {
            None
        }
    }

    /// Adds the zeros that the exponent stands for to `written_out`, the length of the whole text.
    pub fn value(&self, written_out: &mut f64) -> Result<Rational> {
        let exponent = self.exponent.map_or(0.0, |k| k.replace('−', "-").parse().unwrap_or(f64::INFINITY));
        let fraction = self.fraction.unwrap_or("");
        let mut digits = [self.whole, fraction].concat();
        digits.retain(|c| c != '_');
        NUMBER_BITS.check_estimate((digits.len() as f64 + exponent.abs()) * f64::from(self.radix).log2())?;
        *written_out += exponent.abs();
        LENGTH.check_estimate(*written_out)?;
        let digits = Integer::from_str_radix(&digits, self.radix).expect("they are all digits");
        let shift = exponent as isize - fraction.len() as isize;
        let scale = || Natural::from(10u8).pow(shift.unsigned_abs());
        Ok(match shift {
            0 => Rational::integer(digits),
            1.. => Rational::integer(digits * scale()),
            _ => Rational::fraction(digits, scale()),
        })
    }
}

/// The name that the exponent of the number at the start of `text` could also be: `e` in `2e-3`, `e3` in `2e3`.
pub fn exponent_as_name(mut text: &str) -> Option<&str> {
    let (number, written) = numeral.with_taken().parse_next(&mut text).ok()?;
    let name = &written[number.exponent.and(written.find(['e', 'E']))?..];
    name.split(['+', '-', '−']).next()
}

/// The name that the number at the start of `text` could also be zero times: `x11` in `0x11`.
pub fn digits_as_name(mut text: &str) -> Option<&str> {
    prefixed.take().parse_next(&mut text).ok().map(|written| &written[1..])
}

/// Whether `text` starts with a number and a mark of its type, as in `10L`, `2j`, `1.5d0`, `1.5f-3` or `.5p53`.
pub fn has_type_suffix(mut text: &str) -> bool {
    let Ok(number) = numeral.parse_next(&mut text) else { return false };
    let sized = (one_of(['i', 'u', 'f']), alt(("8", "16", "32", "64", "128"))).void();
    let mark = alt((alt(("ULL", "UL", "LL", "L", "j")).void(), sized, (one_of(['d', 'D']), '0').void()));
    let mark = terminated(mark, not(one_of(|c: char| c.is_alphanumeric() || c == '_')));
    let exponent = (one_of(['b', 'd', 'D', 'f', 'p', 'q', 'Q']), opt(one_of(['+', '-'])), digit1);
    let found: Lexed<()> =
        alt((mark, exponent.void().verify(|()| number.fraction.is_some()))).parse_next(&mut text);
    found.is_ok()
}
