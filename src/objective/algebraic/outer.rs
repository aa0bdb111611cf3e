//! The real side of an expression: from the orders of its norms to its value and its lower bound.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::conditions::Condition;
use super::monotone::trends;
use crate::arith::{Prime, Rational};
use crate::field::Valuation;
use crate::objective::constraint::Relation;
use crate::objective::formula::{Fold, Formula, Function};
use crate::objective::real::{Interval, Jet, Kinks, Trend};
use crate::objective::{Constraint, Estimate, Real, Value};
use crate::polynomial::Polynomial;

/// The order of a norm that is zero.
pub const VANISHED: i64 = i64::MAX;

/// Each shape has a table of its estimates at these orders.
const TABULATED: std::ops::Range<i64> = -16..112;

/// The number `p^-valuation`.
pub fn absolute<R: Real>(p: &Prime, valuation: &Valuation) -> R {
    valuation
        .to_rational()
        .map_or_else(R::zero, |v| R::rational(&Rational::integer(p.get().clone().into())).pow(&-v))
}

/// A hash that is far from linear, so that sums of them do not collide.
#[inline]
pub fn mix(x: &impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(x);
    let wide =
        u128::from(hash ^ 0x9e37_79b9_7f4a_7c15) * u128::from(hash.rotate_left(29) ^ 0xd1b5_4a32_d192_ed03);
    wide as u64 ^ (wide >> 64) as u64
}

/// What is known of one norm on a region: it is `|π|^order` on the whole cell, and may get smaller inside it
/// unless it is settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Status {
    pub order: i64,
    pub settled: bool,
}

impl Status {
    /// The least and the greatest order on the region.
    pub fn orders(&self) -> (i64, i64) {
        (self.order, if self.settled { self.order } else { VANISHED })
    }

    fn range<R: Real>(self, norm: R) -> Interval<R> {
        if self.settled { Interval::point(norm) } else { Interval::up_to(norm) }
    }
}

/// A value with a lower bound, or a share of both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub value: Estimate,
    pub bound: Estimate,
    /// The sum of a hash of each term's share of the value. Scores that are alike in this are the same sum.
    pub signature: u64,
}

impl std::ops::AddAssign for Score {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        let signature = self.signature.wrapping_add(other.signature);
        *self = Self { value: self.value + other.value, bound: self.bound + other.bound, signature };
    }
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

type Part<'a> = &'a Formula<Arc<Polynomial>>;

impl Outer {
    /// Also returns the polynomial of each term.
    pub fn new<'a>(
        formula: Part<'a>,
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

    /// Whether a condition holds everywhere or nowhere, if the least and the greatest order of each term decide that.
    pub fn verdict(&self, condition: &Condition, orders: &dyn Fn(usize) -> (i64, i64)) -> Option<bool> {
        let estimate = |order| self.tabulated(&self.identity, order).value;
        let range =
            |&term: &usize| Interval { least: estimate(orders(term).1), most: estimate(orders(term).0) };
        let excess = condition.excess.range(&range);
        if excess.least.sign().is_some() && excess.most.sign().is_some() {
            return condition.relation.on(&excess);
        }
        condition.relation.on(&condition.excess.range(&|&term| self.between(orders(term))))
    }

    /// The same for all the conditions together.
    pub fn feasibility(&self, orders: &dyn Fn(usize) -> (i64, i64)) -> Option<bool> {
        let mut all = Some(true);
        for condition in &self.conditions {
            match self.verdict(condition, orders) {
                Some(false) => return Some(false),
                own => all = all.and(own),
            }
        }
        all
    }

