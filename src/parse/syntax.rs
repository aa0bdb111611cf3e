//! The grammar, and the tree that it builds. The tree has no meaning until it is evaluated.
//!
//! ```text
//! text    = sum ["=" sum]
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed | power}
//! signed  = {"+" | "-"} power
//! power   = atom ["^" signed | superscript]
//! atom    = number | variable | "|" sum "|" | [function] "(" sum {"," sum} ")" | "\frac" atom atom
//! ```

use super::limits::NESTING;
use super::source::Source;
use super::token::{Call, Token, Tokens};
use crate::arith::Rational;
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    /// The byte that an error about this node points at.
    pub at: usize,
}

#[derive(Debug)]
pub enum Kind {
    Number(Rational),
    Variable(usize),
    Negative(Box<Node>),
    Reciprocal(Box<Node>),
    Sum(Vec<Node>),
    Product(Vec<Node>),
    Power(Box<Node>, Box<Node>),
    /// One argument, two for `Mod`, or any positive number of them for `Max` and `Min`.
    Call(Call, Vec<Node>),
    /// Anything but one item in brackets.
    List(Vec<Node>),
    Equation(Box<Node>, Box<Node>),
}

impl Node {
    fn inside(self, wrap: fn(Box<Self>) -> Kind) -> Self {
        Self { at: self.at, kind: wrap(Box::new(self)) }
    }

    fn joined(mut parts: Vec<Self>, at: usize, join: fn(Vec<Self>) -> Kind) -> Self {
        if parts.len() == 1 { parts.swap_remove(0) } else { Self { kind: join(parts), at } }
    }

    fn is_number(&self) -> bool {
        match &self.kind {
            Kind::Negative(inner) | Kind::Reciprocal(inner) => inner.is_number(),
            kind => matches!(kind, Kind::Number(_)),
        }
    }
}

pub fn tree(source: Source, mut tokens: Tokens) -> Result<Node> {
    tokens.reverse();
    let mut grammar = Grammar { source, tokens, depth: 0, in_bars: false };
    let (mut node, at) = (grammar.sum()?, grammar.at());
    if grammar.eat(&Token::Equals) {
        node = Node { kind: Kind::Equation(Box::new(node), Box::new(grammar.sum()?)), at };
    }
    match grammar.peek() {
        Token::End => Ok(node),
        Token::Close(bracket) => Err(grammar.error(format!("this `{bracket}` closes nothing"))),
        Token::Comma => {
            Err(grammar.error("unexpected `,`: decimals take a point, and a list takes brackets"))
        }
        Token::Defines => Err(grammar.error("only a label, such as `f` or `f(x)`, comes before `:=`")),
        _ => Err(grammar.error("expected `+`, `-`, `*`, `/` or the end")),
    }
}

struct Grammar<'a> {
    source: Source<'a>,
    /// The next token is last, and `End` is never taken.
    tokens: Tokens,
    depth: usize,
    in_bars: bool,
}

