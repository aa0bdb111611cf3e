use proptest::prelude::*;

use super::*;
use crate::algebra::Monomial;
use crate::arith::Rationals;
use crate::arith::testing::config;

type Terms = Vec<([u32; 3], i64)>;

fn solve(equations: &[&str], modulus: &str) -> Residues {
    let equations = Vec::from_iter(equations.iter().map(|f| f.parse().unwrap()));
    Congruence::new(&equations, modulus.parse::<Rational>().unwrap()).unwrap().solve()
}

#[track_caller]
fn assert_count(equations: &[&str], modulus: &str, count: &str) {
    let solutions = solve(equations, modulus);
    assert_eq!(solutions.count().map(Rational::from), Some(count.parse().unwrap()));
    let mut classes = solutions.classes();
    assert!(classes.by_ref().take(20).count() == 20 || classes.is_complete());
}

/// Each solution lies in just one class, and nothing else in any.
fn agrees_with_trial(system: &[Sparse<Rational>], n: usize, modulus: i64) -> Result<(), TestCaseError> {
    let names = Names::new(&["x", "y", "z"][..n]).unwrap();
    let polynomials = Vec::from_iter(system.iter().map(|f| Polynomial::new(names.clone(), f.clone())));
    let words = Vec::from_iter(
        system
            .iter()
            .map(|f| Vec::from_iter(f.terms().iter().map(|(m, c)| (m, c.to_i64().unwrap() % modulus)))),
    );
    let is_zero = |point: i64| {
        let term = |(m, c): &(&Monomial, i64)| {
            m.factors().fold(*c, |c, (i, k)| {
                (0..k).fold(c, |c, _| c * (point / modulus.pow(i as u32) % modulus) % modulus)
            })
        };
        words.iter().all(|f| f.iter().map(term).sum::<i64>() % modulus == 0)
    };
    let expected = Vec::from_iter((0..modulus.pow(n as u32)).filter(|&point| is_zero(point)));
    let solutions = Congruence::new(&polynomials, modulus).unwrap().solve();
    prop_assert_eq!(solutions.count(), Some(&expected.len().into()));
    let (mut classes, mut found) = (solutions.classes(), Vec::new());
    for class in classes.by_ref() {
        let mut points = vec![0];
        for (a, m) in class.residues.iter().zip(&class.moduli).rev() {
            let [a, m] = [a, m].map(|n| i64::try_from(n).unwrap());
            prop_assert!(modulus % m == 0 && a < m);
            points = points
                .iter()
                .flat_map(|high| (a..modulus).step_by(m as usize).map(move |x| high * modulus + x))
                .collect();
        }
        found.extend(points);
    }
    found.sort_unstable();
    prop_assert!(classes.is_complete() && found == expected);
    Ok(())
}

fn terms(degree: u32) -> impl Strategy<Value = Terms> {
    let coefficient =
        (-4..5i64, prop::sample::select(vec![1, 1, 1, 1, 2, 3, 4, 5, 9])).prop_map(|(a, b)| a * b);
    let exponents = prop::array::uniform3((0..=2 * degree).prop_map(move |k| k.saturating_sub(degree)));
    prop::collection::vec((exponents, coefficient), 1..5)
}

fn polynomial(terms: &Terms, n: usize) -> Sparse<Rational> {
    let monomial = |k: &[u32; 3]| (0..n).fold(Monomial::default(), |m, i| m.with_exponent(i, k[i]));
    Sparse::new(&Rationals, terms.iter().map(|(k, c)| (monomial(k), (*c).into())))
}