    fn between(&self, orders: (i64, i64)) -> Interval<Value> {
        match self.norm::<Value>(orders.0) {
            most if orders.0 == orders.1 => Interval::point(most),
            most => Interval { least: self.norm(orders.1), most },
        }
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

    #[inline(always)]
    fn tabulated(&self, shape: &Shape, order: i64) -> Score {
        let place = order.wrapping_sub(TABULATED.start) as usize;
        let fresh;
        *match shape.table.get().and_then(|table| table.get(place)?.get()) {
            Some(score) => score,
            None => {
                fresh = self.tabulate(shape, order, place);
                &fresh
            }
        }
    }

    #[cold]
    fn tabulate(&self, shape: &Shape, order: i64, place: usize) -> Score {
        if let Some(&score) = shape.beyond.read().unwrap_or_else(PoisonError::into_inner).get(&order) {
            return score;
        }
        let norm: Estimate = self.norm(order);
        let score = Score {
            value: shape.formula.value(&|()| norm),
            bound: shape.formula.range(&|()| Interval::up_to(norm)).least,
            signature: mix(&order),
        };
        let table = shape.table.get_or_init(|| TABULATED.map(|_| OnceLock::new()).collect());
        match table.get(place) {
            Some(entry) => *entry.get_or_init(|| score),
            None => {
                *shape.beyond.write().unwrap_or_else(PoisonError::into_inner).entry(order).or_insert(score)
            }
        }
    }

    /// A summand's share of the value and of the bound.
    #[inline(always)]
    pub fn share(&self, term: usize, status: Status) -> Score {
        let summand = &self.summands[term];
        let Score { mut value, mut bound, signature } =
            self.tabulated(&self.shapes[summand.shape], status.order);
        if let Some(factor) = summand.factor {
            (value, bound) = (factor * value, factor * bound);
        }
        Score {
            value,
            bound: if status.settled { value } else { bound },
            signature: signature.wrapping_mul(summand.signature),
        }
    }

    /// Ranks the open terms by how much each keeps the value and the bound apart.
    pub fn gap(&self, term: usize, order: i64) -> i64 {
        let share = if self.is_summand(term) {
            self.share(term, Status { order, settled: false })
        } else {
            self.tabulated(&self.identity, order)
        };
        if self.at_points && self.is_summand(term) && self.is_falling(term) {
            return (self.share(term, Status { order: VANISHED, settled: true }).value - share.value).rank();
        }
        (share.value - share.bound).rank()
    }

    /// The value of the part that has no norms, unless it is in the compound part.
    pub fn constant(&self) -> Score {
        if self.has_compound() { Score::default() } else { self.compound_share(&[]) }
    }

    #[inline]
    pub fn has_compound(&self) -> bool {
        self.trends.len() > self.summands.len()
    }

    /// The compound part's share, given the status of each of its terms.
    pub fn compound_share(&self, statuses: &[Status]) -> Score {
        let norm = |&i: &usize| self.tabulated(&self.identity, statuses[i].order).value;
        let mut score = Score {
            value: self.compound.value(&norm),
            bound: self.compound.range(&|i| statuses[*i].range(norm(i))).least,
            signature: mix(&statuses),
        };
        if !self.conditions.is_empty() {
            let status = |term: usize| statuses[term - self.summands.len()];
            if self.feasibility(&|term| (status(term).order, status(term).order)) != Some(true) {
                score.value = Estimate::infinite(1.0);
                if self.feasibility(&|term| status(term).orders()) == Some(false) {
                    score.bound = score.value;
                }
            }
        }
        score
    }

    /// The exact value, given the status of each term.
    pub fn value(&self, statuses: &[Status]) -> Value {
        if self.feasibility(&|term| (statuses[term].order, statuses[term].order)) != Some(true) {
            return Value::infinite(1.0);
        }
        let (summands, others) = statuses.split_at(self.summands.len());
        let rest = self.compound.value(&|&i| self.norm(others[i].order));
        self.total(summands.iter().map(|status| status.order), rest, |shape, order| {
            shape.value(&|()| self.norm(order))
        })
    }

    /// The exact lower bound, given the status of each term.
    pub fn bound(&self, statuses: &[Status]) -> Value {
        self.bound_between(&statuses.iter().map(Status::orders).collect::<Vec<_>>())
    }

    /// The exact lower bound, given the least and the greatest order of each term.
    pub fn bound_between(&self, orders: &[(i64, i64)]) -> Value {
        if self.feasibility(&|term| orders[term]) == Some(false) {
            return Value::infinite(1.0);
        }
        let range = |orders| self.between(orders);
        let (summands, others) = orders.split_at(self.summands.len());
        let rest = self.compound.range(&|&i| range(others[i])).least;
        self.total(summands.iter().copied(), rest, |shape, orders| shape.range(&|()| range(orders)).least)
            .rounded_down()
    }

    /// `-ln|π|`: the length of an edge, in natural logarithms.
    pub fn edge(&self) -> Estimate {
        -self.tabulated(&self.identity, 1).value.apply(Function::Log)
    }

    /// The range of the value, given that of each term's norm.
    pub fn range<R: Real>(&self, norm: &impl Fn(usize) -> Interval<R>) -> Interval<R> {
        let rest = self.compound.range(&|i| norm(self.summands.len() + i));
        self.sum(rest, |term, shape| Some(shape.range(&|()| norm(term))))
    }

    /// The range of the slope, given the ranges of each term's norm and of its slope, and which of them move at all.
    pub fn slope(
        &self,
        norm: &impl Fn(usize) -> Jet<Estimate>,
        moves: impl Fn(usize) -> bool,
    ) -> Interval<Estimate> {
        let rest = self.compound.jet(&|i| norm(self.summands.len() + i), Kinks::Both).slope;
        self.sum(rest, |term, shape| moves(term).then(|| shape.jet(&|()| norm(term), Kinks::Both).slope))
    }

    /// `rest + Σ weight·of(term, shape)` over the summands for which that is something.
    fn sum<R: Real>(
        &self,
        rest: Interval<R>,
        of: impl Fn(usize, &Formula<()>) -> Option<Interval<R>>,
    ) -> Interval<R> {
        self.summands.iter().enumerate().fold(rest, |sum, (term, summand)| {
            let Some(mut share) = of(term, &self.shapes[summand.shape].formula) else { return sum };
            if summand.factor.is_some() {
                let weight = R::rational(&summand.weight);
                share = Interval { least: share.least.times(&weight), most: share.most.times(&weight) };
            }
            sum.fold(Fold::Sum, &share)
        })
    }

    /// How far the value can move, given for each term its order on the start and the order that it must reach
    /// before it can change.
    pub fn movement<R: Real>(&self, orders: &[(i64, i64)]) -> R {
        let range = |orders: (i64, i64)| Interval::up_to(self.norm::<R>(orders.0));
        let (summands, others) = orders.split_at(self.summands.len());
        let rest = self.compound.movement(&|&i| range(others[i]), &|&i| self.norm(others[i].1));
        let moved =
            |shape: &Formula<()>, orders| shape.movement(&|()| range(orders), &|()| self.norm(orders.1));
        self.total(summands.iter().copied(), rest, moved)
    }

    /// `rest + Σ weight·of(shape, key)` over the summands. Those alike in shape and key are worked out once.
    fn total<K: Ord + Copy, R: Real>(
        &self,
        keys: impl Iterator<Item = K>,
        rest: R,
        of: impl Fn(&Formula<()>, K) -> R,
    ) -> R {
        let mut keyed: Vec<_> =
            self.summands.iter().zip(keys).map(|(s, key)| ((s.shape, key), &s.weight)).collect();
        keyed.sort_unstable_by_key(|entry| entry.0);
        keyed.chunk_by(|a, b| a.0 == b.0).fold(rest, |sum, alike| {
            let weight =
                alike.chunk_by(|a, b| a.1 == b.1).fold(Rational::ZERO, |weight, equal| match equal {
                    [only] => weight + only.1,
                    _ => weight + equal[0].1 * &Rational::from(equal.len() as u64),
                });
            let (shape, key) = alike[0].0;
            sum.plus(&of(&self.shapes[shape].formula, key).times(&R::rational(&weight)))
        })
    }
}

/// Lists a formula as a sum of parts with nonzero weights.
pub fn distribute<'a>(formula: Part<'a>, weight: Rational, parts: &mut Vec<(Rational, Part<'a>)>) {
    match formula {
        _ if weight.is_zero() => {}
        Formula::Fold(Fold::Sum, terms) => {
            terms.iter().for_each(|term| distribute(term, weight.clone(), parts))
        }
        Formula::Fold(Fold::Product, factors) => match &factors[..] {
            [Formula::Constant(c), rest] => distribute(rest, weight * c, parts),
            _ => parts.push((weight, formula)),
        },
        _ => parts.push((weight, formula)),
    }
}

pub fn weighted<N>(weight: Rational, formula: Formula<N>) -> Formula<N> {
    if weight == Rational::ONE { formula } else { Formula::Constant(weight).fold(Fold::Product, formula) }
}
