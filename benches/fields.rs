//! Roots over F_2((t)) against roots over Q_2, for polynomials of the same shape.

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::{Laurent, LocalField, Polynomial, Qp, Solver};

fn roots_over(criterion: &mut Criterion, field: &impl LocalField, uniformiser: &Polynomial) {
    let mut group = criterion.benchmark_group(field.to_string());
    for (degree, precision) in [(2, 20), (2, 5000), (8, 20), (8, 200), (8, 2000), (16, 50)] {
        // Both fields get the same tree of roots, which the last term moves off the exact elements.
        let root =
            |k: u32| (0..5).filter(|i| k >> i & 1 == 1).map(|i| uniformiser.pow(i)).sum::<Polynomial>();
        let product: Polynomial = (0..degree).map(|k| Polynomial::variable("x") - root(k)).product();
        let (f, solver) = ([product + uniformiser.pow(degree + 1)], Solver::new(field).precision(precision));
        assert_eq!(solver.roots(&f).unwrap().roots.len(), degree as usize);
        group.bench_function(format!("degree{degree}-precision{precision}"), |bencher| {
            bencher.iter(|| solver.roots(&f).unwrap());
        });
    }
}

fn roots(criterion: &mut Criterion) {
    roots_over(criterion, &Qp::new(2).unwrap(), &Polynomial::constant(2));
    roots_over(criterion, &Laurent::new(2).unwrap(), &Polynomial::variable("t"));
}

criterion_group!(benches, roots);
criterion_main!(benches);