impl Grammar<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.tokens.len() - 1].0
    }

    fn at(&self) -> usize {
        self.tokens[self.tokens.len() - 1].1
    }

    fn eat(&mut self, token: &Token) -> bool {
        self.tokens.pop_if(|next| next.0 == *token).is_some()
    }

    fn error(&self, message: impl Into<String>) -> Error {
        self.source.error(self.at(), message)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        NESTING.check(self.depth)?;
        let inner = rule(self);
        self.depth -= 1;
        inner
    }

    fn sum(&mut self) -> Result<Node> {
        let (at, mut terms) = (self.at(), vec![self.product()?]);
        while matches!(self.peek(), Token::Plus | Token::Minus) {
            terms.push(self.product()?);
        }
        Ok(Node::joined(terms, at, Kind::Sum))
    }

    fn product(&mut self) -> Result<Node> {
        let (at, mut factors) = (self.at(), vec![self.signed()?]);
        loop {
            if self.eat(&Token::Times) {
                factors.push(self.signed()?);
            } else if self.eat(&Token::Over) {
                factors.push(self.signed()?.inside(Kind::Reciprocal));
            } else if self.factor_follows(&factors)? {
                factors.push(self.power()?);
            } else {
                return Ok(Node::joined(factors, at, Kind::Product));
            }
        }
    }

    /// Whether a factor comes next with no sign before it.
    fn factor_follows(&self, factors: &[Node]) -> Result<bool> {
        let follows = match self.peek() {
            Token::Number(_) => {
                return Err(self.error("expected `+`, `-`, `*`, `/` or `^` before this number"));
            }
            Token::Frac if factors.last().is_some_and(Node::is_number) && self.plain_fraction_follows() => {
                return Err(self.error("this fraction may add or multiply: write `+` or `*`"));
            }
            Token::Variable(_) | Token::Word(_) | Token::Open(_) | Token::Frac => true,
            Token::Bar => !self.in_bars,
            _ => false,
        };
        // A plain fraction is a coefficient, as in `1/2 x`. Systems disagree on any other divisor.
        if let [.., above, below @ Node { kind: Kind::Reciprocal(_), .. }] = factors
            && follows
            && !(above.is_number() && below.is_number())
        {
            return Err(self.error("this may multiply or divide: write `*`, or put the divisor in brackets"));
        }
        Ok(follows)
    }

    /// Whether the `\frac` that comes next has two numbers, as in the mixed number `2\frac{1}{2}`.
    fn plain_fraction_follows(&self) -> bool {
        let parts = self.tokens.iter().rev().skip(2).step_by(3).take(2);
        parts.filter(|next| matches!(next.0, Token::Number(_))).count() == 2
    }

    fn signed(&mut self) -> Result<Node> {
        let mut negative = false;
        while matches!(self.peek(), Token::Plus | Token::Minus) {
            negative ^= matches!(self.tokens.pop(), Some((Token::Minus, _)));
        }
        self.power().map(|node| if negative { node.inside(Kind::Negative) } else { node })
    }

    fn power(&mut self) -> Result<Node> {
        let (base, at) = (self.atom()?, self.at());
        let exponent = if self.eat(&Token::Caret) {
            self.nested(Self::signed)?
        } else if let Token::Superscript(k) = self.peek().clone() {
            self.tokens.pop();
            Node { kind: Kind::Number(k), at }
        } else {
            return Ok(base);
        };
        Ok(Node { at: base.at, kind: Kind::Power(Box::new(base), Box::new(exponent)) })
    }

    fn atom(&mut self) -> Result<Node> {
        let at = self.at();
        let kind = match self.tokens.pop_if(|next| next.0 != Token::End).map(|next| next.0) {
            Some(Token::Number(x)) => Kind::Number(x),
            Some(Token::Variable(place)) => Kind::Variable(place),
            Some(Token::Bar | Token::Open('|')) if !self.in_bars => self.norm(at)?,
            Some(Token::Open(close)) if close != '|' => {
                return Ok(Node::joined(self.list(at, close)?, at, Kind::List));
            }
            Some(Token::Word(word)) => self.call(&word, at)?,
            Some(Token::Frac) => Kind::Product(vec![self.braced()?, self.braced()?.inside(Kind::Reciprocal)]),
            Some(Token::Bar | Token::Open(_)) => {
                return Err(self.source.error(at, "expected a polynomial, which has no bars of its own"));
            }
            Some(_) => return Err(self.source.error(at, "expected a number, a name or a bracket")),
            None => return Err(self.error("the text ends where a number, a name or a bracket should come")),
        };
        Ok(Node { kind, at })
    }

    fn braced(&mut self) -> Result<Node> {
        if *self.peek() == Token::Open('}') { self.atom() } else { Err(self.error("expected `{`")) }
    }

    fn norm(&mut self, at: usize) -> Result<Kind> {
        self.in_bars = true;
        let inner = self.nested(Self::sum)?;
        self.in_bars = false;
        if !self.eat(&Token::Bar) {
            self.close(at, '|')?;
        }
        Ok(Kind::Call(Call::Abs, vec![inner]))
    }

    fn list(&mut self, at: usize, close: char) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        while if items.is_empty() { *self.peek() != Token::Close(close) } else { self.eat(&Token::Comma) } {
            items.push(self.nested(Self::sum)?);
        }
        self.close(at, close).map(|()| items)
    }

    fn close(&mut self, opened_at: usize, close: char) -> Result<()> {
        if self.eat(&Token::Close(close)) {
            Ok(())
        } else if *self.peek() == Token::End {
            Err(self.source.error(opened_at, format!("no `{close}` closes what opens")))
        } else {
            Err(self.error(format!("expected `{close}`")))
        }
    }

    fn call(&mut self, word: &str, at: usize) -> Result<Kind> {
        let call = Call::named(word).expect("every other word has become variables");
        let (opening, opened_at) = (self.peek().clone(), self.at());
        let arguments = match opening {
            Token::Bar | Token::Open('|') if call == Call::Log => {
                let norm = self.atom()?;
                if matches!(self.peek(), Token::Caret | Token::Superscript(_)) {
                    return Err(self.error("this power may be inside or outside the logarithm: add brackets"));
                }
                vec![norm]
            }
            Token::Open(close) if close != '|' => {
                self.tokens.pop();
                self.list(opened_at, close)?
            }
            _ if call == Call::BigO => {
                return Err(self
                    .source
                    .error(at, "`O` cannot be a variable: it marks precision, as in O(5^3),"));
            }
            _ => return Err(self.error(format!("expected `(` after the function `{word}`"))),
        };
        match (call, arguments.len()) {
            (Call::Mod, 1) => Err(self.source.error(at, "`Mod` takes an element and a modulus")),
            (_, 1) | (Call::Mod, 2) | (Call::Max | Call::Min, 1..) => Ok(Kind::Call(call, arguments)),
            (_, count) => Err(self.source.error(at, format!("`{word}` cannot take {count} arguments"))),
        }
    }
}
