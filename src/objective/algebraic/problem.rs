//! What all the nodes of one search share, and local forms from the exact input.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::block::{BLOCK, Level, map_blocks};
use super::node::Whole;
use super::outer::Outer;
use super::quotients::ALGEBRA_STEPS;
use super::score::{Score, VANISHED};
use crate::algebra::ideal::Ideal;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{FiniteField, Ring, Truncated};
use crate::budget::ENDLESS;
use crate::cell::{Cell, Substitution, Support, Supports, make_primitive};
use crate::error::{Error, Result};
use crate::field::LocalField;
use crate::objective::{Constrained, Estimate, Expression, Value};
use crate::polynomial::{Names, Polynomial};
use crate::space::{Disc, Polydisc, Polydiscs};

/// The largest residue field whose elements are ever listed.
const MOST_LISTED: u32 = 1024;

/// The decimal digits of a fraction that takes no time to write out.
const SHORT_FRACTION: f64 = 1e5;

/// A truncated ring of the field `K`.
pub trait RingOf<K: LocalField>: Truncated<Exact = K::Element> {}
impl<K: LocalField, R: Truncated<Exact = K::Element>> RingOf<K> for R {}

/// What a search of points knows beforehand.
#[derive(Clone)]
pub struct Points<E> {
    /// Every polydisc has a point at which no term of the objective is more than this many orders below its norm.
    pub deficit: i64,
    /// The digits to which a zero is lifted.
    pub reach: u32,
    /// For each term, an order that it has at every point.
    pub least: Vec<i64>,
    /// In the coordinates of the start, points at which a term has just that order.
    pub peaks: Vec<Vec<E>>,
}

/// An expression on a space. Coordinates are scaled, `x = π^shift·y`, so that the start is integral in `y`.
pub struct Problem<K: LocalField, R: RingOf<K>> {
    stated: Constrained,
    space: Polydiscs<K>,
    pub field: K,
    pub ring: R,
    pub outer: Outer,
    pub terms: Vec<Term<K>>,
    /// Whether only points need covering, so that any division of a cell will do.
    pub monotone: bool,
    /// Present if only points count.
    pub points: Option<Points<K::Element>>,
    /// Whether a constraint has been added that leaves out smaller copies of polydiscs.
    pub omits_copies: bool,
    pub constant: Score,
    pub start: Cell<K::Element>,
    /// For each coordinate, the times that it can shrink. A point has `None`.
    pub room: Vec<Option<u32>>,
    shifts: Vec<i64>,
    pub uniformiser: R::Elem,
    /// Every digit in order, or none if there are too many.
    pub digits: Vec<R::Elem>,
    finest: OnceLock<Vec<(i64, i64)>>,
    /// The bytes in all the live states.
    pub bytes: AtomicUsize,
}

/// A polynomial in the scaled coordinates, as `π^order` times integral coefficients.
pub struct Term<K: LocalField> {
    pub support: Arc<Support>,
    /// Empty if the polynomial is zero on the start.
    coefficients: Vec<K::Element>,
    order: i64,
    /// The orders of the `O(p^n)` parts of the coefficients.
    noise: Vec<(Monomial, i64)>,
    /// See [`Problem::floor`].
    pub floor: OnceLock<i64>,
}

impl<K: LocalField> Term<K> {
    pub fn is_exact(&self) -> bool {
        self.noise.is_empty()
    }

    pub fn degree(&self, field: &K) -> u32 {
        let terms = self.support.monomials().iter().zip(&self.coefficients);
        let degrees = terms.filter(|(_, c)| !field.exact().is_zero(c)).map(|(monomial, _)| monomial.degree());
        degrees.max().unwrap_or(0)
    }

    pub fn depends_on(&self, field: &K, variable: usize) -> bool {
        let occurs =
            |place: u32| self.coefficients.get(place as usize).is_some_and(|c| !field.exact().is_zero(c));
        self.support.multiples(variable).iter().any(|multiple| occurs(multiple.place)) || !self.is_exact()
    }

    /// The digits of the coefficients that cancel where the term has this order.
    pub fn lost(&self, order: i64) -> u32 {
        order.saturating_sub(self.order).max(0) as u32
    }

