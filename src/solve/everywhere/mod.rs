//! Solubility of a variety at every place of Q.
//!
//! A small rational point settles all places. Otherwise a curve inside the variety has a smooth point modulo all
//! but a few primes, and those and the reals are examined one by one.

mod finite;
mod minors;
mod model;
mod points;
mod quadric;
mod real;
mod reduction;
mod residues;
#[cfg(test)]
mod tests;

use num_bigint::BigUint;

use self::model::{Form, Model};
use self::quadric::Quadric;
use super::places::{Everywhere, Place, Suspects, share_of_rest};
use super::{Domain, Hyperelliptic, Solver};
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::{Error, Limit, Result};
use crate::field::Qp;
use crate::polynomial::{Names, Polynomial};

const DEGREE: Limit = Limit { what: "the degree of an equation to test at every place", most: 100 };
const VARIABLES: Limit = Limit { what: "the number of variables in a system", most: 200 };

/// The common zeros of polynomials over Q, to be tested over the reals and at every prime at once.
///
/// ```
/// use polydisc::{Domain, Variety};
///
/// // Selmer's cubic has a point at every place, though none over Q.
/// let selmer = Variety::projective(&["3x^3 + 4y^3 + 5z^3".parse()?])?;
/// assert_eq!(selmer.everywhere()?.soluble(), Some(true));
///
/// // No sum of three cubes is 4 modulo 9.
/// let cubes = Variety::affine(&["x^3 + y^3 + z^3 = 4".parse()?], Domain::Integers)?;
/// assert_eq!(cubes.everywhere()?.failing, [polydisc::Place::Prime(3u8.into())]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Variety {
    /// All have the same variables.
    equations: Vec<Polynomial>,
    /// Where affine coordinates lie, or `None` in projective space.
    domain: Option<Domain>,
    limits: Limits,
}

impl Variety {
    /// The solutions of `equations = 0`, with coordinates in each Q_p or in each Z_p, and any real ones.
    ///
    /// # Errors
    /// If there is no equation, or one is inexact or past the limits of size.
    pub fn affine(equations: &[Polynomial], domain: Domain) -> Result<Self> {
        Self::new(equations, Some(domain))
    }

    /// The solutions of homogeneous equations, other than the origin.
    ///
    /// # Errors
    /// If a polynomial is not homogeneous, and as for [`affine`](Self::affine).
    pub fn projective(equations: &[Polynomial]) -> Result<Self> {
        match equations.iter().find(|f| !f.exact.is_homogeneous()) {
            Some(f) => Err(Error::Unsupported(format!(
                "a projective variety needs homogeneous polynomials, not {f}"
            ))),
            None => Self::new(equations, None),
        }
    }

    fn new(equations: &[Polynomial], domain: Option<Domain>) -> Result<Self> {
        if equations.is_empty() {
            return Err(Error::Empty("there is no polynomial to solve".into()));
        }
        if !equations.iter().all(Polynomial::is_exact) {
            return Err(Error::Inexact("a variety over Q needs exact coefficients, with no O(p^n)".into()));
        }
        let names = Names::union(equations.iter().map(|f| &f.names));
        VARIABLES.check(names.len())?;
        equations.iter().try_for_each(|f| DEGREE.check(f.degree()))?;
        let equations = equations.iter().map(|f| f.over(&names)).collect::<Result<_>>()?;
        Ok(Self { equations, domain, limits: Limits::default() })
    }

    limit_setters!([limits]
        /// They are the places that are examined.
        evaluations,
        /// What is left is undecided.
        time_limit,
        cancellation
    );

    /// The places of Q at which there is no point.
    ///
    /// The list can be proved whole for a geometrically irreducible hypersurface, and for a complete intersection
    /// of positive dimension whose projective closure is smooth. In one variable it can if there is a rational root,
    /// or if the discriminants of quadratic and cubic factors force a root modulo almost every prime. Where it cannot,
    /// [`Everywhere::reason`] says why.
    ///
    /// # Errors
    /// If the equations are past the limits of a [`Hyperelliptic`] curve, or of the search at one prime.
    pub fn everywhere(&self) -> Result<Everywhere> {
        let budget = &self.limits.start();
        if let ([equation], Some(Domain::Field)) = (&self.equations[..], self.domain) {
            match Hyperelliptic::new(equation).and_then(|curve| curve.everywhere_while(budget)) {
                Err(Error::Unsupported(_)) => {}
                answer => return answer,
            }
        }
        let equations: Vec<Form> = self.equations.iter().map(|f| f.exact.clone()).collect();
        let n = self.equations[0].variables().len();
        if points::has_small_point(&equations, n, self.domain) {
            return Ok(Everywhere::default());
        }
        let model = Model::new(equations, n, self.domain, budget);
        let quadric = Quadric::new(&model, budget);
        let suspects = match &quadric {
            Some(quadric) if !model.is_integral() && quadric.is_isotropic_at_every_prime() => {
                Suspects::new(0, vec![])
            }
            _ => reduction::suspects(&model, &share_of_rest(budget, 0.75)),
        };
        suspects.examine(budget, &|place, budget| {
            // A point over Q_p need not be integral.
            let is_enough = |&has_point: &bool| !has_point || !model.is_integral() || *place == Place::Real;
            if let Some(verdict) =
                quadric.as_ref().map(|quadric| quadric.has_point_at(place)).filter(is_enough)
            {
                return Ok(Some(verdict));
            }
            match place {
                _ if model.is_empty() => Ok(Some(false)),
                Place::Real => Ok(real::has_point(&model, budget)),
                Place::Prime(p) => match residues::has_point(&model, p, budget) {
                    None => self.search(p, budget),
                    verdict => Ok(verdict),
                },
            }
        })
    }

    fn search(&self, p: &BigUint, budget: &Budget) -> Result<Option<bool>> {
        let mut solver = Solver::new(&Qp::new(p)?).precision(1);
        solver.limits = budget.limits.clone();
        solver.limits.time = budget.limits.time.map(|limit| limit.saturating_sub(budget.elapsed()));
        let verdict = match self.domain {
            Some(domain) => solver.domain(domain).soluble(&self.equations),
            None => solver.soluble_projective(&self.equations),
        };
        Ok(verdict?.is_soluble())
    }
}
