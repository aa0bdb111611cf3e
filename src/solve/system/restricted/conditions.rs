//! Constraints as conditions on the orders of some polynomials, and of some quotients of two.

use std::cmp::Ordering;
use std::sync::Arc;

use super::orders::Orders;
use super::product::Comparison;
use crate::arith::{Prime, Rational};
use crate::objective::{Constraint, Fold, Formula, Interval, Real, Relation, Value, absolute};
use crate::polynomial::Polynomial;

/// A range that reaches zero loses it after this many cuts, and one with an open end is cut no more than that often.
const CUTS_BEFORE_ZERO: u32 = 3;
const MOST_CUTS: u32 = 9;

/// The size of a polynomial, or of its quotient by that of another norm.
pub struct Norm {
    pub numerator: Polynomial,
    pub denominator: Option<usize>,
}

/// The points at which each norm has its order in a range.
#[derive(Clone)]
pub struct Stratum {
    /// A quotient has any order unless its denominator is known not to be zero.
    pub orders: Vec<Orders>,
    cuts: Vec<u32>,
}

impl Stratum {
    pub fn new(orders: Vec<Orders>) -> Self {
        Self { cuts: vec![0; orders.len()], orders }
    }
}

struct Condition {
    excess: Formula<usize>,
    relation: Relation,
    /// A denominator, and an excess in one quotient that serves where that is not zero.
    divided: Option<(usize, Formula<usize>)>,
}

impl Condition {
    fn divided(&self, orders: &[Orders]) -> Option<&Formula<usize>> {
        self.divided.as_ref().filter(|divided| orders[divided.0].is_nonzero()).map(|divided| &divided.1)
    }

    /// The norms of which more has to be known.
    fn open_norms(&self, orders: &[Orders]) -> Vec<usize> {
        let mut norms = Vec::new();
        self.divided(orders).unwrap_or(&self.excess).for_each_norm(&mut |&j| norms.push(j));
        norms.retain(|&j| !orders[j].is_single());
        norms
    }
}

pub struct Conditions {
    pub norms: Vec<Norm>,
    /// No number in the constraints has an order beyond this.
    pub reach: i64,
    all: Vec<Condition>,
    p: Prime,
    ramification: u32,
}

impl Conditions {
    pub fn new(constraints: &[Constraint], p: &Prime, ramification: u32) -> Self {
        let mut conditions =
            Self { norms: Vec::new(), reach: 0, all: Vec::new(), p: p.clone(), ramification };
        for Constraint { excess, relation } in &Constraint::with_denominators(constraints) {
            conditions.add(&excess.formula, *relation);
        }
        let bits = conditions.all.iter().map(|condition| condition.excess.bits()).max().unwrap_or(0);
        conditions.reach = (16 + (bits as f64 / p.log2()) as i64) * i64::from(ramification);
        conditions
    }

    fn add(&mut self, excess: &Formula<Arc<Polynomial>>, relation: Relation) {
        if let (Relation::Below | Relation::AtMost, Formula::Fold(Fold::Sum, parts)) = (relation, excess)
            && let [Formula::Fold(Fold::Max, each), bound] = &parts[..]
        {
            let below = |part: &Formula<_>| part.clone().fold(Fold::Sum, bound.clone());
            return each.iter().for_each(|part| self.add(&below(part), relation));
        }
        let Some(Comparison { weight, power, above, below }) = Comparison::of(excess, self.ramification)
        else {
            let excess = excess.map(&mut |g| self.norm(g, None));
            return self.all.push(Condition { excess, relation, divided: None });
        };
        let term = |weight: Rational, norm: Option<usize>| {
            let power = norm.map(|j| Formula::Power(Box::new(Formula::Input(j)), power.into()));
            Formula::Fold(Fold::Product, [Formula::Constant(weight)].into_iter().chain(power).collect())
        };
        let difference = |a, b| Formula::Fold(Fold::Sum, vec![term(weight.clone(), a), term((-1).into(), b)]);
        let [a, b] = [&above, &below].map(|g| g.as_ref().map(|g| self.norm(g, None)));
        let divided = above.zip(b).map(|(g, b)| (b, difference(Some(self.norm(&g, Some(b))), None)));
        self.all.push(Condition { excess: difference(a, b), relation, divided });
    }

    /// The number of a norm, which is added if it is new.
    fn norm(&mut self, g: &Polynomial, denominator: Option<usize>) -> usize {
        let known =
            self.norms.iter().position(|norm| norm.denominator == denominator && norm.numerator == *g);
        known.unwrap_or_else(|| {
            self.norms.push(Norm { numerator: g.clone(), denominator });
            self.norms.len() - 1
        })
    }

    /// Whether all hold wherever the norms have such orders, or one fails, if that is certain.
    pub fn hold(&self, orders: &[Orders]) -> Option<bool> {
        if orders.iter().any(|range| range.is_empty()) {
            return Some(false);
        }
        Relation::all(self.all.iter().map(|condition| self.holds(condition, orders)))
    }

    fn holds(&self, condition: &Condition, orders: &[Orders]) -> Option<bool> {
        [&condition.excess].into_iter().chain(condition.divided(orders)).find_map(|excess| {
            let by_sign = || Some(Interval::point(Value::from(self.sign(excess, orders)? as i64)));
            condition.relation.on(&self.range(excess, orders)).or_else(|| condition.relation.on(&by_sign()?))
        })
    }

