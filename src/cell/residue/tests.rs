use proptest::prelude::*;
use rand::SeedableRng;

use super::{Scan, Zeros, point, sample, zeros};
use crate::algebra::Sparse;
use crate::algebra::ideal::{Ideal, Span, reduced_echelon};
use crate::arith::testing::config;
use crate::arith::{BigModulus, FiniteField, Random, Rationals, Ring, WordModulus};
use crate::budget::ENDLESS;
use crate::cell::hensel;
use crate::polynomial::Polynomial;

type Terms = Vec<([u32; 3], i64)>;

fn terms() -> impl Strategy<Value = Vec<Terms>> {
    let term = ([0..3u32, 0..3u32, 0..2u32], -6..7i64);
    prop::collection::vec(prop::collection::vec(term, 1..5), 1..4)
}

fn build<R: Ring>(field: &R, system: &[Terms]) -> Vec<Sparse<R::Elem>> {
    let term =
        |(powers, c): &([u32; 3], i64)| (powers.iter().copied().enumerate().collect(), field.integer(*c));
    system.iter().map(|f| Sparse::new(field, f.iter().map(term))).collect()
}

fn read<R: Ring>(field: &R, texts: &[&str]) -> Vec<Sparse<R::Elem>> {
    let read = |text: &str| text.parse::<Polynomial>().unwrap().with_variables(["x", "y", "z"]).unwrap();
    texts.iter().map(|text| read(text).exact.map(field, |c| field.integer(c.to_i64().unwrap()))).collect()
}

fn holds<R: Ring>(field: &R, system: &[Sparse<R::Elem>], point: &[R::Elem]) -> bool {
    system.iter().all(|f| field.is_zero(&f.evaluate(field, point)))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn zeros_match_brute_force(p in prop::sample::select(vec![2u64, 3, 5, 11, 23]), terms in terms()) {
        let field = WordModulus::new(p);
        let system = build(&field, &terms);
        let Zeros::All { variables, points, .. } = zeros(&field, &system, usize::MAX, &ENDLESS) else { panic!() };
        let grid = (0..p.pow(3)).map(|n| [n / p / p, n / p % p, n % p].map(|i| field.nth(&i.into())));
        let expected: Vec<Vec<_>> = grid
            .filter(|x| (0..3).all(|i| variables.contains(&i) || field.is_zero(&x[i])) && holds(&field, &system, x))
            .map(|x| variables.iter().map(|&i| x[i]).collect())
            .collect();
        prop_assert_eq!(&points, &expected);
        if let Some(fewer) = points.len().checked_sub(1) {
            prop_assert_eq!(zeros(&field, &system, fewer, &ENDLESS), Zeros::Many);
        }
        let found = point(&field, &system, 3, &mut Random::seed_from_u64(p), &ENDLESS);
        prop_assert!(found.is_none_or(|x| holds(&field, &system, &x)));
    }

    #[test]
    fn plane_curves_meet_where_brute_force_says(
        p in prop::sample::select(vec![67u64, 71, 101]),
        terms in prop::collection::vec(prop::collection::vec(([0..6u32, 0..5u32, 0..1u32], -6..7i64), 2..9), 2..4),
    ) {
        let field = WordModulus::new(p);
        let system = build(&field, &terms);
        let Zeros::All { variables, points, .. } = zeros(&field, &system, usize::MAX, &ENDLESS) else { panic!() };
        prop_assume!(variables == [0, 1]);
        let grid = (0..p * p).map(|n| [n / p, n % p].map(|i| field.nth(&i.into())).to_vec());
        prop_assert_eq!(&points, &grid.filter(|x| holds(&field, &system, x)).collect::<Vec<_>>());
        let found = point(&field, &system, 2, &mut Random::seed_from_u64(p), &ENDLESS);
        prop_assert!(found.map_or(points.is_empty(), |x| points.contains(&x)));
    }

    #[test]
    fn sparse_arithmetic_commutes_with_evaluation(p in prop::sample::select(vec![2u64, 8, 101]), terms in terms(), at in [0..99i64, 0..99i64, 0..99i64]) {
        let ring = WordModulus::new(p);
        let (system, at) = (build(&ring, &terms), at.map(|x| ring.integer(x)));
        let (f, g) = (&system[0], &system[system.len() - 1].mul(&ring, &system[system.len() / 2]));
        let (a, b) = (f.evaluate(&ring, &at), g.evaluate(&ring, &at));
        for (h, value) in [
            (f.mul(&ring, g), ring.mul(&a, &b)),
            (f.clone().add_multiple(&ring, g, &at[0]), ring.mul_add(&b, &at[0], &a)),
            (g.substitute(&ring, 1, f), g.evaluate(&ring, &[at[0], a, at[2]])),
        ] {
            prop_assert_eq!(h.evaluate(&ring, &at), value);
            prop_assert_eq!(&Sparse::new(&ring, h.terms().iter().cloned()), &h);
        }
        let slopes: Vec<_> = (0..3).map(|i| g.derivative(&ring, i).evaluate(&ring, &at)).collect();
        prop_assert_eq!(hensel::gradient(&ring, g, &at), slopes);
    }

    #[test]
    fn fraction_free_elimination_gives_the_groebner_basis_of_affine_equations(
        rows in prop::collection::vec([-2..3i64, -2..3i64, -2..3i64, -2..3i64], 1..5),
    ) {
        let powers = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];
        let terms: Vec<Terms> = rows.iter().map(|row| powers.into_iter().zip(*row).collect()).collect();
        let system = build(&Rationals, &terms);
        let ideal = Ideal::new(&Rationals, &system, &ENDLESS).unwrap();
        let reduced = reduced_echelon(&Rationals, system.iter(), &ENDLESS).unwrap();
        let basis = Span::basis_while(&Rationals, reduced, &ENDLESS).unwrap();
        prop_assert_eq!(if ideal.is_unit() { &basis[..1] } else { &basis[..] }, ideal.basis());
    }

    #[test]
    fn a_basis_holds_its_generators_and_ignores_their_order(terms in terms()) {
        let (field, work) = (WordModulus::new(7), &ENDLESS);
        let mut system = build(&field, &terms);
        let ideal = Ideal::new(&field, &system, work).unwrap();
        prop_assert!(system.iter().all(|f| ideal.normal_form(f, work).unwrap().is_zero()));
        system.reverse();
        system[0] = system.iter().skip(1).fold(system[0].clone(), |sum, f| sum.add(&field, &f.mul(&field, f)));
        let again = Ideal::new(&field, &system, work).unwrap();
        prop_assert_eq!(again.basis(), ideal.basis());
    }
}

