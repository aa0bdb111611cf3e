//! Roots, norms, minima and embeddings over the fields other than Q_p.

use polydisc::{
    AnyField, BranchAndBound, Extends, Extension, Laurent, LocalField, Norms, Optimiser, Parser, Polydisc,
    Polydiscs, Qp, Solver, StopReason,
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

#[test]
fn planted_roots_and_minima_are_found() {
    for (name, a, b) in [
        ("F2((t))", "1 + t^3", "t^-2 + t"),
        ("F9((t))", "g + t", "g/t^2"),
        ("F4((t^(1/2)))", "g*t^(1/2) + t", "t^(-3/2) + 1"),
        ("Q3[w]/(w^2 + 1)", "1/2 + w", "w/3"),
        ("Q2[w]/(w^3 + 2w + 6)", "1/3 - w", "w^2/4"),
    ] {
        match name.parse().unwrap() {
            AnyField::Laurent(field) => solves(&field, a, b),
            AnyField::Extension(field) => solves(&field, a, b),
            _ => unreachable!(),
        }
    }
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
    for (p, h) in [(2, "w^2 - 2"), (2, "w^2 + w + 1"), (3, "w^3 + 3w + 6")] {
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
        ("Q5[w]/(w^2 + 1)", "neither unramified"),
        ("Q2[w]/(w^2 - 8)", "neither unramified"),
        ("Q2[w]/(x^2 - 2)", "polynomial in w"),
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
