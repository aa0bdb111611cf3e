//! Counting and describing the solutions of polynomial equations modulo any integer.

mod boxes;
mod classes;
mod count;
mod density;
mod local;
mod points;
mod repeated;
mod structure;
mod univariate;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use num_bigint::BigUint;

use self::boxes::Part;
pub use self::classes::{ResidueClass, ResidueClasses};
use self::count::Counter;
use self::density::Density;
use self::local::Local;
use crate::algebra::Sparse;
use crate::arith::{BigRing, BitTest, Gcd, Natural, Prime, Rational, UnsignedAbs, factor, to_biguint};
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::{Error, Limit, Result};
use crate::polynomial::{Names, Polynomial};

const VARIABLES: Limit = Limit { what: "the number of variables in a congruence", most: 200 };
const BITS: Limit = Limit { what: "the bits in the modulus times the number of variables", most: 1 << 22 };
/// The steps of a count that is given no limit.
const STEPS: usize = 1 << 29;
/// The steps in which equations with a repeated factor are first tried as they stand.
const QUICK_STEPS: usize = 1 << 20;

/// Polynomial equations modulo a positive integer. Their solutions are counted without being listed.
///
/// ```
/// use polydisc::{BigUint, Congruence};
///
/// let solutions = Congruence::new(&["x^2 = 0".parse()?], 1u128 << 100)?.solve();
/// assert_eq!(solutions.count(), Some(&BigUint::from(1u64 << 50)));
/// let classes: Vec<_> = solutions.classes().map(|class| class.to_string()).collect();
/// assert_eq!(classes, ["0 mod 1125899906842624"]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Congruence {
    names: Names,
    equations: Vec<Sparse<Rational>>,
    modulus: Natural,
    hints: BTreeSet<Natural>,
    limits: Limits,
}

impl Congruence {
    /// The system `polynomials ≡ 0`. Coefficients are exact, and their denominators are prime to the modulus.
    pub fn new(polynomials: &[Polynomial], modulus: impl Into<Rational>) -> Result<Self> {
        let given = modulus.into();
        let Some(modulus) = given.as_integer().and_then(|n| n.as_ubig()).filter(|n| !n.is_zero()) else {
            return Err(Error::Setting(format!("the modulus must be a positive integer, not {given}")));
        };
        if polynomials.is_empty() {
            return Err(Error::Empty("there is no polynomial to solve".into()));
        }
        if !polynomials.iter().all(Polynomial::is_exact) {
            return Err(Error::Inexact("a congruence needs exact coefficients".into()));
        }
        let names = Names::union(polynomials.iter().map(|f| &f.names));
        VARIABLES.check(names.len())?;
        BITS.check(modulus.bit_len() * names.len())?;
        let equations = polynomials.iter().map(|f| Ok(f.over(&names)?.exact)).collect::<Result<Vec<_>>>()?;
        let mut coefficients = equations.iter().flat_map(Sparse::terms).map(|term| &term.1);
        if let Some(c) = coefficients.find(|c| !c.is_integer() && !c.denominator().gcd(modulus).is_one()) {
            let shared = c.denominator().gcd(modulus);
            return Err(Error::Undefined(format!(
                "the coefficient {c}, whose denominator shares the factor {shared} with the modulus,"
            )));
        }
        Ok(Self {
            names,
            equations,
            modulus: modulus.clone(),
            hints: BTreeSet::new(),
            limits: Limits::default(),
        })
    }

    /// The names of the coordinates, in order.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    /// Gives numbers that share factors with the modulus, such as its large primes, to spare the search for them.
    /// They need not be prime, and one that shares no factor does no harm.
    pub fn factors(mut self, factors: impl IntoIterator<Item = impl Into<Rational>>) -> Self {
        self.hints.extend(factors.into_iter().map(|n| n.into().numerator().unsigned_abs()));
        self
    }

    limit_setters!([limits]
        /// They are the cells that the count and the classes examine together.
        evaluations,
        /// It runs from the start of [`solve`](Self::solve), and covers the classes too.
        time_limit,
        cancellation,
        observe
    );

