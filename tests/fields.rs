//! Roots, factors, norms, minima, trees and embeddings over every kind of field.

use std::collections::HashSet;

use polydisc::{
    AnyField, BranchAndBound, Extends, Extension, Hull, Laurent, LocalField, Norms, Optimiser, Parser,
    Polydisc, Polydiscs, Qp, Solver, StopReason,
};

/// Checks that `(T - a)^2·(T - b)` and a system have their roots, and that `|T - a| + |T - a|^2` is least at `a`.
fn solves(field: &impl LocalField, a: &str, b: &str) {
    let parser = Parser::new().over(field).unwrap();
    let point = |text: &str| Polydisc::parse(field, text).unwrap();
    let solver = Solver::new(field).precision(70);
    let found = solver.roots(&parser.polynomials([format!("(T - ({a}))^2 * (T - ({b}))")]).unwrap()).unwrap();
    assert!(found.complete && found.roots.len() == 2, "{field}");
    assert!(found.roots[0].enclosure().contains(&point(b)) && found.roots[1].enclosure().contains(&point(a)));
    assert_eq!(found.roots[1].multiplicity, Some(2));

    let system = parser.polynomials([format!("x = {a}"), format!("x*y = ({a})*({b})")]).unwrap();
    let found = solver.roots(&system).unwrap();
    assert!(found.complete && found.roots.len() == 1, "{field}");
    assert!(found.roots[0].enclosure().contains(&point(&format!("({a}, {b})"))));

    let objective = parser.expression(&format!("|T - ({a})| + |T - ({a})|^2")).unwrap();
    let space = Polydiscs::inside(Polydisc::unit(field, 1)).precision(8);
    let outcome = BranchAndBound::default().search(&space, &objective).unwrap().run();
    assert_eq!(outcome.stop, StopReason::Optimal);
    assert!(outcome.best.contains(&point(a)) && outcome.best.digits()[0] >= 8.into(), "{}", outcome.best);
}

/// Checks that a product of a linear and an Eisenstein factor comes apart, where `pi` is a uniformiser.
fn factors(field: &impl LocalField, a: &str, pi: &str) {
    let f =
        Parser::new().over(field).unwrap().polynomial(&format!("(T - ({a}))^2 * (T^3 - ({pi}))")).unwrap();
    let found = Solver::new(field).precision(6).factor(&f).unwrap();
    let shapes = Vec::from_iter(found.factors.iter().map(|g| (g.degree(), g.multiplicity, g.ramification)));
    assert!(found.complete && shapes == [(1, 2, 1), (3, 1, 3)], "{field}: {found:?}");
    for (factor, constant) in found.factors.iter().zip([a, pi]) {
        let sum = field.add(&factor.coefficients[0], &Parser::element(field, constant).unwrap());
        assert!(field.valuation(&sum) >= 6.into(), "{field}: {factor}");
    }
}

/// Checks the tree along the way to `a`, and the hull of that way and `b`.
fn has_a_tree<K: LocalField>(field: &K, a: &str, b: &str) {
    let [a, b] = [a, b].map(|text| Polydisc::parse(field, text).unwrap());
    let mut way = vec![Polydisc::unit(field, 1)];
    for i in 0..7 {
        let children = Vec::from_iter(way[i].children(&[0]).unwrap());
        assert_eq!(field.residue_size(), HashSet::<&Polydisc<K>>::from_iter(&children).len().into());
        for child in &children {
            assert_eq!(Polydisc::parse(field, &child.to_string()).as_ref(), Ok(child));
        }
        way.extend(children.into_iter().filter(|child| child.contains(&a)));
        assert_eq!(way.len(), i + 2, "{field}");
    }
    let join = a.join(&b).unwrap();
    let hull = Hull::new(&[&way[..], &[a, b]].concat()).unwrap();
    let vertices = hull.vertices();
    assert!(
        vertices.len() == 10 + usize::from(!way.contains(&join))
            && vertices.iter().any(|v| *v.polydisc() == join)
    );
    assert!(
        vertices.iter().all(|v| v.parent().is_none_or(|i| vertices[i].polydisc().contains(v.polydisc())))
    );
    #[cfg(feature = "plot")]
    {
        let objective = "|T^2 - 1|".parse().unwrap();
        let tree = polydisc::plot::tree(&objective, &Polydiscs::unit(field, 1).precision(1)).unwrap();
        assert!(tree.to_string().contains(&way[1].to_string()), "{field}");
        assert!(polydisc::plot::hull(&hull).to_string().contains(&way[7].to_string()), "{field}");
    }
}

