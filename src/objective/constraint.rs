//! Constraints, and an expression that is subject to some.

use std::cmp::Ordering;

use super::{Expression, Formula, Interval, Real, Value};
use crate::error::Result;
use crate::field::LocalField;
use crate::polynomial::{Names, Polynomial};
use crate::space::Polydisc;

/// A polynomial equation, or a comparison of two [`Expression`]s on the same polydisc.
///
/// ```
/// use polydisc::{Constraint, Polynomial, Rational};
///
/// let x = Polynomial::variable("x");
/// let away = Constraint::at_most(Rational::ONE / 3, (&x - 1).abs());
/// let circle: Constraint = "x^2 + y^2 = 1".parse()?;
/// assert!(circle.is_equation() && !away.is_equation());
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constraint {
    /// What the relation holds against zero.
    pub(crate) excess: Expression,
    pub(crate) relation: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Below,
    AtMost,
    Equal,
    /// That of a denominator.
    Nonzero,
    /// That of the norm of an equation.
    Vanishes,
}

impl Relation {
    /// Whether it holds for all of a range or for none of it, if that is certain.
    pub fn on<R: Real>(self, excess: &Interval<R>) -> Option<bool> {
        let (least, most) = (excess.least.sign(), excess.most.sign());
        let (is_negative, is_positive) = (most == Some(Ordering::Less), least == Some(Ordering::Greater));
        let (at_most, at_least) = (most.is_some_and(Ordering::is_le), least.is_some_and(Ordering::is_ge));
        let (holds, fails) = match self {
            Self::Below => (is_negative, at_least),
            Self::AtMost | Self::Vanishes => (at_most, is_positive),
            Self::Equal => (at_most && at_least, is_negative || is_positive),
            Self::Nonzero => (is_negative || is_positive, at_most && at_least),
        };
        (holds || fails).then_some(holds)
    }

    /// Whether several all hold or one fails, if that is certain. It reads nothing after one that fails.
    pub fn all(mut verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
        let mut is_certain = true;
        let fails = verdicts.any(|verdict| {
            is_certain &= verdict.is_some();
            verdict == Some(false)
        });
        (fails || is_certain).then_some(!fails)
    }
}

impl Constraint {
    /// `f = 0`. A search under an equation is a search of [`points`](crate::Polydiscs::points).
    pub fn equation(f: Polynomial) -> Self {
        Self { excess: Expression::norm(f), relation: Relation::Vanishes }
    }

    /// `left <= right`.
    pub fn at_most(left: impl Into<Expression>, right: impl Into<Expression>) -> Self {
        Self { excess: left.into() - right.into(), relation: Relation::AtMost }
    }

    /// `left < right`.
    pub fn below(left: impl Into<Expression>, right: impl Into<Expression>) -> Self {
        Self { relation: Relation::Below, ..Self::at_most(left, right) }
    }

    /// `left = right`, between real values.
    pub fn equal(left: impl Into<Expression>, right: impl Into<Expression>) -> Self {
        Self { relation: Relation::Equal, ..Self::at_most(left, right) }
    }

    /// Whether it is a polynomial [`equation`](Self::equation).
    pub fn is_equation(&self) -> bool {
        self.relation == Relation::Vanishes
    }

    pub(crate) fn nonzero(excess: Expression) -> Self {
        Self { excess, relation: Relation::Nonzero }
    }

    /// The polynomial in each of its norms.
    pub(crate) fn polynomials(&self) -> Vec<&Polynomial> {
        let mut all = Vec::new();
        self.excess.formula.for_each_norm(&mut |f| all.push(&**f));
        all
    }

    /// Constraints, after those that none of their denominators is zero.
    pub(crate) fn with_denominators(constraints: &[Self]) -> Vec<Self> {
        let mut all = Vec::new();
        constraints.iter().for_each(|constraint| denominators(&constraint.excess.formula, &mut all));
        [&all, constraints].concat()
    }
}

/// An [`Expression`] to be minimised where some [`Constraint`]s hold.
///
/// A polydisc that breaks one has an infinite value, so read the result through
/// [`Outcome::feasible_best`](crate::Outcome::feasible_best).
///
/// ```
/// use polydisc::{BranchAndBound, Expression, Optimiser, Polydiscs, Qp, StopReason};
///
/// let space = Polydiscs::unit(&Qp::new(3)?, 2);
/// let problem = "|x - y|".parse::<Expression>()?.subject_to(["x^2 + y^2 = 3".parse()?]);
/// let outcome = BranchAndBound::new().minimise(&space, &problem)?;
/// assert_eq!((outcome.stop, outcome.feasible_best()), (StopReason::Infeasible, None));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constrained {
    pub(super) objective: Expression,
    pub(super) constraints: Vec<Constraint>,
}

impl Expression {
    /// The problem of minimising this where all the constraints hold.
    pub fn subject_to(&self, constraints: impl IntoIterator<Item = Constraint>) -> Constrained {
        Constrained { objective: self.clone(), constraints: constraints.into_iter().collect() }
    }
}

impl Constrained {
    /// The variables of the objective and the constraints, as for [`Expression::coordinates`].
    pub fn coordinates(&self, field: &impl LocalField) -> Vec<String> {
        self.names().coordinates(field).to_vec()
    }

    /// Whether some constraint is a polynomial equation.
    pub fn has_equation(&self) -> bool {
        self.constraints.iter().any(Constraint::is_equation)
    }

    /// The objective on a polydisc, or `None` unless every constraint holds there and no denominator is zero.
    ///
    /// # Errors
    /// As for [`Expression::value`].
    pub fn value<K: LocalField>(&self, polydisc: &Polydisc<K>) -> Result<Option<Value>> {
        let denominators = self.denominators();
        if self.constraints.is_empty() && denominators.is_empty() {
            return self.objective.value(polydisc).map(Some);
        }
        let names = self.names();
        let value = |part: &Expression| part.with_variables(names.iter())?.value(polydisc);
        for Constraint { excess, relation } in denominators.iter().chain(&self.constraints) {
            if relation.on(&Interval::point(value(excess)?)) != Some(true) {
                return Ok(None);
            }
        }
        value(&self.objective).map(Some)
    }

    /// The objective, and then the excess of each constraint.
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        [&self.objective].into_iter().chain(self.constraints.iter().map(|constraint| &constraint.excess))
    }

    pub(super) fn names(&self) -> Names {
        Names::union(Vec::from_iter(self.expressions().map(Expression::names)).iter())
    }

    /// For each denominator that might be zero, the constraint that it is not. Inner ones come first.
    pub(super) fn denominators(&self) -> Vec<Constraint> {
        let mut all = Vec::new();
        self.expressions().for_each(|part| denominators(&part.formula, &mut all));
        all
    }
}

/// Appends the constraint that each denominator is not zero, if it might be.
fn denominators(formula: &Formula<std::sync::Arc<Polynomial>>, all: &mut Vec<Constraint>) {
    formula.operands().iter().for_each(|operand| denominators(operand, all));
    if let Formula::Power(base, exponent) = formula
        && exponent.is_negative()
        && Relation::Nonzero.on(&base.range(&|_| Interval::up_to(Value::infinite(1.0)))) != Some(true)
    {
        all.push(Constraint::nonzero(Expression::of((**base).clone())));
    }
}
