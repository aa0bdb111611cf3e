//! Looking at all the terms together, which a tree that decides them one by one never does.

use std::collections::BTreeSet;

use super::node::{Bounds, ExpressionNode};
use super::problem::RingOf;
use super::score::Status;
use super::state::State;
use crate::algebra::Sparse;
use crate::arith::{Random, Ring, Truncated};
use crate::budget::Budget;
use crate::cell::{Congruences, Sought, count_up_to, of_degree};
use crate::error::Result;
use crate::field::LocalField;
use crate::objective::{Assistance, Fold, Real, Split, Value};

/// A zero that is singular fixes fewer digits of its coordinates than of the terms, so this many more are asked for.
const SPARE_DIGITS: u32 = 8;
/// The most variables in a window, and the steps for its zero.
const WIDEST_WINDOW: usize = 12;
const WINDOW_STEPS: usize = 1 << 16;
/// The most terms whose ideal is looked at, and the most by which multiples exceed their degree.
const MOST_IN_IDEAL: usize = 32;
const EXCESS_DEGREE: u32 = 3;

type Form<K> = Sparse<<<K as LocalField>::Wide as Ring>::Elem>;

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// Seeks a common zero of the undecided terms. Failing that, it finds the places where most of them have one, and
    /// how close to one they can come. Affine terms need none of this.
    pub fn assist(
        &self,
        effort: usize,
        split: &mut Split,
        found: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Assistance<Bounds>> {
        let (problem, field, n) = (&*self.problem, &self.problem.field, self.place.axes.len());
        let open: Vec<_> = self.undecided().map(|(open, _)| (open.term as usize, open.level.order)).collect();
        let terms: Vec<_> = open.iter().map(|&(term, _)| &problem.terms[term]).collect();
        if terms.len() < 2
            || problem.points.is_some() && !problem.outer.conditions().is_empty()
            || terms.iter().all(|term| term.support.len() == 1 + n)
            || !terms.iter().all(|term| term.is_exact())
        {
            return Ok(Assistance::default());
        }
        let room = problem.reach();
        let lost = terms.iter().zip(&open).map(|(term, open)| term.lost(open.1)).max().unwrap_or(0);
        let least = open.iter().map(|open| open.1).min().unwrap_or(0);
        // On a wide start a term has further to fall than the coordinates.
        let digits = room.saturating_add(u32::try_from(-least).unwrap_or(0));
        let (cell, long) = (self.cell(), field.wide(lost + digits + SPARE_DIGITS));
        let forms: Vec<_> = terms.iter().map(|term| term.on(&long, &cell)).collect();
        let cut =
            |ring: &K::Wide| Vec::from_iter(forms.iter().map(|f| f.map(ring, |c| ring.recast(&long, c))));

        // The longer the forms, the slower the tree is, and the more a zero is worth.
        let length = forms.iter().map(|f| f.terms().len()).sum::<usize>() / forms.len();
        let (ring, budget) = (field.wide(digits), split.budget.allowing(effort * (1 + length.isqrt() / 2)));
        let sought = Congruences::new(field, &ring, &cut(&ring), n, &budget)
            .map(|all| all.zero(&mut split.rng, &budget));
        let is_unfinished = !budget.has_time();
        if let Some(Sought::Zero(u)) = sought {
            return self.add_zero(&cell, &u, &terms, [lost, room], 0, found).map(|()| Assistance::default());
        }
        let spare = field.wide(digits + SPARE_DIGITS);
        if let Some(u) = point_from_windows(
            field,
            &spare,
            &cut(&spare),
            n,
            &mut split.rng,
            &split.budget.allowing(16 * effort),
        ) {
            self.add_zero(&cell, &u, &terms, [lost, room], 0, found)?;
        }
        let shifted =
            |(f, open): (Form<K>, &(usize, i64))| f.map(&ring, |c| ring.shift_up(c, (open.1 - least) as u32));
        let forms: Vec<_> = cut(&ring).into_iter().zip(&open).map(shifted).collect();
        let reached = ideal_digits(field, &ring, &forms, n, &split.budget.allowing(effort / 4));
        Ok(Assistance {
            bounded: reached.map(|digits| self.bounds_within(&open, least + i64::from(digits))),
            is_unfinished,
        })
    }

    /// The bounds, given that on every polydisc one of these terms has at most this order.
    fn bounds_within(&self, terms: &[(usize, i64)], most: i64) -> Bounds {
        [self.statuses().iter().map(Status::orders).collect(), self.orders_to_precision()].map(
            |orders: Vec<_>| {
                let capped = |&(term, _): &(usize, i64)| {
                    let mut orders = orders.clone();
                    orders[term].1 = orders[term].1.min(most).max(orders[term].0);
                    self.problem.outer.bound_between(&orders)
                };
                let bounds = terms.iter().filter(|term| term.1 <= most).map(capped);
                bounds.fold(Value::infinite(1.0), |least, bound| least.fold(Fold::Min, &bound)).rounded_down()
            },
        )
    }
}

