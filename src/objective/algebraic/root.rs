//! Where searches on an expression start: the whole, its parts, and searches near a polydisc.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::coupling::{Coupling, Group};
use super::node::ExpressionNode;
use super::part::Part;
use super::problem::{Problem, RingOf};
use super::radial;
use super::state::State;
use crate::arith::Truncated;
use crate::error::{Error, Limit, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::objective::{Constrained, Constraint, Expression, Formula, Node, Objective};
use crate::space::{Disc, Polydisc, Polydiscs};

const CONSTRAINTS: Limit = Limit { what: "the number of constraints on a minimum", most: 10_000 };
/// A point is found by dense elimination, which cannot be interrupted.
const VARIABLES: Limit = Limit { what: "the number of variables in a search of points", most: 5000 };
/// Each polynomial has a coefficient of about 50 bytes for every variable, whether or not it occurs.
const COEFFICIENTS: Limit = Limit { what: "the number of norms times variables in a search", most: 1 << 28 };

/// A word with fewer digits than this would have to be filled again from the exact input at nearly every step.
const FEWEST_WORD_DIGITS: u32 = 4;

/// The digits of a form when a word will not do.
const WIDE_DIGITS: u32 = 8;

impl<K: LocalField> Objective<Polydiscs<K>> for Expression {
    type Error = Error;
    type Node<'a> = ExpressionNode<K>;

    fn root(&self, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
        self.subject_to([]).root(space)
    }
}

impl<K: LocalField> Objective<Polydiscs<K>> for Constrained {
    type Error = Error;
    type Node<'a> = ExpressionNode<K>;

    fn root(&self, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
        precompiled!(root, fn(&Constrained, &Polydiscs<K>) -> Result<ExpressionNode<K>>)(self, space)
    }
}

fn root<K: LocalField>(stated: &Constrained, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
    fn over<K: LocalField>(
        stated: &Constrained,
        space: &Polydiscs<K>,
        ring: impl RingOf<K>,
    ) -> Result<ExpressionNode<K>> {
        let state = State::root(&Arc::new(Problem::new(stated, space, ring)?))?;
        if space.points { Part::root(state) } else { state.into_root() }
    }
    CONSTRAINTS.check(stated.constraints.len())?;
    if space.points {
        VARIABLES.check(space.start.dimension())?;
    }
    let mut norms = 0usize;
    for expression in
        stated.constraints.iter().map(|constraint| &constraint.excess).chain([&stated.objective])
    {
        expression.formula.for_each_norm(&mut |_| norms += 1);
    }
    COEFFICIENTS.check(norms.saturating_mul(space.start.dimension()))?;
    if space.real_radii && !stated.constraints.is_empty() {
        return Err(Error::Setting("constraints need rational radii or points, not real radii".into()));
    }
    let is_inexact = |equation: &Constraint| {
        equation.excess.formula.any(&|part| matches!(part, Formula::Input(f) if !f.is_exact()))
    };
    if stated.constraints.iter().filter(|constraint| constraint.is_equation()).any(is_inexact) {
        return Err(Error::Inexact("the coefficients of an equation must be exact, with no O(p^n)".into()));
    }
    if stated.has_equation() && !space.points {
        return root(stated, &space.clone().points());
    }
    // A monotone objective is least at points, so the edges between vertices hold nothing better.
    if space.real_radii && !stated.objective.is_monotone() {
        return radial::root(&stated.objective, space);
    }
    let field = space.start.field();
    match field.word().filter(|word| word.digits() >= FEWEST_WORD_DIGITS) {
        Some(word) => over(stated, space, word.clone()),
        None => over(stated, space, field.wide(WIDE_DIGITS)),
    }
}

impl<K: LocalField> ExpressionNode<K> {
    /// See [`Node::separate`].
    pub(super) fn parts(&self, best: &Self, reach: usize) -> Option<Vec<Self>> {
        // Sums that share coordinates need not be at their highest at the same point of a smallest polydisc.
        (reach == 0 || !self.setting().1.points).then_some(())?;
        let coupling = self.coupling()?;
        let groups = match reach {
            0 => coupling.components(),
            // Far from the costly summands the best is as low as can be, so nothing is lost by cutting there.
            _ => coupling.partition(&self.costly(&coupling, best, reach)?),
        };
        (groups.len() > 1).then_some(())?;
        groups
            .iter()
            .map(|group| self.part(&coupling, group, |i| self.setting().1.start.discs()[i].clone()))
            .collect()
    }

    /// See [`Node::neighbourhoods`]. Around each costly summand some coordinates start again, and the others stay.
    pub(super) fn windows(&self, best: &Self, reach: usize) -> Option<Vec<Self>> {
        let (coupling, fixed, start) = (self.coupling()?, best.polydisc(), &self.setting().1.start);
        let mut groups = self.costly(&coupling, best, reach)?;
        groups.dedup_by_key(|group| coupling.coordinates(group));
        let window = |group: &Group| {
            let free = coupling.coordinates(group);
            let disc = |i| if free.contains(&i) { start } else { &fixed }.discs()[i].clone();
            self.part(&coupling, &coupling.touching(group), disc)
        };
        groups.iter().map(window).collect()
    }

    /// `None` under constraints, which couple coordinates too.
    fn coupling(&self) -> Option<Coupling> {
        let (objective, space) = self.setting();
        (!self.has_constraints())
            .then(|| Coupling::new(objective, objective.coordinates(space.start.field())))
    }

    /// The groups around the summands that are not yet as low as the precision allows, if the objective is monotone
    /// and each has few of its coordinates.
    fn costly(&self, coupling: &Coupling, best: &Self, reach: usize) -> Option<Vec<Group>> {
        let (objective, space) = self.setting();
        let is_small = |group: &Group| 2 * coupling.coordinates(group).len() <= space.start.dimension();
        (!coupling.summands.is_empty() && is_small(&coupling.around(0, reach)) && objective.is_monotone())
            .then_some(())?;
        let sum: Expression = coupling.summands.iter().map(|summand| summand.0.clone()).sum();
        let valuations = sum.valuations(space.start.field(), &[best.polydisc()]).ok()?.1;
        let (mut norms, mut groups) = (0.., Vec::new());
        for (place, (summand, _)) in coupling.summands.iter().enumerate() {
            let mut is_costly = false;
            summand.formula.for_each_norm(&mut |_| {
                is_costly |=
                    norms.next().is_some_and(|norm| valuations.get(0, norm) < space.precision.into());
            });
            groups.extend(is_costly.then(|| coupling.around(place, reach)));
        }
        groups.iter().all(is_small).then_some(groups)
    }

    /// The root of a search for the sum of a group, with each coordinate inside a disc.
    fn part(&self, coupling: &Coupling, group: &[usize], disc: impl Fn(usize) -> Disc<K>) -> Option<Self> {
        let space = self.setting().1;
        let field = space.start.field();
        let objective =
            coupling.sum(group, &Vec::from_iter(field.symbols().iter().map(|symbol| &symbol.0)))?;
        let start = Polydisc::of(field, coupling.coordinates(group).into_iter().map(disc));
        root(&objective.subject_to([]), &Polydiscs { start, ..*space }).ok()
    }

    /// See [`Node::refine`]. It doubles the digits.
    pub(super) fn finer(&self, best: &Self) -> Option<Self> {
        let ((objective, space), start) = (self.setting(), best.polydisc());
        // A feasible point that is only proved to exist cannot be evaluated again.
        (!space.points || !self.has_constraints()).then_some(())?;
        let finite = |digits: &Valuation| digits.steps(1);
        let digits = start.digits().iter().filter_map(finite).max()?.max(space.precision);
        // No norm falls further than its degree times the digits that the radii shrink by.
        let widest = space.start.digits().iter().filter_map(finite).min()?.min(0);
        (digits < i64::from(objective.degree()).saturating_mul(space.precision - widest)).then_some(())?;
        start.field().check_digits(2.0 * digits as f64).ok()?;
        let stated = self.stated().cloned().unwrap_or_else(|| objective.subject_to([]));
        root(&stated, &Polydiscs { start, precision: 2 * digits, ..*space }).ok()
    }

    /// See [`Node::combine`]. Coordinates are matched by their names.
    pub(super) fn joined(&self, nodes: &[&Self]) -> Option<Self> {
        let field = self.setting().1.start.field();
        let names = |node: &Self| node.setting().0.coordinates(field);
        let mut discs = FxHashMap::default();
        nodes
            .iter()
            .for_each(|node| discs.extend(names(node).into_iter().zip(node.polydisc().discs().to_vec())));
        let own = names(self).iter().map(|name| discs.remove(name)).collect::<Option<Vec<_>>>()?;
        self.evaluate(Polydisc::of(field, own)).ok()
    }
}
