//! The real side of an expression: from the orders of its norms to its value and its lower bound.

mod bounds;
mod estimates;

use std::sync::{Arc, OnceLock, RwLock};

use rustc_hash::FxHashMap;

use super::conditions::Condition;
use super::monotone::trends;
use super::score::{Score, VANISHED, mix};
use super::sums::{Subformula, distribute, weighted};
use crate::arith::{Prime, Rational};
use crate::field::Valuation;
use crate::objective::constraint::Relation;
use crate::objective::real::{Interval, Trend};
use crate::objective::{Constraint, Estimate, Fold, Formula, Real};
use crate::polynomial::Polynomial;

/// The number `p^-valuation`.
pub fn absolute<R: Real>(p: &Prime, valuation: &Valuation) -> R {
    valuation
        .to_rational()
        .map_or_else(R::zero, |v| R::rational(&Rational::integer(p.get().clone().into())).pow(&-v))
}

/// An expression as `Σ weightᵢ·shapeᵢ(|fᵢ|) + compound(the other norms)`, with its norms numbered as *terms*.
///
/// The sum is the common case and the fast one: a term's share is a table look-up, and once it is settled the
/// term can be dropped. The compound part is evaluated whole each time.
pub struct Outer {
    p: Prime,
    ramification: u32,
    shapes: Vec<Shape>,
    /// The shape of a bare norm.
    identity: Shape,
    /// The terms of the sum, which are numbered first.
    summands: Vec<Summand>,
    /// Its norms are numbered from 0, in the order of the remaining terms.
    compound: Formula<usize>,
    /// Their terms come last, and are carried as the compound part's are.
    conditions: Vec<Condition>,
    trends: Vec<Trend>,
    /// Whether norms are taken at points, where even one that should stay large is in doubt until it is settled.
    pub at_points: bool,
}

struct Summand {
    shape: usize,
    /// Positive: the sign is part of the shape.
    weight: Rational,
    /// `None` for a weight of 1.
    factor: Option<Estimate>,
    /// An odd hash of the shape and the weight.
    signature: u64,
}

struct Shape {
    formula: Formula<()>,
    table: OnceLock<Box<[OnceLock<Score>]>>,
    /// The estimates at the other orders that have come up.
    beyond: RwLock<FxHashMap<i64, Score>>,
}

impl Shape {
    fn new(formula: Formula<()>) -> Self {
        Self { formula, table: OnceLock::new(), beyond: RwLock::default() }
    }
}

impl Outer {
    /// Also returns the polynomial of each term.
    pub fn new<'a>(
        formula: Subformula<'a>,
        constraints: &'a [Constraint],
        p: &Prime,
        ramification: u32,
    ) -> (Self, Vec<&'a Arc<Polynomial>>) {
        let mut parts = Vec::new();
        distribute(formula, Rational::ONE, &mut parts);
        let (mut polynomials, mut others) = (Vec::with_capacity(parts.len()), Vec::new());
        let (mut shapes, mut numbers) = (Vec::new(), FxHashMap::default());
        let (mut summands, mut compound) =
            (Vec::with_capacity(parts.len()), vec![Formula::Constant(Rational::ZERO)]);
        for (weight, part) in parts {
            let unsigned = part.map(&mut |f| polynomials.push(f));
            if polynomials.len() != summands.len() + 1 {
                polynomials.truncate(summands.len());
                let numbered = part.map(&mut |f| {
                    others.push(f);
                    others.len() - 1
                });
                compound.push(weighted(weight, numbered));
                continue;
            }
            let shape =
                *numbers.entry((weight.is_negative(), unsigned)).or_insert_with_key(|(minus, formula)| {
                    shapes.push(Shape::new(weighted((if *minus { -1 } else { 1 }).into(), formula.clone())));
                    shapes.len() - 1
                });
            let weight = weight.abs();
            summands.push(Summand {
                shape,
                signature: mix(&(shape, &weight)) | 1,
                factor: (weight != Rational::ONE).then(|| (&weight).into()),
                weight,
            });
        }
        let compound = Formula::Fold(Fold::Sum, compound);
        let shape_trends: Vec<_> = shapes.iter().map(|shape| trends(&shape.formula)[0]).collect();
        let mut trends =
            summands.iter().map(|summand| shape_trends[summand.shape]).chain(trends(&compound)).collect();
        polynomials.extend(others);
        let condition = |constraint| Condition::new(constraint, &mut polynomials, &mut trends);
        let conditions = constraints.iter().map(condition).collect();
        let identity = Shape::new(Formula::Input(()));
        (
            Self {
                p: p.clone(),
                ramification,
                shapes,
                identity,
                summands,
                compound,
                conditions,
                trends,
                at_points: false,
            },
            polynomials,
        )
    }

    /// Whether the expression rises with every norm, so that its least value is approached at points.
    pub fn is_monotone(&self) -> bool {
        self.trends.iter().all(|&trend| trend == Trend::Rising)
    }

    pub fn is_rising(&self, term: usize) -> bool {
        self.trends[term] == Trend::Rising
    }

    pub fn is_falling(&self, term: usize) -> bool {
        self.trends[term] == Trend::Falling
    }

    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// The number of terms before those of the conditions.
    pub fn objective_terms(&self) -> usize {
        self.conditions.first().map_or(self.trends.len(), |first| first.terms.start)
    }

    fn condition_of(&self, term: usize) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.terms.contains(&term))
    }

    pub fn is_equation(&self, term: usize) -> bool {
        self.condition_of(term).is_some_and(|condition| condition.relation == Relation::Vanishes)
    }

    pub fn is_generic(&self, term: usize) -> bool {
        self.condition_of(term).is_some_and(|condition| condition.is_generic)
    }

    /// Whether the value stays finite when norms reach zero.
    pub fn is_bounded(&self) -> bool {
        let is_finite = |range: Interval<Estimate>| range.least.is_finite() && range.most.is_finite();
        let unit = Interval::up_to(Estimate::from(1.0));
        is_finite(self.compound.range(&|_| unit.clone()))
            && self.shapes.iter().all(|shape| is_finite(shape.formula.range(&|()| unit.clone())))
    }

    #[inline]
    pub fn is_summand(&self, term: usize) -> bool {
        term < self.summands.len()
    }

    /// The shape and the weight of a summand.
    pub fn kind(&self, term: usize) -> Option<(usize, &Rational)> {
        self.summands.get(term).map(|summand| (summand.shape, &summand.weight))
    }

    fn norm<R: Real>(&self, order: i64) -> R {
        absolute(&self.p, &Valuation::of_order((order != VANISHED).then_some(order), self.ramification))
    }
}
