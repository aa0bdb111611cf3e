//! What the points of a hypersurface modulo p show. A smooth one lifts, by Hensel's lemma, and with none at all there is
//! no point over Q_p.

use num_bigint::BigUint;
use rand::{RngExt, SeedableRng};

use super::model::Model;
use super::points::{LINES, on_line, reduce};
use crate::algebra::Sparse;
use crate::arith::{Gcd, Natural, Random, Ring, WordModulus};
use crate::budget::Budget;
use crate::cell::hensel;

/// A few random lines are tried, and then every line through one point if that is all of a plane with few points.
pub fn has_point(model: &Model, p: &BigUint, budget: &Budget) -> Option<bool> {
    let ([form], Ok(p), n @ 2..) = (&model.forms[..], u64::try_from(p), model.variables) else { return None };
    model.denominators.iter().all(|c| c % p != 0).then_some(())?;
    let (field, mut rng) = (WordModulus::new(p), Random::seed_from_u64(p));
    let f = reduce(&field, form);
    let reduction = Reduction { cover: (1..n).find_map(|x| Cover::new(&field, &f, x, p)), field, f };
    let (field, cover, mut point) = (&reduction.field, reduction.cover.as_ref(), vec![0; n]);
    let axis = |line: usize| cover.map_or(1 + line % (n - 1), |cover| cover.variable);
    point[0] = field.one();
    for line in 0..LINES * cover.map_or(1, |cover| cover.index) {
        point[1..].fill_with(|| field.word(rng.random_range(0..p)));
        if reduction.meets(&mut point, axis(line)) == Some(true) {
            return Some(true);
        }
    }
    // Past this, only a reduction that is singular can have so few points.
    (n == 3 && p <= u64::from(form.degree()).pow(4)).then_some(())?;
    let (axis, one) = (axis(0), field.one());
    let at = |first, other| if axis == 1 { [first, one, other] } else { [first, other, one] };
    let at_infinity = (!model.is_integral()).then(|| at(0, one));
    if at_infinity.is_some() && reduction.f.evaluate(field, &at(0, 0)) == 0 {
        return reduction.is_smooth_at(&at(0, 0)).then_some(true);
    }
    for mut point in at_infinity.into_iter().chain((0..p).map(|t| at(one, field.word(t)))) {
        budget.check()?;
        if reduction.meets(&mut point, axis)? {
            return Some(true);
        }
    }
    Some(false)
}

struct Reduction {
    field: WordModulus,
    f: Sparse<u64>,
    cover: Option<Cover>,
}

impl Reduction {
    /// Whether a line along an axis, which is the cover's if there is one, has a smooth zero or no zero.
    fn meets(&self, point: &mut [u64], axis: usize) -> Option<bool> {
        let field = &self.field;
        if let Some(cover) = &self.cover
            && let value @ 1.. = cover.value.evaluate(field, point)
        {
            return Some(field.pow(&value, &cover.powers) == field.one());
        }
        let roots = Some(on_line(field, &self.f, point, axis)).filter(|f| !f.is_zero())?.roots(field);
        let is_smooth = roots.iter().any(|&root| {
            point[axis] = root;
            self.is_smooth_at(point)
        });
        (is_smooth || roots.is_empty()).then_some(is_smooth)
    }

    fn is_smooth_at(&self, zero: &[u64]) -> bool {
        hensel::gradient(&self.field, &self.f, zero).iter().any(|&slope| slope != 0)
    }
}

/// An equation `x^k = value`, where `k` is prime to p. Euler's criterion tells which lines meet it.
struct Cover {
    variable: usize,
    value: Sparse<u64>,
    /// The number of k-th powers among the units, and their index.
    powers: Natural,
    index: usize,
}

impl Cover {
    fn new(field: &WordModulus, f: &Sparse<u64>, variable: usize, p: u64) -> Option<Self> {
        let (own, rest): (Vec<_>, Vec<_>) =
            f.terms().iter().cloned().partition(|it| it.0.exponent(variable) > 0);
        let [(power, c)] = &own[..] else { return None };
        let k = Some(u64::from(power.degree())).filter(|k| power.factors().count() == 1 && k % p != 0)?;
        let (value, index) =
            (Sparse::new(field, rest).scale(field, &field.neg(&field.inverse(c)?)), k.gcd(p - 1));
        Some(Self { variable, value, powers: ((p - 1) / index).into(), index: index as usize })
    }
}