    fn range(&self, formula: &Formula<usize>, orders: &[Orders]) -> Interval<Value> {
        // The power of a norm is often rational where the norm is not.
        let power = |range: Orders, k: &Rational| {
            let at = |order: i64| absolute(&self.p, &(k * order / i64::from(self.ramification)).into());
            let largest = || if range.is_zero() { Value::zero() } else { Value::infinite(1.0) };
            Interval {
                least: range.most().map_or_else(Value::zero, at),
                most: range.least().map_or_else(largest, at),
            }
        };
        match (formula, formula.operands()) {
            (Formula::Power(_, k), [Formula::Input(j)]) if *k > Rational::ZERO => power(orders[*j], k),
            _ => formula.combine(|&j| power(orders[j], &Rational::ONE), |part| self.range(part, orders)),
        }
    }

    /// A closed interval cannot say that a norm is positive, yet may be as small as one likes.
    fn sign(&self, formula: &Formula<usize>, orders: &[Orders]) -> Option<Ordering> {
        let mut signs = formula.operands().iter().map(|part| self.sign(part, orders));
        let sign = match formula {
            Formula::Input(j) => orders[*j].is_nonzero().then_some(Ordering::Greater),
            Formula::Fold(Fold::Product, _) => {
                signs.try_fold(1, |product, sign| Some(product * sign? as i8)).map(|product| product.cmp(&0))
            }
            Formula::Fold(Fold::Sum, _) => signs.try_fold(Ordering::Equal, |sum, sign| {
                sign.filter(|&sign| sum.then(sign) == sign.then(sum)).map(|sign| sum.then(sign))
            }),
            Formula::Fold(Fold::Max, _) => signs.flatten().find(|sign| sign.is_gt()),
            Formula::Fold(Fold::Min, _) | Formula::Power(..) => {
                signs.all(|sign| sign == Some(Ordering::Greater)).then_some(Ordering::Greater)
            }
            _ => None,
        };
        sign.or_else(|| self.range(formula, orders).sign())
    }

    /// Takes from the ends of each range the orders at which some condition fails.
    pub fn narrow(&self, Stratum { orders, .. }: &mut Stratum) {
        for condition in self.all.iter().cycle().take(2 * self.all.len()) {
            for j in condition.open_norms(orders) {
                if self.holds(condition, orders).is_some() {
                    break;
                }
                let mut trial = orders.clone();
                orders[j] = self.narrowed(orders[j], &mut |part| {
                    trial[j] = part;
                    self.holds(condition, &trial) == Some(false)
                });
            }
        }
    }

    fn narrowed(&self, mut range: Orders, fails: &mut dyn FnMut(Orders) -> bool) -> Orders {
        if range.may_vanish() && fails(range.meet(Orders::NONZERO)) {
            return Orders::ZERO;
        }
        if range.may_vanish() && fails(Orders::ZERO) {
            range = range.meet(Orders::NONZERO);
        }
        let ends = |range: Orders| (range.least().unwrap_or(-self.reach), range.most().unwrap_or(self.reach));
        let (low, high) = ends(range);
        if let Some(k) = last_with(low, high - 1, &mut |k| fails(range.up_to(k))) {
            range = range.from(k + 1);
        }
        let (low, high) = ends(range);
        last_with(-high, -low - 1, &mut |k| fails(range.from(-k))).map_or(range, |k| range.up_to(-k - 1))
    }

    /// Two halves of a stratum on which the conditions are not decided, unless it has been cut too often.
    pub fn split(&self, stratum: &Stratum) -> Option<[Stratum; 2]> {
        let Stratum { orders, cuts } = stratum;
        let half = |j: usize, range: Orders| {
            let mut half = stratum.clone();
            (half.orders[j], half.cuts[j]) = (orders[j].meet(range), cuts[j] + 1);
            half
        };
        let at_zero = |j| Some([half(j, Orders::NONZERO), half(j, Orders::ZERO)]);
        let open = self.all.iter().filter(|condition| self.holds(condition, orders).is_none());
        let mut denominators = open.clone().filter_map(|condition| Some(condition.divided.as_ref()?.0));
        if let Some(j) = denominators.find(|&j| orders[j].may_vanish()) {
            return at_zero(j);
        }
        let (condition, j) = open
            .flat_map(|condition| condition.open_norms(orders).into_iter().map(move |j| (condition, j)))
            .filter(|&(_, j)| cuts[j] < MOST_CUTS || orders[j].least().and(orders[j].most()).is_some())
            .min_by_key(|&(_, j)| cuts[j])?;
        let zero_decides = || self.holds(condition, &half(j, Orders::NONZERO).orders).is_some();
        if orders[j].may_vanish() && (cuts[j] >= CUTS_BEFORE_ZERO || zero_decides()) {
            return at_zero(j);
        }
        let cut = |k: i64| [half(j, Orders::ANY.up_to(k)), half(j, Orders::ANY.from(k + 1))];
        let smaller_first = |[larger, smaller]: [Stratum; 2]| [smaller, larger];
        Some(match (orders[j].least(), orders[j].most()) {
            (Some(least), Some(most)) => cut((least + most).div_euclid(2)),
            (Some(least), None) => cut(least + (1 << cuts[j]) - 1),
            (None, Some(most)) => smaller_first(cut(most - (1 << cuts[j]))),
            (None, None) => smaller_first(cut(-1)),
        })
    }
}

/// The last number from `low` to `high` that passes a test which those before it pass too.
fn last_with(mut low: i64, mut high: i64, passes: &mut dyn FnMut(i64) -> bool) -> Option<i64> {
    (low <= high && passes(low)).then_some(())?;
    while low < high {
        let middle = (low + high + 1).div_euclid(2);
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    Some(low)
}
