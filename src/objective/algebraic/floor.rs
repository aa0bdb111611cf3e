//! How small a norm can get on polydiscs whose radii stop at the precision.
//!
//! A term's *floor* is an order that it passes on none of them. A Taylor coefficient that outweighs those of its
//! multiples has the same size at every centre, so it holds the norm up.

use super::block::Level;
use super::conditions::Condition;
use super::problem::{Problem, RingOf, Term};
use super::score::{Status, VANISHED};
use super::state::{Axis, State};
use crate::arith::Ring;
use crate::budget::ENDLESS;
use crate::cell::residue::{Zeros, zeros};
use crate::cell::{Cell, Substitution};
use crate::field::LocalField;
use crate::objective::Value;

/// The most polydiscs around singular points that are looked at for one term.
const MOST_SINGULAR: usize = 64;

/// The orders that a constraint is followed further, so that a low precision does not leave it in doubt.
const SPARE_ORDERS: i64 = 16;

/// The steps that finding the singular points of one reduction may take.
const SINGULAR_STEPS: usize = 1 << 16;

impl<K: LocalField, R: RingOf<K>> State<K, R> {
    /// A lower bound over the polydiscs of the region whose radii stop at the precision.
    pub fn bound_to_precision(&self) -> Value {
        // Without the copies a finite bound is in reach, and nothing is optimal until there is one.
        if self.problem.omits_copies && !self.score().bound.is_finite() {
            return self.problem.outer.bound(&self.statuses());
        }
        if self.problem.points.is_some() {
            return self.bound_around_points();
        }
        self.problem.outer.bound_between(&self.orders_to_precision())
    }

    /// The least and the greatest order of each term on those polydiscs.
    pub fn orders_to_precision(&self) -> Vec<(i64, i64)> {
        if let Some(points) = &self.problem.points {
            return self.orders_around_points(points);
        }
        let (problem, (hull, rooms)) = (&*self.problem, self.hull());
        let range = |((term, status), smallest): ((&Term<K>, Status), &(i64, i64))| {
            if status.order == VANISHED || status.settled && status.order <= smallest.1 {
                return (status.order, status.order);
            }
            let mut floor = problem.floor(term);
            if term.support.len() > 1 + rooms.len() || self.place.axes.contains(&Axis::Frozen) {
                floor = floor.min(problem.floor_on(term, &hull, &rooms, &mut 0));
            }
            if problem.check_noise(term, &hull, floor).is_err() {
                floor = VANISHED;
            }
            let order = status.order.min(floor);
            (order, if status.settled { order } else { floor })
        };
        let terms = problem.terms.iter().zip(self.statuses()).zip(problem.finest_orders());
        terms.map(range).collect()
    }

    /// The smallest polydisc around the cell whose radii stop at the precision, and how often each can still shrink.
    fn hull(&self) -> (Cell<K::Element>, Vec<u32>) {
        let (problem, field) = (&*self.problem, &self.problem.field);
        let coordinate = |(row, order): (&Substitution<K::Element>, Option<i64>)| {
            let i = row.variable;
            let Some((start, order)) = field.order(&problem.start.0[i].scale).zip(order) else {
                return (row.clone(), 0);
            };
            let finest = start + i64::from(problem.room[i].unwrap_or(0));
            let room = if self.place.axes[i] == Axis::Frozen { 0 } else { (finest - order).max(0) as u32 };
            (
                Substitution::along(
                    i,
                    row.offset.clone(),
                    field.shift(&field.exact().one(), order.min(finest)),
                ),
                room,
            )
        };
        let cell = self.cell();
        let (rows, rooms) = cell.0.iter().zip(cell.orders(field)).map(coordinate).unzip();
        (Cell(rows), rooms)
    }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    /// The order past which a term is not followed. A constraint may need more digits than the precision has, both for
    /// its own numbers and to be refuted.
    pub fn deepest(&self, term: usize) -> i64 {
        let floor = self
            .floor(&self.terms[term])
            .saturating_add(self.points.as_ref().map_or(0, |points| points.deficit));
        if term < self.outer.objective_terms() {
            return floor;
        }
        let bits = self.outer.conditions().iter().map(Condition::bits).max().unwrap_or(0);
        let digits = (bits as f64 / self.field.prime().log2()) as i64 * i64::from(self.field.ramification());
        floor.saturating_add(floor.saturating_sub(self.finest_orders()[term].0) + digits + SPARE_ORDERS)
    }

    /// A term's floor on the whole start.
    pub fn floor(&self, term: &Term<K>) -> i64 {
        *term.floor.get_or_init(|| {
            let rooms: Vec<_> = self.room.iter().map(|room| room.unwrap_or(0)).collect();
            self.floor_on(term, &self.start, &rooms, &mut { MOST_SINGULAR })
        })
    }

    /// A term's floor on a polydisc. It follows singular points into smaller ones while any `effort` is left.
    fn floor_on(
        &self,
        term: &Term<K>,
        polydisc: &Cell<K::Element>,
        rooms: &[u32],
        effort: &mut usize,
    ) -> i64 {
        let mut form = vec![self.ring.zero(); term.support.len()];
        let Level { order, known } = self.load(term, polydisc, i64::MIN, &mut form);
        if order == VANISHED {
            return VANISHED;
        }
        let orders: Vec<_> = form.iter().map(|c| self.ring.order(c).min(known)).collect();
        let above = term.support.least_among_multiples(&orders);
        let depth = |place: usize| {
            let shrunk =
                term.support.monomials()[place].factors().map(|(i, k)| i64::from(k) * i64::from(rooms[i]));
            i64::from(orders[place]) + shrunk.sum::<i64>()
        };
        let steady = (0..form.len()).filter(|&place| orders[place] < above[place].min(known));
        let floor = order + steady.map(depth).min().expect("the form is primitive");
        if *effort == 0 || form.len() == 1 + rooms.len() {
            return floor;
        }
        self.floor_by_singular_points(term, polydisc, rooms, (order, &form), effort)
            .map_or(floor, |own| own.min(floor))
    }

    /// Where the reduction is smooth, the norm falls only as fast as the radii.
    fn floor_by_singular_points(
        &self,
        term: &Term<K>,
        polydisc: &Cell<K::Element>,
        rooms: &[u32],
        (order, form): (i64, &[R::Elem]),
        effort: &mut usize,
    ) -> Option<i64> {
        let (ring, field) = (&self.ring, self.ring.residues());
        let reduced = term.support.gather(field, form.iter().map(|c| ring.residue(c)).collect());
        let variables = reduced.variables();
        variables.iter().all(|&i| rooms[i] > 0).then_some(())?;
        let mut floor = order + i64::from(variables.iter().map(|&i| rooms[i]).max()?);
        let mut system: Vec<_> = variables.iter().map(|&i| reduced.derivative(field, i)).collect();
        system.push(reduced);
        let Zeros::All { points, .. } = zeros(field, &system, *effort, &ENDLESS.allowing(SINGULAR_STEPS))
        else {
            return None;
        };
        *effort -= points.len();
        for point in points {
            let (mut smaller, mut rooms) = (polydisc.clone(), rooms.to_vec());
            for (&i, residue) in variables.iter().zip(&point) {
                let change = Substitution::along(i, ring.digit(residue), self.uniformiser.clone());
                smaller.narrow(self.field.exact(), &change.map(|c| ring.lift(c)));
                rooms[i] -= 1;
            }
            floor = floor.max(self.floor_on(term, &smaller, &rooms, effort));
        }
        Some(floor)
    }
}
