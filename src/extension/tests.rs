//! One suite of axioms, run on every kind of field.

use rand::{RngExt, SeedableRng};

use crate::algebra::Dense;
use crate::arith::{
    BitTest, FiniteField, Natural, Random, Ring, Truncated, carryless, primes_below, random_below,
};
use crate::budget::ENDLESS;
use crate::field::LocalField;
use crate::parse::{AnyField, Parser};
use crate::solve::Solver;

fn integer<K: LocalField>(field: &K, rng: &mut Random) -> K::Element {
    (0..[0, 1, 3, 9, 70][rng.random_range(0..5)]).fold(field.exact().zero(), |high, _| {
        field.exact().add(&field.shift(&high, 1), &field.digit(&random_below(&field.residue_count(), rng)))
    })
}

fn element<K: LocalField>(field: &K, rng: &mut Random) -> K::Element {
    let (exact, below) = (field.exact(), field.truncate(&integer(field, rng), 5));
    let x = exact.mul(&integer(field, rng), &exact.inverse(&below).unwrap_or(exact.one()));
    field.shift(&x, rng.random_range(-3..4))
}

fn ring_axioms<R: Ring>(ring: &R, [a, b, c]: &[R::Elem; 3]) {
    assert_eq!(ring.add(a, b), ring.add(b, a));
    assert_eq!(ring.mul(a, b), ring.mul(b, a));
    assert_eq!(ring.add(&ring.add(a, b), c), ring.add(a, &ring.add(b, c)));
    assert_eq!(ring.mul(&ring.mul(a, b), c), ring.mul(a, &ring.mul(b, c)));
    assert_eq!(ring.mul(a, &ring.add(b, c)), ring.add(&ring.mul(a, b), &ring.mul(a, c)));
    assert_eq!(ring.add(&ring.sub(a, b), b), *a);
    assert_eq!(ring.mul_add(a, &ring.one(), &ring.zero()), *a);
    assert!(ring.inverse(a).is_none_or(|inverse| ring.mul(a, &inverse) == ring.one()));
}

fn truncated_axioms<K: LocalField>(
    field: &K,
    ring: &impl Truncated<Exact = K::Element>,
    xs: &[K::Element; 3],
) {
    assert_eq!(ring.reduce(&xs[0]).is_some(), field.order(&xs[0]).is_none_or(|order| order >= 0));
    let xs = xs.each_ref().map(|x| field.shift(x, -field.order(x).unwrap_or(0).min(0)));
    let (images, digits, residues) =
        (xs.each_ref().map(|x| ring.integral(x)), ring.digits(), ring.residues());
    let ([x, y, _], [a, b, _]) = (&xs, &images);
    ring_axioms(ring, &images);
    ring_axioms(residues, &images.each_ref().map(|a| ring.residue(a)));
    assert_eq!(ring.integral(&field.exact().mul(x, y)), ring.mul(a, b));
    assert_eq!(ring.integral(&field.exact().sub(x, y)), ring.sub(a, b));
    assert_eq!(ring.residue(&ring.mul(a, b)), residues.mul(&ring.residue(a), &ring.residue(b)));
    assert_eq!(ring.order(a), field.order(x).map_or(digits, |order| digits.min(order as u32)));
    assert_eq!(ring.inverse(a).is_some(), ring.is_unit(a));
    assert_eq!(ring.lift(a), field.truncate(x, digits.into()));
    assert_eq!(ring.shift_up(a, 2), ring.integral(&field.shift(x, 2)));
    assert_eq!(ring.shift_up(&ring.shift_down(a, ring.order(a) / 2), ring.order(a) / 2), *a);
    assert_eq!(ring.lift(&ring.digit(&ring.residue(a))), field.digit(&residues.number(&ring.residue(a))));
}

