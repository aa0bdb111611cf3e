//! The lower convex hull of the values of a polynomial's terms.

use crate::arith::Gcd;

/// A fall of `rise` over `run` terms, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slope {
    pub rise: i64,
    pub run: i64,
}

/// An exponent and a value.
pub type Vertex = (usize, i64);

impl Slope {
    pub fn between((from, high): Vertex, (to, low): Vertex) -> Self {
        let common = (high - low).unsigned_abs().gcd((to - from) as u64) as i64;
        Self { rise: (high - low) / common, run: (to - from) as i64 / common }
    }
}

/// The corners among points with rising exponents.
pub fn corners(points: impl IntoIterator<Item = Vertex>) -> Vec<Vertex> {
    let mut hull = Vec::<Vertex>::new();
    for c in points {
        while let [.., a, b] = hull[..]
            && i128::from(b.1 - a.1) * (c.0 - a.0) as i128 >= i128::from(c.1 - a.1) * (b.0 - a.0) as i128
        {
            hull.pop();
        }
        hull.push(c);
    }
    hull
}
