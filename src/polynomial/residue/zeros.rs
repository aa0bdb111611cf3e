//! Every rational zero of a system, found one coordinate at a time.

use super::{anisotropic, assign, is_absurd, univariate_roots};
use crate::arith::FiniteField;
use crate::polynomial::Sparse;
use crate::polynomial::dense::Proceed;
use crate::polynomial::ideal::{Ideal, Work, allowance, variables};

/// The steps for a whole search, and for one elimination within it.
const STEPS: usize = 1 << 21;
const ELIMINATION_STEPS: usize = 1 << 19;
/// Trying this many points costs less than elimination.
const FEW_POINTS: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Zeros<E> {
    /// Every rational zero, in lexicographic order, as values of the `variables` that occur in the system. If
    /// `finite`, the zeros over the algebraic closure are proved to be finitely many too.
    All { variables: Vec<usize>, points: Vec<Vec<E>>, finite: bool },
    /// There are more rational zeros than were asked for.
    Many,
    /// Nothing is proved. Over a large field, this is the usual answer for a curve.
    Unknown,
}

/// The common zeros of `system`, if they number at most `most`. The work is bounded.
pub fn zeros<F: FiniteField>(
    field: &F,
    system: &[Sparse<F::Elem>],
    most: usize,
    proceed: Proceed,
) -> Zeros<F::Elem> {
    let system: Vec<_> = system.iter().filter(|f| !f.is_zero()).cloned().collect();
    let variables = variables(&system);
    let ideal = Ideal::new(field, &system, &mut allowance(ELIMINATION_STEPS, proceed));
    let finite = ideal.as_ref().is_some_and(Ideal::is_zero_dimensional);
    let start = ideal.as_ref().filter(|_| finite).map_or(&system[..], Ideal::basis);
    let point = vec![None; variables.len()];
    let work = &mut allowance(STEPS, proceed);
    let mut search = Search { field, variables: &variables, point, points: Vec::new(), most, work };
    let is_done = search.solve(start).is_some();
    let mut points = search.points;
    if !is_done {
        return if points.len() > most { Zeros::Many } else { Zeros::Unknown };
    }
    points.sort_by_cached_key(|point| point.iter().map(|x| field.number(x)).collect::<Vec<_>>());
    Zeros::All { variables, points, finite }
}

/// Its methods return `None` to end the search early.
struct Search<'a, F: FiniteField> {
    field: &'a F,
    variables: &'a [usize],
    point: Vec<Option<F::Elem>>,
    points: Vec<Vec<F::Elem>>,
    most: usize,
    work: &'a mut Work<'a>,
}

impl<F: FiniteField> Search<'_, F> {
    fn solve(&mut self, system: &[Sparse<F::Elem>]) -> Option<()> {
        (self.work)(self.point.len()).then_some(())?;
        if is_absurd(system) {
            return Some(());
        }
        let Some(unset) = self.point.iter().position(Option::is_none) else {
            self.points.push(self.point.iter().flatten().cloned().collect());
            return (self.points.len() <= self.most).then_some(());
        };
        if let Some((variable, roots)) = univariate_roots(self.field, system, self.work) {
            return self.branch(system, variable, roots);
        }
        // Fixing a variable of the narrowest equation prunes soonest.
        let Some(narrowest) = system.iter().map(Sparse::variables).min_by_key(Vec::len) else {
            return self.enumerate(system, self.variables[unset]);
        };
        let size = usize::try_from(self.field.size()).unwrap_or(usize::MAX);
        let occurring = variables(system);
        if size <= 3 || size.saturating_pow(occurring.len() as u32) <= FEW_POINTS {
            return self.enumerate(system, narrowest[0]);
        }
        let mut share = allowance(ELIMINATION_STEPS, &|| true);
        let work = &mut |steps| share(steps) && (self.work)(steps);
        if let Some(smaller) = anisotropic::split(self.field, system, work) {
            return self.solve(&smaller);
        }
        let Some(ideal) = Ideal::new(self.field, system, work) else {
            return self.enumerate(system, narrowest[0]);
        };
        if let Some(roots) = super::coordinates(&ideal, self.field, occurring[0], work) {
            return self.branch(ideal.basis(), occurring[0], roots);
        }
        if let Some((variable, roots)) = univariate_roots(self.field, ideal.basis(), work) {
            return self.branch(ideal.basis(), variable, roots);
        }
        match anisotropic::split(self.field, ideal.basis(), work) {
            Some(smaller) => self.solve(&smaller),
            None => self.enumerate(system, narrowest[0]),
        }
    }

    fn enumerate(&mut self, system: &[Sparse<F::Elem>], variable: usize) -> Option<()> {
        let field = self.field;
        let size = usize::try_from(field.size()).ok().filter(|&size| size <= STEPS / 16)?;
        self.branch(system, variable, (0..size).map(|i| field.nth(&i.into())))
    }

    fn branch(
        &mut self,
        system: &[Sparse<F::Elem>],
        variable: usize,
        values: impl IntoIterator<Item = F::Elem>,
    ) -> Option<()> {
        let place = self.variables.partition_point(|&i| i < variable);
        for value in values {
            let rest = assign(self.field, system, variable, &value, self.work)?;
            self.point[place] = Some(value);
            self.solve(&rest)?;
        }
        self.point[place] = None;
        Some(())
    }
}
