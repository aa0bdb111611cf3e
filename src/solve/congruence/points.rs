//! The density of the zeros of a system over a prime field, without listing them where that can be done.

use super::density::Density;
use super::structure::{Modular, components, scaling_variable, solved, univariate_roots};
use super::univariate::{CommonRoots, LOW_DEGREE};
use crate::algebra::ideal::variables;
use crate::algebra::{Dense, Monomial, Sparse};
use crate::arith::{BigModulus, FiniteField, Gcd, Integer, Natural, Prime, Ring, WordModulus};
use crate::budget::Budget;
use crate::cell::Substitution;
use crate::cell::residue::{Zeros, zeros};

/// The most zeros that are listed.
pub const MOST_LISTED: usize = 1 << 16;
/// The highest degree at which a repeated factor is looked for.
const MOST_FACTORED: usize = 64;
/// The most fibres that are counted one by one.
const MOST_FIBRES: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Points<'a> {
    p: &'a Prime,
    field: &'a BigModulus,
    budget: &'a Budget<'a>,
    /// The fibres that this count may take, given how many like it there are.
    fibres: u64,
}

impl<'a> Points<'a> {
    pub fn new(p: &'a Prime, field: &'a BigModulus, budget: &'a Budget) -> Self {
        Self { p, field, budget, fibres: MOST_FIBRES }
    }

    /// `None` if the budget runs out, or the field is too large for the system.
    pub fn density(&self, system: &[Modular]) -> Option<Density> {
        let (p, field) = (self.p, self.field);
        self.budget.charge(system.iter().map(|f| 64 + 16 * f.terms().len()).sum())?;
        let system =
            Vec::from_iter(system.iter().map(|f| f.clone().into_function(field)).filter(|f| !f.is_zero()));
        if system.iter().any(|f| f.degree() == 0) {
            return Some(Density::ZERO);
        }
        let groups = components(system.iter());
        if groups.len() != 1 {
            return groups.iter().try_fold(Density::ONE, |product, group| {
                Some(product.times(&self.density(&Vec::from_iter(group.iter().map(|&i| system[i].clone())))?))
            });
        }
        if let Some(plane) =
            system.iter().filter(|f| f.degree() == 1).find_map(|f| Substitution::zeros_of(field, f))
        {
            return self.on(&system, &plane);
        }
        let occurring = variables(&system);
        if occurring.len() == 1 && system.iter().all(|f| f.degree() > LOW_DEGREE) {
            return Some(Density::new(CommonRoots::new(field, &system, self.budget)?.count(self.budget)?, 1));
        }
        if let Some((variable, roots)) = univariate_roots(field, &system, self.budget) {
            return if system.len() == 1 {
                Some(Density::new(roots.len(), 1))
            } else {
                self.over(&system, variable, roots.len() as u64, roots)
            };
        }
        if let [f] = &system[..]
            && f.degree() == 2
            && p.as_word() != Some(2)
        {
            return self.quadric(f.clone());
        }
        for (i, f) in system.iter().enumerate() {
            let others = [&system[..i], &system[i + 1..]].concat();
            if let Some((variable, value)) = solved(field, f, others.iter()) {
                let others = Vec::from_iter(others.iter().map(|g| g.substitute(field, variable, &value)));
                return Some(self.density(&others)?.over(1));
            }
            let is_own = |&x: &usize| f.degree_in(x) == 1 && others.iter().all(|g| g.degree_in(x) == 0);
            if let Some(variable) = f.variables().into_iter().find(is_own) {
                // `a·x + b` has one root where `a` is not zero, and p where both are.
                let rows = f.coefficients_in(variable);
                let with = |more: &[Modular]| self.density(&[&others, more].concat());
                return Some(with(&[])?.minus(with(&rows[1..])?, p).over(1).plus(with(&rows)?, p));
            }
        }
        if let Some(lower) = occurring.iter().find_map(|&x| self.deflated(&system, x)) {
            return self.density(&lower);
        }
        if let Some(x) = scaling_variable(system.iter(), &occurring) {
            let at = |value| self.on(&system, &Substitution::along(x, value, Natural::ZERO));
            return Some(
                at(Natural::ONE)?.times(&Density::new(p.get() - 1u8, 0)).plus(at(Natural::ZERO)?, p),
            );
        }
        if let [f] = &system[..]
            && let Some(density) = self.binomial(f).or_else(|| self.normalised(f))
        {
            return Some(density);
        }
        if system.len() >= occurring.len()
            && let Zeros::All { points, .. } = zeros(field, &system, MOST_LISTED, self.budget)
        {
            return Some(Density::new(points.len(), occurring.len()));
        }
        let size = p.as_word().filter(|&size| size <= self.fibres)?;
        let x = *occurring.iter().max_by_key(|&&x| system.iter().map(|f| f.degree_in(x)).max())?;
        match (&system[..], &occurring[..]) {
            ([f], &[a, b]) => self.curve(f, a + b - x, size),
            _ => self.over(&system, x, size, (0..size).map(Natural::from)),
        }
    }