fn axioms<K: LocalField>(field: &K) {
    let (exact, rng) = (field.exact(), &mut Random::seed_from_u64(1));
    for _ in 0..24 {
        let xs = [(); 3].map(|()| element(field, rng));
        let ([x, y, _], order) = (&xs, rng.random_range(-4..12));
        ring_axioms(exact, &xs);
        assert_eq!(exact.inverse(x).is_none(), exact.is_zero(x));
        assert_eq!(field.valuation(&exact.mul(x, y)), &field.valuation(x) + &field.valuation(y));
        assert!(field.valuation(&exact.add(x, y)) >= field.valuation(x).min(field.valuation(y)));
        assert_eq!(Parser::element(field, &x.to_string()).as_ref(), Ok(x));

        let centre = field.truncate(x, order);
        assert!(field.order(&exact.sub(x, &centre)).is_none_or(|apart| apart >= order));
        let digit = field.digit(&random_below(&field.residue_count(), rng));
        let child = field.carried(exact.add(&centre, &field.shift(&digit, order)), order + 1);
        assert_eq!((field.truncate(&child, order), field.truncate(&child, order + 1)), (centre, child));

        if let (Ok(p @ ..=7), true) = (i64::try_from(field.prime().get()), field.base_symbol() == "t") {
            let term = |(part, j)| field.shift(&exact.pow(part, &(p as u64).into()), j);
            let parts = field.frobenius_parts(x);
            assert_eq!(parts.iter().zip(0..).map(term).fold(exact.zero(), |a, b| exact.add(&a, &b)), *x);
        }
        field.word().inspect(|ring| truncated_axioms(field, *ring, &xs));
        let vector = field.vector([2, 7, 14, 64, 129][rng.random_range(0..5)]);
        vector.inspect(|ring| truncated_axioms(field, ring, &xs));
        truncated_axioms(field, &field.wide([1, 2, 7, 64, 65, 129][rng.random_range(0..6)]), &xs);
    }
    (0..6).for_each(|_| gcds_agree(field, rng));
}

/// Leading coefficients and denominators may vanish at the first prime that is tried.
fn gcds_agree<K: LocalField>(field: &K, rng: &mut Random) {
    let (exact, first) = (field.exact(), primes_below(62).next().unwrap() as i64);
    let mut polynomial = || {
        let mut coefficients =
            Vec::from_iter((0..rng.random_range(0..3)).map(|_| field.truncate(&element(field, rng), 6)));
        coefficients.push(exact.add(
            &exact.integer([0, 3, first - 1][rng.random_range(0..3)]),
            &field.shift(&exact.one(), rng.random_range(0..2)),
        ));
        Dense::new(exact, coefficients)
    };
    let (common, a, b) = (polynomial(), polynomial(), polynomial().monic(exact));
    let (a, b) = (a.mul(exact, &common), b.mul(exact, &common));
    assert_eq!(a.modular_gcd(exact, &b, &ENDLESS), Some(a.gcd(exact, &b)));
}

#[test]
fn every_field_obeys_the_axioms() {
    let names = "Q2; Q7; F2((t)); F3((t)); F4((t)); F9((t^(1/3))); F2((t^(1/2))); F256((t)); F(2^89-1)((t)); \
        Q2[w]/(w^3 + w + 1); Q3[w]/(w^2 + 1); Q2[w]/(w^2 - 2); Q3[w]/(2w^3 + 3w + 6); \
        Q2[i]/(i^2 + 1); Q7[a]/(a^2 + 2401); Q3[z]/(z^4 + 2z^2 + 4); Q2[z]/(z^4 + 4z^2 + 8z + 4); Q5[a]/(a^3 - 25); \
        Q2[a]/(a^4 + 2a^3 + 3a^2 + 2a + 3); Q3[a]/(27a^2 - 2); Q2[a]/(a^6 + 4a^3 + 16); Q5[a]/(5a - 1)";
    for name in names.split(';') {
        match name.parse().unwrap() {
            AnyField::Qp(field) => axioms(&field),
            AnyField::Laurent(field) => axioms(&field),
            AnyField::Extension(field) => axioms(&field),
        }
    }
}

