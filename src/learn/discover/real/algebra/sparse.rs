//! Which few of many columns explain a target: orthogonal least squares, with a beam.

use fearless_simd::{Level, dispatch};

use super::pool::Piece;
use super::sample::{Column, product};
use crate::budget::Budget;
use crate::learn::discover::real::columns::update;
use crate::learn::least_squares::dot;
use crate::sort::Arrange;

/// The share of a column's square below which what is left of it is rounding.
const DEPENDENT: f64 = 1e-13;

/// An orthonormal basis, and what it leaves of a target.
#[derive(Clone)]
pub struct Span {
    basis: Vec<Column>,
    residuals: Column,
}

impl Span {
    pub fn new(target: Column, columns: impl IntoIterator<Item = Column>) -> Self {
        let mut span = Self { basis: Vec::new(), residuals: target };
        for column in columns {
            span.push(column);
        }
        span
    }

    /// Widens it, unless it holds the column already. Gives the target's part along the new direction.
    fn push(&mut self, mut column: Column) -> Option<f64> {
        let whole = dot(&column, &column);
        // A second pass takes out what rounding left in the first.
        for unit in self.basis.iter().chain(&self.basis) {
            let along = dot(unit, &column);
            update(&mut column, unit, |x, unit| x - along * unit);
        }
        let size = Some(dot(&column, &column)).filter(|left| *left > 1e-20 * whole)?.sqrt();
        column.iter_mut().for_each(|x| *x /= size);
        let along = dot(&column, &self.residuals);
        update(&mut self.residuals, &column, |x, unit| x - along * unit);
        self.basis.push(column);
        Some(along)
    }

    pub fn error(&self) -> f64 {
        dot(&self.residuals, &self.residuals)
    }
}

/// The inner product of each piece, or of its square, with a column.
fn inner_products(pieces: &[&Piece], column: &[f64], is_squared: bool) -> Column {
    dispatch!(Level::new(), _simd => {
        let mut all = Vec::with_capacity(pieces.len());
        for piece in pieces {
            all.push(if is_squared { wide_dot(&piece.values, column, |x| x * x) } else { wide_dot(&piece.values, column, |x| x) });
        }
        all
    })
}

/// `Σ f(aᵢ)·bᵢ`, with enough separate sums to keep every vector unit busy.
#[inline(always)]
fn wide_dot(a: &[f64], b: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for i in 0..16 {
            sums[i] += f(a[i]) * b[i];
        }
    }
    let sums: [f64; 4] = std::array::from_fn(|i| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]));
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (&a, b)| sum + f(a) * b)
}

/// A choice among pieces, each of which is multiplied by the same weights.
pub struct Pursuit<'a> {
    pub pieces: &'a [&'a Piece],
    pub weights: &'a [f64],
    /// The number of rows that errors count as, against the lengths of pieces.
    pub effective_rows: f64,
}

/// Some pieces, and for each other its square and its product with the target, both outside their span.
#[derive(Clone)]
struct State {
    span: Span,
    chosen: Vec<usize>,
    length: f64,
    squares: Column,
    products: Column,
}

/// A piece that might be added.
#[derive(Clone, Copy)]
pub struct Offer {
    pub place: usize,
    pub weight: f64,
    pub cost: f64,
}

impl Pursuit<'_> {
    /// The state with no piece, and the least square that each must keep.
    fn start(&self, span: &Span) -> (State, Column) {
        let weighted = |column| product(column, self.weights);
        let (basis, residuals) =
            (Vec::from_iter(span.basis.iter().map(|unit| weighted(unit))), weighted(&span.residuals));
        let (mut squares, mut least, mut along) = (Vec::new(), Vec::new(), Vec::new());
        let square_weights = weighted(self.weights);
        // A batch stays in the cache while it meets the whole basis.
        for batch in self.pieces.chunks(16) {
            let mut own = inner_products(batch, &square_weights, true);
            least.extend(own.iter().map(|square| DEPENDENT * square));
            basis.iter().for_each(|unit| {
                update(&mut own, &inner_products(batch, unit, false), |left, x| left - x * x)
            });
            squares.extend(own);
            along.extend(inner_products(batch, &residuals, false));
        }
        (State { span: span.clone(), chosen: Vec::new(), length: 0.0, squares, products: along }, least)
    }

    fn offers_to(&self, state: &State, least: &[f64], count: usize) -> Vec<Offer> {
        let (error, mut offers) = (state.span.error(), Vec::<Offer>::new());
        let (mut worst, mut bar) = (f64::MAX, f64::MAX);
        for (place, (&square, &along)) in state.squares.iter().zip(&state.products).enumerate() {
            let left = (error - along * along / square).max(1e-12 * error);
            if square > least[place] && left < bar {
                let cost = self.effective_rows / 2.0 * left.ln() + state.length + self.pieces[place].length;
                if cost < worst {
                    let rank = offers.partition_point(|offer| offer.cost <= cost);
                    offers.insert(rank, Offer { place, weight: along / square, cost });
                    offers.truncate(count);
                    if offers.len() == count {
                        worst = offers[count - 1].cost;
                        bar = ((worst - state.length) * 2.0 / self.effective_rows).exp();
                    }
                }
            }
        }
        offers
    }

    /// The pieces that add most to a span for their length, best first.
    pub fn offers(&self, span: &Span, count: usize) -> Vec<Offer> {
        let (state, least) = self.start(span);
        self.offers_to(&state, &least, count)
    }

    fn extended(&self, state: &State, place: usize) -> Option<State> {
        let mut state = state.clone();
        let along = state.span.push(product(&self.pieces[place].values, self.weights))?;
        let shares = inner_products(self.pieces, &product(state.span.basis.last()?, self.weights), false);
        update(&mut state.squares, &shares, |square, share| square - share * share);
        update(&mut state.products, &shares, |product, share| product - along * share);
        state.squares[place] = 0.0;
        state.chosen.push(place);
        state.length += self.pieces[place].length;
        Some(state)
    }

    /// The best set of each size with its cost, until the error is down to `floor` or time runs out.
    pub fn sets(
        &self,
        span: &Span,
        width: usize,
        depth: usize,
        floor: f64,
        budget: &Budget,
    ) -> Vec<(f64, Vec<usize>)> {
        let cost =
            |state: &State| self.effective_rows / 2.0 * (state.span.error() + floor).ln() + state.length;
        let (start, least) = self.start(span);
        let (mut sets, mut beam) = (vec![(cost(&start), Vec::new())], vec![start]);
        while sets.len() <= depth && beam[0].span.error() > floor && budget.has_time() {
            // Late pieces only make up for early mistakes, so the beam narrows.
            let width = (width >> sets.len().saturating_sub(3)).max(width.min(2));
            let count = if beam.len() == 1 { width } else { width.min(8) };
            let offers =
                |state| self.offers_to(state, &least, count).into_iter().map(move |offer| (offer, state));
            let mut offers: Vec<_> = beam.iter().flat_map(offers).collect();
            offers.arrange_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
            offers.dedup_by(|a, b| (a.0.cost - b.0.cost).abs() < 1e-4);
            let mut next: Vec<_> = offers
                .iter()
                .take(width)
                .filter_map(|(offer, state)| self.extended(state, offer.place))
                .collect();
            next.arrange_by(|a, b| cost(a).total_cmp(&cost(b)));
            let Some(best) = next.first() else { break };
            sets.push((cost(best), best.chosen.clone()));
            beam = next;
            if sets.iter().rev().skip(5).any(|earlier| earlier.0 < cost(&beam[0])) {
                break;
            }
        }
        sets
    }
}
