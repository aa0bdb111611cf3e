use std::collections::HashSet;

use proptest::prelude::*;

use super::*;
use crate::arith::testing::*;
use crate::{LocalField, Qp, Rational, Valuation};

fn digits() -> impl Strategy<Value = Valuation> {
    prop_oneof![
        4 => (-3..70i64).prop_map(Valuation::from),
        2 => (-9..30i64).prop_map(|n| (Rational::from(n) / 3).into()),
        1 => (-2.0..9.0).prop_map(|x: f64| x.try_into().unwrap()),
        1 => Just(Valuation::INFINITE),
    ]
}

fn two_centres() -> impl Strategy<Value = (Qp, Rational, Rational)> {
    any_prime().prop_flat_map(|p| {
        (multiple(p, -3..3), multiple(p, -3..70)).prop_map(move |(a, gap)| (Qp::new(p).unwrap(), &a + gap, a))
    })
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn discs_are_equal_exactly_when_their_centres_are_close((field, a, b) in two_centres(), d in digits()) {
        let close = field.valuation(&(&a - &b)) >= d;
        let discs = [&a, &b].map(|centre| Polydisc::new(&field, [centre], [d.clone()]).unwrap());
        prop_assert!(field.valuation(&(&discs[0].centre()[0] - &a)) >= d);
        prop_assert_eq!(discs[0].contains(&Polydisc::point(&field, [b])), close);
        prop_assert_eq!(HashSet::from(discs).len() == 1, close);
    }

    #[test]
    fn the_join_is_the_least_disc_around_both((field, a, b) in two_centres(), d in digits(), e in digits()) {
        let (a, b) = (Polydisc::new(&field, [a], [d]).unwrap(), Polydisc::new(&field, [b], [e]).unwrap());
        let join = a.join(&b).unwrap();
        prop_assert!(join.contains(&a) && join.contains(&b) && join == b.join(&a).unwrap());
        prop_assert!(join.children(&[0]).unwrap().take(8).all(|child| !child.contains(&a) || !child.contains(&b)));
    }

    #[test]
    fn children_are_canonical_and_lead_back((field, a, _) in two_centres(), d in -3..70i64) {
        let disc = Polydisc::new(&field, [a], [d]).unwrap();
        for child in disc.children(&[0]).unwrap().take(4) {
            prop_assert_eq!(&child, &Polydisc::new(&field, child.centre(), [d + 1]).unwrap());
            prop_assert_eq!(child.parent(0), Some(disc.clone()));
        }
    }
}

#[test]
fn children_along_several_coordinates_multiply() {
    let q3 = Qp::new(3).unwrap();
    let half = Valuation::try_from(0.5).unwrap();
    let disc = Polydisc::new(&q3, [0, 1, 2, 5], [0.into(), 2.into(), half, Valuation::INFINITE]).unwrap();
    let count = |coordinates: &[usize]| disc.children(coordinates).unwrap().collect::<HashSet<_>>().len();
    assert_eq!([count(&[0]), count(&[0, 1]), count(&[0, 2]), count(&[0, 3])], [3, 9, 3, 0]);
    assert!(disc.children(&[0, 0]).is_err() && disc.children(&[4]).is_err());
    assert_eq!(disc.to_string(), "(O(3^0), 1 + O(3^2), 2 + O(3^(1/2)), 5)");
}

#[test]
fn fields_and_dimensions_do_not_mix() {
    let unit = |p: u32, n| Polydisc::unit(&Qp::new(p).unwrap(), n);
    assert_eq!(unit(2, 1).join(&unit(3, 1)).unwrap_err().to_string(), "cannot mix Q_2 with Q_3");
    assert!(unit(2, 1).join(&unit(2, 2)).is_err() && !unit(2, 1).contains(&unit(3, 1)));
    assert!(Polydisc::new(&Qp::new(2).unwrap(), [-1], [1i64 << 40]).is_err());
}