    /// The density, in the whole space, of the zeros on a hyperplane.
    pub fn on(&self, system: &[Modular], plane: &Substitution<Natural>) -> Option<Density> {
        let restricted = system.iter().map(|f| plane.apply(self.field, f.clone(), self.budget));
        Some(self.density(&restricted.collect::<Option<Vec<_>>>()?)?.over(1))
    }

    /// The same for the zeros where a variable has one of so many values.
    fn over(
        &self,
        system: &[Modular],
        x: usize,
        count: u64,
        values: impl IntoIterator<Item = Natural>,
    ) -> Option<Density> {
        let each = Self { fibres: self.fibres / count.max(1), ..*self };
        values.into_iter().try_fold(Density::ZERO, |sum, value| {
            Some(sum.plus(each.on(system, &Substitution::along(x, value, Natural::ZERO))?, self.p))
        })
    }

    /// A system of lower degree with as many zeros, since `x^e` takes each value as often as `x^gcd(e, p - 1)` does.
    fn deflated(&self, system: &[Modular], x: usize) -> Option<Vec<Modular>> {
        let exponents = system.iter().flat_map(Sparse::terms).map(|term| term.0.exponent(x));
        let e = exponents.filter(|&k| k > 0).reduce(Gcd::gcd)?;
        let spare = e / e.gcd((self.p.get() - 1u8) % e);
        let lower = |(m, c): &(Monomial, Natural)| (m.with_exponent(x, m.exponent(x) / spare), c.clone());
        (spare > 1)
            .then(|| system.iter().map(|f| Sparse::new(self.field, f.terms().iter().map(lower))).collect())
    }

    /// Where two terms are not zero, their quotient takes each of its values equally often.
    fn binomial(&self, f: &Modular) -> Option<Density> {
        let ([(m, a), (n, b)], field, units) = (f.terms(), self.field, self.p.get() - 1u8) else {
            return None;
        };
        let occurring = f.variables();
        let index = occurring
            .iter()
            .fold(units.clone(), |index, &x| index.gcd(Natural::from(m.exponent(x).abs_diff(n.exponent(x)))));
        let is_value = field.pow(&field.mul(&field.neg(a), &field.inverse(b)?), &(&units / &index)).is_one();
        let on_torus = if is_value { units.pow(occurring.len() - 1) * index } else { Natural::ZERO };
        let vanishing = self.density(&[m, n].map(|m| Sparse::new(field, [(m.clone(), Natural::ONE)])))?;
        Some(vanishing.plus(Density::new(on_torus, occurring.len()), self.p))
    }

