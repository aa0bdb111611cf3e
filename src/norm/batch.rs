//! Many polynomials on many polydiscs: vector lanes first, then one word, then the search, each for the cells
//! that are still open.

use std::borrow::Cow;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::dominant::Dominant;
use super::inexact::fixed_valuation;
use super::system::{Coefficient, System};
use super::tier::Tier;
use super::valuations::{OPEN, Valuations, is_open};
use super::vectors::Vectors;
use crate::arith::Truncated;
use crate::budget::{Budget, Limits, limit_setters};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Qp, Valuation};
use crate::polynomial::{Names, Polynomial};
use crate::space::Polydisc;

/// Fewer polydiscs than this would leave too many lanes idle.
const FEWEST_FOR_LANES: usize = 6;

/// The number of terms times polydiscs that is worth handing to another thread.
const WORK_PER_TASK: usize = 1 << 18;

const STOPPED: Error = Error::Stopped("every norm");

/// Valuations by polydisc and polynomial.
type Exceptions = Vec<((usize, usize), Valuation)>;

/// Polynomials made ready for taking their norms on many polydiscs.
///
/// ```
/// use polydisc::{Norms, Polydisc, Polynomial, Qp};
///
/// let (q2, t) = (Qp::new(2)?, Polynomial::variable("T"));
/// let norms = Norms::new(&q2, &[t.pow(2) - 1, t + 1])?;
/// let table = norms.valuations(&[Polydisc::unit(&q2, 1), Polydisc::new(&q2, [1], [5])?])?;
/// assert_eq!(table.get(0, 0), 0.into());
/// assert!(table.row(1).eq([6.into(), 1.into()]));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Debug)]
pub struct Norms<K: LocalField = Qp> {
    field: K,
    names: Names,
    /// `None` if all are constants, which fit any dimension.
    dimension: Option<usize>,
    system: System<K::Element>,
    limits: Limits,
    /// The instruction set that the kernels use.
    pub(super) level: Level,
    vectors: OnceLock<Option<Vectors>>,
    word: OnceLock<Option<Tier<K::Word, 1>>>,
}

impl<K: LocalField> Norms<K> {
    /// Prepares `polynomials`, whose [`variables`](Self::variables) are pooled.
    ///
    /// # Errors
    /// If a coefficient does not belong to `field`.
    pub fn new(field: &K, polynomials: &[Polynomial]) -> Result<Self> {
        precompiled!(Norms::prepare, fn(&K, &[Polynomial]) -> Result<Norms<K>>)(field, polynomials)
    }

    fn prepare(field: &K, polynomials: &[Polynomial]) -> Result<Self> {
        let all = Names::union(polynomials.iter().map(|f| &f.names));
        let names = all.coordinates(field);
        let terms = polynomials.iter().map(|f| f.exact.terms().len()).sum();
        let mut system = System::with_capacity(polynomials.len(), terms);
        for f in polynomials {
            if f.names.has_symbols(field) {
                system.push(
                    f.in_coordinates(field, &names)?.terms(),
                    |c| Ok(Coefficient::other(c.clone())),
                    if f.is_exact() { None } else { f.over(&all)?.errors_in(field) },
                )?;
                continue;
            }
            let f = if f.names == names { Cow::Borrowed(f) } else { Cow::Owned(f.over(&names)?) };
            f.uncertainty.iter().try_for_each(|u| u.check_field(field))?;
            system.push(f.exact.terms(), |c| Coefficient::of(field, c), f.errors_in(field))?;
        }
        let varies = !names.is_empty() && polynomials.iter().any(|f| f.degree() > 0);
        let dimension = varies.then_some(names.len());
        let (vectors, word) = Default::default();
        Ok(Self {
            field: field.clone(),
            names,
            dimension,
            system: system.close(),
            limits: Limits::default(),
            level: Level::new(),
            vectors,
            word,
        })
    }

    limit_setters!([limits]
        /// Some norms are no answer, though, so here the call ends in [`Error::Stopped`].
        time_limit,
        cancellation
    );

    /// The names of the variables, in coordinate order: the longest list among the polynomials if it holds
    /// them all, and else all of them in natural order.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    /// The [`valuation`](Polynomial::valuation) of each polynomial on each polydisc.
    ///
    /// # Errors
    /// If a polydisc has another field or dimension, inexact coefficients do not fix a norm, or time runs out.
    pub fn valuations(&self, discs: &[Polydisc<K>]) -> Result<Valuations> {
        precompiled!(Norms::tabulate, fn(&Norms<K>, &[Polydisc<K>]) -> Result<Valuations>)(self, discs)
    }

