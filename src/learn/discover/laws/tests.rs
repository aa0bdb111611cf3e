//! Laws that were planted are found, and none is found in noise.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::arith::Rational;
use crate::learn::Notation;

/// Rows of random `a` and `b`, with a target that may use a third random number.
fn table<T: ToString>(rows: usize, range: i128, target: impl Fn(i128, i128, i128) -> T) -> Table {
    let mut rng = Random::seed_from_u64(1);
    let row = |_| {
        let [a, b, noise] = [range, range, 1 << 30].map(|most| rng.random_range(1..most));
        format!("{a},{b},{}\n", target(a, b, noise).to_string())
    };
    format!("a,b,y\n{}", (0..rows).map(row).collect::<String>()).parse().unwrap()
}

fn laws(search: LawSearch, table: &Table) -> Vec<String> {
    let laws = search.find(table, &Inputs::new(["a", "b"]), "y").unwrap();
    laws.iter().flat_map(|law| law.model.formulas(Notation::Plain)).collect()
}

#[test]
fn a_quotient_is_in_lowest_terms_and_coefficients_may_be_long() {
    let quotient = table(40, 99, |a, b, _| format!("{}/{}", a * a - b * b, 2 * (a + b) * (b + 1)));
    assert_eq!(laws(LawSearch::new(), &quotient), ["y = (a - b)/(2*b + 2)"]);
    let long = table(40, 99, |a, _, _| 10i128.pow(30) * a + 1);
    assert_eq!(laws(LawSearch::new(), &long), [format!("y = {}*a + 1", 10i128.pow(30))]);
}

#[test]
fn a_modulus_may_be_composite_a_word_or_a_large_prime() {
    for modulus in [1_000_000, 1 << 64, (1 << 89) - 1] {
        let table = table(40, modulus, |a, _, _| (12_345 * a + 77) % modulus);
        assert_eq!(laws(LawSearch::new(), &table), [format!("y ≡ 12345*a + 77 (mod {modulus})")]);
    }
}

#[test]
fn a_given_prime_limits_the_modulus() {
    let table = table(40, 9999, |a, b, noise| a * b + 1 + 72 * noise);
    assert_eq!(laws(LawSearch::new().field(&Qp::new(3).unwrap()), &table), ["y ≡ a*b + 1 (mod 9)"]);
}

#[test]
fn wrong_rows_are_named_and_allowed_only_up_to_the_stated_share() {
    let table =
        table(60, 1 << 32, |a, _, noise| if a % 5 == 0 { noise } else { (69_069 * a + 1) % (1 << 32) });
    let cells = table.column("a").unwrap().cells().enumerate();
    let wrong: Vec<_> = cells.filter(|cell| cell.1.ends_with(['0', '5'])).map(|cell| cell.0).collect();
    let find = |share| {
        let search = LawSearch::new().field(&Qp::new(2).unwrap()).outliers(share);
        search.find(&table, &Inputs::new(["a"]), "y").unwrap()
    };
    let law = &find(0.35)[0];
    assert_eq!(law.model.formulas(Notation::Plain), ["y ≡ 69069*a + 1 (mod 4294967296)"]);
    assert_eq!((&law.exceptions, law.support), (&wrong, 60 - wrong.len()));
    assert!(find(0.0).is_empty());
}

#[test]
fn wrong_rows_leave_no_common_factor_in_a_quotient() {
    let row = |a: i128| format!("{a},{}\n", a.pow(14) + 3 + if a % 3 == 0 { a * a % 101 + 1 } else { 0 });
    let table: Table = format!("a,y\n{}", (1..=90).map(row).collect::<String>()).parse().unwrap();
    let law = &LawSearch::new().outliers(0.4).find(&table, &Inputs::new(["a"]), "y").unwrap()[0];
    assert_eq!((law.model.formulas(Notation::Plain), law.support), (vec!["y = a^14 + 3".into()], 60));
}

#[test]
fn noise_repeated_rows_and_one_stray_row_make_no_law() {
    assert!(laws(LawSearch::new(), &table(30, 999, |_, _, noise| noise)).is_empty());
    assert!(laws(LawSearch::new(), &table(200, 3, |a, b, _| (7919 * a + b).pow(5) % 10_007)).is_empty());
    let rows: String =
        (1..30).map(|a| format!("{a},0,{}\n", a * a + if a == 9 { 1009 } else { 0 })).collect();
    assert!(laws(LawSearch::new(), &format!("a,b,y\n{rows}").parse().unwrap()).is_empty());
    (1..4).for_each(|rows| assert!(laws(LawSearch::new(), &table(rows, 99, |a, _, _| a)).is_empty()));
}

#[test]
fn bad_settings_are_refused() {
    let table = table(9, 99, |a, _, _| a);
    let error =
        |search: LawSearch, input| search.find(&table, &Inputs::new([input]), "y").unwrap_err().to_string();
    assert!(error(LawSearch::new().outliers(1.0), "a").contains("outliers"));
    assert!(error(LawSearch::new(), "y").contains("cannot also be an input"));
}

proptest! {
    #![proptest_config(crate::arith::testing::config(6))]

    #[test]
    fn a_planted_congruence_holds_on_new_points(
        p in prop::sample::select(vec![2i128, 3, 5, 251]),
        digits in 8..11u32,
        c in prop::array::uniform3(0..200i128),
    ) {
        let planted = |a: i128, b: i128| c[0] * a * a + c[1] * b + c[2];
        let table = table(40, 1 << 20, |a, b, noise| planted(a, b) + p.pow(digits) * noise);
        let search = LawSearch::new().field(&Qp::new(p as i64).unwrap());
        let law = &search.find(&table, &Inputs::new(["a", "b"]), "y").unwrap()[0];
        prop_assert_eq!(law.modulus.to_string(), p.pow(digits).to_string());
        for (a, b) in [(0, 0), (1, 2), (-77, 1234)] {
            let value = law.formula.exact(&[a, b].map(Rational::from)).unwrap().to_i64().unwrap();
            prop_assert_eq!((i128::from(value) - planted(a.into(), b.into())) % p.pow(digits), 0);
        }
    }
}

#[test]
fn with_no_time_no_law_is_claimed() {
    let rows: String = (1..60).map(|x| format!("{x},{}\n", x * x + 5)).collect();
    let (table, inputs): (Table, _) = (format!("x,y\n{rows}").parse().unwrap(), Inputs::new(["x"]));
    assert_eq!(LawSearch::new().find(&table, &inputs, "y").unwrap().len(), 1);
    assert!(LawSearch::new().time_limit(Default::default()).find(&table, &inputs, "y").unwrap().is_empty());
}
