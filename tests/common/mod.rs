//! Random small problems, and their minima by brute force.

use polydisc::{Expression, Polydisc, Polydiscs, Polynomial, Qp, Rational, Valuation, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A quick, seeded run of `cases` cases.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub objective: Expression,
    pub start: Polydisc,
    pub precision: i64,
}

impl Problem {
    pub fn space(&self) -> Polydiscs {
        Polydiscs::inside(self.start.clone()).precision(self.precision)
    }

    /// Every polydisc of the space, and the centre of each smallest one as a point, with its value.
    pub fn everything(&self) -> Vec<(Polydisc, Value)> {
        let (field, precision) = (self.start.field(), Valuation::from(self.precision));
        let mut all = vec![self.start.clone()];
        for i in 0..self.start.dimension() {
            let mut next = 0;
            while let Some(polydisc) = all.get(next).cloned() {
                let mut digits = polydisc.digits();
                if digits[i] < precision {
                    all.extend(polydisc.children(&[i]).unwrap());
                } else if !digits[i].is_infinite() {
                    digits[i] = Valuation::INFINITE;
                    all.push(Polydisc::new(field, polydisc.centre(), digits).unwrap());
                }
                next += 1;
            }
        }
        all.into_iter().map(|polydisc| (polydisc.clone(), self.objective.value(&polydisc).unwrap())).collect()
    }
}

pub fn least<'a>(values: impl IntoIterator<Item = &'a (Polydisc, Value)>) -> Value {
    values.into_iter().map(|entry| entry.1.clone()).reduce(|a, b| if b < a { b } else { a }).unwrap()
}

/// Sparse polynomials whose coefficients are often multiples of p, so that reductions are degenerate.
pub fn polynomial(p: i64, dimension: usize, degree: u32) -> impl Strategy<Value = Polynomial> {
    let term = (
        -4..5i64,
        prop_oneof![3 => Just(0), 1 => 1..3u32],
        proptest::collection::vec(0..=dimension, degree as usize),
    );
    proptest::collection::vec(term, 1..5).prop_map(move |terms| {
        let factor =
            |i: usize| if i == 0 { Polynomial::from(1) } else { Polynomial::variable(&format!("x{i}")) };
        let term = |(c, k, factors): (i64, u32, Vec<usize>)| {
            c * p.pow(k) * factors.into_iter().map(factor).product::<Polynomial>()
        };
        terms
            .into_iter()
            .map(term)
            .sum::<Polynomial>()
            .with_variables((1..=dimension).map(|i| format!("x{i}")))
            .unwrap()
    })
}

fn objective(p: i64, dimension: usize) -> impl Strategy<Value = Expression> {
    let norm = move || {
        (1..4u32)
            .prop_flat_map(move |degree| polynomial(p, dimension, degree.saturating_sub(1).max(1)))
            .prop_map(|f| f.abs())
    };
    let part = prop_oneof![
        8 => norm(),
        2 => norm().prop_map(|a| a.pow(2)),
        1 => norm().prop_map(|a| (a - Rational::ONE / 2).pow(2)),
        1 => norm().prop_map(|a| (1 - a).softplus()),
        1 => (norm(), norm()).prop_map(|(a, b)| a.max(b)),
        1 => (norm(), norm()).prop_map(|(a, b)| a.min(2 * b)),
        1 => (norm(), norm()).prop_map(|(a, b)| a * (b - 1)),
    ];
    (proptest::collection::vec((-3..5i64, part), 1..6), any::<bool>()).prop_map(|(parts, signed)| {
        parts.into_iter().map(|(weight, part)| if signed { weight * part } else { weight.abs() * part }).sum()
    })
}

/// Problems with signed weights, unequal radii, and starts outside Z_p or fixed in a coordinate.
pub fn problem() -> impl Strategy<Value = Problem> {
    problem_among(vec![
        (2, 1, 6),
        (2, 2, 3),
        (2, 2, 3),
        (2, 3, 1),
        (3, 1, 4),
        (3, 2, 2),
        (5, 1, 2),
        (5, 2, 1),
        (37, 1, 1),
    ])
}

/// The same, with the prime, the dimension and the precision of one of these shapes.
pub fn problem_among(shapes: Vec<(i64, usize, i64)>) -> impl Strategy<Value = Problem> {
    proptest::sample::select(shapes).prop_flat_map(|(p, dimension, precision)| {
        let digits = prop_oneof![6 => Just(0.into()), 2 => (-1..2).prop_map(Valuation::from), 1 => Just(Valuation::INFINITE)];
        let disc = ((-9..9i64).prop_map(move |n| Rational::from(n) / if n == 1 { p } else { 1 }), digits);
        (objective(p, dimension), proptest::collection::vec(disc, dimension)).prop_map(move |(objective, discs)| {
            let (centre, digits): (Vec<_>, Vec<Valuation>) = discs.into_iter().unzip();
            Problem { objective, start: Polydisc::new(&Qp::new(p).unwrap(), centre, digits).unwrap(), precision }
        })
    })
}