/// The least `k` for which multiples of the forms are seen to add up to `π^k`. They cannot then all be smaller.
fn ideal_digits<K: LocalField>(
    field: &K,
    ring: &K::Wide,
    forms: &[Form<K>],
    n: usize,
    budget: &Budget,
) -> Option<u32> {
    let top = forms.iter().map(Sparse::degree).max().filter(|_| forms.len() <= MOST_IN_IDEAL)?;
    let up_to = |degree: u32| {
        let rows: f64 = forms.iter().map(|f| count_up_to(n, degree - f.degree())).sum();
        budget.charge((rows * rows * count_up_to(n, degree) / 8.0) as usize)?;
        let multiples = |f: &Form<K>| {
            let monomials = (0..=degree - f.degree()).flat_map(|k| of_degree(n, k));
            Vec::from_iter(
                monomials.map(|monomial| f.mul(ring, &Sparse::new(ring, [(monomial, ring.one())]))),
            )
        };
        Congruences::new(field, ring, &Vec::from_iter(forms.iter().flat_map(multiples)), n, budget)?
            .linear_digits(budget)
    };
    (top..=top + EXCESS_DEGREE).map_while(up_to).min().filter(|&digits| digits < ring.digits())
}

/// For a sparse system with a few wrong equations, a point that is put together from windows. More equations than
/// variables have no common zero by chance, so one that is found in a window is most likely part of the best point.
fn point_from_windows<K: LocalField>(
    field: &K,
    ring: &K::Wide,
    forms: &[Form<K>],
    n: usize,
    rng: &mut Random,
    budget: &Budget,
) -> Option<Vec<K::Element>> {
    let (supports, mut incident) = (Vec::from_iter(forms.iter().map(Sparse::variables)), vec![Vec::new(); n]);
    supports
        .iter()
        .enumerate()
        .for_each(|(form, support)| support.iter().for_each(|&i| incident[i].push(form)));
    // It grows by the equation that brings in the fewest variables.
    let window = |first: usize| {
        let mut variables = BTreeSet::from_iter(supports[first].iter().copied());
        while variables.len() <= WIDEST_WINDOW.min(n / 2) {
            let near = BTreeSet::from_iter(variables.iter().flat_map(|&i| &incident[i]).copied());
            budget.charge(8 * near.len())?;
            let new = |&form: &usize| supports[form].iter().filter(|i| !variables.contains(i)).count();
            let (inside, outside): (Vec<_>, Vec<_>) = near.into_iter().partition(|form| new(form) == 0);
            if inside.len() > variables.len() {
                return Some((Vec::from_iter(variables), inside));
            }
            let next = outside.into_iter().min_by_key(|form| (new(form), *form < first))?;
            variables.extend(&supports[next]);
        }
        None
    };
    let (mut point, mut tried) = (vec![None; n], BTreeSet::new());
    for (variables, inside) in (0..forms.len()).filter_map(window) {
        if variables.iter().all(|&i| point[i].is_some()) || !tried.insert(variables.clone()) {
            continue;
        }
        let local = |&form: &usize| forms[form].renumber(ring, |i| variables.partition_point(|&j| j < i));
        let (system, budget) = (Vec::from_iter(inside.iter().map(local)), budget.allowing(WINDOW_STEPS));
        let sought = Congruences::new(field, ring, &system, variables.len(), &budget)
            .map(|all| all.zero(rng, &budget));
        if let Some(Sought::Zero(values)) = sought {
            variables.iter().zip(values).for_each(|(&i, value)| _ = point[i].get_or_insert(value));
        }
    }
    point
        .iter()
        .any(Option::is_some)
        .then(|| point.into_iter().map(|x| x.unwrap_or_else(|| field.exact().zero())).collect())
}
