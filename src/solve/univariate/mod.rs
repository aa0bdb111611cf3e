//! Roots in one variable: isolate them on local forms, then lift each by Newton's method.

mod finish;
mod isolate;
mod lift;
mod rational;
mod side;
mod terms;

use finish::{Finding, Finisher};
use isolate::{Piece, isolate};
use side::Side;

use super::{Domain, Root, Roots, Solver};
use crate::algebra::Dense;
use crate::arith::{Ring, Truncated};
use crate::budget::Budget;
use crate::error::Result;
use crate::factor::{Rings, square_free, stated};
use crate::field::LocalField;
use crate::polynomial::Polynomial;
use crate::sort::Arrange;
use crate::space::Polydisc;

/// The digits that the first search follows in a ring of vectors, which has more for lifting.
const VECTOR_DIGITS: u32 = 16;

/// The common roots of polynomials in which at most one variable occurs.
pub fn roots<K: LocalField>(
    solver: &Solver<K>,
    polynomials: &[Polynomial],
    budget: &Budget,
) -> Result<Roots<K>> {
    Ok(roots_and_reach(solver, polynomials, budget)?.0)
}

/// As [`roots`], and whether there may be further ones outside the undecided regions.
pub fn roots_and_reach<K: LocalField>(
    solver: &Solver<K>,
    polynomials: &[Polynomial],
    budget: &Budget,
) -> Result<(Roots<K>, bool)> {
    let field = &solver.field;
    let (mut exact, mut inexact) = (Vec::new(), Vec::new());
    for f in polynomials {
        let (stated, errors) = stated(field, f)?;
        if !errors.is_empty() {
            inexact.push((stated, errors));
        } else if !stated.is_zero() {
            exact.push(stated);
        }
    }
    let finder = RootFinder::new(field, solver.domain, solver.order() as u32, budget);
    let common = exact.into_iter().reduce(|a, b| {
        a.modular_gcd(field.exact(), &b, budget).unwrap_or_else(|| {
            // Out of time, so the two can only be intersected.
            inexact.push((b, Vec::new()));
            a
        })
    });
    let each = common.map(|f| (f, Vec::new())).into_iter().chain(inexact);
    let findings = each.map(|(f, errors)| finder.solve(f, errors)).reduce(intersect);
    let infinite = findings.is_none();
    let (mut roots, mut undecided, mut complete) = (Vec::new(), Vec::new(), !infinite);
    let mut is_unbounded = false;
    for finding in findings.into_iter().flatten() {
        match finding {
            Finding::Root(root) => roots.push(root),
            Finding::Undecided(region) => {
                complete = false;
                is_unbounded |= region.is_none();
                undecided.extend(region);
            }
        }
    }
    roots.arrange_by(|a, b| a.multiplicity.cmp(&b.multiplicity));
    Ok((Roots { roots, complete, infinite, undecided, evaluations: budget.spent() }, is_unbounded))
}

/// The roots in the field of an exact polynomial that is not zero, to an order, and whether they are all.
pub fn roots_of<K: LocalField>(
    field: &K,
    f: &Dense<K::Element>,
    order: u32,
    budget: &Budget,
) -> (Vec<Root<K>>, bool) {
    let (mut roots, mut is_complete) = (Vec::new(), true);
    for finding in RootFinder::new(field, Domain::Field, order, budget).solve(f.clone(), Vec::new()) {
        match finding {
            Finding::Root(root) => roots.push(root),
            Finding::Undecided(_) => is_complete = false,
        }
    }
    (roots, is_complete)
}

/// Where two polynomials may both vanish. Agreeing digits prove nothing, so only an exact root is decided.
fn intersect<K: LocalField>(first: Vec<Finding<K>>, second: Vec<Finding<K>>) -> Vec<Finding<K>> {
    let region = |finding: &Finding<K>| -> Option<Polydisc<K>> {
        match finding {
            Finding::Root(root) => Some(root.enclosure()),
            Finding::Undecided(region) => region.clone(),
        }
    };
    let meet = |a: &Finding<K>, b: &Finding<K>| match (a, b, region(a), region(b)) {
        (Finding::Root(a), Finding::Root(b), ..) if a.exact.is_some() && a.exact == b.exact => {
            Some(Finding::Root(if a.multiplicity <= b.multiplicity { a } else { b }.clone()))
        }
        (.., Some(a), Some(b)) if a.contains(&b) => Some(Finding::Undecided(Some(b))),
        (.., Some(a), Some(b)) => b.contains(&a).then_some(Finding::Undecided(Some(a))),
        (.., a, b) => Some(Finding::Undecided(a.or(b))),
    };
    first.iter().flat_map(|a| second.iter().filter_map(move |b| meet(a, b))).collect()
}

struct RootFinder<'a, K: LocalField> {
    field: &'a K,
    domain: Domain,
    /// It holds the whole precision, if it can.
    vector: Option<K::Vector>,
    finisher: Finisher<'a, K>,
}

