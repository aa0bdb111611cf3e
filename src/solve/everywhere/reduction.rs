//! The primes at which a variety may have no point.
//!
//! Linear sections cut the variety down to a curve of degree D and arithmetic genus g. If its reduction is
//! geometrically integral, Weil's bound on the normalisation leaves at least `p + 1 − 2g√p` smooth points, at most
//! D of them at infinity, and Hensel's lemma lifts each. The reduction is so wherever a certain matrix keeps its
//! rank. One good section is enough, so only the common factors of minors, across sections too, are suspects.

use std::collections::BTreeMap;

use num_prime::nt_funcs;
use rand::{RngExt, SeedableRng};

use super::finite::{self, Failing};
use super::minors::FullRank;
use super::model::{Form, Model, monomials, term};
use crate::algebra::{Monomial, Sparse, jacobian};
use crate::arith::{Gcd, Natural, Random, Rational, Rationals, UnsignedAbs};
use crate::budget::Budget;
use crate::solve::places::Suspects;

/// The primes up to this are examined when there is no bound.
const SAMPLE: u64 = 50;
const MOST_GENUS: u32 = 600;
const MOST_COLUMNS: usize = 800;
/// The most minors whose gcd is taken, and the most sections or minors that may turn out degenerate.
const MINORS: usize = 6;
const FAILURES: i64 = 6;

const EMPTY: &str = "the equations have no common zero in any field, so every place fails";
const FINITE: &str = "the solutions may be finitely many, and then infinitely many primes can fail";
const NO_COVER: &str =
    "no factors of degree up to 3 were found that force a root, so infinitely many primes may fail";
const REDUCIBLE: &str =
    "the equation appears to factor over the algebraic numbers, so infinitely many primes may fail";
const SINGULAR: &str = "the projective closure was not shown to be a smooth complete intersection";
const TOO_LARGE: &str = "the degree is too high for the primes that may fail to be listed";
const NO_TIME: &str = "time ran out before the primes that may fail were bounded";

type Outcome<T> = Result<T, &'static str>;

pub fn suspects(model: &Model, budget: &Budget) -> Suspects {
    let mut suspects = bounded(model, budget)
        .unwrap_or_else(|reason| sample(if budget.has_time() { reason } else { NO_TIME }, Vec::new()));
    suspects.multiples.extend_from_slice(&model.denominators);
    suspects
}

fn sample(reason: &str, multiples: Vec<Natural>) -> Suspects {
    Suspects { reason: Some(reason.into()), ..Suspects::new(SAMPLE, multiples) }
}

fn bounded(model: &Model, budget: &Budget) -> Outcome<Suspects> {
    let forms = &model.forms;
    if model.is_empty() {
        return Err(EMPTY);
    } else if forms.is_empty() {
        return Ok(Suspects::new(0, Vec::new()));
    } else if model.variables == 2 {
        return match finite::failing(model, budget).ok_or(NO_TIME)? {
            Failing::All => Err(EMPTY),
            Failing::Among(multiples) => Ok(Suspects::new(0, multiples)),
            Failing::Unbounded(multiples) => Ok(sample(NO_COVER, multiples)),
        };
    } else if model.variables < forms.len() + 2 {
        return Err(FINITE);
    } else if forms.iter().any(|f| f.degree() == 1) {
        // Only an interruption leaves a linear equation in a model.
        return Err(NO_TIME);
    }
    let (degrees, is_affine) = (Vec::from_iter(forms.iter().map(Form::degree)), model.domain.is_some());
    let bound = weil_bound(&degrees, is_affine).ok_or(TOO_LARGE)?;
    let Some(multiples) = diagonal_coefficients(model) else {
        return Ok(Suspects::new(bound, common_minor(model, budget)?));
    };
    // Modulo p, `x^d` takes each value as often as `x^gcd(d, p − 1)` does, so the bound of that degree holds.
    let (mut small, d) = (nt_funcs::primes(bound), u64::from(degrees[0]));
    small.retain(|&p| p <= d || Some(p) <= weil_bound(&[d.gcd(p - 1) as u32], is_affine));
    Ok(Suspects { small, multiples, reason: None })
}