fn space() -> impl Strategy<Value = (usize, i64)> {
    let moduli = [
        &[1, 256, 243, 625, 343, 289, 720][..],
        &[2, 32, 64, 27, 81, 25, 49, 72, 37, 67],
        &[4, 8, 16, 9, 12, 7, 13, 19],
    ];
    prop::sample::select(Vec::from_iter(
        (1..).zip(moduli).flat_map(|(n, moduli)| moduli.iter().map(move |&m| (n, m))),
    ))
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn systems_agree_with_trial((n, modulus) in space(), system in prop::collection::vec(terms(3), 1..4)) {
        agrees_with_trial(&Vec::from_iter(system.iter().map(|f| polynomial(f, n))), n, modulus)?;
    }

    #[test]
    fn singular_equations_agree_with_trial((n, modulus) in space(), f in terms(1), g in terms(2), h in terms(2), c in 0..10i64) {
        let [f, g, h] = [f, g, h].map(|f| polynomial(&f, n));
        let product = f.mul(&Rationals, &f).mul(&Rationals, &g);
        agrees_with_trial(&[product.add_multiple(&Rationals, &h, &(c * c).into())], n, modulus)?;
    }

    #[test]
    fn singular_curves_agree_with_trial(modulus in prop::sample::select(vec![7i64, 11, 13, 31, 49]), c in prop::array::uniform6(-3..4i64), k in 0..4u32) {
        let [a, b, c, d, e, f] = c;
        for curve in [format!("2(y + {a}x + {b})^2 = (x + {c})^2 ({d}x + {e})^{k} (x + {f})"), format!("{a}x^{k} y^3 = {b}x^5 + 0y")] {
            agrees_with_trial(&[curve.replace("+ -", "- ").parse::<Polynomial>().unwrap().exact], 2, modulus)?;
        }
    }

    #[test]
    fn long_polynomials_in_one_variable_agree_with_trial(
        modulus in prop::sample::select(vec![64, 81, 343, 37 * 37, 41 * 41, 73, 601]),
        step in prop::sample::select(vec![1, 6, 10, 18, 37, 40, 300]),
        system in prop::collection::vec((prop::collection::vec((0..4u32, -2..3i64), 1..4), 0..3u32), 1..3),
    ) {
        let spread = |(terms, low): &(Vec<(u32, i64)>, u32)| {
            polynomial(&terms.iter().map(|&(k, c)| ([k * step + low * low * 9, 0, 0], c)).collect(), 1)
        };
        agrees_with_trial(&Vec::from_iter(system.iter().map(spread)), 1, modulus)?;
    }

    #[test]
    fn the_parts_of_a_repeated_factor_add_up(
        (p, digits) in prop::sample::select(vec![(2u64, 4), (2, 5), (2, 7), (3, 4), (3, 5)]),
        [g, u] in [terms(2), terms(1)],
        e in 2..4usize,
    ) {
        let (g, p, budget) = (polynomial(&g, 2), Prime::new(&p.into()).unwrap(), &Budget::unlimited());
        let f = (0..e).fold(polynomial(&u, 2), |f, _| f.mul(&Rationals, &g));
        let count = |system: &[_]| {
            let density = Counter::new(&p, budget, budget).density(Local::new(&p, digits, system, budget).unwrap());
            Rational::integer(density.unwrap().of(&p, 2 * digits).into())
        };
        if let Some(parts) = repeated::parted(std::slice::from_ref(&f), &p, digits, budget) {
            let sum = parts.iter().fold(Rational::ZERO, |sum, (sign, part)| sum + count(part) * i64::from(*sign));
            prop_assert_eq!(sum, count(&[f]));
        }
    }

    #[test]
    fn quadrics_agree_with_trial((n, modulus) in space(), c in prop::array::uniform10(-2..3i64)) {
        let exponents = (0..27).map(|k| [k % 3, k / 3 % 3, k / 9]).filter(|k| k.iter().sum::<u32>() <= 2);
        agrees_with_trial(&[polynomial(&exponents.zip(c).collect(), n)], n, modulus)?;
    }
}

#[test]
fn singular_trees_are_counted_at_high_exponents() {
    assert_count(&["x*y"], "2^100", "102 * 2^99");
    assert_count(&["(x - 5)*(y + x)"], "(2^61 - 1)^9", "(10*(2^61 - 1) - 9) * (2^61 - 1)^8");
    assert_count(&["x^2 + y^2 = 3*z^2"], "2^100", "2^150");
    assert_count(&["(y - x^2)^2"], "3^100", "3^150");
    assert_count(&["x^2 = 17"], "2^5000", "4");
}