/// A field with its ramification and the size of its residue field, an integer, another element and a uniformiser.
const FIELDS: [(&str, u32, u32, &str, &str, &str); 17] = [
    ("Q3", 1, 3, "1/2", "5/3", "3"),
    ("F2((t))", 1, 2, "1 + t^3", "t^-2 + t", "t"),
    ("F9((t))", 1, 9, "g + t", "g/t^2", "t"),
    ("F4((t^(1/2)))", 2, 4, "g*t^(1/2) + t", "t^(-3/2) + 1", "t^(1/2)"),
    ("Q3[w]/(w^2 + 1)", 1, 9, "1/2 + w", "w/3", "3"),
    ("Q2[w]/(w^3 + 2w + 6)", 3, 2, "1/3 - w", "w^2/4", "w"),
    ("Q2[I]/(I^2 + 1)", 2, 2, "-I", "I/2 + 1/3", "1 + I"),
    ("Q5[zeta]/(zeta^4 + zeta^3 + zeta^2 + zeta + 1)", 4, 5, "zeta^3", "zeta/5", "1 - zeta"),
    ("Q5[a]/(a^3 - 25)", 3, 5, "2 - a^2/5", "a/5", "a^2/5"),
    // Unramified, though not visibly.
    ("Q3[a]/(a^2 + 81)", 1, 9, "a/9 - 1", "a/27", "3"),
    // Mixed, tame and wild.
    ("Q3[z]/(z^4 + 2z^2 + 4)", 2, 9, "z/2", "z^3/3", "z^2 + 1"),
    ("Q2[z]/(z^4 + 2z^3 + 3z^2 + 2z + 3)", 2, 4, "1/3 - z", "z/2", "z^2 + z + 1"),
    // Of the second order.
    ("Q2[z]/(z^4 + 4z^2 + 8z + 4)", 4, 2, "z^2/2 - 1", "z/2", "(z^3 + 2z)/4"),
    ("Q2[z]/(z^4 + 2z^2 + 4)", 2, 4, "z^2/2 + 1/3", "z/2", "z"),
    // Not integral.
    ("Q3[a]/(27a^2 - 2)", 2, 3, "9a - 1/2", "a", "9a"),
    ("Q2[t]/(4t^3 + 4t + 3)", 3, 2, "2t + 1/3", "t", "2t"),
    ("Q5[a]/(5a - 2)", 1, 5, "-5a", "a", "25a"),
];

#[test]
fn everything_works_over_every_kind_of_field() {
    fn suite(field: &impl LocalField, (_, e, q, a, b, pi): (&str, u32, u32, &str, &str, &str)) {
        assert_eq!((field.ramification(), field.residue_size()), (e, q.into()), "{field}");
        assert_eq!(field.valuation(&Parser::element(field, pi).unwrap()), format!("1/{e}").parse().unwrap());
        solves(field, a, b);
        factors(field, a, pi);
        has_a_tree(field, a, b);
    }
    for case in FIELDS {
        let field: AnyField = case.0.parse().unwrap();
        assert_eq!(field.to_string().parse().as_ref(), Ok(&field));
        match field {
            AnyField::Qp(field) => suite(&field, case),
            AnyField::Laurent(field) => suite(&field, case),
            AnyField::Extension(field) => suite(&field, case),
            _ => unreachable!(),
        }
    }
}

#[test]
fn elements_and_centres_print_in_the_generator() {
    let field: Extension = "Q2[Z]/(Z^4 + 4Z^2 + 8Z + 4)".parse().unwrap();
    assert_eq!(Polydisc::parse(&field, "Z + 1024 + O(2^5)").unwrap().to_string(), "Z + O(2^5)");
    let field: Extension = r"Q_{3}[\alpha]/(27\alpha^2 - 2)".parse().unwrap();
    assert_eq!(field.to_string(), "Q_3[alpha]/(alpha^2 - 2/27)");
    assert_eq!(Parser::element(&field, "1/alpha + 1").unwrap().to_string(), "1 + 27/2*alpha");
}

