use proptest::prelude::*;

use super::Parser;
use crate::arith::testing::config;
use crate::{Error, Expression, Polydisc, Polynomial, Qp, Rational, Valuation};

fn polynomial(text: &str) -> Polynomial {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn place<T: std::fmt::Debug>(result: Result<T, Error>) -> usize {
    match result {
        Err(Error::Parse { position, .. }) => position,
        other => panic!("expected a parse error, found {other:?}"),
    }
}

#[test]
fn polynomials_read_as_other_systems_print_them() {
    for (text, plain) in [
        ("z**5/3 - 7*z/2", "1/3*z^5 - 7/2*z"),
        ("-9 + 2 u^3 v", "2*u^3*v - 9"),
        ("3(t-2)^2(t+1)", "3*t^3 - 9*t^2 + 12"),
        ("t^3 == 1 - t", "t^3 + t - 1"),
        ("5//7*x[2] - x[1, 3]", "-x_1_3 + 5/7*x_2"),
        (r"$\dfrac{\alpha^{11}}{4} \times \left( 2 - y_{12} \right)\,$", "-1/4*alpha^11*y_12 + 1/2*alpha^11"),
        ("x₁²·x₂¹⁰ − 2⁻³", "x_1^2*x_2^10 - 1/8"),
        ("1e-3*q + .25 - 2.5*^2 + 1.E+1", "1/1000*q - 959/4"),
        ("x^0 + 0^0 + (1 + O(2^3))^5", "(3 + O(2^3))"),
        ("-2^2 + 2^3^2 - -1/2 s", "1/2*s + 508"),
        ("(1 + 2*3 + O(3^4))*x + O(3)", "(7 + O(3^4))*x + O(3^1)"),
    ] {
        assert_eq!(polynomial(text).to_string(), plain);
    }
}

#[test]
fn an_index_has_only_what_a_name_may_have() {
    for text in ["x_{1²}", "x_{i+1}", "x_{-1}"] {
        assert_eq!(place(text.parse::<Polynomial>()), 2);
    }
}

#[test]
fn words_split_into_declared_variables_in_one_way_only() {
    let over = |names: &[&str], text| Parser::new().variables(names).unwrap().polynomial(text);
    assert_eq!(over(&["x", "y"], "3yx^2").unwrap(), polynomial("3*x^2*y"));
    assert_eq!(over(&["x1", "x2"], "x1x2 - x₂").unwrap(), polynomial("x1*x2 - x2"));
    assert_eq!(over(&["x", "y", "xy"], "xy").unwrap().degree(), 1);
    assert_eq!(place(over(&["a", "b", "c", "ab"], "1 + abc")), 4);
    assert_eq!(place(over(&["x"], "x + xz")), 4);
    assert_eq!(place(over(&["e"], "1 + 2e-3")), 4);
}

#[test]
fn errors_point_at_the_place() {
    for (text, position) in [
        (" ", 1),
        ("2*(x + (1)", 2),
        ("x + 1)", 5),
        ("x² + … + 1", 5),
        ("y^-2", 3),
        ("y^0.5", 2),
        ("3/(y + 1)", 3),
        ("y/(2 - 2)", 3),
        ("y 2", 2),
        ("y/2z", 3),
        ("1,5*y", 1),
        ("x^2 + xy", 6),
        ("f(x) = x", 0),
        ("1 + sqrt(x + 1)", 4),
        ("x + O", 4),
        ("O(3^2) + O(5^2)", 11),
        ("O(6^2)", 2),
        ("x = 1 = y", 6),
    ] {
        assert_eq!(place(text.parse::<Polynomial>()), position, "{text}");
    }
    for (text, position) in [("|x| + y", 6), ("2*|x - 1", 2), ("||x| - 1|", 1), ("log|x|^2", 6), ("|x|/0", 4)]
    {
        assert_eq!(place(text.parse::<Expression>()), position, "{text}");
    }
    assert_eq!(place(Parser::new().polynomials(["O(2)", "O(3)"])), 2);
}

#[test]
fn objectives_read_with_every_operation() {
    for (text, plain) in [
        ("2|x||y - 1|² - 1/2|x|", "2*|x|*|y - 1|^2 - 1/2*|x|"),
        (r"\left|x\right| / \lvert y \rvert + Abs[x - 3]^0.5", "|x|*|y|^(-1) + |x - 3|^(1/2)"),
        (r"\max\{|x|_p, 2^-3, min(|y|, 1)\}", "max(|x|, 1/8, min(|y|, 1))"),
        ("softplus(-ln|x|) + sigmoid(exp(|3|))", "softplus(-log(|x|)) + sigmoid(exp(|3|))"),
    ] {
        assert_eq!(text.parse::<Expression>().unwrap().to_string(), plain);
    }
}

#[test]
fn blow_ups_are_refused() {
    let nested = "(".repeat(100_000) + "x" + &")".repeat(100_000);
    let tower = "2^".repeat(100_000) + "2";
    let product: String = (0..40).map(|i| format!("(x{i} + 1)")).collect();
    let texts = ["(x+y+z+1)^100000", "2^2^2^2^2^2", "(x^99999)^99999", "1e999999999999", "O(2^(10^30))"];
    for text in texts.into_iter().chain([&*nested, &tower, &product, &("1e999999 + ".repeat(99) + "1")]) {
        assert!(matches!(text.parse::<Polynomial>(), Err(Error::TooLarge { .. })), "{text:.40}");
    }
}

#[test]
fn large_real_inputs_are_read() {
    assert_eq!(polynomial("(x+1)^2000").evaluate(&[2.into()]).unwrap(), Rational::from(3).pow(2000));
    assert_eq!(polynomial("x^100000 - 1").degree(), 100_000);
    assert_eq!("9".repeat(100_000).parse::<Rational>().unwrap(), Rational::from(10).pow(100_000) - 1);
    let terms: Vec<_> = (0..10_000).map(|i| format!("|x{} - {i}|", i % 100)).collect();
    assert_eq!(terms.join(" + ").parse::<Expression>().unwrap().variables().len(), 100);
    let horner = "(".repeat(128) + "x" + &"*x + 1)".repeat(128);
    assert_eq!(polynomial(&horner).degree(), 129);
}

fn polynomials() -> impl Strategy<Value = Polynomial> {
    let term = (-9i64..9, 1i64..4, 0u32..3, 0u32..3, proptest::option::weighted(0.1, -2i64..5));
    let build = |(above, below, i, j, digits): (i64, i64, u32, u32, Option<i64>)| {
        let big_o = digits.map_or(0.into(), |n| Polynomial::big_o(&Qp::new(2).unwrap(), n));
        (big_o + Rational::from(above) / below)
            * Polynomial::variable("x").pow(i)
            * Polynomial::variable("y_2").pow(j)
    };
    proptest::collection::vec(term.prop_map(build), 0..5).prop_map(|terms| terms.into_iter().sum())
}

fn digits() -> impl Strategy<Value = Valuation> {
    prop_oneof![
        Just(Valuation::INFINITE),
        (-20i64..20, 1i64..11).prop_map(|(above, below)| (Rational::from(above) / below).into()),
        (-9.0..9.0).prop_map(|x: f64| x.try_into().unwrap()),
    ]
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn printed_polynomials_and_objectives_read_back(f in polynomials(), g in polynomials(), w in -3i64..-1) {
        prop_assert_eq!(polynomial(&f.to_string()), f.clone());
        let objective = (w * f.abs().pow(w) + g.abs().log() / 3).max(f.abs() * g.abs()).to_string();
        prop_assert_eq!(objective.parse::<Expression>().unwrap().to_string(), objective);
    }

    #[test]
    fn powers_match_repeated_products(f in polynomials(), n in 0u32..6) {
        let f = Polynomial { uncertainty: None, ..f };
        prop_assert_eq!(polynomial(&format!("({f})^{n}")), f.pow(n));
    }

    #[test]
    fn printed_polydiscs_read_back(discs in proptest::collection::vec((-99i64..99, digits()), 0..4)) {
        let q3 = Qp::new(3).unwrap();
        let (centre, digits): (Vec<_>, Vec<_>) = discs.into_iter().map(|(a, d)| (Rational::from(a) / 6, d)).unzip();
        for d in &digits {
            prop_assert_eq!(&d.to_string().parse::<Valuation>().unwrap(), d);
        }
        let disc = Polydisc::new(&q3, centre, digits).unwrap();
        prop_assert_eq!(Polydisc::parse(&q3, &disc.to_string()).unwrap(), disc);
    }

    #[test]
    fn junk_is_read_or_refused_without_a_panic(
        texts in proptest::collection::vec(
            r"([-+*/^()|,=.{}_ xyeO0-3²⁻₁é\[\]\\]|max\(|O\(|log|\\frac|\\left|\PC){0,9}", 20)
    ) {
        for text in texts {
            let errors = [
                text.parse::<Polynomial>().err(),
                text.parse::<Expression>().err(),
                text.parse::<Valuation>().err(),
                Parser::new().variables(["x", "é"]).unwrap().polynomial(&text).err(),
                Polydisc::parse(&Qp::new(2).unwrap(), &text).err(),
            ];
            for error in errors.into_iter().flatten() {
                if let Error::Parse { position, .. } = error {
                    prop_assert!(position <= text.chars().count());
                }
            }
        }
    }
}
