//! Gaussian elimination over a ring: one pivot step, with pivots that are units or have the least valuation.

use crate::arith::{Ring, Truncated};
use crate::budget::Budget;

/// Adds `factor·other` to `row`. It is inlined so that it takes on the vector instructions of its caller.
#[inline(always)]
pub fn add_multiple<R: Ring>(ring: &R, row: &mut [R::Elem], factor: &R::Elem, other: &[R::Elem]) {
    for (a, b) in row.iter_mut().zip(other) {
        *a = ring.mul_add(factor, b, a);
    }
}

/// The pivot step: clears one column of `row` with a multiple of `pivot`, and `factor` says which from the entry.
#[inline(always)]
fn eliminate<R: Ring>(
    ring: &R,
    row: &mut [R::Elem],
    column: usize,
    pivot: &[R::Elem],
    factor: impl FnOnce(&R::Elem) -> R::Elem,
) {
    if !ring.is_zero(&row[column]) {
        let factor = factor(&row[column]);
        add_multiple(ring, row, &factor, pivot);
    }
}

/// Moves the pivot of row `i` to `column`, by clearing that column in the other rows and in `carried`. No row is
/// scaled. False, with nothing changed, if the entry there is not a unit.
#[inline(always)]
pub fn exchange<R: Ring>(
    ring: &R,
    rows: &mut [Vec<R::Elem>],
    carried: &mut Vec<R::Elem>,
    i: usize,
    column: usize,
) -> bool {
    let Some(inverse) = ring.inverse(&ring.neg(&rows[i][column])) else { return false };
    let pivot = std::mem::take(&mut rows[i]);
    for row in rows.iter_mut().chain([carried]) {
        if !row.is_empty() {
            eliminate(ring, row, column, &pivot, |entry| ring.mul(entry, &inverse));
        }
    }
    rows[i] = pivot;
    true
}

/// Whether to go on to an operation on these coefficients. On long ones, each is worth a look at the clock.
#[inline]
pub fn may_combine<R: Ring>(ring: &R, coefficients: [&R::Elem; 2], budget: &Budget) -> Option<()> {
    const LONG: usize = 64;
    budget.if_long(coefficients.iter().any(|c| ring.cost(c) >= LONG)).check()
}

/// What pivoting by valuation asks of a ring modulo a power of π. Unlike in [`Truncated`], π need not be prime.
pub trait Valued: Ring {
    /// The exponent of π in `a`. For zero it is that of the modulus.
    fn exponent(&self, a: &Self::Elem) -> u32;

    /// Divides a row by `π^k`, of which it is a multiple.
    fn divide(&self, row: &mut [Self::Elem], k: u32);
}

impl<R: Truncated> Valued for R {
    fn exponent(&self, a: &R::Elem) -> u32 {
        self.order(a)
    }

    fn divide(&self, row: &mut [R::Elem], k: u32) {
        row.iter_mut().for_each(|a| *a = self.shift_down(a, k));
    }
}

/// A row of an [`Echelon`].
#[derive(Clone, Debug)]
pub struct Row<E> {
    /// The column in which it has a one, and every later row a zero.
    pub pivot: usize,
    /// The valuation of the pivot. The row was divided by that power of π, so as many top digits are arbitrary.
    pub order: u32,
    pub entries: Vec<E>,
}

impl<E> Row<E> {
    /// The pivot step for entries that grow: it passes over zeros, and can stop between long ones.
    fn clear(&self, ring: &impl Ring<Elem = E>, row: &mut [E], budget: &Budget) -> Option<()> {
        if ring.is_zero(&row[self.pivot]) {
            return Some(());
        }
        let (factor, mut products) = (ring.neg(&row[self.pivot]), 0);
        for (sum, a) in row.iter_mut().zip(&self.entries).filter(|pair| !ring.is_zero(pair.1)) {
            may_combine(ring, [a, &factor], budget)?;
            (*sum, products) = (ring.mul_add(a, &factor, sum), products + 1);
        }
        budget.charge(products * ring.cost(&factor) + self.entries.len() / 16)
    }
}

/// Rows in echelon form.
#[derive(Clone, Debug)]
pub struct Echelon<R: Ring> {
    ring: R,
    columns: usize,
    rows: Vec<Row<R::Elem>>,
}

impl<R: Ring> Echelon<R> {
    /// No rows yet. Pivots lie in the first `columns` columns, and any further ones are carried along.
    pub fn new(ring: &R, columns: usize) -> Self {
        Self { ring: ring.clone(), columns, rows: Vec::new() }
    }

    pub fn rows(&self) -> &[Row<R::Elem>] {
        &self.rows
    }