#[test]
fn a_repeated_curve_has_the_count_of_the_line_that_a_shear_makes_it() {
    for (curve, line, modulus) in
        [("(y - x^2)^2*(x + 1)", "y^2*(x + 1)", "3^200"), ("(2y - x^3)^3*(x^2 - 6)", "y^3*(x^2 - 6)", "5^61")]
    {
        assert_count(&[curve], modulus, &solve(&[line], modulus).count().unwrap().to_string());
    }
}

#[test]
fn high_powers_agree_with_trial() {
    for (f, n, modulus) in [("x^1000 - 1", 1, 2000), ("x^243*y^2 - y^200 + 3x", 2, 54)] {
        agrees_with_trial(&[f.parse::<Polynomial>().unwrap().exact], n, modulus).unwrap();
    }
}

#[test]
fn simple_roots_are_counted_without_being_found() {
    assert_count(&["x^1000002 = 1"], "1000003^2", "1000002");
    assert_count(&["x^666668 + x^333334 + 1"], "1000003^5", "666668");
    assert_count(&["x^2*(x^5003 - 1)"], "10007^2", "5003 + 10007");
    assert_count(&["x^100 + x = 2", "x^99 = 1"], "(2^127 - 1)^2", "1");
    for f in ["x^300 - 1", "x^302 + x^2"] {
        agrees_with_trial(&[f.parse::<Polynomial>().unwrap().exact], 1, 1201).unwrap();
    }
}

#[test]
fn large_primes_are_counted_without_a_list() {
    assert_count(&["x^2 + y^2 = 1"], "(2^127 - 1)^2", "2^127 * (2^127 - 1)");
    assert_count(&["a*d - b*c = 1"], "2^89 - 1", "(2^89 - 1)^3 - (2^89 - 1)");
    assert_count(&["y^2 = x^3 + 1"], "1000000007", "1000000007");
    assert_count(&["(y - 9)^2 = (x + 4)^3"], "(2^61 - 1)^2", "2*(2^61 - 1)^2 - (2^61 - 1)");
    assert_count(&["y^2 = x^3 + x"], "10007", "10007");
    assert_count(&["x = y^100000"], "1000000009", "1000000009");
}

#[test]
fn classes_are_as_large_as_the_values_allow() {
    let classes = |f, modulus| Vec::from_iter(solve(&[f], modulus).classes().map(|class| class.to_string()));
    assert_eq!(classes("x^5 - x", "30"), ["0 mod 1"]);
    assert_eq!(classes("x*(x + 1)*(x + 2)*(x + 3)", "24"), ["0 mod 1"]);
    assert_eq!(classes("x^2 + x + y", "2"), ["(0 mod 1, 0 mod 2)"]);
    assert_eq!(classes("x/3 = 1/7", "10"), ["9 mod 10"]);
}

#[test]
fn what_cannot_be_counted_is_undecided_unless_another_prime_has_no_solution() {
    let solutions = solve(&["y^2 = x^3 + x + 1"], "2^127 - 1");
    assert!(
        solutions.count().is_none() && solutions.reason().is_some() && !solutions.classes().is_complete()
    );
    assert_count(&["3*y^2 = 3*x^3 + 3*x + 1"], "3 * (2^127 - 1)", "0");
}

#[test]
fn known_factors_spare_the_search_and_bad_input_is_refused() {
    let primes = ["2^521 - 1", "2^607 - 1"].map(|p| p.parse::<Rational>().unwrap());
    let congruence = Congruence::new(&["x^2 = 1".parse().unwrap()], primes[0].pow(3) * &primes[1]).unwrap();
    assert_eq!(congruence.factors(&primes).solve().count(), Some(&4u8.into()));
    for (f, modulus) in [("x/2", 6), ("x", 0), ("x", -3), ("x + O(5^2)", 5)] {
        assert!(Congruence::new(&[f.parse().unwrap()], modulus).is_err());
    }
}
