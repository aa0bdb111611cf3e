//! The words and marks of Newick and NEXUS.

use std::fmt::Display;

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Mark(char),
    Word(&'a str),
    Quoted(String),
    End,
}

impl Token<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }
}

/// A place in a text. A copy looks ahead.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    /// The characters that are tokens by themselves.
    marks: &'static str,
    /// The width at which the lines were cut with no regard for words, if they were.
    fold: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub const TREE_MARKS: &'static str = "(),:;";

    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, marks: Self::TREE_MARKS, fold: None }
    }

    /// Notes whether the lines were cut at a fixed width: most of those that do not end a command have just that
    /// width, and there are several or it is a usual one.
    pub fn unfolded(self) -> Self {
        let cut = || self.text.lines().filter(|line| !line.is_empty() && !line.trim_end().ends_with(';'));
        let width = self.text.lines().map(str::len).max().unwrap_or(0);
        let full = cut().filter(|line| line.len() == width).count();
        let is_folded =
            2 * full >= cut().count() && (full > 1 && width >= 20 || [60, 70, 72, 80].contains(&width));
        Self { fold: is_folded.then_some(width), ..self }
    }

    /// Whether `rest`, an end of the text, starts with a line break that was put in at the fixed width.
    fn is_fold(&self, rest: &str) -> bool {
        let before = &self.text[..self.text.len() - rest.len()];
        rest.starts_with(['\r', '\n'])
            && self.fold.is_some_and(|width| before.rsplit('\n').next().map(str::len) == Some(width))
    }

    pub fn with_marks(self, marks: &'static str) -> Self {
        Self { marks, ..self }
    }

    /// The text that is still to be read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn error(&self, problem: impl Display) -> Error {
        let read = self.text[..self.text.len() - self.rest.len()].replace("\r\n", "\n");
        let mut lines = read.split(['\n', '\r']);
        let (line, column) =
            (lines.clone().count(), lines.next_back().map_or(0, |last| last.chars().count()));
        Error::Malformed(format!("line {line}, character {}: {problem}", column + 1))
    }

    pub fn peek(mut self) -> Result<Token<'a>> {
        self.next()
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        self.skip_blanks()?;
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        match first {
            '\'' | '"' => self.quoted(first, first),
            '‘' => self.quoted(first, '’'),
            '“' => self.quoted(first, '”'),
            ']' => Err(self.error("this `]` closes no comment")),
            _ if self.marks.contains(first) => {
                self.take(1);
                Ok(Token::Mark(first))
            }
            _ => Ok(Token::Word(self.word())),
        }
    }

    /// Reads a mark, if it is next.
    pub fn accept(&mut self, mark: char) -> Result<bool> {
        self.skip_blanks()?;
        Ok(self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some())
    }

    /// Reads one word or quotation as a name, if one is next. Outside quotes an underscore is a blank.
    pub fn name(&mut self) -> Result<Option<String>> {
        let mut ahead = *self;
        let name = match ahead.next()? {
            Token::Word(word) => {
                ahead.whole_word(word, |tokens| tokens.is_fold(tokens.rest)).replace('_', " ")
            }
            Token::Quoted(text) => text,
            Token::Mark(_) | Token::End => return Ok(None),
        };
        *self = ahead;
        Ok(Some(name))
    }

    /// A word that was just read, with its parts at the start of the next lines for as long as it `goes_on`.
    pub fn whole_word(&mut self, start: &str, goes_on: impl Fn(&Self) -> bool) -> String {
        let mut word = start.to_owned();
        while let Some(rest) = ["\r\n", "\n", "\r"].iter().find_map(|end| self.rest.strip_prefix(end))
            && rest.starts_with(|c| !self.ends_word(c))
            && goes_on(self)
        {
            self.rest = rest;
            word.push_str(self.word());
        }
        word
    }

    /// As `name`, but the words that follow belong to it too, even on the next line.
    pub fn label(&mut self) -> Result<Option<String>> {
        let Some(mut label) = self.name()? else { return Ok(None) };
        loop {
            let (blanks, after) = self.rest.split_at(self.rest.len() - self.rest.trim_start().len());
            let is_wrapped = blanks.contains(['\r', '\n']);
            if blanks.is_empty() || if is_wrapped { self.starts_entry() } else { blanks.contains('\t') } {
                return Ok(Some(label));
            }
            let before = &self.text[..self.text.len() - self.rest.len()];
            let Some(word) = self.name()? else { return Ok(Some(label)) };
            // A name that spells its blanks as underscores has none at a bare line break.
            let is_cut = !blanks.contains([' ', '\t']) && {
                let last = before.rsplit(|c| self.ends_word(c)).next().unwrap_or("");
                last.contains('_') || after[..after.len() - self.rest.len()].contains('_')
            };
            label.extend([if is_cut { "" } else { " " }, &word]);
        }
    }

    /// Whether a command of NEXUS is next, or the `2 dog` of a translation, so that a mark is missing before it.
    fn starts_entry(mut self) -> bool {
        let (Ok(first), Ok(second)) = (self.next(), self.next()) else { return false };
        match second {
            Token::Mark(';') => first.is("end") || first.is("endblock"),
            Token::Mark(_) | Token::End => false,
            _ => {
                first.is("tree") && self.accept('=') == Ok(true)
                    || self.marks != Self::TREE_MARKS
                        && matches!(first, Token::Word(key) if key.parse::<u64>().is_ok())
            }
        }
    }

    /// As `next`, for text that is passed over. There a quote is a stray one unless it closes at the end of a word:
    /// on the same line, or for NEXUS's own single quote, before the block ends.
    pub fn next_leniently(&mut self) -> Result<Token<'a>> {
        self.skip_blanks()?;
        let start = *self;
        let is_sound = |tokens: &Self| {
            let read = &start.rest[..start.rest.len() - tokens.rest.len()];
            let ends_block = || read.to_lowercase().contains("end;");
            !read.starts_with(['\'', '"'])
                || tokens.rest.chars().next().is_none_or(|c| tokens.ends_word(c) || c == ')')
                    && (read.starts_with('\'') || !read.contains(['\r', '\n']))
                    && !ends_block()
        };
        if !self.rest.starts_with(['‘', '“', ']'])
            && let Ok(token) = self.next()
            && is_sound(self)
        {
            return Ok(token);
        }
        *self = start;
        Ok(Token::Word(if self.rest.starts_with(']') { self.take(1) } else { self.word() }))
    }

    /// Passes the next semicolon.
    pub fn skip_command(&mut self) -> Result<()> {
        while !matches!(self.next_leniently()?, Token::Mark(';') | Token::End) {}
        Ok(())
    }

    fn ends_word(&self, c: char) -> bool {
        c.is_whitespace() || c == '[' || c == ']' || self.marks.contains(c)
    }

    fn word(&mut self) -> &'a str {
        self.take(self.rest.find(|c| self.ends_word(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    /// Comments count as blanks, and nest.
    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.rest = self.rest.trim_start();
            if !self.rest.starts_with('[') {
                return Ok(());
            }
            let mut open = 0_i64;
            let close = self.rest.bytes().position(|byte| {
                open += i64::from(byte == b'[') - i64::from(byte == b']');
                open == 0
            });
            self.take(close.ok_or_else(|| self.error("this comment is never closed"))? + 1);
        }
    }

    /// A doubled quote stands for itself, and a line break for a blank.
    fn quoted(&mut self, open: char, close: char) -> Result<Token<'a>> {
        let (mut text, mut rest) = (String::new(), &self.rest[open.len_utf8()..]);
        loop {
            let (part, after) =
                rest.split_once(close).ok_or_else(|| self.error("this quote is never closed"))?;
            let mut left = rest;
            while let Some(end) = left[..left.len() + part.len() - rest.len()].find(['\r', '\n']) {
                text.push_str(&left[..end]);
                left = &left[end..];
                if self.is_fold(left) {
                    left = left.trim_start_matches(['\r', '\n']);
                } else {
                    text.truncate(text.trim_end().len());
                    text.push(' ');
                    left = left.trim_start();
                }
            }
            text.push_str(&left[..left.len() + part.len() - rest.len()]);
            let Some(more) = after.strip_prefix(close) else {
                self.rest = after;
                return Ok(Token::Quoted(text));
            };
            text.push(close);
            rest = more;
        }
    }
}
