//! What a syntax tree stands for: a number, a polynomial, an objective or a disc.

use super::expand::{Expander, anonymous};
use super::limits::DEGREE;
use super::source::Source;
use super::syntax::{Kind, Node};
use super::token::Call;
use crate::algebra::Monomial;
use crate::arith::{Prime, Rational};
use crate::error::{Error, Result};
use crate::field::{LocalField, Qp, Valuation};
use crate::objective::Expression;
use crate::polynomial::{Names, Polynomial};

pub struct Evaluator<'a> {
    source: Source<'a>,
    pub(super) names: &'a Names,
    pub(super) expander: Expander,
    /// The field of the first `O(p^n)`, in this text or one read with it.
    field: &'a mut Option<Qp>,
    /// The monic polynomial that defines the extension, if the text is read over one.
    modulus: Option<&'a Polynomial>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        source: Source<'a>,
        length: usize,
        names: &'a Names,
        field: &'a mut Option<Qp>,
        modulus: Option<&'a Polynomial>,
    ) -> Self {
        Self { source, names, expander: Expander::for_length(length), field, modulus }
    }

    pub(super) fn error(&self, node: &Node, message: impl Into<String>) -> Error {
        self.source.error(node.at, message)
    }

    pub(super) fn is_named(&self, node: &Node, name: &str) -> bool {
        matches!(node.kind, Kind::Variable(place) if self.names[place] == name)
    }

    pub fn polynomial(&mut self, node: &Node) -> Result<Polynomial> {
        Ok(Polynomial { names: self.names.clone(), ..self.expand(node)? })
    }

    pub fn number(&mut self, node: &Node) -> Result<Rational> {
        match node.kind {
            Kind::Equation(..) => Err(self.error(node, "expected a number, found an equation")),
            _ => self.exact(node, "expected an exact number"),
        }
    }

    fn exact(&mut self, node: &Node, complaint: &str) -> Result<Rational> {
        self.expand(node)?.to_constant().ok_or_else(|| self.error(node, complaint))
    }

    fn expand(&mut self, node: &Node) -> Result<Polynomial> {
        match &node.kind {
            Kind::Number(x) => Ok(Polynomial::constant(x)),
            Kind::Variable(place) => Ok(anonymous([(Monomial::power(*place, 1), Rational::ONE)])),
            Kind::Negative(inner) => self.expand(inner).and_then(|f| self.expander.negative(&f)),
            Kind::Reciprocal(divisor) => {
                if let Some(power) = self.symbol_power(divisor, &-Rational::ONE) {
                    return power;
                }
                let x = self.exact(divisor, "a polynomial can only be divided by an exact number")?;
                self.reciprocal(divisor, &x).map(Polynomial::constant)
            }
            Kind::Sum(terms) => {
                let terms = terms.iter().map(|term| self.expand(term)).collect::<Result<_>>()?;
                self.expander.sum(terms)
            }
            Kind::Product(factors) => {
                let factors = factors.iter().map(|factor| self.expand(factor)).collect::<Result<_>>()?;
                self.expander.product(factors)
            }
            Kind::Power(base, exponent) => {
                let (f, k) =
                    (self.expand(base)?, self.exact(exponent, "an exponent must be an exact number")?);
                self.symbol_power(base, &k).unwrap_or_else(|| self.power(&f, &k, exponent))
            }
            Kind::Equation(left, right) => {
                let sides = vec![self.expand(left)?, -self.expand(right)?];
                self.expander.sum(sides)
            }
            Kind::Call(Call::BigO, arguments) => self.big_o(&arguments[0]),
            Kind::Call(Call::Mod, arguments) => self.representative(arguments).and_then(|a| self.expand(a)),
            Kind::Call(..) => Err(self.error(node, "a polynomial has no bars or functions")),
            Kind::List(_) => Err(self.error(node, "expected one item in these brackets")),
        }
    }

    /// The `a` of `Mod(a, h)`, once `h` is known to define the field.
    pub(super) fn representative<'n>(&mut self, arguments: &'n [Node]) -> Result<&'n Node> {
        let h = self.polynomial(&arguments[1])?;
        let lead = h.exact.terms().last().map_or(Rational::ONE, |term| term.1.clone());
        let complaint = match self.modulus {
            Some(modulus) if modulus * Polynomial::constant(lead) == h => return Ok(&arguments[0]),
            Some(modulus) => format!("the field is defined by {modulus}, not by this modulus"),
            None if h.degree() == 0 => "a class modulo a number is not p-adic: write a + O(p^n)".into(),
            None => format!(
                "`Mod` needs an extension as the field, such as Qp[{}]/({h}),",
                h.names[h.occurring()[0]]
            ),
        };
        Err(self.error(&arguments[1], complaint))
    }

    fn reciprocal(&self, node: &Node, x: &Rational) -> Result<Rational> {
        x.recip().ok_or_else(|| self.error(node, "division by zero"))
    }

    fn power(&mut self, f: &Polynomial, k: &Rational, exponent: &Node) -> Result<Polynomial> {
        if !k.is_integer() {
            return Err(self.error(exponent, "an exponent here must be an integer"));
        }
        if !k.is_negative() {
            return self.expander.power(f, k);
        }
        let complaint = "only an exact number can have a negative exponent";
        let x = f.to_constant().ok_or_else(|| self.error(exponent, complaint))?;
        self.expander.power(&self.reciprocal(exponent, &x)?.into(), &-k)
    }

    /// `t^k` through a symbol of the field, such as `(t^(-1/2))`, if `node` is a power of t that needs one.
    fn symbol_power(&mut self, node: &Node, k: &Rational) -> Option<Result<Polynomial>> {
        if let Kind::Power(base, exponent) = &node.kind {
            let inner = self.is_named(base, "t").then(|| self.number(exponent).ok())??;
            return self.symbol_power(base, &(inner * k));
        }
        (self.is_named(node, "t") && (k.is_negative() || !k.is_integer())).then_some(())?;
        let (place, count) = self.names.iter().enumerate().find_map(|(place, name)| {
            let step: Rational = name.strip_prefix("(t^(")?.strip_suffix("))")?.parse().ok()?;
            Some((place, k / step)).filter(|(_, count)| count.is_integer() && !count.is_negative())
        })?;
        Some(self.expander.power(&anonymous([(Monomial::power(place, 1), Rational::ONE)]), &count))
    }

    pub(super) fn base_and_digits<'n>(&mut self, argument: &'n Node) -> Result<(&'n Node, Valuation)> {
        Ok(match &argument.kind {
            Kind::Power(base, exponent) => (&**base, self.valuation(exponent)?),
            _ => (argument, 1.into()),
        })
    }

    /// The `p` and `n` inside `O(p^n)`, however the power is written: `O(5^4)`, `O(25^2)` or `O(625)`.
    pub(super) fn precision(
        &mut self,
        argument: &Node,
        expected: Option<&Prime>,
    ) -> Result<(Rational, Valuation)> {
        let (base, digits) = self.base_and_digits(argument)?;
        let base = self.exact(base, "expected a power of a prime, as in O(5^3),")?;
        let power = match expected {
            Some(p) => p.logarithm(&base).map(|k| (p.clone(), k)),
            None => Prime::of_power(&base),
        };
        Ok(match (power, digits.to_rational()) {
            (Some((p, k)), Some(n)) if k != 1 => (Rational::integer(p.get().clone().into()), (n * k).into()),
            _ => (base, digits),
        })
    }

    fn big_o(&mut self, argument: &Node) -> Result<Polynomial> {
        let known = self.field.clone();
        let (p, digits) = self.precision(argument, known.as_ref().map(Qp::prime))?;
        let field = match known {
            Some(field) if Rational::from(field.p()) == p => field,
            Some(field) => return Err(self.mixed(argument, &p, &field)),
            None => Qp::new(p).map_err(|error| self.error(argument, format!("in O(p^n), {error}")))?,
        };
        field.check_digits(digits.to_f64())?;
        let digits =
            digits.to_i64().ok_or_else(|| self.error(argument, "the n of O(p^n) must be an integer"))?;
        Ok(Polynomial::big_o(self.field.insert(field), digits))
    }

    pub(super) fn mixed(&self, argument: &Node, p: &Rational, field: &impl LocalField) -> Error {
        self.error(argument, Error::MixedFields(format!("O({p}^n)"), field.to_string()).to_string())
    }

    /// A lone decimal is the nearest float, since that is how a real radius prints.
    pub fn valuation(&mut self, node: &Node) -> Result<Valuation> {
        let x = self.number(node)?;
        let unsigned = if let Kind::Negative(inner) = &node.kind { inner } else { node };
        let is_decimal = matches!(unsigned.kind, Kind::Number(_)) && !x.is_integer();
        Ok(Rational::from_f64(x.to_f64()).filter(|_| is_decimal).unwrap_or(x).into())
    }

    pub fn expression(&mut self, node: &Node) -> Result<Expression> {
        match &node.kind {
            Kind::Number(x) => Ok(Expression::constant(x)),
            Kind::Variable(place) => {
                let name = &self.names[*place];
                Err(self
                    .error(node, format!("`{name}` is p-adic, so it must be inside bars, as in |{name}|,")))
            }
            Kind::Negative(inner) => Ok(-self.expression(inner)?),
            Kind::Reciprocal(divisor) => {
                let value = self.expression(divisor)?;
                match value.as_constant() {
                    Some(x) => self.reciprocal(divisor, x).map(Expression::constant),
                    None => Ok(value.pow(-1)),
                }
            }
            Kind::Sum(terms) => {
                let (numbers, mut others) = self.numbers_and_others(terms)?;
                let number = self.expander.sum(numbers)?.to_constant().filter(|x| !x.is_zero());
                others.extend(number.map(Expression::constant));
                Ok(others.into_iter().sum())
            }
            Kind::Product(factors) => {
                let (numbers, others) = self.numbers_and_others(factors)?;
                let weight = self.expander.product(numbers)?;
                let weight = weight.to_constant().filter(|x| *x != Rational::ONE).map(Expression::constant);
                Ok(weight.into_iter().chain(others).reduce(|a, b| a * b).unwrap_or_else(|| 1.into()))
            }
            Kind::Power(base, exponent) => self.real_power(base, exponent),
            Kind::Call(call, arguments) => self.call(*call, arguments, node),
            Kind::Equation(..) => Err(self.error(node, "an objective cannot be an equation")),
            Kind::List(_) => Err(self.error(node, "expected one item in these brackets")),
        }
    }

    /// Numbers are kept apart so that the limits apply to their arithmetic.
    fn numbers_and_others(&mut self, nodes: &[Node]) -> Result<(Vec<Polynomial>, Vec<Expression>)> {
        let (mut numbers, mut others) = (Vec::new(), Vec::new());
        for node in nodes {
            let value = self.expression(node)?;
            match value.as_constant() {
                Some(x) => numbers.push(x.into()),
                None => others.push(value),
            }
        }
        Ok((numbers, others))
    }

    fn real_power(&mut self, base: &Node, exponent: &Node) -> Result<Expression> {
        let (value, k) = (self.expression(base)?, self.expression(exponent)?);
        let k = k.as_constant().ok_or_else(|| self.error(exponent, "an exponent must be a fraction"))?;
        match value.as_constant() {
            Some(x) if k.is_integer() => {
                Ok(self.power(&x.into(), k, exponent)?.to_constant().unwrap_or_default().into())
            }
            Some(x) if x.is_negative() => Err(self.error(base, "a negative number has no fractional power")),
            _ => DEGREE.check_estimate(k.to_f64().abs()).map(|()| value.pow(k)),
        }
    }

    fn call(&mut self, call: Call, arguments: &[Node], node: &Node) -> Result<Expression> {
        let (first, rest) = (&arguments[0], &arguments[1..]);
        match call {
            Call::Abs => self.polynomial(first).map(Expression::norm),
            Call::BigO => Err(self.error(node, "O(p^n) is p-adic, so it must be inside bars")),
            Call::Mod => Err(self.error(node, "Mod(a, h) is p-adic, so it must be inside bars")),
            Call::Max => rest.iter().try_fold(self.expression(first)?, |a, b| Ok(a.max(self.expression(b)?))),
            Call::Min => rest.iter().try_fold(self.expression(first)?, |a, b| Ok(a.min(self.expression(b)?))),
            Call::Exp => self.expression(first).map(Expression::exp),
            Call::Log => match self.expression(first)? {
                value if value.as_constant().is_some_and(|x| *x <= Rational::ZERO) => {
                    Err(self.error(first, "only a positive number has a logarithm"))
                }
                value => Ok(value.log()),
            },
            Call::Sigmoid => self.expression(first).map(Expression::sigmoid),
            Call::Softplus => self.expression(first).map(Expression::softplus),
        }
    }
}
