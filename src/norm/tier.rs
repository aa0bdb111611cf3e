//! Valuations at one fixed precision, on a block of polydiscs at once.
//!
//! All counts are doubled, and a Taylor coefficient that vanishes at this precision gets an odd one. So the
//! least count is even just when a known coefficient attains it, and is a finished cell.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Simd;

use super::counts::Counts;
use super::monomials::Divisors;
use super::rows::Level;
use super::system::{Coefficient, System};
use super::valuations::OPEN;
use crate::algebra::Monomial;
use crate::arith::{Aligned, Lanes, Rational};
use crate::field::{LocalField, Valuation};
use crate::space::Polydisc;

/// Taylor coefficients of a higher degree than this are left to the search.
const LEVELS: usize = 32;

/// The images of a system's polynomials in `L`. Higher Taylor coefficients are built when first needed.
#[derive(Debug)]
pub struct Tier<L: Lanes<N>, const N: usize> {
    pub lanes: L,
    members: Vec<Option<Outline>>,
    /// The monomial number and the count of each term of top degree.
    tops: Vec<(u32, i32)>,
    first: Level<L::Scalar>,
    higher: Vec<OnceLock<Option<Level<L::Scalar>>>>,
}

/// What is known of an exact, integral polynomial before any centre.
#[derive(Debug)]
struct Outline {
    /// Twice the least order of a coefficient.
    content: i32,
    degree: u32,
    tops: Range<usize>,
}

/// The monomials on up to `N` polydiscs.
pub struct Block<L: Lanes<N>, const N: usize> {
    /// At the centres.
    values: Vec<Aligned<[L::Scalar; N], L::Alignment>>,
    /// At the radii, as doubled orders.
    weights: Vec<Aligned<Counts<N>, L::Alignment>>,
    /// The least weight of a variable.
    least: Counts<N>,
    /// `OPEN` for a polydisc that is not a vertex or a point within the integers.
    unfit: Counts<N>,
}

impl<L: Lanes<N>, const N: usize> Tier<L, N> {
    pub fn new<E>(lanes: L, system: &System<E>, image: impl Fn(&L, &E) -> Option<L::Scalar>) -> Self {
        let (mut terms, mut tops) =
            (Vec::with_capacity(system.terms.len()), Vec::with_capacity(system.terms.len()));
        let degrees: Vec<_> = system.monomials.all().iter().map(Monomial::degree).collect();
        let outlines = system.members.iter().map(|member| {
            let (start, mut fit) = (tops.len(), member.uncertainty.is_none());
            let own = &system.terms[member.terms.clone()];
            terms.extend(own.iter().map(|(number, c)| match c {
                Coefficient::Short(n) => (*number, lanes.natural(*n)),
                Coefficient::Other(c) => {
                    let c = image(&lanes, c);
                    fit &= c.is_some();
                    (*number, c.unwrap_or_else(|| lanes.natural(0)))
                }
            }));
            let own = &terms[member.terms.clone()];
            let lower = own.iter().take_while(|term| degrees[term.0 as usize] < member.degree).count();
            let precision = lanes.precision();
            tops.extend(
                own[lower..].iter().map(|(number, c)| (*number, count(lanes.capped_order(c), precision))),
            );
            let content = own[..lower].iter().map(|term| 2 * lanes.capped_order(&term.1) as i32);
            let content = content
                .chain(tops[start..].iter().map(|top| top.1 & !OPEN))
                .fold(2 * precision as i32, i32::min);
            fit.then_some(Outline { content, degree: member.degree, tops: start..tops.len() })
        });
        let members = outlines.collect();
        let degree = system.members.iter().map(|member| member.degree as usize).max().unwrap_or(0);
        let higher = (1..degree.min(LEVELS)).map(|_| OnceLock::new()).collect();
        Self { lanes, members, tops, first: Level::first(system, terms), higher }
    }

    pub fn block(&self, divisors: &Divisors) -> Block<L, N> {
        let (size, ones) = (divisors.quotients.len(), std::array::from_fn(|_| self.lanes.natural(1)));
        let zeros = Counts([0; N]);
        let (values, weights) = (vec![Aligned(ones, []); size], vec![Aligned(zeros, []); size]);
        Block { values, weights, least: zeros, unfit: zeros }
    }

