//! Equations whose reductions are p-th powers, against trial modulo p².

use polydisc::{Constraint, Qp, Solver};

/// Whether `x^p + b·y^p = c·z^p` has a solution in units. The p-th powers of units are known by two digits.
fn has_solution_by_trial(p: u64, b: u64, c: u64) -> bool {
    let powers = Vec::from_iter((1..p).map(|x| (0..p).fold(1, |power, _| power * x % (p * p))));
    powers.iter().any(|y| powers.iter().any(|z| (1 + b * y) % (p * p) == c * z % (p * p)))
}

#[test]
fn the_first_case_is_decided_modulo_the_square_of_the_exponent() {
    let fermat = [3, 7, 11, 13, 17, 37, 53, 59, 83, 101, 257].map(|p| (p, 1, 1));
    let twisted =
        [11, 13, 41].into_iter().flat_map(|p| (1..4).flat_map(move |b| [2, 5, 7, p].map(|c| (p, b, c))));
    for (p, b, c) in fermat.into_iter().chain(twisted) {
        let units: Constraint = "|x*y*z| = 1".parse().unwrap();
        let solver = Solver::new(&Qp::new(p).unwrap()).subject_to([units]);
        let verdict = solver.soluble_projective(&[format!("x^{p} + {b}y^{p} = {c}z^{p}").parse().unwrap()]);
        assert_eq!(verdict.unwrap().is_soluble(), Some(has_solution_by_trial(p, b, c)), "{p}, {b}, {c}");
    }
}
