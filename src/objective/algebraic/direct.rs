//! An expression's value and range on one polydisc, from scratch.

use std::sync::Arc;

use rayon::prelude::*;

use super::monotone::is_monotone;
use super::outer::absolute;
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::LocalField;
use crate::norm::{Norms, Valuations};
use crate::objective::formula::Formula;
use crate::objective::real::Interval;
use crate::objective::{Estimate, Expression, Value};
use crate::polynomial::Polynomial;
use crate::space::Polydisc;

impl Expression {
    /// The value on a polydisc, whose coordinates are in the order of [`variables`](Self::variables).
    ///
    /// ```
    /// use polydisc::{Expression, Polydisc, Qp};
    ///
    /// let loss: Expression = "|T^2 - 1| - 1/3*|T|".parse()?;
    /// let disc = Polydisc::new(&Qp::new(2)?, [1], [3])?;
    /// assert_eq!(loss.value(&disc)?.to_string(), "-13/48");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the dimensions differ, the known digits do not fix a norm, or the value is undefined.
    pub fn value<K: LocalField>(&self, polydisc: &Polydisc<K>) -> Result<Value> {
        defined(self.with_norms_on(polydisc)?.value(&Value::clone))
    }

    /// A lower and an upper bound on the value over all the polydiscs inside this one, by interval arithmetic
    /// with each norm between zero and its value here.
    ///
    /// # Errors
    /// If the dimensions differ, or the known digits do not fix a norm.
    pub fn bounds<K: LocalField>(&self, polydisc: &Polydisc<K>) -> Result<(Value, Value)> {
        let range = self.with_norms_on(polydisc)?.range(&|norm: &Value| Interval::up_to(norm.clone()));
        Ok((range.least.rounded_down(), range.most.rounded_up()))
    }

    /// Whether it rises with every norm.
    pub(crate) fn is_monotone(&self) -> bool {
        is_monotone(&self.formula)
    }

    /// The value on each of many polydiscs.
    pub(crate) fn values<K: LocalField>(&self, field: &K, polydiscs: &[Polydisc<K>]) -> Result<Vec<Value>> {
        let (numbered, valuations) = self.valuations(field, polydiscs)?;
        let value = |row| defined(numbered.value(&|&i| absolute(field.prime(), &valuations.get(row, i))));
        (0..polydiscs.len()).into_par_iter().map(value).collect::<Vec<_>>().into_iter().collect()
    }

    /// The value on each of many polydiscs, as a float.
    pub(crate) fn floats<K: LocalField>(&self, field: &K, polydiscs: &[Polydisc<K>]) -> Result<Vec<f64>> {
        let (numbered, valuations) = self.valuations(field, polydiscs)?;
        let float =
            |row| numbered.value::<Estimate>(&|&i| absolute(field.prime(), &valuations.get(row, i))).to_f64();
        Ok((0..polydiscs.len()).map(float).collect())
    }

    pub(super) fn valuations<K: LocalField>(
        &self,
        field: &K,
        polydiscs: &[Polydisc<K>],
    ) -> Result<(Formula<usize>, Valuations)> {
        let mut polynomials = Vec::<Polynomial>::new();
        let numbered = self.formula.map(&mut |f: &Arc<Polynomial>| {
            polynomials.push((**f).clone());
            polynomials.len() - 1
        });
        Ok((numbered, Norms::new(field, &polynomials)?.valuations(polydiscs)?))
    }

    fn with_norms_on<K: LocalField>(&self, polydisc: &Polydisc<K>) -> Result<Formula<Value>> {
        fn with_norms<K: LocalField>(
            expression: &Expression,
            polydisc: &Polydisc<K>,
        ) -> Result<Formula<Value>> {
            let (numbered, valuations) =
                expression.valuations(polydisc.field(), std::slice::from_ref(polydisc))?;
            Ok(numbered.map(&mut |&i| absolute(polydisc.field().prime(), &valuations.get(0, i))))
        }
        precompiled!(with_norms, fn(&Expression, &Polydisc<K>) -> Result<Formula<Value>>)(self, polydisc)
    }
}

/// Refuses NaN, and a float so large that nothing is known of it.
pub fn defined(value: Value) -> Result<Value> {
    let why = "the objective (is there a logarithm or root of a negative number, or an overflow?)";
    if value.estimate().is_informative() { Ok(value) } else { Err(Error::Undefined(why.into())) }
}