#[test]
fn mod_is_read_and_checked_against_the_field() {
    let field: Extension = "Q2(Mod(w, w^2 + 1))".parse().unwrap();
    assert_eq!(Ok(&field), "Q2[w]/(w^2 + 1)".parse().as_ref());
    let parser = Parser::new().over(&field).unwrap();
    assert_eq!(
        parser.polynomial("Mod(1, w^2 + 1)*x^2 + Mod(-w + 3, 2*w^2 + 2)"),
        parser.polynomial("x^2 - w + 3")
    );
    assert_eq!(Parser::element(&field, "1/Mod(w, w^2 + 1)"), Parser::element(&field, "-w"));
    for text in ["Mod(w, w^2 - 2)", "Mod(y, y^2 + 1)", "Mod(w, 0)", "Mod(1, 5)"] {
        assert!(parser.polynomial(text).unwrap_err().to_string().contains("defined by w^2 + 1"), "{text}");
    }
    let alone = Parser::new().polynomial("x - Mod(w, w^2 + 1)");
    assert!(alone.unwrap_err().to_string().contains("Qp[w]/(w^2 + 1)"));
}

#[test]
fn inexact_coefficients_give_the_digits_that_they_fix() {
    let field: Extension = "Q2[a]/(a^2 - 8)".parse().unwrap();
    let parser = Parser::new().over(&field).unwrap();
    let f = parser.polynomial("x - (1 + O(2^4))*a").unwrap();
    let found = Solver::new(&field).roots(std::slice::from_ref(&f)).unwrap();
    assert_eq!(found.roots[0].polydisc.to_string(), "a + O(2^(11/2))");
    let found = Solver::new(&field).factor(&f).unwrap();
    assert_eq!(found.factors[0].digits, "11/2".parse().unwrap());

    let norms = Norms::new(&field, &[f.clone(), parser.polynomial("b").unwrap()]).unwrap();
    for (centre, valuation) in [("a + 32", Some(5.into())), ("a + 64", None)] {
        assert_eq!(f.valuation(&Polydisc::parse(&field, centre).unwrap()).ok(), valuation);
        let table = norms.valuations(&[Polydisc::parse(&field, &format!("(1, {centre})")).unwrap()]);
        assert_eq!(table.ok().and_then(|table| table.rows().next()?.next()), valuation);
    }
    let space = Polydiscs::unit(&field, 1).precision(5);
    let found = BranchAndBound::default().search(&space, &f.abs()).unwrap().run();
    assert_eq!(found.best.to_string(), "a + O(2^5)");
    assert!(Solver::new(&field).roots(&[parser.polynomial("x - a + O(3^4)").unwrap()]).is_err());
}

/// Compares norms on every disc of the first few levels below `start`.
fn keeps_norms<K: LocalField>(field: &K, larger: &impl Extends<K>, start: &str, texts: &[&str]) {
    let polynomials = Parser::new().polynomials(texts).unwrap();
    let mut discs = vec![Polydisc::parse(field, start).unwrap()];
    for i in 0..60 {
        discs.extend(discs[i].clone().children(&[0]).unwrap());
    }
    let images: Vec<_> = discs.iter().map(|disc| disc.embed(larger).unwrap()).collect();
    let table = Norms::new(larger, &polynomials).unwrap().valuations(&images).unwrap();
    for (disc, row) in discs.iter().zip(table.rows()) {
        assert!(row.eq(polynomials.iter().map(|f| f.valuation(disc).unwrap())), "{disc} in {larger}");
    }
}

#[test]
fn embeddings_keep_norms() {
    for (q, larger, e) in [(2, 4, 1), (2, 2, 2), (4, 16, 3), (3, 9, 2)] {
        let (field, larger) = (Laurent::new(q).unwrap(), Laurent::ramified(larger, e).unwrap());
        keeps_norms(&field, &larger, "O(t^-1)", &["T^2 + T + t", "t*T^3 - t^4", "T^2 + T + 1", "t^2"]);
    }
    for (p, h) in [
        (2, "w^2 - 2"),
        (2, "w^2 + w + 1"),
        (3, "w^3 + 3w + 6"),
        (2, "z^4 + 4z^2 + 8z + 4"),
        (3, "27a^2 - 2"),
    ] {
        let field = Qp::new(p).unwrap();
        let larger = Extension::new(&field, &h.parse().unwrap()).unwrap();
        keeps_norms(&field, &larger, &format!("O({p}^-1)"), &["T^2 - 17", "T^3/2 - 4", "12"]);
    }
}

