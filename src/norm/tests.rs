use proptest::collection::vec;
use proptest::prelude::*;

use super::Norms;
use crate::algebra::Sparse;
use crate::arith::testing::{any_prime, config, levels, multiple};
use crate::arith::{Rational, Rationals};
use crate::polynomial::Names;
use crate::{Error, LocalField, Polydisc, Polynomial, Qp, Valuation};

/// The valuation by a whole, exact Taylor shift.
fn shifted(f: &Polynomial, disc: &Polydisc) -> Valuation {
    let taylor = disc.centre().into_iter().enumerate().fold(f.exact.clone(), |f, (i, a)| {
        let moved = Sparse::variable(&Rationals, i).add(&Rationals, &Sparse::constant(&Rationals, a));
        f.substitute(&Rationals, i, &moved)
    });
    let sizes = taylor.terms().iter().map(|(e, c)| {
        e.factors().fold(disc.field().valuation(c), |sum, (i, k)| &sum + &(disc.discs()[i].digits() * k))
    });
    sizes.min().unwrap_or(Valuation::INFINITE)
}

fn digits() -> impl Strategy<Value = Valuation> {
    prop_oneof![
        8 => (0..4).prop_map(Valuation::from),
        6 => (0..70).prop_map(Valuation::from),
        1 => (-9..200i64, 1..8i64).prop_map(|(n, d)| (Rational::from(n) / d).into()),
        1 => (-3..0).prop_map(Valuation::from),
        1 => Just(Valuation::INFINITE),
    ]
}

/// Polynomials written around a point, and polydiscs near it, so that much cancels.
fn problem() -> impl Strategy<Value = (Qp, Vec<Polynomial>, Vec<Polydisc>)> {
    let prime = prop_oneof![5 => any_prime(), 1 => Just((1 << 47) - 115)];
    (prime, 1..4usize, proptest::sample::select(vec![0, 0, 0, -2])).prop_flat_map(|(p, n, low)| {
        let near =
            move || prop_oneof![3 => multiple(p, low..3), 1 => multiple(p, 0..40), 1 => Just(Rational::ZERO)];
        let terms = vec((vec(0..[9u32, 4, 3][n - 1], n), near()), 0..5);
        let discs = vec((vec(near(), n), vec(digits(), n)), 1..40);
        (vec(multiple(p, low..2), n), vec(terms, 1..3), discs).prop_map(move |(root, polynomials, discs)| {
            let (field, names) = (Qp::new(p).unwrap(), Names::new(&["x", "y", "z"][..n]).unwrap());
            let local = |i: usize| Polynomial::variable(&names[i]) - Polynomial::constant(&root[i]);
            let term = |(e, c): (Vec<u32>, Rational)| {
                (0..n).fold(Polynomial::constant(c), |f, i| f * local(i).pow(e[i]))
            };
            let sum = |terms: Vec<_>| terms.into_iter().map(term).fold(Polynomial::default(), |f, g| f + g);
            let disc = |(offset, digits): (Vec<Rational>, Vec<Valuation>)| {
                Polydisc::new(&field, root.iter().zip(offset).map(|(a, b)| a + b), digits).unwrap()
            };
            let polynomials = polynomials.into_iter().map(|terms| sum(terms).over(&names).unwrap()).collect();
            (field.clone(), polynomials, discs.into_iter().map(disc).collect())
        })
    })
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn every_path_matches_the_exact_taylor_shift((field, polynomials, discs) in problem()) {
        let table = Norms::new(&field, &polynomials)?.valuations(&discs)?;
        for level in levels() {
            let mut norms = Norms::new(&field, &polynomials)?;
            norms.level = level;
            prop_assert_eq!(&norms.valuations(&discs)?, &table, "{:?}", level);
        }
        let one_by_one = Norms::new(&field, &polynomials)?;
        for (i, disc) in discs.iter().enumerate() {
            let row = one_by_one.valuations(&discs[i..=i])?;
            for (j, f) in polynomials.iter().enumerate() {
                let found = [table.get(i, j), row.get(0, j), f.valuation(disc)?];
                prop_assert_eq!(found.to_vec(), vec![shifted(f, disc); 3], "{} on {}", f, disc);
            }
        }
    }

    #[test]
    fn no_completion_contradicts_an_inexact_norm(
        terms in vec((0..3u32, 0..3u32, -4..5i64, proptest::option::of(0..4i64)), 1..4),
        centre in vec((0..8i64, proptest::option::of(0..3i64), 0..4i64), 2),
        completions in vec(vec(0..4i64, 5), 24),
    ) {
        let q2 = Qp::new(2)?;
        let number = |c: i64, n: Option<i64>, rest: Option<i64>| match (n, rest) {
            (Some(n), None) => Polynomial::big_o(&q2, n) + Polynomial::constant(c),
            _ => Polynomial::constant(c + n.zip(rest).map_or(0, |(n, rest)| rest << n)),
        };
        let valuation = |rest: &[Option<i64>]| {
            let f = terms.iter().zip(&rest[2..]).fold(Polynomial::default(), |f, (&(i, j, c, n), &rest)| {
                f + number(c, n, rest) * Polynomial::variable("x").pow(i) * Polynomial::variable("y").pow(j)
            });
            let (centre, digits): (Vec<_>, Vec<_>) =
                centre.iter().zip(rest).map(|(&(a, n, d), &rest)| (number(a, n, rest), d.into())).unzip();
            f.with_variables(["x", "y"])?.valuation_around(&q2, &centre, &digits)
        };
        if let Ok(claimed) = valuation(&[None; 5]) {
            for rest in completions {
                prop_assert_eq!(&valuation(&rest.into_iter().map(Some).collect::<Vec<_>>())?, &claimed);
            }
        }
    }
}