/// A number past which every prime exceeds the degree, and `p + 1 − 2g√p` exceeds the points at infinity.
fn weil_bound(degrees: &[u32], is_affine: bool) -> Option<u64> {
    let degree = degrees.iter().try_fold(1u32, |product, &d| product.checked_mul(d))?;
    let excess: u32 = degrees.iter().map(|d| d - 1).sum();
    // By adjunction, 2g − 2 = degree·(excess − 2).
    let genus =
        Some((degree.checked_mul(excess)? + 2 - degree.checked_mul(2)?) / 2).filter(|&g| g <= MOST_GENUS)?;
    let at_infinity = if is_affine { degree } else { 0 };
    // If p > 4g² + 2k, then (p − k)² > p(p − 2k) > 4g²p.
    Some((4 * genus.pow(2) + 2 * at_infinity).max(degree).into())
}

/// The coefficients of a diagonal form in all its variables. At other primes past the degree, any three of its terms
/// make a smooth curve.
fn diagonal_coefficients(model: &Model) -> Option<Vec<Natural>> {
    let [form] = &model.forms[..] else { return None };
    let is_diagonal = form.terms().iter().all(|term| term.0.factors().count() == 1);
    (is_diagonal && form.terms().len() == model.variables).then_some(())?;
    let (first, rest) = form.terms().split_last()?;
    let mut sizes = Vec::from_iter(rest.iter().map(|term| term.1.numerator().unsigned_abs()));
    sizes.sort_unstable();
    // The last term is the power of variable 0, which an affine curve must keep.
    Some(vec![first.1.numerator().unsigned_abs(), sizes[0].clone(), sizes[1].clone()])
        .filter(|chosen| model.variables == 3 || chosen.iter().all(|c| u64::try_from(c).is_ok()))
}

/// A multiple of the primes past the degree at which no section that was tried has a geometrically integral reduction.
fn common_minor(model: &Model, budget: &Budget) -> Outcome<Vec<Natural>> {
    let (mut rng, is_curve) = (Random::seed_from_u64(0), model.variables == model.forms.len() + 2);
    let (mut common, mut minors, mut failures) = (None::<Natural>, 0, 0);
    let mut reason = NO_TIME;
    while minors < MINORS && failures < FAILURES {
        let Some(curve) = section(model, 2 << failures, &mut rng, budget) else { break };
        let matrix = match &curve[..] {
            [form] => ruppert(form, model.forms[0].degree(), budget),
            _ => macaulay(&curve, &mut rng, budget),
        };
        match matrix.and_then(|matrix| matrix.minor(&mut rng, budget).ok_or(NO_TIME)) {
            Ok(minor) if minor.is_zero() => failures += 1,
            Ok(minor) => {
                let smaller = common.as_ref().map_or(minor.clone(), |common| common.gcd(&minor));
                let is_settled =
                    u32::try_from(&smaller).is_ok() || minors > 1 && common.as_ref() == Some(&smaller);
                (common, minors) = (Some(smaller), if is_settled { MINORS } else { minors + 1 });
            }
            Err(cause) => (reason, failures) = (cause, if is_curve { FAILURES } else { failures + 1 }),
        }
    }
    common.map(|common| vec![common]).ok_or(reason)
}

/// The forms on a linear space of one more dimension than their number. It keeps the first coordinates, and the rest
/// are random combinations of those, with coefficients up to `size`.
fn section(model: &Model, size: i64, rng: &mut Random, budget: &Budget) -> Option<Vec<Form>> {
    let kept = model.forms.len() + 2;
    (kept..model.variables).try_fold(model.forms.clone(), |forms, i| {
        let terms = (0..kept).map(|j| (Monomial::power(j, 1), rng.random_range(-size..=size).into()));
        let image = Sparse::new(&Rationals, terms);
        budget.check()?;
        forms.iter().map(|f| f.substitute_while(&Rationals, i, &image, budget)).collect()
    })
}