    /// For a singular curve `y² = g(x)·h(x)²`, once its square is completed. It has as many points as `y² = g(x)`, but
    /// for one over each root of `h`.
    fn normalised(&self, f: &Modular) -> Option<Density> {
        let (p, field, [u, v]) = (self.p, self.field, <[usize; 2]>::try_from(f.variables()).ok()?);
        let (x, y) = if f.degree_in(v) == 2 { (u, v) } else { (v, u) };
        let (a, rest) = complete_square(field, f, y)?;
        let square = Dense::from_sparse(field, &rest.scale(field, &field.neg(&a)));
        let lead = square.coefficients().last().filter(|_| square.degree() <= MOST_FACTORED)?;
        let factors =
            square.factors(field, self.budget).filter(|all| all.iter().any(|factor| factor.1 > 1))?;
        let odd = factors.iter().filter(|factor| factor.1 % 2 == 1);
        let g = odd.fold(Dense::new(field, vec![lead.clone()]), |g, factor| g.mul(field, &factor.0));
        let roots = factors.iter().filter(|factor| factor.0.degree() == 1 && factor.1 > 1);
        let excess: Integer =
            roots.map(|(h, _)| character(field, &g.evaluate(field, &field.neg(&h.coefficients()[0])))).sum();
        let smooth = g
            .to_sparse(field, x)
            .add(field, &Sparse::new(field, [(Monomial::power(y, 2), field.integer(-1))]));
        Some(self.density(&[smooth])?.minus(Density::new(excess, 2), p))
    }

    /// One count of roots in `y` for each value of the other variable.
    fn curve(&self, f: &Modular, y: usize, size: u64) -> Option<Density> {
        let words = &WordModulus::new(size);
        let rows = f.map(words, |c| words.nth(c)).coefficients_in(y);
        let rows = Vec::from_iter(rows.iter().map(|row| Dense::from_sparse(words, row)));
        let count = (0..size).try_fold(0, |count, x| {
            self.budget.charge(rows.len().pow(2))?;
            let x = words.word(x);
            let fibre = Dense::new(words, Vec::from_iter(rows.iter().map(|row| row.evaluate(words, &x))));
            Some(
                count
                    + if fibre.is_zero() {
                        size
                    } else {
                        fibre.roots_while(words, self.budget)?.len() as u64
                    },
            )
        });
        Some(Density::new(count?, 2))
    }

    /// For odd p: completes squares, and reads the count off the rank and the discriminant.
    fn quadric(&self, mut f: Modular) -> Option<Density> {
        let (p, field) = (self.p, self.field);
        let (mut rank, mut discriminant) = (0usize, Natural::ONE);
        while f.degree() == 2 {
            self.budget.charge(f.terms().len())?;
            let Some(x) = f.variables().into_iter().find(|&x| f.degree_in(x) == 2) else {
                let pair = Vec::from_iter(f.terms().last()?.0.factors().map(|factor| factor.0));
                let sum = Sparse::variable(field, pair[0]).add(field, &Sparse::variable(field, pair[1]));
                f = f.substitute(field, pair[1], &sum);
                continue;
            };
            let a;
            (a, f) = complete_square(field, &f, x)?;
            (rank, discriminant) = (rank + 1, field.mul(&discriminant, &a));
        }
        if f.degree() == 1 {
            return Some(Density::ONE.over(1));
        }
        let value = f.terms().first().map_or(Natural::ZERO, |term| field.neg(&term.1));
        let signed = if rank / 2 % 2 == 0 { discriminant } else { field.neg(&discriminant) };
        let excess = match (rank % 2, value.is_zero()) {
            (0, true) => character(field, &signed) * (p.get() - 1u8),
            (0, false) => -character(field, &signed),
            _ => character(field, &field.mul(&signed, &value)),
        };
        Some(Density::ONE.over(1).plus(Density::new(excess, rank / 2 + 1), p))
    }
}

/// The `a` and `rest` with `f = a·(x + …)² + rest`, if `a` is a constant and p is odd.
fn complete_square(field: &BigModulus, f: &Modular, x: usize) -> Option<(Natural, Modular)> {
    let [c, b, a] = <[Modular; 3]>::try_from(f.coefficients_in(x)).ok()?;
    let a = a.terms().last().filter(|term| term.0.is_one())?.1.clone();
    let factor = field.inverse(&field.mul(&a, &field.integer(-4)))?;
    Some((a, c.add_multiple(field, &b.mul(field, &b), &factor)))
}

/// Legendre's symbol.
fn character(field: &BigModulus, a: &Natural) -> Integer {
    if a.is_zero() { 0 } else { field.sqrt(a).map_or(-1, |_| 1) }.into()
}
