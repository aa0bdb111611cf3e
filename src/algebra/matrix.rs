//! Row reduction by unit pivots: Gaussian elimination over a field, and its lift over a truncated ring.

use crate::arith::Ring;

/// Rows in echelon form. Each has a one in its pivot column, where every later row has a zero.
#[derive(Clone, Debug)]
pub struct Echelon<R: Ring> {
    ring: R,
    columns: usize,
    rows: Vec<(usize, Vec<R::Elem>)>,
}

impl<R: Ring> Echelon<R> {
    /// No rows yet. Pivots lie in the first `columns` columns, and any further ones are carried along.
    pub fn new(ring: &R, columns: usize) -> Self {
        Self { ring: ring.clone(), columns, rows: Vec::new() }
    }

    /// Clears the pivot columns of `row` by subtracting rows.
    pub fn reduce(&self, row: &mut [R::Elem]) {
        for (pivot, other) in &self.rows {
            if !self.ring.is_zero(&row[*pivot]) {
                let factor = self.ring.neg(&row[*pivot]);
                row.iter_mut().zip(other).for_each(|(a, b)| *a = self.ring.mul_add(&factor, b, a));
            }
        }
    }

    /// Keeps `row` if it is independent of the others modulo π, and says whether it was.
    pub fn insert(&mut self, mut row: Vec<R::Elem>) -> bool {
        self.reduce(&mut row);
        let ring = &self.ring;
        let mut nonzero = row[..self.columns].iter().enumerate().filter(|(_, a)| !ring.is_zero(a));
        let Some((pivot, inverse)) = nonzero.find_map(|(j, a)| Some((j, ring.inverse(a)?))) else {
            return false;
        };
        row.iter_mut().for_each(|a| *a = ring.mul(a, &inverse));
        self.rows.push((pivot, row));
        true
    }

    /// The solution that is zero off the pivot columns, where the first carried column is the right-hand side.
    pub fn solution(&self) -> Vec<R::Elem> {
        let ring = &self.ring;
        let mut x = vec![ring.zero(); self.columns];
        for (pivot, row) in self.rows.iter().rev() {
            let known = row.iter().zip(&x).fold(ring.zero(), |sum, (a, x)| ring.mul_add(a, x, &sum));
            x[*pivot] = ring.sub(&row[self.columns], &known);
        }
        x
    }

    pub fn is_pivot(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.0 == column)
    }

    /// The vector of the kernel that is one in a column with no pivot, and zero in the other such columns.
    pub fn relation(&self, free: usize) -> Vec<R::Elem> {
        let mut x = vec![self.ring.zero(); self.columns];
        x[free] = self.ring.one();
        for (pivot, row) in self.rows.iter().rev() {
            x[*pivot] = self.ring.neg(&self.ring.dot(row.iter().zip(&x)));
        }
        x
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
    use super::*;
    use crate::field::{LocalField, Qp};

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