    fn tabulate(&self, discs: &[Polydisc<K>]) -> Result<Valuations> {
        let (polynomials, budget) = (self.system.members.len(), self.limits.start());
        let build =
            || self.vectors.get_or_init(|| Vectors::new(&self.field, &self.system, self.level)).as_ref();
        let vectors = (discs.len() >= FEWEST_FOR_LANES).then(build).flatten();
        let lanes = vectors.map_or(1, Vectors::width);
        let mut cells = vec![OPEN; discs.len().next_multiple_of(lanes) * polynomials];
        let share = WORK_PER_TASK.div_ceil(self.system.terms.len() + 1).next_multiple_of(lanes);
        let task = |start: usize, discs: &[Polydisc<K>], cells: &mut [i32]| {
            (start == 0 || budget.has_time()).then_some(()).ok_or(STOPPED)?;
            let open = match vectors {
                Some(vectors) => {
                    Vectors::sweep::<K>()(vectors, self.level, &self.system, discs, cells, &|discs| {
                        self.check(discs)
                    })?
                }
                None => self.check(discs).map(|()| true)?,
            };
            if open { self.finish(start, discs, cells, lanes, &budget) } else { Ok(Vec::new()) }
        };
        let exceptions = if discs.len() <= share || polynomials == 0 {
            task(0, discs, &mut cells)?.into_iter().collect()
        } else if rayon::current_num_threads() == 1 {
            // Waking the one thread of the pool can take as long as the work.
            let tasks = discs.chunks(share).zip(cells.chunks_mut(share * polynomials)).enumerate();
            let results = tasks.map(|(i, (discs, cells))| task(i * share, discs, cells));
            results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
        } else {
            let tasks = discs.par_chunks(share).zip(cells.par_chunks_mut(share * polynomials)).enumerate();
            // Gathering every result first makes the error the earliest one, on any number of threads.
            let results: Vec<_> = tasks.map(|(i, (discs, cells))| task(i * share, discs, cells)).collect();
            results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
        };
        let ramification = self.field.ramification();
        Ok(Valuations { discs: discs.len(), polynomials, ramification, lanes, cells, exceptions })
    }

    #[inline(always)]
    fn check(&self, discs: &[Polydisc<K>]) -> Result<()> {
        let (field, dimension) = (&self.field, self.dimension);
        let fits =
            |disc: &Polydisc<K>| disc.field() == field && dimension.is_none_or(|n| n == disc.dimension());
        let misfit = discs.iter().find(|disc| !fits(disc));
        misfit.map_or(Ok(()), |disc| disc.check_in(&self.field, self.dimension.unwrap_or(disc.dimension())))
    }

    /// Fills the open cells of `discs`, which are numbered from `start`, and returns what no cell can hold.
    fn finish(
        &self,
        start: usize,
        discs: &[Polydisc<K>],
        cells: &mut [i32],
        lanes: usize,
        budget: &Budget,
    ) -> Result<Exceptions> {
        let (system, mut exceptions) = (&self.system, Vec::new());
        let tier =
            self.word.get_or_init(|| Some(Tier::new(self.field.word()?.clone(), system, Truncated::reduce)));
        let mut word = tier
            .as_ref()
            .zip(system.divisors.as_ref())
            .map(|(tier, divisors)| (tier, divisors, tier.block(divisors)));
        for (i, disc) in discs.iter().enumerate() {
            let first = Valuations::position(lanes, system.members.len(), i, 0);
            let row = system.members.iter().enumerate().zip(cells.iter_mut().skip(first).step_by(lanes));
            for (visit, ((j, member), cell)) in row.filter(|entry| is_open(*entry.1)).enumerate() {
                if let Some((tier, divisors, block)) = &mut word {
                    [*cell] = dispatch!(Level::baseline(), simd => {
                        if visit == 0 {
                            tier.load(simd, block, divisors, &discs[i..=i], Truncated::reduce);
                        }
                        tier.cells(simd, block, (system, divisors), j).0
                    });
                }
                if is_open(*cell) {
                    let terms = system.terms_of(member, self.field.exact());
                    let terms = terms.iter().map(|(monomial, c)| (*monomial, &**c));
                    let stated = Dominant::of_while(terms, disc, budget).ok_or(STOPPED)?;
                    let valuation = fixed_valuation(stated, member.uncertainty.as_deref(), disc, &[])?;
                    exceptions.push(((start + i, j), valuation));
                }
            }
        }
        Ok(exceptions)
    }
}
