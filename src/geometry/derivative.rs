//! One-sided derivatives of objectives.

use std::sync::Arc;

use super::{Direction, Heading, Metric};
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Ring};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::objective::{
    Expression, Fold, Formula, Function, Interval, Jet, Kinks, Real, Value, absolute, defined,
};
use crate::polynomial::Polynomial;

impl Expression {
    /// The one-sided derivative in a direction, at unit speed in a metric.
    ///
    /// In the absolute metric it is exact wherever the value is. The valuative one brings in a factor of log p.
    ///
    /// ```
    /// use polydisc::{Expression, Metric, Polydisc, Qp};
    ///
    /// let q3 = Qp::new(3)?;
    /// let towards_zero = Polydisc::unit(&q3, 1).direction_to(&Polydisc::point(&q3, [0]))?;
    /// let objective: Expression = "|T|^3 - 1/2*|T|".parse()?;
    /// assert_eq!(objective.derivative(&towards_zero, Metric::Absolute)?.to_string(), "-5/2");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the dimensions differ, a coefficient is inexact, the derivative is undefined, or a point is to be left in
    /// the valuative metric, in which it is infinitely far from everything.
    pub fn derivative<K: LocalField>(&self, direction: &Direction<K>, metric: Metric) -> Result<Value> {
        let slope =
            precompiled!(Expression::slope_towards, fn(&Expression, &Direction<K>, Metric) -> Result<Value>);
        slope(self, direction, metric)
    }

    fn slope_towards<K: LocalField>(&self, direction: &Direction<K>, metric: Metric) -> Result<Value> {
        self.value(&direction.base)?;
        Expanded::new(self, direction.base.field(), &direction.centre())?.derivative(
            &direction.base.digits(),
            &direction.headings,
            metric,
        )
    }
}

/// An expression with each polynomial expanded around one point, so that its norms are known for any radii there.
pub struct Expanded<'a, K: LocalField> {
    field: &'a K,
    formula: Arc<Formula<usize>>,
    centre: Vec<K::Element>,
    pub polynomials: Vec<Sparse<K::Element>>,
    /// The valuation of each Taylor coefficient.
    valuations: Vec<Vec<Valuation>>,
}

impl<'a, K: LocalField> Expanded<'a, K> {
    pub fn new(expression: &Expression, field: &'a K, centre: &[K::Element]) -> Result<Self> {
        let (names, mut sources) = (expression.names(), Vec::<&Arc<Polynomial>>::new());
        let formula = Arc::new(expression.formula.map(&mut |f| {
            sources.push(f);
            sources.len() - 1
        }));
        let stated = |f: &&Arc<Polynomial>| {
            if !f.is_exact() {
                return Err(Error::Imprecise(format!("a derivative of |{f}|")));
            }
            f.widened(&names).in_field(field)
        };
        let polynomials = sources.iter().map(stated).collect::<Result<_>>()?;
        let origin = vec![field.exact().zero(); centre.len()];
        Ok(Self { field, formula, centre: origin, polynomials, valuations: Vec::new() }.around(centre))
    }

    /// The expansion around another point. Only the coordinates that differ cost anything.
    pub fn around(&self, centre: &[K::Element]) -> Self {
        let (field, exact) = (self.field, self.field.exact());
        let shift = |f: Sparse<_>, i: usize| {
            if centre[i] == self.centre[i] {
                return f;
            }
            let step = Sparse::constant(exact, exact.sub(&centre[i], &self.centre[i]));
            f.substitute(exact, i, &Sparse::variable(exact, i).add(exact, &step))
        };
        let polynomials: Vec<_> =
            self.polynomials.iter().map(|f| f.variables().into_iter().fold(f.clone(), shift)).collect();
        let valuations = polynomials
            .iter()
            .map(|f| f.terms().iter().map(|term| field.valuation(&term.1)).collect())
            .collect();
        Self { field, formula: self.formula.clone(), centre: centre.to_vec(), polynomials, valuations }
    }

    /// Each Taylor term of a polynomial, with its valuation at these digits.
    pub fn terms(
        &self,
        polynomial: usize,
        digits: &[Valuation],
    ) -> Vec<(&(Monomial, K::Element), Valuation)> {
        let weigh = |monomial: &Monomial, own: &Valuation| {
            monomial.factors().fold(own.clone(), |sum, (i, k)| &sum + &(&digits[i] * k))
        };
        self.polynomials[polynomial]
            .terms()
            .iter()
            .zip(&self.valuations[polynomial])
            .map(|(term, own)| (term, weigh(&term.0, own)))
            .collect()
    }

    pub fn derivative(&self, digits: &[Valuation], headings: &[Heading<K>], metric: Metric) -> Result<Value> {
        let p = self.field.prime();
        let speed = Rational::ONE
            / headings.iter().filter(|heading| **heading != Heading::Stay).count().max(1) as i64;
        let leaves_point = |i: usize| digits[i].is_infinite() && headings[i] == Heading::Up;
        if metric == Metric::Valuative && (0..digits.len()).any(leaves_point) {
            return Err(Error::Undefined("a valuative derivative away from a point".into()));
        }
        // The derivative of the logarithm of each radius.
        let rate = |(heading, digits): (&Heading<K>, &Valuation)| {
            let scale = match metric {
                _ if *heading == Heading::Stay || digits.is_infinite() => return Value::from(0),
                Metric::Absolute => absolute::<Value>(p, digits).pow(&(-1).into()),
                Metric::Valuative => Value::from(p.rational_power(1)).apply(Function::Log),
            };
            scale.times(&if *heading == Heading::Up { speed.clone() } else { -&speed }.into())
        };
        let rates: Vec<_> = headings.iter().zip(digits).map(rate).collect();
        // A norm that is zero grows by its terms that are linear in the radii that leave zero.
        let opened: Vec<_> =
            (0..digits.len()).map(|i| if leaves_point(i) { 0.into() } else { digits[i].clone() }).collect();
        let jet = |&polynomial: &usize| {
            let terms = self.terms(polynomial, digits);
            let least = terms.iter().map(|term| &term.1).min().unwrap_or(&Valuation::INFINITE);
            let norm: Value = absolute(p, least);
            let slope = if least.is_infinite() {
                let is_linear = |monomial: &Monomial| {
                    monomial
                        .factors()
                        .filter(|factor| leaves_point(factor.0))
                        .map(|factor| factor.1)
                        .sum::<u32>()
                        == 1
                };
                let linear = self
                    .terms(polynomial, &opened)
                    .into_iter()
                    .filter(|term| is_linear(&term.0.0))
                    .map(|term| term.1);
                absolute::<Value>(p, &linear.min().unwrap_or(Valuation::INFINITE))
                    .times(&speed.clone().into())
            } else {
                let growth = |monomial: &Monomial| {
                    monomial
                        .factors()
                        .fold(Value::from(0), |sum, (i, k)| sum.plus(&rates[i].times(&k.into())))
                };
                let growths = terms.iter().filter(|term| term.1 == *least).map(|term| growth(&term.0.0));
                growths.reduce(|a, b| a.fold(Fold::Max, &b)).map_or(0.into(), |growth| growth.times(&norm))
            };
            Jet { value: Interval::point(norm), slope: Interval::point(slope) }
        };
        defined(self.formula.jet(&jet, Kinks::Forwards).slope.least)
    }
}