    /// The local form on a cell, in a ring with more digits than it loses.
    pub fn on<R: RingOf<K>>(&self, ring: &R, cell: &Cell<K::Element>) -> Sparse<R::Elem> {
        self.support.gather(ring, self.form_on(ring, cell))
    }

    /// The coefficients of that form.
    pub fn form_on<R: RingOf<K>>(&self, ring: &R, cell: &Cell<K::Element>) -> Vec<R::Elem> {
        let mut form = vec![ring.zero(); self.support.len()];
        self.pull_back(ring, cell, &mut form);
        form
    }

    /// Whether the term is exactly zero on a polydisc, which only its fixed coordinates can make it.
    pub fn vanishes_on(&self, field: &K, cell: &Cell<K::Element>) -> bool {
        let mut form = self.coefficients.clone();
        for row in
            cell.0.iter().filter(|row| field.exact().is_zero(&row.scale) && !self.coefficients.is_empty())
        {
            self.support.substitute(field.exact(), &mut form, row);
        }
        form.iter().all(|c| field.exact().is_zero(c))
    }

    /// The local form on a cell, unless it vanishes in this ring.
    fn pull_back<R: RingOf<K>>(
        &self,
        ring: &R,
        cell: &Cell<K::Element>,
        form: &mut [R::Elem],
    ) -> Option<Level> {
        form.iter_mut().zip(&self.coefficients).for_each(|(c, exact)| *c = ring.integral(exact));
        self.support.pull_back(ring, form, cell);
        let lost = make_primitive(ring, form, ring.digits())?;
        Some(Level { order: self.order + i64::from(lost), known: ring.digits() - lost })
    }
}

impl<K: LocalField, R: RingOf<K>> Problem<K, R> {
    pub fn new(stated: &Constrained, space: &Polydiscs<K>, ring: R) -> Result<Self> {
        let (field, names, discs) = (space.start.field(), stated.names(), space.start.discs());
        if let dimension @ 1.. = names.coordinates(field).len() {
            space.start.check_in(field, dimension)?;
        }
        let listed = u32::try_from(ring.residues().size()).ok().filter(|&size| size <= MOST_LISTED);
        let digits = (0..listed.unwrap_or(0)).map(|n| ring.digit(&ring.residues().nth(&n.into()))).collect();
        let shift = |disc: &Disc<K>| {
            disc.order(field).into_iter().chain(field.order(disc.centre())).fold(0, i64::min)
        };
        let shifts: Vec<_> = discs.iter().map(shift).collect();
        let rows = discs.iter().zip(&shifts).enumerate().map(|(variable, (disc, &shift))| {
            let (zero, one) = (field.exact().zero(), field.exact().one());
            let scale = disc.order(field).map_or(zero, |order| field.shift(&one, order - shift));
            Substitution::along(variable, field.shift(disc.centre(), -shift), scale)
        });
        let room = |disc: &Disc<K>| Some((space.finest_order() - disc.order(field)?).max(0) as u32);
        let (Constrained { objective, constraints }, omits_copies) = &stated.restated(space);
        let (mut outer, polynomials) =
            Outer::new(&objective.formula, constraints, field.prime(), field.ramification());
        outer.at_points = space.points;
        let mut problem = Self {
            stated: stated.clone(),
            space: space.clone(),
            field: field.clone(),
            monotone: space.points || outer.is_monotone(),
            points: None,
            omits_copies: *omits_copies,
            constant: outer.constant(),
            outer,
            terms: Vec::with_capacity(polynomials.len()),
            start: Cell(rows.collect()),
            room: discs.iter().map(room).collect(),
            shifts,
            uniformiser: ring.shift_up(&ring.one(), 1),
            digits,
            ring,
            finest: OnceLock::new(),
            bytes: AtomicUsize::new(0),
        };
        let (supports, blocks) = (Supports::new(discs.len())?, polynomials.chunks(BLOCK).collect::<Vec<_>>());
        let terms = |block: &&[&Arc<Polynomial>]| {
            block.iter().map(|f| problem.term(f, &names, &supports)).collect::<Result<Vec<_>>>()
        };
        for terms in map_blocks(&blocks, true, terms) {
            problem.terms.extend(terms?);
        }
        if space.points {
            problem.keep_to_points();
        }
        Ok(problem)
    }

    /// The digits to which a zero is lifted.
    pub fn reach(&self) -> u32 {
        let room = || self.room.iter().flatten().copied().max().unwrap_or(0).max(1);
        self.points.as_ref().map_or_else(room, |points| points.reach)
    }