#[test]
fn an_inexact_norm_is_given_just_when_a_largest_term_is_known() -> crate::Result<()> {
    let (q2, x) = (Qp::new(2)?, Polynomial::variable("x"));
    let f = x + Polynomial::big_o(&q2, 0);
    let norms = Norms::new(&q2, &[f])?;
    assert_eq!(norms.valuations(&[Polydisc::unit(&q2, 1)])?.get(0, 0), 0.into());
    assert!(matches!(norms.valuations(&[Polydisc::new(&q2, [1], [1])?]), Err(Error::Imprecise(_))));
    Ok(())
}

#[test]
fn high_degrees_need_no_whole_shift() -> crate::Result<()> {
    let (q2, x) = (Qp::new(2)?, Polynomial::variable("x"));
    let ones = (0..8192).map(|k| (crate::algebra::Monomial::power(0, k), Rational::ONE));
    let dense = Polynomial::new(x.names.clone(), Sparse::new(&Rationals, ones));
    let discs = [Polydisc::new(&q2, [1], [3])?, Polydisc::new(&q2, [-1], [1000])?, Polydisc::point(&q2, [1])];
    let table = Norms::new(&q2, &[x.pow(100_000) - 1, dense])?.valuations(&discs)?;
    assert_eq!(format!("{table:?}"), "[[8, 13], [1005, 1012], [inf, 13]]");
    Ok(())
}

#[test]
fn a_multiple_root_past_the_tables_is_found() -> crate::Result<()> {
    let (q2, x) = (Qp::new(2)?, Polynomial::variable("x"));
    let discs = vec![Polydisc::new(&q2, [1], [1])?; 40];
    let table = Norms::new(&q2, &[(&x - 1).pow(40), (&x - 1).pow(200), 2 * x.pow(50) + x.pow(45)])?
        .valuations(&discs)?;
    assert!(table.row(39).eq([40.into(), 200.into(), 0.into()]));
    let unit =
        Norms::new(&q2, &[2 * x.pow(50) + x.pow(45)])?.valuations(&vec![Polydisc::unit(&q2, 1); 40])?;
    assert_eq!(unit.get(39, 0), 0.into());
    Ok(())
}

#[test]
fn a_batch_shared_among_threads_keeps_its_order() -> crate::Result<()> {
    let (q5, x) = (Qp::new(5)?, Polynomial::variable("x"));
    let polynomials: Vec<_> = (0..600).map(|k| &x - k).collect();
    let points: Vec<_> = (0..500).map(|k| Polydisc::point(&q5, [k])).collect();
    let norms = Norms::new(&q5, &polynomials)?;
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| norms.valuations(&points))
    };
    let table = on(2)?;
    assert_eq!(on(1)?, table);
    for (a, row) in (0..).zip(table.rows()) {
        assert!(row.eq((0..600).map(|k| q5.valuation(&Rational::from(a - k)))));
    }
    Ok(())
}

#[test]
fn a_polydisc_of_another_shape_or_field_is_refused() -> crate::Result<()> {
    let (q2, q3) = (Qp::new(2)?, Qp::new(3)?);
    let norms = Norms::new(&q2, &[Polynomial::variable("x")])?;
    for count in [1, 40] {
        assert!(matches!(
            norms.valuations(&vec![Polydisc::unit(&q2, 0); count]),
            Err(Error::Dimension { .. })
        ));
        assert!(matches!(
            norms.valuations(&vec![Polydisc::unit(&q3, 1); count]),
            Err(Error::MixedFields(..))
        ));
        let discs = vec![Polydisc::unit(&q2, 3); count];
        assert_eq!(Norms::new(&q2, &[Polynomial::constant(4)])?.valuations(&discs)?.get(0, 0), 2.into());
        assert_eq!(Norms::new(&q2, &[])?.valuations(&discs)?.row(0).len(), 0);
    }
    Ok(())
}

#[test]
fn a_cancelled_call_gives_no_table() -> crate::Result<()> {
    let (q2, cancellation) = (Qp::new(2)?, crate::Cancellation::new());
    let norms = Norms::new(&q2, &[(Polynomial::variable("x") - 1).pow(3)])?.cancellation(&cancellation);
    let discs = [Polydisc::new(&q2, [1], [500])?];
    assert_eq!(norms.valuations(&discs)?.get(0, 0), 1500.into());
    cancellation.cancel();
    assert!(matches!(norms.valuations(&discs), Err(Error::Stopped(_))));
    Ok(())
}