#[test]
fn embeddings_add_branches_and_split_edges() {
    let disc = Polydisc::parse(&Laurent::new(2).unwrap(), "1 + O(t)").unwrap();
    let children = |q, e| {
        let image = disc.embed(&Laurent::ramified(q, e).unwrap()).unwrap();
        image.children(&[0]).unwrap().map(|child| child.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        children(4, 1),
        ["1 + O(t^2)", "1 + t + O(t^2)", "1 + g*t + O(t^2)", "1 + (1 + g)*t + O(t^2)"]
    );
    assert_eq!(children(2, 2), ["1 + O(t^(3/2))", "1 + t + O(t^(3/2))"]);
    assert!(disc.embed(&Laurent::new(3).unwrap()).is_err());
    assert!(Polydisc::unit(&Laurent::new(4).unwrap(), 1).embed(&Laurent::new(8).unwrap()).is_err());
}

#[test]
fn bad_fields_are_refused() {
    for (name, cause) in [
        ("F6((t))", "not a power of a prime"),
        ("F1((t))", "not a power of a prime"),
        ("F2((t^(1/0)))", "at least 1"),
        ("Q5[w]/(w^2 + 1)", "(w + 280182 + O(5^8))"),
        ("Q2[a]/((a^2 + 1)^2)", "the factors (a^2 + 1)^2"),
        ("Q3[a]/(9a^2 - 1)", "(a - 1/3)"),
        ("Q2[a]/(a^2 - 2^100001)", "conjugates"),
        ("Q2[a]/(a^2 + a/2^100001 + 1)", "conjugates"),
        ("Q2[a]/(a^2 + 1 + O(2^9))", "exact"),
        ("Q2[a]/(3)", "not constant"),
        ("Mod(a, a^2 + 1)", "no prime"),
        ("Q2[w]/(x^2 - 2)", "polynomial in its generator"),
        ("R", "not a known field"),
    ] {
        assert!(name.parse::<AnyField>().unwrap_err().to_string().contains(cause), "{name}");
    }
}

#[test]
fn a_precision_whose_steps_could_not_be_interrupted_is_refused() {
    fn accepts(field: &impl LocalField, digits: i64) -> bool {
        let found = Solver::new(field).precision(digits).roots(&["x".parse().unwrap()]);
        let disc = Polydisc::parse(field, &format!("O({}^{digits})", field.base_symbol()));
        assert_eq!(found.is_ok(), disc.is_ok());
        !matches!(found, Err(polydisc::Error::TooLarge { .. }))
    }
    for (name, most) in [("F2((t))", 1 << 20), ("F4((t^(1/2)))", 1 << 18)] {
        let field: Laurent = name.parse().unwrap();
        assert!(accepts(&field, most) && !accepts(&field, most + 1), "{name}");
    }
    for (name, most) in [("Q3[w]/(w^2 + 1)", 1 << 19), ("Q2[w]/(w^2 - 2)", 1 << 17)] {
        let field: Extension = name.parse().unwrap();
        assert!(accepts(&field, most) && !accepts(&field, most + 1), "{name}");
    }
}

#[test]
fn a_system_over_series_claims_nothing_false_wherever_it_is_stopped() {
    let field = Laurent::ramified(3, 3).unwrap();
    let system = "[(1 + t)*(x - t^40)^2*(x + 1) + t*(y - x)^2, (1 + t^30)*y = (1 + t^30)*x]";
    let system = Parser::new().over(&field).unwrap().polynomials([system]).unwrap();
    let all = Solver::new(&field).roots(&system).unwrap();
    assert!(all.complete && all.roots.len() == 2);
    for questions in (0..40).map(|k| k * k) {
        let cancellation = polydisc::Cancellation::new();
        let asked = std::sync::atomic::AtomicU32::new(0);
        let solver = Solver::new(&field).cancellation(&cancellation).observe(move |_, _| {
            if asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == questions {
                cancellation.cancel();
            }
        });
        let found = solver.roots(&system).unwrap();
        assert!(found.roots.iter().all(|root| all.roots.iter().any(|known| known.polydisc == root.polydisc)));
        assert!(!found.complete || found.roots.len() == 2);
    }
}

#[test]
fn a_long_inverse_in_an_extension_is_right() {
    let field: Extension = "Q3[w]/(w^2 + 1)".parse().unwrap();
    let f = Parser::new().over(&field).unwrap().polynomial("(4 + 5w)*x + 1").unwrap();
    let space = Polydiscs::unit(&field, 1).precision(6000);
    let found = BranchAndBound::default().search(&space, &f.abs()).unwrap().run();
    assert_eq!(found.best, Polydisc::parse(&field, "-1/(4 + 5w) + O(3^6000)").unwrap());
}
