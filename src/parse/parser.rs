//! The public ways to read text.

use std::str::FromStr;

use super::meaning::Evaluator;
use super::source::Source;
use super::statement::{Statement, check_labels};
use super::syntax::{Node, tree};
use super::token::tokens;
use super::vocabulary::Vocabulary;
use crate::algebra::Dense;
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Result};
use crate::field::{LocalField, Valuation};
use crate::objective::Expression;
use crate::polynomial::{Names, Polynomial};

/// Reads polynomials and objectives as people, computer algebra systems and LaTeX write them.
///
/// `str::parse` is enough for one text. A `Parser` also reads several texts over the same variables, and takes
/// declared variables, which fix the order of the coordinates and let `xy` mean `x*y`.
///
/// Text that is malformed or ambiguous is an [`Error::Parse`], which points at the place. Text that would
/// expand past a limit of size is an [`Error::TooLarge`].
///
/// ```
/// use polydisc::{Parser, Polynomial};
///
/// let f = Parser::new().variables(["y", "x"])?.polynomial(r"x²y − \frac{1}{2}xy = 3")?;
/// assert_eq!(f, "x**2*y - x*y/2 - 3".parse::<Polynomial>()?);
/// assert_eq!(f.variables(), ["y", "x"]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Parser {
    declared: Option<Vocabulary>,
    symbols: Vec<String>,
    /// The polynomial that `Mod` must name.
    modulus: Option<Polynomial>,
}

impl Parser {
    /// A parser whose variables are those in the text, in natural order (`x2` before `x10`).
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares the variables, in coordinate order. Any other name in a text is then an error.
    ///
    /// # Errors
    /// If a name is repeated, or is `O`.
    pub fn variables(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.declare(Names::new(names)?)
    }

    fn declare(self, names: Names) -> Result<Self> {
        if let Some(name) = names.iter().find(|name| self.symbols.contains(name)) {
            return Err(Error::Name(format!(
                "`{name}` is a constant of the field, so it cannot be a variable"
            )));
        }
        let names =
            if self.symbols.is_empty() { names } else { Names::new(names.iter().chain(&self.symbols))? };
        Ok(Self { declared: Some(Vocabulary::declared(names)?), ..self })
    }

    /// Accepts the constants of `field`: the generator of an extension and PARI's `Mod(w, w^2 + 1)`, or `g` and the
    /// powers of `t`, such as `t^-1` and `t^(1/2)`.
    ///
    /// # Errors
    /// If one of them is a declared variable.
    pub fn over(self, field: &impl LocalField) -> Result<Self> {
        self.with_symbols(field.symbols().iter().map(|symbol| symbol.0.clone()).collect(), field.modulus())
    }

    fn with_symbols(self, symbols: Vec<String>, modulus: Option<&[Rational]>) -> Result<Self> {
        let modulus = modulus.map(|h| {
            let h = Dense::new(&Rationals, h.to_vec()).to_sparse(&Rationals, 0);
            Polynomial::new(Polynomial::variable(&symbols[0]).names, h)
        });
        let parser = Self { declared: None, symbols, modulus };
        match self.declared {
            Some(declared) => parser.variables(&declared.names[..declared.names.len() - self.symbols.len()]),
            None => Ok(parser),
        }
    }

    /// Reads a polynomial. An equation `f = g` is the polynomial `f - g`, and a label such as `f(x) =` is dropped.
    ///
    /// # Errors
    /// If the text is not a polynomial in the variables, or is past a limit of size.
    pub fn polynomial(&self, text: &str) -> Result<Polynomial> {
        self.read(text, |evaluator, node| evaluator.polynomial(node))
    }

    /// Reads polynomials, which all get the same variables. A text may be a list, such as `[f, g]`.
    ///
    /// # Errors
    /// As for [`polynomial`](Self::polynomial), or if their `O(p^n)` differ in the prime.
    pub fn polynomials(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Polynomial>> {
        let texts: Vec<_> = texts.into_iter().collect();
        let (sources, mut all) = (Vec::from_iter(texts.iter().map(|text| Source(text.as_ref()))), Vec::new());
        self.read_all(&sources, Statement::items, &mut |evaluator, node| {
            evaluator.polynomial(node).map(|f| all.push(f))
        })?;
        Ok(all)
    }

    /// Reads an objective: a real expression in absolute polynomials, such as `|x - y|^2 - max(|x|, 1/2)`.
    ///
    /// # Errors
    /// If the text is not such an expression in the variables, or is past a limit of size.
    pub fn expression(&self, text: &str) -> Result<Expression> {
        self.read(text, |evaluator, node| evaluator.expression(node))
    }

    pub(super) fn without_variables() -> Result<Self> {
        Self::new().variables([""; 0])
    }

    pub(super) fn read<T>(
        &self,
        text: &str,
        meaning: impl Fn(&mut Evaluator, &Node) -> Result<T>,
    ) -> Result<T> {
        let mut only = None;
        self.read_all(&[Source(text)], |whole| Ok(vec![whole]), &mut |evaluator, node| {
            meaning(evaluator, node).map(|it| only = Some(it))
        })?;
        Ok(only.expect("a text is one statement"))
    }

    /// Visits each of the statements that `split` makes of each text.
    fn read_all<'a>(
        &self,
        sources: &[Source<'a>],
        split: fn(Statement<'a>) -> Result<Vec<Statement<'a>>>,
        visit: &mut dyn FnMut(&mut Evaluator, &Node) -> Result<()>,
    ) -> Result<()> {
        let (mut statements, mut labels) = (Vec::new(), Vec::new());
        for &source in sources {
            let mut whole = Statement { source, tokens: tokens(source)? };
            labels.extend(whole.take_label(self.declared.as_ref()));
            let length = whole.tokens.len();
            for mut item in split(whole)? {
                if item.tokens.len() < length {
                    labels.extend(item.take_label(self.declared.as_ref()));
                }
                statements.push(item);
            }
        }
        let known = labels.iter().flat_map(|label| &label.arguments);
        let vocabulary = match &self.declared {
            Some(declared) => declared,
            None => &Vocabulary::found_in(
                statements.iter().map(|statement| &statement.tokens),
                &self.symbols,
                known,
            ),
        };
        check_labels(&labels, vocabulary)?;
        let mut field = None;
        let read = |statement: Statement| {
            let (source, length) = (statement.source, statement.length());
            let node = tree(source, vocabulary.resolve(source, statement.tokens)?)?;
            visit(
                &mut Evaluator::new(source, length, &vocabulary.names, &mut field, self.modulus.as_ref()),
                &node,
            )
        };
        statements.into_iter().try_for_each(read)
    }
}

/// Reads any constant expression, such as `-3/4`, `1e-3` or `3*5^-2 + 1`. Decimals are exact.
impl FromStr for Rational {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::without_variables()?.read(text, |evaluator, node| evaluator.number(node))
    }
}

/// Reads `inf`, a fraction such as `3/2`, or a decimal, which stands for the nearest float.
impl FromStr for Valuation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().trim_start_matches('+').to_lowercase().as_str() {
            "inf" | "infinity" | "oo" | "∞" | "\\infty" => Ok(Self::INFINITE),
            _ => Parser::without_variables()?.read(text, |evaluator, node| evaluator.valuation(node)),
        }
    }
}

/// As [`Parser::polynomial`].
impl FromStr for Polynomial {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::new().polynomial(text)
    }
}

/// As [`Parser::expression`].
impl FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::new().expression(text)
    }
}
