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
}

impl<'a> Tokens<'a> {
    pub const TREE_MARKS: &'static str = "(),:;";

    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, marks: Self::TREE_MARKS }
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
        Error::Invalid(format!("line {line}, character {}: {problem}", column + 1))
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
            _ => {
                let ends = |c: char| c.is_whitespace() || c == '[' || c == ']' || self.marks.contains(c);
                Ok(Token::Word(self.take(self.rest.find(ends).unwrap_or(self.rest.len()))))
            }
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
            Token::Word(word) => word.replace('_', " "),
            Token::Quoted(text) => text,
            Token::Mark(_) | Token::End => return Ok(None),
        };
        *self = ahead;
        Ok(Some(name))
    }

    /// As `name`, but the words that follow on the same line belong to it too.
    pub fn label(&mut self) -> Result<Option<String>> {
        let Some(mut label) = self.name()? else { return Ok(None) };
        while self.rest.starts_with(' ')
            && self.rest.trim_start_matches(' ').starts_with(|c: char| !c.is_whitespace())
            && let Some(word) = self.name()?
        {
            label.extend([" ", &word]);
        }
        Ok(Some(label))
    }

    /// Passes the next semicolon.
    pub fn skip_command(&mut self) -> Result<()> {
        while !matches!(self.next()?, Token::Mark(';') | Token::End) {}
        Ok(())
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

    /// A doubled quote stands for itself.
    fn quoted(&mut self, open: char, close: char) -> Result<Token<'a>> {
        let (mut text, mut rest) = (String::new(), &self.rest[open.len_utf8()..]);
        loop {
            let (part, after) =
                rest.split_once(close).ok_or_else(|| self.error("this quote is never closed"))?;
            text.push_str(part);
            let Some(more) = after.strip_prefix(close) else {
                self.rest = after;
                return Ok(Token::Quoted(text));
            };
            text.push(close);
            rest = more;
        }
    }
}
