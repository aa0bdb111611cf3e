//! Valuations at one fixed precision, on a block of polydiscs at once.
//!
//! All counts are doubled, and a Taylor coefficient that vanishes at this precision gets an odd one. So the
//! least count is even just when a known coefficient attains it, and is a finished cell.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Simd;

use super::monomials::Divisors;
use super::rows::Level;
use super::system::{Coefficient, System};
use super::valuations::OPEN;
use crate::algebra::Monomial;
use crate::arith::{Lanes, Rational};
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
pub struct Block<S, const N: usize> {
    /// At the centres.
    values: Vec<[S; N]>,
    /// At the radii, as doubled orders.
    weights: Vec<[i32; N]>,
    /// The least weight of a variable.
    least: [i32; N],
    /// `OPEN` for a polydisc that is not a vertex or a point within the integers.
    unfit: [i32; N],
}

impl<L: Lanes<N>, const N: usize> Tier<L, N> {
    pub fn new<E>(lanes: L, system: &System<E>, image: impl Fn(&L, &E) -> Option<L::Scalar>) -> Self {
        let (mut terms, mut tops) =
            (Vec::with_capacity(system.terms.len()), Vec::with_capacity(system.terms.len()));
        let degrees: Vec<_> = system.monomials.all().iter().map(Monomial::degree).collect();
        let outlines = system.members.iter().map(|member| {
            let (start, mut content, mut fit) = (tops.len(), lanes.precision(), member.uncertainty.is_none());
            for (number, c) in &system.terms[member.terms.clone()] {
                let c = match c {
                    Coefficient::Short(n) => Some(lanes.natural(*n)),
                    Coefficient::Other(c) => image(&lanes, c),
                };
                fit &= c.is_some();
                let c = c.unwrap_or_else(|| lanes.natural(0));
                let order = lanes.capped_order(&c);
                content = content.min(order);
                if degrees[*number as usize] == member.degree {
                    tops.push((*number, count(order, lanes.precision())));
                }
                terms.push((*number, c));
            }
            fit.then_some(Outline {
                content: 2 * content as i32,
                degree: member.degree,
                tops: start..tops.len(),
            })
        });
        let members = outlines.collect();
        let degree = system.members.iter().map(|member| member.degree as usize).max().unwrap_or(0);
        let higher = (1..degree.min(LEVELS)).map(|_| OnceLock::new()).collect();
        Self { lanes, members, tops, first: Level::first(system, terms), higher }
    }

    pub fn block(&self, divisors: &Divisors) -> Block<L::Scalar, N> {
        let (size, ones) = (divisors.quotients.len(), std::array::from_fn(|_| self.lanes.natural(1)));
        Block { values: vec![ones; size], weights: vec![[0; N]; size], least: [0; N], unfit: [0; N] }
    }

    /// Fills `block` from at most `N` polydiscs.
    #[inline(always)]
    pub fn load<K: LocalField>(
        &self,
        block: &mut Block<L::Scalar, N>,
        divisors: &Divisors,
        discs: &[Polydisc<K>],
        image: impl Fn(&L, &K::Element) -> Option<L::Scalar>,
    ) {
        // A term with this weight never beats the value at the centre, so smaller radii need no more.
        let most = self.lanes.precision() as i32 + 1;
        let mut least = [2 * most; N];
        block.unfit = [0; N];
        for &(variable, number) in &divisors.variables {
            let mut weights = [2 * most; N];
            let lanes = block.values[number].iter_mut().zip(&mut weights).zip(&mut block.unfit);
            for (((value, weight), unfit), polydisc) in lanes.zip(discs) {
                let disc = &polydisc.discs()[variable];
                let centre = match K::as_rational(disc.centre()).and_then(Rational::to_i64) {
                    Some(n) => Some(self.lanes.natural(n)),
                    None => image(&self.lanes, disc.centre()),
                };
                match (radius_order(polydisc.field(), disc.digits()), centre) {
                    (Some(order @ 0..), Some(centre)) => {
                        (*value, *weight) = (centre, 2 * order.min(most.into()) as i32)
                    }
                    _ => *unfit = OPEN,
                }
            }
            lower(&mut least, &weights, 0);
            block.weights[number] = weights;
        }
        block.least = least;
        for &[product, a, b] in &divisors.products {
            let (mut values, mut weights) = (block.values[a].clone(), block.weights[a]);
            for (x, y) in values.iter_mut().zip(&block.values[b]) {
                *x = self.lanes.product(x, y);
            }
            for (x, y) in weights.iter_mut().zip(&block.weights[b]) {
                *x += y;
            }
            (block.values[product], block.weights[product]) = (values, weights);
        }
    }

    /// The cell of polynomial `j` on each polydisc of `block`.
    #[inline(always)]
    pub fn cells<E>(
        &self,
        simd: impl Simd,
        block: &Block<L::Scalar, N>,
        source: (&System<E>, &Divisors),
        j: usize,
    ) -> [i32; N] {
        let Some(outline) = &self.members[j] else { return [OPEN; N] };
        let mut best = self.counts(simd, block, &self.first.terms[self.first.rows[j].terms.clone()]);
        let (mut level, mut floor) = (&self.first, [outline.content; N]);
        for degree in 1..=outline.degree {
            for (floor, least) in floor.iter_mut().zip(&block.least) {
                *floor += least;
            }
            if !any_below(&floor, 0, &best) {
                break;
            }
            if degree == outline.degree {
                for &(number, count) in &self.tops[outline.tops.clone()] {
                    lower(&mut best, &block.weights[number as usize], count);
                }
                break;
            }
            let build = || level.next(degree, &self.first, source, &self.lanes);
            let Some(Some(next)) = self.higher.get(degree as usize - 1).map(|cell| cell.get_or_init(build))
            else {
                lower(&mut best, &floor, OPEN);
                break;
            };
            level = next;
            for row in &level.rows[level.members[j].clone()] {
                let weights = &block.weights[row.exponent as usize];
                if any_below(weights, outline.content, &best) {
                    let counts = self.counts(simd, block, &level.terms[row.terms.clone()]);
                    for lane in 0..N {
                        best[lane] = best[lane].min(counts[lane] + weights[lane]);
                    }
                }
            }
        }
        for (best, unfit) in best.iter_mut().zip(&block.unfit) {
            *best |= unfit;
        }
        best
    }

    #[inline(always)]
    fn counts(&self, simd: impl Simd, block: &Block<L::Scalar, N>, terms: &[(u32, L::Scalar)]) -> [i32; N] {
        let mut counts = [0; N];
        for (doubled, order) in counts.iter_mut().zip(self.lanes.orders(simd, terms, &block.values)) {
            *doubled = count(order, self.lanes.precision());
        }
        counts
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

/// Lowers each of `best` to `bounds + offset`.
#[inline(always)]
fn lower<const N: usize>(best: &mut [i32; N], bounds: &[i32; N], offset: i32) {
    for (best, bound) in best.iter_mut().zip(bounds) {
        *best = (*best).min(bound + offset);
    }
}

/// Whether `bounds + offset` is below `best` in any lane.
#[inline(always)]
fn any_below<const N: usize>(bounds: &[i32; N], offset: i32, best: &[i32; N]) -> bool {
    let mut signs = 0;
    for (bound, best) in bounds.iter().zip(best) {
        signs |= bound + offset - best;
    }
    signs < 0
}