/// Ruppert's matrix of a plane curve of degree d: the conditions for `(g·dx + h·dy)/f` to be closed, with at most a
/// simple pole along the curve and none at infinity.
///
/// If `f = uv` modulo a prime past d, then `deg v·du/u − deg u·dv/v` is such a form, or for a power of u the
/// differential of `x^(deg u)/u` or the like. So full rank proves that the reduction is geometrically integral.
fn ruppert(form: &Form, degree: u32, budget: &Budget) -> Outcome<FullRank> {
    let f = form.substitute(&Rationals, 0, &term(Monomial::default()));
    let (x, y, zero) = (term(Monomial::power(1, 1)), term(Monomial::power(2, 1)), Form::default());
    // The numerator of the derivative of g/f.
    let slope = |g: &Form, i| {
        let product = g.mul(&Rationals, &f.derivative(&Rationals, i));
        f.mul(&Rationals, &g.derivative(&Rationals, i)).add(&Rationals, &product.neg(&Rationals))
    };
    let curl = |g: &Form, h: &Form| slope(g, 2).add(&Rationals, &slope(h, 1).neg(&Rationals));
    let mut columns = Vec::new();
    for monomial in monomials(3, degree - 2, MOST_COLUMNS / 2).ok_or(TOO_LARGE)? {
        budget.check().ok_or(NO_TIME)?;
        let m = term(monomial.with_exponent(0, 0));
        columns.extend([curl(&m, &zero), curl(&zero, &m)]);
        if monomial.exponent(0) == 0 {
            columns.push(curl(&m.mul(&Rationals, &y), &m.mul(&Rationals, &x).neg(&Rationals)));
        }
    }
    let mut rows = BTreeMap::new();
    for (j, column) in columns.iter().enumerate() {
        for (monomial, c) in column.terms() {
            rows.entry(monomial).or_insert_with(|| vec![Rational::ZERO; columns.len()])[j] = c.clone();
        }
    }
    FullRank::new(rows.into_values().collect(), budget).ok_or(REDUCIBLE)
}

/// Macaulay's matrix of the singular locus of a curve cut out by several forms, with one random row more.
///
/// Full rank leaves the locus a length of at most one, so the reduction is smooth but for one node at most. It is
/// connected, and a node that parted it would be a base point of the canonical system, which has none here. So it is
/// geometrically integral. The extra row spares factoring the discriminant, whose primes mostly give one node.
fn macaulay(forms: &[Form], rng: &mut Random, budget: &Budget) -> Outcome<FullRank> {
    let (n, excess) = (forms.len() + 2, forms.iter().map(|f| f.degree().max(1) - 1).sum::<u32>());
    forms.iter().all(|f| !f.is_zero()).then_some(()).ok_or(SINGULAR)?;
    monomials(n, excess + 1, MOST_COLUMNS).ok_or(TOO_LARGE)?;
    let minors = jacobian::minors(&Rationals, forms, n, forms.len(), budget).ok_or(NO_TIME)?;
    // On a smooth curve, the minors span every form of degree 3·excess − 1.
    for degree in excess + 1..3 * excess {
        let all = monomials(n, degree, MOST_COLUMNS).ok_or(TOO_LARGE)?;
        let places: BTreeMap<_, _> = all.iter().zip(0..).collect();
        let mut rows =
            vec![Vec::from_iter(all.iter().map(|_| Rational::from(rng.random_range(-999..=999i64))))];
        for f in forms.iter().chain(&minors) {
            for multiplier in monomials(n, degree - f.degree(), MOST_COLUMNS).ok_or(TOO_LARGE)? {
                let mut row = vec![Rational::ZERO; all.len()];
                f.terms().iter().for_each(|(m, c)| row[places[&m.times(&multiplier)]] = c.clone());
                rows.push(row);
            }
        }
        if let Some(matrix) = FullRank::new(rows, budget) {
            return Ok(matrix);
        }
        budget.check().ok_or(NO_TIME)?;
    }
    Err(SINGULAR)
}
