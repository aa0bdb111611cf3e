//! Factors, against planted irreducibles and by multiplying back.

use polydisc::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PRIMES: [u128; 9] = [2, 2, 2, 3, 3, 5, 10007, u64::MAX as u128 - 58, (1 << 127) - 1];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn coefficients<K: LocalField>(field: &K, f: &Polynomial) -> Vec<K::Element> {
    let all: Vec<_> =
        f.coefficients("x").iter().map(|c| Parser::element(field, &c.to_string()).unwrap()).collect();
    all.iter().map(|c| field.div(c, &all[all.len() - 1]).unwrap()).collect()
}

fn agree<K: LocalField>(field: &K, a: &[K::Element], b: &[K::Element], digits: &Valuation) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| field.valuation(&field.sub(a, b)) >= *digits)
}

/// The factors of a polynomial with integral roots multiply to it, and their invariants to their degrees.
fn multiply_back<K: LocalField>(field: &K, f: &Polynomial, precision: i64) -> Factorisation<K> {
    let found = Solver::new(field).precision(precision).factor(f).unwrap();
    let [zero, one] = ["0", "1"].map(|text| Parser::element(field, text).unwrap());
    let mut product = vec![one];
    for factor in found.factors.iter().flat_map(|factor| vec![factor; factor.multiplicity as usize]) {
        assert_eq!((factor.ramification * factor.residue_degree) as usize, factor.degree());
        let mut next = vec![zero.clone(); product.len() + factor.degree()];
        for (i, a) in product.iter().enumerate() {
            next[i..]
                .iter_mut()
                .zip(&factor.coefficients)
                .for_each(|(sum, b)| *sum = field.add(sum, &field.mul(a, b)));
        }
        product = next;
    }
    assert!(
        found.complete && agree(field, &product, &coefficients(field, f), &precision.into()),
        "{f}: {found:?}"
    );
    found
}

/// A polynomial with its e and f.
type Irreducible = (Polynomial, u32, u32);

/// A monic polynomial that is `φ^e` modulo p, and p times a unit modulo φ, is
/// irreducible for irreducible φ. Moving and scaling the variable hides that from the first Newton polygon.
fn irreducible(p: u128) -> impl Strategy<Value = Irreducible> {
    (1..5u32, 1..3u32, -3..4i64, -2..4i32, 0..3i64, 0..30u32).prop_map(
        move |(e, f, centre, scale, slope, far)| {
            let (prime, field) = (Rational::from(p), Qp::new(p).unwrap());
            let scale = field.pow(&prime, -scale).unwrap();
            let y = (Polynomial::variable("x") - centre) * Polynomial::constant(scale);
            let has_no_root = |c: &i64| {
                let g: Polynomial = format!("x^2 + x + {c}").parse().unwrap();
                (p > 2 && (1 - 4 * c) % p.min(1 << 20) as i64 != 0 || c % 2 == 1 && p == 2)
                    && Solver::new(&field).roots(&[g]).unwrap().roots.is_empty()
            };
            let key =
                if f == 1 { y.clone() } else { y.pow(2) + y.clone() + (1..).find(has_no_root).unwrap() };
            let tail = if e > 1 { slope * key.clone() + 1 } else { Polynomial::from(1) };
            (
                key.pow(e) + (tail + Polynomial::constant(prime.pow(far + 1))) * Polynomial::constant(prime),
                e,
                f,
            )
        },
    )
}