    pub fn is_pivot(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.pivot == column)
    }

    /// Clears the pivot columns of `row` by subtracting rows.
    pub fn reduce(&self, row: &mut [R::Elem]) {
        for other in &self.rows {
            eliminate(&self.ring, row, other.pivot, &other.entries, |a| self.ring.neg(a));
        }
    }

    /// [`reduce`](Self::reduce), for entries that grow.
    pub fn reduce_while(&self, row: &mut [R::Elem], budget: &Budget) -> Option<()> {
        self.rows.iter().try_for_each(|other| other.clear(&self.ring, row, budget))
    }

    /// Keeps `row` if it is independent of the others modulo π, and says whether it was.
    pub fn insert(&mut self, mut row: Vec<R::Elem>) -> bool {
        self.reduce(&mut row);
        (0..self.columns).any(|j| !self.ring.is_zero(&row[j]) && self.take(&mut row, j, 0))
    }

    /// [`insert`](Self::insert), which also clears the new pivot's column in the earlier rows, as Gauss and Jordan do.
    pub fn insert_fully(&mut self, mut row: Vec<R::Elem>, budget: &Budget) -> Option<bool> {
        self.reduce_while(&mut row, budget)?;
        let is_kept = self.insert(row);
        if is_kept && let [earlier @ .., new] = &mut self.rows[..] {
            earlier.iter_mut().try_for_each(|row| new.clear(&self.ring, &mut row.entries, budget))?;
        }
        Some(is_kept)
    }

    /// Once rows are [fully](Self::insert_fully) reduced, the combination of the pivot columns that gives this one.
    pub fn combination(&self, column: usize) -> Vec<R::Elem> {
        let mut x = vec![self.ring.zero(); self.columns];
        self.rows.iter().for_each(|row| x[row.pivot] = row.entries[column].clone());
        x
    }

    /// Takes a reduced row if its entry at `pivot` is a unit, and says whether it was.
    fn take(&mut self, row: &mut Vec<R::Elem>, pivot: usize, order: u32) -> bool {
        let Some(inverse) = self.ring.inverse(&row[pivot]) else { return false };
        row.iter_mut().for_each(|a| *a = self.ring.mul(a, &inverse));
        self.rows.push(Row { pivot, order, entries: std::mem::take(row) });
        true
    }

    /// The solution that is zero off the pivot columns, where the first carried column is the right-hand side.
    pub fn solution(&self) -> Vec<R::Elem> {
        self.solution_with(|_, x| x)
    }

    /// That solution, where `choose` may replace the value that a row gives to its unknown, last row first.
    pub fn solution_with(&self, choose: impl Fn(&Row<R::Elem>, R::Elem) -> R::Elem) -> Vec<R::Elem> {
        let (ring, zero) = (&self.ring, vec![self.ring.zero(); self.columns]);
        self.substitute_back(zero, |row, known| choose(row, ring.sub(&row.entries[self.columns], known)))
    }

    /// The solution that agrees with `x` off the pivot columns.
    pub fn solution_near(&self, mut x: Vec<R::Elem>) -> Vec<R::Elem> {
        self.rows.iter().for_each(|row| x[row.pivot] = self.ring.zero());
        self.substitute_back(x, |row, known| self.ring.sub(&row.entries[self.columns], known))
    }

    /// The vector of the kernel that is one in a column with no pivot, and zero in the other such columns.
    pub fn relation(&self, free: usize) -> Vec<R::Elem> {
        let mut x = vec![self.ring.zero(); self.columns];
        x[free] = self.ring.one();
        self.substitute_back(x, |_, known| self.ring.neg(known))
    }

    fn substitute_back(
        &self,
        mut x: Vec<R::Elem>,
        unknown: impl Fn(&Row<R::Elem>, &R::Elem) -> R::Elem,
    ) -> Vec<R::Elem> {
        for row in self.rows.iter().rev() {
            x[row.pivot] = unknown(row, &self.ring.dot(row.entries.iter().zip(&x)));
        }
        x
    }
}

impl<R: Valued> Echelon<R> {
    /// Eliminates with each pivot of the least valuation that is left, so that their orders rise and are those of
    /// Smith's normal form.
    ///
    /// It also gives the digits to which the carried columns are combinations of the others, and takes no pivot of a
    /// higher order than that. With none carried, those are all the digits of the ring.
    pub fn by_valuation(
        ring: &R,
        columns: usize,
        mut rest: Vec<Vec<R::Elem>>,
        budget: &Budget,
    ) -> Option<(Self, u32)> {
        let (mut echelon, mut order, digits) = (Self::new(ring, columns), 0, ring.exponent(&ring.zero()));
        let is_unit = |a: &R::Elem| !ring.is_zero(a) && ring.exponent(a) == 0;
        loop {
            for row in &mut rest {
                budget.check()?;
                echelon.reduce(row);
                if let Some(pivot) = row[..columns].iter().position(is_unit) {
                    echelon.take(row, pivot, order);
                }
            }
            rest.retain(|row| row.iter().any(|a| !ring.is_zero(a)));
            // With no unit left, a power of π divides all the rest, unless a carried column stands in the way.
            let mut least = digits - order;
            for row in &mut rest {
                budget.check()?;
                echelon.reduce(row);
                least = row.iter().map(|a| ring.exponent(a)).fold(least, u32::min);
            }
            order += least;
            if least == 0 || order == digits {
                return Some((echelon, order));
            }
            rest.iter_mut().for_each(|row| ring.divide(row, least));
        }
    }
}

