//! Norm forms, whose reductions are products of conjugate planes.

use polydisc::{Domain, Qp, Solver};

/// The determinant of a matrix, expanded along its first row.
fn determinant(rows: &[Vec<String>]) -> String {
    let Some((first, rest)) = rows.split_first() else { return "1".into() };
    let term = |(j, entry): (usize, &String)| {
        let minor = Vec::from_iter(rest.iter().map(|row| [&row[..j], &row[j + 1..]].concat()));
        format!("(-1)^{j}*({entry})*({})", determinant(&minor))
    };
    Vec::from_iter(first.iter().enumerate().map(term)).join(" + ")
}

/// The norm of `x0 + x1·θ + …`, where `θ^degree` is 2.
fn norm(degree: usize) -> String {
    let entry = |i: usize, j: usize| format!("{}*x{}", if j < i { 2 } else { 1 }, (degree + j - i) % degree);
    determinant(&Vec::from_iter((0..degree).map(|i| (0..degree).map(|j| entry(i, j)).collect())))
}

/// For a prime degree, the extension is unramified unless 2 is a power modulo p, and then every number is a norm.
#[test]
fn a_number_is_a_norm_at_an_inert_prime_just_if_the_degree_divides_its_order() {
    for (degree, p) in [(3, 37), (3, 43), (3, 10009), (5, 101), (5, 151), (5, 1021)] {
        let is_inert = (1..p).all(|x: u64| x.pow(degree as u32) % p != 2);
        let solver = Solver::new(&Qp::new(p).unwrap()).precision(2).domain(Domain::Integers);
        for order in [0, 1, degree] {
            let verdict = solver.soluble(&[format!("{} = 3*{p}^{order}", norm(degree)).parse().unwrap()]);
            assert_eq!(
                verdict.unwrap().is_soluble(),
                Some(!is_inert || order != 1),
                "{degree}, {p}, {order}"
            );
        }
    }
}
