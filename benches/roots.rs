//! Every root of a polynomial that has several, at short and long precision.

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::{Polynomial, Qp, Solver};

fn roots(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("roots");
    for p in [2i64, 7, 10007, (1 << 61) - 1] {
        for (degree, precision) in [(2, 20), (2, 5000), (10, 200), (50, 20)] {
            // Adding a multiple of p keeps the roots modulo p, and makes them irrational.
            let product: Polynomial =
                (1..=degree).map(|k: i64| Polynomial::variable("x") - k.pow(3)).product();
            let f = [product + Polynomial::constant(p).pow(3)];
            let solver = Solver::new(&Qp::new(p).unwrap()).precision(precision);
            group.bench_function(format!("p{p}-degree{degree}-precision{precision}"), |bencher| {
                bencher.iter(|| solver.roots(&f).unwrap());
            });
        }
    }
}

criterion_group!(benches, roots);
criterion_main!(benches);
