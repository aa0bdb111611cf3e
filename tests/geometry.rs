//! Metrics, geodesics, formulas, hulls and means, against their definitions.

use std::collections::HashSet;

use polydisc::{FrechetMean, Geodesic, Hull, Metric, Polydisc, Polynomial, Qp, Rational, Valuation, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const METRICS: [Metric; 2] = [Metric::Absolute, Metric::Valuative];

fn digits() -> impl Strategy<Value = Valuation> {
    prop_oneof![
        4 => (-2..7i64).prop_map(|d: i64| d.into()),
        2 => (-6..20i64).prop_map(|d: i64| (Rational::from(d) / 3).into()),
        1 => (-2.0..6.0).prop_map(|d: f64| d.try_into().unwrap()),
        2 => Just(Valuation::INFINITE),
    ]
}

fn polydiscs(dimension: usize, count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Polydisc>> {
    let disc = ((-20..20i64, select(&[1i64, 1, 1, 2, 3])).prop_map(|(a, b)| Rational::from(a) / b), digits());
    (select(&[2, 3, 5]), vec(vec(disc, dimension), count)).prop_map(|(p, all)| {
        let field = Qp::new(p).unwrap();
        let polydisc = |discs: Vec<(Rational, Valuation)>| {
            let (centre, digits): (Vec<_>, Vec<_>) = discs.into_iter().unzip();
            Polydisc::new(&field, centre, digits).unwrap()
        };
        all.into_iter().map(polydisc).collect()
    })
}

fn distance(metric: Metric, a: &Polydisc, b: &Polydisc) -> f64 {
    metric.distance(a, b).unwrap().to_f64()
}

fn near(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-9 * (1.0 + a.abs().min(b.abs()))
}

fn with_digits(polydisc: &Polydisc, change: impl Fn(usize, Valuation) -> Valuation) -> Polydisc {
    let digits = polydisc.digits().into_iter().enumerate().map(|(i, d)| change(i, d));
    Polydisc::new(polydisc.field(), polydisc.centre(), digits).unwrap()
}

fn cost(metric: Metric, power: u32, weights: &[i64], data: &[Polydisc], x: &Polydisc) -> f64 {
    data.iter().zip(weights).map(|(a, &w)| w as f64 * distance(metric, x, a).powi(power as i32)).sum()
}

fn check_hull(discs: &[Polydisc]) {
    let hull = Hull::new(discs).unwrap();
    let vertices = hull.vertices();
    let joins: HashSet<_> = discs.iter().flat_map(|a| discs.iter().map(|b| a.join(b).unwrap())).collect();
    assert_eq!(vertices.len(), joins.len());
    assert_eq!(vertices.iter().map(|v| v.polydisc().clone()).collect::<HashSet<_>>(), joins);
    for (i, vertex) in vertices.iter().enumerate() {
        let above =
            (0..vertices.len()).filter(|&j| j != i && vertices[j].polydisc().contains(vertex.polydisc()));
        assert_eq!(vertex.parent(), above.max_by_key(|&j| vertices[j].polydisc().digits()));
        let below: Vec<_> = (i..vertices.len()).filter(|&j| vertices[j].parent() == Some(i)).collect();
        assert_eq!(vertex.children(), below);
        let equal: Vec<_> = (0..discs.len()).filter(|&j| discs[j] == *vertex.polydisc()).collect();
        assert_eq!(vertex.members(), equal);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn distances_obey_the_metric_axioms(x in polydiscs(2, 3..4), metric in select(&METRICS)) {
        let d = |i: usize, j: usize| distance(metric, &x[i], &x[j]);
        prop_assert_eq!(metric.distance(&x[0], &x[0])?, Value::from(0));
        prop_assert_eq!(d(0, 1) > 0.0, x[0] != x[1]);
        prop_assert!(near(d(0, 1), d(1, 0)));
        prop_assert!(d(0, 2) <= (d(0, 1) + d(1, 2)) * (1.0 + 1e-12));
    }

    #[test]
    fn geodesics_realise_the_distance(x in polydiscs(2, 2..3), metric in select(&METRICS), share in 0.0..1.0) {
        let path = Geodesic::new(&x[0], &x[1])?;
        let length = path.length(metric).to_f64();
        prop_assert!(near(length, distance(metric, &x[0], &x[1])));
        prop_assert_eq!(&path.at(metric, 0)?, &x[0]);
        if length.is_finite() {
            let middle = path.at(metric, share * length)?;
            prop_assert!(near(distance(metric, &x[0], &middle), share * length));
            prop_assert!(near(distance(metric, &middle, &x[1]), (1.0 - share) * length));
            prop_assert_eq!(&path.at(metric, path.length(metric))?, &x[1]);
            prop_assert!(path.at(metric, length + 0.001).is_err());
        }
    }

    #[test]
    fn formulas_match_the_norm(
        x in polydiscs(2, 2..3),
        factors in vec((-1..3i64, -1..2i64, -20..20i64), 0..6),
        zeros in (0..3u32, 0..2u32),
    ) {
        let (s, t) = (Polynomial::variable("s"), Polynomial::variable("t"));
        let product: Polynomial = factors.iter().map(|&(a, b, c)| &s * a + &t * b + c).product();
        let [a, b] = [0, 1].map(|i| Polynomial::constant(x[1].centre()[i].clone()));
        let f = (product * (&s - a).pow(zeros.0) * (&t - b).pow(zeros.1)).with_variables(["s", "t"])?;
        for leg in Geodesic::new(&x[0], &x[1])?.legs() {
            let (formula, i) = (f.along(leg)?, leg.coordinate());
            let pieces = formula.pieces();
            let (outer, inner) = if leg.grows() { (leg.end(), leg.start()) } else { (leg.start(), leg.end()) };
            prop_assert_eq!(&pieces[0].outer, &outer.digits()[i]);
            prop_assert_eq!(&pieces[pieces.len() - 1].inner, &inner.digits()[i]);
            prop_assert!(pieces.windows(2).all(|w| w[0].inner == w[1].outer && w[0].exponent > w[1].exponent));
            for piece in pieces {
                let steps = [1, 5, 20, 700].map(|k| &piece.outer + &(Rational::from(k) / 7).into());
                for d in steps.iter().filter(|&d| *d < piece.inner).chain([&piece.outer, &piece.inner]) {
                    let place = with_digits(inner, |j, old| if j == i { d.clone() } else { old });
                    prop_assert_eq!(piece.valuation(d), f.valuation(&place)?);
                }
            }
        }
    }

    #[test]
    fn hulls_are_the_pairwise_joins(discs in polydiscs(1, 1..25)) {
        check_hull(&discs);
    }

    #[test]
    fn hulls_see_past_a_word(
        p in select(&[2i128, 3, (1 << 61) - 1, (1 << 89) - 1]),
        parts in vec((vec(-1..2i64, 4), 0..90i64), 1..14),
    ) {
        let field = Qp::new(p)?;
        let disc = |(parts, d): &(Vec<i64>, i64)| {
            let terms = parts.iter().zip([0, 9, 40, 64]).map(|(&c, k)| Rational::from(p).pow(k) * c);
            let digits = if *d > 70 { Valuation::INFINITE } else { (*d).into() };
            Polydisc::new(&field, [terms.sum::<Rational>()], [digits]).unwrap()
        };
        check_hull(&parts.iter().map(disc).collect::<Vec<_>>());
    }

    #[test]
    fn no_polydisc_beats_the_mean(
        data in (1..3usize).prop_flat_map(|dimension| polydiscs(dimension, 1..6)),
        weights in vec(1..9i64, 6),
        metric in select(&METRICS),
        power in 1..5u32,
    ) {
        let finite = |_, d: Valuation| if metric == Metric::Valuative { d.min(8.into()) } else { d };
        let data: Vec<_> = data.iter().map(|x| with_digits(x, finite)).collect();
        let mean = FrechetMean::new(metric).power(power).weights(weights[..data.len()].to_vec()).of(&data)?;
        let least = cost(metric, power, &weights, &data, &mean);
        // Every product of discs around the data, on a grid of radii and very close to those of the mean.
        let choices = |i: usize| {
            let grid = (-4..17).map(|k| Valuation::from(Rational::from(k) / 2));
            let close = [-1, 0, 1].map(|k| &mean.digits()[i] + &(Rational::from(k) / 1000).into());
            let radii: Vec<_> = grid.chain(close).collect();
            let discs = data.iter().flat_map(|x| radii.iter().map(|d| (x.centre()[i].clone(), d.clone())));
            discs.map(|(a, d)| Polydisc::new(mean.field(), [a], [d]).unwrap()).collect::<HashSet<_>>()
        };
        let mut rivals = vec![vec![0.0; data.len()]];
        for i in 0..mean.dimension() {
            let own = |x: &Polydisc| Polydisc::new(x.field(), [x.centre()[i].clone()], [x.digits()[i].clone()]);
            let to_data = |y| data.iter().map(|x| distance(metric, &own(x).unwrap(), y)).collect::<Vec<_>>();
            let choices = choices(i);
            let parts: Vec<_> = choices.iter().map(to_data).collect();
            let add = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
            rivals = rivals.iter().flat_map(|a| parts.iter().map(move |b| add(a, b))).collect();
        }
        for rival in rivals {
            let cost: f64 = rival.iter().zip(&weights).map(|(d, &w)| w as f64 * d.powi(power as i32)).sum();
            prop_assert!(least <= cost * (1.0 + 1e-11), "{mean} costs {least}, a rival {cost}");
        }
    }

    #[test]
    fn no_point_beats_the_mean_among_points(
        p in select(&[2, 3]),
        centres in vec(0..40, 1..12),
        weights in vec(1..9i64, 12),
        power in 1..4u32,
    ) {
        let field = Qp::new(p)?;
        let data: Vec<_> = centres.iter().map(|&a| Polydisc::point(&field, [a])).collect();
        let mean = FrechetMean::new(Metric::Absolute).power(power).weights(weights[..data.len()].to_vec());
        let cost = |x: &Polydisc| cost(Metric::Absolute, power, &weights, &data, x);
        let least = (0..81).map(|a| cost(&Polydisc::point(&field, [a]))).fold(f64::INFINITY, f64::min);
        prop_assert!(near(cost(&mean.among_points(&data)?), least));
    }
}

#[test]
fn a_point_is_infinitely_far_only_in_the_valuative_metric() {
    let q2 = Qp::new(2).unwrap();
    let (unit, point) = (Polydisc::unit(&q2, 1), Polydisc::point(&q2, [3]));
    assert_eq!(Metric::Absolute.distance(&unit, &point).unwrap(), 1.into());
    assert_eq!(distance(Metric::Valuative, &unit, &point), f64::INFINITY);
    let down = Geodesic::new(&unit, &point).unwrap();
    assert_eq!(down.at(Metric::Valuative, 5).unwrap().to_string(), "3 + O(2^5)");
    assert_eq!(down.at(Metric::Absolute, Rational::from(3) / 4).unwrap().to_string(), "3 + O(2^2)");
    assert!(down.at(Metric::Absolute, -1).is_err() && down.at(Metric::Absolute, f64::NAN).is_err());
    assert!(Geodesic::new(&point, &unit).unwrap().at(Metric::Valuative, 1).is_err());
    assert!(FrechetMean::new(Metric::Valuative).of(&[unit, point]).is_err());
}

#[test]
fn formulas_need_enough_known_digits() {
    let q2 = Qp::new(2).unwrap();
    let f = Polynomial::variable("x") + Polynomial::big_o(&q2, 5);
    let down_to = |d: i64| {
        let path = Geodesic::new(&Polydisc::unit(&q2, 1), &Polydisc::new(&q2, [0], [d]).unwrap()).unwrap();
        f.along(&path.legs()[0])
    };
    assert_eq!(down_to(4).unwrap().to_string(), "r for 2^-4 <= r <= 1");
    assert!(down_to(6).is_err());
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let q2 = Qp::new(2).unwrap();
    let chain: Vec<_> = (0..100_001).map(|d| Polydisc::new(&q2, [1], [d]).unwrap()).collect();
    assert_eq!(Hull::new(&chain).unwrap().vertices().len(), chain.len());
    assert_eq!(FrechetMean::new(Metric::Valuative).power(2).of(&chain).unwrap(), chain[50_000]);
}

#[test]
fn bad_samples_are_refused() {
    let (q2, q3) = (Qp::new(2).unwrap(), Qp::new(3).unwrap());
    let (mean, one) = (|| FrechetMean::new(Metric::Absolute), [Polydisc::unit(&q2, 1)]);
    assert!(Hull::<Qp>::new(&[]).is_err() && Hull::new(&[Polydisc::unit(&q2, 2)]).is_err());
    assert!(Hull::of_coordinate(&one, 1).is_err());
    assert!(mean().of(&[Polydisc::unit(&q2, 1), Polydisc::unit(&q3, 1)]).is_err());
    for bad in
        [mean().power(0), mean().power(65), mean().weights([0]), mean().weights([-1]), mean().weights([1, 1])]
    {
        assert!(bad.of(&one).is_err());
    }
    assert!(mean().among_points(&one).is_err());
}