/// The roots lie at every distance from one another and from zero, and the first is double.
#[test]
fn planted_roots_are_found_in_unramified_fields() {
    let rng = &mut Random::seed_from_u64(3);
    let names = "Q2[w]/(w^2 + w + 1); Q2[w]/(w^9 + w + 1); Q3[w]/(9w^2 + 1); Q5[w]/(w^3 + w + 1/6); \
        Q10007[w]/(w^2 + 1); Q1048583[w]/(w^2 + 1); Q(2^61-1)[w]/(w^2 + 1)";
    for (name, digits) in names.split(';').flat_map(|name| [1, 20, 150].map(|digits| (name, digits))) {
        let Ok(AnyField::Extension(field)) = name.parse() else { panic!("{name} is an extension") };
        let mut short = || field.truncate(&integer(&field, rng), 3);
        let (first, exact) = (short(), field.exact());
        let near = |k| exact.add(&first, &field.shift(&exact.one(), k));
        let mut roots = vec![first.clone(), near(-2), near(0), near(3), near(18), short(), short()];
        let planted: String = roots.iter().map(|root| format!("*(T - ({root}))")).collect();
        let solve = |text: &str| {
            let f = Parser::new().over(&field).unwrap().polynomial(text).unwrap();
            let found = Solver::new(&field).precision(digits).roots(&[f]).unwrap();
            assert!(found.complete);
            Vec::from_iter(found.roots.iter().flat_map(|root| {
                vec![root.polydisc.discs()[0].centre().clone(); root.multiplicity.unwrap() as usize]
            }))
        };
        let sorted = |xs: &[_]| {
            let mut texts = Vec::from_iter(xs.iter().map(|x| field.truncate(x, digits).to_string()));
            texts.sort();
            texts
        };
        roots.push(first.clone());
        assert_eq!(sorted(&solve(&format!("(T - ({first})){planted}"))), sorted(&roots), "{name}");
        // Conjugates spare the lifts of the first polynomial, and not of its multiple by a unit.
        let h = name.split_once("]/").unwrap().1.replace('w', "T");
        let conjugates = solve(&h);
        assert_eq!(conjugates.len(), field.residue_degree());
        assert_eq!(sorted(&conjugates), sorted(&solve(&format!("(1 + w)*{h}"))), "{name}");
    }
}

#[test]
fn carryless_products_match_shifts() {
    let rng = &mut Random::seed_from_u64(2);
    let sizes = [1, 63, 64, 65, 128, 400, 3072, 3137, 7000];
    for (m, n) in sizes.into_iter().flat_map(|m| sizes.map(|n| (m, n))) {
        let ones = [m, n].map(Natural::ones);
        for [a, b] in [ones.each_ref().map(|bound| random_below(bound, rng)), ones] {
            let plain = (0..m).filter(|&k| a.bit(k)).fold(Natural::ZERO, |sum, k| sum ^ (&b << k));
            assert_eq!(carryless::product(&a, &b), plain);
            assert_eq!(carryless::low_product(a & u64::MAX, b & u64::MAX), plain & u64::MAX);
        }
    }
}

#[test]
fn packed_operations_match_those_of_coefficients() {
    let rng = &mut Random::seed_from_u64(1);
    for (p, degree) in [
        (2u64, 2),
        (2, 7),
        (3, 1),
        (3, 2),
        (5, 3),
        (65537, 1),
        ((1 << 31) - 1, 1),
        (u64::MAX - 58, 1),
        (u64::MAX - 58, 2),
    ] {
        let packed = super::packed::Packed::new(crate::algebra::Galois::of_degree(&p.into(), degree));
        for lengths in [[1, 1], [2, 9], [33, 40]] {
            let [a, b] =
                lengths.map(|n| packed.pack(&Vec::from_iter((0..n).map(|_| packed.field.random(rng)))));
            let (field, x, y) = (&packed.field, packed.unpack(&a), packed.unpack(&b));
            assert_eq!(packed.unpack(&packed.add(&a, &b)), x.add(field, &y));
            assert_eq!(packed.unpack(&packed.sub(&a, &b)), x.sub(field, &y));
            assert_eq!(packed.unpack(&packed.gcd(&packed.mul(&a, &b), &a)), x.monic(field));
            if !a.is_zero() {
                let (quotient, rest) = packed.div_rem(&b, &a);
                assert_eq!((packed.unpack(&quotient), packed.unpack(&rest)), y.div_rem(field, &x));
            }
            assert_eq!(
                packed.unpack(&packed.mul(&a, &b)),
                packed.unpack(&a).mul(&packed.field, &packed.unpack(&b))
            );
        }
    }
}