impl<'a, K: LocalField> RootFinder<'a, K> {
    fn new(field: &'a K, domain: Domain, order: u32, budget: &'a Budget<'a>) -> Self {
        let finisher = Finisher { rings: Rings::new(field), order, budget };
        Self { field, domain, vector: field.vector(order.max(VECTOR_DIGITS)), finisher }
    }

    /// `errors` has the exponent of each inexact coefficient, and the order of its error.
    fn solve(&self, f: Dense<K::Element>, errors: Vec<(usize, i64)>) -> Vec<Finding<K>> {
        let (field, exact) = (self.field, self.field.exact());
        let mut coefficients = f.into_coefficients();
        let exponents = errors.iter().map(|error| error.0);
        coefficients.resize(exponents.clone().fold(coefficients.len(), |n, k| n.max(k + 1)), exact.zero());
        let zeros = exponents.chain(coefficients.iter().position(|c| !exact.is_zero(c))).min().unwrap_or(0);
        // If the next coefficient may vanish too, the multiplicity of zero is not known.
        let may_vanish =
            |&(k, n): &(usize, i64)| k == zeros && field.order(&coefficients[k]).is_none_or(|v| v >= n);
        let zeros = if errors.iter().any(may_vanish) { 0 } else { zeros };
        coefficients.drain(..zeros);
        let side = Side::new(field, coefficients, errors.into_iter().map(|(k, n)| (k - zeros, n)).collect());
        let zero = (zeros > 0).then(|| Finding::Root(self.finisher.exact(exact.zero(), zeros as u32)));
        zero.into_iter().chain(self.without_zero(&side)).collect()
    }

    fn without_zero(&self, side: &Side<K>) -> Vec<Finding<K>> {
        if !side.errors.is_empty() {
            return self.separable(side, 1, 0);
        }
        // A search that ends has shown every root to be simple, so most polynomials are never factorised.
        if let Some(findings) = self.attempt(side, 1, 0) {
            return findings;
        }
        let f = Dense::new(self.field.exact(), side.coefficients.clone());
        let Some(factors) = square_free(self.field, f, self.finisher.budget) else {
            let reversal = self.reversal(side);
            let whole = |side: &Side<K>| self.finisher.undecided(side, &self.field.exact().zero(), 0);
            return vec![whole(reversal.as_ref().unwrap_or(side))];
        };
        let solve = |(factor, multiplicity): (Dense<_>, _)| {
            let tried = u32::from(factor.degree() == side.degree());
            self.separable(
                &Side::new(self.field, factor.into_coefficients(), Vec::new()),
                multiplicity,
                tried,
            )
        };
        // An inseparable factor has no root in the field.
        factors
            .into_iter()
            .filter(|(factor, _)| !factor.derivative(self.field.exact()).is_zero())
            .flat_map(solve)
            .collect()
    }

    /// The roots of a polynomial that has no multiple root, or is too inexact to have a proved one. So many attempts
    /// are known to fail.
    fn separable(&self, side: &Side<K>, multiplicity: u32, tried: u32) -> Vec<Finding<K>> {
        let mut attempts = (tried..).filter_map(|doublings| self.attempt(side, multiplicity, doublings));
        attempts.next().expect("enough digits part any simple roots")
    }

    /// A search with the digits of a word, doubled so many times.
    fn attempt(&self, side: &Side<K>, multiplicity: u32, doublings: u32) -> Option<Vec<Finding<K>>> {
        let digits = self.first_digits() << doublings;
        match (self.field.word(), &self.vector) {
            (Some(ring), _) if doublings == 0 => self.attempt_in(side, ring, digits, multiplicity),
            (_, Some(ring)) if digits <= ring.digits() => self.attempt_in(side, ring, digits, multiplicity),
            _ => match self.field.vector(digits).filter(|ring| ring.digits() == digits) {
                Some(ring) => self.attempt_in(side, &ring, digits, multiplicity),
                None => self.attempt_in(side, &self.field.wide(digits), digits, multiplicity),
            },
        }
    }

    fn first_digits(&self) -> u32 {
        let vector = || self.vector.as_ref().map_or(2, |ring| ring.digits().min(VECTOR_DIGITS));
        self.field.word().map_or_else(vector, Truncated::digits)
    }

    /// `None` if `digits`, which `ring` has, are too few to part the roots.
    fn attempt_in<R>(
        &self,
        side: &Side<K>,
        ring: &R,
        digits: u32,
        multiplicity: u32,
    ) -> Option<Vec<Finding<K>>>
    where
        R: Truncated<Exact = K::Element>,
    {
        let reversal = self.reversal(side);
        let mut pieces = Vec::<(_, Piece<_>)>::new();
        for side in [side].into_iter().chain(&reversal) {
            pieces.extend(
                isolate(self.field, side, ring, digits, self.finisher.budget)?
                    .into_iter()
                    .map(|piece| (side, piece)),
            );
        }
        Some(self.finisher.finish(pieces, multiplicity))
    }

    fn reversal(&self, side: &Side<K>) -> Option<Side<K>> {
        (self.domain == Domain::Field).then(|| side.reversal(self.field))?
    }
}