fn planted() -> impl Strategy<Value = (u128, Vec<(Irreducible, u32)>)> {
    let multiplicity = || prop_oneof![4 => Just(1), 1 => 2..4u32];
    proptest::sample::select(&PRIMES[..])
        .prop_flat_map(move |p| (Just(p), proptest::collection::vec((irreducible(p), multiplicity()), 1..4)))
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn planted_irreducibles_come_back((p, planted) in planted(), precision in 1..70i64) {
        let (field, mut expected) = (Qp::new(p).unwrap(), std::collections::BTreeMap::new());
        for ((g, e, f), multiplicity) in &planted {
            *expected.entry((coefficients(&field, g), *e, *f)).or_insert(0) += multiplicity;
        }
        let product: Polynomial = planted.iter().map(|((g, ..), multiplicity)| g.pow(*multiplicity)).product();
        let found = Solver::new(&field).precision(precision).factor(&product).unwrap();
        prop_assert!(found.complete && found.factors.len() == expected.len());
        for ((g, e, f), multiplicity) in expected {
            prop_assert!(found.factors.iter().any(|factor| {
                factor.digits >= precision.into()
                    && agree(&field, &factor.coefficients, &g, &factor.digits)
                    && (factor.ramification, factor.residue_degree, factor.multiplicity) == (e, f, multiplicity)
            }), "{g:?} is not among {found:?}");
        }
    }

    #[test]
    fn high_powers_with_small_changes_multiply_back(
        p in proptest::sample::select(&PRIMES[..7]),
        steps in proptest::collection::vec((1..4u32, -3..4i64, 0..9u32, 0..3u32), 1..4),
        precision in 1..70i64,
    ) {
        let x = Polynomial::variable("x");
        let step = |f: Polynomial, &(power, c, k, j): &(u32, i64, u32, u32)| {
            f.pow(power + 1) + c * Polynomial::constant(Rational::from(p).pow(k)) * x.pow(j.min(f.degree()))
        };
        let (field, f) = (Qp::new(p).unwrap(), steps.iter().fold(x.clone(), step));
        let (found, roots) = (multiply_back(&field, &f, precision), Solver::new(&field).roots(std::slice::from_ref(&f)).unwrap());
        prop_assert_eq!(found.factors.iter().filter(|factor| factor.degree() == 1).count(), roots.roots.len());
    }

    #[test]
    fn inexact_coefficients_give_only_digits_that_any_others_share(
        p in proptest::sample::select(vec![2i64, 3]),
        terms in proptest::collection::vec((-3..4i64, 0..5u32, -9..9i64), 2..7),
        known in 1..14u32,
    ) {
        let (field, x) = (Qp::new(p).unwrap(), Polynomial::variable("x"));
        let sum = |term: &dyn Fn(i64, i64) -> Polynomial| -> Polynomial {
            terms.iter().zip(0..).map(|(&(c, k, other), i)| term(c * p.pow(k), other) * x.pow(i)).sum()
        };
        let inexact = sum(&|c, _| Polynomial::big_o(&field, known.into()) + c);
        let (one, solver) = (sum(&|c, other| (c + other * p.pow(known)).into()), Solver::new(&field));
        let found = solver.factor(&inexact).unwrap();
        prop_assume!(one.degree() > 0);
        let truth = solver.factor(&one).unwrap().factors;
        prop_assert!(!found.complete || found.factors.len() == truth.len());
        for factor in &found.factors {
            prop_assert!(truth.iter().any(|it| it.ramification == factor.ramification && agree(&field, &it.coefficients, &factor.coefficients, &factor.digits)), "{factor}");
        }
    }
}

fn shapes<K: LocalField>(field: &K, text: &str) -> Vec<(u32, u32, u32)> {
    let found = multiply_back(field, &text.parse().unwrap(), 12);
    found
        .factors
        .iter()
        .map(|factor| (factor.ramification, factor.residue_degree, factor.multiplicity))
        .collect()
}

#[test]
fn series_fields_have_inseparable_factors() {
    let field = Laurent::new(2).unwrap();
    assert_eq!(shapes(&field, "x^2 + t"), [(2, 1, 1)]);
    assert_eq!(
        shapes(&field, "(x^2 + t)^3 * (x + t)^2 * (x^2 + x + t)"),
        [(1, 1, 1), (1, 1, 1), (1, 1, 2), (2, 1, 3)]
    );
    assert_eq!(shapes(&field, "(x^4 + t*x^2 + t^3)^2 * (x^2 + x + 1)"), [(1, 2, 1), (2, 1, 2), (2, 1, 2)]);
}

#[test]
fn factors_split_further_over_extensions() {
    let over = |p: u32, h: &str| Extension::new(&Qp::new(p).unwrap(), &h.parse().unwrap()).unwrap();
    assert_eq!(shapes(&over(2, "w^2 - 2"), "x^4 + 1"), [(2, 1, 1), (2, 1, 1)]);
    assert_eq!(shapes(&over(3, "w^2 + 1"), "(x^2 + 1)^2 - 3"), [(2, 1, 1), (2, 1, 1)]);
}

#[test]
fn a_polygon_and_the_discs_of_factors_place_the_roots() {
    let (field, f) = (Qp::new(3).unwrap(), "((x - 10)^2 - 3^7) * (9x^2 + 1) * (x - 6)".parse().unwrap());
    let sides = NewtonPolygon::new(&field, &f).unwrap().sides;
    assert_eq!(
        Vec::from_iter(sides.iter().map(|side| (side.width(), side.slope.to_string()))),
        [(1, "-1".into()), (2, "0".into()), (2, "1".into())]
    );
    let factors = Solver::new(&field).factor(&f).unwrap().factors;
    assert_eq!(
        Vec::from_iter(factors.iter().map(|factor| factor.disc().to_string())),
        ["6", "O(3^-1)", "10 + O(3^(7/2))"]
    );
    assert!(matches!(
        NewtonPolygon::new(&field, &"x^2 + 9 + O(3^2)*x^0".parse().unwrap()),
        Err(Error::Imprecise(_))
    ));
}

#[test]
fn zero_and_several_variables_are_refused() {
    let solver = Solver::new(&Qp::new(3).unwrap());
    assert!(solver.factor(&0.into()).is_err() && solver.factor(&"x*y".parse().unwrap()).is_err());
    assert!(solver.factor(&5.into()).is_ok_and(|found| found.complete && found.factors.is_empty()));
}