#[test]
fn large_fields_are_solved_by_elimination() {
    let field = BigModulus::new(((1u128 << 127) - 1).into());
    let count = |texts: &[&str]| match zeros(&field, &read(&field, texts), 100, &ENDLESS) {
        Zeros::All { points, .. } => Some(points.len()),
        _ => None,
    };
    assert_eq!(count(&["x^2 + y^2 - 25", "x*y - 12", "z - x*y^2"]), Some(4));
    assert_eq!(count(&["x*y - 1", "x*y^2 - y + 1"]), Some(0));
    assert_eq!(count(&["(x^2 - 4)^2 + (y - x)^2"]), Some(2));
    assert_eq!(count(&["x^2 + y^2 - 1"]), None);
    let lines = (1..=9).map(|k| format!("(x + {k}*y - {})", k * k * k)).collect::<Vec<_>>().join("*");
    let across = (1..=9).map(|k| format!("({}*x - y + {k})", 1000 * k + 7)).collect::<Vec<_>>().join("*");
    let reduce =
        |text: &str| text.parse::<Polynomial>().unwrap().exact.map(&field, |c| field.rational(c).unwrap());
    let grid = zeros(&field, &[reduce(&lines), reduce(&across)], 100, &ENDLESS);
    assert!(matches!(grid, Zeros::All { points, .. } if points.len() == 81));
    for texts in
        [&["x^2 + y^2 - z^3", "x*y*z - 5"][..], &["x^2 + y^2", "z^3 - z + x"], &["x + y - z", "x*y - 1"]]
    {
        let system = read(&field, texts);
        assert!(holds(
            &field,
            &system,
            &point(&field, &system, 3, &mut Random::seed_from_u64(1), &ENDLESS).unwrap()
        ));
    }
}

#[test]
fn a_radical_drops_multiplicities_and_work_is_capped() {
    let (system, work) = (read(&Rationals, &["(x^2 - 2)^2", "(y - x)^3"]), &ENDLESS);
    let radical = Ideal::new(&Rationals, &system, work).unwrap().radical(work).unwrap();
    assert_eq!(radical.basis(), read(&Rationals, &["x - y", "y^2 - 2"]));
    assert!(Ideal::new(&Rationals, &system, &ENDLESS.allowing(2)).is_none());
    let field = WordModulus::new(3);
    let radical = Ideal::new(&field, &read(&field, &["x^2*(x + 1)^3"]), work).unwrap().radical(work);
    assert!(radical.is_none(), "a root would be lost");
}