    /// Replaces each term by its remainder modulo the equations, where that is smaller or constant. Digits would take
    /// long to show that it is. Returns the most orders that one has gained.
    pub fn reduce_by_equations(&mut self) -> Option<i64> {
        let (field, exact, budget) = (&self.field, self.field.exact(), ENDLESS.allowing(ALGEBRA_STEPS));
        let sparse = |term: &Term<K>| term.support.gather(exact, term.coefficients.clone());
        let (equations, others): (Vec<_>, Vec<_>) =
            (0..self.terms.len()).partition(|&term| self.outer.is_equation(term));
        let first = *equations.first()?;
        let ideal =
            Ideal::new(exact, &Vec::from_iter(equations.iter().map(|&i| sparse(&self.terms[i]))), &budget)?;
        let (supports, mut gain) = (Supports::new(self.room.len()).ok()?, 0);
        let content = |f: &Sparse<K::Element>| f.terms().iter().filter_map(|term| field.order(&term.1)).min();
        for number in if ideal.is_unit() { vec![first] } else { others } {
            let (term, f) = (&self.terms[number], sparse(&self.terms[number]));
            let rest = if ideal.is_unit() {
                Some(Sparse::constant(exact, exact.one()))
            } else {
                ideal.normal_form(&f, &budget)
            };
            let Some(rest) =
                rest.filter(|rest| term.is_exact() && (rest.degree() == 0 || content(rest) > content(&f)))
            else {
                continue;
            };
            let (Ok(support), order) = (supports.of(&rest), content(&rest).unwrap_or(0)) else { continue };
            let coefficients = match rest.is_zero() {
                true => Vec::new(),
                false => support.spread(exact, &rest).iter().map(|c| field.shift(c, -order)).collect(),
            };
            gain = gain.max(order);
            let floor = self.floor(term).into();
            self.terms[number] =
                Term { support, coefficients, order: term.order + order, noise: Vec::new(), floor };
        }
        Some(gain)
    }

    fn term(&self, f: &Polynomial, names: &Names, supports: &Supports) -> Result<Term<K>> {
        let (field, f) = (&self.field, f.widened(names));
        let exact: Sparse<K::Element> = f.in_field(field)?;
        let support = supports.of(&exact)?;
        let mut coefficients = support.spread(field.exact(), &exact);
        let weight =
            |monomial: &Monomial| monomial.factors().map(|(i, k)| self.shifts[i] * i64::from(k)).sum::<i64>();
        if self.shifts.iter().any(|&shift| shift != 0) {
            field.check_digits(support.monomials().iter().map(weight).min().unwrap_or(0) as f64)?;
            coefficients
                .iter_mut()
                .zip(support.monomials())
                .for_each(|(c, m)| *c = field.shift(c, weight(m)));
        }
        // Only exact arithmetic can tell whether fixing a coordinate leaves zero.
        for (row, _) in self.start.0.iter().zip(&self.room).filter(|(_, room)| room.is_none()) {
            support.substitute(field.exact(), &mut coefficients, row);
        }
        let mut order = 0;
        if coefficients.iter().any(|c| self.ring.reduce(c).is_none()) {
            order = coefficients.iter().filter_map(|c| field.order(c)).min().unwrap_or(0);
            coefficients.iter_mut().for_each(|c| *c = field.shift(c, -order));
        }
        if coefficients.iter().all(|c| field.exact().is_zero(c)) {
            coefficients.clear();
        }
        let errors = f.errors_in(field);
        let precisions = errors.iter().flat_map(|errors| errors.precisions());
        let noise = precisions.map(|(m, n)| (m.clone(), n + weight(m))).collect();
        Ok(Term { support, coefficients, order, noise, floor: OnceLock::new() })
    }

