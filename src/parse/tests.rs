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
fn numbers_and_names_are_not_split() {
    for (text, plain) in [
        ("$.1^2 - 2*$.2", "$.1^2 - 2*$.2"),
        ("R.1*R.2 - 1;", "R.1*R.2 - 1"),
        ("$.5x - 1$", "1/2*x - 1"),
        ("x^2 = 0x11", "x^2 - 17"),
        ("0XfF_ff + 0b10001*x + 0o220*x^2 + 0x^3", "144*x^2 + 17*x + 65535"),
        ("0x1e-3", "27"),
        ("16_000_000.5x", "32000001/2*x"),
        ("5.0 E-5*x + 1.5 E2", "1/20000*x + 150"),
        ("xˆ2 - 2\u{2062}x", "x^2 - 2*x"),
        ("x^2 +\n\t3*x\n - 1 ;\n", "x^2 + 3*x - 1"),
        ("y(x + 1) - x--2", "x*y - x + y + 2"),
        ("O(125)*x + O(25^2) + O(1/5)*x^2", "O(5^-1)*x^2 + O(5^3)*x + O(5^4)"),
        ("O(1062961)", "O(1031^2)"),
    ] {
        assert_eq!(polynomial(text).to_string(), plain);
        assert_eq!(polynomial(plain).to_string(), plain);
    }
    assert_eq!("7 + O(125)".parse::<crate::Padic>(), "7 + O(5^3)".parse());
    let disc = Polydisc::parse(&Qp::new(5).unwrap(), "(7 + O(125), O(1), O(1/25))").unwrap();
    assert_eq!(disc.digits(), [3.into(), 0.into(), (-2).into()]);
}

#[test]
fn text_with_another_plausible_reading_is_refused() {
    let texts = "x - 0b102¦x - 0x1.8p3¦0x1 + 2x2¦x^2_100¦x - 1_0¦x - 1 000¦x - 1,000¦[x - 1,000]¦[x - 1,5]¦[x - 12,345y]¦\
        x.y¦X.2 - X¦x$y¦x - 10L¦x - 2j¦x - 1.5d0¦x - 1.5f-3¦x - .5p53¦x - 1.5x10^3¦x - 0.1(6)¦x - 2\\frac{1}{2}¦x!¦x % 2¦\
        x - 2 -- note¦x - 2 # note¦x - 2 // note¦sin x¦x - 1 and y¦x - 1 over Q¦f(x + 1)¦gamma(1/2)¦x + o(5^3)¦x^2 - I¦\
        x - 5 E-5¦x2 - 3x¦xⁿ - 1¦𝑥^2 - x¦х^2 - x¦α - \\alpha¦x_1 - x1¦x\u{3164} - x¦a\u{200b}b¦x - 1\ny - 2¦x - 1\ty¦\
        x - 1 \\quad y¦ 2\nx  - 1¦x; y¦[]¦[x, ]¦a(x) = 3¦f(x) == x¦[y := x^2, y - 4]¦x(x) = x + 1¦O(12)¦O(0)¦O(-5)";
    for text in texts.split('¦') {
        assert!(matches!(Parser::new().polynomials([text]), Err(Error::Parse { .. })), "{text}");
    }
    for text in ["y(x) = x^2", "y := x^2", "z = 5", "[z = x, z = y]", "2.0 e-1"] {
        assert!(Parser::new().variables(["x", "y", "e"]).unwrap().polynomials([text]).is_err(), "{text}");
    }
    assert!("a := 3".parse::<Rational>().is_err());
}

#[test]
fn labels_and_lists_are_read() {
    let (free, over_xy) = (Parser::new(), Parser::new().variables(["x", "y"]).unwrap());
    for (parser, text, plain) in [
        (&free, "g(x) = x^2 - 16", "[x^2 - 16]"),
        (&free, "f[x_, y_] := x*y = 1;", "[x*y - 1]"),
        (&free, "Out[3]= x - 1", "[x - 1]"),
        (&free, "y = x^2", "[-x^2 + y]"),
        (&free, "x(x+1) = 2", "[x^2 + x - 2]"),
        (&free, "F = [x^2-1,2*y = 3];", "[x^2 - 1, 2*y - 3]"),
        (&free, "{f(x) = x, g := (x + 1)(x - 1)}", "[x, x^2 - 1]"),
        (&free, "[x == 2]", "[x - 2]"),
        (&free, "(x + 1)*(x - 1) = (2)", "[x^2 - 3]"),
        (&over_xy, "f = x^2 - y", "[x^2 - y]"),
        (&over_xy, "xy = x + 1", "[x*y - x - 1]"),
        (&over_xy, "y(x) = 3", "[x*y - 3]"),
    ] {
        assert_eq!(format!("{:?}", parser.polynomials([text]).expect(text)), plain);
    }
    assert_eq!(polynomial("f(x, y) = x").variables(), ["x", "y"]);
    assert_eq!("L(x) = |x - 1|".parse::<Expression>().unwrap().to_string(), "|x - 1|");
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
        ("f(x) = 0", 0),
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
            r"([-+*/^()|,=.{}_ $;:bxyeO0-3²⁻₁é\[\]\\]|max\(|O\(|log|\\frac|\\left|\PC){0,9}", 20)
    ) {
        for text in texts {
            let errors = [
                text.parse::<Polynomial>().err(),
                Parser::new().polynomials([&text]).err(),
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