/// The powers of the variables in a term, and its coefficient.
type Term = (Vec<(usize, u32)>, i64);

/// Equations with terms up to a degree in each of some variables, over a field that a scan packs in its own way.
fn scanned() -> impl Strategy<Value = (u64, usize, Vec<Vec<Term>>)> {
    let shapes =
        vec![(2u64, 12usize), (2, 3), (3, 8), (5, 5), (7, 4), (17, 3), (127, 2), (131, 2), (4093, 1)];
    prop::sample::select(shapes).prop_flat_map(|(p, n)| {
        let term = (prop::collection::vec((0..n, 1..4u32), 0..3), -5000..5000i64);
        (Just(p), Just(n), prop::collection::vec(prop::collection::vec(term, 1..9), 1..19))
    })
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn a_scan_prices_every_point_as_plain_evaluation_does((p, n, terms) in scanned(), seed in 0..99u64, most in 1..40usize) {
        let (field, variables) = (WordModulus::new(p), Vec::from_iter(0..n));
        let term = |(powers, c): &(Vec<(usize, u32)>, i64)| (powers.iter().copied().collect(), field.integer(*c));
        let system: Vec<_> = terms.iter().map(|f| Sparse::new(&field, f.iter().map(term))).collect();
        let costs: Vec<_> = (0..system.len() as u16).map(|k| if k % 3 == 2 { [9 + k, 0] } else { [0, 1 + k * k] }).collect();
        let origin = || (0..n).map(|i| (seed as usize * (i + 1)) % p as usize).collect();
        let (scan, few) = (Scan::new(&field, &system, &variables, origin()), &system[..system.len().min(3)]);
        let points: Vec<_> = (0..p.pow(n as u32)).map(|number| scan.point(&field, number)).collect();
        prop_assert_eq!(points.iter().collect::<std::collections::HashSet<_>>().len(), points.len());

        let cost = |x: &Vec<u64>| system.iter().zip(&costs).map(|(f, cost)| cost[usize::from(f.evaluate(&field, x) != 0)]).sum::<u16>();
        let mut expected: Vec<_> = points.iter().map(cost).zip(0..).filter(|hit| hit.0 < 600).collect();
        expected.sort_unstable();
        expected.truncate(most);
        prop_assert_eq!(scan.cheapest(&costs, 600, most, &ENDLESS), Some(expected));

        // Enough equations for several groups, of which the last few have a price.
        let many = Vec::from_iter(std::iter::repeat_n(&system[0], 955).chain(&system));
        let prices = [vec![[0, 0]; 955], costs.clone()].concat();
        prop_assert_eq!(Scan::new(&field, many, &variables, origin()).cheapest(&prices, 600, most, &ENDLESS), scan.cheapest(&costs, 600, most, &ENDLESS));

        let mut found = Vec::new();
        Scan::new(&field, few, &variables, origin()).zeros(&ENDLESS, &mut |number| { found.push(number); Some(()) });
        prop_assert_eq!(found, Vec::from_iter((0..points.len() as u64).filter(|&at| holds(&field, few, &points[at as usize]))));
    }
}

#[test]
fn a_planted_zero_of_dense_quadrics_is_found_by_each_method() {
    for (p, n) in [(2, 22), (3, 13), (7, 6), (31, 4), (10007, 4), ((1 << 61) - 1, 3)] {
        let (field, rng) = (WordModulus::new(p), &mut Random::seed_from_u64(p));
        let planted: Vec<_> = (0..n).map(|_| field.random(rng)).collect();
        let mut quadric = |_| {
            let pairs = (0..=n).flat_map(|i| {
                (0..=i).map(move |j| [(i, 1), (j, 1)].into_iter().filter(move |power| power.0 < n))
            });
            let f = Sparse::new(&field, pairs.map(|powers| (powers.collect(), field.random(rng))));
            f.add(&field, &Sparse::constant(&field, field.neg(&f.evaluate(&field, &planted))))
        };
        let (system, mut seen) = (Vec::from_iter((0..n).map(&mut quadric)), Vec::new());
        let Zeros::All { points, .. } = zeros(&field, &system, 100, &ENDLESS) else { panic!("{p}") };
        assert!(points.contains(&planted) && points.iter().all(|x| holds(&field, &system, x)), "{p}");
        assert!(sample(&field, &system, 9, rng, &ENDLESS.allowing(1 << 24), &mut |x| {
            seen.push(x);
            Some(())
        }));
        assert!(points.iter().all(|x| seen.contains(x)) && seen.iter().all(|x| points.contains(x)));
    }
}