/// The places of the rows that are independent, modulo π, of those before them. It reads no row after the rank
/// is full.
pub fn independent_rows<R: Ring>(
    ring: &R,
    rows: impl IntoIterator<Item = impl AsRef<[R::Elem]>>,
) -> Vec<usize> {
    let (mut echelon, mut places) = (None, Vec::new());
    for (place, row) in rows.into_iter().enumerate() {
        let row = row.as_ref();
        if echelon.get_or_insert_with(|| Echelon::new(ring, row.len())).insert(row.to_vec()) {
            places.push(place);
        }
        if places.len() == row.len() {
            break;
        }
    }
    places
}

/// An `x` with `row · x = right` for each `(row, right)`, or `None` if the rows are dependent modulo π.
pub fn solve<R: Ring>(
    ring: &R,
    unknowns: usize,
    equations: impl IntoIterator<Item = (Vec<R::Elem>, R::Elem)>,
) -> Option<Vec<R::Elem>> {
    let mut echelon = Echelon::new(ring, unknowns);
    let independent = equations.into_iter().all(|(mut row, right)| {
        row.push(right);
        echelon.insert(row)
    });
    independent.then(|| echelon.solution())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::arith::Rationals;
    use crate::arith::testing::config;
    use crate::budget::ENDLESS;
    use crate::field::{LocalField, Qp};

    proptest! {
        #![proptest_config(config(200))]

        #[test]
        fn pivots_have_the_orders_of_the_minors_and_solve_as_far_as_a_search_does(
            (p, digits) in prop::sample::select(vec![(2i64, 5u32), (3, 3)]),
            rows in prop::array::uniform3(prop::array::uniform3((-4..5i64, 0..3u32))),
        ) {
            let (ring, rows) = (Qp::new(p).unwrap().wide(digits), rows.map(|row| row.map(|(a, k)| a * p.pow(k))));
            let order = |a: i64| (0..digits).find(|k| a % p.pow(k + 1) != 0).unwrap_or(digits);
            let reduced = |width: usize| {
                let rows = rows.iter().map(|row| row[..width].iter().map(|&a| ring.integer(a)).collect());
                Echelon::by_valuation(&ring, 2, rows.collect(), &ENDLESS).unwrap()
            };
            let orders = reduced(2).0.rows().iter().map(|row| row.order).collect::<Vec<_>>();
            let first = rows.iter().flat_map(|row| [order(row[0]), order(row[1])]).min().unwrap();
            let minors = [(0, 1), (0, 2), (1, 2)].map(|(i, j)| rows[i][0] * rows[j][1] - rows[i][1] * rows[j][0]);
            let second = minors.map(|minor| order(minor / p.pow(first))).into_iter().min().unwrap();
            prop_assert_eq!(orders, [first, second].into_iter().filter(|&k| k < digits).collect::<Vec<_>>());

            let agreement = |x: i64, y: i64| rows.iter().map(|r| order(r[0] * x + r[1] * y - r[2])).min().unwrap();
            let best = (0..p.pow(2 * digits)).map(|n| agreement(n % p.pow(digits), n / p.pow(digits))).max().unwrap();
            let (echelon, solved) = reduced(3);
            let x: Vec<_> = echelon.solution().iter().map(|x| ring.lift(x).to_i64().unwrap()).collect();
            prop_assert_eq!((solved, agreement(x[0], x[1])), (best, best));
        }

        #[test]
        fn full_reduction_gives_what_substituting_back_does(
            rows in prop::collection::vec(prop::array::uniform5(-2..3i64), 1..6),
        ) {
            let (mut plain, mut full) = (Echelon::new(&Rationals, 4), Echelon::new(&Rationals, 4));
            for row in rows.iter().map(|row| row.map(|a| Rationals.integer(a))) {
                prop_assert_eq!(full.insert_fully(row.to_vec(), &ENDLESS), Some(plain.insert(row.to_vec())));
                prop_assert_eq!(full.combination(4), plain.solution());
            }
        }
    }

    #[test]
    fn rows_that_agree_modulo_p_are_dependent_and_the_rest_are_solved() {
        let ring = Qp::new(5).unwrap().wide(30);
        let rows = [[5, 1, 2], [0, 6, 7], [3, 1, 1]].map(|row| row.map(|a| ring.integer(a)).to_vec());
        assert_eq!(independent_rows(&ring, &rows), [0, 2]);
        let equation = |i: usize| (rows[i].clone(), ring.integer(i as i64 + 7));
        assert_eq!(solve(&ring, 3, [0, 1].map(equation)), None);
        let x = solve(&ring, 3, [0, 2].map(equation)).unwrap();
        for (row, right) in [0, 2].map(equation) {
            assert_eq!(row.iter().zip(&x).fold(ring.zero(), |sum, (a, x)| ring.mul_add(a, x, &sum)), right);
        }
    }
}