    /// Counts the solutions. With no limit on time or evaluations, it stops after a fixed amount of work.
    pub fn solve(&self) -> Residues {
        let budget = self.limits.start();
        let parts = self.parts(&budget);
        let count =
            parts.as_ref().ok().map(|parts| to_biguint(&parts.iter().map(|part| &part.count).product()));
        Residues { parts, count, dimension: self.names.len(), budget }
    }

    /// The solutions modulo each prime power, or modulo one that has none, or else why they are not known.
    fn parts(&self, budget: &Budget) -> Result<Vec<Part>, String> {
        let is_limited = self.limits.time.is_some() || self.limits.evaluations.is_some();
        let (mut parts, mut obstacle, mut rest) = (Vec::new(), None, self.modulus.clone());
        let mut unfactored = rest.clone();
        for hint in
            self.hints.iter().filter(|&hint| !hint.is_zero() && *hint < self.modulus).map(Some).chain([None])
        {
            let (primes, resisting) =
                factor(hint.map_or_else(|| rest.clone(), |hint| hint.gcd(&rest)), budget);
            resisting.iter().chain(&primes).for_each(|divisor| _ = rest.remove(divisor));
            for p in primes {
                let digits = unfactored.remove(&p).expect("a prime is above 1") as u32;
                let p = Prime::new(&Rational::integer(p.into())).expect("the factor is prime");
                let work = budget.allowing(if is_limited { usize::MAX } else { STEPS });
                match self.part(&p, digits, budget, &work) {
                    Some(part) if part.count.is_zero() => return Ok(vec![part]),
                    Some(part) => parts.push(part),
                    None if work.has_time() => _ = obstacle.get_or_insert(format!("the zeros modulo {p} are too many, or too singular, to count")),
                    None => _ = obstacle.get_or_insert(format!("the count at the prime {p} needs more than the usual work; give a time limit to go on")),
                }
            }
        }
        if !unfactored.is_one() {
            obstacle = Some(format!(
                "{unfactored} was not factored; give the modulus as a product if its primes are known"
            ));
        }
        match obstacle {
            None => Ok(parts),
            Some(_) if budget.is_cancelled() => Err("the work was cancelled".into()),
            Some(_) if !budget.has_time() && unfactored.is_one() => Err("the time ran out".into()),
            Some(_) if self.limits.evaluations == Some(budget.spent()) && unfactored.is_one() => {
                Err("the evaluations ran out".into())
            }
            Some(reason) => Err(reason),
        }
    }

    fn part(&self, p: &Prime, digits: u32, budget: &Budget, work: &Budget) -> Option<Part> {
        let system = Local::new(p, digits, &self.equations, work)?;
        let whole = |work: &Budget| Counter::new(p, budget, work).density(system.clone());
        let in_parts = |parts: Vec<(i32, Vec<_>)>| {
            let work = &work.allowing(work.steps_left() / 2);
            let local = |(sign, part): (i32, Vec<_>)| {
                Some((Density::new(sign, 0), Local::new(p, digits, &part, work)?))
            };
            Counter::new(p, budget, work).sum(parts.into_iter().map(local).collect::<Option<_>>()?)
        };
        let density = repeated::parted(&self.equations, p, digits, work)
            .and_then(|parts| whole(&work.allowing(QUICK_STEPS)).or_else(|| in_parts(parts)))
            .or_else(|| whole(work))?;
        let count = density.of(p, digits * self.names.len() as u32);
        Some(Part { p: p.clone(), ring: BigRing::new(p, digits), system, count })
    }
}

/// The solutions of a [`Congruence`].
#[derive(Debug)]
pub struct Residues {
    parts: Result<Vec<Part>, String>,
    count: Option<BigUint>,
    dimension: usize,
    budget: Budget<'static>,
}

impl Residues {
    /// The number of solutions with coordinates from 0 up to the modulus, or `None` if it is undecided.
    pub fn count(&self) -> Option<&BigUint> {
        self.count.as_ref()
    }

    /// Why the count is undecided, if it is.
    pub fn reason(&self) -> Option<&str> {
        self.parts.as_ref().err().map(String::as_str)
    }

    /// Disjoint classes that hold the solutions, each found when it is asked for. There are none if the count is
    /// undecided.
    pub fn classes(&self) -> ResidueClasses<'_> {
        ResidueClasses::new(self.parts.as_deref().ok(), self.dimension, &self.budget)
    }
}