    /// Fills `block` from at most `N` polydiscs.
    #[inline(always)]
    pub fn load<K: LocalField>(
        &self,
        simd: impl Simd,
        block: &mut Block<L, N>,
        divisors: &Divisors,
        discs: &[Polydisc<K>],
        image: impl Fn(&L, &K::Element) -> Option<L::Scalar>,
    ) {
        // A term with this weight never beats the value at the centre, so smaller radii need no more.
        let most = self.lanes.precision() as i32 + 1;
        let mut least = Counts::splat(simd, 2 * most);
        block.unfit = Counts::splat(simd, 0);
        for &(variable, number) in &divisors.variables {
            let (values, weights) = (&mut block.values[number].0, &mut block.weights[number].0);
            *weights = Counts::splat(simd, 2 * most);
            self.gather(discs, variable, (values, &mut weights.0, &mut block.unfit.0), &image);
        }
        for &(_, number) in &divisors.variables {
            least = least.min(simd, block.weights[number].0);
        }
        block.least = least;
        let (values, weights) = (&mut block.values[..], &mut block.weights[..]);
        for &[product, a, b] in &divisors.products {
            values[product].0 = self.lanes.products(simd, &values[a].0, &values[b].0);
            weights[product].0 = weights[a].0.plus(simd, weights[b].0);
        }
    }

    /// Reads one coordinate of each polydisc. Apart from the kernels, this loop keeps all it needs in registers.
    #[inline(never)]
    fn gather<K: LocalField>(
        &self,
        discs: &[Polydisc<K>],
        variable: usize,
        (values, weights, unfit): (&mut [L::Scalar; N], &mut [i32; N], &mut [i32; N]),
        image: impl Fn(&L, &K::Element) -> Option<L::Scalar>,
    ) {
        let most = i64::from(self.lanes.precision()) + 1;
        for (lane, polydisc) in (0..N).zip(discs) {
            let disc = &polydisc.discs()[variable];
            let Some(order @ 0..) = radius_order(polydisc.field(), disc.digits()) else {
                unfit[lane] = OPEN;
                continue;
            };
            weights[lane] = 2 * order.min(most) as i32;
            if let Some(n) = K::as_rational(disc.centre()).and_then(Rational::to_i64) {
                values[lane] = self.lanes.natural(n);
            } else if let Some(centre) = image(&self.lanes, disc.centre()) {
                values[lane] = centre;
            } else {
                unfit[lane] = OPEN;
            }
        }
    }

    /// The cell of polynomial `j` on each polydisc of `block`.
    #[inline(always)]
    pub fn cells<E>(
        &self,
        simd: impl Simd,
        block: &Block<L, N>,
        source: (&System<E>, &Divisors),
        j: usize,
    ) -> Counts<N> {
        let Some(outline) = &self.members[j] else { return Counts::splat(simd, OPEN) };
        let mut best = self.counts(simd, block, &self.first.terms[self.first.rows[j].terms.clone()]);
        let content = Counts::splat(simd, outline.content);
        let (mut level, mut floor) = (&self.first, content);
        for degree in 1..=outline.degree {
            floor = floor.plus(simd, block.least);
            if !floor.any_below(simd, best) {
                break;
            }
            if degree == outline.degree {
                for &(number, count) in &self.tops[outline.tops.clone()] {
                    let weights = block.weights[number as usize].0;
                    best = best.min(simd, weights.plus(simd, Counts::splat(simd, count)));
                }
                break;
            }
            let build = || level.next(degree, &self.first, source, &self.lanes);
            let Some(Some(next)) = self.higher.get(degree as usize - 1).map(|cell| cell.get_or_init(build))
            else {
                best = best.min(simd, floor.plus(simd, Counts::splat(simd, OPEN)));
                break;
            };
            level = next;
            for row in &level.rows[level.members[j].clone()] {
                let weights = block.weights[row.exponent as usize].0;
                if weights.plus(simd, content).any_below(simd, best) {
                    let counts = self.counts(simd, block, &level.terms[row.terms.clone()]);
                    best = best.min(simd, counts.plus(simd, weights));
                }
            }
        }
        best.or(simd, block.unfit)
    }

    /// The [`count`] of a sum in each lane.
    #[inline(always)]
    fn counts(&self, simd: impl Simd, block: &Block<L, N>, terms: &[(u32, L::Scalar)]) -> Counts<N> {
        let orders = Counts(self.lanes.orders(simd, terms, &block.values));
        let vanished = orders.plus(simd, Counts::splat(simd, 1 - self.lanes.precision() as i32));
        orders.plus(simd, orders).plus(simd, vanished.max(simd, Counts::splat(simd, 0)))
    }
}

#[inline(always)]
fn count(order: u32, precision: u32) -> i32 {
    2 * order as i32 + i32::from(order == precision)
}

/// The order of a radius, if it is whole. A point has the largest.
#[inline(always)]
fn radius_order(field: &impl LocalField, digits: &Valuation) -> Option<i64> {
    match field.ramification() {
        1 => digits.to_i64(),
        e => (digits * e).to_i64(),
    }
    .or(digits.is_infinite().then_some(i64::MAX))
}
