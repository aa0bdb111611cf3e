//! Computing with polynomials, roots and the elements of every field.

use polydisc::{
    Error, Extension, Laurent, LocalField, Padic, Parser, Polynomial, Qp, Rational, Result, Root, Solver,
};

fn parse(text: &str) -> Polynomial {
    text.parse().unwrap()
}

#[test]
fn a_fraction_is_in_lowest_terms_and_needs_a_denominator() -> Result<()> {
    assert_eq!(Rational::new(6, -4)?.to_string(), "-3/2");
    assert!(matches!(Rational::new(1, 0), Err(Error::Undefined(_))));
    let numbers = [Rational::new(1, 2)?, Rational::new(2, 3)?];
    assert_eq!(numbers.iter().sum::<Rational>(), Rational::new(7, 6)?);
    assert_eq!(numbers.iter().product::<Rational>(), Rational::new(1, 3)?);
    Ok(())
}

#[test]
fn a_polynomial_is_the_sum_of_its_parts() -> Result<()> {
    let (x, y) = (parse("x"), parse("y"));
    for f in ["0*x*y", "x^3*y - 2/3*x*y^2 + 7", "(1 + O(5^3))*x*y + O(5^2)*x^4 + y"].map(parse) {
        let parts: Vec<_> = f.coefficients("x").iter().zip(0..).map(|(c, k)| c * x.pow(k)).collect();
        assert_eq!(parts.iter().sum::<Polynomial>(), f);
        assert!(f.coefficients("x").iter().all(|c| !c.variables().contains(&"x".into())));
        assert_eq!(f.coefficients("z"), std::slice::from_ref(&f));
        assert_eq!(f.terms().is_ok(), f.is_exact());
    }
    let f = parse("x^3*y - 2/3*x*y^2 + 7");
    assert_eq!(f.terms()?.into_iter().map(|(e, c)| c * x.pow(e[0]) * y.pow(e[1])).sum::<Polynomial>(), f);
    assert_eq!([x, y].iter().product::<Polynomial>(), parse("x*y"));
    assert_eq!([].iter().product::<Polynomial>(), parse("1"));
    Ok(())
}

#[test]
fn a_derivative_keeps_the_known_digits() {
    let f = parse("(1 + O(5^3))*x^5 + (2 + O(5^2))*x + O(5)*y");
    assert_eq!(f.derivative("x"), parse("(5 + O(5^4))*x^4 + 2 + O(5^2)"));
    assert_eq!(f.derivative("z"), parse("0"));
    assert!(parse("x^2 + O(5)").derivative("x").is_exact());
}

#[test]
fn roots_turn_into_numbers_at_which_the_polynomial_vanishes() -> Result<()> {
    for p in [2, 13] {
        let (field, f) = (Qp::new(p)?, parse("(x^2 - 17)*(2x - 1)"));
        let found = Solver::new(&field).precision(70).roots(std::slice::from_ref(&f))?;
        assert_eq!(found.iter().len(), 3);
        for root in &found {
            let point = root.to_padics()?;
            assert_eq!(point[0].precision(), root.exact().is_none().then_some(70));
            let value = f.evaluate_padic(&field, &point)?;
            assert!(value.may_be_zero() && value.precision().is_none_or(|digits| digits >= 70));
        }
        assert_eq!(found.clone().into_iter().collect::<Vec<Root>>(), found.roots);
    }
    Ok(())
}

#[test]
fn a_padic_value_has_only_known_digits() -> Result<()> {
    let (q5, f) = (Qp::new(5)?, parse("(1 + O(5^2))*x + 1"));
    assert_eq!(f.evaluate_padic(&q5, &[Padic::exact(&q5, 5)])?, Padic::new(&q5, 6, 3)?);
    assert!(matches!(f.evaluate_padic(&q5, &[]), Err(Error::Dimension { .. })));
    let q7 = Qp::new(7)?;
    for (field, f) in [(&q5, &f), (&q7, &f), (&q5, &parse("0*x"))] {
        assert!(matches!(f.evaluate_padic(field, &[Padic::exact(&q7, 1)]), Err(Error::MixedFields(..))));
    }
    Ok(())
}

fn check_arithmetic<K: LocalField>(
    field: &K,
    read: impl Fn(&str) -> K::Element,
    a: &str,
    b: &str,
) -> Result<()> {
    let (x, y, zero) = (read(a), read(b), read("0"));
    assert_eq!(field.add(&x, &y), read(&format!("({a}) + ({b})")));
    assert_eq!(field.sub(&x, &y), read(&format!("({a}) - ({b})")));
    assert_eq!(field.mul(&x, &y), read(&format!("({a})*({b})")));
    assert_eq!(field.add(&x, &field.neg(&x)), zero);
    assert_eq!(field.mul(&field.div(&x, &y)?, &y), x);
    assert_eq!(field.mul(&field.pow(&x, -3)?, &read(&format!("({a})^3"))), read("1"));
    assert!(field.div(&x, &zero).is_err() && field.pow(&zero, -1).is_err());
    let f = parse(&format!("X^2 + ({b})"));
    assert_eq!(f.evaluate_in(field, &[x])?, read(&format!("({a})^2 + ({b})")));
    assert!(f.evaluate_in(field, &[]).is_err());
    Ok(())
}

#[test]
fn every_field_does_exact_arithmetic() -> Result<()> {
    let (q2, series) = (Qp::new(2)?, Laurent::new(9)?);
    let extension = Extension::new(&q2, &parse("w^3 - 2"))?;
    check_arithmetic(&q2, |text| Parser::element(&q2, text).unwrap(), "3/4", "5")?;
    check_arithmetic(&series, |text| Parser::element(&series, text).unwrap(), "g + t", "t^2 + 2t")?;
    check_arithmetic(&extension, |text| Parser::element(&extension, text).unwrap(), "1 + w^2", "w/3")
}

#[test]
fn long_lifts_have_every_digit() -> Result<()> {
    for (p, digits) in [(2, 40_001), (7, 1_000), (7, 15_000)] {
        // One root is not integral, so it is the reciprocal of a lifted one.
        let (field, f) = (Qp::new(p)?, parse(&format!("{p}x^2 + x + 1")));
        let found = Solver::new(&field).precision(digits).roots(std::slice::from_ref(&f))?;
        assert_eq!(found.roots.len(), 2);
        for root in found {
            assert!(field.valuation(&f.evaluate(&root.polydisc.centre())?) >= digits.into());
        }
    }
    let (q7, system) = (Qp::new(7)?, ["x^2 - 2", "y^2 - x - 1"].map(parse));
    for digits in [1, 2, 64, 65, 1_000] {
        let found = Solver::new(&q7).precision(digits).roots(&system)?;
        assert_eq!(found.roots.len(), 2);
        for (root, f) in found.iter().flat_map(|root| system.iter().map(move |f| (root, f))) {
            let value = f.with_variables(["x", "y"])?.evaluate(&root.polydisc.centre())?;
            assert!(q7.valuation(&value) >= digits.into());
        }
    }
    Ok(())
}
