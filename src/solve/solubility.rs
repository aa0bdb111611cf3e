//! Whether equations have a solution at all.

use super::system::{Chart, Findings, Goal, Solution};
use super::{Solubility, Solver};
use crate::algebra::Sparse;
use crate::arith::Ring;
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::polynomial::Polynomial;
use crate::space::{Disc, Polydisc};

impl<K: LocalField> Solver<K> {
    /// Whether `polynomials` have a common zero in the solver's domain.
    ///
    /// ```
    /// use polydisc::{Qp, Solubility, Solver};
    ///
    /// let conic = ["2x^2 + 5y^2 - 1".parse()?];
    /// assert_eq!(Solver::new(&Qp::new(5)?).soluble(&conic)?, Solubility::Insoluble);
    /// assert_eq!(Solver::new(&Qp::new(7)?).soluble(&conic)?.is_soluble(), Some(true));
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`roots`](Self::roots).
    pub fn soluble(&self, polynomials: &[Polynomial]) -> Result<Solubility<K>> {
        let verdict =
            precompiled!(Solver::affine_verdict, fn(&Solver<K>, &[Polynomial]) -> Result<Solubility<K>>);
        verdict(self, polynomials)
    }

    fn affine_verdict(&self, polynomials: &[Polynomial]) -> Result<Solubility<K>> {
        if self.is_restricted() {
            return self.restricted_verdict(polynomials);
        }
        let names = self.variables(polynomials)?;
        if names.len() == 1 {
            let found = self.roots(polynomials)?;
            let zero = || self.root(Solution::exact(vec![self.field.exact().zero()]));
            return Ok(match found.roots.into_iter().next().or_else(|| found.infinite.then(zero)) {
                Some(witness) => Solubility::Soluble(witness),
                None if found.complete => Solubility::Insoluble,
                None => {
                    Solubility::Undecided { unbounded: found.undecided.is_empty(), regions: found.undecided }
                }
            });
        }
        if let Some(verdict) = self.soluble_curve(polynomials)? {
            return Ok(verdict);
        }
        Ok(self.verdict(vec![self.findings(polynomials, &names, Goal::Any, &self.budget())?], false))
    }

    /// Whether homogeneous `polynomials` have a common zero other than the origin. The witness is integral, and
    /// its first unit coordinate is 1. The domain makes no difference. Constraints apply to such a vector.
    ///
    /// ```
    /// use polydisc::{Qp, Solubility, Solver};
    ///
    /// let squares = ["x^2 + y^2 + z^2 + w^2".parse()?];
    /// assert_eq!(Solver::new(&Qp::new(2)?).soluble_projective(&squares)?, Solubility::Insoluble);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a polynomial is not homogeneous or not exact, even in a constraint, if there is a start, and as for
    /// [`roots`](Self::roots).
    pub fn soluble_projective(&self, polynomials: &[Polynomial]) -> Result<Solubility<K>> {
        let verdict =
            precompiled!(Solver::projective_verdict, fn(&Solver<K>, &[Polynomial]) -> Result<Solubility<K>>);
        verdict(self, polynomials)
    }

    fn projective_verdict(&self, polynomials: &[Polynomial]) -> Result<Solubility<K>> {
        let (names, exact) = (self.variables(polynomials)?, self.field.exact());
        let (budget, equations) = (self.budget(), self.equations(polynomials, &names)?);
        if let Some((f, _)) = polynomials.iter().zip(&equations).find(|pair| !pair.1.is_homogeneous()) {
            return Err(Error::Unsupported(format!(
                "a projective variety needs homogeneous polynomials, not {f}"
            )));
        }
        if self.is_restricted() {
            return self.restricted_projective(polynomials);
        }
        let (n, one) = (names.len(), Sparse::constant(exact, exact.one()));
        let chart = |unit: usize| {
            let restrict = |f: &Sparse<_>| {
                f.substitute(exact, unit, &one).renumber(exact, |i| i - usize::from(i > unit))
            };
            let orders = (0..n - 1).map(|i| Some((i < unit).into())).collect();
            Chart::new(&self.field, equations.iter().map(restrict).collect(), orders, &budget)
        };
        let mut charts = Vec::from_iter((0..n).map(chart));
        self.decide(&mut charts, Goal::Any, &budget);
        Ok(self.verdict(charts.into_iter().map(|chart| chart.found).collect(), true))
    }

    /// If they are projective, each chart has left out the coordinate at its own place, which is 1.
    fn verdict(&self, charts: Vec<Findings<K>>, are_projective: bool) -> Solubility<K> {
        let (field, one) = (&self.field, self.field.exact().one());
        let (mut regions, mut unbounded) = (Vec::new(), false);
        for (place, mut found) in charts.into_iter().enumerate() {
            if let Some(mut solution) = found.solutions.pop() {
                solution.point.splice(place..place, are_projective.then(|| one.clone()));
                return Solubility::Soluble(self.root(solution));
            }
            unbounded |= found.is_unbounded;
            regions.extend(found.open.iter().map(|region| {
                let mut discs = region.discs().to_vec();
                discs.splice(
                    place..place,
                    are_projective.then(|| Disc::canonical(field, &one, Valuation::INFINITE)),
                );
                Polydisc::of(field, discs)
            }));
        }
        if regions.is_empty() && !unbounded {
            Solubility::Insoluble
        } else {
            Solubility::Undecided { regions, unbounded }
        }
    }
}