    /// Works out a term's local form on a cell from the exact input, where its order is known to be `at_least`.
    pub fn load(
        &self,
        term: &Term<K>,
        cell: &Cell<K::Element>,
        at_least: i64,
        form: &mut [R::Elem],
    ) -> Level {
        if term.coefficients.is_empty() {
            return Level { order: VANISHED, known: 0 };
        }
        let (digits, lost) = (self.ring.digits(), term.lost(at_least));
        if lost < digits / 2
            && let Some(level) = term.pull_back(&self.ring, cell, form)
        {
            return level;
        }
        let mut wanted = lost + digits + 2;
        loop {
            let wide = self.field.wide(wanted);
            let mut long = vec![wide.zero(); form.len()];
            if let Some(level) = term.pull_back(&wide, cell, &mut long) {
                form.iter_mut().zip(&long).for_each(|(c, long)| *c = self.ring.integral(&wide.lift(long)));
                return Level { known: level.known.min(digits), ..level };
            }
            wanted *= 2;
        }
    }

    /// A term's order on a polydisc, which may be fixed in more coordinates than the start is.
    pub fn order_on(&self, term: &Term<K>, cell: &Cell<K::Element>) -> i64 {
        let mut form = vec![self.ring.zero(); term.support.len()];
        match term.pull_back(&self.ring, cell, &mut form) {
            Some(level) => level.order,
            None if term.vanishes_on(&self.field, cell) => VANISHED,
            None => self.load(term, cell, term.order + i64::from(self.ring.digits()), &mut form).order,
        }
    }

    /// Fails unless the digits of a term's coefficients fix its order and its reduction on a cell.
    pub fn check_noise(&self, term: &Term<K>, cell: &Cell<K::Element>, order: i64) -> Result<()> {
        let size = |i: usize| cell.0[i].entries().filter_map(|c| self.field.order(c)).min();
        let noise = |(monomial, n): &(Monomial, i64)| {
            monomial.factors().try_fold(*n, |sum, (i, k)| Some(sum + size(i)? * i64::from(k)))
        };
        if term.noise.iter().filter_map(noise).all(|noise| order < noise) {
            return Ok(());
        }
        Err(Error::Imprecise(format!(
            "a norm on {}; give more digits or lower the precision",
            self.polydisc(cell)
        )))
    }

    pub fn polydisc(&self, cell: &Cell<K::Element>) -> Polydisc<K> {
        cell.hull(&self.field, |i| self.shifts[i])
    }

    /// [`finest_order`](Self::finest_order) for each term.
    pub fn finest_orders(&self) -> &[(i64, i64)] {
        self.finest.get().unwrap_or_else(|| {
            // Outside the lock, since a thread that waits for the pool may be handed work that needs the lock too.
            let orders =
                |terms: &&[Term<K>]| terms.iter().map(|term| self.finest_order(term)).collect::<Vec<_>>();
            let orders = map_blocks(&self.terms.chunks(BLOCK).collect::<Vec<_>>(), true, orders).concat();
            self.finest.get_or_init(|| orders)
        })
    }

    /// A term's order on the start, and an order that it must have reached on any smallest polydisc within
    /// which its norm still varies.
    fn finest_order(&self, term: &Term<K>) -> (i64, i64) {
        let mut form = vec![self.ring.zero(); term.support.len()];
        let order = self.load(term, &self.start, i64::MIN, &mut form).order;
        let rooms = || self.room.iter().flatten().copied();
        let mut drop = rooms().max().unwrap_or(0);
        if rooms().any(|room| room < drop) {
            for (monomial, c) in
                term.support.monomials().iter().zip(&form).filter(|(_, c)| !self.ring.is_zero(c))
            {
                let room = monomial.factors().filter_map(|(i, _)| self.room[i]).min();
                drop = room.map_or(drop, |room| drop.min(room + self.ring.order(c)));
            }
        }
        (order, order.saturating_add(drop.into()))
    }
}

impl<K: LocalField, R: RingOf<K>> Whole<K> for Problem<K, R> {
    fn setting(&self) -> (&Expression, &Polydiscs<K>) {
        (&self.stated.objective, &self.space)
    }

    fn omits_copies(&self) -> bool {
        self.omits_copies
    }

    fn constrained(&self) -> Option<&Constrained> {
        (self.points.is_some() || !self.outer.conditions().is_empty()).then_some(&self.stated)
    }

    fn resolution(&self) -> Value {
        // A fraction lets parts share a tolerance exactly, but a high power can make it very long.
        let estimate: Estimate = self.outer.movement(self.finest_orders());
        if estimate.log10().abs() < SHORT_FRACTION {
            self.outer.movement(self.finest_orders())
        } else {
            estimate.into()
        }
    }

    fn heap_size(&self, _: usize) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}
